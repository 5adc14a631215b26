"""Tidying a text after sentences are removed, so that the rest still reads well."""

from dataclasses import replace

from editor_agent.article import Change, Section, Sentence
from editor_agent.draft import plain
from editor_agent.language import Language
from editor_agent.language.wording import leans_on_previous, repeats
from editor_agent.messages import say

REPEAT = say("repeated")


def without_orphans(sentences: list[Sentence]) -> list[Sentence]:
    """No rows without their header, and no header, subheading or "as follows:" with nothing after it."""
    tables = {sentence.block for sentence in sentences if sentence.kind == "header"}
    kept: list[Sentence] = []
    for sentence in reversed(sentences):
        following = kept[-1] if kept else None
        orphaned = {
            "row": sentence.block not in tables,
            "header": not following or following.kind != "row",
            "heading": not following or (following.kind == "heading" and len(following.prefix) <= len(sentence.prefix)),
            "prose": sentence.text.endswith((":", "：")) and (not following or following.kind == "heading"),
        }
        if sentence.own or not orphaned.get(sentence.kind):
            kept.append(sentence)
    return kept[::-1]


def hanging_on(sentences: list[Sentence], removed: set[int]) -> dict[int, str]:
    """The places of the sentences that cannot stay when those are removed, and why."""
    hanging = {}
    for place in sorted(removed):
        item = sentences[place]
        for below in range(place + 1, len(sentences)) if item.kind in ("item", "step") else []:
            if sentences[below].block != item.block or _depth(sentences[below]) <= _depth(item):
                break
            hanging[below] = say("item-above-removed")
    gone = removed | hanging.keys()
    for place, sentence in enumerate(sentences[:-1]):
        if sentence.kind == "prose" and sentence.text.endswith((":", "：")):
            led_to = [i for i in range(place + 1, len(sentences)) if sentences[i].block == sentences[place + 1].block]
            if all(i in gone or sentences[i].kind == "header" for i in led_to):
                hanging[place] = say("sequel-removed")
    return {place: why for place, why in hanging.items() if place not in removed}


def _depth(sentence: Sentence) -> int:
    return len(sentence.prefix) - len(sentence.prefix.lstrip("> "))


def without_repeats(sections: list[Section], language: Language) -> list[Section]:
    """Remove each sentence that repeats an earlier section, unless the next sentence needs it."""
    earlier: list[str] = []
    result = []
    for section in sections:
        kept: list[Sentence] = []
        changes = []
        for sentence in reversed(section.sentences):
            needed = sentence.text.endswith((":", "：")) or (bool(kept) and leans_on_previous(kept[-1].text, language))
            text = plain(sentence.text)
            if sentence.kind == "prose" and not needed and any(repeats(text, other) for other in earlier):
                changes.append(Change(sentence.text, "", REPEAT, sentence.kind))
            else:
                kept.append(sentence)
        earlier += [plain(sentence.text) for sentence in kept if sentence.kind != "code"]
        result.append(replace(section, sentences=without_orphans(kept[::-1]), changes=section.changes + changes[::-1]))
    return result
