"""The dossier: the pages on the subject, read on down until its room is full, with the user's own sources."""

from typing import Any, Literal

from langgraph.runtime import Runtime

from editor_agent.article import BRIEF, Passage
from editor_agent.errors import DeadEnd
from editor_agent.graph.research import results_of
from editor_agent.graph.state import ContentState
from editor_agent.messages import say
from editor_agent.sources.dossier import choose
from editor_agent.sources.passages import size
from editor_agent.writer.job import Job, Researched
from editor_agent.writer.tools import failures

WEB_SHARE = 0.7  # of the dossier's room, at most, beside the user's documents
OWN_SHARE = 0.5  # that those have at least
LATER_SHARE = 0.2  # by which the sections that were added to a plan may overfill it


def gather(state: ContentState, runtime: Runtime[Job]) -> dict[str, Any]:
    job = runtime.context
    notices = [job.settings.redact(notice) for notice in state["notices"] + failures(state["messages"])]
    for notice in notices:
        job.report("notice", notice)
    brief = [Passage.of(BRIEF, job.assignment.brief)] if job.assignment.brief else []
    if earlier := job.researched:
        dossier = brief + earlier.dossier + _for_new_sections(job, state, earlier)
        return {"dossier": dossier, "calculations": earlier.calculations, "notices": notices}
    if "choice" in state and state["choice"].is_off_topic:
        raise no_sources(job)

    queries = [job.assignment.topic, *(lookup.query for lookup in state["lookups"])]
    if "choice" in state:  # alone, the searches for what the first pages lacked would crowd out the basics
        queries += state["choice"].needs
    dossier = brief + list(dict.fromkeys(state["answers"]))  # what the user's tools answered was asked for
    if job.assignment.web:
        room = int(job.dossier_room * (WEB_SHARE if job.assignment.sources else 1)) - _size(dossier)
        dossier += choose(_from_the_web(job, state, room), queries, room, dossier)
    if job.assignment.sources:
        room = job.fitted(max(job.dossier_room, _size(dossier) + int(OWN_SHARE * job.dossier_room))) - _size(dossier)
        dossier += choose(job.library.own_passages(queries), queries, room, dossier, job.library.by_meaning)
    return {"dossier": dossier, "notices": notices}


def after_gather(state: ContentState, runtime: Runtime[Job]) -> Literal["analyse", "plan", "excerpt"]:
    job = runtime.context
    if job.settings.embedded:
        return "excerpt"
    is_analysed = job.researched and job.assignment.outline in ("", job.researched.outline.strip())
    return "analyse" if job.library.tables() and not is_analysed else "plan"


def no_sources(job: Job) -> DeadEnd:
    return DeadEnd(say("nothing-found") if job.assignment.web else say("documents-off-topic"))


def _from_the_web(job: Job, state: ContentState, room: int) -> list[Passage]:
    results = results_of(state["first_lookups"] + state["lookups"])
    if "choice" not in state and job.assignment.quick:
        return job.library.web_passages(results, stragglers=0.3, grace=0)
    if "choice" not in state:  # the embedded model makes none
        return job.library.web_passages(results)
    given = [hit for hit in results if hit.source.url in job.assignment.feed_pages]
    return job.library.read_down([*given, *state["choice"].hits], job.assignment.topic, room)


def _for_new_sections(job: Job, state: ContentState, earlier: Researched) -> list[Passage]:
    queries = [lookup.query for lookup in state["first_lookups"]]
    found = job.library.web_passages(results_of(state["first_lookups"]))
    if job.assignment.sources and job.outline and job.assignment.outline != earlier.outline.strip():
        queries = [f"{heading} {notes}" for heading, notes in job.outline.sections]
        found = job.library.own_passages(queries)
    filled = _size(earlier.dossier)
    room = job.fitted(filled + int(LATER_SHARE * job.dossier_room)) - filled
    return choose(found, queries, room, earlier.dossier, job.library.by_meaning) if found else []


def _size(passages: list[Passage]) -> int:
    return sum(size(passage.text) for passage in passages)
