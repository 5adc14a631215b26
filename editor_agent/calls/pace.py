"""Finding the pace that an account allows, and sharing it among all threads, processes and machines.

Providers limit tokens a minute, requests a minute or requests in flight, and few say how far. One rule serves for all.
When a call is refused, only as many may be out at once as were out then. With each few answers a seat is added, and
ever faster, so a limit that has gone is soon left behind. Calls wait for a seat in the order in which their articles
began. A service that has refused nothing has no seats, and costs one look at the database."""

import os
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

from editor_agent.limits import MAX_RETRY_AFTER
from editor_agent.storage import paces
from editor_agent.storage.database import Database

ANSWERS_FOR_A_SEAT = 10  # so at a fixed limit, about one call in this many is refused
_TIMES_LONGER, _MOST_EXTRA = 8, 10  # after a repeated refusal, pause 8 times as long, but at most 10 s more
_POLL = 0.05  # seconds between two looks at what other processes are doing


class Gate:
    """This process's calls to one service."""

    def __init__(self, service: str) -> None:
        self._service, self._name = service, uuid.uuid4().hex
        self._sending = 0
        self._waiting: list[tuple[float, int]] = []  # each call's rank and thread
        self._is_paced = False
        self._changed = threading.Condition()

    @contextmanager
    def seat(self, database: Database, rank: float, raise_if_stopped: Callable[[], None]) -> Iterator[None]:
        """The lowest rank goes first."""
        self._is_paced = paces.of(database, self._service) is not None
        with self._changed:
            if self._is_paced:
                self._wait(database, rank, raise_if_stopped)
            self._sending += 1
        try:
            self._tell(database)
            yield
        finally:
            with self._changed:
                self._sending -= 1
                self._changed.notify_all()
            self._tell(database)

    def note_answer(self, database: Database) -> None:
        if self._is_paced:
            paces.note_answer(database, self._service)

    def note_refusal(self, database: Database, retry_after: float = 0) -> int:
        """For a call that still has its seat. Gives how often in a row the service has taken nothing at all: 0 while
        other calls are out, since it is then only at its limit.

        Waiting `retry_after` frees only enough allowance for this one call. So if the last refusal was recent, all
        calls wait longer. The allowance builds up meanwhile, and none of it is lost."""
        self._is_paced = True
        if retry_after > MAX_RETRY_AFTER:  # nobody waits that long: the call is given up
            retry_after = 0
        elif (pace := paces.of(database, self._service)) and pace.answers < ANSWERS_FOR_A_SEAT:
            retry_after = min(retry_after * _TIMES_LONGER, retry_after + _MOST_EXTRA)
        others = self._sending - 1 + self._tell(database).sending
        stalls = paces.note_refusal(database, self._service, others)
        self.pause(database, retry_after)
        return 0 if others else stalls

    def pause(self, database: Database, seconds: float) -> None:
        paces.pause(database, self._service, seconds)

    def _wait(self, database: Database, rank: float, raise_if_stopped: Callable[[], None]) -> None:
        """Only the first in line looks at the database."""
        self._waiting.append(place := (rank, threading.get_ident()))
        try:
            while not ((is_first := place == min(self._waiting)) and self._has_room(database, rank)):
                self._changed.wait(_POLL if is_first else 0.5)
                raise_if_stopped()
        except BaseException:
            self._waiting.remove(place)
            self._tell(database)
            raise
        else:
            self._waiting.remove(place)
        finally:
            self._changed.notify_all()

    def _has_room(self, database: Database, rank: float) -> bool:
        if not (pace := paces.of(database, self._service)):
            return True
        others = self._tell(database)
        taken = self._sending + others.sending + sum(other < rank for other in others.waiting)
        seats = pace.seats + (pace.answers // ANSWERS_FOR_A_SEAT) ** 2
        return taken < seats and time.time() >= pace.resume

    def _tell(self, database: Database) -> paces.Others:
        if not self._is_paced:
            return paces.Others(0, [])
        with self._changed:
            first = min(self._waiting)[0] if self._waiting else None
            return paces.tell(database, self._service, self._name, self._sending, first)


_making = threading.Lock()


def gate_of(service: str) -> Gate:
    with _making:
        return _gate(service, os.getpid())


@cache
def _gate(service: str, _process: int) -> Gate:
    """A forked process needs its own gate."""
    return Gate(service)
