"""The run state: a SQLite file under the output folder, or PostgreSQL, behind the same SQL."""

import logging
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from filelock import FileLock

from editor_agent.errors import RunStopped
from editor_agent.messages import say
from editor_agent.storage.migrations import migrate_memory, migrate_tables

if TYPE_CHECKING:
    from langgraph.checkpoint.base import BaseCheckpointSaver
    from langgraph.store.base import BaseStore

BUSY_SECONDS = 60


class Database(Protocol):
    def run(self, sql: str, *parameters: object) -> list[tuple[Any, ...]]:
        """Statements take `?` parameters, and each is a transaction of its own."""

    def graph_memory(self, types: list[type]) -> tuple["BaseCheckpointSaver[str]", "BaseStore"]:
        """LangGraph's checkpointer, which rebuilds those types and no others, and its store."""


class Sqlite:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = threading.Lock()
        with self._setting_up():
            self._connection = connection = _open(folder / "state.db")
            with connection:
                connection.execute("BEGIN IMMEDIATE")
                migrate_tables(lambda sql: connection.execute(sql).fetchall(), local=True)

    @contextmanager
    def _setting_up(self) -> Iterator[None]:
        """One process at a time: switching a file to WAL does not wait for another."""
        with storage_errors(), FileLock(self.folder / "setup.lock"):
            yield

    def run(self, sql: str, *parameters: object) -> list[tuple[Any, ...]]:
        with self._lock, storage_errors():
            return self._connection.execute(sql, parameters).fetchall()

    def graph_memory(self, types: list[type]) -> tuple["BaseCheckpointSaver[str]", "BaseStore"]:
        from langgraph.store.sqlite import SqliteStore

        from editor_agent.storage.checkpoints import Serializer, WholeSaver

        with self._setting_up():
            saver = WholeSaver(_open(self.folder / "checkpoints.db"), serde=Serializer(types))
            store = SqliteStore(_open(self.folder / "store.db"))
            saver.setup()
            store.setup()
            migrate_memory(saver, store)
        return saver, store


def _open(path: Path) -> sqlite3.Connection:
    """A damaged file would stop every run, so it is renamed and a new one is begun."""
    if _is_damaged(path):
        kept = f"{path.name}.damaged-{datetime.now(UTC):%Y%m%dT%H%M%S}"
        for file in [*path.parent.glob(f"{path.name}-*"), path]:
            file.rename(file.with_name(file.name.replace(path.name, kept)))
        logging.getLogger(__name__).warning("%s is damaged; it is kept as %s, and a new one was begun", path, kept)
    connection = sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    connection.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL")
    return connection


def _is_damaged(path: Path) -> bool:
    try:
        with closing(sqlite3.connect(path, timeout=BUSY_SECONDS)) as connection:
            return connection.execute("PRAGMA quick_check(1)").fetchall() != [("ok",)]
    except sqlite3.OperationalError:  # a full disk, say, which is no fault of the file
        raise
    except sqlite3.DatabaseError:
        return True


@contextmanager
def storage_errors() -> Iterator[None]:
    """A full disk would fail every article after its calls were paid for, so it stops the run."""
    try:
        yield
    except (sqlite3.DatabaseError, OSError) as error:
        raise RunStopped(say("cannot-save", cause=error)) from error
