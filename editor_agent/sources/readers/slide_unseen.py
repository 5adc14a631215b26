"""What is in a slide's file and never on the screen."""

from typing import Any

from lxml import etree
from pptx.opc.constants import RELATIONSHIP_TYPE

Span = tuple[int, int]


def extent(shape: Any) -> tuple[Span, Span]:
    """Across and down."""
    left, top = shape.left or 0, shape.top or 0
    return (left, left + (shape.width or 0)), (top, top + (shape.height or 0))


def is_on(deck: Any, shape: Any) -> bool:
    """Not so if it is parked beside the slide."""
    spans = zip(extent(shape), (deck.slide_width, deck.slide_height), strict=True)
    return all(end >= 0 and not (size and start >= size) for (start, end), size in spans)


def covered_texts(slide: Any) -> list[Any]:
    """The texts whose first words lie under a later, opaque box. One that is animated may uncover them."""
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
    """All of its height, at the side where its text begins."""
    (left, right), (top, bottom) = extent(shape)
    across, down = extent(cover)
    side = next(iter(shape.element.xpath("p:txBody/a:p/a:pPr/@algn")), "")
    start = {"ctr": (left + right) / 2, "r": right}.get(side, left)
    return across[0] <= start <= across[1] and down[0] <= top and bottom <= down[1] and _overlap(cover, shape)


def remove_invisible_text(slide: Any) -> None:
    """Words in the slide's own plain colour, with nothing else behind them."""
    layers = [slide, slide.slide_layout, slide.slide_layout.slide_master]
    ground = next((found[0] for layer in layers if (found := layer.element.xpath("p:cSld/p:bg/*"))), None)
    coloured = [
        (shape, runs) for shape in slide.shapes if (runs := shape.element.xpath("p:txBody//a:r[*/a:solidFill]"))
    ]
    if ground is None or not coloured or ground.get("idx", "1001") != "1001":  # the others may be pictures
        return
    plain = _colour(ground if ground.get("idx") else ground.find("{*}solidFill"), layers[-1])
    painted = [shape for layer in layers for shape in layer.shapes if _is_painted(shape)]
    for shape, runs in coloured:
        if plain and not any(_overlap(shape, other) for other in painted):
            for run in (run for run in runs if _colour(run.find("*/{*}solidFill"), layers[-1]) == plain):
                run.getparent().remove(run)


def _colour(fill: Any, master: Any) -> str:
    """As six hexadecimal digits. Nothing, if it is tinted or no one colour."""
    if fill is None or len(fill) != 1 or len(fill[0]):
        return ""
    name = fill[0].get("val", "")
    if not fill[0].tag.endswith("schemeClr"):
        return str(name.upper())
    name = master.element.find("{*}clrMap").get(name, name)
    theme = master.part.part_related_by(RELATIONSHIP_TYPE.THEME).blob
    scheme = etree.fromstring(theme, etree.XMLParser(resolve_entities=False)).iterfind(".//{*}clrScheme/*/*")
    given = (each for each in scheme if etree.QName(each.getparent()).localname == name)
    return next((str(each.get("lastClr") or each.get("val")).upper() for each in given), "")


def _is_painted(shape: Any) -> bool:
    fills = "p:style | p:spPr/*[self::a:solidFill or self::a:gradFill or self::a:blipFill or self::a:pattFill]"
    return not shape.has_text_frame or bool(shape.element.xpath(fills))


def _overlap(one: Any, other: Any) -> bool:
    return all(a[0] < b[1] and b[0] < a[1] for a, b in zip(extent(one), extent(other), strict=True))
