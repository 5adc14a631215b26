"""The wiring, and nothing else."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

from langchain_core.tools import BaseTool
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.prebuilt import ToolNode

from editor_agent.graph.analyse import analyse
from editor_agent.graph.check import check, check_headlines, mend
from editor_agent.graph.edit import edit
from editor_agent.graph.excerpt import excerpt
from editor_agent.graph.gather import after_gather, gather
from editor_agent.graph.image import image
from editor_agent.graph.plan import plan
from editor_agent.graph.research import after_research, first_calls, research
from editor_agent.graph.round_up import round_up
from editor_agent.graph.state import Content, ContentState, Opened, Request, Result, State
from editor_agent.graph.summary import summary
from editor_agent.graph.title import title
from editor_agent.graph.write import write
from editor_agent.writer.job import Job
from editor_agent.writer.tools import BUILT_IN, run_tool

Agent = CompiledStateGraph[State, Any, Request, Result]


def wire(graph: StateGraph[Any, Any, Any, Any], node_for: Callable[[Any], Any], content: object) -> None:
    """`node_for` makes a node of a stage, by handing it its job."""
    stages = {"title": title, "content": content, "summary": summary, "image": image}
    for name, stage in stages.items():
        graph.add_node(name, node_for(stage))
    for earlier, later in pairwise([START, *stages, END]):
        graph.add_edge(earlier, later)


def content_graph(tools: Sequence[BaseTool]) -> CompiledStateGraph[ContentState, Job, Opened, Content]:
    content = StateGraph(ContentState, Job, input_schema=Opened, output_schema=Content)
    content.add_node("tools", ToolNode([*BUILT_IN, *tools], wrap_tool_call=run_tool))
    for node in (research, gather, analyse, plan, write, edit, check, mend, check_headlines, excerpt, round_up):
        content.add_node(node)
    content.add_conditional_edges(START, first_calls, ["tools", "research", "gather", "round_up"])
    content.add_edge("tools", "research")
    content.add_conditional_edges("research", after_research, ["tools", "research", "gather"])
    content.add_conditional_edges("gather", after_gather, ["analyse", "plan", "excerpt"])
    content.add_edge("analyse", "plan")
    content.add_edge("edit", "check")  # plan sends a branch to write for each stretch, and each goes on to edit
    content.add_edge("check", "mend")
    content.add_edge("check", "check_headlines")
    return content.compile()
