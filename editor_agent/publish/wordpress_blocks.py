"""HTML as WordPress's own blocks, so that an editor there can work on each paragraph, and has nothing to convert."""

import html
import json
import re
from typing import Any

import lxml.html

Element = Any

_INLINE = {"a", "em", "strong", "s", "sup", "span", "code", "br", "img"}
_INSIDE = {
    "ul": _INLINE | {"li", "ul", "ol"},
    "ol": _INLINE | {"li", "ul", "ol"},
    "figure": _INLINE | {"figcaption"},
    "blockquote": _INLINE | {"p"},
    "table": _INLINE | {"thead", "tbody", "tr", "th", "td"},
}


def as_blocks(markup: str, key: str) -> str:
    """In one group, whose id is `key`."""
    tree = lxml.html.fragment_fromstring(markup, create_parent=True)
    is_all_in_elements = not "".join(tree.xpath("text()")).strip()
    blocks = map(_block, tree.iterchildren("*")) if is_all_in_elements else [_named("html", markup)]
    inner = "\n\n".join(blocks)
    return _named("group", f'<div id="{key}" class="wp-block-group">{inner}</div>')


def _block(element: Element) -> str:
    """The editor calls a block invalid unless it is marked up just as the editor would do it. What has no block of
    its own stays HTML."""
    if element.tag == "section" and [child.tag for child in element] == ["table"]:
        element = element[0]
    inside = {each.tag for each in element.iterdescendants()}
    if not inside <= _INSIDE.get(element.tag, _INLINE) or not set(element.attrib) <= {"class", "start"}:
        return _named("html", _markup(element))
    settings: dict[str, object] = {"className": element.get("class")}
    match element.tag:
        case "p" if [child.tag for child in element] == ["img"] and not element.text_content().strip():
            return _named("image", f'<figure class="wp-block-image">{_markup(element[0])}</figure>')
        case "figure" if [child.tag for child in element] == ["img", "figcaption"]:
            return _captioned(element)
        case "p":
            return _named("paragraph", _markup(element), settings)
        case "h1" | "h2" | "h3" | "h4" | "h5" | "h6":
            return _named("heading", _markup(element), settings | {"level": int(element.tag[1])})
        case "ul" | "ol":
            numbers = {"ordered": element.tag == "ol", "start": int(element.get("start", 0))}
            return _named("list", _markup(element), settings | numbers)
        case "blockquote" if not element.attrib:
            element.set("class", "wp-block-quote")
            return _named("quote", _markup(element))
        case "table" if not element.attrib:
            return _named("table", f'<figure class="wp-block-table">{_markup(_aligned(element))}</figure>')
        case "pre":
            code = html.escape(element.text_content().removesuffix("\n"), quote=False)
            return _named("code", f'<pre class="wp-block-code"><code>{code}</code></pre>')
    return _named("html", _markup(element))


def _captioned(figure: Element) -> str:
    image, caption = figure
    width = 0
    if sized := re.fullmatch(r"width:(\d+)px", image.attrib.pop("style", "")):
        width = int(sized[1])
        image.set("width", sized[1])
    figure.set("class", "wp-block-image aligncenter is-resized" if width else "wp-block-image")
    caption.set("class", "wp-element-caption")
    return _named("image", _markup(figure), {"width": width, "align": width and "center"})


def _aligned(table: Element) -> Element:
    for cell in table.iter("th", "td"):
        if side := cell.attrib.pop("style", "").removeprefix("text-align:"):
            cell.attrib.update({"class": f"has-text-align-{side}", "data-align": side})
    return table


def _markup(element: Element) -> str:
    return str(lxml.html.tostring(element, encoding="unicode", with_tail=False))


def _named(block: str, markup: str, settings: dict[str, object] | None = None) -> str:
    given = {name: value for name, value in (settings or {}).items() if value}
    opening = f"{block} {json.dumps(given, separators=(',', ':'))}" if given else block
    return f"<!-- wp:{opening} -->\n{markup}\n<!-- /wp:{block} -->"
