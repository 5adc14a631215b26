"""Fetching a stranger's page politely and safely: robots.txt, no private addresses, a size cap and a deadline."""

import ipaddress
import logging
import re
import socket
import string
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, lru_cache
from http.cookiejar import DefaultCookiePolicy
from typing import Any
from urllib.parse import quote, urljoin, urlsplit

import requests
import requests_hardened
import urllib3
from protego import Protego
from requests import PreparedRequest
from requests.adapters import HTTPAdapter
from requests_hardened.ip_filter import InvalidIPAddress
from requests_hardened.ip_filter_adapter import IPFilterAdapter

from editor_agent.calls.threads import within
from editor_agent.errors import DeadlineMissed
from editor_agent.limits import MAX_PAGE_BYTES, MAX_REDIRECTS, PAGE_SECONDS
from editor_agent.messages import say
from editor_agent.sources.readers import Page, Unreadable, extract, suffix_of

_ROBOT = "editor-agent"  # the name that a robots.txt may call it by
USER_AGENT = f"{_ROBOT}/0.1 (article research; one reader's requests)"
_ROBOTS_SECONDS = 3600
_PRIVATE = say("private-address")
# In their fake-IP mode, proxies such as Clash give every name an address in this range.
_FAKE = ipaddress.ip_network("198.18.0.0/15")

logging.getLogger("requests_hardened").addHandler(logging.NullHandler())
_robots_lock = threading.Lock()


class OffLimits(Unreadable):
    """The address leads to a site that the article may not use."""


class Gone(Unreadable):
    """The site says that there is no such page."""


class Denied(Unreadable):
    """The site wants a password or a token for the page."""


def fetch(url: str, allow_private: bool, allows: Callable[[str], bool] = lambda _: True) -> tuple[bytes, str]:
    """The page's body and media type. `allows` must accept the address, and the address of each redirect."""
    try:
        status, media_type, body = within(PAGE_SECONDS, say("the-site"), lambda: _follow(url, allow_private, allows))
    except DeadlineMissed as error:
        raise Unreadable(str(error)) from None
    if status != 200:
        raise {401: Denied, 403: Denied, 404: Gone, 410: Gone}.get(status, Unreadable)(
            say("site-answered", status=status)
        )
    return body, media_type


def read_page(address: str, allow_private: bool) -> Page:
    data, media_type = fetch(address, allow_private)
    return extract(data, suffix_of(data, media_type), media_type)


def _follow(url: str, allow_private: bool, allows: Callable[[str], bool] | None) -> tuple[int, str, bytes]:
    """Redirects are followed here, so that every hop meets every guard. `allows` is None for robots.txt itself."""
    until = time.monotonic() + PAGE_SECONDS
    try:
        for _ in range(MAX_REDIRECTS + 1):
            if allows and not allows(url):
                raise OffLimits(say("site-off-limits"))
            if allows and not _robots(url, allow_private).can_fetch(url, _ROBOT):
                raise Unreadable(say("robots-forbid"))
            with _get(url, allow_private) as response:
                if not response.is_redirect:
                    return response.status_code, response.headers.get("Content-Type", ""), _body(response, until)
                # Headers are read as Latin-1, but sites send non-Latin addresses unescaped.
                url = urljoin(url, quote(response.headers["Location"], string.punctuation, "latin-1"))
    except InvalidIPAddress:
        raise Unreadable(_PRIVATE) from None
    except (OSError, ValueError, urllib3.exceptions.HTTPError) as error:
        raise Unreadable(say("request-failed", kind=type(error).__name__)) from None
    raise Unreadable(say("too-many-redirects"))


def _get(url: str, allow_private: bool) -> requests.Response:
    proxied = bool(requests.utils.select_proxy(url, requests.utils.get_environ_proxies(url)))
    if proxied and not allow_private and _looks_private(urlsplit(url).hostname or ""):
        raise Unreadable(_PRIVATE)  # the proxy resolves the name, so the name is all there is to go by
    session = _session(guarded=not (allow_private or proxied))
    password = requests.utils.get_auth_from_url(url) if urlsplit(url).username else None
    return session.get(url, auth=password, stream=True, allow_redirects=False, timeout=PAGE_SECONDS)


@cache
def _session(guarded: bool) -> requests.Session:
    config = requests_hardened.Config(False, False, True, None, USER_AGENT)
    session: requests.Session = requests_hardened.HTTPSession(config)
    for scheme in ("http", "https") if guarded else ():
        session.mount(f"{scheme}://", _GuardedAdapter(is_https_proto=scheme == "https"))
    session.auth = lambda request: request  # or it would offer the user's .netrc passwords
    session.cookies.set_policy(DefaultCookiePolicy(allowed_domains=[]))
    # requests reads a redirect's body whole, past any cap, unless it is closed first.
    session.hooks["response"].append(lambda response, **_: response.close() if response.is_redirect else None)
    return session


class _GuardedAdapter(IPFilterAdapter):  # type: ignore[misc]
    """Connects to the IP address that was checked, so that DNS cannot give another between check and request."""

    def build_connection_pool_key_attributes(self, request: PreparedRequest, verify: Any, cert: Any = None) -> Any:
        try:
            return super().build_connection_pool_key_attributes(request, verify, cert)
        except InvalidIPAddress:
            host, pool = HTTPAdapter.build_connection_pool_key_attributes(self, request, verify, cert)
            name = host["host"]
            if _looks_private(name) or not (fake := _fake_address(name)):
                raise
        names = {"assert_hostname": name, "server_hostname": name} if host["scheme"] == "https" else {}
        return {**host, "host": fake}, {**pool, **names}


def _fake_address(name: str) -> str:
    found = (str(address[0]) for *_, address in socket.getaddrinfo(name, None, type=socket.SOCK_STREAM))
    return next((address for address in found if ipaddress.ip_address(address) in _FAKE), "")


def _looks_private(host: str) -> bool:
    """Judges the host by its spelling alone, for when a proxy resolves the name."""
    with suppress(OSError):
        host = socket.inet_ntoa(socket.inet_aton(host))  # 0x7f.1 and 2130706433 are addresses too
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return bool(re.search(r"^[^.]*$|\.(local|localhost|localdomain|internal|lan|home|arpa)$", host.rstrip(".")))
    return not (getattr(address, "ipv4_mapped", None) or address).is_global


def _body(response: requests.Response, until: float) -> bytes:
    body = bytearray()
    while response.status_code == 200 and (chunk := response.raw.read1(1 << 17, decode_content=True)):
        body += chunk
        if len(body) > MAX_PAGE_BYTES:
            raise Unreadable(say("too-large", megabytes=MAX_PAGE_BYTES // 1_000_000))
        if time.monotonic() > until:
            raise Unreadable(say("page-too-slow"))
    return bytes(body)


@dataclass
class _Rules:
    """A site's robots.txt, which one thread reads while the others wait. A failure is not remembered."""

    reading: threading.Lock = field(default_factory=threading.Lock)
    parsed: Protego | None = None


def _robots(url: str, allow_private: bool) -> Protego:
    address = urljoin(url, "/robots.txt")
    with _robots_lock:
        rules = _rules_of(address, allow_private, int(time.time() // _ROBOTS_SECONDS))
    with rules.reading:
        rules.parsed = rules.parsed or _read_robots(address, allow_private)
        return rules.parsed


@lru_cache(maxsize=512)
def _rules_of(_address: str, _allow_private: bool, _hour: int) -> _Rules:
    return _Rules()


def _read_robots(url: str, allow_private: bool) -> Protego:
    status, _, body = _follow(url, allow_private, None)
    if status >= 500 or status == 429:  # by RFC 9309, a failing robots.txt forbids all, and a missing one allows all
        raise Unreadable(say("robots-answered", status=status))
    return Protego.parse(body[:512_000].decode("utf-8-sig", "replace"))
