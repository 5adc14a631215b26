"""Which tables make a chart. Every word and value of one is its table's, and a table in doubt makes none."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import pairwise, takewhile
from typing import Literal

from editor_agent.article import Sentence
from editor_agent.draft import plain
from editor_agent.language import HAN, Language, fold, profile
from editor_agent.language.numerals import LANGUAGES, scale_words
from editor_agent.sources.dates import written_date

FEWEST_ROWS, FEWEST_VALUES, MOST_SERIES, MOST_BARS, MOST_POINTS = 3, 4, 3, 24, 60

_FIGURE = re.compile(
    r"(?i)(?:(?:about|around|approx\.?|ca?\.|[~≈约約]) ?)?"
    r"(?P<sign>[-−–+]?)(?P<before>(?:[A-Z]{1,2})?[$€£¥₹₩]|[A-Z]{3}|) ?(?P<inner>[-−–]?)"
    r"(?P<number>\d(?:[\d,.\s]*\d)?) ?(?P<after>[^\d()（▲▼↑↓]{0,16})"
)
_BOUND = re.compile(r"(?i)[+多余超近逾]|以[上下]|不[到足]|^(?:over|under|min|max)|or (?:more|less)")
_NONE = re.compile(r"(?i)[-–—/]*|n\.?/?a\.?|[无無]")
_UNIT = re.compile(r"\s*[(（]([^()（）]+)[)）]$")
_YEAR = re.compile(r"(?i)(?:FY ?)?(?<!\d)(1\d{3}|20\d\d)(?:[/–-]\d\d(?:\d\d)?\b)? ?[年년]?")
_QUARTER = re.compile(r"Q([1-4])|第?([1-4一二三四])季度")
_TOTAL = re.compile(r"(?i)(?:grand )?totals?|all|sum|gesamt|insgesamt|[合总總共][计計]")
_ANY_MEASURE = re.compile(
    r"(?i)(?:value|figure|amount|number|result|count|reading|total)s?\b.{0,8}|wert|[数數][值据據字量]"
)
_OF_MEASURES = re.compile(
    r"(?i)(?:metric|measure|indicator|item|statistic|spec\w*|kennzahl)s?|指[标標]|[项項]目|[参參][数數]"
)


@dataclass(frozen=True)
class Series:
    name: str
    values: list[float | None]
    texts: list[str]  # as the table has them


@dataclass(frozen=True)
class Chart:
    title: str
    unit: str  # what the table's heading gives; else the values have their own
    labels: list[str]
    series: list[Series]

    @cached_property
    def moments(self) -> list[float]:
        """When each row is, in years. Empty unless the labels are periods, each once."""
        moments = [moment for label in self.labels if (moment := _moment(label)) is not None]
        if len(set(moments)) < len(self.labels):
            return []
        if max(moments) < 1:  # months with no year, which may run on into the next
            return [moments[0] + (moment - moments[0]) % 1 for moment in moments] if _rises(moments) else []
        return moments


def _rises(moments: list[float]) -> bool:
    return sum(later < earlier for earlier, later in pairwise(moments)) <= 1


def _moment(label: str) -> float | None:
    """For a label that is a year, a quarter or a month, and nothing else."""
    text, moment = fold(label), None
    if re.fullmatch(r"\d{4}-\d\d", text) and 1 <= int(text[5:]) <= 12 and int(text[5:]) != (int(text[:4]) + 1) % 100:
        return int(text[:4]) + (int(text[5:]) - 1) / 12
    if year := _YEAR.search(text):
        text, moment = text.replace(year[0], " "), float(year[1])
    if quarter := _QUARTER.fullmatch(text.strip()):
        return (moment or 0) + "1234一二三四".index(quarter[1] or quarter[2]) % 4 / 4
    if month := _months().get(text.strip(" .").casefold()):
        return (moment or 0) + (month - 1) / 12
    return None if text.strip() else moment


@cache
def _months() -> dict[str, int]:
    from babel.dates import get_month_names

    widths: list[Literal["wide", "abbreviated"]] = ["wide", "abbreviated"]
    return {
        name.rstrip(".").casefold(): number
        for language in [*LANGUAGES, "zh"]
        for width in widths
        for number, name in get_month_names(width, "stand-alone", language).items()
    }


def _is_a_period(text: str) -> bool:
    return _moment(text) is not None


@dataclass(frozen=True)
class _Column:
    series: Series
    heading_unit: str
    cell_unit: str


def chart_of(table: Sequence[Sentence], language: Language) -> Chart | None:
    """`table` is a header and its rows."""
    header, *rows = (
        [plain(cell.replace("\\|", "|")).strip() for cell in f" {unit.text} ".split(" | ")] for unit in table
    )
    rows = [row for row in rows if not _TOTAL.fullmatch(row[0])]
    if len(rows) < FEWEST_ROWS or any(len(row) != len(header) for row in rows):
        return None
    (subject, *labels), *others = zip(header, *rows, strict=True)
    of_figures = [cells for cells in others if _holds_quantities(cells[0], cells[1:])]
    columns = [column for name, *cells in of_figures if (column := _column(name, cells, language))]
    if not 0 < len(columns) == len(of_figures) <= MOST_SERIES or not _names_things(labels):
        return None

    names = [column.series.name for column in columns]
    is_by_period = all(map(_is_a_period, names))  # then the corner says what is measured
    title, unit = _name_and_unit(subject) if is_by_period else (profile(language).listed(names), "")
    if len(names) > 1 and not is_by_period and (shared := _shared(names)):
        title = shared[0].upper() + shared[1:]
        names = [name.replace(shared, "").strip(" ,:，：") for name in names]
    if is_by_period and len(names) == 1:
        title = f"{title}, {names[0]}"
    units = {(column.heading_unit or unit, column.cell_unit) for column in columns}
    has_no_unit = units == {("", "")}
    rows_have_units = any(_name_and_unit(label)[1] for label in labels)
    rows_may_differ = rows_have_units or _ANY_MEASURE.fullmatch(title) or _OF_MEASURES.fullmatch(subject)
    is_in_doubt = has_no_unit and (len(columns) > 1 or rows_may_differ)
    if len(units) > 1 or is_in_doubt or (is_by_period and not unit) or not all(names):
        return None
    series = [replace(column.series, name=name) for column, name in zip(columns, names, strict=True)]
    unit = units.pop()[0]
    chart = Chart(title, "" if unit and unit in series[0].texts[0] else unit, labels, series)
    count = sum(value is not None for each in series for value in each.values)
    fits = len(labels) <= MOST_POINTS if chart.moments else count <= MOST_BARS
    return chart if count >= FEWEST_VALUES and fits else None


def _shared(names: list[str]) -> str:
    """What the columns' names all end or begin with, as "generation" in "Wind generation" and "Coal generation"."""
    words = [re.findall(rf"[{HAN}]|[^\s{HAN}]+\s*|\s+", name) for name in names]
    start = "".join(_alike(words)).strip(" ,:，：")
    end = "".join(reversed(_alike([each[::-1] for each in words]))).strip(" ,:，：")
    shared = max(start, end, key=len)
    return shared if len(shared.encode()) >= 6 and shared not in names and not shared[0].isdigit() else ""


def _alike(lists: list[list[str]]) -> list[str]:
    """As far as they begin the same."""
    return [same[0] for same in takewhile(lambda each: len(set(each)) == 1, zip(*lists, strict=False))]


def _holds_quantities(heading: str, cells: Sequence[str]) -> bool:
    """Not remarks, and not the years in which things happened."""
    with_figures = [cell for cell in cells if re.search(r"\d", cell) and len(cell) < 24]
    is_dates = all(_is_a_period(cell) or written_date(cell) for cell in with_figures)
    return len(with_figures) > len(cells) / 2 and (not is_dates or bool(_name_and_unit(heading)[1]))


def _names_things(labels: list[str]) -> bool:
    """Rows that are only counted off say nothing."""
    is_numbered = labels == [str(number) for number in range(1, len(labels) + 1)]
    return all(labels) and len(set(labels)) == len(labels) and not is_numbered


def _name_and_unit(heading: str) -> tuple[str, str]:
    found = _UNIT.search(heading)
    if not found or _is_a_period(found[1]):
        return heading, ""
    return heading[: found.start()], found[1]


def _column(heading: str, cells: list[str], language: Language) -> _Column | None:
    values: list[float | None] = []
    units, is_scaled = set(), []
    for cell in cells:
        found = _FIGURE.fullmatch(fold(cell))
        if _NONE.fullmatch(cell):
            values.append(None)
        elif found and not _BOUND.search(found["before"] + found["after"]):
            if (number := profile(language).number(found["number"])) is None:
                return None
            power, unit = _scale_and_unit(found["after"], is_money=bool(found["before"]))
            is_negative = found["sign"] in ("-", "−", "–") or bool(found["inner"])
            values.append(float(-number.scaleb(power) if is_negative else number.scaleb(power)))
            units.add(f"{found['before']} {unit.removesuffix('s')}".strip())
            is_scaled.append(power > 0)
        else:
            return None
    name, heading_unit = _name_and_unit(heading)
    if len(units) != 1 or (heading_unit and any(is_scaled) and not all(is_scaled)):
        return None
    return _Column(Series(name, values, cells), heading_unit, units.pop())


def _scale_and_unit(words: str, is_money: bool) -> tuple[int, str]:
    """A lone letter is a scale only for money: $5m is five million, and 5m is five metres."""
    for word in sorted(scale_words(), key=len, reverse=True):
        rest = words[len(word) :]
        is_whole = not word.isascii() or (not rest[:1].isalpha() and (len(word) > 1 or is_money))
        if words.lower().startswith(word) and is_whole:
            return scale_words()[word], rest.strip()
    return 0, words.strip()
