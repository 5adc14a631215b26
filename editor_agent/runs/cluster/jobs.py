"""What a batch and its workers agree on.

Procrastinate carries a job to a worker. Beside each job stands a row of `orders`, for as long as a batch wants the
result: the worker puts its answer there, and gives the work up if the row goes."""

import json
import logging
from typing import Any

from procrastinate.schema import SchemaManager

from editor_agent.assignment import COMMONS, Assignment, is_url
from editor_agent.errors import ArticleError, BudgetSpent, Crashing, Outage, RunStopped, UsageError
from editor_agent.messages import from_stored, say, to_stored
from editor_agent.runs.attempt import cause_of
from editor_agent.settings import Settings
from editor_agent.storage import orders
from editor_agent.storage.output_folder import OutputFolder
from editor_agent.storage.postgres import Postgres

QUEUE = TASK = "editor-agent"
HEARTBEAT = 2
STALLED = 20  # seconds without a heartbeat, after which a worker counts as dead
_FAILURES = {kind.__name__: kind for kind in (BudgetSpent, RunStopped, UsageError, Outage, Crashing, ArticleError)}

logging.getLogger("procrastinate").addHandler(logging.NullHandler())


def open_queue(outputs: OutputFolder) -> Postgres:
    if not isinstance(outputs.database, Postgres):
        raise UsageError(say("queue-needs-database"))
    orders.set_up_queue(outputs.database, SchemaManager.get_schema())
    return outputs.database


def refuse_local_sources(assignment: Assignment) -> None:
    for place in assignment.sources:
        if not is_url(place):
            raise UsageError(say("workers-cannot-read", path=place))
    if assignment.pictures not in ("", COMMONS):
        raise UsageError(say("workers-cannot-read", path=assignment.pictures))


def failed(error: Exception, settings: Settings) -> dict[str, Any]:
    """The answer that stands for a worker's error, without the worker's keys."""
    name = next((name for name, kind in _FAILURES.items() if isinstance(error, kind)), "ArticleError")
    return {"error": name, "cause": to_stored(cause_of(error, settings))}


def result_of(answer: str) -> Any:
    fields = json.loads(answer)
    if "error" in fields:
        raise _FAILURES[fields["error"]](from_stored(fields["cause"]))
    return fields["result"]
