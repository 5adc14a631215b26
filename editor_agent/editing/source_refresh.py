"""Keeping an article true: all its sources are read again, and it is checked again if any has changed."""

from dataclasses import dataclass, field, replace

from editor_agent.article import Article
from editor_agent.editing.article_save import note_holds, with_approvals
from editor_agent.editing.second_check import notices_of, recheck, states_of, with_headlines_checked
from editor_agent.editing.source_states import SourceStates, changed_sources
from editor_agent.factcheck.status import still_applies
from editor_agent.holds import UNSUPPORTED, Hold
from editor_agent.runs.workspace import Workspace
from editor_agent.writer.job import Job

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
        job = workspace.job(stored.assignment, slug=slug, account=ACCOUNT)
        sources = [each.source for each in stored.passages.values()] if for_a_revision else stored.sources
        states = states_of(job, stored, sources, gone_counts=not for_a_revision)
        article, judged = _rechecked(job, stored, states) if _has_changed(stored, states) else (stored, 0)
        if article != stored:
            note_holds(outputs, article.with_usage(job.ledger.usage()))
        job.ledger.close()
    return Refreshed(judged, [hold for hold in article.holds if hold not in stored.holds], notices_of(job, states))


def _has_changed(article: Article, states: SourceStates) -> bool:
    passages = article.passages
    has_other_words = not all(state.is_the_same for state in states.values())
    return has_other_words or any(changed_sources(sentence, passages, states) for sentence in article.body)


def _rechecked(job: Job, stored: Article, states: SourceStates) -> tuple[Article, int]:
    done = recheck(job, stored, states)
    article = done.article
    if [sentence.fails for sentence in article.body] != [sentence.fails for sentence in stored.body]:
        article = with_headlines_checked(job, article, stored)
    holds = [hold for hold in stored.holds if still_applies(hold, article)]
    holds += [hold for hold in done.lapses if hold not in holds]
    if not holds and any(sentence.fails for sentence in article.sentences):
        holds.append(UNSUPPORTED)
    return replace(article, holds=holds), done.judged
