"""The revision agent: a tool-calling loop about one finished article.

None of its tools approves, publishes or stores a preference, so no text that it reads can.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, ClassVar

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, ToolMessage
from langchain_core.tools import BaseTool, tool
from langgraph.graph import END, START, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.runtime import Runtime
from langgraph.types import Command

from editor_agent.article import Article, Passage, Source
from editor_agent.draft import plain
from editor_agent.editing.section_rewrite import RevisionRequest, described
from editor_agent.errors import ArticleError
from editor_agent.language import one_line
from editor_agent.messages import say
from editor_agent.sources.passages import Ranking
from editor_agent.writer import tools
from editor_agent.writer.analyst import with_descriptions
from editor_agent.writer.headlines import body_as_evidence
from editor_agent.writer.job import Job
from editor_agent.writer.prompts import prompt
from editor_agent.writer.tools import Lookup, Research

ROUNDS = 6  # of tool calls, for one request
REMEMBERED = 12  # earlier requests and answers that the model sees
RECENT_LOOKUPS = 6  # whose pages a revision may draw on
_REPLY_TOKENS = 1_200
_EVIDENCE_BYTES = 700
_BODY_BYTES = 16_000  # a longer article is shown by the start of each section


@dataclass(frozen=True, kw_only=True)
class Chat(Job):
    """The job, with the article as it stood at the request and the two ways to change the saved one."""

    article: Article
    revise: Callable[[RevisionRequest], dict[str, Any]]
    undo: Callable[[], None]
    lists_results: ClassVar[bool] = False


class ChatState(Research):
    first_lookups: list[Lookup]  # the article's own pages, which `read_page` may open again


@tool
def revise_section(section: int, instruction: str, runtime: tools.Runtime, heading: str = "") -> ToolMessage:
    """Rewrite one section, counted from 1, as the instruction says, and save it. Give `heading` only to change it."""
    return _changed(runtime, RevisionRequest("revise", section, instruction, heading))


@tool
def add_section(section: int, heading: str, instruction: str, runtime: tools.Runtime) -> ToolMessage:
    """Write a new section as the instruction says, and save it. It takes the number `section`."""
    return _changed(runtime, RevisionRequest("add", section, instruction, heading))


@tool
def remove_section(section: int, runtime: tools.Runtime) -> ToolMessage:
    """Take out one section, counted from 1."""
    return _changed(runtime, RevisionRequest("remove", section))


@tool
def reword_title(title: str, runtime: tools.Runtime) -> ToolMessage:
    """Give the article this title. It is checked against the body."""
    return _changed(runtime, RevisionRequest("retitle", heading=title))


def _changed(runtime: tools.Runtime, request: RevisionRequest) -> ToolMessage:
    chat, lookups = runtime.context, runtime.state["lookups"][-RECENT_LOOKUPS:]
    found = chat.library.web_passages([hit for each in lookups for hit in each.hits]) + runtime.state["answers"]
    found += chat.library.own_passages([each.query for each in lookups]) if lookups else []
    revision = chat.revise(replace(request, found=found, calculations=runtime.state["calculations"]))
    return ToolMessage(described(revision), tool_call_id=runtime.tool_call_id, artifact={"revision": revision})


@tool
def undo_revision(runtime: tools.Runtime) -> str:
    """Take back the latest revision."""
    runtime.context.undo()
    return "Undone."


@tool
def show_evidence(words: str, runtime: tools.Runtime) -> str:
    """The article's sentences that are closest to a few of its words or a figure, each with its source's words."""
    article: Article = runtime.context.article
    body, passages = article.body, article.passages
    sentences = [Passage(str(place), Source(""), plain(sentence.text)) for place, sentence in enumerate(body)]
    lines = []
    for near in Ranking(sentences).best(words, _EVIDENCE_BYTES)[:3]:
        sentence = body[int(near.id)]
        lines.append(f"{near.text} ({sentence.verdict})")
        for passage, quoted in sentence.quotations(passages):
            name = ", ".join(filter(None, [passage.source.title, passage.source.address, passage.source.date]))
            lines.append(f"  {name}: “{one_line(quoted)}”")
    return "\n".join(lines) or "Nothing found."


@tool
def query_tables(sql: str, runtime: tools.Runtime) -> Command[Any]:
    """Run one SQLite SELECT on the editor's spreadsheets. First see a table's columns, with DESCRIBE "name"."""
    tables = runtime.context.library.tables()
    result = tables.answer(sql)
    return tools.answer(runtime, result.text, answers=with_descriptions(tables, [result]))


@tool
def propose_rule(rule: str, runtime: tools.Runtime) -> ToolMessage:
    """Offer the editor a house-style rule for all later articles, as one short imperative sentence."""
    note = "Offered. It is kept only if the editor confirms it."
    return ToolMessage(note, tool_call_id=runtime.tool_call_id, artifact={"rule": one_line(rule)})


CHANGING = [revise_section, add_section, remove_section, reword_title, undo_revision]
EDITING = [*CHANGING, show_evidence, propose_rule]


def assistant(state: ChatState, runtime: Runtime[Chat]) -> dict[str, list[AnyMessage]]:
    chat, messages = runtime.context, state["messages"]
    start = max(place for place, message in enumerate(messages) if isinstance(message, HumanMessage))
    # Earlier tool calls stay out: they are long, and providers refuse one that a crash left unanswered.
    earlier = [message for message in messages[:start] if isinstance(message, HumanMessage) or is_answer(message)]
    body = body_as_evidence(chat, [section.sentences for section in chat.article.sections], _BODY_BYTES).passages
    *rules, request = prompt(
        chat, "chat", today=date.today(), article=chat.article, body=body, request=messages[start].text
    )
    turns = messages[start + 1 :]
    last = sum(isinstance(turn, AIMessage) for turn in turns) >= ROUNDS
    reply = chat.model.turn(
        "chat",
        [*rules, *earlier[-REMEMBERED:], request, *turns],
        [] if last else tools.schemas([*tools.offered(chat), *EDITING, *_for_tables(chat)]),
        _REPLY_TOKENS,
        listen=lambda piece, _: chat.report("content", piece),
    )
    if last and reply.tool_calls:
        raise ArticleError(say("chat-without-answer", count=ROUNDS))
    if not reply.tool_calls and not is_answer(reply):
        raise ArticleError(say("chat-reply-unusable"))
    return {"messages": tools.with_refusals(reply)}


def _for_tables(chat: Chat) -> list[BaseTool]:
    return [query_tables] if any(each.query for each in chat.article.passages.values()) else []


def is_answer(message: AnyMessage) -> bool:
    return (
        isinstance(message, AIMessage) and bool(message.text) and not (message.tool_calls or message.invalid_tool_calls)
    )


def build_chat() -> StateGraph[ChatState, Chat]:
    graph = StateGraph(ChatState, Chat)
    graph.add_node(assistant)
    graph.add_node("tools", ToolNode([*tools.BUILT_IN, *EDITING, query_tables], wrap_tool_call=tools.run_tool))
    graph.add_edge(START, "assistant")
    graph.add_conditional_edges("assistant", _next_calls, ["tools", END])
    graph.add_edge("tools", "assistant")
    return graph


def _next_calls(state: ChatState) -> Any:
    return tools.pending_calls(state["messages"]) or END
