"""An index of the titles, addresses and summaries of a blog's posts. Only a post that has changed is read again."""

import re
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import lxml.html
from lxml import etree

from editor_agent.addresses import bare_address, is_linkable
from editor_agent.article import Passage, Source
from editor_agent.assignment import digest, is_url
from editor_agent.blog.listings import Listed, Lister, Listing
from editor_agent.errors import Outage, UsageError
from editor_agent.files import decode
from editor_agent.language import one_line
from editor_agent.limits import BLOG_SECONDS, MAX_POSTS
from editor_agent.publish.places import all_places
from editor_agent.runs.workspace import Workspace
from editor_agent.sources.fetcher import Gone, fetch
from editor_agent.sources.passages import opening
from editor_agent.sources.readers import Unreadable, extract
from editor_agent.storage.text_index import Reading, TextIndex
from editor_agent.topics.rows import without_secrets

_AT_ONCE = 8  # pages of one site
_SUMMARY_BYTES = 300
_OURS = "article:"  # before the slug of an article in the output folder
_FIELD = r"(?im)^(?:{}) *[:=] *[\"']?(.+?)[\"']? *$"  # of front matter, in YAML or TOML


@dataclass(frozen=True)
class BlogPost:
    key: str  # its address, its file's path, or our slug
    title: str
    summary: str
    address: str  # empty unless it is public and known
    is_public: bool

    @property
    def place(self) -> str:
        """Where a person can find it."""
        return self.address or self.key.removeprefix(_OURS)

    @property
    def path(self) -> str:
        """The folders of its address, which tell a post from the page of a tag or an author."""
        return bare_address(self.address).partition("/")[2].rpartition("/")[0][:40]

    def is_article(self, slug: str) -> bool:
        return self.key == _OURS + slug


@dataclass(frozen=True)
class Blog:
    index: TextIndex
    keys: list[str]
    prefixes: list[str]  # one for each host: the beginning that the addresses of its posts share

    @classmethod
    def open(cls, workspace: Workspace, place: str) -> "Blog":
        """Brings the index up to date. If the site is down, the index serves as it is."""
        place = place if is_url(place) else str(Path(place).expanduser().resolve())
        file = workspace.outputs.state / "blogs" / f"{digest(place)}.db"
        file.parent.mkdir(exist_ok=True)
        index, name = TextIndex(file), without_secrets(place)
        known = {key: stamp for key, stamp in index.stamps().items() if not key.startswith(_OURS)}

        def notify(message: str) -> None:
            workspace.report("notice", f"{name}: {message}")

        try:
            listing = Lister(workspace.settings.allow_private_urls, notify).of(place)
        except (UsageError, Outage) as error:
            if not known or not is_url(place):
                raise type(error)(f"{name}: {error}") from error
            notify(f"{error}; the posts that were found earlier are used")
            listing = Listing([], is_whole=False)
        if len(listing.posts) > MAX_POSTS:
            notify(f"only its first {MAX_POSTS:,} posts are used")
        listed = {each.place: each for each in listing.posts[:MAX_POSTS]}
        changed = [each for each in listed.values() if known.get(each.place) != each.stamp]
        readings, causes = _read_all(changed, workspace.settings.allow_private_urls)
        stamps = {key: stamp for key, stamp in known.items() if key in listed or not listing.is_whole}
        stamps |= {key: listed[key].stamp for key in readings}
        if causes and not stamps:
            raise Outage(f"{name}: none of its posts could be read: {causes[0]}")
        if causes:
            notify(f"posts that were not read: {len(causes):,}, such as {causes[0]}; the next run tries again")

        own = _own_articles(workspace, set(map(bare_address, filter(is_url, stamps))))
        readings |= {post.key: _reading(post) for post in own}
        stamps |= {post.key: digest(vars(post)) for post in own}
        files = index.refresh(stamps, lambda key: readings.get(key) or Reading([], [], try_again=True))
        return cls(index, [each.path for each in files if each.is_read], _prefixes(index.files_of_passages()))

    def everything(self, most: int) -> list[BlogPost]:
        return list(map(_post, self.index.first(most)))

    def closest(self, words: str, most: int) -> list[BlogPost]:
        return list(map(_post, self.index.at(set(self.index.matching(words, most)))))


# A post is kept as one passage: its source's `file` is the address, and its `page` the key.
def _reading(post: BlogPost) -> Reading:
    source = Source(post.title[:200], date="" if post.is_public else "draft", page=post.key, file=post.address)
    return Reading([Passage.of(source, opening(one_line(post.summary), _SUMMARY_BYTES))] if post.title else [], [])


def _post(passage: Passage) -> BlogPost:
    source = passage.source
    return BlogPost(source.page, source.title, passage.text, source.file, is_public=not source.date)


def _read_all(posts: list[Listed], allow_private: bool) -> tuple[dict[str, Reading], list[str]]:
    """Those that could be read in the time allowed, by their places, and the cause for each of the others."""
    read = partial(_read, allow_private=allow_private, until=time.monotonic() + BLOG_SECONDS)
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        results = dict(zip((each.place for each in posts), pool.map(read, posts), strict=True))
    readings = {place: _reading(result) for place, result in results.items() if isinstance(result, BlogPost)}
    return readings, [f"{place} ({result})" for place, result in results.items() if isinstance(result, str)]


def _read(listed: Listed, allow_private: bool, until: float) -> BlogPost | str:
    """The post, or why it was not read."""
    place = listed.place
    try:
        if listed.title:
            return BlogPost(place, listed.title, listed.summary, place, is_public=True)
        if not is_url(place):
            return _in_file(Path(place))
        if time.monotonic() > until:
            return f"reading stops after {BLOG_SECONDS} seconds"
        return _on_page(place, fetch(place, allow_private)[0])
    except (Gone, etree.ParserError):  # with no title, it is neither kept nor asked for again
        return BlogPost(place, "", "", "", is_public=False)
    except (Unreadable, OSError) as error:
        return str(error)


def _on_page(address: str, data: bytes) -> BlogPost:
    """From what the page says of itself, which is many times quicker than finding its text."""
    page = lxml.html.fromstring(decode(data).encode(), parser=lxml.html.HTMLParser(encoding="utf-8"))

    def first(*paths: str) -> str:
        return next(filter(None, (one_line(page.xpath(f"string({path})")) for path in paths)), "")

    title = first("//meta[@property='og:title']/@content", "//title", "//h1")
    described = ("//meta[@name='description']/@content", "//meta[@property='og:description']/@content")
    summary = first(*described, "//article//p[string-length() > 40]", "//p[string-length() > 40]")
    return BlogPost(address, title, summary, address, is_public=True)


def _in_file(file: Path) -> BlogPost:
    data = file.read_bytes()
    page, front = extract(data, ".md"), re.match(r"(?s)\s*(---|\+\+\+)\n(.*?)\n\1", decode(data))

    def field(*names: str) -> str:
        found = re.search(_FIELD.format("|".join(names)), front[2]) if front else None
        return found[1] if found else ""

    address = field("url", "permalink", "canonical", "canonical_?url")
    is_public = field("draft").lower() != "true"
    title, summary = page.title or field("title") or file.stem, page.description or field("description") or page.text
    return BlogPost(str(file), title, summary, address if is_public and is_linkable(address) else "", is_public)


def _own_articles(workspace: Workspace, listed: set[str]) -> list[BlogPost]:
    """The output folder's, other than editions, withdrawn ones, and those that the site lists by now."""
    outputs = workspace.outputs
    assignments = outputs.index.assignments()
    entries = [each for each in outputs.entries() if each.title and each.slug in assignments]
    entries = [each for each in entries if not assignments[each.slug].edition]
    places, posts = all_places(outputs, [each.slug for each in entries]), []
    for entry in entries:
        public = [each.address for each in places[entry.slug] if each.state == "public" and is_url(each.address)]
        address = public[0] if public and entry.status == "ready" else ""
        is_withdrawn = entry.status != "ready" and outputs.is_withdrawn(entry.slug)
        if not is_withdrawn and not listed & set(map(bare_address, public)):
            posts.append(BlogPost(_OURS + entry.slug, entry.title, entry.topic, address, is_public=bool(address)))
    return posts


def _prefixes(addresses: list[str]) -> list[str]:
    shared: dict[str, list[str]] = {}  # by host, the folders that all its posts lie in
    for address in filter(None, addresses):
        host, *path = bare_address(address).split("/")
        folders = shared.setdefault(host, path[:-1])
        while folders != path[: len(folders)]:
            folders.pop()
    return sorted("/".join([host, *folders]) for host, folders in shared.items())
