"""PowerPoint files: what is on the slides that are shown. A speaker's notes are not."""

import io
from collections.abc import Iterator
from typing import Any

import pptx

from editor_agent.language import lowered, raised
from editor_agent.sources.readers.archives import open_archive
from editor_agent.sources.readers.page import PAGE_BREAK, Page
from editor_agent.sources.readers.sheets import displayed
from editor_agent.sources.readers.tables import as_markdown

_PAGE_FURNITURE = ("sldNum", "ftr", "dt")


def read_slides(data: bytes, _media_type: str = "") -> Page:
    open_archive(data)
    slides: list[str] = []
    title = ""
    for slide in pptx.Presentation(io.BytesIO(data)).slides:
        lines = []
        if slide.element.get("show") not in ("0", "false"):
            heading = _text(slide.shapes.title.text_frame) if slide.shapes.title is not None else ""
            title = title or (heading if not slides else "")
            others = [shape for shape in slide.shapes if shape != slide.shapes.title]
            lines = [f"## {' '.join(heading.split())}"] if heading else []
            lines += _lines(others)
        slides.append("\n".join(filter(None, lines)))
    return Page(f"\n{PAGE_BREAK}".join(slides), title, paged=True)


def _lines(shapes: Any) -> Iterator[str]:
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        is_hidden = shape.element.xpath("./*/p:cNvPr[@hidden = '1' or @hidden = 'true']")
        if is_hidden or set(shape.element.xpath("./*/p:nvPr/p:ph/@type")) & set(_PAGE_FURNITURE):
            continue
        if hasattr(shape, "shapes"):
            yield from _lines(shape.shapes)
        elif shape.has_text_frame:
            yield _text(shape.text_frame)
        elif getattr(shape, "has_table", False):
            yield as_markdown(_grid(shape.table))
        elif getattr(shape, "has_chart", False):
            yield from _chart(shape.chart)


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


def _chart(chart: Any) -> Iterator[str]:
    """The figures that it is drawn from, under its title and those of its axes."""
    yield " ".join(chart.element.xpath(".//c:title//a:t/text()"))
    for plot in chart.plots:
        grid = [["", *map(str, plot.categories)]]
        for series in plot.series:
            code = "".join(series._element.xpath("./c:val//c:formatCode/text()")) or "General"
            grid.append([series.name, *("" if value is None else displayed(value, code) for value in series.values)])
        if len(grid[0]) > 1:
            yield as_markdown(grid, header_rows=1)
