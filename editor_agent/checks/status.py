"""Why a person should look at an article before it goes out."""

from datetime import date, timedelta

from editor_agent.article import BRIEF, Article
from editor_agent.checks.code import unsourced_code
from editor_agent.checks.tidying import REPEAT
from editor_agent.sources.dates import is_recent

MUCH_REMOVED = 0.2
NO_JUDGE = "no capable judge checked it: it was checked by rules and word overlap only"


def reasons_for_review(article: Article, judged: bool) -> list[str]:
    changes = [*article.changes, *(change for section in article.sections for change in section.changes)]
    removed = [change for change in changes if not change.after and change.reason != REPEAT]
    failed = sum(change.kind not in ("heading", "section") for change in removed)
    drafted = failed + len(article.body) + len(article.lead)
    kinds = {change.kind for change in removed}
    reasons = {
        f"{failed} of {drafted} sentences were removed": failed > MUCH_REMOVED * drafted,
        "a step was removed": "step" in kinds,
        "a table row was removed": bool(kinds & {"row", "header"}),
        "the title or a heading was removed": "heading" in kinds,
        **{f"the section “{c.before}” was left out: {c.reason}": True for c in removed if c.kind == "section"},
    }
    return [reason for reason, holds in reasons.items() if holds] + standing_reasons(article, judged)


def standing_reasons(article: Article, judged: bool) -> list[str]:
    """Those that lie in the text as it stands, whatever its history."""
    sites = {source.site for source in article.sources}
    flagged = sum(sentence.verdict == "flagged" for sentence in [*article.lead, *article.body])
    code = unsourced_code(article)
    reasons = {
        "it has no lead": not article.lead,
        f"it has code that is in no source: {', '.join(code[:5])}": bool(code),
        f"it rests on one site, {min(sites, default='')}": not article.assignment.sources
        and len(sites) == 1
        and all(sites),
        NO_JUDGE + (f", which flagged {flagged} of its sentences" if flagged else ""): not judged,
    }
    return [reason for reason, holds in reasons.items() if holds]


def shortfalls(article: Article, length: int, form: str) -> list[str]:
    """Where a new article is not what was asked for."""
    reasons = []
    if article.length < length / 2:
        reasons.append(f"it is under half the length asked for: {article.length:,} of {length:,}")
    newest = max((source.date for source in article.sources), default="")
    a_year_ago = str(date.fromisoformat(article.date[:10]) - timedelta(days=365))
    if form == "news" and newest and newest < a_year_ago[: len(newest)]:
        reasons.append(f"it was planned as news, but its newest source is from {newest}")
    passages = article.passages
    cited = [passages[cite] for sentence in article.body for cite in sentence.cites if passages[cite].source != BRIEF]
    if cited and all(passage.source.url and not passage.place for passage in cited):
        reasons.append("none of its pages could be read, so it rests on a search's snippets")
    recent = article.assignment.recent
    if recent and article.assignment.web and not any(s.date and is_recent(s.date, recent) for s in article.sources):
        reasons.append(f"none of its sources is dated within the past {recent}")
    return reasons
