"""The value in a table's cell."""

import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal

from editor_agent.language import fold
from editor_agent.language.numerals import scale_words

_CELL = re.compile(r"(?P<before>\D*)(?P<number>\d(?:[\d.,'’\s]*\d)?)(?P<after>\D*)")
_MINUS = re.compile(r"[-−–](?=\S{0,4} ?$)")


class InDoubt(Exception):
    """Why a table makes no chart."""


@dataclass(frozen=True)
class Value:
    number: Decimal
    unit: str  # its currency, and the words after it
    lead_in: str  # other words before it, such as "about"
    is_scaled: bool  # by a word of its own, such as "million"


def value_of(cell: str, decimal_mark: str, negative: list[str]) -> Value | None:
    """None for a cell with no figure. `negative` has the words and signs that stand for a minus."""
    if not re.search(r"\d", cell):
        return None
    if not (found := _CELL.fullmatch(fold(cell))):
        raise InDoubt(f"“{cell}” is not one figure")
    before, after = found["before"], found["after"]
    is_negative = bool(_MINUS.search(before)) or any(fold(word) in before + after for word in negative)
    for word in negative:
        before, after = before.replace(fold(word), ""), after.replace(fold(word), "")
    before = _MINUS.sub("", before).replace("+", "").strip()
    signs = "".join(sign for sign in before if unicodedata.category(sign) == "Sc")
    currency = "".join(re.findall(r"[A-Z]{1,3}(?=\W*$)", before)) + signs
    power, unit = _scale_and_unit(after.strip(" )）"), is_money=bool(currency))
    number = _number(found["number"], decimal_mark).scaleb(power)
    unit = f"{currency} {unit.removesuffix('s')}".strip()
    return Value(-number if is_negative else number, unit, before.replace(currency, "").strip(), power > 0)


def _number(written: str, decimal_mark: str) -> Decimal:
    group = "[.'’\\s]" if decimal_mark == "," else "[,'’\\s]"
    whole = rf"[1-9]\d{{0,2}}(?:{group}\d{{2,3}})*{group}\d{{3}}|\d+"
    if not (found := re.fullmatch(rf"({whole})(?:{re.escape(decimal_mark)}(\d+))?", written)):
        raise InDoubt(f"{written} is not written as its other figures are")
    digits = re.sub(r"\D", "", found[1])
    return Decimal(f"{digits}.{found[2] or 0}")


def _scale_and_unit(words: str, is_money: bool) -> tuple[int, str]:
    """A lone letter is a scale only for money: $5m is five million, and 5m is five metres."""
    for word in sorted(scale_words(), key=len, reverse=True):
        rest = words[len(word) :]
        is_whole = not word.isascii() or (not rest[:1].isalpha() and (len(word) > 1 or is_money))
        if words.lower().startswith(word) and is_whole:
            return scale_words()[word], rest.strip(" .")
    return 0, words.strip()
