"""The user's logo, made fit to stand on any ground."""

import io
from dataclasses import dataclass
from functools import lru_cache

from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageOps

from editor_agent.look import Look, logo_file, open_logo
from editor_agent.render.colors import WHITE, contrast

_DARK_PLATE = "#1f2126"
_FAINT = 2  # a contrast below which a shape is lost in its ground
_MAY_BE_FAINT = 0.15  # of a logo's outline
_PAGE_BOX, _SHARPNESS = (180, 48), 3  # in CSS pixels, and the picture's own pixels to each


@dataclass(frozen=True)
class PageLogo:
    png: bytes
    width: float  # in CSS pixels
    height: float


def page_logo(look: Look, ground: str = WHITE) -> PageLogo | None:
    width, height = _PAGE_BOX
    if not (logo := logo_on(look, ground, (width * _SHARPNESS, height * _SHARPNESS))):
        return None
    logo.save(file := io.BytesIO(), "PNG")
    return PageLogo(file.getvalue(), round(logo.width / _SHARPNESS, 2), round(logo.height / _SHARPNESS, 2))


def logo_on(look: Look, ground: str, box: tuple[int, int]) -> Image.Image | None:
    """As large as the box allows, and on a plate if the ground would swallow it. None if there is none, or it has
    gone. The picture is shared between callers."""
    return _fitted(logo_file(look.logo), ground, box)


@lru_cache(maxsize=4)
def _fitted(file: bytes, ground: str, box: tuple[int, int]) -> Image.Image | None:
    if not (logo := open_logo(file)):
        return None
    bare = _contained(logo, box)
    outline = _outline(bare)

    def faint_share(color: str) -> float:
        faint = sum(contrast(each, color) < _FAINT for each in outline)
        return max(_MAY_BE_FAINT, faint / max(1, len(outline)))

    plate_color = min(ground, WHITE, _DARK_PLATE, key=faint_share)
    is_opaque = logo.getchannel("A").getextrema() == (255, 255)  # then it brings its own ground
    if plate_color == ground or is_opaque:
        return bare
    margin = box[1] // 8
    inner = _contained(logo, (box[0] - 2 * margin, box[1] - 2 * margin))
    plate = Image.new("RGBA", (inner.width + 2 * margin, inner.height + 2 * margin))
    ImageDraw.Draw(plate).rounded_rectangle((0, 0, plate.width - 1, plate.height - 1), margin, plate_color)
    plate.alpha_composite(inner, (margin, margin))
    return plate


def _contained(logo: Image.Image, box: tuple[int, int]) -> Image.Image:
    scale = min(box[0] / logo.width, box[1] / logo.height)
    return logo.resize((max(1, round(logo.width * scale)), max(1, round(logo.height * scale))))


def _outline(logo: Image.Image) -> list[str]:
    """The colour of each pixel that touches the ground."""
    shape = ImageOps.expand(logo.getchannel("A").point(lambda alpha: 255 * (alpha > 127)), 1)
    edge = ImageOps.crop(ImageChops.subtract(shape, shape.filter(ImageFilter.MinFilter(3))), 1)
    pixels = logo.convert("RGB").tobytes()
    return [f"#{pixels[3 * place : 3 * place + 3].hex()}" for place, is_edge in enumerate(edge.tobytes()) if is_edge]
