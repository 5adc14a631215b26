"""Which address may be printed for a page whose own may hold a secret. A shorter one must lead to the same page."""

import uuid
from urllib.parse import urljoin, urlsplit

from editor_agent.addresses import is_linkable, loses_a_part, publishable
from editor_agent.article import Source
from editor_agent.language.wording import term_set
from editor_agent.messages import say
from editor_agent.sources.fetcher import Denied, read_page
from editor_agent.sources.readers import Page, Unreadable

NOT_PRINTED = say("address-not-printed")
_SAME_PAGE = 0.95  # of their terms


def address_to_print(whole: str, page: Page, allow_private: bool) -> str:
    """Its safe part, or the page's canonical address; nothing, if neither leads to `page`."""
    short = publishable(whole)
    try:
        if not loses_a_part(whole) or _is_the_same(read_page(short, allow_private), page):
            return short
    except Denied:  # the part that was cut only lets its holder in
        return short
    except Unreadable:
        pass
    canonical = urljoin(short, page.canonical) if page.canonical else ""
    return canonical if is_linkable(canonical) and _is_canonical(canonical, page, allow_private) else ""


def address_to_read(source: Source, whole: str | None) -> str:
    """`whole` is what was given for it. A saved article keeps no secret, so there that may be only its name."""
    if whole and whole != source.url:
        return whole
    if not source.address:
        raise Unreadable(say("address-not-kept"))
    return source.address


def _is_canonical(address: str, page: Page, allow_private: bool) -> bool:
    """Some sites name their home page, and some only repeat whatever address they were asked for."""
    parts, mark = urlsplit(address), uuid.uuid4().hex
    try:
        there = read_page(parts._replace(query=f"{parts.query}&_={mark}".lstrip("&")).geturl(), allow_private)
    except Unreadable:
        return False
    return _is_the_same(there, page) and mark not in there.canonical


def _is_the_same(one: Page, other: Page) -> bool:
    first, second = term_set(one.text), term_set(other.text)
    return one.title == other.title and len(first & second) >= _SAME_PAGE * len(first | second)
