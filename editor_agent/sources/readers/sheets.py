"""Spreadsheets, as they are displayed."""

import csv
import io
import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from typing import Any

from lxml import etree
from openpyxl.utils import range_boundaries

from editor_agent.files import decode
from editor_agent.limits import MAX_COLUMNS
from editor_agent.messages import say
from editor_agent.sources.readers.cells import may_be_masked, text_of_cell
from editor_agent.sources.readers.charts import read_chart
from editor_agent.sources.readers.drawings import text_of
from editor_agent.sources.readers.grids import tables_in
from editor_agent.sources.readers.office import edited_copy, open_archive, parse_xml, visible_sheets
from editor_agent.sources.readers.page import Page, Unreadable
from editor_agent.sources.readers.tables import NOT_READ, as_markdown, under

_MERGED_CELLS = 50_000  # that a sheet may have beyond those that it stores; openpyxl makes an object of each


def read_csv(data: bytes) -> Page:
    text = re.sub(r"(?i)\Asep=.\n", "", decode(data))

    def evenness(delimiter: str) -> tuple[int, int]:
        widths = Counter(len(row) for row in csv.reader(text[:50_000].splitlines(), delimiter=delimiter))
        return max(((count, delimiter != ",") for width, count in widths.items() if width > 1), default=(0, 0))

    reader = csv.reader(io.StringIO(text), delimiter=max(",;\t|，", key=evenness), skipinitialspace=True)
    rows = [row[:MAX_COLUMNS] for row in reader]
    is_double_spaced = not any(rows[1::2])  # as by a program that ends each line twice
    return Page("\n\n".join(map(as_markdown, tables_in(rows[::2] if is_double_spaced else rows))))


def read_workbook(data: bytes) -> Page:
    archive = open_archive(data)
    # A program that cannot calculate may store 0 for each formula, and ask Excel to calculate on opening.
    has_stand_ins = bool(re.search(rb'fullCalcOnLoad="(1|true)"', archive.read("xl/workbook.xml")))
    file = edited_copy(archive, partial(_fit_to_load, has_stand_ins))
    parts = []
    gaps: list[str] = []
    with visible_sheets(file, keep_links=False, rich_text=True) as sheets:
        for sheet in sheets:
            rows = list(_shown_rows(sheet))
            blocks = [*map(as_markdown, tables_in(rows)), *_text_boxes(sheet, archive)]
            for chart in _charts_of_hidden_figures(sheet):
                try:
                    blocks.append(read_chart(chart))
                except (Unreadable, ValueError, LookupError):
                    gaps.append(say("sheet-chart-unread", sheet=sheet.title))
            if blocks:
                parts += [f"## {sheet.title}", "\n\n".join(blocks)]
            gaps += [say("cells-maybe-masked", sheet=sheet.title, cells=cells) for cells in may_be_masked(sheet)]
            if count := sum(row.count(NOT_READ) for row in rows):
                gaps.append(say("formulas-without-results", sheet=sheet.title, count=count))
    return Page("\n".join(parts), gaps=gaps)


def _fit_to_load(has_stand_ins: bool, name: str, part: bytes) -> bytes:
    if not (name.startswith("xl/worksheets/") and re.search(rb"[<:](f|mergeCell|hyperlink)\b", part)):
        return part
    sheet = parse_xml(part)
    _mark_missing_results(sheet, has_stand_ins)
    _bound_ranges(sheet)
    return bytes(etree.tostring(sheet))


def _mark_missing_results(sheet: Any, has_stand_ins: bool) -> None:
    for formula in sheet.iter("{*}f"):
        cell, result = formula.getparent(), formula.getparent().findtext("{*}v")
        is_missing = (not result and cell.get("t") != "str") or (has_stand_ins and result == "0")
        if is_missing and cell.get("r"):
            cell[:] = [formula]
            cell.set("t", "str")
            formula.tag, formula.text = formula.tag[:-1] + "v", NOT_READ


def _bound_ranges(sheet: Any) -> None:
    """A merged range may take in whole columns, so the largest are unmerged. Hyperlinks are removed too."""

    def area(merge: Any) -> float:
        left, top, right, bottom = range_boundaries(merge.get("ref"))
        return (right - left + 1) * (bottom - top + 1) if left and top and right and bottom else float("inf")

    room: float = _MERGED_CELLS + sum(1 for _ in sheet.iter("{*}c"))
    for merge in sorted(sheet.iter("{*}mergeCell"), key=area):
        room -= area(merge)
        if room < 0:
            merge.getparent().remove(merge)
    for links in sheet.findall("{*}hyperlinks"):
        sheet.remove(links)


def _shown_rows(sheet: Any) -> Iterator[list[str]]:
    hidden = [each for each in sheet.column_dimensions.values() if each.hidden]
    # Only the cells that exist: a sheet may claim to reach the last of a million rows.
    texts = {place: text for place, cell in sheet._cells.items() if (text := text_of_cell(cell))}
    for cells in may_be_masked(sheet):
        texts = {place: text for place, text in texts.items() if sheet._cells[place].coordinate not in cells}
    texts = _with_parents(sheet, texts)
    last_row = max((row for row, _ in texts), default=0)
    for merged in sheet.merged_cells.ranges:
        if text := texts.get((merged.min_row, merged.min_col), ""):
            rows = range(merged.min_row, min(merged.max_row, last_row) + 1)
            texts |= {(r, c): text for r in rows for c in range(merged.min_col, min(merged.max_col, MAX_COLUMNS) + 1)}
    used = {column for _, column in texts}
    columns = sorted(c for c in used | {c + 1 for c in used} if not any(h.min <= c <= h.max for h in hidden))
    headings, with_figures = _rows_by_looks(sheet, texts)
    previous = 0
    for row in sorted({row for row, _ in texts}):
        if row > previous + 1 or (row in headings and previous in with_figures):
            yield []
        if not sheet.row_dimensions[row].hidden:
            yield [texts.get((row, column), "") for column in columns[:MAX_COLUMNS]]
        previous = row


def _rows_by_looks(sheet: Any, texts: dict[tuple[int, int], str]) -> tuple[set[int], set[int]]:
    """The rows of only bold words, and the rows with a number. A bold row under a row of numbers begins a table."""
    cells = [cell for place, cell in sheet._cells.items() if place in texts and cell.value is not None]
    bold = Counter(cell.row for cell in cells if cell.data_type == "s" and cell.font.bold)
    counts = Counter(cell.row for cell in cells)
    numbers = {cell.row for cell in cells if cell.data_type == "n" and not cell.font.bold}
    return {row for row, count in bold.items() if count == counts[row] > 1}, numbers


def _with_parents(sheet: Any, texts: dict[tuple[int, int], str]) -> dict[tuple[int, int], str]:
    """Add its parent labels to an indented label that comes more than once, as in a pivot table."""
    counts = Counter((column, text) for (_, column), text in texts.items())
    above: dict[int, list[tuple[float, str]]] = defaultdict(list)  # by column, with their indents
    named = {}
    for (row, column), text in sorted(texts.items()):
        cell = sheet._cells[row, column]
        if cell.data_type != "s":
            continue
        indent = cell.alignment.indent
        above[column] = parents = [each for each in above[column] if each[0] < indent]
        if parents and counts[column, text] > 1 and cell.alignment.horizontal != "right":
            named[row, column] = under(text, " / ".join(name for _, name in parents))
        parents.append((indent, text))
    return texts | named


def _charts_of_hidden_figures(sheet: Any) -> Iterator[Any]:
    """The charts that draw on hidden sheets. Any other chart repeats cells that are read anyway."""
    hidden = {each.title for each in sheet.parent.worksheets if each.sheet_state != "visible"}
    for chart in (each._write() for each in sheet._charts) if hidden else []:
        if hidden & {(cells.text or "").rpartition("!")[0].strip("'") for cells in chart.iter("{*}f")}:
            yield chart


def _text_boxes(sheet: Any, archive: zipfile.ZipFile) -> Iterator[str]:
    for part in (each.target for each in sheet._rels if each.Type.endswith("/drawing")):
        for shape in parse_xml(archive.read(part)).iter("{*}sp"):
            is_hidden = shape.find("*/{*}cNvPr[@hidden='1']") is not None
            is_a_stand_in = shape.getparent().tag.endswith("}Fallback")  # which tells older programs what they miss
            if not is_hidden and not is_a_stand_in and (text := text_of(shape)):
                yield text
