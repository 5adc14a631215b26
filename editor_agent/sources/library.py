"""Everything that one article may draw on. Searches and pages start early and in the background, and each is
done once, so page text stays here and out of the graph's checkpoints."""

import math
import threading
from collections import Counter
from collections.abc import Callable, Collection
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from editor_agent.addresses import is_allowed, is_below
from editor_agent.article import Passage, Source
from editor_agent.assignment import Assignment, digest, is_url
from editor_agent.calls.helper import in_helper
from editor_agent.calls.threads import Pool, start
from editor_agent.errors import ArticleError, DeadEnd
from editor_agent.limits import LONG_TABLE, MAX_PAGE_CHARACTERS
from editor_agent.messages import say
from editor_agent.sources.dates import is_recent
from editor_agent.sources.documents import Documents, index_tables
from editor_agent.sources.engines import SearchKind
from editor_agent.sources.fetcher import OffLimits, fetch
from editor_agent.sources.fingerprints import fingerprints_of
from editor_agent.sources.passages import size
from editor_agent.sources.public_address import NOT_PRINTED, address_to_print, address_to_read
from editor_agent.sources.queries import Tables
from editor_agent.sources.readers import Unreadable, extract, suffix_of
from editor_agent.sources.search import Hit, Search
from editor_agent.sources.splitter import cut
from editor_agent.sources.walls import refuse_wall
from editor_agent.storage.text_index import TextIndex

T = TypeVar("T")

FIRST_PAGES, LATER_PAGES = 5, 2  # pages read at once from the topic's own search, and from any other search
QUICK_PAGES = 10  # from the topic's search in a quick run, which seldom searches again
BEST_PAGES = 10  # the best results on the subject, which are always read
WIKIPEDIA_PAGES = 3  # in place of BEST_PAGES, since Wikipedia's pages are long and its requests are rationed
_PAGE_SHARE = 7_000  # bytes; a longer page counts for no more, or one manual would fill a dossier


class Library:
    """This must not be a dataclass: LangChain would copy its fields at each tool call, while threads change them."""

    def __init__(self, assignment: Assignment, search: Search, output: Path, passed_over: Collection[str] = ()) -> None:
        self.assignment, self.search, self.output = assignment, search, output
        self.exclude: Collection[Path] = ()  # drafts that are being checked, and may lie among their own sources
        self.passed_over = passed_over  # addresses that earlier editions used
        self.by_meaning: dict[str, list[str]] = {}  # for each query, the ids of the documents' closest passages
        self._given, self._addresses = assignment.own_pages, assignment.addresses
        self._gaps: dict[str, list[str]] = {}  # what could not be read of the pages that the user gave
        self._sheets: dict[str, tuple[Path, Source]] = {}  # the index of each spreadsheet among those pages
        self._work: dict[object, Future[Any]] = {}
        self._stand_ins: dict[str, Hit] = {}  # by the address of the unreadable page that each is read in place of
        self._texts: dict[str, str] = {}  # by address, the text that a search service gave with its result
        self._arrived: set[str] = set()  # addresses whose sites have answered
        self._lock = threading.RLock()

    def _once(self, pool: Pool, key: object, work: Callable[..., T], *arguments: Any) -> Future[T]:
        with self._lock:
            if key not in self._work:
                self._work[key] = start(pool, work, *arguments)
            return self._work[key]

    def find(self, query: str, kind: SearchKind = "web", recent: str = "") -> Future[list[Hit]]:
        """Search, and start to read the first few new results. A result whose page was started is marked `read`."""
        recent = self.assignment.recent or recent
        return self._once("searches", (query, kind, recent), self._find, query, kind, recent)

    def _find(self, query: str, kind: SearchKind, recent: str) -> list[Hit]:
        found = self.search.find(query, kind, recent, self.assignment.sites, self.assignment.not_sites)
        hits = [hit for hit in found if hit.source.url not in self.passed_over and self._allows(hit.source.url)]
        hits = [hit for hit in hits if is_recent(hit.source.date, recent)]
        first_pages = QUICK_PAGES if self.assignment.quick else FIRST_PAGES
        pages = first_pages if query == self.assignment.topic else LATER_PAGES
        pages = 1 if self.search.engine == "wikipedia" else pages + (self.assignment.words or 0) // 2500
        with self._lock:
            self._texts |= {hit.source.url: hit.text[:MAX_PAGE_CHARACTERS] for hit in hits if hit.text}
            hits = [replace(hit, text="") for hit in hits]
            new = [hit for hit in hits if hit.source.url not in self._work]
            for hit in new[:pages]:
                self._once("pages", hit.source.url, self._read_result, hit, query, new[pages:])
            return [replace(hit, read=hit.source.url in self._work) for hit in hits]

    def _allows(self, url: str) -> bool:
        is_the_user_s_post = is_below(url, self.assignment.blog)  # which may be out of date
        return is_allowed(url, self.assignment.sites, self.assignment.not_sites) and not is_the_user_s_post

    def _read_result(self, hit: Hit, query: str, spare: list[Hit]) -> list[Passage]:
        """If the result's page cannot be read, start to read the next spare result in its place."""
        try:
            return self._read(hit.source, hit.snippet, query)
        except Unreadable:
            with self._lock:
                if following := next((each for each in spare if each.source.url not in self._work), None):
                    self._stand_ins[hit.source.url] = following
                    self._once("pages", following.source.url, self._read_result, following, query, spare)
            raise

    def read(self, source: Source, snippet: str = "") -> Future[list[Passage]]:
        return self._once("pages", source.url, self._read, source, snippet)

    def _read(self, source: Source, snippet: str, query: str = "") -> list[Passage]:
        """Prefer the page to the search service's copy, in which hidden and struck text cannot be recognised."""
        if self.search.engine == "wikipedia" and source.url not in self._given and source.title:
            text = self._texts.get(source.url) or self.search.wikipedia.text(source)
            return cut(source, text[:MAX_PAGE_CHARACTERS])
        try:
            return self._read_page(source, snippet, query)
        except Unreadable as error:
            if isinstance(error, OffLimits) or source.url not in self._texts:
                raise
        refuse_wall(self._texts[source.url], snippet, query)
        return cut(source, self._texts[source.url])

    def _read_page(self, source: Source, snippet: str, query: str) -> list[Passage]:
        is_given = source.url in self._given
        allows = (lambda _: True) if is_given else self._allows
        whole, allow_private = self._addresses.get(source.url), self.search.settings.allow_private_urls
        data, media_type = fetch(address_to_read(source, whole), allow_private, allows)
        self._arrived.add(source.url)
        page = extract(data, suffix := suffix_of(data, media_type), media_type)
        if suffix == ".html":
            refuse_wall(page.text, snippet, query)
        link = source.link
        if whole and link is None and (printed := address_to_print(whole, page, allow_private)) != source.url:
            link = printed
        unlinked = [say("cited-without-link", cause=NOT_PRINTED)] if link == "" else []
        if whole:
            self._gaps[source.url] = page.gaps + unlinked
        # Search engines shorten long titles, and may give the date on which they last saw a page.
        searched_title = source.title if suffix == ".html" else ""  # a file's may come from its hidden properties
        is_whole = searched_title and not searched_title.endswith(("...", "…"))
        title = searched_title if is_whole else page.title or searched_title
        text = page.text if is_given else page.text[:MAX_PAGE_CHARACTERS]
        read = Source(title or source.site, source.url, page.date or source.date, link=link)
        if is_given and page.tables:
            self._sheets[source.url] = index_tables(self.output, source.url, data, page.tables), read
        return cut(read, text, page.paged)

    def web_passages(
        self, hits: list[Hit], stragglers: float = 0.25, grace: float = 1, snippets: bool = True
    ) -> list[Passage]:
        """The slowest share of the pages gets only `grace` seconds more than the rest. With `snippets`, a result
        whose page cannot be read, or not soon enough, still gives its snippet."""
        wanted = list({hit.source.url: hit for hit in hits if hit.read}.values())
        while len(pending := self._pending(wanted)) > len(wanted) * stragglers:
            wait(pending, return_when=FIRST_COMPLETED)
        wait(pending, grace)
        wait([self._work[url] for url in self._arrived.copy()])  # a page that has arrived only needs parsing
        if snippets and not wanted:
            return [Passage.of(hit.source, hit.snippet) for hit in hits if hit.snippet]
        passages: list[Passage] = []
        for hit in (each for first in wanted for each in self._with_stand_ins(first)):
            page = self.read(hit.source, hit.snippet)
            if page.done() and not isinstance(page.exception(), Unreadable | ArticleError):
                passages += page.result()
            elif snippets and hit.snippet and not (page.done() and isinstance(page.exception(), OffLimits)):
                passages.append(Passage.of(hit.source, hit.snippet))
        return [passage for passage in passages if is_recent(passage.source.date, self.assignment.recent)]

    def read_down(self, hits: list[Hit], query: str, room: int) -> list[Passage]:
        """Read the results' pages, the best first, until they fill `room` bytes or no result is left."""
        is_rationed = self.search.engine == "wikipedia"
        wanted = WIKIPEDIA_PAGES if is_rationed else BEST_PAGES
        while True:
            chosen = [hit for place, hit in enumerate(hits) if place < wanted or hit.source.url in self._work]
            for hit in chosen:
                self._once("pages", hit.source.url, self._read, hit.source, hit.snippet, query)
            own = {hit.source.url for hit in chosen}  # a page that was read in the place of one was not chosen
            passages = [p for p in self.web_passages([replace(h, read=True) for h in chosen]) if p.source.url in own]
            sizes = Counter[str]()
            for passage in passages:
                sizes[passage.source.url] += size(passage.text)
            filled = sum(min(each, _PAGE_SHARE) for each in sizes.values())
            if is_rationed or filled >= room or len(chosen) == len(hits):
                return passages
            wanted = max(wanted + 1, math.ceil(len(chosen) * room / max(1, filled)))

    def fingerprints(self, sources: list[Source]) -> dict[str, str]:
        """A fingerprint for each source that this run has read whole, by the source's key."""
        versions, documents = {}, self._documents()
        for source in sources:
            page = self._work.get(source.url)
            if page and page.done() and not page.exception():
                versions[source.key] = page.result()
            elif source.file and documents and source.key not in versions:
                versions[source.key] = documents.index.titled(source.title)
        return in_helper(fingerprints_of, versions)

    def why_unread(self) -> str:
        """The commonest reason why this run could not read a page."""
        with self._lock:
            pages = [page for key, page in self._work.items() if isinstance(key, str) and is_url(key)]
        causes = [page.exception() if page.done() else say("page-too-slow") for page in pages]
        counts = Counter(str(cause) for cause in causes if cause)
        return max(counts, key=counts.__getitem__, default="")

    def _with_stand_ins(self, hit: Hit) -> list[Hit]:
        chain = [hit]
        while following := self._stand_ins.get(chain[-1].source.url):
            chain.append(following)
        return chain

    def _pending(self, hits: list[Hit]) -> set[Future[list[Passage]]]:
        with self._lock:
            last = [self._with_stand_ins(hit)[-1] for hit in hits]
            return {page for hit in last if not (page := self.read(hit.source, hit.snippet)).done()}

    def own_passages(self, queries: list[str]) -> list[Passage]:
        """The passages from the files and addresses that the user gave."""
        passages = self.tables().descriptions() + self._own_pages()
        if documents := self._documents():
            passages += [passage for query in queries for passage in documents.find(query)] + documents.opening()
            if self.search.settings.embeddings:
                passages += self._by_meaning(documents, queries)
        return list({passage.id: passage for passage in passages}.values())

    def tables(self) -> Tables:
        """Those of the spreadsheets that the user gave."""
        documents = self._documents()
        wait([self.read(Source("", url)) for url in self._given])
        indexes = [self._sheets[url][0] for url in self._given if url in self._sheets]

        def source_at(path: str) -> Source:
            return documents.source_at(path) if documents and path not in self._sheets else self._sheets[path][1]

        return Tables([documents.index.file, *indexes] if documents else indexes, source_at)

    def _by_meaning(self, documents: Documents, queries: list[str]) -> list[Passage]:
        from editor_agent.sources.meaning import Meaning

        meaning = Meaning(self.search.settings, self.search.payer, documents.folder)
        rankings = meaning.nearest(queries, documents.index.everything())
        for query, ranking in zip(queries, rankings, strict=True):
            self.by_meaning[query] = [passage.id for passage in ranking]
        return documents.around([passage.place for ranking in rankings for passage in ranking])

    def own_version(self) -> str:
        """A hash that changes when one of the user's files or pages changes."""
        documents = self._documents()
        return digest(
            documents and documents.version, [passage.id for passage in self._own_pages()], *self._sheet_versions()
        )

    def _sheet_versions(self) -> list[dict[str, str]]:
        return [TextIndex(index).stamps() for _, (index, _) in sorted(self._sheets.items())]

    def left_out(self) -> list[str]:
        """A notice for each of the user's files and pages that could not be read in full."""
        documents = self._documents()
        notices = list(documents.left_out) if documents else []
        if not self.search.settings.judge:
            long = [table for table in self.tables().stored.values() if table.size > LONG_TABLE]
            notices += [say("long-table-unread", table=table.name, count=f"{table.size:,}") for table in long]
        for url in self._given:
            if isinstance(error := self.read(Source("", url)).exception(), Unreadable):
                notices.append(say("source-left-out", source=url, cause=error))
        return notices + [
            say("about", subject=url, remark=gap) for url in self._addresses for gap in self._gaps.get(url, [])
        ]

    def _own_pages(self) -> list[Passage]:
        pages = {url: self.read(Source("", url)) for url in self._given}
        unread = {url: page.exception() for url, page in pages.items() if isinstance(page.exception(), Unreadable)}
        if unread and not self.assignment.web and len(unread) == len(set(self.assignment.sources)):
            url, error = next(iter(unread.items()))
            raise DeadEnd(say("only-source-unreadable", source=url, cause=error))
        return [passage for url, page in pages.items() if url not in unread for passage in page.result()]

    def _documents(self) -> Documents | None:
        files = [place for place in self.assignment.sources if not is_url(place)]
        return self._once("pages", "documents", Documents, files, self.output, self.exclude).result() if files else None
