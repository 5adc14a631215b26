"""The pictures that an article's text shows. Only these ever leave its folder."""

import base64
import io
import re
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from editor_agent.errors import ArticleError
from editor_agent.language import one_line, printable
from editor_agent.messages import say
from editor_agent.render.html import figures, image_addresses

# SVG is not among them, because it can hold scripts.
MEDIA_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
}
DRAWN_COVER = "cover.png"


def cover_in(front: Mapping[str, Any]) -> str:
    """A path in the article's folder; empty if a person took the cover away."""
    images = front.get("images")
    names = [one_line(str(name or "")) for name in (images if isinstance(images, list) else [images])]
    return next(filter(_is_relative, names), "")


def with_cover(markdown: str, cover: str) -> str:
    """A person's own cover stands where the drawn one did, unless the text shows it already. A caption there,
    and the alt text with it, was another picture's."""
    if cover in ("", DRAWN_COVER):
        return markdown
    drawn = r"(?m)^(!\[.*\])\(cover\.png\)$"
    if (bare := without_caption(markdown, DRAWN_COVER)) != markdown:
        markdown = re.sub(drawn, "![](cover.png)", bare, count=1)
    if cover in pictures_in(markdown).values():
        return re.sub(drawn, "", markdown, count=1)
    return re.sub(drawn, lambda line: f"{line[1]}({quote(cover)})", markdown, count=1)


def without_caption(markdown: str, address: str) -> str:
    lines = markdown.split("\n")
    for figure in reversed(figures(markdown)):
        if figure.address == address and figure.caption:
            lines[figure.lines] = [lines[figure.lines.start].rstrip(" \\")]
    return "\n".join(lines)


def pictures_in(markdown: str) -> dict[str, str]:
    """The pictures that lie in the article's folder: each one's address in the text, and its path."""
    addresses = filter(_is_relative, image_addresses(markdown))
    return {address: printable(unquote(urlsplit(address).path)) for address in addresses}


def read_picture(folder: Path, name: str) -> bytes:
    path, parts = folder / name, PurePosixPath(name).parts
    inside = ".." not in parts and path.resolve().is_relative_to(folder.resolve())
    if not inside or any(file.suffix.lower() not in MEDIA_TYPES for file in (path, path.resolve())):
        raise ArticleError(say("picture-unusable", name=name))
    if not path.is_file():
        raise ArticleError(say("picture-missing", name=name, folder=folder))
    return path.read_bytes()


def data_address(kind: str, picture: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(picture).decode()}"


def upright_size(picture: bytes) -> tuple[int, int]:
    """As it is shown: a camera may store a portrait on its side. Raises `OSError` for what is no picture."""
    from PIL import ExifTags, Image

    with Image.open(io.BytesIO(picture)) as opened:
        is_on_its_side = "exif" in opened.info and opened.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
        return (opened.height, opened.width) if is_on_its_side else opened.size


def _is_relative(address: str) -> bool:
    return bool(address) and not re.match(r"(?i)/|[a-z][a-z\d+.-]*:", address)
