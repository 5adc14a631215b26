"""Asking for an outline, and reading it and the other replies that come as labelled lines."""

import re
from dataclasses import replace

from langchain_core.messages import AnyMessage

from editor_agent.article import Passage
from editor_agent.errors import BadReply
from editor_agent.language import in_script, is_written_in, one_line
from editor_agent.messages import say
from editor_agent.sources.dossier import choose
from editor_agent.writer.job import Job
from editor_agent.writer.plans import Part, Plan
from editor_agent.writer.prompts import numbered, prompt

FORMS = ["feature", "news", "how-to", "comparison", "brief"]  # each has its craft in prompts/forms
WITH_AN_EXAMPLE = ("how-to", "comparison")
_LABEL = re.compile(
    r"(?i)^(?:[-*•#]+ |\d{1,2}[.)] |[\d一二三四五六][、）](?![\d二三四五六七])"
    r"|(?:title|标题|標題|(?:part|section) \d) ?[:：])+"
)
_FIELD = re.compile(
    r"(?im)^[\W_]*(TITLE|FORM|POINT|EXAMPLE|SOURCES|NEEDS|KEEP|OFF|TAGS)[ *_]*[:：][ *_]*(?:\n+(?![^\n]*[:：|]))?(.*)"
)
_SECTION = re.compile(r"(?m)^[ *#|]*\d{1,2} ?[.)、．|] *(.+[|｜].+)")


def outline_tokens(job: Job) -> int:
    return 400 + 150 * job.section_count


def outline_prompt(job: Job, today: str, dossier: list[Passage], form: str, may_ask: bool) -> list[AnyMessage]:
    count, shown = job.section_count, dossier
    if not job.holds_dossier:
        shown = choose(dossier, [job.assignment.topic], job.room(job.dossier_room, outline_tokens(job)))
    per_section = 40 if job.language.counts_characters else 25  # its labels and numbers take more characters than words
    return prompt(
        job,
        "outline",
        today=today,
        passages=numbered(dossier, shown),
        count=count,
        plan_length=job.language.in_units(50 + per_section * count),
        outline=job.outline,
        has_opening=_has_opening(job),
        form=form,
        may_ask=may_ask,
    )


def _has_opening(job: Job) -> bool:
    """An outline that a person reads or writes has a heading for every section."""
    return not job.outline and not job.plan_only


def is_only(word: str, reply: str) -> bool:
    return reply.strip(" .*`\n。").upper() == word


def fields_of(reply: str) -> dict[str, str]:
    return {name.upper(): one_line(value) for name, value in _FIELD.findall(reply)}


def form_of(fields: dict[str, str]) -> str:
    given = re.sub(r"[^a-z]", "", fields.get("FORM", "").lower())
    if form := next((form for form in FORMS if given.startswith(form.replace("-", ""))), ""):
        return form
    raise BadReply(say("outline-reply-without-form", forms=", ".join(FORMS)))


def numbers_in(text: str) -> list[int]:
    """Whatever stands in brackets is a remark."""
    spans = re.findall(r"(\d{1,3})(?: ?[-–] ?(\d{1,3}))?", re.sub(r"[(（][^)）]*[)）]", " ", text))
    return [number for first, last in spans for number in range(int(first), int(last or first) + 1)]


def read_outline_reply(job: Job, reply: str, form: str) -> Plan:
    """It has no sections if the model found nothing on the topic."""
    if is_only("NOTHING", reply):
        return Plan("", [])
    fields = fields_of(reply)
    parts = [_read_part(job, line) for line in _SECTION.findall(reply)]
    if own := job.outline:
        if len(parts) != len(own.sections):
            raise BadReply(say("outline-reply-incomplete", count=len(own.sections)))
        parts = [replace(part, heading=heading) for part, (heading, _) in zip(parts, own.sections, strict=True)]
        title = own.title or read_title(job, fields.get("TITLE", ""), [])
    else:
        opening = [replace(part, heading="") for part in parts[:1] if _has_opening(job)]
        parts = opening + list({part.heading: part for part in parts[len(opening) :] if part.heading}.values())
        if not parts:
            raise BadReply(say("outline-reply-malformed"))
        title = read_title(job, fields.get("TITLE", ""), [part.heading for part in parts if part.heading])
    form = form or form_of(fields)
    example = fields.get("EXAMPLE", "") if form in WITH_AN_EXAMPLE else ""
    return Plan(
        title, parts, form, fields.get("POINT", ""), example, off=numbers_in(fields.get("OFF", "")), reply=reply
    )


def _read_part(job: Job, line: str) -> Part:
    heading, *cells = (cell.strip() for cell in re.split("[|｜]", line.strip("| ")))
    words = 0
    numbers: list[int] = []
    if cells and (length := re.fullmatch(r"\D{0,6}(\d[\d,]{0,5})\D{0,12}", cells[0])):
        words = int(length[1].replace(",", ""))
        cells = cells[1:]
    if cells and not re.search(r"[^\W\d]", cells[-1]):
        numbers = numbers_in(cells.pop())
    return Part(in_script(clean_title(heading), job.assignment.language), words, " | ".join(cells), numbers)


def read_title(job: Job, given: object, headings: list[str]) -> str:
    language, fixed = job.assignment.language, job.assignment.front.get("title")
    title = fixed or in_script(clean_title(given), language)
    if not title:
        raise BadReply(say("outline-reply-without-title"))
    own_words = [" ".join(headings)] if fixed else [" ".join(headings), title]
    in_other_script = job.language.script != "Latn" and bool(headings) and "".join(headings).isascii()
    if in_other_script or not all(is_written_in(text, language) for text in own_words):
        raise BadReply(say("outline-reply-in-other-language", language=job.language.name))
    return str(title)


def clean_title(given: object) -> str:
    """One title, however many were offered and however it was dressed."""
    lines = [line.strip() for line in (map(str, given) if isinstance(given, list) else str(given).splitlines())]
    text = next((line for line in lines if line and not line.endswith((":", "："))), "")
    text = _LABEL.sub("", text.replace("**", "")).strip()
    while wrapped := re.fullmatch(r'"([^"]*)"|“([^“”]*)”|《([^《》]*)》|「([^「」]*)」|\'([^\']*)\'', text):
        text = wrapped[wrapped.lastindex or 0].strip("* ")
    return one_line(text).rstrip("。")
