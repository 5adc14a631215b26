"""Look the topic up, open the dossier with the first pages, and ask the researcher what they lack."""

import math
from concurrent.futures import wait
from typing import Any

from langchain_core.messages import AnyMessage

from editor_agent.article import BRIEF, Passage, Source
from editor_agent.errors import ArticleError, DeadEnd, Outage, Refused
from editor_agent.graph.prompting import numbered, prompt
from editor_agent.graph.research import take_turn
from editor_agent.graph.screening import screened
from editor_agent.graph.state import Job, Lookup, Researched, State
from editor_agent.graph.tools import CALLS_A_ROUND
from editor_agent.language import in_other_language
from editor_agent.language.wording import overlap
from editor_agent.outline import read_outline
from editor_agent.sources.dossier import choose
from editor_agent.sources.search import Hit

FIRST_SHARE = 0.5  # of the dossier's room; the rest is for what the researcher finds
_TOOLS_AND_REPLY = 1_200  # tokens


def title(state: State, job: Job) -> dict[str, Any]:
    today = state["today"]
    job.report("stage", "title")
    brief = [Passage.of(BRIEF, job.assignment.brief)] if job.assignment.brief else []
    if job.researched:
        job.report("stage", "research")
        dossier, gaps = brief + job.researched.dossier, _for_new_sections(job, job.researched)
        return {"dossier": dossier, "messages": [], "first_lookups": gaps, "notices": []}
    # With the web on, the researcher writes web queries, so it may not see the user's documents.
    lookups, found = _from_the_web(job) if job.assignment.web else ([], _from_documents(job))
    first = choose(found, [job.assignment.topic], int(FIRST_SHARE * job.dossier_room), (), job.library.by_meaning)
    messages: list[AnyMessage] = []
    notices = []
    if job.can.research:
        try:
            first, messages = screened(job, first, lambda passages: _first_turn(job, today, brief + passages))
        except (Outage, Refused):
            raise
        except ArticleError as error:  # the model cannot call tools, say
            notices.append(f"it is written from the first search alone, as the research failed: {error}")
    job.report("stage", "research")
    return {"dossier": brief + first, "messages": messages, "first_lookups": lookups, "notices": notices}


def _first_turn(job: Job, today: str, dossier: list[Passage]) -> list[AnyMessage]:
    shown = dossier
    if not job.holds_dossier:
        shown = choose(dossier, [job.assignment.topic], job.room(job.dossier_room, _TOOLS_AND_REPLY))
    searches = min(CALLS_A_ROUND, 2 + math.ceil(job.article_bytes / 4_000))
    is_private = job.assignment.web and job.assignment.sources  # its outline may be made of the documents
    passages, outline = numbered(dossier, shown), None if is_private else job.outline
    question = prompt(job, "research", today=today, passages=passages, searches=searches, outline=outline)
    return question + take_turn(job, "research", question)


def _from_the_web(job: Job) -> tuple[list[Lookup], list[Passage]]:
    """The first pages to arrive. The slower ones join the dossier after the researcher's turn."""
    topic = job.assignment.topic
    job.report("tool_call", "search", arguments={"query": topic})
    searching = job.library.find(topic)
    given = [Hit(Source("", page), "", read=True) for page in job.assignment.pages]
    wait([job.library.read(hit.source, topic) for hit in given])
    job.report("tool_result", "search", result=f"{len(searching.result())} results")
    hits = given + [hit for hit in searching.result() if hit.source.url not in job.assignment.pages]
    if not job.can.research and not hits and not job.assignment.sources:  # known before the model is downloaded
        raise DeadEnd(f"no sources: {job.library.search.engine} found nothing for the topic")
    return [Lookup(topic, hits)], job.library.web_passages(hits, stragglers=0.4, grace=0, snippets=False)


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


def _from_documents(job: Job) -> list[Passage]:
    own = job.library.own_passages([job.assignment.topic])
    # A capable model says for itself that they are off the topic. This one would be downloaded in vain.
    texts = [f"{passage.source.title} {passage.text}" for passage in own]
    if not own or not (job.can.research or _mentions(job.assignment.topic, texts)):
        raise DeadEnd("no sources: the given documents say nothing about the topic")
    return own


def _mentions(topic: str, texts: list[str]) -> bool:
    return overlap(topic, texts) > 0 or in_other_language(topic, texts[0])
