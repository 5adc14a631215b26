"""One article through the graph, from wherever an earlier run left it."""

import threading
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

from editor_agent.article import Article
from editor_agent.assignment import Assignment, digest
from editor_agent.errors import ArticleError, DeadEnd, RunStopped
from editor_agent.progress import Reporter, Watcher, summed_up
from editor_agent.runs.crashes import counting_a_crash
from editor_agent.runs.database import storage_errors
from editor_agent.runs.ledger import Ledger
from editor_agent.runs.limits import Limits
from editor_agent.runs.shelf import Shelf, pack
from editor_agent.settings import Settings

# LangGraph takes a second to import, so it is imported while the first search is out, and not at all by a run that
# finds nothing to do.
if TYPE_CHECKING:
    from langgraph.checkpoint.base import BaseCheckpointSaver
    from langgraph.store.base import BaseStore

    from editor_agent.graph.build import Agent
    from editor_agent.graph.state import Job, Request
    from editor_agent.sources.library import Library

HOUSE_STYLE = ("house-style",)  # the store's namespace; each item is {"rule": text}
BROUGHT_JOB = "editor_job"  # in a run's configuration
JOBS = "editor_jobs"  # in an agent's own


def house_rules(store: "BaseStore | None") -> list[str]:
    return sorted(item.value["rule"] for item in store.search(HOUSE_STYLE, limit=100)) if store else []


@dataclass
class Writer:
    """Serves any number of articles at once."""

    settings: Settings
    shelf: Shelf
    watcher: Watcher | None = None
    agent: "Agent | None" = None
    prefix: str = ""  # of the folder that a worker writes for, in place of its own
    _memory: "tuple[BaseCheckpointSaver[str], BaseStore] | None" = None
    _lock: threading.RLock = field(default_factory=threading.RLock)

    def memory(self) -> "tuple[BaseCheckpointSaver[str], BaseStore]":
        with self._lock:
            if not self._memory:
                saver, store = self.shelf.database.graph_memory()
                own: Any = self.agent
                self._memory = (own.checkpointer or saver, own.store or store) if own else (saver, store)
            return self._memory

    def graph(self) -> "Agent":
        with self._lock:
            from editor_agent.runs.agent import build_agent

            saver, store = self.memory()
            self.agent = self.agent or build_agent(settings=self.settings)
            if (self.agent.checkpointer, self.agent.store) != (saver, store):
                self.agent = self.agent.copy({"checkpointer": saver, "store": store})
            return self.agent

    def key(self, slug: str) -> str:
        """The name that an article's progress is kept under."""
        return (self.prefix or self.shelf.prefix) + slug

    def ledger(self, assignment: Assignment, limits: Limits, folder: str = "", account: str = "") -> Ledger:
        """`account` keeps the calls of a check or a revision apart from those of a rewrite that is under way."""
        slug, words = folder or assignment.slug, assignment.length(self.settings.embedded)
        return Ledger(self.key(slug) + account, self.settings, limits, Reporter(slug, self.watcher), words)

    def library(
        self, assignment: Assignment, ledger: Ledger, passed_over: Collection[str] = (), exclude: Path | None = None
    ) -> "Library":
        from editor_agent.sources.library import Library
        from editor_agent.sources.search import Search

        search = Search(self.settings, assignment.language, ledger)
        return Library(assignment, search, self.shelf.output, passed_over, exclude)

    def job(self, library: "Library", ledger: Ledger) -> "Job":
        config = self.graph().config or {}
        from editor_agent.graph.state import Job
        from editor_agent.models.chat import Model

        model = Model(self.settings, library.assignment.language, ledger, ledger.report)
        tools = config["configurable"][JOBS].tools
        return Job(library.assignment, model, library, ledger.report, tools, house_rules(self.memory()[1]))

    def write(self, assignment: Assignment, limits: Limits, passed_over: Collection[str] = ()) -> dict[str, bytes]:
        """The files of the article's folder. Its progress is kept until `forget`, for when they are safe."""
        ledger = self.ledger(assignment, limits)
        with counting_a_crash(self.shelf.database, ledger.slug):
            library = self.library(assignment, ledger, passed_over)
            documents = library.own_version()  # before any call is paid for, in case there is nothing to read
            for notice in summed_up(library.left_out()):
                ledger.report("notice", notice)
            if assignment.web and ledger.is_blank():
                library.find(assignment.topic)
            job = self.job(library, ledger)
            self._drop_stale_checkpoints(assignment, documents)
            try:
                result = self._resume(job) or self._run(job, {"topic": assignment.topic})
            except DeadEnd:
                self.drop_checkpoints(assignment.slug)
                ledger.forget_replies()
                raise
        return pack(result["article"], result["markdown"]) | {"cover.png": result["cover"]}

    def _run(self, job: "Job", request: "Request | None") -> dict[str, Any]:
        with storage_errors():
            return dict(self.graph().invoke(request, self._thread(job), durability="sync"))

    def _resume(self, job: "Job") -> dict[str, Any] | None:
        """Nothing, if there is no checkpoint to go on from, or none that can be used."""
        try:
            with storage_errors():
                checkpoint = self.memory()[0].get_tuple(self._thread(job))
            return self._run(job, None) if checkpoint else None
        except (RunStopped, ArticleError):
            raise
        except Exception:  # damaged state can raise anything; a fault that lies elsewhere will come again
            job.report("notice", f"{job.assignment.slug}: its progress cannot be used, so it starts afresh")
            self.drop_checkpoints(job.assignment.slug)
            return None

    def _thread(self, job: "Job") -> Any:
        return {"configurable": {"thread_id": self.key(job.assignment.slug), BROUGHT_JOB: job}}

    def _drop_stale_checkpoints(self, assignment: Assignment, documents: str) -> None:
        """Paid replies stay: one is used again only for the very same request."""
        from editor_agent.graph.state import CHECKPOINT_VERSION

        database, key, settings = self.shelf.database, self.key(assignment.slug), self.settings
        fingerprint = digest(assignment.fingerprint, documents, settings.provider, settings.model, CHECKPOINT_VERSION)
        if not database.run("SELECT 1 FROM unfinished WHERE slug = ? AND fingerprint = ?", key, fingerprint):
            self.drop_checkpoints(assignment.slug)
            database.run("UPDATE unfinished SET fingerprint = ? WHERE slug = ?", fingerprint, key)

    def drop_checkpoints(self, slug: str) -> None:
        with storage_errors():
            self.memory()[0].delete_thread(self.key(slug))

    def forget(self, slug: str) -> None:
        """The row in `unfinished` goes last: while it is there, the next run knows that there is something to clear."""
        self.drop_checkpoints(slug)
        self.shelf.database.run("DELETE FROM calls WHERE slug = ?", self.key(slug))
        self.shelf.database.run("DELETE FROM unfinished WHERE slug = ?", self.key(slug))
