"""The paid calls that this process has out, so that it can wait for them before it ends."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from editor_agent.errors import RunStopped
from editor_agent.messages import say


class InFlight:
    def __init__(self) -> None:
        self._count, self._is_closed = 0, False
        self._changed = threading.Condition()
        self._has_ended = threading.Event()

    @contextmanager
    def call(self) -> Iterator[None]:
        """Counts a call until its reply is saved. After `close`, a new call waits for `end` and is never sent."""
        with self._changed:
            is_allowed = not self._is_closed
            self._count += is_allowed
        if not is_allowed:
            self._has_ended.wait()
            raise RunStopped(say("interrupted"))
        try:
            yield
        finally:
            with self._changed:
                self._count -= 1
                self._changed.notify_all()

    def close(self) -> int:
        """Let no more calls go out. Gives the number that are out."""
        with self._changed:
            self._is_closed = True
            return self._count

    def wait(self, seconds: float) -> int:
        """Gives the number of calls that are still out."""
        with self._changed:
            self._changed.wait_for(lambda: not self._count, seconds)
            return self._count

    def end(self) -> None:
        self._has_ended.set()


IN_FLIGHT = InFlight()
