"""The embedded model's one node, in the place of the planner, the writers, the editors and the mends.

It cannot make an outline, and no sentence of its own can be trusted. So code picks stretches of the sources, the model
names each and chooses what to tell of it, and the article is made of the sources' own sentences."""

from dataclasses import replace
from functools import partial
from typing import Any

from langgraph.runtime import Runtime

from editor_agent.article import BRIEF, Passage, Sentence
from editor_agent.assignment import section_count
from editor_agent.errors import BadReply, DeadEnd
from editor_agent.factcheck import Text, check
from editor_agent.factcheck.cleanup import without_repeats
from editor_agent.graph.check import finished_sections, where_not_refused
from editor_agent.graph.gather import no_sources
from editor_agent.graph.plan import with_lengths
from editor_agent.graph.state import ContentState
from editor_agent.language import in_other_language, in_script, is_written_in
from editor_agent.language.wording import overlap
from editor_agent.messages import say
from editor_agent.models.replies import json_object
from editor_agent.outline import Outline
from editor_agent.sources.passages import Ranking, opening, stretches
from editor_agent.writer.excerpt_headlines import headlines_from_sources
from editor_agent.writer.excerpts import in_source_words
from editor_agent.writer.headlines import Headlines, heading, read_tags, theirs
from editor_agent.writer.job import Job
from editor_agent.writer.manuscript import read_sentences
from editor_agent.writer.outlines import clean_title, read_title
from editor_agent.writer.plans import Part, Plan, Stretch
from editor_agent.writer.prompts import numbered, prompt

_GLIMPSE = 400  # bytes of each stretch that the model names it by


def excerpt(state: ContentState, runtime: Runtime[Job]) -> dict[str, Any]:
    job, dossier = runtime.context, state["dossier"]
    _require_sources(job, state)
    plan = _named_stretches(job, dossier)
    if not plan.outline:
        raise no_sources(job)
    plan = with_lengths(job, plan, dossier)
    if job.plan_only:
        return {"plan": plan}

    job.report("stage", "write")
    text = Text([_told(job, state, plan, place) for place in range(len(plan.outline))])
    evidence = replace(job.evidence(dossier), today=state["today"], as_cited=True)
    text, left_out = where_not_refused(partial(check, job.judge, evidence=evidence), text)
    headings = [theirs(part.heading) if job.outline else heading(part.heading) for part in plan.outline]
    sections = without_repeats(finished_sections(job, headings, text, dossier), job.language.tag)
    title = theirs(plan.title) if job.outline and job.outline.title else heading(plan.title)
    headlines, sections = headlines_from_sources(job, Headlines(title, [], headings, plan.tags), sections)
    update = {"plan": plan, "sections": dict(enumerate(sections)), "left_out": left_out}
    return update | {"headlines": headlines, "headlines_in_doubt": False}


def _require_sources(job: Job, state: ContentState) -> None:
    """A capable model says for itself that they are off the topic. This one would be downloaded in vain."""
    topic = job.assignment.topic
    texts = [f"{passage.source.title} {passage.text}" for passage in state["dossier"] if passage.source != BRIEF]
    if not (job.researched or job.assignment.sources or any(each.hits for each in state["first_lookups"])):
        raise DeadEnd(say("engine-found-nothing", engine=job.library.search.engine))
    if not texts or not (job.assignment.web or overlap(topic, texts) or in_other_language(topic, texts[0])):
        raise no_sources(job)


def _told(job: Job, state: ContentState, plan: Plan, place: int) -> list[Sentence]:
    """The model muddles whatever does not belong together, so it is shown one stretch and no more."""
    part, language = plan.outline[place], job.language.tag
    passages = [state["dossier"][number - 1] for number in part.passages]
    stretch = Stretch(place, 1, part.words)
    question = prompt(job, "write", plan=plan, stretch=stretch, passages=numbered(state["dossier"], passages))
    draft = job.model.ask("write", question, partial(read_sentences, language, {}), job.reply_tokens(part.words))
    return [each.unchecked() if job.judge else each for each in in_source_words(draft, passages, language)]


def _named_stretches(job: Job, dossier: list[Passage]) -> Plan:
    found = [passage for passage in dossier if passage.source != BRIEF]
    usable = [passage for passage in found if _is_in_language(job, passage)]
    if found and len(usable) < len(found) / 10:
        raise DeadEnd(say("embedded-cannot-translate", language=job.language.name))
    if job.outline:
        return _under_own_headings(job, job.outline, dossier, usable)
    count = max(3, min(round(job.article_bytes / 900), section_count(job.article_bytes)))
    runs = stretches(usable, job.assignment.topic, count, job.room(int(1.6 * job.article_bytes / count), 800))
    if not runs:
        return Plan("", [])

    def read(reply: str) -> Plan:
        fields = json_object(reply)
        try:
            headings = [in_script(clean_title(each["heading"]), job.language.tag) for each in fields["sections"]]
            tags = read_tags(job, list(fields.get("tags") or []))
        except (KeyError, TypeError):
            raise BadReply(say("reply-without-headings")) from None
        numbers = [[number for number, _ in numbered(dossier, run)] for run in runs]
        parts = [Part(name, 0, passages=own) for name, own in zip(headings, numbers, strict=False)]
        return Plan(read_title(job, fields.get("title") or "", headings), parts, tags=tags)

    question = prompt(job, "plan", openings=[opening(run[0].text, _GLIMPSE) for run in runs])
    return job.model.ask("plan", question, read, 800, _schema(len(runs)))


def _under_own_headings(job: Job, outline: Outline, dossier: list[Passage], usable: list[Passage]) -> Plan:
    room, parts = job.room(max(900, int(1.6 * job.article_bytes / len(outline.sections))), 800), []
    for name, notes in outline.sections:
        own = Ranking(usable).best(f"{name} {notes}", room)
        usable = [passage for passage in usable if passage not in own]
        if not own:
            raise DeadEnd(say("too-little-for-outline", count=len(outline.sections)))
        parts.append(Part(name, 0, passages=[number for number, _ in numbered(dossier, own)]))
    return Plan(outline.title or job.assignment.topic, parts)


def _is_in_language(job: Job, passage: Passage) -> bool:
    text = max(passage.text.splitlines(), key=len)
    return is_written_in(text, job.language.tag) and not (job.language.counts_characters and text.isascii())


def _schema(count: int) -> dict[str, Any]:
    def record(**fields: object) -> dict[str, Any]:
        return {"type": "object", "properties": fields, "required": list(fields)}

    def list_of(item: object, size: int) -> dict[str, Any]:
        return {"type": "array", "items": item, "minItems": size, "maxItems": size}

    line = {"type": "string", "minLength": 3, "maxLength": 80}
    return record(title=line, sections=list_of(record(heading=line), count), tags=list_of(line, 3))
