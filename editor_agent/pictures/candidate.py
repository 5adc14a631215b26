"""A picture that is on offer, with all that is known of what it shows."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Candidate:
    file: str
    record: str  # the file's name and its own description
    size: tuple[int, int]
    read: Callable[[], bytes]
    credit: str = ""  # in Markdown
    address: str = ""  # that the credit must link to
    name: str = ""  # the article's words for the thing whose Wikipedia page led to it
    page: str = ""  # the title and the opening of that page
