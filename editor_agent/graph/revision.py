"""One section written again as the editor asks, and put through the same check as a first draft."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Literal

from editor_agent.article import Article, Passage, Section, Sentence
from editor_agent.draft import ids_by_mark
from editor_agent.errors import ArticleError
from editor_agent.factcheck import Text, settle
from editor_agent.factcheck.tidying import without_orphans
from editor_agent.graph.headlines import NO_HEADING, heading
from editor_agent.graph.manuscript import read_units, sections_of
from editor_agent.graph.prompting import marks_in, numbered, prompt
from editor_agent.graph.sparing import is_a_person_s, spared
from editor_agent.graph.state import Job
from editor_agent.language import in_script, length
from editor_agent.messages import say
from editor_agent.render.markdown import render_units
from editor_agent.sources.passages import Ranking, opening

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
    new = Ranking(unseen).best(request.instruction, room)
    evidence = job.evidence([*known.values(), *new], article.example)
    cited = evidence.cited([cite for unit in old.sentences for cite in unit.cites])
    on_file = Ranking([passage for passage in known.values() if passage not in cited]).best(request.instruction, room)
    shown = numbered(evidence.passages, cited + on_file + new)
    draft = render_units(old.sentences, marks_in(evidence.passages))
    others = [section for section in article.sections if section is not old]
    messages = prompt(
        job,
        "revise",
        today=date.today(),
        article=article,
        number=request.number,
        instruction=request.instruction,
        draft=draft,
        sample=opening(render_units(others[0].sentences), job.room(SAMPLE_BYTES, 2_500)) if others else "",
        heading=request.heading,
        theirs=[unit.text for unit in old.sentences if is_a_person_s(unit)],
        links=links,
        passages=shown,
        calculations=article.calculations | request.calculations,
    )

    def read(reply: str) -> list[Sentence]:
        return sections_of(read_units(job.assignment.language, ids_by_mark(shown), reply), is_one=True)[0].sentences

    units = job.model.ask("revise", messages, read, 1_200 + 4 * length(draft))
    place, sections = request.number - 1, [section.sentences for section in article.sections]
    later = sections[place:] if request.action == "add" else sections[place + 1 :]
    text = Text([*sections[:place], spared(old.sentences, units, request.instruction, links), *later], only=[place])
    text = settle(job.judge, text.without_stale_recalls(), evidence)
    units, changes = without_orphans(text.sections[place]), text.changes.get(place, [])
    cites = list(dict.fromkeys(cite for unit in units for cite in unit.cites))
    if not cites and not any(unit.own for unit in units):
        raise ArticleError(say("revision-unsupported"))
    name = heading(in_script(request.heading, job.assignment.language))
    passages = list(dict.fromkeys(old.passages + evidence.cited(cites)))
    return Section(name if name.text else old.heading, units, passages, changes)
