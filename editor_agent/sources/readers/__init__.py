"""A page or a file, read as a person sees it. Each kind's library is imported only when that kind is met."""

from dataclasses import replace
from importlib import import_module

from editor_agent.calls.helper import HelperEnded, in_helper
from editor_agent.files import Undecodable
from editor_agent.language import one_line, printable
from editor_agent.limits import READING_SECONDS
from editor_agent.messages import say
from editor_agent.sources.readers.page import PAGE_BREAK, Page, Unreadable

__all__ = ["READERS", "Page", "Unreadable", "extract", "suffix_of"]

READERS = {
    ".md": "text.read_markdown",
    ".markdown": "text.read_markdown",
    ".txt": "text.read_plain",
    ".html": "html.read_html",
    ".htm": "html.read_html",
    ".pdf": "pdf.read_pdf",
    ".docx": "word.read_word",
    ".xlsx": "sheets.read_workbook",
    ".csv": "sheets.read_csv",
    ".tsv": "sheets.read_csv",
    ".pptx": "slides.read_slides",
}
_MEDIA_TYPES = {
    "html": ".html",
    "wordprocessingml": ".docx",
    "spreadsheetml": ".xlsx",
    "presentationml": ".pptx",
    "text/csv": ".csv",
    "text/plain": ".txt",
    "markdown": ".md",
}


def extract(data: bytes, suffix: str, media_type: str = "") -> Page:
    """`suffix` is a key of READERS."""
    if suffix not in (".html", ".htm"):
        return _extract(data, suffix, media_type)
    try:
        return in_helper(_extract, data, suffix, media_type, seconds=READING_SECONDS * (1 + len(data) / 4_000_000))
    except HelperEnded:
        raise Unreadable(say("reader-ended")) from None


def _extract(data: bytes, suffix: str, media_type: str) -> Page:
    module, name = READERS[suffix].split(".")
    read = getattr(import_module(f"{__name__}.{module}"), name)
    try:
        page: Page = read(data, media_type) if module == "html" else read(data)
    except Unreadable:
        raise
    except Undecodable as error:
        raise Unreadable(str(error)) from None
    except Exception as error:  # parsers meet damaged files with every kind of exception
        raise Unreadable(say("damaged-or-locked", kind=type(error).__name__)) from error
    if "\0" in page.text[:1000]:
        raise Unreadable(say("not-text"))
    text = printable(page.text if page.paged else page.text.replace(PAGE_BREAK, ""))
    if not text.replace(PAGE_BREAK, "").strip():
        raise Unreadable(say("no-text"))
    return replace(page, text=text, title=one_line(page.title)[:200])


def suffix_of(data: bytes, media_type: str) -> str:
    if data.startswith(b"%PDF"):
        return ".pdf"
    for mark, suffix in _MEDIA_TYPES.items():
        if mark in (media_type.lower() or "html"):
            return suffix
    raise Unreadable(say("not-a-page", kind=one_line(media_type)[:40]))
