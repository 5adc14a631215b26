"""A number as a spreadsheet shows it."""

import operator
import re
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache

Section = tuple[str, ...]  # of tokens

# Text in quotation marks, a bracket, a sign that takes the next character, a word, or any one character.
_TOKEN = re.compile(r'(?is)"[^"]*"?|\[[^\]]*\]|[\\!_*].|general|G/通用格式|E[+-]|.')
_CONDITION = re.compile(r"\[(<=|>=|<>|[<>=]) *(-?[\d.]+)\]")
_COMPARE = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_PLACES = ("0", "#", "?")


def displayed(value: float, code: str) -> str:
    """With the format's rounding, scale, percent sign and words. A fraction or an exponent is given as a decimal."""
    size = Decimal(f"{abs(value):.15g}")
    tokens = list(_section_for(value, _sections(code)))
    places = [i for i, token in enumerate(tokens) if token in _PLACES or _is_general(token)]
    if not places or (not value and all(tokens[place] == "?" for place in places)):
        tokens = [token for token in tokens if token != "?"]
        return "".join(map(_literal, tokens)).strip()
    if tokens[places[0] - 1 : places[0]] == ["."]:
        places.insert(0, places[0] - 1)
    before, number, after = tokens[: places[0]], tokens[places[0] : places[-1] + 1], tokens[places[-1] + 1 :]
    size *= 100 ** tokens.count("%")
    if any(_is_general(token) or token.upper() in ("/", "E+", "E-") for token in [*number, *after[:1]]):
        figure = f"{size.normalize():f}"
        while after and after[0] in "/123456789":  # a fixed denominator
            after.pop(0)
    else:
        while after[:1] in ([","], ["."]):
            size /= 1000 if after.pop(0) == "," else 1
        figure = _in_places(size, number)
    text = "".join([*map(_literal, before), figure, *map(_literal, after)]).strip()
    is_signed = re.search(r"[-−(]", "".join(map(_literal, before))) or text.endswith("-")
    is_signed = is_signed or _needs_no_minus(_sections(code))
    return f"-{text}" if value < 0 and not is_signed else text


def is_scaled(code: str) -> bool:
    """Whether the format shows a number in thousands, millions or the like."""
    return "1000000" not in displayed(1_000_000, code).replace(",", "")


@lru_cache(maxsize=256)
def _sections(code: str) -> tuple[Section, ...]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code or "General"):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return tuple(map(tuple, sections[:3]))


def _section_for(value: float, sections: tuple[Section, ...]) -> Section:
    """Sections without conditions are for a positive number, a negative number and zero, in that order."""
    usual = [[], [(">=", "0")], [(">", "0"), ("<", "0")]][len(sections) - 1]
    for place, section in enumerate(sections):
        own = [(found[1], found[2]) for token in section if (found := _CONDITION.fullmatch(token))]
        if all(_COMPARE[sign](value, float(bound)) for sign, bound in own or usual[place : place + 1]):
            return section
    return ("General",)


def _needs_no_minus(sections: tuple[Section, ...]) -> bool:
    """Whether the format marks negative numbers in its own way, as with ▲. A colour alone does not count."""
    if len(sections) < 2 or any(_CONDITION.fullmatch(token) for section in sections for token in section):
        return False
    positive, negative = ("".join(_literal(each) for each in part if not _is_general(each)) for part in sections[:2])
    is_coloured = any(token[0] == "[" and token[1] != "$" for token in sections[1])
    return not is_coloured or bool(set(negative) - set(positive) - set("0#?,. "))


def _is_general(token: str) -> bool:
    return token.lower() in ("general", "g/通用格式", "@")


def _literal(token: str) -> str:
    if token.startswith("["):  # a currency, or else a colour, a locale or a condition
        return token[2:-1].partition("-")[0] if token.startswith("[$") else ""
    if token[0] in "_*" and len(token) == 2:  # padding
        return ""
    return token.strip('"') if token.startswith('"') else token[-1]


def _in_places(size: Decimal, tokens: list[str]) -> str:
    """The digits go into their places from the right, around whatever stands between: 0\\.0 shows 123 as 12.3."""
    point = tokens.index(".") if "." in tokens else len(tokens)
    whole_part, decimal_part = tokens[:point], tokens[point + 1 :]
    while whole_part[-1:] == [","]:
        size /= 1000
        whole_part.pop()
    decimals = sum(token in _PLACES for token in decimal_part)
    rounded = size.scaleb(decimals).to_integral(ROUND_HALF_UP).scaleb(-decimals)
    whole, _, fraction = f"{rounded:.{decimals}f}".partition(".")
    fraction = fraction.rstrip("0").ljust(decimal_part.count("0"), "0")
    digits = whole.zfill(whole_part.count("0"))
    if all(token in (*_PLACES, ",") for token in whole_part):
        shown = f"{int(whole):,}" if "," in whole_part else digits
    else:
        shown = ""
        for token in reversed([token for token in whole_part if token != ","]):
            if token in _PLACES:
                digits, shown = digits[:-1], digits[-1:] + shown
            else:
                shown = _literal(token) + shown
        shown = (digits + shown).lstrip(" ,")
    return f"{shown}.{fraction}" if fraction else shown
