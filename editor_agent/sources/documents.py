"""The user's documents, in a full-text index that is brought up to date file by file."""

import os
import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

from filelock import FileLock

from editor_agent.article import Passage, Source
from editor_agent.assignment import digest
from editor_agent.errors import BadFile
from editor_agent.language import one_line, terms
from editor_agent.sources.extraction import READERS, extract
from editor_agent.sources.fetching import Unreadable
from editor_agent.sources.passages import cut

MAX_FILE_BYTES = 50_000_000
CANDIDATES = 100  # for each query, before their neighbours; the dossier makes the final choice
OPENING = 400

_SCHEMA = """
CREATE TABLE IF NOT EXISTS files (path TEXT PRIMARY KEY, stamp TEXT, problem TEXT, first INTEGER, last INTEGER);
CREATE VIRTUAL TABLE IF NOT EXISTS passages USING fts5(terms, title UNINDEXED, date UNINDEXED, text UNINDEXED);
"""


class Documents:
    def __init__(self, places: list[str], output: Path, notify: Callable[[str], None]) -> None:
        self._index = output / ".state" / "documents" / f"{digest(sorted(places))}.db"
        self._index.parent.mkdir(parents=True, exist_ok=True)
        files = {str(path): path for place in places for path in _walk(Path(place), output)}
        with FileLock(self._index.with_suffix(".lock")):
            try:
                indexed = self._refresh(files)
            except sqlite3.OperationalError:  # a full disk, say, which is no fault of the file
                raise
            except sqlite3.DatabaseError:
                self._index.unlink()
                indexed = self._refresh(files)
        self.version = digest(indexed)
        problems = [(path, problem) for path, _, problem in indexed if problem]
        notices = [f"{Path(path).name} was left out: {problem}" for path, problem in problems]
        if len(problems) == len(indexed):
            cause = notices[0] if notices else f"the kinds that can be read are {', '.join(READERS)}"
            raise BadFile(f"no document to read in {', '.join(places)}; {cause}")
        for notice in notices[:5] + ([f"{len(notices) - 5} more files were left out"] if notices[5:] else []):
            notify(notice)

    def _refresh(self, files: dict[str, Path]) -> list[tuple[str, str, str]]:
        with closing(self._connect()) as index, index:
            index.executescript(_SCHEMA)
            _update(index, files)
            return index.execute("SELECT path, stamp, problem FROM files ORDER BY path").fetchall()

    def find(self, query: str) -> list[Passage]:
        wanted = " OR ".join(f'"{term}"' for term in dict.fromkeys(terms(query)))
        if not wanted:
            return []
        best = f"SELECT rowid AS hit FROM passages WHERE passages MATCH ? ORDER BY rank LIMIT {CANDIDATES}"
        steps = "SELECT -1 AS step UNION SELECT 0 UNION SELECT 1"
        return self._select(f"WHERE rowid IN (SELECT hit + step FROM ({best}), ({steps}))", wanted)

    def opening(self) -> list[Passage]:
        """All of a few short documents, even for a topic whose words are not in them, as in another language."""
        return self._select(f"LIMIT {OPENING}")

    def _select(self, condition: str, *parameters: str) -> list[Passage]:
        with closing(self._connect()) as index:
            rows = sorted(index.execute(f"SELECT rowid, title, date, text FROM passages {condition}", parameters))
        return [Passage.of(Source(title, date=date), text, row) for row, title, date, text in rows]

    def _connect(self) -> sqlite3.Connection:
        return sqlite3.connect(self._index, timeout=600)


def _walk(place: Path, output: Path) -> Iterator[Path]:
    if place.is_file():
        if place.suffix.lower() not in READERS:
            raise BadFile(f"cannot read {place.name}: the kinds that can be read are {', '.join(READERS)}")
        yield place
    for folder, folders, names in os.walk(place):
        folders[:] = sorted(name for name in folders if name[0] != "." and Path(folder, name) != output)
        paths = (Path(folder, name) for name in sorted(names) if not name.startswith((".", "~$")))
        yield from (path for path in paths if path.suffix.lower() in READERS and path.is_file())


def _update(index: sqlite3.Connection, files: dict[str, Path]) -> None:
    files = {one_line(name): path for name, path in files.items()}
    stamps = {name: _stamp(path) for name, path in files.items()}
    for name, stamp, first, last in index.execute("SELECT path, stamp, first, last FROM files").fetchall():
        if stamps.get(name) == stamp:
            del stamps[name]
        else:
            index.execute("DELETE FROM passages WHERE rowid BETWEEN ? AND ?", (first, last))
            index.execute("DELETE FROM files WHERE path = ?", (name,))
    [(last,)] = index.execute("SELECT coalesce(max(last), 0) FROM files")
    for name, stamp in stamps.items():
        try:
            passages, problem = _read(files[name]), ""
        except Unreadable as error:
            passages, problem = [], str(error)
        except OSError as error:  # may be mended without the file changing, so it is tried again next time
            passages, problem, stamp = [], str(error.strerror), ""
        index.executemany(
            "INSERT INTO passages (rowid, terms, title, date, text) VALUES (?, ?, ?, ?, ?)",
            [
                (row, " ".join(terms(f"{p.source.title}\n{p.text}")), p.source.title, p.source.date, p.text)
                for row, p in enumerate(passages, last + 1)
            ],
        )
        index.execute(
            "INSERT INTO files VALUES (?, ?, ?, ?, ?)", (name, stamp, problem, last + 1, last + len(passages))
        )
        last += len(passages)


def _stamp(path: Path) -> str:
    """Copying and syncing can keep a file's time of modification, but not its time of change."""
    stat = path.stat()
    return f"{stat.st_mtime_ns}:{stat.st_ctime_ns}:{stat.st_size}"


def _read(path: Path) -> list[Passage]:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise Unreadable(f"it is larger than {MAX_FILE_BYTES // 1_000_000} MB")
    page = extract(path.read_bytes(), path.suffix.lower())
    # Programs that print to PDF put the original's path in its title.
    title = page.title if page.title and not re.search(r"\\|^/|^file:|^untitled$", page.title, re.I) else path.name
    return cut(Source(one_line(title), date=page.date), page.text)
