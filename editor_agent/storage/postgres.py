"""The run state in PostgreSQL. It sets its own tables up, and waits out a restart of the server."""

import logging
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

import psycopg
from psycopg_pool import ConnectionPool

from editor_agent.errors import RunStopped, UsageError
from editor_agent.language import one_line
from editor_agent.messages import say
from editor_agent.storage.migrations import migrate_memory, migrate_tables

if TYPE_CHECKING:
    from langgraph.checkpoint.base import BaseCheckpointSaver
    from langgraph.store.base import BaseStore

P = ParamSpec("P")
T = TypeVar("T")

PATIENCE = 120  # seconds for which the server may be away
RETRY_PAUSE = 0.2
# Left to itself, a pool waits ever longer between tries, and would be slow to see that the server is back.
POOL: dict[str, Any] = {"min_size": 1, "max_size": 4, "timeout": 2, "reconnect_timeout": 2}
# Without these, a connection to a machine that lost power hangs for hours.
CONNECTION: dict[str, Any] = {"connect_timeout": 10, "keepalives_idle": 30, "tcp_user_timeout": 30_000}
_SETUP_LOCK = 0x65646974  # any number that other programs are unlikely to use

logging.getLogger("psycopg").addHandler(logging.NullHandler())


class DatabaseLost(RunStopped):
    """PostgreSQL cannot be reached, or refuses what it is asked."""

    def __init__(self, error: BaseException) -> None:
        super().__init__(say("database-lost", cause=one_line(str(error))[:300]))


def patient(work: Callable[P, T]) -> Callable[P, T]:
    """Try again until the server is back."""

    @wraps(work)
    def retried(*arguments: P.args, **keywords: P.kwargs) -> T:
        until = time.monotonic() + PATIENCE
        while True:
            try:
                return work(*arguments, **keywords)
            except psycopg.Error as error:
                if not isinstance(error, psycopg.OperationalError) or time.monotonic() > until:
                    raise DatabaseLost(error) from None
            time.sleep(RETRY_PAUSE)

    return retried


class Postgres:
    def __init__(self, url: str) -> None:
        try:
            psycopg.conninfo.conninfo_to_dict(url)
        except psycopg.Error:  # its message may quote the password
            raise UsageError(say("database-address-malformed")) from None
        self.url = url
        with self.setting_up() as connection, connection.transaction():
            migrate_tables(lambda sql: _rows(connection.execute(sql)), local=False)
        self.pool: ConnectionPool[Any] = ConnectionPool(
            url, kwargs=CONNECTION | {"autocommit": True}, open=True, **POOL
        )
        weakref.finalize(self, self.pool.close)

    @contextmanager
    def setting_up(self) -> Iterator[psycopg.Connection[Any]]:
        """One process at a time changes the schema. A wrong address is reported at once, and not retried."""
        try:
            with psycopg.connect(self.url, autocommit=True, **CONNECTION) as connection:
                # The lock is polled, because LangGraph's CREATE INDEX CONCURRENTLY would wait for a blocked request.
                while connection.execute("SELECT pg_try_advisory_lock(%s)", [_SETUP_LOCK]).fetchone() != (True,):
                    time.sleep(0.05)
                yield connection
        except psycopg.Error as error:
            raise DatabaseLost(error) from None

    @patient
    def run(self, sql: str, *parameters: object) -> list[tuple[Any, ...]]:
        with self.pool.connection() as connection:
            return _rows(connection.execute(sql.replace("%", "%%").replace("?", "%s"), parameters))

    @patient
    def graph_memory(self, types: list[type]) -> tuple["BaseCheckpointSaver[str]", "BaseStore"]:
        from langgraph.checkpoint.postgres import PostgresSaver
        from langgraph.store.postgres import PostgresStore

        from editor_agent.storage.checkpoints import Serializer

        saver, store = PostgresSaver(self.pool, serde=Serializer(types)), PostgresStore(self.pool)
        with self.setting_up():
            saver.setup()
            store.setup()
            migrate_memory(saver, store)
        for owner, names in [(saver, ["get_tuple", "put", "put_writes", "delete_thread"]), (store, ["batch"])]:
            for name in names:  # each of these is safe to repeat
                setattr(owner, name, patient(getattr(owner, name)))
        return saver, store


def _rows(cursor: psycopg.Cursor[Any]) -> list[tuple[Any, ...]]:
    return list(cursor) if cursor.description else []
