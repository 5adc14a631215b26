"""Looking for what has happened since an article was written, and proposing it as a revision.

The only query is the topic, and the one call that reads the article has no tools, so no text of it reaches the web.
"""

import re
from dataclasses import replace
from datetime import date

from editor_agent.article import Article, Passage
from editor_agent.assignment import RECENT_DAYS
from editor_agent.editing.conversation import Step, bill, note_exchange
from editor_agent.editing.revisions import as_it_stands, revise, writing_of
from editor_agent.editing.section_rewrite import RevisionRequest, described
from editor_agent.errors import ArticleError, BadReply, Outage
from editor_agent.holds import UPDATED
from editor_agent.messages import say
from editor_agent.runs.workspace import Workspace
from editor_agent.sources.dossier import choose
from editor_agent.writer.headlines import body_as_evidence
from editor_agent.writer.job import Job
from editor_agent.writer.prompts import prompt

MOST_SECTIONS = 3
_NEWS_BYTES, _BODY_BYTES = 12_000, 24_000
_SEEN = ("seen",)  # in the store: the pages that were weighed for an article, so that an undone update stays undone
_LINE = re.compile(r"(?m)^\W*(\d{1,2})\W*[|:：] *(.+)")


def update(workspace: Workspace, slug: str) -> list[Step]:
    """The revisions that were saved, or tried. While there is no new page, no model is asked."""
    outputs, store = workspace.outputs, workspace.store
    article = as_it_stands(outputs, slug)[0]
    key = writing_of(workspace, article)
    seen = item.value["pages"] if (item := store.get(_SEEN, key)) else []
    known = {passage.source.url for passage in article.passages.values()}
    open_ended = replace(article.assignment, recent="", sources=[])
    job = workspace.job(open_ended, slug=slug, account=" update", passed_over=known.union(seen))
    job = workspace.with_house_style(job)
    try:
        found, pages = _since(job, article)
        steps = [_tried(workspace, job, slug, request) for request in _requests(job, article, found)] if found else []
    finally:
        bill(outputs, slug, job.ledger)
    if steps:
        note_exchange(workspace, article, "refresh --web", steps)
    store.put(_SEEN, key, {"pages": [*seen, *pages]})
    return steps


def _since(job: Job, article: Article) -> tuple[list[Passage], list[str]]:
    """The passages of pages that are dated since, and the addresses of all that were read."""
    written = article.date[:10]
    age = (date.today() - date.fromisoformat(written)).days
    recent = next((period for period, days in RECENT_DAYS.items() if days > age), "")
    hits = job.library.find(article.topic, "news", recent).result()
    passages = job.library.web_passages(hits, stragglers=0, snippets=False)
    later = [passage for passage in passages if passage.source.date >= written]
    new = choose(later, [article.topic], job.room(_NEWS_BYTES + _BODY_BYTES, 600) // 3, list(article.passages.values()))
    return new, sorted({passage.source.url for passage in passages})


def _requests(job: Job, article: Article, found: list[Passage]) -> list[RevisionRequest]:
    def read(reply: str) -> list[RevisionRequest]:
        lines = {int(number): words for number, words in _LINE.findall(reply)}
        if not lines and "NOTHING" not in reply.upper():
            raise BadReply(say("update-reply-malformed"))
        if not lines.keys() <= set(range(1, len(article.sections) + 1)):
            raise BadReply(say("no-such-section", count=len(article.sections)))
        return [RevisionRequest("revise", number, words, found=found) for number, words in lines.items()][
            :MOST_SECTIONS
        ]

    room = job.room(_NEWS_BYTES + _BODY_BYTES, 600) * 2 // 3
    body = body_as_evidence(job, [section.sentences for section in article.sections], room).passages
    passages = list(enumerate(found, 1))
    question = prompt(
        job, "update", today=date.today(), article=article, body=body, passages=passages, most=MOST_SECTIONS
    )
    return job.model.ask("update", question, read, 600)


def _tried(workspace: Workspace, job: Job, slug: str, request: RevisionRequest) -> Step:
    arguments = {"section": request.number, "instruction": request.instruction}
    try:
        revision = revise(workspace, job, slug, request, held_as=UPDATED)
    except Outage:
        raise
    except ArticleError as error:
        return Step("revise_section", arguments, say("tool-failed", cause=error), failed=True)
    return Step("revise_section", arguments, described(revision), failed=False, revision=revision)
