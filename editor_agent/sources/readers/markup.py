"""HTML elements as a person sees them. Pages and Word files share this."""

import re
from contextlib import suppress
from typing import Any

from cssselect import HTMLTranslator, SelectorError, parse
from lxml import etree

from editor_agent.language import lowered, one_line, raised
from editor_agent.limits import MAX_COLUMNS
from editor_agent.sources.readers.tables import as_markdown

Element = Any  # lxml's
Weight = tuple[Any, ...]  # of a rule: whether it is important, how specific, and how late

BLOCKS = ("p", "div", "li", "br", "tr", "td", "th", "h1", "h2", "h3", "h4", "h5", "h6", "dt", "dd")
_STRUCK = r"text-decoration(?:-line)?\s*:[^;}]*line-through"
_HIDDEN = r"display\s*:\s*none|visibility\s*:\s*hidden"
_TOO_SMALL = r"(?<![\w-])font-size\s*:\s*0(?:px|pt|em)?\s*(?:[;!]|$)"
_STRUCK_CLASSES = {"line-through", "strike", "strikethrough", "struck", "text-decoration-line-through"}
_SHOWN = r"display\s*:\s*(?!\s|none)|visibility\s*:\s*visible"


def remove(element: Element) -> None:
    if element.getparent() is not None:
        element.drop_tree()


def become_text(element: Element, text: str, tag: str = "span") -> None:
    element.clear(keep_tail=True)
    element.tag, element.text = tag, text


def remove_unseen(tree: Element) -> None:
    """Struck and hidden text is no source. A box that holds most of the page is hidden only until a script has run."""
    struck = list(tree.iter("del", "s", "strike"))
    hidden = tree.xpath("//body//*[@hidden and @hidden != 'until-found'] | //template")
    for element in tree.xpath("//body//*[contains(@class, 'str') or contains(@class, 'through')]"):
        if _STRUCK_CLASSES.intersection(element.get("class").split()):
            struck.append(element)
    for element in tree.xpath("//body//*[@style]"):
        style = element.get("style").lower()
        if re.search(_STRUCK, style):
            struck.append(element)
        elif re.search(_HIDDEN, style) or (re.search(_TOO_SMALL, style) and len(element) == 0):
            hidden.append(element)
    styles = " ".join(tree.xpath("//style[not(contains(@media, 'print'))]/text()"))
    struck += _styled(tree, styles, _STRUCK)
    hiding = _styled(tree, styles, _HIDDEN)
    showing = _styled(tree, styles, _SHOWN, set(" ".join(each.get("class", "") for each in hiding).split()))
    for element, weight in hiding.items():
        if weight > showing.get(element, ()) and not re.search(_SHOWN, element.get("style", "").lower()):
            hidden.append(element)
    for element in list(tree.iter("script", "style", "noscript", etree.Comment)):
        remove(element)
    in_paragraphs = _prose(tree) if hidden else 0
    for element in struck + [each for each in hidden if _prose(each) <= 0.6 * in_paragraphs]:
        remove(element)


def _prose(element: Element) -> int:
    return sum(len(paragraph.text_content()) for paragraph in element.iterdescendants("p"))


def _styled(tree: Element, styles: str, declaration: str, about: set[str] | None = None) -> dict[Element, Weight]:
    """The elements to which the page's own style sheet always gives that declaration, each with the weight of its
    strongest rule. With `about`, only rules that name one of those classes are tried, as each takes time."""
    if about == set() or not re.search(declaration, styles):
        return {}
    always = re.sub(r"(?s)/\*.*?\*/|@[^{};]*\{(?:[^{}]*\{[^{}]*\})*[^{}]*\}", "", styles)
    names = set(" ".join(tree.xpath("//@class") + tree.xpath("//@id")).split())
    found: dict[Element, Weight] = {}
    for place, rule in enumerate(always.split("}")):
        selectors, _, declarations = rule.partition("{")
        if not (given := re.search(rf"(?:{declaration})([^;]*!important)?", declarations)):
            continue
        for selector in selectors.split(","):
            named = set(re.findall(r"[.#]([\w-]+)", selector))
            if ":" not in selector and named <= names and (about is None or named & about):
                with suppress(SelectorError):
                    weight = bool(given[1]), parse(selector)[0].specificity(), place
                    for element in tree.xpath(HTMLTranslator().css_to_xpath(selector)):
                        found[element] = max(weight, found.get(element, weight))
    return found


def keep_apart(tree: Element) -> None:
    """10⁶ is not 106, and 450 with a footnote's mark is not 4503."""
    for element in list(tree.iterdescendants("sup", "sub")):
        text = element.text_content()
        is_a_mark = element.xpath(".//a[contains(@href, '#')] | ancestor::a[contains(@href, '#')]")
        if element.tag == "sub":
            become_text(element, lowered(text))
        else:
            become_text(element, "" if is_a_mark or re.fullmatch(r"\s*\[.*\]\s*", text) else raised(text))


def text_of(element: Element) -> str:
    """On one line, with a space wherever a block ends."""
    for block in element.iterdescendants(*BLOCKS):
        block.text, block.tail = f" {block.text or ''}", f" {block.tail or ''}"
    return one_line(element.text_content())


def table_text(table: Element) -> str:
    """The table in Markdown, with its caption. A table inside a cell is written in that cell, row by row."""
    for inner in reversed(table.xpath(".//table")):
        become_text(inner, " (" + "; ".join(", ".join(filter(None, row)) for row in _grid(inner)) + ") ")
    rows = _rows(table)
    headed = [row.getparent().tag == "thead" or not row.xpath("td[normalize-space()]") for row in rows]
    header_rows = headed.index(False) if False in headed else 0
    return "\n".join([*map(text_of, table.xpath("caption")), as_markdown(_grid(table), header_rows)])


def _rows(table: Element) -> list[Element]:
    return list(table.xpath("tr | thead/tr | tbody/tr") + table.xpath("tfoot/tr"))


def _grid(table: Element) -> list[list[str]]:
    grid = []
    hanging: dict[int, tuple[str, int]] = {}  # by column: a cell from above, and the last row that it covers
    for number, row in enumerate(_rows(table)):
        cells = {column: text for column, (text, last) in hanging.items() if last >= number}
        column = 0
        for cell in row.xpath("td | th"):
            while column in cells:
                column += 1
            text = text_of(cell)
            for covered in range(column, min(column + _span(cell, "colspan"), MAX_COLUMNS)):
                cells[covered] = text
                hanging[covered] = text, number + _span(cell, "rowspan") - 1
        grid.append([cells.get(column, "") for column in range(max(cells, default=-1) + 1)])
    return grid


def _span(cell: Element, name: str) -> int:
    digits = re.match(r"\s*(\d{1,5})", cell.get(name, ""))
    return max(1, int(digits[1])) if digits else 1
