"""Spreadsheets: their text as it is displayed, and their tables as data."""

import csv
import io
import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from lxml import etree
from openpyxl.utils import range_boundaries

from editor_agent.files import decode
from editor_agent.limits import MAX_CELLS, MAX_COLUMNS, MAX_TEXT_ROWS, MAX_WORKBOOK_BYTES
from editor_agent.messages import say
from editor_agent.sources.readers.cells import may_be_masked, text_of_cell
from editor_agent.sources.readers.charts import read_chart
from editor_agent.sources.readers.drawings import text_of
from editor_agent.sources.readers.grids import tables_in
from editor_agent.sources.readers.office import edited_copy, open_archive, parse_xml, visible_sheets
from editor_agent.sources.readers.page import Page, Unreadable
from editor_agent.sources.readers.sheet_rows import LAST_ROWS, Book, SheetRows
from editor_agent.sources.readers.sheet_tables import SAMPLE_ROWS, SheetTable, tables_on
from editor_agent.sources.readers.sheet_unseen import leave_out_the_unseen
from editor_agent.sources.readers.tables import as_markdown, under

_MERGED_CELLS = 50_000  # that a sheet may have beyond those that it stores; openpyxl makes an object of each


def read_csv(data: bytes) -> Page:
    text = re.sub(r"(?i)\Asep=.\n", "", decode(data))

    def evenness(delimiter: str) -> tuple[int, int]:
        widths = Counter(len(row) for row in csv.reader(text[:50_000].splitlines(), delimiter=delimiter))
        return max(((count, delimiter != ",") for width, count in widths.items() if width > 1), default=(0, 0))

    reader = csv.reader(io.StringIO(text), delimiter=max(",;\t|，", key=evenness), skipinitialspace=True)
    rows = [row[:MAX_COLUMNS] for row in reader]
    if reader.line_num > len(rows):
        _refuse_an_open_quotation(text, reader.dialect.delimiter)
    if sum(map(len, rows)) > MAX_CELLS:
        raise Unreadable(say("too-many-cells", limit=f"{MAX_CELLS:,}"))
    if not any(rows[1::2]):  # as from a program that ends each line twice
        rows = rows[::2]
    values: dict[int, list[Any]] = {
        number: [cell.strip() or None for cell in row] for number, row in enumerate(rows, 1) if any(row)
    }
    tables = tables_on(SheetRows("", values), "." if reader.dialect.delimiter == "," else "")
    for table in (table for table in tables if table.is_long):
        for number in table.rows[SAMPLE_ROWS:]:
            row, columns = rows[number - 1], table.columns
            row[columns.start : columns.stop] = [""] * len(row[columns.start : columns.stop])
        rows[table.rows[SAMPLE_ROWS] - 1] += [""] * table.columns.stop
        rows[table.rows[SAMPLE_ROWS] - 1][table.columns.start] = table.stand_in
    shown = [row for place, row in enumerate(rows) if any(row) or any(rows[place - 1])]
    gaps = [notice for table in tables for notice in table.notices]
    return Page("\n\n".join(map(as_markdown, tables_in(shown))), gaps=gaps, tables=[table.data for table in tables])


def _refuse_an_open_quotation(text: str, delimiter: str) -> None:
    """It would swallow the rows after it."""
    reader, line = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True), 1
    try:
        for _ in reader:
            line = reader.line_num + 1
    except csv.Error:
        raise Unreadable(say("quotation-unclosed", line=line)) from None


def read_workbook(data: bytes) -> Page:
    archive = open_archive(data, MAX_WORKBOOK_BYTES)
    book = Book(archive)
    stored = book.visible_sheets()

    def shortened(part: str) -> bytes | None:
        if part in stored:
            _bound_ranges(stored[part].xml)
            return bytes(etree.tostring(stored[part].xml))
        is_hidden_sheet = part.startswith("xl/worksheets/") and part.endswith(".xml")
        return b"<empty/>" if is_hidden_sheet or part in (book.strings_part, "xl/calcChain.xml") else None

    parts = []
    gaps: list[str] = []
    tables: list[SheetTable] = []
    with visible_sheets(edited_copy(archive, shortened), keep_links=False, rich_text=True) as sheets:
        for sheet, rows in zip(sheets, stored.values(), strict=True):
            gaps += leave_out_the_unseen(rows, sheet)
            own = tables_on(rows)
            gaps += [notice for table in own for notice in table.notices] + _cut_long_tables(sheet, rows, own)
            tables += own
            blocks = [*map(as_markdown, tables_in(list(_shown_rows(sheet)))), *_text_boxes(sheet, archive)]
            for chart in _charts_of_hidden_figures(sheet):
                try:
                    blocks.append(read_chart(chart))
                except (Unreadable, ValueError, LookupError):
                    gaps.append(say("sheet-chart-unread", sheet=sheet.title))
            if blocks:
                parts += [f"## {sheet.title}", "\n\n".join(blocks)]
        if hidden := sheets and len(sheets[0].parent.worksheets) - len(sheets):
            gaps.append(say("sheets-hidden", count=hidden))
    return Page("\n".join(parts), gaps=gaps, tables=[table.data for table in tables])


def _cut_long_tables(sheet: Any, rows: SheetRows, tables: list[SheetTable]) -> list[str]:
    """Leave only their first rows in the text. Gives a notice if a long sheet has rows that are read in neither way."""
    for table in (table for table in tables if table.is_long):
        columns = [rows.columns[column] + 1 for column in table.columns]
        first, last = table.rows[SAMPLE_ROWS], table.rows[-1]
        for row, column in list(sheet._cells):
            if first <= row <= last and column in columns:
                del sheet._cells[row, column]
        sheet.cell(first, columns[0], table.stand_in)
    in_tables = {number for table in tables for number in table.rows} | rows.hidden | rows.struck
    count = sum(number not in in_tables for number in list(rows.rows)[MAX_TEXT_ROWS:-LAST_ROWS])
    return [say("rows-outside-tables", sheet=sheet.title, count=count)] if count else []


def _bound_ranges(sheet: Any) -> None:
    """A merged range may take in whole columns, so the largest are unmerged. Hyperlinks are removed too."""

    def area(merge: Any) -> float:
        left, top, right, bottom = range_boundaries(merge.get("ref"))
        return (right - left + 1) * (bottom - top + 1) if left and top and right and bottom else float("inf")

    rows = {int(row.get("r")) for row in sheet.iter("{*}row")}
    for merge in list(sheet.iter("{*}mergeCell")):
        if range_boundaries(merge.get("ref"))[1] not in rows:
            merge.getparent().remove(merge)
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
