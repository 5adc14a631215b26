"""An RSS or Atom feed, whose headlines become topics."""

import html
import io
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import urljoin, urlsplit

from editor_agent.addresses import is_linkable
from editor_agent.assignment import digest, is_url
from editor_agent.errors import Outage, UsageError
from editor_agent.language import one_line
from editor_agent.limits import MAX_LIST_BYTES, MAX_ROWS, MAX_TOPIC
from editor_agent.topics.tables import Row

FEED_SECONDS = 30.0


def download(address: str, most: int = MAX_LIST_BYTES) -> tuple[bytes, str]:
    """The bytes at an address that the user typed, to just over `most`, and the address after any redirects."""
    import requests

    data, deadline = bytearray(), time.monotonic() + FEED_SECONDS
    try:
        with requests.get(address, headers={"User-Agent": "editor-agent"}, timeout=FEED_SECONDS, stream=True) as reply:
            if not reply.ok:
                raise Outage(f"it answered HTTP {reply.status_code} {reply.reason}")
            for chunk in reply.iter_content(1024):
                data += chunk
                if len(data) > most:
                    break
                if time.monotonic() > deadline:
                    raise requests.Timeout
    except requests.Timeout as error:
        raise Outage(f"it did not arrive within {FEED_SECONDS:g} seconds") from error
    except ValueError as error:
        raise UsageError("is not a valid address") from error
    except requests.RequestException as error:
        raise Outage(f"it cannot be fetched ({type(error).__name__})") from error
    return bytes(data), reply.url


def headlines(text: str, address: str, notify: Callable[[str], None]) -> Iterator[Row]:
    import feedparser

    if len(re.findall(r"<(?:item|entry)[\s>]", text)) > MAX_ROWS:  # counted first, since parsing them takes seconds
        raise UsageError(f"has over {MAX_ROWS:,} topics; use a shorter feed")
    # A stream, because feedparser would open a string as a path or an address. The header overrules
    # the encoding that the feed declares, which is no longer true once it is decoded.
    stream = io.BytesIO(text.strip().encode())
    feed = feedparser.parse(stream, response_headers={"content-type": "application/xml; charset=utf-8"})
    if not feed.get("version"):
        raise UsageError("is not an RSS or Atom feed; for a website, give the address of its feed")
    if feed.bozo and not any(entry.get("title") for entry in feed.entries):
        raise UsageError("the feed's XML is damaged, and no headline can be read from it")
    if feed.bozo:
        notify("the feed's XML is damaged, so headlines may be missing")
    base = _base(address, feed.feed)
    ids = Counter(map(_id_of, feed.entries))
    for number, entry in enumerate(feed.entries, 1):
        title = entry.get("title", "")
        if title and "html" in entry.title_detail.type:
            title = re.sub(r"<[^<>]*>", "", re.sub(r"<br\b", " <br", title))
        # Only whole references: html.unescape alone would find one in "Cut&copy".
        title = one_line(re.sub(r"&#?\w+;", lambda found: html.unescape(found[0]), title))
        if publisher := one_line(entry.get("source", {}).get("title", "")):
            title = title.removesuffix(f" - {publisher}")
        elif "//news.google.com/" in entry.get("link", ""):
            title = title.rsplit(" - ", 1)[0]
        # The user cannot mend another site's feed, so one bad item must not stop the rest.
        if not title or len(title) > MAX_TOPIC or "\ufffd" in title:
            notify(f"item {number} is skipped: its headline is missing, garbled or over {MAX_TOPIC} characters")
            continue
        cells = {"topic": title}
        if is_linkable(page := _joined(base, entry.get("link", ""))):
            cells["page"] = page
        if summary := one_line(html.unescape(re.sub(r"<[^<>]*>", " ", entry.get("summary", "")[:3_000]))):
            cells["summary"] = summary.replace("\ufffd", "")[:500]
        if published := entry.get("published_parsed") or dict(entry).get("updated_parsed"):
            cells["published"] = time.strftime("%Y-%m-%d", published)
        if _id_of(entry) and ids[_id_of(entry)] == 1:  # some feeds give all their items the same id
            cells["item"] = digest(
                feed.feed.get("link") or feed.feed.get("title") or urlsplit(base).hostname, _id_of(entry)
            )
        yield Row(f"item {number}", cells)


def _id_of(entry: Any) -> str:
    return str(entry.get("id") or entry.get("link", "")).strip()


def _base(address: str, channel: Any) -> str:
    """The address that the feed's links are relative to. For a file, that is an address which the feed gives."""
    own = [link.get("href", "") for link in channel.get("links", []) if link.get("rel") == "self"]
    known = filter(is_url, [address, *own, channel.get("link", "")])
    return next(known, "").partition("?")[0]


def _joined(base: str, link: str) -> str:
    try:
        return link.strip() and re.sub(r"(?<=//)[^/]*@", "", urljoin(base, link.strip()), count=1)
    except ValueError:
        return ""
