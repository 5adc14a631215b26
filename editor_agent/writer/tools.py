"""The research tools. They only read, and each adds what it found to the state."""

import asyncio
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

from langchain_core.messages import AIMessage, AnyMessage, ToolMessage
from langchain_core.tools import BaseTool, tool
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.prebuilt import ToolRuntime
from langgraph.prebuilt.tool_node import ToolCallRequest
from langgraph.types import Command, Send
from typing_extensions import TypedDict

from editor_agent.article import Passage, Source
from editor_agent.assignment import is_url
from editor_agent.errors import Outage, RunStopped, UsageError
from editor_agent.factcheck.workings import work_out
from editor_agent.language import fold, one_line, printable
from editor_agent.messages import say
from editor_agent.sources.engines import SearchKind
from editor_agent.sources.mcp_servers import tools_of
from editor_agent.sources.passages import Ranking
from editor_agent.sources.search import Hit
from editor_agent.sources.splitter import cut
from editor_agent.writer.job import Job

Runtime = ToolRuntime[Any, Any]  # its context is the Job, which pydantic must not try to validate
Result = ToolMessage | Command[Any]

CALLS_A_ROUND = 8
_SHOWN_HITS = 4
_SHOWN_BYTES = 1_500
_ANSWER_CHARACTERS = 3_000
_SIGNS = str.maketrans({"^": "**", "×": "*", "÷": "/", "−": "-"})


@dataclass(frozen=True)
class Lookup:
    """A search that was made, and what it gave."""

    query: str
    hits: list[Hit]


class Research(TypedDict):
    """What the tools read and add to."""

    messages: Annotated[list[AnyMessage], operator.add]
    lookups: Annotated[list[Lookup], operator.add]
    answers: Annotated[list[Passage], operator.add]  # from the user's own tools
    calculations: Annotated[dict[str, str], operator.or_]


def answer(runtime: Runtime, text: str, **found: object) -> Command[Any]:
    return Command(update={"messages": [ToolMessage(text, tool_call_id=runtime.tool_call_id)], **found})


def _shown(passages: list[Passage]) -> str:
    return "\n\n".join(f"({passage.source.title}) {passage.text}" for passage in passages) or "Nothing found."


@tool
def search(
    query: str,
    runtime: Runtime,
    kind: SearchKind = "web",
    recent: Literal["any", "day", "week", "month", "year"] = "any",
) -> Command[Any]:
    """Search the web with a few keywords. The kind "community" finds people's own experience in forums."""
    hits = runtime.context.library.find(query, kind, "" if recent == "any" else recent).result()
    if runtime.context.lists_results:
        return answer(runtime, f"{len(hits)} results", lookups=[Lookup(query, hits)])
    shown = hits[:_SHOWN_HITS]
    kept = [hit for hit in hits if hit.read or hit in shown]  # the state is checkpointed at every step
    lines = [f"- {'(read)' if hit.read else hit.source.url} {hit.source.title}: {hit.snippet[:300]}" for hit in shown]
    return answer(runtime, "\n".join(lines) or "Nothing found.", lookups=[Lookup(query, kept)])


@tool
def read_page(url: str, runtime: Runtime, looking_for: str = "") -> Command[Any]:
    """Read a page or PDF whose address a search gave."""
    job, lookups = runtime.context, runtime.state.get("first_lookups", []) + runtime.state["lookups"]
    hits = {hit.source.url: hit for lookup in lookups for hit in lookup.hits}
    if url in job.assignment.own_pages and not job.assignment.web:
        hits[url] = Hit(Source("", url), "")
    if url not in hits:
        raise ValueError(say("address-not-from-search"))
    passages = job.library.read(hits[url].source, hits[url].snippet).result()
    best = Ranking(passages).best(looking_for or job.assignment.topic, _SHOWN_BYTES)
    return answer(
        runtime, _shown(best), lookups=[Lookup(looking_for or job.assignment.topic, [replace(hits[url], read=True)])]
    )


@tool
def search_sources(query: str, runtime: Runtime) -> Command[Any]:
    """Search the editor's own documents with a few keywords."""
    library = runtime.context.library
    best = Ranking(library.own_passages([query])).best(query, _SHOWN_BYTES, library.by_meaning.get(query, []))
    return answer(runtime, _shown(best), lookups=[Lookup(query, [])])


@tool
def calculate(expression: str, runtime: Runtime) -> Command[Any]:
    """Work out arithmetic on figures from the sources, such as (135 - 120) / 120 * 100."""
    result = arithmetic(expression)
    return answer(runtime, result, calculations={_in_python(expression): result})


def arithmetic(expression: str) -> str:
    return format(work_out(_in_python(expression)), "f")  # with no exponent, as a sentence would give it


def _in_python(expression: str) -> str:
    """Only a comma that groups thousands goes: 1,5 is not fifteen."""
    plain = fold(re.sub("[²³]", lambda power: f"^{power[0]}", one_line(expression))).translate(_SIGNS)
    return re.sub(r"(?<=\d),(?=\d{3}(?!\d))", "", plain)


@tool
def current_time(zone: str = "UTC") -> str:
    """The date and time in an IANA time zone, such as Asia/Shanghai."""
    return datetime.now(ZoneInfo(zone)).strftime("%A %Y-%m-%d %H:%M %Z (UTC%z)")


BUILT_IN = [search, read_page, search_sources, calculate, current_time]


def offered(job: Job) -> list[BaseTool]:
    """An MCP server may reach the web."""
    if job.assignment.web:
        servers = job.settings.mcp
        finding = [search, read_page, *(tools_of(Path(servers)).offered if servers else [])]
    elif any(map(is_url, job.assignment.sources)):
        finding = [search_sources, read_page]
    else:
        finding = [search_sources]
    return [*finding, calculate, current_time, *job.tools]


def schemas(tools: list[BaseTool]) -> list[dict[str, Any]]:
    built_in = _built_in_schemas()
    return [built_in.get(each.name) or convert_to_openai_tool(each) for each in tools]


@cache
def _built_in_schemas() -> dict[str, dict[str, Any]]:
    return {each.name: convert_to_openai_tool(each) for each in BUILT_IN}


def with_refusals(reply: AIMessage) -> list[AnyMessage]:
    """The model's turn, and answers to those of its calls that will not be run. Every call must get one."""
    unrun = [*reply.invalid_tool_calls, *reply.tool_calls[CALLS_A_ROUND:]]
    note = say("tool-not-run", most=CALLS_A_ROUND)
    return [reply, *(ToolMessage(note, tool_call_id=call["id"] or "", status="error") for call in unrun)]


def pending_calls(messages: list[AnyMessage]) -> list[Send]:
    """Those of the model's last turn that have no answer yet."""
    answered = set()
    for message in reversed(messages):
        if isinstance(message, ToolMessage):
            answered.add(message.tool_call_id)
        elif isinstance(message, AIMessage):
            return [Send("tools", [call]) for call in message.tool_calls if call["id"] not in answered]
    return []


def run_tool(request: ToolCallRequest, execute: Callable[[ToolCallRequest], Result]) -> Result:
    """Around every tool: a failure becomes a message to the model, and a user's tool's answer becomes a source."""
    runtime: Any = request.runtime
    job, name, arguments = runtime.context, request.tool_call["name"], request.tool_call["args"]
    job.report("tool_call", name, arguments=arguments)
    usable = {each.name: each for each in offered(job)}
    is_built_in = name in (each.name for each in BUILT_IN)
    try:
        if is_built_in and name not in usable:
            raise ValueError(say("tool-not-allowed"))
        result = _executed(request.override(tool=usable[name]) if name in usable else request, execute)
    except (RunStopped, UsageError):
        raise
    except Exception as error:  # the user's tools may raise anything
        if isinstance(error, Outage) and name == search.name:
            raise  # the article can wait for the service, and is better for it
        cause = job.settings.redact(one_line(str(error)))[:300]
        result = ToolMessage(say("tool-failed", cause=cause), tool_call_id=runtime.tool_call_id, status="error")
    if isinstance(result, ToolMessage) and result.status != "error" and name in usable and not is_built_in:
        text = printable(result.text)[:_ANSWER_CHARACTERS]
        source = Source(one_line(f"{name}: {', '.join(map(str, arguments.values()))}").strip(": ")[:120])
        result = answer(runtime, text, answers=cut(source, text))
    update: Any = result.update if isinstance(result, Command) else {"messages": [result]}
    answers = update.get("messages", [])
    failed = any(isinstance(each, ToolMessage) and each.status == "error" for each in answers)
    job.report("tool_result", name, result="".join(each.text for each in answers), failed=failed)
    return result


def _executed(request: ToolCallRequest, execute: Callable[[ToolCallRequest], Result]) -> Result:
    try:
        return execute(request)
    except NotImplementedError:  # it can only be awaited; every call has a thread of its own, with no loop
        if request.tool is None:
            raise
        result: Result = asyncio.run(request.tool.ainvoke(request.tool_call))
        return result


def failures(messages: list[AnyMessage]) -> list[str]:
    """A line for each call that would have brought sources, and did not."""
    turns = [message for message in messages if isinstance(message, AIMessage)]
    names = {call["id"]: call["name"] for turn in turns for call in [*turn.tool_calls, *turn.invalid_tool_calls]}
    lines = []
    for message in messages:
        if isinstance(message, ToolMessage) and message.status == "error":
            name = names.get(message.tool_call_id) or say("some-tool")
            if name not in (read_page.name, calculate.name, current_time.name):
                cause = one_line(message.text).removeprefix("Failed: ")[:200]
                lines.append(say("tool-unanswered", tool=name, cause=cause))
    return list(dict.fromkeys(lines))


def ends_the_research(job: Job, messages: list[AnyMessage]) -> bool:
    """A tool that is marked `return_direct` has answered."""
    final = {each.name for each in job.tools if each.return_direct}
    calls = [call for message in messages if isinstance(message, AIMessage) for call in message.tool_calls]
    failed = {each.tool_call_id for each in messages if isinstance(each, ToolMessage) and each.status == "error"}
    return any(call["name"] in final and call["id"] not in failed for call in calls)
