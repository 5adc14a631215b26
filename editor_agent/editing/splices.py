"""Changes to one part of an `index.md` that leave the rest as a person may have edited it."""

import re
from dataclasses import replace
from itertools import count, pairwise

from markdown_it import MarkdownIt

from editor_agent.article import Article, Change, Section
from editor_agent.draft import escape, plain
from editor_agent.editing.footnotes import footnotes
from editor_agent.editing.three_way_merge import merged
from editor_agent.errors import UsageError
from editor_agent.messages import say
from editor_agent.render.markdown import (
    close_to_sources_note,
    end_of_lead,
    footnote,
    front_matter,
    render_section,
    split_front_matter,
)

_NOTE = re.compile(r"(?m)^\[\^([\w-]+)\]:.*(?:\n+(?: {4}|\t).*)*\n?")
_MARK = re.compile(r"\[\^([\w-]+)\](?!:)")


def section_text(text: str, article: Article, place: int) -> str:
    """`article` is the text as read back, here and below."""
    parts = _parts(text)[2]
    return parts[place + len(parts) - len(article.sections)]  # the first part is a section only if it has text


def with_section(text: str, article: Article, place: int, section: Section | None, is_new: bool = False) -> str:
    """With that section in the place of the old one, or before it if it is new; or with none there.
    Footnotes keep their names, since every renderer numbers them itself."""
    front, top, parts = _parts(text)
    index = place + len(parts) - len(article.sections)
    names = {source: name for name, source in footnotes(article, text).items()}
    free = count(max(map(int, re.findall(r"\[\^(\d+)\]", text)), default=0) + 1)
    cited = replace(article, sections=[section]).sources if section else []
    new = {source: next(free) for source in cited if source not in names}
    # A person may have named a footnote with a word, so names take the place of numbers after rendering.
    numbers = new | {source: next(free) for source in names}
    renamed = {str(numbers[source]): name for source, name in names.items()}

    def written(each: Section) -> str:
        return _MARK.sub(lambda mark: f"[^{renamed.get(mark[1], mark[1])}]", render_section(each, numbers))

    if is_new:
        parts[index - 1], ending = _apart(parts[index - 1], article) if index == len(parts) else (parts[index - 1], "")
        parts[index - 1] = parts[index - 1].rstrip() + "\n\n"
        parts.insert(index, ending)
    old, ending = _apart(parts[index], article)
    if section is None:
        body = ""
    elif is_new:
        body = written(section) + "\n\n"
    else:
        body = merged(old, written(article.sections[place]), written(section), names.values())
    gap = old[: len(old) - len(old.lstrip("\n"))]  # between the cover and an opening that has no heading
    parts[index] = gap + body.lstrip("\n") + ending
    text = front + top + "".join(parts)
    unused = set(_MARK.findall(old)) - set(_MARK.findall(text))
    text = _NOTE.sub(lambda note: "" if note[1] in unused else note[0], text).rstrip() + "\n"
    if new and not _NOTE.match(text.splitlines()[-1]):
        text += "\n"
    return text + "".join(footnote(number, source, article) + "\n" for source, number in new.items())


def _apart(part: str, article: Article) -> tuple[str, str]:
    """A section's own text, and what follows it at the end of the article: the footnotes, and a note on its wording."""
    note = re.escape(close_to_sources_note(article.assignment.language))
    ending = re.search(rf"(?m)(?:^(?:{note}|{_NOTE.pattern.removeprefix('(?m)')})\n*)+\Z", part)
    return (part[: ending.start()], ending[0]) if ending else (part, "")


def with_title(text: str, title: str) -> str:
    old = str(split_front_matter(text)[0]["title"])
    return with_cover_named(with_field(text, "title", plain(title)), old, plain(title))


def with_cover_named(text: str, old_title: str, title: str) -> str:
    return text.replace(f"![{escape(old_title)}](cover.png)", f"![{escape(title)}](cover.png)")


def with_field(text: str, name: str, value: str) -> str:
    """Of the front matter, whose other lines stay as they were typed."""
    start = _start_of_markdown(text)
    line = front_matter({name: value}).removeprefix("---\n").removesuffix("\n---")
    front, found = re.subn(rf"(?m)^{name} *:.*(?:\n+[ \t]+.*)*", lambda _: line, text[:start], count=1)
    if not found:
        front = re.sub(r"(?m)^---\s*\Z", lambda closing: f"{line}\n{closing[0]}", front)
    return front + text[start:]


def with_lines(text: str, span: str, words: str) -> str:
    """In the place of those lines of the Markdown: "4-6" is two of them, counted from 0."""
    start = _start_of_markdown(text)
    lines, found = text[start:].split("\n"), re.fullmatch(r"(\d{1,6})-(\d{1,6})", span)
    if not found or not int(found[1]) < int(found[2]) <= len(lines):
        raise UsageError(say("no-such-part", part=repr(span)))
    first, last = int(found[1]), int(found[2])
    while last > first + 1 and not lines[last - 1].strip():  # a list's lines take in the blank one after it
        last -= 1
    if not words.strip() and last < len(lines) and not lines[last].strip():
        last += 1
    lines[first:last] = [words.strip("\n").rstrip()] if words.strip() else []
    return text[:start] + "\n".join(lines)


def with_mended(text: str, change: Change) -> str:
    """With a heading or a sentence of the lead as the check left it."""
    front, top, parts = _parts(text)
    if change.kind == "heading":
        line = rf"\A## +{re.escape(change.before)} *\n"
        parts = [re.sub(line, lambda _: f"## {change.after}\n" if change.after else "", part) for part in parts]
    else:
        top = _swapped(top, change.before, change.after)
        description = str(split_front_matter(text)[0].get("description") or "")
        if (mended := _swapped(description, plain(change.before), plain(change.after))) != description:
            return with_field(front + top + "".join(parts), "description", mended)
    return front + top + "".join(parts)


def _swapped(text: str, before: str, after: str) -> str:
    """However its lines were wrapped."""
    words = r"\s+".join(map(re.escape, before.split()))
    return re.sub(words if after else f" {words}|{words} ?", lambda _: after, text, count=1)


def _start_of_markdown(text: str) -> int:
    return text.rindex(split_front_matter(text)[1])


def _parts(text: str) -> tuple[str, str, list[str]]:
    """The front matter; the lead with the cover; and what follows, cut before each section's heading."""
    start = _start_of_markdown(text)
    end = start + end_of_lead(text[start:])
    lines = [line + "\n" for line in text[end:].rstrip().split("\n")]
    tokens = MarkdownIt().parse("".join(lines))
    cuts = [
        token.map[0]
        for token, inside in pairwise(tokens)
        if token.map and token.tag == "h2" and not token.level and re.search(r"\w", inside.content)
    ]
    return text[:start], text[start:end], ["".join(lines[a:b]) for a, b in pairwise([0, *cuts, len(lines)])]
