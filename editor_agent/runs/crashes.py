"""An article that ends its process, as by using up the memory, takes its neighbours with it. Each of them is a suspect
until it has been tried alone."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from editor_agent.runs.database import Database

CRASHES_TO_ISOLATE = 2
CRASHES_TO_PARK = 3


@contextmanager
def counting_a_crash(database: Database, key: str) -> Iterator[None]:
    """It is counted beforehand, and struck out if the process lives to do so."""
    database.run(
        """INSERT INTO unfinished (slug, crashes) VALUES (?, 1)
           ON CONFLICT (slug) DO UPDATE SET crashes = unfinished.crashes + 1""",
        key,
    )
    try:
        yield
    finally:
        acquit(database, key)


def crashes(database: Database, key: str) -> int:
    rows = database.run("SELECT crashes FROM unfinished WHERE slug = ?", key)
    return int(rows[0][0]) if rows else 0


def acquit(database: Database, key: str) -> None:
    database.run("UPDATE unfinished SET crashes = 0 WHERE slug = ?", key)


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
