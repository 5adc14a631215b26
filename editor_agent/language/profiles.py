"""What a language needs, as data: from `languages.toml`, and from Babel for any tag."""

import re
import tomllib
from dataclasses import dataclass, fields
from datetime import date, datetime
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from editor_agent.errors import UsageError
from editor_agent.messages import say

if TYPE_CHECKING:
    from babel import Locale

Language = str  # a BCP 47 tag, such as de, pt-BR or zh-Hant


@dataclass(frozen=True)
class Labels:
    """The words that stand around an article."""

    notice: str
    close_to_sources: str
    source: str
    sources: str
    last_edition: str
    file_picture: str
    cover: str  # stands before the cover's caption, where that is apart from it
    unpublished: str
    by: str
    page: str
    articles: str
    earlier: str
    feed: str
    back: str
    chart: str
    chart_source: str
    updated: str


@dataclass(frozen=True)
class Profile:
    tag: Language
    labels: Labels
    unit: str  # what a length is counted in: "words" or "characters"
    length: int  # of an article, by default
    embedded_length: int
    unit_bytes: float  # in UTF-8, with spaces and punctuation
    title_limit: int  # in characters; 0 for none
    lead_limit: int
    pointers: re.Pattern[str]  # words that refer back to an earlier sentence
    forums: str  # words that steer a search toward forums

    @property
    def base(self) -> str:
        return self.tag.partition("-")[0]

    @property
    def counts_characters(self) -> bool:
        return self.unit == "characters"

    def in_units(self, english_words: int) -> int:
        """The length in this language that says as much as so many words of English."""
        return round(english_words * self.length / 1200)

    @property
    def name(self) -> str:
        """In English, for prompts and messages."""
        return str(_tables().get(self.tag, {}).get("name") or _locale(self.tag).get_display_name("en"))

    @property
    def script(self) -> str:
        return _locale(self.tag).script or _likely(self.base)[1]

    @property
    def search_locale(self) -> tuple[str, str]:
        """The language and the country that a search engine is told."""
        language, country = _tables().get(self.tag, {}).get("search", (self.base, ""))
        return language, country or (_locale(self.tag).territory or _likely(self.base)[2]).lower()

    def short_number(self, value: float) -> str:
        """For a chart's scale."""
        from babel.numbers import format_compact_decimal, format_decimal

        if abs(value) >= 100_000:
            return format_compact_decimal(value, locale=_locale(self.tag), fraction_digits=3)
        return format_decimal(round(value, 8), locale=_locale(self.tag), decimal_quantization=False)

    def day(self, moment: date) -> str:
        from babel.dates import format_date

        return format_date(moment, "long", "en_GB" if self.tag == "en" else _locale(self.tag))

    def month(self, moment: date) -> str:
        from babel.dates import format_skeleton

        return format_skeleton("yMMMM", datetime(moment.year, moment.month, 15), locale=_locale(self.tag))


@cache
def profile(tag: Language) -> Profile:
    tables = _tables()
    values: dict[str, Any] = tables["en"] | {"pointers": "(?!)"}
    values |= tables.get(tag.partition("-")[0], {}) | tables.get(tag, {})
    return Profile(
        tag,
        Labels(**{label.name: values[label.name] for label in fields(Labels)}),
        values["unit"],
        values["length"],
        values["embedded_length"],
        values["unit_bytes"],
        values.get("title_limit", 0),
        values.get("lead_limit", 0),
        re.compile(values["pointers"], re.IGNORECASE | re.VERBOSE),
        values["forums"],
    )


def parse_language(given: str) -> Language:
    """From a tag, or from the language's name in English, in Chinese or in itself."""
    name = given.strip().lower().replace("_", "-")
    for tag, table in _tables().items():
        if name == tag.lower() or re.fullmatch(table.get("aliases", "(?!)"), name):
            return tag
    from babel import Locale, UnknownLocaleError

    named = (tag for known in ("en", "zh") for tag, each in Locale(known).languages.items() if each.lower() == name)
    first, *rest = next(named, name).replace("_", "-").split("-")
    tag = "-".join([first, *(part.title() if len(part) == 4 else part.upper() for part in rest)])
    try:
        _locale(tag)
    except (ValueError, UnknownLocaleError):
        raise UsageError(say("language-unknown", given=repr(given))) from None
    return tag


@cache
def _tables() -> dict[str, dict[str, Any]]:
    return tomllib.loads(Path(__file__).with_name("languages.toml").read_text("utf-8"))


@cache
def _locale(tag: Language) -> "Locale":
    from babel import Locale

    return Locale.parse(tag, sep="-")


def _likely(base: str) -> list[str]:
    """The language, with the script and the country that usually go with it."""
    from babel.core import get_global

    return str(get_global("likely_subtags").get(base, f"{base}_Latn_US")).split("_")
