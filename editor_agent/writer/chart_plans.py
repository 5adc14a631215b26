"""A model says what each table's chart is, and its words are checked like any sentence."""

from dataclasses import replace
from datetime import date
from functools import partial
from typing import Any, Literal

import msgspec

from editor_agent.article import Article, ChartPlan, Passage, Sentence, Source
from editor_agent.calls.threads import all_at_once
from editor_agent.draft import plain
from editor_agent.errors import ArticleError, BadReply, Outage
from editor_agent.factcheck import Evidence, Text, check
from editor_agent.language import in_script, join_sentences, one_line
from editor_agent.messages import say
from editor_agent.models.replies import json_object
from editor_agent.render.charts.cells import InDoubt
from editor_agent.render.charts.chart_lines import Table, to_describe
from editor_agent.render.charts.tables import Grid, chart_of, turned
from editor_agent.sources.passages import opening
from editor_agent.writer.headlines import heading
from editor_agent.writer.job import Job
from editor_agent.writer.prompts import prompt

_CONTEXT_BYTES = 2_500  # of the table's section
_LONGEST = 160  # characters of a headline or a subject
_POWERS = {10**power: power for power in range(2, 13)}


class _Series(msgspec.Struct):
    number: int
    name: str = ""


class _Point(msgspec.Struct):
    number: int
    starts: date | None = None


class _Reply(msgspec.Struct):
    subject: str
    labels: int
    series: list[_Series]
    points: list[_Point]
    decimal_mark: Literal[".", ","]
    headline: str = ""
    unit: str = ""
    series_in: Literal["columns", "rows"] = "columns"
    negative: list[str] = []
    scales: dict[str, int] = {}


def with_charts_planned(job: Job, article: Article, text: str) -> Article:
    """With a plan for each table of the text that wants one. A new chart waits to be put in."""
    tables = [] if job.settings.embedded else to_describe(article, text)
    if not tables:
        return article
    plans = all_at_once(partial(_planned, job, article), tables)
    kept = [plan for plan in article.charts if all(plan is not table.plan for table in tables)]
    return replace(article, charts=kept + plans)


def _planned(job: Job, article: Article, table: Table) -> ChartPlan:
    section = next(section for section in article.sections if table.rows[0] in section.sentences)
    prose = [plain(sentence.text) for sentence in section.sentences if sentence.cites and sentence.kind == "prose"]
    context = opening(join_sentences(prose), job.room(_CONTEXT_BYTES, 1_500))
    question = prompt(job, "chart", title=plain(article.title.text), text=context, rows=table.cells)
    reply_tokens = 400 + 25 * max(len(table.cells), len(table.cells[0]))
    doubts: list[InDoubt] = []

    def read(reply: str) -> ChartPlan:
        """If its choice cannot be drawn for certain, it may make one other."""
        plan = _read(job, table.cells, reply)
        try:
            chart_of(plan, table.cells)
        except InDoubt as doubt:
            doubts.append(doubt)
            if plan.subject and len(doubts) == 1:
                raise BadReply(say("chart-reply-undrawable", cause=doubt)) from None
        return plan

    try:
        plan = job.model.ask("chart", question, read, reply_tokens)
        chart_of(plan, table.cells)
        return _checked(job, plan, f"{plain(article.title.text)}\n{context}")
    except Outage:
        raise
    except (ArticleError, InDoubt) as error:
        return ChartPlan(table.cells, is_withheld=True, why_not=job.settings.redact(str(error)))


def _read(job: Job, cells: Grid, reply: str) -> ChartPlan:
    fields = json_object(reply)
    if fields.get("no_chart"):
        return ChartPlan(cells, why_not=one_line(str(fields["no_chart"]))[:_LONGEST])
    try:
        said = msgspec.convert(_without_blanks(fields), _Reply, strict=False)
    except msgspec.ValidationError as error:
        raise BadReply(say("chart-reply-malformed", cause=error)) from None
    header, *rows = turned(cells, said.series_in == "rows")
    series = {each.number - 1: each.name for each in said.series}
    points = {each.number - 1: str(each.starts or "") for each in said.points}
    columns = set(range(len(header)))
    if said.labels - 1 not in columns or not set() < series.keys() <= columns - {said.labels - 1}:
        raise BadReply(say("chart-reply-wrong-series"))
    if not points.keys() <= set(range(1, len(rows) + 1)):
        raise BadReply(say("chart-reply-wrong-points", last=len(rows) + 1))
    names = {column: name if name and name in header[column] else header[column] for column, name in series.items()}
    if len(set(names.values())) < len(names):
        names = {column: header[column] for column in names}

    def words(text: str) -> str:
        return plain(heading(in_script(text, job.assignment.language)).text)

    if not words(said.subject) or max(len(said.headline), len(said.subject), len(said.unit)) > _LONGEST:
        raise BadReply(say("chart-reply-without-words"))
    return ChartPlan(
        cells,
        headline=words(said.headline),
        subject=words(said.subject),
        unit=one_line(said.unit),
        is_across=said.series_in == "rows",
        labels=said.labels - 1,
        series=[names.get(column) for column in range(len(header))],
        points=[points.get(row) for row in range(len(rows) + 1)],
        decimal_mark=said.decimal_mark,
        negative=[word for word in said.negative if word.strip()],
        scales={word: _POWERS[size] for word, size in said.scales.items() if word.strip() and size in _POWERS},
        is_withheld=True,
    )


def _without_blanks(value: Any) -> Any:
    """Models leave a field out, or give it as null, or as an empty string."""
    if isinstance(value, dict):
        return {name: _without_blanks(each) for name, each in value.items() if each not in (None, "")}
    return list(map(_without_blanks, value)) if isinstance(value, list) else value


def _checked(job: Job, plan: ChartPlan, context: str) -> ChartPlan:
    """Without its headline a chart goes by its subject, and without that it has no words."""
    table = "\n".join(f"| {' | '.join(row)} |" for row in plan.cells)
    passage = Passage("table", Source(""), f"{context}\n{table}")
    evidence = Evidence([passage], job.assignment.language, own_words=True, unrelated=True)
    said = [heading(plan.subject_and_unit), heading(plan.headline or plan.subject)]
    sentences = [Sentence(sentence.text, "heading", block, cites=[passage.id]) for block, sentence in enumerate(said)]
    subject, headline = check(job.judge, Text([sentences]), evidence).sentences
    if subject.verdict == "unsupported":
        raise InDoubt(say("chart-words-unsupported", reason=subject.reason))
    return replace(plan, headline="") if headline.verdict in ("unsupported", "flagged") else plan
