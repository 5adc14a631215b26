"""PowerPoint files: what an audience sees on the slides. Speaker's notes and hidden text are left out."""

import io
from typing import Any

import pptx
from lxml import etree
from pptx.opc.constants import RELATIONSHIP_TYPE

from editor_agent.messages import say
from editor_agent.sources.readers.charts import read_chart
from editor_agent.sources.readers.drawings import Placed, in_reading_order, text_of
from editor_agent.sources.readers.office import open_archive, parse_xml
from editor_agent.sources.readers.page import PAGE_BREAK, Page, Unreadable
from editor_agent.sources.readers.tables import as_markdown

_PAGE_FURNITURE = ("sldNum", "ftr", "dt")
_NEWER_SHAPES = "{*}cSld//{*}AlternateContent"


def read_slides(data: bytes) -> Page:
    open_archive(data)
    slides: list[str] = []
    title = ""
    gaps: list[str] = []
    deck = pptx.Presentation(io.BytesIO(data))
    for number, slide in enumerate(deck.slides, 1):
        lines: list[str] = []
        unread: list[str] = []
        if slide.element.get("show") not in ("0", "false"):
            _remove_invisible_text(slide)
            for shape in _covered_texts(slide):
                shape.text_frame.clear()
                unread.append(say("slide-covered-text"))
            heading = text_of(slide.shapes.title.element) if slide.shapes.title is not None else ""
            title = title or (heading if not slides else "")
            others = [shape for shape in slide.shapes if shape != slide.shapes.title and _is_on(deck, shape)]
            lines = [f"## {' '.join(heading.split())}"] if heading else []
            lines += _lines(others, unread)
            # Newer kinds of chart, and equations, stand beside the shapes that older programs know.
            unread += [say("slide-newer-shape")] * len(slide.element.findall(_NEWER_SHAPES))
        gaps += [say("slide-part-unread", part=what, number=number) for what in dict.fromkeys(unread)]
        slides.append("\n".join(filter(None, lines)))
    return Page(f"\n{PAGE_BREAK}".join(slides), title, paged=True, gaps=gaps)


def _lines(shapes: Any, unread: list[str]) -> list[str]:
    texts = [(shape, _text(shape, unread)) for shape in shapes]
    return in_reading_order([Placed(text, *_extent(shape), "\n| " in text) for shape, text in texts if text])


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


def _extent(shape: Any) -> tuple[tuple[int, int], tuple[int, int]]:
    """The shape's horizontal span and its vertical span."""
    left, top = shape.left or 0, shape.top or 0
    return (left, left + (shape.width or 0)), (top, top + (shape.height or 0))


def _is_on(deck: Any, shape: Any) -> bool:
    """False for a shape that is parked beside the slide."""
    spans = zip(_extent(shape), (deck.slide_width, deck.slide_height), strict=True)
    return all(end >= 0 and not (size and start >= size) for (start, end), size in spans)


def _covered_texts(slide: Any) -> list[Any]:
    """The texts whose first words lie under a later, opaque box. An animated box may move, so it does not count."""
    moving = set(slide.element.xpath("p:timing//@spid"))
    shapes = [shape for shape in slide.shapes if shape.has_text_frame and not shape.rotation]
    opaque = "p:spPr[a:prstGeom[@prst = 'rect' or @prst = 'roundRect']]/a:solidFill[not(.//a:alpha)]"
    covers = [each for each in shapes if each.element.xpath(opaque) and str(each.shape_id) not in moving]
    return [
        shape
        for place, shape in enumerate(shapes)
        if shape.text_frame.text.strip() and any(_hides(each, shape) for each in covers if each in shapes[place + 1 :])
    ]


def _hides(cover: Any, shape: Any) -> bool:
    """Whether `cover` hides the shape's whole height, at the side where the shape's text begins."""
    (left, right), (top, bottom) = _extent(shape)
    across, down = _extent(cover)
    side = next(iter(shape.element.xpath("p:txBody/a:p/a:pPr/@algn")), "")
    start = {"ctr": (left + right) / 2, "r": right}.get(side, left)
    return across[0] <= start <= across[1] and down[0] <= top and bottom <= down[1] and _overlap(cover, shape)


def _remove_invisible_text(slide: Any) -> None:
    """Remove words that have the slide's plain background colour and no other shape behind them."""
    layers = [slide, slide.slide_layout, slide.slide_layout.slide_master]
    ground = next((found[0] for layer in layers if (found := layer.element.xpath("p:cSld/p:bg/*"))), None)
    coloured = [
        (shape, runs) for shape in slide.shapes if (runs := shape.element.xpath("p:txBody//a:r[*/a:solidFill]"))
    ]
    if ground is None or not coloured or ground.get("idx", "1001") != "1001":  # other styles may be pictures
        return
    plain = _colour(ground if ground.get("idx") else ground.find("{*}solidFill"), layers[-1])
    painted = [shape for layer in layers for shape in layer.shapes if _is_painted(shape)]
    for shape, runs in coloured:
        if plain and not any(_overlap(shape, other) for other in painted):
            for run in (run for run in runs if _colour(run.find("*/{*}solidFill"), layers[-1]) == plain):
                run.getparent().remove(run)


def _colour(fill: Any, master: Any) -> str:
    """The fill's colour as six hexadecimal digits. Empty if the fill is tinted or is not one colour."""
    if fill is None or len(fill) != 1 or len(fill[0]):
        return ""
    name = fill[0].get("val", "")
    if not fill[0].tag.endswith("schemeClr"):
        return str(name.upper())
    name = master.element.find("{*}clrMap").get(name, name)
    theme = master.part.part_related_by(RELATIONSHIP_TYPE.THEME).blob
    scheme = parse_xml(theme).iterfind(".//{*}clrScheme/*/*")
    given = (each for each in scheme if etree.QName(each.getparent()).localname == name)
    return next((str(each.get("lastClr") or each.get("val")).upper() for each in given), "")


def _is_painted(shape: Any) -> bool:
    fills = "p:style | p:spPr/*[self::a:solidFill or self::a:gradFill or self::a:blipFill or self::a:pattFill]"
    return not shape.has_text_frame or bool(shape.element.xpath(fills))


def _overlap(one: Any, other: Any) -> bool:
    return all(a[0] < b[1] and b[0] < a[1] for a, b in zip(_extent(one), _extent(other), strict=True))
