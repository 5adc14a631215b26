"""An article as a Word document, in Word's own styles, so that it takes on the look of any other that it goes into."""

import io
import re
import zipfile
from dataclasses import dataclass
from functools import cache
from typing import Any

import docx
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn
from docx.shared import Cm, Pt, RGBColor

from editor_agent.language import Language
from editor_agent.publish.document import (
    Block,
    Break,
    Code,
    Document,
    Figure,
    Heading,
    Items,
    Mark,
    Paragraph,
    Picture,
    Quote,
    Rule,
    Span,
    Table,
    Text,
)
from editor_agent.publish.folder import Bundle
from editor_agent.publish.word_direction import set_right_to_left
from editor_agent.publish.word_xml import CODE_FONT, Element, element

_INK, _SOFT, _LINK = RGBColor(0x1F, 0x21, 0x26), RGBColor(0x5C, 0x5F, 0x67), RGBColor(0xA8, 0x3A, 0x22)
_HAIRLINE = "C9C8C3"
_EAST_ASIAN = {"zh": "Microsoft YaHei", "zh-Hant": "Microsoft JhengHei", "ja": "Yu Gothic", "ko": "Malgun Gothic"}
_STYLES = re.compile(
    r"Normal( Table)?|Default Paragraph Font|No List|Light List|(Title|Subtitle|Quote|Heading [123])( Char)?"
    r"|List (Bullet|Number|Continue)( [23])?"
)
_ALIGNED = {"right": WD_ALIGN_PARAGRAPH.RIGHT, "center": WD_ALIGN_PARAGRAPH.CENTER}
# In a right-to-left paragraph, Word's "right" is the end of the line.
_MIRRORED = {"left": WD_ALIGN_PARAGRAPH.RIGHT, "center": WD_ALIGN_PARAGRAPH.CENTER}


def bundle(content: Document, name: str) -> Bundle:
    post, document = content.post, _blank(content)
    writer = _Writer(document, content)
    if content.logo:
        writer.inline(document.add_paragraph(), [content.logo])
    document.add_heading(post.title, 0)
    document.add_paragraph(content.byline, "Subtitle")
    for block in content.blocks:
        writer.block(block)
    document.add_paragraph().add_run(post.notice).italic = True
    if content.notes:
        document.add_heading(post.labels.sources, 1)
    for number, note in enumerate(content.notes, 1):
        paragraph = document.add_paragraph(f"[{number}] ", "Source")
        paragraph._p.append(element("w:bookmarkStart", id=number, name=f"fn{number}"))
        paragraph._p.append(element("w:bookmarkEnd", id=number))
        writer.inline(paragraph, note)
    if post.is_right_to_left:
        set_right_to_left(document)
    return Bundle(f"{name}.docx", {f"{name}.docx": _saved(document)})


def _blank(content: Document) -> Any:
    post = content.post
    document: Any = docx.Document(io.BytesIO(_template(post.language, post.is_right_to_left)))
    if content.color:
        _set_colors(document.styles, content.color[1:], content.accent[1:])
    about = document.core_properties
    about.title, about.author, about.comments = post.title[:255], post.author[:255], post.notice[:255]
    about.language, about.created, about.modified = post.language, post.date, post.updated or post.date
    return document


@cache
def _template(language: Language, is_right_to_left: bool) -> bytes:
    """python-docx's own has 800 KB of styles, which it reads and searches for every document."""
    document: Any = docx.Document()
    page, styles = document.sections[0], document.styles
    page.page_width, page.page_height = Cm(21), Cm(29.7)
    page.left_margin = page.right_margin = Cm(2.5)
    for style in list(styles):
        if not _STYLES.fullmatch(style.name):
            style.delete()
    styles.element.remove(styles.latent_styles.element)
    for owner in (document.part, document.part.package):
        for name in [name for name, each in owner.rels.items() if each.reltype.endswith(("WithEffects", "thumbnail"))]:
            del owner.rels[name]
    for mode in document.settings.element.xpath(".//w:compatSetting[@w:name='compatibilityMode']"):
        mode.set(qn("w:val"), "15")  # Word opens any lower one in compatibility mode
    styles["Normal"].paragraph_format.space_after = Pt(8)
    for name, size in {"Source": 9, "Code": 9, "Cell": 10, "Figure": 10, "Caption": 9}.items():
        style = styles.add_style(name, 1, builtin=name == "Caption")
        style.base_style, style.font.size = styles["Normal"], Pt(size)
        style.paragraph_format.space_after = Pt(8 if name == "Code" else 3)
    for name in ("Figure", "Caption"):
        styles[name].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.CENTER
    styles["Figure"].paragraph_format.space_before = styles["Figure"].paragraph_format.space_after = Pt(6)
    styles["Caption"].font.color.rgb, styles["Caption"].paragraph_format.space_after = _SOFT, Pt(12)
    styles["Code"].font.name = CODE_FONT
    styles["Code"].paragraph_format.left_indent = Cm(0.6)
    styles["Cell"].paragraph_format.space_before = Pt(3)
    styles["Subtitle"].font.italic, styles["Subtitle"].font.size = False, Pt(10)
    styles["Subtitle"].font.cs_italic = False
    for name in ("Title", "Subtitle", "Heading 1", "Heading 2", "Heading 3"):
        styles[name].font.color.rgb = _INK
        styles[name].paragraph_format.space_after = Pt(6)
    _rule_the_rows(styles["Light List"].element)
    _set_language(styles.element, language, is_right_to_left)
    return _saved(document)


def _rule_the_rows(table_style: Element) -> None:
    """In the place of its bands, which LibreOffice draws as a box around every other cell."""
    for band in table_style.xpath("w:tblStylePr[starts-with(@w:type, 'band')]"):
        table_style.remove(band)
    [borders] = table_style.xpath("w:tblPr/w:tblBorders")
    borders[:] = [element(f"w:{side}", val="single", sz=4, color=_HAIRLINE) for side in ("bottom", "insideH")]


def _set_language(styles: Element, language: Language, is_right_to_left: bool) -> None:
    """Word keeps a language and a font for each of Latin, East Asian and complex scripts, and a size for the last."""
    script = "w:eastAsia" if language in _EAST_ASIAN else "w:val"
    if is_right_to_left:
        script = "w:bidi"
    for spelling in styles.iter(qn("w:lang")):
        spelling.set(qn(script), language)
    for fonts in styles.iter(qn("w:rFonts")):
        fonts.attrib.pop(qn("w:eastAsiaTheme"), None)
        fonts.set(qn("w:eastAsia"), _EAST_ASIAN.get(language, _EAST_ASIAN["zh"]))
        if is_right_to_left:
            fonts.attrib.pop(qn("w:cstheme"), None)
            fonts.set(qn("w:cs"), "Arial")
    for size in styles.xpath(".//w:szCs"):
        size.getparent().remove(size)
    for size in styles.xpath(".//w:sz"):
        size.addnext(element("w:szCs", val=size.get(qn("w:val"))))


def _set_colors(styles: Any, color: str, accent: str) -> None:
    for name in ("Heading 1", "Heading 2", "Heading 3"):
        styles[name].font.color.rgb = RGBColor.from_string(accent)
    for rule in styles["Title"].element.xpath(".//w:pBdr/w:bottom"):
        rule.getparent().replace(rule, element("w:bottom", val="single", sz=12, space=4, color=color))
    for header in styles["Light List"].element.xpath(".//w:shd"):
        header.getparent().replace(header, element("w:shd", val="clear", color="auto", fill=accent))


@dataclass(frozen=True)
class _Writer:
    document: Any
    content: Document

    def block(self, block: Block, style: str = "Normal", depth: int = 0) -> None:
        match block:
            case Heading(level, spans):
                self.inline(self.document.add_heading("", level), spans)
            case Paragraph(spans):
                self.inline(self.document.add_paragraph(style=style), spans)
            case Code(text):
                self.document.add_paragraph(text, "Code")
            case Rule():
                self.document.add_paragraph(style=style)
            case Figure():
                self._figure(block)
            case Items():
                self._list(block, depth)
            case Table():
                self._table(block)
            case Quote(blocks):
                for inner in blocks:
                    self.block(inner, "Quote", depth)

    def _figure(self, figure: Figure) -> None:
        paragraph = self.document.add_paragraph(style="Figure")
        self.inline(paragraph, [figure.picture])
        if figure.caption:
            paragraph.paragraph_format.keep_with_next = True
            self.inline(self.document.add_paragraph(style="Caption"), figure.caption)

    def _list(self, items: Items, depth: int) -> None:
        level = f" {min(depth, 2) + 1}" if depth else ""
        style = self.document.styles[f"List {'Bullet' if items.start is None else 'Number'}{level}"]
        numbering = self.document.part.numbering_part.element
        # Each list has a numbering of its own, or it would count on from the last.
        own = numbering.add_num(numbering.num_having_numId(style.element.pPr.numPr.numId.val).abstractNumId.val)
        own.add_lvlOverride(0).add_startOverride(1 if items.start is None else items.start)
        for item in items.items:
            paragraph = self.document.add_paragraph(style=style)
            paragraph._p.get_or_add_pPr().get_or_add_numPr().get_or_add_numId().val = own.numId
            self.inline(paragraph, item.spans)
            for block in item.blocks:
                self.block(block, f"List Continue{level}", depth + 1)

    def _table(self, block: Table) -> None:
        table = self.document.add_table(len(block.rows), len(block.sides), "Light List")
        table.rows[0]._tr.get_or_add_trPr().append(element("w:tblHeader"))
        aligned = _MIRRORED if self.content.post.is_right_to_left else _ALIGNED
        for row, cells in zip(table.rows, block.rows, strict=True):
            for place, cell, side in zip(row.cells, cells, block.sides, strict=True):
                paragraph = place.paragraphs[0]
                paragraph.style, paragraph.alignment = "Cell", aligned.get(side)
                paragraph.paragraph_format.keep_with_next = len(block.rows) < 15  # a short table stays on one page
                self.inline(paragraph, cell)
        under = self.document.add_paragraph(style="Caption" if block.source else "Cell")
        if block.source:
            under.alignment, under.paragraph_format.space_before = WD_ALIGN_PARAGRAPH.LEFT, Pt(6)
            self.inline(under, block.source)

    def inline(self, paragraph: Any, spans: list[Span]) -> None:
        for span in spans:
            match span:
                case Text():
                    self._text(paragraph, span)
                case Mark(note):
                    run = paragraph.add_run(f"[{note}]")
                    run.font.superscript = True
                    self._link(run, element("w:hyperlink", anchor=f"fn{note}"))
                case Break():
                    paragraph.add_run().add_break()
                case Picture(file, alt, width):
                    picture = paragraph.add_run().add_picture(io.BytesIO(self.content.files[file]), width=Pt(width))
                    picture._inline.docPr.set("descr", alt)
                    picture._inline.attrib.update({"distL": "0", "distR": "0"})  # or LibreOffice sets it in

    def _text(self, paragraph: Any, span: Text) -> None:
        run = paragraph.add_run(span.text)
        for style, quality in {"strong": "bold", "em": "italic", "s": "strike"}.items():
            if style in span.styles:
                setattr(run.font, quality, True)
        if "code" in span.styles:
            run.font.name = CODE_FONT
        if span.link:
            link = element("w:hyperlink")
            link.set(qn("r:id"), self.document.part.relate_to(span.link, RELATIONSHIP_TYPE.HYPERLINK, is_external=True))
            self._link(run, link)

    def _link(self, run: Any, link: Element) -> None:
        run.font.color.rgb = RGBColor.from_string(self.content.accent[1:]) if self.content.accent else _LINK
        run._r.addprevious(link)
        link.append(run._r)


def _saved(document: Any) -> bytes:
    """Without the time of saving, so that the same article is the same file."""
    document.save(stamped := io.BytesIO())
    with zipfile.ZipFile(stamped) as parts, zipfile.ZipFile(plain := io.BytesIO(), "w") as copy:
        for name in parts.namelist():
            copy.writestr(
                zipfile.ZipInfo(name),
                parts.read(name),
                zipfile.ZIP_STORED if "/media/" in name else zipfile.ZIP_DEFLATED,
            )
    return plain.getvalue()
