"""The names of months and of large numbers, from Babel."""

import re
from collections.abc import Sequence
from functools import cache

from editor_agent.language.text import fold

# text2num reads the number words of the first seven.
LANGUAGES = ("en", "de", "es", "fr", "it", "nl", "pt", "ru", "ko", "zh", "ja")
_HAN_POWERS = {"": 0, "十": 1, "百": 2, "千": 3}


@cache
def month_names(languages: Sequence[str]) -> dict[str, int]:
    """Each month's name with its number. The names are capitalised as their language does it."""
    from babel.dates import get_month_names

    locales = ["en_GB", *(language for language in languages if language in LANGUAGES)]
    forms = [get_month_names(width, locale=locale) for locale in locales for width in ("wide", "abbreviated")]
    return {name.rstrip("."): number for names in forms for number, name in names.items()}


@cache
def scale_words() -> dict[str, int]:
    """Each word's power of ten. Where languages disagree, as on billion, English holds."""
    from babel import Locale

    formats = [Locale.parse(each).compact_decimal_formats for each in ("en_GB", *LANGUAGES)]
    widths = [each[width] for each in formats for width in ("long", "short")]
    powers: dict[str, int] = {}
    for by_plural in [*widths, Locale("en", "IN").compact_decimal_formats["long"]]:
        for value, pattern in (item for patterns in by_plural.values() for item in patterns.items()):
            word = fold(re.sub(r"[0'.\s]+", " ", pattern.pattern)).strip().lower()
            if word and pattern.pattern.count("0") == 1:
                powers.setdefault(word, len(value) - 1)
    return powers | {small + large: power + powers[large] for small, power in _HAN_POWERS.items() for large in "万亿"}
