"""The research that `plan` has paid for, kept for the writing that follows."""

from datetime import date, timedelta
from typing import TYPE_CHECKING

import msgspec

from editor_agent.assignment import Assignment, digest
from editor_agent.errors import UsageError
from editor_agent.messages import only_words, say
from editor_agent.runs.workspace import RESEARCH, Workspace
from editor_agent.storage.database import storage_errors

if TYPE_CHECKING:
    from editor_agent.writer.job import Researched

KEPT_DAYS = 7  # older research would be told as current; with --recent day, one


def keep(workspace: Workspace, assignment: Assignment, documents: str, researched: "Researched") -> None:
    record = {"terms": _terms(assignment, documents), "day": str(date.today()), "is_private": bool(assignment.sources)}
    fields = msgspec.to_builtins(researched, enc_hook=only_words)
    with storage_errors():
        workspace.store.put(RESEARCH, workspace.key(assignment.slug), record | fields)


def kept(workspace: Workspace, assignment: Assignment, documents: str) -> "Researched | None":
    """`documents` is the version of the user's own. The length, the voice, the brief and the links may all differ."""
    from editor_agent.writer.job import Researched

    with storage_errors():
        item = workspace.store.get(RESEARCH, workspace.key(assignment.slug))
    if not item:
        return None
    if item.value["is_private"] and assignment.outline and not assignment.sources:
        raise UsageError(say("planned-from-documents"))
    oldest = date.today() - timedelta(1 if assignment.recent == "day" else KEPT_DAYS)
    is_usable = item.value["terms"] == _terms(assignment, documents) and item.value["day"] >= str(oldest)
    return msgspec.convert(item.value, Researched) if is_usable else None


def _terms(assignment: Assignment, documents: str) -> str:
    return digest(
        assignment.sources, assignment.web, assignment.recent, assignment.sites, assignment.not_sites, documents
    )
