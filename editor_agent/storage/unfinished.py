"""What is known of articles that are under way. `key` is from `Workspace.key`, `prefix` from `OutputFolder`."""

from editor_agent.storage.database import Database


def has_fingerprint(database: Database, key: str, fingerprint: str) -> bool:
    """Whether its checkpoints were made with these options and sources."""
    return bool(database.run("SELECT 1 FROM unfinished WHERE slug = ? AND fingerprint = ?", key, fingerprint))


def set_fingerprint(database: Database, key: str, fingerprint: str) -> None:
    database.run("UPDATE unfinished SET fingerprint = ? WHERE slug = ?", fingerprint, key)


def forced(database: Database) -> set[str]:
    """The keys that a --force has yet to write again."""
    return {key for (key,) in database.run("SELECT slug FROM unfinished WHERE forced = 1")}


def force(database: Database, keys: list[str]) -> None:
    """All are marked in one statement. After a crash between two, the next run would force only the first part."""
    if keys:
        rows = ", ".join(["(?, 1)"] * len(keys))
        sql = f"INSERT INTO unfinished (slug, forced) VALUES {rows} ON CONFLICT (slug) DO UPDATE SET forced = 1"
        database.run(sql, *keys)


def unforce(database: Database, key: str) -> None:
    database.run("UPDATE unfinished SET forced = 0 WHERE slug = ?", key)


def count_crash(database: Database, key: str) -> None:
    """A crash is counted before the work begins, and the count is cleared if the process survives."""
    database.run(
        """INSERT INTO unfinished (slug, crashes) VALUES (?, 1)
           ON CONFLICT (slug) DO UPDATE SET crashes = unfinished.crashes + 1""",
        key,
    )


def clear_crashes(database: Database, key: str) -> None:
    database.run("UPDATE unfinished SET crashes = 0 WHERE slug = ?", key)


def crashes(database: Database, key: str) -> int:
    rows = database.run("SELECT crashes FROM unfinished WHERE slug = ?", key)
    return int(rows[0][0]) if rows else 0


def crashed(database: Database, prefix: str, at_least: int) -> dict[str, int]:
    """The number of crashes, by slug."""
    rows = database.run(
        "SELECT slug, crashes FROM unfinished WHERE crashes >= ? AND slug LIKE ?", at_least, f"{prefix}%"
    )
    return {key.removeprefix(prefix): count for key, count in rows}


def set_saved_date(database: Database, key: str, date: str) -> None:
    """If the process dies before the row goes, this tells the next run that the progress is a saved article's."""
    database.run("UPDATE unfinished SET saved_date = ? WHERE slug = ?", date, key)


def saved_dates(database: Database, prefix: str) -> dict[str, str]:
    """The dates from `set_saved_date`, by slug."""
    rows = database.run("SELECT slug, saved_date FROM unfinished WHERE saved_date <> '' AND slug LIKE ?", f"{prefix}%")
    return {key.removeprefix(prefix): date for key, date in rows}


def delete(database: Database, key: str) -> None:
    database.run("DELETE FROM unfinished WHERE slug = ?", key)
