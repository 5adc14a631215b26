"""Plain text and Markdown."""

import re

from editor_agent.addresses import addresses_in
from editor_agent.files import decode
from editor_agent.language import lowered, raised
from editor_agent.sources.dates import iso_date
from editor_agent.sources.readers.page import Page

_FRONT_MATTER = re.compile(r"(?s)\s*(---|\+\+\+)\n((?:#[^\n]*\n|\n)*[\w-]+ *[:=].*?)\n\1\n")
_FENCED = re.compile(r"(?ms)(^ *```.*?^ *```)")
_UNSEEN = re.compile(
    r"(?is)`[^`\n]*`|(?P<unseen><!--.*?(?:-->|\Z)|<(?P<tag>del|s|strike|script|style)\b[^<>]*>.*?</(?P=tag)>"
    r"|<(?P<box>\w+)\s[^<>]*(?:line-through|display: ?none|\shidden\b)[^<>]*>.*?</(?P=box)>"
    r"|~~(?=\S)[^~\n]+(?:\n[^~\n]+)*~~|(?m:^\[(?://|comment)\]: .*?$)|%%[^%]+%%)"
)
_LINK = re.compile(r"!?\[([^\[\]]*)\]\((?:[^()]|\([^()]*\))*\)")
_NEW_BLOCK = re.compile(r"\t|\u3000|\s*(?:$|[#|>]|\[[^\]]+\]: |[-*+•] |\d{1,2}[.)、]\s)")
_FULL_LINE = 45  # bytes


def read_plain(data: bytes) -> Page:
    return _read(data, is_markdown=False)


def read_markdown(data: bytes) -> Page:
    return _read(data, is_markdown=True)


def _read(data: bytes, is_markdown: bool) -> Page:
    text, fields = "\n".join(line.rstrip() for line in decode(data).split("\n")), {}
    if front := _FRONT_MATTER.match(text):
        fields = {name: value.strip("'\" ") for name, value in re.findall(r"(?m)^(\w+) *[:=] *(.*)", front[2])}
        text = text[front.end() :]
    if is_markdown and "<!--" in text:  # a comment may hold a block of code, and a block of code a comment
        text = re.sub(r"(?ms)^ *```.*?^ *```|(^ *<!--.*?-->)", lambda found: "" if found[1] else found[0], text)
    parts, links = _FENCED.split(text), []
    for i in range(0, len(parts), 2):
        part = _as_shown(parts[i]) if is_markdown else parts[i]
        links += addresses_in(part) if "://" in part else []
        parts[i] = _unwrapped(_LINK.sub(r"\1", part) if "](" in part else part)
    text = "".join(parts)
    heading = re.match(r"\s*# +(.+)", text)
    title = fields.get("title") or (heading[1] if heading else "")
    description = fields.get("description") or fields.get("summary", "")
    return Page(text, title, iso_date(fields.get("date", "")), links=links, description=description)


def _as_shown(markdown: str) -> str:
    if not any(sign in markdown for sign in ("<", "~~", "]:", "%%")):
        return markdown
    markdown = _UNSEEN.sub(lambda found: "" if found["unseen"] else found[0], markdown)
    markdown = re.sub("<sup>([^<]*)</sup>", lambda found: raised(found[1]), markdown)
    return re.sub("<sub>([^<]*)</sub>", lambda found: lowered(found[1]), markdown)


def _unwrapped(text: str) -> str:
    """Join lines that were broken only to fit a width."""
    lines = text.split("\n")
    joined = []
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        is_full = len(line.encode()) >= _FULL_LINE and line.lstrip()[0] not in "#|"
        if not is_full or _NEW_BLOCK.match(following):
            joined.append(line + "\n")
        else:
            joined.append(line + " " if re.search("[^\u2e80-\u9fff\uff00-\uffef]", line[-1]) else line)
    return "".join(joined).removesuffix("\n")
