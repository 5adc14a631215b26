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
from editor_agent.editing.source_states import (
    SourceState,
    SourceStates,
    candidates,
    changed_sources,
    without_idle_cites,
)
from editor_agent.factcheck import Text, check, objections_to
from editor_agent.factcheck.text import Objection
from editor_agent.holds import Hold, hold
from editor_agent.language.wording import closest_words
from editor_agent.messages import joined, say
from editor_agent.sources.fetcher import Gone
from editor_agent.sources.fingerprints import Version
from editor_agent.sources.readers import Unreadable
from editor_agent.sources.rereader import Rereader
from editor_agent.writer.analyst import figures_for_claims, with_descriptions
from editor_agent.writer.headlines import (
    evidence_for_headlines,
    from_sentences,
    headline_sentences,
    headlines_of,
    with_headlines,
)
from editor_agent.writer.job import Job


@dataclass(frozen=True)
class Rechecked:
    article: Article
    judged: int  # sentences
    lapses: list[Hold]  # one for each sentence that stood until its source changed


def states_of(job: Job, article: Article, sources: Iterable[Source], gone_counts: bool = False) -> SourceStates:
    """Those sources are read again, all at once. Unless `gone_counts`, the stored passages stand in for one
    that is gone, as for one that is down."""
    stored = list(article.passages.values())
    rereader = Rereader(job.library, stored)
    wanted = dict.fromkeys(each.whole for each in sources if each != BRIEF and not each.edition)
    readings = {source: start("checks", rereader.read, source) for source in wanted}
    states, cited = {}, {source.whole for source in article.sources}
    for source, reading in readings.items():
        own = [each for each in stored if each.source.whole == source]
        state = partial(SourceState, own, article.fingerprints.get(source.key, ""), source in cited)
        try:
            states[source] = state(Version(reading.result()), answers=rereader.answers(source))
        except Unreadable as error:
            if isinstance(error, Gone) and (gone_counts or not any(each.text for each in own)):
                states[source] = state(Version([]))
            else:
                why = job.settings.redact(say("stored-passages-used", source=source.place, cause=error))
                states[source] = state(Version(own), why)
    return states


def notices_of(job: Job, states: SourceStates) -> list[str]:
    unjudged = [] if job.judge else [source for source, state in states.items() if state.news]
    notices = [state.why_unread for state in states.values() if state.why_unread]
    return notices + [say("news-without-judge", source=source.place) for source in unjudged]


def is_open(sentence: Sentence, afresh: bool = False) -> bool:
    """Whether it is to be judged, whatever its sources have done."""
    return sentence.kind != "code" and (afresh or sentence.verdict == "unchecked" or sentence.fails)


def recheck(job: Job, article: Article, states: SourceStates, afresh: bool = False) -> Rechecked:
    """Of the body."""
    passages = article.passages
    changed = [changed_sources(sentence, passages, states) for sentence in article.body]
    reopened = _reopened(job, article, states, afresh)
    text = Text([section.sentences for section in reopened.sections])
    asked = {*text.unchecked, *_in_doubt(job, reopened, states)}
    checked, objections = _judged(job, reopened, text, states)
    sentences, lapses = {}, []
    for place, (old, new) in enumerate(zip(article.body, checked.sentences, strict=True)):
        sources = changed[place]
        if objection := objections.get(place):
            sources = [reopened.passages[objection.cite].source]
            new = replace(new, verdict="unsupported", reason=objection.reason, approved=False)
        elif sources and new.verdict == "flagged":  # with no judge, a doubt is enough
            new = replace(new, verdict="unsupported")
        if place in text.unchecked:
            new = _finished(new, reopened.passages, states)
        has_lapsed = new.fails and (old.lapsed or old.approved or not is_open(old))
        sentences[place] = [replace(new, lapsed=has_lapsed)]
        if has_lapsed and sources:
            code = "source-changed" if states[sources[0].whole].now.passages else "source-gone"
            lapses.append(hold(code, source=sources[0].place, sentence=plain(old.text)))
    return Rechecked(reopened.with_body(checked.with_sentences(sentences).sections), len(asked), lapses)


def _reopened(job: Job, article: Article, states: SourceStates, afresh: bool) -> Article:
    """It has only passages that still stand. Each sentence that is to be judged cites its candidates among them."""
    old = article.passages
    dossier = [each for each in old.values() if each.source.whole not in states]
    dossier += [each for state in states.values() for each in state.for_the_dossier()]
    queried = _queried(job, article, states, afresh)
    dossier += [each for results in queried.values() for each in with_descriptions(job.library.tables(), results)]
    sections = []
    for section in article.sections:
        sentences = []
        for sentence in section.sentences:
            changed = changed_sources(sentence, old, states)
            cited = [old[cite] for cite in sentence.cites]
            if changed or is_open(sentence, afresh):
                found = candidates(sentence, cited, states, has_a_judge=bool(job.judge))
                found = list(dict.fromkeys(queried.get(sentence.text, []) + found))
                dossier += found + _beside(found, states)
                sentence = _without_a_verdict(sentence, found, is_changed=bool(changed), states=states)
            sentences.append(sentence)
        sections.append(replace(section, sentences=sentences, passages=[]))
    cites = {cite for section in sections for sentence in section.sentences for cite in sentence.cites}
    dossier = list({each.id: each for each in dossier if each.text or each.id in cites}.values())
    fingerprints = article.fingerprints | _fingerprints(job, states)
    article = replace(article, sections=sections, dossier=dossier, fingerprints=fingerprints)
    return article.with_body([section.sentences for section in sections])


def _queried(job: Job, article: Article, states: SourceStates, afresh: bool) -> dict[str, list[Passage]]:
    """New results for each sentence, by its text, that cites a spreadsheet and that no stored query has settled."""
    passages, body = article.passages, article.body
    readable = [source for source, state in states.items() if state.now.passages and not state.why_unread]
    is_own = job.evidence([]).is_from_user
    sheets = {source for source in readable if is_own(source) and job.library.tables().has(source)}

    def tables_cited(sentence: Sentence) -> set[Source]:
        return sheets & {passages[cite].source.whole for cite in sentence.cites}

    def has_lost_its_evidence(sentence: Sentence) -> bool:
        cited = [passages[cite] for cite in sentence.cites if passages[cite].source in sheets]
        is_answered = any(each.query in states[each.source].answers for each in cited)
        return not is_answered and bool(sheets.intersection(changed_sources(sentence, passages, states)))

    places = [
        place
        for place, sentence in enumerate(body)
        if tables_cited(sentence) and (is_open(sentence, afresh) or has_lost_its_evidence(sentence))
    ]
    own = [each for each in passages.values() if is_own(each.source)]
    return {
        body[place].text: [each for each in results if each.source in tables_cited(body[place])]
        for place, results in figures_for_claims(job, body, places, own).items()
    }


def _fingerprints(job: Job, states: SourceStates) -> dict[str, str]:
    """Of the sources in which nothing is left for a judge to read."""
    read = {source: each for source, each in states.items() if each.is_cited and not each.why_unread}
    return {source.key: each.now.fingerprint for source, each in read.items() if job.judge or not each.news}


def _beside(passages: list[Passage], states: SourceStates) -> list[Passage]:
    """The judge reads a passage with those on either side."""
    known = [each for each in passages if each.source.whole in states]
    return [other for each in known for other in states[each.source.whole].around([each])]


def _without_a_verdict(sentence: Sentence, found: list[Passage], is_changed: bool, states: SourceStates) -> Sentence:
    sentence = replace(
        sentence, cites=[each.id for each in found], evidence=[], approved=sentence.approved and not is_changed
    )
    if sentence.kind == "code":
        return sentence
    sources = [states.get(each.source.whole) for each in found]
    if sources and all(each and not each.now.passages for each in sources):
        return replace(sentence.unchecked(), verdict="unsupported", reason=say("its-source-gone"))
    return replace(
        sentence.unchecked(), reason=say("its-source-changed") if is_changed and not is_open(sentence) else ""
    )


def _in_doubt(job: Job, article: Article, states: SourceStates) -> list[int]:
    """The places of the sentences whose sources have gained words."""
    passages, with_news = article.passages, {source for source, each in states.items() if job.judge and each.news}
    return [
        place
        for place, sentence in enumerate(article.body)
        if sentence.kind != "code" and with_news & {passages[cite].source.whole for cite in sentence.cites}
    ]


def _judged(job: Job, article: Article, text: Text, states: SourceStates) -> tuple[Text, dict[int, Objection]]:
    """Only a source that has changed can overturn a sentence that has passed beside all the others."""
    passages = article.passages
    with_news = {each.id for each in passages.values() if _has_news(each.source, states)}
    cited = {cite for sentence in article.body for cite in sentence.cites}
    everything = replace(job.evidence(list(passages.values()), article.example), as_cited=True)
    nearest = replace(everything, passages=[each for each in passages.values() if each.id in with_news | cited])
    objecting = objections_to(job.judge, text, nearest, _in_doubt(job, article, states))
    checked = check(job.judge, text, everything)
    return checked, {place: each for place, each in objecting().items() if each.cite in with_news}


def _has_news(source: Source, states: SourceStates) -> bool:
    return source.whole in states and bool(states[source.whole].news)


def _finished(sentence: Sentence, passages: dict[str, Passage], states: SourceStates) -> Sentence:
    """It says so, if it was checked against passages that may be out of date."""
    sentence = without_idle_cites(sentence, passages)
    sources = dict.fromkeys(passages[cite].source.whole for cite in sentence.cites)
    unread = [states[each].why_unread for each in sources if each in states and states[each].why_unread]
    return replace(sentence, reason=joined([each for each in [sentence.reason, *unread] if each]))


def with_headlines_checked(job: Job, article: Article, before: Article) -> Article:
    """The title, headings and lead, against those sentences of the body that stand."""
    headlines, body = headlines_of(article), evidence_for_headlines(job, article)
    checked = check(job.judge, Text([headline_sentences(headlines, body)]), replace(body, as_cited=True))
    old = {
        sentence.text: sentence
        for sentence in [before.title, *before.lead, *(each.heading for each in before.sections)]
    }
    bodies = ["\n".join(each.text for each in evidence_for_headlines(job, it).passages) for it in (before, article)]

    def in_its_history(sentence: Sentence) -> Sentence:
        """An approval lasts while the body's nearest words do."""
        if not (was := old.get(sentence.text)):
            return sentence
        if plain(sentence.text) == article.assignment.front.get("title"):  # the user gave it, and it was never judged
            return replace(was, block=sentence.block)
        is_approved = was.approved and len({closest_words(plain(sentence.text), each) for each in bodies}) == 1
        return replace(sentence, approved=is_approved, lapsed=sentence.fails and (was.lapsed or not is_open(was)))

    return with_headlines(article, from_sentences(job, headlines, list(map(in_its_history, checked.sentences)), body))


def recheck_whole(job: Job, article: Article, before: Article, states: SourceStates, afresh: bool) -> Rechecked:
    """The headlines are judged beside the body. If all of that stands, the ledger has the second answer already."""
    hopeful = start("sections", with_headlines_checked, job, article, before)
    try:
        done = recheck(job, article, states, afresh)
    finally:
        wait([hopeful])
    return replace(done, article=with_headlines_checked(job, done.article, before))
