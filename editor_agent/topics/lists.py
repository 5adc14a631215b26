"""A topic list, table or feed becomes assignments, all validated before anything is spent."""

import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

from editor_agent.assignment import Assignment, assign, is_url
from editor_agent.calls.threads import start
from editor_agent.errors import EditorError, Outage, UsageError
from editor_agent.files import decode
from editor_agent.language import one_line
from editor_agent.limits import MAX_COLUMNS, MAX_FEEDS, MAX_LIST_BYTES, MAX_ROWS
from editor_agent.topics import feeds, tables
from editor_agent.topics.rows import assignment_of, options_of, without_secrets
from editor_agent.topics.tables import Row, shown

_OTHER_FORMATS = (b"\xd0\xcf\x11\xe0", b"%PDF-", b"{\\rtf")  # .xls or .doc, PDF, and what TextEdit saves
_MARKUP = re.compile(
    r"\s*(?:<!--(?>.*?-->)\s*)*<(?:\?xml|!doctype|(?:rss|feed|rdf:rdf|html)\s*(?:>|\w+[=:]))", re.I | re.S
)
_ADDRESS = re.compile(r"(?i)https?://\S+")
_COLOUR = re.compile(r"\x1b\[[\d;]*[mK]")  # from a command such as grep, piped in
_RULE = re.compile(r"[-=*_~—•\s]+|```\w*")
_BULLET = re.compile(r"(?:[-*+–—]\s+|[•·●○◦▪■\uf0b7]\s*|-(?=[^\x00-\x7f]))?(?:\[[ xX]\]\s+)?")
_NUMBER = re.compile(
    r"[(（]?(\d{1,5})([.．、)）]\s*)(?=\S)|(?:[①-⑳]|[一二三四五六七八九十]{1,3}、(?![一二三四五六七八九十]))\s*"
)
_INLINE = re.compile(r"\[([^\[\]]+)\]\((?:[^()\s]|\([^()\s]*\))+\)|\*\*([^*]+)\*\*|`([^`]+)`")


@dataclass(frozen=True)
class _List:
    rows: list[tuple[str, Assignment]]  # each with where it stands
    is_a_feed: bool


def read_topics(
    places: str | Sequence[str],
    defaults: Mapping[str, Any],
    notify: Callable[[str], None],
    warn: Callable[[str], None] | None = None,
) -> list[Assignment]:
    """The assignments in files, in standard input (`-`) or in feeds. A row's cells override `defaults`, and a row that
    is only an address is a feed. Of several feeds, one that is down is named to `warn`, and the others go on."""
    assign("any topic", **defaults)  # so that no row is blamed for a wrong option
    given = list(dict.fromkeys([places] if isinstance(places, str) else places))
    lists, wanted = [], {place: defaults for place in given if is_url(place)}
    for place in (place for place in given if not is_url(place)):
        found, named_feeds = _read_list(place, defaults, notify)
        lists += [found] if found.rows or not named_feeds else []
        wanted |= named_feeds
    if len(wanted) > MAX_FEEDS:
        raise UsageError(f"there are {len(wanted)} feeds, and the limit is {MAX_FEEDS}")
    readings = [start("pages", _read_list, address, options, notify) for address, options in wanted.items()]
    failures: list[EditorError] = []
    for reading in readings:
        try:
            lists.append(reading.result()[0])
        except (UsageError, Outage) as error:
            failures.append(error)
    if failures and not lists:
        raise failures[0] if len(failures) == 1 else Outage("; ".join(map(str, failures)))
    for failure in failures:
        (warn or notify)(str(failure))
    in_turns = zip_longest(*(each.rows for each in lists if each.is_a_feed))  # so that no feed crowds out the others
    rows = [row for each in lists if not each.is_a_feed for row in each.rows]
    rows += [row for turn in in_turns for row in turn if row]
    if len(rows) > MAX_ROWS:
        raise UsageError(f"the lists have over {MAX_ROWS:,} topics together; give fewer at a time")
    return [assignment for _, assignment in _once(rows, notify)]


def _read_list(
    place: str, defaults: Mapping[str, Any], notify: Callable[[str], None]
) -> tuple[_List, dict[str, dict[str, Any]]]:
    """The list, and the feeds that it names, each with its row's options. A feed's own headline names no feed."""
    name = without_secrets(place)
    folder = Path() if place == "-" or is_url(place) else Path(place).parent

    def note(message: str) -> None:
        notify(f"{name}: {message}")

    try:
        rows = list(islice(_rows(place, note), MAX_ROWS + 1))
        if len(rows) > MAX_ROWS:
            raise UsageError(f"has over {MAX_ROWS:,} topics; split the list")
        is_a_feed = all(row.where.startswith("item ") for row in rows)
        addresses = [] if is_a_feed else [row for row in rows if _ADDRESS.fullmatch(row.cells.get("topic", ""))]
        named = {row.cells["topic"]: options_of(row, defaults, folder) for row in addresses}
        topics = [row for row in rows if row.cells.get("topic") not in named]
        listed = [(row.where, assignment_of(row, defaults, folder)) for row in topics]
        once = [(f"{name}, {where}", assignment) for where, assignment in _once(listed, note)]
    except (UsageError, Outage) as error:
        raise type(error)(f"{name}: {error}") from error
    return _List(once, is_a_feed), named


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
        is_no_path = isinstance(error, FileNotFoundError) and not Path(place).suffix and Path(place).name == place
        hint = "; `batch` takes files or feeds of topics, and `write` takes one topic" if is_no_path else ""
        raise UsageError(f"cannot be read: {error.strerror}{hint}") from error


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


def _once(listed: list[tuple[str, Assignment]], notify: Callable[[str], None]) -> list[tuple[str, Assignment]]:
    kept: dict[str, tuple[str, Assignment]] = {}
    slugs: dict[str, str] = {}
    for where, assignment in listed:
        earlier, first = kept.setdefault(assignment.slug, (where, assignment))
        if first is not assignment:
            if first.fingerprint != assignment.fingerprint:
                notify(f"{where} repeats {shown(first.topic)} with other options; those of {earlier} are used")
        elif (slug := assignment.front.get("slug")) and (owner := slugs.setdefault(slug.casefold(), where)) != where:
            raise UsageError(f"{where}: the slug {shown(slug)} is taken by {owner}; give each article its own")
    return list(kept.values())
