"""The cover's ornament."""

import math
import random
from functools import lru_cache

from PIL import Image, ImageDraw

from editor_agent.render.cover.palettes import Palette

_MOTIFS = (
    ("quarter", "half", "disc", "leaf"),
    ("arcs", "quarter", "ring", "half"),
    ("leaf", "petals", "quarter", "disc"),
    ("wedge", "stripes", "disc", "diamond"),
    ("half", "bowls", "ring", "stripes"),
    ("star", "quarter", "dots", "arcs"),
)


def lay_mosaic(card: Image.Image, columns: int, rows: int, palette: Palette, chance: random.Random) -> None:
    """Square tiles against the right edge. Where there is room one is twice the size, to give the eye a centre."""
    side = card.height / rows
    motifs = chance.choice(_MOTIFS)
    tiles = [(column, row, 1) for row in range(rows) for column in range(columns)]
    if columns > 1:
        top = chance.choice((0, rows - 2))
        tiles = [(0, top, 2), *(tile for tile in tiles if tile[0] > 1 or not top <= tile[1] < top + 2)]
    grounds: dict[tuple[int, int], int] = {}
    first = chance.randrange(len(motifs))
    for index, (column, row, span) in enumerate(tiles):
        beside = [grounds.get((column + x, row + y)) for x, y in ((-1, 0), (0, -1), (0, 1))]
        ground = chance.choice([tone for tone in range(4) if tone not in beside])
        grounds |= {(column + x, row + y): ground for x in range(span) for y in range(span)}
        figure = (ground + 2) % 4  # two steps apart in lightness, so the shape always stands out
        left, upper = card.width - round((column + span) * side), round(row * side)
        box = (left, upper, card.width - round(column * side), round((row + span) * side))
        shape = _shape(motifs[(first + index) % len(motifs)], math.ceil(span * side)).rotate(90 * chance.randrange(4))
        card.paste(palette.tones[ground], box)
        card.paste(palette.tones[figure], box, shape.crop((0, 0, box[2] - left, box[3] - upper)))


@lru_cache(maxsize=64)
def _shape(motif: str, pixels: int) -> Image.Image:
    """A tile's figure as a mask, drawn large and scaled down because Pillow's edges are jagged."""
    side = 3 * pixels
    mask = Image.new("L", (side, side))
    draw = ImageDraw.Draw(mask)

    def disc(x: float, y: float, radius: float, fill: int = 255) -> None:
        draw.circle((x * side, y * side), radius * side, fill)

    def polygon(*corners: tuple[float, float]) -> None:
        draw.polygon([(x * side, y * side) for x, y in corners], 255)

    def leaf(origin: float, x: float, y: float) -> None:
        """Two quarter circles, from a point on the diagonal to (x, y)."""
        arc = [(math.sin(step * math.pi / 96), 1 - math.cos(step * math.pi / 96)) for step in range(49)]
        outline = arc + [(b, a) for a, b in reversed(arc)]
        polygon(*((origin + a * (x - origin), origin + b * (y - origin)) for a, b in outline))

    corners = ((0, 0), (1, 0), (1, 1), (0, 1))
    match motif:
        case "quarter":
            disc(0, 0, 1)
        case "half":
            disc(0.5, 0, 0.5)
            disc(0.5, 0.75, 0.14)
        case "bowls":
            disc(0.5, 0, 0.5)
            draw.pieslice((0, 0, side, side), 0, 180, 255)
        case "disc":
            disc(0.5, 0.5, 0.36)
        case "ring":
            for step in range(5):
                disc(0.5, 0.5, 0.42 - 0.08 * step, 255 * (1 - step % 2))
        case "arcs":
            for step in range(7):
                disc(0, 0, 1 - step / 7, 255 * (1 - step % 2))
        case "leaf":
            leaf(0, 1, 1)
        case "petals":
            for corner in corners:
                leaf(0.5, *corner)
        case "star":
            mask.paste(255, (0, 0, side, side))
            for corner in corners:
                disc(*corner, 0.5, 0)
        case "dots":
            for index in range(9):
                disc(0.24 + 0.26 * (index % 3), 0.24 + 0.26 * (index // 3), 0.07)
        case "wedge":
            polygon((0, 0), (1, 0), (0, 1))
        case "diamond":
            polygon((0.5, 0), (1, 0.5), (0.5, 1), (0, 0.5))
        case "stripes":
            for step in range(0, 16, 2):
                polygon((step / 6, 0), ((step + 1) / 6, 0), (0, (step + 1) / 6), (0, step / 6))
    return mask.reduce(3)
