"""The sentence check on anyone's draft. It changes nothing, and leaves nothing behind."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from editor_agent.addresses import addresses_in
from editor_agent.article import Passage, Sentence, Source, Working
from editor_agent.assignment import assign
from editor_agent.draft import ADDRESS, parse_draft, plain
from editor_agent.errors import UsageError
from editor_agent.factcheck import Evidence, Text, check
from editor_agent.language import STOP_WORDS, Language, in_other_language, language_of, length
from editor_agent.language.wording import best_passages, overlap
from editor_agent.limits import MAX_DRAFT_BYTES, MAX_DRAFT_LENGTH, MAX_LINKS, MAX_SEARCHES
from editor_agent.messages import joined, say
from editor_agent.progress import Watcher
from editor_agent.runs.workspace import Workspace
from editor_agent.settings import Settings
from editor_agent.sources.passages import Ranking, fit, size
from editor_agent.sources.readers import Page, Unreadable, extract
from editor_agent.writer.analyst import figures_for_claims
from editor_agent.writer.job import Job

KINDS = (".md", ".markdown", ".txt", ".docx")
SENTENCES_A_SEARCH = 3
PASSAGES_A_SENTENCE = 4
UNSORTED_BYTES = 12_000  # of the sources, for a sentence whose words cannot tell which of them it rests on
_DEFINITION = re.compile(r"\s*\[(?:(?P<mark>\^[^\]]+|\d+)|[^\]]+)\]: *(?P<first_word>\S*)")


@dataclass(frozen=True)
class Finding:
    text: str
    verdict: str
    reason: str
    evidence: list[tuple[Source, str]]  # the closest words of its closest sources
    workings: list[Working]


@dataclass(frozen=True)
class Report:
    findings: list[Finding]
    notices: list[str]
    judged: bool
    cost: float | None


def check_draft(
    settings: Settings, file: Path, sources: Sequence[str], web: bool, watcher: Watcher | None = None
) -> Report:
    page = _read(file)
    text, references = _without_references(page)
    language = _language(text)
    sentences = _sentences(text, language)
    skipped = {
        "notes and references": references,
        "blocks of code": sum(sentence.kind == "code" for sentence in sentences),
    }
    unchecked = [f"{what} were not checked: {count}" for what, count in skipped.items() if count]
    if all(sentence.kind == "code" for sentence in sentences):
        raise UsageError(joined([say("draft-without-sentences", file=file.name), *unchecked]))
    links = list(dict.fromkeys(page.links)) if web or not sources else []
    if not (sources or web or links):
        raise UsageError(say("draft-without-links", file=file.name))
    assignment = assign(file.stem[:200] or "draft", lang=language, sources=[*sources, *links[:MAX_LINKS]], web=web)
    with Workspace.scratch(settings, watcher) as workspace:
        job = workspace.job(replace(assignment, words=length(page.text)))
        library = job.library
        library.exclude = {file.resolve()}
        claims = [plain(sentence.text) for sentence in sentences if sentence.kind != "code"]
        passages = library.own_passages(claims) + (_from_the_web(job, claims) if web else [])
        notices = library.left_out()
        if len(links) > MAX_LINKS:
            notices.append(f"only its first {MAX_LINKS} links were read")
        if not passages:
            raise UsageError(say("draft-without-evidence", file=file.name, cause="; ".join(notices) or "no results"))
        given = frozenset(name for name, whole in assignment.addresses.items() if whole in sources)
        passages = list({each.id: each for each in passages}.values())
        cited = list(map(partial(_cited, Ranking(passages), library.by_meaning), sentences))
        places = [place for place, sentence in enumerate(sentences) if sentence.kind != "code"]
        for place, results in figures_for_claims(job, sentences, places, passages).items():
            passages += [each for each in results if each not in passages]
            cites = [each.id for each in results] + cited[place].cites
            cited[place] = replace(cited[place], cites=list(dict.fromkeys(cites)))
        evidence = Evidence(passages, language, given=given, as_cited=True)
        checked = check(job.judge, Text([cited]), evidence).sentences
        cost = job.cost()
    findings = [_finding(sentence, evidence) for sentence in checked if sentence.kind != "code"]
    return Report(findings, notices + unchecked, bool(settings.judge), cost)


def read_sentences_of(file: Path) -> list[Sentence]:
    text = _without_references(_read(file))[0]
    return _sentences(text, _language(text))


def _read(file: Path) -> Page:
    if file.suffix.lower() not in KINDS:
        raise UsageError(say("draft-kind-unknown", file=file, kinds=", ".join(KINDS)))
    try:
        if file.stat().st_size > MAX_DRAFT_BYTES:
            raise Unreadable(say("too-large", megabytes=MAX_DRAFT_BYTES // 1_000_000))
        page = extract(file.read_bytes(), file.suffix.lower())
    except (OSError, Unreadable) as error:
        raise UsageError(say("cannot-read", path=file, cause=getattr(error, "strerror", error))) from error
    if length(page.text) > MAX_DRAFT_LENGTH:
        raise UsageError(
            say("draft-too-long", file=file.name, length=f"{length(page.text):,}", limit=f"{MAX_DRAFT_LENGTH:,}")
        )
    return page


def _language(text: str) -> Language:
    return language_of(max(ADDRESS.sub("", text).splitlines(), key=len, default="")[:300])


def _without_references(page: Page) -> tuple[str, int]:
    """All that a reader of the draft is told, and how many notes and references it has. Those name sources."""
    text, kept = page.text, []
    for note in page.notes:
        text = text.replace(f" {note}", "")
    for line in (lines := text.split("\n")):
        defined = _DEFINITION.match(line)
        if not defined or not (defined["mark"] or addresses_in(defined["first_word"])):
            kept.append(line)
    front = [each for each in (page.title, page.description) if each not in text and re.search(r"\w", each)]
    return "\n".join([*front, *kept]), len(page.notes) + len(lines) - len(kept)


def _sentences(text: str, language: Language) -> list[Sentence]:
    """A reader gives a paragraph a line. However that is indented, it is no code."""
    parts = re.split(r"(?ms)(^ *```.*?^ *```)", text)
    parts[::2] = [re.sub(r"(?m)^(?!\|)(.*)$", r"\n\1\n", re.sub(r"(?m)^[ \t]+", "", part)) for part in parts[::2]]
    markdown = re.sub(r"(?<=[.!?。])\[\d{1,3}\]", "", "".join(parts))
    sentences = parse_draft(markdown, {}, language, by_a_person=True)
    return [sentence for sentence in sentences if re.search(r"\w", ADDRESS.sub("", sentence.text))]


def _from_the_web(job: Job, claims: list[str]) -> list[Passage]:
    span = max(SENTENCES_A_SEARCH, -(-len(claims) // MAX_SEARCHES))
    queries = dict.fromkeys(_query(claims[start : start + span]) for start in range(0, len(claims), span))
    for query in filter(None, queries):
        job.report("tool_call", "search", arguments={"query": query})
    searches = [job.library.find(query) for query in queries if query]
    return job.library.web_passages([hit for search in searches for hit in search.result()], stragglers=0)


def _query(claims: list[str]) -> str:
    """The words of the sentence that has the most to check, names and figures first."""
    claim = ADDRESS.sub("", max(claims, key=lambda text: (len(re.findall(r"\d+|\b[A-Z]", text)), len(text))))
    words = [word for word in re.findall(r"\w[\w,.%-]*\w", claim) if word.lower() not in STOP_WORDS]
    telling = set(sorted(words, key=lambda word: (word.islower(), -len(word)))[:8])
    return " ".join(dict.fromkeys(word for word in words if word in telling))[:100]


def _cited(ranking: Ranking, by_meaning: dict[str, list[str]], sentence: Sentence) -> Sentence:
    """With the passages that it most likely rests on."""
    claim = plain(sentence.text)
    ranked = ranking.best(claim, 10**9, by_meaning.get(claim, []))[:30]
    texts = [passage.text for passage in ranked]
    best = [ranked[i] for i in best_passages(claim, texts, 2)] + ranked[:PASSAGES_A_SENTENCE]
    best = list(dict.fromkeys(best))[:PASSAGES_A_SENTENCE]
    is_translated = in_other_language(claim, max(texts[:5], key=size))
    if is_translated and overlap(claim, [passage.text for passage in best]) < 0.5:
        best = fit(ranked, UNSORTED_BYTES)
    return replace(sentence, cites=[passage.id for passage in best])


def _finding(sentence: Sentence, evidence: Evidence) -> Finding:
    claim = plain(sentence.text)
    cited = zip(evidence.cited(sentence.cites), sentence.evidence, strict=True)
    quoted = [(passage.source, words) for passage, words in cited if words]
    closest = [quoted[i] for i in best_passages(claim, [words for _, words in quoted], 2)] or quoted[:1]
    return Finding(claim, sentence.verdict, sentence.reason, closest, sentence.workings)
