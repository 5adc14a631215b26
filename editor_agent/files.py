"""Bytes to text, and files that appear whole."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from editor_agent.errors import UsageError
from editor_agent.messages import say

_LEAST_CONFIDENCE = 0.01  # a few words that are read rightly get 0.06; a file with a stray byte, 0.001


class Undecodable(UsageError):
    """The bytes are text in no one encoding."""


def decode(data: bytes) -> str:
    """Text in whatever encoding it was saved, with plain line ends."""
    import chardet

    era = chardet.EncodingEra.MODERN_WEB  # or short Windows text is taken for a DOS code page
    found = chardet.detect(data, encoding_era=era, max_bytes=len(data) or 1, prefer_superset=True)
    if found["encoding"] and found["confidence"] < _LEAST_CONFIDENCE:
        raise Undecodable(say("encoding-unknown"))
    return data.decode(found["encoding"] or "utf-8", "replace").replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path) -> str:
    try:
        text = decode(path.read_bytes())
    except OSError as error:
        raise UsageError(say("cannot-read", path=path, cause=error.strerror)) from error
    except Undecodable as error:
        raise UsageError(say("cannot-read", path=path, cause=error)) from error
    if "\0" in text:
        raise UsageError(say("not-a-text-file", path=path))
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
