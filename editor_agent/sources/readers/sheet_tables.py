"""The tables of one sheet as data: a heading for each column, and the rows that are neither totals nor out of sight."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import groupby, takewhile

from editor_agent.language import one_line
from editor_agent.limits import LONG_TABLE, MAX_TEXT_ROWS
from editor_agent.messages import joined, say
from editor_agent.sources.readers.columns import Reading, decimal_mark_of, described, filled_down, read_column
from editor_agent.sources.readers.grids import areas_in
from editor_agent.sources.readers.sheet_rows import SheetRows
from editor_agent.sources.readers.tables import head_of, is_amount
from editor_agent.sources.readers.totals import total_rows
from editor_agent.storage.data_tables import Column, DataTable, Value, in_words, row_line

SAMPLE_ROWS = 3
_HEAD_ROWS = 15  # among which a table's titles and headings are looked for
_PROSE = 60  # characters, on average, in a column that is there to be read
_SHOWN = 6  # of the rows that are left out


@dataclass(frozen=True)
class SheetTable:
    data: DataTable
    notices: list[str]
    rows: list[int]  # the numbers of all its rows under the heading, down to its last total
    columns: range
    is_long: bool  # too long to be read as text as well

    @property
    def stand_in(self) -> str:
        """The words that take the place of a long table's rows in the text."""
        return f"(These are only the first of {len(self.data.columns[0].values)} rows.)"


@dataclass
class _Layout:
    """Where one table stands on its sheet."""

    headings: dict[int, str]  # by column
    titles: dict[int, str]  # by the row that each stands above; a table may go on under its headings again
    rows: list[int]
    body: list[int]  # those of its rows that are no title or heading


def tables_on(sheet: SheetRows, usual_mark: str = "") -> list[SheetTable]:
    """The longest first. `usual_mark` is the decimal mark to assume where the sheet's own figures do not tell."""
    layouts = sorted(_layouts(sheet), key=lambda layout: -len(layout.body))
    names = [sheet.name, *(f"{sheet.name} [{number + 1}]".strip() for number in range(1, len(layouts)))]
    tables = [_table(sheet, name, layout, usual_mark) for name, layout in zip(names, layouts, strict=False)]
    return list(filter(None, tables))


def _layouts(sheet: SheetRows) -> list[_Layout]:
    texts = _grid(sheet)
    numbers = list(texts)
    layouts: list[_Layout] = []
    above: list[str] = []  # lone lines, which may be the next table's title
    for area in areas_in(list(texts.values())):
        rows = [numbers[place] for place in area.rows]
        used = [column for column in area.columns if any(texts[number][column] for number in rows)]
        first = [[texts[number][column] for column in used] for number in rows[:_HEAD_ROWS]]
        if not above and (earlier := _continued(layouts, dict(zip(used, first[0], strict=True)))):
            earlier.rows += rows
            earlier.body += rows
            continue
        titles, header, skipped = head_of(first)
        headings = dict(zip(used, header, strict=False))
        if len(rows) - skipped < 2 or (len(headings) < 2 and len(rows) <= LONG_TABLE):
            above += dict.fromkeys(cell for row in first for cell in row if cell)
            continue
        heads = [texts[number] for number in rows[:skipped]]  # they may come again on each printed page
        numbering = [str(place) for place in range(1, len(used) + 1)] if len(used) > 3 else None
        body = [number for number in rows[skipped:] if texts[number] not in heads]
        body = body[1:] if body and [texts[body[0]][column] for column in used] == numbering else body
        title, above = {rows[0]: " ".join(above + titles)[-400:]}, []
        if same := next((each for each in layouts if each.headings == headings and any(header)), None):
            same.titles |= title
            same.rows += rows
            same.body += body
        else:
            layouts.append(_Layout(headings, title, rows[skipped:], body))
    return layouts


def _continued(layouts: list[_Layout], row: dict[int, str]) -> _Layout | None:
    """After an empty row, 2000 is a heading only if the table above has years for headings too."""
    earlier = next((each for each in reversed(layouts) if row.keys() <= each.headings.keys()), None)
    amounts = [column for column, cell in row.items() if is_amount(cell)]
    is_data = earlier and len(amounts) == 1 and not any(map(str.isdecimal, earlier.headings[amounts[0]]))
    return earlier if is_data else None


def _grid(sheet: SheetRows) -> dict[int, list[str]]:
    """The visible rows as text, by their numbers. An empty row stands for each gap between them."""
    width = max(map(len, sheet.rows.values()), default=0)
    for row in sheet.rows.values():
        row += [None] * (width - len(row))
    spans = [each for each in sheet.merged if each[1] in sheet.rows and each[0] <= width]
    for left, top, _, bottom in spans:  # a label holds for each row that it is merged over; a figure counts once
        for number in range(top + 1, min(bottom, top + len(sheet.rows)) + 1):
            if number in sheet.rows and isinstance(label := sheet.rows[top][left - 1], str):
                sheet.rows[number][left - 1] = label
    texts, previous, words_of = {}, 0, cache(in_words)
    for number, row in sheet.rows.items():
        if number > previous + 1:
            texts[number - 1] = [""] * width
        if number not in sheet.hidden and number not in sheet.struck:
            texts[number] = [cell if isinstance(cell, str) else words_of(cell) for cell in row]
        previous = number
    for left, top, right, _ in spans:  # and a heading for each column
        if top in texts and isinstance(sheet.rows[top][left - 1], str):
            texts[top][left:right] = [texts[top][left - 1]] * (min(right, width) - left)
    return texts


def _table(sheet: SheetRows, name: str, layout: _Layout, usual_mark: str) -> SheetTable | None:
    headings, body = layout.headings, layout.body
    groups = _group_names(sheet, list(headings), body)
    numbers = [number for number in body if number not in groups]
    if len(numbers) < 2:
        return None
    readings, totals = _readings_and_totals(sheet, list(headings), numbers, usual_mark)
    kept = [number for number in numbers if number not in totals]

    parts, rows, styles = [], [sheet.rows[number] for number in kept], [sheet.styles.get(number, ()) for number in kept]
    for column, heading in zip(headings, _distinct(headings), strict=True):
        own = [row[column] for row in rows]
        has_formats = sheet.formats and readings[column].kind == "number"
        formats = _formats_of(sheet, styles, column) if has_formats else []
        parts.append(described(heading, own, readings[column], formats))
    parts += filter(None, takewhile(bool, [filled_down(part.columns[0]) for part in parts[:3]]))
    notes = [words for number, words in groups.items() if number > kept[-1]]
    groups = {number: words for number, words in groups.items() if number < kept[-1]}
    titles = layout.titles if len(set(layout.titles.values())) > 1 else {}
    if groups or titles:
        labels = list(_labels_above(titles | groups, kept))
        parts.append(described("(heading above)", labels, Reading(), []))
    columns = [column for part in parts for column in part.columns]

    inside = range(body[0] - 1, body[-1] + 2)
    counted = _left_out(sheet, inside, sorted(totals), list(groups))
    lines = [f"Above it: {title}" for title in list(layout.titles.values())[:1] if title]
    lines += [line for part in parts for line in part.lines]
    lines += [f"Below it: {' '.join(notes)[:600]}"] if notes else []
    lines += [f"Not in the table: {joined(counted)}."] if counted else []
    for number in sorted(totals)[-_SHOWN:]:
        lines.append(f"The sheet's row {number}: {row_line([sheet.rows[number][column] for column in headings])}")
    if repeats := len(kept) - len(set(zip(*(column.values for column in columns), strict=True))):
        lines.append(f"{repeats} rows are exactly like an earlier one.")
    lines += _sample(columns)

    notices: list[str] = [say("table-leaves-out", rows=joined(counted))] if counted else []
    notices += [part.notice for part in parts if part.notice]
    is_long = len(kept) > (MAX_TEXT_ROWS - _HEAD_ROWS if any(map(_is_prose, columns)) else LONG_TABLE)
    return SheetTable(
        DataTable(name, columns, "\n".join(lines)),
        [say("in-table", table=name, remark=notice) if name else notice for notice in notices],
        [number for number in layout.rows if number <= numbers[-1]],
        range(min(headings), max(headings) + 1),
        is_long,
    )


def _left_out(sheet: SheetRows, inside: range, totals: list[int], headings: list[int]) -> list[str]:
    counted: list[str] = []
    if hidden := sorted(number for number in sheet.hidden if number in inside):
        counted.append(say("rows-hidden", count=len(hidden), rows=_listed(hidden)))
    if struck := sorted(number for number in sheet.struck if number in inside):
        counted.append(say("rows-struck", count=len(struck), rows=_listed(struck)))
    if totals:
        counted.append(say("rows-of-totals", count=len(totals), rows=_listed(totals)))
    if headings:
        counted.append(say("rows-of-headings", count=len(headings), rows=_listed(headings)))
    return counted


def _readings_and_totals(
    sheet: SheetRows, columns: list[int], numbers: list[int], usual_mark: str
) -> tuple[dict[int, Reading], set[int]]:
    rows = [sheet.rows[number] for number in numbers]
    mark = decimal_mark_of([row[column] for row in rows[:200] for column in columns])
    readings, typed = {}, []
    for column in columns:
        cells = [row[column] for row in rows]
        reading = readings[column] = read_column(cells, mark or usual_mark)
        typed.append(Column("", reading.of(cells), reading.kind == "number"))
    summing = {number for number, column in sheet.sums if column in columns}
    places = total_rows(typed, {place for place, number in enumerate(numbers) if number in summing})
    return readings, {numbers[place] for place in places}


def _group_names(sheet: SheetRows, columns: list[int], body: list[int]) -> dict[int, str]:
    """The rows with nothing but words in their first cell, which head a group or are notes."""
    if len(columns) < 3:
        return {}
    names = {}
    for number in (number for number in body if sheet.rows[number][columns[1]] is None):
        first, *rest = (sheet.rows[number][column] for column in columns)
        if isinstance(first, str) and rest.count(None) == len(rest):
            names[number] = one_line(first)
    return names if 2 * len(names) < len(body) else {}


def _labels_above(groups: dict[int, str], numbers: list[int]) -> Iterator[Value]:
    starts = sorted(groups)
    for number in numbers:
        place = bisect_right(starts, number)
        yield groups[starts[place - 1]] or None if place else None


def _formats_of(sheet: SheetRows, styles: list[tuple[int, ...]], column: int) -> list[str]:
    """Of the column's cells. Most rows have the same styles."""
    codes = {each: sheet.formats.get(each[column], "General") if each[column:] else "General" for each in set(styles)}
    return [codes[each] for each in styles]


def _distinct(headings: dict[int, str]) -> list[str]:
    """SQL needs a name of its own for each column."""
    names: list[str] = []
    for column, heading in headings.items():
        name = one_line(heading)[:100] or f"column {column + 1}"
        while name.lower() in map(str.lower, names) or name.lower().endswith(("(text)", "(unit)", "above)", "down)")):
            name = f"{name} {column + 1}"
        names.append(name)
    return names


def _listed(numbers: list[int]) -> str:
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda each: each[1] - each[0])]
    shown = [f"{run[0]}–{run[-1]}" if run[1:] else str(run[0]) for run in runs[:_SHOWN]]
    return ", ".join([*shown, "…"] if runs[_SHOWN:] else shown)


def _sample(columns: list[Column]) -> list[str]:
    size = len(columns[0].values)
    places = sorted({*range(min(size, SAMPLE_ROWS)), size - 1})
    rows = [row_line([column.values[place] for column in columns], longest=80) for place in places]
    return ["Its first rows and its last:", row_line([column.name for column in columns]), *rows]


def _is_prose(column: Column) -> bool:
    first = column.values[:200]
    return sum(len(value.encode()) for value in first if isinstance(value, str)) > _PROSE * len(first)
