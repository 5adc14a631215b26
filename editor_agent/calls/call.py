"""A call to an outside service, described so that one place can retry it, limit it, bill it and replay it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from editor_agent.article import Usage

T = TypeVar("T")


@dataclass(frozen=True)
class Rate:
    """At most so many requests in any stretch of so many seconds, over the whole run."""

    requests: int
    seconds: float

    @classmethod
    def each_second(cls, requests: float) -> "Rate":
        at_once = max(1, int(requests))
        return cls(at_once, at_once / requests)


@dataclass(frozen=True)
class Call(Generic[T]):
    stage: str
    service: str  # whose rate limit and pace apply
    request: object  # whatever makes two calls the same call
    send: Callable[[str], tuple[Any, Usage]]  # takes what was wrong with the last reply; gives JSON data
    accept: Callable[[Any], T]  # raises BadReply to ask again
    worst_cost: Callable[[], float]
    rate: Rate | None = None
    choice: str = ""  # the variable by which the user can choose another service
    keep: float = 0  # seconds for which other articles may reuse the reply
    optional: bool = False  # the article can do without it, so it is not tried for long and never stops the run
    once: bool = False  # a reply that cannot be used is not asked for again
    has_ceiling: bool = True  # it counts toward the most that one article may ask


class Payer(Protocol):
    def pay(self, call: Call[T]) -> T: ...

    def usage(self) -> dict[str, Usage]: ...
