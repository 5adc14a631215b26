"""The fact check on the whole draft: first its verdicts, and then the mends, beside the check of its headlines."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from langgraph.runtime import Runtime

from editor_agent import factcheck
from editor_agent.article import Section
from editor_agent.calls.threads import all_at_once
from editor_agent.errors import Refused
from editor_agent.factcheck import Evidence, Text
from editor_agent.factcheck.tidying import without_orphans
from editor_agent.graph.headlines import body_as_evidence, heading, sound_headlines, theirs
from editor_agent.graph.outlining import WITH_AN_EXAMPLE
from editor_agent.graph.retelling import in_source_words
from editor_agent.graph.state import ContentState, Headlines, Job
from editor_agent.render.markdown import render_units

QUICK_CALL = 8  # sentences; more judges at once, each with less to say, are done sooner


def check(state: ContentState, runtime: Runtime[Job]) -> dict[str, Any]:
    job, plan = runtime.context, state["plan"]
    drafts = [draft for _, draft in sorted(state["drafts"].items())]
    if plan.form in WITH_AN_EXAMPLE:
        plan = replace(plan, example=plan.example or drafts[0].example)
    notices = [job.model.settings.redact(draft.notice) for draft in drafts if draft.notice]
    for notice in notices:
        job.report("notice", notice)

    sections = [section.sentences for section in _drafted(state)]
    if not job.can.compose:
        stretches = [[state["dossier"][number - 1] for number in part.passages] for part in plan.outline]
        sections = [in_source_words(*each, job.language.tag) for each in zip(sections, stretches, strict=True)]
        sections = [[unit.unchecked() if job.judge else unit for unit in units] for units in sections]
    evidence = _evidence(job, state, plan.example)
    text = Text(sections, sentences_a_call=QUICK_CALL) if job.assignment.quick else Text(sections)
    text, left_out = _where_not_refused(partial(factcheck.check, job.judge, evidence=evidence), text)
    refusals = [draft.refusal for draft in drafts for _ in draft.sections]
    left_out |= {place: refusal for place, refusal in enumerate(refusals) if refusal}
    return {"checked": text, "left_out": left_out, "plan": plan, "notices": state["notices"] + notices}


def mend(state: ContentState, runtime: Runtime[Job]) -> dict[str, Any]:
    job, text, left_out = runtime.context, state["checked"], state["left_out"]
    if job.can.compose:
        evidence = _evidence(job, state, state["plan"].example)
        text, refused = _where_not_refused(partial(factcheck.settle, job.judge, evidence=evidence), text)
        left_out = left_out | refused
    sections = {}
    for place, drafted in enumerate(_drafted(state)):
        units = without_orphans(text.sections[place])
        cited = {cite for unit in units for cite in unit.cites}
        passages = [passage for passage in state["dossier"] if passage.id in cited]
        sections[place] = Section(drafted.heading, units, passages, text.changes.get(place, []))
        if units:
            job.report("section", drafted.heading.text, markdown=render_units(units))
    passed = {unit.text for unit in state["checked"].sentences if unit.verdict != "unsupported"}
    lost_a_pass = any(change.before in passed for section in sections.values() for change in section.changes)
    return {"sections": sections, "left_out": left_out, "headlines_in_doubt": bool(left_out) or lost_a_pass}


def check_headlines(state: ContentState, runtime: Runtime[Job]) -> dict[str, Any]:
    """Against the sentences that have passed. If one fails, the summary settles them against the mended body."""
    job, headlines = runtime.context, _headlines(runtime.context, state)
    body = [[unit for unit in units if unit.verdict != "unsupported"] for units in state["checked"].sections]
    if not job.can.compose or not any(unit.cites for units in body for unit in units):
        return {"headlines": headlines, "headlines_in_doubt": True}
    evidence = replace(body_as_evidence(job, body), today=state["today"])
    checked = sound_headlines(job, headlines, evidence)
    return {"headlines": checked or headlines, "headlines_in_doubt": not checked}


def _drafted(state: ContentState) -> list[Section]:
    return [section for _, draft in sorted(state["drafts"].items()) for section in draft.sections]


def _headlines(job: Job, state: ContentState) -> Headlines:
    plan, first = state["plan"], state["drafts"][0]
    title = theirs(job.outline.title) if job.outline and job.outline.title else heading(first.title or plan.title)
    headings = [section.heading for section in _drafted(state)]
    if job.outline and not job.can.compose:
        headings = [theirs(name) for name, _ in job.outline.sections]
    return Headlines(title, first.lead, headings, first.tags or plan.tags)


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


def _evidence(job: Job, state: ContentState, example: str) -> Evidence:
    evidence = job.evidence(state["dossier"], example)
    return replace(evidence, today=state["today"], as_cited=not job.can.compose)  # a source's own words are not mended
