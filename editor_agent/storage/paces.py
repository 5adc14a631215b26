"""The pace that each service was found to allow, and what each process is sending to it."""

import time
from dataclasses import dataclass

from editor_agent.storage.database import Database

_FORGOTTEN = 300  # seconds without a refusal, after which a service is taken to have no limit
_SILENT = 15  # seconds after which a process is taken to have died


@dataclass(frozen=True)
class Pace:
    seats: int  # calls that were out when the last one was refused, and at least one
    answers: int  # since then
    resume: float  # no call goes out before this time


@dataclass(frozen=True)
class Others:
    """The other processes that use the service."""

    sending: int
    waiting: list[float]  # the rank of the first waiting call in each process


def of(database: Database, service: str) -> Pace | None:
    sql = "SELECT seats, answers, resume FROM paces WHERE service = ? AND refused > ?"
    rows = database.run(sql, service, time.time() - _FORGOTTEN)
    return Pace(*rows[0]) if rows else None


def note_answer(database: Database, service: str) -> None:
    database.run("UPDATE paces SET answers = answers + 1, stalls = 0 WHERE service = ?", service)


def note_refusal(database: Database, service: str, sending: int) -> int:
    """`sending` other calls are out. Gives the number of refusals since the last answer with no other call out."""
    now = time.time()
    database.run("DELETE FROM paces WHERE refused < ?", now - _FORGOTTEN)
    [(stalls,)] = database.run(
        """INSERT INTO paces VALUES (?, ?, 0, ?, 0, ?) ON CONFLICT (service) DO UPDATE
           SET seats = excluded.seats, answers = 0, stalls = paces.stalls + excluded.stalls, refused = excluded.refused
           RETURNING stalls""",
        *(service, max(1, sending), int(not sending), now),
    )
    return int(stalls)


def pause(database: Database, service: str, seconds: float) -> None:
    until = time.time() + seconds
    database.run("UPDATE paces SET resume = ? WHERE service = ? AND resume < ?", until, service, until)


def tell(database: Database, service: str, process: str, sending: int, waiting: float | None) -> Others:
    """Say what this process is doing, and hear what the others are."""
    now = time.time()
    if sending or waiting is not None:
        database.run(
            """INSERT INTO senders VALUES (?, ?, ?, ?, ?) ON CONFLICT (service, process) DO UPDATE
               SET sending = excluded.sending, waiting = excluded.waiting, seen = excluded.seen""",
            *(service, process, sending, waiting, now),
        )
    else:
        database.run(
            "DELETE FROM senders WHERE (service = ? AND process = ?) OR seen < ?", service, process, now - _SILENT
        )
    sql = "SELECT sending, waiting FROM senders WHERE service = ? AND process <> ? AND seen > ?"
    rows = database.run(sql, service, process, now - _SILENT)
    return Others(sum(sending for sending, _ in rows), [rank for _, rank in rows if rank is not None])
