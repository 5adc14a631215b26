"""The embedded model's plan and headlines. It cannot make an outline, so code picks stretches of the sources, and it
names them. What it says of them is kept only where their own words bear it out."""

import re
from dataclasses import replace
from typing import Any

from editor_agent.article import BRIEF, Passage, Section, Sentence
from editor_agent.assignment import section_count
from editor_agent.draft import escape, plain
from editor_agent.errors import BadReply, DeadEnd
from editor_agent.factcheck.quotations import bare_words
from editor_agent.graph.headlines import heading, read_tags
from editor_agent.graph.outlining import clean_title, read_title
from editor_agent.graph.prompting import numbered, prompt
from editor_agent.graph.state import Headlines, Job, Part, Plan
from editor_agent.language import in_script, is_written_in, length, terms
from editor_agent.language.wording import NEGATION, leans_on_previous, overlap
from editor_agent.messages import say
from editor_agent.models.replies import json_object
from editor_agent.outline import Outline
from editor_agent.sources.passages import Ranking, opening, stretches

_GLIMPSE = 400  # bytes of each stretch that the model names it by
_SHORT = 3  # terms; so few name a subject, and cannot say anything false about it


def name_stretches(job: Job, dossier: list[Passage]) -> Plan:
    found = [passage for passage in dossier if passage.source != BRIEF]
    usable = [passage for passage in found if _is_in_language(job, passage)]
    if found and len(usable) < len(found) / 10:
        raise DeadEnd(say("embedded-cannot-translate", language=job.language.name))
    if job.outline:
        return _under_own_headings(job, job.outline, dossier, usable)
    count = max(3, min(round(job.article_bytes / 900), section_count(job.article_bytes)))
    runs = stretches(usable, job.assignment.topic, count, job.room(int(1.6 * job.article_bytes / count), 800))
    if not runs:
        return Plan("", [])

    def read(reply: str) -> Plan:
        fields = json_object(reply)
        try:
            headings = [in_script(clean_title(each["heading"]), job.language.tag) for each in fields["sections"]]
            tags = read_tags(job, list(fields.get("tags") or []))
        except (KeyError, TypeError):
            raise BadReply(say("reply-without-headings")) from None
        numbers = [[number for number, _ in numbered(dossier, run)] for run in runs]
        parts = [Part(name, 0, passages=own) for name, own in zip(headings, numbers, strict=False)]
        return Plan(read_title(job, fields.get("title") or "", headings), parts, tags=tags)

    question = prompt(job, "plan", openings=[opening(run[0].text, _GLIMPSE) for run in runs])
    return job.model.ask("plan", question, read, 800, _schema(len(runs)))


def _under_own_headings(job: Job, outline: Outline, dossier: list[Passage], usable: list[Passage]) -> Plan:
    room, parts = job.room(max(900, int(1.6 * job.article_bytes / len(outline.sections))), 800), []
    for name, notes in outline.sections:
        own = Ranking(usable).best(f"{name} {notes}", room)
        usable = [passage for passage in usable if passage not in own]
        if not own:
            raise DeadEnd(say("too-little-for-outline", count=len(outline.sections)))
        parts.append(Part(name, 0, passages=[number for number, _ in numbered(dossier, own)]))
    return Plan(outline.title or job.assignment.topic, parts)


def _is_in_language(job: Job, passage: Passage) -> bool:
    text = max(passage.text.splitlines(), key=len)
    return is_written_in(text, job.language.tag) and not (job.language.counts_characters and text.isascii())


def _schema(count: int) -> dict[str, Any]:
    def record(**fields: object) -> dict[str, Any]:
        return {"type": "object", "properties": fields, "required": list(fields)}

    def list_of(item: object, size: int) -> dict[str, Any]:
        return {"type": "array", "items": item, "minItems": size, "maxItems": size}

    line = {"type": "string", "minLength": 3, "maxLength": 80}
    return record(title=line, sections=list_of(record(heading=line), count), tags=list_of(line, 3))


def headlines_from_sources(job: Job, headlines: Headlines, sections: list[Section]) -> tuple[Headlines, list[Section]]:
    """The article's first sentence moves up to be its lead. No heading is lost: one that its section does not bear
    out gives way to its source's own."""
    everything = [text for section in sections for text in _texts(section)]
    headings: list[Sentence] = []
    for name, section in zip(headlines.headings, sections, strict=True):
        offers = [name.text] if _is_borne_out(name.text, _texts(section)) else []
        offers += _own_headings(section)
        unused = [text for text in offers if bare_words(text) not in {bare_words(each.text) for each in headings}]
        headings.append(replace(name if name.own else heading((unused or offers)[0]), verdict="no-claim"))
    title = job.assignment.front.get("title") or job.assignment.topic
    is_usable = "title" not in job.assignment.front and _is_borne_out(headlines.title.text, [*everything, title])
    if is_usable or headlines.title.own:
        title = plain(headlines.title.text)
    tags = [tag for tag in headlines.tags if _is_borne_out(tag, everything)]

    first, *rest = sections[0].sentences
    lead = []
    if rest and not leans_on_previous(plain(first.text), job.language.tag):
        lead, sections = [replace(first, cites=[])], [replace(sections[0], sentences=rest), *sections[1:]]
    return Headlines(Sentence(escape(title), "heading", verdict="no-claim"), lead, headings, tags), sections


def _texts(section: Section) -> list[str]:
    return [plain(unit.text) for unit in section.sentences] + _own_headings(section)[:-1]


def _is_borne_out(name: str, texts: list[str]) -> bool:
    """It stands in the text word for word, or is a few of the text's words."""
    name = plain(name)
    if not any(map(str.isalpha, name)):
        return False
    if any(bare_words(name) in bare_words(text) for text in texts):
        return True
    return 0 < len(terms(name)) <= _SHORT and overlap(name, texts) == 1 and not NEGATION.search(name)


def _own_headings(section: Section) -> list[str]:
    """Those in its passages, then its source's title, and as a last resort its first words."""
    found = [name for passage in section.passages for name in re.findall(r"(?m)^#+ (.+)", passage.text)]
    found += [passage.source.title for passage in section.passages if not re.search(r"\.\w+$", passage.source.title)]
    first = plain(section.sentences[0].text)
    first_words = " ".join(first.split()[:6]) if length(first) < 2 * len(first.split()) else first[:12]
    return [*filter(None, map(clean_title, found)), first_words.rstrip(",.;，。") + "…"]
