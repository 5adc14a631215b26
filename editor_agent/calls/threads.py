"""Waiting on several services at once."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future, wait
from contextvars import copy_context
from typing import Any, TypeVar

from editor_agent.errors import DeadlineMissed

T = TypeVar("T")

# For work that is all CPU and holds megabytes. Threads gain nothing by doing much of it at once.
HEAVY_WORK = threading.Semaphore(2)


def spawn(work: Callable[..., T], *arguments: Any) -> "Future[T]":
    """Start work on a thread that nobody has to wait for, not even at exit. It keeps the caller's context, in which
    LangChain carries its callbacks."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work(*arguments))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=copy_context().run, args=[run], daemon=True).start()
    return future


def all_at_once(work: Callable[[Any], T], items: Iterable[object]) -> list[T]:
    """Every item's result. A failure is raised only when the others have ended, so that none is paid for in vain."""
    futures = [spawn(work, item) for item in items]
    wait(futures)
    return [future.result() for future in futures]


def within(seconds: float, name: str, work: Callable[[], T]) -> T:
    """A wall-clock deadline. A read timeout is none: a server can send a blank line every few seconds for ever."""
    future = spawn(work)
    if not wait([future], seconds).done:
        raise DeadlineMissed(f"{name} did not answer within {seconds:g} s")
    return future.result()
