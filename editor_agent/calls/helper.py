"""A second process, which reads web pages, chooses dossiers and draws covers. That is a third of a batch's work, and
all of it holds Python's interpreter lock. And a page that crashes the parser takes no article with it.

`multiprocessing` would run a program's main script again, and its workers outlive a parent that is killed. This one
ends with its standard input."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")

_asking = threading.Lock()


class HelperEnded(Exception):
    """The process ended before it had answered."""


class _Helper:
    def __init__(self) -> None:
        command = [sys.executable, "-P", "-c", f"import {__name__} as helper; helper.serve()"]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        pipe = subprocess.PIPE
        self.process: Any = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment, start_new_session=True
        )
        self._listener = ThreadPoolExecutor(1)  # answers come in the order of the questions

    def ask(self, work: Callable[..., Any], arguments: tuple[Any, ...]) -> Future[Any]:
        pickle.dump((work, arguments), self.process.stdin)
        self.process.stdin.flush()
        return self._listener.submit(pickle.load, self.process.stdout)


@cache
def _helper(_process: int) -> _Helper:
    """A forked process needs its own."""
    return _Helper()


def in_helper(work: Callable[..., T], *arguments: Any) -> T:
    """`work` is a function at the top of a module. What it raises is raised here."""
    try:
        with _asking:
            if _helper(os.getpid()).process.poll() is not None:
                _helper.cache_clear()
            helper = _helper(os.getpid())
            answer = helper.ask(work, arguments)
        outcome: T | Exception = answer.result()
    except (BrokenPipeError, EOFError, pickle.UnpicklingError):
        helper.process.kill()
        helper.process.wait()
        raise HelperEnded from None
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def aside(work: Callable[..., T], *arguments: Any) -> T:
    """For work that is safe to do here too, as it must be when someone else's page has ended the helper."""
    try:
        return in_helper(work, *arguments)
    except HelperEnded:
        return work(*arguments)


def serve() -> None:
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    while True:
        work, arguments = pickle.load(sys.stdin.buffer)  # its EOFError ends the process
        try:
            outcome = work(*arguments)
        except Exception as error:
            outcome = error
        pickle.dump(outcome, answers)
        answers.flush()
