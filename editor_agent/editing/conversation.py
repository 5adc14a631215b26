"""An article's conversation with the revision agent: one request at a time, kept as plain JSON in the store."""

import uuid
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from filelock import Timeout
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, ToolMessage
from pydantic import TypeAdapter

from editor_agent.article import Article, Passage
from editor_agent.calls.ledger import Ledger
from editor_agent.editing.chat_agent import RECENT_LOOKUPS, Chat, build_chat, is_answer
from editor_agent.editing.revisions import as_it_stands, revise, undo, writing_of
from editor_agent.errors import ArticleError, UsageError
from editor_agent.language import printable
from editor_agent.limits import MAX_REQUEST
from editor_agent.messages import say
from editor_agent.runs.workspace import Workspace
from editor_agent.settings import Settings
from editor_agent.sources.search import Hit
from editor_agent.storage.database import storage_errors
from editor_agent.storage.output_folder import OutputFolder
from editor_agent.writer.tools import Lookup

CANNOT_CHAT = say("embedded-cannot-chat")
BUSY = say("still-answering")
_CONVERSATIONS = ("conversations",)


@dataclass(frozen=True)
class Conversation:
    """What was said, and what the agent's research has found."""

    messages: list[AnyMessage] = field(default_factory=list)
    lookups: list[Lookup] = field(default_factory=list)
    answers: list[Passage] = field(default_factory=list)
    calculations: dict[str, str] = field(default_factory=dict)


_JSON = TypeAdapter(Conversation)


@dataclass(frozen=True)
class Step:
    """A tool call and what came of it."""

    name: str
    arguments: dict[str, Any]
    result: str
    failed: bool
    revision: dict[str, Any] | None = None
    rule: str = ""  # offered, and not kept until the editor says so


@dataclass
class Exchange:
    request: str
    steps: list[Step] = field(default_factory=list)
    answer: str = ""  # empty if it failed or is under way


def valid_request(settings: Settings, request: str) -> str:
    if settings.embedded:
        raise UsageError(CANNOT_CHAT)
    request = printable(request).strip()
    if not 0 < len(request) <= MAX_REQUEST:
        raise UsageError(say("request-length", most=f"{MAX_REQUEST:,}"))
    return request


def ask(workspace: Workspace, slug: str, request: str) -> Exchange:
    request = valid_request(workspace.settings, request)
    try:
        with workspace.outputs.lock(f"{slug} chat", wait=False):
            return _answered(workspace, as_it_stands(workspace.outputs, slug)[0], request)
    except Timeout:
        raise ArticleError(BUSY) from None


def _answered(workspace: Workspace, article: Article, request: str) -> Exchange:
    slug, assignment = article.slug, article.assignment.for_a_reader_of_the_documents()
    job = workspace.with_house_style(workspace.job(assignment, slug=slug, account=" chat"))
    chat = Chat(
        **vars(job), article=article, revise=partial(revise, workspace, job, slug), undo=partial(undo, workspace, slug)
    )
    pages = [Hit(source, "") for source in article.sources if source.url and source.link is None and assignment.web]
    conversation = _load(workspace, article)
    start: Any = vars(conversation) | {
        "messages": [*conversation.messages, HumanMessage(request)],
        "first_lookups": [Lookup("", pages)],
    }
    try:
        for state in build_chat().compile().stream(start, context=chat, stream_mode="values"):
            lookups = state["lookups"][-RECENT_LOOKUPS:]
            conversation = Conversation(state["messages"], lookups, state["answers"], state["calculations"])
            _save(workspace, article, conversation)
    finally:
        bill(workspace.outputs, slug, job.ledger)
    return _exchanges(conversation.messages)[-1]


def bill(outputs: OutputFolder, slug: str, ledger: Ledger) -> None:
    with outputs.lock(slug):
        outputs.annotate(outputs.load(slug).with_usage(ledger.usage()))
        ledger.close()


def note_exchange(workspace: Workspace, article: Article, request: str, steps: list[Step]) -> None:
    """For revisions that a command has made, so that the editor finds them where all others are."""
    messages: list[AnyMessage] = [HumanMessage(request)]
    for step in steps:
        call = {"id": uuid.uuid4().hex, "name": step.name, "args": step.arguments}
        outcome: dict[str, Any] = {"status": "error"} if step.failed else {"artifact": {"revision": step.revision}}
        messages += [AIMessage("", tool_calls=[call]), ToolMessage(step.result, tool_call_id=call["id"], **outcome)]
    messages.append(AIMessage(" ".join(step.arguments["instruction"] for step in steps)))
    with workspace.outputs.lock(f"{article.slug} chat"):
        conversation = _load(workspace, article)
        _save(workspace, article, replace(conversation, messages=conversation.messages + messages))


def transcript(workspace: Workspace, article: Article) -> list[Exchange]:
    return _exchanges(_load(workspace, article).messages)


def _load(workspace: Workspace, article: Article) -> Conversation:
    with storage_errors():
        saved = workspace.store.get(_CONVERSATIONS, writing_of(workspace, article))
    return _JSON.validate_python(saved.value) if saved else Conversation()


def _save(workspace: Workspace, article: Article, conversation: Conversation) -> None:
    fields = _JSON.dump_python(conversation, mode="json")
    with storage_errors():
        workspace.store.put(_CONVERSATIONS, writing_of(workspace, article), fields)


def _exchanges(messages: list[AnyMessage]) -> list[Exchange]:
    exchanges: list[Exchange] = []
    calls = {}
    for message in messages:
        if isinstance(message, HumanMessage):
            exchanges.append(Exchange(message.text))
        elif is_answer(message):
            exchanges[-1].answer = message.text
        elif isinstance(message, AIMessage):
            calls = {call["id"]: call for call in message.tool_calls}
        elif isinstance(message, ToolMessage) and (call := calls.get(message.tool_call_id)):
            step = Step(call["name"], call["args"], message.text, message.status == "error", **message.artifact or {})
            exchanges[-1].steps.append(step)
    return exchanges
