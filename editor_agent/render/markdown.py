"""`index.md`: written from an article, and taken apart again after a person may have edited it."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from textwrap import indent
from typing import Any
from urllib.parse import quote

import yaml

from editor_agent.article import Article, Link, Section, Sentence, Source
from editor_agent.draft import escape, plain
from editor_agent.errors import UsageError
from editor_agent.language import Language, join_sentences, profile
from editor_agent.messages import say
from editor_agent.render.jinja import render

DEFINITION = re.compile(r"(?m)^\[\^([\w-]+)\]:[ \t]*(.*)$")  # of a footnote
# A caption is an emphasised line right under a picture. One with a footnote is a sentence like any other.
CAPTION = r"\n(?!.*\[\^)(?:\*[^*\n].*\*|_[^_\n].*_) *$"
_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?)^---[ \t]*$\n?", re.DOTALL | re.MULTILINE)


def render_article(article: Article, overrides: Path | None = None) -> str:
    numbers = {source: number for number, source in enumerate(article.sources, 1)}
    lead = join_sentences([sentence.text for sentence in article.lead])
    front = {
        "title": plain(article.title.text),
        "date": article.date,
        "description": plain(lead),
        "tags": article.tags,
        "language": article.assignment.language,
        "draft": article.status != "ready",
        "images": ["cover.png"],
        "ai_generated": True,
    }
    sections = [render_section(_with_links(section, article.links), numbers) for section in article.sections]
    if article.sign_off:
        sections.append(article.sign_off)
    if article.close_to_sources:
        sections.append(close_to_sources_note(article.assignment.language))
    text = render(
        "article.md",
        overrides,
        front_matter=front_matter(front | article.assignment.front),
        title=escape(plain(article.title.text)),
        lead=f"{article.greeting}\n\n{lead}".strip(),
        sections=sections,
        footnotes=[footnote(number, source, article) for source, number in numbers.items()],
    )
    return text + "\n"


def _with_links(section: Section, links: list[Link]) -> Section:
    on = {link.sentence: link for link in links}
    sentences = [replace(u, text=linked(u.text, on[u.text])) if u.text in on else u for u in section.sentences]
    return replace(section, sentences=sentences)


def linked(text: str, link: Link) -> str:
    """On the first place where its words stand whole."""
    words = rf"(?<![A-Za-z\d]){re.escape(link.words)}(?![A-Za-z\d])"
    return re.sub(words, lambda _: f"[{link.words}]({_address(link.url)})", text, count=1)


def markdown_link(words: str, url: str) -> str:
    return f"[{escape(words)}]({_address(url)})"


def without_captions(markdown: str) -> str:
    return re.sub(rf"(?m)^(!\[.*\]\(.*\)) *{CAPTION}", r"\1", markdown)


def _address(url: str) -> str:
    return quote(url, safe="%/:=&?~#+!$,;@*")


def close_to_sources_note(language: Language) -> str:
    return f"*{profile(language).labels.close_to_sources}*"


def render_section(section: Section, numbers: Mapping[Source, int]) -> str:
    """The section with a footnote mark for each cited source that has a number."""
    sources = {passage.id: passage.source for passage in section.passages}

    def marks(sentence: Sentence) -> str:
        cited = {numbers[sources[cite]] for cite in sentence.cites if sources[cite] in numbers}
        return "" if sentence.kind in ("heading", "header") else "".join(f"[^{n}]" for n in sorted(cited))

    heading = f"## {section.heading.text}\n\n" if section.heading.text else ""
    return heading + render_sentences(section.sentences, marks)


def render_sentences(sentences: list[Sentence], marks: Callable[[Sentence], str] = lambda _: "") -> str:
    blocks = []
    for _, block in groupby(sentences, lambda sentence: sentence.block):
        text = ""
        for (kind, prefix), group in groupby(block, lambda sentence: (sentence.kind, sentence.prefix)):
            lines = [sentence.text + marks(sentence) for sentence in group]
            if kind == "prose":
                text += f"\n{prefix}{join_sentences(lines)}\n\n"
            elif kind == "code":
                text += "".join(f"\n{indent(code, prefix)}\n\n" for code in lines)
            elif kind == "header":
                text += f"\n{prefix}| {lines[0]} |\n{prefix}|{' --- |' * (lines[0].count(' | ') + 1)}\n"
            else:
                text += "".join(f"{prefix}| {line} |\n" if kind == "row" else f"{prefix}{line}\n" for line in lines)
        blocks.append(text.strip("\n"))
    return "\n\n".join(blocks)


def footnote(number: int, source: Source, article: Article) -> str:
    return f"[^{number}]: {citation(source, article.assignment.language, article.name_of(source))}"


def citation(source: Source, language: Language, name: str = "") -> str:
    """`name` takes the place of its title."""
    title = name or escape(source.title)
    named = f"[{title}]({_address(source.address)})" if source.address else title
    page = source.page and profile(language).labels.page.format(source.page)
    return ", ".join(filter(None, [named, escape(source.site), source.date, page]))


def after_title(line: str, source: Source) -> str | None:
    """The rest of a footnote that still begins with a file's own title, such as its date and page. None if a person
    has given the file a name. An editor may drop or add escapes as it saves, and a full stop is no new name."""
    title = r"\\?".join(map(re.escape, ["", *source.title.rstrip(" .。")]))
    found = re.fullmatch(rf"{title}[ .。]*((?:[,，;；(（].*)?)", line.strip(), re.IGNORECASE)
    return re.sub(r"^[(]", " (", found[1]) if found else None


def front_matter(fields: Mapping[str, Any]) -> str:
    return f"---\n{yaml.safe_dump(dict(fields), allow_unicode=True, sort_keys=False, width=10_000)}---"


def split_front_matter(text: str) -> tuple[dict[str, Any], str]:
    """The fields and the Markdown of an `index.md`."""
    found = _FRONT_MATTER.match(text)
    try:
        fields = yaml.load(found[1], getattr(yaml, "CSafeLoader", yaml.SafeLoader)) if found else None
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        message = say("front-matter-invalid-at", line=mark.line + 2) if mark else say("front-matter-invalid")
        raise UsageError(message) from error
    if not found or not isinstance(fields, dict) or not fields.get("title"):
        raise UsageError(say("front-matter-missing"))
    return fields, text[found.end() :].strip()


def end_of_lead(markdown: str) -> int:
    """It stands above the cover. Without one, it ends at a heading, a picture or a paragraph that has a footnote."""
    found = re.search(rf"(?m)^!\[.*\]\(cover\.png\)(?: *{CAPTION}|$)|(?=^## )", markdown)
    if not found or not found[0]:
        found = re.search(r"(?m)^(?=## |!\[|(?<![^\n]\n)(?:.+\n)*.*\[\^[\w-]+\](?!:))", markdown)
    return found.end() if found else 0


def with_draft_flag(text: str, draft: bool) -> str:
    """Change that one line of the front matter, and leave a person's text exactly as it is."""
    line = f"draft: {str(draft).lower()}"
    return _FRONT_MATTER.sub(lambda front: re.sub(r"(?m)^draft:.*$", line, front[0]), text)
