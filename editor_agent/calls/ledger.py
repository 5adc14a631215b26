"""The one way out to a paid service. It retries, keeps to the limits, and writes down each reply with its cost,
so that a step that runs again after a crash gets its finished calls back for nothing."""

import json
import math
import random
import time
from collections import Counter
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from editor_agent.article import Usage
from editor_agent.assignment import digest
from editor_agent.calls.call import Call
from editor_agent.calls.in_flight import IN_FLIGHT
from editor_agent.calls.pace import gate_of
from editor_agent.calls.run_limits import Limits
from editor_agent.errors import (
    ArticleError,
    BadReply,
    BudgetSpent,
    DeadlineMissed,
    EditorError,
    Outage,
    RunStopped,
    Throttled,
    TransientError,
)
from editor_agent.limits import MAX_CALLS, MAX_RETRY_AFTER, MAX_TOKENS
from editor_agent.messages import say
from editor_agent.progress import Reporter
from editor_agent.settings import Settings
from editor_agent.storage import replies

T = TypeVar("T")

FIRST_BACKOFF = 0.5
MAX_BACKOFF = 15
FEW_ATTEMPTS = 3


@dataclass
class Ledger:
    """The calls of one article."""

    key: str  # the name that its progress is kept under
    settings: Settings
    limits: Limits
    report: Reporter
    words: int = 0
    patient: bool = True
    _begun: float = field(default_factory=time.time)
    _spent: list[Usage] = field(default_factory=list)
    _slowed_by: set[str] = field(default_factory=set)

    def pay(self, call: Call[T]) -> T:
        request = digest(call.service, call.request)
        for reply in replies.find(self.limits.database, self.key, request):
            with suppress(TransientError, ValueError, TypeError, AttributeError):  # damaged, or from before an upgrade
                return call.accept(json.loads(reply))
        try:
            return self._persist(call, request)
        except EditorError as error:
            error.args = (self.settings.redact(str(error)),)
            if isinstance(error, RunStopped) and not isinstance(error, BudgetSpent) and not call.optional:
                self.limits.halt(error)
            raise error from None

    def _persist(self, call: Call[T], request: str) -> T:
        failures: Counter[type[TransientError]] = Counter()
        complaint = ""
        while True:
            pause = 0.0
            with gate_of(call.service).seat(self.limits.database, self._begun, partial(self._keep_waiting, call)):
                try:
                    return self._attempt(call, request, complaint)
                except Throttled as error:
                    self._slow_down(call, error)
                except TransientError as error:
                    failures[type(error)] += 1
                    self._give_up_if_due(call, error, failures[type(error)], failures.total())
                    if isinstance(error, BadReply):
                        complaint = str(error)
                    else:
                        pause = self._pause_after(error, failures.total())
            self.limits.sleep(pause)

    def _slow_down(self, call: Call[T], error: Throttled) -> None:
        """The pause is for every call to that service, and this one keeps its place in the line."""
        gate, database = gate_of(call.service), self.limits.database
        stalls = gate.note_refusal(database, error.retry_after or 0)
        self._give_up_if_due(call, error, stalls, max(1, stalls))
        if stalls:
            gate.pause(database, self._pause_after(error, stalls))
        else:
            self._keep_waiting(call)

    def _keep_waiting(self, call: Call[T]) -> None:
        """Each article that has to wait says why, once. Raises if the run has stopped."""
        if call.service not in self._slowed_by:
            self._slowed_by.add(call.service)
            self.report("notice", say("slowed", service=call.service))
        self.limits.sleep()

    def _give_up_if_due(self, call: Call[T], error: TransientError, of_its_kind: int, attempts: int) -> None:
        is_hurried = (call.optional or not self.patient) and attempts >= FEW_ATTEMPTS
        is_hurried = is_hurried or (call.once and isinstance(error, BadReply))
        if not is_hurried and of_its_kind < error.attempts and (error.retry_after or 0) <= MAX_RETRY_AFTER:
            return
        cause = say("gave-up", stage=call.stage, cause=error, count=attempts)
        if isinstance(error, BadReply):
            raise ArticleError(cause) from None
        raise Outage(
            say("service-down", cause=cause, choice=call.choice) if call.choice else cause, call.stage
        ) from None

    def _pause_after(self, error: TransientError, attempts: int) -> float:
        backoff: float = min(FIRST_BACKOFF * 2 ** (attempts - 1), MAX_BACKOFF)
        pause = error.retry_after or backoff * random.uniform(0.5, 1)
        self.report("retry", self.settings.redact(say("trying-again", cause=error, seconds=math.ceil(pause))))
        return pause

    def _attempt(self, call: Call[T], request: str, complaint: str) -> T:
        self._check_ceiling()
        with ExitStack() as until_saved:
            with self.limits.reserving(call.worst_cost, self.settings.model_timeout) as reserve:
                worst, reserve.cost = reserve.cost, 0
                self.limits.wait_turn(call.service, call.rate)
                self.limits.sleep(0)
                until_saved.enter_context(IN_FLIGHT.call())
                started = time.time()
                try:
                    reply, usage = call.send(complaint)
                except DeadlineMissed:
                    reserve.cost = worst  # the service may still finish it, and bill it
                    raise
                reserve.cost = worst if usage.cost is None else usage.cost
            kept = None
            try:
                result = call.accept(reply)
                kept = json.dumps(reply)
            finally:
                self._record(call, request, kept, usage, started)
        if call.keep and result:  # a search that found nothing must be tried again when its topic is
            replies.share(self.limits.database, request, kept, call.keep)
        return result

    def _check_ceiling(self) -> None:
        scale = max(1, self.words / 1500)
        tokens = sum(usage.input_tokens - usage.cached_tokens + usage.output_tokens for usage in self._spent)
        if len(self._spent) >= MAX_CALLS * scale or tokens >= MAX_TOKENS * scale:
            raise ArticleError(say("ceiling-reached", calls=len(self._spent), tokens=f"{tokens:,}"))

    def _record(self, call: Call[T], request: str, reply: str | None, usage: Usage, started: float) -> None:
        replies.record(self.limits.database, self.key, request, call.stage, reply, usage, started)
        gate_of(call.service).note_answer(self.limits.database)
        if call.has_ceiling:
            self._spent.append(usage)
        self.report("usage", call.stage, tokens=usage.tokens, cost=usage.cost)

    def usage(self) -> dict[str, Usage]:
        return replies.usage(self.limits.database, self.key)

    def close(self) -> None:
        replies.delete(self.limits.database, self.key)
