"""The tool-calling loop. The model searches until it lacks nothing, and then says which results are on the subject.

Its conversation only ever grows, so that a provider's cache holds it. With the web on it can write queries, so it is
never shown the user's documents.
"""

import math
import re
from typing import Any, Literal

from langchain_core.messages import AIMessage, AnyMessage
from langgraph.runtime import Runtime
from langgraph.types import Send

from editor_agent.article import Passage
from editor_agent.errors import ArticleError, BadReply, DeadEnd, Outage, Refused
from editor_agent.graph.state import Choice, ContentState
from editor_agent.messages import say
from editor_agent.models.replies import prose
from editor_agent.sources.dossier import choose
from editor_agent.sources.search import Hit
from editor_agent.writer.job import Job
from editor_agent.writer.moderation import screened
from editor_agent.writer.outlines import fields_of, form_of, is_only, numbers_in
from editor_agent.writer.prompts import prompt
from editor_agent.writer.tools import (
    CALLS_A_ROUND,
    Lookup,
    ends_the_research,
    offered,
    pending_calls,
    schemas,
    with_refusals,
)

ROUNDS = 3  # of tool calls
FIRST_SHARE = 0.2  # of the dossier's room, that the researcher reads of the first pages
_REPLY_TOKENS = 500
_MOST_NEEDS = 10
_TOOLS_AND_REPLY = 1_200  # tokens
_SNIPPET, _SHORT_SNIPPET = 220, 60  # characters
_RESULT_BYTES = 300  # in a small window


def first_calls(state: ContentState, runtime: Runtime[Job]) -> list[Send] | Literal["research", "gather", "round_up"]:
    job = runtime.context
    if job.assignment.stories:
        return "round_up"
    if not job.has_researcher:
        return "gather"
    return pending_calls(state["messages"]) or "research"


def after_research(state: ContentState) -> list[Send] | Literal["research", "gather"]:
    """Each call is a step of its own, so that a crash repeats none that had finished."""
    return pending_calls(state["messages"]) or ("gather" if "choice" in state else "research")


def first_turn(job: Job, today: str, lookups: list[Lookup]) -> dict[str, Any]:
    """The researcher reads the first pages to arrive, and asks for what they lack."""
    topic, library = job.assignment.topic, job.library
    if job.assignment.web:
        # `plan` keeps no checkpoints, so after an interruption it must ask the same question to get its reply back.
        stragglers = 0 if job.plan_only else 0.4
        found = library.web_passages(results_of(lookups), stragglers, grace=0, snippets=False)
    else:
        found = library.own_passages([topic])
    room = job.room(int(FIRST_SHARE * job.dossier_room), _TOOLS_AND_REPLY)
    searches = min(CALLS_A_ROUND, 3 + math.ceil(job.article_bytes / 4_000))
    outline = None if job.assignment.hides_documents else job.outline  # it may be made of the documents

    def ask(passages: list[Passage]) -> list[AnyMessage]:
        shown = list(enumerate(passages, 1))
        question = prompt(job, "research", today=today, passages=shown, searches=searches, outline=outline)
        return question + with_refusals(job.model.turn("research", question, schemas(offered(job)), _REPLY_TOKENS))

    try:
        return {"messages": screened(job, choose(found, [topic], room, (), library.by_meaning), ask)[1]}
    except (Outage, Refused):
        raise
    except ArticleError as error:  # the model cannot call tools, say
        return {"notices": [say("research-failed", cause=error)]}


def research(state: ContentState, runtime: Runtime[Job]) -> dict[str, Any]:
    job, messages = runtime.context, state["messages"]
    if not messages and not state["notices"]:  # the planner of a quick article has asked for research
        return first_turn(job, state["today"], state["first_lookups"])
    results = results_of(state["first_lookups"] + state["lookups"])
    try:
        if messages and job.holds_dossier:
            return _next_turn(job, state, results)
        return {"choice": _choice_alone(job, state["today"], results)}
    except (Outage, DeadEnd):
        raise
    except ArticleError as error:
        notice = say("research-ended-early", cause=error)
        return {"choice": Choice("", [hit for hit in results if hit.read]), "notices": [*state["notices"], notice]}


def results_of(lookups: list[Lookup]) -> list[Hit]:
    """Each page once. A result's number is its place here, from 1."""
    hits: dict[str, Hit] = {}
    for hit in (hit for lookup in lookups for hit in lookup.hits):
        if hit.read or hit.source.url not in hits:
            hits[hit.source.url] = hit
    return list(hits.values())


def _next_turn(job: Job, state: ContentState, results: list[Hit]) -> dict[str, Any]:
    messages = state["messages"]
    rounds = sum(isinstance(message, AIMessage) for message in messages)
    may_search = rounds < ROUNDS and not ends_the_research(job, messages)
    new = list(enumerate(results, 1))[state.get("results_shown", 0) :]
    question = prompt(job, "plan", opening=False, results=new, snippet=_SNIPPET, may_search=may_search)

    def read(reply: AIMessage) -> AIMessage:
        if not reply.tool_calls:
            _read_choice(job, results, prose(reply))
        return reply

    reply = job.model.turn("plan", messages + question, schemas(offered(job)), _REPLY_TOKENS, None, read, may_search)
    if reply.tool_calls:
        return {"messages": question + with_refusals(reply), "results_shown": len(results)}
    return {"choice": _read_choice(job, results, prose(reply))}


def _choice_alone(job: Job, today: str, results: list[Hit]) -> Choice:
    """In a conversation of its own, for a small window or a model that calls no tools."""
    shown = list(enumerate(results, 1))
    if not job.holds_dossier:
        most = job.room(10**6, _REPLY_TOKENS) // _RESULT_BYTES
        shown = sorted(sorted(shown, key=lambda result: not result[1].read)[:most], key=lambda result: result[0])
    snippet = _SNIPPET if job.holds_dossier else _SHORT_SNIPPET
    question = prompt(job, "plan", opening=True, today=today, results=shown, snippet=snippet, may_search=False)
    return job.model.ask("plan", question, lambda reply: _read_choice(job, results, reply), _REPLY_TOKENS)


def _read_choice(job: Job, results: list[Hit], reply: str) -> Choice:
    if is_only("NOTHING", reply):
        has_unseen_documents = job.assignment.hides_documents or (job.assignment.sources and not job.holds_dossier)
        return Choice("", [], is_off_topic=not has_unseen_documents)
    fields = fields_of(reply)
    if job.assignment.web and "SOURCES" not in fields:
        raise BadReply(say("research-reply-malformed"))
    numbers = [number for number in numbers_in(fields.get("SOURCES", "")) if 0 < number <= len(results)]
    hits = [results[number - 1] for number in dict.fromkeys(numbers)]
    needs = [need.strip() for need in re.split("[;；]", fields.get("NEEDS", "")) if need.strip()]
    return Choice(form_of(fields), hits, needs=needs[:_MOST_NEEDS])
