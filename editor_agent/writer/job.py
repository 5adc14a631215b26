"""One article's assignment, with its ways to the outside. `Workspace.job` makes it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from editor_agent.article import Passage, Usage
from editor_agent.assignment import Assignment, section_count
from editor_agent.calls.ledger import Ledger
from editor_agent.language import Profile, profile
from editor_agent.outline import Outline, read_outline
from editor_agent.progress import Reporter
from editor_agent.settings import Settings
from editor_agent.sources.dossier import dossier_bytes
from editor_agent.sources.library import Library
from editor_agent.sources.passages import size

if TYPE_CHECKING:  # these take a second to import, in which a job's first search is out already
    from langchain_core.tools import BaseTool

    from editor_agent.factcheck.evidence import Evidence
    from editor_agent.models.chat import Model

SMALL_WINDOW = 20_000  # tokens; under this, no call can hold a dossier worth the name
STRETCH_BYTES = 10_000  # about 1,500 words: the most that one writer writes


@dataclass(frozen=True)
class Job:
    """It is the context of a run of the graph, and is never checkpointed."""

    assignment: Assignment
    ledger: Ledger
    library: Library
    tools: Sequence["BaseTool"] = ()  # the user's own
    house_style: Sequence[str] = ()
    researched: "Researched | None" = None
    plan_only: bool = False
    is_watched: bool = False  # somebody is waiting for this one article, so its replies are streamed
    lists_results: ClassVar[bool] = True  # the search tool need not, as they are numbered for the researcher

    @property
    def settings(self) -> Settings:
        return self.ledger.settings

    @property
    def report(self) -> Reporter:
        return self.ledger.report

    @property
    def model(self) -> "Model":
        from editor_agent.models.chat import Model

        return Model(self.settings, self.assignment.language, self.ledger, self.report)

    @property
    def outline(self) -> Outline | None:
        """The user's own."""
        return read_outline(self.assignment.outline) if self.assignment.outline else None

    @property
    def section_count(self) -> int:
        return len(self.outline.sections) if self.outline else section_count(self.article_bytes)

    @property
    def has_researcher(self) -> bool:
        """Whether the model researches before anything is planned."""
        return not (self.settings.embedded or self.researched or self.assignment.quick or self.assignment.stories)

    @property
    def judge(self) -> "Model | None":
        return self.model.judge

    def cost(self) -> float | None:
        """Of all its calls so far. None if a price is unknown."""
        return sum(self.ledger.usage().values(), Usage()).cost

    def evidence(self, passages: list[Passage], example: str = "") -> "Evidence":
        from editor_agent.factcheck.evidence import Evidence

        return Evidence(passages, self.assignment.language, example, frozenset(self.assignment.own_pages))

    @property
    def language(self) -> Profile:
        return profile(self.assignment.language)

    @property
    def words(self) -> int:
        return self.assignment.length(self.settings.embedded)

    @property
    def article_bytes(self) -> float:
        return self.assignment.text_bytes(self.settings.embedded)

    @property
    def holds_dossier(self) -> bool:
        """Whether the model can be shown the whole dossier in one call."""
        return self.model.window >= SMALL_WINDOW

    @property
    def has_editor(self) -> bool:
        return self.holds_dossier and not self.assignment.quick

    @property
    def writers(self) -> int:
        """Where each has an editor."""
        return math.ceil(self.article_bytes / STRETCH_BYTES)

    @property
    def has_one_writer(self) -> bool:
        return self.has_editor and self.writers == 1

    def reply_tokens(self, words: int) -> int:
        """The most that a reply with so much text may take, with its notes, citations and code."""
        notes = 300 if self.has_editor else 0
        return 500 + notes + min(round(3.3 * words), round(0.75 * words * self.language.unit_bytes))

    @property
    def dossier_room(self) -> int:
        return self.fitted(dossier_bytes(self.article_bytes))

    def fitted(self, dossier: int) -> int:
        """Bytes of a dossier that leave room for a plan, a draft and its edit, where one call is to hold it all."""
        others = 2 * self.reply_tokens(self.words // self.writers) + 150 * self.section_count
        return self.room(dossier, others) if self.holds_dossier else dossier

    def room(self, wanted: int, other_tokens: int) -> int:
        """Bytes of material for a prompt, as far as the model's window allows. A Han character is three bytes and
        up to a token; the rest is for the instructions."""
        free = self.model.window - other_tokens - (400 if self.settings.embedded else 1_600)
        voice = size(self.assignment.style + self.assignment.brief + "".join(self.house_style))
        return min(wanted, max(600, 3 * free - voice))


@dataclass(frozen=True)
class Researched:
    """What `plan` has found, for the writing that follows it."""

    dossier: list[Passage]
    calculations: dict[str, str]
    outline: str  # as it was printed
    form: str = ""
