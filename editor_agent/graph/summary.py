"""Settle the title, the lead and the tags against the checked body, and say whether a person must look."""

from dataclasses import replace
from datetime import date, datetime

from editor_agent.article import Article, Change, Section
from editor_agent.draft import plain
from editor_agent.errors import DeadEnd, Refused
from editor_agent.factcheck.cleanup import without_repeats
from editor_agent.factcheck.status import faults, removals, shortfalls
from editor_agent.graph.state import State
from editor_agent.holds import UNSUPPORTED
from editor_agent.messages import say
from editor_agent.render.jinja import render
from editor_agent.storage.file_names import remembered
from editor_agent.writer.headlines import body_as_evidence, checked_headlines, with_headlines
from editor_agent.writer.job import Job
from editor_agent.writer.links import place_links

NOTICEABLY_SHORT = 0.75  # of the length asked for


def summary(state: State, job: Job) -> dict[str, Article]:
    plan, headlines = state["plan"], state["headlines"]
    job.report("stage", "summary")
    drafted = [section for _, section in sorted(state["sections"].items())]
    if not job.has_one_writer:  # several cannot see what the others say
        drafted = without_repeats(drafted, job.language.tag)
    sections = {place: section for place, section in enumerate(drafted) if _stands(section)}
    if not any(sentence.cites for section in sections.values() for sentence in section.sentences):
        sections = {}
    if not sections and state["left_out"]:
        raise Refused(min(state["left_out"].values()))
    if not sections:
        raise DeadEnd(say("draft-unsupported"))

    headlines = replace(headlines, headings=[headlines.headings[place] for place in sections])
    kept = list(sections.values())
    if state["headlines_in_doubt"] or any(name.text and name.verdict == "unchecked" for name in headlines.headings):
        body = body_as_evidence(job, [section.sentences for section in kept])
        headlines = checked_headlines(job, headlines, replace(body, today=state["today"]))
    article = Article(
        job.assignment,
        headlines.title,
        headlines.lead,
        headlines.tags,
        kept,
        datetime.now().astimezone().isoformat(timespec="seconds"),
        f"{job.settings.provider}:{job.model.name}",
        changes=_lost_sections(state, drafted, sections),
        calculations=state["calculations"],
        dossier=state["dossier"],
        example=plan.example,
        form=plan.form,
        close_to_sources=job.settings.embedded,
    )
    article = with_headlines(article, headlines)
    holds = [*removals(article), *faults(article, judged=bool(job.judge))]
    holds += shortfalls(article, job.words, plan.form, job.library.why_unread())
    if any(sentence.verdict == "unsupported" for sentence in article.sentences):  # a heading of the user's, say
        holds.append(UNSUPPORTED)
    if job.assignment.stories:
        article = _with_greeting(job, article)
    links, unplaced = place_links(job, article)
    notices = state["notices"] + job.library.left_out() + unplaced
    if not job.assignment.stories and job.words / 2 <= article.length < NOTICEABLY_SHORT * job.words:
        notices.append(
            say("shorter-than-asked", length=f"{article.length:,}", wanted=f"{job.words:,}", unit=job.language.unit)
        )
        job.report("notice", notices[-1])
    article = replace(article, holds=holds, links=links, notices=notices)
    if job.assignment.edition:
        article = replace(article, first_results=article.results)
    fingerprints = job.library.fingerprints(article.sources)
    return {"article": replace(article, fingerprints=fingerprints, names=remembered(job.library.output, article))}


def _with_greeting(job: Job, article: Article) -> Article:
    given = {"day": job.language.day(date.today()), "title": job.assignment.topic}
    greeting, sign_off = (render(name, job.settings.prompts, **given) for name in ("greeting.md", "sign-off.md"))
    return replace(article, greeting=greeting, sign_off=sign_off)


def _stands(section: Section) -> bool:
    """Not so if the check has left it nothing but its connecting words."""
    has_a_fact = any(sentence.cites or sentence.recalls for sentence in section.sentences)
    return has_a_fact or (bool(section.sentences) and not section.changes)


def _lost_sections(state: State, drafted: list[Section], kept: dict[int, Section]) -> list[Change]:
    changes = []
    for place, section in enumerate(drafted):
        if place not in kept:
            name = plain(section.heading.text) or say("the-opening")
            cause = state["left_out"].get(place, say("section-without-source"))
            changes += [*section.changes, Change(name, "", cause, "section")]
    return changes
