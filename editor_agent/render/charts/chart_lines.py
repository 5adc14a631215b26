"""Charts in `index.md`. Each is a picture's line in the section of the table that it is drawn from."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count, groupby

from markdown_it import MarkdownIt

from editor_agent.article import Article, ChartPlan, Sentence
from editor_agent.draft import escape, parse_draft, plain
from editor_agent.language import profile
from editor_agent.messages import say
from editor_agent.render.charts.cells import InDoubt
from editor_agent.render.charts.tables import Chart, Grid, cells_of, chart_of, has_figures_enough
from editor_agent.render.cover.palettes import palette_of

CHART = re.compile(r"!\[(?P<alt>(?:\\.|[^\]\n])*)\]\( *<?(?:\./)?(?P<name>table-chart-\d+\.png)[^)\n]*\)")
_MOST_SOURCES = 4


@dataclass(frozen=True)
class Table:
    rows: list[Sentence]  # the article's checked sentences, the header first
    section: int
    end: int  # the line after it
    plan: ChartPlan | None
    is_vouched_for: bool  # its rows have passed, or a person has approved them

    @property
    def cells(self) -> Grid:
        return cells_of(self.rows)


def with_tables_known(article: Article, known: Article) -> Article:
    """Give an empty plan to each table of `known` that has none, so that the table neither gains nor loses a chart."""
    tables = list(map(cells_of, _in_article(known)))
    plans = _plans_of(tables, known.charts)
    unplanned = [ChartPlan(cells) for cells, plan in zip(tables, plans, strict=True) if not plan]
    return replace(article, charts=article.charts + [plan for plan in unplanned if plan not in article.charts])


def to_describe(article: Article, text: str) -> list[Table]:
    """New tables of figures, and changed ones whose chart a person has not deleted."""
    drawn = [table for _, table in _in_text(article, text)]

    def wants_a_plan(table: Table) -> bool:
        if not table.plan:
            return table.is_vouched_for and has_figures_enough(table.cells)
        return table.plan.cells != table.cells and (table.plan.is_withheld or table in drawn)

    return [table for table in _tables(article, text) if wants_a_plan(table)]


def with_charts_in_step(article: Article, text: str) -> tuple[Article, str]:
    """Remove the chart of each table that can no longer be drawn, and add one where a table now can. While a row is
    in doubt the article is held, and the chart keeps the values that were checked."""
    tables, charts = _tables(article, text), _in_text(article, text)
    drawn = [table for _, table in charts]
    names = (name for number in count(1) if (name := f"table-chart-{number}.png") not in text)
    edits = [(found, "") for found, table in charts if not table]
    lines, plans = text.split("\n"), [_without_its_table(plan, has_lost_one=bool(edits)) for plan in article.charts]
    additions = {}
    for table in tables:
        plan, own = table.plan, [found for found, each in charts if each == table]
        if not plan:
            continue
        place = next(place for place, each in enumerate(article.charts) if each is plan)
        plans[place] = plan
        is_an_older_chart = not plan.subject and not plan.is_withheld and plan.cells == table.cells
        if is_an_older_chart or not table.is_vouched_for or not (plan.is_withheld or table in drawn):
            continue
        try:
            alt = _alt(article, chart_of(plan, table.cells))
        except InDoubt as doubt:
            why_not = str(doubt) if plan.subject or plan.cells != table.cells else plan.why_not
            plans[place] = replace(plan, is_withheld=True, why_not=why_not)
            edits += [(found, "") for found in own]
            continue
        plans[place] = replace(plan, is_withheld=False, why_not="")
        edits += [(found, alt) for found in own if _is_ours(article, found["alt"])]
        if not own:
            additions[len("\n".join(lines[: table.end]))] = f"\n\n![{alt}]({next(names)})"
    return replace(article, charts=plans), _edited(text, edits, additions)


def _without_its_table(plan: ChartPlan, has_lost_one: bool) -> ChartPlan:
    """A plan whose table is gone is kept, in case the table comes back."""
    if has_lost_one and not plan.is_withheld:
        return replace(plan, is_withheld=True, why_not=say("table-gone"))
    return replace(plan, why_not="") if plan.subject else plan


def _edited(text: str, edits: list[tuple[re.Match[str], str]], additions: dict[int, str]) -> str:
    """Each edit gives a chart its alt text, or takes it out. The keys of `additions` are offsets in the text."""
    changes = [(place, place, added) for place, added in additions.items()]
    for found, alt in edits:
        if alt:
            changes.append((*found.span("alt"), alt))
        else:
            after = text[found.end() :]
            gap = len(after) - len(after.lstrip(" \n")) if text[: found.start()].endswith("\n\n") else 0
            changes.append((found.start(), found.end() + gap, ""))
    for start, end, new in sorted(changes, reverse=True):
        text = text[:start] + new + text[end:]
    return text


def draw_charts(article: Article, text: str) -> dict[str, bytes]:
    """Each chart's PNG by its file name. The text must have been through `with_charts_in_step`."""
    pictures, language = {}, article.assignment.language
    palette = palette_of(article.topic, article.look.color)
    for found, table in _in_text(article, text):
        if table and table.is_vouched_for and table.plan and table.plan.subject:
            from editor_agent.render.charts.picture import draw_chart

            chart = chart_of(table.plan, table.cells)
            pictures[found["name"]] = draw_chart(chart, _source(article, table), palette, language)
    return pictures


def chart_captions(article: Article, text: str) -> dict[str, str]:
    """Each chart's number and subject, by its file name."""
    captions, label = {}, profile(article.assignment.language).labels.chart
    for number, (found, table) in enumerate(_in_text(article, text), 1):
        subject = table.plan.subject_and_unit if table and table.plan and table.plan.subject else ""
        captions[found["name"]] = " · ".join(filter(None, [f"{label} {number}", subject]))
    return captions


def charts_with_file_titles(article: Article, text: str) -> list[str]:
    """The charts that release 23f6c22 drew from the user's files. It made no plans, and printed each source's title."""
    passages, names = article.passages, []
    for found, table in _in_text(article, text):
        if table and not (table.plan and table.plan.subject):
            sources = {passages[cite].source for sentence in table.rows for cite in sentence.cites}
            if any(source.may_be_a_file(article.assignment, list(passages.values())) for source in sources):
                names.append(found["name"])
    return names


def _plans_of(tables: list[Grid], plans: list[ChartPlan]) -> list[ChartPlan | None]:
    """Each plan goes to the table that has most of its rows, and at least its header or half of them."""
    pairs = []
    for i, cells in enumerate(tables):
        for j, plan in enumerate(plans):
            shared = sum(row in plan.cells for row in cells)
            if cells[0] == plan.cells[0] or 2 * shared >= len(cells):
                pairs.append((cells == plan.cells, shared, i, j))
    found: dict[int, int] = {}
    for *_, i, j in sorted(pairs, reverse=True):
        if i not in found and j not in found.values():
            found[i] = j
    return [plans[found[i]] if i in found else None for i in range(len(tables))]


def _in_article(article: Article) -> Iterator[list[Sentence]]:
    for section in article.sections:
        for _, block in groupby(section.sentences, lambda sentence: sentence.block):
            if (sentences := list(block))[0].kind == "header":
                yield sentences


def _tables(article: Article, text: str) -> list[Table]:
    checked = {tuple(plain(sentence.text) for sentence in sentences): sentences for sentences in _in_article(article)}
    lines, found = text.split("\n"), []
    for token in MarkdownIt().enable("table").parse(text) if checked else []:
        if token.type == "table_open" and token.map and not token.level:
            start, end = token.map
            sentences = parse_draft("\n".join(lines[start:end]), {}, article.assignment.language, by_a_person=True)
            if own := checked.get(tuple(plain(sentence.text) for sentence in sentences)):
                found.append((own, _section_at(lines, start), end))
    plans = _plans_of([cells_of(sentences) for sentences, _, _ in found], article.charts)
    return [
        Table(sentences, section, end, plan, article.status == "ready" or _have_passed(sentences))
        for (sentences, section, end), plan in zip(found, plans, strict=True)
    ]


def _have_passed(sentences: list[Sentence]) -> bool:
    return all(sentence.verdict in ("supported", "no-claim") or sentence.approved for sentence in sentences)


def _in_text(article: Article, text: str) -> list[tuple[re.Match[str], Table | None]]:
    """Each chart with its table: the one right above it, or else the nearest in its section."""
    charts = list(CHART.finditer(text))
    lines, tables = text.split("\n"), _tables(article, text) if charts else []

    def table_of(chart: re.Match[str]) -> Table | None:
        number = text.count("\n", 0, chart.start())
        for table in tables:
            if table.end <= number and all(line[:1] in ("", "#") for line in lines[table.end : number]):
                return table
        near = [table for table in tables if table.section == _section_at(lines, number)]
        return min(near, key=lambda table: abs(table.end - number), default=None)

    return [(chart, table_of(chart)) for chart in charts]


def _section_at(lines: list[str], number: int) -> int:
    return sum(line.startswith("## ") for line in lines[:number])


def _is_ours(article: Article, alt: str) -> bool:
    return alt.startswith(f"{profile(article.assignment.language).labels.chart}: ") and alt.count("; ") > 1


def _alt(article: Article, chart: Chart) -> str:
    rows = [f"{label} {' / '.join(s.texts[row] for s in chart.series)}" for row, label in enumerate(chart.labels)]
    shown = rows if len(rows) <= 8 else [*rows[:2], "…", *rows[-2:]]  # the table stands beside it
    title = ". ".join(filter(None, [chart.title, chart.subtitle]))
    return escape(f"{profile(article.assignment.language).labels.chart}: {title}. {'; '.join(shown)}")


def _source(article: Article, table: Table) -> str:
    passages = article.passages
    sources = (passages[cite].source for sentence in table.rows[1:] for cite in sentence.cites)
    # A picture goes out as it is drawn, so it never has the title of a file that the user has not named.
    names = list(dict.fromkeys(filter(None, (source.site or plain(article.name_of(source)) for source in sources))))
    listed = "; ".join([*names[:_MOST_SOURCES], "…"] if len(names) > _MOST_SOURCES else names)
    return profile(article.assignment.language).labels.chart_source.format(listed) if names else ""
