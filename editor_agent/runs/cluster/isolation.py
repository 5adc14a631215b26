"""Keeping an article that is suspected of crashing its worker away from the others."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Isolation:
    """A worker's articles run side by side, but a suspect has the process to itself."""

    def __init__(self) -> None:
        self._door = threading.Lock()
        self._someone_left = threading.Condition()
        self._inside = 0

    @contextmanager
    def alone(self) -> Iterator[None]:
        with self._door:
            with self._someone_left:
                self._someone_left.wait_for(lambda: self._inside == 0)
            yield

    @contextmanager
    def together(self) -> Iterator[None]:
        with self._door, self._someone_left:
            self._inside += 1
        try:
            yield
        finally:
            with self._someone_left:
                self._inside -= 1
                self._someone_left.notify_all()
