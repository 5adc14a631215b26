"""Where the graph's stages find their job. A batch brings each article's own. A graph that is run by anyone else makes
one from the request, and keeps its paid replies in the user's state folder until the article is finished."""

import threading
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any

from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool
from langgraph.config import get_store, get_stream_writer
from platformdirs import user_state_path

from editor_agent.assignment import Assignment, assign, digest
from editor_agent.calls.ledger import Ledger
from editor_agent.calls.run_limits import Limits
from editor_agent.errors import DeadEnd, UsageError
from editor_agent.files import read_text
from editor_agent.graph.state import Job, Request, State
from editor_agent.messages import say
from editor_agent.models.chat import Model
from editor_agent.progress import Event, Reporter
from editor_agent.runs.batch import vet
from editor_agent.runs.workspace import BROUGHT_JOB, Workspace, house_rules
from editor_agent.settings import Settings
from editor_agent.storage.output_folder import OutputFolder

OPEN_JOBS = 256  # a run that is paused between stages may never come back


@dataclass
class AgentJobs:
    tools: Sequence[BaseTool] = ()
    settings: Settings | None = None  # None: the environment's, as it is when the first article is asked for
    _open: dict[str, tuple[Job, Ledger]] = field(default_factory=dict)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def begin(self, state: State, config: RunnableConfig) -> dict[str, Any]:
        brought = config["configurable"].get(BROUGHT_JOB)
        assignment = brought.assignment if brought else _assignment(state)
        thread = config["configurable"].get("thread_id") or uuid.uuid4()
        run = digest(str(thread), assignment.fingerprint)
        return {"assignment": assignment, "run": run, "today": str(date.today())}

    @contextmanager
    def of(self, state: State, config: RunnableConfig, last: bool = False) -> Iterator[Job]:
        if brought := config["configurable"].get(BROUGHT_JOB):
            yield brought
            return
        with self._lock:
            opened, workspace = self._open.pop(state["run"], None), self._workspace
        job, ledger = opened or self._new(workspace, state["assignment"], state["run"])
        try:
            yield job
        except BaseException as error:
            if isinstance(error, DeadEnd) or "thread_id" not in config["configurable"]:
                ledger.close()  # nobody can come back for its replies
            raise
        if last:
            ledger.close()
            return
        with self._lock:
            self._open[state["run"]] = job, ledger
            if len(self._open) > OPEN_JOBS:
                del self._open[next(iter(self._open))]

    @cached_property
    def _workspace(self) -> Workspace:
        settings = self.settings or Settings.load()
        folder = user_state_path("editor-agent")
        with suppress(OSError):  # OutputFolder says why
            folder.mkdir(0o700, parents=True)
        return Workspace(settings, OutputFolder(folder, settings.database_url))

    def _new(self, workspace: Workspace, assignment: Assignment, run: str) -> tuple[Job, Ledger]:
        vet(workspace.settings, [assignment], budgeted=False)
        report = Reporter(assignment.slug, _to_the_stream)
        ledger = replace(workspace.ledger(assignment, Limits(workspace.outputs.database), folder=run), report=report)
        model = Model(workspace.settings, assignment.language, ledger, report)
        library = workspace.library(assignment, ledger)
        library.own_version()  # before any call is paid for, in case there is nothing to read
        return Job(assignment, model, library, report, self.tools, house_rules(get_store())), ledger


def _assignment(state: State) -> Assignment:
    request: dict[str, Any] = {name: value for name in Request.__annotations__ if (value := state.get(name))}
    if not isinstance(request.get("topic"), str):
        raise UsageError(say("input-without-topic", example='{"topic": "Tidal power"}'))
    for name in {"style", "outline"} & request.keys():
        request[name] = read_text(Path(request[name]))
    return assign(**request)


def _to_the_stream(event: Event) -> None:
    with suppress(RuntimeError):  # a slow page may be read after its run has ended
        get_stream_writer()(event)
