"""Keeping an article true: its sources are read again, and a sentence whose evidence has changed is judged again."""

from dataclasses import dataclass, field, replace
from itertools import zip_longest

from editor_agent.article import Article, Passage, Section, Sentence, Source
from editor_agent.calls.ledger import Ledger
from editor_agent.calls.run_limits import Limits
from editor_agent.calls.threads import start
from editor_agent.draft import plain
from editor_agent.editing.holding import note_holds
from editor_agent.editing.standing import Standing
from editor_agent.factcheck import Text, check
from editor_agent.holds import Hold, hold
from editor_agent.messages import say
from editor_agent.runs.workspace import Workspace
from editor_agent.sources.readers import Unreadable
from editor_agent.sources.rereading import can_be_read_again, read_again
from editor_agent.sources.search import Search

ACCOUNT = " refresh"
SOURCE_CHANGED = say("its-source-changed")


@dataclass(frozen=True)
class Refreshed:
    judged: int = 0  # sentences
    holds: list[Hold] = field(default_factory=list)  # new ones
    notices: list[str] = field(default_factory=list)


def refresh(workspace: Workspace, slug: str) -> Refreshed:
    """No word of the text is changed."""
    outputs = workspace.outputs
    with outputs.lock(slug):
        article = outputs.load(slug)
        ledger = workspace.ledger(article.assignment, Limits(outputs.database), slug, ACCOUNT)
        standings, notices = _standings(workspace, article, ledger)
        if not any(_changed(unit, article, standings) for unit in article.body):
            ledger.close()
            return Refreshed(notices=notices)
        sections = [_reopened(section, article, standings) for section in article.sections]
        dossier = [each for each in _trimmed(article.dossier, standings) if each.text]
        new = _judged(workspace, replace(article, sections=sections, dossier=dossier), ledger)
        pairs = zip(article.body, new.body, strict=True)
        again = [(old, unit) for old, unit in pairs if _changed(old, article, standings)]
        lapsed = [_hold(old, article, standings) for old, unit in again if unit.verdict == "unsupported"]
        holds = [each for each in lapsed if each not in article.holds]
        new = replace(new, holds=article.holds + holds).with_usage(ledger.usage())
        note_holds(outputs, new)
        ledger.close()
    return Refreshed(len(again), holds, notices)


def _standings(workspace: Workspace, article: Article, ledger: Ledger) -> tuple[dict[Source, Standing], list[str]]:
    """How each cited source stands, and a line for each that cannot be read for now."""
    assignment, passages = article.assignment, list(article.passages.values())
    search = Search(workspace.settings, assignment.language, ledger)
    known = {
        source.whole: [each for each in passages if each.source.whole == source.whole] for source in article.sources
    }
    knows_places = any(each.place for each in passages)
    readings = {
        source: start("pages", read_again, source, own, assignment, search, workspace.outputs.path)
        for source, own in known.items()
        if can_be_read_again(source, assignment) and not all(_is_a_snippet(each, knows_places) for each in own)
    }
    standings, notices = {}, []
    for source, reading in readings.items():
        try:
            standings[source] = Standing(reading.result(), known[source])
        except Unreadable as error:
            notices.append(
                workspace.settings.redact(say("source-unreadable-for-now", source=source.place, cause=error))
            )
    return standings, notices


def _is_a_snippet(passage: Passage, knows_places: bool) -> bool:
    """A search's few words about a page, which never stood there just so."""
    return not passage.place and (knows_places or passage.text.endswith(("...", "…")))


def _changed(unit: Sentence, article: Article, standings: dict[Source, Standing]) -> list[Source]:
    """The sources in which the unit's evidence no longer stands. A heading has none of its own."""
    if unit.kind in ("heading", "code"):
        return []
    passages, changed = article.passages, []
    for cite, words in zip_longest(unit.cites, unit.evidence[: len(unit.cites)], fillvalue=""):
        standing = standings.get(passages[cite].source.whole)
        if standing and (standing.corrections or not standing.holds(passages[cite], words)):
            changed.append(passages[cite].source)
    return changed


def _reopened(section: Section, article: Article, standings: dict[Source, Standing]) -> Section:
    """Each sentence whose evidence has changed cites what now stands in its place, and has no verdict."""
    units = []
    used: dict[str, Passage] = {}
    for unit in section.sentences:
        cited = _trimmed([article.passages[cite] for cite in unit.cites], standings)
        if changed := _changed(unit, article, standings):
            words = " ".join([plain(unit.text), *unit.evidence])
            cited = [each for each in cited if each.source not in changed]
            cited += [each for source in changed for each in _successors(source, words, standings[source.whole])]
            unit = replace(unit.unchecked(), cites=list(dict.fromkeys(p.id for p in cited)), reason=SOURCE_CHANGED)
        units.append(unit)
        used |= {each.id: each for each in cited}
    return replace(section, sentences=units, passages=list(used.values()))


def _successors(source: Source, words: str, standing: Standing) -> list[Passage]:
    """They go by the source's old name and date, which are what the text's footnote says."""
    passages = standing.closest(words, 3) or standing.reading.passages[:1]
    return [Passage.of(source, each.text, each.place) for each in [*passages, *standing.corrections]]


def _trimmed(passages: list[Passage], standings: dict[Source, Standing]) -> list[Passage]:
    return [standings[each.source.whole].trimmed(each) if each.source.whole in standings else each for each in passages]


def _judged(workspace: Workspace, article: Article, ledger: Ledger) -> Article:
    job = workspace.job(workspace.library(article.assignment, ledger), ledger)
    evidence = replace(job.evidence(list(article.passages.values()), article.example), as_cited=True)
    text = Text([section.sentences for section in article.sections])
    gone = [place for place in text.unchecked if not text.sentences[place].cites]
    checked = check(job.judge, text.with_sentences({i: [_without_a_source(text.sentences[i])] for i in gone}), evidence)
    pairs = enumerate(zip(text.sentences, checked.sentences, strict=True))
    lapsed = {place: [_lapsed(new)] for place, (old, new) in pairs if new.verdict != old.verdict}
    return article.with_body(checked.with_sentences(lapsed).sections)


def _without_a_source(unit: Sentence) -> Sentence:
    return replace(unit, verdict="unsupported", reason=say("its-source-gone"), evidence=[])


def _lapsed(unit: Sentence) -> Sentence:
    """With no judge, a doubt is enough."""
    has_failed = unit.verdict in ("unsupported", "flagged")
    return replace(unit, verdict="unsupported", lapsed=True) if has_failed else unit


def _hold(unit: Sentence, article: Article, standings: dict[Source, Standing]) -> Hold:
    source = _changed(unit, article, standings)[0]
    code = "source-changed" if standings[source.whole].reading.passages else "source-gone"
    return hold(code, source=source.place, sentence=plain(unit.text))
