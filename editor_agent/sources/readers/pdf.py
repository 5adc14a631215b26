"""PDF files: each sentence as it is printed, without page numbers and running heads."""

import re
import threading
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from itertools import pairwise
from statistics import median

import pypdfium2

from editor_agent.language import UNSPACED
from editor_agent.messages import say
from editor_agent.sources.readers.page import PAGE_BREAK, Page, Unreadable
from editor_agent.sources.readers.pdf_lines import HYPHEN, Line, read_lines
from editor_agent.sources.readers.pdf_tables import read_table
from editor_agent.sources.readers.tables import is_figure

_pdfium = threading.Lock()  # pdfium is not thread-safe
_PAGE_NUMBER = re.compile(
    r"(?i)\W*(?:page|p\.|seite|página|第)? ?(?:\d{1,4}|[ivx]{1,5})(?: ?(?:of|/|von|de) ?\d+)? ?[页頁]?\W*"
)
_ENDED = re.compile(r"[.!?:。！？：][\"”’)）」⁰-⁹¹²³]*$")
_ITEM = re.compile(r"[•◦▪■●○·*–-] |\(?\d{1,2}[.)] |[（(]?[一二三四五六七八九十]+[、）)]")
_CAPTION = re.compile(r"(?:Table|Figure|Tabelle|Tabla|表|图) ?\d[\d.-]*[:：. ]")
_SCANT = 60  # characters; a picture with no more text than this is a scan


def read_pdf(data: bytes) -> Page:
    pages, scans = _read_pages(data)
    lines = [line for page in _without_running_lines(pages) for line in page]
    gaps: list[str] = [say("pdf-scanned", pages=_pages(scans))] if scans else []
    if not lines:
        raise Unreadable(gaps[0] if gaps else say("no-text"))
    writer = _Text(lines)
    for block, is_table in _blocks(lines):
        if is_table:
            writer.add_table(block)
        else:
            writer.add_line(block[0])
    if writer.askew:
        gaps.append(say("pdf-rows-askew", pages=_pages(writer.askew)))
    first = lines[0]
    is_title = first.page == 1 and first.height > 1.15 * writer.body_height
    title = " ".join(line.text for line in lines[:3] if line.page == 1 and abs(line.height - first.height) < 0.5)
    return Page(writer.finish(), title if is_title else "", paged=True, gaps=gaps)


def _read_pages(data: bytes) -> tuple[list[list[Line]], list[int]]:
    pages, scans = [], []
    with _pdfium:
        try:
            document = pypdfium2.PdfDocument(data)
        except pypdfium2.PdfiumError as error:
            raise Unreadable(say("pdf-locked") if "password" in str(error) else say("pdf-damaged")) from None
        with closing(document):
            document.init_forms()
            for number, page in enumerate(document, 1):
                pages.append(lines := read_lines(page, number))
                if sum(len(line.text) for line in lines) < _SCANT:
                    kinds = {each.type for each in page.get_objects()} - {pypdfium2.raw.FPDF_PAGEOBJ_TEXT}
                    if pypdfium2.raw.FPDF_PAGEOBJ_IMAGE in kinds or not lines:
                        scans.append(number)
                page.close()
    return pages, scans


def _pages(numbers: list[int]) -> str:
    runs: list[list[int]] = []
    for number in sorted(set(numbers)):
        if runs and runs[-1][-1] == number - 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    ranges = ", ".join(f"{run[0]}–{run[-1]}" if run[1:] else str(run[0]) for run in runs)
    return say("pdf-pages", numbers=ranges) if len(set(numbers)) > 1 else say("pdf-page", number=ranges)


def _without_running_lines(pages: list[list[Line]]) -> list[list[Line]]:
    """Drop a line that stands apart at a page's top or bottom, if it is a page number or recurs on other pages."""
    edges = [line for page in pages for line in _at_the_edges(page)]

    def shape(line: Line) -> tuple[str, int]:
        text = line.text if _ENDED.search(line.text) else re.sub(r"\d+", "#", line.text)
        return text, round(line.bottom / 6)

    places: defaultdict[tuple[str, int], set[int]] = defaultdict(set)
    for line in edges:
        places[shape(line)].add(line.page)
    running = set()
    for line in edges:
        gives_a_unit = len(line.cells) > 3 or re.search(r"[(（].*[)）]|[单單]位", line.text)
        repeats = 3 if _ENDED.search(line.text) else 2  # a sentence must stand on more pages to be a mere notice
        if _PAGE_NUMBER.fullmatch(line.text) or (len(places[shape(line)]) >= repeats and not gives_a_unit):
            running.add(id(line))
    return [[line for line in page if id(line) not in running] for page in pages]


def _at_the_edges(page: list[Line]) -> Iterator[Line]:
    downward = sorted(page, key=lambda line: -line.bottom)
    for lines in (downward, downward[::-1]):
        for count in range(min(3, len(lines) - 1), 0, -1):
            stands_apart = abs(lines[count].bottom - lines[count - 1].bottom) > 2 * lines[count].height
            if stands_apart and abs(lines[0].bottom - lines[count - 1].bottom) < 3 * lines[0].height:
                yield from lines[:count]
                break
    if len(page) == 1:
        yield page[0]


def _blocks(lines: list[Line]) -> Iterator[tuple[list[Line], bool]]:
    """Single lines of prose, and runs of rows. A short line between two rows belongs to their table."""
    start = 0
    while start < len(lines):
        end = start + 1
        while len(lines[start].cells) > 1 and end < len(lines) and _is_row(lines, start, end):
            end += 1
        rows = lines[start:end]
        if _is_table(rows):
            yield rows, True
        else:
            yield from (([line], False) for line in rows)
        start = end


def _is_table(lines: list[Line]) -> bool:
    """Justified prose has wide gaps too, but not one above the other."""
    rows = [line for line in lines if len(line.cells) > 1]
    gaps = [[(left.right, right.left) for left, right in pairwise(row.cells)] for row in rows]
    in_line = sum(
        any(min(a[1], b[1]) - max(a[0], b[0]) > rows[0].height / 2 for a in upper for b in lower)
        for upper, lower in pairwise(gaps)
    )
    has_figures = any(is_figure(cell.text) for row in rows for cell in row.cells)
    return in_line >= (1 if has_figures else 2) or (has_figures and len(rows) > 2)


def _is_row(lines: list[Line], start: int, place: int) -> bool:
    line, above = lines[place], lines[place - 1]
    highest = 2 * line.height if len(above.cells) == 1 and line.left > above.right else 0  # beside a wrapped label
    if line.page == above.page and not -highest < above.bottom - line.bottom < 3.5 * line.height:
        return False
    if len(line.cells) > 1:
        return True
    is_short = line.right - line.left < 0.45 * max(row.right - row.left for row in lines[start:place])
    goes_on = any(len(below.cells) > 1 for below in lines[place + 1 : place + 3])
    return is_short and goes_on and not _CAPTION.match(line.text)


class _Text:
    """Joins lines into paragraphs. Footnotes wait until the sentence that they interrupt has ended."""

    def __init__(self, lines: list[Line]) -> None:
        self.body_height = median(line.height for line in lines)
        self.askew: list[int] = []
        steps = [a.bottom - b.bottom for a, b in pairwise(lines) if a.bottom > b.bottom]
        self._pitch = min(median(steps), 2.2 * self.body_height) if steps else self.body_height
        self._margins: dict[tuple[int, int], float] = defaultdict(float)
        for line in lines:
            self._margins[self._column(line)] = max(self._margins[self._column(line)], line.right)
        self._last_body = {line.page: id(line) for line in lines if line.height > 0.92 * self.body_height}
        self._words = Counter(re.findall(r"\w+-\w+", " ".join(line.text for line in lines).lower()))
        self._parts: list[str] = []
        self._notes: list[str] = []
        self._page = 1
        self._previous: Line | None = None

    def _column(self, line: Line) -> tuple[int, int]:
        return line.page, int(line.left // 200)

    def add_line(self, line: Line) -> None:
        previous = self._previous
        is_below_the_body = previous and previous.page == line.page and self._last_body.get(line.page) == id(previous)
        if is_below_the_body:
            self._notes.append(line.text.replace(HYPHEN, ""))
            return
        text = line.text
        is_interrupted = not self._notes or (previous and not _ENDED.search(previous.text))
        if previous and is_interrupted and self._runs_on(previous, line):
            self._join(previous, line)
        else:
            self._end_paragraph()
            text = f"## {text}" if line.height > 1.15 * self.body_height else text
        self._turn_to(line.page)
        self._parts.append(text)
        self._previous = line

    def add_table(self, lines: list[Line]) -> None:
        self._end_paragraph()
        self._turn_to(lines[0].page)
        table, lined_up = read_table(lines)
        rows = table.replace(HYPHEN, "-").split("\n")
        for page in range(lines[0].page + 1, lines[-1].page + 1):  # near enough: some rows may have been merged
            after = sum(line.page >= page for line in lines)
            rows[-min(after, len(rows))] += PAGE_BREAK
        self._parts.append("\n".join(rows))
        self._page, self._previous = lines[-1].page, None
        if not lined_up:
            self.askew.append(lines[0].page)

    def finish(self) -> str:
        self._end_paragraph()
        return "".join(self._parts).replace(HYPHEN, "-")

    def _turn_to(self, page: int) -> None:
        if page > self._page:
            self._parts.append(PAGE_BREAK * (page - self._page))
            self._page = page

    def _end_paragraph(self) -> None:
        self._parts.append("\n" + " ".join(self._notes) + "\n" if self._notes else "\n")
        self._notes = []

    def _runs_on(self, previous: Line, line: Line) -> bool:
        if previous.text.endswith(HYPHEN):
            return True
        if (
            abs(previous.height - line.height) > 0.15 * line.height
            or _ITEM.match(line.text)
            or _CAPTION.match(line.text)
        ):
            return False
        step, ended = previous.bottom - line.bottom, _ENDED.search(previous.text)
        if line.page != previous.page or step < 0:  # on to the next page or column
            is_broken_off = not ended and not _CAPTION.match(previous.text)
            return is_broken_off and line.page - previous.page <= 1
        is_short = previous.right < self._margins[self._column(previous)] - 5 * line.height
        if line.text[0].islower() and not ended:
            return step < 2.5 * self._pitch
        return step < 1.35 * self._pitch and not is_short

    def _join(self, previous: Line, line: Line) -> None:
        """A hyphen at a line's end stays if the word is a name or a number, or has it elsewhere too."""
        if previous.text.endswith((HYPHEN, "-")) and (broken := re.search(r"(\w+).$", previous.text)):
            rest = re.match(r"\w*", line.text)
            left, right = broken[1], rest[0] if rest else ""
            is_plain = left[-1:].islower() and right[:1].islower()
            if is_plain and f"{left}-{right}".lower() not in self._words:
                self._parts[-1] = self._parts[-1][:-1]
        elif not re.match(f"[{UNSPACED}，。；、]", previous.text[-1]):
            self._parts.append(" ")
