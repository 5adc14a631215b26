"""PowerPoint files: what is on the slides that are shown. A speaker's notes are not."""

import io
from collections.abc import Iterator
from typing import Any

import pptx

from editor_agent.language import lowered, raised
from editor_agent.sources.readers.archives import open_archive
from editor_agent.sources.readers.page import PAGE_BREAK, Page, Unreadable
from editor_agent.sources.readers.slide_charts import read_chart
from editor_agent.sources.readers.tables import as_markdown

_PAGE_FURNITURE = ("sldNum", "ftr", "dt")
_NEWER_SHAPES = "{*}cSld//{*}AlternateContent"


def read_slides(data: bytes, _media_type: str = "") -> Page:
    open_archive(data)
    slides: list[str] = []
    title, gaps = "", []
    for number, slide in enumerate(pptx.Presentation(io.BytesIO(data)).slides, 1):
        lines: list[str] = []
        unread: list[str] = []
        if slide.element.get("show") not in ("0", "false"):
            heading = _text(slide.shapes.title.text_frame) if slide.shapes.title is not None else ""
            title = title or (heading if not slides else "")
            others = [shape for shape in slide.shapes if shape != slide.shapes.title]
            lines = [f"## {' '.join(heading.split())}"] if heading else []
            lines += _lines(others, unread)
            # Newer kinds of chart, and equations, stand beside the shapes that older programs know.
            unread += ["a chart or a formula of a newer kind"] * len(slide.element.findall(_NEWER_SHAPES))
        gaps += [f"{what} on slide {number} was not read" for what in dict.fromkeys(unread)]
        slides.append("\n".join(filter(None, lines)))
    return Page(f"\n{PAGE_BREAK}".join(slides), title, paged=True, gaps=gaps)


def _lines(shapes: Any, unread: list[str]) -> Iterator[str]:
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        is_hidden = shape.element.xpath("./*/p:cNvPr[@hidden = '1' or @hidden = 'true']")
        if is_hidden or set(shape.element.xpath("./*/p:nvPr/p:ph/@type")) & set(_PAGE_FURNITURE):
            continue
        if hasattr(shape, "shapes"):
            yield from _lines(shape.shapes, unread)
        elif shape.has_text_frame:
            yield _text(shape.text_frame)
        elif getattr(shape, "has_table", False):
            yield as_markdown(_grid(shape.table))
        elif getattr(shape, "has_chart", False):
            try:
                yield read_chart(shape.chart_part._element)
            except (Unreadable, ValueError, LookupError):
                unread.append("a chart")
        elif kinds := shape.element.xpath("./a:graphic/a:graphicData/@uri"):
            unread.append("a SmartArt diagram" if kinds[0].endswith("/diagram") else "an embedded object")


def _text(frame: Any) -> str:
    paragraphs = []
    for paragraph in frame.paragraphs:
        pieces = []
        for run in paragraph._p.content_children:
            look = run.xpath("./a:rPr")
            baseline = int(look[0].get("baseline", "0").rstrip("%").partition(".")[0]) if look else 0
            if not look or look[0].get("strike", "noStrike") == "noStrike":
                text = run.text.replace("\v", " ")
                if baseline:
                    text = raised(text) if baseline > 0 else lowered(text)
                pieces.append(text)
        paragraphs.append("".join(pieces))
    return "\n".join(filter(None, paragraphs))


def _grid(table: Any) -> list[list[str]]:
    grid = [[_text(cell.text_frame) for cell in row.cells] for row in table.rows]
    for top, row in enumerate(table.rows):
        for left, cell in enumerate(row.cells):
            for covered in grid[top : top + cell.span_height] if cell.is_merge_origin else []:
                covered[left : left + cell.span_width] = [grid[top][left]] * cell.span_width
    return grid
