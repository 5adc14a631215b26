"""Waiting on several services at once."""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextvars import copy_context
from functools import cache
from typing import Any, Literal, TypeVar

from editor_agent.errors import DeadlineMissed
from editor_agent.messages import say

T = TypeVar("T")

# Work waits only for work in a later pool, so a full pool never waits for itself.
Pool = Literal["desk", "articles", "sections", "checks", "searches", "pages"]
_THREADS: dict[Pool, int] = {
    "desk": 1024,
    "articles": 1024,
    "sections": 128,
    "checks": 256,
    "searches": 32,
    "pages": 64,
}


def start(pool: Pool, work: Callable[..., T], *arguments: Any) -> "Future[T]":
    """The work keeps the caller's context, in which LangChain carries its callbacks."""
    return _executor(pool, os.getpid()).submit(copy_context().run, work, *arguments)


@cache
def _executor(pool: Pool, _process: int) -> ThreadPoolExecutor:
    """A forked process has none of its parent's threads."""
    return ThreadPoolExecutor(_THREADS[pool], pool)


def all_at_once(work: Callable[[Any], T], items: Iterable[object]) -> list[T]:
    """Every item's result. A failure is raised only when the others have ended, so that none is paid for in vain."""
    futures = [start("sections", work, item) for item in items]
    wait(futures)
    return [future.result() for future in futures]


def within(seconds: float, name: str, work: Callable[[], T]) -> T:
    """A wall-clock deadline. A read timeout is none: a server can send a blank line every few seconds for ever.
    Such work would never give a pool's thread back, so it gets a thread that nobody waits for, not even at exit."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=copy_context().run, args=[run], daemon=True).start()
    if not wait([future], seconds).done:
        raise DeadlineMissed(say("deadline-missed", service=name, seconds=f"{seconds:g}"))
    return future.result()
