"""Word files. mammoth makes HTML of them, once what a reader would not see is gone."""

import io
import re
from collections.abc import Iterator
from functools import partial
from zipfile import ZipFile

import lxml.html
import mammoth
from lxml import etree
from mammoth.docx.dingbats import dingbats

from editor_agent.addresses import addresses_in
from editor_agent.sources.readers.markup import Element, become_text, keep_apart, remove, table_text, text_of
from editor_agent.sources.readers.office import edited_copy, open_archive, parse_xml
from editor_agent.sources.readers.page import Page

_NAMES = {
    "w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "m": "http://schemas.openxmlformats.org/officeDocument/2006/math",
}
_W = f"{{{_NAMES['w']}}}"
_ON = "[not(@w:val = '0' or @w:val = 'false' or @w:val = 'off')]"
_UNSEEN = f"w:rPr/*[self::w:vanish or self::w:strike or self::w:dstrike]{_ON}"
_EQUATION_FORMS = {"den": "/({})", "num": "({})", "sup": "^({})", "sub": "_({})", "rad": "√({})", "d": "({})"}
_STYLES = "p[style-name='Title'] => h1:fresh\np[style-name='List Number'] => ol > li:fresh"


def read_word(data: bytes) -> Page:
    html = mammoth.convert_to_html(
        _as_seen(data), convert_image=lambda _: [], style_map=_STYLES, include_embedded_style_map=False
    )
    tree = lxml.html.document_fromstring(f"<html><body>{html.value}</body></html>")
    links = tree.xpath("//a/@href[starts-with(., 'http')]", smart_strings=False)
    notes = _inline_notes(tree)
    keep_apart(tree)
    lines = list(_lines(tree.body))
    title = lines[0].removeprefix("## ") if lines and lines[0].startswith("## ") else ""
    text = "\n".join(lines)
    return Page(text, title, links=links + addresses_in(text), notes=notes)


def _as_seen(data: bytes) -> io.BytesIO:
    archive = open_archive(data)
    unseen_styles = set()
    if "word/styles.xml" in archive.namelist():
        styles = parse_xml(archive.read("word/styles.xml"))
        unseen_styles = set(_find(styles, f"w:style[{_UNSEEN}]/@w:styleId"))
    return edited_copy(archive, partial(_part_as_seen, archive, unseen_styles))


def _part_as_seen(archive: ZipFile, unseen_styles: set[str], name: str) -> bytes | None:
    if not re.fullmatch(r"word/(document\d*|footnotes|endnotes)\.xml", name):
        return None
    root = parse_xml(archive.read(name))
    _remove_unseen(root, unseen_styles)
    _make_plain(root)
    return bytes(etree.tostring(root))


def _find(element: Element, path: str) -> list[Element]:
    return list(element.xpath(path, namespaces=_NAMES))


def _remove_unseen(root: Element, unseen_styles: set[str]) -> None:
    unseen = _find(root, f"//w:r[{_UNSEEN}] | //w:moveFrom | //w:sdt[w:sdtPr/w:showingPlcHdr]//w:r")
    for style in _find(root, "//w:rStyle | //w:pStyle") if unseen_styles else []:
        if style.get(f"{_W}val") in unseen_styles:
            unseen += _find(style, "../parent::w:r | ../parent::w:p/w:r")
    for element in unseen:
        if element.getparent() is not None:
            element.getparent().remove(element)


def _make_plain(root: Element) -> None:
    """Rewrite the parts that mammoth would skip, such as equations and form fields, in forms that it reads."""
    for equation in _find(root, "//m:oMathPara | //m:oMath[not(parent::m:oMathPara)]"):
        equation.getparent().replace(equation, _run(_equation_text(equation)))
    for choice in _find(root, "//w:ffData/w:ddList"):
        entries = _find(choice, "w:listEntry/@w:val")
        chosen = int([*_find(choice, "w:result/@w:val"), "0"][0])
        _find(choice, "ancestor::w:r")[-1].addprevious(_run("".join(entries[chosen : chosen + 1])))
    for text in _find(root, "//w:r[w:rPr/w:rFonts/@w:ascii = 'Symbol']/w:t"):
        text.text = "".join(chr(dingbats.get(("Symbol", ord(sign) % 0xF000), ord(sign))) for sign in text.text or "")
    for skipped in _find(root, "//w:trPr/w:gridBefore"):
        for _ in range(min(int(skipped.get(f"{_W}val")), 63)):
            skipped.getparent().addnext(etree.Element(f"{_W}tc"))
    for moved in _find(root, "//w:moveTo"):
        moved.tag = f"{_W}ins"
    for link in _find(root, "//w:fldSimple[contains(@w:instr, 'HYPERLINK')]"):  # mammoth knows the longer form
        link[:0] = [_field("begin"), _run(link.get(f"{_W}instr"), "instrText"), _field("separate")]
        link.append(_field("end"))
    etree.strip_elements(root, f"{_W}sdtPr", f"{_W}sdtEndPr")
    etree.strip_tags(root, f"{_W}sdt", f"{_W}sdtContent", f"{_W}fldSimple", f"{_W}customXml")


def _run(text: str, kind: str = "t") -> Element:
    run = etree.Element(f"{_W}r")
    etree.SubElement(run, f"{_W}{kind}").text = text
    return run


def _field(part: str) -> Element:
    run = _run("", "fldChar")
    run[0].set(f"{_W}fldCharType", part)
    return run


def _equation_text(element: Element) -> str:
    name = etree.QName(element).localname
    inside = element.text or "" if name == "t" else "".join(map(_equation_text, element))
    return _EQUATION_FORMS.get(name, "{}").format(inside) if inside else ""


def _inline_notes(tree: Element) -> list[str]:
    """A footnote may qualify its sentence, so it stays in the same passage."""
    notes = {}
    for note in tree.xpath("//li[starts-with(@id, 'footnote-') or starts-with(@id, 'endnote-')]"):
        keep_apart(note)
        notes[f"#{note.get('id')}"] = f"(Note: {text_of(note).rstrip('↑ ')})"
        remove(note)
    for link in tree.xpath("//sup//a[@href]"):
        if note := notes.get(link.get("href")):
            become_text(link.xpath("ancestor::sup")[0], f" {note}")
    return list(notes.values())


def _lines(parent: Element, indent: str = "") -> Iterator[str]:
    for number, element in enumerate(list(parent), 1):
        if element.tag == "table":
            yield table_text(element)
        elif element.tag in ("ul", "ol"):
            yield from _lines(element, indent)
        elif element.tag == "li":
            inner = element.xpath("ul | ol")
            for each in inner:
                remove(each)
            yield f"{indent}{f'{number}.' if parent.tag == 'ol' else '-'} {text_of(element)}"
            yield from _lines(inner, indent + "   ")
        elif text := text_of(element):
            yield f"## {text}" if re.fullmatch(r"h\d", element.tag) else text
