"""A photograph as it is published. It is never cropped, and keeps no metadata, such as where it was taken."""

import io

from PIL import Image, ImageOps

from editor_agent.render.cover.card import SIZE

FORMATS = ["JPEG", "PNG", "WEBP", "GIF", "TIFF", "AVIF"]
UNREADABLE = (OSError, SyntaxError, ValueError, Image.DecompressionBombError)
LEAST_SIDE = 400  # pixels, of its longer side

_LONGEST_SIDE = 1_600
_HIGHEST_COVER = 900


def for_the_text(file: bytes) -> bytes:
    photo, colours = _opened(file)
    photo.save(jpeg := io.BytesIO(), "JPEG", quality=85, icc_profile=colours)
    return jpeg.getvalue()


def for_the_cover(file: bytes, ground: str) -> bytes:
    """A shape that does not suit a cover stands whole on the `ground` colour."""
    photo, colours = _opened(file)
    width, least_height = SIZE
    height = round(width * photo.height / photo.width)
    size = (width, height) if least_height <= height <= _HIGHEST_COVER else SIZE
    cover = ImageOps.pad(photo, size, Image.Resampling.LANCZOS, ground)
    cover.save(png := io.BytesIO(), "PNG", compress_level=3, icc_profile=colours)
    return png.getvalue()


def _opened(file: bytes) -> tuple[Image.Image, bytes | None]:
    """Its pixels alone, upright and on white, and its colour profile."""
    with Image.open(io.BytesIO(file), formats=FORMATS) as stored:
        stored.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE), Image.Resampling.LANCZOS)
        colours = stored.info.get("icc_profile") if stored.mode in ("RGB", "RGBA") else None
        upright = ImageOps.exif_transpose(stored)
    if upright.mode == "I;16":
        upright = upright.point(lambda tone: tone / 256)
    photo, seen = Image.new("RGB", upright.size, "white"), upright.convert("RGBA")
    photo.paste(seen, mask=seen)
    return photo, colours
