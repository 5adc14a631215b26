"""The user's documents, in a full-text index that is brought up to date file by file."""

import json
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from filelock import FileLock

from editor_agent.article import Passage, Source
from editor_agent.assignment import digest
from editor_agent.errors import BadFile
from editor_agent.language import one_line, terms
from editor_agent.sources.cutting import cut
from editor_agent.sources.readers import READERS, Unreadable, extract

MAX_FILE_BYTES = 50_000_000
CANDIDATES = 100  # for each query, before their neighbours; the dossier makes the final choice
OPENING = 400
READING = 2  # raise it when a reader or this schema changes, and every index is made again

_NO_DOCUMENTS = {".css", ".js", ".ico", ".woff", ".woff2", ".ttf", ".ini", ".db", ".lnk"}
_SCHEMA = f"""
CREATE TABLE files (path TEXT PRIMARY KEY, stamp TEXT, problems TEXT, first INTEGER, last INTEGER);
CREATE VIRTUAL TABLE passages USING fts5(terms, title UNINDEXED, date UNINDEXED, page UNINDEXED, text UNINDEXED);
PRAGMA user_version = {READING};
"""


class Documents:
    def __init__(self, places: list[str], output: Path, exclude: Path | None = None) -> None:
        self.index = output / ".state" / "documents" / f"{digest(sorted(places))}.db"
        self.index.parent.mkdir(parents=True, exist_ok=True)
        files = {
            one_line(str(path)): path for place in places for path in _walk(Path(place), output) if path != exclude
        }
        with FileLock(self.index.with_suffix(".lock")):
            try:
                indexed = self._refresh(files)
            except sqlite3.OperationalError:  # a full disk, say, which is no fault of the file
                raise
            except sqlite3.DatabaseError:
                self.index.unlink()
                indexed = self._refresh(files)
        self.version = digest([(path, stamp) for path, stamp, _, _ in indexed])
        self.left_out = [
            f"{Path(path).name}: {problem}" if is_read else f"{Path(path).name} was left out: {problem}"
            for path, _, problems, is_read in indexed
            for problem in json.loads(problems)
        ]
        if not any(is_read for *_, is_read in indexed):
            cause = "; ".join(self.left_out[:3]) or f"the kinds that can be read are {', '.join(READERS)}"
            raise BadFile(f"no document to read in {', '.join(places)}; {cause}")

    def _refresh(self, files: dict[str, Path]) -> list[tuple[str, str, str, bool]]:
        with closing(self._connect()) as index, index:
            if index.execute("PRAGMA user_version").fetchone() != (READING,):
                index.executescript(f"BEGIN; DROP TABLE IF EXISTS files; DROP TABLE IF EXISTS passages; {_SCHEMA}")
            _update(index, files)
            return index.execute("SELECT path, stamp, problems, last >= first FROM files ORDER BY path").fetchall()

    def find(self, query: str) -> list[Passage]:
        return self.around(self.matching(query))

    def matching(self, query: str) -> list[int]:
        """The places of the passages that have the query's words, the best first."""
        wanted = " OR ".join(f'"{term}"' for term in dict.fromkeys(terms(query)))
        with closing(self._connect()) as index:
            sql = f"SELECT rowid FROM passages WHERE passages MATCH ? ORDER BY rank LIMIT {CANDIDATES}"
            return [row for (row,) in index.execute(sql, [wanted])] if wanted else []

    def around(self, places: list[int]) -> list[Passage]:
        rows = {place + step for place in places for step in (-1, 0, 1)}
        return self._select("WHERE rowid IN (SELECT value FROM json_each(?))", json.dumps(sorted(rows)))

    def opening(self) -> list[Passage]:
        """All of a few short documents, even for a topic whose words are not in them, as in another language."""
        return self._select(f"LIMIT {OPENING}")

    def everything(self) -> list[Passage]:
        return self._select("")

    def _select(self, condition: str, *parameters: str) -> list[Passage]:
        with closing(self._connect()) as index:
            rows = sorted(index.execute(f"SELECT rowid, title, date, page, text FROM passages {condition}", parameters))
        return [Passage.of(Source(title, "", date, page), text, row) for row, title, date, page, text in rows]

    def _connect(self) -> sqlite3.Connection:
        return sqlite3.connect(self.index, timeout=600)


def _walk(place: Path, output: Path) -> Iterator[Path]:
    if place.is_file():
        yield place
    for folder, folders, names in os.walk(place):
        folders[:] = sorted(name for name in folders if name[0] != "." and Path(folder, name) != output)
        paths = (Path(folder, name) for name in sorted(names) if not name.startswith((".", "~$")))
        yield from (path for path in paths if path.suffix.lower() not in _NO_DOCUMENTS)
        yield from (link for name in folders if (link := Path(folder, name)).is_symlink())  # only to be named


def _update(index: sqlite3.Connection, files: dict[str, Path]) -> None:
    stamps = {name: _stamp(path) for name, path in files.items()}
    for name, stamp, first, last in index.execute("SELECT path, stamp, first, last FROM files").fetchall():
        if stamp and stamps.get(name) == stamp:
            del stamps[name]
        else:
            index.execute("DELETE FROM passages WHERE rowid BETWEEN ? AND ?", (first, last))
            index.execute("DELETE FROM files WHERE path = ?", (name,))
    [(last,)] = index.execute("SELECT coalesce(max(last), 0) FROM files")
    for name, stamp in stamps.items():
        try:
            passages, problems = _read(files[name])
        except Unreadable as error:
            passages, problems = [], [str(error)]
        except OSError as error:  # may be mended without the file changing, so it is tried again next time
            passages, problems, stamp = [], [str(error.strerror)], ""
        rows = [
            (row, " ".join(terms(f"{p.source.title}\n{p.text}")), p.source.title, p.source.date, p.source.page, p.text)
            for row, p in enumerate(passages, last + 1)
        ]
        index.executemany("INSERT INTO passages (rowid, terms, title, date, page, text) VALUES (?,?,?,?,?,?)", rows)
        entry = (name, stamp, json.dumps(problems), last + 1, last + len(rows))
        index.execute("INSERT INTO files VALUES (?, ?, ?, ?, ?)", entry)
        last += len(rows)


def _stamp(path: Path) -> str:
    """Copying and syncing can keep a file's time of modification, but not its time of change."""
    try:
        stat = path.stat()
    except OSError:
        return ""
    return f"{stat.st_mtime_ns}:{stat.st_ctime_ns}:{stat.st_size}"


def _read(path: Path) -> tuple[list[Passage], list[str]]:
    if path.exists() and not path.is_file():
        raise Unreadable("it is a link to a folder, or no plain file; give its own path")
    if path.suffix.lower() not in READERS:
        raise Unreadable(f"the kinds that can be read are {', '.join(READERS)}")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise Unreadable(f"it is larger than {MAX_FILE_BYTES // 1_000_000} MB")
    page = extract(path.read_bytes(), path.suffix.lower())
    title = page.title if page.title and not re.search(r"\\|^/|^file:", page.title) else path.name
    return cut(Source(one_line(title), date=page.date), page.text, page.paged), page.gaps
