"""The stored values of a workbook's sheets, read as a stream. openpyxl makes an object of each cell, which takes
minutes and gigabytes for a long sheet, so it is given only the first and last rows."""

import re
from collections import deque
from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial
from typing import Any
from zipfile import ZipFile

from lxml import etree
from openpyxl import Workbook
from openpyxl.reader.workbook import WorkbookParser
from openpyxl.styles.stylesheet import apply_stylesheet
from openpyxl.utils import get_column_letter, range_boundaries
from openpyxl.utils.datetime import from_excel

from editor_agent.limits import MAX_CELLS, MAX_COLUMNS, MAX_TEXT_ROWS
from editor_agent.messages import say
from editor_agent.sources.readers.cells import LOCAL_DATES
from editor_agent.sources.readers.page import Unreadable
from editor_agent.sources.readers.tables import NOT_READ
from editor_agent.storage.data_tables import Value

Place = tuple[int, int]  # a row's number, and a column's from 0

LAST_ROWS = 50  # of a long sheet, which are kept for its totals and notes

_REFERENCE = re.compile(r"\$?([A-Z]{1,3})\$?\d+(?![\w(])")
_COLUMNS = {get_column_letter(column + 1): column for column in range(MAX_COLUMNS)}
_DIGITS = "0123456789"
_LAST_DAY = 2_958_465  # 9999-12-31


@dataclass
class SheetRows:
    """One sheet, or a CSV file. A date is text, in ISO's order."""

    name: str
    rows: dict[int, list[Value]] = field(default_factory=dict)  # by their numbers
    styles: dict[int, tuple[int, ...]] = field(default_factory=dict)  # of each row's cells
    formats: dict[int, str] = field(default_factory=dict)  # the number format of each style
    hidden: set[int] = field(default_factory=set)  # rows
    struck: set[int] = field(default_factory=set)  # rows
    sums: set[Place] = field(default_factory=set)  # formulas on other cells of their own column
    merged: list[tuple[int, int, int, int]] = field(default_factory=list)  # left, top, right, bottom
    columns: list[int] = field(default_factory=lambda: list(range(MAX_COLUMNS)))  # where each stands on the sheet
    xml: Any = None  # without the middle of a long sheet

    def drop_column(self, dropped: int) -> None:
        narrower = {styles: styles[:dropped] + styles[dropped + 1 :] for styles in set(self.styles.values())}
        for number, values in self.rows.items():
            del values[dropped : dropped + 1]
            self.styles[number] = narrower[self.styles[number]]
        self.sums = {(number, column - (column > dropped)) for number, column in self.sums if column != dropped}
        spans = [
            (left - (left > dropped + 1), top, right - (right > dropped), end) for left, top, right, end in self.merged
        ]
        self.merged = [span for span in spans if span[0] <= span[2]]
        del self.columns[dropped]


class Book:
    def __init__(self, archive: ZipFile) -> None:
        self.archive = archive
        self._parser: Any = WorkbookParser(archive, "xl/workbook.xml", keep_links=False)
        self._parser.parse()
        styled: Any = Workbook()
        apply_stylesheet(archive, styled)
        local_dates = {style for style, each in enumerate(styled._cell_styles) if each.numFmtId in LOCAL_DATES}
        self._dates = (set(styled._date_formats) - set(styled._timedelta_formats)) | local_dates
        # A program that cannot calculate may store 0 for each formula, and ask Excel to calculate on opening.
        self._has_stand_ins = bool(re.search(rb'fullCalcOnLoad="(1|true)"', archive.read("xl/workbook.xml")))
        self.strings_part = next((name for name in archive.namelist() if name.lower().endswith("strings.xml")), "")
        self._strings = [_words(item) for item in self._shared_strings()]
        self._cells = 0
        self._reader = cache(self._reader_for)

    def visible_sheets(self) -> dict[str, SheetRows]:
        """By the names of their parts."""
        sheets = {}
        for sheet, relation in self._parser.find_sheets():
            if sheet.state == "visible" and relation.Type.endswith("/worksheet"):
                sheets[relation.target] = self._read(sheet.name, relation.target)
        self._write_out_strings([sheet.xml for sheet in sheets.values()])
        return sheets

    def _shared_strings(self) -> Iterator[Any]:
        if self.strings_part:
            for _, item in etree.iterparse(self.archive.open(self.strings_part), tag="{*}si", resolve_entities=False):
                yield item
                item.clear()
                if item.getprevious() is not None:
                    del item.getparent()[0]

    def _write_out_strings(self, sheets: list[Any]) -> None:
        """Each cell that is kept gets its own text, so that openpyxl need not read the strings of all the others."""
        users: dict[int, list[Any]] = {}
        for cell in (cell for sheet in sheets for cell in sheet.iter("{*}c") if cell.get("t") == "s"):
            if number := cell.findtext("{*}v"):
                users.setdefault(int(number), []).append(cell)
        for number, item in enumerate(self._shared_strings()):
            for cell in users.get(number, []):
                cell.set("t", "inlineStr")
                cell[:] = [deepcopy(item)]
                cell[0].tag = cell.tag.removesuffix("c") + "is"

    def _read(self, name: str, part: str) -> SheetRows:
        sheet, number = SheetRows(name), 0
        known_styles: dict[tuple[int, ...], tuple[int, ...]] = {}
        latest: deque[Any] = deque()
        stream = etree.iterparse(self.archive.open(part), tag="{*}row", resolve_entities=False)
        for _, row in stream:
            number = int(row.get("r") or number + 1)
            row.set("r", str(number))
            values, styles = self._cells_of(row, number, sheet)
            is_empty = values.count(None) == len(values)
            if not is_empty:
                sheet.rows[number], sheet.styles[number] = values, known_styles.setdefault(styles, styles)
                if row.get("hidden") in ("1", "true"):
                    sheet.hidden.add(number)
            if len(sheet.rows) > MAX_TEXT_ROWS or (is_empty and number > MAX_TEXT_ROWS):
                latest.append(row)
                if is_empty or len(latest) > LAST_ROWS:
                    dropped = latest.pop() if is_empty else latest.popleft()
                    dropped.clear()
                    dropped.getparent().remove(dropped)
        sheet.xml = stream.root
        ranges: Any = (range_boundaries(merge.get("ref")) for merge in sheet.xml.iter("{*}mergeCell"))
        sheet.merged = [each for each in ranges if all(each)]
        return sheet

    def _cells_of(self, row: Any, number: int, sheet: SheetRows) -> tuple[list[Value], tuple[int, ...]]:
        """This runs for each of millions of cells, and every touch of an element counts."""
        values: list[Value] = []
        styles: list[int] = []
        is_plain = next(row.iter("{*}f", "{*}is"), None) is None  # its cells have a stored value and nothing else
        for cell in row:
            letters = cell.get("r", "").rstrip(_DIGITS)
            column = _COLUMNS.get(letters, MAX_COLUMNS) if letters else len(values)
            is_filled = len(cell)
            if column >= MAX_COLUMNS or (letters and not is_filled):
                continue
            if gap := column - len(values):
                values += [None] * gap
                styles += [0] * gap
            if is_plain and is_filled:
                text = cell[0].text
            else:
                if is_filled and cell[0].tag[-1] == "f" and _adds_own_column(cell[0].text, letters):
                    sheet.sums.add((number, column))
                text = self._text_of(cell)
            style, read = self._reader(cell.get("s"), cell.get("t"))
            styles.append(style)
            values.append(read(text) if text else None)
        self._cells += len(values)
        if self._cells > MAX_CELLS:
            raise Unreadable(say("too-many-cells", limit=f"{MAX_CELLS:,}"))
        return values, tuple(styles)

    def _text_of(self, cell: Any) -> str | None:
        text = None
        for child in cell:
            kind = child.tag[-1]  # of f, v or is
            text = child.text if kind == "v" else _words(child) if kind == "s" else text
        is_lacking = (not text or text == "0") and self._lacks_its_result(cell, text)
        return _marked_as_not_read(cell) if is_lacking else text

    def _lacks_its_result(self, cell: Any, text: str | None) -> bool:
        is_doubtful = self._has_stand_ins if text else cell.get("t") != "str"
        return is_doubtful and cell.find("{*}f") is not None

    def _reader_for(self, style: str | None, kind: str | None) -> tuple[int, Callable[[str], Value]]:
        """A cell's style as a number, and the function that gives its value."""
        number = int(style or 0)
        readers: dict[str, Callable[[str], Value]] = {
            "n": partial(_date, self._parser.wb.epoch) if number in self._dates else _number,
            "s": lambda text: self._strings[int(text)] or None,
            "b": lambda text: "TRUE" if text == "1" else "FALSE",
            "d": lambda text: text.replace("T", " ").removesuffix(" 00:00:00"),
        }
        return number, readers.get(kind or "n", lambda text: text.strip() or None)


def _words(item: Any) -> str:
    """A string's text, without struck runs or the hints for pronouncing Japanese."""
    if len(item) == 1 and not len(item[0]):
        return (item[0].text or "").strip()
    runs = [run for run in item.findall("{*}r") if not _is_struck(run.find("{*}rPr/{*}strike"))]
    return "".join(each.findtext("{*}t", "") for each in [item, *runs]).strip()


def _is_struck(mark: Any) -> bool:
    return mark is not None and mark.get("val") not in ("0", "false")


def _marked_as_not_read(cell: Any) -> str:
    cell[:] = [cell.find("{*}f")]
    cell.set("t", "str")
    cell[0].tag, cell[0].text = cell.tag.removesuffix("c") + "v", NOT_READ
    return NOT_READ


def _adds_own_column(formula: str | None, letters: str) -> bool:
    if not formula or "!" in formula:
        return False
    columns = _REFERENCE.findall(formula)
    is_a_table_s_total = formula.startswith("SUBTOTAL(") and "[" in formula
    return is_a_table_s_total or (len(columns) > 1 and set(columns) == {letters})


_number = lru_cache(maxsize=65_536)(float)  # so that equal figures share their memory


@lru_cache(maxsize=4096)
def _date(epoch: Any, text: str) -> Value:
    if not 1 <= (days := float(text)) <= _LAST_DAY:
        return days
    return f"{from_excel(round(days * 86_400) / 86_400, epoch):%Y-%m-%d %H:%M:%S}".removesuffix(" 00:00:00")
