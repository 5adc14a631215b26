"""Keeping an article true: all its sources are read again, and it is checked again if any has changed."""

from dataclasses import dataclass, field, replace

from editor_agent.article import Article
from editor_agent.calls.run_limits import Limits
from editor_agent.editing.citing import Standings, changed_sources
from editor_agent.editing.rechecking import notices_of, recheck, standings_of, with_headlines_checked
from editor_agent.editing.saving import note_holds, with_approvals
from editor_agent.factcheck.status import still_applies
from editor_agent.graph.state import Job
from editor_agent.holds import UNSUPPORTED, Hold
from editor_agent.runs.workspace import Workspace

ACCOUNT = " refresh"


@dataclass(frozen=True)
class Refreshed:
    judged: int = 0  # sentences
    holds: list[Hold] = field(default_factory=list)  # new ones
    notices: list[str] = field(default_factory=list)


def refresh(workspace: Workspace, slug: str, for_a_revision: bool = False) -> Refreshed:
    """No word of the text is changed. A revision may draw on any source in the dossier, so those are read too."""
    outputs = workspace.outputs
    with outputs.lock(slug):
        stored = with_approvals(outputs.load(slug))
        ledger = workspace.ledger(stored.assignment, Limits(outputs.database), slug, ACCOUNT)
        job = workspace.job(workspace.library(stored.assignment, ledger), ledger)
        sources = [each.source for each in stored.passages.values()] if for_a_revision else stored.sources
        standings = standings_of(job, stored, sources, gone_counts=not for_a_revision)
        article, judged = _rechecked(job, stored, standings) if _has_changed(stored, standings) else (stored, 0)
        if article != stored:
            note_holds(outputs, article.with_usage(ledger.usage()))
        ledger.close()
    return Refreshed(judged, [hold for hold in article.holds if hold not in stored.holds], notices_of(job, standings))


def _has_changed(article: Article, standings: Standings) -> bool:
    passages = article.passages
    has_other_words = not all(standing.is_the_same for standing in standings.values())
    return has_other_words or any(changed_sources(unit, passages, standings) for unit in article.body)


def _rechecked(job: Job, stored: Article, standings: Standings) -> tuple[Article, int]:
    done = recheck(job, stored, standings)
    article = done.article
    if [unit.fails for unit in article.body] != [unit.fails for unit in stored.body]:
        article = with_headlines_checked(job, article, stored)
    holds = [hold for hold in stored.holds if still_applies(hold, article)]
    holds += [hold for hold in done.lapses if hold not in holds]
    if not holds and any(unit.fails for unit in article.sentences):
        holds.append(UNSUPPORTED)
    return replace(article, holds=holds), done.judged
