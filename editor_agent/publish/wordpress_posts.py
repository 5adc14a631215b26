"""An article as the fields of a WordPress post, and how to tell whether a person has edited those."""

import html
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import lxml.html
from markupsafe import Markup

from editor_agent.assignment import digest
from editor_agent.errors import ArticleError, Outage
from editor_agent.publish.post import Post
from editor_agent.publish.wordpress_api import Api, Rejected
from editor_agent.publish.wordpress_blocks import as_blocks
from editor_agent.publish.wordpress_media import upload, upload_cover
from editor_agent.render.html import inline_html, to_html
from editor_agent.render.jinja import render

Marks = dict[str, str]

_WATCHED = ("title", "reading", "excerpt", "tags", "categories", "featured_media")
# WordPress's editor adds and drops these tags and blocks by itself.
_LAYOUT = ("p", "br", "div", "span", "section", "figure", "tbody", "thead")
_BLOCKS = "freeform|html|group|paragraph|heading|list|quote|table|code|image"


def key_of(slug: str) -> str:
    return f"editor-agent-{digest(slug)}"


def text_of(post: Post, images: Mapping[str, str], overrides: Path | None, needs_byline: bool) -> dict[str, str]:
    markdown, widths = post.without_cover, post.portrait_widths()
    body = to_html(markdown, images=images, widths=widths, prefix=_prefix(post), ways_back=False)
    if post.author and needs_byline:
        byline = Markup('<p class="byline">{}</p>\n').format(post.labels.by.format(post.author))
        body = replace(body, body=byline + body.body)
    if post.cover_caption:  # few themes show a featured image's own caption
        caption = Markup('<p class="cover-caption has-small-font-size">{}{}</p>\n')
        body = replace(body, body=caption.format(post.labels.cover, inline_html(post.cover_caption)) + body.body)
    content = as_blocks(render("wordpress.html", overrides, post=post, html=body), key_of(post.slug))
    return _headlines(post) | {"content": _inert(content)}


def released_text_of(post: Post, overrides: Path | None) -> dict[str, str]:
    """As release 23f6c22 sent it."""
    has_own_template = overrides and (overrides / "wordpress.html.j2").exists()
    template = "wordpress.html" if has_own_template else "wordpress-released.html"
    content = render(template, overrides, post=post, html=to_html(post.without_cover, prefix=_prefix(post)))
    return _headlines(post) | {"content": f'<div id="{key_of(post.slug)}">\n{_inert(content)}\n</div>'}


def _prefix(post: Post) -> str:
    return f"{digest(post.slug)[:6]}-"


def _headlines(post: Post) -> dict[str, str]:
    texts = {"title": post.title, "excerpt": post.description}
    return {name: _inert(html.escape(text, quote=False)) for name, text in texts.items()}


def _inert(text: str) -> str:
    """WordPress runs `[shortcodes]` and embeds an address that stands alone on a line, even inside code."""
    return re.sub(r"(?im)((?:^|<p>)\s*https?):", r"\1&#58;", text.replace("[", "&#91;"))


def fields_of(
    api: Api, post: Post, pictures: Mapping[str, bytes], overrides: Path | None, needs_byline: bool
) -> tuple[dict[str, Any], list[str]]:
    """The post as WordPress takes it, and what it has to do without. Uploads the pictures and makes the terms."""
    media = {
        name: upload_cover(api, post, data) if name == post.cover else upload(api, name, data, post.title)
        for name, data in pictures.items()
    }
    images = {address: media[name]["source_url"] for address, name in post.pictures.items()}
    fields: dict[str, Any] = {
        **text_of(post, images, overrides, needs_byline),
        "featured_media": media[post.cover]["id"] if post.cover else 0,
    }
    notes = []
    for taxonomy, names in {"tags": post.tags, "categories": post.categories}.items():
        ids = {name: _term(api, taxonomy, name) for name in names}
        notes += [f"WordPress would not add {name!r} to its {taxonomy}" for name in names if not ids[name]]
        # With no categories of ours, they are the site's to choose.
        if (known := sorted(set(filter(None, ids.values())))) or taxonomy == "tags":
            fields[taxonomy] = known
    return fields, notes


def user_named(api: Api, name: str) -> int:
    """The id of the one user of that name to whom we may give a post, or 0. Firewalls often hide the users."""
    if not name:
        return 0
    try:
        me = api.one("GET", "users/me", params={"context": "edit"})
        may_choose = me.get("capabilities", {}).get("edit_others_posts")
        users = api.search("users", name, who="authors") if may_choose else [me]
    except Outage:
        raise
    except ArticleError:
        return 0
    ids = [int(user["id"]) for user in users if html.unescape(user["name"]).casefold() == name.casefold()]
    return ids[0] if len(ids) == 1 else 0


def _term(api: Api, taxonomy: str, name: str) -> int | None:
    """Looked up first, because an Author may use categories but not make them."""
    stored = html.escape(name, quote=False)
    for term in api.search(taxonomy, stored):
        if html.unescape(term["name"]).casefold() == name.casefold():
            return int(term["id"])
    try:
        return int(api.one("POST", taxonomy, json={"name": stored})["id"])
    except Rejected as error:
        if error.code == "term_exists":
            return int(error.data["term_id"])
        if error.code in ("rest_cannot_create", "empty_term_name", "db_insert_error"):
            return None
        raise


def marks_of(post: Mapping[str, Any], sent: Mapping[str, object]) -> Marks:
    """A hash of each field that was sent, which comes out the same for the post as WordPress stores it."""
    return {name: _mark(post, name) for name in _WATCHED if name in sent or name == "reading"}


def fits(post: Mapping[str, Any], marks: Marks) -> bool:
    return all(_mark(post, name) == mark for name, mark in marks.items())


def _mark(post: Mapping[str, Any], name: str) -> str:
    value = post["content" if name == "reading" else name]
    value = value["raw"] if isinstance(value, dict) else value
    if name == "reading":
        return digest(_reading(value))
    if isinstance(value, str):  # WordPress respells entities
        return digest(html.unescape(value).split())
    return digest(sorted(value) if isinstance(value, list) else value)


def _reading(content: str) -> list[object]:
    """The words, links, pictures and emphasis. The editor rewrites the rest on saving, even if nobody has typed."""
    tree = lxml.html.fragment_fromstring(content, create_parent=True)
    tags = [tag for tag in tree.iter("*") if tag.tag not in _LAYOUT]
    blocks = re.findall(rf"<!-- wp:(?!{_BLOCKS})\S+", content)  # some have nothing but their comment
    shown = [(tag.tag, tag.get("href"), tag.get("src"), tag.get("alt")) for tag in tags]
    return ["".join(tree.text_content().split()), shown, blocks]
