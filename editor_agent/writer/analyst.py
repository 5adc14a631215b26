"""The analyst: a model that queries the user's tables. It cannot reach the web, so it may see the documents."""

import re
from collections.abc import Sequence
from contextlib import suppress

from langchain_core.messages import AIMessage, AnyMessage, ToolMessage

from editor_agent.article import Passage, Sentence, Source
from editor_agent.calls.threads import start
from editor_agent.draft import plain
from editor_agent.errors import ArticleError, Outage
from editor_agent.factcheck.questions import gathered
from editor_agent.messages import say
from editor_agent.models.chat import Model
from editor_agent.models.replies import prose
from editor_agent.sources.passages import fit, size
from editor_agent.sources.queries import Tables
from editor_agent.writer.job import Job
from editor_agent.writer.outlines import fields_of, numbers_in
from editor_agent.writer.prompts import prompt

ROUNDS = 4  # of queries
QUERIES_A_ROUND = 14
_CLAIMS_A_CALL = 20
_LEAD_UP = 3  # sentences before a claim, which may give its period or its subject
_REPLY_TOKENS = 4_000
_DESCRIPTION_BYTES = 16_000
_DOCUMENT_BYTES = 12_000

QUERY_TOOL = {
    "type": "function",
    "function": {
        "name": "query_tables",
        "description": 'Run one SQLite SELECT on the editor\'s tables. DESCRIBE "name" gives the columns of one.',
        "parameters": {"type": "object", "properties": {"sql": {"type": "string"}}, "required": ["sql"]},
    },
}


def figures_for_the_article(job: Job, today: str, documents: list[Passage]) -> list[Passage]:
    """The results that the writer needs, after the descriptions of the tables that they come from. An edition also
    gets the results of the edition before."""
    tables, earlier = job.library.tables(), _last_edition(job)
    again = []
    for passage in earlier:
        with suppress(ValueError):  # its table or its column has gone
            again.append(tables.answer(passage.query))
    shown = _shown(job, tables, documents)
    question = prompt(job, "analyse", today=today, outline=job.outline, earlier=earlier, again=again, **shown)
    results, verdict = _queried(job, job.model, tables, question, again)
    kept = _numbered(results, fields_of(verdict)["KEEP"]) if "KEEP" in fields_of(verdict) else results
    return with_descriptions(tables, kept) + earlier


def figures_for_claims(
    job: Job, text: Sequence[Sentence], places: Sequence[int], documents: list[Passage]
) -> dict[int, list[Passage]]:
    """For the sentences at those places, the results that show whether they are true."""
    if not job.judge or not places or not (tables := job.library.tables()):
        return {}
    judge, shown = job.judge, _shown(job, tables, documents)

    def ask(group: Sequence[int]) -> dict[int, list[Passage]]:
        near = {earlier for place in group for earlier in range(max(0, place - _LEAD_UP), place + 1)}
        near |= {place for place, sentence in enumerate(text[: group[-1]]) if sentence.kind in ("heading", "header")}
        lines = [(place + 1, place in group, plain(text[place].text)) for place in sorted(near)]
        results, verdict = _queried(job, judge, tables, judge.prompt("analyse-claims", lines=lines, **shown), [])
        listed = {int(number) - 1: rest for number, rest in re.findall(r"(?m)^\W*(\d+)[^\d\n]*[:：](.*)", verdict)}
        return {place: _numbered(results, listed[place]) for place in group if place in listed}

    groups = [places[first : first + _CLAIMS_A_CALL] for first in range(0, len(places), _CLAIMS_A_CALL)]
    try:
        return gathered([start("checks", ask, group) for group in groups])
    except Outage:
        raise
    except ArticleError as error:  # the model cannot call tools, say
        job.report("notice", say("tables-not-queried", cause=error))
        return {}


def with_descriptions(tables: Tables, results: list[Passage]) -> list[Passage]:
    """A result cannot be judged without knowing what its table holds."""
    needed = [each for each in tables.descriptions() if any(map(each.describes_a_table_of, results))]
    return list(dict.fromkeys(needed + results))


def _shown(job: Job, tables: Tables, documents: list[Passage]) -> dict[str, object]:
    room = job.room(2 * (_DESCRIPTION_BYTES + _DOCUMENT_BYTES), _REPLY_TOKENS) // 2  # the rest is for results
    descriptions = tables.descriptions()
    shown = fit(descriptions, min(room, _DESCRIPTION_BYTES))
    room -= sum(size(each.text) for each in shown)
    prose_first = sorted((each for each in documents if not each.query), key=lambda each: tables.has(each.source))
    return {
        "tables": shown,
        "other_tables": [each.query for each in descriptions if each not in shown][:100],
        "documents": fit(prose_first, min(room, _DOCUMENT_BYTES)),
        "most_queries": QUERIES_A_ROUND,
    }


def _queried(
    job: Job, model: Model, tables: Tables, messages: list[AnyMessage], results: list[Passage]
) -> tuple[list[Passage], str]:
    """All the results, which the model knows by their places from 1, and its last reply."""
    results, reply = list(results), AIMessage("")
    for round_number in range(ROUNDS + 1):
        reply = model.turn("analyse", messages, [QUERY_TOOL], _REPLY_TOKENS, may_call=round_number < ROUNDS)
        calls = [*reply.tool_calls, *reply.invalid_tool_calls]
        if not calls:
            break
        messages = [*messages, reply]
        for place, call in enumerate(calls):
            is_run = place < QUERIES_A_ROUND and isinstance(call["args"], dict) and "sql" in call["args"]
            answer: str = say("tool-not-run", most=QUERIES_A_ROUND)
            if is_run:
                answer = _run(job, tables, str(reply.tool_calls[place]["args"]["sql"]), results)
            messages.append(ToolMessage(answer, tool_call_id=call["id"] or ""))
    return results, prose(reply)


def _run(job: Job, tables: Tables, sql: str, results: list[Passage]) -> str:
    job.report("tool_call", "query_tables", arguments={"sql": sql})
    try:
        results.append(tables.answer(sql))
    except ValueError as error:
        job.report("tool_result", "query_tables", result=str(error), failed=True)
        return say("tool-failed", cause=error)
    rows = results[-1].text.removeprefix(results[-1].query).strip()
    job.report("tool_result", "query_tables", result=rows, failed=False)
    return f"Result {len(results)}:\n{rows}"


def _numbered(results: list[Passage], listed: str) -> list[Passage]:
    return [results[number - 1] for number in dict.fromkeys(numbers_in(listed)) if 0 < number <= len(results)]


def _last_edition(job: Job) -> list[Passage]:
    if not (last := job.assignment.last_edition):
        return []
    source = Source(job.language.labels.last_edition, date=last["date"], edition=last["edition"])
    return [Passage.of(source, text, query=query) for query, text in last["results"].items()]
