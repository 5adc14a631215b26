"""What must follow when sentences go, so that the rest still reads well."""

from dataclasses import replace

from editor_agent.article import Change, Section, Sentence
from editor_agent.draft import plain
from editor_agent.language import Language
from editor_agent.language.wording import leans_on_previous, repeats
from editor_agent.messages import say

REPEAT = say("repeated")


def without_orphans(units: list[Sentence]) -> list[Sentence]:
    """No rows without their header, and no header, subheading or "as follows:" with nothing after it."""
    tables = {unit.block for unit in units if unit.kind == "header"}
    kept: list[Sentence] = []
    for unit in reversed(units):
        following = kept[-1] if kept else None
        orphaned = {
            "row": unit.block not in tables,
            "header": not following or following.kind != "row",
            "heading": not following or (following.kind == "heading" and len(following.prefix) <= len(unit.prefix)),
            "prose": unit.text.endswith((":", "：")) and (not following or following.kind == "heading"),
        }
        if unit.own or not orphaned.get(unit.kind):
            kept.append(unit)
    return kept[::-1]


def hanging_on(units: list[Sentence], removed: set[int]) -> dict[int, str]:
    """The places of the units that cannot stay when those are removed, and why."""
    hanging = {}
    for place in sorted(removed):
        item = units[place]
        for below in range(place + 1, len(units)) if item.kind in ("item", "step") else []:
            if units[below].block != item.block or _depth(units[below]) <= _depth(item):
                break
            hanging[below] = say("item-above-removed")
    gone = removed | hanging.keys()
    for place, unit in enumerate(units[:-1]):
        if unit.kind == "prose" and unit.text.endswith((":", "：")):
            led_to = [i for i in range(place + 1, len(units)) if units[i].block == units[place + 1].block]
            if all(i in gone or units[i].kind == "header" for i in led_to):
                hanging[place] = say("sequel-removed")
    return {place: why for place, why in hanging.items() if place not in removed}


def _depth(unit: Sentence) -> int:
    return len(unit.prefix) - len(unit.prefix.lstrip("> "))


def without_repeats(sections: list[Section], language: Language) -> list[Section]:
    """A sentence that an earlier section already has goes, unless the next sentence needs it."""
    earlier: list[str] = []
    result = []
    for section in sections:
        kept: list[Sentence] = []
        changes = []
        for unit in reversed(section.sentences):
            needed = unit.text.endswith((":", "：")) or (bool(kept) and leans_on_previous(kept[-1].text, language))
            text = plain(unit.text)
            if unit.kind == "prose" and not needed and any(repeats(text, other) for other in earlier):
                changes.append(Change(unit.text, "", REPEAT, unit.kind))
            else:
                kept.append(unit)
        earlier += [plain(unit.text) for unit in kept if unit.kind != "code"]
        result.append(replace(section, sentences=without_orphans(kept[::-1]), changes=section.changes + changes[::-1]))
    return result
