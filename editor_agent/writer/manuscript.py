"""A writer's or an editor's reply, taken apart. Its notes, and any remark around the article, are left behind."""

import re
from dataclasses import replace

from editor_agent.article import Section, Sentence
from editor_agent.draft import ids_by_mark, parse_draft, plain
from editor_agent.errors import BadReply
from editor_agent.language import Language, in_script, is_written_in, length, profile
from editor_agent.messages import say
from editor_agent.writer.headlines import NO_HEADING, heading, read_tags, theirs
from editor_agent.writer.job import Job
from editor_agent.writer.outlines import fields_of, read_title
from editor_agent.writer.plans import Draft, Order

LEAD_SENTENCES = 3

_TAGGED = re.compile(r"(?is)<article>(?:(.*)</article>|(.*))")
_FIRST_HEADING = re.compile(r"(?m)^#{1,3} ")
_FENCE = re.compile(r"(?m)^ *```.*\n?")
_MISPLACED_NOTE = re.compile(r"(?m)^[*_]*(?:NOTES|FAULTS|TAGS|EXAMPLE)[*_]*[:：].*(?:\n.+)*")
_LABEL = re.compile(r"^\**[^\W\d]{1,12}\**[:：]\** *")


def read_draft(job: Job, order: Order, reply: str) -> Draft:
    stretch, language = order["stretch"], job.assignment.language
    notes, markdown = notes_and_article(reply, may_be_bare=stretch.count == 1)
    for name, _ in job.outline.sections if job.outline else []:  # as Markdown, one might say nothing
        markdown = markdown.replace(f"## {name}\n", f"## {theirs(name).text}\n")
    sentences = read_sentences(language, ids_by_mark(enumerate(order["dossier"], 1)), markdown)
    draft = Draft([], reply=reply, example=fields_of(notes).get("EXAMPLE", ""))
    if stretch.first == 0:
        title, lead, sentences = top_of(sentences)
        title = read_title(
            job, title, [sentence.text for sentence in sentences if sentence.kind == "heading" and not job.outline]
        )
        draft = replace(draft, title=title, lead=lead, tags=_tags(job, notes))
    return replace(draft, sections=_headed(job, order, sections_of(sentences, is_one=stretch.count == 1)))


def notes_and_article(reply: str, may_be_bare: bool = False) -> tuple[str, str]:
    """The article is between its tags, or else begins at its first heading."""
    if tagged := _TAGGED.search(reply):
        notes, article = reply[: tagged.start()], (tagged[1] or tagged[2] or "").strip()
    elif (first := _FIRST_HEADING.search(reply)) and not may_be_bare:
        notes, article = reply[: first.start()], reply[first.start() :]
    elif may_be_bare:
        notes, article = "", reply
    else:
        raise BadReply(say("reply-without-tags"))
    if wrapped := re.fullmatch(r"(?s)```(?:markdown|md)\n(.*)\n```", article):
        article = wrapped[1]
    if len(fences := list(_FENCE.finditer(article))) % 2 and _FENCE.search(notes):  # that closes one around it all
        article = article[: fences[-1].start()]
    return "\n".join([*_MISPLACED_NOTE.findall(article), notes]), _MISPLACED_NOTE.sub("", article)


def read_sentences(language: Language, passage_ids: dict[str, list[str]], markdown: str) -> list[Sentence]:
    sentences = parse_draft(markdown, passage_ids, language)
    if all(sentence.kind == "heading" for sentence in sentences):
        raise BadReply(say("reply-without-text"))
    if not is_written_in(" ".join(sentence.text for sentence in sentences if sentence.kind != "code"), language):
        raise BadReply(say("reply-in-other-language", language=profile(language).name))
    return [
        sentence if sentence.kind == "code" else replace(sentence, text=in_script(sentence.text, language))
        for sentence in sentences
    ]


def top_of(sentences: list[Sentence]) -> tuple[str, list[Sentence], list[Sentence]]:
    """The title, the lead, and all that follows them."""
    start = next((place for place, sentence in enumerate(sentences) if sentence.kind == "heading"), None)
    if start is None or start > LEAD_SENTENCES:
        raise BadReply(say("reply-without-title"))
    title, *rest = sentences[start:]
    lead = [sentence for sentence in rest if sentence.block == rest[0].block and sentence.kind == "prose"]
    if not 0 < len(lead) <= LEAD_SENTENCES or len(lead) == len(rest):
        raise BadReply(say("reply-without-standfirst"))
    words = [_LABEL.sub("", lead[0].text), *(sentence.text for sentence in lead[1:])]
    return title.text, list(map(Sentence, words)), rest[len(lead) :]


def sections_of(sentences: list[Sentence], is_one: bool = False) -> list[Section]:
    """They begin at the highest headings. Where one section was asked for, code writes its heading."""
    levels = [len(sentence.prefix) for sentence in sentences if sentence.kind == "heading"]
    if is_one and sentences[0].kind == "heading" and (levels[0] <= len("## ") or len(levels) == 1):
        return sections_of(sentences[1:], is_one)
    sections = [Section(NO_HEADING, [], [])]
    for sentence in sentences:
        if sentence.kind == "heading" and not is_one and len(sentence.prefix) <= max(min(levels), len("## ")):
            sections.append(Section(Sentence(sentence.text, "heading"), [], []))
        else:
            sections[-1].sentences.append(replace(sentence, prefix="### ") if sentence.kind == "heading" else sentence)
    return [section for section in sections if section.sentences]


def _headed(job: Job, order: Order, sections: list[Section]) -> list[Section]:
    """Under the user's headings, or the planner's where the writer gives none."""
    stretch, parts = order["stretch"], order["plan"].outline
    if not job.outline:
        if parts and not sections[0].heading.text:
            sections[0] = replace(sections[0], heading=heading(parts[stretch.first].heading))
        return sections
    names = [name for name, _ in job.outline.sections][stretch.first :][: stretch.count or None]
    opening = sections[:1] if not stretch.first and not sections[0].heading.text and len(sections) > len(names) else []
    if len(sections) - len(opening) != len(names):
        raise BadReply(say("reply-with-other-sections", headings="; ".join(names)))
    pairs = zip(sections[len(opening) :], names, strict=True)
    return opening + [replace(section, heading=theirs(name)) for section, name in pairs]


def _tags(job: Job, notes: str) -> list[str]:
    """They are the last of the notes, whatever their label has become."""
    lines = [line for line in _FENCE.sub("", notes).splitlines() if line.strip()]
    last = plain(re.split("[:：]", lines[-1], maxsplit=1)[-1]) if lines else ""
    tags = re.split("[,，、;；]", fields_of(notes).get("TAGS") or last)
    return read_tags(job, list(tags)) if len(tags) > 1 and all(length(tag) <= 12 for tag in tags) else []
