"""One section written again as the editor asks, and put through the same check as a first draft."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Literal

from editor_agent.article import Article, Passage, Section, Sentence
from editor_agent.draft import ids_by_mark
from editor_agent.editing.kept_sentences import is_a_person_s, spared
from editor_agent.errors import ArticleError
from editor_agent.factcheck import Text, settle
from editor_agent.factcheck.cleanup import without_orphans
from editor_agent.language import in_script, length
from editor_agent.messages import say
from editor_agent.render.markdown import render_sentences
from editor_agent.sources.passages import Ranking, opening
from editor_agent.writer.headlines import NO_HEADING, heading
from editor_agent.writer.job import Job
from editor_agent.writer.manuscript import read_sentences, sections_of
from editor_agent.writer.prompts import marks_in, numbered, prompt

NEW_EVIDENCE = 5_000  # bytes of what the conversation found, and as many of the dossier
SAMPLE_BYTES = 1_200  # of another section, for its voice


@dataclass(frozen=True)
class RevisionRequest:
    action: Literal["revise", "add", "remove", "retitle"]
    number: int = 0  # of the section, from 1; a new one takes this number
    instruction: str = ""
    heading: str = ""  # empty: the section keeps its own. For "retitle", the title
    found: list[Passage] = field(default_factory=list)
    calculations: dict[str, str] = field(default_factory=dict)


def described(revision: dict[str, Any]) -> str:
    """A saved one: the sentences that went, came, and were turned down."""
    lines = [f"{mark} {text}" for mark, text in revision["diff"]]
    return "\n".join(lines + [f"! {change['before']} ({change['reason']})" for change in revision["changes"]])


def revised(job: Job, article: Article, request: RevisionRequest, links: Sequence[str] = ()) -> Section:
    """The new section, with only this revision's changes. Its heading is yet to be checked. `links` has the words of
    the links that a person has put in it."""
    old = Section(NO_HEADING, [], []) if request.action == "add" else article.sections[request.number - 1]
    known = article.passages
    unseen = list({passage.id: passage for passage in request.found if passage.id not in known}.values())
    room = job.room(2 * NEW_EVIDENCE, 2_000) // 2
    new = [each for each in unseen if each.query]  # they were asked for, and share few words with any instruction
    new += Ranking([each for each in unseen if not each.query]).best(request.instruction, room)
    evidence = job.evidence([*known.values(), *new], article.example)
    cited = evidence.cited([cite for sentence in old.sentences for cite in sentence.cites])
    on_file = Ranking([passage for passage in known.values() if passage not in cited]).best(request.instruction, room)
    shown = numbered(evidence.passages, cited + on_file + new)
    draft = render_sentences(old.sentences, marks_in(evidence.passages))
    others = [section for section in article.sections if section is not old]
    messages = prompt(
        job,
        "revise",
        today=date.today(),
        article=article,
        number=request.number,
        instruction=request.instruction,
        draft=draft,
        sample=opening(render_sentences(others[0].sentences), job.room(SAMPLE_BYTES, 2_500)) if others else "",
        heading=request.heading,
        theirs=[sentence.text for sentence in old.sentences if is_a_person_s(sentence)],
        links=links,
        passages=shown,
        calculations=article.calculations | request.calculations,
    )

    def read(reply: str) -> list[Sentence]:
        return sections_of(read_sentences(job.assignment.language, ids_by_mark(shown), reply), is_one=True)[0].sentences

    sentences = job.model.ask("revise", messages, read, 1_200 + 4 * length(draft))
    place, sections = request.number - 1, [section.sentences for section in article.sections]
    later = sections[place:] if request.action == "add" else sections[place + 1 :]
    text = Text([*sections[:place], spared(old.sentences, sentences, request.instruction, links), *later], only=[place])
    text = settle(job.judge, text.without_stale_recalls(), evidence)
    sentences, changes = without_orphans(text.sections[place]), text.changes.get(place, [])
    cites = list(dict.fromkeys(cite for sentence in sentences for cite in sentence.cites))
    if not cites and not any(sentence.own for sentence in sentences):
        raise ArticleError(say("revision-unsupported"))
    name = heading(in_script(request.heading, job.assignment.language))
    passages = list(dict.fromkeys(old.passages + evidence.cited(cites)))
    return Section(name if name.text else old.heading, sentences, passages, changes)
