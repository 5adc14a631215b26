"""A revision of a saved article: checked, spliced into its text, and kept so that it can be undone."""

import re
import time
from dataclasses import asdict, replace
from difflib import SequenceMatcher
from typing import Any

from editor_agent.article import Article, Change, Sentence
from editor_agent.assignment import digest
from editor_agent.draft import plain
from editor_agent.editing.article_check import check_article
from editor_agent.editing.article_save import save, text_as_shown
from editor_agent.editing.edited_text import read_back
from editor_agent.editing.section_rewrite import RevisionRequest, revised
from editor_agent.editing.source_refresh import refresh
from editor_agent.editing.splices import section_text, with_mended, with_section, with_title
from editor_agent.editing.three_way_merge import has_embeds, linked_words
from editor_agent.errors import ArticleError, EditedMeanwhile
from editor_agent.factcheck import Text, check
from editor_agent.factcheck.status import faults, removals
from editor_agent.holds import FROM_OUTSIDE, UNSUPPORTED, Hold
from editor_agent.language import in_script
from editor_agent.messages import joined, say
from editor_agent.render.charts.chart_lines import CHART, with_charts_in_step, with_tables_known
from editor_agent.render.markdown import with_draft_flag, without_captions
from editor_agent.runs.workspace import Workspace
from editor_agent.storage.old_formats import read_article
from editor_agent.storage.output_folder import OutputFolder, text_hash
from editor_agent.writer.chart_plans import with_charts_planned
from editor_agent.writer.headlines import (
    checked_headlines,
    evidence_for_headlines,
    heading,
    headlines_of,
    with_headlines,
)
from editor_agent.writer.job import Job

_OUR_PICTURE = re.compile(r"(?m)^!\[.*\]\(picture-\d+\.jpg\)")


def as_it_stands(outputs: OutputFolder, slug: str) -> tuple[Article, str]:
    """The article with a person's edits, and its text."""
    text = outputs.text(slug)
    return read_back(outputs.load(slug), text), text


def writing_of(workspace: Workspace, article: Article) -> str:
    """Tells an article from its rewrite by `--force`, which may have other sources and inherits no conversation."""
    return digest(workspace.key(article.slug), article.date, article.options)


def revise(
    workspace: Workspace, job: Job, slug: str, request: RevisionRequest, held_as: Hold | None = None
) -> dict[str, Any]:
    """Save the revision, and describe it. It can add reasons for review, and takes none away."""
    outputs = workspace.outputs
    if text_hash(outputs.text(slug)) != outputs.load(slug).text_hash:
        check_article(workspace, slug)  # saving records the whole text as checked, so a person's edits must be
    if request.action in ("revise", "add"):
        for notice in refresh(workspace, slug, for_a_revision=True).notices:
            job.report("notice", notice)
    with outputs.lock(slug):
        old, before = as_it_stands(outputs, slug)
        article, text, changes = _revised(job, old, before, request)
        if outputs.text(slug) != before or text_hash(before) != old.text_hash:
            raise EditedMeanwhile(say("edited-during-revision"))
        if text == before:
            reasons = [say("turned-down", text=change.before, reason=change.reason) for change in changes]
            raise ArticleError(say("all-turned-down", reasons=joined(reasons)) if reasons else say("nothing-changed"))
        if held_as and held_as not in article.holds:
            article = replace(article, holds=[*article.holds, held_as])
        article, text = with_charts_in_step(with_charts_planned(job, with_tables_known(article, old), text), text)
        text = with_draft_flag(text, True) if article.status != old.status else text
        key = str(time.time_ns())
        way_back = {"article": old.to_json(), "text": before, "became": _wording(text)}
        store = workspace.store
        store.put(_namespace(workspace, old), key, way_back)
        try:
            save(outputs, article, text, was=before)
        except (EditedMeanwhile, OSError):
            store.delete(_namespace(workspace, old), key)
            raise
    if request.action in ("revise", "remove"):
        name = plain(old.sections[request.number - 1].heading.text)
    else:
        name = request.heading
    return {"id": key, "heading": name, "diff": diff(old, article), "changes": [asdict(each) for each in changes]}


def _revised(job: Job, old: Article, text: str, request: RevisionRequest) -> tuple[Article, str, list[Change]]:
    if request.action == "retitle":
        new, text, changes = _retitled(job, old, text, request.heading)
    else:
        new, text, changes = _with_new_body(job, old, text, request)
        new, text, mended = _with_headlines_mended(job, old, _with_recalls_checked(job, new), text)
        changes += mended
    # A person has seen the earlier reasons, and may have approved the article in spite of them.
    seen = [*old.holds, *_holds(old, [])]
    holds = old.holds + [hold for hold in _holds(new, changes) if hold not in seen]
    if _unvouched(new.sentences) - _unvouched(old.sentences) and UNSUPPORTED not in holds:
        holds.append(UNSUPPORTED)
    return replace(new, holds=holds), text, changes


def _retitled(job: Job, old: Article, text: str, words: str) -> tuple[Article, str, list[Change]]:
    """A title that fails is turned down, and the old one stays."""
    body = evidence_for_headlines(job, old)
    title = replace(heading(in_script(words, job.language.tag)), cites=[passage.id for passage in body.passages])
    if not title.text:
        raise ArticleError(say("title-empty"))
    [title] = check(job.judge, Text([[title]]), body).sentences
    if title.verdict == "unsupported":
        return old, text, [Change(title.text, "", title.reason, "heading")]
    return replace(old, title=replace(title, cites=[])), with_title(text, title.text), []


def _with_new_body(job: Job, old: Article, text: str, request: RevisionRequest) -> tuple[Article, str, list[Change]]:
    place, sections, is_new = request.number - 1, list(old.sections), request.action == "add"
    last = len(sections) + 1 if is_new else len(sections)
    if not 1 <= request.number <= last:
        raise ArticleError(say("no-such-section", count=last))
    if is_new and place == 0 and not sections[0].heading.text:
        raise ArticleError(say("opening-stays-first"))
    theirs = "" if is_new else section_text(text, old, place)
    if request.action == "remove":
        if len(sections) == 1:
            raise ArticleError(say("last-section"))
        if has_embeds(_OUR_PICTURE.sub("", CHART.sub("", without_captions(theirs)))):
            raise ArticleError(say("section-has-own-parts"))
        del sections[place]
        return replace(old, sections=sections), with_section(text, old, place, None), []
    section = revised(job, old, request, linked_words(re.sub(r"(?m)^\[\^.*", "", theirs)))
    if is_new:
        sections.insert(place, section)
    else:
        sections[place] = replace(section, changes=sections[place].changes + section.changes)
    new = replace(old, sections=sections, calculations=old.calculations | request.calculations)
    return new, with_section(text, old, place, section, is_new), list(section.changes)


def _with_recalls_checked(job: Job, article: Article) -> Article:
    """A sentence of another section may have rested on one that has changed. It is judged, and not reworded."""
    text = Text([section.sentences for section in article.sections])
    reopened = text.without_stale_recalls()
    only = [place for place, sentences in enumerate(text.sections) if sentences != reopened.sections[place]]
    evidence = replace(job.evidence(list(article.passages.values()), article.example), as_cited=True)
    return article.with_body(check(job.judge, replace(reopened, only=only), evidence).sections)


def _with_headlines_mended(job: Job, old: Article, new: Article, text: str) -> tuple[Article, str, list[Change]]:
    """Title, headings and lead, mended where the new body no longer supports them. What the check had not passed
    before is a person's own, and stays."""
    untagged = replace(headlines_of(new), tags=[])  # by now they are the editor's
    checked = with_headlines(
        replace(new, changes=[]), checked_headlines(job, untagged, evidence_for_headlines(job, new))
    )
    checked = replace(checked, tags=new.tags)
    headlines = [old.title, *old.lead, *(section.heading for section in old.sections)]
    changes = [change for change in checked.changes if change.before not in _unvouched(headlines)]
    for change in changes:
        text = with_title(text, checked.title.text) if change.before == old.title.text else with_mended(text, change)
    # Reading the text back puts each verdict in its place, and leaves unchecked whatever could not be mended in it.
    unchanged = [sentence for sentence in headlines if sentence.text not in {change.before for change in changes}]
    known = replace(checked, lead=unchanged + checked.lead, changes=old.changes + changes)
    return read_back(known, text), text, changes


def _unvouched(sentences: list[Sentence]) -> set[str]:
    doubted = [each for each in sentences if each.verdict in ("unchecked", "unsupported")]
    return {each.text for each in doubted if each.kind != "code" and not each.lapsed}


def _holds(article: Article, changes: list[Change]) -> list[Hold]:
    sections = [replace(section, changes=[]) for section in article.sections]
    return [*removals(replace(article, sections=sections, changes=changes)), *faults(article, judged=True)]


def diff(old: Article, new: Article) -> list[list[str]]:
    """The sentences that went ("-") and came ("+"), in reading order."""
    before, after = ([plain(sentence.text) for sentence in article.sentences] for article in (old, new))
    rows = []
    for step, a, b, c, d in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if step != "equal":
            rows += [["-", text] for text in before[a:b]] + [["+", text] for text in after[c:d]]
    return rows


def revisions(workspace: Workspace, article: Article) -> list[str]:
    """The ids of those that have not been undone, oldest first."""
    return sorted(item.key for item in workspace.store.search(_namespace(workspace, article), limit=10_000))


def undo(workspace: Workspace, slug: str, version: str | None = None) -> None:
    """Back to the text and status before the latest revision. What it cost stays on the bill."""
    outputs, store = workspace.outputs, workspace.store
    with outputs.lock(slug):
        article = outputs.load(slug)
        keys = revisions(workspace, article)
        item = store.get(_namespace(workspace, article), keys[-1]) if keys else None
        if not item:
            raise ArticleError(say("nothing-to-undo"))
        text = text_as_shown(outputs, slug, version)
        if item.value["became"] != _wording(text):
            raise ArticleError(say("edited-after-revision"))
        earlier = replace(read_article(item.value["article"]), usage=article.usage, folder=slug)
        save(outputs, *_with_later_holds(earlier, item.value["text"], article), was=text)
        store.delete(_namespace(workspace, article), item.key)


def _with_later_holds(earlier: Article, text: str, now: Article) -> tuple[Article, str]:
    """A withdrawal, or a source that has changed since, had nothing to do with the revision, and outlasts it."""
    later = [hold for hold in now.holds if hold.code in FROM_OUTSIDE and hold not in earlier.holds]
    if not later:
        return earlier, text
    if any(sentence.lapsed for sentence in now.body):  # the earlier verdicts rest on what the source no longer says
        earlier = replace(read_back(now, text), holds=earlier.holds)
    return replace(earlier, holds=earlier.holds + later), with_draft_flag(text, True)


def _namespace(workspace: Workspace, article: Article) -> tuple[str, str]:
    return "revisions", writing_of(workspace, article)


def _wording(text: str) -> str:
    """The same before and after approval."""
    return text_hash(re.sub(r"(?m)^lastmod:.*\n", "", with_draft_flag(text, True)))
