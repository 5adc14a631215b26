"""A static site: a page an article, an index, a feed and a style sheet."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from statistics import mode
from typing import Any
from urllib.parse import quote
from uuid import NAMESPACE_URL, uuid5

from editor_agent.errors import UsageError
from editor_agent.language import one_line, parse_language, profile
from editor_agent.look import Look
from editor_agent.publish.folder import Bundle, Folder
from editor_agent.publish.outcome import Outcome
from editor_agent.publish.post import Post
from editor_agent.render.colors import legible_on
from editor_agent.render.html import inline_html, to_html
from editor_agent.render.jinja import render
from editor_agent.render.logo import page_logo
from editor_agent.render.pictures import data_address

PAGE = "index.html"
_WITH_COVERS = 31  # one across the top, and full rows of two or three; older articles are a plain list
_IN_FEED = 50
_GROUNDS = {"light": "#f4f2ec", "dark": "#212328"}  # the ones in site-style.css.j2 that are hardest to read on


@dataclass(frozen=True)
class Site:
    url: str  # empty, or with a slash at its end
    title: str
    overrides: Path | None

    @classmethod
    def at(cls, url: str, title: str, overrides: Path | None) -> "Site":
        if url and not re.fullmatch(r"https?://[^\s/?#@]+(/[^\s?#]*)?", url):
            raise UsageError("--url must be the site's public address, as in https://example.com/blog")
        return cls(url and url.rstrip("/") + "/", one_line(title), overrides)

    def bundle(self, post: Post, name: str) -> Bundle:
        page = render(
            "site-article.html",
            self.overrides,
            site=self,
            post=post,
            labels=post.labels,
            html=to_html(post.markdown),
            address=self.url and f"{self.url}{quote(name)}/",
        )
        card = {
            "id": _urn(post.slug),
            "title": post.title,
            "description": post.description,
            "date": post.date.isoformat(),
            "updated": (post.updated or post.date).isoformat(),
            "language": post.language,
            "cover": post.cover,
            "cover_alt": post.cover_alt,
            "cover_caption": post.cover_caption,
            "author": post.author,
            "notice": post.notice,
        }
        return Bundle(PAGE, {PAGE: page.encode(), **post.read_pictures()}, card)

    def write_shared(self, folder: Folder, look: Look) -> list[Outcome]:
        """The index and the feed list every page in the folder, also those whose articles are being edited."""
        cards = [_listed(name, card) for name, card in folder.cards(PAGE).items()]
        cards.sort(key=lambda card: (card["date"], card["path"]), reverse=True)
        language = mode(card["language"] for card in cards) if cards else "en"
        shared = {"site": self, "language": language, "labels": profile(parse_language(language)).labels}
        feed = {
            "id": self.url or _urn(self.title),
            "updated": max((card["updated"] for card in cards), default=datetime.fromtimestamp(0, UTC)),
            "cards": cards[:_IN_FEED],
        }
        index = {"cards": cards[:_WITH_COVERS], "earlier": cards[_WITH_COVERS:]}
        files = {
            "style.css": render("site-style.css", self.overrides, color=look.color, schemes=_schemes(look)),
            "feed.xml": render("site-feed.xml", self.overrides, **shared, **feed),
            PAGE: render("site-index.html", self.overrides, **shared, **index),
        }
        return [outcome for file, text in files.items() for outcome in folder.write_shared(file, text.encode())]


def _listed(name: str, card: dict[str, str]) -> dict[str, Any]:
    date = datetime.fromisoformat(card["date"])
    updated = max(datetime.fromisoformat(card[name]) for name in ("date", "updated", "corrected") if card.get(name))
    day = profile(parse_language(card["language"])).day(date)
    cover = {"cover_alt": card.get("cover_alt", ""), "cover_caption": inline_html(card.get("cover_caption", ""))}
    return card | cover | {"path": f"{quote(name)}/", "date": date, "updated": updated, "day": day}


def _schemes(look: Look) -> dict[str, dict[str, object]]:
    """The whole look is in the style sheet, so that it also reaches the pages that an export does not write."""
    schemes: dict[str, dict[str, object]] = {}
    for scheme, ground in _GROUNDS.items():
        logo = page_logo(look, ground)
        accent = look.color and legible_on(ground, look.color)
        schemes[scheme] = {"accent": accent, "logo": logo, "logo_address": logo and data_address("png", logo.png)}
    return schemes


def _urn(name: str) -> str:
    return uuid5(NAMESPACE_URL, f"editor-agent:{name}").urn
