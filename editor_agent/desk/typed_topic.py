"""A topic that is typed at the desk, and may be on the list already."""

from dataclasses import replace

from editor_agent.assignment import Assignment
from editor_agent.desk.work import Work
from editor_agent.errors import UsageError
from editor_agent.messages import say
from editor_agent.runs.backlog import as_first_known


def write_typed(desk: Work, typed: Assignment) -> tuple[str, str]:
    """Gives its slug, and a notice if its options came too late to be used."""
    [typed] = as_first_known(desk.workspace, [typed], {entry.slug for entry in desk.outputs.entries()})
    if desk.outputs.has(typed.slug):
        written = desk.outputs.index.assignments().get(typed.slug, typed)
        return typed.slug, "" if _with_options(written, typed) == written else say("written-otherwise")
    listed = _unwritten(desk, typed) or typed
    wanted = _with_options(listed, typed)
    if listed.brief not in ("", wanted.brief):
        raise UsageError(say("topic-has-a-brief"))
    if desk.write(wanted) or wanted == listed:
        return wanted.slug, ""
    return wanted.slug, say("under-way-otherwise")


def _unwritten(desk: Work, typed: Assignment) -> Assignment | None:
    """The same topic, though it may be an edition, or in a language that was not typed."""
    unwritten = desk.outputs.index.assignments(unwritten=True)
    if typed.slug in unwritten:
        return unwritten[typed.slug]
    for other in unwritten.values():
        is_namesake = replace(typed, language=other.language).series == other.series
        if is_namesake and (typed.guessed or other.language == typed.language):
            return other
    return None


def _with_options(listed: Assignment, typed: Assignment) -> Assignment:
    """An option that was left empty stays as it is on the list."""
    words, brief = typed.words or listed.words, typed.brief or listed.brief
    return replace(listed, words=words, brief=brief, quick=typed.quick or listed.quick)
