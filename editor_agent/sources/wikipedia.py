"""Wikipedia, or another MediaWiki: the search that needs no key."""

import re
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from editor_agent.article import Source
from editor_agent.calls.call import Payer, Rate
from editor_agent.language import STOP_WORDS, Language, profile
from editor_agent.services import Service
from editor_agent.settings import Settings
from editor_agent.sources.engines import ask

_ANONYMOUS = Rate(10, 60)  # what Wikipedia allows a client that gives no contact
_END_MATTER = re.compile(r"(?m)^== (?:See also|References|Notes|External links|[参參][见見考]\w*|外部[链連]\w) ==")

_turns = threading.Semaphore(3)  # Wikipedia's limit on requests at once


@dataclass(frozen=True)
class Wikipedia:
    settings: Settings
    language: Language  # of the article
    payer: Payer

    def results(self, query: str, language: Language) -> list[dict[str, str]]:
        """The search results. The same request also brings the first result's text."""
        site = self._given_site or f"https://{profile(language).base}.wikipedia.org"
        words = [word for word in re.findall(r"\w+", query) if word.lower() not in STOP_WORDS][:12]
        # Wikipedia finds only pages that have every word, so a long query may need a second try with OR.
        for wanted in dict.fromkeys(filter(None, [query[:300], " OR ".join(words)])):
            listing = {"list": "search", "srsearch": wanted, "srlimit": 5}
            found = self._extracts(site, **listing, generator="search", gsrsearch=wanted, gsrlimit=1)
            texts = {page.get("title"): _text_of(page) for page in found.get("pages", {}).values()}
            if found.get("search"):
                return [
                    item | {"url": _address(site, item["title"]), "text": texts.get(item["title"], "")}
                    for item in found["search"]
                ]
        return []

    def has(self, source: Source) -> bool:
        site = self._given_site
        is_its_site = source.site.endswith(".wikipedia.org") or (bool(site) and source.url.startswith(site))
        return is_its_site and source.url == _address(source.url.rpartition("/wiki/")[0], source.title)

    def text(self, source: Source) -> str:
        found = self._extracts(source.url.rpartition("/wiki/")[0], titles=source.title, redirects=1)
        return "\n".join(map(_text_of, found.get("pages", {}).values()))

    @property
    def base(self) -> str:
        return profile(self.language).base

    @property
    def script(self) -> dict[str, object]:
        """The parameters that have Chinese pages found in either script, and given in the article's."""
        return {"variant": profile(self.language).search_locale[0], "converttitles": 1} if self.base == "zh" else {}

    def aside(self, host: str, **parameters: object) -> Any:
        """The whole reply of one of Wikimedia's sites, which the article can do without."""
        return self._ask(self._given_site or f"https://{host}", parameters, dict, optional=True)

    @property
    def _given_site(self) -> str:
        """The user's own MediaWiki, or empty."""
        return self.settings.services["wikipedia"].url.removesuffix("/api.php").removesuffix("/w")

    def _extracts(self, site: str, **which: object) -> Any:
        parameters = {"action": "query", "prop": "extracts", "explaintext": 1, **which, **self.script}
        return self._ask(site, parameters, lambda reply: reply.get("query", {}))

    def _ask(self, site: str, parameters: dict[str, object], read: Callable[[Any], Any], optional: bool = False) -> Any:
        settings, given = self.settings, self.settings.services["wikipedia"].url
        url = given if given.endswith("api.php") else f"{site}/w/api.php"
        request = {"method": "GET", "url": url, "params": {"format": "json", **parameters}}
        named = {"User-Agent": f"editor-agent/0.1 ({settings.contact})"} if settings.contact else {}
        rate = Rate.each_second(settings.search_rate) if given or named or settings.search_rps else _ANONYMOUS
        with _turns:
            return ask(self.payer, Service("wikipedia", site), rate, request, named, read, optional)


def _address(site: str, title: str) -> str:
    return f"{site}/wiki/{quote(title.replace(' ', '_'))}"


def _text_of(page: dict[str, Any]) -> str:
    text = _END_MATTER.split(page.get("extract", ""))[0]
    return re.sub(r"(?m)^=+ (.*?) =+$", r"## \1", text)
