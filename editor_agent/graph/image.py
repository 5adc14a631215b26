"""The pictures, the charts and the cover. With them the article is complete."""

from dataclasses import replace
from hashlib import sha256
from typing import Any

from editor_agent.article import Article
from editor_agent.calls.helper import in_helper
from editor_agent.draft import plain
from editor_agent.errors import ArticleError, RunStopped
from editor_agent.graph.state import State
from editor_agent.messages import say
from editor_agent.models.images import generate_cover
from editor_agent.pictures.illustration import illustrate, with_pictures
from editor_agent.render.charts.chart_lines import draw_charts, with_charts_in_step
from editor_agent.render.cover.card import cover_of
from editor_agent.render.jinja import render
from editor_agent.render.markdown import render_article
from editor_agent.render.pictures import DRAWN_COVER
from editor_agent.writer.chart_plans import with_charts_planned
from editor_agent.writer.job import Job


def image(state: State, job: Job) -> dict[str, Any]:
    job.report("stage", "image")
    article = replace(state["article"], look=job.settings.look)
    files: dict[str, bytes] = {}
    markdown = render_article(article, job.settings.prompts)
    if job.assignment.pictures:
        article, markdown, files = _with_pictures(job, article, markdown)
    article, cover = (article, files.pop(DRAWN_COVER)) if DRAWN_COVER in files else _with_cover(job, article)
    article, markdown = with_charts_in_step(with_charts_planned(job, article, markdown), markdown)
    for notice in article.missing_charts:
        job.report("notice", notice)
    article = replace(article, usage=job.ledger.usage())
    files |= draw_charts(article, markdown)
    return {"article": article, "markdown": markdown, "cover": cover, "charts": files}


def _with_pictures(job: Job, article: Article, markdown: str) -> tuple[Article, str, dict[str, bytes]]:
    pictures, notices = illustrate(job, article)
    for notice in notices:
        job.report("notice", notice)
    markdown = with_pictures(markdown, pictures)
    placed = [each for each in pictures if each.markdown in markdown]  # a user's template may have no place for one
    credits = {sha256(each.data).hexdigest(): each.address for each in placed if each.address}
    article = replace(article, notices=[*article.notices, *notices], credits=credits)
    return article, markdown, {each.file: each.data for each in placed}


def _with_cover(job: Job, article: Article) -> tuple[Article, bytes]:
    """From an image model if one is set, or else drawn."""
    settings, title = job.settings, plain(article.title.text)
    if settings.image_model:
        description = render("image", settings.prompts, title=title, lead=[plain(s.text) for s in article.lead])
        try:
            return article, generate_cover(settings, job.ledger, description)
        except (ArticleError, RunStopped) as error:
            notice = say("cover-drawn-instead", cause=error)
            job.report("notice", notice)
            article = replace(article, notices=[*article.notices, notice])
    return article, in_helper(cover_of, replace(article, sections=[], dossier=[]))
