"""The graph, put together for a program to run, and how each of its stages gets its job.

A batch hands each article's job over as the run's context. When anyone else runs the graph, the job is made from the
request, and its paid replies are kept in the user's state folder until the article is finished."""

import threading
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool, tool
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.config import get_store, get_stream_writer
from langgraph.graph import StateGraph
from langgraph.pregel import Pregel
from langgraph.runtime import Runtime
from langgraph.store.base import BaseStore
from platformdirs import user_state_path

from editor_agent.assignment import Assignment, assign, digest
from editor_agent.errors import DeadEnd, UsageError
from editor_agent.files import read_text
from editor_agent.graph.build import Agent, content_graph, wire
from editor_agent.graph.image import image
from editor_agent.graph.state import STORED_TYPES, Request, Result, State
from editor_agent.graph.title import title
from editor_agent.messages import say
from editor_agent.progress import Event
from editor_agent.runs.requirements import vet
from editor_agent.runs.workspace import Workspace, house_rules
from editor_agent.settings import Settings
from editor_agent.storage.output_folder import OutputFolder
from editor_agent.writer.job import Job
from editor_agent.writer.tools import BUILT_IN

BRANCHES_AT_ONCE = 64  # LangGraph's default is six on two cores, and a long article has more sections
OPEN_JOBS = 256  # a run that is paused between stages may never come back


def build_agent(
    tools: Sequence[BaseTool | Callable[..., Any]] = (),
    settings: Settings | None = None,
    *,
    model: str | BaseChatModel | None = None,
    checkpointer: BaseCheckpointSaver[Any] | None = None,
    store: BaseStore | None = None,
) -> Agent:
    """The compiled graph, with your own tools offered to its researcher."""
    if settings and model:
        raise UsageError(say("settings-and-model"))
    own = [each if isinstance(each, BaseTool) else tool(each) for each in tools]
    names = [each.name for each in [*BUILT_IN, *own]]
    if taken := {name for name in names if names.count(name) > 1}:
        raise UsageError(say("tool-named-twice", name=min(taken)))
    if checkpointer:
        checkpointer = checkpointer.with_allowlist([(each.__module__, each.__name__) for each in STORED_TYPES])
    builder = AgentBuilder(own, Settings.load(model=model) if model else settings)
    wire(builder, builder.node_for, content_graph(own))
    agent = builder.compile(checkpointer, store=store, name="editor-agent")
    return agent.with_config(max_concurrency=BRANCHES_AT_ONCE)


def for_the_server() -> Agent:
    """What langgraph.json names. The server brings its own checkpointer and store."""
    return build_agent()


def graph_of(workspace: Workspace) -> Agent:
    """The workspace's agent, or else the plain one, with the workspace's checkpointer and store."""
    with workspace.lock:
        memory = {"checkpointer": workspace.checkpointer, "store": workspace.store}
        agent = workspace.agent or build_agent(settings=workspace.settings)
        if (agent.checkpointer, agent.store) != tuple(memory.values()):
            agent = agent.copy(memory)
        workspace.agent = agent
        return agent


class AgentBuilder(StateGraph[State, None, Request, Result]):
    """Every copy of an agent keeps this as its `builder`, and so knows the tools and settings it was built with."""

    def __init__(self, tools: Sequence[BaseTool], settings: Settings | None) -> None:
        super().__init__(State, input_schema=Request, output_schema=Result)
        self.tools = tools
        self.settings = settings  # None: the environment's, as it is when the first article is asked for
        self._open: dict[str, Job] = {}
        self._lock = threading.Lock()

    def node_for(self, stage: Any) -> Callable[..., dict[str, Any]]:
        """`stage` is a function of the state and the job, or a graph whose context is the job."""

        def run(state: State, config: RunnableConfig, runtime: Runtime[Any]) -> dict[str, Any]:
            given = runtime.context if isinstance(runtime.context, Job) else None
            begun = _begin(given.assignment if given else _assignment(state), config) if stage is title else {}
            state = begun or state  # type: ignore[assignment]
            with self._job(given, state, config, is_last=stage is image) as job:
                job = replace(job, tools=self.tools)
                update = stage.invoke(state, context=job) if isinstance(stage, Pregel) else stage(state, job)
            return begun | dict(update)

        return run

    @contextmanager
    def _job(self, given: Job | None, state: State, config: RunnableConfig, is_last: bool) -> Iterator[Job]:
        """A job that is made here is kept from stage to stage, because it holds the pages that have been read."""
        if given:
            yield given
            return
        with self._lock:
            job, workspace = self._open.pop(state["run"], None), self._workspace
        job = job or _new_job(workspace, state["assignment"], state["run"])
        try:
            yield job
        except BaseException as error:
            if isinstance(error, DeadEnd) or "thread_id" not in config["configurable"]:
                job.ledger.close()  # nobody can come back for its replies
            raise
        if is_last:
            job.ledger.close()
            return
        with self._lock:
            self._open[state["run"]] = job
            if len(self._open) > OPEN_JOBS:
                del self._open[next(iter(self._open))]

    @cached_property
    def _workspace(self) -> Workspace:
        settings = self.settings or Settings.load()
        folder = user_state_path("editor-agent")
        with suppress(OSError):  # OutputFolder says why
            folder.mkdir(0o700, parents=True)
        return Workspace(settings, OutputFolder(folder, settings.database_url), _to_the_stream)


def _begin(assignment: Assignment, config: RunnableConfig) -> dict[str, Any]:
    thread = config["configurable"].get("thread_id") or uuid.uuid4()
    return {"assignment": assignment, "run": digest(str(thread), assignment.fingerprint), "today": str(date.today())}


def _new_job(workspace: Workspace, assignment: Assignment, run: str) -> Job:
    vet(workspace.settings, [assignment], budgeted=False)
    job = workspace.job(assignment, slug=run)
    job.library.own_version()  # before any call is paid for, in case there is nothing to read
    return replace(job, house_style=house_rules(get_store()))


def _assignment(state: State) -> Assignment:
    request: dict[str, Any] = {name: value for name in Request.__annotations__ if (value := state.get(name))}
    if not isinstance(request.get("topic"), str):
        raise UsageError(say("input-without-topic", example='{"topic": "Tidal power"}'))
    for name in {"style", "outline"} & request.keys():
        request[name] = read_text(Path(request[name]))
    return assign(**request)


def _to_the_stream(event: Event) -> None:
    with suppress(RuntimeError):  # a slow page may be read after its run has ended
        get_stream_writer()(event)
