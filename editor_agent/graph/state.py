"""What the graph's nodes pass to each other, and the job that they all work on."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated, NotRequired

from langchain_core.messages import AnyMessage
from langchain_core.tools import BaseTool
from typing_extensions import TypedDict  # pydantic cannot read Python 3.11's own

from editor_agent.abilities import Abilities
from editor_agent.addresses import publishable
from editor_agent.article import Article, Change, Link, Operand, Passage, Section, Sentence, Source, Usage, Working
from editor_agent.assignment import Assignment, is_url, section_count
from editor_agent.factcheck.evidence import Evidence
from editor_agent.factcheck.text import Objection, Text
from editor_agent.holds import Hold
from editor_agent.language import Profile, profile
from editor_agent.models.chat import Model
from editor_agent.outline import Outline, read_outline
from editor_agent.progress import Reporter
from editor_agent.sources.dossier import dossier_bytes
from editor_agent.sources.library import Library
from editor_agent.sources.passages import size
from editor_agent.sources.search import Hit

SMALL_WINDOW = 16_000  # tokens; under this, no call can hold a dossier worth the name


@dataclass(frozen=True)
class Job:
    """The content graph's context: one article's assignment and its ways to the outside. It is never checkpointed."""

    assignment: Assignment
    model: Model
    library: Library
    report: Reporter
    tools: Sequence[BaseTool] = ()  # the user's own
    house_style: Sequence[str] = ()
    researched: "Researched | None" = None
    plan_only: bool = False

    @property
    def outline(self) -> Outline | None:
        """The user's own."""
        return read_outline(self.assignment.outline) if self.assignment.outline else None

    @property
    def section_count(self) -> int:
        return len(self.outline.sections) if self.outline else section_count(self.article_bytes)

    @property
    def can(self) -> Abilities:
        return self.model.settings.can

    @property
    def judge(self) -> Model | None:
        return self.model.judge

    def evidence(self, passages: list[Passage], example: str = "") -> Evidence:
        given = frozenset(map(publishable, filter(is_url, self.assignment.sources)))
        return Evidence(passages, self.assignment.language, example, given)

    @property
    def language(self) -> Profile:
        return profile(self.assignment.language)

    @property
    def words(self) -> int:
        return self.assignment.length(self.can)

    @property
    def article_bytes(self) -> float:
        return self.assignment.text_bytes(self.can)

    @property
    def holds_dossier(self) -> bool:
        """Whether the model can be shown the whole dossier in one call."""
        return self.can.plan and self.model.window >= SMALL_WINDOW

    @property
    def dossier_room(self) -> int:
        wanted = dossier_bytes(self.article_bytes)
        return self.room(wanted, SMALL_WINDOW // 2) if self.holds_dossier else wanted

    def room(self, wanted: int, other_tokens: int) -> int:
        """Bytes of material for a prompt, as far as the model's window allows. A Han character is three bytes and
        up to a token; the rest is for the instructions."""
        free = self.model.window - other_tokens - self.can.instruction_tokens
        standing = size(self.assignment.style + self.assignment.brief + "".join(self.house_style))
        return min(wanted, max(600, 3 * free - standing))


@dataclass(frozen=True)
class Researched:
    """What `plan` has found, for the writing that follows it."""

    dossier: list[Passage]
    calculations: dict[str, str]
    outline: str  # as it was printed


@dataclass(frozen=True)
class Part:
    """A section as it is planned."""

    heading: str
    words: int
    beats: str = ""
    passages: list[int] = field(default_factory=list)  # the numbers of its main ones


@dataclass(frozen=True)
class Plan:
    title: str
    outline: list[Part]
    form: str = "explainer"
    point: str = ""
    example: str = ""
    tags: list[str] = field(default_factory=list)  # only the embedded model gives them with its plan


@dataclass(frozen=True)
class Lookup:
    """A search that was made, and what it gave."""

    query: str
    hits: list[Hit]


@dataclass(frozen=True)
class Headlines:
    """What stands around the body, and is checked against it."""

    title: Sentence
    lead: list[Sentence]
    headings: list[Sentence]
    tags: list[str]
    changes: list[Change] = field(default_factory=list)


class Request(TypedDict):
    """A topic, with the options of `editor-agent write`."""

    topic: str
    lang: NotRequired[str]
    words: NotRequired[int]
    brief: NotRequired[str]
    style: NotRequired[str]
    sources: NotRequired[list[str]]
    web: NotRequired[bool]
    recent: NotRequired[str]
    site: NotRequired[list[str]]
    not_site: NotRequired[list[str]]
    link: NotRequired[list[str]]
    outline: NotRequired[str]


class Result(TypedDict):
    """The article as text and as a record, and the PNGs that the text shows: cover.png, and its charts by name."""

    markdown: str
    article: Article
    cover: bytes
    charts: dict[str, bytes]


class Research(TypedDict):
    """What the tools read and add to."""

    messages: Annotated[list[AnyMessage], operator.add]
    lookups: Annotated[list[Lookup], operator.add]
    answers: Annotated[list[Passage], operator.add]  # from the user's own tools
    calculations: Annotated[dict[str, str], operator.or_]


class Opened(TypedDict):
    """What the title node leaves."""

    today: str
    dossier: list[Passage]  # a passage's number is its place here, from 1
    messages: Annotated[list[AnyMessage], operator.add]  # none, if the model takes no part in the research
    first_lookups: list[Lookup]
    notices: list[str]  # what went wrong in the research


class Content(TypedDict):
    """What the content node leaves. Sections go by their place in the outline."""

    dossier: list[Passage]
    notices: list[str]
    plan: Plan
    calculations: Annotated[dict[str, str], operator.or_]
    sections: dict[int, Section]
    left_out: Annotated[dict[int, str], operator.or_]  # why the provider refused a section
    headlines: Headlines
    headlines_in_doubt: Annotated[bool, operator.or_]  # it was checked against a sentence that has failed since


class State(Request, Result):
    """Between the stages. Nothing here adds up, so a thread can be given one topic after another."""

    assignment: Assignment
    run: str  # what its paid replies are kept under
    today: str
    dossier: list[Passage]
    messages: list[AnyMessage]
    first_lookups: list[Lookup]
    notices: list[str]
    plan: Plan
    calculations: dict[str, str]
    sections: dict[int, Section]
    left_out: dict[int, str]
    headlines: Headlines
    headlines_in_doubt: bool


class ContentState(Opened, Content, Research):
    planned: bool  # the conversation has ended in the plan
    drafts: Annotated[dict[int, list[Sentence]], operator.or_]
    reviewed: Text
    edits: dict[int, dict[int, list[Sentence]]]  # what the line editor puts in a sentence's place; nothing for a cut


class SectionOrder(TypedDict):
    """All that one section's writer is given."""

    place: int
    words: int
    messages: list[AnyMessage]
    after_tools: bool  # its conversation was offered tools, and the cache holds it only with them
    passage_ids: dict[str, list[str]]  # by the numbers that it may cite


# Raise it when a node or a stored type changes. Unfinished articles then start afresh, from their paid replies.
CHECKPOINT_VERSION = 9
# The checkpointer rebuilds these types and no others.
STORED_TYPES = [
    Article,
    Assignment,
    Change,
    Headlines,
    Hit,
    Hold,
    Link,
    Lookup,
    Objection,
    Operand,
    Part,
    Passage,
    Plan,
    Section,
    Sentence,
    Source,
    Text,
    Usage,
    Working,
]
