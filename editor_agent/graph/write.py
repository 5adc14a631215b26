"""One writer's draft: the whole article, or a stretch of its plan."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Literal

from langchain_core.messages import AIMessage, AnyMessage
from langgraph.runtime import Runtime
from langgraph.types import Command, Send

from editor_agent.article import BRIEF, Passage, Section
from editor_agent.draft import parse_draft
from editor_agent.errors import BadReply, Refused
from editor_agent.graph.gather import no_sources
from editor_agent.graph.state import EditOrder
from editor_agent.language import tokens
from editor_agent.render.markdown import render_sentences
from editor_agent.sources.passages import Ranking, fit, size
from editor_agent.writer.headlines import heading
from editor_agent.writer.job import Job
from editor_agent.writer.manuscript import notes_and_article, read_draft
from editor_agent.writer.moderation import screened
from editor_agent.writer.outlines import is_only, outline_prompt
from editor_agent.writer.plans import Draft, Order
from editor_agent.writer.prompts import numbered, prompt


def write(state: Order, runtime: Runtime[Job]) -> Command[Literal["edit", "check"]]:
    job, update = runtime.context, {}
    if state["plan"].outline:
        draft = _unless_refused(job, state)
    else:  # the only writer is also the first to be shown the dossier
        dossier, draft = screened(job, state["dossier"], lambda passages: _drafted(job, {**state, "dossier": passages}))
        state, update = {**state, "dossier": dossier}, {"dossier": dossier}
        if not draft.sections:
            raise no_sources(job)
    if job.has_editor:
        return Command(update=update, goto=Send("edit", EditOrder(**state, draft=draft)))
    return Command(update={"drafts": {state["stretch"].first: draft}}, goto="check")


def _unless_refused(job: Job, order: Order) -> Draft:
    try:
        return _drafted(job, order)
    except Refused as refusal:
        parts = order["plan"].outline[order["stretch"].first :][: order["stretch"].count]
        return Draft([Section(heading(part.heading), [], []) for part in parts], refusal=str(refusal))


def _drafted(job: Job, order: Order) -> Draft:
    def read(reply: str) -> Draft:
        if is_only("NOTHING", reply) and not order["plan"].outline:
            return Draft([])
        return read_draft(job, order, reply)

    listen = by_paragraphs(partial(show_draft, job, order)) if job.is_watched else None
    draft = job.model.ask(
        "write", conversation(job, order), read, job.reply_tokens(order["stretch"].words), listen=listen
    )
    if listen:
        show_draft(job, order, draft.reply)
    return draft


def conversation(job: Job, order: Order) -> list[AnyMessage]:
    """Up to the writer's turn. It goes on from the planner's where it can, as a provider's cache holds that."""
    plan, dossier = order["plan"], order["dossier"]
    goes_on = bool(plan.reply) and job.holds_dossier
    question = prompt(
        job,
        "write",
        today=order["today"],
        plan=plan,
        stretch=order["stretch"],
        outline=job.outline,
        most_sections=job.section_count - 1,
        passages=[] if goes_on else numbered(dossier, dossier if job.holds_dossier else _passages_for(job, order)),
        calculations=order["calculations"],
        has_queries=any(passage.query for passage in dossier),
    )
    if not goes_on:
        return question
    return [*outline_prompt(job, order["today"], dossier, *plan.asked), AIMessage(plan.reply), *question]


def _passages_for(job: Job, order: Order) -> list[Passage]:
    """For a writer whose window cannot hold the dossier: the planned ones, then the closest to its beats."""
    plan, dossier = order["plan"], order["dossier"]
    part = plan.outline[order["stretch"].first]
    wanted = [passage for number, passage in enumerate(dossier, 1) if number in part.passages]
    wanted += [passage for passage in dossier if passage.source == BRIEF]
    room = job.room(job.dossier_room, job.reply_tokens(part.words) + tokens(plan.reply))
    wanted += Ranking(dossier).best(f"{part.heading} {part.beats}", room)
    return fit(list(dict.fromkeys(wanted)), room) or [min(dossier, key=lambda passage: size(passage.text))]


def by_paragraphs(work: Callable[[str], None]) -> Callable[[str, str], None]:
    """A listener that hands on a reply's whole paragraphs, each time that there is one more."""

    def listen(piece: str, so_far: str) -> None:
        if "\n\n" in so_far[-len(piece) - 1 :]:
            with suppress(BadReply):  # the article has not begun
                work(so_far.rpartition("\n\n")[0])

    return listen


def show_draft(job: Job, order: Order, reply: str) -> None:
    with suppress(BadReply):
        sentences = parse_draft(notes_and_article(reply)[1], {}, job.assignment.language)
        job.report("draft", place=order["stretch"].first, markdown=render_sentences(sentences))
