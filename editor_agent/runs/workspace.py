"""Settings, an output folder and the graph: all that work on any article is made from."""

import threading
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from editor_agent.assignment import Assignment
from editor_agent.calls.ledger import Ledger
from editor_agent.calls.run_limits import Limits
from editor_agent.progress import Reporter, Watcher
from editor_agent.settings import Settings
from editor_agent.storage import bills, replies, unfinished
from editor_agent.storage.database import storage_errors
from editor_agent.storage.output_folder import OutputFolder

# LangGraph takes a second to import, so it is imported while the first search is out, and not at all by a run that
# finds nothing to do.
if TYPE_CHECKING:
    from langgraph.checkpoint.base import BaseCheckpointSaver
    from langgraph.store.base import BaseStore

    from editor_agent.graph.build import Agent
    from editor_agent.graph.state import Job
    from editor_agent.sources.library import Library

HOUSE_STYLE = ("house-style",)  # the store's namespace; each item is {"rule": text}
RESEARCH = ("research",)  # another; each item is what `plan` found for an article
BROUGHT_JOB = "editor_job"  # in a run's configuration


def house_rules(store: "BaseStore | None") -> list[str]:
    return sorted(item.value["rule"] for item in store.search(HOUSE_STYLE, limit=100)) if store else []


@dataclass
class Workspace:
    """Serves any number of articles at once."""

    settings: Settings
    outputs: OutputFolder
    watcher: Watcher | None = None
    agent: "Agent | None" = None
    prefix: str = ""  # of the folder that a worker writes for, in place of its own
    is_watched: bool = False  # its articles are asked for one at a time, by somebody who is waiting
    _memory: "tuple[BaseCheckpointSaver[str], BaseStore] | None" = None
    _lock: threading.RLock = field(default_factory=threading.RLock)

    @property
    def checkpointer(self) -> "BaseCheckpointSaver[str]":
        return self._open_memory()[0]

    @property
    def store(self) -> "BaseStore":
        return self._open_memory()[1]

    def _open_memory(self) -> "tuple[BaseCheckpointSaver[str], BaseStore]":
        with self._lock:
            if not self._memory:
                from editor_agent.graph.state import STORED_TYPES

                saver, store = self.outputs.database.graph_memory(STORED_TYPES)
                own: Any = self.agent
                self._memory = (own.checkpointer or saver, own.store or store) if own else (saver, store)
            return self._memory

    def graph(self) -> "Agent":
        with self._lock:
            from editor_agent.runs.agent import build_agent

            saver, store = self._open_memory()
            self.agent = self.agent or build_agent(settings=self.settings)
            if (self.agent.checkpointer, self.agent.store) != (saver, store):
                self.agent = self.agent.copy({"checkpointer": saver, "store": store})
            return self.agent

    def key(self, slug: str) -> str:
        """The name that an article's progress is kept under."""
        return (self.prefix or self.outputs.prefix) + slug

    def ledger(self, assignment: Assignment, limits: Limits, folder: str = "", account: str = "") -> Ledger:
        """`account` keeps the calls of a check or a revision apart from those of a rewrite that is under way."""
        slug, words = folder or assignment.slug, assignment.length(self.settings.can)
        return Ledger(self.key(slug) + account, self.settings, limits, Reporter(slug, self.watcher), words)

    def library(
        self, assignment: Assignment, ledger: Ledger, passed_over: Collection[str] = (), exclude: Path | None = None
    ) -> "Library":
        from editor_agent.sources.library import Library
        from editor_agent.sources.search import Search

        search = Search(self.settings, assignment.language, ledger)
        return Library(assignment, search, self.outputs.path, passed_over, exclude)

    def job(self, library: "Library", ledger: Ledger) -> "Job":
        from editor_agent.graph.state import Job
        from editor_agent.models.chat import Model
        from editor_agent.runs.agent import jobs_of

        model = Model(self.settings, library.assignment.language, ledger, ledger.report)
        tools = jobs_of(self.graph()).tools
        return Job(
            library.assignment,
            model,
            library,
            ledger.report,
            tools,
            house_rules(self.store),
            is_watched=self.is_watched,
        )

    def drop_checkpoints(self, slug: str) -> None:
        with storage_errors():
            self.checkpointer.delete_thread(self.key(slug))

    def forget(self, slug: str) -> None:
        """Give up its progress. What that has cost still counts as spent."""
        used = replies.usage(self.outputs.database, self.key(slug))
        self.clear_progress(slug)
        if cost := sum(stage.cost or 0 for stage in used.values()):
            bills.give_up(self.outputs.index.database, slug, cost)

    def clear_progress(self, slug: str) -> None:
        """The row in `unfinished` goes last: while it is there, the next run knows that there is something to clear."""
        self.drop_checkpoints(slug)
        with storage_errors():
            self.store.delete(RESEARCH, self.key(slug))
        replies.delete(self.outputs.database, self.key(slug))
        unfinished.delete(self.outputs.database, self.key(slug))
