"""The value in a table's cell."""

import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal

from editor_agent.article import ChartPlan
from editor_agent.language import fold
from editor_agent.language.numerals import scale_words
from editor_agent.messages import say

_NUMBER = re.compile(r"(\d(?:[\d.,'’\s]*\d)?)")
_FOOTNOTE = re.compile(r"(?<=\d)(?<!\b10)[⁰¹²³⁴-⁹]+|[*†‡]+")  # on a ten, it may be a power
_MINUS = re.compile(r"[-−–](?=\S{0,4} ?$)")


class InDoubt(Exception):
    """Why a table makes no chart."""


@dataclass(frozen=True)
class Value:
    number: Decimal
    unit: str  # its currency, and the words after it
    lead_in: str  # other words before it, such as "about"
    is_scaled: bool  # by a word of its own, such as "million"


def value_of(cell: str, plan: ChartPlan) -> Value | None:
    """None for a cell with no figure."""
    text = _FOOTNOTE.sub("", cell)
    if not re.search(r"\d", text):
        return None
    if re.search(r"\d[⁰¹²³⁴-⁹]", text):
        raise InDoubt(say("cell-not-one-figure", cell=cell))
    text = fold(text.replace("²", " squared").replace("³", " cubed"))
    before, *parts = _NUMBER.split(text.replace("٫", plan.decimal_mark).replace("٬", " "))
    numbers, (*between, after) = parts[::2], parts[1::2]
    is_negative = bool(_MINUS.search(before)) or any(fold(word) in before + after for word in plan.negative)
    for word in plan.negative:
        before, after = before.replace(fold(word), ""), after.replace(fold(word), "")
    before = _MINUS.sub("", before).replace("+", "").strip()
    signs = "".join(sign for sign in before + after if unicodedata.category(sign) == "Sc")
    after = after.translate(dict.fromkeys(map(ord, signs)))
    currency = "".join(re.findall(r"[A-Z]{1,3}(?=\W*$)", before)) + signs
    after = re.sub(r"^[.,][-–—]+", "", after)  # the dash in "5,–" stands for no cents
    scales = [_scale_and_unit(words.strip(" )）"), plan, is_money=bool(currency)) for words in [*between, after]]
    amounts = [_number(each, plan.decimal_mark).scaleb(power) for each, (power, _) in zip(numbers, scales, strict=True)]
    if any(map(str.isascii, between)) or not _are_parts_of_one(numbers, amounts, scales):
        raise InDoubt(say("cell-not-one-figure", cell=cell))
    number, unit = sum(amounts, Decimal()), f"{currency} {scales[-1][1].removesuffix('s')}".strip()
    return Value(-number if is_negative else number, unit, before.replace(currency, "").strip(), scales[0][0] > 0)


def _are_parts_of_one(numbers: list[str], amounts: list[Decimal], scales: list[tuple[int, str]]) -> bool:
    """Whether the numbers make one figure, as in 1兆820億. 1万5 is refused, because it is said for 15,000."""
    if len(numbers) > 1 and len(numbers[-1]) == 1 and not scales[-1][0]:
        return False
    pairs = zip(scales, amounts[1:], strict=False)
    return all(power and not unit and following < 10**power for (power, unit), following in pairs)


def _number(written: str, decimal_mark: str) -> Decimal:
    group = "[.'’\\s]" if decimal_mark == "," else "[,'’\\s]"
    whole = rf"(?!0)\d{{1,3}}(?:{group}\d{{2,3}})*{group}\d{{3}}|\d+"
    if not (found := re.fullmatch(rf"({whole})(?:{re.escape(decimal_mark)}(\d+))?", written)):
        raise InDoubt(say("figure-written-otherwise", figure=written))
    digits = re.sub(r"\D", "", found[1])
    return Decimal(f"{digits}.{found[2] or 0}")


def _scale_and_unit(words: str, plan: ChartPlan, is_money: bool) -> tuple[int, str]:
    """A lone letter is a scale only for money: $5m is five million, and 5m is five metres."""
    powers = {fold(word).lower(): power for word, power in plan.scales.items()} | scale_words()
    for word in sorted(powers, key=len, reverse=True):
        rest = words[len(word) :]
        is_whole = not word.isascii() or (not rest[:1].isalpha() and (len(word) > 1 or is_money))
        if words.lower().startswith(word) and is_whole:
            return powers[word], rest.strip(" .")
    return 0, words.strip()
