"""What holds over a whole run, across threads, processes and machines: the budget, rate limits and the stop."""

import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from editor_agent.calls.call import Rate
from editor_agent.errors import BudgetSpent, RunStopped
from editor_agent.messages import say
from editor_agent.storage import allowances
from editor_agent.storage.database import Database

_MARGIN = 1.05  # for requests that take unequal time on the way


@dataclass
class Reserve:
    """Money set aside for a call. All of it counts as spent until the call's real cost is known."""

    cost: float


@dataclass
class Limits:
    database: Database
    budget: str = ""  # the row of the run's budget, if it has one
    stop: RunStopped | None = None
    _stopped: threading.Event = field(default_factory=threading.Event)

    def halt(self, error: RunStopped) -> None:
        self.stop = self.stop or error
        self._stopped.set()

    def sleep(self, seconds: float = 0) -> None:
        """Raises as soon as the run has stopped."""
        if self._stopped.wait(max(0, seconds)):
            raise RunStopped(str(self.stop))

    def wait_turn(self, service: str, rate: Rate | None) -> None:
        if rate is None:
            return
        at = allowances.next_turn(self.database, service, rate.requests, _MARGIN * rate.seconds)
        self.sleep(at - time.time())

    @contextmanager
    def funded(self, dollars: float | None) -> Iterator[None]:
        """Give the run a budget while it lasts."""
        if dollars is not None:
            self.budget = uuid.uuid4().hex
            allowances.open_budget(self.database, self.budget, dollars)
        try:
            yield
        finally:
            allowances.close_budget(self.database, self.budget)

    def unspent(self) -> float:
        return allowances.unspent(self.database, self.budget)

    @contextmanager
    def reserving(self, worst_cost: Callable[[], float], patience: float) -> Iterator[Reserve]:
        """Set a call's worst case aside. If it does not fit, wait for calls in flight, which mostly cost less."""
        if not self.budget:
            yield Reserve(0)
            return
        reserve = Reserve(worst := worst_cost())
        while not allowances.set_aside(self.database, self.budget, worst):
            if not allowances.may_come_free(self.database, self.budget, worst, patience):
                raise BudgetSpent(say("budget-spent"))
            self.sleep(0.05)
        try:
            yield reserve
        finally:
            allowances.settle(self.database, self.budget, worst, reserve.cost)
