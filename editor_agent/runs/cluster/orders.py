"""A batch whose articles are written by workers: the same loop, with an order in place of the writing."""

import base64
import re
import threading
import time
import uuid
from functools import partial
from typing import Any

from procrastinate import App, SyncPsycopgConnector
from procrastinate.exceptions import ConnectorException

from editor_agent.assignment import Assignment
from editor_agent.calls.run_limits import Limits
from editor_agent.errors import RunStopped
from editor_agent.messages import say
from editor_agent.runs.attempt import attempt
from editor_agent.runs.batch import Batch, run_batch
from editor_agent.runs.cluster.jobs import QUEUE, STALLED, TASK, open_queue, refuse_local_sources, result_of
from editor_agent.runs.workspace import Workspace
from editor_agent.storage import orders
from editor_agent.storage.postgres import patient

POLL = 0.2
WAIT_FOR_WORKERS = 300
_FILE = re.compile(r"[\w-]+\.(?:md|json|png)")  # whatever a worker says, nothing is written outside the folder


def run_queued(workspace: Workspace, assignments: list[Assignment], *, concurrency: int = 128, **terms: Any) -> Batch:
    """`concurrency` is the number of orders that are out at once; the other terms are those of `run_batch`."""
    for assignment in assignments:
        refuse_local_sources(assignment)
    client = _Orders(workspace)
    how = partial(attempt, produce=client.write)
    try:
        return run_batch(workspace, assignments, concurrency=concurrency, how=how, quote=client.quote, **terms)
    finally:
        client.withdraw()


class _Orders:
    def __init__(self, workspace: Workspace) -> None:
        self._database, self._run = open_queue(workspace.outputs), uuid.uuid4().hex
        self._app = App(connector=SyncPsycopgConnector()).open(self._database.pool)
        self._report = workspace.report
        self._quotes: dict[object, float] = {}
        self._lock = threading.Lock()
        self._under_way: set[str] = set()
        self._looked = 0.0
        self._alone_since: float | None = None

    def write(
        self, workspace: Workspace, assignment: Assignment, limits: Limits, passed_over: list[str]
    ) -> dict[str, bytes]:
        work = {"assignment": vars(assignment), "prefix": workspace.outputs.prefix, "passed_over": passed_over}
        files = self._ask(workspace.key(assignment.slug), limits, "write", budget=limits.budget, **work)
        return {name: base64.b64decode(data) for name, data in files.items() if _FILE.fullmatch(name)}

    def quote(self, assignment: Assignment) -> float:
        """Only a worker knows its model and prices. It is asked once for each size of article."""
        size = assignment.words, assignment.language, assignment.web
        if size not in self._quotes:
            self._quotes[size] = self._ask(self._run, Limits(self._database), "quote", assignment=vars(assignment))
        return self._quotes[size]

    def withdraw(self) -> None:
        orders.withdraw_all(self._database, self._run)

    def _ask(self, key: str, limits: Limits, kind: str, **work: Any) -> Any:
        """An order that a killed run left is taken over. Its work is in the checkpoints, and is not done again."""
        orders.place(self._database, key, self._run)
        job = {"key": key, "run": self._run, "kind": kind, "work": work}
        try:
            self._defer(job, priority=int(kind == "quote"))
            while True:
                limits.sleep(POLL)
                if self._is_under_way(key):
                    continue
                match orders.look_up(self._database, key, self._run):
                    case None:
                        raise RunStopped(say("ordered-by-a-copy"))
                    case (str(answer), _):
                        return result_of(answer)
                    case (None, False):  # dropped by a worker that was told to stop; work that was begun goes first
                        self._defer(job, priority=1)
        finally:
            orders.withdraw(self._database, key, self._run)

    @patient
    def _defer(self, job: dict[str, Any], priority: int) -> None:
        try:
            self._app.configure_task(TASK, queue=QUEUE, lock=job["key"], priority=priority).defer(**job)
        except ConnectorException as error:
            raise error.__cause__ or error from None

    def _is_under_way(self, key: str) -> bool:
        """One look at the database serves all the orders that are out."""
        with self._lock:
            if time.monotonic() > self._looked + POLL:
                self._under_way = orders.under_way(self._database, self._run)
                self._expect_workers()
                self._looked = time.monotonic()
            return key in self._under_way

    def _expect_workers(self) -> None:
        if orders.has_seen_a_worker(self._database, STALLED):
            self._alone_since = None
        elif self._alone_since is None:
            self._alone_since = time.monotonic()
            self._report("notice", say("waiting-for-worker"))
        elif time.monotonic() > self._alone_since + WAIT_FOR_WORKERS:
            raise RunStopped(say("no-worker", seconds=WAIT_FOR_WORKERS))
