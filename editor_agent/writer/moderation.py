"""Every call shows the whole dossier, so one page that a provider's moderation will not take must be kept out."""

from collections.abc import Callable
from typing import TypeVar

from editor_agent.article import Passage, Source
from editor_agent.calls.threads import all_at_once
from editor_agent.errors import Refused
from editor_agent.messages import say
from editor_agent.writer.job import Job

T = TypeVar("T")


def screened(job: Job, new: list[Passage], ask: Callable[[list[Passage]], T]) -> tuple[list[Passage], T]:
    """The new passages that the provider takes, and its answer to them."""
    try:
        return new, ask(new)
    except Refused:
        sources = list(dict.fromkeys(passage.source.whole for passage in new))
        verdicts = all_at_once(lambda source: _is_refused(job, source, new), sources)
        refused = [source for source, is_refused in zip(sources, verdicts, strict=True) if is_refused]
        if not refused:
            raise
    for source in refused:
        job.report("notice", say("source-left-out", source=source.url or source.title, cause=say("moderation-refused")))
    taken = [passage for passage in new if passage.source.whole not in refused]
    return taken, ask(taken)


def _is_refused(job: Job, source: Source, passages: list[Passage]) -> bool:
    own = [passage for passage in passages if passage.source.whole == source]
    try:
        job.model.ask("screen", job.model.prompt("screen", passages=list(enumerate(own, 1))), str, 50)
    except Refused:
        return True
    return False
