"""The agent's graph as a picture, drawn offline."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from editor_agent.errors import UsageError
from editor_agent.files import write_whole
from editor_agent.messages import say

if TYPE_CHECKING:
    from langchain_core.runnables.graph import Graph
    from langgraph.pregel import Pregel

_HEAD = """\
---
config:
  theme: base
  themeVariables:
    fontSize: 15px
    primaryTextColor: "#14245c"
    lineColor: "#5b6785"
    titleColor: "#14245c"
    edgeLabelBackground: "#ffffff"
  flowchart:
    curve: basis
    nodeSpacing: 48
    rankSpacing: 32
    padding: 10
---
flowchart LR"""
_STYLES = """\
  classDef step fill:#ffffff,stroke:#2f5ce6,stroke-width:1.5px,color:#14245c
  classDef stage fill:#2f5ce6,stroke:#2f5ce6,color:#ffffff
  classDef terminal fill:#14245c,stroke:#14245c,color:#ffffff
  classDef outer fill:#eef2fd,stroke:#b9c8f5,color:#14245c
  classDef inner fill:#fff5e0,stroke:#efcf8c,color:#14245c"""
_TERMINALS = {"__start__": "START", "__end__": "END"}


def draw_graph(agent: "Pregel[Any, Any, Any, Any]", path: str | PathLike[str] = "graph.png") -> Path:
    """Write the graph as a PNG and, beside it, as Mermaid source. Returns the path that was asked for."""
    path = Path(path)
    if path.suffix.lower() not in (".png", ".mmd"):
        raise UsageError(say("diagram-kind-unknown", path=path))
    import mermaidx  # type: ignore[import-untyped]

    source = _mermaid(agent.get_graph(xray=True))
    files = {".png": mermaidx.render(source).png(scale=2, background="#ffffff"), ".mmd": source.encode()}
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        for suffix, data in files.items():
            write_whole(path if path.suffix.lower() == suffix else path.with_suffix(suffix), data)
    except OSError as error:
        raise UsageError(say("cannot-write", path=path, cause=error.strerror)) from error
    return path


def _mermaid(graph: "Graph") -> str:
    """Dashed arrows are conditional. LangGraph names a nested node by its path: `content:section:write`."""
    names = list(graph.nodes)
    arrows = [(edge.source, edge.target, edge.conditional) for edge in graph.edges]
    # A subgraph's own start and end are clutter, so the arrows go straight through them.
    for gate in [name for name in names if name.endswith((":__start__", ":__end__"))]:
        names.remove(gate)
        onward = [(target, dashed) for source, target, dashed in arrows if source == gate]
        through = [(source, to, dashed or also) for source, at, dashed in arrows if at == gate for to, also in onward]
        arrows = [arrow for arrow in arrows if gate not in arrow] + through

    # Mermaid lays a loop out from the arrow that it meets first, so they go in the order of the nodes.
    arrows.sort(key=lambda arrow: (names.index(arrow[0]), names.index(arrow[1])))

    paths = {name: tuple(name.split(":")) for name in names}
    places = dict.fromkeys(path[:depth] for path in paths.values() for depth in range(1, len(path) + 1))
    # Numbered, since a name such as `end` is a keyword to Mermaid.
    ids = {place: f"n{index}" for index, place in enumerate(places)}
    lines = [_HEAD, *_nodes(ids, ())]
    for source, target, dashed in arrows:
        # An arrow that leaves for the top level is long, or the next stage would be tucked under the subgraph.
        length = 4 if len(paths[source]) > len(paths[target]) == 1 else 1
        shaft = f"-{'.' * length}->" if dashed else f"-{'-' * length}>"
        lines.append(f"  {ids[paths[source]]} {shaft} {ids[paths[target]]}")
    return "\n".join([*lines, _STYLES, ""])


def _nodes(ids: dict[tuple[str, ...], str], parent: tuple[str, ...]) -> Iterator[str]:
    indent = "  " * (len(parent) + 1)
    for place, node in ids.items():
        if place[:-1] != parent:
            continue
        label = place[-1].replace('"', "#quot;")
        if inside := list(_nodes(ids, place)):
            yield f'{indent}subgraph {node}["{label}"]'
            yield from inside
            yield f"{indent}end"
            yield f"{indent}class {node} {'inner' if len(parent) % 2 else 'outer'}"
        elif label in _TERMINALS:
            yield f'{indent}{node}(["{_TERMINALS[label]}"]):::terminal'
        else:
            yield f'{indent}{node}("{label}"):::{"step" if parent else "stage"}'
