"""The fact check on the whole draft: first its verdicts, and then the mends, beside the check of its headlines."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from langgraph.runtime import Runtime

from editor_agent import factcheck
from editor_agent.article import Passage, Section, Sentence
from editor_agent.calls.threads import all_at_once
from editor_agent.errors import Refused
from editor_agent.factcheck import Evidence, Text
from editor_agent.factcheck.cleanup import without_orphans
from editor_agent.graph.state import ContentState
from editor_agent.render.markdown import render_sentences
from editor_agent.writer.headlines import Headlines, body_as_evidence, heading, sound_headlines, theirs
from editor_agent.writer.job import Job
from editor_agent.writer.outlines import WITH_AN_EXAMPLE

QUICK_CALL = 8  # sentences; more judges at once, each with less to say, are done sooner


def check(state: ContentState, runtime: Runtime[Job]) -> dict[str, Any]:
    job, plan = runtime.context, state["plan"]
    drafts = [draft for _, draft in sorted(state["drafts"].items())]
    if plan.form in WITH_AN_EXAMPLE:
        plan = replace(plan, example=plan.example or drafts[0].example)
    notices = [job.settings.redact(draft.notice) for draft in drafts if draft.notice]
    for notice in notices:
        job.report("notice", notice)

    sections = [section.sentences for section in _drafted(state)]
    evidence = _evidence(job, state, plan.example)
    text = Text(sections, sentences_a_call=QUICK_CALL) if job.assignment.quick else Text(sections)
    text, left_out = where_not_refused(partial(factcheck.check, job.judge, evidence=evidence), text)
    refusals = [draft.refusal for draft in drafts for _ in draft.sections]
    left_out |= {place: refusal for place, refusal in enumerate(refusals) if refusal}
    return {"checked": text, "left_out": left_out, "plan": plan, "notices": state["notices"] + notices}


def mend(state: ContentState, runtime: Runtime[Job]) -> dict[str, Any]:
    job, evidence = runtime.context, _evidence(runtime.context, state, state["plan"].example)
    text, refused = where_not_refused(partial(factcheck.settle, job.judge, evidence=evidence), state["checked"])
    left_out = state["left_out"] | refused
    headings = [section.heading for section in _drafted(state)]
    sections = dict(enumerate(finished_sections(job, headings, text, state["dossier"])))
    passed = {sentence.text for sentence in state["checked"].sentences if sentence.verdict != "unsupported"}
    lost_a_pass = any(change.before in passed for section in sections.values() for change in section.changes)
    return {"sections": sections, "left_out": left_out, "headlines_in_doubt": bool(left_out) or lost_a_pass}


def finished_sections(job: Job, headings: list[Sentence], text: Text, dossier: list[Passage]) -> list[Section]:
    sections = []
    for place, name in enumerate(headings):
        sentences = without_orphans(text.sections[place])
        cited = {cite for sentence in sentences for cite in sentence.cites}
        passages = [passage for passage in dossier if passage.id in cited]
        sections.append(Section(name, sentences, passages, text.changes.get(place, [])))
        if sentences:
            job.report("section", name.text, markdown=render_sentences(sentences))
    return sections


def check_headlines(state: ContentState, runtime: Runtime[Job]) -> dict[str, Any]:
    """Against the sentences that have passed. If one fails, the summary settles them against the mended body."""
    job, headlines = runtime.context, _headlines(runtime.context, state)
    body = [
        [sentence for sentence in sentences if sentence.verdict != "unsupported"]
        for sentences in state["checked"].sections
    ]
    if not any(sentence.cites for sentences in body for sentence in sentences):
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
    return Headlines(title, first.lead, headings, first.tags)


def where_not_refused(work: Callable[[Text], Text], text: Text) -> tuple[Text, dict[int, str]]:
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
    return replace(job.evidence(state["dossier"], example), today=state["today"])
