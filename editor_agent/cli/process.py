"""The command's process: how it is tuned for many threads, and how Ctrl-C ends it."""

import _thread
import gc
import os
import signal
import sys
import threading
from types import FrameType

from editor_agent.calls.in_flight import IN_FLIGHT
from editor_agent.limits import INTERRUPT_SECONDS

_START_SECONDS = 8  # by this time the libraries have been imported
# Each thread would keep freed memory for itself, and each core eight heaps. Together they add a third to the memory.
_LEAN_HEAPS = "glibc.malloc.tcache_count=1:glibc.malloc.arena_max=2"
_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_winding_down = threading.Event()


def tune_for_threads(arguments: list[str]) -> None:
    """A large batch runs most of a thousand threads, which the defaults of Python and glibc are not made for."""
    runs_many = arguments[:1] in (["batch"], ["worker"])
    if runs_many and sys.platform == "linux" and "GLIBC_TUNABLES" not in os.environ:  # it is read only at the start
        command = [sys.executable, *sys.orig_argv[1:]]
        os.execve(sys.executable, command, os.environ | {"GLIBC_TUNABLES": _LEAN_HEAPS})
    sys.setswitchinterval(0.04)  # every thread that waits for the interpreter wakes this often to ask for it
    gc.set_threshold(50_000, 3, 3)  # at the default, a third of LangGraph's import is spent looking for garbage
    once_started = threading.Timer(_START_SECONDS, _collect_sooner)
    once_started.daemon = True
    once_started.start()


def _collect_sooner() -> None:
    """Python collects old garbage only when it comes to a quarter of all objects, and the libraries alone have half
    a million objects. Once those are frozen, they do not count."""
    gc.freeze()
    gc.collect()
    gc.set_threshold(10_000, 3, 3)


def wait_for_calls_on_ctrl_c() -> None:
    """The first Ctrl-C lets paid calls come back and be saved. The second ends the command at once."""
    for number in _SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:  # as it is for a shell's background job
            signal.signal(number, _on_the_first)


def end_at_once_on_ctrl_c() -> None:
    for number in _SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)


def raise_if_interrupted() -> None:
    """For a command that has returned while its calls are still being waited for."""
    while _winding_down.is_set():
        threading.Event().wait(0.1)


def _on_the_first(number: int, _frame: FrameType | None) -> None:
    """The handler must return at once, because this very thread may have a call out."""
    end_at_once_on_ctrl_c()
    _winding_down.set()
    threading.Thread(target=_wind_down, args=[signal.Signals(number)], daemon=True).start()


def _wind_down(number: signal.Signals) -> None:
    try:
        if count := IN_FLIGHT.close():
            calls = "the call that is out" if count == 1 else f"the {count} calls that are out"
            sys.stderr.write(f"Waiting up to {INTERRUPT_SECONDS} s to save {calls}. Ctrl-C again ends at once.\n")
            if late := IN_FLIGHT.wait(INTERRUPT_SECONDS):
                sys.stderr.write(f"{late} did not come back in time, and will be sent again by the next run.\n")
    finally:  # Ctrl-C may have ended the program that reads our output
        if sys.platform == "win32":
            _thread.interrupt_main(number)
        else:  # only a real signal wakes a thread that waits
            signal.pthread_kill(threading.main_thread().ident or 0, number)
        IN_FLIGHT.end()
