"""What release 23f6c22 and earlier sent out and drew, so that an upgrade alone changes no post."""

import io
import re

from PIL import Image

_PIXELS = 270 / 72  # to a point of their charts
_MARGIN, _LINE = 16, 13  # in points


def without_source_lines(chart: bytes) -> bytes:
    """Their charts end in the titles of their sources, and have no plan to be drawn again from. Nothing else near the
    foot of a chart begins at its left margin."""
    picture = Image.open(io.BytesIO(chart))
    foot = picture.height / _PIXELS - _LINE

    def is_a_line_above(foot: float) -> bool:
        box = (_MARGIN, foot - 7, _MARGIN + _LINE, foot - 3)
        left, top, right, bottom = (round(points * _PIXELS) for points in box)
        return top > 0 and not picture.crop((left, top, right, bottom)).getcolors(1)

    while is_a_line_above(foot):
        foot -= _LINE
    cropped = Image.new(picture.mode, picture.size, picture.getpixel((0, picture.height - 1)))
    cropped.paste(picture.crop((0, 0, picture.width, round(foot * _PIXELS))))
    file = io.BytesIO()
    cropped.crop((0, 0, picture.width, round((foot + _LINE / 2) * _PIXELS))).save(file, "PNG")
    return file.getvalue()


def has_every_word(page: str, markdown: str) -> bool:
    """Their exports kept no version of an article. A correction brings a word or a figure that the page lacks."""
    return set(re.findall(r"[^\W_]+", markdown)) <= set(re.findall(r"[^\W_]+", page))
