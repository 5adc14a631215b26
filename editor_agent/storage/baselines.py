"""Each article's text as it was before any edit from outside that has yet to be approved.

The history cannot tell this: it gets a version only when the program replaces one.
"""

from editor_agent.storage.database import Sqlite


def find(database: Sqlite, slug: str) -> str | None:
    rows = database.run("SELECT text FROM baselines WHERE slug = ?", slug)
    return str(rows[0][0]) if rows else None


def keep(database: Sqlite, slug: str, text: str) -> None:
    database.run("INSERT OR REPLACE INTO baselines VALUES (?, ?)", slug, text)


def delete(database: Sqlite, slug: str) -> None:
    database.run("DELETE FROM baselines WHERE slug = ?", slug)
