"""A list of assignments, written several at a time within the run's limits."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from functools import partial

from editor_agent.assignment import Assignment
from editor_agent.calls.run_limits import Limits
from editor_agent.calls.threads import start
from editor_agent.errors import BudgetSpent, RunStopped, UsageError
from editor_agent.limits import OUTAGES_TO_STOP
from editor_agent.messages import say
from editor_agent.runs.attempt import Outcome, attempt
from editor_agent.runs.backlog import Backlog, close_forced, sort_out, take_back
from editor_agent.runs.requirements import estimate, vet
from editor_agent.runs.workspace import Workspace
from editor_agent.storage import stops, unfinished

_EDITION_FORMS = {"day": "%Y-%m-%d", "week": "%G-W%V"}

Attempt = Callable[[Workspace, Assignment, Limits, bool], Outcome]
Quote = Callable[[Assignment], float]


@dataclass(frozen=True)
class Batch:
    outcomes: list[Outcome]  # in the list's order
    stop: Exception | None  # why the run ended early

    @property
    def ok(self) -> bool:
        return not self.stop and all(outcome.result != "failed" for outcome in self.outcomes)


def edition_options(every: str | None, recent: str | None) -> dict[str, str | None]:
    """The keywords of `assign` that make today's edition of a standing topic."""
    if every not in (None, "day", "week"):
        raise UsageError(say("every-unknown", given=repr(every)))
    edition = date.today().strftime(_EDITION_FORMS[every]) if every else ""
    return {"edition": edition, "recent": recent or every}


def run_batch(
    workspace: Workspace,
    assignments: list[Assignment],
    *,
    concurrency: int = 8,
    budget: float | None = None,
    limit: int | None = None,
    force: bool = False,
    how: Attempt = attempt,
    quote: Quote | None = None,
    limits: Limits | None = None,
) -> Batch:
    """When `how` has the articles written elsewhere, with other settings, `quote` says what each may cost there.
    A caller that passes its own `limits` can halt the run."""
    settings = workspace.settings
    if concurrency < 1 or (limit is not None and limit < 1) or (budget is not None and not budget > 0):
        raise UsageError(say("limits-not-positive"))
    if quote is None:
        vet(settings, assignments, bool(budget))
        quote, concurrency = partial(estimate, settings), 1 if settings.embedded else concurrency
    backlog = sort_out(workspace, assignments, force, limit)
    workspace.report("stage", "batch", articles=len(backlog.due))
    terms = limits or Limits(workspace.outputs.database)
    run = _Run(workspace, backlog, terms, lambda each: how(workspace, each, terms, force), quote, concurrency)
    with stops.taken_on(workspace.outputs, [each.slug for each in backlog.due]), terms.funded(budget):
        run.work_through()
        run.note_the_rest()
    written = any(outcome.result == "written" for outcome in backlog.outcomes.values())
    if isinstance(run.stop, UsageError) and not written:
        take_back(workspace, backlog)
    if force and not run.stop and not limit:
        close_forced(workspace, backlog)
    return Batch(list(backlog.outcomes.values()), run.stop)


@dataclass
class _Run:
    workspace: Workspace
    backlog: Backlog
    limits: Limits
    attempt: Callable[[Assignment], Outcome]
    quote: Quote
    concurrency: int
    stop: Exception | None = None
    outages: int = 0
    running: dict[Future[Outcome], Assignment] = field(default_factory=dict)

    def work_through(self) -> None:
        waiting = deque(self.backlog.due)
        try:
            while self.running or (waiting and not self.stop):
                self._start_more(waiting)
                for future in wait(self.running, 1, FIRST_COMPLETED).done:  # the timeout lets Ctrl-C through on Windows
                    self._collect(future, more_to_come=bool(waiting))
        except BaseException:
            self.limits.halt(RunStopped(say("interrupted")))
            for assignment in self.running.values():  # the process is about to end, and they are not to blame
                unfinished.clear_crashes(self.limits.database, self.workspace.key(assignment.slug))
            raise

    def note_the_rest(self) -> None:
        """Record why the run stopped, on each topic that is unwritten through no fault of its own."""
        if not self.stop:
            return
        outcomes = [self.backlog.outcomes[each.slug] for each in self.backlog.due]
        left = [outcome.slug for outcome in outcomes if outcome.result == "pending" or outcome.outage]
        with suppress(RunStopped):  # the cause may be a full disk
            stops.note(self.workspace.outputs, left, self.workspace.settings.redact(str(self.stop)))

    def _start_more(self, waiting: deque[Assignment]) -> None:
        """An article starts only if the money would finish it and all that are under way. The first always starts,
        so that even a small budget makes progress."""
        while waiting and not self.stop and len(self.running) < self.concurrency:
            if self.running and waiting[0].slug in self.backlog.suspects:
                return
            if self.limits.budget:
                try:
                    needed = sum(map(self.quote, [waiting[0], *self.running.values()]))
                except UsageError as refusal:
                    self.stop = refusal
                    return
                is_first = len(waiting) == len(self.backlog.due)
                if not is_first and self.limits.unspent() < needed:
                    if not self.running:
                        self.stop = BudgetSpent(say("budget-too-small"))
                    return
            assignment = waiting.popleft()
            self.running[start("articles", self.attempt, assignment)] = assignment

    def _collect(self, future: Future[Outcome], more_to_come: bool) -> None:
        slug = self.running.pop(future).slug
        try:
            outcome = self.backlog.outcomes[slug] = future.result()
        except (RunStopped, UsageError) as error:
            self.stop = self.stop or self.limits.stop or error
            with suppress(RunStopped):  # the cause may be a full disk
                self.workspace.outputs.index.note_stop(slug, self.workspace.settings.redact(str(self.stop)))
            if not isinstance(error, BudgetSpent):
                self.limits.halt(RunStopped(str(error)))
            return
        self.outages = self.outages + 1 if outcome.outage else 0
        if self.outages >= OUTAGES_TO_STOP and more_to_come:
            self.stop = self.stop or RunStopped(say("outages", cause=outcome.reasons[0]))
