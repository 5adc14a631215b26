"""What an output folder's articles and topics have cost. It is remembered after they have gone."""

from editor_agent.article import Article
from editor_agent.storage.database import Sqlite


def record(database: Sqlite, article: Article) -> None:
    """An article is known by its topic and date, so a folder that is copied, renamed or put back counts once."""
    topic, date = article.assignment.slug, article.date
    if "earlier" in article.usage:  # it carries the cost of the version that it replaced
        database.run(
            """UPDATE bills SET date = ?
               WHERE topic = ? AND date = (SELECT max(date) FROM bills WHERE topic = ? AND date <= ?)""",
            *(date, topic, topic, date),
        )
    priced = sum(used.cost or 0 for used in article.usage.values())
    sql = "INSERT INTO bills VALUES (?, ?, ?) ON CONFLICT (topic, date) DO UPDATE SET cost = max(cost, excluded.cost)"
    database.run(sql, topic, date, priced)


def has(database: Sqlite, topic: str, date: str) -> bool:
    return bool(database.run("SELECT 1 FROM bills WHERE topic = ? AND date = ?", topic, date))


def give_up(database: Sqlite, topic: str, cost: float) -> None:
    """For paid work that will be in no article."""
    database.run("INSERT INTO given_up VALUES (?, ?)", topic, cost)


def total(database: Sqlite) -> float:
    [(cost,)] = database.run("SELECT (SELECT total(cost) FROM bills) + (SELECT total(cost) FROM given_up)")
    return float(cost)
