"""The separate tables on one sheet."""

import re
from collections.abc import Iterator
from itertools import groupby

from editor_agent.sources.readers.tables import is_figure

Grid = list[list[str]]


def tables_in(rows: Grid) -> list[Grid]:
    """The sheet's tables, from the top down and from left to right."""
    width = max(map(len, rows), default=0)
    rows = [[cell.strip() for cell in row] + [""] * (width - len(row)) for row in rows]
    tables = []
    for band in _stacked(rows):
        parts = _side_by_side(band)
        tables += [table for part in parts for table in tables_in(part)] if len(parts) > 1 else parts
    return tables


def _stacked(rows: Grid) -> list[Grid]:
    """An empty row parts two tables, unless figures go on after it."""
    tables: list[Grid] = []
    for filled, group in groupby(_parted_at_titles(rows), any):
        block = list(group)
        if filled and tables and _goes_on(tables[-1], block):
            tables[-1] += block
        elif filled:
            tables.append(block)
    return tables


def _parted_at_titles(rows: Grid) -> Iterator[list[str]]:
    """Insert an empty row where a new title, headings and figures come straight after other figures."""
    for place, row in enumerate(rows):
        if 0 < place < len(rows) - 2 and len(set(row) - {""}) == 1:
            above, headings, below = rows[place - 1], list(filter(None, rows[place + 1])), rows[place + 2]
            are_headings = len(set(headings)) == len(headings) > 1 and not any(map(_is_a_quantity, headings))
            if are_headings and any(map(is_figure, above)) and any(map(is_figure, below)):
                yield []
        yield row


def _goes_on(table: Grid, block: Grid) -> bool:
    """A block continues the table if it opens with figures, or with a group's name and then the same columns."""
    if any(map(is_figure, block[0])):
        return True
    if len(block) < 2 or sum(map(bool, block[0])) > 1 or sum(map(is_figure, block[1])) < 2:
        return False
    return list(map(bool, block[1])) == list(map(bool, table[-1]))


def _side_by_side(rows: Grid) -> list[Grid]:
    """An empty column parts two tables, unless what follows it needs the labels on its left."""
    body = [row for row in rows if len(set(row) - {""}) > 1 or sum(map(bool, row)) == 1]  # a merged title spans both
    is_used = [any(row[column] for row in body) for column in range(len(rows[0]))]
    blocks = [list(columns) for used, columns in groupby(range(len(is_used)), is_used.__getitem__) if used]
    starts = [0]
    for block in blocks[1:]:
        left = [row[starts[-1] : block[0]] for row in body]
        if _stands_alone([row[block[0] : block[-1] + 1] for row in body], left):
            starts.append(block[0])
    return [[row[start:end] for row in rows] for start, end in zip(starts, [*starts[1:], None], strict=True)]


def _stands_alone(block: Grid, left: Grid) -> bool:
    """A block is a table of its own if it has its own labels, or figures in rows that are empty on the left."""
    with_figures = [place for place, row in enumerate(block) if any(map(_is_a_quantity, row))]
    labelled = [place for place in with_figures if block[place][0] and not _is_a_quantity(block[place][0])]
    beside_nothing = [place for place in with_figures if not any(left[place])]
    is_headed_alike = bool(block[0][0]) and block[0][0] == next(filter(None, left[0]), "")
    return len(labelled) > len(with_figures) / 2 or len(beside_nothing) > 1 or is_headed_alike


def _is_a_quantity(cell: str) -> bool:
    """A figure, even with a short unit, as 640K."""
    return is_figure(re.sub(r"(?<=\d) ?[^\W\d年月日]{1,2}$", "", cell))
