"""Bytes to text, and files that appear whole."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from editor_agent.errors import UsageError


def decode(data: bytes) -> str:
    """Text in whatever encoding it was saved, with plain line ends."""
    import chardet

    era = chardet.EncodingEra.MODERN_WEB  # or short Windows text is taken for a DOS code page
    encoding = chardet.detect(data, encoding_era=era, max_bytes=len(data) or 1, prefer_superset=True)["encoding"]
    return data.decode(encoding or "utf-8", "replace").replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path) -> str:
    try:
        text = decode(path.read_bytes())
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from error
    if "\0" in text:
        raise UsageError(f"{path} is not a text file; save it as plain text or Markdown")
    return text


@contextmanager
def staged(path: Path, data: bytes) -> Iterator[None]:
    """Have the data on the disk, and put it in the file's place in one step when the block ends without an error."""
    draft = path.with_name(f".{path.name}.part")
    try:
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        yield
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_whole(path: Path, data: bytes) -> None:
    """A crash or a full disk leaves the old file."""
    with staged(path, data):
        pass
