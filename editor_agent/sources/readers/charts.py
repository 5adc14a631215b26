"""A chart on a slide or a sheet, as a table of the figures that it is drawn from."""

from dataclasses import dataclass
from itertools import groupby
from typing import Any

from openpyxl.styles.numbers import is_date_format
from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900, from_excel

from editor_agent.messages import say
from editor_agent.sources.readers.cells import as_shown
from editor_agent.sources.readers.number_formats import displayed, is_scaled
from editor_agent.sources.readers.page import Unreadable
from editor_agent.sources.readers.tables import as_markdown

Element = Any  # lxml's
Points = dict[int, str]  # by place

_UNITS = {
    "hundreds": 1e2,
    "thousands": 1e3,
    "tenThousands": 1e4,
    "hundredThousands": 1e5,
    "millions": 1e6,
    "tenMillions": 1e7,
    "hundredMillions": 1e8,
    "billions": 1e9,
    "trillions": 1e12,
}


@dataclass(frozen=True)
class _Axis:
    title: str = ""
    code: str = ""  # the format of its numbers, where that is not the cells' own
    unit: float = 1  # the value that the axis shows as 1


def read_chart(chart: Element) -> str:
    """A table under its title, or several where its series have different labels."""
    drawn = [series for series in chart.iter("{*}ser") if not _is_a_spacer(series)]
    if not drawn:
        raise Unreadable(say("slide-chart-without-figures"))
    tables = [_pairs(chart, series) for series in drawn if series.find("{*}yVal") is not None]
    labelled = [series for series in drawn if series.find("{*}yVal") is None]
    for labels, group in groupby(labelled, lambda series: _labels(chart, series)):
        tables.append(_by_label(chart, labels, list(group)))
    return _words(chart.find("{*}chart/{*}title")) + "\n" + "\n\n".join(tables) + "\n"


def _is_a_spacer(series: Element) -> bool:
    """Bars that nobody sees, on which those of a waterfall float."""
    is_blank = series.getparent().tag.endswith("barChart") and series.find("{*}spPr/{*}noFill") is not None
    is_marked = series.find("{*}spPr/{*}ln/{*}solidFill") is not None or series.find("{*}dPt//{*}solidFill") is not None
    return is_blank and not is_marked and not _shows(series, "showVal")


def _shows(series: Element, what: str) -> bool:
    """A series' own data labels overrule those of its plot."""
    settings = series.findall("{*}dLbls") or series.getparent().findall("{*}dLbls")
    return any(each.find(f"{{*}}{what}[@val='1']") is not None for each in settings)


def _by_label(chart: Element, labels: Points, group: list[Element]) -> str:
    if not labels:
        raise Unreadable(say("slide-chart-without-labels"))
    places = sorted(labels)
    rows = [[_axis(chart, group[0], 0).title, *(labels[place] for place in places)]]
    for series in group:
        axis = _axis(chart, series, 1)
        values = _with_typed_labels(series, _values(chart, series, "val", axis))
        if _shows(series, "showVal") or not _shows(series, "showPercent"):
            rows.append([_heading(_name(series), axis), *(values.get(place, "") for place in places)])
        if _shows(series, "showPercent"):
            shares = _shares(series)
            rows.append([f"{_name(series)} (%)", *(shares.get(place, "") for place in places)])
    if len(labels) > len(rows) or rows[0][0]:  # a row for each label is easier to read, and to cut into passages
        rows = [list(row) for row in zip(*rows, strict=True)]
    return as_markdown(rows, header_rows=1)


def _with_typed_labels(series: Element, values: Points) -> Points:
    """A reader goes by a label that was typed over a value, such as "(9)" on a bar that is 9 high."""
    typed = {}
    for label in series.iterfind("{*}dLbls/{*}dLbl"):
        place, words = int(label.find("{*}idx").get("val")), _words(label.find("{*}tx"))
        if words and label.find(".//{*}fld") is None:
            typed[place] = words if any(map(str.isdigit, words)) else f"{values.get(place, '')} ({words})"
    return values | typed


def _pairs(chart: Element, series: Element) -> str:
    """The points of a scatter or bubble chart, a row each."""
    across, up = _axis(chart, series, 0), _axis(chart, series, 1)
    columns = [
        (_heading("x", across), _values(chart, series, "xVal", across)),
        (_heading("y", up), _values(chart, series, "yVal", up)),
        ("bubble size", _points(chart, series.find("{*}bubbleSize"))),
    ]
    shown = [(heading, points) for heading, points in columns if points]
    rows = [[_name(series), *(points.get(place, "") for _, points in shown)] for place in sorted(columns[1][1])]
    return as_markdown([["", *(heading for heading, _ in shown)], *rows], header_rows=1)


def _name(series: Element) -> str:
    return " ".join(each.text or "" for each in series.iterfind("{*}tx//{*}v")) or "–"


def _heading(name: str, axis: _Axis) -> str:
    measure = ", ".join(filter(None, [axis.title, f"in units of {axis.unit:,.0f}" if axis.unit != 1 else ""]))
    return f"{name} ({measure})" if measure else name


def _words(title: Element) -> str:
    return "" if title is None else "".join(title.itertext("{*}t", "{*}v"))


def _axis(chart: Element, series: Element, place: int) -> _Axis:
    """Axis 0 has the series' labels, and axis 1 its values. Each plot of a chart may have its own axes."""
    wanted = [each.get("val") for each in series.getparent().iterfind("{*}axId")][place : place + 1]
    for axis in chart.iter("{*}valAx", "{*}catAx", "{*}dateAx"):
        if axis.find("{*}axId").get("val") in wanted:
            unit = axis.find("{*}dispUnits/*[@val]")
            size = 1 if unit is None else _UNITS.get(unit.get("val")) or float(unit.get("val"))
            return _Axis(_words(axis.find("{*}title")), _own_code(axis.find("{*}numFmt")), size)
    return _Axis()


def _own_code(number_format: Element) -> str:
    if number_format is None or number_format.get("sourceLinked") == "1":
        return ""
    return str(number_format.get("formatCode"))


def _labels(chart: Element, series: Element) -> Points:
    """The series' labels. An outer level's label applies to every inner label up to the next outer one."""
    data = series.find("{*}cat")
    if data is None:
        return {}
    inner, *outer = [_points(chart, level) for level in data.findall(".//{*}lvl") or [data]]
    labels = {}
    for place, label in inner.items():
        above = [level[max(starts)] for level in outer if (starts := [start for start in level if start <= place])]
        labels[place] = " ".join([*reversed(above), label])
    return labels


def _values(chart: Element, series: Element, name: str, axis: _Axis) -> Points:
    """The values in the format of their data labels. Failing that, the axis's format is used if it hides the minus, as
    in a population pyramid, or shows thousands or millions."""
    label_formats = series.findall("{*}dLbls/{*}numFmt") + series.getparent().findall("{*}dLbls/{*}numFmt")
    codes = list(map(_own_code, label_formats)) if name in ("val", "yVal") and _shows(series, "showVal") else []
    if axis.code and (is_scaled(axis.code) or displayed(-1, axis.code) == displayed(1, axis.code)):
        codes.append(axis.code)
    code = next((code for code in codes if code and not is_date_format(code)), "")
    if _shows(series, "showPercent") and "%" in code:  # that format is for the shares, not the values
        code = ""
    return _points(chart, series.find(f"{{*}}{name}"), "General" if axis.unit != 1 else code, axis.unit)


def _shares(series: Element) -> Points:
    """Each value's percentage of the total, as a pie's labels give it."""
    values = {int(point.get("idx")): abs(float(point[0].text)) for point in series.iterfind("{*}val//{*}pt")}
    own = _own_code(series.find("{*}dLbls/{*}numFmt")) or _own_code(series.getparent().find("{*}dLbls/{*}numFmt"))
    total = sum(values.values())
    return {place: displayed(value / total, own if "%" in own else "0%") for place, value in values.items() if total}


def _points(chart: Element, data: Element, shown_as: str = "", unit: float = 1) -> Points:
    if data is None:
        return {}
    own_code = data.findtext(".//{*}formatCode")  # which only numbers have
    is_from_1904 = chart.find("{*}date1904[@val='1']") is not None
    points = {}
    for point in data.iter("{*}pt"):
        value, code = point.findtext("{*}v") or "", shown_as or point.get("formatCode") or own_code
        if code and not value.startswith("#") and value:
            epoch = CALENDAR_MAC_1904 if is_from_1904 else CALENDAR_WINDOWS_1900
            value = as_shown(from_excel(float(value), epoch) if is_date_format(code) else float(value) / unit, code)
        points[int(point.get("idx"))] = "" if value.startswith("#") and code else value
    return points
