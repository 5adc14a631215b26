"""The characters of a PDF page that are struck out, or that nobody can see."""

import ctypes
from collections.abc import Callable, Iterator
from typing import Any

import pypdfium2.raw as pdfium

Box = tuple[float, float, float, float]  # left, bottom, right and top

_THIN = 2.5  # points; a thicker line is a box
_SAME_TONE = 12  # of 255
_DARK = 128
_MOST_PIXELS = 1_200  # along a page's longer side
_MOST_PATCHES = 200  # only the topmost patches are tried, since a map has tens of thousands


def unseen_characters(page: Any, textpage: Any) -> tuple[set[int], list[Box]]:
    """The indexes of the unseen characters in the page's text, and the boxes that cover some of them."""
    objects = list(_objects(page))
    paths = [box for each, box in objects if each.type == pdfium.FPDF_PAGEOBJ_PATH]
    lines = [box for box in paths if box[3] - box[1] <= _THIN < box[2] - box[0]] + list(_strike_marks(page))
    struck = {index for line in lines for index in _crossed(textpage, line)}
    texts = [(each, box) for each, box in objects if each.type == pdfium.FPDF_PAGEOBJ_TEXT]
    has_backgrounds = any(box[3] - box[1] > _THIN for each, box in objects if each.type != pdfium.FPDF_PAGEOBJ_TEXT)
    if not has_backgrounds:
        texts = [(each, box) for each, box in texts if (tone := _tone(each)) is None or tone > _DARK]
    covered = _covered(page, objects)
    unseen = [each for each, _ in covered] + (_invisible(page, textpage, texts) if texts else [])
    addresses = {_address(each.raw) for each in unseen}
    places = range(textpage.count_chars() if unseen else 0)
    found = {index for index in places if _address(pdfium.FPDFText_GetTextObject(textpage, index)) in addresses}
    return struck | found, [patch for _, patch in covered]


def holds(outer: Box, inner: Box) -> bool:
    return outer[0] <= inner[0] and outer[1] <= inner[1] and inner[2] <= outer[2] and inner[3] <= outer[3]


def _objects(page: Any, form: Any = None, outer: Any = None) -> Iterator[tuple[Any, Box]]:
    """Every object with its box on the page, including the objects nested in a form."""
    for each in page.get_objects(max_depth=1, form=form):
        if each.type == pdfium.FPDF_PAGEOBJ_FORM:
            yield from _objects(page, each, each.get_matrix().multiply(outer) if outer else each.get_matrix())
        else:
            yield each, outer.on_rect(*each.get_bounds()) if outer else each.get_bounds()


def _strike_marks(page: Any) -> Iterator[Box]:
    """The lines that a reviewer has drawn with the strike-out tool."""
    for number in range(pdfium.FPDFPage_GetAnnotCount(page)):
        mark, corners = pdfium.FPDFPage_GetAnnot(page, number), pdfium.FS_QUADPOINTSF()
        if pdfium.FPDFAnnot_GetSubtype(mark) == pdfium.FPDF_ANNOT_STRIKEOUT:
            for place in range(pdfium.FPDFAnnot_CountAttachmentPoints(mark)):
                pdfium.FPDFAnnot_GetAttachmentPoints(mark, place, corners)
                xs, middle = (corners.x1, corners.x2, corners.x3, corners.x4), (corners.y1 + corners.y3) / 2
                yield min(xs), middle, max(xs), middle
        pdfium.FPDFPage_CloseAnnot(mark)


def _crossed(textpage: Any, line: Box) -> list[int]:
    """The characters that a line strikes out. The line must begin and end with them, unlike a table's rule."""
    left, right, height = line[0], line[2], (line[1] + line[3]) / 2
    ends = [pdfium.FPDFText_GetCharIndexAtPos(textpage, x, height, 12, 6) for x in (left + 2, right - 2)]
    crossed = []
    for index in range(max(0, min(ends) - 1), min(max(ends) + 2, textpage.count_chars())) if min(ends) >= 0 else []:
        start, bottom, end, top = textpage.get_charbox(index, loose=True)
        if left < (start + end) / 2 < right and 0.33 * (top - bottom) < height - bottom < 0.7 * (top - bottom):
            crossed.append(index)
    return crossed


def _covered(page: Any, objects: list[tuple[Any, Box]]) -> list[tuple[Any, Box]]:
    """Each text that a later patch covers, with that patch. Drawing the page without the text confirms it."""
    patches: list[Box] = []
    under = []
    for each, box in reversed(objects):
        if each.type == pdfium.FPDF_PAGEOBJ_TEXT:
            under += [(each, box, patch) for patch in patches if holds(patch, box)][:1]
        elif box[3] - box[1] > _THIN and len(patches) < _MOST_PATCHES and _is_opaque(each):
            patches.append(box)
    if not under:
        return []
    before = _drawn(page)
    for each, _, _ in under:
        pdfium.FPDFPageObj_SetIsActive(each, False)
    after = _drawn(page)
    for each, _, _ in under:
        pdfium.FPDFPageObj_SetIsActive(each, True)
    return [(each, patch) for each, box, patch in under if before(box) == after(box)]


def _is_opaque(shape: Any) -> bool:
    """A picture does not count: the words of a scan may lie under it."""
    is_filled, is_outlined = ctypes.c_int(), ctypes.c_int()
    pdfium.FPDFPath_GetDrawMode(shape, is_filled, is_outlined)
    return bool(is_filled.value) and not pdfium.FPDFPageObj_HasTransparency(shape)


def _drawn(page: Any) -> Callable[[Box], Any]:
    """Draws the page, and returns a function that cuts a box out of the picture."""
    bitmap = page.render(
        min(1.5, _MOST_PIXELS / max(page.get_size())), grayscale=True, draw_annots=False, may_draw_forms=False
    )
    picture, to_pixels = bitmap.to_pil(), bitmap.get_posconv(page).to_bitmap

    def cut(box: Box) -> Any:
        (x1, y1), (x2, y2) = to_pixels(box[0], box[1]), to_pixels(box[2], box[3])
        return picture.crop((min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2)))

    return cut


def _invisible(page: Any, textpage: Any, texts: list[tuple[Any, Box]]) -> list[Any]:
    """The texts whose boxes are blank when the page is drawn."""
    cut, unseen = _drawn(page), []
    for each, box in texts:
        if min((piece := cut(box)).size) > 1:
            darkest, lightest = piece.getextrema()
            if lightest - darkest <= _SAME_TONE and not _may_lack_its_font(each, textpage, darkest):
                unseen.append(each)
    return unseen


def _may_lack_its_font(text: Any, textpage: Any, background: int) -> bool:
    """A text whose font is missing is blank only on this machine. Fonts for Latin letters are built in."""
    tone, text.textpage = _tone(text), textpage
    if tone is None or abs(tone - background) <= 2 * _SAME_TONE:
        return False
    font = pdfium.FPDFTextObj_GetFont(text)
    return not pdfium.FPDFFont_GetIsEmbedded(font) and not text.extract().isascii()


def _tone(text: Any) -> float | None:
    """The text's shade of grey, or None if the text is not painted at all."""
    red, green, blue, alpha = colour = [ctypes.c_uint() for _ in range(4)]
    pdfium.FPDFPageObj_GetFillColor(text, *colour)
    if not alpha.value or pdfium.FPDFTextObj_GetTextRenderMode(text) == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE:
        return None
    return 0.3 * red.value + 0.59 * green.value + 0.11 * blue.value


def _address(pointer: Any) -> int | None:
    return ctypes.cast(pointer, ctypes.c_void_p).value
