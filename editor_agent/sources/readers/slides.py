"""PowerPoint files: what is on the slides that are shown. A speaker's notes are not."""

import io
from typing import Any

import pptx

from editor_agent.messages import say
from editor_agent.sources.readers.archives import open_archive
from editor_agent.sources.readers.drawings import Placed, in_reading_order, text_of
from editor_agent.sources.readers.page import PAGE_BREAK, Page, Unreadable
from editor_agent.sources.readers.slide_charts import read_chart
from editor_agent.sources.readers.slide_unseen import covered_texts, extent, is_on, remove_invisible_text
from editor_agent.sources.readers.tables import as_markdown

_PAGE_FURNITURE = ("sldNum", "ftr", "dt")
_NEWER_SHAPES = "{*}cSld//{*}AlternateContent"


def read_slides(data: bytes, _media_type: str = "") -> Page:
    open_archive(data)
    slides: list[str] = []
    title = ""
    gaps: list[str] = []
    deck = pptx.Presentation(io.BytesIO(data))
    for number, slide in enumerate(deck.slides, 1):
        lines: list[str] = []
        unread: list[str] = []
        if slide.element.get("show") not in ("0", "false"):
            remove_invisible_text(slide)
            for shape in covered_texts(slide):
                shape.text_frame.clear()
                unread.append(say("slide-covered-text"))
            heading = text_of(slide.shapes.title.element) if slide.shapes.title is not None else ""
            title = title or (heading if not slides else "")
            others = [shape for shape in slide.shapes if shape != slide.shapes.title and is_on(deck, shape)]
            lines = [f"## {' '.join(heading.split())}"] if heading else []
            lines += _lines(others, unread)
            # Newer kinds of chart, and equations, stand beside the shapes that older programs know.
            unread += [say("slide-newer-shape")] * len(slide.element.findall(_NEWER_SHAPES))
        gaps += [say("slide-part-unread", part=what, number=number) for what in dict.fromkeys(unread)]
        slides.append("\n".join(filter(None, lines)))
    return Page(f"\n{PAGE_BREAK}".join(slides), title, paged=True, gaps=gaps)


def _lines(shapes: Any, unread: list[str]) -> list[str]:
    texts = [(shape, _text(shape, unread)) for shape in shapes]
    return in_reading_order([Placed(text, *extent(shape), "\n| " in text) for shape, text in texts if text])


def _text(shape: Any, unread: list[str]) -> str:
    is_hidden = shape.element.xpath("./*/p:cNvPr[@hidden = '1' or @hidden = 'true']")
    if is_hidden or set(shape.element.xpath("./*/p:nvPr/p:ph/@type")) & set(_PAGE_FURNITURE):
        return ""
    if hasattr(shape, "shapes"):
        return "\n".join(_lines(shape.shapes, unread))
    if shape.has_text_frame:
        return text_of(shape.element)
    if getattr(shape, "has_table", False):
        return as_markdown(_grid(shape.table)) + "\n"
    if getattr(shape, "has_chart", False):
        try:
            return read_chart(shape.chart_part._element)
        except (Unreadable, ValueError, LookupError):
            unread.append(say("slide-chart"))
    elif kinds := shape.element.xpath("./a:graphic/a:graphicData/@uri"):
        unread.append(say("slide-diagram") if kinds[0].endswith("/diagram") else say("slide-object"))
    return ""


def _grid(table: Any) -> list[list[str]]:
    grid = [[text_of(cell._tc) for cell in row.cells] for row in table.rows]
    for top, row in enumerate(table.rows):
        for left, cell in enumerate(row.cells):
            for covered in grid[top : top + cell.span_height] if cell.is_merge_origin else []:
                covered[left : left + cell.span_width] = [grid[top][left]] * cell.span_width
    return grid
