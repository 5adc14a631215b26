"""What the desk has set going. It runs on threads of its own, so it outlives the request and the tab."""

import threading
from collections.abc import Container
from concurrent.futures import Future
from dataclasses import replace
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
from editor_agent.runs.agent import graph_of
from editor_agent.runs.attempt import cause_of
from editor_agent.runs.backlog import as_first_known
from editor_agent.runs.batch import Batch, run_batch
from editor_agent.runs.workspace import Workspace
from editor_agent.settings import Settings
from editor_agent.storage import replies, stops
from editor_agent.storage.index import Entry

AT_ONCE = 8  # articles being written; the rest wait their turn
FEEDS_KEPT = 200  # feeds whose work has ended
STATES = ["writing", "needs-review", "failed", "parked", "stopped", "ready", "pending"]  # in the list's order
STOPPED_AT_DESK = say("stopped-at-desk")

Task = Literal["write", "chat"]


class Work:
    def __init__(self, workspace: Workspace, model: str | None) -> None:
        graph_of(workspace)  # built now, so that the copy which each task gets shares it and its connections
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

    def state(self, entry: Entry, stopped: Container[str] = ()) -> str:
        """The entry's status, or "writing" while any run is at it, or "stopped" if it is pending and in `stopped`."""
        if not entry.is_written and (self.busy("write", entry.slug) or self.outputs.is_in_use(entry.slug)):
            return "writing"
        return "stopped" if entry.status == "pending" and entry.slug in stopped else entry.status

    def listed(self) -> list[tuple[Entry, str]]:
        """Each entry with its state. What needs the editor comes first; within each state, the newest."""
        stopped = stops.causes(self.outputs)
        rows = [(entry, self.state(entry, stopped)) for entry in self.outputs.entries()]
        return sorted(rows, key=lambda row: STATES.index(row[1]))

    def entry(self, slug: str) -> Entry:
        for entry in self.outputs.entries():
            if entry.slug == slug:
                return entry
        raise HTTPException(404, say("no-such-article"))

    def write(self, assignment: Assignment) -> "Future[Batch] | None":
        """Nothing is paid for twice: a topic that is written or under way is left alone, and gives None."""
        slug = assignment.slug
        with self._lock:
            if self.outputs.has(slug) or self.busy("write", slug) or self.outputs.is_in_use(slug):
                return None
            workspace = self.with_settings_as_saved()
            self.outputs.index.note(assignment)  # which also gives a parked topic a new chance
            self._limits[slug] = Limits(self.outputs.database)
            return start("desk", self._write, assignment, workspace, self._new_feed("write", slug))

    def write_typed(self, typed: Assignment) -> tuple[str, str]:
        """A typed topic may be on the list already. Gives its slug, and a notice if its options came too late."""
        [typed] = as_first_known(self.workspace, [typed], {entry.slug for entry in self.outputs.entries()})
        if self.outputs.has(typed.slug):
            written = self.outputs.index.assignments().get(typed.slug, typed)
            return typed.slug, "" if _with_options(written, typed) == written else say("written-otherwise")
        listed = self._unwritten(typed) or typed
        wanted = _with_options(listed, typed)
        if listed.brief not in ("", wanted.brief):
            raise UsageError(say("topic-has-a-brief"))
        if self.write(wanted) or wanted == listed:
            return wanted.slug, ""
        return wanted.slug, say("under-way-otherwise")

    def _unwritten(self, typed: Assignment) -> Assignment | None:
        """The listed topic that the editor means. It may be an edition, or have a language that was not typed."""
        unwritten = self.outputs.index.assignments(unwritten=True)
        if typed.slug in unwritten:
            return unwritten[typed.slug]
        for other in unwritten.values():
            is_namesake = replace(typed, language=other.language).series == other.series
            if is_namesake and (typed.guessed or other.language == typed.language):
                return other
        return None

    def _write(self, assignment: Assignment, workspace: Workspace, feed: Feed) -> Batch:
        try:
            batch = self._in_its_turn(assignment, replace(workspace, watcher=feed.watch, is_watched=True))
        except Exception as error:  # whatever it was, the readers must not wait for ever
            feed.end("error", cause_of(error, workspace.settings))
            raise
        [outcome] = batch.outcomes
        if outcome.status:
            feed.end("done", {"status": outcome.status})
        else:
            feed.end("error", cause_of(batch.stop or ArticleError(joined(outcome.reasons)), workspace.settings))
        return batch

    def _in_its_turn(self, assignment: Assignment, workspace: Workspace) -> Batch:
        slug, limits = assignment.slug, self._limits[assignment.slug]
        seats = self._embedded_seat if workspace.settings.embedded else self._seats
        for stage, used in replies.usage(self.outputs.database, workspace.key(slug)).items():  # by earlier runs
            Reporter(slug, workspace.watcher)("usage", stage, tokens=used.tokens, cost=used.cost)
        try:
            with stops.taken_on(self.outputs, [slug]):
                while not seats.acquire(timeout=0.2):
                    limits.sleep(0)
            try:
                return run_batch(workspace, [assignment], limits=limits)
            finally:
                seats.release()
        except (RunStopped, UsageError) as error:
            self.outputs.index.note_stop(slug, cause_of(error, workspace.settings))
            raise
        finally:
            del self._limits[slug]

    def stop(self, slug: str) -> None:
        """Calls that are out are waited for, and kept for when the article goes on."""
        if limits := self._limits.get(slug):
            limits.halt(RunStopped(STOPPED_AT_DESK))
        elif self.state(self.entry(slug)) == "writing":
            raise ArticleError(say("stop-it-elsewhere"))

    def is_stopping(self, slug: str) -> bool:
        limits = self._limits.get(slug)
        return bool(limits and limits.stop)

    def chat(self, slug: str, request: str) -> Feed:
        workspace = self.with_settings_as_saved()
        request = valid_request(workspace.settings, request)
        with self._lock:
            self.at_rest(slug)
            feed = self._new_feed("chat", slug)
            start("desk", _answer, workspace, slug, request, feed)
        return feed

    def at_rest(self, slug: str) -> None:
        if self.busy("chat", slug):
            raise ArticleError(BUSY)
        if self.busy("write", slug) and not self.outputs.has(slug):
            raise ArticleError(say("being-worked-on"))

    def end_streams(self) -> None:
        with self._lock:
            for feed in self._feeds.values():
                feed.end("error", say("desk-closed"))

    def _new_feed(self, task: Task, slug: str) -> Feed:
        for key in [key for key, feed in self._feeds.items() if feed.ended][:-FEEDS_KEPT]:
            del self._feeds[key]
        feed = self._feeds[task, slug] = Feed()
        return feed


def _with_options(listed: Assignment, typed: Assignment) -> Assignment:
    """An option that was left empty stays as it is on the list."""
    words, brief = typed.words or listed.words, typed.brief or listed.brief
    return replace(listed, words=words, brief=brief, quick=typed.quick or listed.quick)


def _answer(workspace: Workspace, slug: str, request: str, feed: Feed) -> None:
    try:
        feed.end("done", ask(replace(workspace, watcher=feed.watch), slug, request))
    except Exception as error:  # whatever it was, the readers must not wait for ever
        feed.end("error", cause_of(error, workspace.settings))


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
