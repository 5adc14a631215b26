"""The text of Office's shapes, on slides and on sheets, and the order in which a person reads them."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from editor_agent.language import lowered, raised
from editor_agent.sources.readers.tables import as_markdown


@dataclass(frozen=True)
class Placed:
    text: str
    across: tuple[int, int]
    down: tuple[int, int]
    is_a_table: bool


def text_of(body: Any) -> str:
    """`body` is an element that holds paragraphs."""
    paragraphs = ("".join(map(_run, paragraph)) for paragraph in body.iter("{*}p"))
    return "\n".join(filter(None, paragraphs))


def _run(run: Any) -> str:
    if run.tag.endswith("}br"):
        return " "
    text, look = run.findtext("{*}t") or "", run.find("{*}rPr")
    if look is None:
        return text
    if look.get("strike", "noStrike") != "noStrike":
        return ""
    baseline = float(look.get("baseline", "0").rstrip("%"))
    if not baseline:
        return text
    return raised(text) if baseline > 0 else lowered(text)


def in_reading_order(shapes: list[Placed]) -> list[str]:
    """Boxes in rows and columns are a table, so a figure stays with its caption, be that below it or beside it. Other
    shapes are parted at the widest empty strip between them, and each side is put in order alike."""
    downward = sorted(shapes, key=lambda each: (each.down[0], each.across[0]))
    rightward = sorted(shapes, key=lambda each: each.across[0])
    level, upright = _gaps([each.down for each in downward]), _gaps([each.across for each in rightward])
    rows = [downward[start:end] for start, end in pairwise([0, *level, None])]
    is_a_grid = level and upright and all(len(row) == len(upright) + 1 for row in rows)
    if is_a_grid and not any(each.is_a_table for each in shapes):
        grid = [[each.text for each in sorted(row, key=lambda each: each.across)] for row in rows]
        return [as_markdown(grid) + "\n"]
    if not level and not upright:
        return [each.text for each in downward]
    is_level = max(level.values(), default=-1) >= max(upright.values(), default=-1)
    ordered, gaps = (downward, level) if is_level else (rightward, upright)
    cuts = [place for place, width in gaps.items() if width == max(gaps.values())]
    return [text for start, end in pairwise([0, *cuts, None]) for text in in_reading_order(ordered[start:end])]


def _gaps(spans: list[tuple[int, int]]) -> dict[int, int]:
    """The width of each gap, keyed by the number of spans before the gap."""
    gaps, reached = {}, spans[0][1] if spans else 0
    for place, (start, end) in enumerate(spans[1:], 1):
        if start >= reached:
            gaps[place] = start - reached
        reached = max(reached, end)
    return gaps
