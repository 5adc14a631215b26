"""The small JSON files that remember what went out, and where it stands."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Literal

from editor_agent.errors import UsageError
from editor_agent.files import write_whole
from editor_agent.messages import say

FORMAT = 1

# "sent": it has left WeChat's drafts, and may have gone to readers. "withdrawn": only an editor can still find it.
State = Literal["public", "draft", "sent", "withdrawn"]


@dataclass(frozen=True)
class Place:
    service: str  # "wordpress", "wechat" or "export"
    address: str
    state: State

    @property
    def can_be_withdrawn(self) -> bool:
        return self.state in ("public", "draft")

    @property
    def may_be_read(self) -> bool:
        """Now, or once someone sends the draft."""
        return self.state != "withdrawn"

    @property
    def words(self) -> str:
        match self.state:
            case "public":
                return say("place-public", address=self.address)
            case "draft" if self.service == "wechat":
                return say("place-wechat-draft")
            case "draft":
                return say("place-draft", address=self.address)
            case "withdrawn":
                return say("place-withdrawn", address=self.address)
        return say("place-sent")

    @property
    def earlier(self) -> str:
        """For an article that is held."""
        return say("earlier-version", place=self.words) if self.can_be_withdrawn else self.words


@dataclass
class Record:
    """What went out for one article, to one account."""

    service: ClassVar[str]
    gone: ClassVar[str]  # why a copy is left, in the service's terms
    edited: ClassVar[str]

    id: Any = ""
    status: str = ""  # as it was last seen
    version: str = ""  # of the article, as it was last sent whole
    marks: list[Any] = field(default_factory=list)  # how the copy may read if nobody has edited it
    is_taken_down: bool = False  # by `withdraw`, and not sent since
    shows_file_names: bool = False  # it went out before the titles of the user's files were kept from readers

    @property
    def address(self) -> str:
        raise NotImplementedError

    @property
    def place(self) -> Place | None:
        raise NotImplementedError


@dataclass
class WordPressRecord(Record):
    service = "wordpress"
    gone = "it was deleted on WordPress, and stays deleted"
    edited = "it was edited on WordPress, and is not replaced"

    id: int = 0
    link: str = ""
    live: bool = False  # it has been published or scheduled, so that if it is down now, someone took it down
    withdrawn: bool = False  # we have taken it down at some time
    date: str = ""  # in UTC, if we have set it
    author: int = 0  # a user's id, if we have set it
    pictures: list[str] = field(default_factory=list)  # the names of those that were uploaded for it

    @property
    def address(self) -> str:
        return self.link

    @property
    def place(self) -> Place | None:
        if not self.id or self.status in ("trash", "deleted"):
            return None
        if self.live and self.status in ("publish", "future", ""):
            return Place(self.service, self.link, "public")
        is_withdrawn = self.is_taken_down or (self.withdrawn and not self.version)
        return Place(self.service, self.link, "withdrawn" if is_withdrawn else "draft")


@dataclass
class WeChatRecord(Record):
    service = "wechat"
    gone = "it has left the drafts: it was sent or deleted, and a sent article can be corrected only in WeChat"
    edited = "its draft was edited in WeChat, and is not replaced"

    uploads: dict[str, str] = field(default_factory=dict)  # a cover's id or a picture's address, by checksum

    @property
    def address(self) -> str:
        return "WeChat's drafts"

    @property
    def place(self) -> Place | None:
        if not (self.id or self.marks) or (self.status == "gone" and self.is_taken_down):
            return None
        return Place(self.service, self.address, "sent" if self.status == "gone" else "draft")


def checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def read_record(path: Path, blank: dict[str, Any]) -> dict[str, Any]:
    """The stored fields, which have the types of those in `blank`; `blank` gives those that are not stored."""
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > FORMAT:
            raise UsageError(say("file-too-new", name=path))
        fields = {name: stored.get(name, value) for name, value in blank.items()}
        if not blank.keys() & stored.keys() or not all(isinstance(fields[name], type(blank[name])) for name in blank):
            raise TypeError
    except FileNotFoundError:
        return blank
    except (ValueError, KeyError, TypeError) as error:
        raise UsageError(say("record-damaged", path=path)) from error
    return fields


def write_record(path: Path, fields: dict[str, Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, json.dumps({"format": FORMAT} | fields, ensure_ascii=False, indent=1, sort_keys=True).encode())
