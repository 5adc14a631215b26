"""A page's own date: the one that it declares, or else the one in its byline. Never another item's."""

import json
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from typing import Any

from lxml import etree

from editor_agent.language import length, one_line
from editor_agent.sources.dates import written_date
from editor_agent.sources.readers.markup import Element

_PUBLISHED = re.compile(
    r"(?i)(?:article|og|rnews):(?:published(?:_time)?|datePublished)|(?:dc|dcterms|sailthru)\.(?:date|issued|created)"
    r"|date(?:Published)?|pub(?:lish)?[_-]?date|parsely-pub-date|citation_(?:publication_)?date"
)
_STORY = re.compile("Article|Posting|Report|WebPage|Recipe|Review|HowTo")
_ELSEWHERE = re.compile(
    r"(?i)(?:^|\s)(?:side-?bar|related|recommend|popular|trending|widget|comment|archives?\b|masthead)"
)
_REACH = 14  # pieces of text before the story's first paragraph, or after its headline
_LOOK_BACK = 60  # pieces of text, in which the headline is looked for
_BYLINE, _OPENING = 100, 2_000  # characters


def declared_date(tree: Element) -> str:
    declared = [
        meta.get("content", "")
        for meta in tree.xpath("//head//meta")
        if _PUBLISHED.fullmatch(meta.get("property") or meta.get("name") or meta.get("itemprop") or "")
    ]
    for script in tree.xpath("//script[@type = 'application/ld+json']/text()"):
        with suppress(ValueError, RecursionError):
            declared += _published(json.loads(script, strict=False))
    return _first(declared)


def _published(data: Any) -> Iterator[str]:
    """The dates of the page's main JSON-LD items, and not of the items that the page only lists."""
    for thing in data if isinstance(data, list) else [data]:
        if isinstance(thing, dict):
            if _STORY.search(str(thing.get("@type"))):
                yield str(thing.get("datePublished", ""))
            yield from _published(thing.get("@graph"))


def byline_date(tree: Element, story: str) -> str:
    """The date in the short lines between the story's headline and its first paragraph."""
    lines = [line for line in story.splitlines() if not line.startswith(("#", "⟦"))]
    paragraphs = (line for line in lines if length(line) > 25)
    opening = next(paragraphs, "") or next(filter(_is_a_sentence, lines), "")
    before = [(one_line(piece), holder) for piece, holder in _pieces_before(tree, opening)]
    headlines = [place for place, (_, holder) in enumerate(before) if _is_headline(holder)]
    if headlines:
        above = before[max(0, headlines[-1] - 3) : headlines[-1]]
        near = before[headlines[-1] + 1 :][:_REACH]
        near += [(text, holder) for text, holder in above if holder.xpath("ancestor::article")]
    else:
        near = list(reversed(before[-_REACH:]))
    shown = [
        holder.get("datetime") or text
        for text, holder in near
        if len(text) < _BYLINE and not _is_a_sentence(text) and not _is_elsewhere(holder)
    ]
    return _first(shown)


def _pieces_before(tree: Element, paragraph: str) -> list[tuple[str, Element]]:
    """The pieces of text before the paragraph, each with its element. XPath's text() would take quadratic time."""
    last: deque[tuple[str, Element]] = deque(maxlen=_LOOK_BACK)
    for event, element in etree.iterwalk(next(tree.iter("body"), tree), ("start", "end")):
        piece, holder = (element.text, element) if event == "start" else (element.tail, element.getparent())
        if piece and piece.strip() and holder is not None:
            if _opens(piece, holder, paragraph):
                return list(last)
            last.append((piece, holder))
    return []


def _opens(piece: str, holder: Element, paragraph: str) -> bool:
    if len(piece) <= 15:
        return False
    text = one_line(piece)
    return len(text) > 15 and text[:40] in paragraph[:_OPENING] and not _is_headline(holder)


def _is_headline(element: Element) -> bool:
    return any(each.tag == "h1" for each in (element, *element.iterancestors()))


def _is_a_sentence(text: str) -> bool:
    return text.endswith((".", "。")) and length(text) > 8 and not re.match(r"(?i)by |published|posted|updated", text)


def _is_elsewhere(element: Element) -> bool:
    for each in (element, *element.iterancestors()):
        if each.tag in ("article", "main", "body"):
            return False
        is_site_header = each.tag == "header" and each.getparent().tag == "body" and not each.xpath(".//h1")
        named = f"{each.get('class', '')} {each.get('id', '')}"
        if each.tag in ("aside", "nav", "footer", "pre", "code") or is_site_header or _ELSEWHERE.search(named):
            return True
    return False


def _first(shown: list[str]) -> str:
    dates = (written_date(text) for text in shown)
    return next((found for found in dates if "1990" < found <= str(date.today() + timedelta(1))), "")
