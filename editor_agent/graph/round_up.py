"""A round-up, in the place of the research, the plan and the writers. Each story is written and checked alone, from
its own pages. One that cannot be read or does not pass goes whole, and the next takes its place."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from langgraph.runtime import Runtime

from editor_agent.article import Passage, Section, Sentence, Source
from editor_agent.assignment import Story
from editor_agent.calls.threads import all_at_once
from editor_agent.draft import escape, ids_by_mark, plain
from editor_agent.errors import ArticleError, BadReply, DeadEnd, NothingNew, Outage
from editor_agent.factcheck import Text, check, settle
from editor_agent.graph.state import ContentState
from editor_agent.language import join_sentences
from editor_agent.messages import joined, say
from editor_agent.render.markdown import render_sentences
from editor_agent.sources.dates import is_recent
from editor_agent.sources.passages import fit
from editor_agent.sources.readers import Unreadable
from editor_agent.writer.headlines import NO_HEADING, Headlines
from editor_agent.writer.job import Job
from editor_agent.writer.manuscript import read_sentences
from editor_agent.writer.outlines import is_only
from editor_agent.writer.plans import Plan
from editor_agent.writer.prompts import prompt

STORY_BYTES = 9_000  # of its pages, from their beginnings
MOST_SENTENCES = 4  # with its bold line
_LEAD_STORIES = 2


@dataclass(frozen=True)
class _Told:
    sentences: list[Sentence] = field(default_factory=list)  # the first is the bold line
    passages: list[Passage] = field(default_factory=list)
    notice: str = ""  # why it is not told, unless that is because it has nothing new


def round_up(state: ContentState, runtime: Runtime[Job]) -> dict[str, Any]:
    job = runtime.context
    job.report("stage", "write")
    waiting, wanted = job.assignment.stories, job.assignment.story_count
    tried: list[_Told] = []
    while waiting and (missing := wanted - sum(bool(each.sentences) for each in tried)):
        tried += all_at_once(partial(_tell, job, state["today"]), waiting[:missing])
        waiting = waiting[missing:]
    stories = [each for each in tried if each.sentences]
    notices = [job.settings.redact(each.notice) for each in tried if each.notice]
    if not stories:
        raise DeadEnd(joined(notices[:3])) if notices else NothingNew(say("nothing-new"))
    for notice in notices:
        job.report("notice", notice)

    body = [sentence for place, story in enumerate(stories) for sentence in _laid_out(story.sentences, place)]
    passages = list({passage.id: passage for story in stories for passage in story.passages}.values())
    job.report("section", "", markdown=render_sentences(body))
    title = Sentence(escape(job.assignment.front["title"]), "heading", verdict="no-claim")
    return {
        "plan": Plan(title.text, [], "round-up"),
        "dossier": passages,
        "sections": {0: Section(NO_HEADING, body, passages)},
        "headlines": Headlines(title, _lead(job, stories), [NO_HEADING], []),
        "headlines_in_doubt": False,
        "notices": notices,
    }


def _tell(job: Job, today: str, story: Story) -> _Told:
    try:
        passages = _read(job, story)
        if not passages or not (draft := _drafted(job, today, story, passages)):
            return _Told()
        evidence = replace(job.evidence(passages), today=today)
        text = settle(job.judge, check(job.judge, Text([draft]), evidence), evidence)
        removed = [change for change in text.changes.get(0, []) if not change.after]
        if removed or not all(sentence.cites for sentence in text.sentences[:1]):
            raise ArticleError(removed[0].reason if removed else say("without-source"))
    except Outage:
        raise
    except (Unreadable, ArticleError) as error:
        return _Told(notice=say("story-left-out", headline=story["headline"], cause=error))
    return _Told(text.sentences, passages)


def _read(job: Job, story: Story) -> list[Passage]:
    """None, if its pages are older than the round-up's period."""
    names = {whole: name for name, whole in job.assignment.addresses.items()}
    sources = [Source("", names[job.assignment.pages[place]], story["date"]) for place in story["pages"]]
    readings, pages = [job.library.read(source, story["headline"]) for source in sources], []
    for reading in readings:
        with suppress(Unreadable):
            pages.append(reading.result())
    if not any(pages):
        raise readings[0].exception() or Unreadable(say("story-without-text"))
    recent = [page for page in pages if page and is_recent(page[0].source.date, job.assignment.recent)]
    return [
        passage for page in recent for passage in fit(page, job.room(STORY_BYTES, 2_500) // len(recent)) or page[:1]
    ]


def _drafted(job: Job, today: str, story: Story, passages: list[Passage]) -> list[Sentence]:
    shown = list(enumerate(passages, 1))

    def read(reply: str) -> list[Sentence]:
        if is_only("NOTHING", reply):
            return []
        sentences = read_sentences(job.assignment.language, ids_by_mark(shown), reply.replace("**", ""))
        if not 2 <= len(sentences) <= MOST_SENTENCES or any(each.kind != "prose" for each in sentences):
            raise BadReply(say("story-reply-malformed"))
        return [replace(sentence, block=0, prefix="") for sentence in sentences]

    question = prompt(job, "story", today=today, headline=story["headline"], passages=shown)
    return job.model.ask("story", question, read, 600)


def _laid_out(sentences: list[Sentence], place: int) -> list[Sentence]:
    line, *rest = sentences
    bold = replace(line, text=f"**{escape(plain(line.text))}**", block=2 * place)
    return [bold, *(replace(sentence, block=2 * place + 1) for sentence in rest)]


def _lead(job: Job, stories: list[_Told]) -> list[Sentence]:
    """The lines of the first stories, which have passed the check."""
    lines = [escape(plain(story.sentences[0].text)) for story in stories[:_LEAD_STORIES]]
    if 0 < job.language.lead_limit < len(join_sentences(lines)):
        lines = lines[:1]
    return [Sentence(line, verdict="supported", evidence=[plain(line)]) for line in lines]
