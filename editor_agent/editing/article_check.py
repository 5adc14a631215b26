"""The sentence check, run again on an article that a person has edited, or on a single claim."""

from contextlib import suppress
from dataclasses import replace

from editor_agent.article import Article
from editor_agent.assignment import assign
from editor_agent.editing.article_save import followed, save, with_approvals
from editor_agent.editing.edited_text import read_back
from editor_agent.editing.second_check import is_open, notices_of, recheck_whole, states_of
from editor_agent.errors import EditedMeanwhile
from editor_agent.factcheck import Check, check_claims
from editor_agent.factcheck.status import faults, still_applies
from editor_agent.holds import SET_ASIDE, UNSUPPORTED, WITHOUT_A_JUDGE, Hold
from editor_agent.render.charts.chart_lines import to_describe, with_tables_known
from editor_agent.render.markdown import split_front_matter, with_draft_flag
from editor_agent.runs.workspace import Workspace
from editor_agent.settings import Settings
from editor_agent.storage.output_folder import text_hash
from editor_agent.writer.chart_plans import with_charts_planned
from editor_agent.writer.job import Job

SAVES_FOLLOWED = 3


def check_article(workspace: Workspace, slug: str) -> Article:
    """Give each new or changed sentence a verdict. Nothing is repaired: the text is the person's."""
    for _ in range(SAVES_FOLLOWED):
        with suppress(EditedMeanwhile):  # the newer text is checked, and only its changes are paid for
            return _check_once(workspace, slug)
    return _check_once(workspace, slug)


def _check_once(workspace: Workspace, slug: str) -> Article:
    outputs = workspace.outputs
    with outputs.lock(slug):
        stored, was = with_approvals(outputs.load(slug)), outputs.text(slug)
        text = followed(stored, was)
        job = workspace.job(stored.assignment, slug=slug, account=" check")
        afresh = bool(job.judge) and any(hold.code in WITHOUT_A_JUDGE for hold in stored.holds)
        is_due = any(map(is_open, stored.sentences)) or not all(still_applies(hold, stored) for hold in stored.holds)
        lacks_a_chart = not job.settings.embedded and to_describe(with_tables_known(stored, stored), text)
        if text_hash(text) == stored.text_hash and not (afresh or is_due or lacks_a_chart):
            return stored
        article, lapses = _rechecked(job, stored, text, afresh)
        holds = _holds_after(stored, article, text, lapses, judged=bool(job.judge))
        article = with_tables_known(replace(article, holds=holds), stored)
        article = with_charts_planned(job, with_tables_known(article, article), text).with_usage(job.ledger.usage())
        flagged = text if article.status == stored.status else with_draft_flag(text, bool(holds))
        article = save(outputs, article, flagged, was)
        job.ledger.close()
    return article


def _rechecked(job: Job, stored: Article, text: str, afresh: bool) -> tuple[Article, list[Hold]]:
    """Only the sources of the sentences in question are read again."""
    article = read_back(stored, text)
    passages = article.passages
    cited = [passages[cite].source for sentence in article.body if is_open(sentence, afresh) for cite in sentence.cites]
    states = states_of(job, article, cited)
    done = recheck_whole(job, article, stored, states, afresh)
    for notice in notices_of(job, states):
        job.report("notice", notice)
    return done.article, done.lapses


def _holds_after(stored: Article, checked: Article, text: str, lapses: list[Hold], judged: bool) -> list[Hold]:
    """A person has seen the old faults, and may have approved the article in spite of them."""
    seen = list(faults(stored, judged=True))
    decided_anew = {*WITHOUT_A_JUDGE, UNSUPPORTED.code, SET_ASIDE.code, *(hold.code for hold in seen)}
    holds = [hold for hold in stored.holds if hold.code not in decided_anew and still_applies(hold, checked)]
    was_ready = not stored.holds
    if split_front_matter(text)[0].get("draft") and (was_ready or SET_ASIDE in stored.holds):
        holds.append(SET_ASIDE)
    holds += [hold for hold in faults(checked, judged) if hold in stored.holds or hold not in seen]
    holds += [hold for hold in lapses if hold not in holds]
    if any(sentence.fails for sentence in checked.sentences):
        holds.append(UNSUPPORTED)
    return holds


def judge_claims(settings: Settings, claims: list[tuple[str, list[str]]]) -> list[Check]:
    """With that model as judge, and a ledger that is thrown away."""
    with Workspace.scratch(settings) as workspace:
        return check_claims(workspace.job(assign("claims", lang="en")).model, claims)
