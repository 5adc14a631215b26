"""The graph, put together for a program to run."""

from collections.abc import Callable, Sequence
from typing import Any
from weakref import WeakKeyDictionary

from langchain_core.language_models import BaseChatModel
from langchain_core.tools import BaseTool, tool
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.store.base import BaseStore

from editor_agent.errors import UsageError
from editor_agent.graph.build import Agent, build_graph
from editor_agent.graph.state import STORED_TYPES
from editor_agent.graph.tools import BUILT_IN
from editor_agent.messages import say
from editor_agent.runs.jobs import AgentJobs
from editor_agent.settings import Settings

BRANCHES_AT_ONCE = 64  # LangGraph's default is six on two cores, and a long article has more sections

# Not in an agent's configuration, which servers copy and store. Every copy of an agent has the same builder.
_jobs_by_builder: WeakKeyDictionary[object, AgentJobs] = WeakKeyDictionary()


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
    jobs = AgentJobs(own, Settings.load(model=model) if model else settings)
    graph = build_graph(jobs, own, checkpointer, store)
    _jobs_by_builder[graph.builder] = jobs
    return graph.with_config(max_concurrency=BRANCHES_AT_ONCE)


def jobs_of(agent: Agent) -> AgentJobs:
    """The tools and settings that it was built with."""
    return _jobs_by_builder[agent.builder]


def for_the_server() -> Agent:
    """What langgraph.json names. The server brings its own checkpointer and store."""
    return build_agent()
