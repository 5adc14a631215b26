"""A Word document that runs from right to left, with its code, addresses and foreign words the other way."""

import re
import unicodedata
from copy import deepcopy
from itertools import groupby
from typing import Any

from docx.enum.table import WD_TABLE_DIRECTION
from docx.text.run import Run

from editor_agent.publish.word_xml import CODE_FONT, element

_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_UNBROKEN = re.compile(r"https?://\S*[^\s.,;:)،؛]|[A-Za-z][+#]+")  # an address, or C++
_LEFT_TO_RIGHT_PHRASE = re.compile(r"0*L(?:\.*(?:[L0]|\([^R()]*\)))*")  # in the signs of `_kind`
_LEFT_TO_RIGHT_MARK = "\u200e"


def set_right_to_left(document: Any) -> None:
    document.sections[0]._sectPr.insert_element_before(element("w:bidi"), "w:docGrid")
    for spacing in document.styles.element.xpath(".//w:rPr/w:spacing"):
        spacing.getparent().remove(spacing)  # it would pull joined letters apart
    for table in document.tables:
        table.table_direction = WD_TABLE_DIRECTION.RTL
    for paragraph in document.element.xpath(".//w:p[not(w:pPr/w:pStyle/@w:val='Code')]"):
        paragraph.get_or_add_pPr().insert_element_before(element("w:bidi"), "w:jc")
        runs = [Run(run, document) for run in paragraph.xpath(".//w:r[w:t]")]
        text = "".join(run.text for run in runs)
        phrases = _left_to_right_phrases(text, runs)
        start = 0
        for run in runs:
            end = start + len(run.text)
            _split_by_direction(run, text, range(start, end), phrases)
            start = end


def _left_to_right_phrases(text: str, runs: list[Run]) -> list[range]:
    """Code, addresses and foreign words, with the spaces, figures and brackets among them."""
    if not _RIGHT_TO_LEFT.search(text):
        source_number = re.match(r"\[\d+\] ", text)
        return [range(source_number.end() if source_number else 0, len(text.rstrip()))]
    kinds = ""
    for run in runs:
        if run.font.name == CODE_FONT:
            kinds += "L" * len(run.text)
        elif run.font.superscript:
            kinds += "R" * len(run.text)
        else:
            kinds += "".join(map(_kind, _UNBROKEN.sub(lambda found: "L" * len(found[0]), run.text)))
    return [range(*found.span()) for found in _LEFT_TO_RIGHT_PHRASE.finditer(kinds)]


def _kind(sign: str) -> str:
    if _RIGHT_TO_LEFT.match(sign):
        return "R"
    if sign in "()":
        return sign
    return {"L": "L", "R": "R", "EN": "0"}.get(unicodedata.bidirectional(sign), ".")


def _split_by_direction(run: Run, text: str, places: range, phrases: list[range]) -> None:
    """Word goes by each run's direction. LibreOffice goes by the letters, and needs a mark where a phrase has none."""
    for phrase, group in groupby(places, lambda place: next((each for each in phrases if place in each), None)):
        own = list(group)
        words = text[own[0] : own[-1] + 1]
        part = Run(deepcopy(run._r), run._parent)
        run._r.addprevious(part._r)
        if phrase is None:
            part.font.rtl, part.font.cs_bold, part.font.cs_italic = True, run.bold, run.italic
        else:
            if own[0] == phrase[0] and not words[0].isalpha():
                words = _LEFT_TO_RIGHT_MARK + words
            if own[-1] == phrase[-1] and not words[-1].isalnum():
                words += _LEFT_TO_RIGHT_MARK
        part.text = words
    run._r.getparent().remove(run._r)
