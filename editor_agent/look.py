"""The publication's look, which covers, charts and every route share."""

import io
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from editor_agent.errors import UsageError
from editor_agent.messages import say

if TYPE_CHECKING:  # most commands start without Pillow
    from PIL import Image

_LOGO_MEGABYTES = 5


@dataclass(frozen=True)
class Look:
    color: str = ""  # as #rrggbb; if empty, each topic has its own colours
    logo: str = ""  # the path of a picture, or empty


def parse_look(color: str, logo: str) -> Look:
    return Look(color and _color(color), logo and _logo(logo))


def logo_file(path: str) -> bytes:
    """Empty if it has gone, or is too large."""
    file = Path(path)
    with suppress(OSError):
        if file.is_file() and file.stat().st_size <= _LOGO_MEGABYTES * 1_000_000:
            return file.read_bytes()
    return b""


def open_logo(file: bytes) -> "Image.Image | None":
    """Upright, without its empty margins and its metadata. None if the file shows nothing."""
    from PIL import Image, ImageOps

    try:
        logo = ImageOps.exif_transpose(Image.open(io.BytesIO(file), formats=["PNG", "JPEG", "WEBP"])).convert("RGBA")
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        return None
    logo.info.clear()
    shown = logo.getbbox()
    return logo.crop(shown) if shown else None


def _color(given: str) -> str:
    from PIL import ImageColor

    is_bare_hex = re.fullmatch(r"(?i)[\da-f]{3}|[\da-f]{6}", given)
    try:
        return "#" + bytes(ImageColor.getrgb(f"#{given}" if is_bare_hex else given)[:3]).hex()
    except ValueError:
        raise UsageError(say("color-unknown", given=repr(given))) from None


def _logo(given: str) -> str:
    """The whole path, since an article's cover may be drawn again from another folder."""
    file = Path(given)
    with suppress(RuntimeError):  # a ~name that is nobody's
        file = file.expanduser()
    path = str(file.absolute())
    if not open_logo(logo_file(path)):
        raise UsageError(say("logo-unusable", megabytes=_LOGO_MEGABYTES, path=path))
    return path
