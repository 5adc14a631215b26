"""Which topics of a list are still to be written."""

import json
import re
from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass, replace

from filelock import Timeout

from editor_agent.assignment import Assignment
from editor_agent.errors import BadFile
from editor_agent.language import HAN, Language, guess_language, profile
from editor_agent.progress import Reporter
from editor_agent.runs.attempt import Outcome
from editor_agent.runs.crashes import CRASHES_TO_ISOLATE
from editor_agent.runs.writer import Writer


@dataclass(frozen=True)
class Backlog:
    outcomes: dict[str, Outcome]  # each topic's, if nothing were done
    due: list[Assignment]  # in the order in which to work on them
    suspects: set[str]  # the slugs to work on alone, as the process has died more than once while at them
    added: set[str]  # the slugs that this run has put on the list of articles, or marked for --force


def sort_out(writer: Writer, assignments: list[Assignment], force: bool, limit: int | None) -> Backlog:
    shelf = writer.shelf
    _sweep(writer, assignments)
    entries = {entry.slug: entry for entry in shelf.entries()}
    assignments = as_first_guessed(writer, assignments, entries)
    fingerprints = dict(shelf.index.run("SELECT slug, fingerprint FROM articles WHERE fingerprint IS NOT NULL"))
    by_slug: dict[str, Assignment] = {}
    for assignment in assignments:
        by_slug.setdefault(assignment.slug, assignment)
    known = by_slug.keys() & entries.keys() & fingerprints.keys()
    altered = {slug for slug in known if fingerprints[slug] != by_slug[slug].fingerprint}
    forced, added = _forced(writer, set(by_slug), altered) if force else (set(), set())
    outcomes, due = {}, []
    for slug, assignment in by_slug.items():
        entry, changed = entries.get(slug), slug in altered
        if entry and entry.status in ("ready", "needs-review") and slug not in forced:
            outcomes[slug] = Outcome(slug, entry.topic, "skipped", entry.status, entry.reasons, changed=changed)
        elif entry and entry.status == "parked" and not force and not changed:
            outcomes[slug] = Outcome(slug, entry.topic, "parked", reasons=entry.reasons)
        else:
            outcomes[slug] = Outcome(slug, assignment.topic, "pending")
            due.append(assignment)
    started = {slug for slug, progress in shelf.progress().items() if progress.replies}
    crashes = _crashes(writer)
    due = sorted(due[:limit], key=lambda each: (crashes.get(each.slug, 0), each.slug not in started))
    for assignment in due:
        if assignment.slug not in entries:
            shelf.note(assignment)
            added.add(assignment.slug)
            if assignment.guessed and not guess_language(assignment.topic).sure:
                name = profile(assignment.language).name
                Reporter("", writer.watcher)("notice", f"“{assignment.topic}” is taken for {name}; --lang sets another")
    return Backlog(outcomes, due, set(crashes), added)


def as_first_guessed(writer: Writer, assignments: list[Assignment], known: Container[str]) -> list[Assignment]:
    """A topic whose language is now guessed differently is still the article that it was."""
    if all(each.slug in known or not each.guessed for each in assignments):
        return assignments
    rows = writer.shelf.index.run("SELECT slug, assignment FROM articles WHERE assignment IS NOT NULL")
    stored = {slug: Assignment(**json.loads(fields)) for slug, fields in rows if slug in known}
    languages = sorted({each.language for each in stored.values()})

    def as_stored(assignment: Assignment) -> Assignment:
        if assignment.slug in known or not assignment.guessed:
            return assignment
        for other in (replace(assignment, language=language) for language in languages):
            if other.slug in stored and _was_guessed(stored[other.slug], assignment.language):
                return other
        return assignment

    return [as_stored(each) for each in assignments]


def _was_guessed(stored: Assignment, guess: Language) -> bool:
    if stored.guessed is not None:
        return stored.guessed
    # Before that was stored, a topic was taken for Chinese if it had Han characters, and else for English.
    if stored.language == "en":
        return not guess.startswith("zh")
    return not guess.startswith("zh") and bool(re.search(f"[{HAN}]", stored.topic))


def _crashes(writer: Writer) -> dict[str, int]:
    prefix = writer.shelf.prefix
    sql = "SELECT slug, crashes FROM unfinished WHERE crashes >= ? AND slug LIKE ?"
    rows = writer.shelf.database.run(sql, CRASHES_TO_ISOLATE, f"{prefix}%")
    return {key.removeprefix(prefix): count for key, count in rows}


def take_back(writer: Writer, backlog: Backlog) -> None:
    """A command that is refused leaves no topic waiting, unless a model has already been paid for it."""
    shelf = writer.shelf
    for slug in backlog.added:
        key = writer.key(slug)
        with suppress(Timeout), shelf.lock(slug, wait=False):
            if shelf.database.run("SELECT 1 FROM calls WHERE slug = ? AND stage <> 'search' LIMIT 1", key):
                continue
            writer.drop_checkpoints(slug)
            shelf.database.run("DELETE FROM unfinished WHERE slug = ?", key)
            # A search that cost money stays on record, for when the topic is asked for again.
            shelf.database.run("DELETE FROM calls WHERE slug = ? AND cost = 0", key)
            shelf.index.run("DELETE FROM articles WHERE slug = ? AND status = 'pending'", slug)


def _forced(writer: Writer, slugs: set[str], changed: set[str]) -> tuple[set[str], set[str]]:
    """A `--force` that was cut short goes on with what it had left, and does not pay again for the rest,
    unless their options have changed since. Gives those to write again, and which of them are newly marked."""
    database = writer.shelf.database
    marked = {key for (key,) in database.run("SELECT slug FROM unfinished WHERE forced = 1")}
    left = {slug for slug in slugs if writer.key(slug) in marked}
    forced = left | changed if left else slugs
    if forced != slugs:
        Reporter("", writer.watcher)("notice", f"going on with an earlier --force, which has {len(forced)} left")
    # One statement, since a crash between two would pass for a --force that had only the first part left.
    if keys := [writer.key(slug) for slug in forced - left]:
        rows = ", ".join(["(?, 1)"] * len(keys))
        database.run(
            f"INSERT INTO unfinished (slug, forced) VALUES {rows} ON CONFLICT (slug) DO UPDATE SET forced = 1", *keys
        )
    return forced, forced - left


def close_forced(writer: Writer, backlog: Backlog) -> None:
    for slug in backlog.outcomes:
        writer.shelf.database.run("UPDATE unfinished SET forced = 0 WHERE slug = ?", writer.key(slug))


def _sweep(writer: Writer, assignments: list[Assignment]) -> None:
    """Drop the progress of articles that were saved just before a crash, and of editions whose day or week is over.
    What another run is working on is left alone."""
    shelf = writer.shelf
    sql = "SELECT slug, saved_date FROM unfinished WHERE saved_date <> '' AND slug LIKE ?"
    for key, saved_date in shelf.database.run(sql, f"{shelf.prefix}%"):
        slug = key.removeprefix(shelf.prefix)
        with suppress(Timeout, BadFile), shelf.lock(slug, wait=False):
            if shelf.load(slug).date == saved_date:
                writer.forget(slug)
    current = {each.series: each.edition for each in assignments if each.edition}
    for slug, series, stored in shelf.index.run("SELECT slug, series, assignment FROM articles WHERE stamp = ''"):
        old, new = json.loads(stored)["edition"], current.get(series, "")
        if len(old) == len(new) and old < new:  # a day is compared only with a day, a week with a week
            with suppress(Timeout), shelf.lock(slug, wait=False):
                writer.forget(slug)
                shelf.index.run("DELETE FROM articles WHERE slug = ?", slug)
