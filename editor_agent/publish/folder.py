"""The folder that an export writes to. Its manifest tells the export's own files from everyone else's."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from editor_agent.assignment import digest
from editor_agent.errors import ArticleError, UsageError
from editor_agent.files import write_whole
from editor_agent.publish.outcome import Outcome, Result
from editor_agent.publish.post import Post
from editor_agent.publish.records import checksum, read_record, write_record
from editor_agent.publish.released import has_every_word

_DELETED = "it was deleted from the export, and stays deleted until you remove its entry in .editor-agent.json"
MANIFEST = ".editor-agent.json"


@dataclass(frozen=True)
class Bundle:
    """What an export makes of one article."""

    page: str  # the one of the files that is the post
    files: dict[str, bytes]
    card: dict[str, str] = field(default_factory=dict)  # what an index needs to list it
    notes: list[str] = field(default_factory=list)


class Folder:
    """Each post has a folder in it. Different posts may be written from different threads."""

    def __init__(self, path: Path, kind: str) -> None:
        self.path = path
        self._manifest = read_record(path / MANIFEST, {"kind": kind, "posts": {}, "files": {}, "site": {}})
        if self._manifest["kind"] != kind:
            raise UsageError(f"{path} holds an export for {self._manifest['kind']}; give {kind} a folder of its own")
        self._posts: dict[str, dict[str, Any]] = self._manifest["posts"]
        self._names: dict[str, str] = {record["article"]: name for name, record in self._posts.items()}
        self._taken = set(self._posts)

    def remembered(self, name: str, given: str | None) -> str:
        """A setting of the site, which holds until another is given."""
        if given is not None:
            self._manifest["site"][name] = given
        return str(self._manifest["site"].get(name, ""))

    def page_of(self, slug: str, page: str) -> Path | None:
        """If the article is in the folder now."""
        if name := self._names.get(_key(slug)):
            path = self.path / name / page.format(name=name)
            return path if path.is_file() else None
        return None

    def record_of(self, name: str) -> object:
        return self._posts.get(name)

    def claim(self, post: Post) -> str:
        """The name of the post's folder. It keeps its first one, so that links to it go on working."""
        if (key := _key(post.slug)) not in self._names:
            names = (post.name, post.slug, f"{post.slug}-{key}")
            self._names[key] = next(name for name in names if name not in self._taken)
            self._taken.add(self._names[key])
        return self._names[key]

    def is_current(self, post: Post, page: str) -> bool:
        """Whether the page in the folder was made from the article as it is now."""
        record, path = self._posts.get(self.claim(post), {}), self.page_of(post.slug, page)
        if "version" in record or not path:
            return record.get("version") == post.version()
        return has_every_word(path.read_text("utf-8", "replace"), post.as_written().without_cover)

    def shows_file_names(self, post: Post, page: str) -> bool:
        """Whether it went out with the titles of the user's files, and is not to be changed for that alone."""
        record = self._posts.get(self.claim(post), {})
        return post.hides_file_names and record.get("shows_file_names", True) and self.is_current(post, page)

    def write_post(self, post: Post, bundle: Bundle, shows_file_names: bool) -> Outcome:
        name, page, files = self.claim(post), bundle.page, bundle.files
        is_current = self.is_current(post, page)
        folder, place = self.path / name, str(self.path / name / page)
        record = self._posts.get(name, {"article": _key(post.slug), "files": {}})
        hashes = record["files"]
        if page not in hashes:
            self._require_free(name, files)
        elif not (folder / page).exists():
            return Outcome(post.slug, "left", place, [_DELETED])
        elif _is_changed(folder / page, files[page], hashes[page]):
            note = f"{place} was changed there, and is not replaced"
            return Outcome(post.slug, "left", place, [note], outdated=not is_current)

        result: Result = "unchanged" if page in hashes else "created"
        notes = [] if name == post.name else [f"it is {name} there: {post.name} was taken, or asked for too late"]
        self._posts[name] = record
        for file in sorted(files, key=page.__eq__):  # the page last, so that it never lacks a picture
            if _is_changed(folder / file, files[file], hashes.get(file)):
                notes.append(f"{folder / file} was changed or deleted there, and is not replaced")
            elif _write(folder, file, files[file], hashes) and result == "unchanged":
                result = "updated"
        for file in hashes.keys() - files.keys():  # such as a chart that was deleted
            if _delete(folder, file, hashes.pop(file)):
                result = "updated"
        if result == "updated" and not is_current:
            record["corrected"] = datetime.now().astimezone().isoformat(timespec="seconds")
        record |= {"card": bundle.card, "version": post.version(), "shows_file_names": shows_file_names}
        return Outcome(post.slug, result, place, notes + bundle.notes)

    def withdraw(self, slug: str) -> list[Outcome]:
        if not (name := self._names.get(_key(slug))):
            return []
        folder, record = self.path / name, self._posts[name]
        if not folder.resolve().is_relative_to(self.path.resolve()):
            raise UsageError(f"{self.path / MANIFEST} is damaged; restore it")
        record.pop("card", None)
        for file, written in record["files"].items():
            _delete(folder, file, written)
        for path in [*sorted(folder.rglob("*"), reverse=True), folder]:  # a folder comes after what is in it
            with suppress(OSError):
                path.rmdir()
        if left := [file for file in record["files"] if (folder / file).is_file()]:
            note = f"it is withdrawn, but {folder / left[0]} was changed there; delete it yourself"
            return [Outcome(slug, "left", str(folder), [note], outdated=True)]
        del self._posts[name], self._names[_key(slug)]
        return [Outcome(slug, "withdrawn", str(folder))]

    def write_shared(self, file: str, data: bytes) -> list[Outcome]:
        """Write a file that belongs to no one post. There is an outcome only if someone's own is in its place."""
        path, hashes = self.path / file, self._manifest["files"]
        if not path.exists() or not _is_changed(path, data, hashes.get(file)):
            _write(self.path, file, data, hashes)
            return []
        return [Outcome(file, "left", str(path), [f"{path} is not as an export wrote it, and is not replaced"])]

    def cards(self, page: str) -> dict[str, dict[str, str]]:
        """Of every post that is in the folder now, whichever export put it there, by name."""
        for name, record in self._posts.items():
            if not (self.path / name / page).is_file():
                record.pop("card", None)  # the manifest is served with the site
        listed = {name: record for name, record in self._posts.items() if "card" in record}
        return {name: record["card"] | {"corrected": record.get("corrected", "")} for name, record in listed.items()}

    def save(self) -> None:
        write_record(self.path / MANIFEST, self._manifest)

    def _require_free(self, name: str, files: Mapping[str, bytes]) -> None:
        """Files that are already what they should be are taken over: an export was killed, or its manifest lost."""
        folder = self.path / name
        there = [path for path in folder.rglob("*") if path.is_file() and not path.name.startswith(".")]
        foreign = [path for path in there if path.read_bytes() != files.get(path.relative_to(folder).as_posix())]
        # Hugo gives name.md the same address as name/index.md.
        foreign += [path for path in (folder, self.path / f"{name}.md") if path.is_file()]
        if foreign:
            raise ArticleError(f"{foreign[0]} is not from an export; move it, or give the article another slug")


def _key(slug: str) -> str:
    """The manifest may be uploaded with the site, and a slug holds the words of a private topic list."""
    return digest(slug)


def _is_changed(path: Path, data: bytes, written: str | None) -> bool:
    """Whether someone else made, changed or deleted the file. Git's change of line ends is no one's edit."""
    if not path.exists():
        return written is not None
    there = path.read_bytes()
    return there != data and written not in (checksum(there), checksum(there.replace(b"\r\n", b"\n")))


def _delete(folder: Path, file: str, written: str) -> bool:
    """An export deletes only what it wrote and nobody has changed."""
    path = folder / file
    is_ours = path.resolve().is_relative_to(folder.resolve()) and path.is_file() and not _is_changed(path, b"", written)
    if is_ours:
        path.unlink()
    return is_ours


def _write(folder: Path, file: str, data: bytes, hashes: dict[str, str]) -> bool:
    path = folder / file
    differs = not path.exists() or path.read_bytes() != data
    if differs:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, data)
    hashes[file] = checksum(data)
    return differs
