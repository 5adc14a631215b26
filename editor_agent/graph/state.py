"""What the graph's nodes pass to each other, and the job that they all work on."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated, TypedDict

from langchain_core.messages import AnyMessage
from langchain_core.tools import BaseTool

from editor_agent.article import Article, Change, Passage, Section, Sentence, Source
from editor_agent.assignment import Assignment
from editor_agent.models.chat import Model
from editor_agent.progress import Reporter
from editor_agent.sources.library import Library
from editor_agent.sources.search import Hit


@dataclass(frozen=True)
class Job:
    """The graph's context: one article's assignment and its ways to the outside. It is never checkpointed."""

    assignment: Assignment
    model: Model
    library: Library
    report: Reporter
    tools: Sequence[BaseTool] = ()  # the user's own
    house_style: Sequence[str] = ()

    @property
    def small(self) -> bool:
        """The embedded model is asked for less: one round of research, shorter prompts, and no verdicts."""
        return self.model.settings.embedded

    @property
    def chinese(self) -> bool:
        return self.assignment.language != "en"

    @property
    def words(self) -> int:
        return self.assignment.length(self.small)

    def room(self, wanted: int, reply_tokens: int) -> int:
        """Bytes of material for a prompt, as far as the model's window allows. A Han character is three bytes and
        up to a token; the rest is for the instructions."""
        free = self.model.settings.window - reply_tokens - (400 if self.small else 1200)
        return min(wanted, max(600, 3 * free - len((self.assignment.style + self.assignment.brief).encode())))


@dataclass(frozen=True)
class Part:
    """A section as it is planned."""

    heading: str
    query: str
    long: bool = False  # it holds a whole procedure, which one writer must keep together
    picks: list[Passage] = field(default_factory=list)  # what the planner saw and wants in it


@dataclass(frozen=True)
class Plan:
    title: str
    form: str
    angle: str
    outline: list[Part]


@dataclass(frozen=True)
class Lookup:
    """A search that was made, and what it gave."""

    query: str
    section: int  # counted from 1; 0 for the article as a whole
    hits: list[Hit]


class Planned(TypedDict):
    today: str
    plan: Plan
    first_lookups: list[Lookup]


class Written(TypedDict):
    sections: Annotated[dict[int, Section], operator.or_]  # by place in the outline


class Content(Written):
    calculations: Annotated[dict[str, str], operator.or_]


class State(Planned, Content):
    article: Article
    cover: bytes


class Research(TypedDict):
    """What the tools read and add to."""

    messages: Annotated[list[AnyMessage], operator.add]
    lookups: Annotated[list[Lookup], operator.add]
    answers: Annotated[list[Passage], operator.add]  # from the user's own tools
    calculations: Annotated[dict[str, str], operator.or_]


class ContentState(Planned, Written, Research):
    pass


class Order(TypedDict):
    """All that one section's writer is given."""

    today: str
    plan: Plan  # with only the sections that are being written
    place: int
    words: int
    passages: list[Passage]
    told: list[int]  # the numbers of its passages that an earlier section has too
    worked_out: dict[str, str]  # the research's calculations


class SectionState(Order, Written):
    heading: str
    units: list[Sentence]
    changes: list[Change]


# Raise it when a node or a stored type changes. Unfinished articles then start afresh, from their paid replies.
CHECKPOINT_VERSION = 2
# The checkpointer rebuilds these types and no others.
STORED_TYPES = [Article, Assignment, Change, Hit, Lookup, Part, Passage, Plan, Section, Sentence, Source]
