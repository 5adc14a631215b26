"""The title, headings, lead and tags: checked against the sentences that have passed."""

import re
from collections.abc import Sequence
from dataclasses import replace

from editor_agent.article import Article, Passage, Sentence, Source
from editor_agent.draft import ADDRESS, escape, parse_like, plain
from editor_agent.factcheck import Evidence, Text, check, settle
from editor_agent.graph.state import Headlines, Job
from editor_agent.language import in_script, join_sentences, one_line
from editor_agent.messages import say
from editor_agent.sources.passages import size

TITLE, LEAD, TAGS = -1, -2, -3  # block numbers; a heading's is its section's place
NO_HEADING = Sentence("", "heading")

Body = Sequence[Sequence[Sentence]]  # by section


def heading(text: str) -> Sentence:
    """A title or heading as a model gave it, made as safe as any other text."""
    return next(iter(parse_like(text, NO_HEADING, {})), NO_HEADING)


def theirs(text: str) -> Sentence:
    """A title or heading of the user's outline. It is checked, and may hold the article, but is never reworded."""
    parts = re.split(r"(`[^`]+`)", text.replace("**", ""))
    parts[::2] = map(escape, parts[::2])  # all but its code
    return Sentence("".join(parts), "heading", own=True)


def body_as_evidence(job: Job, body: Body, room: int = 10**6) -> Evidence:
    """One passage for each section, without its heading. A body too long for the window gives each one's start."""
    texts = [[plain(unit.text) for unit in units if unit.kind not in ("code", "heading")] for units in body]
    excess = sum(size(sentence) for text in texts for sentence in text) - job.room(room, 800)
    while excess > 0 and len(longest := max(texts, key=len)) > 1:
        excess -= size(longest.pop())
    passages = [Passage(str(place), Source(""), join_sentences(text)) for place, text in enumerate(texts)]
    return Evidence(passages, language=job.assignment.language, own_words=True)


def evidence_for_headlines(job: Job, article: Article) -> Evidence:
    """What stands of the body. A lead in a source's own words is not repeated there, and rests on that source."""
    body = body_as_evidence(job, [[unit for unit in each.sentences if not unit.fails] for each in article.sections])
    if not article.close_to_sources:
        return body
    closest = Evidence(article.dossier).closest(" ".join(sentence.text for sentence in article.lead), 1)
    return replace(body, passages=body.passages + closest)


def headlines_of(article: Article) -> Headlines:
    return Headlines(article.title, article.lead, [section.heading for section in article.sections], article.tags)


def with_headlines(article: Article, headlines: Headlines) -> Article:
    sections = [
        replace(section, heading=name) for section, name in zip(article.sections, headlines.headings, strict=True)
    ]
    changes = article.changes + headlines.changes
    return replace(
        article, title=headlines.title, lead=headlines.lead, tags=headlines.tags, sections=sections, changes=changes
    )


def headlines_units(headlines: Headlines, body: Evidence) -> list[Sentence]:
    """Unchecked, each citing the part of the body that it speaks for. A section with no text yet is passed over."""
    everything = [passage.id for passage in body.passages]
    units = [(headlines.title, TITLE, everything), *((sentence, LEAD, everything) for sentence in headlines.lead)]
    units += [(name, place, [str(place)]) for place, name in enumerate(headlines.headings) if body.passages[place].text]
    return [
        Sentence(unit.text, unit.kind, block, cites=cites, own=unit.own, in_description=unit.in_description)
        for unit, block, cites in units
        if unit.text
    ]


def from_units(job: Job, headlines: Headlines, units: list[Sentence], body: Evidence) -> Headlines:
    """The headlines with those units in their places. Without its title an article goes by its topic."""

    def at(block: int) -> list[Sentence]:
        return [replace(unit, block=0, cites=[]) for unit in units if unit.block == block]

    title = next(iter(at(TITLE)), Sentence(escape(job.assignment.topic), "heading"))
    headings = [
        next(iter(at(place)), NO_HEADING) if body.passages[place].text else name
        for place, name in enumerate(headlines.headings)
    ]
    return replace(headlines, title=title, lead=at(LEAD), headings=headings)


def checked_headlines(job: Job, headlines: Headlines, evidence: Evidence) -> Headlines:
    return _passed(job, headlines, settle(job.judge, _to_check(job, headlines, evidence), evidence), evidence)


def sound_headlines(job: Job, headlines: Headlines, evidence: Evidence) -> Headlines | None:
    """The same, but only if none needs a mend."""
    text = check(job.judge, _to_check(job, headlines, evidence), evidence)
    return None if text.failures else _passed(job, headlines, text, evidence)


def _to_check(job: Job, headlines: Headlines, evidence: Evidence) -> Text:
    units, given = headlines_units(headlines, evidence), job.assignment.front.get("title")
    if given and not headlines.title.own:  # the user's own words are not ours to change
        others = [unit for unit in units if unit.block != TITLE]
        units = [Sentence(escape(given), "heading", TITLE, verdict="no-claim"), *others]
    if headlines.title.verdict == "unchecked":  # they are new
        limits = {TITLE: job.language.title_limit, LEAD: job.language.lead_limit}
        for place, unit in enumerate(units):
            is_too_long = 0 < (limit := limits.get(unit.block, 0)) < len(plain(unit.text))
            if is_too_long and unit.verdict == "unchecked" and not unit.own:
                units[place] = replace(unit, verdict="unsupported", reason=say("headline-too-long", count=limit))
    # A tag is published too. Like a person's words it is not mended, and then one that fails is dropped.
    everything = [passage.id for passage in evidence.passages]
    units += [Sentence(f"Tag: {escape(tag)}", "heading", TAGS, cites=everything, own=True) for tag in headlines.tags]
    return Text([units], changes={0: headlines.changes})


def _passed(job: Job, headlines: Headlines, text: Text, evidence: Evidence) -> Headlines:
    passed = [unit for unit in text.sentences if unit.block == TAGS and unit.verdict != "unsupported"]
    tags = [plain(unit.text).removeprefix("Tag: ") for unit in passed]
    headlines = from_units(job, headlines, text.sentences, evidence)
    lead = headlines.lead
    while 0 < job.language.lead_limit < len(plain(join_sentences([sentence.text for sentence in lead]))):
        lead = lead[:-1]
    return replace(headlines, lead=lead, tags=tags, changes=text.changes[0])


def read_tags(job: Job, given: list[object]) -> list[str]:
    """Short words, with no address or markup."""
    tags = (in_script(one_line(str(tag)).strip("#, "), job.assignment.language) for tag in given)
    words = [tag for tag in tags if re.search(r"[^\W\d_]", tag) and len(tag) <= 40]
    return list(dict.fromkeys(tag for tag in words if not ADDRESS.search(tag) and not re.search(r"[<>\[\]{}]", tag)))[
        :5
    ]
