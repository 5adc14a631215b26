"""Check the draft; then take in the line edit and the mends, and check whatever they changed."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from langgraph.runtime import Runtime

from editor_agent.article import Section, Sentence
from editor_agent.calls.threads import all_at_once
from editor_agent.errors import Refused
from editor_agent.factcheck import Evidence, Text, check, settle
from editor_agent.factcheck.tidying import without_orphans
from editor_agent.graph.retelling import in_source_words
from editor_agent.graph.state import ContentState, Job
from editor_agent.render.markdown import render_units


def review(state: ContentState, runtime: Runtime[Job]) -> dict[str, Any]:
    job, outline = runtime.context, state["plan"].outline
    drafts = [state["drafts"].get(place, []) for place in range(len(outline))]
    if not job.can.compose:
        stretches = [[state["dossier"][number - 1] for number in part.passages] for part in outline]
        drafts = [in_source_words(*each, job.language.tag) for each in zip(drafts, stretches, strict=True)]
        drafts = [[unit.unchecked() if job.judge else unit for unit in draft] for draft in drafts]
    text, left_out = _where_not_refused(lambda text: check(job.judge, text, _evidence(job, state)), Text(drafts))
    return {"reviewed": text, "left_out": left_out}


def mend(state: ContentState, runtime: Runtime[Job]) -> dict[str, Any]:
    job, text, left_out = runtime.context, state["reviewed"], state["left_out"]
    if job.can.compose:
        text, left_out = _where_not_refused(lambda each: settle(job.judge, each, _evidence(job, state)), _edited(state))
    sections = {}
    for place in sorted(state["drafts"].keys() - left_out.keys() - state["left_out"].keys()):
        units = without_orphans(text.sections[place])
        cited = {cite for unit in units for cite in unit.cites}
        passages = [passage for passage in state["dossier"] if passage.id in cited]
        sections[place] = Section(Sentence("", "heading"), units, passages, text.changes.get(place, []))
        job.report("section", state["plan"].outline[place].heading, markdown=render_units(units))
    passed = {unit.text for unit in state["reviewed"].sentences if unit.verdict != "unsupported"}
    lost_a_pass = any(change.before in passed for section in sections.values() for change in section.changes)
    return {"sections": sections, "left_out": left_out, "headlines_in_doubt": bool(left_out) or lost_a_pass}


def _edited(state: ContentState) -> Text:
    """A rewrite yields to a mend, and a mend to a cut."""
    text, edits = state["reviewed"], {}
    for section, own in state["edits"].items():
        first = sum(map(len, text.sections[:section]))
        for index, new in own.items() if text.sections[section] else []:
            if not new or text.sentences[first + index].verdict != "unsupported":
                edits[first + index] = new
    return text.rewritten(edits)


def _where_not_refused(work: Callable[[Text], Text], text: Text) -> tuple[Text, dict[int, str]]:
    """A section that the provider's moderation will not take is found by trying each alone, and is left out."""

    def refusal_of(place: int) -> str:
        try:
            work(replace(text, sections=[each if i == place else [] for i, each in enumerate(text.sections)]))
        except Refused as refusal:
            return str(refusal)
        return ""

    try:
        return work(text), {}
    except Refused:
        refusals = all_at_once(refusal_of, range(len(text.sections)))
    taken = replace(
        text, sections=[[] if refusal else each for each, refusal in zip(text.sections, refusals, strict=True)]
    )
    return work(taken.without_stale_recalls()), {place: refusal for place, refusal in enumerate(refusals) if refusal}


def _evidence(job: Job, state: ContentState) -> Evidence:
    evidence = job.evidence(state["dossier"], state["plan"].example)
    return replace(evidence, today=state["today"], as_cited=not job.can.compose)  # a source's own words are not mended
