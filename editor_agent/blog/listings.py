"""Which posts a blog has, from a sitemap, a feed, a site's address or a folder of Markdown."""

import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urljoin, urlsplit

import lxml.html
from lxml import etree

from editor_agent.addresses import is_linkable
from editor_agent.assignment import digest, is_url
from editor_agent.calls.threads import start
from editor_agent.errors import EditorError, Outage, UsageError
from editor_agent.files import decode
from editor_agent.limits import MAX_PAGE_BYTES, MAX_SITEMAPS
from editor_agent.sources.fetcher import fetch
from editor_agent.sources.readers import Unreadable
from editor_agent.topics import feeds

_USUAL_SITEMAPS = ("sitemap.xml", "/sitemap.xml", "/wp-sitemap.xml", "/sitemap_index.xml")
_FEED_LINKS = "//link[@rel='alternate'][contains(@type, 'rss') or contains(@type, 'atom')]/@href"


@dataclass(frozen=True)
class Listed:
    """A post as its listing gives it. Without a title, its page or file must be read."""

    place: str  # an address or a path
    stamp: str  # changes when the post does
    title: str = ""
    summary: str = ""


@dataclass(frozen=True)
class Listing:
    posts: list[Listed]
    is_whole: bool  # if not, a post that it lacks may still exist: a feed has only the newest


@dataclass(frozen=True)
class Lister:
    """An address that the user typed may be private. One that a page, a feed or a sitemap gives is guarded."""

    allow_private: bool
    notify: Callable[[str], None]

    def of(self, place: str) -> Listing:
        if not is_url(place) and Path(place).is_dir():
            return _in_folder(Path(place))
        data, address = feeds.download(place, MAX_PAGE_BYTES) if is_url(place) else (_read(Path(place)), "")
        if listing := self._parsed(data, address) or (self._of_site(data, address) if address else None):
            return listing
        raise UsageError("has no sitemap or feed that can be found; give the address of one, or a folder of Markdown")

    def _of_site(self, home: bytes, address: str) -> Listing | None:
        """Under an address such as example.com/blog/, only the posts below it count."""
        folder = address.partition("?")[0].rstrip("/") + "/"
        for data, found_at in self._candidates(home, folder):
            if (listing := self._parsed(data, found_at)) and listing.posts:
                if not listing.is_whole:
                    self.notify(f"no whole sitemap was found, so only {len(listing.posts):,} posts are listed there")
                below = [each for each in listing.posts if urlsplit(each.place).path.startswith(urlsplit(folder).path)]
                return Listing(below or listing.posts, listing.is_whole)
        return None

    def _candidates(self, home: bytes, folder: str) -> Iterator[tuple[bytes, str]]:
        named: list[str] = []
        for path in _USUAL_SITEMAPS:
            with suppress(Outage):
                yield feeds.download(urljoin(folder, path), MAX_PAGE_BYTES)
        with suppress(Outage):
            named += re.findall(r"(?im)^sitemap: *(\S+)", decode(feeds.download(urljoin(folder, "/robots.txt"))[0]))
        with suppress(etree.ParserError):
            named += lxml.html.fromstring(home).xpath(_FEED_LINKS)
        for address in (urljoin(folder, each) for each in named[:MAX_SITEMAPS]):
            with suppress(Unreadable):
                yield fetch(address, self.allow_private)[0], address

    def _parsed(self, data: bytes, address: str) -> Listing | None:
        root = _xml(data)
        match etree.QName(root).localname if root is not None else "":
            case "urlset":
                return Listing(_in_sitemap(root), is_whole=True)
            case "sitemapindex":
                return self._in_sitemaps([each.place for each in _in_sitemap(root)])
            case "rss" | "feed" | "RDF":
                rows = [row.cells for row in feeds.headlines(decode(data), address, self.notify)]
                posts = [(row["page"], row["topic"], row.get("summary", "")) for row in rows if "page" in row]
                return Listing([Listed(page, digest(*words), *words) for page, *words in posts], is_whole=False)
        return None

    def _in_sitemaps(self, addresses: list[str]) -> Listing:
        if len(addresses) > MAX_SITEMAPS:
            self.notify(f"only its first {MAX_SITEMAPS} sitemaps are read")
        fetches = {each: start("pages", fetch, each, self.allow_private) for each in addresses[:MAX_SITEMAPS]}
        posts, failures = [], 0
        for address, fetching in fetches.items():
            try:
                if (root := _xml(fetching.result()[0])) is None or etree.QName(root).localname != "urlset":
                    raise Unreadable("it is not a sitemap of pages")
                posts += _in_sitemap(root)
            except EditorError as error:
                self.notify(f"its sitemap {address} was not read: {error}")
                failures += 1
        if failures and failures == len(fetches):
            raise Outage("none of its sitemaps could be read")
        return Listing(posts, is_whole=not failures)


def _read(file: Path) -> bytes:
    try:
        with file.open("rb") as stream:
            return stream.read(MAX_PAGE_BYTES + 1)
    except OSError as error:
        raise UsageError(f"cannot be read: {error.strerror}") from error


def _xml(data: bytes) -> Any:
    """None if it is no XML. A sitemap may be compressed."""
    with suppress(zlib.error):
        data = zlib.decompressobj(wbits=31).decompress(data, MAX_PAGE_BYTES + 1) or data
    if len(data) > MAX_PAGE_BYTES:
        raise UsageError(f"is larger than {MAX_PAGE_BYTES // 10**6} MB, the limit for a sitemap or a feed")
    with suppress(etree.XMLSyntaxError):
        return etree.fromstring(data.strip(), etree.XMLParser(resolve_entities=False, recover=True))
    return None


def _in_sitemap(root: Any) -> list[Listed]:
    """The most recently changed first. A page with no date is read only once."""
    found = [((each.findtext("{*}loc") or "").strip(), each.findtext("{*}lastmod")) for each in root.iterchildren("*")]
    posts = [Listed(address, (changed or "").strip() or "-") for address, changed in found if is_linkable(address)]
    return sorted(posts, key=lambda post: post.stamp, reverse=True)


def _in_folder(folder: Path) -> Listing:
    files = [file for pattern in ("*.md", "*.markdown", "*.mdx") for file in folder.rglob(pattern) if file.is_file()]
    shown = [file for file in files if not any(part.startswith(".") for part in file.relative_to(folder).parts)]
    if not shown:
        raise UsageError("has no Markdown files")
    stats = {file: file.stat() for file in shown}
    return Listing([Listed(str(file), f"{it.st_mtime_ns}:{it.st_size}") for file, it in stats.items()], is_whole=True)
