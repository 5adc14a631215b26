"""The cover: the title on a plain ground, beside a mosaic whose colours and shapes come from the topic."""

import io
import math
import random
import re
import threading
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

from noto_cjk_sans_otc import FONT_PATH
from PIL import Image, ImageDraw, ImageFont, ImageOps

from editor_agent.errors import ArticleError
from editor_agent.language import HAN, Language, one_line

Size = tuple[int, int]
SIZE: Size = (1200, 630)


@dataclass(frozen=True)
class Palette:
    ground: str
    ink: str  # the title
    accent: str  # the kicker, so it too must be legible on the ground
    tones: tuple[str, str, str, str]  # the mosaic's, dark to light


PALETTES = (
    Palette("#101d38", "#ffffff", "#ffc145", ("#1f3a6e", "#ef6148", "#ffc145", "#f6ecd9")),
    Palette("#0c2f2b", "#fbf8ee", "#f0c566", ("#175247", "#3f9478", "#f0c566", "#f3eedc")),
    Palette("#26163b", "#ffffff", "#ffab91", ("#472a70", "#8c62d6", "#ff9b7d", "#fbe8dc")),
    Palette("#17191e", "#ffffff", "#ff8a4c", ("#323743", "#f4652b", "#aab4c2", "#f2eee6")),
    Palette("#072c3f", "#ffffff", "#6fdccb", ("#0e4e68", "#1b93a3", "#6fdccb", "#fdf0d0")),
    Palette("#3d1120", "#fff8f0", "#f7b977", ("#6d1d35", "#d4493f", "#f7b977", "#fbe9dc")),
    Palette("#1733a0", "#ffffff", "#ffd866", ("#0d1d63", "#4a74f0", "#ffd866", "#eef2ff")),
    Palette("#faf4e8", "#1b2238", "#b3341f", ("#1b2a4e", "#d9482f", "#f2b33d", "#efe2c8")),
    Palette("#f1f6f0", "#12291f", "#1b694b", ("#14402f", "#2f8f68", "#f2b08a", "#d7e8d5")),
    Palette("#f3f6fc", "#111c3d", "#2349c4", ("#14245c", "#2f5ce6", "#ffb199", "#d9e3fa")),
    Palette("#fdf2ec", "#33152b", "#a82852", ("#47193c", "#d4446b", "#f8ad63", "#f8dcd2")),
    Palette("#f7f5ee", "#14292e", "#0b6670", ("#123c45", "#168a91", "#f0bc42", "#e6e2d0")),
)
_MOTIFS = (
    ("quarter", "half", "disc", "leaf"),
    ("arcs", "quarter", "ring", "half"),
    ("leaf", "petals", "quarter", "disc"),
    ("wedge", "stripes", "disc", "diamond"),
    ("half", "bowls", "ring", "stripes"),
    ("star", "quarter", "dots", "arcs"),
)

_FACES: dict[Language, int] = {"ja": 0, "ko": 1, "zh": 2, "zh-Hant": 3}  # only the first has narrow quotation marks
_WEIGHT = 0.012  # the font has no bold, so letters get an outline of this many ems
_MOST_LINES = 6
_MOST_CHARACTERS = 320  # more than six lines can hold
_FREETYPE = threading.Lock()  # a face may not be used by two threads at once

_EMOJI = re.compile("[\u200d\u20e3\u2600-\u27bf\u2b00-\u2bff\ufe00-\ufe0f\U0001f000-\U0001faff]")
_NOT_HAN = re.compile(f"[^{HAN}]")
_STROKED_LETTERS = str.maketrans("ŁłıĦħ", "LliHh")  # Unicode does not decompose these
# Without a dictionary, the common function words are the best sign of where a Chinese word ends.
_CHINESE_JOINT = re.compile(
    "[为為]什[么麼]|什[么麼]|怎[么麼样樣]|如何|是否|能否|哪些|[为為]何|正在|已[经經]|可以|以及|[还還]是|"
    "(?<![目])的(?![确確])|了(?!解)|(?<![参參])[与與]|(?<![共饱飽中])和(?!平)"
)


def draw_cover(title: str, *, topic: str, language: Language, kicker: str = "", size: Size = SIZE) -> bytes:
    """A PNG card. The same topic always gets the same colours and shapes."""
    chance = random.Random(topic)  # a string seeds through SHA-512, so it is the same in every process
    palette = chance.choice(PALETTES)
    card = Image.new("RGB", size, palette.ground)
    width, height = size
    rows = max(3, round(height / width * 5.7))
    with _FREETYPE:
        title = _drawable(title, language) or _drawable(topic, language)
        # A long title takes a column from the mosaic, and with no title the mosaic is the whole card.
        columns = math.ceil(width * rows / height)
        if title:
            columns = 2 if _ems(title, language) <= (36 if language not in _FACES else 24) else 1
            edge = width - round(columns * height / rows)
            _write(card, edge, title, _drawable(kicker, language), language, palette)
    _lay_mosaic(card, columns, rows, palette, chance)
    return _png(card)


def fit_cover(image: bytes, size: Size = SIZE) -> bytes:
    """Any picture as a PNG of that size, cropped about its centre."""
    try:
        with Image.open(io.BytesIO(image)) as opened:
            picture = ImageOps.exif_transpose(opened).convert("RGBA")
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise ArticleError("the cover is not a picture that can be read") from error
    fitted = ImageOps.fit(picture, size, Image.Resampling.LANCZOS)
    card = Image.new("RGB", size, "white")
    card.paste(fitted, mask=fitted)
    return _png(card)


def _png(card: Image.Image) -> bytes:
    file = io.BytesIO()
    card.save(file, "PNG", compress_level=3)
    return file.getvalue()


# Type


def _write(card: Image.Image, edge: int, title: str, kicker: str, language: Language, palette: Palette) -> None:
    """The kicker at the top and the title below it, all to the left of `edge`."""
    scale = min(card.width / SIZE[0], card.height / 540)
    margin, small = round(68 * scale), max(1, round(28 * scale))
    width = edge - 2 * margin
    draw = ImageDraw.Draw(card)

    draw.rectangle((margin, margin, margin + round(56 * scale), margin + round(6 * scale)), palette.accent)
    top = margin + 24 * scale
    if kicker:
        font = _font(_face(kicker, language), small)
        kicker = _shorten(kicker, width / small - 1, language)
        draw.text((margin, top + small), kicker, palette.accent, font, "ls", stroke_width=small * _WEIGHT)
        top += small * 2.6

    bottom = card.height - margin
    leading = 1.18 if language not in _FACES else 1.32
    sizes = [max(1, round(size * scale)) for size in (150, 112, 96, 84, 76, 68, 62, 56, 50, 45, 40)]
    size, lines = _fit(title, width, bottom - top, leading, sizes, language)
    font = _font(_face(title, language), size)
    baseline = bottom - 0.2 * size - (len(lines) - 1) * leading * size
    for line in lines:
        # A full-width opening mark is half blank, and would look like an indent.
        left = margin - (0.5 * size if language in _FACES and line[0] in "《「『（【“‘" else 0)
        draw.text((left, round(baseline)), line, palette.ink, font, "ls", stroke_width=size * _WEIGHT)
        baseline += leading * size


def _fit(
    title: str, width: int, height: float, leading: float, sizes: list[int], language: Language
) -> tuple[int, list[str]]:
    """The size and the lines. Smaller type is worth it where it spares a line or a bad break."""
    pieces = _pieces(title[:_MOST_CHARACTERS], width / sizes[-1], language)
    choices: list[tuple[float, int, list[str]]] = []
    for size in sizes:
        room = min(_MOST_LINES, max(1, int((height / size - 1.1) / leading) + 1))
        if len(choices) < 5 and len(title) <= _MOST_CHARACTERS and (found := _balance(pieces, width / size, room)):
            choices.append((found[0] - 6 * math.log(size), size, found[1]))
    if choices:
        return min(choices)[1:]
    return size, _overflow(pieces, width / size, room, language)


@dataclass(frozen=True)
class _Piece:
    """Text that stays on one line. Its widths are in ems."""

    text: str
    advance: float
    width: float  # without its trailing space
    penalty: float  # for ending a line with it


def _pieces(text: str, measure: float, language: Language) -> list[_Piece]:
    font = _font(_face(text, language), 1000)
    pieces: list[_Piece] = []
    end = 0
    for unit in _units(text):
        # An address or a formula may be wider than any line.
        parts = [unit] if font.getlength(unit) / 1000 <= measure else re.findall(r".\W{0,3}", unit)
        for part in parts:
            end += len(part)
            advance, width = font.getlength(part) / 1000, font.getlength(part.rstrip()) / 1000
            pieces.append(_Piece(part, advance, width, _penalty(text[:end], text[end:])))
    return pieces


def _units(text: str) -> Iterator[str]:
    """Unicode's line-breaking units, except that C++ stays whole and no line starts with a dash or a dot."""
    from uniseg.linebreak import line_break_units  # type: ignore[import-untyped]

    held = ""
    for unit in line_break_units(text):
        if held and unit[0] not in "+—–-…·|&":
            yield held
            held = ""
        held += unit
    yield held


def _penalty(before: str, after: str) -> float:
    """How much a line break between the two would trip the reader."""
    if not after or re.search(r"([:?!.—–] |[：？！。—])$", before[-2:]):
        return 0
    if before.rstrip()[-1:] in ",;，；、》」』”）" or after[0] in "《「『“（(":
        return 0.3
    quoted = any(before.rfind(opening) > before.rfind(closing) for opening, closing in ("《》", "「」", "“”"))
    left, right = _NOT_HAN.split(before[-12:])[-1], _NOT_HAN.split(after[:12])[0]
    if left and right:
        return _chinese_penalty(left, right) + quoted
    if (after[0].isdigit() and not left) or (right and before.rstrip()[-1:].isdigit()):
        return 1.6 + quoted  # Voyager 1, 2025 年
    if before[-1] in "-/" or re.search(r"(\b(a|an|the)|\d) $", before[-5:], re.IGNORECASE):
        return 1.1 + quoted
    return 0.6 + quoted


def _chinese_penalty(left: str, right: str) -> float:
    if right[0] in "的了吗嗎呢们們":
        return 7
    for joint in _CHINESE_JOINT.finditer(left + right):
        if joint.start() < len(left) < joint.end():
            return 7
        if len(left) in joint.span():
            return 0.7
    # Most words have two characters, so an odd number on either side suggests half a word.
    head, tail = _CHINESE_JOINT.split(left)[-1], _CHINESE_JOINT.split(right)[0]
    return 3.2 + 0.5 * (len(head) % 2) + 0.7 * (len(tail) % 2) + (1 in (len(head), len(tail)))


def _balance(pieces: list[_Piece], measure: float, room: int) -> tuple[float, list[str]] | None:
    """The cheapest way to break the pieces into at most `room` lines, with its cost."""
    offsets = [0, *accumulate(piece.advance for piece in pieces)]
    if offsets[-1] > (measure + 1) * room:
        return None
    finished = []
    reached: dict[int, tuple[float, list[str]]] = {0: (0, [])}  # by the number of pieces set so far
    for _ in range(room):
        following: dict[int, tuple[float, list[str]]] = {}
        for start, (cost, lines) in reached.items():
            line = ""
            for end, piece in enumerate(pieces[start:], start + 1):
                slack = 1 - (offsets[end - 1] - offsets[start] + piece.width) / measure
                if slack < 0:
                    break
                line += piece.text
                # Squaring the slack evens the lines out, the last one included.
                total = cost + 0.3 + piece.penalty + 3 * slack**2
                if end not in following or total < following[end][0]:
                    following[end] = (total, [*lines, line.strip()])
        if len(pieces) in following:
            finished.append(following.pop(len(pieces)))
        reached = following
    return min(finished, default=None)


def _overflow(pieces: list[_Piece], measure: float, room: int, language: Language) -> list[str]:
    """As much as `room` lines hold, ending in an ellipsis."""
    ellipsis = "..." if language not in _FACES else "…"  # the font's own sits at mid-height, as Chinese wants it
    lines, used = [""], 0.0
    for piece in pieces:
        last = len(lines) == room
        if used + piece.width > measure - last and lines[-1]:
            if last:
                break
            lines.append("")
            used = 0
        lines[-1] += piece.text
        used += piece.advance
    lines[-1] = lines[-1].rstrip(" ,.;:·—–-，。；：、") + ellipsis
    return [line.strip() for line in lines]


def _shorten(text: str, measure: float, language: Language) -> str:
    if _ems(text, language) <= measure:
        return text
    return _overflow(_pieces(text[:_MOST_CHARACTERS], measure - 1, language), measure, 1, language)[0]


def _ems(text: str, language: Language) -> float:
    return _font(_face(text, language), 1000).getlength(text) / 1000


def _drawable(text: str, language: Language) -> str:
    """Without emoji or what the font lacks; a letter with a rare accent keeps its base."""
    text = _EMOJI.sub("", unicodedata.normalize("NFC", one_line(text))).translate(_STROKED_LETTERS)
    spelled = "".join(sign if _has_glyph(sign) else unicodedata.normalize("NFKD", sign) for sign in text)
    text = one_line("".join(sign for sign in spelled if _has_glyph(sign) and not unicodedata.combining(sign)))
    return text if any(sign.isalnum() for sign in text) else ""


@lru_cache(maxsize=8192)
def _has_glyph(sign: str) -> bool:
    return sign.isascii() or _imprint(sign) != _imprint("\U0010ffff")


@lru_cache(maxsize=2)
def _imprint(sign: str) -> bytes:
    return bytes(_font(_FACES["zh"], 12).getmask(sign))


def _face(text: str, language: Language) -> int:
    # Other languages take the Japanese face, unless it would misdraw a Chinese name.
    return _FACES.get(language, _FACES["zh" if re.search(f"[{HAN}]", text) else "ja"])


@lru_cache(maxsize=48)
def _font(face: int, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(str(FONT_PATH), size, index=face)


# Ornament


def _lay_mosaic(card: Image.Image, columns: int, rows: int, palette: Palette, chance: random.Random) -> None:
    """Square tiles against the right edge. Where there is room one is twice the size, to give the eye a centre."""
    side = card.height / rows
    motifs = chance.choice(_MOTIFS)
    tiles = [(column, row, 1) for row in range(rows) for column in range(columns)]
    if columns > 1:
        top = chance.choice((0, rows - 2))
        tiles = [(0, top, 2), *(tile for tile in tiles if tile[0] > 1 or not top <= tile[1] < top + 2)]
    grounds: dict[tuple[int, int], int] = {}
    first = chance.randrange(len(motifs))
    for index, (column, row, span) in enumerate(tiles):
        beside = [grounds.get((column + x, row + y)) for x, y in ((-1, 0), (0, -1), (0, 1))]
        ground = chance.choice([tone for tone in range(4) if tone not in beside])
        grounds |= {(column + x, row + y): ground for x in range(span) for y in range(span)}
        figure = (ground + 2) % 4  # two steps apart in lightness, so the shape always stands out
        left, upper = card.width - round((column + span) * side), round(row * side)
        box = (left, upper, card.width - round(column * side), round((row + span) * side))
        shape = _shape(motifs[(first + index) % len(motifs)], math.ceil(span * side)).rotate(90 * chance.randrange(4))
        card.paste(palette.tones[ground], box)
        card.paste(palette.tones[figure], box, shape.crop((0, 0, box[2] - left, box[3] - upper)))


@lru_cache(maxsize=64)
def _shape(motif: str, pixels: int) -> Image.Image:
    """A tile's figure as a mask, drawn large and scaled down because Pillow's edges are jagged."""
    side = 3 * pixels
    mask = Image.new("L", (side, side))
    draw = ImageDraw.Draw(mask)

    def disc(x: float, y: float, radius: float, fill: int = 255) -> None:
        draw.circle((x * side, y * side), radius * side, fill)

    def polygon(*corners: tuple[float, float]) -> None:
        draw.polygon([(x * side, y * side) for x, y in corners], 255)

    def leaf(origin: float, x: float, y: float) -> None:
        """Two quarter circles, from a point on the diagonal to (x, y)."""
        arc = [(math.sin(step * math.pi / 96), 1 - math.cos(step * math.pi / 96)) for step in range(49)]
        outline = arc + [(b, a) for a, b in reversed(arc)]
        polygon(*((origin + a * (x - origin), origin + b * (y - origin)) for a, b in outline))

    corners = ((0, 0), (1, 0), (1, 1), (0, 1))
    match motif:
        case "quarter":
            disc(0, 0, 1)
        case "half":
            disc(0.5, 0, 0.5)
            disc(0.5, 0.75, 0.14)
        case "bowls":
            disc(0.5, 0, 0.5)
            draw.pieslice((0, 0, side, side), 0, 180, 255)
        case "disc":
            disc(0.5, 0.5, 0.36)
        case "ring":
            for step in range(5):
                disc(0.5, 0.5, 0.42 - 0.08 * step, 255 * (1 - step % 2))
        case "arcs":
            for step in range(7):
                disc(0, 0, 1 - step / 7, 255 * (1 - step % 2))
        case "leaf":
            leaf(0, 1, 1)
        case "petals":
            for corner in corners:
                leaf(0.5, *corner)
        case "star":
            mask.paste(255, (0, 0, side, side))
            for corner in corners:
                disc(*corner, 0.5, 0)
        case "dots":
            for index in range(9):
                disc(0.24 + 0.26 * (index % 3), 0.24 + 0.26 * (index // 3), 0.07)
        case "wedge":
            polygon((0, 0), (1, 0), (0, 1))
        case "diamond":
            polygon((0.5, 0), (1, 0.5), (0.5, 1), (0, 0.5))
        case "stripes":
            for step in range(0, 16, 2):
                polygon((step / 6, 0), ((step + 1) / 6, 0), (0, (step + 1) / 6), (0, step / 6))
    return mask.reduce(3)
