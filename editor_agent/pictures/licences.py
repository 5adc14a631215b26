"""What a file's record on Wikimedia Commons allows, and the credit that it asks for."""

import re
from urllib.parse import urljoin

import lxml.html

from editor_agent.addresses import is_linkable
from editor_agent.draft import escape
from editor_agent.language import one_line
from editor_agent.render.markdown import markdown_link

_WITHOUT_DUTIES = ("pd", "cc0")
_WITH_CREDIT = re.compile(r"cc-by(?:-sa)?-(?P<version>[1-4])\.\d(?:-[a-z]+)*")
_OBSTACLES = ("Restrictions", "DeletionReason")
_LONGEST = 300  # characters; a credit is never cut short


def as_seen(html: object) -> str:
    """The records' values are HTML, with hidden parts for machines."""
    fragment = lxml.html.fragment_fromstring(one_line(str(html)), create_parent=True)
    for hidden in fragment.xpath(".//style | .//script | .//*[contains(translate(@style, ' ', ''), 'display:none')]"):
        hidden.drop_tree()
    for block in fragment.xpath(".//br | .//p | .//div | .//li | .//td | .//dd"):
        block.tail = f" {block.tail or ''}"
    return one_line(fragment.text_content())


def credit(record: dict[str, str], page: str) -> str:
    """The author, the licence and the links, in Markdown. Empty unless the file is free, and all that its licence
    asks for is known."""
    code = record.get("License", "").lower()
    with_duties = _WITH_CREDIT.fullmatch(code)
    if not (with_duties or code in _WITHOUT_DUTIES) or not is_linkable(page):
        return ""
    if record.get("NonFree", "").lower() == "true" or any(map(record.get, _OBSTACLES)):
        return ""
    author = record.get("Attribution") or record.get("Artist", "")
    licence, terms = record.get("LicenseShortName") or code.upper(), record.get("LicenseUrl", "")
    terms = urljoin("https:", terms) if terms.startswith("//") else terms
    title = record.get("ObjectName", "") if with_duties and with_duties["version"] != "4" else ""  # older ones ask
    if (with_duties and not (author and is_linkable(terms))) or len(author + title) > _LONGEST:
        return ""
    parts = [
        title and f"“{escape(title)}”",
        escape(author),
        markdown_link(licence, terms) if is_linkable(terms) else escape(licence),
        markdown_link("Wikimedia Commons", page),
    ]
    return ", ".join(filter(None, parts))
