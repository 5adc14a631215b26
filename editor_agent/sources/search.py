"""Web search, by whichever service is set up."""

import html
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, TypeVar

from editor_agent.article import Source
from editor_agent.assignment import is_url
from editor_agent.calls.call import Payer, Rate
from editor_agent.errors import ArticleError
from editor_agent.language import Language, guess_language, one_line, printable, profile
from editor_agent.services import Service
from editor_agent.settings import Settings
from editor_agent.sources.dates import iso_date
from editor_agent.sources.engines import MANNERS, Manner, Query, SearchKind, Sought, ask
from editor_agent.sources.wikipedia import Wikipedia

T = TypeVar("T")

_TITLES = 6
_SNIPPET_CHARACTERS = 1_000
_WIKIPEDIA = replace(MANNERS["deepseek"], text="text")  # Wikipedia's results have the same fields as DeepSeek's

_without_operators: set[Service] = set()  # accounts that have refused site:, and are given the domain as a keyword


@dataclass(frozen=True)
class Hit:
    source: Source
    snippet: str
    read: bool = False
    text: str = ""  # of the page, where the service gives it


@dataclass(frozen=True)
class Search:
    settings: Settings
    language: Language
    payer: Payer

    @property
    def engine(self) -> str:
        return self.settings.search_engine

    @property
    def wikipedia(self) -> Wikipedia:
        return Wikipedia(self.settings, self.language, self.payer)

    def find(
        self,
        words: str,
        kind: SearchKind = "web",
        recent: str = "",
        sites: Sequence[str] = (),
        not_sites: Sequence[str] = (),
    ) -> list[Hit]:
        """`sites` and `not_sites` only steer the search, so the caller must still filter the results."""
        words = _plain_words(words)
        if not words:
            return []
        language = self._language_of(words)
        if self.engine == "wikipedia":
            return _hits(self.wikipedia.results(words, language), _WIKIPEDIA)
        if kind == "community":
            words += f" {profile(language).forums}"
        service, query = self.settings.services[self.engine], Query(words, kind, recent, language, sites, not_sites)
        if service not in _without_operators:
            try:
                return self._ask(service, query)
            except ArticleError as error:
                if not query.operators or "pattern not allowed" not in str(error):
                    raise
                _without_operators.add(service)
        return self._ask(service, replace(query, words=" ".join([words, *sites]), sites=(), not_sites=()))

    def sought(self, words: str) -> list[Sought]:
        """What the service suggests beside that search, or else the titles of its first results."""
        if (manner := MANNERS.get(self.engine)) and (words := _plain_words(words)):
            query = Query(words, "web", "", self._language_of(words))
            related = self._reply(self.settings.services[self.engine], query, manner.related)
            if found := [Sought(one_line(str(each))[:200], True) for each in related or [] if each]:
                return found
        return [Sought(hit.source.title, False) for hit in self.find(words)[:_TITLES]]

    def _language_of(self, words: str) -> Language:
        """An English query for a Chinese article is after English pages."""
        guess, own = guess_language(words), profile(self.language)
        other = profile(guess.language)
        return guess.language if other.base != own.base and (guess.sure or other.script != own.script) else own.tag

    def _ask(self, service: Service, query: Query) -> list[Hit]:
        manner = MANNERS[service.name]
        return self._reply(service, query, lambda reply: _hits(manner.results(reply), manner))

    def _reply(self, service: Service, query: Query, read: Callable[[Any], T]) -> T:
        manner = MANNERS[service.name]
        header, scheme = manner.key_header
        headers = {header: scheme + service.key} if service.key else {}
        rate, request = Rate.each_second(self.settings.search_rate), manner.request(service.url, query)
        return ask(self.payer, service, rate, request, headers, read)


def _plain_words(words: str) -> str:
    """Serper's free plan refuses quotes and operators."""
    return one_line(re.sub(r'["“”]|-?\b(?:site|inurl|intitle|filetype):|\bOR\b', " ", words))[:350]


def _hits(items: Any, manner: Manner) -> list[Hit]:
    """Any field of a result may be missing."""
    hits: dict[str, Hit] = {}
    for item in filter(None, items or []):
        url = re.sub(r"#(?![!/]).*", "", _field(item, manner.url))  # only #! and #/ name another page
        if _is_page(url):
            source = Source(_field(item, manner.title)[:200] or url, url, _day(_field(item, *manner.date), manner))
            snippet = html.unescape(re.sub(r"</?(?:span|b|em)\b[^>]*>", "", _field(item, *manner.snippet)))
            text = printable(str(item.get(manner.text) or ""))
            hits.setdefault(url, Hit(source, one_line(snippet)[:_SNIPPET_CHARACTERS], text=text))
    return list(hits.values())


def _field(item: dict[str, Any], *names: str) -> str:
    return next((one_line(str(item[name])) for name in names if item.get(name)), "")


def _day(shown: str, manner: Manner) -> str:
    with suppress(ValueError, OverflowError):
        if (moment := datetime.fromisoformat(shown)).tzinfo and not moment.utcoffset():
            return str(moment.astimezone(manner.zone).date())
    return iso_date(shown)


def _is_page(url: str) -> bool:
    try:
        return is_url(url) and bool(Source("", url).site)
    except ValueError:
        return False
