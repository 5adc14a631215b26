"""The address to print for a page whose full address may hold a secret. Both must lead to the same page."""

import uuid
from urllib.parse import urljoin, urlsplit

from editor_agent.addresses import is_linkable, loses_a_part, publishable
from editor_agent.article import Source
from editor_agent.language.wording import term_set
from editor_agent.messages import say
from editor_agent.sources.fetcher import Denied, read_page
from editor_agent.sources.readers import Page, Unreadable

NOT_PRINTED = say("address-not-printed")
_SAME_PAGE = 0.95  # the share of their terms that two pages must have in common


def address_to_print(whole: str, page: Page, allow_private: bool) -> str:
    """The safe part of `whole`, or else the page's canonical address. Empty if neither leads to `page`."""
    short = publishable(whole)
    try:
        if not loses_a_part(whole) or _is_the_same(read_page(short, allow_private), page):
            return short
    except Denied:  # the part that was cut is only a password or a token
        return short
    except Unreadable:
        pass
    canonical = urljoin(short, page.canonical) if page.canonical else ""
    return canonical if is_linkable(canonical) and _is_canonical(canonical, page, allow_private) else ""


def address_to_read(source: Source, whole: str | None) -> str:
    """`whole` is the address that the user gave. A saved article keeps only its shortened form, without secrets."""
    if whole and whole != source.url:
        return whole
    if not source.address:
        raise Unreadable(say("address-not-kept"))
    return source.address


def _is_canonical(address: str, page: Page, allow_private: bool) -> bool:
    """A canonical address needs checking: some sites give their home page, and some echo any address requested."""
    parts, mark = urlsplit(address), uuid.uuid4().hex
    try:
        there = read_page(parts._replace(query=f"{parts.query}&_={mark}".lstrip("&")).geturl(), allow_private)
    except Unreadable:
        return False
    return _is_the_same(there, page) and mark not in there.canonical


def _is_the_same(one: Page, other: Page) -> bool:
    first, second = term_set(one.text), term_set(other.text)
    return one.title == other.title and len(first & second) >= _SAME_PAGE * len(first | second)
