"""Which source each footnote of an edited `index.md` stands for, and what a person has called their own files."""

import re
from collections import Counter

from editor_agent.addresses import addresses_in
from editor_agent.article import Article, Sentence, Source
from editor_agent.draft import parse_draft, plain
from editor_agent.language.wording import overlap
from editor_agent.render.markdown import DEFINITION, after_title, citation

_DATE_AND_PAGE = re.compile(r"(?:[,，][^,，()]*\d[^,，()]*)+$")
_SAME_SENTENCE = 0.5  # of its terms, by which a sentence is known when it has been reworded


def footnotes(article: Article, text: str) -> dict[str, Source]:
    """By their names. One that a person has added is known only by its address, and a mere remark is left out."""
    known = {passage.source for passage in article.passages.values()}
    language = article.assignment.language
    by_line = {citation(source, language, name): source for source in known for name in ("", article.name_of(source))}
    by_url = {url: source for line, source in by_line.items() if (url := _address(line))}
    by_url |= {source.url: source for source in known if source.url and not source.title}
    found, reworded = {}, []
    for name, line in DEFINITION.findall(text):
        if line.strip() in by_line:
            found[name] = by_line[line.strip()]
        elif url := _address(line):
            found[name] = by_url.get(url, Source("", url))
        else:
            reworded.append(name)
    return _with_reworded(found, reworded, article, text) if reworded else found


def _address(line: str) -> str:
    """A link's own, though its words may be another."""
    return next(iter(addresses_in(line.partition("](")[2]) or addresses_in(line)), "")


def _with_reworded(found: dict[str, Source], names: list[str], article: Article, text: str) -> dict[str, Source]:
    """Each stands for the source that its sentences cited before, and that no other footnote stands for."""
    marks = {name: [name] for name in names}
    sentences = parse_draft(DEFINITION.sub("", text), marks, article.assignment.language, by_a_person=True)
    passages, numbers = article.passages, {source: str(n) for n, source in enumerate(article.sources, 1)}
    votes: Counter[tuple[str, Source]] = Counter()
    for sentence in (sentence for sentence in sentences if sentence.cites):
        if earlier := predecessor(sentence, article.body):
            sources = {passages[cite].source for cite in earlier.cites} & numbers.keys()
            votes.update((name, source) for name in sentence.cites for source in sources)
    found = dict(found)
    for name, source in sorted(votes, key=lambda pair: (-votes[pair], numbers[pair[1]] != pair[0], numbers[pair[1]])):
        if name not in found and source not in found.values():
            found[name] = source
    return found


def predecessor(sentence: Sentence, earlier: list[Sentence]) -> Sentence | None:
    """The sentence of which this is a new version, or the same."""
    words = plain(sentence.text)
    shares = [min(overlap(words, [each.text]), overlap(each.text, [words])) for each in earlier]
    return earlier[shares.index(max(shares))] if max(shares, default=0) >= _SAME_SENTENCE else None


def names_given(article: Article, text: str, sources: dict[str, Source]) -> dict[str, str]:
    """By the title of each file whose footnote a person has reworded: its words, without a date and page."""
    names = {}
    stored = list(article.passages.values())
    for name, line in DEFINITION.findall(text):
        source = sources.get(name)
        if source and source.may_be_a_file(article.assignment, stored) and after_title(line, source) is None:
            words = _DATE_AND_PAGE.sub("", line.strip())
            has_its_own_page = source.page and words == line.strip() and source.page in re.findall(r"[\d–]+", words)
            if words and not has_its_own_page:
                names[source.title] = words
    return names
