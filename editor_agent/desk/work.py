"""What the desk has set going. It runs on threads of its own, so it outlives the request and the tab."""

import threading
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Annotated, Literal

from fastapi import Depends, HTTPException, Request

from editor_agent.assignment import Assignment
from editor_agent.calls.run_limits import Limits
from editor_agent.calls.threads import start
from editor_agent.desk.feed import Feed
from editor_agent.editing.conversation import BUSY, ask, valid_request
from editor_agent.errors import ArticleError, RunStopped, UsageError
from editor_agent.messages import joined, say
from editor_agent.progress import Reporter
from editor_agent.runs.attempt import cause_of
from editor_agent.runs.backlog import as_first_known
from editor_agent.runs.batch import run_batch
from editor_agent.runs.workspace import Workspace
from editor_agent.settings import Settings
from editor_agent.storage import replies
from editor_agent.storage.index import Entry

AT_ONCE = 8  # articles being written; the rest wait their turn
FEEDS_KEPT = 200  # that have ended
STATES = ["writing", "needs-review", "failed", "parked", "ready", "pending"]  # in the list's order

Task = Literal["write", "chat"]


class Work:
    def __init__(self, workspace: Workspace, model: str | None) -> None:
        workspace.graph()  # built now, so that the copy which each task gets shares it and its connections
        workspace.outputs.entries()  # folders that were copied in are indexed now, not while the editor waits
        self.workspace, self.outputs, self._model = workspace, workspace.outputs, model
        self._feeds: dict[tuple[Task, str], Feed] = {}
        self._limits: dict[str, Limits] = {}  # of each article that is being written
        self._lock = threading.RLock()
        self._seats, self._embedded_seat = threading.Semaphore(AT_ONCE), threading.Semaphore(1)

    def with_settings_as_saved(self) -> Workspace:
        """The editor may have mended `.env` since the last task."""
        self.workspace = replace(self.workspace, settings=Settings.load(model=self._model))
        return self.workspace

    def feed(self, task: Task, slug: str) -> Feed | None:
        return self._feeds.get((task, slug))

    def busy(self, task: Task, slug: str) -> bool:
        feed = self.feed(task, slug)
        return feed is not None and not feed.ended

    def state(self, entry: Entry) -> str:
        """Its status, or "writing" if the desk or any other run is at it."""
        is_writing = not entry.is_written and (self.busy("write", entry.slug) or self.outputs.is_in_use(entry.slug))
        return "writing" if is_writing else entry.status

    def listed(self) -> list[tuple[Entry, str]]:
        """Each with its state. What needs the editor comes first; within each state, the newest."""
        rows = [(entry, self.state(entry)) for entry in self.outputs.entries()]
        return sorted(rows, key=lambda row: STATES.index(row[1]))

    def entry(self, slug: str) -> Entry:
        for entry in self.outputs.entries():
            if entry.slug == slug:
                return entry
        raise HTTPException(404, say("no-such-article"))

    def write_typed(self, typed: Assignment) -> str:
        """A topic that is on the list already goes on with the options that it has there. Gives its slug."""
        [typed] = as_first_known(self.workspace, [typed], {entry.slug for entry in self.outputs.entries()})
        waiting = self.outputs.index.assignments(unwritten=True)
        namesakes = [each for each in waiting.values() if replace(typed, language=each.language).series == each.series]
        listed = waiting.get(typed.slug)
        if not listed and not self.outputs.has(typed.slug):
            listed = next((each for each in namesakes if typed.guessed or each.language == typed.language), None)
        if listed and typed.brief and listed.brief not in ("", typed.brief):
            raise UsageError(say("topic-has-a-brief"))
        if listed:
            listed = replace(listed, words=typed.words or listed.words, brief=typed.brief or listed.brief)
            listed = replace(listed, quick=typed.quick or listed.quick)
        return self.write(listed or typed)

    def write(self, assignment: Assignment) -> str:
        """Nothing is paid for twice: a topic that is written or under way is left to itself. Gives its slug."""
        slug = assignment.slug
        with self._lock:
            if not (self.outputs.has(slug) or self.busy("write", slug) or self.outputs.is_in_use(slug)):
                workspace = self.with_settings_as_saved()
                self.outputs.index.note(assignment)  # which also gives a parked topic a new chance
                self._limits[slug] = Limits(self.outputs.database)
                self._start("write", slug, workspace, partial(self._write, assignment))
        return slug

    def _write(self, assignment: Assignment, workspace: Workspace) -> object:
        slug, limits = assignment.slug, self._limits[assignment.slug]
        seats = self._embedded_seat if workspace.settings.embedded else self._seats
        for stage, used in replies.usage(self.outputs.database, workspace.key(slug)).items():  # by earlier runs
            Reporter(slug, workspace.watcher)(
                "usage", stage, tokens=used.input_tokens + used.output_tokens, cost=used.cost
            )
        try:
            while not seats.acquire(timeout=0.2):
                limits.sleep(0)
            try:
                batch = run_batch(replace(workspace, is_watched=True), [assignment], limits=limits)
            finally:
                seats.release()
        except (RunStopped, UsageError) as error:
            self.outputs.index.note_stop(slug, cause_of(error, workspace.settings))
            raise
        finally:
            del self._limits[slug]
        [outcome] = batch.outcomes
        if not outcome.status:
            raise batch.stop or ArticleError(joined(outcome.reasons))
        return {"status": outcome.status}

    def stop(self, slug: str) -> None:
        """Calls that are out are waited for, and kept for when the article goes on."""
        if limits := self._limits.get(slug):
            limits.halt(RunStopped(say("stopped-at-desk")))
        elif self.state(self.entry(slug)) == "writing":
            raise ArticleError(say("stop-it-elsewhere"))

    def chat(self, slug: str, request: str) -> Feed:
        workspace = self.with_settings_as_saved()
        request = valid_request(workspace.settings, request)
        with self._lock:
            self.at_rest(slug)
            return self._start("chat", slug, workspace, lambda watched: ask(watched, slug, request))

    def at_rest(self, slug: str) -> None:
        if self.busy("chat", slug):
            raise ArticleError(BUSY)
        if self.busy("write", slug) and not self.outputs.has(slug):
            raise ArticleError(say("being-worked-on"))

    def end_streams(self) -> None:
        with self._lock:
            for feed in self._feeds.values():
                feed.end("error", say("desk-closed"))

    def _start(self, task: Task, slug: str, workspace: Workspace, do: Callable[[Workspace], object]) -> Feed:
        for key in [key for key, feed in self._feeds.items() if feed.ended][:-FEEDS_KEPT]:
            del self._feeds[key]
        feed = self._feeds[task, slug] = Feed()

        def run() -> None:
            try:
                feed.end("done", do(replace(workspace, watcher=feed.watch)))
            except Exception as error:  # whatever it was, the readers must not wait for ever
                feed.end("error", cause_of(error, workspace.settings))

        start("desk", run)
        return feed


def _work(request: Request) -> Work:
    work: Work = request.app.state.work
    return work


Desk = Annotated[Work, Depends(_work)]


def _written(slug: str, desk: Desk) -> str:
    """A name from a request reaches the disk only if it is an article's."""
    if slug not in desk.outputs.slugs():
        raise HTTPException(404, say("no-such-article"))
    return slug


Written = Annotated[str, Depends(_written)]
