"""Markdown to HTML, for every place that shows an article. HTML in the Markdown is shown as text."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.common.utils import escapeHtml
from markdown_it.renderer import RendererHTML
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict
from markupsafe import Markup
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.footnote.index import footnote_ref

_WEB = re.compile(r"(?i)https?://")
_SAFE_ADDRESS = re.compile(r"(?i)https?://|mailto:|[^:/?#]*([/?#]|$)")  # the last has no scheme
_CODE = r"^[ >]*(?P<fence>```+|~~~+)(?s:.*?)(?:^[ >]*(?P=fence)|\Z)|(?P<ticks>`+)[^\n]*?(?P=ticks)|\\."
_STRONG = r"(?P<before>[^\W_]?)\*\*(?P<inside>[^\s*`](?:[^*\n]*[^\s*])?)\*\*(?P<after>[^\W_]?)"


@dataclass(frozen=True)
class Note:
    """A footnote. Each of its marks links to one of `anchors`, and has that id with "-ref"; the first is `id`."""

    id: str
    html: Markup
    anchors: list[str]
    lines: str  # of the Markdown, as "4-6"; empty for one that was made from a link


@dataclass(frozen=True)
class Html:
    body: Markup
    notes: list[Note]  # in the order of their numbers


@dataclass(frozen=True)
class Figure:
    """A picture that has a paragraph to itself, or shares it only with an emphasised caption on the next line."""

    address: str
    alt: str
    caption: str  # as Markdown, without its emphasis; or empty
    lines: slice  # of the Markdown


def to_html(
    markdown: str,
    *,
    images: Mapping[str, str] | None = None,
    widths: Mapping[str, int] | None = None,
    prefix: str = "",
    links: bool = True,
    lines: bool = False,
    ways_back: bool = True,
) -> Html:
    """`images` gives pictures another address, and `widths` a width in pixels. `prefix` keeps ids apart where articles
    share a page.

    Without `links`, an address in the body becomes a footnote, and one in a footnote is spelled out. With `lines`,
    each paragraph, list or table is in a box that names its lines of the Markdown. Without `ways_back`, a footnote
    leads back only to its first mark.
    """
    tokens = _MARKDOWN.parse(with_strong_mended(markdown))
    starts = [index for index, token in enumerate(tokens) if token.type == "footnote_open"]
    body, *notes = (tokens[start:end] for start, end in zip([0, *starts], [*starts, len(tokens)], strict=True))
    if not links:
        notes = _unlink(body, notes)
    marks: Counter[int] = Counter()
    pictures = {"images": images or {}, "widths": widths or {}}
    env = {**pictures, "prefix": prefix, "links": links, "ways_back": ways_back, "marks": marks}

    def html(part: list[Token], boxed: bool = False) -> str:
        shown = [token for token in part if not token.type.startswith("footnote_")]
        return str(_MARKDOWN.renderer.render(_boxed(shown) if boxed else shown, _MARKDOWN.options, env)).strip()

    text, texts = html(body, lines), [_unwrapped(html(note)) for note in notes]
    rendered = []
    for number, (note, words) in enumerate(zip(notes, texts, strict=True), 1):
        anchors = [_anchor(prefix, number, use) for use in range(1, marks[number] + 1)]
        spans = [token.map for token in note if token.map]
        span = f"{spans[0][0]}-{spans[-1][1]}" if spans else ""
        rendered.append(Note(_anchor(prefix, number, 1), Markup(words), anchors, span))
    return Html(Markup(text), rendered)


def outside_code(markdown: str, pattern: str, change: Callable[[re.Match[str]], str]) -> str:
    """`pattern` may use only named groups."""
    either = re.compile(f"{_CODE}|(?P<wanted>{pattern})", re.MULTILINE)
    return either.sub(lambda found: found[0] if found["wanted"] is None else change(found), markdown)


def with_strong_mended(markdown: str) -> str:
    """CommonMark shows the stars of `**要点：**文字`, where punctuation meets a letter across them. It reads them
    when that letter is written as a character reference."""

    def beside(letter: str, sign: str) -> str:
        return f"&#{ord(letter)};" if letter and unicodedata.category(sign)[0] in "PS" else letter

    def mended(found: re.Match[str]) -> str:
        inside = found["inside"]
        return f"{beside(found['before'], inside[0])}**{inside}**{beside(found['after'] or '', inside[-1])}"

    return outside_code(markdown, _STRONG, mended) if "**" in markdown else markdown


def _boxed(tokens: list[Token]) -> list[Token]:
    boxed = []
    for token in tokens:
        if token.level == 0 and token.nesting >= 0 and token.map:
            first, last = token.map
            boxed.append(Token("html_block", "", 0, content=f'<div class="part" data-part="{first}-{last}">'))
        boxed.append(token)
        if token.level == 0 and token.nesting <= 0:
            boxed.append(Token("html_block", "", 0, content="</div>\n"))
    return boxed


def _anchor(prefix: str, number: int, use: int) -> str:
    return f"{prefix}fn{number}" if use == 1 else f"{prefix}fn{number}-{use}"


def image_addresses(markdown: str) -> list[str]:
    tokens = _MARKDOWN.parse(markdown) if "![" in markdown else []
    return [str(child.attrs["src"]) for token in tokens for child in token.children or [] if child.type == "image"]


def figures(markdown: str) -> list[Figure]:
    found = []
    for opening, inline in pairwise(_MARKDOWN.parse(markdown) if "![" in markdown else []):
        image, *rest = inline.children or [inline]
        is_alone = opening.tag == "p" and opening.level == 0 and image.type == "image" and not rest
        if opening.map and (is_alone or opening.tag == "figure"):
            alt = RendererHTML().renderInlineAsText(image.children, _MARKDOWN.options, {})
            caption = " ".join(inline.content.split("\n")[1:]).strip()[1:-1] if rest else ""
            found.append(Figure(str(image.attrs["src"]), alt, caption, slice(*opening.map)))
    return found


def inline_html(markdown: str) -> Markup:
    return Markup(_unwrapped(str(to_html(markdown).body)))


def headings(markdown: str) -> list[int]:
    """The numbers of the lines, from 0, on which a heading's text ends."""
    tokens = _MARKDOWN.parse(markdown)
    texts = [tokens[index + 1] for index, token in enumerate(tokens) if token.type == "heading_open"]
    return [text.map[1] - 1 for text in texts if text.map]


def _unwrapped(html: str) -> str:
    return html[3:-4] if html.startswith("<p>") and html.find("</p>") == len(html) - 4 else html


def _unlink(body: list[Token], notes: list[list[Token]]) -> list[list[Token]]:
    """Take the links out of both. Returns the notes, with one more for each address in the body."""
    added: dict[str, int] = {}
    for part in (body, *notes):
        for inline in (token for token in part if token.children):
            children: list[Token] = []
            for child in inline.children or []:
                if child.type == "link_open":
                    address = _legible(str(child.attrs["href"]))
                elif child.type != "link_close":
                    children.append(child)
                elif _WEB.match(address) and part is body:
                    number = added.setdefault(address, len(notes) + len(added))
                    children.append(Token("footnote_ref", "", 0, meta={"id": number}))
                elif _WEB.match(address):
                    inline.meta.setdefault("addresses", []).append(address)
            spelled = [Token("text", "", 0, content=f" {address}") for address in inline.meta.get("addresses", [])]
            inline.children = children + spelled
    return notes + [[Token("text", "", 0, content=address)] for address in added]


def _legible(address: str) -> str:
    """With the letters of other scripts in the place of their percent codes."""

    def letters(codes: re.Match[str]) -> str:
        text = unquote(codes[0])
        return text if text.isprintable() and "\ufffd" not in text else codes[0]

    return re.sub(r"(?i)(?:%[89a-f][\da-f])+", letters, address)


def _mark(renderer: RendererHTML, tokens: Sequence[Token], index: int, options: OptionsDict, env: EnvType) -> str:
    number = tokens[index].meta["id"] + 1
    if not env["links"]:
        return f"<sup>[{number}]</sup>"
    if env["marks"][number] and not env["ways_back"]:
        return f'<sup><a href="#{escapeHtml(_anchor(env["prefix"], number, 1))}">[{number}]</a></sup>'
    env["marks"][number] += 1
    anchor = escapeHtml(_anchor(env["prefix"], number, env["marks"][number]))
    return f'<sup><a href="#{anchor}" id="{anchor}-ref">[{number}]</a></sup>'


def _image(renderer: RendererHTML, tokens: Sequence[Token], index: int, options: OptionsDict, env: EnvType) -> str:
    attributes = tokens[index].attrs
    if width := env["widths"].get(attributes["src"]):
        attributes["style"] = f"width:{width}px"
    attributes["src"] = env["images"].get(attributes["src"], attributes["src"])
    return renderer.image(tokens, index, options, env)


def _set_captions(state: StateCore) -> None:
    for index, token in enumerate(state.tokens):
        if token.type == "paragraph_open" and token.level == 0:
            inline, closing = state.tokens[index + 1 : index + 3]
            if inline.children and _is_captioned(inline.children):
                del inline.children[1]
                token.tag = closing.tag = "figure"
                inline.children[1].tag = inline.children[-1].tag = "figcaption"


def _is_captioned(children: list[Token]) -> bool:
    kinds = [child.type for child in children[:3]]
    if kinds not in (["image", "softbreak", "em_open"], ["image", "hardbreak", "em_open"]):
        return False
    depths = accumulate(child.nesting for child in children[2:-1])
    return all(depths)  # the emphasis lasts to the end


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return bool(_SAFE_ADDRESS.match(url))


# Inline footnotes are off because Hugo has none, and every route should show the same text.
_MARKDOWN = _Parser("commonmark", {"html": False}).enable(["table", "strikethrough"]).use(footnote_plugin, inline=False)
_MARKDOWN.inline.ruler.before("link", "mark", footnote_ref)  # or `[^1](an aside)` would be a link
_MARKDOWN.core.ruler.push("captions", _set_captions)
_MARKDOWN.add_render_rule("footnote_ref", _mark)
# A wide table scrolls in its own box. WordPress would strip overflow-x.
_MARKDOWN.add_render_rule("table_open", lambda *_: '<section style="overflow:auto"><table>\n')
_MARKDOWN.add_render_rule("table_close", lambda *_: "</table></section>\n")
_MARKDOWN.add_render_rule("image", _image)
