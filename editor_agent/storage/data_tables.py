"""The tables of the user's spreadsheets, whole, beside the full-text index. A model's SQL runs on them here."""

import sqlite3
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from editor_agent.language import one_line
from editor_agent.limits import QUERY_BYTES, QUERY_ROWS, QUERY_SECONDS
from editor_agent.messages import say

Value = str | float | None

SCHEMA = "CREATE TABLE data_tables (name TEXT PRIMARY KEY, path TEXT, size INTEGER, description TEXT);"

_LONGEST_VALUE = 1_000_000  # bytes
# Their results would differ each time that `refresh` ran the query.
_UNSTEADY = {"random", "randomblob", "current_date", "current_time", "current_timestamp"}


@dataclass(frozen=True)
class Column:
    name: str
    values: Sequence[Value]
    is_number: bool = False


@dataclass(frozen=True)
class DataTable:
    name: str  # tells it from the other tables of its file; empty if it is a CSV file's only one
    columns: list[Column]
    description: str  # for a model


@dataclass(frozen=True)
class StoredTable:
    name: str
    path: str
    size: int  # rows
    description: str


@dataclass(frozen=True)
class Result:
    header: list[str]
    rows: list[tuple[Any, ...]]
    tables: list[str]  # those that the query read


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def in_words(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}" if 1e-4 <= abs(value) < 1e15 else f"{value:.12f}".rstrip("0").rstrip(".")
    return "" if value is None else str(value)


def row_line(values: Sequence[object], longest: int = 1_000) -> str:
    cells = [one_line(in_words(value)).replace("|", "\\|") for value in values]
    return f"| {' | '.join(cell if len(cell) <= longest else cell[:longest] + '…' for cell in cells)} |"


def add(index: sqlite3.Connection, path: str, file_name: str, table: DataTable) -> None:
    name = ": ".join(filter(None, [file_name, table.name]))
    name = f"_{name}" if name.lower().startswith("sqlite_") else name  # SQLite keeps such names for itself
    # With no integers, a division is never rounded down unnoticed.
    columns = ", ".join(f"{quoted(each.name)} {'REAL' if each.is_number else 'TEXT'}" for each in table.columns)
    index.execute(f"CREATE TABLE {quoted(name)} ({columns})")
    rows = zip(*(column.values for column in table.columns), strict=True)
    index.executemany(f"INSERT INTO {quoted(name)} VALUES ({', '.join('?' * len(table.columns))})", rows)
    entry = (name, path, len(table.columns[0].values), table.description)
    index.execute("INSERT INTO data_tables VALUES (?, ?, ?, ?)", entry)


def drop(index: sqlite3.Connection, path: str) -> None:
    for (name,) in index.execute("SELECT name FROM data_tables WHERE path = ?", [path]).fetchall():
        index.execute(f"DROP TABLE {quoted(name)}")
    index.execute("DELETE FROM data_tables WHERE path = ?", [path])


def tables_of(file: Path) -> list[StoredTable]:
    with closing(sqlite3.connect(file, timeout=600)) as index:
        return [StoredTable(*row) for row in index.execute("SELECT * FROM data_tables ORDER BY path, rowid")]


def run_query(files: list[Path], tables: list[str], sql: str) -> Result:
    """Raises ValueError, with a cause that a model can act on. SQLite's limit on memory holds for a whole process, so
    this must run in one that has no other database open."""
    import apsw

    read: list[str] = []

    def authorize(action: int, table: str | None, name: str | None, database: str | None, _: str | None) -> int:
        if action == apsw.SQLITE_READ and table in tables:
            read.append(table)
            return apsw.SQLITE_OK
        if action == apsw.SQLITE_READ:  # counting the rows of a WITH clause reads no column
            return apsw.SQLITE_DENY if name or database else apsw.SQLITE_OK
        if action == apsw.SQLITE_FUNCTION:
            return apsw.SQLITE_DENY if name in _UNSTEADY else apsw.SQLITE_OK
        return apsw.SQLITE_OK if action in (apsw.SQLITE_SELECT, apsw.SQLITE_RECURSIVE) else apsw.SQLITE_DENY

    if "'now'" in sql.lower():
        raise ValueError(say("query-not-allowed"))
    apsw.hard_heap_limit(QUERY_BYTES)
    with closing(apsw.Connection(":memory:", apsw.SQLITE_OPEN_READONLY)) as database:
        database.set_busy_timeout(60_000)
        for number, file in enumerate(files):
            database.execute(f"ATTACH ? AS files{number}", [str(file)])
        database.pragma("temp_store", "MEMORY")
        database.config(apsw.SQLITE_DBCONFIG_DQS_DML, 0)  # or a misspelt column would be taken for text
        database.limit(apsw.SQLITE_LIMIT_LENGTH, _LONGEST_VALUE)
        deadline = time.monotonic() + QUERY_SECONDS
        database.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
        database.authorizer = authorize
        try:
            header, rows = _first_statement(database, sql)
        except apsw.AuthError:
            raise ValueError(say("query-not-allowed")) from None
        except apsw.InterruptError:
            raise ValueError(say("query-too-slow", seconds=QUERY_SECONDS)) from None
        except (MemoryError, apsw.NoMemError, apsw.TooBigError):
            raise ValueError(say("query-too-large", megabytes=QUERY_BYTES // 1_000_000)) from None
        except apsw.Error as error:
            raise ValueError(str(error)) from None
    if not read:
        raise ValueError(say("query-without-table"))
    return Result(header, rows, list(dict.fromkeys(read)))


def _first_statement(database: Any, sql: str) -> tuple[list[str], list[tuple[Any, ...]]]:
    """A result is given whole or not at all, so that nobody takes a part of it for the whole."""
    from apsw.ext import query_info

    statement = query_info(database, sql)
    if statement.query_remaining and statement.query_remaining.strip("; \n"):
        raise ValueError(say("query-not-allowed"))
    rows = []
    for row in database.execute(statement.first_query, can_cache=False):
        rows.append(row)
        if len(rows) > QUERY_ROWS:
            raise ValueError(say("query-too-long", rows=QUERY_ROWS))
    return [column[0] for column in statement.description], rows
