"""The wiring, and nothing else."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from langchain_core.tools import BaseTool
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.prebuilt import ToolNode
from langgraph.store.base import BaseStore

from editor_agent.graph.check import check, check_headlines, mend
from editor_agent.graph.edit import edit
from editor_agent.graph.gather import gather
from editor_agent.graph.image import image
from editor_agent.graph.plan import plan
from editor_agent.graph.research import after_research, first_calls, research
from editor_agent.graph.stages import Jobs, first_node, later_node, subgraph_node
from editor_agent.graph.state import Content, ContentState, Job, Opened, Request, Result, State
from editor_agent.graph.summary import summary
from editor_agent.graph.title import title
from editor_agent.graph.tools import BUILT_IN, run_tool
from editor_agent.graph.write import write

Agent = CompiledStateGraph[State, None, Request, Result]


def build_graph(
    jobs: Jobs,
    tools: Sequence[BaseTool] = (),
    checkpointer: BaseCheckpointSaver[Any] | None = None,
    store: BaseStore | None = None,
) -> Agent:
    content = StateGraph(ContentState, Job, input_schema=Opened, output_schema=Content)
    content.add_node("tools", ToolNode([*BUILT_IN, *tools], wrap_tool_call=run_tool))
    for node in (research, gather, plan, write, edit, check, mend, check_headlines):
        content.add_node(node)
    content.add_conditional_edges(START, first_calls, ["tools", "research", "gather"])
    content.add_edge("tools", "research")
    content.add_conditional_edges("research", after_research, ["tools", "research", "gather"])
    content.add_edge("gather", "plan")  # which sends a branch to write for each stretch, and each goes on to edit
    content.add_edge("edit", "check")
    content.add_edge("check", "mend")
    content.add_edge("check", "check_headlines")

    graph = StateGraph(State, input_schema=Request, output_schema=Result)
    graph.add_node("title", first_node(title, jobs))
    graph.add_node("content", subgraph_node(content.compile(), jobs))
    graph.add_node("summary", later_node(summary, jobs))
    graph.add_node("image", later_node(image, jobs, last=True))
    for earlier, later in pairwise([START, "title", "content", "summary", "image", END]):
        graph.add_edge(earlier, later)
    return graph.compile(checkpointer, store=store, name="editor-agent")
