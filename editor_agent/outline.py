"""An outline as a person reads and edits it: a `##` line a section, with notes under it."""

import re
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from editor_agent.errors import UsageError
from editor_agent.files import read_text
from editor_agent.language import one_line
from editor_agent.limits import MAX_HEADINGS, MAX_OUTLINE
from editor_agent.messages import say

_PRIVATE = "<!-- Made from your own documents. This line keeps it from being used for a web search. -->"
_HEADING = re.compile(r"(?m)^[ \t\u3000]{0,3}([#＃]{2}|[#＃](?![!-~]))(?![#＃])[ \t\u3000]*(.*?)(?: +#+)? *$")


@dataclass(frozen=True)
class Outline:
    title: str  # may be empty
    sections: list[tuple[str, str]]  # each one's heading and notes
    notes: str = ""  # on the whole
    is_private: bool = False

    @property
    def markdown(self) -> str:
        blocks = [_PRIVATE if self.is_private else "", f"# {self.title}" if self.title else "", self.notes]
        blocks += [block for heading, notes in self.sections for block in (f"## {heading}", notes)]
        return "\n\n".join(filter(None, blocks)) + "\n"


def read_outline(text: str) -> Outline:
    if len(text) > MAX_OUTLINE:
        raise UsageError(say("outline-too-long", count=f"{len(text):,}", limit=f"{MAX_OUTLINE:,}"))
    shown = re.sub(r"(?s)<!--.*?-->", "", text.lstrip("\ufeff"))
    shown = re.sub(r"(?ms)^```.*?^```", lambda code: one_line(code[0]), shown)  # whose comments are no headings
    above, *parts = _HEADING.split(shown)
    title, notes = "", one_line(above)
    sections: list[tuple[str, str]] = []
    for marks, heading, below in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        if len(marks) == 1 and (title or sections):
            raise UsageError(say("outline-second-title", title=repr(one_line(heading))))
        if len(marks) == 1:
            title, notes = one_line(heading), one_line(f"{notes} {below}")
        else:
            sections.append((one_line(heading), one_line(below)))
    headings = [heading for heading, _ in sections]
    if not headings or not all(re.search(r"\w", heading) for heading in headings):
        raise UsageError(say("outline-without-sections"))
    if len(headings) > MAX_HEADINGS:
        raise UsageError(say("outline-too-many-sections", count=len(headings), limit=MAX_HEADINGS))
    if twice := [heading for heading in headings if headings.count(heading) > 1]:
        raise UsageError(say("outline-heading-twice", heading=repr(twice[0])))
    return Outline(title, sections, notes, "Made from your own documents" in text)


def read_outline_file(path: str | PathLike[str] | None) -> str:
    """Its text. An empty file is a fault, and not the lack of an outline."""
    if path is None:
        return ""
    read_outline(text := read_text(Path(path)))
    return text
