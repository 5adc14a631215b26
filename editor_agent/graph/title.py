"""Look the topic up, and ask the researcher for a working title and for what the first pages lack."""

from concurrent.futures import wait
from typing import Any

from editor_agent.article import Source
from editor_agent.errors import DeadEnd
from editor_agent.graph.research import first_turn
from editor_agent.graph.state import State
from editor_agent.language.wording import overlap
from editor_agent.messages import say
from editor_agent.outline import read_outline
from editor_agent.sources.search import Hit
from editor_agent.writer.job import Job, Researched
from editor_agent.writer.tools import CALLS_A_ROUND, Lookup


def title(state: State, job: Job) -> dict[str, Any]:
    job.report("stage", "title")
    opened: dict[str, Any] = {"messages": [], "first_lookups": [], "notices": []}
    if job.researched:
        opened["first_lookups"] = _for_new_sections(job, job.researched)
    elif job.assignment.web:
        opened["first_lookups"] = [_on_the_web(job)]
    elif not job.assignment.stories and not job.library.own_passages([job.assignment.topic]):
        raise DeadEnd(say("documents-off-topic"))
    if job.has_researcher:
        opened |= first_turn(job, state["today"], opened["first_lookups"])
    job.report("stage", "research")
    return opened


def _on_the_web(job: Job) -> Lookup:
    topic = job.assignment.topic
    job.report("tool_call", "search", arguments={"query": topic})
    searching = job.library.find(topic)
    given = [Hit(Source("", page), "", read=True) for page in job.assignment.feed_pages]
    wait([job.library.read(hit.source, topic) for hit in given])
    job.report("tool_result", "search", result=f"{len(searching.result())} results")
    hits = given + [hit for hit in searching.result() if hit.source.url not in job.assignment.feed_pages]
    return Lookup(topic, hits)


def _for_new_sections(job: Job, researched: Researched) -> list[Lookup]:
    """A search for each section that the editor has added, if the dossier has little on it."""
    if job.assignment.sources or not job.outline:
        return []
    planned = read_outline(researched.outline).sections
    known = [passage.text for passage in researched.dossier] + [researched.outline]
    added = [
        heading
        for heading, notes in job.outline.sections
        if not any(heading == was or (notes and notes == its_notes) for was, its_notes in planned)
    ]
    is_longer = len(job.outline.sections) > len(planned)
    queries = [f"{job.assignment.topic} {each}" for each in added if is_longer or overlap(each, known) < 0.5]
    searches = {query: job.library.find(query) for query in queries[:CALLS_A_ROUND]}
    return [Lookup(query, search.result()) for query, search in searches.items()]
