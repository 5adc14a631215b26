"""An `index.md` that a person has edited: read back into sentences."""

import re
from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches
from itertools import starmap

from editor_agent.article import BRIEF, Article, Passage, Section, Sentence
from editor_agent.draft import escape, parse_draft, plain
from editor_agent.editing.footnotes import footnotes, names_given, predecessor
from editor_agent.factcheck import Text
from editor_agent.language import Language
from editor_agent.language.wording import best_passages, leans_on_previous
from editor_agent.render.markdown import (
    DEFINITION,
    close_to_sources_note,
    end_of_lead,
    split_front_matter,
    without_captions,
)

_SAME_LINE = 0.75
_NO_PROSE = re.compile(DEFINITION.pattern + r"|^\{\{[<%].*\}\}$|^<iframe\b.*")


def _in_context(sentences: list[Sentence], language: Language) -> Iterator[tuple[Sentence, str]]:
    """Each sentence with the words that give it meaning: a row's header, a list's lead-in, or the sentence before."""
    header = lead_in = previous = ""
    for sentence in sentences:
        text = plain(sentence.text)
        if sentence.kind == "row":
            yield sentence, header
        elif sentence.kind in ("item", "step"):
            yield sentence, lead_in
        else:
            yield sentence, previous if sentence.kind == "prose" and leans_on_previous(text, language) else ""
            lead_in = text if text.endswith((":", "：")) else ""
        header = text if sentence.kind == "header" else header
        previous = "" if sentence.kind == "heading" else text


def _lead_and_body(markdown: str) -> tuple[str, str]:
    prose = _NO_PROSE.sub("", without_captions(markdown))  # the check cannot see what a picture shows
    return prose[: end_of_lead(prose)], prose[end_of_lead(prose) :]


def _without_fixed_words(article: Article, markdown: str) -> str:
    """Our note on the wording, and a round-up's greeting and sign-off, also when a person has touched those up."""
    markdown = markdown.replace(close_to_sources_note(article.assignment.language), "")
    for line in filter(str.strip, f"{article.greeting}\n{article.sign_off}".splitlines()):
        uncited = [each for each in markdown.splitlines() if "[^" not in each]
        for found in get_close_matches(line, uncited, 1, _SAME_LINE):
            markdown = re.sub(rf"(?m)^{re.escape(found)}$", "", markdown, count=1)
    return markdown


def lead_of(article: Article, markdown: str) -> list[Sentence]:
    lead = _lead_and_body(_without_fixed_words(article, markdown))[0]
    return parse_draft(lead, {}, article.assignment.language, by_a_person=True)


def read_back(article: Article, text: str) -> Article:
    """The article as the text now has it. A sentence keeps its verdict only with its words, its sources and what it
    leans on unchanged. A page that a person has cited has one empty passage, until it is read."""
    fields, markdown = split_front_matter(text)
    passages, ids, language = article.passages, {}, article.assignment.language
    markdown = _without_fixed_words(article, markdown)
    sources = footnotes(article, markdown)
    for name, source in sources.items():
        own = [passage for passage in passages.values() if passage.source == source] or [Passage.of(source, "")]
        passages |= {passage.id: passage for passage in own}
        ids[name] = [passage.id for passage in own]
    brief = [passage.id for passage in passages.values() if passage.source == BRIEF]

    def key(sentence: Sentence, context: str) -> object:
        is_marked = sentence.kind not in ("heading", "header")
        cited = frozenset(passages[cite].source for cite in sentence.cites if is_marked)
        return plain(sentence.text), context, cited - {BRIEF}

    headlines = [article.title, *article.lead, *(section.heading for section in article.sections)]
    checked = {key(sentence, ""): sentence for sentence in headlines}
    for section in article.sections:
        checked |= {key(sentence, context): sentence for sentence, context in _in_context(section.sentences, language)}

    by_a_model = {plain(sentence.text) for sentence in article.sentences if not sentence.own}

    def carried(sentence: Sentence, context: str = "") -> Sentence:
        if old := checked.get(key(sentence, context)):
            moved = replace(old, block=sentence.block, prefix=sentence.prefix, in_description=sentence.in_description)
            return replace(moved, text=sentence.text)
        cites = _likeliest(sentence, article.body, passages) + brief
        return replace(sentence, cites=cites, own=plain(sentence.text) not in by_a_model)

    lead = parse_draft(_lead_and_body(markdown)[0], {}, language, by_a_person=True)
    summary = parse_draft(escape(str(fields.get("description") or "")), {}, language, by_a_person=True)
    in_lead = {plain(sentence.text) for sentence in lead}
    lead += [replace(sentence, in_description=True) for sentence in summary if plain(sentence.text) not in in_lead]
    groups: list[tuple[Sentence, list[Sentence]]] = [(Sentence("", "heading"), [])]
    body = parse_draft(_lead_and_body(markdown)[1], ids, language, by_a_person=True)
    for sentence in starmap(carried, _in_context(body, language)):
        if sentence.prefix == "## ":
            groups.append((replace(sentence, prefix="", block=0, cites=[]), []))
        else:
            groups[-1][1].append(sentence)
    old = {section.heading.text: section for section in article.sections}
    sections = []
    for heading, sentences in groups if groups[0][1] else groups[1:]:
        # Headings carry no marks of their own.
        cites = list(dict.fromkeys(cite for sentence in sentences for cite in sentence.cites))
        sentences = [
            replace(u, cites=cites) if u.kind in ("heading", "header") and u.verdict == "unchecked" else u
            for u in sentences
        ]
        before = old.get(heading.text, Section(heading, [], []))
        used = {each.id: each for each in before.passages} | {cite: passages[cite] for cite in cites}
        sections.append(Section(heading, sentences, list(used.values()), before.changes))
    title = Sentence(escape(str(fields["title"])), "heading")
    title, *lead = (replace(carried(sentence), cites=[]) for sentence in [title, *lead])
    as_it_stands = Text([section.sentences for section in sections]).without_stale_recalls()
    names = names_given(article, markdown, sources)
    return replace(article, title=title, lead=lead, sections=sections, names=names).with_body(as_it_stands.sections)


def _likeliest(sentence: Sentence, earlier: list[Sentence], passages: dict[str, Passage]) -> list[str]:
    """Of each source that it cites: the passages that it cited before it was reworded, or else the closest. The check
    starts from those."""
    before = predecessor(sentence, earlier) if sentence.cites else None
    cites = []
    for source in dict.fromkeys(passages[cite].source for cite in sentence.cites):
        own = [cite for cite in sentence.cites if passages[cite].source == source]
        texts = [passages[cite].text for cite in own]
        closest = [own[place] for place in best_passages(plain(sentence.text), texts, 1)]
        cites += [cite for cite in own if before and cite in before.cites] or closest or own[:1]
    return cites
