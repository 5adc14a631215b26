"""What became of an article, or of a file that articles share, on its way out."""

from dataclasses import dataclass, field, replace
from typing import Literal

from editor_agent.publish.records import Place

# "held": it is not ready. "left": someone changed or deleted it at the other end, and that stands.
Result = Literal["created", "updated", "unchanged", "scheduled", "withdrawn", "held", "left", "failed"]


@dataclass(frozen=True)
class Outcome:
    slug: str
    result: Result
    place: str = ""  # a path or an address
    notes: list[str] = field(default_factory=list)
    outdated: bool = False  # what stands there is not the article as it is now
    unnamed: list[str] = field(default_factory=list)  # the titles of the user's files that readers are not given


def still_out(outcome: Outcome, place: Place) -> Outcome:
    """For an article that may not go out, though an earlier version has."""
    advice = "" if place.state == "sent" else "; `withdraw` takes it down"
    return replace(outcome, place=place.address, notes=[*outcome.notes, place.earlier + advice], outdated=True)
