"""A ready article as every route needs it, read from `index.md` so that a person's edits carry over."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import quote

from editor_agent.assignment import digest
from editor_agent.errors import ArticleError, EditorError, UsageError
from editor_agent.language import (
    Labels,
    Language,
    Profile,
    join_sentences,
    language_of,
    one_line,
    parse_language,
    printable,
    profile,
)
from editor_agent.publish.citations import Files, for_readers, is_right_to_left
from editor_agent.publish.outcome import Outcome
from editor_agent.publish.records import checksum
from editor_agent.publish.released import without_source_lines
from editor_agent.render.html import Figure, figures, outside_code
from editor_agent.render.markdown import DEFINITION, split_front_matter
from editor_agent.render.pictures import cover_in, pictures_in, read_picture, upright_size, with_cover, without_caption
from editor_agent.storage import file_names
from editor_agent.storage.index import Entry
from editor_agent.storage.output_folder import OutputFolder

_NAME_BYTES = 200
_PORTRAIT_HEIGHT = 440  # in CSS pixels, which leaves a phone room for the caption
_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?|.*\.(html|css|xml|md)")  # devices, and a site's files
_NOT_XML = re.compile("[\ufffe\uffff]")


@dataclass(frozen=True)
class Post:
    slug: str
    name: str  # what it asks to be called in its address
    title: str
    description: str
    date: datetime
    is_dated: bool  # a person gave it that date
    updated: datetime | None
    language: Language
    tags: list[str]
    categories: list[str]
    author: str
    front: dict[str, Any]  # all of the front matter, as it was written
    markdown: str  # as readers get it
    written: str  # as it stands in `index.md`
    cover: str  # a path in `folder`; empty if a person took the cover away
    folder: Path
    notice: str  # that it was written with AI, and when it was updated
    unnamed: list[str]  # the titles of the user's files that `markdown` keeps from readers
    telling_charts: list[str]  # the charts that were drawn with such a title under them

    @property
    def labels(self) -> Labels:
        return self.profile.labels

    @property
    def profile(self) -> Profile:
        return profile(self.language)

    @property
    def is_right_to_left(self) -> bool:
        return is_right_to_left(self.profile)

    @property
    def without_cover(self) -> str:
        """The Markdown for a route that shows the cover by itself."""
        address = quote(self.cover)
        return re.sub(rf"(?m)^!\[.*\]\({re.escape(address)}\)$", "", without_caption(self.markdown, address), count=1)

    @property
    def cover_caption(self) -> str:
        return self._cover_figure.caption if self._cover_figure else ""

    @property
    def cover_alt(self) -> str:
        """Empty if it only repeats the title."""
        return self._cover_figure.alt if self._cover_figure and self._cover_figure.alt != self.title else ""

    @cached_property
    def _cover_figure(self) -> Figure | None:
        return next((figure for figure in figures(self.markdown) if figure.address == quote(self.cover)), None)

    @property
    def pictures(self) -> dict[str, str]:
        """Those in the text: each one's address there, and its path."""
        return pictures_in(self.without_cover)

    @property
    def is_for_later(self) -> bool:
        return self.date > datetime.now(UTC)

    @property
    def hides_file_names(self) -> bool:
        return bool(self.unnamed or self.telling_charts)

    def with_file_names(self) -> "Post":
        return replace(self.as_written(), markdown=for_readers(self.written, self.profile))

    def as_written(self) -> "Post":
        return replace(self, markdown=self.written, unnamed=[], telling_charts=[])

    def with_its_notice(self, outcome: Outcome) -> Outcome:
        """For a copy that went out with the titles of the user's files."""
        titles = ", ".join(f"“{title}”" for title in self.unnamed) or "in a chart"
        note = f"it went out with the title of your file ({titles}), which stays there until the article changes"
        return replace(outcome, notes=[*outcome.notes, note])

    def version(self) -> str:
        """Changes when anything does that a reader gets."""
        pictures = [checksum(read_picture(self.folder, name)) for name in (self.cover, *self.pictures.values()) if name]
        about = [self.title, self.description, self.date.timestamp(), self.tags, self.categories, self.author]
        return digest(about, self.written, pictures, self.notice)

    def read_picture(self, name: str) -> bytes:
        data = read_picture(self.folder, name)
        return without_source_lines(data) if name in self.telling_charts else data

    def portrait_widths(self) -> dict[str, int]:
        """By address, for the routes on which we have no style sheet to keep a photograph from filling the screen."""
        widths, names = {}, pictures_in(self.markdown)
        for figure in figures(self.markdown):
            if figure.caption and figure.address in names:
                with suppress(OSError):
                    width, height = upright_size(self.read_picture(names[figure.address]))
                    if height > max(width, _PORTRAIT_HEIGHT):
                        widths[figure.address] = round(width * _PORTRAIT_HEIGHT / height)
        return widths

    def read_pictures(self) -> dict[str, bytes]:
        """The cover and the other pictures, by path."""
        return {name: self.read_picture(name) for name in (self.cover, *self.pictures.values()) if name}


def gather(outputs: OutputFolder, notice: str, slugs: Sequence[str] = ()) -> tuple[list[Post], list[Outcome]]:
    """The articles that may go out, oldest first, and why each of the others may not."""
    read: dict[str, Post | Outcome] = {}
    for entry in outputs.entries():
        if entry.status == "ready" and (not slugs or entry.slug in slugs):
            try:
                read[entry.slug] = _post(outputs, entry, notice)
            except (EditorError, OSError) as error:
                read[entry.slug] = Outcome(entry.slug, "failed", notes=[str(error)])
    # Listed again, in case someone saved an edit while they were being read.
    found = [
        read[entry.slug]
        if entry.status == "ready" and entry.slug in read
        else Outcome(entry.slug, "held", notes=entry.reasons or ["not written yet"])
        for entry in reversed(outputs.entries())
        if not slugs or entry.slug in slugs
    ]
    return [one for one in found if isinstance(one, Post)], [one for one in found if isinstance(one, Outcome)]


def _post(outputs: OutputFolder, entry: Entry, notice: str) -> Post:
    front, markdown = split_front_matter(outputs.text(entry.slug))
    title = _line(front["title"])
    language = _language(_line(front.get("language")), title)
    cover, own = cover_in(front), profile(language)
    updated = _date(_line(front["lastmod"])) if front.get("lastmod") else None
    update = [own.labels.updated.format(own.day(updated))] if updated else []
    date = _date(_line(front.get("date")) or entry.date)
    written, files, charts = _with_files(outputs, entry.slug, with_cover(_without_comments(markdown), cover))
    public = files.renamed(written, dict.fromkeys(files.titles, own.labels.unpublished))
    return Post(
        slug=entry.slug,
        name=_name(_line(front.get("slug"))) or entry.slug,
        title=title,
        description=_line(front.get("description")),
        date=date,
        is_dated=date != _date(entry.date),
        updated=updated,
        language=language,
        tags=_lines(front.get("tags")),
        categories=_lines(front.get("categories")),
        author=", ".join(_lines(front.get("author"))),
        front=front,
        markdown=for_readers(public, own),
        written=written,
        cover=cover,
        folder=outputs.path / entry.slug,
        notice=join_sentences([one_line(notice) or own.labels.notice, *update]),
        unnamed=files.titles,
        telling_charts=charts,
    )


def _with_files(outputs: OutputFolder, slug: str, markdown: str) -> tuple[str, Files, list[str]]:
    """The text with the names that the user has given their files, those that have none, and `telling_charts`."""
    are_all_links = all(line.startswith("[") and "](http" in line for _, line in DEFINITION.findall(markdown))
    if are_all_links and "table-chart-" not in markdown:  # most articles, whose evidence then need not be read
        return markdown, Files(), []
    from editor_agent.render.charts.chart_lines import charts_with_file_titles

    article = outputs.load(slug)
    named = Files.cited_in(markdown, article).renamed(markdown, file_names.remembered(outputs.path, article))
    return named, Files.cited_in(named, article), charts_with_file_titles(article, markdown)


def _without_comments(markdown: str) -> str:
    """A comment is the editor's note to themselves, and was never checked."""
    return outside_code(printable(_NOT_XML.sub("", markdown)), r" ?<!--(?s:.*?)-->", lambda _: "").strip()


def _line(value: object) -> str:
    """YAML makes numbers and dates of what a person leaves unquoted."""
    return "" if value is None else one_line(_NOT_XML.sub("", str(value)))


def _lines(value: object) -> list[str]:
    return list(dict.fromkeys(filter(None, map(_line, value if isinstance(value, list) else [value]))))


def _name(slug: str) -> str:
    """Fit to be one folder on any system and one part of an address, or else empty."""
    name = re.sub(r"[^\w.]+", "-", slug.lower()).encode()[:_NAME_BYTES].decode(errors="ignore").strip("-._")
    return "" if _RESERVED.fullmatch(name) else name


def _language(name: str, title: str) -> Language:
    with suppress(UsageError):
        return parse_language(name)
    return language_of(title)


def _date(text: str) -> datetime:
    """With no offset, it is this machine's time."""
    try:
        moment = datetime.fromisoformat(text)
        return moment if moment.tzinfo else moment.astimezone()
    except (ValueError, OverflowError):
        raise ArticleError(f"the date {text!r} in index.md must be like 2026-05-31 or 2026-05-31T09:00+08:00") from None
