"""The separate tables on one sheet."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from editor_agent.sources.readers.tables import is_figure, is_quantity

Grid = list[list[str]]

_ENOUGH = 200  # rows, to tell a table's shape


@dataclass(frozen=True)
class Area:
    rows: list[int]
    columns: range


def tables_in(rows: Grid) -> list[Grid]:
    width = max(map(len, rows), default=0)
    rows = [[cell.strip() for cell in row] + [""] * (width - len(row)) for row in rows]
    return [[rows[row][area.columns.start : area.columns.stop] for row in area.rows] for area in areas_in(rows)]


def areas_in(rows: Grid) -> list[Area]:
    """Where the sheet's tables are, from the top down and from left to right. All rows must have one length."""
    areas = []
    for band in _stacked(rows):
        parts = _side_by_side([rows[place] for place in band])
        if len(parts) == 1:
            areas.append(Area(band, parts[0]))
            continue
        for part in parts:
            for inner in areas_in([rows[place][part.start : part.stop] for place in band]):
                areas.append(Area([band[row] for row in inner.rows], part[inner.columns.start : inner.columns.stop]))
    return areas


def _stacked(rows: Grid) -> list[list[int]]:
    """The places of each table's rows. An empty row parts two tables, unless figures go on after it."""
    tables: list[list[int]] = []
    for block in _blocks(rows):
        latest = [rows[place] for place in tables[-1][-_ENOUGH:]] if tables else []
        if latest and _goes_on(latest, [rows[place] for place in block[:2]]):
            tables[-1] += block
        else:
            tables.append(block)
    return tables


def _blocks(rows: Grid) -> Iterator[list[int]]:
    """A block ends at an empty row, or where a new title, headings and figures come straight after other figures."""
    block: list[int] = []
    for place, row in enumerate(rows):
        if block and (not any(row) or _is_a_new_title(rows, place)):
            yield block
            block = []
        if any(row):
            block.append(place)
    if block:
        yield block


def _is_a_new_title(rows: Grid, place: int) -> bool:
    if place >= len(rows) - 2 or len(set(rows[place]) - {""}) != 1:
        return False
    above, headings, below = rows[place - 1], list(filter(None, rows[place + 1])), rows[place + 2]
    are_headings = len(set(headings)) == len(headings) > 1 and not any(map(is_quantity, headings))
    return are_headings and any(map(is_figure, above)) and any(map(is_figure, below))


def _goes_on(table: Grid, block: Grid) -> bool:
    """A block continues the table if it opens with figures, with a value that its column has had twice, or with a
    group's name and then the same columns."""
    if any(map(is_figure, block[0])):
        return True
    if sum(map(bool, block[0])) > 1:
        return any(cell and sum(row[column] == cell for row in table) > 1 for column, cell in enumerate(block[0]))
    if len(block) < 2 or sum(map(is_figure, block[1])) < 2:
        return False
    return any(list(map(bool, block[1])) == list(map(bool, row)) for row in table[-2:])


def _side_by_side(rows: Grid) -> list[range]:
    """The columns of each table. An empty column parts two, unless what follows it needs the labels on its left."""
    body = [row for row in rows if len(set(row) - {""}) > 1 or sum(map(bool, row)) == 1]  # a merged title spans both
    is_used = [any(row[column] for row in body) for column in range(len(rows[0]))]
    blocks = [list(columns) for used, columns in groupby(range(len(is_used)), is_used.__getitem__) if used]
    starts = [0]
    for block in blocks[1:]:
        left = [row[starts[-1] : block[0]] for row in body[:_ENOUGH]]
        is_a_box = len(body) > _ENOUGH and not any(any(row[block[0] : block[-1] + 1]) for row in body[len(body) // 2 :])
        if is_a_box or _stands_alone([row[block[0] : block[-1] + 1] for row in body[:_ENOUGH]], left):
            starts.append(block[0])
    return [range(start, end) for start, end in zip(starts, [*starts[1:], len(is_used)], strict=True)]


def _stands_alone(block: Grid, left: Grid) -> bool:
    """A block is a table of its own if it has its own labels, or figures in rows that are empty on the left."""
    with_figures = [place for place, row in enumerate(block) if any(map(is_quantity, row))]
    labelled = [place for place in with_figures if block[place][0] and not is_quantity(block[place][0])]
    beside_nothing = [place for place in with_figures if not any(left[place])]
    is_headed_alike = bool(block[0][0]) and block[0][0] == next(filter(None, left[0]), "")
    return len(labelled) > len(with_figures) / 2 or len(beside_nothing) > 1 or is_headed_alike
