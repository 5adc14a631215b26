"""A second process, which reads web pages, chooses dossiers, runs queries and draws covers. That is a third of a
batch's work, and holds Python's interpreter lock. And a page that crashes the parser takes no article with it.

`multiprocessing` would run a program's main script again, and its workers outlive a parent that is killed. This one
ends with its standard input."""

import faulthandler
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")

_asking = threading.Lock()


class HelperEnded(Exception):
    """The work crashed the process, or ran past its deadline."""


class _Interrupted(Exception):
    """The process ended before it came to this work."""


class _Helper:
    def __init__(self) -> None:
        command = [sys.executable, "-P", "-c", f"import {__name__} as helper; helper.serve()"]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        pipe = subprocess.PIPE
        self.process: Any = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment, start_new_session=True
        )
        self._listener = ThreadPoolExecutor(1)  # answers come in the order of the questions
        self.has_ended = False

    def ask(self, question: tuple[Any, ...]) -> Future[Any]:
        with suppress(BrokenPipeError):  # the listener finds that it has ended
            self.process.stdin.write(pickle.dumps(question))
            self.process.stdin.flush()
        return self._listener.submit(self._next_answer)

    def _next_answer(self) -> Any:
        if self.has_ended:
            raise _Interrupted
        try:
            return pickle.load(self.process.stdout)
        except (EOFError, pickle.UnpicklingError):
            self.has_ended = True
            self.process.kill()
            self.process.wait()
            raise HelperEnded from None


@cache
def _helper(_process: int) -> _Helper:
    """A forked process needs its own helper."""
    return _Helper()


def in_helper(work: Callable[..., T], *arguments: Any, seconds: float = 600) -> T:
    """`work` is a function at the top of a module. What it raises is raised here. `seconds` count from its start."""
    while True:
        with _asking:
            if _helper(os.getpid()).process.poll() is not None:
                _helper.cache_clear()
            answer = _helper(os.getpid()).ask((work, arguments, seconds))
        with suppress(_Interrupted):
            outcome: T | Exception = answer.result()
            if isinstance(outcome, Exception):
                raise outcome
            return outcome


def serve() -> None:
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    questions: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_listen, args=[questions], daemon=True).start()
    while True:
        work, arguments, seconds = questions.get()
        faulthandler.dump_traceback_later(seconds, exit=True)  # it ends even a parser that never returns to Python
        try:
            outcome = work(*arguments)
        except Exception as error:
            outcome = error
        faulthandler.cancel_dump_traceback_later()
        pickle.dump(outcome, answers)
        answers.flush()


def _listen(questions: "SimpleQueue[Any]") -> None:
    try:
        while True:
            questions.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)
