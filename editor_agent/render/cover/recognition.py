"""Telling a drawn cover from a person's own picture, or an image model's, by drawing it again."""

import io
import random
from contextlib import suppress
from pathlib import Path

from PIL import Image, ImageChops, ImageDraw

from editor_agent.article import Article
from editor_agent.draft import plain
from editor_agent.render.cover.card import LOGO_BOX, SIZE, cover_of, kicker_of
from editor_agent.render.cover.font import FACES, FREETYPE, drawable, face_for, width_in_ems, write
from editor_agent.render.cover.lines import fit_title, shorten
from editor_agent.render.cover.mosaic import lay_mosaic
from editor_agent.render.cover.palettes import PALETTES

_SAME_TONE = 24  # of 255; another version of the font's library may draw an edge differently


def is_drawn_cover(path: Path, article: Article) -> bool:
    with suppress(OSError, ValueError), Image.open(path) as there:
        if there.size != SIZE:
            return False
        drawn = Image.open(io.BytesIO(cover_of(article)))
        if article.look.logo:  # its file may have changed or gone since
            drawn.paste(there.crop(LOGO_BOX), LOGO_BOX)
        return _is_alike(there, drawn) or _is_alike(there, _first_design(article))
    return False


def _is_alike(there: Image.Image, drawn: Image.Image) -> bool:
    difference = ImageChops.difference(there.convert("RGB"), drawn).convert("L").reduce(8)
    return not any(difference.histogram()[_SAME_TONE:])


def _first_design(article: Article) -> Image.Image:
    """The title at the left and one mosaic at the right, as older articles have it."""
    language, chance = article.assignment.language, random.Random(article.topic)
    palette = chance.choice(PALETTES)
    card = Image.new("RGB", SIZE, palette.ground)
    draw, columns = ImageDraw.Draw(card), 6
    with FREETYPE:
        if title := drawable(plain(article.title.text), language) or drawable(article.topic, language):
            columns = 2 if width_in_ems(title, language) <= (24 if language in FACES else 36) else 1
            width, height = 1064 - 210 * columns, 470.0
            draw.rectangle((68, 68, 124, 74), palette.accent)
            if kicker := drawable(kicker_of(article), language):
                face = face_for(kicker, language)
                write(draw, 68, 120, shorten(kicker, width / 28 - 1, language), palette.accent, face, 28)
                height -= 72.8
            leading = 1.32 if language in FACES else 1.18
            sizes = [150, 112, 96, 84, 76, 68, 62, 56, 50, 45, 40]
            size, lines = fit_title(title, width, height, leading, sizes, language)
            baseline = 562 - 0.2 * size - (len(lines) - 1) * leading * size
            for line in lines:
                left = 68 - (size / 2 if language in FACES and line[0] in "《「『（【“‘" else 0)
                write(draw, left, round(baseline), line, palette.ink, face_for(title, language), size)
                baseline += leading * size
    lay_mosaic(card, columns, 3, palette, chance)
    return card
