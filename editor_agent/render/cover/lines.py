"""Breaking a title into balanced lines."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from editor_agent.language import Language
from editor_agent.render.cover.font import FACES, MOST_CHARACTERS, NOT_HAN, face_for, length_of, width_in_ems

_MOST_LINES = 6
_HIRAGANA, _KATAKANA = re.compile("[ぁ-ゖ]"), re.compile("[ァ-ヺー]")
# Without a dictionary, the common function words are the best sign of where a Chinese word ends.
_CHINESE_JOINT = re.compile(
    "[为為]什[么麼]|什[么麼]|怎[么麼样樣]|如何|是否|能否|哪些|[为為]何|正在|已[经經]|可以|以及|[还還]是|"
    "(?<![目])的(?![确確])|了(?!解)|(?<![参參])[与與]|(?<![共饱飽中])和(?!平)"
)


def fit_title(
    title: str, width: int, height: float, leading: float, sizes: list[int], language: Language
) -> tuple[int, list[str]]:
    """The size and the lines. Smaller type is worth it where it spares a line or a bad break."""
    pieces = _pieces(title[:MOST_CHARACTERS], width / sizes[-1], language)
    choices: list[tuple[float, int, list[str]]] = []
    for size in sizes:
        room = min(_MOST_LINES, max(1, int((height / size - 1.1) / leading) + 1))
        if len(choices) < 5 and len(title) <= MOST_CHARACTERS and (found := _balance(pieces, width / size, room)):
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
    penalty: float  # the cost of ending a line with this piece


def _pieces(text: str, measure: float, language: Language) -> list[_Piece]:
    face = face_for(text, language)
    pieces: list[_Piece] = []
    end = 0
    for unit in _units(text):
        # An address or a formula may be wider than any line.
        parts = [unit] if length_of(unit, face, 1000) / 1000 <= measure else re.findall(r".\W{0,3}", unit)
        for part in parts:
            end += len(part)
            advance, width = length_of(part, face, 1000) / 1000, length_of(part.rstrip(), face, 1000) / 1000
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
    if not after or re.search(r"([:?؟!.—–] |[：？！。—])$", before[-2:]):
        return 0
    if before.rstrip()[-1:] in ",;،؛，；、》」』”）" or after[0] in "《「『“（(":
        return 0.3
    is_quoted = any(before.rfind(opening) > before.rfind(closing) for opening, closing in ("《》", "「」", "“”"))
    return _penalty_in_a_phrase(before, after) + (1 if is_quoted else 0)


def _penalty_in_a_phrase(before: str, after: str) -> float:
    if _HIRAGANA.match(after) and not before.endswith(" "):  # a word's ending, or its particle
        return 7
    if _KATAKANA.match(after) and _KATAKANA.match(before[-1]):
        return 7
    left, right = NOT_HAN.split(before[-12:])[-1], NOT_HAN.split(after[:12])[0]
    if left and right:
        return _chinese_penalty(left, right)
    if (after[0].isdigit() and not left) or (right and before.rstrip()[-1:].isdigit()):
        return 1.6  # Voyager 1, 2025 年
    if before[-1] in "-/" or re.search(r"(\b(a|an|the)|\d) $", before[-5:], re.IGNORECASE):
        return 1.1
    return 0.6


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
    lone_character = 1 if 1 in (len(head), len(tail)) else 0
    return 3.2 + 0.5 * (len(head) % 2) + 0.7 * (len(tail) % 2) + lone_character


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
    ellipsis = "..." if language not in FACES else "…"  # the font's own sits at mid-height, as Chinese wants it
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


def shorten(text: str, measure: float, language: Language) -> str:
    if width_in_ems(text, language) <= measure:
        return text
    return _overflow(_pieces(text[:MOST_CHARACTERS], measure - 1, language), measure, 1, language)[0]
