"""The Python interface. Keywords are the command line's options."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from editor_agent.article import Article
from editor_agent.assignment import assign
from editor_agent.commission import commission
from editor_agent.errors import ArticleError, UsageError
from editor_agent.files import read_text
from editor_agent.messages import say
from editor_agent.outline import read_outline_file
from editor_agent.progress import Reporter, Watcher
from editor_agent.runs.batch import Batch, edition_options, run_batch
from editor_agent.runs.workspace import Workspace
from editor_agent.settings import Settings
from editor_agent.storage.output_folder import OutputFolder
from editor_agent.topics.lists import read_topics

if TYPE_CHECKING:
    from editor_agent.factcheck import Check
    from editor_agent.graph.build import Agent

Place = str | PathLike[str]


def write_article(topic: str, *, output: Place = "output", **options: Any) -> Article:
    """Write and save one article, or return the one that is there. It takes the keywords of `write_batch`."""
    batch = write_batch([topic], output=output, only_warn=True, **options)
    [outcome] = batch.outcomes
    if batch.stop:
        raise batch.stop
    if outcome.result in ("failed", "parked", "removed"):
        cause = outcome.reasons[0]
        raise ArticleError(say("parked-until-forced", cause=cause) if outcome.result == "parked" else cause)
    return OutputFolder(Path(output)).load(outcome.slug)


def write_batch(
    topics: Place | Iterable[str],
    *,
    agent: "Agent | None" = None,
    output: Place = "output",
    model: str | None = None,
    sources: Place | Sequence[Place] = (),
    web: bool = False,
    lang: str | None = None,
    words: int | None = None,
    brief: str = "",
    style: Place | None = None,
    recent: str | None = None,
    site: str | Sequence[str] = (),
    not_site: str | Sequence[str] = (),
    link: str | Sequence[str] = (),
    outline: Place | None = None,
    quick: bool = False,
    pictures: Place | None = None,
    every: str | None = None,
    pick: int | None = None,
    round_up: str | None = None,
    blog: Place | None = None,
    only_warn: bool = False,
    concurrency: int = 8,
    budget: float | None = None,
    limit: int | None = None,
    force: bool = False,
    watcher: Watcher | None = None,
) -> Batch:
    """Write a list of topics, or those of a file or feed. One article's failure is an outcome, not an exception."""
    given: Settings | None = getattr(agent.builder, "settings", None) if agent else None
    if given and model:
        raise UsageError(say("agent-has-settings"))
    settings = given or Settings.load(model=model)
    options: dict[str, Any] = {"sources": sources, "web": web, "lang": lang, "words": words, "brief": brief}
    options |= {"site": site, "not_site": not_site, "link": link, "outline": read_outline_file(outline)}
    options |= {"style": read_text(Path(style)) if style else "", "quick": quick, "pictures": pictures}
    options |= edition_options(every, recent)
    if round_up or isinstance(topics, str | PathLike):
        places = [str(topics)] if isinstance(topics, str | PathLike) else list(topics)
        assignments = read_topics(places, options, partial(Reporter("", watcher), "notice"))
    else:
        assignments = [assign(topic, **options) for topic in topics]
    workspace = Workspace(
        settings,
        OutputFolder(Path(output), settings.database_url),
        watcher,
        agent,
        is_watched=len(assignments) == 1 and bool(watcher),
    )
    chosen = commission(
        workspace,
        assignments,
        blog=None if blog is None else str(blog),
        pick=pick,
        brief=brief,
        round_up=assign(round_up, **options) if round_up else None,
        limit=limit,
        force=force,
        only_warn=only_warn,
    )
    terms: dict[str, Any] = {"concurrency": concurrency, "budget": chosen.left_of(budget), "limit": limit}
    return chosen.with_set_aside(run_batch(workspace, chosen.assignments, force=force, **terms))


def check_claim(claim: str, evidence: str | Sequence[str], model: str | Settings | None = None) -> "Check":
    """Whether the evidence supports the claim: by rules, and by `model` as judge or, without one, by word overlap."""
    from editor_agent.factcheck import check_claims

    claims = [(claim, [evidence] if isinstance(evidence, str) else list(evidence))]
    settings = replace(Settings.load(model=model), own_judge=None) if isinstance(model, str) else model
    if settings is None or settings.judge is None:
        return check_claims(None, claims)[0]
    from editor_agent.editing.article_check import judge_claims

    return judge_claims(settings.judge, claims)[0]
