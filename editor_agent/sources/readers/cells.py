"""One cell of a spreadsheet, as it is displayed."""

import re
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from typing import Any

from openpyxl.utils.datetime import from_excel
from openpyxl.worksheet.cell_range import MultiCellRange

from editor_agent.language import lowered, raised
from editor_agent.sources.readers.number_formats import displayed

# The built-in formats for East Asian and Thai dates and times, which openpyxl takes for numbers.
LOCAL_DATES = {*range(27, 37), *range(50, 59), *range(71, 82)}
_WHITE = {("rgb", "FFFFFF"), ("theme", "0"), ("indexed", "1"), ("indexed", "9")}


def text_of_cell(cell: Any) -> str:
    value, epoch = cell.value, cell.parent.parent.epoch
    if value is None or (has_its_ground_s_colour(cell) and not may_be_restyled(cell.parent, cell.coordinate)):
        return ""
    if isinstance(value, list):  # text with several looks
        return "".join(_run(str(each), getattr(each, "font", cell.font)) for each in value)
    if cell.data_type == "n" and cell.has_style and cell._style.numFmtId in LOCAL_DATES:
        return as_shown(from_excel(value, epoch), "ymd h" if value % 1 else "ymd")
    if isinstance(value, datetime) and value < epoch:  # a time that is below zero
        value -= epoch
    return "" if cell.font.strike else as_shown(value, cell.number_format)


def _run(text: str, font: Any) -> str:
    if font.strike:
        return ""
    if font.vertAlign == "superscript":
        return raised(text)
    return lowered(text) if font.vertAlign == "subscript" else text


def has_its_ground_s_colour(cell: Any) -> bool:
    if not cell.font.color or cell.fill.fill_type not in (None, "solid"):
        return False
    return _colour(cell.font.color) == (_colour(cell.fill.fgColor) if cell.fill.fill_type else "white")


def may_be_restyled(sheet: Any, coordinate: str) -> bool:
    """Whether a table style or a conditional format may change the cell's colours."""
    restyled = [rule.sqref for rule in sheet.conditional_formatting]
    restyled += [MultiCellRange(table.ref) for table in sheet.tables.values()]
    return any(coordinate in cells for cells in restyled)


def may_be_masked(sheet: Any) -> Iterator[Any]:
    """The ranges whose text a conditional format may hide. We cannot evaluate the format's condition."""
    for formats in sheet.conditional_formatting:
        looks = [rule.dxf for rule in formats.rules if rule.type == "expression" and rule.dxf and rule.dxf.font]
        for look in (look for look in looks if look.font.color):
            ground = _colour(look.fill.bgColor) if look.fill else "white"
            if _colour(look.font.color) == ground:
                yield formats.sqref


def _colour(colour: Any) -> str:
    name = colour.type, str(colour.value)[-6:].upper()
    return "white" if name in _WHITE and not colour.tint else f"{name} {colour.tint}"


def as_shown(value: object, code: str) -> str:
    """A date keeps the parts that its format shows, in ISO's order."""
    letters = re.sub(r'"[^"]*"|\[[^\]]*\]|\\.', "", code.lower())
    if isinstance(value, datetime) and "h" not in letters:
        value = value.date()
    if isinstance(value, date) and "d" not in letters and "y" in letters:
        return value.strftime("%Y-%m" if "m" in letters else "%Y")
    if isinstance(value, time):
        value = datetime.combine(date.min, value) - datetime.min
    if isinstance(value, timedelta):
        return _duration(value, code.lower())
    if isinstance(value, bool):
        return str(value).upper()
    return displayed(value, code) if isinstance(value, int | float) else str(value)


def _duration(value: timedelta, code: str) -> str:
    """The hours are always shown, since 1:30 alone could mean minutes and seconds."""
    decimals = len(found[1]) if (found := re.search(r"s\]?\.(0+)", code)) else 0
    minutes, seconds = divmod(round(abs(value.total_seconds()), decimals), 60)
    sign = "-" if value < timedelta() else ""
    text = f"{sign}{minutes // 60:.0f}:{minutes % 60:02.0f}"
    width = decimals + 3 if decimals else 2
    return f"{text}:{seconds:0{width}.{decimals}f}" if "s" in code else text
