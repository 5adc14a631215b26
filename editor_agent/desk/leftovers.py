"""The topics that a stopped run left unwritten, and one batch that goes on with them all."""

import threading
from typing import Annotated

from fastapi import Depends, Request

from editor_agent.assignment import Assignment
from editor_agent.calls.run_limits import Limits
from editor_agent.calls.threads import start
from editor_agent.desk.work import AT_ONCE, STOPPED_AT_DESK, Work
from editor_agent.errors import RunStopped
from editor_agent.messages import say
from editor_agent.runs.attempt import Outcome
from editor_agent.runs.batch import run_batch
from editor_agent.runs.requirements import vet
from editor_agent.runs.workspace import Workspace
from editor_agent.storage import stops

_ON_PURPOSE = say("run-stopped", cause=STOPPED_AT_DESK)


class Leftovers:
    def __init__(self, work: Work) -> None:
        self._work, self._outputs = work, work.outputs
        self._waiting: dict[str, Limits] = {}  # by slug, the limits of the batch that will start the topic
        self._lock = threading.RLock()

    def causes(self) -> dict[str, str]:
        """Why each topic was left, by slug. A topic that the editor has stopped is not started again with the rest."""
        with self._lock:
            causes = stops.causes(self._outputs)
            return {slug: cause for slug, cause in causes.items() if cause != _ON_PURPOSE and self._is_idle(slug)}

    def _is_idle(self, slug: str) -> bool:
        return not (slug in self._waiting or self._work.busy("write", slug) or self._outputs.is_in_use(slug))

    def to_come(self) -> int:
        with self._lock:
            return sum(not limits.stop for limits in self._waiting.values())

    def retry(self) -> list[str]:
        workspace, limits = self._work.with_settings_as_saved(), Limits(self._outputs.database)
        with self._lock:
            listed = self._outputs.index.assignments(unwritten=True)
            assignments = [listed[slug] for slug in self.causes() if slug in listed]
            vet(workspace.settings, assignments, budgeted=False)
            slugs = [each.slug for each in assignments]
            self._waiting |= dict.fromkeys(slugs, limits)
        start("desk", self._run, workspace, assignments, limits)
        return slugs

    def stop(self) -> None:
        """Start no more topics. Each topic that is under way has its own Stop button."""
        with self._lock:
            for limits in self._waiting.values():
                limits.halt(RunStopped(say("rest-stopped-at-desk")))
            stops.note(self._outputs, list(self._waiting), say("rest-stopped-at-desk"))
            self._waiting.clear()

    def _run(self, workspace: Workspace, assignments: list[Assignment], limits: Limits) -> None:
        """As a batch, so that a cause which has not been mended stops them all again after a few calls."""
        try:
            run_batch(workspace, assignments, concurrency=AT_ONCE, how=self._attempt, limits=limits)
        finally:
            with self._lock:
                self._waiting = {slug: its for slug, its in self._waiting.items() if its is not limits}

    def _attempt(self, _workspace: Workspace, topic: Assignment, limits: Limits, _force: bool) -> Outcome:
        passed_over = Outcome(topic.slug, topic.topic, "skipped")
        with self._lock:
            limits.sleep(0)
            self._waiting.pop(topic.slug, None)
            # While it waited, the editor may have removed it, given it other options, or begun and stopped it.
            listed = self._outputs.index.assignments(unwritten=True).get(topic.slug)
            if not listed or stops.causes(self._outputs).get(topic.slug) == _ON_PURPOSE:
                return passed_over
            writing = self._work.write(listed)
        if not writing:
            return passed_over
        try:
            batch = writing.result()
            if batch.stop:
                raise batch.stop
        except RunStopped as stop:
            if str(stop) == STOPPED_AT_DESK:
                return passed_over
            raise
        return batch.outcomes[0]


def _leftovers(request: Request) -> Leftovers:
    leftovers: Leftovers = request.app.state.leftovers
    return leftovers


Left = Annotated[Leftovers, Depends(_leftovers)]
