"""A PDF has no tables, only words that line up."""

from itertools import pairwise
from statistics import median

from editor_agent.sources.readers.pdf_lines import Cell, Line
from editor_agent.sources.readers.tables import NOT_READ, as_markdown, is_figure

Span = tuple[float, float]

_PROSE = 30  # characters; two columns of cells longer than this are prose, not a table


def read_table(lines: list[Line]) -> tuple[str, bool]:
    """The table, and whether all its rows lined up. A row that does not gives no figure."""
    lengths = sorted(len(cell.text) for line in lines for cell in line.cells)
    most = max(len(line.cells) for line in lines)
    if most == 2 and lengths[len(lengths) // 4] > _PROSE:
        middle = min(line.cells[1].left for line in lines if len(line.cells) == 2) - 1
        cells = [cell for line in lines for cell in line.cells]
        return " ".join(cell.text for cell in sorted(cells, key=lambda cell: cell.left > middle)), True

    lines = sorted(lines, key=lambda line: (line.page, -line.bottom))  # figures may stand between a label's lines
    columns = _columns(lines, most)
    grid, lined_up = [], True
    for line in lines:
        row = _placed(line.cells, columns)
        if row is None:
            label = "" if any(sign.isdigit() for sign in line.cells[0].text) else line.cells[0].text
            row, lined_up = [label, *[NOT_READ] * (len(columns) - 1)], False
        grid.append(row)
    return as_markdown(_unwrapped(grid, lines)), lined_up


def _unwrapped(grid: list[list[str]], lines: list[Line]) -> list[list[str]]:
    """The lines of a label that was too long for its cell stand closer together than one row to another."""
    steps = [abs(upper.bottom - lower.bottom) for upper, lower in pairwise(lines)]
    joined = grid[:1]
    between_rows = [step for step, rows in zip(steps, pairwise(grid), strict=True) if all(any(r[1:]) for r in rows)]
    for row, step in zip(grid[1:], steps, strict=True):
        above = joined[-1]
        if above[0] and step < 0.85 * median(between_rows or steps) and not (any(above[1:]) and any(row[1:])):
            joined[-1] = [f"{above[0]} {row[0]}".strip(), *(row[1:] if any(row[1:]) else above[1:])]
        else:
            joined.append(row)
    return joined


def _columns(lines: list[Line], most: int) -> list[Span]:
    """The columns' spans, from the fullest rows. The heading may lack the first cell, and each row another cell."""
    full = [line.cells for line in lines if len(line.cells) == most]
    spans = sorted((cell.left, cell.right) for cells in full for cell in cells)
    columns = _merged(spans)
    heading = next(line.cells for line in lines if len(line.cells) >= min(most, 2))
    is_askew = any(not any(_overlap(cell, column) for cell in heading) for column in columns[1:])
    if len(columns) < most or (is_askew and len(heading) == most):  # go by the cells' order, not their positions
        return [(min(row[i].left for row in full), max(row[i].right for row in full)) for i in range(most)]
    beside = [cell for line in lines for cell in line.cells if not any(_overlap(cell, each) for each in columns)]
    headed = [cell for cell in beside if cell.right < columns[0][0] or _heads_its_own(cell, heading, columns)]
    return _merged(sorted(columns + [(cell.left, cell.right) for cell in headed]))


def _heads_its_own(cell: Cell, heading: list[Cell], columns: list[Span]) -> bool:
    """Whether a heading cell has a column of its own. Between two columns without headings, it heads both."""
    before = sum(column[1] <= cell.left for column in columns)
    beside = columns[max(0, before - 1) : before + 1]
    is_shared = len(beside) == 2 and not any(_overlap(other, column) for other in heading for column in beside)
    return cell in heading and not is_shared


def _merged(spans: list[Span]) -> list[Span]:
    merged = [spans[0]]
    for left, right in spans[1:]:
        if left <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(right, merged[-1][1])
        else:
            merged.append((left, right))
    return merged


def _overlap(cell: Cell, column: Span) -> bool:
    return cell.left < column[1] and cell.right > column[0]


def _placed(cells: list[Cell], columns: list[Span]) -> list[str] | None:
    if len(cells) == len(columns):
        return [cell.text for cell in cells]
    if len(cells) == len(columns) - 1 and cells[0].left > columns[0][1]:  # only the label is missing
        return ["", *(cell.text for cell in cells)]
    row = [""] * len(columns)
    for cell in cells:
        under = [place for place, column in enumerate(columns) if _overlap(cell, column)]
        if is_figure(cell.text) and (len(under) != 1 or row[under[0]]):
            return None
        if not under:  # a heading that stands centred between two columns covers both
            before = sum(column[1] <= cell.left for column in columns)
            under = [place for place in (before - 1, before) if 0 <= place < len(columns)]
        for place in under if cell is not cells[0] or under[0] else under[:1]:
            if place and row[place]:
                return None
            row[place] = f"{row[place]} {cell.text}".strip()
    return row
