"""Working out a model's formula."""

import ast
import math
import operator
from collections.abc import Callable, Mapping
from datetime import datetime, timedelta
from decimal import Decimal
from functools import partial
from typing import Any

import simpleeval

from editor_agent.messages import say

_LONGEST = 300  # characters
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


def work_out(formula: str, names: Mapping[str, float | datetime] | None = None) -> Decimal:
    """Raises ValueError, with the cause, for whatever is no arithmetic."""
    if len(formula) > _LONGEST:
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
