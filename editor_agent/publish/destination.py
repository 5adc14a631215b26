"""What `publish` and `withdraw` need of a service that takes articles. To add one, write a subclass."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any, Generic, TypeVar

from editor_agent.assignment import digest
from editor_agent.publish.outcome import Outcome
from editor_agent.publish.post import Post
from editor_agent.publish.records import Record, read_record, write_record
from editor_agent.settings import Settings
from editor_agent.storage.output_folder import OutputFolder

Copy = Mapping[str, Any]  # an article as the service keeps it
R = TypeVar("R", bound=Record)


class Destination(ABC, Generic[R]):
    """One account at a service, with a record for each article that has been sent there."""

    blank: type[R]

    def __init__(self, settings: Settings, outputs: OutputFolder, account: str) -> None:
        self.settings, self.outputs = settings, outputs
        self.folder = outputs.state / self.blank.service / digest(account)

    @property
    def lock(self) -> str:
        return f"{self.blank.service}-{self.folder.name}"

    def record(self, slug: str) -> R:
        return self.blank(**read_record(self.file_of(slug), asdict(self.blank())))

    def keep(self, slug: str, record: R) -> None:
        write_record(self.file_of(slug), asdict(record))

    def file_of(self, slug: str) -> Path:
        return self.folder / f"{slug}.json"

    def left(self, post: Post, record: R, reason: str, outdated: bool = True) -> Outcome:
        """Someone did something there that sending the article would undo."""
        where = "" if self.blank.service == "wordpress" else f" --to {self.blank.service}"
        note = f"{reason}; `publish {post.slug}{where} --force` overrules that"
        return Outcome(post.slug, "left", record.address, [note], outdated)

    @abstractmethod
    def sign_in(self) -> None:
        """Raises `RunStopped` if nothing can be sent."""

    @abstractmethod
    def look_up(self, records: Mapping[str, R]) -> None:
        """Note in each record how its article stands there now, in few requests."""

    def is_as_released(self, post: Post, record: R) -> bool:
        """Whether release 23f6c22 sent just this article, which it knew by another kind of version."""
        return False

    def is_due(self, post: Post, record: R) -> bool:
        """Whether there is work to do though the article has not changed."""
        return False

    def unchanged(self, post: Post, record: R) -> Outcome:
        return Outcome(post.slug, "unchanged", record.address)

    @abstractmethod
    def find(self, slug: str, record: R) -> Copy | None:
        """The article's copy, also if the answer with its id was lost."""

    @abstractmethod
    def is_untouched(self, copy: Copy, record: R) -> bool:
        """Whether nobody has edited it since it was sent."""

    def objection(self, post: Post, copy: Copy | None, record: R) -> str:
        """What a person did to the copy that sending the article again would undo."""
        if record.id and not copy:
            return self.blank.gone
        if copy and record.marks and not self.is_untouched(copy, record):
            return self.blank.edited
        return ""

    def spare(self, post: Post, copy: Copy | None, record: R, reason: str, is_new: bool) -> Outcome:
        """In the place of `send`, when there is an objection."""
        return self.left(post, record, reason, outdated=is_new)

    @abstractmethod
    def send(self, post: Post, copy: Copy | None, record: R, version: str, force: bool) -> Outcome:
        """Make the copy or replace it. The record gets `version` only once all of it has arrived."""

    @abstractmethod
    def take_down(self, slug: str, copy: Copy | None, record: R) -> Outcome | None:
        """None if the article was never there."""
