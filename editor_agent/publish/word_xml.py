"""What the parts of the Word export share."""

from typing import Any

from docx.oxml import OxmlElement
from docx.oxml.ns import qn

Element = Any  # of Word's XML

CODE_FONT = "Consolas"


def element(tag: str, **attributes: object) -> Element:
    return OxmlElement(tag, {qn(f"w:{name}"): str(value) for name, value in attributes.items()})
