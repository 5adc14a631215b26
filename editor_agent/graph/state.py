"""What the graph's nodes pass to each other, and the job that they all work on."""

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated, ClassVar, NotRequired

from langchain_core.messages import AnyMessage
from langchain_core.tools import BaseTool
from langgraph.channels import EphemeralValue
from typing_extensions import TypedDict  # pydantic cannot read Python 3.11's own

from editor_agent.abilities import Abilities
from editor_agent.article import (
    Article,
    Change,
    ChartPlan,
    Link,
    Operand,
    Passage,
    Section,
    Sentence,
    Source,
    Usage,
    Working,
)
from editor_agent.assignment import Assignment, section_count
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

SMALL_WINDOW = 20_000  # tokens; under this, no call can hold a dossier worth the name
STRETCH_BYTES = 10_000  # about 1,500 words: the most that one writer writes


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
    is_watched: bool = False  # somebody is waiting for this one article, so its replies are streamed
    lists_results: ClassVar[bool] = True  # the search tool need not, as they are numbered for the researcher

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
        return Evidence(passages, self.assignment.language, example, frozenset(self.assignment.own_pages))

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
        free = self.model.window - other_tokens - self.can.instruction_tokens
        standing = size(self.assignment.style + self.assignment.brief + "".join(self.house_style))
        return min(wanted, max(600, 3 * free - standing))


@dataclass(frozen=True)
class Researched:
    """What `plan` has found, for the writing that follows it."""

    dossier: list[Passage]
    calculations: dict[str, str]
    outline: str  # as it was printed
    form: str = ""


@dataclass(frozen=True)
class Choice:
    """What the research ends in: the article's form, and the results that are on its subject, the best first."""

    form: str
    hits: list[Hit]
    is_off_topic: bool = False
    needs: list[str] = field(default_factory=list)  # what the article must tell, as keywords that find it in long pages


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
    outline: list[Part]  # none, where one writer writes it all
    form: str = "feature"
    point: str = ""
    example: str = ""
    tags: list[str] = field(default_factory=list)  # only the embedded model gives them with its plan
    off: list[int] = field(default_factory=list)  # passages of the sources that are about something else
    reply: str = ""  # as the planner gave it
    asked: tuple[str, bool] = ("", False)  # the form that it was told, and whether it could ask for research


@dataclass(frozen=True)
class Stretch:
    """The sections of the plan that one writer writes."""

    first: int
    count: int  # 0 for the whole of an article that has no outline
    words: int


@dataclass(frozen=True)
class Draft:
    """One stretch, unchecked. The first also has the title, the lead and the tags."""

    sections: list[Section]
    title: str = ""
    lead: list[Sentence] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    example: str = ""
    reply: str = ""
    refusal: str = ""  # why the provider would not write it
    notice: str = ""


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
    """A topic, with the options of `editor-agent write`. They last one step, so a thread's next topic owes them
    nothing."""

    topic: str
    lang: NotRequired[Annotated[str, EphemeralValue]]
    words: NotRequired[Annotated[int, EphemeralValue]]
    brief: NotRequired[Annotated[str, EphemeralValue]]
    style: NotRequired[Annotated[str, EphemeralValue]]
    sources: NotRequired[Annotated[list[str], EphemeralValue]]
    web: NotRequired[Annotated[bool, EphemeralValue]]
    recent: NotRequired[Annotated[str, EphemeralValue]]
    site: NotRequired[Annotated[list[str], EphemeralValue]]
    not_site: NotRequired[Annotated[list[str], EphemeralValue]]
    link: NotRequired[Annotated[list[str], EphemeralValue]]
    outline: NotRequired[Annotated[str, EphemeralValue]]
    quick: NotRequired[Annotated[bool, EphemeralValue]]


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
    messages: Annotated[list[AnyMessage], operator.add]  # none, if the model takes no part in the research
    first_lookups: list[Lookup]
    notices: list[str]  # what went wrong in the research


class Content(TypedDict):
    """What the content node leaves. Sections go by their place in the draft."""

    dossier: list[Passage]  # a passage's number is its place here, from 1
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
    results_shown: int  # to the researcher
    choice: Choice
    drafts: Annotated[dict[int, Draft], operator.or_]  # by their first sections' places in the plan
    checked: Text


class Order(TypedDict):
    """All that one writer is given."""

    stretch: Stretch
    plan: Plan
    dossier: list[Passage]
    today: str
    calculations: dict[str, str]


class EditOrder(Order):
    draft: Draft


# Raise it when a node or a stored type changes. Unfinished articles then start afresh, from their paid replies.
CHECKPOINT_VERSION = 12
# The checkpointer rebuilds these types and no others.
STORED_TYPES = [
    Article,
    Assignment,
    Change,
    ChartPlan,
    Choice,
    Draft,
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
    Stretch,
    Text,
    Usage,
    Working,
]
