"""What was changed in an `index.md` outside the desk, including all that the article itself cannot show."""

import re
from dataclasses import dataclass
from datetime import date
from difflib import SequenceMatcher
from functools import lru_cache
from typing import Any

from markupsafe import Markup

from editor_agent.desk.marks import against
from editor_agent.render.charts.chart_lines import CHART
from editor_agent.render.markdown import render_article, split_front_matter
from editor_agent.storage.output_folder import OutputFolder, text_hash

_BETWEEN_BLOCKS = re.compile(r"\n\s*\n|\n(?=\[\^[\w-]+\]:)")


@dataclass(frozen=True)
class Difference:
    field: str  # of the front matter; empty for the text
    went: list[Markup]
    came: list[Markup]


def outside_edits(outputs: OutputFolder, slug: str, text: str) -> list[Difference]:
    if baseline := outputs.baseline(slug):
        return _differences(baseline, text)
    stored = outputs.load(slug)
    if stored.text_hash == text_hash(text):
        return []
    # The record gives the text as it was written, but for its charts.
    return _differences(render_article(stored), CHART.sub("", text))


def other_fields(front: dict[str, Any]) -> dict[str, str]:
    """The fields of the front matter that have no place of their own on the page."""
    return {name: words for name, words in _fields(front).items() if name not in ("title", "description")}


def _fields(front: dict[str, Any]) -> dict[str, str]:
    """`draft` is left out, because checking and approving set it."""
    return {str(name): _words(value) for name, value in front.items() if name != "draft"}


def _words(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case date():
            return value.isoformat()
        case list():
            return ", ".join(map(_words, value))
    return str(value)


@lru_cache(16)  # an open page asks every two seconds
def _differences(old: str, new: str) -> list[Difference]:
    (old_front, old_markdown), (new_front, new_markdown) = split_front_matter(old), split_front_matter(new)
    old_fields, new_fields = _fields(old_front), _fields(new_front)
    found = []
    for name in old_fields | new_fields:
        was, now = old_fields.get(name, ""), new_fields.get(name, "")
        if was != now:
            found.append(_difference(name, [was], [now]))
    before, after = _blocks(old_markdown), _blocks(new_markdown)
    for step, a, b, c, d in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if step != "equal":
            found.append(_difference("", before[a:b], after[c:d]))
    return found


def _blocks(markdown: str) -> list[str]:
    return [block.strip() for block in _BETWEEN_BLOCKS.split(markdown) if block.strip()]


def _difference(field: str, went: list[str], came: list[str]) -> Difference:
    return Difference(
        field, [against(each, came) for each in went if each], [against(each, went) for each in came if each]
    )
