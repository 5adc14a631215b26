"""What a run tells whoever is watching."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from editor_agent.messages import say

EventKind = Literal[
    "stage", "tool_call", "tool_result", "draft", "section", "content", "usage", "notice", "retry", "done", "error"
]


@dataclass(frozen=True)
class Event:
    slug: str
    kind: EventKind
    text: str = ""
    data: dict[str, Any] = field(default_factory=dict)


Watcher = Callable[[Event], None]


@dataclass(frozen=True)
class Reporter:
    """Tells a watcher about one article."""

    slug: str
    watcher: Watcher | None = None

    def __call__(self, kind: EventKind, text: str = "", **data: Any) -> None:
        if self.watcher:
            self.watcher(Event(self.slug, kind, text, data))


def summed_up(notices: list[str], most: int = 5) -> list[str]:
    """For a terminal. The article's record keeps them all."""
    if len(notices) <= most + 1:
        return notices
    return [*notices[:most], say("more-notices", count=f"{len(notices) - most:,}")]
