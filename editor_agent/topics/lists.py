"""A topic list, table or feed becomes assignments, all validated before anything is spent."""

import re
import sys
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

from editor_agent.assignment import Assignment, assign, is_url
from editor_agent.errors import Outage, UsageError
from editor_agent.files import decode
from editor_agent.language import one_line
from editor_agent.limits import MAX_COLUMNS, MAX_LIST_BYTES, MAX_ROWS, MAX_SLUG_BYTES
from editor_agent.topics import feeds, tables
from editor_agent.topics.tables import Row, shown

_OTHER_FORMATS = (b"\xd0\xcf\x11\xe0", b"%PDF-", b"{\\rtf")  # .xls or .doc, PDF, and what TextEdit saves
_MARKUP = re.compile(
    r"\s*(?:<!--(?>.*?-->)\s*)*<(?:\?xml|!doctype|(?:rss|feed|rdf:rdf|html)\s*(?:>|\w+[=:]))", re.I | re.S
)
_COLOUR = re.compile(r"\x1b\[[\d;]*[mK]")  # from a command such as grep, piped in
_RULE = re.compile(r"[-=*_~—•\s]+|```\w*")
_BULLET = re.compile(r"(?:[-*+–—]\s+|[•·●○◦▪■\uf0b7]\s*|-(?=[^\x00-\x7f]))?(?:\[[ xX]\]\s+)?")
_NUMBER = re.compile(
    r"[(（]?(\d{1,5})([.．、)）]\s*)(?=\S)|(?:[①-⑳]|[一二三四五六七八九十]{1,3}、(?![一二三四五六七八九十]))\s*"
)
_INLINE = re.compile(r"\[([^\[\]]+)\]\((?:[^()\s]|\([^()\s]*\))+\)|\*\*([^*]+)\*\*|`([^`]+)`")
_YES, _NO = ("yes", "y", "true", "1", "x", "✓", "是"), ("no", "n", "false", "0", "否")
_WORD_COUNT = re.compile(r"(\d{1,9}|\d{1,3}[,.'’ ]\d{3})(?:[.,]00?)? ?(?:words|字)?", re.IGNORECASE)
_DAY_AND_TIME = re.compile(
    r"(?i)(?P<day>[^:]+?)(?:,? ?(?P<hour>\d\d?):(?P<minute>\d\d)(?::00)? ?(?:(?P<half>[ap])m)?)?"
)
_SEPARATOR = re.compile("[,，;；、\n]")
_PLAIN_OPTIONS = {"brief": "brief", "site": "site", "notsite": "not_site", "links": "link", "item": "item"}  # by column


def read_topics(place: str, defaults: Mapping[str, Any], notify: Callable[[str], None]) -> list[Assignment]:
    """The assignments in a file, in standard input (`-`) or in a feed. A row's cells override `defaults`."""
    assign("any topic", **defaults)  # so that no row is blamed for a wrong option
    # A private feed has its password or token in the address, and messages end up in logs.
    name = re.sub(r"(?<=//)[^/]*@|\?.*", "", place) if is_url(place) else {"-": "standard input"}.get(place, place)
    folder = Path() if place == "-" or is_url(place) else Path(place).parent

    def note(message: str) -> None:
        notify(f"{name}: {message}")

    try:
        rows = list(islice(_rows(place, note), MAX_ROWS + 1))
        if len(rows) > MAX_ROWS:
            raise UsageError(f"has over {MAX_ROWS:,} topics; split the list")
        return _once([(row.where, _assignment(row, defaults, folder)) for row in rows], note)
    except (UsageError, Outage) as error:
        raise type(error)(f"{name}: {error}") from error


def _rows(place: str, notify: Callable[[str], None]) -> Iterator[Row]:
    data, address = feeds.download(place) if is_url(place) else (_read(place), "")
    if len(data) > MAX_LIST_BYTES:
        raise UsageError(f"is larger than {MAX_LIST_BYTES // 10**6} MB, the limit for a topic list")
    suffix = Path(place).suffix.lower()
    if not is_url(place) and data.startswith(b"PK\x03\x04"):
        rows = tables.workbook_rows(data, notify)
    else:
        text = _COLOUR.sub("", decode(data)).lstrip("\ufeff")
        if is_url(place) or suffix in {".xml", ".rss", ".atom"} or _MARKUP.match(text):
            yield from feeds.headlines(text, address, notify)  # a feed may well be empty on a quiet day
            return
        if "\0" in text or data.startswith(_OTHER_FORMATS) or suffix in {".json", ".jsonl", ".yaml", ".yml"}:
            raise UsageError("is in a format that cannot be read; save it as plain text, .csv or .xlsx")
        if suffix in {".md", ".markdown"}:
            text = _without_markdown(text)
        lines = text.split("\n")  # not splitlines(), which also breaks where editors do not
        if text.strip() and (suffix in {".csv", ".tsv"} or _is_table(lines)):
            rows = tables.delimited_rows(lines, notify)
        else:
            rows = _listed(lines)
    first = next(rows, None)
    if first is None:
        raise UsageError("has no topics; write one on each line")
    yield first
    yield from rows


def _read(place: str) -> bytes:
    try:
        if place == "-":
            return sys.stdin.buffer.read(MAX_LIST_BYTES + 1)
        with Path(place).open("rb") as file:
            return file.read(MAX_LIST_BYTES + 1)
    except OSError as error:
        raise UsageError(f"cannot be read: {error.strerror}") from error


def _is_table(lines: list[str]) -> bool:
    """Topics may hold commas, so a list counts as a table only if it has a header."""
    bare = ["" if re.match(r"\s*(#(?![,;\t])|[-*+]\s)", line) else line for line in lines[: tables.HEADER_LINES]]
    fix = "if it is a topic, put '- ' before it; if it is a header, save the list as .csv with a column named topic"
    header = tables.find_header(bare)
    if not header:
        index = next((index for index, line in enumerate(bare) if line.strip()), 0)
        cells = re.split(r"[,;|](?! )", bare[index])[:MAX_COLUMNS]
        if len(cells) == 1 or not tables.columns_in(cells):
            return False
    else:
        index, delimiter = header
        first = not "".join(bare[:index]).strip()
        if not delimiter and first:
            return False  # a plain list under the word "Topics"
        if delimiter and (delimiter in "\t|" or len(tables.columns_in(bare[index].split(delimiter))) > 1):
            return True
        if delimiter and first and not re.search(r"[,;] |[，；]", bare[index]):  # not punctuated like prose
            return True
    raise UsageError(f"line {index + 1}: {shown(lines[index])} could be a topic or a table's header; {fix}")


def _without_markdown(text: str) -> str:
    """Without front matter, comments, underlined headings and inline marks. Each line keeps its number."""
    hidden = (
        r"\A---\n(?=\w+:)(?s:.*?)\n---$|<!--(?s:.*?)(?:-->|\Z)|(?:\A|(?<=\n\n))(?![-*+] |\d+\. ).+\n(?:=+|-{2,}) *$"
    )
    text = re.sub(hidden, lambda found: "\n" * found[0].count("\n"), text, flags=re.MULTILINE)
    return _INLINE.sub(lambda found: found[1] or found[2] or found[3], text)


def _listed(lines: list[str]) -> Iterator[Row]:
    """A topic a line, without its bullet or number."""
    written = (
        (number, line.strip())
        for number, line in enumerate(lines, 1)
        if line and (seen := one_line(line)) and not seen.startswith(("#", "＃")) and not _RULE.fullmatch(seen)
    )
    items = list(islice(written, MAX_ROWS + 2))  # enough to tell that there are too many
    if items and tables.column_of(items[0][1]) == "topic" and not items[0][1].startswith(("-", "*")):
        items = [(number, tables.unquoted(line)) for number, line in items[1:]]
    topics = _without_markers([line for _, line in items])
    for (number, _), topic in zip(items, topics, strict=True):
        if "\t" in topic:
            fix = "use a space, or add a header line that names the topic column"
            raise UsageError(f"line {number}: {shown(topic)} has a tab in it, as a table's row does; {fix}")
        yield Row(f"line {number}", {"topic": topic})


def _without_markers(topics: list[str]) -> Iterator[str]:
    """`3.5 inch disks` and `1973. A year` are whole topics, unless a neighbour shows that the list counts that way."""
    marks = [_NUMBER.match(topic) for topic in topics]
    counted = {(int(mark[1]), mark[2]) for mark in marks if mark and mark[1] and not _doubtful(mark)}
    for topic, mark in zip(topics, marks, strict=True):
        if mark and _doubtful(mark):
            number, style = int(mark[1]), mark[2]
            if counted.isdisjoint({(number - 1, style), (number + 1, style)}):
                mark = None
            else:
                counted.add((number, style))
        yield topic[mark.end() :] if mark else _BULLET.sub("", topic, count=1)


def _doubtful(mark: re.Match[str]) -> bool:
    runs_on = re.match(r"\d+[.．、][0-9a-z]", mark.string)  # 3.5, 5、6月, 163.com
    return bool(mark[1] and (len(mark[1]) > 3 or runs_on))


def _assignment(row: Row, defaults: Mapping[str, Any], folder: Path) -> Assignment:
    cells = row.cells
    if "topic" not in cells:
        raise UsageError(f"{row.where}: {shown(', '.join(cells.values()))} has no topic; add one or clear the row")
    options: dict[str, Any] = {name: _narrow(cells[name]) for name in ("lang", "recent") if name in cells}
    for column, option in _PLAIN_OPTIONS.items():
        if column in cells:
            options[option] = cells[column]
    if "page" in cells:  # a feed's item
        options["pages"] = [cells["page"]]
    try:
        if any("\ufffd" in cell for cell in cells.values()):
            raise UsageError("some characters are garbled; type them again and save the list as UTF-8")
        if "words" in cells:
            options["words"] = _word_count(cells["words"])
        if "quick" in cells:
            options["quick"] = _yes_or_no(cells["quick"])
        if "sources" in cells:
            options["sources"] = _sources(cells["sources"], folder)
        return assign(cells["topic"], **{**defaults, **options, "front": _front(cells)})
    except UsageError as error:
        raise UsageError(f"{row.where}, {shown(cells['topic'])}: {error}") from error
    except (OSError, RuntimeError, ValueError) as error:  # too long for a file name, or ~ and an unknown user
        fix = "give paths or addresses, with semicolons between them"
        raise UsageError(f"{row.where}: cannot open the sources {shown(cells.get('sources'))}; {fix}") from error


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


def _once(listed: list[tuple[str, Assignment]], notify: Callable[[str], None]) -> list[Assignment]:
    kept: dict[str, tuple[str, Assignment]] = {}
    slugs: dict[str, str] = {}
    for where, assignment in listed:
        earlier, first = kept.setdefault(assignment.slug, (where, assignment))
        if first is not assignment:
            if first.fingerprint != assignment.fingerprint:
                notify(f"{where} repeats {shown(first.topic)} with other options; those of {earlier} are used")
        elif (slug := assignment.front.get("slug")) and (owner := slugs.setdefault(slug.casefold(), where)) != where:
            raise UsageError(f"{where}: the slug {shown(slug)} is taken by {owner}; give each article its own")
    return [assignment for _, assignment in kept.values()]
