"""Settings, an output folder and the graph: all that work on any article is made from."""

import tempfile
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from editor_agent.assignment import Assignment
from editor_agent.calls.ledger import Ledger
from editor_agent.calls.run_limits import Limits
from editor_agent.progress import Reporter, Watcher
from editor_agent.settings import Settings
from editor_agent.storage import replies, unfinished
from editor_agent.storage.database import storage_errors
from editor_agent.storage.output_folder import OutputFolder

# LangGraph takes a second to import, so it is imported while the first search is out, and not at all by a run that
# finds nothing to do.
if TYPE_CHECKING:
    from langgraph.checkpoint.base import BaseCheckpointSaver
    from langgraph.store.base import BaseStore

    from editor_agent.graph.build import Agent
    from editor_agent.writer.job import Job

HOUSE_STYLE = ("house-style",)  # the store's namespace; each item is {"rule": text}
RESEARCH = ("research",)  # another namespace; each item is what `plan` found for an article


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
    lock: threading.RLock = field(default_factory=threading.RLock)

    @classmethod
    @contextmanager
    def scratch(cls, settings: Settings, watcher: Watcher | None = None, database: str = "") -> Iterator["Workspace"]:
        """For work that saves no article, in a folder that is thrown away."""
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            yield cls(settings, OutputFolder(Path(folder), database), watcher)

    @property
    def checkpointer(self) -> "BaseCheckpointSaver[str]":
        return self._open_memory()[0]

    @property
    def store(self) -> "BaseStore":
        return self._open_memory()[1]

    def _open_memory(self) -> "tuple[BaseCheckpointSaver[str], BaseStore]":
        with self.lock:
            if not self._memory:
                from editor_agent.graph.state import STORED_TYPES

                saver, store = self.outputs.database.graph_memory(STORED_TYPES)
                own: Any = self.agent
                self._memory = (own.checkpointer or saver, own.store or store) if own else (saver, store)
            return self._memory

    @property
    def report(self) -> Reporter:
        """For events of the whole run, which belong to no one article."""
        return Reporter("", self.watcher)

    def key(self, slug: str) -> str:
        """The name that an article's progress is kept under."""
        return (self.prefix or self.outputs.prefix) + slug

    def job(
        self,
        assignment: Assignment,
        limits: Limits | None = None,
        slug: str = "",
        account: str = "",
        passed_over: Collection[str] = (),
    ) -> "Job":
        """The one way to a model, a search and their bill. The job's calls are kept under `slug`, by default the
        assignment's. `account` keeps the calls of a check or a revision apart from a rewrite that is under way."""
        from editor_agent.sources.library import Library
        from editor_agent.sources.search import Search
        from editor_agent.writer.job import Job

        key, report = self.key(slug or assignment.slug) + account, Reporter(assignment.slug, self.watcher)
        limits, words = limits or Limits(self.outputs.database), assignment.length(self.settings.embedded)
        ledger = Ledger(key, self.settings, limits, report, words)
        search = Search(self.settings, assignment.language, ledger)
        library = Library(assignment, search, self.outputs.path, passed_over)
        return Job(assignment, ledger, library, is_watched=self.is_watched)

    def with_house_style(self, job: "Job") -> "Job":
        """For a job that writes. The rules are in LangGraph's store, which is slow to import."""
        return replace(job, house_style=house_rules(self.store))

    def drop_checkpoints(self, slug: str) -> None:
        with storage_errors():
            self.checkpointer.delete_thread(self.key(slug))

    def forget(self, slug: str) -> None:
        """Give up the article's progress. What that has cost still counts as spent."""
        used = replies.usage(self.outputs.database, self.key(slug))
        self.clear_progress(slug)
        if cost := sum(stage.cost or 0 for stage in used.values()):
            self.outputs.index.bill_given_up(slug, cost)

    def clear_progress(self, slug: str) -> None:
        """The row in `unfinished` goes last: while it is there, the next run knows that there is something to clear."""
        self.drop_checkpoints(slug)
        with storage_errors():
            self.store.delete(RESEARCH, self.key(slug))
        replies.delete(self.outputs.database, self.key(slug))
        unfinished.delete(self.outputs.database, self.key(slug))
