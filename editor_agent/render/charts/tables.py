"""A table's chart. A model has said what it shows; every value is taken here from its cell, or nothing is drawn."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from editor_agent.article import ChartPlan, Sentence
from editor_agent.draft import plain
from editor_agent.messages import say
from editor_agent.render.charts.cells import InDoubt, Value, value_of

FEWEST_POINTS, FEWEST_VALUES, MOST_SERIES, MOST_BARS, MOST_POINTS = 3, 4, 3, 24, 60
CHANGED = say("table-changed")

Grid = list[list[str]]


@dataclass(frozen=True)
class Series:
    name: str
    values: list[float | None]
    texts: list[str]  # as the table has them


@dataclass(frozen=True)
class Chart:
    title: str
    subtitle: str  # what is measured, where the title does not say, and the unit, where the values do not
    labels: list[str]
    series: list[Series]
    moments: list[float]  # when each label is, in years; empty unless they are periods


def cells_of(table: Sequence[Sentence]) -> Grid:
    """`table` is a header and its rows."""
    return [
        [plain(cell.replace("\\|", "|")).strip() for cell in f" {sentence.text} ".split(" | ")] for sentence in table
    ]


def has_figures_enough(cells: Grid) -> bool:
    return sum(bool(re.search(r"\d", cell)) for row in cells[1:] for cell in row[1:]) >= FEWEST_VALUES


def turned(cells: Grid, is_across: bool) -> Grid:
    """The table with a row for each point, transposed if its points run across."""
    return [list(row) for row in zip(*cells, strict=False)] if is_across else cells


def chart_of(plan: ChartPlan, cells: Grid) -> Chart:
    """`cells` may have been edited since the plan was made. Raises InDoubt."""
    if not plan.subject:
        raise InDoubt(plan.why_not if cells == plan.cells else CHANGED)
    points = _points(plan, cells)
    labels = [row[plan.labels] for row, _ in points]
    series = [_series(plan, name, column, [row for row, _ in points]) for column, name in _drawn(plan)]
    _require_one_scale(plan, [row for row, _ in points])
    count = sum(value is not None for each in series for value in each.values)
    moments = _moments(labels, [start for _, start in points])
    if len(labels) < FEWEST_POINTS or count < FEWEST_VALUES or any(set(each.values) == {None} for each in series):
        raise InDoubt(say("too-few-figures"))
    if len(series) > MOST_SERIES or (len(labels) > MOST_POINTS if moments else count > MOST_BARS):
        raise InDoubt(say("too-many-figures"))
    if not all(labels) or len(set(labels)) < len(labels):
        raise InDoubt(say("rows-unnamed"))
    if plan.headline and cells == plan.cells:
        return Chart(plan.headline, plan.subject_and_unit, labels, series, moments)
    return Chart(plan.subject, plan.unit, labels, series, moments)


def _drawn(plan: ChartPlan) -> list[tuple[int, str]]:
    return [(column, name) for column, name in enumerate(plan.series) if name is not None]


def _points(plan: ChartPlan, cells: Grid) -> list[tuple[list[str], str]]:
    """The rows to draw, each with the first day of its period. An edited row is recognised by its label and words."""

    def identity(row: list[str]) -> tuple[str, ...]:
        others = [cell for cell, name in zip(row, plan.series, strict=True) if name is None]
        return row[plan.labels], *(cell for cell in others if not re.search(r"\d", cell))

    (header, *rows), (old_header, *old_rows) = turned(cells, plan.is_across), turned(plan.cells, plan.is_across)
    starts = plan.points[1:]
    if cells != plan.cells:
        known = dict(zip(map(identity, old_rows), starts, strict=True))
        if header != old_header or len(known) < len(old_rows) or not known.keys() >= set(map(identity, rows)):
            raise InDoubt(CHANGED)
        starts = [known[identity(row)] for row in rows]
    return [(row, start) for row, start in zip(rows, starts, strict=True) if start is not None]


def _series(plan: ChartPlan, name: str, column: int, rows: Grid) -> Series:
    values: list[float | None] = []
    texts = []
    for row in rows:
        value = value_of(row[column], plan)
        direction = next((cell for cell in row if cell in plan.negative), "")
        if value and direction and len(_drawn(plan)) > 1:
            raise InDoubt(say("direction-unclear", direction=direction))
        if value and direction:
            values.append(-abs(float(value.number)))
        else:
            values.append(float(value.number) if value else None)
        texts.append(f"{direction} {row[column]}" if value and direction else row[column])
    return Series(name, values, texts)


def _require_one_scale(plan: ChartPlan, rows: Grid) -> None:
    def values_in(grid: Grid) -> list[Value]:
        cells = [row[column] for row in grid for column, _ in _drawn(plan)]
        return [value for cell in cells if (value := value_of(cell, plan))]

    now, then = values_in(rows), values_in([row for row, _ in _points(plan, plan.cells)])
    if len({value.unit for value in now + then}) > 1:
        raise InDoubt(say("units-differ"))
    # A bare figure may be in its heading's thousands, where another has millions of its own. Then it is far smaller.
    least_scaled = min((abs(value.number) for value in now + then if value.is_scaled), default=0)
    if not then[0].unit and any(0 < abs(value.number) < least_scaled / 100 for value in now + then):
        raise InDoubt(say("scales-differ"))
    if not {value.lead_in for value in now} <= {"", *(value.lead_in for value in then)}:
        raise InDoubt(CHANGED)


def _moments(labels: list[str], starts: list[str]) -> list[float]:
    if not all(starts):
        return []
    days = [date.fromisoformat(start) for start in starts]
    for label, day in zip(labels, days, strict=True):
        years = [int(year) for year in re.findall(r"(?<!\d)[12]\d{3}(?!\d)", label)]
        if years and all(abs(year - day.year) > 1 for year in years):
            return []
    moments = [day.year + (day.month - 1) / 12 + (day.day - 1) / 365 for day in days]
    return moments if len(set(moments)) == len(moments) else []
