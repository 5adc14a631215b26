"""Budgets and rate limits. Each change is one statement, so they hold across processes and machines."""

import time

from editor_agent.storage.database import Database

_ABANDONED = 30 * 86_400  # seconds, after which the budget of a killed run is cleared away
_MOVE = "UPDATE budgets SET free = free - ?, held = held + ?, seen = ? WHERE run = ?"


def next_turn(database: Database, service: str, seats: int, window: float) -> float:
    """When a request may go out. Seats are dealt in turn, and each is taken once a window."""
    [(ticket,)] = database.run(
        "INSERT INTO turns VALUES (?, -1, 0) ON CONFLICT (service, seat) DO UPDATE SET at = turns.at + 1 RETURNING at",
        service,
    )
    [(at,)] = database.run(
        """INSERT INTO turns VALUES (?, ?, ?) ON CONFLICT (service, seat) DO UPDATE
           SET at = CASE WHEN turns.at + ? > excluded.at THEN turns.at + ? ELSE excluded.at END RETURNING at""",
        *(service, int(ticket) % seats, time.time(), window, window),
    )
    return float(at)


def open_budget(database: Database, run: str, dollars: float) -> None:
    database.run("DELETE FROM budgets WHERE seen < ?", time.time() - _ABANDONED)
    database.run("INSERT INTO budgets VALUES (?, ?, 0, ?)", run, dollars, time.time())


def close_budget(database: Database, run: str) -> None:
    database.run("DELETE FROM budgets WHERE run = ?", run)


def unspent(database: Database, run: str) -> float:
    rows = database.run("SELECT free + held FROM budgets WHERE run = ?", run)
    return float(rows[0][0]) if rows else 0


def set_aside(database: Database, run: str, dollars: float) -> bool:
    """Hold that much of the budget for a call. Gives False if too little is free."""
    return bool(database.run(f"{_MOVE} AND free >= ? RETURNING 1", dollars, dollars, time.time(), run, dollars))


def may_come_free(database: Database, run: str, dollars: float, patience: float) -> bool:
    """What a dead worker set aside never comes back, so the budget must have moved within `patience` seconds."""
    sql = "SELECT 1 FROM budgets WHERE run = ? AND free + held >= ? AND seen > ?"
    return bool(database.run(sql, run, dollars, time.time() - patience))


def settle(database: Database, run: str, set_aside: float, spent: float) -> None:
    database.run(_MOVE, spent - set_aside, -set_aside, time.time(), run)
