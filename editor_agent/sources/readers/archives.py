"""Office files are zip archives, which may unpack to any size."""

import io
import zipfile

from editor_agent.limits import MAX_XML_BYTES
from editor_agent.messages import say
from editor_agent.sources.readers.page import Unreadable


def open_archive(data: bytes) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(data))
    if sum(part.file_size for part in archive.infolist() if part.filename.endswith(".xml")) > MAX_XML_BYTES:
        raise Unreadable(say("unpacks-too-large", megabytes=MAX_XML_BYTES // 1_000_000))
    return archive
