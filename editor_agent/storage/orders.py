"""A batch's orders to its workers, and what they need to know of Procrastinate's tables. PostgreSQL only."""

from editor_agent.storage.postgres import Postgres

_HAS_JOB = "EXISTS (SELECT 1 FROM procrastinate_jobs WHERE lock = key AND status IN ('todo', 'doing'))"


def set_up_queue(database: Postgres, schema: str) -> None:
    with database.setting_up() as connection:
        if connection.execute("SELECT to_regclass('procrastinate_jobs')").fetchone() == (None,):
            connection.execute(schema)


def place(database: Postgres, key: str, run: str) -> None:
    """An order that a killed run left is taken over."""
    database.run(
        """INSERT INTO orders (key, run) VALUES (?, ?)
           ON CONFLICT (key) DO UPDATE SET run = excluded.run, holder = NULL, answer = NULL""",
        *(key, run),
    )


def look_up(database: Postgres, key: str, run: str) -> tuple[str | None, bool] | None:
    """The order's answer, and whether it has a job in the queue. None if another run has taken the order over."""
    rows = database.run(f"SELECT answer, {_HAS_JOB} FROM orders WHERE key = ? AND run = ?", key, run)
    return rows[0] if rows else None


def under_way(database: Postgres, run: str) -> set[str]:
    return {
        key for (key,) in database.run(f"SELECT key FROM orders WHERE run = ? AND answer IS NULL AND {_HAS_JOB}", run)
    }


def withdraw(database: Postgres, key: str, run: str) -> None:
    database.run("DELETE FROM orders WHERE key = ? AND run = ?", key, run)


def withdraw_all(database: Postgres, run: str) -> None:
    database.run("DELETE FROM orders WHERE run = ?", run)


def claim(database: Postgres, key: str, run: str, holder: str) -> bool:
    sql = "UPDATE orders SET holder = ? WHERE key = ? AND run = ? AND answer IS NULL RETURNING 1"
    return bool(database.run(sql, holder, key, run))


def answer(database: Postgres, key: str, holder: str, text: str) -> None:
    database.run("UPDATE orders SET answer = ? WHERE key = ? AND holder = ?", text, key, holder)


def still_wanted(database: Postgres, holders: list[str]) -> set[str]:
    return {holder for (holder,) in database.run("SELECT holder FROM orders WHERE holder = ANY(?)", holders)}


def has_seen_a_worker(database: Postgres, seconds: float) -> bool:
    sql = "SELECT 1 FROM procrastinate_workers WHERE last_heartbeat > now() - make_interval(secs => ?) LIMIT 1"
    return bool(database.run(sql, seconds))


def has_been_up(database: Postgres, seconds: float) -> bool:
    [(answer,)] = database.run("SELECT pg_postmaster_start_time() < now() - make_interval(secs => ?)", seconds)
    return bool(answer)
