"""A slide's chart, as the figures that it is drawn from. Every kind keeps its series alike."""

from itertools import groupby
from typing import Any

from openpyxl.styles.numbers import is_date_format
from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900, from_excel

from editor_agent.sources.readers.number_formats import is_scaled
from editor_agent.sources.readers.page import Unreadable
from editor_agent.sources.readers.sheets import as_shown
from editor_agent.sources.readers.tables import as_markdown

Element = Any  # python-pptx's, which know the names c: and a:


def read_chart(chart: Element) -> str:
    """Under its title and those of its axes."""
    if chart.find(".//{*}dispUnits") is not None:
        raise Unreadable("its axis is in another unit than its figures")
    titles = ["".join(title.itertext("{*}t", "{*}v")) for title in chart.iter("{*}title")]
    lines = [" ".join(filter(None, titles))]
    all_series = list(chart.iter("{*}ser"))
    for labels, group in groupby(all_series, lambda series: _labels(chart, series)):
        rows = [["", *(labels[place] for place in sorted(labels))]]
        for series in group:
            values = _points(chart, _data(series, "val", "yVal"), _scale(chart, series))
            name = " ".join(each.text or "" for each in series.iterfind("{*}tx//{*}v"))
            rows.append([name or "–", *(values.get(place, "") for place in sorted(labels))])
        if not labels:
            raise Unreadable("it has no labels")
        if len(labels) > len(rows):  # a row for each label is easier to read, and to cut into passages
            rows = [list(row) for row in zip(*rows, strict=True)]
        lines.append(as_markdown(rows, header_rows=1) + "\n")
    if not all_series:
        raise Unreadable("it has no figures")
    return "\n".join(lines)


def _data(series: Element, *names: str) -> Element:
    return next((found for name in names if (found := series.find(f"{{*}}{name}")) is not None), None)


def _labels(chart: Element, series: Element) -> dict[int, str]:
    """By place. Of several levels, the outer ones stand over all labels up to their next."""
    data = _data(series, "cat", "xVal")
    if data is None:
        return {}
    inner, *outer = [_points(chart, level) for level in data.findall(".//{*}lvl") or [data]]
    labels = {}
    for place, label in inner.items():
        above = [level[max(starts)] for level in outer if (starts := [start for start in level if start <= place])]
        labels[place] = " ".join([*reversed(above), label])
    return labels


def _scale(chart: Element, series: Element) -> str:
    """The format of its labels or its axis, if that shows thousands or millions, as its title may then say."""
    axes = {each.get("val") for each in series.getparent().iterfind("{*}axId")}
    formats = series.findall("{*}dLbls/{*}numFmt") + series.getparent().findall("{*}dLbls/{*}numFmt")
    formats += [each for each in chart.iterfind(".//{*}valAx/{*}numFmt") if each.getparent()[0].get("val") in axes]
    codes = [each.get("formatCode") for each in formats if each.get("sourceLinked") != "1"]
    return next((code for code in codes if is_scaled(code) and not is_date_format(code)), "")


def _points(chart: Element, data: Element, scale: str = "") -> dict[int, str]:
    if data is None:
        return {}
    own_code = data.findtext(".//{*}formatCode")  # which only numbers have
    is_from_1904 = chart.find("{*}date1904[@val='1']") is not None
    points = {}
    for point in data.iter("{*}pt"):
        value, code = point.findtext("{*}v") or "", scale or point.get("formatCode") or own_code
        if code and not value.startswith("#") and value:
            epoch = CALENDAR_MAC_1904 if is_from_1904 else CALENDAR_WINDOWS_1900
            value = as_shown(from_excel(float(value), epoch) if is_date_format(code) else float(value), code)
        points[int(point.get("idx"))] = "" if value.startswith("#") and code else value
    return points
