"""The output folder. Its article folders are the truth, and its index is kept in step with them."""

import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock, Timeout

from editor_agent.article import Article, Usage
from editor_agent.assignment import Assignment, digest
from editor_agent.errors import BadFile, EditedMeanwhile, UsageError, require_cluster_extra
from editor_agent.files import decode, staged, write_whole
from editor_agent.holds import WITHDRAWN
from editor_agent.messages import say
from editor_agent.storage import replies, unfinished
from editor_agent.storage.database import Database, Sqlite
from editor_agent.storage.file_style import in_style_of
from editor_agent.storage.index import Entry, Index
from editor_agent.storage.old_formats import read_article

EDITED = say("edited-since-check")
_OUR_NAME = re.compile(r"[^.].*-[0-9a-f]{8}")


def text_hash(text: str) -> str:
    return digest(text.strip())


def pack(article: Article, text: str) -> dict[str, bytes]:
    """The files that record `text` as the checked text of the article."""
    return {"index.md": text.encode(), "article.json": replace(article, text_hash=text_hash(text)).to_json().encode()}


class OutputFolder:
    """`index` describes this folder, and stays in it. `database` holds work in progress: in the same file, or in a
    PostgreSQL that other folders share, where `prefix` stands before each slug to keep their work apart."""

    def __init__(self, output: Path, database_url: str = "") -> None:
        self.path = output.expanduser().resolve()
        self.state = self.path / ".state"
        try:
            (self.state / "locks").mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UsageError(say("output-unusable", path=output, cause=error.strerror)) from error
        self.index = Index(Sqlite(self.state))
        self.database: Database = self.index.database
        self.prefix = ""
        if database_url:
            require_cluster_extra()
            from editor_agent.storage.postgres import Postgres

            self.database = Postgres(database_url)
            self.prefix = f"{self.index.folder_id()}/"

    def has(self, slug: str) -> bool:
        """A folder of ours that has lost its `article.json` still holds a person's words and pictures."""
        folder = self.path / slug
        if (folder / "article.json").is_file():
            return True
        return bool(_OUR_NAME.fullmatch(slug)) and any(folder.glob("[!.]*"))

    def slugs(self) -> list[str]:
        return sorted(name for name in os.listdir(self.path) if self.has(name))  # noqa: PTH208

    def find(self, name: str, unwritten: bool = False) -> str:
        """The slug that a person means by a slug, its beginning, or the path of its folder or of a file in that."""
        slugs = sorted(entry.slug for entry in self.entries()) if unwritten else self.slugs()
        if Path(name).name != name or name == "index.md":
            return self._at(Path(name).expanduser(), slugs)
        found = [name] if name in slugs else [slug for slug in slugs if name and slug.startswith(name)]
        if found and found != [name] and Path(name, "index.md").is_file():
            return self._at(Path(name), slugs)
        if not found:
            raise UsageError(say("article-unknown", name=repr(name), output=self.path))
        if len(found) > 1:
            raise UsageError(say("article-ambiguous", name=repr(name), slugs=" or ".join(found[:3])))
        return found[0]

    def _at(self, path: Path, slugs: list[str]) -> str:
        """A copy that is kept elsewhere may have the name of an article here, and is never taken for it."""
        folder = path.parent if path.is_file() else path
        for name in (folder.name, folder.resolve().name):
            if name in slugs and folder.resolve() == (self.path / name).resolve():
                return name
        if (folder / "article.json").is_file():
            raise UsageError(say("article-elsewhere", folder=folder, output=self.path))
        raise UsageError(say("article-unknown", name=repr(str(path)), output=self.path))

    def load(self, slug: str) -> Article:
        try:
            article = read_article((self.path / slug / "article.json").read_text("utf-8-sig"))
        except FileNotFoundError:
            raise BadFile(say("file-missing", file=f"{slug}/article.json")) from None
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise BadFile(say("file-damaged", file=f"{slug}/article.json", cause=error)) from error
        return article if article.slug == slug else replace(article, folder=slug)

    def text(self, slug: str) -> str:
        """`index.md` as it is now, with a person's edits, however their editor saved it."""
        return decode((self.path / slug / "index.md").read_bytes())

    def baseline(self, slug: str) -> str | None:
        """The text before any outside edit that has yet to be approved. None if no copy of it is left."""
        if kept := self.index.baseline(slug):
            return kept
        checked = self.load(slug).text_hash
        for version in sorted((self.path / ".history" / slug).glob("*/index.md"), reverse=True):
            with suppress(UsageError, OSError):
                text = decode(version.read_bytes())
                if text_hash(text) == checked:
                    return text
        return None

    @contextmanager
    def lock(self, slug: str, wait: bool = True) -> Iterator[None]:
        """One writer to an article, across processes. Raises `filelock.Timeout` when it may not wait."""
        path = self.state / "locks" / slug
        with FileLock(path, blocking=wait):
            try:
                yield
            finally:
                with suppress(OSError):  # Windows removes the file on release, and refuses now
                    path.unlink()

    def is_withdrawn(self, slug: str) -> bool:
        with suppress(BadFile):
            return WITHDRAWN in self.load(slug).holds
        return False

    def is_in_use(self, slug: str) -> bool:
        """Whether any process is at work on the article. A killed process leaves the lock's file, but not the lock."""
        if not (self.state / "locks" / slug).exists():
            return False
        try:
            with self.lock(slug, wait=False):
                return False
        except Timeout:
            return True

    def put(self, slug: str, files: Mapping[str, bytes]) -> None:
        """Make the folder appear whole. A folder that is there already goes to the history."""
        folder = self.path / slug
        with self._draft(slug) as draft:
            draft.mkdir()
            for name, data in self._styled(slug, files).items():
                write_whole(draft / name, data)
            if folder.exists():
                folder.rename(self._next_version(slug))
            draft.rename(folder)
        self.index.delete_baseline(slug)
        self._index(slug)

    def update(self, article: Article, text: str, was: str, pictures: Mapping[str, bytes] | None = None) -> None:
        """Save a checked, approved or revised text in place, with a copy of the old version in the history.
        `was` is the text that the work began from. If a person has saved another since, nothing is changed."""
        files = pack(article, text) | dict(pictures or {})
        if text == was:
            del files["index.md"]
        self._replace(article.slug, files, was)

    def save_edit(self, slug: str, text: str, was: str) -> None:
        """Like `update`, for a text that is yet to be checked."""
        self._replace(slug, {"index.md": text.encode()}, was)

    def annotate(self, article: Article) -> None:
        """Save `article.json` alone. That makes no new version, and vouches for no edit."""
        write_whole(self.path / article.slug / "article.json", article.to_json().encode())

    def retire(self, slug: str) -> None:
        """Take an article or topic off the list. Its folder, if it has one, goes to the history."""
        if self.has(slug):
            self._index(slug)  # for its latest cost
            (self.path / slug).rename(self._next_version(slug))
        self.index.delete_baseline(slug)
        self.index.delete(slug)

    def _replace(self, slug: str, files: Mapping[str, bytes], was: str) -> None:
        folder = self.path / slug
        # Every byte is on the disk before the first file is replaced.
        with self._draft(slug) as old_version, ExitStack() as replacements:
            shutil.copytree(folder, old_version, symlinks=True)
            for name, data in self._styled(slug, files).items():
                replacements.enter_context(staged(folder / name, data))
            if self.text(slug) != was:
                raise EditedMeanwhile(say("edited-meanwhile"))
            old_version.rename(self._next_version(slug))
        baseline = self.index.baseline(slug)
        if "index.md" in files and baseline and text_hash(baseline) == text_hash(was):
            self.index.keep_baseline(slug, files["index.md"].decode())
        self._index(slug)

    def _styled(self, slug: str, files: Mapping[str, bytes]) -> Mapping[str, bytes]:
        if "index.md" not in files:
            return files
        return {**files, "index.md": in_style_of(self.path / slug / "index.md", files["index.md"])}

    @contextmanager
    def _draft(self, slug: str) -> Iterator[Path]:
        """A free path, out of sight, at which to build a folder."""
        draft = self.state / "drafts" / slug
        draft.parent.mkdir(exist_ok=True)
        shutil.rmtree(draft, ignore_errors=True)
        try:
            yield draft
        finally:
            shutil.rmtree(draft, ignore_errors=True)

    def _next_version(self, slug: str) -> Path:
        history = self.path / ".history" / slug
        history.mkdir(parents=True, exist_ok=True)
        return history / datetime.now(UTC).strftime("%Y%m%dT%H%M%S.%fZ")

    def entries(self) -> list[Entry]:
        """Every article and unfinished topic, newest first. An edited article counts as held for review."""
        stamps, written = self.index.stamps(), set(self.slugs())
        for slug in written:
            if stamps.get(slug) != self._stamp(slug):
                self._index(slug)
        progress, entries = replies.progress(self.database, self.prefix), []
        for entry in self.index.entries():
            so_far = progress[entry.slug].cost if entry.slug in progress else None
            if entry.slug in written:
                is_being_rewritten = entry.cost is not None and so_far
                entries.append(replace(entry, cost=(entry.cost or 0) + (so_far or 0)) if is_being_rewritten else entry)
            elif not entry.is_written:  # or its folder was deleted
                entries.append(replace(entry, cost=so_far))
        return entries

    def spent(self) -> float:
        """All that the folder's topics and articles have cost, those that were removed too."""
        listed = {entry.slug for entry in self.entries()}
        progress = replies.progress(self.database, self.prefix)
        saved = unfinished.saved_dates(self.database, self.prefix)
        billed = {slug for slug, date in saved.items() if self.index.is_billed(slug, date)}
        under_way = sum(progress[slug].cost or 0 for slug in progress.keys() & (listed - billed))
        return self.index.total_billed() + under_way

    def spent_on(self, slug: str) -> Usage:
        """All that the folder's article has cost. The index remembers the money when `article.json` is lost."""
        try:
            return self.load(slug).total_usage
        except BadFile:
            return Usage(cost=self.index.cost(slug))

    def _stamp(self, slug: str) -> str:
        """Changes whenever `index.md` or `article.json` does."""
        try:
            stats = [os.stat(f"{self.path}/{slug}/{name}") for name in ("index.md", "article.json")]  # noqa: PTH116
        except OSError as error:
            return f"no {Path(error.filename).name}"
        return " ".join(f"{stat.st_mtime_ns}:{stat.st_ctime_ns}:{stat.st_size}" for stat in stats)

    def _index(self, slug: str) -> None:
        from editor_agent.draft import plain

        stamp = self._stamp(slug)
        try:
            article, text = self.load(slug), self.text(slug)
        except (UsageError, OSError) as error:
            self.index.record_unreadable(slug, str(error), stamp)
            return
        is_checked = text_hash(text) == article.text_hash
        reasons = article.reasons if is_checked else [*article.reasons, EDITED]
        if is_checked and not (reasons and self.index.baseline(slug)):
            self.index.keep_baseline(slug, text)
        self.index.bill(article)
        self.index.record(article, plain(article.title.text), reasons, stamp)

    def assignment(self, slug: str) -> Assignment:
        """What was asked for, whether or not it has been written."""
        if assignment := self.index.assignments().get(slug):
            return assignment
        raise UsageError(say("topic-unknown", slug=repr(slug)))
