"""Changes to one part of an `index.md` that leave the rest as a person may have edited it."""

import re
from dataclasses import replace
from itertools import count, pairwise

from markdown_it import MarkdownIt

from editor_agent.article import Article, Change, Section
from editor_agent.draft import escape, plain
from editor_agent.editing.reading_back import footnotes
from editor_agent.render.markdown import (
    close_to_sources_note,
    footnote,
    front_matter,
    render_section,
    split_front_matter,
)

_COVER = re.compile(r"(?m)^!\[.*\]\(cover\.png\)$")
_PICTURE = re.compile(r"(?m)^!\[.*\]\(.*\)$")
_NOTE = re.compile(r"(?m)^\[\^([\w-]+)\]:.*(?:\n+(?: {4}|\t).*)*\n?")
_MARK = re.compile(r"\[\^([\w-]+)\](?!:)")


def with_section(text: str, article: Article, place: int, section: Section) -> str:
    """`article` is the text as read back. Footnotes keep their names, since every renderer numbers them itself."""
    front, top, parts = _parts(text)
    place += len(parts) - len(article.sections)  # the first part is a section only if it has text
    names = {source: name for name, source in footnotes(article, text).items()}
    free = count(max(map(int, re.findall(r"\[\^(\d+)\]", text)), default=0) + 1)
    new = {source: next(free) for source in replace(article, sections=[section]).sources if source not in names}
    # A person may have named a footnote with a word, so names take the place of numbers after rendering.
    numbers = new | {source: next(free) for source in names}
    renamed = {str(numbers[source]): name for source, name in names.items()}
    body = _MARK.sub(lambda mark: f"[^{renamed.get(mark[1], mark[1])}]", render_section(section, numbers))

    old = parts[place]
    notes = "".join(note[0] for note in _NOTE.finditer(old))
    note = close_to_sources_note(article.assignment.language)
    blocks = [body, *_PICTURE.findall(old), note if note in old else "", notes.strip()]
    parts[place] = "\n\n".join(filter(None, blocks)) + "\n\n"
    if place == 0:  # it follows the cover, with no heading
        parts[0] = "\n\n" + parts[0]
    text = front + top + "".join(parts)
    unused = set(_MARK.findall(old)) - set(_MARK.findall(text))
    text = _NOTE.sub(lambda note: "" if note[1] in unused else note[0], text).rstrip() + "\n"
    gap = "\n" if new and not _NOTE.match(text.splitlines()[-1]) else ""
    return (
        text
        + gap
        + "".join(footnote(number, source, article.assignment.language) + "\n" for source, number in new.items())
    )


def with_title(text: str, title: str) -> str:
    front, top, parts = _parts(text)
    top = _COVER.sub(lambda _: f"![{escape(plain(title))}](cover.png)", top)
    return _with_field(front, "title", plain(title)) + top + "".join(parts)


def with_mended(text: str, change: Change) -> str:
    """With a heading or a sentence of the lead as the check left it."""
    front, top, parts = _parts(text)
    if change.kind == "heading":
        line = rf"\A## +{re.escape(change.before)} *\n"
        parts = [re.sub(line, lambda _: f"## {change.after}\n" if change.after else "", part) for part in parts]
    else:
        top = _swapped(top, change.before, change.after)
        description = str(split_front_matter(text)[0].get("description") or "")
        front = _with_field(front, "description", _swapped(description, plain(change.before), plain(change.after)))
    return front + top + "".join(parts)


def _swapped(text: str, before: str, after: str) -> str:
    """However its lines were wrapped."""
    words = r"\s+".join(map(re.escape, before.split()))
    return re.sub(words if after else f" {words}|{words} ?", lambda _: after, text, count=1)


def _with_field(front: str, name: str, value: str) -> str:
    line = front_matter({name: value}).removeprefix("---\n").removesuffix("\n---")
    return re.sub(rf"(?m)^{name}:.*(?:\n[ \t]+.*)*", lambda _: line, front, count=1)


def _parts(text: str) -> tuple[str, str, list[str]]:
    """The front matter; the lead with the cover; and what follows, cut before each section's heading."""
    start = text.rindex(split_front_matter(text)[1])
    top = re.search(rf"{_COVER.pattern}|(?=^## )", text[start:])
    end = start + (top.end() if top else 0)
    lines = [line + "\n" for line in text[end:].rstrip().split("\n")]
    tokens = MarkdownIt().parse("".join(lines))
    cuts = [
        token.map[0]
        for token, inside in pairwise(tokens)
        if token.map and token.tag == "h2" and not token.level and re.search(r"\w", inside.content)
    ]
    return text[:start], text[start:end], ["".join(lines[a:b]) for a, b in pairwise([0, *cuts, len(lines)])]
