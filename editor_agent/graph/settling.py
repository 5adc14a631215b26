"""Check, mend once, check again, remove: the same for a section, a revision, the lead and the headings."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from editor_agent.article import Change, Sentence
from editor_agent.checks.sentences import AFTER_A_CHANGE, Evidence, apply_rules
from editor_agent.graph.judge import judge
from editor_agent.graph.state import Checked, Job
from editor_agent.language import join_sentences

Settled = tuple[list[Sentence], list[Change]]


def check(job: Job, units: list[Sentence], evidence: Evidence) -> Checked:
    """A verdict for each unit that has none."""
    units = apply_rules(units, evidence, job.assignment.language, judged=not job.small)
    return Checked(units) if job.small else judge(job.model, units, evidence)


def settle(job: Job, units: list[Sentence], evidence: Evidence, changes: Sequence[Change] = ()) -> Settled:
    """Check and mend until all has passed. It ends because no sentence is mended twice."""
    changes = list(changes)
    while any(unit.verdict in ("unchecked", "unsupported") and unit.kind != "code" for unit in units):
        units, changes = mended(check(job, units, evidence), changes)
    return units, changes


def mended(checked: Checked, changes: list[Change], edits: Mapping[int, list[Sentence]] | None = None) -> Settled:
    """With each failure mended or removed, and with a line editor's cuts and rewrites, which yield to a mend."""
    replacements, changes = dict(edits or {}), list(changes)
    for place, unit in enumerate(checked.sentences):
        is_cut = replacements.get(place) == []
        if unit.verdict != "unsupported" or is_cut:
            continue
        if unit.repaired:
            replacements[place] = []
            _strike_out(unit, changes)
        else:
            replacements[place] = checked.mends.get(place, [])
            after = join_sentences([new.text for new in replacements[place]])
            changes.append(Change(unit.text, after, unit.reason, unit.kind))
    return _replaced(checked.sentences, replacements), changes


def _strike_out(failed_mend: Sentence, changes: list[Change]) -> None:
    for i in reversed(range(len(changes))):
        if failed_mend.text in changes[i].after:
            changes[i] = replace(changes[i], after=changes[i].after.replace(failed_mend.text, "", 1).strip())
            return


def _replaced(units: list[Sentence], replacements: Mapping[int, list[Sentence]]) -> list[Sentence]:
    """A sentence may lean on the one before it, so when that one changes it is checked again."""
    result = []
    for place, unit in enumerate(units):
        follows_a_change = place - 1 in replacements and units[place - 1].kind != "heading"
        if place in replacements:
            result += replacements[place]
        elif follows_a_change and unit.kind == "prose":
            result.append(replace(unit, verdict="unchecked", reason=AFTER_A_CHANGE))
        else:
            result.append(unit)
    return result
