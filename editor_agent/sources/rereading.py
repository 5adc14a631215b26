"""An article's sources as they are now."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from editor_agent.article import Passage, Source
from editor_agent.assignment import Assignment, is_url
from editor_agent.errors import ArticleError, BadFile
from editor_agent.language import length
from editor_agent.language.wording import overlap
from editor_agent.messages import say
from editor_agent.sources.cutting import cut
from editor_agent.sources.documents import Documents
from editor_agent.sources.fetching import Gone, fetch
from editor_agent.sources.printing import address_to_read
from editor_agent.sources.readers import Unreadable, extract, suffix_of
from editor_agent.sources.search import Search
from editor_agent.sources.walls import refuse_wall

# A page's own word that it was wrong, which may stand far from the words that it concerns.
CORRECTION = re.compile(
    r"(?im)^\W*(?:(?:corrections?|corrected|clarification|retraction|retracted|erratum|editor['’]s note|korrektur)"
    r"\s*(?:[:,(—–-]|on\b|\d|$)|更正|勘误|撤稿|updated?\b.*\b(?:wrong|incorrect|error|mistake|corrected)\b)"
    r"|\b(?:article|story|report|paper|post|page) (?:has been|was) (?:corrected|amended|retracted|withdrawn|removed)"
    r"|(?:an earlier|a previous) version of this"
)
_NOT_FOUND = re.compile(r"(?i)not found|no longer (?:exists|available)|(?:does not|doesn['’]t) exist|不存在|已被?删除")
_A_TOOL_S = re.compile(r"[a-z_][\w-]*(?:: .*)?")  # the title of a tool's answer, which cannot be asked for again
_SHORT, _SAME_PAGE = 120, 0.2  # words; and the share of its old terms that a page must have to be the same one


@dataclass(frozen=True)
class Reading:
    """With no passages, the source is gone."""

    passages: list[Passage]
    all_text: Callable[[], str] = str  # of a page, with what was not taken for its story


def can_be_read_again(source: Source, assignment: Assignment) -> bool:
    has_files = not all(map(is_url, assignment.sources))
    return bool(source.url) or (has_files and not _A_TOOL_S.fullmatch(source.title))


def read_again(source: Source, known: list[Passage], assignment: Assignment, search: Search, output: Path) -> Reading:
    """`known` is what the article has of it. Raises Unreadable for what may be so only for now."""
    if not source.url:
        return _document(source, assignment, output)
    try:
        if source.url not in assignment.own_pages and search.wikipedia.has(source):
            return Reading(cut(source, search.wikipedia.text(source)))
        address = address_to_read(source, assignment.addresses.get(source.url))
        return _page(address, source, known, search.settings.allow_private_urls)
    except Gone:
        return Reading([])
    except ArticleError as error:
        raise Unreadable(str(error)) from None


def _page(address: str, source: Source, known: list[Passage], allow_private: bool) -> Reading:
    data, media_type = fetch(address, allow_private)
    page = extract(data, suffix := suffix_of(data, media_type), media_type)
    passages = cut(source, page.text, page.paged)
    if suffix != ".html":
        return Reading(passages)

    @cache
    def everything() -> str:
        from editor_agent.sources.readers.html import all_text

        return all_text(data, media_type)

    was = " ".join(passage.text for passage in known)
    if overlap(was, [page.text]) < 0.9 and not CORRECTION.search(page.text):
        is_a_notice = length(page.text) < _SHORT and overlap(was, [everything()]) < _SAME_PAGE
        if is_a_notice and _NOT_FOUND.search(page.text):
            raise Gone(say("page-says-gone"))
        refuse_wall(page.text)
        if is_a_notice:
            raise Unreadable(say("page-now-a-notice"))
    return Reading(passages, everything)


def _document(source: Source, assignment: Assignment, output: Path) -> Reading:
    """A document is known by its title. If none has that any more, it may have been given another."""
    places = [place for place in assignment.sources if not is_url(place)]
    if away := [place for place in places if not Path(place).exists() and not Path(place).parent.exists()]:
        raise Unreadable(say("path-away", path=away[0]))  # as on a disk that is not mounted
    if not any(Path(place).exists() for place in places):
        return Reading([])
    try:
        documents = Documents([place for place in places if Path(place).exists()], output)
    except BadFile as error:
        raise Unreadable(str(error)) from None
    everything = documents.index.everything()
    own = [passage for passage in everything if passage.source.title == source.title]
    if not own and (unread := [line for line in documents.left_out if "kinds that can be read" not in line]):
        raise Unreadable(unread[0])
    return Reading(own or everything)
