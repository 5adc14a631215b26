"""The graph's four stages, as nodes that anyone can run. Each finds its article's job, and hands that on."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, Protocol

from langchain_core.runnables import RunnableConfig
from langgraph.graph.state import CompiledStateGraph

from editor_agent.graph.state import Job, State

Stage = Callable[[State, Job], dict[str, Any]]


class Jobs(Protocol):
    def begin(self, state: State, config: RunnableConfig) -> dict[str, Any]:
        """What the state must hold for `of` to find a new request's job."""

    def of(self, state: State, config: RunnableConfig, last: bool = False) -> AbstractContextManager[Job]:
        """The job, for as long as a stage works on it."""


class Node(Protocol):
    def __call__(self, state: State, config: RunnableConfig) -> dict[str, Any]: ...


def first_node(stage: Stage, jobs: Jobs) -> Node:
    def run(state: State, config: RunnableConfig) -> dict[str, Any]:
        begun: Any = jobs.begin(state, config)
        with jobs.of(begun, config) as job:
            return {**begun, **stage(begun, job)}

    return run


def later_node(stage: Stage, jobs: Jobs, last: bool = False) -> Node:
    def run(state: State, config: RunnableConfig) -> dict[str, Any]:
        with jobs.of(state, config, last) as job:
            return stage(state, job)

    return run


def subgraph_node(subgraph: CompiledStateGraph[Any, Job, Any, Any], jobs: Jobs) -> Node:
    def run(state: State, config: RunnableConfig) -> dict[str, Any]:
        with jobs.of(state, config) as job:
            return dict(subgraph.invoke(state, context=job))

    return run
