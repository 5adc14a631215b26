"""How each search service is asked, and where its reply has the results."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, date, timedelta, timezone, tzinfo
from functools import cache
from typing import Any, Literal, TypeVar

import requests
from urllib3.exceptions import MaxRetryError

from editor_agent.article import Usage
from editor_agent.assignment import RECENT_DAYS
from editor_agent.calls.call import Call, Payer, Rate
from editor_agent.calls.failures import UNUSABLE_PROXY, failure
from editor_agent.calls.threads import within
from editor_agent.errors import TransientError, Unreachable, UsageError
from editor_agent.language import Language, profile
from editor_agent.limits import SEARCH_SECONDS
from editor_agent.messages import say
from editor_agent.services import ENGINES, Service
from editor_agent.sources.fetcher import USER_AGENT

SearchKind = Literal["web", "news", "scholar", "community"]
T = TypeVar("T")

RESULTS = 10
CACHE_SECONDS = 600
_CHOICE = "EDITOR_SEARCH"  # the setting that a failure's message names


@dataclass(frozen=True)
class Query:
    words: str
    kind: SearchKind
    recent: str
    language: Language
    sites: Sequence[str] = ()
    not_sites: Sequence[str] = ()

    @property
    def operators(self) -> str:
        wanted = " OR ".join(f"site:{site}" for site in self.sites)
        return " ".join([wanted, *(f"-site:{site}" for site in self.not_sites)]).strip()

    @property
    def with_operators(self) -> str:
        return f"{self.words} {self.operators}".strip()


@dataclass(frozen=True)
class Sought:
    """A sign of what people look for: a related search or question, or else the title of a page that ranks."""

    words: str
    is_a_search: bool


@dataclass(frozen=True)
class Manner:
    """How one search service differs from the others."""

    request: Callable[[str, Query], dict[str, Any]]  # gives the keyword arguments of `requests.request`
    results: Callable[[dict[str, Any]], Any]
    # A result's fields
    url: str = "url"
    title: str = "title"
    snippet: tuple[str, ...] = ("snippet",)
    date: tuple[str, ...] = ("date",)
    text: str = ""  # the field with the whole page's text
    zone: tzinfo = UTC  # the zone in which a result's UTC time gives the right day
    key_header: tuple[str, str] = ("Authorization", "Bearer ")
    related: Callable[[dict[str, Any]], Any] = lambda _: []  # the searches and questions that it suggests


def _post(url: str, **fields: object) -> dict[str, Any]:
    return {"method": "POST", "url": url, "json": {name: value for name, value in fields.items() if value}}


def _serper(url: str, query: Query) -> dict[str, Any]:
    language, country = profile(query.language).search_locale
    route = query.kind if query.kind in ("news", "scholar") else "search"
    period = query.recent and f"qdr:{query.recent[0]}"
    return _post(f"{url}/{route}", q=query.with_operators, hl=language, gl=country, num=RESULTS, tbs=period)


def _serper_related(reply: dict[str, Any]) -> Any:
    searches = [each.get("query") for each in reply.get("relatedSearches") or []]
    return searches + [each.get("question") for each in reply.get("peopleAlsoAsk") or []]


def _deepseek(url: str, query: Query) -> dict[str, Any]:
    """DeepSeek accepts a query of at most 128 characters."""
    limits = f" after:{date.today() - timedelta(RECENT_DAYS[query.recent])}" if query.recent else ""
    if 0 < len(query.operators) < 70:
        limits += f" {query.operators}"
    words = query.words[: 128 - len(limits)] + limits
    return _post(f"{url.removesuffix('/v1')}/v1/tools/search", query=words, count=RESULTS, need_content=True)


def _tavily(url: str, query: Query) -> dict[str, Any]:
    return _post(
        f"{url}/search",
        query=query.words,
        max_results=RESULTS,
        search_depth="basic",  # one credit
        topic="news" if query.kind == "news" else "general",
        time_range=query.recent,
        include_raw_content="text",
        include_domains=list(query.sites),
        exclude_domains=list(query.not_sites),
    )


def _bocha(url: str, query: Query) -> dict[str, Any]:
    return _post(
        f"{url.removesuffix('/v1')}/v1/web-search",
        query=query.words,
        count=RESULTS,
        summary=True,
        freshness=f"one{query.recent.title()}" if query.recent else "noLimit",
        include="|".join(query.sites),
        exclude="|".join(query.not_sites),
    )


def _bocha_results(reply: dict[str, Any]) -> Any:
    pages = (reply.get("data") or {}).get("webPages") or {}
    return pages.get("value")


def _searxng(url: str, query: Query) -> dict[str, Any]:
    """With a period, SearXNG skips the engines that cannot filter by date, as most for news and science cannot."""
    category = "general" if query.recent else {"news": "news", "scholar": "science"}.get(query.kind, "general")
    parameters = {
        "q": query.with_operators.replace("!", " "),  # !name would send it to another site
        "format": "json",
        "categories": category,
        "language": profile(query.language).base,
        "time_range": query.recent or None,
    }
    return {"method": "GET", "url": f"{url.removesuffix('/search')}/search", "params": parameters}


def _searxng_results(reply: dict[str, Any]) -> Any:
    if not reply.get("results") and (silent := reply.get("unresponsive_engines")):
        causes = ", ".join(": ".join(map(str, engine)) for engine in silent)
        raise TransientError(say("searxng-silent", causes=causes))
    return (reply.get("results") or [])[:RESULTS]


MANNERS = {
    "serper": Manner(
        _serper,
        lambda reply: reply.get("news") or reply.get("organic"),
        url="link",
        date=("date", "year"),
        key_header=("X-API-KEY", ""),
        related=_serper_related,
    ),
    "deepseek": Manner(
        _deepseek, lambda reply: reply.get("results"), text="content", zone=timezone(timedelta(hours=8))
    ),
    "tavily": Manner(
        _tavily, lambda reply: reply.get("results"), snippet=("content",), date=("published_date",), text="raw_content"
    ),
    "bocha": Manner(
        _bocha,
        _bocha_results,
        title="name",
        snippet=("summary", "snippet"),
        date=("datePublished",),
        zone=timezone(timedelta(hours=8)),
    ),
    "searxng": Manner(
        _searxng,
        _searxng_results,
        snippet=("content",),
        date=("publishedDate",),
        related=lambda reply: reply.get("suggestions"),
    ),
}


def ask(
    payer: Payer,
    service: Service,
    rate: Rate,
    request: dict[str, Any],
    headers: dict[str, str],
    read: Callable[[Any], T],
    optional: bool = False,
) -> T:
    price = ENGINES[service.name].price

    def send(_complaint: str) -> tuple[Any, Usage]:
        reply = within(SEARCH_SECONDS, service.name, lambda: _exchange(service, request, headers))
        is_free = service.name == "deepseek" and not reply.get("results")
        return reply, Usage(1, cost=0 if is_free else price)

    name = f"{service.name} search"
    choice = "" if optional else _CHOICE
    return payer.pay(Call("search", name, request, send, read, lambda: price, rate, choice, CACHE_SECONDS, optional))


def _exchange(service: Service, request: dict[str, Any], headers: dict[str, str]) -> dict[str, Any]:
    session = _session(through_proxy=not service.is_on_this_machine)
    try:  # a redirect could carry the key to another host
        response = session.request(**request, headers=headers, timeout=SEARCH_SECONDS, allow_redirects=not service.key)
    except requests.exceptions.InvalidSchema:
        raise UsageError(UNUSABLE_PROXY) from None
    except requests.RequestException as error:
        if error.args and isinstance(error.args[0], MaxRetryError):
            raise Unreachable(say("unreachable", service=service.name, address=service.url)) from None
        raise TransientError(say("connection-broke", service=service.name)) from None
    status = response.status_code
    try:
        reply = response.json()
    except ValueError:
        reply = response.reason if status != 200 else say("not-json")
    if status == 200 and isinstance(reply, dict) and str(reply.get("code")).isdigit():  # Bocha's status
        status = int(reply["code"])
    if status != 200 or not isinstance(reply, dict) or {"error", "statusCode"} & set(reply):
        raise failure(service, status, reply, response.headers, _CHOICE)
    return reply


@cache
def _session(through_proxy: bool) -> requests.Session:
    session = requests.Session()
    session.trust_env = through_proxy
    session.headers["User-Agent"] = USER_AGENT
    session.auth = lambda request: request  # or a password in the user's .netrc would take the key's place
    for scheme in ("http://", "https://"):
        session.mount(scheme, requests.adapters.HTTPAdapter(pool_maxsize=256))
    return session
