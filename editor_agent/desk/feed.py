"""The events of one piece of work, kept so that a reader who comes late, or comes back, misses none."""

import asyncio
import json
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from functools import partial
from typing import Any

from editor_agent.draft import plain
from editor_agent.messages import in_language
from editor_agent.progress import Event
from editor_agent.render.html import to_html

KEEP_ALIVE = 15


def _worded(kind: str, payload: Any, language: str) -> Any:
    if kind in ("notice", "retry", "error"):
        return in_language(payload, language)
    if kind == "tool_result" and payload["failed"]:
        return payload | {"result": in_language(payload["result"], language)}
    return payload


class Feed:
    """Threads add to it; any number of streams read it."""

    def __init__(self) -> None:
        self.ended = False
        self._events: list[tuple[str, Any]] = []
        self._wakers: set[Callable[[], object]] = set()
        self._calls: dict[int, int] = {}
        self._lock = threading.RLock()

    def watch(self, event: Event) -> None:
        """A watcher for a run. `end` sends the last event, once the run has let go of the article."""
        if not event.slug or event.kind in ("done", "error"):
            return
        with self._lock:
            match event.kind:
                case "tool_call":
                    # Calls overlap, but each is reported and answered on one thread.
                    self._calls[threading.get_ident()] = len(self._events)
                    self._add(event.kind, {"id": len(self._events), "name": event.text} | event.data)
                case "tool_result":
                    call = self._calls.get(threading.get_ident())
                    self._add(event.kind, {"id": call, "name": event.text, "failed": False} | event.data)
                case "draft":
                    self._add(event.kind, {"place": event.data["place"], "html": to_html(event.data["markdown"]).body})
                case "section":
                    self._add(event.kind, {"heading": plain(event.text), "html": to_html(event.data["markdown"]).body})
                case "usage":
                    self._add(event.kind, event.data)
                case _:
                    self._add(event.kind, event.text)

    def end(self, kind: str, payload: object) -> "Feed":
        with self._lock:
            self._add(kind, payload)
            self.ended = True
        return self

    def _add(self, kind: str, payload: object) -> None:
        if not self.ended:  # a call that missed its deadline may still be talking
            self._events.append((kind, payload))
            for wake in self._wakers:
                with suppress(RuntimeError):  # the server has shut down
                    wake()

    def after(self, count: int, language: str) -> list[str]:
        """The server-sent events that follow the first `count`."""
        lines = []
        for kind, payload in self._events[count:]:
            shown = _worded(kind, payload, language)
            lines.append(f"data: {json.dumps({'type': kind, kind: shown}, default=vars)}\n\n")
        return lines

    async def stream(self, language: str) -> AsyncIterator[str]:
        """Every event, from the first to the last. A waiting reader holds no thread."""
        news, sent = asyncio.Event(), 0
        wake = partial(asyncio.get_running_loop().call_soon_threadsafe, news.set)
        with self._lock:
            self._wakers.add(wake)
        try:
            while True:
                news.clear()
                with self._lock:
                    lines, ended = self.after(sent, language), self.ended
                sent += len(lines)
                yield "".join(lines) or ": waiting\n\n"
                if ended:
                    return
                with suppress(TimeoutError):
                    await asyncio.wait_for(news.wait(), KEEP_ALIVE)
        finally:
            with self._lock:
                self._wakers.discard(wake)
