"""Topics in; researched, cited and checked Markdown articles out."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from editor_agent.api import check_claim, write_article, write_batch
    from editor_agent.errors import EditorError
    from editor_agent.render.diagram import draw_graph
    from editor_agent.runs.agent import build_agent
    from editor_agent.settings import Settings

__all__ = ["EditorError", "Settings", "build_agent", "check_claim", "draw_graph", "write_article", "write_batch"]
_HOMES = {"EditorError": "errors", "Settings": "settings", "draw_graph": "render.diagram", "build_agent": "runs.agent"}


def __getattr__(name: str) -> object:
    """Each name is imported when it is first used, so that the command line starts at once."""
    if name not in __all__:
        raise AttributeError(f"module 'editor_agent' has no attribute {name!r}")
    return getattr(import_module(f"editor_agent.{_HOMES.get(name, 'api')}"), name)
