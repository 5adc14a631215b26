"""The output folder. Its article folders are the truth; the `articles` table is a quick index of them, and the
only record of topics that have no folder yet."""

import json
import os
import re
import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from filelock import FileLock

from editor_agent.article import Article, Usage
from editor_agent.assignment import Assignment, digest
from editor_agent.errors import BadFile, EditedMeanwhile, UsageError
from editor_agent.files import decode, staged, write_whole
from editor_agent.runs.database import Database, Sqlite

FAILURES_TO_PARK = 3
EDITED = "edited since it was checked; run `check` or `approve`"
_OUR_NAME = re.compile(r"[^.].*-[0-9a-f]{8}")


@dataclass(frozen=True)
class Entry:
    """A line of the list of articles. `reasons` says why it is held, or why it failed."""

    slug: str
    topic: str
    status: Literal["ready", "needs-review", "pending", "failed", "parked"]
    title: str
    reasons: list[str]
    cost: float | None
    date: str


@dataclass(frozen=True)
class Progress:
    """The paid calls of an article that is not saved yet."""

    cost: float | None
    replies: int


def text_hash(text: str) -> str:
    return digest(text.strip())


def pack(article: Article, text: str) -> dict[str, bytes]:
    """The files that record `text` as the checked text of the article."""
    return {"index.md": text.encode(), "article.json": replace(article, text_hash=text_hash(text)).to_json().encode()}


class Shelf:
    """`index` describes this folder, and stays in it. `database` holds work in progress: in the same file, or in a
    PostgreSQL that other folders share, where `prefix` stands before each slug to keep their work apart."""

    def __init__(self, output: Path, database_url: str = "") -> None:
        self.output = output.expanduser().resolve()
        self.state = self.output / ".state"
        try:
            (self.state / "locks").mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UsageError(f"cannot use {output} as the output folder: {error.strerror}") from error
        self.index = Sqlite(self.state)
        self.database: Database = self.index
        self.prefix = ""
        if database_url:
            from editor_agent.runs.cluster.postgres import Postgres

            self.database = Postgres(database_url)
            self.index.run("INSERT INTO folder SELECT ? WHERE NOT EXISTS (SELECT 1 FROM folder)", uuid.uuid4().hex[:12])
            [(self.prefix,)] = self.index.run("SELECT id || '/' FROM folder")

    def has(self, slug: str) -> bool:
        """A folder of ours that has lost its `article.json` still holds a person's words and pictures."""
        folder = self.output / slug
        if (folder / "article.json").is_file():
            return True
        return bool(_OUR_NAME.fullmatch(slug)) and any(folder.glob("[!.]*"))

    def slugs(self) -> list[str]:
        return sorted(name for name in os.listdir(self.output) if self.has(name))  # noqa: PTH208

    def find(self, name: str) -> str:
        """The slug that a person means by a slug, its beginning, or the path of its folder or of a file in that."""
        slugs = self.slugs()
        if Path(name).name != name or name == "index.md":
            return self._at(Path(name).expanduser(), slugs)
        found = [name] if name in slugs else [slug for slug in slugs if name and slug.startswith(name)]
        if found and found != [name] and Path(name, "index.md").is_file():
            return self._at(Path(name), slugs)
        if len(found) != 1:
            problem = f"could be {' or '.join(found[:3])}" if found else f"is no article in {self.output}"
            raise UsageError(f"{name!r} {problem}; `editor-agent status` lists them")
        return found[0]

    def _at(self, path: Path, slugs: list[str]) -> str:
        """A copy that is kept elsewhere may have the name of an article here, and is never taken for it."""
        folder = path.parent if path.is_file() else path
        for name in (folder.name, folder.resolve().name):
            if name in slugs and folder.resolve() == (self.output / name).resolve():
                return name
        if (folder / "article.json").is_file():
            raise UsageError(f"{folder} is not in {self.output}; name the folder that holds it with --output")
        raise UsageError(f"{str(path)!r} is no article in {self.output}; `editor-agent status` lists them")

    def load(self, slug: str) -> Article:
        advice = "restore it, or write the article again with --force"
        try:
            article = Article.from_json((self.output / slug / "article.json").read_text("utf-8-sig"))
        except FileNotFoundError:
            raise BadFile(f"{slug}/article.json is missing; {advice}") from None
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise BadFile(f"{slug}/article.json is damaged ({error}); {advice}") from error
        return article if article.slug == slug else replace(article, folder=slug)

    def text(self, slug: str) -> str:
        """`index.md` as it is now, with a person's edits, however their editor saved it."""
        return decode((self.output / slug / "index.md").read_bytes())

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

    def put(self, slug: str, files: Mapping[str, bytes]) -> None:
        """Make the folder appear whole. One that is there already goes to the history."""
        folder = self.output / slug
        with self._draft(slug) as draft:
            draft.mkdir()
            for name, data in files.items():
                write_whole(draft / name, data)
            if folder.exists():
                folder.rename(self._next_version(slug))
            draft.rename(folder)
        self._index(slug)

    def update(self, article: Article, text: str, was: str) -> None:
        """Save a checked, approved or revised text in place, with a copy of the old version in the history.
        `was` is the text that the work began from. If a person has saved another since, nothing is changed."""
        slug, files = article.slug, pack(article, text)
        folder = self.output / slug
        if text == was:
            del files["index.md"]
        # Every byte is on the disk before the first file is replaced.
        with self._draft(slug) as old_version, ExitStack() as replacements:
            shutil.copytree(folder, old_version, symlinks=True)
            for name, data in files.items():
                replacements.enter_context(staged(folder / name, data))
            if self.text(slug) != was:
                raise EditedMeanwhile("index.md was edited in the meantime, and is left as it was saved; try again")
            old_version.rename(self._next_version(slug))
        self._index(slug)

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
        history = self.output / ".history" / slug
        history.mkdir(parents=True, exist_ok=True)
        return history / datetime.now(UTC).strftime("%Y%m%dT%H%M%S.%fZ")

    def entries(self) -> list[Entry]:
        """Every article and unfinished topic, newest first. An edited article counts as held for review."""
        stamps = dict(self.index.run("SELECT slug, stamp FROM articles"))
        written = set(self.slugs())
        for slug in written:
            if stamps.get(slug) != self._stamp(slug):
                self._index(slug)
        rows = self.index.run(
            "SELECT slug, topic, status, title, reasons, date, cost FROM articles ORDER BY date DESC, slug"
        )
        progress, entries = self.progress(), []
        for slug, topic, status, title, reasons, date, cost in rows:
            if slug not in written and status in ("ready", "needs-review"):
                continue  # its folder was deleted
            so_far = progress[slug].cost if slug in progress else None
            if slug not in written:
                cost = so_far
            elif cost is not None and so_far:
                cost += so_far  # a rewrite is under way
            entries.append(Entry(slug, topic, status, title, json.loads(reasons), cost, date))
        return entries

    def spent_on(self, slug: str) -> Usage:
        """All that the folder's article has cost. The index remembers the money when `article.json` is lost."""
        try:
            return sum(self.load(slug).usage.values(), Usage())
        except BadFile:
            rows = self.index.run("SELECT cost FROM articles WHERE slug = ? AND cost IS NOT NULL", slug)
            return Usage(cost=rows[0][0]) if rows else Usage()

    def progress(self) -> dict[str, Progress]:
        sql = "SELECT slug, sum(cost), count(reply) FROM calls WHERE slug LIKE ? GROUP BY slug"
        rows = self.database.run(sql, f"{self.prefix}%")
        return {key.removeprefix(self.prefix): Progress(*figures) for key, *figures in rows}

    def _stamp(self, slug: str) -> str:
        """Changes when either file does."""
        try:
            stats = [os.stat(f"{self.output}/{slug}/{name}") for name in ("index.md", "article.json")]  # noqa: PTH116
        except OSError as error:
            return f"no {Path(error.filename).name}"
        return " ".join(f"{stat.st_mtime_ns}:{stat.st_ctime_ns}:{stat.st_size}" for stat in stats)

    def _index(self, slug: str) -> None:
        from editor_agent.render.draft import plain

        stamp = self._stamp(slug)
        try:
            article = self.load(slug)
            reasons = article.reasons + ([EDITED] if text_hash(self.text(slug)) != article.text_hash else [])
        except (UsageError, OSError) as error:
            self._set(slug, topic=slug, status="needs-review", reasons=json.dumps([str(error)]), stamp=stamp)
            return
        status = "needs-review" if reasons else "ready"
        columns = _columns(article.assignment) | {"fingerprint": article.options}
        self._set(slug, **columns, status=status, title=plain(article.title.text), stamp=stamp,
                  reasons=json.dumps(reasons), failures=0, cost=article.cost, date=article.date)  # fmt: skip

    def note(self, assignment: Assignment, cause: str = "", failures: int = 0) -> None:
        """Record a topic that has no folder yet: pending, or failed for that cause."""
        status = "parked" if failures >= FAILURES_TO_PARK else "failed" if cause else "pending"
        now = datetime.now().astimezone().isoformat(timespec="seconds")
        self._set(assignment.slug, **_columns(assignment), status=status, title="", stamp="", date=now,
                  reasons=json.dumps([cause] if cause else []), failures=failures)  # fmt: skip

    def assignment(self, slug: str) -> Assignment:
        """What was asked for, whether or not it has been written."""
        for (stored,) in self.index.run("SELECT assignment FROM articles WHERE slug = ? AND series <> ''", slug):
            return Assignment(**json.loads(stored))
        raise UsageError(f"no topic is known as {slug!r}")

    def _set(self, slug: str, **columns: object) -> None:
        self.index.run(
            f"INSERT INTO articles (slug, {', '.join(columns)}) VALUES (?{', ?' * len(columns)}) ON CONFLICT (slug) "
            f"DO UPDATE SET {', '.join(f'{name} = excluded.{name}' for name in columns)}",
            slug,
            *columns.values(),
        )


def _columns(assignment: Assignment) -> dict[str, str]:
    return {
        "topic": assignment.topic,
        "series": assignment.series,
        "fingerprint": assignment.fingerprint,
        "assignment": json.dumps(vars(assignment)),
    }
