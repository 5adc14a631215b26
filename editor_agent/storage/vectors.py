"""Embeddings by key, searched by sqlite-vec."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import apsw  # many builds of Python's own sqlite3 load no extension
import sqlite_vec
from filelock import FileLock


@dataclass(frozen=True)
class Vectors:
    connection: apsw.Connection

    def known(self) -> set[str]:
        return {key for (key,) in self.connection.execute("SELECT key FROM vectors")}

    def add(self, vectors: Mapping[str, list[float]]) -> None:
        rows = [(key, sqlite_vec.serialize_float32(vector)) for key, vector in vectors.items()]
        with self.connection:
            self.connection.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)

    def nearest(self, key: str, among: Iterable[str], most: int) -> list[str]:
        rows = self.connection.execute(
            """SELECT key FROM vectors WHERE key IN (SELECT value FROM json_each(?))
               ORDER BY vec_distance_cosine(vector, (SELECT vector FROM vectors WHERE key = ?)) LIMIT ?""",
            [json.dumps(list(among)), key, most],
        )
        return [found for (found,) in rows]


@contextmanager
def open_vectors(file: Path) -> Iterator[Vectors]:
    """One user at a time, so that no text is paid for twice."""
    with FileLock(file.with_suffix(".lock")), closing(apsw.Connection(str(file))) as connection:
        connection.enable_load_extension(True)
        connection.load_extension(sqlite_vec.loadable_path())
        connection.execute("CREATE TABLE IF NOT EXISTS vectors (key TEXT PRIMARY KEY, vector BLOB)")
        yield Vectors(connection)
