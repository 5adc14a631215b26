"""An article's citations as readers get them: what the user's files are called, dates, and a table's sources."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date

from editor_agent.article import Article, Source
from editor_agent.language import Profile, one_line
from editor_agent.messages import say
from editor_agent.render.html import outside_code
from editor_agent.render.markdown import DEFINITION, after_title

_OUR_DATE = re.compile(r"(?<=, )(\d{4}-\d\d)(-\d\d)?(?=(, [^,()]*)?$)")  # last in a footnote, or before the page
_RIGHT_TO_LEFT_MARK = "\u200f"
_TABLE = r"^\|.*\|\n\|[ :|-]+\|(?:\n\|.*\|)+$"
_ROW_AND_MARKS = re.compile(r"(.*?) *((?:\[\^[\w-]+\])*) *\|")


@dataclass(frozen=True)
class Files:
    """The footnotes that give the own title of one of the user's files, which may not be meant for readers."""

    footnotes: dict[str, Source] = field(default_factory=dict)  # by their marks

    @classmethod
    def cited_in(cls, markdown: str, article: Article) -> "Files":
        passages = list(article.passages.values())
        sources = {passage.source for passage in passages}
        files = [source for source in sources if source.may_be_a_file(article.assignment, passages)]
        footnotes = {}
        for mark, line in DEFINITION.findall(markdown):
            if file := next((each for each in files if after_title(line, each) is not None), None):
                footnotes[mark] = file
        return cls(footnotes)

    @property
    def titles(self) -> list[str]:
        return list(dict.fromkeys(file.title for file in self.footnotes.values()))

    def renamed(self, markdown: str, names: dict[str, str]) -> str:
        """`names` goes by the files' titles."""

        def footnote(found: re.Match[str]) -> str:
            file = self.footnotes.get(found[1])
            if not (file and file.title in names):
                return found[0]
            return f"[^{found[1]}]: {names[file.title]}{after_title(found[2], file)}"

        return DEFINITION.sub(footnote, markdown)


def unnamed_notice(titles: list[str]) -> str:
    return say("file-unnamed", titles=", ".join(f"“{one_line(title)}”" for title in titles)) if titles else ""


def is_right_to_left(profile: Profile) -> bool:
    return profile.script in ("Arab", "Hebr")


def for_readers(markdown: str, profile: Profile) -> str:
    notes = dict(DEFINITION.findall(markdown))
    markdown = outside_code(markdown, _TABLE, lambda table: _with_sources_apart(table[0], notes, profile))
    return outside_code(markdown, r"^\[\^[\w-]+\]:.*$", lambda note: _with_date_in_words(note[0], profile))


def _with_date_in_words(note: str, profile: Profile) -> str:
    def in_words(found: re.Match[str]) -> str:
        with suppress(ValueError):
            day = date.fromisoformat(found[1] + (found[2] or "-01"))
            words = profile.day(day) if found[2] else profile.month(day)
            # Without the mark, the day would cling to the Latin name before it.
            return _RIGHT_TO_LEFT_MARK + words if is_right_to_left(profile) else words
        return found[0]

    return _OUR_DATE.sub(in_words, note)


def _with_sources_apart(table: str, notes: dict[str, str], profile: Profile) -> str:
    """A mark in a figure's cell is copied with the figure. Sources that all rows share get a line under the table,
    and others a column."""
    header, rule, *lines = table.split("\n")
    rows = [(row[1], row[2]) for line in lines if (row := _ROW_AND_MARKS.fullmatch(line))]
    marks = {marks for _, marks in rows}
    if marks == {""}:
        return table
    if len(marks) > 1:
        cited = [f"{cells} | {marks} |" for cells, marks in rows]
        return "\n".join([f"{header} {profile.labels.source} |", f"{rule} --- |", *cited])
    sources = [f"{_title(notes.get(mark, ''))}[^{mark}]" for mark in re.findall(r"[\w-]+", marks.pop())]
    bare = [f"{cells} |" for cells, _ in rows]
    return "\n".join([header, rule, *bare, "", profile.labels.chart_source.format("; ".join(sources))])


def _title(note: str) -> str:
    link = re.match(r"\[((?:\\.|[^\]])*)\]\(", note)
    dated = _OUR_DATE.search(note)
    return link[1] if link else note[: dated.start()].removesuffix(", ") if dated else note
