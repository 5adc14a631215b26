"""One article through the graph, from wherever an earlier run left it."""

from collections.abc import Collection
from dataclasses import replace
from datetime import date, timedelta
from typing import TYPE_CHECKING, Any

import msgspec

from editor_agent.article import BRIEF
from editor_agent.assignment import Assignment, digest
from editor_agent.calls.run_limits import Limits
from editor_agent.errors import ArticleError, DeadEnd, RunStopped, UsageError
from editor_agent.messages import only_words, say
from editor_agent.outline import Outline
from editor_agent.progress import summed_up
from editor_agent.runs.workspace import RESEARCH, Workspace
from editor_agent.storage import replies, unfinished
from editor_agent.storage.database import storage_errors
from editor_agent.storage.output_folder import pack

if TYPE_CHECKING:
    from editor_agent.graph.build import Agent
    from editor_agent.graph.state import Request
    from editor_agent.writer.job import Job, Researched

# An article that ends its process, as by using up the memory, takes its neighbours with it. Each of them is a suspect
# until it has been tried alone.
CRASHES_TO_ISOLATE = 2
CRASHES_TO_PARK = 3
RESEARCH_DAYS = 7  # for which a plan's research is used; anything older would be reported as current


def write(
    workspace: Workspace, assignment: Assignment, limits: Limits, passed_over: Collection[str] = ()
) -> dict[str, bytes]:
    """The files of the article's folder. The caller saves them, and only then calls `clear_progress`."""
    database, key = workspace.outputs.database, workspace.key(assignment.slug)
    unfinished.count_crash(database, key)
    try:
        job = _prepare(workspace, assignment, limits, passed_over)
        try:
            result = _resume(workspace, job) or _run(workspace, job, {"topic": assignment.topic})
        except DeadEnd:
            workspace.drop_checkpoints(assignment.slug)
            replies.keep_only_the_bill(database, key)
            raise
    finally:
        unfinished.clear_crashes(database, key)
    return pack(result["article"], result["markdown"]) | {"cover.png": result["cover"], **result["charts"]}


def plan(workspace: Workspace, assignment: Assignment) -> Outline:
    """The graph as far as its plan. The topic then waits on the list, and its cost goes on the article's bill."""
    from editor_agent.writer.job import Researched

    outputs, slug = workspace.outputs, assignment.slug
    with outputs.lock(slug):
        job = replace(_prepare(workspace, assignment, Limits(outputs.database), ()), plan_only=True)
        if not outputs.has(slug):
            outputs.index.note(assignment)
        graph = _graph(workspace).copy({"checkpointer": None})
        updates = graph.stream({"topic": assignment.topic}, _thread(workspace, job), context=job, stream_mode="updates")
        try:
            content = next(update["content"] for update in updates if "content" in update)
        except DeadEnd:
            replies.keep_only_the_bill(outputs.database, workspace.key(slug))
            raise
        made = content["plan"]
        sections = [(part.heading, part.beats) for part in made.outline]
        outline = Outline(made.title, sections, made.point, is_private=bool(assignment.sources))
        dossier = [passage for passage in content["dossier"] if passage.source != BRIEF]
        found = Researched(dossier, content["calculations"], outline.markdown, made.form)
        _keep_research(workspace, assignment, job.library.own_version(), found)
    return outline


def _keep_research(workspace: Workspace, assignment: Assignment, documents: str, researched: "Researched") -> None:
    """What `plan` has paid for is kept for the writing that follows."""
    terms = _research_terms(assignment, documents)
    record = {"terms": terms, "day": str(date.today()), "is_private": bool(assignment.sources)}
    fields = msgspec.to_builtins(researched, enc_hook=only_words)
    with storage_errors():
        workspace.store.put(RESEARCH, workspace.key(assignment.slug), record | fields)


def _kept_research(workspace: Workspace, assignment: Assignment, documents: str) -> "Researched | None":
    """`documents` is the version of the user's files. Length, voice, brief and links may differ from the plan's."""
    from editor_agent.writer.job import Researched

    with storage_errors():
        item = workspace.store.get(RESEARCH, workspace.key(assignment.slug))
    if not item:
        return None
    if item.value["is_private"] and assignment.outline and not assignment.sources:
        raise UsageError(say("planned-from-documents"))
    oldest = date.today() - timedelta(1 if assignment.recent == "day" else RESEARCH_DAYS)
    is_usable = item.value["terms"] == _research_terms(assignment, documents) and item.value["day"] >= str(oldest)
    return msgspec.convert(item.value, Researched) if is_usable else None


def _research_terms(assignment: Assignment, documents: str) -> str:
    return digest(
        assignment.sources, assignment.web, assignment.recent, assignment.sites, assignment.not_sites, documents
    )


def _prepare(workspace: Workspace, assignment: Assignment, limits: Limits, passed_over: Collection[str]) -> "Job":
    job = workspace.job(assignment, limits, passed_over=passed_over)
    documents = job.library.own_version()  # before any call is paid for, in case there is nothing to read
    for notice in summed_up(job.library.left_out()):
        job.report("notice", notice)
    if assignment.web and not replies.stages_paid(workspace.outputs.database, job.ledger.key):
        job.library.find(assignment.topic)  # the search runs while LangGraph is imported
    job = replace(workspace.with_house_style(job), researched=_kept_research(workspace, assignment, documents))
    _drop_stale_checkpoints(workspace, assignment, documents)
    return job


def _drop_stale_checkpoints(workspace: Workspace, assignment: Assignment, documents: str) -> None:
    """Paid replies stay, because a reply is used again only for the very same request."""
    from editor_agent.graph.state import CHECKPOINT_VERSION

    database, key, settings = workspace.outputs.database, workspace.key(assignment.slug), workspace.settings
    fingerprint = digest(assignment.fingerprint, documents, settings.provider, settings.model, CHECKPOINT_VERSION)
    if not unfinished.has_fingerprint(database, key, fingerprint):
        workspace.drop_checkpoints(assignment.slug)
        unfinished.set_fingerprint(database, key, fingerprint)


def _resume(workspace: Workspace, job: "Job") -> dict[str, Any] | None:
    """Go on from the last checkpoint. Gives None if there is no checkpoint that can be used."""
    try:
        with storage_errors():
            checkpoint = workspace.checkpointer.get_tuple(_thread(workspace, job))
        if not checkpoint:
            return None
        _report_progress(workspace, job)
        return _run(workspace, job, None)
    except (RunStopped, ArticleError):
        raise
    except Exception:  # damaged state can raise anything; a fault that lies elsewhere will come again
        job.report("notice", say("progress-unusable", slug=job.assignment.slug))
        workspace.drop_checkpoints(job.assignment.slug)
        return None


def _report_progress(workspace: Workspace, job: "Job") -> None:
    """Report the sections that an earlier run had finished."""
    from editor_agent.render.markdown import render_sentences

    with storage_errors():
        snapshot = _graph(workspace).get_state(_thread(workspace, job), subgraphs=True)
    state = dict(snapshot.values)
    for task in snapshot.tasks:
        state |= getattr(task.state, "values", {})
    if "plan" in state:
        job.report("stage", "write")
    for _, section in sorted(state.get("sections", {}).items()):
        job.report("section", section.heading.text, markdown=render_sentences(section.sentences))


def _run(workspace: Workspace, job: "Job", request: "Request | None") -> dict[str, Any]:
    with storage_errors():
        return dict(_graph(workspace).invoke(request, _thread(workspace, job), context=job, durability="sync"))


def _thread(workspace: Workspace, job: "Job") -> Any:
    return {"configurable": {"thread_id": workspace.key(job.assignment.slug)}}


def _graph(workspace: Workspace) -> "Agent":
    from editor_agent.runs.agent import graph_of

    return graph_of(workspace)
