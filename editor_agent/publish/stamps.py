"""An export does not make a post again while nothing has changed: not the article, its copy, the site, the look
or this program.

The stamps hold only on this machine, so they are kept with the run state, and not in the export's manifest."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from editor_agent.assignment import digest
from editor_agent.errors import UsageError
from editor_agent.publish.folder import Folder
from editor_agent.publish.outcome import Outcome
from editor_agent.publish.post import Post
from editor_agent.publish.records import read_record, write_record
from editor_agent.storage.output_folder import OutputFolder

_PACKAGE = Path(__file__).parent.parent


class Stamps:
    def __init__(self, outputs: OutputFolder, folder: Folder, terms: object, overrides: Path | None) -> None:
        self._file, self._folder = outputs.state / "stamps" / f"{digest(str(folder.path.resolve()))}.json", folder
        self._terms = digest(terms, _files_in(_PACKAGE), _files_in(overrides) if overrides else "")
        self._new: dict[str, Any] = {}
        self._old: dict[str, Any] = {}
        with suppress(UsageError):
            self._old = read_record(self._file, {"posts": {}})["posts"]

    def unless_unchanged(self, post: Post, write: Callable[[], Outcome]) -> Outcome:
        article = digest(self._terms, repr(post), _files_in(post.folder))
        stamp, fields = self._old.get(post.slug, ("", {}))
        outcome = Outcome(**fields) if stamp == self._stamp(post, article) else write()
        if outcome.result in ("created", "updated", "unchanged"):
            self._new[post.slug] = self._stamp(post, article), asdict(replace(outcome, result="unchanged"))
        return outcome

    def _stamp(self, post: Post, article: str) -> str:
        name = self._folder.claim(post)
        return digest(article, _files_in(self._folder.path / name), self._folder.record_of(name))

    def save(self, keep_others: bool) -> None:
        write_record(self._file, {"posts": self._old | self._new if keep_others else self._new})


def _files_in(folder: Path) -> list[object]:
    found: list[object] = []
    for place, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name != "__pycache__")
        for name in sorted(names):
            with suppress(OSError):
                stat = Path(place, name).stat()
                found.append((name, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size))
    return found
