"""Verifying a model's formula for a figure: the evidence must have its operands, and its result must be the figure."""

import ast
import math
import operator
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from decimal import Decimal
from functools import partial
from typing import Any

import simpleeval

from editor_agent.article import Operand, Working
from editor_agent.factcheck.figures import Figure, figures_in, step_of
from editor_agent.factcheck.quotations import find_words
from editor_agent.messages import say

Quotable = dict[str, Operand]  # each text that may be quoted, with where it stands

_CONSTANTS = {1, 2, 7, 12, 24, 52, 60, 100, 365, 1000}  # and the number of a mean's terms
_OPERAND = re.compile(r"\{([^{}]+)= *([-−\d][^{}=]*?) *\}")
_LONGEST_FORMULA = 300  # characters
_DAYS = {"minutes": 1 / 1440, "hours": 1 / 24, "days": 1, "weeks": 7, "months": 30.4375, "years": 365.25}
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: lambda a, b: math.fsum([a, b]),  # numbers only: + would join strings
    ast.Sub: operator.sub,
    ast.Mult: lambda a, b: float(a) * float(b),
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: math.fmod,
    ast.Pow: math.pow,  # in floats, so a huge power overflows at once
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}


def worked_out(
    figure: str, formula: str, quotable: Quotable, language: str, supposed: Sequence[Decimal] = ()
) -> Working:
    """Raises ValueError unless every operand stands in the evidence, or is one that the sentence itself supposes."""
    quoted = _OPERAND.findall(formula)
    constants = {float(each) for each in re.findall(r"\d*\.?\d+", _OPERAND.sub(" ", formula))}
    if not quoted or not constants <= {*_CONSTANTS, len(quoted), *map(float, supposed)}:
        raise ValueError("a figure from nowhere")
    is_a_sum = not _OPERAND.fullmatch(formula)  # a lone operand may be put into another unit or calendar
    operands, texts = [], list(quotable)
    for words, value in quoted:
        place = find_words(words, texts)
        if place is None or (is_a_sum and not _is_read_from(_value(value), figures_in(words, language))):
            raise ValueError("no such words give that value")
        operands.append(replace(quotable[texts[place]], words=words.strip(), value=value))
    values = {f"x{number}": _value(operand.value) for number, operand in enumerate(operands)}
    names = iter(values)
    result = work_out(_OPERAND.sub(lambda _: next(names), formula), values)
    shown = _OPERAND.sub(r"\2", formula) if is_a_sum else ""
    return Working(
        figure, shown, f"{round(result, max(4, 3 - result.adjusted())).normalize():f}", list(dict.fromkeys(operands))
    )


def _value(written: str) -> float | datetime:
    for form in ("%Y-%m-%d %H:%M", "%Y-%m-%d", "%Y-%m", "%H:%M"):
        with suppress(ValueError):
            return datetime.strptime(written, form)
    return float(written.replace(",", "").replace("−", "-").rstrip("%"))


def _is_read_from(value: float | datetime, figures: list[Figure]) -> bool:
    """The model is trusted to read number words, but digits must match. A table's heading may change the scale."""
    if not any(figure.is_in_digits for figure in figures):
        return True
    given = {each for figure in figures for each in figure.values}
    if isinstance(value, datetime):
        return bool(given & {value.year, value.month, value.day, value.hour, value.hour % 12})
    number = Decimal(str(abs(value)))
    return number / step_of(number) in {each / step_of(each) for each in given}


def agrees(figure: Figure, relation: str, result: Decimal) -> bool:
    if not figure.is_in_digits and 0 < result < 1 < min(figure.values):  # "a fifth" of 22% is 11 tenths of one
        return _is_within(Decimal(10), relation, 10 * result * min(figure.values))
    is_short_year = len(figure.written) == 2 and 1000 < result < 2100 and result % 100 in figure.values
    is_rounded = relation in ("exactly", "about") and figure.rounds(result)
    return is_short_year or is_rounded or any(_is_within(value, relation, result) for value in figure.values)


def _is_within(value: Decimal, relation: str, result: Decimal) -> bool:
    """A hedge stretches a round figure further than an exact one: "over 150" holds for 168, and "over 151" does not."""
    last_digit = min(step_of(value), value / 10 if value > 10_000 else Decimal(1))
    slack = 5 * step_of(value)
    reaches: dict[str, tuple[Decimal | int, ...]] = {
        "over": (0, min(slack, value)),
        "under": (min(slack, value / 2), 0),
        "nearly": (min(slack, value / 5), 0),
        "about": (max(min(slack, value / 5), last_digit / 2),) * 2,
    }
    below, above = reaches.get(relation, (last_digit / 2,) * 2)
    return value - below <= result <= value + above


def work_out(formula: str, names: Mapping[str, float | datetime] | None = None) -> Decimal:
    """Raises ValueError, with the cause, if the formula is not plain arithmetic."""
    if len(formula) > _LONGEST_FORMULA:
        raise ValueError(say("expression-too-long"))
    functions = {unit: partial(_gap, days) for unit, days in _DAYS.items()} | {"sqrt": math.sqrt, "age": _age}
    try:
        value = float(simpleeval.SimpleEval(_OPERATORS, functions, {"pi": math.pi, **(names or {})}).eval(formula))
    except (simpleeval.InvalidExpression, SyntaxError, ArithmeticError, TypeError, AttributeError) as error:
        raise ValueError(str(error)) from None
    if not math.isfinite(value):
        raise ValueError(say("result-not-a-number"))
    return Decimal(f"{value:.12g}")


def _gap(days: float, start: datetime, end: datetime) -> float:
    return (end - start) / timedelta(days)


def _age(born: datetime, on: datetime) -> int:
    return on.year - born.year - ((on.month, on.day) < (born.month, born.day))
