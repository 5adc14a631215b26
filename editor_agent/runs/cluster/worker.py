"""A worker: it takes jobs from Procrastinate, answers their orders, and hands on the jobs of workers that died."""

import asyncio
import base64
import json
import threading
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

import procrastinate
import psycopg
import tenacity
from procrastinate.exceptions import ConnectorException
from procrastinate.worker import Worker as JobLoop

from editor_agent.assignment import Assignment
from editor_agent.calls.run_limits import Limits
from editor_agent.calls.threads import start
from editor_agent.errors import Crashing, RunStopped
from editor_agent.messages import say
from editor_agent.progress import Reporter
from editor_agent.runs.agent import graph_of
from editor_agent.runs.article_run import CRASHES_TO_ISOLATE, CRASHES_TO_PARK, write
from editor_agent.runs.attempt import cause_of
from editor_agent.runs.cluster.jobs import HEARTBEAT, QUEUE, STALLED, TASK, failed, open_queue, refuse_local_sources
from editor_agent.runs.requirements import estimate, vet
from editor_agent.runs.workspace import Workspace
from editor_agent.storage import orders, unfinished
from editor_agent.storage.postgres import CONNECTION, POOL, RETRY_PAUSE, DatabaseLost


def _is_away(error: BaseException) -> bool:
    return isinstance(error, ConnectorException) and isinstance(error.__cause__, psycopg.OperationalError)


_tireless = tenacity.retry(retry=tenacity.retry_if_exception(_is_away), wait=tenacity.wait_fixed(RETRY_PAUSE))


class _Connector(procrastinate.PsycopgConnector):
    """Procrastinate's own connector would end the worker when PostgreSQL restarts. This one tries again."""

    execute_query_async = _tireless(procrastinate.PsycopgConnector.execute_query_async)
    execute_query_one_async = _tireless(procrastinate.PsycopgConnector.execute_query_one_async)
    execute_query_all_async = _tireless(procrastinate.PsycopgConnector.execute_query_all_async)
    listen_notify = _tireless(procrastinate.PsycopgConnector.listen_notify)


class _Isolation:
    """A worker's articles run side by side, but one that is suspected of crashing it runs alone."""

    def __init__(self) -> None:
        self._door = threading.Lock()
        self._someone_left = threading.Condition()
        self._inside = 0

    @contextmanager
    def alone(self) -> Iterator[None]:
        with self._door:
            with self._someone_left:
                self._someone_left.wait_for(lambda: self._inside == 0)
            yield

    @contextmanager
    def together(self) -> Iterator[None]:
        with self._door, self._someone_left:
            self._inside += 1
        try:
            yield
        finally:
            with self._someone_left:
                self._inside -= 1
                self._someone_left.notify_all()


class Worker:
    def __init__(self, workspace: Workspace, concurrency: int) -> None:
        self._workspace, self._database = workspace, open_queue(workspace.outputs)
        graph_of(workspace)  # before the first heartbeat, so that a worker that is seen is ready
        self._app = procrastinate.App(connector=_Connector(conninfo=self._database.url, kwargs=CONNECTION, **POOL))
        self._app.task(name=TASK, queue=QUEUE, pass_context=True)(self._take)
        self._loop: Any = JobLoop(
            self._app,
            queues=[QUEUE],
            concurrency=concurrency,
            delete_jobs="always",
            install_signal_handlers=False,
            fetch_job_polling_interval=HEARTBEAT,
            update_heartbeat_interval=HEARTBEAT,
            stalled_worker_timeout=86_400,  # a live worker that is taken for dead can take no more jobs
        )
        self._jobs: set[int | None] = set()
        self._held: dict[str, Limits] = {}  # by the name under which each order is held
        self._stopping = False
        self._isolation = _Isolation()

    def run(self) -> None:
        """Until interrupted. Then the calls in flight are waited for and kept, and other workers go on from there."""
        runner = asyncio.Runner(loop_factory=asyncio.SelectorEventLoop)  # psycopg cannot use Windows's default loop
        serving = ThreadPoolExecutor(1).submit(runner.run, self._serve())
        with suppress(KeyboardInterrupt):
            while not wait([serving], 1).done:  # the timeout lets Ctrl-C through on Windows
                pass
        self._stopping = True
        while not serving.done():
            self._loop.stop()
            for holder in list(self._held):
                self._give_up(holder)
            wait([serving], 0.2)
        try:
            serving.result()
        except ConnectorException as error:
            raise DatabaseLost(error.__cause__ or error) from None

    async def _serve(self) -> None:
        async with self._app.open_async():
            tending = asyncio.create_task(self._tend())
            await self._loop.run()
            tending.cancel()

    async def _take(self, context: procrastinate.JobContext, /, **job: Any) -> None:
        self._jobs.add(context.job.id)
        try:
            await asyncio.wrap_future(start("articles", lambda: self._answer(**job)))
        finally:
            self._jobs.discard(context.job.id)

    def _answer(self, key: str, run: str, kind: str, work: dict[str, Any]) -> None:
        holder, limits = uuid.uuid4().hex, Limits(self._database, work.get("budget", ""))
        if self._stopping or not orders.claim(self._database, key, run, holder):
            return
        assignment = Assignment(**work["assignment"])
        report = Reporter(assignment.slug, self._workspace.watcher)
        self._held[holder] = limits
        try:
            answer: dict[str, Any] = {"result": self._result(kind, assignment, limits, work)}
            if kind == "write":
                report("done", "written")
        except Exception as error:  # the batch decides what a failure means
            if holder not in self._held or isinstance(error, DatabaseLost):
                return  # an order that has neither an answer nor a job is queued again
            answer = failed(error, self._workspace.settings)
            report("error", cause_of(error, self._workspace.settings))
        finally:
            self._held.pop(holder, None)
        orders.answer(self._database, key, holder, json.dumps(answer))

    def _result(self, kind: str, assignment: Assignment, limits: Limits, work: dict[str, Any]) -> object:
        refuse_local_sources(assignment)
        vet(self._workspace.settings, [assignment], budgeted=kind == "quote" or bool(limits.budget))
        if kind == "quote":
            return estimate(self._workspace.settings, assignment)
        workspace = replace(self._workspace, prefix=work["prefix"])
        key = workspace.key(assignment.slug)
        died = unfinished.crashes(self._database, key)
        if died >= CRASHES_TO_PARK:
            unfinished.clear_crashes(self._database, key)  # so that --force gives it a new chance
            raise Crashing(say("workers-died", count=CRASHES_TO_PARK))
        with self._isolation.alone() if died >= CRASHES_TO_ISOLATE else self._isolation.together():
            files = write(workspace, assignment, limits, work["passed_over"])
        return {name: base64.b64encode(data).decode() for name, data in files.items()}

    def _give_up(self, holder: str) -> None:
        if limits := self._held.pop(holder, None):
            limits.halt(RunStopped(say("order-given-up")))

    async def _tend(self) -> None:
        suspects: set[int] = set()
        while True:
            await asyncio.sleep(HEARTBEAT)
            with suppress(DatabaseLost, ConnectorException):  # another worker may have retried the job first
                await asyncio.to_thread(self._drop_withdrawn)
                before, suspects = suspects, await self._orphans()
                for job in before & suspects:  # a job that is seen only once may be just starting or ending
                    await self._app.job_manager.retry_job_by_id_async(job, procrastinate.utils.utcnow(), priority=1)

    def _drop_withdrawn(self) -> None:
        if holders := list(self._held):
            for holder in set(holders) - orders.still_wanted(self._database, holders):
                self._give_up(holder)

    async def _orphans(self) -> set[int]:
        """The jobs of dead workers, and any that was dealt to this one just as its connection broke."""
        manager = self._app.job_manager
        settled = await asyncio.to_thread(orders.has_been_up, self._database, STALLED)  # after a restart, all look dead
        stalled = await manager.get_stalled_jobs(queue=QUEUE, seconds_since_heartbeat=STALLED) if settled else []
        mine = await manager.list_jobs_async(status="doing", worker_id=self._loop.worker_id)
        return {job.id for job in [*stalled, *mine] if job.id and job.id not in self._jobs}
