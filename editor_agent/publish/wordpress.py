"""WordPress as a destination.

A post carries its article's key, and a picture's name is its hash, so both can be found again when an answer was
lost. The record adds what the site cannot tell: how a post read when we left it, and that a deleted one existed.
"""

import time
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC
from typing import Any
from urllib.parse import unquote

from editor_agent.assignment import digest
from editor_agent.publish import wordpress_media as media
from editor_agent.publish.destination import Copy, Destination
from editor_agent.publish.outcome import Outcome
from editor_agent.publish.post import Post
from editor_agent.publish.records import WordPressRecord
from editor_agent.publish.wordpress_api import EVERY_STATUS, Api, Rejected
from editor_agent.publish.wordpress_posts import fields_of, fits, key_of, marks_of, released_text_of, user_named
from editor_agent.settings import Settings
from editor_agent.storage.output_folder import OutputFolder

_UP = ("publish", "future")
_GONE = ("trash", "deleted")


class WordPress(Destination[WordPressRecord]):
    """With `live`, posts are published. Otherwise a new one is a draft, and a live one stays live."""

    blank = WordPressRecord

    def __init__(self, settings: Settings, outputs: OutputFolder, live: bool = False) -> None:
        self.api, self.live = Api(settings), live
        super().__init__(settings, outputs, self.api.url.partition("://")[2].lower())

    def sign_in(self) -> None:
        self.api.sign_in()

    def look_up(self, records: Mapping[str, WordPressRecord]) -> None:
        found = self.api.statuses([record.id for record in records.values()])
        for record in records.values():
            record.status, record.link = found.get(record.id, ("deleted", record.link))
            record.live = record.live or record.status in _UP
            record.is_taken_down = record.is_taken_down or (record.withdrawn and not record.version)  # by 23f6c22

    def is_as_released(self, post: Post, record: WordPressRecord) -> bool:
        post = post.as_written()
        stems = [media.stem_of(data) for data in post.read_pictures().values()]
        version = digest(released_text_of(post, self.settings.prompts), post.tags, post.categories, stems)
        date = _in_utc(post) if post.is_for_later or record.date else ""
        return (version, date) == (record.version, record.date)

    def is_due(self, post: Post, record: WordPressRecord) -> bool:
        return record.is_taken_down or record.status in _GONE or (self.live and record.status not in _UP)

    def unchanged(self, post: Post, record: WordPressRecord) -> Outcome:
        if not record.shows_file_names:
            self._delete_old_pictures(post, record)
        is_down = record.live and record.status not in _UP
        return Outcome(post.slug, "unchanged", record.link, [_taken_down(record.status)] if is_down else [])

    def find(self, slug: str, record: WordPressRecord) -> Copy | None:
        """By its id or its key, and never by its slug, which anyone's post may have."""
        if not record.id:
            found = self.api.search("posts", key_of(slug), status=EVERY_STATUS, context="edit")
            copy = next((each for each in found if key_of(slug) in each["content"]["raw"]), None)
            if copy:
                record.id, record.link, record.status = copy["id"], copy["link"], copy["status"]
                self.keep(slug, record)
            return copy
        try:
            return self.api.one("GET", f"posts/{record.id}", params={"context": "edit"})
        except Rejected as error:
            if error.code != "rest_post_invalid_id":
                raise
            return None

    def is_untouched(self, copy: Copy, record: WordPressRecord) -> bool:
        return any(fits(copy, marks) for marks in record.marks)

    def objection(self, post: Post, copy: Copy | None, record: WordPressRecord) -> str:
        copy = None if copy and copy["status"] == "trash" else copy
        reason = super().objection(post, copy, record)
        if reason or not copy or not self.live or copy["status"] in _UP:
            return reason
        is_in_doubt = copy["status"] == "draft" and not (record.live or record.date or record.withdrawn)
        if is_in_doubt and self._was_once_up(copy):
            record.live = True
            self.keep(post.slug, record)
        return _taken_down(copy["status"]) if record.live or copy["status"] != "draft" else ""

    def _was_once_up(self, draft: Copy) -> bool:
        """WordPress keeps no other sign of it: until a draft is first published, each save moves its date."""
        for pause in (0, 1):
            time.sleep(pause)
            saved = self.api.one("POST", f"posts/{draft['id']}", json={"status": "draft"})
            if saved["date_gmt"] != draft["date_gmt"]:
                return False
        return True

    def spare(self, post: Post, copy: Copy | None, record: WordPressRecord, reason: str, is_new: bool) -> Outcome:
        """An edited post that we took down gets its pictures back, and keeps its words. It goes live again only if
        the article has not been corrected since."""
        if record.status in _GONE or not copy:
            return self.left(post, record, reason, outdated=False)
        if not (record.is_taken_down and reason == record.edited):
            return self.left(post, record, reason, outdated=is_new)
        fields, is_whole = media.restored(self.api, post, copy, record.pictures)
        may_go_up = is_whole and not is_new
        if may_go_up and self.live and copy["status"] == "draft":
            fields["status"] = "publish"
        if fields:
            record.status = self.api.one("POST", f"posts/{copy['id']}", json=fields)["status"]
        record.live = record.status in _UP
        record.is_taken_down = not record.live
        self.keep(post.slug, record)
        if not may_go_up:
            missing = "" if is_whole else ", and it lacks a picture that the article no longer has"
            return self.left(post, record, reason + missing)
        note = "it keeps the edits that were made on WordPress"
        return Outcome(post.slug, "updated" if fields else "unchanged", record.link, [note])

    def send(self, post: Post, copy: Copy | None, record: WordPressRecord, version: str, force: bool) -> Outcome:
        pictures, author = post.read_pictures(), user_named(self.api, post.author)
        record.pictures = sorted({*record.pictures, *map(media.stem_of, pictures.values())})
        fields, notes = fields_of(self.api, post, pictures, self.settings.prompts, needs_byline=not author)
        if (marks := marks_of(fields, fields)) not in record.marks:
            record.marks.append(marks)
        if copy and not force and not self.is_untouched(copy, record):  # its record was lost
            return self.left(post, record, "it may have been edited on WordPress, and is not replaced")
        # First, so that our change is known as ours even if its answer is lost.
        self.keep(post.slug, replace(record, version=""))

        date = _in_utc(post) if post.is_dated or post.is_for_later or record.date else ""
        terms = self._terms(copy, record, date, author)
        if copy:
            saved = self.api.one("POST", f"posts/{copy['id']}", json=fields | terms)
        else:
            saved = self.api.one("POST", "posts", json=fields | terms | {"slug": post.name})
        is_whole = saved["featured_media"] == fields["featured_media"]
        record.id, record.link, record.status = saved["id"], saved["link"], saved["status"]
        record.date, record.author, record.is_taken_down = date, author, False
        record.live = saved["status"] in _UP or (record.live and not force)
        record.version, record.marks = version if is_whole else "", [marks_of(saved, fields)]
        self.keep(post.slug, record)
        if not is_whole:
            return Outcome(post.slug, "failed", record.link, ["WordPress did not take the cover as the featured image"])
        self._delete_old_pictures(post, record)
        if not copy and (slug := unquote(saved["slug"])) != post.name:
            notes.append(f"WordPress named it {slug}, not {post.name}")
        if saved["status"] == "future":
            return Outcome(post.slug, "scheduled", record.link, [*notes, f"it goes live at {saved['date_gmt']} UTC"])
        return Outcome(post.slug, "updated" if copy else "created", record.link, notes)

    def _terms(self, copy: Copy | None, record: WordPressRecord, date: str, author: int) -> dict[str, Any]:
        """A date or an author is sent only when ours has changed, so that one chosen on WordPress stands. WordPress
        itself schedules a post that is published with a later date."""
        terms: dict[str, Any] = {}
        if date and (date != record.date or not copy):
            terms["date_gmt"] = date
        if author and (author != record.author or not copy):
            terms["author"] = author
        elif record.author and not author:  # the user whom we had named must lose the credit
            terms["author"] = self.api.one("GET", "users/me")["id"]
        if self.live and (not copy or copy["status"] not in _UP):
            terms["status"] = "publish"
        elif not copy or copy["status"] == "trash":
            terms["status"] = "draft"
        return terms

    def take_down(self, slug: str, copy: Copy | None, record: WordPressRecord) -> Outcome | None:
        """The post becomes a draft, which keeps a person's edits. Its pictures go, as anyone can fetch a draft's."""
        if not record.id:
            return None
        if copy and copy["status"] in _UP:
            copy = self.api.one("POST", f"posts/{record.id}", json={"status": "draft"})
        record.status = copy["status"] if copy else "deleted"
        record.live, record.withdrawn, record.is_taken_down = False, True, True
        for marks in record.marks:
            marks.pop("featured_media", None)
        self.keep(slug, record)
        stems = {*record.pictures, *(media.shown_in(self.api, copy) if copy else [])}
        media.delete(self.api, stems - self._pictures_of_others(slug), but_for=record.id)
        return Outcome(slug, "withdrawn", record.link)

    def _delete_old_pictures(self, post: Post, record: WordPressRecord) -> None:
        """A chart that has been corrected or deleted must not stay at its address."""
        current = set(map(media.stem_of, post.read_pictures().values()))
        if old := set(record.pictures) - current:
            copy = self.find(post.slug, record)
            in_use = self._pictures_of_others(post.slug) | (media.shown_in(self.api, copy) if copy else set())
            media.delete(self.api, old - in_use, but_for=record.id)
            record.pictures = sorted(current)
            self.keep(post.slug, record)

    def _pictures_of_others(self, slug: str) -> set[str]:
        others = [self.record(file.stem) for file in self.folder.glob("*.json") if file.stem != slug]
        return {stem for other in others if other.version and not other.is_taken_down for stem in other.pictures}


def _in_utc(post: Post) -> str:
    return f"{post.date.astimezone(UTC):%Y-%m-%dT%H:%M:%S}"


def _taken_down(status: str) -> str:
    return f"someone set it to {status} on WordPress, and it stays so"
