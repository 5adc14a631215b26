"""An article's pictures in WordPress's media library, where each is named for its hash."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any

from editor_agent.publish.destination import Copy
from editor_agent.publish.post import Post
from editor_agent.publish.records import checksum
from editor_agent.publish.wordpress_api import EVERY_STATUS, Api, Rejected
from editor_agent.render.html import inline_html
from editor_agent.render.pictures import MEDIA_TYPES

_STEM = r"picture-[0-9a-f]{16}"


def stem_of(picture: bytes) -> str:
    return f"picture-{checksum(picture)}"


def upload(api: Api, name: str, data: bytes, alt: str) -> dict[str, Any]:
    stem, suffix = stem_of(data), PurePosixPath(name).suffix.lower()
    if found := _uploads(api, stem):
        return found[0]
    headers = {"Content-Type": MEDIA_TYPES[suffix], "Content-Disposition": f'attachment; filename="{stem}{suffix}"'}
    return api.one("POST", "media", params={"title": stem, "alt_text": alt}, data=data, headers=headers)


def upload_cover(api: Api, post: Post, data: bytes) -> dict[str, Any]:
    """A featured image has no alt text and no caption but the library's."""
    alt = post.cover_alt or post.title
    cover = upload(api, post.cover, data, alt)
    if post.cover_caption:
        with suppress(Rejected):  # another user may have uploaded the same picture
            api.one("POST", f"media/{cover['id']}", json={"alt_text": alt, "caption": inline_html(post.cover_caption)})
    return cover


def shown_in(api: Api, copy: Copy) -> set[str]:
    """The stems of our pictures in a post's text, and of its featured image."""
    featured = api.search("media", "", include=str(copy["featured_media"])) if copy["featured_media"] else []
    return set(re.findall(_STEM, copy["content"]["raw"] + str(featured)))


def delete(api: Api, stems: Iterable[str], but_for: int) -> None:
    """Unless a post shows it, other than the one with the id `but_for`."""
    for stem in stems:
        if all(post["id"] == but_for for post in api.search("posts", stem, status=EVERY_STATUS)):
            for each in _uploads(api, stem):
                api.delete(f"media/{each['id']}")


def restored(api: Api, post: Post, copy: Copy, sent: list[str]) -> tuple[dict[str, Any], bool]:
    """The fields that give a post its deleted pictures again, and whether the article still has all that it shows.
    `sent` has the stems of those that were uploaded for it."""
    pictures = post.read_pictures()
    by_stem = {stem_of(data): (name, data) for name, data in pictures.items()}
    content = copy["content"]["raw"]
    shown = set(re.findall(_STEM, content)) & set(sent)
    for stem in shown & by_stem.keys():
        address = upload(api, *by_stem[stem], post.title)["source_url"]
        content = re.sub(rf'(?<=")[^"\s]*{stem}[^"\s]*(?=")', address.replace("\\", ""), content)
    fields: dict[str, Any] = {"content": content} if content != copy["content"]["raw"] else {}
    if post.cover and not copy["featured_media"]:
        fields["featured_media"] = upload_cover(api, post, pictures[post.cover])["id"]
    return fields, shown <= by_stem.keys()


def _uploads(api: Api, stem: str) -> list[dict[str, Any]]:
    return [each for each in api.search("media", stem) if stem in each["source_url"]]
