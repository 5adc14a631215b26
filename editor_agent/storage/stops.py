"""The topics that a run took on and left unwritten, and why."""

import json
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from editor_agent.messages import from_stored, say, to_stored
from editor_agent.storage.database import storage_errors
from editor_agent.storage.output_folder import OutputFolder

_AMONG = "slug IN (SELECT value FROM json_each(?))"


@contextmanager
def taken_on(outputs: OutputFolder, slugs: list[str]) -> Iterator[None]:
    """The run holds a lock while it lives. So even a run that is killed is known to have stopped."""
    run = f"run {uuid.uuid4().hex}"
    with ExitStack() as held:
        with storage_errors():
            for lock in (outputs.state / "locks").glob("run *"):
                outputs.is_in_use(lock.name)  # which clears away the file of a run that was killed
            held.enter_context(outputs.lock(run))
        outputs.index.database.run(f"UPDATE articles SET run = ?, stop = '' WHERE {_AMONG}", run, json.dumps(slugs))
        yield


def note(outputs: OutputFolder, slugs: list[str], cause: str) -> None:
    stored = json.dumps(to_stored(say("run-stopped", cause=cause)))
    outputs.index.database.run(f"UPDATE articles SET stop = ? WHERE {_AMONG}", stored, json.dumps(slugs))


def causes(outputs: OutputFolder) -> dict[str, str]:
    """Why each topic was left, by slug, oldest first. Not for a topic that failed by itself or was never taken on."""
    rows = outputs.index.database.run(
        """SELECT slug, run, stop, reasons FROM articles
           WHERE status = 'pending' OR (status = 'failed' AND stop <> '') ORDER BY rowid"""
    )
    ended = {run for run in {row[1] for row in rows} if run and not outputs.is_in_use(run)}
    found = {}
    for slug, run, stop, stored in rows:
        if stop:
            found[slug] = from_stored(json.loads(stop))
        elif reasons := json.loads(stored):
            found[slug] = from_stored(reasons[0])
        elif run in ended:
            found[slug] = say("interrupted")
    return found
