"""Why a person should look at an article before it goes out."""

from collections.abc import Iterator
from datetime import date, timedelta

from editor_agent.article import BRIEF, Article
from editor_agent.draft import plain
from editor_agent.factcheck.cleanup import REPEAT
from editor_agent.factcheck.code import unsourced_code
from editor_agent.holds import Hold, hold
from editor_agent.sources.dates import is_recent

MUCH_REMOVED = 0.2


def removals(article: Article) -> Iterator[Hold]:
    """The holds for what the check removed, where a person should see the loss."""
    changes = [*article.changes, *(change for section in article.sections for change in section.changes)]
    removed = [change for change in changes if not change.after and change.reason != REPEAT]
    failed = sum(change.kind not in ("heading", "section") for change in removed)
    drafted = failed + len(article.body) + len(article.lead)
    kinds = {change.kind for change in removed}
    if failed > MUCH_REMOVED * drafted:
        yield hold("much-removed", removed=failed, drafted=drafted)
    if "step" in kinds:
        yield hold("step-removed")
    if kinds & {"row", "header"}:
        yield hold("row-removed")
    if "heading" in kinds:
        yield hold("heading-removed")
    for change in removed:
        if change.kind == "section":
            yield hold("section-left-out", heading=change.before, cause=change.reason)
        elif change.disputed:
            yield hold("disputed", sentence=plain(change.before), cause=change.reason)


def faults(article: Article, judged: bool) -> Iterator[Hold]:
    """The holds for faults in the text as it stands, whatever its history."""
    if not article.lead:
        yield hold("no-lead")
    if names := unsourced_code(article):
        yield hold("unsourced-code", names=", ".join(names[:5]))
    sites = {source.site for source in article.sources}
    if not (article.assignment.sources or article.assignment.stories) and len(sites) == 1 and all(sites):
        yield hold("one-site", site=min(sites))
    if not judged:
        flagged = sum(sentence.verdict == "flagged" for sentence in [*article.lead, *article.body])
        yield hold("flagged", count=flagged) if flagged else hold("no-judge")


def shortfalls(article: Article, length: int, form: str, why_unread: str = "") -> Iterator[Hold]:
    """The holds for a new article that is not what was asked for. A round-up is as long as the news is."""
    if article.assignment.stories:
        return
    if article.length < length / 2:
        yield hold("too-short", length=f"{article.length:,}", wanted=f"{length:,}")
    newest = max((source.date for source in article.sources), default="")
    a_year_ago = str(date.fromisoformat(article.date[:10]) - timedelta(days=365))
    if form == "news" and newest and newest < a_year_ago[: len(newest)]:
        yield hold("stale-news", date=newest)
    passages = article.passages
    cited = [passages[cite] for sentence in article.body for cite in sentence.cites if passages[cite].source != BRIEF]
    if cited and all(passage.source.url and not (passage.place or passage.query) for passage in cited):
        yield hold("pages-unread", cause=why_unread) if why_unread else hold("snippets-only")
    recent = article.assignment.recent
    if recent and article.assignment.web and not any(s.date and is_recent(s.date, recent) for s in article.sources):
        yield hold("not-recent", period=recent)


def still_applies(old: Hold, article: Article) -> bool:
    """Whether a hold outlasts a person's edit. Code cannot tell that a removal is made good, so that needs approval."""
    match old.code:
        case "too-short" | "stale-news" | "snippets-only" | "not-recent":
            wanted = int(old.values.get("wanted", "0").replace(",", ""))
            return old.code in (each.code for each in shortfalls(article, wanted, "news"))
        case "pages-unread":
            return old in shortfalls(article, 0, "", old.values["cause"])
        case "heading-removed":
            headings = [section.heading for section in article.sections]
            return not all(each.text for each in headings[1:]) or not any(
                each.own for each in [article.title, *headings]
            )
        case "source-changed" | "source-gone":
            return old.values["sentence"] in (plain(sentence.text) for sentence in article.body if sentence.fails)
        case "unsupported":
            return any(sentence.fails for sentence in article.sentences)
        case "section-left-out":
            return old.values["heading"] not in (plain(section.heading.text) for section in article.sections)
    return True
