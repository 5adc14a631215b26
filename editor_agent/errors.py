"""What can go wrong, typed by who must act. Every message is one line that a user can read."""

from importlib.util import find_spec

from editor_agent.messages import say


class EditorError(Exception):
    """A failure with a known cause."""


class UsageError(EditorError):
    """The command, a setting or an input file must be mended."""


class BadFile(UsageError):
    """A file that one article needs must be mended. A batch goes on with the others."""


class MissingExtra(UsageError):
    """An optional set of packages is needed and not installed."""

    def __init__(self, extra: str, purpose: str) -> None:
        super().__init__(say("extra-missing", purpose=purpose, extra=extra))
        self.extra = extra


class RunStopped(EditorError):
    """No article can go on: a key was refused, credit or the budget is spent, or the run was interrupted."""


class BudgetSpent(RunStopped):
    """The run's budget cannot cover another call."""


class ArticleError(EditorError):
    """This article failed; others may still succeed, and its finished calls are kept for the next run."""


class DeadEnd(ArticleError):
    """The work so far leads to no article, so the next run starts afresh."""


class NothingNew(DeadEnd):
    """A round-up has nothing to tell, which is no failure."""


class Crashing(ArticleError):
    """Working on this article ends the process."""


class EditedMeanwhile(ArticleError):
    """A person saved `index.md` while a command was at work on it."""


class Refused(ArticleError):
    """The provider's moderation turned the request down. The same request would be turned down again."""


class Outage(ArticleError):
    """A service kept failing, through no fault of the topic."""

    def __init__(self, message: str, stage: str = "") -> None:
        super().__init__(message)
        self.stage = stage


class TransientError(EditorError):
    """One request failed, and may work when it is sent again."""

    attempts = 10

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Throttled(TransientError):
    """The account may not send so much so fast. It counts as an attempt only while the service takes no call at all."""


class Unreachable(TransientError):
    """Nothing answers at that address, which a few seconds seldom change."""

    attempts = 4


class DeadlineMissed(TransientError):
    """The answer did not come in time."""

    attempts = 2


class BadReply(TransientError):
    """The model answered, but not with what was asked for."""

    attempts = 3


def require_cluster_extra() -> None:
    if not all(map(find_spec, ["procrastinate", "psycopg", "psycopg_pool"])):
        raise MissingExtra("cluster", "PostgreSQL")


def require_pdf_extra() -> None:
    if not find_spec("typst"):
        raise MissingExtra("pdf", "PDF")


def require_anthropic_extra() -> None:
    if not find_spec("langchain_anthropic"):
        raise MissingExtra("anthropic", "Claude")
