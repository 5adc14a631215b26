"""An article as it goes on paper, in blocks that Word and PDF both set. Sizes are in points."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import lxml.html
from msgspec import Struct

from editor_agent.article import Article
from editor_agent.look import Look
from editor_agent.publish.post import Post
from editor_agent.publish.wechat import as_jpeg, fitted_picture
from editor_agent.render.charts.chart_lines import chart_captions
from editor_agent.render.colors import WHITE, legible_on
from editor_agent.render.cover.recognition import is_drawn_cover
from editor_agent.render.html import to_html
from editor_agent.render.logo import page_logo
from editor_agent.render.pictures import pictures_in, upright_size

Element = Any

_CM, _PIXEL, _LOGO_PIXEL = 72 / 2.54, 0.75, 0.6
_COVER_BOX, _PICTURE_BOX, _CHART_BOX = (16 * _CM, 6.5 * _CM), (16 * _CM, 9 * _CM), (8.5 * _CM, 14 * _CM)
_DRAWING_BYTES = 300_000  # a larger PNG is a photograph, which would make the document heavy to send
_INLINE = ("a", "em", "strong", "s", "sup", "code", "img", "br")
_STYLES = ("em", "strong", "s", "code")
# Such as 12,000, −3.5%, US$ 4 billion or 约 80 万吨.
_AMOUNT = re.compile(r"(?:[A-Z]{0,3}\W{1,3}|[约約] ?)?\d[\d\s.,'’–-]*\D{0,12}")


class Text(Struct, tag=True):
    text: str
    styles: list[str] = []  # by their names in HTML
    link: str = ""


class Mark(Struct, tag=True):
    note: int  # from 1
    is_first: bool


class Break(Struct, tag=True):
    pass


class Picture(Struct, tag=True):
    file: str  # in `Document.files`
    alt: str
    width: float


Span = Text | Mark | Break | Picture


class Paragraph(Struct, tag=True):
    spans: list[Span]


class Heading(Struct, tag=True):
    level: int  # from 1 to 3
    spans: list[Span]


class Figure(Struct, tag=True):
    picture: Span  # its words, if it lies on another site
    caption: list[Span]


class Code(Struct, tag=True):
    text: str


class Rule(Struct, tag=True):
    pass


class Table(Struct, tag=True):
    rows: list[list[list[Span]]]  # the header first
    sides: list[str]  # of each column: "left", "center", "right", or empty for where lines begin
    source: list[Span] = []  # the line under it


class Quote(Struct, tag=True):
    blocks: "list[Block]"


class Item(Struct):
    spans: list[Span]
    blocks: "list[Block]"  # what follows its first paragraph


class Items(Struct, tag=True):
    start: int | None  # None for bullets
    items: list[Item]


Block = Paragraph | Heading | Figure | Code | Rule | Table | Quote | Items


@dataclass(frozen=True)
class Document:
    post: Post
    blocks: list[Block]
    notes: list[list[Span]]
    files: dict[str, bytes]  # PNG and JPEG, under names of our own
    logo: Picture | None
    color: str  # the publication's, or empty
    accent: str  # that colour as it is legible on paper

    @property
    def byline(self) -> str:
        return " · ".join(filter(None, [self.post.profile.day(self.post.date), self.post.author]))


def document_of(post: Post, article: Article, look: Look) -> Document:
    """A drawn cover is left out, because it only repeats the title above it."""
    is_drawn = post.cover and not post.cover_caption and is_drawn_cover(post.folder / post.cover, article)
    markdown = post.without_cover if is_drawn else post.markdown
    reader = _Reader(post, pictures_in(markdown), chart_captions(article, post.written))
    html = to_html(markdown)
    blocks = reader.blocks(_parsed(html.body))
    notes = [reader.spans(_parsed(note.html)) for note in html.notes]
    logo = page_logo(look)
    shown = reader.kept("png", logo.png, "", logo.width * _LOGO_PIXEL) if logo else None
    return Document(post, blocks, notes, reader.files, shown, look.color, look.color and legible_on(WHITE, look.color))


def _parsed(html: str) -> Element:
    return lxml.html.fragment_fromstring(html, create_parent=True)


@dataclass(frozen=True)
class _Reader:
    post: Post
    pictures: dict[str, str]  # paths by address
    chart_captions: dict[str, str]
    files: dict[str, bytes] = field(default_factory=dict)

    def blocks(self, parent: Element) -> list[Block]:
        blocks: list[Block] = []
        for element in parent:
            if blocks and isinstance(table := blocks[-1], Table) and not table.source and self._is_source_line(element):
                table.source = self.spans(element)
            else:
                blocks.append(self._block(element))
        return blocks

    def _is_source_line(self, element: Element) -> bool:
        opening = self.post.labels.chart_source.partition("{}")[0]
        return bool(element.tag == "p" and element.text_content().startswith(opening))

    def _block(self, element: Element) -> Block:
        match element.tag:
            case "h1" | "h2" | "h3" | "h4" | "h5" | "h6":
                return Heading(min(3, max(1, int(element.tag[1]) - 1)), self.spans(element))
            case "pre":
                return Code(element.text_content().rstrip("\n"))
            case "hr":
                return Rule()
            case "ul" | "ol":
                start = int(element.get("start", 1)) if element.tag == "ol" else None
                return Items(start, [self._item(item) for item in element])
            case "section":
                rows = element.xpath(".//tr")
                sides = [_side(column, place) for place, column in enumerate(zip(*rows, strict=True))]
                return Table([[self.spans(cell) for cell in row] for row in rows], sides)
            case "blockquote":
                return Quote(self.blocks(element))
            case "figure":
                return Figure(self._picture(element[0]), self.spans(element[1]))
            case "p" if [child.tag for child in element] == ["img"] and not element.text_content().strip():
                return Figure(self._picture(element[0]), self._chart_caption(element[0]))
        return Paragraph(self.spans(element))

    def _item(self, item: Element) -> Item:
        """In a tight list, the first paragraph has no tag of its own."""
        inner = [child for child in item if child.tag not in _INLINE]
        for child in inner:
            child.drop_tree()
        first = inner.pop(0) if inner and inner[0].tag == "p" else item
        return Item(self.spans(first), self.blocks(inner))

    def spans(self, element: Element) -> list[Span]:
        return list(self._spans(element, [], ""))

    def _spans(self, element: Element, styles: list[str], link: str) -> Iterator[Span]:
        styles = [*styles, element.tag] if element.tag in _STYLES else styles
        link = element.get("href", link)
        if element.text:
            yield Text(element.text.replace("\n", " "), styles, link)
        for child in element:
            if child.tag == "img":
                yield self._picture(child)
            elif child.tag == "br":
                yield Break()
            elif child.tag == "sup":
                number, _, later_use = child[0].get("href").removeprefix("#fn").partition("-")
                yield Mark(int(number), is_first=not later_use)
            else:
                yield from self._spans(child, styles, link)
            if child.tail:
                yield Text(child.tail.replace("\n", " "), styles, link)

    def _chart_caption(self, image: Element) -> list[Span]:
        name = self.pictures.get(image.get("src"), "")
        return [Text(self.chart_captions[name])] if name in self.chart_captions else []

    def _picture(self, image: Element) -> Span:
        """One that lies on another site is named by its words and its address."""
        address, alt = image.get("src"), image.get("alt", "")
        if not (name := self.pictures.get(address)):
            return Text(f"{alt} ({address})")
        kind, data = fitted_picture(self.post.read_picture(name))
        may_be_turned = kind == "jpeg" and b"Exif" in data[:64]  # not every reader does as the camera asks
        if may_be_turned or (kind == "png" and len(data) > _DRAWING_BYTES):
            kind, data = "jpeg", as_jpeg(data)
        width, height = upright_size(data)  # a damaged one raises OSError, which fails its article
        boxes = dict.fromkeys(self.chart_captions, _CHART_BOX) | {self.post.cover: _COVER_BOX}
        widest, highest = boxes.get(name, _PICTURE_BOX)
        return self.kept(kind, data, alt, min(widest, width * _PIXEL, highest * width / height))

    def kept(self, kind: str, data: bytes, alt: str, width: float) -> Picture:
        file = f"{len(self.files)}.{kind}"
        self.files[file] = data
        return Picture(file, alt, width)


def _side(column: tuple[Element, ...], place: int) -> str:
    """Figures stand to the right, unless the table says otherwise. Those in the first column name the rows."""
    if side := column[0].get("style", "").removeprefix("text-align:"):
        return str(side)
    texts = ["".join(cell.xpath(".//text()[not(ancestor::sup)]")).strip() for cell in column[1:]]
    amounts = [text for text in texts if _AMOUNT.fullmatch(text)]
    words = [text for text in texts if len(text) > 3 and text not in amounts]  # a dash or "n/a" is neither
    return "right" if place and len(amounts) > 2 * len(words) else ""
