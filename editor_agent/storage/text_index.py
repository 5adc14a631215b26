"""A full-text index of passages, kept file by file, with the tables of spreadsheets beside it."""

import json
import sqlite3
from collections.abc import Callable, Collection, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock

from editor_agent.article import Passage, Source
from editor_agent.language import terms
from editor_agent.storage import data_tables
from editor_agent.storage.data_tables import DataTable

READING = 7  # raise it when a reader or this schema changes, and every index is made again
_SCHEMA = f"""
CREATE TABLE files (path TEXT PRIMARY KEY, stamp TEXT, problems TEXT, first INTEGER, last INTEGER);
CREATE VIRTUAL TABLE passages USING fts5(
    terms, title UNINDEXED, date UNINDEXED, page UNINDEXED, file UNINDEXED, text UNINDEXED
);
{data_tables.SCHEMA}
PRAGMA user_version = {READING};
"""


@dataclass(frozen=True)
class Reading:
    passages: list[Passage]
    problems: list[str]
    try_again: bool = False  # it may be mended without the file changing
    tables: list[DataTable] = field(default_factory=list)
    name: str = ""  # of the file, in the names of its tables


@dataclass(frozen=True)
class IndexedFile:
    path: str
    stamp: str
    problems: list[str]
    is_read: bool


@dataclass(frozen=True)
class TextIndex:
    file: Path

    def refresh(self, stamps: Mapping[str, str], read: Callable[[str], Reading]) -> list[IndexedFile]:
        """Make the index hold those paths and no others. Only a path whose stamp has changed is read."""
        with FileLock(self.file.with_suffix(".lock")):
            try:
                return self._refresh(stamps, read)
            except sqlite3.OperationalError:  # a full disk, say, which is no fault of the file
                raise
            except sqlite3.DatabaseError:
                self.file.unlink()
                return self._refresh(stamps, read)

    def _refresh(self, stamps: Mapping[str, str], read: Callable[[str], Reading]) -> list[IndexedFile]:
        with closing(self._connect()) as index, index:
            if index.execute("PRAGMA user_version").fetchone() != (READING,):
                if index.execute("SELECT name FROM sqlite_schema").fetchall():
                    raise sqlite3.DatabaseError  # it is of another version, and is made again as a damaged one is
                index.executescript(f"BEGIN; {_SCHEMA}")
            unchanged = _drop_changed(index, stamps)
            [(last,)] = index.execute("SELECT coalesce(max(last), 0) FROM files")
            for path, stamp in stamps.items():
                if path not in unchanged:
                    last = _add(index, path, stamp, read(path), last + 1)
            rows = index.execute("SELECT path, stamp, problems, last >= first FROM files ORDER BY path")
            return [IndexedFile(path, stamp, json.loads(problems), is_read) for path, stamp, problems, is_read in rows]

    def stamps(self) -> dict[str, str]:
        """By path. There are none if the index is to be made afresh."""
        with suppress(sqlite3.DatabaseError), closing(self._connect()) as index:
            if index.execute("PRAGMA user_version").fetchone() == (READING,):
                return dict(index.execute("SELECT path, stamp FROM files"))
        return {}

    def files_of_passages(self) -> list[str]:
        with closing(self._connect()) as index:
            return [file for (file,) in index.execute("SELECT DISTINCT file FROM passages")]

    def matching(self, query: str, most: int) -> list[int]:
        """The places of the passages that have the query's words, the best first."""
        wanted = " OR ".join(f'"{term}"' for term in dict.fromkeys(terms(query)))
        if not wanted:
            return []
        with closing(self._connect()) as index:
            sql = "SELECT rowid FROM passages WHERE passages MATCH ? ORDER BY rank LIMIT ?"
            return [place for (place,) in index.execute(sql, [wanted, most])]

    def at(self, places: set[int]) -> list[Passage]:
        return self._select("WHERE rowid IN (SELECT value FROM json_each(?))", json.dumps(sorted(places)))

    def first(self, count: int) -> list[Passage]:
        return self._select("LIMIT ?", count)

    def titled(self, title: str, files: Collection[str] = ()) -> list[Passage]:
        """The passages of the document with that title. If it has been retitled, those of the given files."""
        in_those_files = "WHERE file IN (SELECT value FROM json_each(?))"
        return self._select("WHERE title = ?", title) or self._select(in_those_files, json.dumps(list(files)))

    def everything(self) -> list[Passage]:
        return self._select("")

    def _select(self, condition: str, *parameters: object) -> list[Passage]:
        with closing(self._connect()) as index:
            sql = f"SELECT rowid, title, date, page, file, text FROM passages {condition}"
            rows = sorted(index.execute(sql, parameters))
        return [
            Passage.of(Source(title, "", date, page, file=file), text, place)
            for place, title, date, page, file, text in rows
        ]

    def _connect(self) -> sqlite3.Connection:
        return sqlite3.connect(self.file, timeout=600)


def _drop_changed(index: sqlite3.Connection, stamps: Mapping[str, str]) -> set[str]:
    """Gives the paths that stay."""
    unchanged = set()
    for path, stamp, first, last in index.execute("SELECT path, stamp, first, last FROM files").fetchall():
        if stamp and stamps.get(path) == stamp:
            unchanged.add(path)
        else:
            index.execute("DELETE FROM passages WHERE rowid BETWEEN ? AND ?", (first, last))
            index.execute("DELETE FROM files WHERE path = ?", (path,))
            data_tables.drop(index, path)
    return unchanged


def _add(index: sqlite3.Connection, path: str, stamp: str, reading: Reading, first: int) -> int:
    """Gives the place of the file's last passage."""
    for place, passage in enumerate(reading.passages, first):
        source = passage.source
        words = " ".join(terms(f"{source.title}\n{passage.text}"))
        index.execute(
            "INSERT INTO passages (rowid, terms, title, date, page, file, text) VALUES (?, ?, ?, ?, ?, ?, ?)",
            (place, words, source.title, source.date, source.page, source.file, passage.text),
        )
    for table in reading.tables:
        data_tables.add(index, path, reading.name, table)
    last = first + len(reading.passages) - 1
    entry = (path, "" if reading.try_again else stamp, json.dumps(reading.problems), first, last)
    index.execute("INSERT INTO files VALUES (?, ?, ?, ?, ?)", entry)
    return last
