"""The cover: the title on a plain ground, between mosaics whose colours and shapes come from the topic."""

import io
import random

from PIL import Image, ImageDraw, ImageOps

from editor_agent.article import Article
from editor_agent.draft import plain
from editor_agent.errors import ArticleError
from editor_agent.language import Language
from editor_agent.look import Look
from editor_agent.messages import say
from editor_agent.render.cover.font import FACES, FREETYPE, RIGHT_TO_LEFT, face_for, legible, length_of, write
from editor_agent.render.cover.lines import fit_title, shorten
from editor_agent.render.cover.mosaic import lay_mosaic
from editor_agent.render.cover.palettes import PALETTES, Palette, palette_of
from editor_agent.render.logo import logo_on

SIZE = (1200, 630)
# Sites crop a cover about its centre, to anything from a square to WeChat's 900 by 383. The words stay inside both.
_WORDS = (540, 450)
LOGO_BOX = (480, 484, 720, 556)
_ROOM_FOR_LOGO = 96
_TITLE_SIZES = [150, 112, 96, 84, 76, 68, 62, 56, 50, 45, 40, 36]
_KICKER_SIZE = 28


def cover_of(article: Article) -> bytes:
    title, language = plain(article.title.text), article.assignment.language
    return draw_cover(title, topic=article.topic, language=language, kicker=kicker_of(article), look=article.look)


def kicker_of(article: Article) -> str:
    return " · ".join((article.assignment.front.get("tags") or article.tags)[:2])


def draw_cover(title: str, *, topic: str, language: Language, kicker: str = "", look: Look | None = None) -> bytes:
    """A PNG card. The same topic always gets the same colours and shapes."""
    chance = random.Random(topic)  # a string seeds through SHA-512, so it is the same in every process
    chance.choice(PALETTES)  # the first draw is the topic's palette, and the shapes follow it
    look = look or Look()
    palette = palette_of(topic, look.color)
    card = Image.new("RGB", SIZE, palette.ground)
    with FREETYPE:
        title = legible(title, language) or legible(topic, language)
        if title:
            lay_mosaic(card, 2, 5, palette, chance)
            card.paste(card.rotate(180).crop((0, 0, card.width // 2, card.height)))
            _write(card, title, legible(kicker, language), language, palette, _ROOM_FOR_LOGO if look.logo else 0)
        else:
            lay_mosaic(card, 6, 3, palette, chance)
    _sign(card, look, palette, is_on_mosaic=not title)
    return _png(card)


def fit_cover(image: bytes) -> bytes:
    """Any picture as a PNG of the cover's size, cropped about its centre."""
    try:
        with Image.open(io.BytesIO(image)) as opened:
            picture = ImageOps.exif_transpose(opened).convert("RGBA")
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise ArticleError(say("cover-unreadable")) from error
    fitted = ImageOps.fit(picture, SIZE, Image.Resampling.LANCZOS)
    card = Image.new("RGB", SIZE, "white")
    card.paste(fitted, mask=fitted)
    return _png(card)


def _png(card: Image.Image) -> bytes:
    file = io.BytesIO()
    card.save(file, "PNG", compress_level=3)
    return file.getvalue()


def _sign(card: Image.Image, look: Look, palette: Palette, is_on_mosaic: bool) -> None:
    """Nothing outside the logo's box depends on its file, so the cover is recognised after that has changed."""
    left, top, right, bottom = LOGO_BOX
    if logo := logo_on(look, palette.ground, (right - left, bottom - top)):
        if is_on_mosaic:
            card.paste(palette.ground, LOGO_BOX)
        card.paste(logo, ((left + right - logo.width) // 2, (top + bottom - logo.height) // 2), logo)


def _write(card: Image.Image, title: str, kicker: str, language: Language, palette: Palette, foot: int) -> None:
    """A short rule, the kicker and the title, as one block in the middle of the card above its `foot`."""
    draw, middle = ImageDraw.Draw(card), card.width // 2
    width, height = _WORDS
    face = face_for(title, language)
    leading = 1.32 if language in FACES or face == RIGHT_TO_LEFT else 1.18
    above_title = 84 if kicker else 36
    size, lines = fit_title(title, width, height - foot - above_title, leading, _TITLE_SIZES, language)
    top = round((card.height - foot - above_title - size * (1.1 + leading * (len(lines) - 1))) / 2)

    def write_centred(line: str, baseline: float, colour: str, face: int, size: int) -> None:
        left = middle - length_of(line, face, size) / 2
        # A full-width mark is half blank, and would push its line off centre.
        if language in FACES and line[0] in "《「『（【“‘":
            left -= size / 4
        if language in FACES and line[-1] in "》」』）】”’，。、：；！？":
            left += size / 4
        write(draw, left, round(baseline), line, colour, face, size)

    draw.rectangle((middle - 28, top, middle + 27, top + 5), palette.accent)
    if kicker:
        kicker = shorten(kicker, width / _KICKER_SIZE - 1, language)
        write_centred(kicker, top + 52, palette.accent, face_for(kicker, language), _KICKER_SIZE)
    for number, line in enumerate(lines):
        write_centred(line, top + above_title + size * (0.88 + leading * number), palette.ink, face, size)
