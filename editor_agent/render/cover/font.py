"""The fonts: which letters they have, and how wide those are.

Noto Sans CJK lacks letters such as Ł and ř. Its Latin letters are those of Source Sans, which supplies the rest.
Arabic and Hebrew letters come from DejaVu Sans, as in the charts."""

import re
import threading
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.metadata import distribution
from itertools import groupby
from pathlib import Path

from font_source_sans_pro import SourceSansPro
from noto_cjk_sans_otc import FONT_PATH
from PIL import ImageDraw, ImageFont, features

from editor_agent.language import HAN, Language, one_line, profile

FACES: dict[Language, int] = {"ja": 0, "ko": 1, "zh": 2, "zh-Hant": 3}  # only "ja" has narrow quotation marks
WEIGHT = 0.012  # the font has no bold, so letters get an outline of this many ems
MOST_CHARACTERS = 320  # more than six lines can hold
FREETYPE = threading.Lock()  # a face may not be used by two threads at once

_REGIONS = {"ja": "JP", "ko": "KR", "zh-Hant": "TC"}
_EMOJI = re.compile("[\u200d\u20e3\u2600-\u27bf\u2b00-\u2bff\ufe00-\ufe0f\U0001f000-\U0001faff]")
NOT_HAN = re.compile(f"[^{HAN}]")
_APOSTROPHE = re.compile(r"(?<=[A-Za-zÀ-ž])’(?=[a-z])")  # a Chinese face would give it a whole square
_ARABIC_OR_HEBREW = re.compile("[\u0590-\u08ff]")
_STAND_IN, RIGHT_TO_LEFT = -1, -2  # the other two fonts, numbered like faces
_STAND_IN_SCALE = 1.115  # makes the letters of Source Sans as tall as Noto's


def width_in_ems(text: str, language: Language) -> float:
    return length_of(text, face_for(text, language), 1000) / 1000


def length_of(text: str, face: int, size: int) -> float:
    return sum(font.getlength(run) for run, font in _runs(text, face, size))


def write(
    draw: ImageDraw.ImageDraw, left: float, baseline: float, text: str, colour: str, face: int, size: int
) -> None:
    direction = "rtl" if face == RIGHT_TO_LEFT else None
    for run, font in _runs(text, face, size):
        draw.text((left, baseline), run, colour, font, "ls", direction=direction, stroke_width=size * WEIGHT)
        left += font.getlength(run)


def _runs(text: str, face: int, size: int) -> Iterator[tuple[str, ImageFont.FreeTypeFont]]:
    if face == RIGHT_TO_LEFT:  # the line is ordered and joined as a whole
        yield text, load_font(face, size)
        return
    apostrophes = {found.start() for found in _APOSTROPHE.finditer(text)} if face != FACES["ja"] else set()
    faces = [face if _has_glyph(sign) and place not in apostrophes else _STAND_IN for place, sign in enumerate(text)]
    for own, run in groupby(zip(faces, text, strict=True), lambda pair: pair[0]):
        yield "".join(sign for _, sign in run), load_font(own, size)


def legible(text: str, language: Language) -> str:
    """The part of the text that can be drawn, or nothing if only a stray figure or name would be left."""
    text = one_line(_EMOJI.sub("", unicodedata.normalize("NFC", text)))
    # Pillow orders and joins letters only where the system has FriBiDi.
    can_shape = profile(language).script in ("Arab", "Hebr") and features.check("raqm")
    if can_shape and _ARABIC_OR_HEBREW.search(text) and all(_has_glyph(sign, RIGHT_TO_LEFT) for sign in text):
        return text
    kept = drawable(text, language)
    return kept if 2 * sum(map(str.isalpha, kept)) >= sum(map(str.isalpha, text)) else ""


def drawable(text: str, language: Language) -> str:
    """Without emoji or what the fonts lack; a letter with a very rare accent keeps its base."""

    def is_known(sign: str) -> bool:
        return _has_glyph(sign) or _has_glyph(sign, _STAND_IN)

    text = _EMOJI.sub("", unicodedata.normalize("NFC", one_line(text)))
    spelled = "".join(sign if is_known(sign) else unicodedata.normalize("NFKD", sign) for sign in text)
    text = one_line("".join(sign for sign in spelled if is_known(sign) and not unicodedata.combining(sign)))
    return text if any(sign.isalnum() for sign in text) else ""


def missing_letters(text: str) -> str:
    """Those that none of the fonts has."""
    letters = [sign for sign in dict.fromkeys(text) if sign.isalpha()]
    faces = (FACES["zh"], _STAND_IN, RIGHT_TO_LEFT)
    with FREETYPE:
        return "".join(letter for letter in letters if not any(_has_glyph(letter, face) for face in faces))


def cjk_family(language: Language) -> str:
    return f"Noto Sans CJK {_REGIONS.get(language, 'SC')}"


@lru_cache(maxsize=8192)
def _has_glyph(sign: str, face: int = FACES["zh"]) -> bool:
    return sign.isascii() or _imprint(sign, face) != _imprint("\U0010ffff", face)


@lru_cache(maxsize=4)
def _imprint(sign: str, face: int) -> bytes:
    return bytes(_unshaped(face).getmask(sign))


@cache
def _unshaped(face: int) -> ImageFont.FreeTypeFont:
    """Shaping would make up for a missing ř with an r and a stray accent."""
    return load_font(face, 12).font_variant(layout_engine=ImageFont.Layout.BASIC)


def face_for(text: str, language: Language) -> int:
    if _ARABIC_OR_HEBREW.search(text):
        return RIGHT_TO_LEFT
    # Other languages take the Japanese face, unless it would misdraw a Chinese name.
    return FACES.get(language, FACES["zh" if re.search(f"[{HAN}]", text) else "ja"])


@lru_cache(maxsize=6)  # each takes megabytes
def load_font(face: int, size: int) -> ImageFont.FreeTypeFont:
    if face == RIGHT_TO_LEFT:
        return ImageFont.truetype(_dejavu(), size)
    if face == _STAND_IN:
        return ImageFont.truetype(SourceSansPro, size * _STAND_IN_SCALE)
    return ImageFont.truetype(str(FONT_PATH), size, index=face)


def font_files() -> list[Path]:
    return [Path(SourceSansPro), Path(FONT_PATH), _dejavu()]


def _dejavu() -> Path:
    return Path(str(distribution("matplotlib").locate_file("matplotlib/mpl-data/fonts/ttf/DejaVuSans.ttf")))
