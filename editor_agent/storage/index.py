"""What an output folder records of itself: a quick list of its articles, their baselines, and what they have cost.

It is also the only record of the topics that have no folder yet."""

import json
import uuid
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from editor_agent.article import Article
from editor_agent.assignment import Assignment
from editor_agent.limits import FAILURES_TO_PARK
from editor_agent.messages import from_stored, say, to_stored
from editor_agent.storage.database import Sqlite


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

    @property
    def is_written(self) -> bool:
        return self.status in ("ready", "needs-review")


@dataclass(frozen=True)
class Index:
    database: Sqlite

    def folder_id(self) -> str:
        """Tells this folder's work from that of other folders in a shared database."""
        self.database.run("INSERT INTO folder SELECT ? WHERE NOT EXISTS (SELECT 1 FROM folder)", uuid.uuid4().hex[:12])
        [(found,)] = self.database.run("SELECT id FROM folder")
        return str(found)

    def entries(self) -> list[Entry]:
        sql = "SELECT slug, topic, status, title, reasons, cost, date FROM articles ORDER BY date DESC, slug"
        return [
            Entry(slug, topic, status, title, list(map(from_stored, json.loads(reasons))), cost, date)
            for slug, topic, status, title, reasons, cost, date in self.database.run(sql)
        ]

    def stamps(self) -> dict[str, str]:
        """By slug, how the files stood when they were indexed. A topic with no folder has an empty one."""
        return dict(self.database.run("SELECT slug, stamp FROM articles"))

    def fingerprints(self) -> dict[str, str]:
        return dict(self.database.run("SELECT slug, fingerprint FROM articles WHERE fingerprint IS NOT NULL"))

    def assignments(self, unwritten: bool = False) -> dict[str, Assignment]:
        """What was asked for, by slug."""
        sql = "SELECT slug, assignment FROM articles WHERE assignment IS NOT NULL AND (stamp = '' OR NOT ?)"
        return {slug: Assignment(**json.loads(fields)) for slug, fields in self.database.run(sql, unwritten)}

    def has(self, slug: str) -> bool:
        return bool(self.database.run("SELECT 1 FROM articles WHERE slug = ?", slug))

    def cost(self, slug: str) -> float:
        rows = self.database.run("SELECT cost FROM articles WHERE slug = ? AND cost IS NOT NULL", slug)
        return float(rows[0][0]) if rows else 0

    def failures(self, assignment: Assignment) -> int:
        """How often the topic has failed with these options. With other options it gets a new chance."""
        sql = "SELECT failures FROM articles WHERE slug = ? AND fingerprint = ?"
        rows = self.database.run(sql, assignment.slug, assignment.fingerprint)
        return int(rows[0][0]) if rows else 0

    def other_editions(self, assignment: Assignment, most: int) -> list[str]:
        sql = "SELECT slug FROM articles WHERE series = ? AND slug <> ? ORDER BY date DESC LIMIT ?"
        return [slug for (slug,) in self.database.run(sql, assignment.series, assignment.slug, most)]

    def note(self, assignment: Assignment, cause: str = "", failures: int = 0) -> None:
        """Record a topic that has no folder yet. It is pending, or has failed if there is a `cause`."""
        status = "failed" if cause else "pending"
        self._set(
            assignment.slug,
            **_columns(assignment, assignment.fingerprint),
            status="parked" if failures >= FAILURES_TO_PARK else status,
            title="",
            stamp="",
            date=datetime.now().astimezone().isoformat(timespec="seconds"),
            reasons=_stored([cause] if cause else []),
            failures=failures,
            run="",
            stop="",
        )

    def note_stop(self, slug: str, cause: str) -> None:
        """A stopped run is no fault of the topic, so the topic stays pending."""
        sql = "UPDATE articles SET reasons = ? WHERE slug = ? AND status = 'pending'"
        self.database.run(sql, _stored([say("run-stopped", cause=cause)]), slug)

    def record(self, article: Article, title: str, reasons: list[str], stamp: str) -> None:
        self._set(
            article.slug,
            **_columns(article.assignment, article.options),
            status="needs-review" if reasons else "ready",
            title=title,
            stamp=stamp,
            date=article.date,
            reasons=_stored(reasons),
            failures=0,
            cost=article.cost,
        )

    def record_unreadable(self, slug: str, cause: str, stamp: str) -> None:
        self._set(slug, topic=slug, status="needs-review", reasons=_stored([cause]), stamp=stamp)

    def delete(self, slug: str) -> None:
        self.database.run("DELETE FROM articles WHERE slug = ?", slug)

    def delete_if_pending(self, slug: str) -> None:
        self.database.run("DELETE FROM articles WHERE slug = ? AND status = 'pending'", slug)

    def baseline(self, slug: str) -> str | None:
        """The article's text before any outside edit that has yet to be approved. The history cannot tell this,
        because it gets a version only when the program replaces one."""
        rows = self.database.run("SELECT text FROM baselines WHERE slug = ?", slug)
        return str(rows[0][0]) if rows else None

    def keep_baseline(self, slug: str, text: str) -> None:
        self.database.run("INSERT OR REPLACE INTO baselines VALUES (?, ?)", slug, text)

    def delete_baseline(self, slug: str) -> None:
        self.database.run("DELETE FROM baselines WHERE slug = ?", slug)

    def bill(self, article: Article) -> None:
        """A bill outlives its article. It is kept by topic and date, so a copied or renamed folder counts once."""
        topic, date = article.assignment.slug, article.date
        if "earlier" in article.usage:  # it carries the cost of the version that it replaced
            self.database.run(
                """UPDATE bills SET date = ?
                   WHERE topic = ? AND date = (SELECT max(date) FROM bills WHERE topic = ? AND date <= ?)""",
                *(date, topic, topic, date),
            )
        priced = sum(used.cost or 0 for used in article.usage.values())
        self.database.run(
            """INSERT INTO bills VALUES (?, ?, ?)
               ON CONFLICT (topic, date) DO UPDATE SET cost = max(cost, excluded.cost)""",
            *(topic, date, priced),
        )

    def is_billed(self, topic: str, date: str) -> bool:
        return bool(self.database.run("SELECT 1 FROM bills WHERE topic = ? AND date = ?", topic, date))

    def bill_given_up(self, topic: str, cost: float) -> None:
        """For paid work that will be in no article."""
        self.database.run("INSERT INTO given_up VALUES (?, ?)", topic, cost)

    def total_billed(self) -> float:
        [(cost,)] = self.database.run("SELECT (SELECT total(cost) FROM bills) + (SELECT total(cost) FROM given_up)")
        return float(cost)

    def _set(self, slug: str, **columns: object) -> None:
        places = ", ".join("?" for _ in columns)
        updates = ", ".join(f"{name} = excluded.{name}" for name in columns)
        self.database.run(
            f"""INSERT INTO articles (slug, {", ".join(columns)}) VALUES (?, {places})
                ON CONFLICT (slug) DO UPDATE SET {updates}""",
            *(slug, *columns.values()),
        )


def _stored(reasons: list[str]) -> str:
    return json.dumps(list(map(to_stored, reasons)))


def _columns(assignment: Assignment, fingerprint: str) -> dict[str, str]:
    return {
        "topic": assignment.topic,
        "series": assignment.series,
        "fingerprint": fingerprint,
        "assignment": json.dumps(vars(assignment)),
    }
