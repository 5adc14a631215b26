"""The cover: the title on a plain ground, beside a mosaic whose colours and shapes come from the topic."""

import io
import math
import random

from PIL import Image, ImageDraw, ImageOps

from editor_agent.article import Article
from editor_agent.draft import plain
from editor_agent.errors import ArticleError
from editor_agent.language import Language
from editor_agent.messages import say
from editor_agent.render.cover.font import FACES, FREETYPE, drawable, face_for, width_in_ems, write
from editor_agent.render.cover.lines import fit_title, shorten
from editor_agent.render.cover.mosaic import lay_mosaic
from editor_agent.render.cover.palettes import PALETTES, Palette

Size = tuple[int, int]
SIZE: Size = (1200, 630)


def cover_of(article: Article) -> bytes:
    kicker = " · ".join((article.assignment.front.get("tags") or article.tags)[:2])
    return draw_cover(
        plain(article.title.text), topic=article.topic, language=article.assignment.language, kicker=kicker
    )


def draw_cover(title: str, *, topic: str, language: Language, kicker: str = "", size: Size = SIZE) -> bytes:
    """A PNG card. The same topic always gets the same colours and shapes."""
    chance = random.Random(topic)  # a string seeds through SHA-512, so it is the same in every process
    palette = chance.choice(PALETTES)
    card = Image.new("RGB", size, palette.ground)
    width, height = size
    rows = max(3, round(height / width * 5.7))
    with FREETYPE:
        title = drawable(title, language) or drawable(topic, language)
        # A long title takes a column from the mosaic, and with no title the mosaic is the whole card.
        columns = math.ceil(width * rows / height)
        if title:
            columns = 2 if width_in_ems(title, language) <= (36 if language not in FACES else 24) else 1
            edge = width - round(columns * height / rows)
            _write(card, edge, title, drawable(kicker, language), language, palette)
    lay_mosaic(card, columns, rows, palette, chance)
    return _png(card)


def fit_cover(image: bytes, size: Size = SIZE) -> bytes:
    """Any picture as a PNG of that size, cropped about its centre."""
    try:
        with Image.open(io.BytesIO(image)) as opened:
            picture = ImageOps.exif_transpose(opened).convert("RGBA")
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise ArticleError(say("cover-unreadable")) from error
    fitted = ImageOps.fit(picture, size, Image.Resampling.LANCZOS)
    card = Image.new("RGB", size, "white")
    card.paste(fitted, mask=fitted)
    return _png(card)


def _png(card: Image.Image) -> bytes:
    file = io.BytesIO()
    card.save(file, "PNG", compress_level=3)
    return file.getvalue()


def _write(card: Image.Image, edge: int, title: str, kicker: str, language: Language, palette: Palette) -> None:
    """The kicker at the top and the title below it, all to the left of `edge`."""
    scale = min(card.width / SIZE[0], card.height / 540)
    margin, small = round(68 * scale), max(1, round(28 * scale))
    width = edge - 2 * margin
    draw = ImageDraw.Draw(card)

    draw.rectangle((margin, margin, margin + round(56 * scale), margin + round(6 * scale)), palette.accent)
    top = margin + 24 * scale
    if kicker:
        face = face_for(kicker, language)
        kicker = shorten(kicker, width / small - 1, language)
        write(draw, margin, top + small, kicker, palette.accent, face, small)
        top += small * 2.6

    bottom = card.height - margin
    leading = 1.18 if language not in FACES else 1.32
    sizes = [max(1, round(size * scale)) for size in (150, 112, 96, 84, 76, 68, 62, 56, 50, 45, 40)]
    size, lines = fit_title(title, width, bottom - top, leading, sizes, language)
    baseline = bottom - 0.2 * size - (len(lines) - 1) * leading * size
    for line in lines:
        # A full-width opening mark is half blank, and would look like an indent.
        left = margin - (0.5 * size if language in FACES and line[0] in "《「『（【“‘" else 0)
        write(draw, left, round(baseline), line, palette.ink, face_for(title, language), size)
        baseline += leading * size
