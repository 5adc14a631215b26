"""A call to an outside service, described so that one place can retry it, limit it, bill it and replay it."""

import re
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future, wait
from contextvars import copy_context
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any, Generic, Protocol, TypeVar

from editor_agent.article import Usage
from editor_agent.errors import ArticleError, DeadlineMissed, EditorError, Passing, Refused, RunStopped
from editor_agent.language import one_line

T = TypeVar("T")

# For work that is all CPU and holds megabytes. Threads gain nothing by doing much of it at once.
HEAVY_WORK = threading.Semaphore(2)
UNUSABLE_PROXY = "the proxy cannot be used; its address must begin with http://, https:// or socks5://"

_MODERATION = re.compile(r"(?i)content exists risk|moderation|content[_ ](policy|filter)|flagged")
_FINAL = re.compile(
    r"(?i)insufficient_quota|credit_balance|(spend|usage)_limit|not enough credits|model not exist|model_not_found"
    r"|not a valid model"
)


@dataclass(frozen=True)
class Call(Generic[T]):
    stage: str
    service: str  # its rate limit is this service's
    request: object  # whatever makes two calls the same call
    send: Callable[[str], tuple[Any, Usage]]  # takes what was wrong with the last reply; gives JSON data
    accept: Callable[[Any], T]  # raises BadReply to ask again
    worst_cost: Callable[[], float]
    rate: float = 0  # requests a second over the whole run; 0 for no limit
    keep: float = 0  # seconds for which other articles may reuse the reply
    optional: bool = False  # the article can do without it, so it is not tried for long and never stops the run
    has_ceiling: bool = True  # it counts toward the most that one article may ask


class Payer(Protocol):
    def pay(self, call: Call[T]) -> T: ...

    def usage(self) -> dict[str, Usage]: ...


def spawn(work: Callable[..., T], *arguments: Any) -> "Future[T]":
    """Start work on a thread that nobody has to wait for, not even at exit. It keeps the caller's context, in which
    LangChain carries its callbacks."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work(*arguments))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=copy_context().run, args=[run], daemon=True).start()
    return future


def all_at_once(work: Callable[[Any], T], items: Iterable[object]) -> list[T]:
    """Every item's result. A failure is raised only when the others have ended, so that none is paid for in vain."""
    futures = [spawn(work, item) for item in items]
    wait(futures)
    return [future.result() for future in futures]


def within(seconds: float, name: str, work: Callable[[], T]) -> T:
    """A wall-clock deadline. A read timeout is none: a server can send a blank line every few seconds for ever."""
    future = spawn(work)
    if not wait([future], seconds).done:
        raise DeadlineMissed(f"{name} did not answer within {seconds:g} s")
    return future.result()


def failure(name: str, status: int, body: Any, headers: Mapping[str, str]) -> EditorError:
    """The error that a service's status and error body call for, in the service's own words."""
    detail = body.get("error", body) if isinstance(body, dict) else body
    words = one_line(str(detail.get("message") or detail.get("info") or detail if isinstance(detail, dict) else detail))
    if len(words) > 400:  # never inside a word: half of an echoed key would not be found and hidden
        words = re.sub(r"[!-~]*$", "…", words[:400], count=1)
    message = f"{name} answered {status}: {words}"
    if status in (200, 400, 403) and _MODERATION.search(str(body)):
        return Refused(message)
    if status in (401, 402, 403, 404) or 300 <= status < 400 or _FINAL.search(str(body)):
        return RunStopped(message)
    if status in (200, 408, 409, 429) or status >= 500:
        return Passing(message, _retry_after(headers.get("retry-after", "")))
    return ArticleError(message)


def _retry_after(header: str) -> float | None:
    try:
        return float(header) if header[:1].isdigit() else parsedate_to_datetime(header).timestamp() - time.time()
    except ValueError:
        return None
