"""Opens Word, Excel and PowerPoint files, which are zip archives of XML. Topic lists load workbooks here too."""

import io
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from zipfile import ZipFile

from lxml import etree

from editor_agent.limits import MAX_XML_BYTES
from editor_agent.messages import say
from editor_agent.sources.readers.page import Unreadable

_XML = (".xml", ".rels")


def unpacked_size(data: bytes, suffixes: tuple[str, ...] = ("",)) -> int:
    """zipfile never unpacks more than a part declares, so the declared sizes can be trusted."""
    return sum(part.file_size for part in ZipFile(io.BytesIO(data)).infolist() if part.filename.endswith(suffixes))


def open_archive(data: bytes, most: int = MAX_XML_BYTES) -> ZipFile:
    if unpacked_size(data, _XML) > most:
        raise Unreadable(say("unpacks-too-large", megabytes=most // 1_000_000))
    return ZipFile(io.BytesIO(data))


def parse_xml(part: bytes) -> Any:
    return etree.fromstring(part, etree.XMLParser(resolve_entities=False))


def edited_copy(archive: ZipFile, edit: Callable[[str], bytes | None]) -> io.BytesIO:
    """A copy with only the XML parts. `edit` takes a part's name, and gives its new content, or None to keep it."""
    copy = io.BytesIO()
    with ZipFile(copy, "w") as written:
        for name in archive.namelist():
            if name.endswith(_XML):
                written.writestr(name, edit(name) or archive.read(name))
    if copy.tell() > MAX_XML_BYTES:
        raise Unreadable(say("unpacks-too-large", megabytes=MAX_XML_BYTES // 1_000_000))
    return copy


@contextmanager
def visible_sheets(file: io.BytesIO, **options: bool) -> Iterator[list[Any]]:
    """A workbook's visible sheets, with the results of formulas. `options` are those of openpyxl's `load_workbook`."""
    import openpyxl

    with warnings.catch_warnings(action="ignore"):  # about features that openpyxl drops, such as drop-down lists
        book = openpyxl.load_workbook(file, data_only=True, **options)
        yield [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
