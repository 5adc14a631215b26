"""What every reader gives: plain text, with Markdown's headings, lists, code and tables."""

from dataclasses import dataclass, field

from editor_agent.errors import EditorError
from editor_agent.storage.data_tables import DataTable

PAGE_BREAK = "\u2063"  # stands where a page or a slide ends, even inside a sentence


class Unreadable(EditorError):
    """This page or file cannot be read."""


@dataclass(frozen=True)
class Page:
    text: str
    title: str = ""  # as a person sees it, never from a file's hidden properties
    date: str = ""
    paged: bool = False
    gaps: list[str] = field(default_factory=list)  # a notice for each part that could not be read
    links: list[str] = field(default_factory=list)
    canonical: str = ""  # the address that a web page gives as its own
    description: str = ""  # in a Markdown file's front matter
    notes: list[str] = field(default_factory=list)  # a Word file's footnotes and endnotes, as they stand in its text
    tables: list[DataTable] = field(default_factory=list)  # of a spreadsheet, whole; `text` cuts the long ones short
