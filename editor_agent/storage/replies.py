"""Paid calls: their replies, for replay, and their usage, for the bill. `key` comes from `Workspace.key`."""

import time
from dataclasses import dataclass
from itertools import groupby

from editor_agent.article import Usage
from editor_agent.storage.database import Database


@dataclass(frozen=True)
class Progress:
    """The paid calls of an article that is not saved yet."""

    cost: float | None
    replies: int


def find(database: Database, key: str, request: str) -> list[str]:
    """The article's own replies to that request, and any that another article has shared."""
    rows = database.run(
        """SELECT reply FROM calls WHERE slug = ? AND request = ? AND reply IS NOT NULL
           UNION ALL SELECT reply FROM shared WHERE request = ? AND expires > ?""",
        *(key, request, request, time.time()),
    )
    return [reply for (reply,) in rows]


def record(
    database: Database, key: str, request: str, stage: str, reply: str | None, usage: Usage, started: float
) -> None:
    database.run(
        "INSERT INTO calls VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        *(key, request, stage, reply),
        *(usage.input_tokens, usage.cached_tokens, usage.output_tokens, usage.cost, started, time.time()),
    )


def share(database: Database, request: str, reply: str, seconds: float) -> None:
    now = time.time()
    database.run("DELETE FROM shared WHERE expires < ?", now)
    database.run("INSERT INTO shared VALUES (?, ?, ?) ON CONFLICT DO NOTHING", request, reply, now + seconds)


def stages_paid(database: Database, key: str) -> set[str]:
    return {stage for (stage,) in database.run("SELECT DISTINCT stage FROM calls WHERE slug = ?", key)}


def usage(database: Database, key: str) -> dict[str, Usage]:
    """By stage, over every run that worked on the article. Calls made at once count their time once."""
    rows = database.run(
        """SELECT stage, started, ended, input_tokens, cached_tokens, output_tokens, cost FROM calls
           WHERE slug = ? ORDER BY stage, started""",
        key,
    )
    stages = []
    for stage, group in groupby(rows, lambda row: row[0]):
        calls = list(group)
        total, busy_until = Usage(), 0.0
        for _, started, ended, tokens_in, cached, tokens_out, cost in calls:
            seconds = max(0, ended - max(started, busy_until))
            total += Usage(1, tokens_in, cached, tokens_out, cost, seconds)
            busy_until = max(busy_until, ended)
        first_started = calls[0][1]
        stages.append((first_started, stage, total))
    return {stage: total for _, stage, total in sorted(stages)}


def progress(database: Database, prefix: str) -> dict[str, Progress]:
    """By slug, for the folder whose keys have that prefix."""
    rows = database.run("SELECT slug, sum(cost), count(reply) FROM calls WHERE slug LIKE ? GROUP BY slug", f"{prefix}%")
    return {key.removeprefix(prefix): Progress(cost, count) for key, cost, count in rows}


def keep_only_the_bill(database: Database, key: str) -> None:
    database.run("UPDATE calls SET reply = NULL WHERE slug = ?", key)


def charge_to(database: Database, key: str, other: str) -> None:
    """Move the calls to the bill of the article whose key is `other`."""
    database.run("UPDATE calls SET slug = ?, reply = NULL WHERE slug = ?", other, key)


def delete_free(database: Database, key: str) -> None:
    database.run("DELETE FROM calls WHERE slug = ? AND cost = 0", key)


def delete(database: Database, key: str) -> None:
    database.run("DELETE FROM calls WHERE slug = ?", key)
