"""One column of a table: the numbers or dates that its text stands for, and a line that describes it to a model.

Text is read by the one convention that fits its whole column. Where two fit and disagree, it stays text."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from openpyxl.styles.numbers import is_date_format

from editor_agent.language import fold, one_line
from editor_agent.language.numerals import LANGUAGES, month_names, scale_words
from editor_agent.messages import say
from editor_agent.sources.readers.cells import as_shown
from editor_agent.storage.data_tables import Column, Value, in_words, quoted

_MOST = 0.6  # of a column's filled cells, which decide its type
_COMPARED = 5_000  # values, for their spelling
_LISTED = 24  # a column with no more values than this has them all listed
_CURRENCY = r"[A-Z]{0,2}[$¢-¥₠-⃀]|[A-Z]{3}(?= )"
_NUMBER = re.compile(
    rf"(?P<before>[(+−-]?) ?(?P<currency>{_CURRENCY})? ?(?P<sign>[(−-]?)"
    r"(?P<digits>\d[\d,.'’ ]*(?<=\d)|\.\d+)(?P<power>[eE][+-]\d\d)?(?P<minus>-?) ?(?P<unit>[^\d)]{0,4}?)\)?"
)
_DATE = re.compile(
    r"(\d{1,4}|[^\W\d]+)[-/.年, ]+(\d\d?|[^\W\d]+)[-/.月, ]+(\d{1,4})日?"
    r"(?:[T, ]+(\d\d?)(:\d\d(?::\d\d)?\S*) ?([AaPp][Mm])?)?"
)
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?: |$)")


@dataclass(frozen=True)
class Reading:
    """What a column's distinct texts stand for."""

    kind: str = "text"  # or "number" or "date"
    values: dict[str, Value] = field(default_factory=dict)  # by text; one that is not here is of another kind
    units: dict[str, str] = field(default_factory=dict)
    is_in_doubt: bool = False

    def of(self, cells: Sequence[Value]) -> list[Value]:
        """None for each cell that is empty, or not of the column's kind."""
        if self.kind == "text":
            return [in_words(cell) if isinstance(cell, float) else cell for cell in cells]
        keeps_numbers = self.kind == "number"
        return [self.values.get(cell) if isinstance(cell, str) else cell if keeps_numbers else None for cell in cells]


def decimal_mark_of(cells: Sequence[Value]) -> str:
    """The mark that more of the texts can be read with; empty if they do not tell."""
    found = [match for cell in cells if isinstance(cell, str) and (match := _NUMBER.fullmatch(fold(cell)))]

    def fits(match: re.Match[str], mark: str) -> bool:
        is_grouped_money = match["currency"] and match["digits"][-4:-3] == mark
        return not is_grouped_money and _number(match["digits"], mark) is not None

    with_point, with_comma = (sum(fits(match, mark) for match in found) for mark in ".,")
    return "." if with_point > with_comma else "," if with_comma > with_point else ""


def read_column(cells: Sequence[Value], usual_mark: str) -> Reading:
    """`usual_mark` is the decimal mark of the rest of the file, if that is known."""
    texts = Counter(cell for cell in cells if isinstance(cell, str))
    filled = len(cells) - cells.count(None)
    stored_as_numbers = filled - texts.total()
    first = list(texts)[:200]  # enough to tell that a long column is words, without trying each of them

    if any(map(_DATE.fullmatch, first)):
        dates = _dates(texts)
        if dates.is_in_doubt or sum(texts[text] for text in dates.values) >= _MOST * filled:
            return dates
    found = {}
    if stored_as_numbers or any(_NUMBER.fullmatch(fold(text)) for text in first):
        found = {text: match for text in texts if (match := _NUMBER.fullmatch(fold(text)))}
    if not filled or stored_as_numbers + sum(texts[text] for text in found) < _MOST * filled:
        return Reading()
    if not stored_as_numbers and any(re.fullmatch(r"0\d+|\d{16,}", text) for text in found):  # codes, such as 00412
        return Reading()
    mark = decimal_mark_of(list(found)[:1_000]) or usual_mark
    if not mark and any(re.search("[.,]", match["digits"]) for match in found.values()) and not stored_as_numbers:
        return Reading(is_in_doubt=True)
    stored = [abs(cell) for cell in cells if isinstance(cell, float) and cell] if found and not mark else []
    least, most = min(stored, default=0), max(stored, default=0)
    values: dict[str, Value] = {}
    for text, match in found.items():
        number = _number(match["digits"], mark) if mark else _in_range(match["digits"], least, most)
        if number is not None:
            is_negative = bool(set(match["before"] + match["sign"] + match["minus"]) & set("(−-"))
            number *= float(f"1{match['power'] or ''}") * (-1 if is_negative else 1)
            values[text] = round(number / 100, 14) if match["unit"] == "%" else number
    if stored_as_numbers + sum(texts[text] for text in values) < _MOST * filled:
        return Reading()
    units = {text: f"{found[text]['currency'] or ''}{found[text]['unit']}".strip() for text in values}
    scaled = {text for text, unit in units.items() if _may_multiply(unit)}
    if len(scaled) == len(units) and len(set(units.values())) == 1 and not stored_as_numbers:  # it is the column's unit
        scaled = set()
    return Reading("number", {text: value for text, value in values.items() if text not in scaled}, units)


def _in_range(digits: str, least: float, most: float) -> float | None:
    """With no decimal mark known, 1.250 is whichever of its two values is of the size of the column's numbers."""
    readings = {number for mark in ".," if (number := _number(digits, mark)) is not None}
    likely = {number for number in readings if least / 10 <= number <= most * 10} if len(readings) > 1 else readings
    return likely.pop() if len(likely) == 1 else None


def _may_multiply(unit: str) -> bool:
    """As k or 万元 does."""
    word = re.sub(_CURRENCY, "", unit).strip(". ").lower()
    return word in scale_words() or (not word.isascii() and word[0] in scale_words())


def _number(digits: str, point: str) -> float | None:
    group = "[,'’ ]" if point == "." else "[.'’ ]"
    if re.fullmatch(rf"(?:(?!0)\d{{1,3}}(?:{group}\d\d)*(?:{group}\d{{3}})+|\d*)(?:[{point}]\d+)?", digits):
        return float(re.sub(group, "", digits).replace(point, "."))
    return None


def _dates(texts: Counter[str]) -> Reading:
    """Day first or month first, whichever reads more of them."""
    found = {text: match for text in texts if (match := _DATE.fullmatch(text))}
    readings: list[dict[str, Value]] = []
    for is_day_first in (True, False):
        read = {text: text if _ISO.match(text) else _date(match, is_day_first) for text, match in found.items()}
        readings.append({text: day for text, day in read.items() if day})
    day_first, month_first = readings
    if len(day_first) == len(month_first) and day_first != month_first:
        agreed: dict[str, Value] = {text: day for text, day in day_first.items() if month_first.get(text) == day}
        is_mostly_sure = sum(texts[text] for text in agreed) >= _MOST * texts.total()
        return Reading("date", agreed) if is_mostly_sure else Reading(is_in_doubt=True)
    return Reading("date", max(readings, key=len))


def _date(found: re.Match[str], is_day_first: bool) -> str:
    first, second, third, hour, rest, half = found.groups()
    if first.isdecimal() and len(first) == 4:
        year, month, day = first, second, third
    elif second.isdecimal() and not (is_day_first and first.isdecimal()):
        month, day, year = first, second, third
    else:
        day, month, year = first, second, third
    months = month_names(LANGUAGES)
    with suppress(ValueError):
        number = months.get(month.capitalize()) or months.get(month.lower()) or int(month)
        whole_year = int(year) + (0 if len(year) != 2 else 2000 if int(year) < 70 else 1900)
        written = str(date(whole_year, number, int(day))) if whole_year >= 1000 else ""
        if hour and written:
            return f"{written} {int(hour) % 12 + 12 * (half[0] in 'Pp') if half else int(hour):02}{rest}"
        return written
    return ""


@dataclass(frozen=True)
class Described:
    columns: list[Column]  # its own, and any for what its type cannot hold
    lines: list[str]
    notice: str = ""


def described(name: str, cells: Sequence[Value], reading: Reading, formats: Sequence[str]) -> Described:
    """`formats` has each cell's number format, or is empty."""
    values = reading.of(cells)
    if times := {code for code in set(formats) if is_date_format(code)}:  # a sheet keeps them as parts of a day
        pairs = zip(values, formats, strict=True)
        values = [round(24 * each, 9) if code in times and isinstance(each, float) else each for each, code in pairs]
    columns = [Column(name, values, reading.kind == "number")]
    remarks, notice = [], ""
    if times:
        remarks.append("Its times and durations are in hours, so that 7:30 is 7.5")
    elif reading.kind == "number":
        remarks.append(_as_displayed(cells, values, formats))
        units = _units(cells, reading, formats)
        named = {unit for unit in set(units) if isinstance(unit, str)}
        is_partly_named = any(value and not unit for unit, value in zip(units, values, strict=True))
        if len(named) > 1 or (is_partly_named and any(not re.fullmatch(f"{_CURRENCY}|%", each) for each in named)):
            columns.append(Column(f"{name} (unit)", units))
            remarks.append("Not all its cells name the same unit; see the column “(unit)” before you add them up")
    if count := values.count(None) - cells.count(None):
        others = [in_words(cell) or None if value is None else None for cell, value in zip(cells, values, strict=True)]
        columns.append(Column(f"{name} (text)", others))
        remarks.append(f"Cells with no {reading.kind} are NULL here, and their words are in the column “(text)”")
        notice = say("cells-of-another-kind", column=name, count=count, example=_short(next(filter(None, others))))
    if reading.is_in_doubt:
        remarks.append("These can be read in two ways. Use them only if the sources say which is meant")
        notice = say("column-ambiguous", column=name, example=_short(next(filter(None, values))))
    lines = [". ".join(filter(None, [_line(columns[0], reading.kind), *remarks]))]
    return Described(columns, lines + [_line(each, "text") for each in columns[1:]], notice)


def filled_down(column: Column) -> Described | None:
    """As in a pivot table, a label may stand only on the first row of its group."""
    values = column.values
    labels = len(values) - values.count(None)
    if column.is_number or values[0] is None or not 1 < labels <= len(values) / 2:
        return None
    repeated: list[Value] = []
    for value in values:
        repeated.append(repeated[-1] if value is None else value)
    filled = Column(f"{column.name} (filled down)", repeated)
    return Described([filled], [f"{_line(filled, 'text')}. Use it if each label stands for the rows under it"])


def _line(column: Column, kind: str) -> str:
    counts = Counter(column.values)
    empty = counts.pop(None, 0)
    if kind != "text" and counts:
        known: list[Any] = list(counts)
        about = f"{kind}, from {in_words(min(known))} to {in_words(max(known))}, with {len(counts)} different values"
    else:
        commonest = counts.most_common(_LISTED if len(counts) <= _LISTED else 4)
        listed = ", ".join(f"'{_short(value)}' ({count})" for value, count in commonest)
        about = f"text: {listed}" if len(counts) <= _LISTED else f"text, with {len(counts)} values such as {listed}"
        spellings = [str(value) for value, _ in counts.most_common(_COMPARED)]
        if len({"".join(fold(each).casefold().split()) for each in spellings}) < len(spellings):
            about += ". Some differ only in their capitals or spaces"
    return f"- {quoted(column.name)}: {about}" + (f". {empty} are NULL" if empty else "")


def _as_displayed(cells: Sequence[Value], values: Sequence[Value], formats: Sequence[str]) -> str:
    """One cell as a person sees it, which gives the column's currency and scale."""
    place = next((place for place, value in enumerate(values) if value), None)
    if place is None:
        return ""
    cell, value = cells[place], in_words(values[place])
    shown = as_shown(cell, formats[place]) if formats and isinstance(cell, float) else in_words(cell)
    return "" if shown == value else f"{value} is shown as “{shown}”"


def _units(cells: Sequence[Value], reading: Reading, formats: Sequence[str]) -> list[Value]:
    of_format = {code: re.sub(r"[\d\s,.:]", "", as_shown(1.0, code)) for code in set(formats)}
    return [
        (reading.units.get(cell) if isinstance(cell, str) else of_format.get(code) if cell else None) or None
        for cell, code in zip(cells, formats or [""] * len(cells), strict=True)
    ]


def _short(value: Value) -> str:
    words = one_line(in_words(value))
    return words if len(words) <= 60 else f"{words[:60]}…"
