"""Everything that one article may draw on. Searches and pages start early and in the background, and each is
done once, so page text stays here and out of the graph's checkpoints."""

import threading
from collections.abc import Callable, Collection
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from editor_agent.article import Passage, Source
from editor_agent.assignment import Assignment, digest, is_url
from editor_agent.calls import spawn
from editor_agent.errors import ArticleError, DeadEnd
from editor_agent.progress import Reporter
from editor_agent.sources.dates import is_recent
from editor_agent.sources.documents import Documents
from editor_agent.sources.extraction import extract, suffix_of
from editor_agent.sources.fetching import Unreadable, fetch
from editor_agent.sources.passages import cut
from editor_agent.sources.search import Hit, Search, SearchKind

T = TypeVar("T")

MAX_PAGE_CHARACTERS = 200_000
FIRST_PAGES, LATER_PAGES = 5, 2  # read of the topic's own search, and of each other


class Library:
    """No dataclass: LangChain copies those field by field before each tool call, while other threads add work."""

    def __init__(
        self, assignment: Assignment, search: Search, output: Path, report: Reporter, passed_over: Collection[str] = ()
    ) -> None:
        self.assignment, self.search, self.output, self.report = assignment, search, output, report
        self.passed_over = passed_over  # addresses that earlier editions used
        self._work: dict[object, Future[Any]] = {}
        self._lock = threading.RLock()

    def _once(self, key: object, work: Callable[..., T], *arguments: Any) -> Future[T]:
        with self._lock:
            if key not in self._work:
                self._work[key] = spawn(work, *arguments)
            return self._work[key]

    def find(self, query: str, kind: SearchKind = "web", recent: str = "") -> Future[list[Hit]]:
        """Search, and start to read the first few results that are new. Those come back marked `read`."""
        recent = self.assignment.recent or recent
        return self._once((query, kind, recent), self._find, query, kind, recent)

    def _find(self, query: str, kind: SearchKind, recent: str) -> list[Hit]:
        found = self.search.find(query, kind, recent)
        hits = [hit for hit in found if is_recent(hit.source.date, recent) and hit.source.url not in self.passed_over]
        pages = FIRST_PAGES if query == self.assignment.topic else LATER_PAGES
        pages += (self.assignment.words or 0) // 2500
        with self._lock:
            new = [hit for hit in hits if hit.source.url not in self._work]
            for hit in new[: 1 if self.search.engine == "wikipedia" else pages]:
                self.read(hit.source)
            return [replace(hit, read=hit.source.url in self._work) for hit in hits]

    def read(self, source: Source) -> Future[list[Passage]]:
        return self._once(source.url, self._read, source)

    def _read(self, source: Source) -> list[Passage]:
        if self.search.engine == "wikipedia" and source.url not in self.assignment.sources and source.title:
            return cut(source, self.search.wikipedia_text(source)[:MAX_PAGE_CHARACTERS])
        data, media_type = fetch(source.url, self.search.settings.allow_private_urls)
        page = extract(data, suffix_of(data, media_type))
        # Search engines shorten long titles, and know some dates only roughly.
        title = page.title if page.title and (not source.title or source.title.endswith(("...", "…"))) else source.title
        date = max(source.date, page.date, key=len)
        return cut(Source(title or source.site, source.url, date), page.text[:MAX_PAGE_CHARACTERS])

    def web_passages(
        self, hits: list[Hit], stragglers: float = 0.25, grace: float = 1, snippets: bool = True
    ) -> list[Passage]:
        """The slowest share of the pages gets only `grace` seconds more than the rest. With `snippets`, a page that
        cannot be read, or not soon enough, still gives its snippet."""
        pages = {hit.source.url: self.read(hit.source) for hit in hits if hit.read}
        pending = set(pages.values())
        while len(pending) > len(pages) * stragglers:
            pending = wait(pending, return_when=FIRST_COMPLETED).not_done
        wait(pending, grace)
        passages: list[Passage] = []
        for hit in hits:
            page = pages.get(hit.source.url)
            if page and page.done() and not isinstance(page.exception(), Unreadable | ArticleError):
                passages += page.result()
            elif snippets and hit.snippet and (page or not pages):
                passages.append(Passage.of(hit.source, hit.snippet))
        return [passage for passage in passages if is_recent(passage.source.date, self.assignment.recent)]

    def own_passages(self, queries: list[str]) -> list[Passage]:
        """From the files and addresses that the user gave."""
        passages = self._own_pages()
        if documents := self._documents():
            passages += [passage for query in queries for passage in documents.find(query)] + documents.opening()
        return list({passage.id: passage for passage in passages}.values())

    def own_version(self) -> str:
        """Changes when one of those files or pages does."""
        documents = self._documents()
        return digest(documents and documents.version, [passage.id for passage in self._own_pages()])

    def _own_pages(self) -> list[Passage]:
        addresses = [place for place in self.assignment.sources if is_url(place)]
        pages = {url: self.read(Source("", url)) for url in addresses}
        unread = {url: page.exception() for url, page in pages.items() if isinstance(page.exception(), Unreadable)}
        for url, error in unread.items():
            if not self.assignment.web and unread.keys() == set(self.assignment.sources):
                raise DeadEnd(f"no sources: {url} cannot be read: {error}")
            self._once(("unread", url), self._notify, f"{url} was left out: {error}").result()
        return [passage for url, page in pages.items() if url not in unread for passage in page.result()]

    def _documents(self) -> Documents | None:
        files = [place for place in self.assignment.sources if not is_url(place)]
        return self._once("documents", Documents, files, self.output, self._notify).result() if files else None

    def _notify(self, notice: str) -> None:
        self.report("notice", notice)
