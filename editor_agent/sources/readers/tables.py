"""A grid of cells as a Markdown table in which each figure stands under its whole heading."""

import re
from itertools import pairwise, takewhile

from editor_agent.language import one_line
from editor_agent.limits import MAX_COLUMNS

NOT_READ = "(not read)"  # stands in a cell

_FIGURE = re.compile(r"[^\w\s]{0,2} ?\d[\d,. ]*[^\w\s]{0,2}[⁰-⁹¹²³]*")
_UNIT = re.compile(r"^[A-Z]{3} |(?<=\d) ?[^\W\d年月日]{1,2}$")
_YEAR = re.compile(r"(19|20)\d\d([-–/]\d\d(\d\d)?)?")


def is_figure(cell: str) -> bool:
    return bool(_FIGURE.fullmatch(cell)) and not _YEAR.fullmatch(cell)


def is_quantity(cell: str) -> bool:
    """A figure, even with a currency's code or a short unit, as USD 20 or 640K."""
    return is_figure(_UNIT.sub("", cell))


def is_amount(cell: str) -> bool:
    """A quantity, even one that could be a year."""
    return bool(_FIGURE.fullmatch(_UNIT.sub("", cell)))


def as_markdown(grid: list[list[str]], header_rows: int = 0) -> str:
    """A merged cell stands in every place that it covers. `header_rows` is 0 where the source does not mark them."""
    width = min(MAX_COLUMNS, max(map(len, grid), default=0))
    rows = [[one_line(cell).replace("|", "\\|") for cell in [*row, *[""] * width][:width]] for row in grid]
    used = [column for column in range(width) if any(row[column] for row in rows)]
    rows = [[row[column] for column in used] for row in rows if any(row)]
    titles, rows, header_rows = _without_titles(rows, header_rows)
    notes: list[str] = []
    while rows and _is_banner(rows[-1]) and not any(map(is_figure, rows[-1])):
        notes.insert(0, next(filter(None, rows.pop())))
    if not rows:
        return "\n".join(titles + notes)
    header, count = _header(rows, header_rows)
    lines = [_line(header), _line(["---"] * len(header))]
    group = ""
    for row in rows[count:]:
        if _is_banner(row) and row[0] and not is_figure(row[0]) and len(row) > 2:
            group = row[0]  # it heads the rows under it, which may end up in another passage
            lines.append(_line([group, *[""] * (len(row) - 1)]))
        elif row not in rows[:count]:  # the heading comes again on each page
            is_headed = group and row[0]
            lines.append(_line([under(row[0], group) if is_headed else row[0], *row[1:]]))
    return "\n".join([*titles, *lines, *notes])


def head_of(rows: list[list[str]]) -> tuple[list[str], list[str], int]:
    """From a table's first rows: its titles, each column's whole heading, and how many rows those take up."""
    titles, rest, _ = _without_titles(rows, 0) if len(rows[0]) > 1 else ([], rows, 0)
    header, count = _header(rest, 0) if rest else ([], 0)
    return titles, header, len(titles) + count


def _without_titles(rows: list[list[str]], header_rows: int) -> tuple[list[str], list[list[str]], int]:
    titles = []
    while rows and (_is_banner(rows[0]) or (header_rows <= 0 and _is_a_preamble(rows))):
        titles.append(" ".join(dict.fromkeys(filter(None, rows[0]))))
        rows, header_rows = rows[1:], header_rows - 1
    return titles, rows, header_rows


def _header(rows: list[list[str]], header_rows: int) -> tuple[list[str], int]:
    are_periods = len(rows[0]) > 3 and rows[0][1:4] == ["1", "2", "3"]
    if header_rows <= 0 and len(rows) > 1 and any(map(is_figure, rows[0][1:])) and not are_periods:
        # Its heading is elsewhere, or nowhere.
        return [""] * len(rows[0]), 0
    count = min(max(header_rows, _count_header_rows(rows)), max(1, len(rows) - 1))
    return [" ".join(dict.fromkeys(filter(None, column))) for column in zip(*_spread(rows[:count]), strict=True)], count


def under(label: str, group: str) -> str:
    """Says "after", not "in": the layout does not show whether the label still belongs to the group."""
    return f"{label} (after “{group}”)"


def _line(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _is_banner(row: list[str]) -> bool:
    """A row with one thing to say, such as a title or a unit."""
    filled = [cell for cell in row if cell]
    if len(set(filled)) != 1 or is_figure(filled[0]):
        return False
    return len(filled) in (1, len(row)) and (bool(row[0]) or len(row) > 2)


def _is_a_preamble(rows: list[list[str]]) -> bool:
    """Whether the first row stands above the headings. It is emptier than they are, and either holds notes such as
    "Unit: …", or has a title under it, or has words only at its two ends, as a printed page's head has."""
    first, below = rows[0], list(takewhile(lambda row: not any(map(is_figure, row)), rows[1:8]))
    filled = len(set(first) - {""})
    if not first[0] or not any(filled < len(set(row) - {""}) for row in below):
        return False
    stands_apart = _is_banner(below[0]) or not any(first[1:-1])
    is_fuller_below = filled < len(set(below[0]) - {""})
    return (stands_apart and 2 * filled <= len(first)) or (is_fuller_below and bool(re.search(r"\D[:：]", first[0])))


def _count_header_rows(rows: list[list[str]]) -> int:
    """A row belongs to the heading if it has no figure, and tells apart columns that the row above leaves alike."""
    count = 1
    while count < min(3, len(rows)):
        above, row = rows[count - 1], rows[count]
        is_split = any(left == right or (left and not right) for left, right in pairwise(above))
        has_own_label = row[0] not in ("", above[0]) and above[0] != ""
        stands_over_figures = is_split and any(map(is_figure, [*rows[count + 1 :], []][0]))
        own = [cell for cell, over in zip(row, above, strict=True) if cell not in ("", over)]
        is_data = any(map(is_figure, row)) or (sum(map(is_amount, own)) == 1 and len(own) > 1)  # years come in runs
        if is_data or (has_own_label and not (stands_over_figures and all(row))):
            break
        if not (is_split or row[0] == ""):
            break
        count += 1
    return count


def _spread(header: list[list[str]]) -> list[list[str]]:
    """In all rows but the last, a heading also stands over the empty cells to its right. Not so in a row with
    merged cells, which shows how far each of its headings reaches."""
    spread = [list(row) for row in header]
    for row, below in pairwise(spread):
        has_merged_cells = any(left and left == right for left, right in pairwise(row))
        for column in range(2, 0 if has_merged_cells else len(row)):
            if not row[column] and below[column] and below[column - 1]:
                row[column] = row[column - 1]
    return spread
