"""A web page's main text. trafilatura finds the text, after we simplify the markup that it would garble."""

import re
from collections import defaultdict

import trafilatura
from trafilatura.settings import Extractor
from w3lib.encoding import html_to_unicode

from editor_agent.language import one_line
from editor_agent.sources.readers.markup import (
    Element,
    become_text,
    keep_apart,
    remove,
    remove_unseen,
    table_text,
    text_of,
)
from editor_agent.sources.readers.page import Page
from editor_agent.sources.readers.page_dates import byline_date, declared_date

_KEPT = re.compile(r"⟦(\d+)⟧.*?⟦⟧", re.DOTALL)  # stands for a table or a block of code while the story is looked for
_FURNITURE_BOX = re.compile(
    r"(?i)(?:^|[\s_-])(?:caption|credits?|newsletter|sign-?up|subscribe|promo|read-?more|headerlink|editsection)"
    r"(?:$|[\s_-])"
)
_FURNITURE_LINE = re.compile(
    r"(?i)\W*(?:(?:sign up|subscribe) (?:for|to|now|here|today)\b|(?:read|see) (?:more|also|next)\b|also read\b"
    r"|(?:related(?: \w+)?|more|watch|photo(?:graph)?s?|images?|credit|source photo)(?: credits?)?:"
    r"|photo(?:graph)? by\b|follow us\b|click here\b|share (?:this|on)\b|advertisement$|story continues\b"
    r"|get (?:our|the) .{0,40}newsletter"
    r"|(?:copyright )?© ?\d|(?:责任|本文)?编辑[:：]|责编[:：]|(?:相关|延伸|推荐)(?:阅读|新闻|链接|报道)"
    r"|扫[码描].{0,12}(?:关注|二维码)"
    r"|点击(?:查看|进入|阅读)|图片来源|资料图|lesen sie (?:auch|mehr)\b|lee también\b)"
    r"|.*(?:\((?:AP |AFP |Reuters |File )?photo[^()]*\)|getty images\)?|记者.{0,8}[/ ]?摄[)）]?)$"
)
_LINE_OF_FURNITURE = 300  # characters at most
_EXTRACTION = Extractor(recall=True, comments=False)
_EXTRACTION.min_extracted_size = 80  # a whole Chinese story can be shorter than the default of 250 characters


def read_html(data: bytes, media_type: str) -> Page:
    """The encoding is the one that a browser would take."""
    _, markup = html_to_unicode(media_type or None, data)
    tree = trafilatura.load_html(markup) if "<" in markup else None
    if tree is None:
        return Page("")
    title = (
        tree.xpath("string(//meta[@property='og:title']/@content)")
        or tree.findtext(".//title")
        or tree.xpath("string(//h1)")
    )
    date = declared_date(tree)
    links = tree.xpath("//a/@href[starts-with(., 'http')]", smart_strings=False)
    canonical = tree.xpath("string(//link[@rel='canonical']/@href)") or tree.xpath(
        "string(//meta[@property='og:url']/@content)"
    )
    remove_unseen(tree)
    keep_apart(tree)
    if len(headlines := tree.xpath("//h1")) == 1 and one_line(title or "") in text_of(headlines[0]):
        title = text_of(headlines[0])  # the headline holds the whole title, and may say more
    _remove_furniture(tree)
    blocks = _make_plain(tree)
    _join_story(tree)
    found = trafilatura.extract(tree, options=_EXTRACTION) or ""
    lines = [line for line in found.splitlines() if len(line) > _LINE_OF_FURNITURE or not _FURNITURE_LINE.match(line)]
    while lines and lines[-1].startswith("## "):  # a last heading stood over comments or links
        lines.pop()
    text = _KEPT.sub(lambda kept: f"\n{blocks.get(kept[1], '')}\n", "\n".join(lines))
    text, date = re.sub(r"⟦\d*⟧", "", text), date or byline_date(tree, found)
    return Page(text, str(title or ""), date, links=links, canonical=str(canonical).strip())


def _remove_furniture(tree: Element) -> None:
    classes = set(tree.xpath("//body//@class", smart_strings=False))
    of_furniture = set(filter(_FURNITURE_BOX.search, classes))
    for element in list(tree.iterfind(".//body//*")):
        is_caption = element.tag == "figcaption" and not element.xpath("../descendant::table")
        is_furniture = is_caption or element.get("class") in of_furniture
        if is_furniture and len(element.text_content()) < 600 and not element.xpath("descendant-or-self::table"):
            captions_a_table = element.xpath("parent::table | ../table | following-sibling::*[1]//table")
            if not captions_a_table or element.tag == "a":
                remove(element)


def _make_plain(tree: Element) -> dict[str, str]:
    """Replace each table and block of code with a numbered marker, and return their exact texts by number."""
    blocks: dict[str, str] = {}

    def set_aside(element: Element, text: str) -> None:
        blocks[number := str(len(blocks))] = text
        become_text(element, f"⟦{number}⟧ {one_line(text)[:2000]} ⟦⟧", "p")

    for block in tree.xpath("//pre[not(ancestor::pre)]"):
        for line_break in block.iter("br"):
            line_break.tail = "\n" + (line_break.tail or "")
        code = block.text_content().strip("\n")
        if code.strip() and max(map(len, code.splitlines())) < 400:  # some sites set whole stories in it
            set_aside(block, f"```\n{code}\n```")
    for code in tree.xpath("//code[not(ancestor::code or ancestor::pre)]"):
        if text := one_line(code.text_content()):
            become_text(code, f"`{text}`")
    for table in tree.xpath("//table"):
        if table.getparent() is not None and _holds_data(table):
            set_aside(table, table_text(table))
    for heading in list(tree.iter("h1", "h2", "h3", "h4", "h5", "h6")):
        leads_elsewhere = heading.xpath(".//a[@href and not(starts-with(@href, '#'))]")
        if not leads_elsewhere and (text := text_of(heading)):
            become_text(heading, f"## {text}", "h1" if heading.tag == "h1" else "p")  # trafilatura may skip an h2
    for element in tree.iter("p", "li", "dd", "dt", "a", "em", "strong", "span", "b", "i"):
        element.text, element.tail = _unwrapped(element.text), _unwrapped(element.tail)
    return blocks


def _unwrapped(text: str | None) -> str | None:
    return re.sub(r"\s*\n\s*", " ", text) if text and "\n" in text else text


def _holds_data(table: Element) -> bool:
    """Older pages are laid out in tables, and so are menus."""
    rows = table.xpath("tr | */tr")
    if len(rows) < 2 or max(len(row) for row in rows) < 2:
        return False
    if table.xpath("caption | tr/th | */tr/th"):
        return not table.xpath("self::*[contains(@summary, 'avigation')]") and len(table.xpath(".//table")) < 5
    text, linked = table.text_content(), "".join(link.text_content() for link in table.iter("a"))
    longest = max(len(cell.text_content()) for row in rows for cell in row)
    return longest < 300 and len(linked) < len(text.strip()) / 3 and not table.xpath(".//table | .//input")


def _join_story(tree: Element) -> None:
    """A story may be split between boxes of one kind, with adverts or pictures between them."""
    boxes: dict[object, dict[Element, int]] = defaultdict(dict)
    for paragraph in tree.xpath("//p[not(ancestor::aside or ancestor::footer or ancestor::nav or ancestor::li)]"):
        box, length = paragraph.getparent(), len(paragraph.text_content())
        if length > 60:
            kind = boxes[box.tag, box.get("class"), len(list(box.iterancestors()))]
            kind[box] = kind.get(box, 0) + length
    story = max(boxes.values(), key=lambda kind: sum(kind.values()), default={})
    in_boxes = sum(length for kind in boxes.values() for length in kind.values())
    if len(story) < 2 or sum(story.values()) < 0.8 * in_boxes:  # a manual has text at many depths, in an order to keep
        return
    first, *rest = story
    for box in rest:
        is_a_comment = box.xpath("ancestor-or-self::*[contains(@class, 'comment') or contains(@id, 'comment')]")
        article = box.xpath("ancestor-or-self::article[1][.//h1 or .//h2/a]")
        is_another_story = article and first not in article[0].iter()
        if not is_a_comment and not is_another_story:
            first.extend(list(box))
