"""The title, headings, lead and tags: written from the draft, and checked against the sentences that have passed."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from langgraph.runtime import Runtime

from editor_agent.article import Article, Passage, Sentence, Source
from editor_agent.draft import ADDRESS, escape, parse_like, plain
from editor_agent.errors import BadReply, Refused
from editor_agent.factcheck import Evidence, Text, settle
from editor_agent.graph.prompting import prompt
from editor_agent.graph.state import ContentState, Headlines, Job
from editor_agent.graph.write import read_section
from editor_agent.language import in_script, join_sentences, one_line
from editor_agent.models.replies import json_object
from editor_agent.sources.passages import size

TITLE, LEAD, TAGS = -1, -2, -3  # block numbers; a heading's is its section's place
NO_HEADING = Sentence("", "heading")

Body = Sequence[Sequence[Sentence]]  # by section

_SCHEMA = {"type": "object", "required": ["lead", "tags"]}


def lead(state: ContentState, runtime: Runtime[Job]) -> dict[str, Any]:
    job, plan = runtime.context, state["plan"]
    sentences: list[Sentence] = []
    tags = plan.tags
    if state["drafts"] and job.can.compose:
        body = body_as_evidence(job, [draft for _, draft in sorted(state["drafts"].items())])
        passages = list(enumerate(body.passages, 1))
        question = prompt(job, "summary", today=state["today"], title=plan.title, passages=passages)
        with suppress(Refused):  # for one section's sake, which will be left out; the article is then held
            sentences, tags = job.model.ask("summary", question, partial(_read_lead, job), 400, _SCHEMA)
    title, headings = heading(plan.title), [heading(part.heading) for part in plan.outline]
    if own := job.outline:
        title = theirs(own.title) if own.title else title
        headings = [theirs(name) for name, _ in own.sections]
    return {"headlines": Headlines(title, sentences, headings, tags)}


def check_lead(state: ContentState, runtime: Runtime[Job]) -> dict[str, Any]:
    """It need not wait for the mends, which only add to what has passed."""
    body = []
    for place, units in enumerate(state["reviewed"].sections):
        cut = {index for index, new in state["edits"].get(place, {}).items() if not new}
        body.append([unit for i, unit in enumerate(units) if unit.verdict != "unsupported" and i not in cut])
    is_sourced = any(unit.cites for units in body for unit in units)
    if not is_sourced or not runtime.context.can.compose:
        return {"headlines_in_doubt": True}
    evidence = replace(body_as_evidence(runtime.context, body), today=state["today"])
    return {"headlines": checked_headlines(runtime.context, state["headlines"], evidence)}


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
    """The body. A lead in a source's own words is not repeated there, and rests on that source."""
    body = body_as_evidence(job, [section.sentences for section in article.sections])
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
        Sentence(unit.text, unit.kind, block, cites=cites, own=unit.own) for unit, block, cites in units if unit.text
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
    units, given = headlines_units(headlines, evidence), job.assignment.front.get("title")
    is_new = headlines.title.verdict == "unchecked" and not headlines.title.own
    if given and not headlines.title.own:  # the user's own words are not ours to change
        others = [unit for unit in units if unit.block != TITLE]
        units = [Sentence(escape(given), "heading", TITLE, verdict="no-claim"), *others]
    elif is_new and 0 < (limit := job.language.title_limit) < len(plain(headlines.title.text)):
        units[0] = replace(units[0], verdict="unsupported", reason=f"it must have at most {limit} characters")
    # A tag is published too. Like a person's words it is not mended, and then one that fails is dropped.
    everything = [passage.id for passage in evidence.passages]
    units += [Sentence(f"Tag: {escape(tag)}", "heading", TAGS, cites=everything, own=True) for tag in headlines.tags]
    text = settle(job.judge, Text([units], changes={0: headlines.changes}), evidence)
    units, changes = text.sentences, text.changes[0]
    passed = [unit for unit in units if unit.block == TAGS and unit.verdict != "unsupported"]
    tags = [plain(unit.text).removeprefix("Tag: ") for unit in passed]
    headlines = from_units(job, headlines, units, evidence)
    return replace(headlines, lead=_within_limit(job, headlines.lead), tags=tags, changes=changes)


def _within_limit(job: Job, sentences: list[Sentence]) -> list[Sentence]:
    while 0 < job.language.lead_limit < len(plain(join_sentences([sentence.text for sentence in sentences]))):
        sentences = sentences[:-1]
    return sentences


def _read_lead(job: Job, reply: str) -> tuple[list[Sentence], list[str]]:
    found, language = json_object(reply), job.assignment.language
    if not isinstance(found.get("lead"), str) or not isinstance(found.get("tags"), list):
        raise BadReply('it needs a "lead" and a list of "tags"')
    units = read_section(language, {}, one_line(found["lead"]))
    sentences = _within_limit(job, [Sentence(unit.text) for unit in units[:3]])
    if not sentences:
        raise BadReply(f"the lead must have at most {job.language.lead_limit} characters")
    return sentences, read_tags(job, found["tags"])


def read_tags(job: Job, given: list[object]) -> list[str]:
    """Short words, with no address or markup."""
    tags = (in_script(one_line(str(tag)).strip("#, "), job.assignment.language) for tag in given)
    words = [tag for tag in tags if re.search(r"[^\W\d_]", tag) and len(tag) <= 40]
    return list(dict.fromkeys(tag for tag in words if not ADDRESS.search(tag) and not re.search(r"[<>\[\]{}]", tag)))[
        :5
    ]
