"""What a person has typed or ticked on a PDF page. It is not among the page's own words."""

import ctypes
from collections.abc import Iterator
from typing import Any

import pypdfium2.raw as pdfium

from editor_agent.language import one_line
from editor_agent.sources.readers.pdf_unseen import Box

_TICKED = (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON)
_TYPED = (pdfium.FPDF_FORMFIELD_TEXTFIELD, pdfium.FPDF_FORMFIELD_COMBOBOX, pdfium.FPDF_FORMFIELD_LISTBOX)
_NOT_SHOWN = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW


def entries(page: Any) -> Iterator[tuple[str, Box]]:
    """Of a page whose document's forms have been set up."""
    for number in range(pdfium.FPDFPage_GetAnnotCount(page) if page.formenv else 0):
        field, box = pdfium.FPDFPage_GetAnnot(page, number), pdfium.FS_RECTF()
        is_shown = pdfium.FPDFAnnot_GetRect(field, box) and not pdfium.FPDFAnnot_GetFlags(field) & _NOT_SHOWN
        if is_shown and (text := _value(page.formenv, field)):
            yield text, (box.left, box.bottom, box.right, box.top)
        pdfium.FPDFPage_CloseAnnot(field)


def _value(form: Any, field: Any) -> str:
    kind = pdfium.FPDFAnnot_GetFormFieldType(form, field)
    if kind in _TICKED:
        return "☑" if pdfium.FPDFAnnot_IsChecked(form, field) else "☐"
    if kind not in _TYPED or pdfium.FPDFAnnot_GetFormFieldFlags(form, field) & pdfium.FPDF_FORMFLAG_TEXT_PASSWORD:
        return ""
    size = pdfium.FPDFAnnot_GetFormFieldValue(form, field, None, 0)
    letters = (ctypes.c_ushort * (size // 2))()
    pdfium.FPDFAnnot_GetFormFieldValue(form, field, letters, size)
    return one_line(bytes(letters)[:-2].decode("utf-16-le", "replace"))
