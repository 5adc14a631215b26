"""One section's draft. All the sections are written at once."""

from dataclasses import replace
from functools import partial
from typing import Any

from langgraph.runtime import Runtime

from editor_agent.article import Sentence
from editor_agent.draft import parse_draft
from editor_agent.errors import BadReply, Refused
from editor_agent.graph.state import Job, SectionOrder
from editor_agent.graph.tools import offered, schemas
from editor_agent.language import Language, in_script, is_written_in, profile


def write(state: SectionOrder, runtime: Runtime[Job]) -> dict[str, Any]:
    job = runtime.context
    read = partial(read_section, job.assignment.language, state["passage_ids"])
    tools = schemas(offered(job)) if state["after_tools"] else []
    try:
        draft = job.model.ask("write", state["messages"], read, reply_tokens(state["words"]), unused_tools=tools)
    except Refused as refusal:
        return {"left_out": {state["place"]: str(refusal)}}
    return {"drafts": {state["place"]: draft}}


def reply_tokens(words: int) -> int:
    return 400 + 3 * words


def read_section(language: Language, passage_ids: dict[str, list[str]], reply: str) -> list[Sentence]:
    units = parse_draft(reply, passage_ids, language)
    while units and _is_own_heading(units):  # code writes that one
        del units[0]
    if not units:
        raise BadReply("the reply held no text")
    if not is_written_in(" ".join(unit.text for unit in units if unit.kind != "code"), language):
        raise BadReply(f"it must be written in {profile(language).name}")
    return [_tidied(unit, language) for unit in units]


def _is_own_heading(units: list[Sentence]) -> bool:
    is_the_only_one = sum(unit.kind == "heading" for unit in units) == 1
    return units[0].kind == "heading" and (len(units[0].prefix) <= len("## ") or is_the_only_one)


def _tidied(unit: Sentence, language: Language) -> Sentence:
    if unit.kind == "code":
        return unit
    return replace(unit, text=in_script(unit.text, language), prefix="### " if unit.kind == "heading" else unit.prefix)
