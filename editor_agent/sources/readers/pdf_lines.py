"""A PDF page's words, in lines and cells, by where they are printed."""

import ctypes
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median
from typing import Any

import pypdfium2.raw as pdfium
from mammoth.docx.dingbats import dingbats

from editor_agent.language import one_line, raised
from editor_agent.sources.readers.pdf_unseen import Box, holds, unseen_characters

HYPHEN = "\ufffe"  # pdfium's, where a word is broken at a line's end
_WORD = re.compile(rf"[^\s{HYPHEN}]+{HYPHEN}?")
_CELL_GAP = 1.0  # of a line's height
_MARKER = re.compile(r"[•◦▪■●○·*–—\ue000-\uf8ff-]|\(?(?:\d{1,2}(?:\.\d{1,2})*|[a-z])[.)]")
_SYMBOLS = {0xF000 + code: chr(sign) for (font, code), sign in dingbats.items() if font == "Symbol" and code < 256}
_TICKED = (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON)
_TYPED = (pdfium.FPDF_FORMFIELD_TEXTFIELD, pdfium.FPDF_FORMFIELD_COMBOBOX, pdfium.FPDF_FORMFIELD_LISTBOX)
_NOT_SHOWN = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW


@dataclass
class Cell:
    text: str
    left: float
    right: float


@dataclass
class Line:
    page: int
    bottom: float
    height: float
    cells: list[Cell]

    @property
    def text(self) -> str:
        return " ".join(cell.text for cell in self.cells)

    @property
    def left(self) -> float:
        return self.cells[0].left

    @property
    def right(self) -> float:
        return self.cells[-1].right


class _Boxes:
    """Where each character stands, turned so that the page's text runs from left to right."""

    def __init__(self, textpage: Any, sample: int) -> None:
        self._page, self._box = textpage.raw, pdfium.FS_RECTF()
        self._turns = round(pdfium.FPDFText_GetCharAngle(self._page, sample) / (math.pi / 2)) % 4
        self._x, self._y = ctypes.c_double(), ctypes.c_double()

    def at(self, index: int) -> tuple[float, float, float, float]:
        """Left, right, bottom and height."""
        box = self._box
        pdfium.FPDFText_GetLooseCharBox(self._page, index, box)
        left, right, bottom, top = box.left, box.right, box.bottom, box.top
        for _ in range(self._turns):
            left, right, bottom, top = -top, -bottom, left, right
        return left, right, bottom, top - bottom

    def baseline(self, index: int) -> float:
        pdfium.FPDFText_GetCharOrigin(self._page, index, self._x, self._y)
        return float([self._y.value, self._x.value, -self._y.value, -self._x.value][self._turns])


def read_lines(page: Any, number: int) -> list[Line]:
    textpage = page.get_textpage()
    text, count = textpage.get_text_range(), textpage.count_chars()
    if len(text) != count:  # places in the text must be those of its characters
        codes = (pdfium.FPDFText_GetUnicode(textpage.raw, index) for index in range(count))
        text = "".join(HYPHEN if code == 2 else chr(min(code, 0x10FFFF)) for code in codes)
    unseen, patches = unseen_characters(page, textpage)
    if unseen:
        text = "".join(" " if index in unseen else sign for index, sign in enumerate(text))
    words = list(_WORD.finditer(text))
    lines: list[Line] = []
    boxes = _Boxes(textpage, words[len(words) // 2].start() if words else 0)
    for word in words:
        left, _, bottom, height = boxes.at(word.start())
        right = boxes.at(word.end() - 1)[1]
        line = lines[-1] if lines else None
        if not line or not _continues(line, left, bottom, height):
            lines.append(Line(number, bottom, height, [Cell(_spelled(word, boxes, None), left, right)]))
            continue
        cell, gap = line.cells[-1], left - line.right
        touches = gap < 0.12 * line.height
        spelled = _spelled(word, boxes, _last_on_the_baseline(text, word.start()) if touches else None)
        if gap > _CELL_GAP * line.height and not (len(line.cells) == 1 and _MARKER.fullmatch(cell.text)):
            line.cells.append(Cell(spelled, left, right))
        else:
            is_one_word = touches and ("\n" in text[word.start() - 2 : word.start()] or spelled != word[0])
            cell.text, cell.right = cell.text + ("" if is_one_word else " ") + spelled, right
            line.height = max(line.height, height)
    textpage.close()
    added = [line for line in lines if any(holds(patch, _middle(line)) for patch in patches)]
    lines = [line for line in lines if line not in added]
    usual = median([line.height for line in lines] or [10])
    for text, (left, bottom, right, top) in _form_entries(page):
        added.append(Line(number, (bottom + top - usual) / 2, usual, [Cell(text, left, right)]))
    for line in added:
        _put_in(line, lines)
    return lines


def _middle(line: Line) -> Box:
    x, y = (line.left + line.right) / 2, line.bottom + line.height / 2
    return x, y, x, y


def _put_in(added: Line, lines: list[Line]) -> None:
    """Text that was typed onto a finished page comes last in the file. Put it in the nearest line beside it, or else
    after the nearest line above it."""

    def distance(line: Line) -> float:
        return max(0, line.left - added.right, added.left - line.right)

    if beside := [line for line in lines if abs(line.bottom - added.bottom) < 0.6 * line.height]:
        line = min(beside, key=distance)
        line.cells = sorted(line.cells + added.cells, key=lambda cell: cell.left)
    elif above := [line for line in lines if line.bottom > added.bottom]:
        nearest = min(above, key=lambda line: line.bottom - added.bottom + distance(line))
        lines.insert(lines.index(nearest) + 1, added)
    else:
        lines.insert(0, added)


def _continues(line: Line, left: float, bottom: float, height: float) -> bool:
    overlap = min(line.bottom + line.height, bottom + height) - max(line.bottom, bottom)
    return overlap > 0.4 * min(line.height, height) and left > line.right - line.height


def _last_on_the_baseline(text: str, start: int) -> int:
    return len(text[max(0, start - 4) : start].rstrip()) + max(0, start - 4) - 1


def _spelled(word: re.Match[str], boxes: _Boxes, before: int | None) -> str:
    """The word, with its small, raised digits as superscripts. `before` is the index of a touching character."""
    text = word[0].translate(_SYMBOLS)
    digits = [word.start() + found.start() for found in re.finditer(r"[\d−-]", text)]
    if not digits or (before is None and len(text) == 1):
        return text
    base = word.start() if before is None else before
    baseline, height = boxes.baseline(base), boxes.at(base)[3]
    high = {i for i in digits if boxes.baseline(i) > baseline + 0.15 * height and boxes.at(i)[3] < 0.95 * height}
    return "".join(raised(sign) if i in high else sign for i, sign in enumerate(text, word.start()))


def _form_entries(page: Any) -> Iterator[tuple[str, Box]]:
    """What a person has typed or ticked in a form, which the page's text lacks. `init_forms` must have run."""
    for number in range(pdfium.FPDFPage_GetAnnotCount(page) if page.formenv else 0):
        field, box = pdfium.FPDFPage_GetAnnot(page, number), pdfium.FS_RECTF()
        is_shown = pdfium.FPDFAnnot_GetRect(field, box) and not pdfium.FPDFAnnot_GetFlags(field) & _NOT_SHOWN
        if is_shown and (text := _field_value(page.formenv, field)):
            yield text, (box.left, box.bottom, box.right, box.top)
        pdfium.FPDFPage_CloseAnnot(field)


def _field_value(form: Any, field: Any) -> str:
    kind = pdfium.FPDFAnnot_GetFormFieldType(form, field)
    if kind in _TICKED:
        return "☑" if pdfium.FPDFAnnot_IsChecked(form, field) else "☐"
    if kind not in _TYPED or pdfium.FPDFAnnot_GetFormFieldFlags(form, field) & pdfium.FPDF_FORMFLAG_TEXT_PASSWORD:
        return ""
    size = pdfium.FPDFAnnot_GetFormFieldValue(form, field, None, 0)
    letters = (ctypes.c_ushort * (size // 2))()
    pdfium.FPDFAnnot_GetFormFieldValue(form, field, letters, size)
    return one_line(bytes(letters)[:-2].decode("utf-16-le", "replace"))
