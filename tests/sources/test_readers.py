"""Each kind of file is read as a person sees it."""

import zipfile
from datetime import date
from io import BytesIO

import docx
import openpyxl
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas

from editor_agent.article import Source
from editor_agent.sources.readers import Unreadable, extract
from editor_agent.sources.splitter import cut
from tests.sources.specimens import CHINESE, ENGLISH, html, printed, saved


def passages(data, suffix):
    page = extract(data, suffix)
    return cut(Source("A"), page.text, page.paged)


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def word_file(*paragraphs):
    document = docx.Document()
    for inside in paragraphs:
        namespaces = nsdecls("w", "m") + ' xmlns:v="urn:schemas-microsoft-com:vml"'
        document.element.body.sectPr.addprevious(parse_xml(f"<w:p {namespaces}>{inside}</w:p>"))
    return saved(document)


def word_table(rows, caption="", merges=()):
    document = docx.Document()
    document.add_paragraph(caption)
    table = document.add_table(0, len(rows[0]))
    for row in rows:
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.text = text
    for first, last in merges:
        table.cell(*first).merge(table.cell(*last))
    return saved(document)


def printed_line(*pieces):
    """A piece is a text, or a text with its rise, size and font."""
    x, line = 20, []
    for text, rise, size, font in ((each, 0, 10, "Helvetica") if isinstance(each, str) else each for each in pieces):
        line.append((x, 700 + rise, text, size, font))
        x += stringWidth(text, font, size)
    return printed([line])


UP = '<w:vertAlign w:val="superscript"/>'
SMALL = (4, 6, "Helvetica")
RAISED = {
    ".docx": word_file(run("It has 10") + run("6", UP) + run(" cells and costs 450") + run("3", UP) + run(" in all.")),
    ".html": html("A", ["It has 10<sup>6</sup> cells and costs 450<sup>3</sup> in all.", *ENGLISH]),
    ".md": b"It has 10<sup>6</sup> cells and costs 450<sup>3</sup> in all.",
    ".pdf": printed_line(
        "It has 10", ("6", 4, 6, "Helvetica"), " cells and costs 450", ("3", 4, 6, "Helvetica"), " in all."
    ),
}


@pytest.mark.parametrize("suffix", RAISED)
def test_raised_digits_are_kept_apart(suffix):
    assert "It has 10⁶ cells and costs 450³ in all." in extract(RAISED[suffix], suffix).text


@pytest.mark.parametrize(
    ("suffix", "data"),
    [
        (".docx", word_file(run("The fee is $") + run("20", "<w:strike/>") + run("15 a day."))),
        (".docx", word_file(run("The fee is $") + run("20", "<w:vanish/>") + run("15 a day."))),
        (".docx", word_file(run("The fee is $") + "<w:del><w:r><w:delText>20</w:delText></w:r></w:del>"
                            + f"<w:ins>{run('15 a day.')}</w:ins>")),
        (".md", b"The fee is $~~20~~15 a day."),
        (".md", b"The fee is $15 a day.\n\n<!-- we would take\n\n$20 -->"),
        (".html", html("A", ["The fee is $<del>20</del>15 a day.", *ENGLISH[1:]])),
        (".html", html("A", ["The fee is $<span hidden>20</span>15 a day.", *ENGLISH[1:]])),
        (".html", html("A", ['The fee is $<i style="text-decoration: line-through">20</i>15 a day.', *ENGLISH[1:]])),
        (".html", html("A", ['The fee is $<i class="was">20</i>15 a day.', *ENGLISH[1:]],
                       head="<style>.was { text-decoration: line-through }</style>")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)  # fmt: skip
def test_struck_and_hidden_text_is_no_source(suffix, data):
    text = extract(data, suffix).text
    assert "The fee is $15 a day." in text and "20" not in text


def test_the_symbol_font_is_read():
    symbol = '<w:r><w:sym w:font="Symbol" w:char="F06D"/></w:r>', run("m", '<w:rFonts w:ascii="Symbol"/>')
    texts = [extract(word_file(run("Take 5 ") + mu + run("g daily.")), ".docx").text for mu in symbol]
    texts.append(extract(printed_line("Take 5 ", ("µ", 0, 10, "Symbol"), "g daily."), ".pdf").text)
    assert {text.strip().replace("μ", "µ") for text in texts} == {"Take 5 µg daily."}


@pytest.mark.parametrize(
    ("inside", "seen"),
    [
        (f"<w:r><w:pict><v:shape><v:textbox><w:txbxContent><w:p>{run('Boxed 41')}</w:p></w:txbxContent></v:textbox>"
         "</v:shape></w:pict></w:r>", "Boxed 41"),
        (f"<w:sdt><w:sdtContent>{run('Signed 42')}</w:sdtContent></w:sdt>", "Signed 42"),
        ('<w:r><w:fldChar w:fldCharType="begin"><w:ffData><w:ddList><w:result w:val="1"/><w:listEntry w:val="No"/>'
         '<w:listEntry w:val="Yes"/></w:ddList></w:ffData></w:fldChar></w:r>'
         '<w:r><w:fldChar w:fldCharType="end"/></w:r>', "Yes"),
        ("<m:oMath><m:f><m:num><m:r><m:t>1</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den></m:f></m:oMath>",
         "(1)/(2)"),
    ],
    ids=["text box", "content control", "form field", "equation"],
)  # fmt: skip
def test_what_stands_outside_word_s_plain_text_is_read(inside, seen):
    assert extract(word_file(inside), ".docx").text == seen


def test_a_word_footnote_stays_with_its_sentence():
    file = BytesIO(word_file(run("It cost 450") + '<w:r><w:footnoteReference w:id="3"/></w:r>' + run(" in all.")))
    note = f'<w:footnote w:id="3"><w:p>{run("Before tax.")}</w:p></w:footnote>'
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr("word/footnotes.xml", f"<w:footnotes {nsdecls('w')}>{note}</w:footnotes>")
    assert extract(file.getvalue(), ".docx").text == "It cost 450 (Note: Before tax.) in all."


def test_a_table_inside_a_table_is_read():
    document = docx.Document()
    outer = document.add_table(2, 2)
    outer.cell(0, 0).text, outer.cell(1, 0).text = "Port", "Eastmere"
    outer.cell(1, 1).add_table(1, 1).cell(0, 0).text = "80 cranes"
    assert "80 cranes" in extract(saved(document), ".docx").text


HEAD = [["Port", "Imports", "", "Exports", ""], ["", "2024", "2025", "2024", "2025"]]
ROWS = [[f"Port {chr(65 + i % 26)}{chr(97 + i // 26)}", "", str(300 + i), str(400 + i), ""] for i in range(45)]
CAPTION = "Table 1: Cargo, in thousand tonnes"


def html_table():
    head = '<tr><th rowspan="2">Port<th colspan="2">Imports<th colspan="2">Exports<tr><th>2024<th>2025<th>2024<th>2025'
    body = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in ROWS)
    table = f"<table><caption>{CAPTION}</caption>{head}{body}</table></article>"
    return html("A", ENGLISH).replace(b"</article>", table.encode())


def workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def printed_table(rows):
    cells = [(20 + 100 * j, 780 - 14 * i, cell) for i, row in enumerate(rows) for j, cell in enumerate(row) if cell]
    return [(20, 800, CAPTION), *cells]


TABLES = {
    ".docx": lambda: word_table(HEAD + ROWS, CAPTION, [((0, 1), (0, 2)), ((0, 3), (0, 4))]),
    ".html": html_table,
    ".xlsx": lambda: saved(workbook([[CAPTION], *HEAD, *ROWS])),
    ".csv": lambda: "\r\n".join(map(";".join, [[CAPTION], *HEAD, *ROWS])).encode(),
    ".pdf": lambda: printed([printed_table(HEAD + ROWS)]),
}


@pytest.mark.parametrize("suffix", TABLES)
def test_every_passage_of_a_table_has_its_unit_and_each_figure_its_whole_heading(suffix):
    parts = [passage.text for passage in passages(TABLES[suffix](), suffix) if "|" in passage.text]
    heading = "| Port | Imports 2024 | Imports 2025 | Exports 2024 | Exports 2025 |"
    assert len(parts) > 1 and all(CAPTION in text and heading in text for text in parts)
    assert all(f"| {' | '.join(row)} |" in "".join(parts) for row in ROWS)


def test_a_heading_over_groups_of_columns_does_not_displace_the_columns_own():
    page = extract(b"Details,,Values,\nPort,Land,Ships,Fee\nAyr,UK,1200,12.5\n", ".csv")
    assert page.text.startswith("| Details Port | Land | Values Ships | Values Fee |")


def test_a_printed_row_that_does_not_line_up_gives_no_figure():
    rows = [["Port", "2024", "2025"], ["Ayr", "11", "12"], ["Bude", "21", "22"], ["Cork", "31", "32"], ["Deal", "", ""]]
    page = extract(printed([[*printed_table(rows), (170, 724, "77")]]), ".pdf")
    assert "| Cork | 31 | 32 |" in page.text and "77" not in page.text
    assert "do not line up" in page.gaps[0]


def test_a_merged_word_cell_is_read_in_each_row_that_it_covers():
    table = word_table([["Year", "Ships"], ["2025", "70 in"], ["", "80 out"]], merges=[((1, 0), (2, 0))])
    assert extract(table, ".docx").text.endswith("| 2025 | 70 in |\n| 2025 | 80 out |")


def test_a_sentence_runs_over_a_page_number_a_running_head_and_a_broken_word():
    texts = [
        [ENGLISH[0], "The board was told by its own engineers and by two outside firms that the new bridge would cost"],
        [
            "millions, and that work on it would go on for as long as it took to end the first recon-",
            "struction.",
        ],
        ENGLISH[1:],
    ]
    pages = [
        [(20, 820, "Annual report"), *((20, 760 - 14 * i, line) for i, line in enumerate(lines)), (290, 30, str(n))]
        for n, lines in enumerate(texts, 7)
    ]
    found = passages(printed(pages), ".pdf")
    assert "would cost millions, and" in found[0].text and "first reconstruction." in found[0].text
    assert [passage.source.page for passage in found] == ["1–2", "3"]
    assert not any("Annual report" in passage.text for passage in found)


def test_a_pdf_is_read_if_it_opens_without_a_password():
    page = [[(20, 700, ENGLISH[0])]]
    assert ENGLISH[0] in extract(printed(page, encrypt=StandardEncryption("", "owner", canCopy=0)), ".pdf").text
    with pytest.raises(Unreadable, match="needs a password"):
        extract(printed(page, encrypt="secret"), ".pdf")


def test_scanned_pages_are_named():
    page = extract(printed([None, [(20, 700, ENGLISH[0])], None, None, None]), ".pdf")
    assert ENGLISH[0] in page.text and page.gaps[0].endswith("pages 1, 3–5")


def test_a_workbook_is_read_as_displayed_without_what_is_hidden():
    book = workbook([["Port", "Share", "Opened", "Margin"], ["Ayr", 0.256, date(2025, 3, 4), 71], ["Bude", 0.5]])
    book.active["B2"].number_format = "0.0%"
    book.active.row_dimensions[3].hidden = book.active.column_dimensions["D"].hidden = True
    book.create_sheet("Salaries").append(["Ann", 90])
    book["Salaries"].sheet_state = "hidden"
    lines = extract(saved(book), ".xlsx").text.splitlines()
    assert lines == ["## Sheet", "| Port | Share | Opened |", "| --- | --- | --- |", "| Ayr | 25.6% | 2025-03-04 |"]


def test_slides_are_read_with_their_numbers_and_without_notes_or_hidden_ones():
    deck = pptx.Presentation()
    for text in ENGLISH:
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = "Port", text
        slide.notes_slide.notes_text_frame.text = "Do not mention the fine."
    deck.slides[1].element.set("show", "0")
    found = [(passage.source.page, passage.text) for passage in passages(saved(deck), ".pptx")]
    assert found == [("1", f"## Port\n{ENGLISH[0]}"), ("3", f"## Port\n{ENGLISH[2]}")]


@pytest.mark.parametrize("charset", ["utf-8", "gb2312"])
def test_a_stray_byte_does_not_overrule_a_declared_charset(charset):
    data = html("港", CHINESE, charset).replace(b"</article>", b"\xff </article>")
    assert CHINESE[0] in extract(data, ".html").text


@pytest.mark.parametrize("suffix", [".txt", ".md", ".csv"])
def test_a_file_with_a_stray_byte_is_named_and_not_read(suffix):
    data = "\n".join(CHINESE).encode()
    with pytest.raises(Unreadable, match="encoding"):
        extract(data[:60] + b"\xff" + data[60:], suffix)


def test_the_work_of_reading_a_page_of_many_short_lines_grows_with_its_size():
    lines = "".join(f"<b>Day {number}</b> <i>the</i> harbour handled {number} ships.<br>" for number in range(30_000))
    assert "handled 29999 ships" in extract(html("Log", [lines]), ".html").text  # within the reader's deadline


def toll(draw):
    """`draw` is given the canvas, and the box of the old price."""
    canvas = Canvas(file := BytesIO())
    canvas.setFont("Helvetica", 12)
    left, width = 50 + stringWidth("The toll is ", "Helvetica", 12), stringWidth("$12", "Helvetica", 12)
    canvas.drawString(50, 700, "The toll is ")
    canvas.drawString(left + width, 700, " $15 a car.")
    draw(canvas, left, width, lambda: canvas.drawString(left, 700, "$12"))
    canvas.save()
    return extract(file.getvalue(), ".pdf").text.strip()


def box(canvas, colour, *place):
    canvas.setFillColor(colour)
    canvas.rect(*place, stroke=0, fill=1)


@pytest.mark.parametrize(
    ("draw", "is_seen"),
    [
        (lambda c, x, w, price: (price(), c.line(x, 704, x + w, 704)), False),
        (lambda c, x, w, price: (price(), box(c, "red", x, 703.5, w, 0.7)), False),
        (lambda c, x, w, price: (c.setFillColor("white"), price()), False),
        (lambda c, x, w, price: (box(c, "navy", x - 1, 696, w + 2, 16), price()), False),
        (lambda c, x, w, price: (price(), box(c, "white", x - 1, 696, w + 2, 16)), False),
        (
            lambda c, x, w, price: (c.beginForm("f"), price(), c.line(x, 704, x + w, 704), c.endForm(), c.doForm("f")),
            False,
        ),
        (lambda c, x, w, price: (price(), c.line(x, 698.5, x + w, 698.5)), True),
        (lambda c, x, w, price: (price(), c.line(10, 704, 580, 704)), True),
        (lambda c, x, w, price: (box(c, "navy", x - 1, 696, w + 2, 16), c.setFillColor("white"), price()), True),
    ],
)
def test_a_pdf_s_struck_or_invisible_text_is_left_out_but_not_what_is_underlined_or_white_on_dark(draw, is_seen):
    text = toll(draw)
    assert ("$12" in text) == is_seen and "The toll is" in text and "$15 a car." in text


@pytest.mark.parametrize("text", ["The fee is €15.", "It’s £5 – cheap", "“Café” prices in Zürich"])
def test_short_windows_text_is_read_right(text):
    assert extract(text.encode("cp1252"), ".txt").text == text


def test_a_long_text_with_no_break_is_cut_whole():
    text = "".join(CHINESE) * 6500
    found = passages(text.encode(), ".txt")
    assert "".join(passage.text for passage in found).replace("\n", "") == text
    assert max(len(passage.text) for passage in found) < 400


def test_a_short_chinese_story_is_read_apart_from_its_headline():
    story = "本报讯北京市昨天向河北地震灾区发出慰问电，并连夜筹集棉衣、棉被一万件和帐篷、药品等救灾物资。"
    page = (
        f"<meta charset=utf-8><main><article><header><h1>北京援助灾区</h1></header><p>{story * 2}</p></article></main>"
    )
    assert story * 2 in extract(f"<html>{page}</html>".encode(), ".html").text.splitlines()


def test_a_price_that_is_typed_over_a_patch_takes_the_old_one_s_place():
    canvas = Canvas(file := BytesIO())
    for row, (dish, price) in enumerate([("Soup", "6.00"), ("Pie", "14.00"), ("Steak", "24.00")]):
        canvas.drawString(40, 700 - 20 * row, dish)
        canvas.drawString(200, 700 - 20 * row, price)
    box(canvas, "white", 195, 676, 45, 16)
    canvas.setFillColor("black")
    canvas.drawString(200, 680, "16.50")
    canvas.save()
    assert "| Pie | 16.50 |\n| Steak" in extract(file.getvalue(), ".pdf").text


def test_what_is_typed_and_ticked_in_a_form_is_read_beside_its_label():
    canvas = Canvas(file := BytesIO())
    canvas.drawString(40, 700, "Monthly rent")
    canvas.acroForm.textfield(name="rent", value="2,400", x=200, y=693, width=150, height=22)
    for height, label, is_ticked in [(650, "Subletting allowed", False), (620, "Parking included", True)]:
        canvas.drawString(60, height, label)
        canvas.acroForm.checkbox(name=label, checked=is_ticked, x=40, y=height - 2, size=14)
    canvas.save()
    text = extract(file.getvalue(), ".pdf").text
    assert all(line in text for line in ["Monthly rent 2,400", "☐ Subletting allowed", "☑ Parking included"])


@pytest.mark.parametrize(
    ("rules", "is_seen"),
    [
        (".pane{display:none}.pane.open{display:block}", True),
        (".pane{display:none}.pane{display:block}", True),
        (".pane{display:block}.pane{display:none}", False),
        (".pane{display:none !important}.pane.open{display:block}", False),
    ],
)
def test_the_strongest_rule_of_a_style_sheet_decides_what_is_hidden(rules, is_seen):
    page = html(
        "Harbour", [*ENGLISH, '<span class="pane open">It has a warranty.</span>'], head=f"<style>{rules}</style>"
    )
    assert ("warranty" in extract(page, ".html").text) == is_seen
