"""Checking a saved article again, against its sources as they are now. The desk, `check`, revisions and `refresh` all
come this way. No word is changed.

A sentence is judged again if it is new, if it has failed, or if a passage that it cites no longer stands. If its source
has only gained words elsewhere, the judge is asked whether those say otherwise."""

from collections.abc import Iterable
from concurrent.futures import wait
from dataclasses import dataclass, replace
from functools import partial

from editor_agent.article import BRIEF, Article, Passage, Sentence, Source
from editor_agent.calls.threads import start
from editor_agent.draft import plain
from editor_agent.editing.citing import Standing, Standings, candidates, changed_sources, without_idle_cites
from editor_agent.factcheck import Text, check, objections_to
from editor_agent.factcheck.text import Objection
from editor_agent.graph.headlines import (
    evidence_for_headlines,
    from_units,
    headlines_of,
    headlines_units,
    with_headlines,
)
from editor_agent.graph.state import Job
from editor_agent.holds import Hold, hold
from editor_agent.language.wording import closest_words
from editor_agent.messages import joined, say
from editor_agent.sources.fetching import Gone
from editor_agent.sources.fingerprints import Version
from editor_agent.sources.readers import Unreadable
from editor_agent.sources.rereading import Rereader


@dataclass(frozen=True)
class Rechecked:
    article: Article
    judged: int  # sentences
    lapses: list[Hold]  # one for each sentence that stood until its source changed


def standings_of(job: Job, article: Article, sources: Iterable[Source], gone_counts: bool = False) -> Standings:
    """Those sources are read again, all at once. Unless `gone_counts`, one that is gone is like one that is down."""
    stored = list(article.passages.values())
    rereader, wanted = Rereader(job.library, stored), dict.fromkeys(each.whole for each in sources if each != BRIEF)
    readings = {source: start("checks", rereader.read, source) for source in wanted}
    standings, cited = {}, {source.whole for source in article.sources}
    for source, reading in readings.items():
        own = [each for each in stored if each.source.whole == source]
        standing = partial(Standing, own, article.fingerprints.get(source.key, ""), source in cited)
        try:
            standings[source] = standing(Version(reading.result()))
        except Unreadable as error:
            if gone_counts and isinstance(error, Gone):
                standings[source] = standing(Version([]))
            else:
                why = job.model.settings.redact(say("stored-passages-used", source=source.place, cause=error))
                standings[source] = standing(Version(own), why)
    return standings


def notices_of(job: Job, standings: Standings) -> list[str]:
    unjudged = [] if job.judge else [source for source, standing in standings.items() if standing.news]
    notices = [standing.why_unread for standing in standings.values() if standing.why_unread]
    return notices + [say("news-without-judge", source=source.place) for source in unjudged]


def is_open(unit: Sentence, afresh: bool = False) -> bool:
    """Whether it is to be judged, whatever its sources have done."""
    return unit.kind != "code" and (afresh or unit.verdict == "unchecked" or unit.fails)


def recheck(job: Job, article: Article, standings: Standings, afresh: bool = False) -> Rechecked:
    """Of the body."""
    passages = article.passages
    changed = [changed_sources(unit, passages, standings) for unit in article.body]
    reopened = _reopened(job, article, standings, afresh)
    text = Text([section.sentences for section in reopened.sections])
    asked = {*text.unchecked, *_in_doubt(job, reopened, standings)}
    checked, objections = _judged(job, reopened, text, standings)
    units, lapses = {}, []
    for place, (old, new) in enumerate(zip(article.body, checked.sentences, strict=True)):
        sources = changed[place]
        if objection := objections.get(place):
            sources = [reopened.passages[objection.cite].source]
            new = replace(new, verdict="unsupported", reason=objection.reason, approved=False)
        elif sources and new.verdict == "flagged":  # with no judge, a doubt is enough
            new = replace(new, verdict="unsupported")
        if place in text.unchecked:
            new = _finished(new, reopened.passages, standings)
        has_lapsed = new.fails and (old.lapsed or old.approved or not is_open(old))
        units[place] = [replace(new, lapsed=has_lapsed)]
        if has_lapsed and sources:
            code = "source-changed" if standings[sources[0].whole].now.passages else "source-gone"
            lapses.append(hold(code, source=sources[0].place, sentence=plain(old.text)))
    return Rechecked(reopened.with_body(checked.with_sentences(units).sections), len(asked), lapses)


def _reopened(job: Job, article: Article, standings: Standings, afresh: bool) -> Article:
    """It has only passages that still stand. Each sentence that is to be judged cites its candidates among them."""
    old = article.passages
    dossier = [each for each in old.values() if each.source.whole not in standings]
    dossier += [each for standing in standings.values() for each in standing.for_the_dossier()]
    sections = []
    for section in article.sections:
        units = []
        for unit in section.sentences:
            changed = changed_sources(unit, old, standings)
            cited = [old[cite] for cite in unit.cites]
            if changed or is_open(unit, afresh):
                found = candidates(unit, cited, standings, has_a_judge=bool(job.judge))
                dossier += found + _beside(found, standings)
                unit = _without_a_verdict(unit, found, is_changed=bool(changed), standings=standings)
            units.append(unit)
        sections.append(replace(section, sentences=units, passages=[]))
    cites = {cite for section in sections for unit in section.sentences for cite in unit.cites}
    dossier = list({each.id: each for each in dossier if each.text or each.id in cites}.values())
    fingerprints = article.fingerprints | _fingerprints(job, standings)
    article = replace(article, sections=sections, dossier=dossier, fingerprints=fingerprints)
    return article.with_body([section.sentences for section in sections])


def _fingerprints(job: Job, standings: Standings) -> dict[str, str]:
    """Of the sources in which nothing is left for a judge to read."""
    read = {source: each for source, each in standings.items() if each.is_cited and not each.why_unread}
    return {source.key: each.now.fingerprint for source, each in read.items() if job.judge or not each.news}


def _beside(passages: list[Passage], standings: Standings) -> list[Passage]:
    """The judge reads a passage with those on either side."""
    known = [each for each in passages if each.source.whole in standings]
    return [other for each in known for other in standings[each.source.whole].around([each])]


def _without_a_verdict(unit: Sentence, found: list[Passage], is_changed: bool, standings: Standings) -> Sentence:
    unit = replace(unit, cites=[each.id for each in found], evidence=[], approved=unit.approved and not is_changed)
    if unit.kind == "code":
        return unit
    sources = [standings.get(each.source.whole) for each in found]
    if sources and all(each and not each.now.passages for each in sources):
        return replace(unit.unchecked(), verdict="unsupported", reason=say("its-source-gone"))
    return replace(unit.unchecked(), reason=say("its-source-changed") if is_changed and not is_open(unit) else "")


def _in_doubt(job: Job, article: Article, standings: Standings) -> list[int]:
    """The places of the sentences whose sources have gained words."""
    passages, with_news = article.passages, {source for source, each in standings.items() if job.judge and each.news}
    return [
        place
        for place, unit in enumerate(article.body)
        if unit.kind != "code" and with_news & {passages[cite].source.whole for cite in unit.cites}
    ]


def _judged(job: Job, article: Article, text: Text, standings: Standings) -> tuple[Text, dict[int, Objection]]:
    """Only a source that has changed can overturn a sentence that has passed beside all the others."""
    passages = article.passages
    with_news = {each.id for each in passages.values() if _has_news(each.source, standings)}
    cited = {cite for unit in article.body for cite in unit.cites}
    everything = replace(job.evidence(list(passages.values()), article.example), as_cited=True)
    nearest = replace(everything, passages=[each for each in passages.values() if each.id in with_news | cited])
    objecting = objections_to(job.judge, text, nearest, _in_doubt(job, article, standings))
    checked = check(job.judge, text, everything)
    return checked, {place: each for place, each in objecting().items() if each.cite in with_news}


def _has_news(source: Source, standings: Standings) -> bool:
    return source.whole in standings and bool(standings[source.whole].news)


def _finished(unit: Sentence, passages: dict[str, Passage], standings: Standings) -> Sentence:
    """It says so, if it was checked against passages that may be out of date."""
    unit = without_idle_cites(unit, passages)
    sources = dict.fromkeys(passages[cite].source.whole for cite in unit.cites)
    unread = [standings[each].why_unread for each in sources if each in standings and standings[each].why_unread]
    return replace(unit, reason=joined([each for each in [unit.reason, *unread] if each]))


def with_headlines_checked(job: Job, article: Article, before: Article) -> Article:
    """The title, headings and lead, against those sentences of the body that stand."""
    headlines, body = headlines_of(article), evidence_for_headlines(job, article)
    checked = check(job.judge, Text([headlines_units(headlines, body)]), replace(body, as_cited=True))
    old = {unit.text: unit for unit in [before.title, *before.lead, *(each.heading for each in before.sections)]}
    bodies = ["\n".join(each.text for each in evidence_for_headlines(job, it).passages) for it in (before, article)]

    def in_its_history(unit: Sentence) -> Sentence:
        """An approval lasts while the body's nearest words do."""
        if not (was := old.get(unit.text)):
            return unit
        is_approved = was.approved and len({closest_words(plain(unit.text), each) for each in bodies}) == 1
        return replace(unit, approved=is_approved, lapsed=unit.fails and (was.lapsed or not is_open(was)))

    return with_headlines(article, from_units(job, headlines, list(map(in_its_history, checked.sentences)), body))


def recheck_whole(job: Job, article: Article, before: Article, standings: Standings, afresh: bool) -> Rechecked:
    """The headlines are judged beside the body. If all of that stands, the ledger has the second answer already."""
    hopeful = start("sections", with_headlines_checked, job, article, before)
    try:
        done = recheck(job, article, standings, afresh)
    finally:
        wait([hopeful])
    return replace(done, article=with_headlines_checked(job, done.article, before))
