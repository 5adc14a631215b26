"""A WeChat account's drafts as a destination. Each article is one draft, which a person then sends."""

from collections.abc import Mapping
from itertools import count

from markupsafe import Markup

from editor_agent.assignment import digest
from editor_agent.errors import ArticleError
from editor_agent.look import Look
from editor_agent.publish.destination import Copy, Destination
from editor_agent.publish.outcome import Outcome
from editor_agent.publish.post import Post
from editor_agent.publish.records import WeChatRecord, checksum
from editor_agent.publish.wechat import LIMITS, fitted_cover, fitted_picture, text_of, too_long
from editor_agent.publish.wechat_api import NO_SUCH_MEDIA, Api, Rejected
from editor_agent.render.html import image_addresses
from editor_agent.settings import Settings
from editor_agent.storage.output_folder import OutputFolder

_PAGE = 20  # the most drafts that WeChat lists at once


class WeChat(Destination[WeChatRecord]):
    blank = WeChatRecord

    def __init__(self, settings: Settings, outputs: OutputFolder) -> None:
        self.api = Api(settings)
        super().__init__(settings, outputs, settings.wechat_app)

    def sign_in(self) -> None:
        self.api.sign_in()

    def look_up(self, records: Mapping[str, WeChatRecord]) -> None:
        drafts = [record for record in records.values() if record.status != "gone"]
        ids = set()
        for offset in count(0, _PAGE) if drafts else []:
            page = self.api.call("draft/batchget", "item", offset=offset, count=_PAGE, no_content=1)["item"]
            ids |= {item["media_id"] for item in page}
            if len(page) < _PAGE:
                break
        for record in drafts:
            # The list shifts when someone works on the drafts meanwhile, so a missing one is asked for by itself.
            record.status = "draft" if record.id in ids or self._draft(record.id) else "gone"

    def is_as_released(self, post: Post, record: WeChatRecord) -> bool:
        post = post.as_written()
        keys = [_key(data, name == post.cover) for name, data in post.read_pictures().items()]
        if not post.cover or not set(keys) <= record.uploads.keys():
            return False
        text = text_of(post, self.settings.prompts, Look())
        fields = _headlines(post)[0] | {"content": text, "thumb_media_id": record.uploads[keys[0]]}
        return self.is_untouched(fields, record)

    def find(self, slug: str, record: WeChatRecord) -> Copy | None:
        """By its id; or, if the answer with the id was lost, among the newest drafts by how it reads."""
        if record.marks and not record.id:
            for item in self.api.call("draft/batchget", "item", offset=0, count=_PAGE, no_content=0)["item"]:
                if _mark(item["content"]["news_item"][0]) in record.marks:
                    record.id = item["media_id"]
        return self._draft(record.id) if record.id else None

    def _draft(self, media_id: str) -> Copy | None:
        try:
            return dict(self.api.call("draft/get", "news_item", media_id=media_id)["news_item"][0])
        except Rejected as error:
            if error.code != NO_SUCH_MEDIA:
                raise
            return None

    def is_untouched(self, copy: Copy, record: WeChatRecord) -> bool:
        return _whole_mark(copy) in record.marks or _mark(copy) in record.marks

    def send(self, post: Post, copy: Copy | None, record: WeChatRecord, version: str, force: bool) -> Outcome:
        fields, notes = _headlines(post)
        overrides, look = self.settings.prompts, self.settings.look
        if (length := len(text_of(post, overrides, look).striptags())) > LIMITS["text"]:
            raise ArticleError(too_long("text", length))
        if len(set(image_addresses(post.without_cover))) > len(post.pictures):
            notes.append("WeChat drops a picture that is on another site; put its file in the article's folder")
        fields["content"] = text_of(post, overrides, look, lambda picture: self._uploaded(post, picture, record))
        fields["thumb_media_id"] = self._uploaded(post, post.read_picture(post.cover), record, as_cover=True)
        # First, so that our change is known as ours even if its answer is lost.
        record.id, record.version, record.marks = record.id if copy else "", "", [*record.marks, _mark(fields)]
        record.status, record.is_taken_down = "draft", False
        self.keep(post.slug, record)
        if copy:
            self.api.call("draft/update", "errcode", media_id=record.id, index=0, articles=fields)
        else:
            record.id = self.api.call("draft/add", "media_id", articles=[fields])["media_id"]
            self.keep(post.slug, record)
        record.version, record.marks = version, [_whole_mark(self._draft(record.id) or fields)]
        self.keep(post.slug, record)
        return Outcome(post.slug, "updated" if copy else "created", record.address, notes)

    def _uploaded(self, post: Post, data: bytes, record: WeChatRecord, as_cover: bool = False) -> str:
        if (key := _key(data, as_cover)) not in record.uploads:
            record.uploads[key] = _upload(self.api, data, as_cover)
            self.keep(post.slug, record)
        return record.uploads[key]

    def take_down(self, slug: str, copy: Copy | None, record: WeChatRecord) -> Outcome | None:
        """A draft that a person has worked on is theirs, and no reader sees it."""
        if copy and not self.is_untouched(copy, record):
            note = "its draft was edited in WeChat; delete it there, and withdraw it again"
            return Outcome(slug, "left", record.address, [note], outdated=True)
        if record.id and not copy:
            record.status, record.is_taken_down = "gone", True
            self.keep(slug, record)
            note = "it has left the drafts; if it was sent, delete it in WeChat"
            return Outcome(slug, "left", record.address, [note], outdated=True)
        if copy:
            self.api.call("draft/delete", "errcode", media_id=record.id)
        self.file_of(slug).unlink(missing_ok=True)
        return Outcome(slug, "withdrawn", record.address) if copy else None


def _key(picture: bytes, as_cover: bool) -> str:
    return f"{'cover' if as_cover else 'picture'} {checksum(picture)}"


def _headlines(post: Post) -> tuple[dict[str, str], list[str]]:
    """A digest is never cut short, which could change what it says."""
    if not post.cover:
        raise ArticleError("WeChat needs a cover; name one under `images` in index.md")
    for part, text in {"title": post.title, "author": post.author}.items():
        if len(text) > LIMITS[part]:
            raise ArticleError(too_long(part, len(text)))
    fields = {"title": post.title, "author": post.author, "digest": post.description}
    if len(post.description) <= LIMITS["description"]:
        return fields, []
    return fields | {"digest": ""}, [f"{too_long('description', len(post.description))}, so WeChat makes its own"]


def _upload(api: Api, data: bytes, as_cover: bool) -> str:
    if as_cover:
        return api.upload("material/add_material", "media_id", "jpeg", fitted_cover(data), type="image")
    return api.upload("media/uploadimg", "url", *fitted_picture(data))


def _mark(article: Copy) -> str:
    """The same for a draft as sent and as kept, though WeChat rewrites addresses and fills an empty digest in."""
    words = "".join(Markup(article["content"]).striptags().split())
    return digest(article["title"], words, article["content"].count("<img"))


def _whole_mark(article: Copy) -> str:
    """Of a draft as WeChat keeps it."""
    return digest(_mark(article), *(article.get(name) for name in ("author", "digest", "thumb_media_id")))
