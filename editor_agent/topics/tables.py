"""Topic lists kept as tables: find the header, then give each row's cells by column."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from itertools import chain, islice, zip_longest

from editor_agent.errors import UsageError
from editor_agent.language import one_line
from editor_agent.limits import MAX_COLUMNS, MAX_LIST_UNPACKED

HEADER_LINES = 30  # how far down a title and notes may push the header
DELIMITERS = "\t,;|，；"
_SPELLINGS = {
    "topic": "topics 主题 主題 选题 選題 话题 話題",
    "lang": "language 语言 語言",
    "words": "wordcount 字数 字數",
    "brief": "要求",
    "sources": "source 来源 來源",
    "recent": "时效 時效",
    "quick": "快速",
    "site": "sites 网站 網站 站点",
    "notsite": "notsites 排除网站 排除網站",
    "links": "link 链接 連結",
    "title": "标题 標題",
    "slug": "别名 別名",
    "tags": "tag 标签 標籤",
    "categories": "category 分类 分類",
    "author": "作者",
    "publishat": "发布时间 發布時間 發佈時間",
    "reason": "理由",  # which `ideas` gives for a person to read
}
_COLUMNS = {name: column for column, others in _SPELLINGS.items() for name in [column, *others.split()]}
_NO_HEADER = "found no column named topic or 主题; put that name above the topics"
_NOTHING = re.compile(r"[-–—]*|n/a", re.IGNORECASE)
_TOTAL = re.compile(r"((grand )?total|[合总總][计計])[:：]?", re.IGNORECASE)
_FORMULA_ERROR = re.compile(r"#(N/A|NAME\?|(REF|VALUE|NUM|NULL|SPILL|DIV/0)!)")
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')


@dataclass(frozen=True)
class Row:
    where: str  # as the user's editor numbers it: "line 7", "row 3"
    cells: dict[str, str]  # by column; none is empty


Record = tuple[str, list[object]]  # where it is, and its cells from left to right


def shown(value: object) -> str:
    """A value short enough for a message."""
    text = one_line(str(value))
    return repr(text if len(text) <= 60 else f"{text[:60]}…")


def column_of(cell: object) -> str | None:
    return _COLUMNS.get(re.sub(r"""[\s_*:"'-]""", "", unicodedata.normalize("NFKC", one_line(str(cell)))).lower())


def columns_in(cells: Iterable[object]) -> set[str]:
    return set(filter(None, map(column_of, cells)))


def find_header(lines: list[str]) -> tuple[int, str] | None:
    """The header's index and delimiter, which is empty when the table has one column."""
    found = [
        (len(columns), bool(delimiter), -index, delimiter)
        for index, line in enumerate(lines[:HEADER_LINES])
        for delimiter in ["", *(mark for mark in DELIMITERS if mark in line)]
        if "topic" in (columns := columns_in(line.split(delimiter)[:MAX_COLUMNS] if delimiter else [line]))
    ]
    if not found:
        return None
    # The line that names most columns wins, since a title above the header may itself be "Topics".
    *_, index, delimiter = max(found)
    return -index, delimiter


def delimited_rows(lines: list[str], notify: Callable[[str], None]) -> Iterator[Row]:
    """The rows of a CSV, TSV or Markdown table."""
    header = find_header(lines)
    if not header:
        raise UsageError(f"{_NO_HEADER}, or save a plain list as .txt")
    start, delimiter = header
    if delimiter:
        return _rows(_records(lines, start, delimiter), notify)
    # With one column nothing is separated, and Excel leaves commas unquoted where its delimiter is the semicolon.
    return _rows(((f"row {n}", [unquoted(line)]) for n, line in enumerate(lines[start:], start + 1)), notify)


def unquoted(line: str) -> str:
    quoted = _QUOTED.fullmatch(line.strip())
    return quoted[1].replace('""', '"') if quoted else line


def _records(lines: list[str], start: int, delimiter: str) -> Iterator[Record]:
    reader = csv.reader(
        (line.rstrip(" ") + "\n" for line in lines[start:]),
        delimiter=delimiter,
        skipinitialspace=True,
        strict=True,  # or one stray quote would swallow the rows below it
        quoting=csv.QUOTE_NONE if lines[start].startswith("|") else csv.QUOTE_MINIMAL,
    )
    width = 0
    for row in range(start + 1, len(lines) + 1):
        # After a cell of several lines, a spreadsheet and a text editor count differently.
        line = start + reader.line_num + 1
        where = f"row {row}" if row == line else f"row {row} (line {line})"
        try:
            cells = next(reader, [])
        except csv.Error as error:
            fix = 'put the whole cell in quotes, and write a quote inside it as ""'
            raise UsageError(f"{where}: the quotes in {shown(lines[line - 1])} do not pair up; {fix}") from error
        width = width or len(cells)
        if extra := next(filter(str.strip, cells[width:]), None):
            fix = f"put quotes around a cell that holds {delimiter!r}, or name the column"
            raise UsageError(f"{where}: {shown(extra)} is beyond the header's last column; {fix}")
        if not all(re.fullmatch(r"\s*(:?-+:?)?\s*", cell) for cell in cells):  # Markdown's line under the header
            yield where, list(cells)


def workbook_rows(data: bytes, notify: Callable[[str], None]) -> Iterator[Row]:
    """The rows of the first visible sheet that has a header."""
    from editor_agent.sources.readers.office import unpacked_size, visible_sheets

    try:
        if unpacked_size(data) > MAX_LIST_UNPACKED:
            fix = "copy the topics to a workbook of their own"
            raise UsageError(f"unpacks to over {MAX_LIST_UNPACKED // 10**6} MB; {fix}")
        with visible_sheets(io.BytesIO(data), read_only=True) as sheets:
            tables = {}
            for sheet in sheets:
                sheet.reset_dimensions()  # some programs record the wrong size
                if table := _from_header(sheet.iter_rows(values_only=True)):
                    tables[sheet.title] = table
            if not tables:
                raise UsageError(_NO_HEADER)
            first, *others = tables
            if others:
                notify(f"only the sheet {first!r} is read, not {', '.join(map(repr, others))}")
            yield from _rows(tables[first], notify)
    except UsageError:
        raise
    except Exception as error:  # openpyxl has no error of its own: a damaged file raises whatever its parser met
        raise UsageError("is not an Excel workbook that can be read; save it again as .xlsx or .csv") from error


def _from_header(sheet: Iterable[tuple[object, ...]]) -> Iterator[Record] | None:
    records = (
        (f"row {number}", ["" if cell is None else cell for cell in cells[:MAX_COLUMNS]])
        for number, cells in enumerate(sheet, 1)
        if cells
    )
    top = list(islice(records, HEADER_LINES))
    headers = [index for index, (_, cells) in enumerate(top) if "topic" in columns_in(cells)]
    if not headers:
        return None
    return chain(top[max(headers, key=lambda index: len(columns_in(top[index][1]))) :], records)


def _rows(records: Iterator[Record], notify: Callable[[str], None]) -> Iterator[Row]:
    where, header = next(records)
    if len(header) > MAX_COLUMNS:
        raise UsageError(f"{where}: has over {MAX_COLUMNS} columns; remove those that are not needed")
    columns = [column_of(name) for name in header]
    if twice := next((column for column in columns if column and columns.count(column) > 1), None):
        raise UsageError(f"{where}: two columns mean {twice!r}; rename or remove one")
    ignored = {index: shown(name) for index, name in enumerate(header) if str(name).strip() and not columns[index]}
    for where, values in records:
        if values == header or re.match(r"\s*(#\s|```)", str(values[0])):
            continue
        cells = {}
        for index, (column, value) in enumerate(zip_longest(columns[: len(values)], values)):
            if not column:
                if str(value).strip():
                    ignored.setdefault(index, f"column {index + 1} (no name)")
            elif text := _text(value, where, column):
                cells[column] = text
        if _TOTAL.fullmatch(cells.get("topic", "")) and cells.keys() <= {"topic", "words"}:
            notify(f"{where} is skipped: {shown(cells['topic'])} looks like a sum, not a topic")
        elif cells:
            yield Row(where, cells)
    if ignored:
        notify(f"ignored columns: {', '.join(ignored.values())}")


def _text(value: object, where: str, column: str) -> str:
    if column == "publishat" and isinstance(value, date):
        return value.isoformat()
    if not isinstance(value, str | int | float):  # what was typed, such as 9/11, cannot be had back
        fix = "format the cell as text and type it again"
        raise UsageError(f"{where}: Excel has made the {column} a date, {shown(value)}; {fix}")
    text = str(value).strip()
    if _FORMULA_ERROR.fullmatch(text):
        raise UsageError(f"{where}: the {column} cell holds {text}; mend the formula")
    return "" if _NOTHING.fullmatch(one_line(text)) else text
