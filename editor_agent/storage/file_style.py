"""A text file's byte order mark and line ends, which belong to whoever saved it."""

import codecs
from pathlib import Path

# UTF-32 comes first, as one of its marks begins like one of UTF-16's.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}


def in_style_of(path: Path, data: bytes) -> bytes:
    """`data` is UTF-8 with plain line ends. Where the file's own are mixed, the commonest kind is kept."""
    try:
        old = path.read_bytes()
    except FileNotFoundError:
        return data
    mark = next((each for each in _MARKS if old.startswith(each)), b"")
    encoding = _MARKS.get(mark, "utf-8")
    text = data.decode().replace("\n", _line_end(old.decode(encoding, "replace")))
    return mark + text.encode(encoding)


def _line_end(text: str) -> str:
    pairs = text.count("\r\n")
    counts = {"\n": text.count("\n") - pairs, "\r\n": pairs, "\r": text.count("\r") - pairs}
    return max(counts, key=counts.__getitem__)
