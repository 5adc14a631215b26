"""An article's sources as they are now."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from editor_agent.article import Passage, Source
from editor_agent.assignment import is_url
from editor_agent.errors import ArticleError, BadFile
from editor_agent.language import length
from editor_agent.language.wording import overlap
from editor_agent.limits import MAX_PAGE_CHARACTERS
from editor_agent.messages import say
from editor_agent.sources.documents import Documents
from editor_agent.sources.fetcher import Gone, fetch
from editor_agent.sources.library import Library
from editor_agent.sources.public_address import address_to_read
from editor_agent.sources.readers import Unreadable, extract, suffix_of
from editor_agent.sources.splitter import cut
from editor_agent.sources.walls import refuse_wall

_NOT_FOUND = re.compile(r"(?i)not found|no longer (?:exists|available)|(?:does not|doesn['’]t) exist|不存在|已被?删除")
_TOOL_TITLE = re.compile(r"[a-z_][\w-]*(?:: .*)?")  # the title that a tool's answer is given
_SHORT = 120  # words
_SAME_PAGE = 0.2  # the share of its old terms that a page must still have to be the same page


@dataclass(frozen=True)
class Rereader:
    library: Library
    stored: list[Passage]  # the passages that the article has saved, from all its sources

    def read(self, source: Source) -> list[Passage]:
        """The source's passages today, under the title and date in its footnote. Raises Gone if the source no longer
        exists, and Unreadable if the failure may be temporary."""
        known = [each for each in self.stored if each.source.whole == source]
        try:
            now = self._page(source, known) if source.url else self._document(source, known)
        except ArticleError as error:
            raise Unreadable(str(error)) from None
        if not source.title:  # a person has cited it, by its address alone
            return now
        return [Passage.of(replace(source, page=each.source.page), each.text, each.place) for each in now]

    def answers(self, source: Source) -> dict[str, Passage]:
        """Today's answer to each stored query of the source. A query whose table or column has gone has none."""
        answers = {}
        for old in (each for each in self.stored if each.query and each.source.whole == source):
            with suppress(ValueError, BadFile):
                answers[old.query] = Passage.of(source, self.library.tables().answer(old.query).text, query=old.query)
        return answers

    def _page(self, source: Source, known: list[Passage]) -> list[Passage]:
        assignment, search = self.library.assignment, self.library.search
        if not source.title:
            return self.library.read(source).result()
        if all(map(self._is_a_snippet, known)):
            raise Unreadable(say("only-a-snippet"))
        longest = None if source.url in assignment.own_pages else MAX_PAGE_CHARACTERS
        if longest and search.wikipedia.has(source):
            return cut(source, search.wikipedia.text(source)[:longest])
        address = address_to_read(source, assignment.addresses.get(source.url))
        data, media_type = fetch(address, search.settings.allow_private_urls)
        page = extract(data, suffix := suffix_of(data, media_type), media_type)
        if suffix == ".html":
            _refuse_a_stand_in(page.text, " ".join(each.text for each in known))
        return cut(source, page.text[:longest], page.paged)

    def _is_a_snippet(self, passage: Passage) -> bool:
        """A snippet is a search's summary, which never stood on the page. It has no place, but in articles from version
        0.1.0 no passage has one."""
        knows_places = any(each.place for each in self.stored)
        return (
            bool(passage.text)
            and not (passage.place or passage.query)
            and (knows_places or passage.text.endswith(("...", "…")))
        )

    def _document(self, source: Source, known: list[Passage]) -> list[Passage]:
        """Find the document by its title, or else by its file. If no file was stored, any document may be the one."""
        files = {each.source.file for each in known} - {""}
        documents = self._documents if source.may_be_a_file(self.library.assignment, self.stored) else None
        if documents and (own := documents.index.titled(source.title, files)):
            return own
        if not files and (not self._places or _TOOL_TITLE.fullmatch(source.title)):
            raise Unreadable(say("only-a-tool-s-answer"))
        if documents and documents.unread:
            raise Unreadable(documents.unread[0])
        if files or not documents:
            raise Gone(say("file-gone"))
        return documents.index.everything()

    @property
    def _places(self) -> list[Path]:
        return [Path(place) for place in self.library.assignment.sources if not is_url(place)]

    @cached_property
    def _documents(self) -> Documents | None:
        if away := [place for place in self._places if not place.parent.exists()]:
            raise Unreadable(say("path-away", path=away[0]))  # as on a disk that is not mounted
        there = [str(place) for place in self._places if place.exists()]
        try:
            return Documents(there, self.library.output) if there else None
        except BadFile as error:
            raise Unreadable(str(error)) from None


def _refuse_a_stand_in(text: str, was: str) -> None:
    """A site may answer 200 with a wall or a short notice in the page's place."""
    if overlap(was, [text]) >= 0.9 and was:
        return
    is_a_notice = length(text) < _SHORT and (not was or overlap(was, [text]) < _SAME_PAGE)
    if is_a_notice and _NOT_FOUND.search(text):
        raise Gone(say("page-says-gone"))
    refuse_wall(text)
    if is_a_notice and was:
        raise Unreadable(say("page-now-a-notice"))
