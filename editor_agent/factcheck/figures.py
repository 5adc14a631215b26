"""The figures of a text, and which of a claim's are not in its evidence.

Only values are read here, by libraries. What a figure measures, and whether it is a bound, is for a model to read.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache, lru_cache
from itertools import pairwise

from text_to_num import Token, alpha2digit, find_numbers

from editor_agent.language import UNSPACED, Language, fold, simplified
from editor_agent.language.numerals import LANGUAGES, month_names, scale_words

ROUNDING = Decimal("0.03")  # with no "about" to say so: 12,000 for 12,300, but not 1,000 for 1,400

# Every respelling keeps the text's length, so that a figure's place in it is its place in the original.
_RESPELLED = str.maketrans("．·％＄￥￡\u00a0\u202f", "..%$¥£  ")
_ISO_DATE = re.compile(r"(?<![\d.])(\d{4})([-/.])(1[0-2]|0?[1-9])\2(?=\d\d?(?!\d))")
_NUMBERING = re.compile(
    r"^\W*(?:[^\W\d]+ |[^\W\d])?\d\d?\w?[.:：、)）](?!\d|$)|(?<=[:：;；。]) ?[(（]?\d\d?[、)）](?!\d)|\[\d+\]"
)
_DIGITS = re.compile(
    r"(?P<mixed>(?:\d+[亿万千])+\d+[万千百]|\d+万\d{4})|(?<=\d):00\b"
    r"|(?P<plain>\d{1,3}(?: \d{3})+(?![\d,.])|\d+(?:[.,]\d+)*)"
    r"(?:(?: ?[×x] ?10|(?<=\b10))\^?(?P<power>[⁰¹²³⁴-⁹]+|(?<=\^)\d+))?"
)
_ONES = "一二两三四五六七八九"
_HAN = re.compile(rf"(?<![\d〇])[{_ONES}十][零〇{_ONES}十百千万亿]*(?:点[零{_ONES}]+)?")
_WORD = re.compile(rf"[{UNSPACED}]|[^\W\d_{UNSPACED}]+")
_TOKEN = re.compile(rf"[^\W{UNSPACED}]+|\S")
_SIGN = "[%$¢-¥₠-⃀]"
_NEXT_TO = 5  # characters between the parts of one date or range


@dataclass(frozen=True)
class Figure:
    start: int
    end: int
    written: str
    values: frozenset[Decimal]  # 1.200 may be 1.2 or 1200
    kind: str = ""  # a sign such as % or €, "month", or the month that a day is in
    beside: str = ""  # the word that it counts, or the letters that it is joined to
    is_loose: bool = False  # code cannot call it wrong: it may be rounded, or part of a name or idiom (四川, A13)

    @property
    def shown(self) -> str:
        return f"{self.written}%" if self.kind == "%" else self.written

    @property
    def is_year(self) -> bool:
        return not self.kind and bool(re.fullmatch(r"1\d{3}|20\d\d", self.written))

    @property
    def is_in_digits(self) -> bool:
        return self.written[0].isdecimal()

    def rounds(self, exact: Decimal) -> bool:
        """36 for 35.6, but not 30 for 31."""
        for value in self.values:
            step = step_of(value) if value >= 100 else min(step_of(value), Decimal(1))
            if abs(exact - value) <= (0 if self.is_year else min(step / 2, value * ROUNDING)):
                return True
        return False

    def is_given_by(self, other: "Figure") -> bool:
        is_a_bare_day = other.kind.startswith("of ") and not self.kind
        return self._is_comparable(other) and not is_a_bare_day and bool(self.values & other.values)

    def may_be(self, other: "Figure") -> bool:
        is_near = bool(self.values & other.values) or (not other.is_year and self.rounds(max(other.values)))
        return self._is_comparable(other) and is_near and not (self.is_loose and other.kind)

    def _is_comparable(self, other: "Figure") -> bool:
        if self.kind != other.kind and ("month" in (self.kind, other.kind) or (self.kind and other.kind)):
            return False
        if other.is_loose and not other.is_in_digits and other.kind != "month":  # 三星 gives no 3家
            return self.beside == other.beside or (len(self.written) > 1 and self.written == other.written)
        return True


def step_of(value: Decimal) -> Decimal:
    """What it may have been rounded to: 0.1 for 35.6, and 1,000 for 12,000."""
    return Decimal(1).scaleb(int(value.normalize().as_tuple().exponent))


def unfound(claim: str, evidence: Sequence[str], language: Language = "en") -> list[Figure]:
    """The claim's figures that the evidence lacks. One stops being loose if the evidence counts the same thing."""
    claimed = figures_in(_NUMBERING.sub(lambda found: " " * len(found[0]), claim), language)
    claimed = [each for each in claimed if each.is_in_digits or each.kind or max(each.values) > 2]  # "one of the two"
    known = [figure for text in evidence for figure in figures_in(text, language)] if claimed else []
    missing = {each: any(map(each.may_be, known)) for each in claimed if not any(map(each.is_given_by, known))}
    for day, year in _whole_dates(claimed):  # the evidence may name the claim's year, but for something else
        years = [its_year for its_day, its_year in _whole_dates(known) if day.is_given_by(its_day)]
        if years and not any(map(year.is_given_by, years)):
            missing[year] = False
    counted = {figure.beside for figure in known if not figure.is_year} - {""}
    return [
        replace(each, is_loose=(each.is_loose and each.beside not in counted) or is_near)
        for each, is_near in missing.items()
    ]


def _whole_dates(figures: list[Figure]) -> Iterator[tuple[Figure, Figure]]:
    """Each day of a month, with its year."""
    for three in zip(figures, figures[1:], figures[2:], strict=False):
        days, years = [each for each in three if each.kind.startswith("of ")], [each for each in three if each.is_year]
        if days and years and all(_are_next_to(*pair) for pair in pairwise(three)):
            yield days[0], years[0]


def _are_next_to(first: Figure, second: Figure) -> bool:
    return 0 <= second.start - first.end <= _NEXT_TO


@lru_cache(maxsize=1024)
def figures_in(text: str, language: Language = "en") -> list[Figure]:
    languages = tuple(dict.fromkeys(["en", language.partition("-")[0]]))
    spelled = _ISO_DATE.sub(r"\1年\3月", simplified(text).translate(_RESPELLED))
    numerals = [*_in_digits(spelled), *_in_han(spelled), *_in_words(spelled, languages)]
    figures = [_in_its_place(each, spelled) for each in numerals] + list(_months(spelled, languages))
    figures.sort(key=lambda figure: figure.start)
    for place in range(1, len(figures)):
        if _are_next_to(first := figures[place - 1], second := figures[place]):
            figures[place - 1 : place + 1] = _as_a_pair(first, second)
    return [replace(figure, written=text[figure.start : figure.end]) for figure in figures]


def _as_a_pair(first: Figure, second: Figure) -> list[Figure]:
    """A day beside its month, or the ends of a range, which share a scale (2 to 3 million) or are months (1-5月)."""
    if first.kind == "month" and not second.kind and max(second.values) <= 31:
        return [first, replace(second, kind=f"of {min(first.values)}", is_loose=False)]
    if second.kind == "month" and not first.kind and max(first.values) <= 31:
        return [replace(first, kind="month" if second.is_in_digits else f"of {min(second.values)}"), second]
    if (scale := _scale().search(second.written)) and not first.is_year and not _scale().search(first.written):
        return [replace(first, values=first.values | _scaled(first.values, scale[1])), second]
    return [first, second]


def _in_its_place(numeral: Figure, text: str) -> Figure:
    """The numeral with what the text around it adds: its scale, its sign and the word beside it."""
    start, end, values = numeral.start, numeral.end, numeral.values
    if scale := _scale().match(text, end):
        end, values = scale.end(), _scaled(values, scale[1])
    before, after = text[max(0, start - 12) : start], text[end : end + 24]
    if re.match(" ?[月월]", after) and 1 <= max(values) <= 12:
        return Figure(start, end, text[start:end], values, "month")
    sign = re.search(f"((?!%){_SIGN}) ?$", before) or re.match(rf" ?({_SIGN})(?!\d)", after)
    name = re.search(r"(?:[A-Za-z]+|[A-Z]{2,}-)$", before) if numeral.is_in_digits else None
    counted = re.match(rf"[ -]?({_WORD.pattern})", after)
    beside = name[0] if name else counted[1].lower() if counted else ""
    is_loose = bool(name) or (numeral.is_loose and not scale)
    return Figure(start, end, text[start:end], values, sign[1] if sign else "", beside, is_loose)


def _scaled(values: frozenset[Decimal], word: str) -> frozenset[Decimal]:
    """A lone letter may be a unit instead, as in 400m."""
    scaled = frozenset(value.scaleb(scale_words()[word.lower()]) for value in values)
    return scaled | values if len(word) == 1 and word.isascii() else scaled


@cache
def _scale() -> re.Pattern[str]:
    words = "|".join(sorted(scale_words(), key=len, reverse=True))
    return re.compile(rf"(?i)(?:[ -](?![a-z]\b)|(?<![a-z]))({words})(?![a-zà-ÿа-я])", re.ASCII)


def _in_digits(text: str) -> Iterator[Figure]:
    for found in _DIGITS.finditer(text):
        values = _read_han(found["mixed"]) if found["mixed"] else _readings(found["plain"] or "")
        if found["power"]:
            power = int(fold(found["power"])[:2])
            values = frozenset(value.scaleb(power - (found["plain"] == "10")) for value in values)
        if values:
            yield Figure(*found.span(), found[0], values)


def _readings(numeral: str) -> frozenset[Decimal]:
    """Either mark may group thousands or set off decimals. A version, such as 3.11.7, is read as one long number."""
    values = set()
    for group, point in [(",", "."), (".", ",")]:
        if re.fullmatch(rf"(?:(?!0)\d{{1,3}}(?:[{group} ]\d{{3}})+|\d+)(?:[{point}]\d+)?", numeral):
            values.add(Decimal(re.sub(f"[{group} ]", "", numeral).replace(point, ".")))
    if numeral and not values:
        values.add(Decimal(re.sub(r"\D", "000", numeral)) + Decimal("0.1"))
    return frozenset(values)


def _in_han(text: str) -> Iterator[Figure]:
    for found in _HAN.finditer(text):
        is_two_digits = re.fullmatch(f"[{_ONES}]{{2,3}}", found[0])  # 三四个 is "three or four"
        if not is_two_digits and (values := _read_han(found[0])):
            yield Figure(*found.span(), found[0], values, is_loose=len(found[0]) == 1)


def _read_han(numeral: str) -> frozenset[Decimal]:
    import cn2an

    with suppress(ValueError, KeyError, IndexError):
        return frozenset({Decimal(str(cn2an.cn2an(numeral, "smart")))})
    return frozenset()


class _Token(Token):  # type: ignore[misc]
    def __init__(self, found: re.Match[str]) -> None:
        self.found = found

    def text(self) -> str:
        return self.found[0]


def _in_words(text: str, languages: Sequence[str]) -> Iterator[Figure]:
    spans = {}
    spaced = text.replace("-", " ")
    for language in (each for each in languages if each in LANGUAGES[:7] and alpha2digit(spaced, each, 0) != spaced):
        tokens = list(map(_Token, _TOKEN.finditer(text)))
        for number in find_numbers(tokens, language, 0):
            spans[tokens[number.start].found.start(), tokens[number.end - 1].found.end()] = number
    for (start, end), number in spans.items():
        value = Decimal(f"{number.value:.15g}")
        words = text[start:end].lower()
        is_bare = " " not in words and value == step_of(value)  # one, hundred
        if words not in scale_words() and not (is_bare and words.endswith("s")):  # "hundreds" has no value
            yield Figure(start, end, words, frozenset({value}), is_loose=number.is_ordinal or is_bare)


def _months(text: str, languages: Sequence[str]) -> Iterator[Figure]:
    """A month's name with no digit next to it is loose, because it may be a person or a verb."""
    for word in _WORD.finditer(text):
        if number := month_names(languages).get(word[0]):
            has_digits = re.search(r"\d", text[max(0, word.start() - _NEXT_TO - 1) : word.end() + _NEXT_TO])
            yield Figure(*word.span(), word[0], frozenset({Decimal(number)}), "month", is_loose=not has_digits)
