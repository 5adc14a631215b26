"""Small files of each kind that a user may bring."""

import io

import docx
import docx.document
import openpyxl
from PIL import Image
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfgen.canvas import Canvas

ENGLISH = [
    "The harbour of Eastmere handled 12,000 ships in 2025, and its new crane lifts 80 tonnes at a time.",
    "The harbour board paid for the crane from mooring fees, which rose for the first time in a decade.",
    "Critics of the harbour say that dredging has harmed the oyster beds along the northern shore.",
]
CHINESE = [
    "东湖港去年共接待船舶一万二千艘，新建的起重机一次可以吊起八十吨货物。",
    "港务局用停泊费支付了起重机的费用，这是该项收费十年来第一次上调。",
    "批评者认为，航道疏浚工程已经损害了北岸一带的牡蛎养殖场。",
]


def html(title, paragraphs, charset="utf-8", head=""):
    body = "".join(f"<p>{text}</p>" for text in paragraphs)
    return (
        f'<html><head><meta charset="{charset}"><title>{title}</title>{head}</head>'
        f'<body><nav><a href="/">Home</a></nav><article>{body}</article></body></html>'
    ).encode(charset)


def markdown(title, paragraphs):
    return "\n\n".join([f"# {title}", *paragraphs]).encode()


def word(title, paragraphs):
    document = docx.Document()
    document.core_properties.title = "private name.docx"
    document.add_heading(title, 0)
    for text in paragraphs:
        document.add_paragraph(text)
    return saved(document)


def saved(document):
    """A Word file is saved without the hundred table styles that it does not use, which are slow to read."""
    if isinstance(document, docx.document.Document):
        used, styles = document.element.xpath("//w:tblStyle/@w:val"), document.styles.element
        for style in styles.xpath("w:style[@w:type='table'][not(@w:default)]"):
            if style.styleId not in used:
                styles.remove(style)
    document.save(file := io.BytesIO())
    return file.getvalue()


def pdf(title, lines):
    return printed([[(20, 800, title, 18), *((20, 770 - 14 * i, line) for i, line in enumerate(lines))]])


def printed(pages, **options):
    """Each page is a list of (x, y, text, size, font), of which the last two may be left out, or None for a scan."""
    registerFont(UnicodeCIDFont("STSong-Light"))
    canvas = Canvas(file := io.BytesIO(), **options)
    canvas.setTitle("private name.docx")
    for page in pages:
        if page is None:
            canvas.drawInlineImage(Image.new("L", (20, 20)), 0, 0, 595, 842)
        for x, y, text, *look in page or []:
            font = look[1] if look[1:] else "Helvetica" if max(text) < "\u3000" else "STSong-Light"
            canvas.setFont(font, look[0] if look else 10)
            canvas.drawString(x, y, text)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return saved(book)
