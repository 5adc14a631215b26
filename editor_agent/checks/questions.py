"""Rules ask, and the judge answers with the source's words.

A figure, date or quotation that the rules cannot find in the cited passages is a question. The judge must quote the
words that give it. Those must be in the passages, and must hold something that the figure could stand on.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from functools import cache
from importlib import import_module
from itertools import permutations

from editor_agent.checks.figures import Figure, figures_in, step_of, years_by_day
from editor_agent.checks.numerals import LANGUAGES, scale_words
from editor_agent.checks.quotations import has_words, missing_quotations
from editor_agent.language import fold, in_other_language

ROUNDING = Decimal("0.03")  # with no "about" to say so: 12,000 for 12,300, but not 1,000 for 1,400
COUNTABLE = 12  # things that a list may name one by one
# What a word can say without a numeral.
_WORTH = {
    "hal[fv]|hälfte|mitad|半": ["0.5", "6", "30"], "third": ["0.3333"], "quarter|季度|Q": ["0.25", "3", "15"],
    "fifth": ["0.2"], "tenth": ["0.1"], "dozen|noon|midday|midnight": ["12"], "fortnight": ["14", "2"],
    "the clock|全天": ["24"], r"\bno\b|\bnone|\bnil\b|没有|无": ["0"], "twice|doubl|翻": ["2"], "tripl": ["3"],
    "quadrupl": ["4"], "decade": ["10"], "century|百": ["100"], "万": ["10000"],
    "seventies": ["70"], "eighties": ["80"],
    "nineties": ["90"], "sixties": ["60"],
}  # fmt: skip
_PLAIN_OPERANDS = {Decimal(1), Decimal(2), Decimal(100)}  # what shares, means and percentages are worked out with


@dataclass(frozen=True)
class Question:
    words: str  # as the claim has them
    figure: Figure | None = None  # none for a quotation
    claim: str = ""

    def is_answered_by(self, quoted: Sequence[str], evidence: Sequence[str]) -> bool:
        real = [words for words in quoted if has_words(evidence, words)]
        if self.figure is None:  # only a translation can differ from its source
            return any(in_other_language(self.words, words) for words in real)
        offers = [*real, " ; ".join(real)] if real else []
        return any(_stands_on(self.figure, words, evidence) or self._is_part_of_a_share(words) for words in offers)

    def _is_part_of_a_share(self, quoted: str) -> bool:
        """As the nine and the ten of "nine in ten" are, where the source has 90%."""
        if not re.fullmatch(r"\d|10", self.words):
            return False
        shares = {100 * value for value in _worded(self.claim, figures_in(self.claim, everything=True)) if value < 1}
        given = {value for each in figures_in(quoted, everything=True) if "%" in each.measures for value in each.values}
        return any(abs(share - value) <= 2 for share in shares for value in given)


def questions(
    claim: str, evidence: Sequence[str], calculations: Mapping[str, str] | None = None, language: str = "en"
) -> list[Question]:
    asked = [Question(f"“{quotation}”") for quotation in missing_quotations(claim, evidence)]
    languages = tuple(dict.fromkeys(["en", language.partition("-")[0]]))
    if claimed := figures_in(claim, languages):
        known = [figure for text in evidence for figure in figures_in(text, languages, everything=True)]
        known += _results(grounded(calculations or {}, evidence))
        unfound = [figure for figure in claimed if not any(map(figure.is_given_by, known))]
        if unfound:  # read as a claim is, a text always gives its own figures
            known = [figure for text in evidence for figure in figures_in(text, languages)]
            asked += [Question(each.written, each, claim) for each in unfound if not any(map(each.is_given_by, known))]
        misplaced = _misplaced_years(claim, evidence, languages)
        asked += [Question(each.written, each, claim) for each in claimed if each.is_year and each.written in misplaced]
    return list(dict.fromkeys(asked))


def _misplaced_years(claim: str, evidence: Sequence[str], languages: Sequence[str]) -> set[str]:
    """The sources have that day only in another year, though they may name the claim's year for something else."""
    misplaced = set()
    for day, claimed in years_by_day(claim, languages).items():
        given = {year for text in evidence for year in years_by_day(text, languages).get(day, ())}
        if given:
            misplaced |= claimed - given
    return misplaced


def is_rounded_from(figure: Figure, evidence: Sequence[str]) -> bool:
    """All that can be said for an unfound figure when there is no judge to ask."""
    return any(_rounds(figure, other) for text in evidence for other in figures_in(text, everything=True))


def _rounds(figure: Figure, other: Figure) -> bool:
    if not figure.is_comparable(other) or other.is_year or (figure.is_year and not figure.bound):
        return False
    if figure.bound in ("over", "under"):  # a bound is kept or broken, never rounded
        return False
    for value in figure.values:
        step = step_of(value) if value >= 100 else min(step_of(value), Decimal(1))  # 36 for 35.6, not 30 for 31
        if any(abs(exact - value) <= min(step / 2, value * ROUNDING) for exact in other.values):
            return True
    return False


def _stands_on(figure: Figure, quoted: str, evidence: Sequence[str]) -> bool:
    given = list(dict.fromkeys(f for each in LANGUAGES for f in figures_in(quoted, ("en", each), everything=True)))
    if any(figure.is_given_by(other) or _rounds(figure, other) for other in given):
        return True
    for other in given:
        meant = Figure("", frozenset(_may_mean(other, figure, quoted)), frozenset(), other.measures or figure.measures)
        if figure.is_given_by(replace(meant, bound=other.bound)):
            return True
    # One part of a version or a time: 3.11 of 3.11.7, 30 of 9.30am, 17 of 0417.
    bare = re.escape(figure.written)
    if not figure.measures and re.search(
        rf"(?<![\d.]){bare}\.\d|\d\.{bare} ?[ap]\.?m|\b(?=0\d{{3}}\b)(\d\d)?{bare}", quoted
    ):
        return True
    in_words = _worded(quoted, given)
    needs_share = "%" in figure.measures and not any("%" in other.measures for other in given)
    shares = {100 * value for value in in_words if value < 1} if needs_share else set()
    if "decade" in figure.measures:
        in_words |= {1900 + value for value in in_words}
    if any(abs(value - worded) <= worded / 50 for value in figure.values for worded in in_words | shares):
        return True
    if "month" in " ".join(figure.measures) or figure.is_year:
        return _is_relative_date(figure, quoted, given, evidence)
    # Things that are named one by one can be counted, unless their number is given.
    items = len(re.findall(r"[,;、，；\n]", quoted)) + 1
    is_small = not figure.measures and 2 <= max(figure.values) <= COUNTABLE
    has_its_own = any(max(other.values) < 1000 for other in figures_in(quoted))
    return is_small and not has_its_own and min(figure.values) <= items + 1


def _may_mean(other: Figure, figure: Figure, quoted: str) -> Iterator[Decimal]:
    """A bare number may take its scale from a table's heading, be a short year or an afternoon hour, or lie in the
    decade, century or bound that the claim names."""
    words = re.findall(r"[^\W\d_]+", fold(quoted).lower())
    powers = {power for word, power in scale_words().items() if word in words or (word > "z" and word in fold(quoted))}
    for value in other.values:
        if other.values == other.digits and other.written in quoted and "%" not in other.measures:
            yield from (value.scaleb(power) for power in powers)
        if re.search(r"(?<![\d ]) ?%|(?<![\d ]) ?per ?cent\b", quoted) and "%" in figure.measures:
            yield value
        if not other.measures and value < 100 and figure.is_year:
            yield from (1900 + value, 2000 + value)
        if re.search(r"(?i)[ap]\.?m\b|\d:\d\d|[点时]", quoted) and value <= 24:
            yield from (value + 12, abs(value - 12))
        if "decade" in figure.measures:
            yield from (value // 10 * 10, value % 100 // 10 * 10, 1900 + value)
        if other.is_year:
            yield value // 100 + 1 if "century" in figure.measures else value % 100
        if figure.bound and not re.search(rf"(?i)\b(?:in|since|by|of) {value}|{value} ?年", quoted):
            yield value  # a count that looks like a year
        if value < 1 and other.measures:
            yield 100 * value  # cents
        if figure.bound == "over" and step_of(min(figure.values)) > 1:
            yield from (bound for bound in figure.values if bound < value < bound * Decimal("1.3"))


def _worded(quoted: str, given: list[Figure]) -> set[Decimal]:
    """What words such as "three quarters", "one in five", "two and a half" or "VIII" come to."""
    words = {Decimal(value) for word, values in _WORTH.items() if re.search(word, quoted) for value in values}
    words |= {Decimal(_roman(numeral)) for numeral in re.findall(r"(?<=[a-z] )[LXVI]{2,}\b|(?<=WW)I+", quoted)}
    small = {value for figure in given for value in figure.values if 0 < value <= 10 and value % 1 == 0}
    scales = {value for figure in given for value in figure.values if value >= 1000 and value == step_of(value)}
    found = words | {a * b for a, b in permutations(words, 2) if a < 1} | {a * b for a in words for b in small}
    found |= {whole + Decimal("0.5") for whole in small if Decimal("0.5") in words}
    if re.search(r"(?i)\b(?:in|of|von|de)\b|分之", quoted) and len(small) == 2:
        found.add(min(small) / max(small))
    return found | {value * scale for value in found for scale in scales}


def _roman(numeral: str) -> int:
    values = [{"I": 1, "V": 5, "X": 10, "L": 50}[letter] for letter in numeral]
    return sum(-value if value < after else value for value, after in zip(values, [*values[1:], 0], strict=True))


def _is_relative_date(figure: Figure, quoted: str, given: list[Figure], evidence: Sequence[str]) -> bool:
    """ "Last year" or "on Tuesday", near a date that the source has. Words that give another date do not."""
    same_kind = [other for other in given if (other.is_year, "month" in other.measures) == _kind(figure)]
    if any(other.is_year or other.measures & figure.measures for other in same_kind):
        return False
    if not _time_words().search(fold(quoted).lower()):
        return False
    text = " ".join(evidence)
    if figure.is_year:
        spans = {0, 1, 2} | {int(value) for other in given for value in other.values}
        return any(abs(int(figure.written) - int(year)) in spans for year in re.findall(r"(?:19|20)\d\d", text))
    days = []
    for iso in re.findall(r"\d{4}-\d\d-\d\d", text):
        with suppress(ValueError):
            days += [date.fromisoformat(iso) + timedelta(shift) for shift in range(-31, 32)]
    if "month" in figure.measures:
        return any(day.month in figure.values for day in days)
    return any(day.day in figure.values and f"of month {day.month}" in figure.measures for day in days)


def _kind(figure: Figure) -> tuple[bool, bool]:
    return figure.is_year, "month" in figure.measures


@cache
def _time_words() -> re.Pattern[str]:
    """Weekdays, "yesterday", "year" and the like, from dateparser's vocabulary."""
    words = {"日", "前年"}
    for language in LANGUAGES:
        known = import_module(f"dateparser.data.date_translation_data.{language}").info
        words |= {word for phrases in known["relative-type"].values() for word in phrases}
        words |= {word for key in known if re.fullmatch(r"\w*day|week|month|year|ago", key) for word in known[key]}
    kept = [re.escape(word) for word in words if len(word) > 3 or not word.isascii()]
    return re.compile(rf"(?<![a-z])(?:{'|'.join(kept)})s?(?![a-z])|\b(?:last|next|this) [a-z]")


def grounded(calculations: Mapping[str, str], evidence: Sequence[str]) -> dict[str, str]:
    """The calculations whose figures all come from the evidence, or from an earlier calculation that does."""
    figures = [figure for text in evidence for figure in figures_in(text, everything=True)] if calculations else []
    values = {value for figure in figures for value in figure.values | figure.digits}
    values |= {value / 100 for figure in figures if "%" in figure.measures for value in figure.values}
    found = {}
    for expression, result in calculations.items():
        operands = {Decimal(number) for number in re.findall(r"\d*\.?\d+(?:[eE][+-]?\d+)?", expression)}
        if operands & values and operands <= values | _PLAIN_OPERANDS:
            found[expression] = result
            values.add(abs(Decimal(result)))
    return found


def _results(calculations: Mapping[str, str]) -> Iterator[Figure]:
    """A result may be a percentage as it stands. Only a ratio that was not yet multiplied by 100 may still be."""
    for expression, result in calculations.items():
        value = abs(Decimal(result))
        is_ratio = "/" in expression and not re.search(r"\* *100\b|\b100 *\*", expression)
        exact = {value, 100 * value} if is_ratio else {value}
        rounded = {round(each, places) for each in exact for places in (0, 1, 2) if each < 10**20}
        yield Figure(result, frozenset(exact | rounded), frozenset(), frozenset({"%"}))
        yield Figure(result, frozenset({value, *(round(value, n) for n in (1, 2) if value < 10**20)}), frozenset())
