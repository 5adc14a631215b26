"""What the user asks for: a topic and its options, validated before anything is spent."""

import hashlib
import json
import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

from typing_extensions import TypedDict  # pydantic cannot read Python 3.11's own

from editor_agent.addresses import addresses_in, as_a_link, by_name, domain_of, is_linkable, publishable
from editor_agent.errors import UsageError
from editor_agent.language import Language, language_of, one_line, parse_language, printable, profile
from editor_agent.limits import ARTICLE_LENGTHS, MAX_BRIEF, MAX_OWN_LINKS, MAX_STYLE, MAX_TOPIC
from editor_agent.messages import say
from editor_agent.outline import read_outline

RECENT_DAYS = {"day": 1, "week": 7, "month": 31, "year": 366}
COMMONS = "commons"
_NEWER_OPTIONS = ("sites", "not_sites", "outline", "links", "quick", "pictures")
_NO_OPTIONS = (
    "guessed",
    "pages",
    "item",
    "published",
    "blog",
    "posts",
    "stories",
    "story_count",
    "told",
    "last_edition",
)
_SLUG_BYTES = 60
_STRAIGHTEN = str.maketrans("‘’“”–—", "''\"\"--")  # word processors curl these as one types


class Story(TypedDict):
    """One of a round-up's candidates."""

    headline: str
    date: str  # as its feed gave it; may be empty
    pages: list[int]  # places in the assignment's `pages`


class LastEdition(TypedDict):
    """The figures that a standing topic's latest edition took from the user's tables."""

    edition: str
    date: str
    results: dict[str, str]  # the text of each passage, by its query


@dataclass(frozen=True)
class Assignment:
    topic: str
    language: Language
    words: int | None = None  # None: the default for the language and the model
    brief: str = ""
    style: str = ""
    sources: list[str] = field(default_factory=list)  # paths and addresses
    web: bool = True
    recent: str = ""
    edition: str = ""  # 2027-01-02 or 2027-W01 for a standing topic
    front: dict[str, Any] = field(default_factory=dict)  # title, slug, tags, categories, author, date
    guessed: bool | None = None  # whether the language is the topic's, not asked for; None where that was not stored
    sites: list[str] = field(default_factory=list)  # the only domains that a search may give
    not_sites: list[str] = field(default_factory=list)
    outline: str = ""  # in Markdown
    links: list[str] = field(default_factory=list)  # beside those in the brief
    pages: list[str] = field(default_factory=list)  # that a feed gave for the topic; they are no option
    item: str = ""  # what tells that feed's item from all others, whatever its headline becomes
    quick: bool = False  # somebody is waiting: a writer for each section, and no editor
    pictures: str = ""  # "commons", or the path of a folder of the user's own
    # These are found for it, and are no options either.
    published: str = ""  # the day that its feed's item gives
    blog: list[str] = field(default_factory=list)  # where the user's own posts are, which are never sources
    posts: dict[str, str] = field(default_factory=dict)  # those that it may link to: a title and summary, by address
    stories: list[Story] = field(default_factory=list)  # for a round-up, the most important first
    story_count: int = 0  # how many of those are wanted
    told: list[str] = field(default_factory=list)  # the stories of its earlier editions
    last_edition: LastEdition | None = None

    def length(self, is_embedded: bool) -> int:
        """In the language's unit. The embedded model is slow, and best kept short."""
        defaults = profile(self.language)
        return self.words or (defaults.embedded_length if is_embedded else defaults.length)

    def text_bytes(self, is_embedded: bool) -> float:
        """The length in UTF-8, which comes close to measuring meaning alike in every language."""
        return self.length(is_embedded) * profile(self.language).unit_bytes

    # The rule that keeps the user's documents from the web: no call that can write a web query sees their text, or
    # anything that was made from it. A call either researches with `web` and goes by `hides_documents`, or reads
    # the documents and has the assignment of `for_a_reader_of_the_documents`.

    @property
    def hides_documents(self) -> bool:
        """Whether there are documents that the researcher must not see."""
        return self.web and bool(self.sources)

    def for_a_reader_of_the_documents(self) -> "Assignment":
        return replace(self, web=not self.sources)

    @property
    def addresses(self) -> dict[str, str]:
        """Those that were given, whole, by the names that their pages go under. A whole one may hold a secret."""
        return by_name([*filter(is_url, self.sources), *self.pages])

    @property
    def own_pages(self) -> list[str]:
        """The names of those among the user's sources."""
        return [name for name, whole in self.addresses.items() if whole in self.sources]

    @property
    def feed_pages(self) -> list[str]:
        return [name for name, whole in self.addresses.items() if whole in self.pages]

    @property
    def wanted_links(self) -> list[str]:
        """All that the text may link to, whole. One in the brief may be there to be read."""
        read = {place.partition("#")[0] for place in [*self.sources, *self.own_pages]}
        in_brief = [each for each in addresses_in(self.brief) if each.partition("#")[0] not in read]
        return list(dict.fromkeys(self.links + in_brief))[:MAX_OWN_LINKS]

    @property
    def all_links(self) -> list[str]:
        """The same for a prompt, without what may be a secret."""
        return [each if each in self.links else as_a_link(each, publishable(each)) for each in self.wanted_links]

    def without_secrets(self) -> "Assignment":
        names = {whole: name for name, whole in self.addresses.items()}
        sources = [names.get(place, place) for place in self.sources]
        return replace(self, sources=sources, pages=[names[page] for page in self.pages])

    @property
    def series(self) -> str:
        """What all editions of a topic share."""
        return digest(unicodedata.normalize("NFKC", self.topic).casefold().translate(_STRAIGHTEN), self.language)

    @property
    def slug(self) -> str:
        """Readable words and a hash of the identity. The hash also keeps `CON` from being a device on Windows."""
        words = "-".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", self.topic).casefold()))
        short = words.encode()[:_SLUG_BYTES].decode(errors="ignore").strip("-") or "article"
        return "-".join(filter(None, [short, self.edition.lower(), digest(self.series, self.edition)[:8]]))

    @property
    def fingerprint(self) -> str:
        """Changes when any option does. It is stored, so a new option may count in it only when it is set."""
        options = asdict(self) | {"topic": self.series}
        unset = [name for name in _NEWER_OPTIONS if not options[name]]
        return digest({name: value for name, value in options.items() if name not in (*_NO_OPTIONS, *unset)})


def section_count(text_bytes: float) -> int:
    """Six at the default length. A longer article has both more sections and longer ones."""
    return max(3, round(math.sqrt(text_bytes / 200)))


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def is_url(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))


def assign(
    topic: str,
    *,
    lang: str | None = None,
    words: int | None = None,
    brief: str = "",
    style: str = "",
    sources: str | PathLike[str] | Sequence[str | PathLike[str]] = (),
    web: bool = False,
    recent: str | None = None,
    edition: str = "",
    front: Mapping[str, Any] | None = None,
    site: str | Sequence[str] = (),
    not_site: str | Sequence[str] = (),
    outline: str = "",
    link: str | Sequence[str] = (),
    pages: Sequence[str] = (),
    item: str = "",
    published: str = "",
    quick: bool = False,
    pictures: str | PathLike[str] | None = None,
) -> Assignment:
    """Validate a topic and its options. `style` and `outline` are their files' text."""
    topic, brief, style = one_line(topic), printable(brief).strip(), printable(style).strip()
    if not topic:
        raise UsageError(say("topic-empty"))
    if len(topic) > MAX_TOPIC:
        raise UsageError(say("topic-too-long", count=f"{len(topic):,}", limit=f"{MAX_TOPIC:,}"))
    if len(brief) > MAX_BRIEF:
        raise UsageError(say("brief-too-long", count=f"{len(brief):,}", limit=f"{MAX_BRIEF:,}"))
    if len(style) > MAX_STYLE:
        raise UsageError(say("style-too-long", count=f"{len(style):,}", limit=f"{MAX_STYLE:,}"))
    if words is not None and words not in ARTICLE_LENGTHS:
        raise UsageError(
            say("words-out-of-range", least=ARTICLE_LENGTHS[0], most=f"{ARTICLE_LENGTHS[-1]:,}", given=words)
        )
    recent = (recent or "").strip().lower()
    if recent and recent not in RECENT_DAYS:
        raise UsageError(say("recent-unknown", periods=", ".join(RECENT_DAYS), given=repr(recent)))
    places = [_place(str(source)) for source in ([sources] if isinstance(sources, str | PathLike) else sources)]
    language = parse_language(lang) if lang else language_of(topic)
    sites, not_sites = _domains(site), _domains(not_site)
    if both := set(sites) & set(not_sites):
        raise UsageError(say("site-on-both-lists", site=min(both)))
    if outline and read_outline(outline).is_private and not places:
        raise UsageError(say("outline-from-documents"))
    return Assignment(
        topic=topic,
        language=language,
        words=words,
        brief=brief,
        style=style,
        sources=places,
        web=web or not places,
        recent=recent,
        edition=edition,
        front=dict(front or {}),
        guessed=not lang,
        sites=sites,
        not_sites=not_sites,
        outline=printable(outline).strip(),
        links=_links(link),
        pages=list(pages),
        item=item,
        published=published,
        quick=quick,
        pictures=_pictures(str(pictures or ""), may_go_online=web or not places),
    )


def _pictures(given: str, may_go_online: bool) -> str:
    if given.strip().lower() == COMMONS:
        if not may_go_online:
            raise UsageError(say("commons-needs-web"))
        return COMMONS
    folder = Path(given).expanduser()
    if given and not folder.is_dir():
        raise UsageError(say("pictures-not-a-folder", given=repr(given)))
    if given and not any(path.is_file() and path.name[0] != "." for path in folder.rglob("*")):
        raise UsageError(say("pictures-folder-empty", given=repr(given)))
    return given and str(folder.resolve())


def _domains(given: str | Sequence[str]) -> list[str]:
    listed = given if isinstance(given, str) else " ".join(given)
    return sorted({domain_of(each) for each in re.findall(r"[^\s,;，；、|]+", listed)})


def _links(given: str | Sequence[str]) -> list[str]:
    listed = re.split(r"[\s，；、]+|[,;|](?=\s|https?://|$)", given if isinstance(given, str) else " ".join(given))
    links = list(dict.fromkeys(filter(None, listed)))
    if wrong := [link for link in links if not is_linkable(link)]:
        shown = re.sub(r"[^/]*@", "…@", wrong[0])
        raise UsageError(say("link-not-an-address", given=repr(shown)))
    if len(links) > MAX_OWN_LINKS:
        raise UsageError(say("too-many-links", count=len(links), limit=MAX_OWN_LINKS))
    return links


def _place(source: str) -> str:
    if re.search(r"(?i)\.(xml|rss|atom)(\?|$)", source) and not Path(source).is_dir():
        raise UsageError(say("feed-as-source"))
    if is_url(source):
        try:
            publishable(source)
        except ValueError:
            raise UsageError(say("source-not-an-address")) from None
        return source
    path = Path(source).expanduser()
    if not source.strip() or not path.exists():
        raise UsageError(say("source-not-found", path=repr(source)))
    return str(path.resolve())
