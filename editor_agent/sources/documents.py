"""The user's documents, in a full-text index that is brought up to date file by file."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from editor_agent.article import Passage, Source
from editor_agent.assignment import digest
from editor_agent.errors import BadFile
from editor_agent.language import one_line
from editor_agent.limits import MAX_FILE_BYTES
from editor_agent.messages import joined, say
from editor_agent.sources.readers import READERS, Page, Unreadable, extract
from editor_agent.sources.splitter import cut
from editor_agent.storage.data_tables import DataTable
from editor_agent.storage.text_index import Reading, TextIndex

CANDIDATES = 100  # for each query, before their neighbours; the dossier makes the final choice
OPENING = 400

_NO_DOCUMENTS = {".css", ".js", ".ico", ".woff", ".woff2", ".ttf", ".ini", ".db", ".lnk"}


class Documents:
    def __init__(self, places: list[str], output: Path, exclude: Collection[Path] = ()) -> None:
        self.folder = _folder_in(output)
        self.index = TextIndex(self.folder / f"{digest(sorted(places))}.db")
        found = [path for place in places for path in _walk(Path(place), output) if path not in exclude]
        paths = {one_line(str(path)): path for path in found}
        names = _short_names(list(paths))
        stamps = {name: _stamp(path) for name, path in paths.items()}
        named = {name: stamp and f"{stamp}:{names[name]}" for name, stamp in stamps.items()}  # its tables bear the name
        files = self.index.refresh(named, lambda name: replace(_reading(paths[name]), name=names[name]))
        self._paths = paths
        self.version = digest([(file.path, file.stamp and stamps[file.path]) for file in files])
        self.left_out: list[str] = []
        self.unread: list[str] = []  # the notices in `left_out` about unread files of a supported kind
        for file in files:
            name = Path(file.path).name
            for problem in file.problems:
                if file.is_read:
                    self.left_out.append(say("about", subject=name, remark=problem))
                else:
                    self.left_out.append(say("source-left-out", source=name, cause=problem))
                    self.unread += self.left_out[-1:] if Path(name).suffix.lower() in READERS else []
        if not any(file.is_read for file in files):
            cause = joined(self.left_out[:3]) or say("kind-unreadable", kinds=", ".join(READERS))
            raise BadFile(say("no-documents", places=", ".join(places), cause=cause))

    def source_at(self, path: str) -> Source:
        """Of a spreadsheet, which has no title but its name."""
        return _source(self._paths[path], Page(""))

    def find(self, query: str) -> list[Passage]:
        return self.around(self.index.matching(query, CANDIDATES))

    def around(self, places: list[int]) -> list[Passage]:
        return self.index.at({place + step for place in places for step in (-1, 0, 1)})

    def opening(self) -> list[Passage]:
        """The first passages. Short documents are thus used whole, even if they lack the topic's words."""
        return self.index.first(OPENING)


def index_tables(output: Path, address: str, data: bytes, tables: list[DataTable]) -> Path:
    """The tables of a spreadsheet on the web have an index of their own."""
    index = TextIndex(_folder_in(output) / f"{digest(address)}.db")
    index.refresh({address: sha256(data).hexdigest()}, lambda _: Reading([], [], tables=tables, name=address))
    return index.file


def _folder_in(output: Path) -> Path:
    folder = output / ".state" / "documents"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _walk(place: Path, output: Path) -> Iterator[Path]:
    if place.is_file():
        yield place
    for folder, folders, names in os.walk(place):
        folders[:] = sorted(name for name in folders if name[0] != "." and Path(folder, name) != output)
        paths = (Path(folder, name) for name in sorted(names) if not name.startswith((".", "~$")))
        yield from (path for path in paths if path.suffix.lower() not in _NO_DOCUMENTS)
        yield from (link for name in folders if (link := Path(folder, name)).is_symlink())  # to report as left out


def _reading(path: Path) -> Reading:
    try:
        return _read(path)
    except Unreadable as error:
        return Reading([], [str(error)])
    except OSError as error:
        return Reading([], [str(error.strerror)], try_again=True)


def _short_names(paths: list[str]) -> dict[str, str]:
    """Each file's name, with as many of its folders as it takes to tell it from the others. The one that lies
    highest keeps the short name, so that stored queries outlast a copy in a folder beneath."""
    names: dict[str, str] = {}
    for depth in range(1, max((len(Path(path).parts) for path in paths), default=0) + 1):
        endings = {path: "/".join(Path(path).parts[-depth:]) for path in paths if path not in names}
        levels = defaultdict(list)
        for path, ending in endings.items():
            levels[ending.lower()].append(len(Path(path).parts))
        for path, ending in endings.items():
            if sum(level <= len(Path(path).parts) for level in levels[ending.lower()]) == 1:
                names[path] = ending
    return {path: names.get(path) or f"{Path(path).name} {digest(path)[:4]}" for path in paths}


def _stamp(path: Path) -> str:
    """Copying and syncing can keep a file's time of modification, but not its time of change."""
    try:
        stat = path.stat()
    except OSError:
        return ""
    return f"{stat.st_mtime_ns}:{stat.st_ctime_ns}:{stat.st_size}"


def _read(path: Path) -> Reading:
    if path.exists() and not path.is_file():
        raise Unreadable(say("not-a-plain-file"))
    if path.suffix.lower() not in READERS:
        raise Unreadable(say("kind-unreadable", kinds=", ".join(READERS)))
    if path.stat().st_size > MAX_FILE_BYTES:
        raise Unreadable(say("too-large", megabytes=MAX_FILE_BYTES // 1_000_000))
    page = extract(path.read_bytes(), path.suffix.lower())
    return Reading(cut(_source(path, page), page.text, page.paged), page.gaps, tables=page.tables)


def _source(path: Path, page: Page) -> Source:
    title = page.title if page.title and not re.search(r"\\|^/|^file:", page.title) else path.name
    return Source(one_line(title), date=page.date, file=digest(one_line(str(path.resolve()))))
