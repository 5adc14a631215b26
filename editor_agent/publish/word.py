"""An article as a Word document, in Word's own styles, so that it takes on the look of any other that it goes into."""

import io
import re
import unicodedata
import zipfile
from copy import deepcopy
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from typing import Any

import docx
import lxml.html
from docx.enum.table import WD_TABLE_DIRECTION
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Pt, RGBColor
from docx.text.run import Run
from PIL import Image

from editor_agent.language import Language, profile
from editor_agent.publish.folder import Bundle
from editor_agent.publish.post import Post
from editor_agent.publish.wechat import fitted_picture
from editor_agent.render.html import to_html
from editor_agent.render.pictures import pictures_in

Element = Any  # of HTML or of Word's XML

TEXT_WIDTH, MOST_HEIGHT, CHART_WIDTH = Cm(16), Cm(18), Cm(11)
_INK, _LINK = RGBColor(0x1F, 0x21, 0x26), RGBColor(0xA8, 0x3A, 0x22)
_EAST_ASIAN = {"zh": "Microsoft YaHei", "zh-Hant": "Microsoft JhengHei", "ja": "Yu Gothic", "ko": "Malgun Gothic"}
_STYLES = re.compile(
    r"Normal( Table)?|Default Paragraph Font|No List|Light List|(Title|Subtitle|Quote|Heading [123])( Char)?"
    r"|List (Bullet|Number|Continue)( [23])?"
)
_INLINE = ("a", "em", "strong", "s", "sup", "code", "img", "br")
_ALIGNED = {"text-align:right": WD_ALIGN_PARAGRAPH.RIGHT, "text-align:center": WD_ALIGN_PARAGRAPH.CENTER}
# In a right-to-left paragraph, Word's "right" is the end of the line.
_MIRRORED = {"text-align:left": WD_ALIGN_PARAGRAPH.RIGHT, "text-align:center": WD_ALIGN_PARAGRAPH.CENTER}
_CODE_FONT = "Consolas"
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_UNBROKEN = re.compile(r"https?://\S*[^\s.,;:)،؛]|[A-Za-z][+#]+")  # an address, or C++
_LEFT_TO_RIGHT_PHRASE = re.compile(r"0*L(?:\.*(?:[L0]|\([^R()]*\)))*")  # in the signs of `_kind`
_LEFT_TO_RIGHT_MARK = "\u200e"


def bundle(post: Post, name: str) -> Bundle:
    html, document = to_html(post.markdown), _blank(post)
    writer = _Writer(document, post, pictures_in(post.markdown))
    document.add_heading(post.title, 0)
    document.add_paragraph(" · ".join(filter(None, [post.profile.day(post.date), post.author])), "Subtitle")
    for block in lxml.html.fragment_fromstring(html.body, create_parent=True):
        writer.block(block)
    document.add_paragraph().add_run(post.notice).italic = True
    if html.notes:
        document.add_heading(post.labels.sources, 1)
    for number, note in enumerate(html.notes, 1):
        paragraph = document.add_paragraph(f"[{number}] ", "Source")
        paragraph._p.append(_element("w:bookmarkStart", id=number, name=note.id))
        paragraph._p.append(_element("w:bookmarkEnd", id=number))
        writer.inline(paragraph, lxml.html.fragment_fromstring(note.html, create_parent=True))
    if _is_right_to_left(post.language):
        _set_right_to_left(document)
    return Bundle(f"{name}.docx", {f"{name}.docx": _saved(document)})


def _blank(post: Post) -> Any:
    document: Any = docx.Document(io.BytesIO(_template(post.language)))
    about = document.core_properties
    about.title, about.author, about.comments = post.title[:255], post.author[:255], post.notice[:255]
    about.language, about.created, about.modified = post.language, post.date, post.updated or post.date
    return document


@cache
def _template(language: Language) -> bytes:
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
    for name, size in {"Source": 9, "Code": 9, "Cell": 10}.items():
        style = styles.add_style(name, 1)
        style.base_style, style.font.size = styles["Normal"], Pt(size)
        style.paragraph_format.space_after = Pt(8 if name == "Code" else 3)
    styles["Code"].font.name = _CODE_FONT
    styles["Code"].paragraph_format.left_indent = Cm(0.6)
    styles["Cell"].paragraph_format.space_before = Pt(3)
    styles["Subtitle"].font.italic, styles["Subtitle"].font.size = False, Pt(10)
    styles["Subtitle"].font.cs_italic = False
    for name in ("Title", "Subtitle", "Heading 1", "Heading 2", "Heading 3"):
        styles[name].font.color.rgb = _INK
        styles[name].paragraph_format.space_after = Pt(6)
    _set_language(styles.element, language)
    return _saved(document)


def _set_language(styles: Element, language: Language) -> None:
    """Word keeps a language and a font for each of Latin, East Asian and complex scripts, and a size for the last."""
    script = "w:eastAsia" if language in _EAST_ASIAN else "w:val"
    if _is_right_to_left(language):
        script = "w:bidi"
    for spelling in styles.iter(qn("w:lang")):
        spelling.set(qn(script), language)
    for fonts in styles.iter(qn("w:rFonts")):
        fonts.attrib.pop(qn("w:eastAsiaTheme"), None)
        fonts.set(qn("w:eastAsia"), _EAST_ASIAN.get(language, _EAST_ASIAN["zh"]))
        if _is_right_to_left(language):
            fonts.attrib.pop(qn("w:cstheme"), None)
            fonts.set(qn("w:cs"), "Arial")
    for size in styles.xpath(".//w:szCs"):
        size.getparent().remove(size)
    for size in styles.xpath(".//w:sz"):
        size.addnext(_element("w:szCs", val=size.get(qn("w:val"))))


@dataclass(frozen=True)
class _Writer:
    document: Any
    post: Post
    pictures: dict[str, str]

    def block(self, element: Element, style: str = "Normal", depth: int = 0) -> None:
        match element.tag:
            case "h1" | "h2" | "h3" | "h4" | "h5" | "h6":
                self.inline(self.document.add_heading("", min(3, max(1, int(element.tag[1]) - 1))), element)
            case "pre":
                self.document.add_paragraph(element.text_content().rstrip("\n"), "Code")
            case "ul" | "ol":
                self._list(element, depth)
            case "table":
                self._table(element)
            case "blockquote" | "section":
                for child in element:
                    self.block(child, "Quote" if element.tag == "blockquote" else style, depth)
            case _:
                self.inline(self.document.add_paragraph(style=style), element)

    def _list(self, element: Element, depth: int) -> None:
        level = f" {min(depth, 2) + 1}" if depth else ""
        style = self.document.styles[f"List {'Number' if element.tag == 'ol' else 'Bullet'}{level}"]
        numbering = self.document.part.numbering_part.element
        # Each list has a numbering of its own, or it would count on from the last.
        own = numbering.add_num(numbering.num_having_numId(style.element.pPr.numPr.numId.val).abstractNumId.val)
        own.add_lvlOverride(0).add_startOverride(int(element.get("start", 1)))
        for item in element:
            paragraph = self.document.add_paragraph(style=style)
            paragraph._p.get_or_add_pPr().get_or_add_numPr().get_or_add_numId().val = own.numId
            blocks = [child for child in item if child.tag not in _INLINE]
            is_loose = bool(blocks) and blocks[0].tag == "p"
            for block in blocks:
                block.drop_tree()
            self.inline(paragraph, blocks.pop(0) if is_loose else item)
            for block in blocks:
                self.block(block, f"List Continue{level}", depth + 1)

    def _table(self, element: Element) -> None:
        rows = element.xpath(".//tr")
        table = self.document.add_table(len(rows), len(rows[0]), "Light List")
        table.rows[0]._tr.get_or_add_trPr().append(_element("w:tblHeader"))
        aligned = _MIRRORED if _is_right_to_left(self.post.language) else _ALIGNED
        for row, cells in zip(table.rows, rows, strict=True):
            for place, cell in zip(row.cells, cells, strict=True):
                paragraph = place.paragraphs[0]
                paragraph.style, paragraph.alignment = "Cell", aligned.get(cell.get("style"))
                paragraph.paragraph_format.keep_with_next = len(rows) < 15  # a short table stays on one page
                self.inline(paragraph, cell)
        self.document.add_paragraph(style="Cell")

    def inline(self, paragraph: Any, element: Element) -> None:
        self._run(paragraph, element.text, element)
        for child in element:
            if child.tag == "img":
                self._picture(paragraph, child)
            elif child.tag == "br":
                paragraph.add_run().add_break()
            else:
                self.inline(paragraph, child)
            self._run(paragraph, child.tail, element)

    def _run(self, paragraph: Any, text: str | None, inside: Element) -> None:
        if not text:
            return
        around = {each.tag: each for each in [inside, *inside.iterancestors()]}
        run = paragraph.add_run(text.replace("\n", " "))
        for tag, quality in {"strong": "bold", "em": "italic", "s": "strike", "sup": "superscript"}.items():
            if tag in around:
                setattr(run.font, quality, True)
        if "code" in around:
            run.font.name = _CODE_FONT
        if "a" in around:
            run.font.color.rgb = _LINK
            link = self._link(around["a"].get("href", ""), is_a_mark="sup" in around)
            run._r.addprevious(link)
            link.append(run._r)

    def _link(self, address: str, is_a_mark: bool) -> Element:
        if is_a_mark:
            return _element("w:hyperlink", anchor=address.removeprefix("#").partition("-")[0])
        link = _element("w:hyperlink")
        link.set(qn("r:id"), self.document.part.relate_to(address, RELATIONSHIP_TYPE.HYPERLINK, is_external=True))
        return link

    def _picture(self, paragraph: Any, element: Element) -> None:
        """One that lies on another site is named by its words and its address."""
        address, words = element.get("src"), element.get("alt", "")
        if not (name := self.pictures.get(address)):
            paragraph.add_run(f"{words} ({address})")
            return
        data = fitted_picture(self.post.read_picture(name))[1]
        width, height = Image.open(io.BytesIO(data)).size  # a damaged one raises OSError, which fails its article
        widest = CHART_WIDTH if name.startswith("table-chart-") else TEXT_WIDTH
        shown = min(widest, Pt(width * 0.75), MOST_HEIGHT * width / height)
        picture = paragraph.add_run().add_picture(io.BytesIO(data), width=int(shown))
        picture._inline.docPr.set("descr", words)
        picture._inline.attrib.update({"distL": "0", "distR": "0"})  # or LibreOffice sets it in from the margin


def _is_right_to_left(language: Language) -> bool:
    return profile(language).script in ("Arab", "Hebr")


def _set_right_to_left(document: Any) -> None:
    document.sections[0]._sectPr.insert_element_before(_element("w:bidi"), "w:docGrid")
    for spacing in document.styles.element.xpath(".//w:rPr/w:spacing"):
        spacing.getparent().remove(spacing)  # it would pull joined letters apart
    for table in document.tables:
        table.table_direction = WD_TABLE_DIRECTION.RTL
    for paragraph in document.element.xpath(".//w:p[not(w:pPr/w:pStyle/@w:val='Code')]"):
        paragraph.get_or_add_pPr().insert_element_before(_element("w:bidi"), "w:jc")
        runs = [Run(run, document) for run in paragraph.xpath(".//w:r[w:t]")]
        text = "".join(run.text for run in runs)
        phrases = _left_to_right_phrases(text, runs)
        start = 0
        for run in runs:
            end = start + len(run.text)
            _split_by_direction(run, text, range(start, end), phrases)
            start = end


def _left_to_right_phrases(text: str, runs: list[Run]) -> list[range]:
    """Code, addresses and foreign words, with the spaces, figures and brackets among them."""
    if not _RIGHT_TO_LEFT.search(text):
        source_number = re.match(r"\[\d+\] ", text)
        return [range(source_number.end() if source_number else 0, len(text.rstrip()))]
    kinds = ""
    for run in runs:
        if run.font.name == _CODE_FONT:
            kinds += "L" * len(run.text)
        elif run.font.superscript:
            kinds += "R" * len(run.text)
        else:
            kinds += "".join(map(_kind, _UNBROKEN.sub(lambda found: "L" * len(found[0]), run.text)))
    return [range(*found.span()) for found in _LEFT_TO_RIGHT_PHRASE.finditer(kinds)]


def _kind(sign: str) -> str:
    if _RIGHT_TO_LEFT.match(sign):
        return "R"
    if sign in "()":
        return sign
    return {"L": "L", "EN": "0"}.get(unicodedata.bidirectional(sign), ".")


def _split_by_direction(run: Run, text: str, places: range, phrases: list[range]) -> None:
    """Word goes by each run's direction. LibreOffice goes by the letters, and needs a mark where a phrase has none."""
    for phrase, group in groupby(places, lambda place: next((each for each in phrases if place in each), None)):
        own = list(group)
        words = text[own[0] : own[-1] + 1]
        part = Run(deepcopy(run._r), run._parent)
        run._r.addprevious(part._r)
        if phrase is None:
            part.font.rtl, part.font.cs_bold, part.font.cs_italic = True, run.bold, run.italic
        else:
            if own[0] == phrase[0] and not words[0].isalpha():
                words = _LEFT_TO_RIGHT_MARK + words
            if own[-1] == phrase[-1] and not words[-1].isalnum():
                words += _LEFT_TO_RIGHT_MARK
        part.text = words
    run._r.getparent().remove(run._r)


def _element(tag: str, **attributes: object) -> Element:
    return OxmlElement(tag, {qn(f"w:{name}"): str(value) for name, value in attributes.items()})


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
