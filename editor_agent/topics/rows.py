"""A row's cells as the options of an assignment, however a person has typed them."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from editor_agent.assignment import Assignment, assign, is_url
from editor_agent.errors import UsageError
from editor_agent.language import one_line
from editor_agent.limits import MAX_SLUG_BYTES
from editor_agent.topics.tables import Row, shown

_YES, _NO = ("yes", "y", "true", "1", "x", "✓", "是"), ("no", "n", "false", "0", "否")
_WORD_COUNT = re.compile(r"(\d{1,9}|\d{1,3}[,.'’ ]\d{3})(?:[.,]00?)? ?(?:words|字)?", re.IGNORECASE)
_DAY_AND_TIME = re.compile(
    r"(?i)(?P<day>[^:]+?)(?:,? ?(?P<hour>\d\d?):(?P<minute>\d\d)(?::00)? ?(?:(?P<half>[ap])m)?)?"
)
_SEPARATOR = re.compile("[,，;；、\n]")
_PLAIN_OPTIONS = {"brief": "brief", "site": "site", "notsite": "not_site", "links": "link", "item": "item"}  # by column


def without_secrets(place: str) -> str:
    """A private feed has its password or token in the address, and messages end up in logs."""
    return re.sub(r"(?<=//)[^/]*@|\?.*", "", place) if is_url(place) else {"-": "standard input"}.get(place, place)


def assignment_of(row: Row, defaults: Mapping[str, Any], folder: Path) -> Assignment:
    if "topic" not in row.cells:
        raise UsageError(f"{row.where}: {shown(', '.join(row.cells.values()))} has no topic; add one or clear the row")
    options = options_of(row, defaults, folder)
    with _blamed_on(row):
        options["front"] = _front(row.cells)
        return assign(row.cells["topic"], **options)


def options_of(row: Row, defaults: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    cells = row.cells
    options: dict[str, Any] = {name: _narrow(cells[name]) for name in ("lang", "recent") if name in cells}
    for column, option in _PLAIN_OPTIONS.items():
        if column in cells:
            options[option] = cells[column]
    if "page" in cells:  # a feed's item
        options |= {"pages": [cells["page"]], "published": cells.get("published", "")}
    with _blamed_on(row):
        if any("\ufffd" in cell for cell in cells.values()):
            raise UsageError("some characters are garbled; type them again and save the list as UTF-8")
        if "words" in cells:
            options["words"] = _word_count(cells["words"])
        if "quick" in cells:
            options["quick"] = _yes_or_no(cells["quick"])
        if "sources" in cells:
            options["sources"] = _sources(cells["sources"], folder)
    return {**defaults, **options}


@contextmanager
def _blamed_on(row: Row) -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise UsageError(f"{row.where}, {shown(without_secrets(row.cells['topic']))}: {error}") from error
    except (OSError, RuntimeError, ValueError) as error:  # too long for a file name, or ~ and an unknown user
        fix = "give paths or addresses, with semicolons between them"
        raise UsageError(f"{row.where}: cannot open the sources {shown(row.cells.get('sources'))}; {fix}") from error


def _narrow(cell: str) -> str:
    """A Chinese keyboard types full-width letters and digits."""
    return one_line(unicodedata.normalize("NFKC", cell))


def _word_count(cell: str) -> int:
    """`1.200` is read as 1200, since no article has 1.2 words."""
    if re.fullmatch(r"\d[.,]\d+E\+0\d", cell):  # a cell in scientific format
        return round(float(cell.replace(",", ".")))
    found = _WORD_COUNT.fullmatch(_narrow(cell))
    if not found:
        raise UsageError(f"words must be one whole number, such as 1200, not {shown(cell)}")
    return int(re.sub(r"\D", "", found[1]))


def _yes_or_no(cell: str) -> bool:
    word = _narrow(cell).casefold()
    if word not in _YES + _NO:
        raise UsageError(f"quick must be yes or no, not {shown(cell)}")
    return word in _YES


def _sources(cell: str, folder: Path) -> list[str]:
    places = []
    for part in _split(cell, r"[\n;；]|[,，、\s](?=https?://)"):
        if is_url(part):  # a comma inside an address is part of it
            places += _split(part, r",(?:\s|$)|[，、]")
        else:
            whole = len(part.encode()) < 255 and (folder / Path(part).expanduser()).exists()
            places += [part] if whole else _split(part, _SEPARATOR)
    if not places:
        raise UsageError(f"the sources {shown(cell)} name no place; give a path or an address, or clear the cell")
    return [place if is_url(place) else str(folder / Path(place).expanduser()) for place in places]


def _split(cell: str, separator: str | re.Pattern[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, re.split(separator, cell)))))


def _front(cells: Mapping[str, str]) -> dict[str, Any]:
    front: dict[str, Any] = {}
    for name in ("title", "slug", "tags", "categories", "author"):
        if name in cells and name in ("tags", "categories"):
            front[name] = list(filter(None, map(one_line, _split(cells[name], _SEPARATOR))))
        elif name in cells:
            front[name] = one_line(cells[name])
    if "publishat" in cells:
        front["date"] = _moment(cells["publishat"])
    if (slug := front.get("slug")) and not _is_safe(slug):
        fix = f"use letters, digits and hyphens, up to {MAX_SLUG_BYTES} bytes, as in my-first-post"
        raise UsageError(f"the slug {shown(slug)} cannot name a folder on every system; {fix}")
    return {name: value for name, value in front.items() if value}


def _moment(cell: str) -> str:
    """05/06/2027 is refused, since nobody can tell its day from its month."""
    text = _narrow(cell)
    if not re.match(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]*(Z|[+-]|$)", text) and (
        found := _DAY_AND_TIME.fullmatch(text)
    ):
        hour = int(found["hour"] or 0)
        if found["half"]:
            hour = hour % 12 + (12 if found["half"] in "pP" else 0)
        text = f"{_day(found['day'])}T{hour:02}:{found['minute'] or '00'}"
    try:
        return datetime.fromisoformat(text).isoformat()
    except ValueError:
        raise UsageError(f"publish_at must be like 2027-05-31 or 2027-05-31 09:00, not {shown(cell)}") from None


def _day(text: str) -> str:
    """The day in ISO form, or an empty string if the text gives no certain day."""
    if found := re.fullmatch(r"(\d{4})[-/.] ?(\d\d?)[-/.] ?(\d\d?)", text):
        return f"{found[1]}-{found[2]:0>2}-{found[3]:0>2}"
    if found := re.fullmatch(r"(\d\d?)/(\d\d?)/(\d{4})", text):
        month, day = sorted([int(found[1]), int(found[2])])
        return f"{found[3]}-{month:02}-{day:02}" if day > 12 or day == month else ""
    from editor_agent.sources.dates import written_date

    return "" if re.search(r"(?i)\d ?[ap]m\b|[点時时]", text) else written_date(text)


def _is_safe(slug: str) -> bool:
    device = re.match(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", slug, re.IGNORECASE)  # on Windows
    return len(slug.encode()) <= MAX_SLUG_BYTES and not device and bool(re.fullmatch(r"\w([\w.-]*\w)?", slug))
