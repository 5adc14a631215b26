"""The covers' colours."""

import math
import random
from dataclasses import dataclass
from functools import cache

from editor_agent.render.colors import WHITE, as_light_as, contrast, legible_on, mixed

_GREYS = ("#303030", "#747474", "#b6b6b6", "#e6e6e6")  # how light a mosaic's tones are
_SECOND_COLORS = ("#2f7fe0", "#e8820c")  # a blue and an orange, which colour-blind readers also tell apart


@dataclass(frozen=True)
class Palette:
    ground: str
    ink: str  # the title
    accent: str  # the kicker, so it too must be legible on the ground
    tones: tuple[str, str, str, str]  # the mosaic's, dark to light
    others: tuple[str, ...] = ()  # for a chart's further series, where the tones are too much alike

    @property
    def series(self) -> list[str]:
        """For a chart: the accent, and then each time the colour that is least like the ground and those before."""
        chosen = [self.ground, self.accent]
        choices = self.others or self.tones
        for _ in range(2):
            chosen.append(max(choices, key=lambda tone: min(_distance(tone, other) for other in chosen)))
        return chosen[1:]


def _distance(one: str, other: str) -> float:
    return math.dist(bytes.fromhex(one[1:]), bytes.fromhex(other[1:]))


def palette_of(topic: str, color: str = "") -> Palette:
    """`color` is the publication's own."""
    return _around(color) if color else random.Random(topic).choice(PALETTES)


@cache
def _around(color: str) -> Palette:
    """A light colour gets a dark ground, on which it can stay as it is."""
    if contrast(color, WHITE) >= 3:
        ground, ink = mixed("#fbfbfa", color, 0.04), mixed("#141519", color, 0.08)
    else:
        ground, ink = mixed("#111216", color, 0.04), WHITE
    nearest = min(_GREYS, key=lambda grey: contrast(grey, color))
    darkest, dark, light, lightest = (color if grey == nearest else as_light_as(grey, color) for grey in _GREYS)
    others = tuple(legible_on(ground, other) for other in (*_SECOND_COLORS, ink))
    return Palette(ground, ink, legible_on(ground, color), (darkest, dark, light, lightest), others)


PALETTES = (
    Palette("#101d38", "#ffffff", "#ffc145", ("#1f3a6e", "#ef6148", "#ffc145", "#f6ecd9")),
    Palette("#0c2f2b", "#fbf8ee", "#f0c566", ("#175247", "#3f9478", "#f0c566", "#f3eedc")),
    Palette("#26163b", "#ffffff", "#ffab91", ("#472a70", "#8c62d6", "#ff9b7d", "#fbe8dc")),
    Palette("#17191e", "#ffffff", "#ff8a4c", ("#323743", "#f4652b", "#aab4c2", "#f2eee6")),
    Palette("#072c3f", "#ffffff", "#6fdccb", ("#0e4e68", "#1b93a3", "#6fdccb", "#fdf0d0")),
    Palette("#3d1120", "#fff8f0", "#f7b977", ("#6d1d35", "#d4493f", "#f7b977", "#fbe9dc")),
    Palette("#1733a0", "#ffffff", "#ffd866", ("#0d1d63", "#4a74f0", "#ffd866", "#eef2ff")),
    Palette("#faf4e8", "#1b2238", "#b3341f", ("#1b2a4e", "#d9482f", "#f2b33d", "#efe2c8")),
    Palette("#f1f6f0", "#12291f", "#1b694b", ("#14402f", "#2f8f68", "#f2b08a", "#d7e8d5")),
    Palette("#f3f6fc", "#111c3d", "#2349c4", ("#14245c", "#2f5ce6", "#ffb199", "#d9e3fa")),
    Palette("#fdf2ec", "#33152b", "#a82852", ("#47193c", "#d4446b", "#f8ad63", "#f8dcd2")),
    Palette("#f7f5ee", "#14292e", "#0b6670", ("#123c45", "#168a91", "#f0bc42", "#e6e2d0")),
)
