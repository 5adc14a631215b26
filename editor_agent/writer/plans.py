"""An article before it is checked: its plan, each writer's share of that, and what the writer hands in."""

from dataclasses import dataclass, field

from typing_extensions import TypedDict  # pydantic cannot read Python 3.11's own

from editor_agent.article import Passage, Section, Sentence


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


class Order(TypedDict):
    """All that one writer is given."""

    stretch: Stretch
    plan: Plan
    dossier: list[Passage]
    today: str
    calculations: dict[str, str]
