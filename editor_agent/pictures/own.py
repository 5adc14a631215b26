"""The user's own pictures. They are known by their file names and captions."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from lxml import etree
from PIL import ExifTags, Image, IptcImagePlugin

from editor_agent.draft import escape
from editor_agent.errors import UsageError
from editor_agent.files import decode, read_text
from editor_agent.language import one_line
from editor_agent.pictures.candidate import Candidate
from editor_agent.pictures.photos import FORMATS, UNREADABLE
from editor_agent.sources.readers.office import parse_xml

_LONGEST = 600  # characters of a caption
_IPTC_CAPTION, _IPTC_AUTHOR = (2, 120), (2, 80)


def own_pictures(folder: Path) -> tuple[list[Candidate], list[str]]:
    """The pictures, and the names of the files that are neither pictures nor their captions."""
    found, unread = [], []
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        if any(part.startswith(".") for part in name.parts) or path.suffix.lower() in (".txt", ".db", ".ini"):
            continue
        if path.is_symlink() or not path.is_dir():
            try:
                found.append(_candidate(path, name))
            except (*UNREADABLE, TypeError, UsageError):
                unread.append(one_line(str(name)))
    return found, unread


def _candidate(path: Path, name: Path) -> Candidate:
    if path.is_symlink() or not path.is_file():
        raise OSError
    size, caption, author = _embedded(path, path.stat().st_ctime_ns)
    texts = [path.with_name(stem + suffix) for stem in (path.stem, path.name) for suffix in (".txt", ".TXT")]
    beside = next(filter(Path.is_file, texts), None)
    caption = one_line(read_text(beside) if beside else caption)[:_LONGEST]
    words = one_line(" / ".join(name.with_suffix("").parts).replace("_", " ").replace("-", " "))
    record = f"File name: {words}\nCaption: {caption}" if caption else f"File name: {words}"
    return Candidate(one_line(str(name)), record, size, path.read_bytes, escape(one_line(author)[:_LONGEST]))


@lru_cache(maxsize=20_000)
def _embedded(path: Path, _changed: int) -> tuple[tuple[int, int], str, str]:
    """Its size, its caption and its author. Each program keeps those in a place of its own."""
    with Image.open(path, formats=FORMATS) as picture:
        exif = Image.Exif()
        exif.load(picture.info.get("exif", b""))
        iptc = IptcImagePlugin.getiptcinfo(picture) or {}
        xmp, in_png = picture.info.get("xmp", b""), str(picture.info.get("Description", ""))
        is_on_its_side = exif.get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
        size = (picture.height, picture.width) if is_on_its_side else picture.size
    in_windows = bytes(exif.get(ExifTags.Base.XPTitle, b"")).decode("utf-16-le", "replace").strip("\0")
    caption = _in_xmp(xmp, "description") or _text(iptc.get(_IPTC_CAPTION)) or in_windows or in_png
    author = iptc.get(_IPTC_AUTHOR) or exif.get(ExifTags.Base.Artist)
    caption = caption or _text(exif.get(ExifTags.Base.ImageDescription))  # where cameras also write their own names
    return size, caption, _in_xmp(xmp, "creator") or _text(author)


def _in_xmp(xmp: bytes, field: str) -> str:
    with suppress(etree.XMLSyntaxError):
        return str(parse_xml(xmp.strip(b"\0")).findtext(f".//{{*}}{field}//{{*}}li") or "")
    return ""


def _text(value: object) -> str:
    """Pillow reads Exif as Latin-1, whatever it was written in."""
    data = value.encode("latin-1", "replace") if isinstance(value, str) else value
    with suppress(UsageError):
        return decode(data).strip("\0 ") if isinstance(data, bytes) else ""
    return ""
