"""An article as a Hugo page bundle."""

import json
import re
from pathlib import Path

import yaml

from editor_agent.draft import escape
from editor_agent.language import one_line
from editor_agent.publish.folder import Bundle
from editor_agent.publish.post import Post
from editor_agent.render.html import Figure, figures, headings, outside_code, with_strong_mended
from editor_agent.render.markdown import DEFINITION

_SETTINGS = [f"{name}.{kind}" for name in ("hugo", "config") for kind in ("toml", "yaml", "yml", "json")]
_REFUSED = ("lang", "kind", "path")  # a build fails on these
_MARK = r"(?P<digit>(?<=[\d\]]))?\[\^(?P<note>[\w-]+)\](?!:)"
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_DIVIDER = "<!--more-->"
_SHORTCODE = re.compile(r"\{\{<.*?(?:>\}\}|\Z)|\{\{%.*?(?:%\}\}|\Z)", re.DOTALL)
_ESCAPED = re.compile(r"\\[!-/:-@\[-`{-~]|[\\{]")  # and a brace, which could begin a shortcode
_LAST_BRACE = re.compile(r"(?<!\\)\}(?=[ \t#]*$)", re.MULTILINE)


def content_folder(path: Path) -> Path:
    """Given a site's root, where its posts go."""
    is_root = any((path / name).exists() for name in [*_SETTINGS, "config/_default"])
    return path / "content" / "posts" if is_root else path


def bundle(post: Post, name: str) -> Bundle:
    front = {key: value for key, value in post.front.items() if str(key).lower() not in _REFUSED}
    tidied = {
        "title": post.title,
        "description": post.description,
        "slug": name,
        "author": post.author,
        "tags": _terms(post.tags),
        "categories": _terms(post.categories),
    }
    front |= {key: value for key, value in tidied.items() if key in front}
    front |= {"date": post.date.isoformat(), "draft": False, "ai_generated": True}
    if post.description:  # or a list page shows the start of the text, where a picture's address does not hold
        front.setdefault("summary", escape(post.description))
    markdown = with_strong_mended(f"{post.markdown}\n\n*{escape(post.notice)}*")
    markdown = _without_shortcodes(_without_attributes(_with_one_way_back(markdown)))
    markdown = _with_figures(markdown, post.portrait_widths())
    if _DIVIDER in markdown:  # Hugo cuts the first one out, even from code
        markdown = f"{_DIVIDER}\n\n{markdown}"
    text = f"---\n{''.join(_field(str(key), value) for key, value in front.items())}---\n\n{markdown}\n"
    return Bundle("index.md", {"index.md": text.encode(), **post.read_pictures()})


def _with_figures(markdown: str, widths: dict[str, int]) -> str:
    """Markdown has no captions, so Hugo's own shortcode sets them. A footnote would not work inside it."""
    lines = markdown.split("\n")
    for figure in reversed(figures(markdown)):
        if figure.caption and "[^" not in figure.caption:
            lines[figure.lines] = [_shortcode(figure, widths.get(figure.address))]
    return "\n".join(lines)


def _shortcode(figure: Figure, width: int | None) -> str:
    """Between a shortcode's quotation marks, a backslash can stand only before another such mark."""
    caption = _ESCAPED.sub(lambda found: f"&#{ord(found[0][-1])};", figure.caption)
    values = {"src": figure.address, "alt": figure.alt.replace("\\", ""), "caption": caption, "width": width}
    given = [
        f"{name}={json.dumps(one_line(str(value)), ensure_ascii=False)}" for name, value in values.items() if value
    ]
    return "{{< figure " + " ".join(given) + " >}}"


def _with_one_way_back(markdown: str) -> str:
    """Hugo gives a footnote an arrow for each of its marks, so all but the first are plain links. It shows bare
    numbers, which must stand apart from a figure or another mark."""
    defined = {name for name, _ in DEFINITION.findall(markdown)}
    numbers: dict[str, int] = {}

    def mark(found: re.Match[str]) -> str:
        note, gap = found["note"], "" if found["digit"] is None else "&nbsp;"
        if note in numbers:
            return f"{gap}[{str(numbers[note]).translate(_RAISED)}](#fn:{numbers[note]})"
        if note in defined:
            numbers[note] = len(numbers) + 1
        return gap + found[0]

    # After an exclamation mark, a link would be a picture.
    return outside_code(outside_code(markdown, r"!(?=\[\^)", lambda _: r"\!"), _MARK, mark)


def _field(key: str, value: object) -> str:
    """Text is always quoted, because Hugo's YAML takes a bare `1e3` for a number where PyYAML does not."""
    texts = value if isinstance(value, list) else [value]
    if key.isidentifier() and all(isinstance(text, str) and text.isprintable() for text in texts):
        return f"{key}: {json.dumps(value, ensure_ascii=False)}\n"
    return yaml.safe_dump({key: value}, allow_unicode=True)


def _terms(terms: list[str]) -> list[str]:
    """Hugo makes a folder of each tag, beside an index.html."""
    names = (re.sub(r"(?i)[/\\]|(?<=^index)\.", "-", term).encode()[:200].decode(errors="ignore") for term in terms)
    return [name for name in names if re.search(r"\w", name)]


def _without_attributes(markdown: str) -> str:
    """Hugo would take the braces that end a heading for its HTML attributes."""
    if not _LAST_BRACE.search(markdown):
        return markdown
    lines = markdown.split("\n")
    for number in headings(markdown):
        lines[number] = _LAST_BRACE.sub(r"\\}", lines[number])
    return "\n".join(lines)


def _without_shortcodes(markdown: str) -> str:
    """Hugo runs shortcodes even inside code, and shows `{{</* this */>}}` as `{{< this >}}`."""

    def comment(found: re.Match[str]) -> str:
        opening, rest = found[0][:3], found[0][3:]
        closing = ">}}" if opening == "{{<" else "%}}"
        if rest.endswith(closing):
            return f"{opening}/*{rest.removesuffix(closing)}*/{closing}"
        # Hugo fails on a comment that never ends, so it ends in a link definition, which is not shown.
        return f'{opening}/*{rest}\n\n[//]: # "*/{closing}"'

    return _SHORTCODE.sub(comment, markdown)
