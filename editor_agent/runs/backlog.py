"""Which topics of a list are still to be written."""

from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass, replace

from filelock import Timeout

from editor_agent.assignment import Assignment
from editor_agent.errors import BadFile
from editor_agent.language import guess_language, profile
from editor_agent.messages import say
from editor_agent.runs.article_run import CRASHES_TO_ISOLATE
from editor_agent.runs.attempt import Outcome
from editor_agent.runs.workspace import Workspace
from editor_agent.storage import replies, unfinished
from editor_agent.storage.old_formats import was_guessed


@dataclass(frozen=True)
class Backlog:
    outcomes: dict[str, Outcome]  # by slug, each topic's outcome until the run has worked on it
    due: list[Assignment]  # in the order in which to work on them
    suspects: set[str]  # the slugs to work on alone, because the process has crashed on them more than once
    added: set[str]  # the slugs that this run has put on the list of articles, or marked for --force


def sort_out(workspace: Workspace, assignments: list[Assignment], force: bool, limit: int | None) -> Backlog:
    outputs = workspace.outputs
    _sweep(workspace, assignments)
    entries = {entry.slug: entry for entry in outputs.entries()}
    assignments = as_first_known(workspace, assignments, entries)
    fingerprints = outputs.index.fingerprints()
    by_slug: dict[str, Assignment] = {}
    for assignment in assignments:
        by_slug.setdefault(assignment.slug, assignment)
    known = by_slug.keys() & entries.keys() & fingerprints.keys()
    altered = {slug for slug in known if fingerprints[slug] != by_slug[slug].fingerprint}
    forced, added = _forced(workspace, set(by_slug), altered) if force else (set(), set())
    outcomes, due = {}, []
    for slug, assignment in by_slug.items():
        entry, changed = entries.get(slug), slug in altered
        if entry and entry.is_written and slug not in forced:
            outcomes[slug] = Outcome(slug, entry.topic, "skipped", entry.status, entry.reasons, changed=changed)
        elif entry and entry.status == "parked" and not force and not changed:
            outcomes[slug] = Outcome(slug, entry.topic, "parked", reasons=entry.reasons)
        else:
            outcomes[slug] = Outcome(slug, assignment.topic, "pending")
            due.append(assignment)
    started = {
        slug for slug, progress in replies.progress(outputs.database, outputs.prefix).items() if progress.replies
    }
    crashes = unfinished.crashed(outputs.database, outputs.prefix, CRASHES_TO_ISOLATE)
    due = sorted(due[:limit], key=lambda each: (crashes.get(each.slug, 0), each.slug not in started))
    for assignment in due:
        entry = entries.get(assignment.slug)
        if entry and entry.status == "pending" and (entry.reasons or assignment.slug in altered):
            outputs.index.note(assignment)  # with today's options, and without the cause of an earlier stop
        if not entry:
            outputs.index.note(assignment)
            added.add(assignment.slug)
            if assignment.guessed and not guess_language(assignment.topic).sure:
                name = profile(assignment.language).name
                workspace.report("notice", say("language-guessed", topic=assignment.topic, language=name))
    return Backlog(outcomes, due, set(crashes), added)


def as_first_known(workspace: Workspace, assignments: list[Assignment], known: Container[str]) -> list[Assignment]:
    """A feed's item with a new headline, or a topic whose language is now guessed differently, is still the article
    that it was."""
    if all(each.slug in known or not (each.guessed or each.item) for each in assignments):
        return assignments
    stored = {slug: each for slug, each in workspace.outputs.index.assignments().items() if slug in known}
    first_topics = {each.item: each.topic for each in stored.values() if each.item}
    languages = sorted({each.language for each in stored.values()})

    def as_stored(assignment: Assignment) -> Assignment:
        if assignment.slug not in known:
            assignment = replace(assignment, topic=first_topics.get(assignment.item, assignment.topic))
        if assignment.slug in known or not assignment.guessed:
            return assignment
        for other in (replace(assignment, language=language) for language in languages):
            if other.slug in stored and was_guessed(stored[other.slug], assignment.language):
                return other
        return assignment

    return [as_stored(each) for each in assignments]


def take_back(workspace: Workspace, backlog: Backlog) -> None:
    """A command that is refused leaves no topic waiting, unless a model has already been paid for it."""
    outputs = workspace.outputs
    for slug in backlog.added:
        key = workspace.key(slug)
        with suppress(Timeout), outputs.lock(slug, wait=False):
            if replies.stages_paid(outputs.database, key) - {"search"}:
                continue
            workspace.drop_checkpoints(slug)
            unfinished.delete(outputs.database, key)
            replies.delete_free(outputs.database, key)  # a paid search stays, for when the topic is asked for again
            outputs.index.delete_if_pending(slug)


def _forced(workspace: Workspace, slugs: set[str], changed: set[str]) -> tuple[set[str], set[str]]:
    """A `--force` that was cut short goes on with what it had left, and does not pay again for the rest,
    unless their options have changed since. Gives the slugs to write again, and the newly marked ones."""
    database = workspace.outputs.database
    marked = unfinished.forced(database)
    left = {slug for slug in slugs if workspace.key(slug) in marked}
    forced = left | changed if left else slugs
    if forced != slugs:
        workspace.report("notice", say("force-resumed", count=len(forced)))
    unfinished.force(database, [workspace.key(slug) for slug in forced - left])
    return forced, forced - left


def close_forced(workspace: Workspace, backlog: Backlog) -> None:
    for slug in backlog.outcomes:
        unfinished.unforce(workspace.outputs.database, workspace.key(slug))


def _sweep(workspace: Workspace, assignments: list[Assignment]) -> None:
    """Drop the progress of articles that were saved just before a crash, and of editions whose day or week is over.
    What another run is working on is left alone."""
    outputs = workspace.outputs
    for slug, saved_date in unfinished.saved_dates(outputs.database, outputs.prefix).items():
        with suppress(Timeout, BadFile), outputs.lock(slug, wait=False):
            if outputs.load(slug).date == saved_date:
                workspace.clear_progress(slug)
    current = {each.series: each.edition for each in assignments if each.edition}
    for slug, waiting in outputs.index.assignments(unwritten=True).items():
        old, new = waiting.edition, current.get(waiting.series, "")
        if len(old) == len(new) and old < new:  # a day is compared only with a day, a week with a week
            with suppress(Timeout), outputs.lock(slug, wait=False):
                workspace.forget(slug)
                outputs.index.delete(slug)
