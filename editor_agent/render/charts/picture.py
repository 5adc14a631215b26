"""A chart as a picture, in the cover's colours. It is laid out for a phone: each value stands by its bar or point."""

import io
import logging
import math
import threading
from collections.abc import Callable
from functools import cache
from itertools import pairwise
from typing import Any

import font_source_sans_pro
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator
from noto_cjk_sans_otc import FONT_PATH
from uniseg.linebreak import line_break_units  # type: ignore[import-untyped]

from editor_agent.language import Language, profile
from editor_agent.render.charts.tables import Chart, Series
from editor_agent.render.cover.font import cjk_family
from editor_agent.render.cover.palettes import Palette

# In points. The picture is 1,200 pixels wide, so on a phone a point is about a pixel.
WIDTH, MARGIN, DPI = 320, 16, 270
TITLE, TEXT, SMALL = 16, 12, 10
LEADING = 1.3
BAR, PLOT_HEIGHT, NAME_WIDTH = 13, 165, 64
MOST_COLUMNS = 7

_turn = threading.Lock()  # matplotlib's fonts are shared


def draw_chart(chart: Chart, source: str, palette: Palette, language: Language) -> bytes:
    with _turn:
        sheet = _Sheet(palette, language)
        sheet.box(MARGIN, sheet.top, 22, 2.5, palette.accent)
        sheet.top += 9
        if 0 < len(chart.subtitle) <= 2:  # too little for a line of its own
            sheet.paragraph(f"{chart.title} ({chart.subtitle})", TITLE, is_bold=True)
        else:
            sheet.paragraph(chart.title, TITLE, is_bold=True)
            sheet.paragraph(chart.subtitle, TEXT, is_faint=True)
        sheet.top += 8
        if chart.moments and _fits_in_columns(sheet, chart):
            _columns(sheet, chart)
        elif chart.moments and len(chart.labels) > 4:
            _lines(sheet, chart)
        else:
            _bars(sheet, chart)
        sheet.top += 4
        sheet.paragraph(source, SMALL, is_faint=True)
        return sheet.png()


class _Sheet:
    """A figure that is filled from the top down, and measured in points from its top left corner."""

    def __init__(self, palette: Palette, language: Language) -> None:
        _add_fonts()
        self.palette, self.language, self.top = palette, language, float(MARGIN)
        self.families = ["Source Sans Pro", cjk_family(language), "DejaVu Sans"]
        self.figure = Figure(dpi=DPI, facecolor=palette.ground)
        self.canvas = FigureCanvasAgg(self.figure)
        self.axes: Axes = self.figure.add_axes((0, 0, 1, 1))
        self.axes.set_axis_off()

    def font(self, size: float, is_bold: bool = False) -> FontProperties:
        return FontProperties(family=self.families, size=size, weight="bold" if is_bold else "normal")

    def width_of(self, text: str, size: float, is_bold: bool = False) -> float:
        renderer: Any = self.canvas.get_renderer()  # type: ignore[no-untyped-call]
        return float(renderer.get_text_width_height_descent(text, self.font(size, is_bold), False)[0] * 72 / DPI)

    def text(self, x: float, baseline: float, text: str, size: float, is_bold: bool = False, **style: Any) -> None:
        style = {"color": self.palette.ink} | style
        self.axes.text(x, baseline, text, fontproperties=self.font(size, is_bold), parse_math=False, **style)

    def lines(self, text: str, size: float, width: float, is_bold: bool = False) -> list[str]:
        lines: list[str] = []
        for unit in line_break_units(text):
            if lines and self.width_of((lines[-1] + unit).rstrip(), size, is_bold) <= width:
                lines[-1] += unit
            else:
                lines.append(unit)
        return [line.strip() for line in lines]

    def paragraph(self, text: str, size: float, is_bold: bool = False, is_faint: bool = False) -> None:
        for line in self.lines(text, size, WIDTH - 2 * MARGIN, is_bold):
            self.text(MARGIN, self.top + size, line, size, is_bold, alpha=0.72 if is_faint else 1)
            self.top += size * LEADING

    def box(self, x: float, y: float, width: float, height: float, colour: str) -> None:
        self.axes.add_patch(Rectangle((x, y), width, height, facecolor=colour))

    def rule(self, xs: tuple[float, float], ys: tuple[float, float], strength: float) -> None:
        self.axes.plot(xs, ys, color=self.palette.ink, alpha=strength, linewidth=0.6, zorder=1)

    def png(self) -> bytes:
        height = self.top + MARGIN - 3
        self.figure.set_size_inches(WIDTH / 72, height / 72)
        self.axes.set(xlim=(0, WIDTH), ylim=(height, 0))
        file = io.BytesIO()
        self.figure.savefig(file, format="png", dpi=DPI, metadata={"Software": None}, pil_kwargs={"compress_level": 3})
        return file.getvalue()


@cache
def _add_fonts() -> None:
    for path in (font_source_sans_pro.SourceSansPro, font_source_sans_pro.SourceSansProBold, FONT_PATH):
        fontManager.addfont(path)
    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)  # it warns that the Chinese font has no bold


def _values(chart: Chart) -> list[float]:
    return [value for series in chart.series for value in series.values if value is not None]


def _span(chart: Chart) -> tuple[float, float]:
    """A bar starts at nought."""
    low, high = min(0, *_values(chart)), max(0, *_values(chart))
    return (low, high) if high > low else (0, 1)


def _legend(sheet: _Sheet, chart: Chart) -> None:
    left = float(MARGIN)
    for series, colour in zip(chart.series, sheet.palette.series, strict=False):
        width = 13 + sheet.width_of(series.name, TEXT)
        if left > MARGIN and left + width > WIDTH - MARGIN:
            left, sheet.top = MARGIN, sheet.top + TEXT * LEADING
        sheet.box(left, sheet.top + 1.5, 9, 9, colour)
        sheet.text(left + 13, sheet.top + 10, series.name, TEXT)
        left += width + 12
    sheet.top += TEXT * LEADING + 6


def _bars(sheet: _Sheet, chart: Chart) -> None:
    """Short names stand beside their bars, and long ones above them."""
    if len(chart.series) > 1:
        _legend(sheet, chart)
    low, high = _span(chart)
    names = max(sheet.width_of(label, TEXT) for label in chart.labels) + 8
    is_beside = names <= 0.36 * WIDTH
    left = MARGIN + names if is_beside else MARGIN
    texts = [(value or 0, text) for each in chart.series for value, text in zip(each.values, each.texts, strict=True)]
    to_the_left = max((sheet.width_of(text, TEXT, is_bold=True) + 4 for value, text in texts if value < 0), default=0)
    to_the_right = max((sheet.width_of(text, TEXT, is_bold=True) + 4 for value, text in texts if value >= 0), default=0)
    scale = max(40, WIDTH - MARGIN - to_the_right - to_the_left - left) / (high - low)
    nought, top = left + to_the_left - low * scale, sheet.top
    for row, label in enumerate(chart.labels):
        if is_beside:
            sheet.text(MARGIN, sheet.top + 10.5, label, TEXT)
        else:
            sheet.paragraph(label, TEXT)
            sheet.top += 1
        for series, colour in zip(chart.series, sheet.palette.series, strict=False):
            length = (series.values[row] or 0) * scale
            sheet.box(nought, sheet.top, length, BAR, colour)
            end, side = (nought + length - 4, "right") if length < 0 else (nought + length + 4, "left")
            sheet.text(end, sheet.top + 10.5, series.texts[row] or "–", TEXT, is_bold=True, ha=side)
            sheet.top += BAR + 1.5
        sheet.top += 6
    if is_beside:
        sheet.rule((nought, nought), (top - 3, sheet.top - 4.5), 0.6)


def _in_order(chart: Chart) -> list[int]:
    return sorted(range(len(chart.labels)), key=chart.moments.__getitem__)


def _fits_in_columns(sheet: _Sheet, chart: Chart) -> bool:
    room = (WIDTH - 2 * MARGIN) / len(chart.labels) - 3
    widths = [sheet.width_of(text, TEXT, is_bold=True) for text in [*chart.labels, *chart.series[0].texts]]
    steps = {round(later - earlier, 2) for earlier, later in pairwise(sorted(chart.moments))}
    if len(steps) > 1 and len(chart.labels) > 4:  # columns would hide that the gaps differ
        return False
    return len(chart.series) == 1 and len(chart.labels) <= MOST_COLUMNS and max(widths) <= room


def _columns(sheet: _Sheet, chart: Chart) -> None:
    [series], (low, high) = chart.series, _span(chart)
    room, scale = (WIDTH - 2 * MARGIN) / len(chart.labels), (PLOT_HEIGHT - 30) / (high - low)
    nought = sheet.top + 14 + high * scale
    bottom = nought - low * scale + (15 if low < 0 else 0)
    for place, row in enumerate(_in_order(chart)):
        middle, height = MARGIN + (place + 0.5) * room, (series.values[row] or 0) * scale
        sheet.box(middle - 0.34 * room, nought, 0.68 * room, -height, sheet.palette.accent)
        sheet.text(
            middle,
            nought - height + (12 if height < 0 else -4),
            series.texts[row] or "–",
            TEXT,
            is_bold=True,
            ha="center",
        )
        sheet.text(middle, bottom + 14, chart.labels[row], TEXT, ha="center")
    sheet.rule((MARGIN, WIDTH - MARGIN), (nought, nought), 0.6)
    sheet.top = bottom + 22


def _lines(sheet: _Sheet, chart: Chart) -> None:
    """The scale starts at nought unless that would flatten the change. Years keep their distances."""
    values, rows = _values(chart), _in_order(chart)
    low, high = (
        _span(chart) if min(values) < 0.6 * max(values) or min(values) == max(values) else (min(values), max(values))
    )
    ticks = [float(tick) for tick in MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(low, high)]
    names = [profile(sheet.language).short_number(tick) for tick in ticks]
    left = MARGIN + max(sheet.width_of(name, SMALL) for name in names) + 10
    last = [_last(series, rows) for series in chart.series]
    ends = [series.texts[row] for series, row in zip(chart.series, last, strict=True)]
    captions = [sheet.lines(each.name, SMALL, NAME_WIDTH) if len(chart.series) > 1 else [] for each in chart.series]
    widths = [sheet.width_of(text, TEXT, is_bold=True) for text in ends]
    widths += [sheet.width_of(line, SMALL, is_bold=True) for caption in captions for line in caption]
    right = WIDTH - MARGIN - max(widths) - 6
    bottom, moments = sheet.top + PLOT_HEIGHT, chart.moments

    def x(row: int) -> float:
        return left + (moments[row] - min(moments)) / (max(moments) - min(moments)) * (right - left)

    def y(value: float | None) -> float:
        return math.nan if value is None else bottom - (value - ticks[0]) / (ticks[-1] - ticks[0]) * (PLOT_HEIGHT - 6)

    for tick, name in zip(ticks, names, strict=True):
        sheet.rule((left - 6, right), (y(tick), y(tick)), 0.16 if tick else 0.6)
        sheet.text(left - 10, y(tick) + 3.3, name, SMALL, ha="right", alpha=0.72)
    for series, colour in zip(chart.series, sheet.palette.series, strict=False):
        points = [x(row) for row in rows], [y(series.values[row]) for row in rows]
        sheet.axes.plot(*points, color=colour, linewidth=2.2, marker="o", markersize=4.2 if len(rows) < 20 else 2)
    floor = -math.inf
    heights = [y(series.values[row]) for series, row in zip(chart.series, last, strict=True)]
    for place in sorted(range(len(heights)), key=heights.__getitem__):
        floor = max(heights[place] + 4, floor + TEXT + 1)  # so that no two overlap
        sheet.text(x(last[place]) + 6, floor, ends[place], TEXT, is_bold=True)
        for line in captions[place]:
            floor += SMALL + 1
            sheet.text(x(last[place]) + 6, floor, line, SMALL, is_bold=True, color=sheet.palette.series[place])
    room = max(sheet.width_of(label, SMALL) for label in chart.labels) + 8
    for row in _spaced(rows, x, room):
        sheet.rule((x(row), x(row)), (bottom, bottom + 3), 0.6)
        sheet.text(x(row), bottom + 14, chart.labels[row], SMALL, ha="center", alpha=0.72)
    sheet.top = max(bottom + 22, floor + 6)


def _last(series: Series, rows: list[int]) -> int:
    return [row for row in rows if series.values[row] is not None][-1]


def _spaced(rows: list[int], x: Callable[[int], float], room: float) -> list[int]:
    """The rows whose labels have room, counted back from the latest."""
    kept = [rows[-1]]
    for row in reversed(rows):
        if x(kept[-1]) - x(row) >= room:
            kept.append(row)
    return kept
