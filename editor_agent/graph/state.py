"""What the graph's nodes pass to each other."""

import operator
from dataclasses import dataclass, field
from typing import Annotated, NotRequired

from langchain_core.messages import AnyMessage
from langgraph.channels import EphemeralValue
from typing_extensions import TypedDict  # pydantic cannot read Python 3.11's own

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
from editor_agent.assignment import Assignment
from editor_agent.factcheck.text import Objection, Text
from editor_agent.holds import Hold
from editor_agent.look import Look
from editor_agent.sources.search import Hit
from editor_agent.writer.headlines import Headlines
from editor_agent.writer.plans import Draft, Order, Part, Plan, Stretch
from editor_agent.writer.tools import Lookup, Research


@dataclass(frozen=True)
class Choice:
    """What the research ends in: the article's form, and the results that are on its subject, the best first."""

    form: str
    hits: list[Hit]
    is_off_topic: bool = False
    needs: list[str] = field(default_factory=list)  # what the article must tell, as keywords that find it in long pages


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
    pictures: NotRequired[Annotated[str, EphemeralValue]]


class Result(TypedDict):
    """The article as text and as a record, and what the text shows: cover.png, and its other pictures by name."""

    markdown: str
    article: Article
    cover: bytes
    charts: dict[str, bytes]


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


class EditOrder(Order):
    draft: Draft


# Raise it when a node or a stored type changes. Unfinished articles then start afresh, from their paid replies.
CHECKPOINT_VERSION = 14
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
    Look,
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
