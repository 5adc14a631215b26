"""One topic's turn in a run: written once, whoever else is running, and its failure counted."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal

from editor_agent.article import Article
from editor_agent.assignment import Assignment, LastEdition
from editor_agent.calls.run_limits import Limits
from editor_agent.errors import BadFile, Crashing, EditorError, NothingNew, Outage, RunStopped, UsageError
from editor_agent.holds import WITHDRAWN
from editor_agent.language import one_line
from editor_agent.limits import FAILURES_TO_PARK
from editor_agent.messages import changed, say
from editor_agent.progress import Reporter
from editor_agent.runs.article_run import write
from editor_agent.runs.workspace import Workspace
from editor_agent.settings import Settings
from editor_agent.storage import unfinished
from editor_agent.storage.database import storage_errors
from editor_agent.storage.old_formats import read_article
from editor_agent.storage.output_folder import OutputFolder, text_hash

EDITIONS_REMEMBERED = 60

Produce = Callable[[Workspace, Assignment, Limits, list[str]], dict[str, bytes]]


@dataclass(frozen=True)
class Outcome:
    slug: str
    topic: str
    result: Literal["written", "skipped", "failed", "parked", "pending", "removed", "covered"]
    status: str = ""  # of the article, if there is one
    reasons: list[str] = field(default_factory=list)  # why it is held, or why it failed
    notices: list[str] = field(default_factory=list)
    tokens: int = 0
    cost: float | None = 0.0
    changed: bool = False  # its options are no longer those that it was written with
    outage: bool = False
    outage_stage: str = ""


def attempt(
    workspace: Workspace,
    assignment: Assignment,
    limits: Limits,
    force: bool,
    produce: Produce = write,
    in_a_list: bool = True,
) -> Outcome:
    """In a list, a bad file fails its own topic. A command that has no other topic is refused."""
    outputs, slug, report = workspace.outputs, assignment.slug, Reporter(assignment.slug, workspace.watcher)
    with storage_errors(), outputs.lock(slug):
        limits.sleep(0)
        if not outputs.index.has(slug):
            report("done", "removed")
            return Outcome(slug, assignment.topic, "removed", reasons=[say("topic-removed")])
        still_forced = force and workspace.key(slug) in unfinished.forced(outputs.database)
        try:
            if outputs.has(slug) and not still_forced:  # by another run, while this one waited
                article = outputs.load(slug)
                report("done", article.status)
                return Outcome(slug, assignment.topic, "skipped", article.status, article.reasons)
            earlier = _earlier_editions(outputs, assignment)
            used = [source.url for article in earlier for source in article.sources]
            files = produce(workspace, replace(assignment, last_edition=_last_figures(earlier)), limits, used)
        except NothingNew as error:
            workspace.forget(slug)
            if not outputs.has(slug):
                outputs.index.delete(slug)
            report("done", str(error))
            return Outcome(slug, assignment.topic, "skipped", notices=[str(error)])
        except Exception as error:  # a fault of ours in one article must spare the others too
            if isinstance(error, RunStopped | UsageError) and not (in_a_list and isinstance(error, BadFile)):
                raise
            return _failed(workspace, assignment, error, force)
        article = _save(workspace, slug, files)
    report("done", article.status)
    tokens = article.total_usage.tokens
    notices = [] if assignment.stories else article.notices + article.missing_charts  # a passed-over story is routine
    return Outcome(slug, article.topic, "written", article.status, article.reasons, notices, tokens, article.cost)


def _save(workspace: Workspace, slug: str, files: dict[str, bytes]) -> Article:
    """Gives the new version as it was written. The saved record also has the cost of earlier versions."""
    outputs, article = workspace.outputs, read_article(files["article.json"].decode())
    if outputs.is_withdrawn(slug):
        from editor_agent.render.markdown import with_draft_flag

        text = with_draft_flag(files["index.md"].decode(), True)
        article = replace(article, holds=[*article.holds, WITHDRAWN], text_hash=text_hash(text))
        files = files | {"index.md": text.encode()}
    if outputs.has(slug):
        with_earlier = article.with_usage({"earlier": outputs.spent_on(slug)})
        files = files | {"article.json": with_earlier.to_json().encode()}
    unfinished.set_saved_date(outputs.database, workspace.key(slug), article.date)
    outputs.put(slug, files)
    workspace.clear_progress(slug)
    return article


def _failed(workspace: Workspace, assignment: Assignment, error: Exception, force: bool) -> Outcome:
    outputs, slug, cause = workspace.outputs, assignment.slug, cause_of(error, workspace.settings)
    failures = 0 if force else outputs.index.failures(assignment)
    if isinstance(error, Crashing):
        failures = FAILURES_TO_PARK
    elif not isinstance(error, Outage | BadFile):  # these are no fault of the topic, so they never park it
        failures += 1
    notices: list[str] = []
    if not outputs.has(slug):
        outputs.index.note(assignment, cause, failures)
        if failures >= FAILURES_TO_PARK:
            notices.append(say("parked"))
    Reporter(slug, workspace.watcher)("error", cause)
    outcome = Outcome(slug, assignment.topic, "failed", reasons=[cause], notices=notices)
    return replace(outcome, outage=True, outage_stage=error.stage) if isinstance(error, Outage) else outcome


def cause_of(error: Exception, settings: Settings) -> str:
    cause = str(error) if isinstance(error, EditorError) else say("unexpected", kind=type(error).__name__, cause=error)
    return settings.redact(changed(cause, one_line))


def _earlier_editions(outputs: OutputFolder, assignment: Assignment) -> list[Article]:
    """Of a standing topic, the latest first."""
    earlier = outputs.index.other_editions(assignment, EDITIONS_REMEMBERED) if assignment.edition else []
    return [outputs.load(slug) for slug in earlier if (outputs.path / slug / "article.json").exists()]


def _last_figures(earlier: list[Article]) -> LastEdition | None:
    if not earlier:
        return None
    last = earlier[0]
    is_outdated = any(sentence.lapsed for sentence in last.body)  # its text no longer says what its results do
    results = last.first_results if is_outdated else last.results
    return LastEdition(edition=last.assignment.edition, date=last.date[:10], results=results) if results else None
