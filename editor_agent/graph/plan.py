"""Settle who writes what. One writer needs no plan; several have an outline, and a stretch of it each."""

from dataclasses import replace
from itertools import accumulate, groupby
from typing import Literal

from langgraph.runtime import Runtime
from langgraph.types import Command, Send

from editor_agent.article import BRIEF, Passage
from editor_agent.graph.gather import no_sources
from editor_agent.graph.state import ContentState
from editor_agent.sources.passages import size
from editor_agent.writer.job import Job
from editor_agent.writer.moderation import screened
from editor_agent.writer.outlines import is_only, outline_prompt, outline_tokens, read_outline_reply
from editor_agent.writer.plans import Order, Plan, Stretch

LEAD_WORDS = 30  # which count toward the length
THIN = 0.8  # a plan for less than this share of the length is short on purpose


def plan(state: ContentState, runtime: Runtime[Job]) -> Command[Literal["write", "research"]]:
    job, dossier = runtime.context, state["dossier"]
    form = state["choice"].form if "choice" in state else job.researched.form if job.researched else ""
    may_ask = job.assignment.quick and "choice" not in state and not job.researched
    if all(passage.source == BRIEF for passage in dossier):
        if may_ask:
            return Command(goto="research")
        raise no_sources(job)

    if job.has_one_writer and not job.plan_only:
        made = Plan("", [], form or "feature")
        stretches = [Stretch(0, 0, _length(job, dossier))]
    else:
        dossier, outline = _outlined(job, state["today"], dossier, form, may_ask)
        if outline is None:
            return Command(goto="research")
        if not outline.outline:
            raise no_sources(job)
        made = with_lengths(job, outline, dossier)
        stretches = _stretches(job, made)

    update = {"plan": made, "dossier": dossier}
    if job.plan_only:
        return Command(update=update)
    job.report("stage", "write")
    today, calculations = state["today"], state["calculations"]
    orders = [
        Order(stretch=each, plan=made, dossier=dossier, today=today, calculations=calculations) for each in stretches
    ]
    return Command(update=update, goto=[Send("write", order) for order in orders])


def _outlined(
    job: Job, today: str, dossier: list[Passage], form: str, may_ask: bool
) -> tuple[list[Passage], Plan | None]:
    """The dossier without what the planner or the provider turned away. No plan, if more research is wanted."""

    def read(reply: str) -> Plan | None:
        if may_ask and (is_only("MORE", reply) or is_only("NOTHING", reply)):
            return None
        return replace(read_outline_reply(job, reply, form), asked=(form, may_ask))

    def ask(passages: list[Passage]) -> Plan | None:
        return job.model.ask("outline", outline_prompt(job, today, passages, form, may_ask), read, outline_tokens(job))

    dossier, made = screened(job, dossier, ask)
    return _on_the_subject(job, dossier, made) if made else (dossier, None)


def _on_the_subject(job: Job, dossier: list[Passage], made: Plan) -> tuple[list[Passage], Plan]:
    """Where pages go, the passages are numbered anew, and the writers cannot go on from the planner's conversation."""
    named = {passage.source.whole for number, passage in enumerate(dossier, 1) if number in made.off}
    off = {source for source in named if not job.evidence([]).is_from_user(source)}
    kept = {number: passage for number, passage in enumerate(dossier, 1) if passage.source.whole not in off}
    if not off or not kept:
        return dossier, made
    numbers = {old: new for new, old in enumerate(kept, 1)}
    parts = [replace(part, passages=[numbers[old] for old in part.passages if old in kept]) for part in made.outline]
    return list(kept.values()), replace(made, outline=parts, reply="")


def _length(job: Job, dossier: list[Passage]) -> int:
    """Of the body. Thin sources give a shorter article, never padding."""
    material = sum(size(passage.text) for passage in dossier) / job.article_bytes * job.words
    return max(25, round(min(job.words - job.language.in_units(LEAD_WORDS), 0.85 * material)))


def with_lengths(job: Job, made: Plan, dossier: list[Passage]) -> Plan:
    """The planner's proportions, at the length asked for."""
    planned = [part.words or job.words / len(made.outline) for part in made.outline]
    total = min(_length(job, dossier), sum(planned)) if sum(planned) < THIN * job.words else _length(job, dossier)
    parts = [
        replace(part, words=max(25, round(total * words / sum(planned))))
        for part, words in zip(made.outline, planned, strict=True)
    ]
    return replace(made, outline=parts)


def _stretches(job: Job, made: Plan) -> list[Stretch]:
    """A section each where nobody edits; else runs of sections of about the same length."""
    lengths = [part.words for part in made.outline]
    share = sum(lengths) / job.writers
    middles = [end - words / 2 for end, words in zip(accumulate(lengths), lengths, strict=True)]
    writers = [int(middle / share) for middle in middles] if job.has_editor else range(len(lengths))
    runs = [list(run) for _, run in groupby(range(len(lengths)), lambda place: writers[place])]
    return [Stretch(run[0], len(run), sum(lengths[place] for place in run)) for run in runs]
