"""A source's date, from the way that search engines and bylines show it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, timedelta

from editor_agent.assignment import RECENT_DAYS
from editor_agent.language import fold
from editor_agent.language.numerals import LANGUAGES, month_names

MONTH = "\ue000"  # stands before a month's number
_AGO = re.compile(r"(?i)(\d{1,3}) ?个?(sec|min|hour|day|week|month|year|秒|分|小时|天|日|周|星期|月|年)\w*?(?: ago|前)")
_DAYS = {"day": 1, "天": 1, "日": 1, "week": 7, "周": 7, "星期": 7, "month": 30, "月": 30, "year": 365, "年": 365}
_YEAR, _MONTH, _DAY = r"(?P<year>(?:19|20)\d\d)", rf"{MONTH}(?P<month>\d\d?)", r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_FORMS = [
    re.compile(rf"(?<!\d){form}(?!\d)")
    for form in (
        rf"{_YEAR}[ 年년]*{_MONTH} +{_DAY}",
        rf"{_DAY}(?: of| de)?[ -]{_MONTH}[ ,-]+(?:de )?{_YEAR}",
        rf"{_MONTH} +{_DAY},? +{_YEAR}",
        rf"(?P<day>\d\d?)\.(?P<month>\d\d?)\.{_YEAR}",
        rf"{_MONTH}[ ,]+(?:de )?{_YEAR}",
        rf"{_YEAR}(?:[ 年년]*{MONTH}|-)(?P<month>\d\d?)",
    )
]
_AGO_ELSEWHERE = re.compile(r"(?i)^(?:vor|hace|il y a|há) |(?: fa| geleden| назад|前|전)$")


def iso_date(shown: str) -> str:
    """The date, no more exact than shown: "2 years ago" gives a year. Empty if it is unreadable or ambiguous."""
    shown = fold(shown).strip()
    if ago := _AGO.search(shown):
        unit = _DAYS.get(ago[2].lower(), 0)
        return str(date.today() - timedelta(int(ago[1]) * unit))[: {365: 4, 30: 7}.get(unit, 10)]
    if _AGO_ELSEWHERE.search(shown):
        import dateparser

        if moment := dateparser.parse(shown, languages=list(LANGUAGES)):
            days = (date.today() - moment.date()).days
            if days >= 365:
                return f"{moment:%Y}"
            return f"{moment:%Y-%m}" if days >= 28 else f"{moment:%Y-%m-%d}"
    year = re.search(r"\b(?:19|20)\d\d\b", shown)
    return written_date(shown) or (year[0] if year else "")


def written_date(text: str) -> str:
    """The first date in the text that has at least a month and a year, in ISO form."""
    if not re.search(r"(?:19|20)\d\d", text):
        return ""
    for languages in (("en",), LANGUAGES):
        marked = _with_month_numbers(fold(text), languages)
        for found in filter(None, (form.search(marked) for form in _FORMS)):
            day = found.groupdict().get("day")
            with suppress(ValueError):
                whole = date(int(found["year"]), int(found["month"]), int(day or 1))
                return str(whole) if day else f"{whole:%Y-%m}"
    return ""


def _with_month_numbers(text: str, languages: Sequence[str]) -> str:
    numbers = {name.lower(): f"{MONTH}{number} " for name, number in month_names(languages).items()}
    text = re.sub(r"(?<!\d)(1[0-2]|0?[1-9]) ?[月월]", rf" {MONTH}\1 ", text)
    text = re.sub(r"(?<!\d)(\d{4})([-/.])(1[0-2]|0?[1-9])\2(\d\d?)(?!\d)", rf"\1 {MONTH}\3 \4", text)
    return re.sub(r"([^\W\d_]{3,})\.?", lambda word: numbers.get(word[1].lower(), word[0]), text)


def is_recent(iso: str, recent: str) -> bool:
    """A source with no date passes, since the search itself was limited."""
    return not (recent and iso) or iso >= str(date.today() - timedelta(RECENT_DAYS[recent]))[: len(iso)]
