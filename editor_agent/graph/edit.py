"""An editor rewrites a writer's draft, with the dossier at hand. If that fails, the draft stands."""

from concurrent.futures import wait
from dataclasses import replace
from functools import partial
from typing import Any

from langchain_core.messages import AIMessage
from langgraph.runtime import Runtime

from editor_agent.draft import ids_by_mark
from editor_agent.errors import ArticleError, BadReply, Outage
from editor_agent.factcheck import Text
from editor_agent.factcheck.verdicts import HeadStart
from editor_agent.graph.state import EditOrder
from editor_agent.graph.write import by_paragraphs, conversation, show_draft
from editor_agent.language import length
from editor_agent.messages import say
from editor_agent.writer.job import Job
from editor_agent.writer.manuscript import notes_and_article, read_draft, read_sentences, sections_of, top_of
from editor_agent.writer.plans import Draft
from editor_agent.writer.prompts import prompt

KEPT = 0.5  # of the draft's length and of its citations; a rewrite with less has lost its way


def edit(state: EditOrder, runtime: Runtime[Job]) -> dict[str, Any]:
    job, draft, first = runtime.context, state["draft"], state["stretch"].first
    if draft.refusal:
        return {"drafts": {first: draft}}
    try:
        edited = _edited(job, state)
    except Outage:
        raise
    except ArticleError as error:
        return {"drafts": {first: replace(draft, notice=say("edit-failed", cause=error))}}
    if job.is_watched:
        show_draft(job, state, edited.reply)
    return {"drafts": {first: replace(edited, tags=edited.tags or draft.tags, example=edited.example or draft.example)}}


def _edited(job: Job, order: EditOrder) -> Draft:
    draft, stretch = order["draft"], order["stretch"]

    def read(reply: str) -> Draft:
        edited = read_draft(job, order, reply)
        if _length(edited) < KEPT * min(_length(draft), stretch.words) or _cited(edited) < KEPT * _cited(draft):
            raise BadReply(say("reply-lost-the-draft"))
        return edited

    question = prompt(job, "edit", plan=order["plan"], stretch=stretch, drafted=_length(draft))
    messages = [*conversation(job, order), AIMessage(draft.reply), *question]
    ask = partial(job.model.ask, "edit", messages, read, job.reply_tokens(stretch.words), once=True)
    if not (job.is_watched and job.judge and job.has_one_writer):
        return ask()

    # The judge begins on each section as soon as the editor has gone on to the next.
    head_start = HeadStart(job.judge, replace(job.evidence(order["dossier"]), today=order["today"]))
    try:
        return ask(listen=by_paragraphs(lambda so_far: head_start.offer(_text(job, order, so_far))))
    finally:
        wait(head_start.calls)


def _text(job: Job, order: EditOrder, reply: str) -> Text:
    ids = ids_by_mark(enumerate(order["dossier"], 1))
    body = top_of(read_sentences(job.assignment.language, ids, notes_and_article(reply)[1]))[2]
    return Text([section.sentences for section in sections_of(body)])


def _length(draft: Draft) -> int:
    return sum(length(sentence.text) for section in draft.sections for sentence in section.sentences)


def _cited(draft: Draft) -> int:
    return sum(bool(sentence.cites) for section in draft.sections for sentence in section.sentences)
