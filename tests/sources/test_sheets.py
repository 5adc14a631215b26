"""Sheets and slides give the figures that a person sees, or say that they cannot."""

import random
import re
import tracemalloc
import zipfile
from datetime import date
from io import BytesIO

import openpyxl
import pptx
import pytest
import xlsxwriter
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Inches

from editor_agent.sources.readers import extract
from editor_agent.sources.readers.number_formats import displayed
from tests.sources.specimens import printed, saved


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (1234.5, '"$"#,##0', "$1,235"),
        (-1234, "#,##0;(#,##0)", "(1,234)"),
        (2_500_000, '0.0,," m"', "2.5 m"),
        (12, "[$€-407] 0.00", "€ 12.00"),
        (5, ";;;", ""),
        (640_000, '[>999999]#,,"M";[>999]#,"K";General', "640K"),
        (3_400_000, '[>999999]#,,"M";[>999]#,"K";General', "3M"),
        (-64, '[>999999]#,,"M";[>999]#,"K";General', "-64"),
        (123_456, '0\\.0,"万"', "12.3万"),
        (4_000, '0!.0,"万"', "0.4万"),
        (1_234_567_890, '0"."00,,"亿"', "12.35亿"),
        (0.5, "#.##", "0.5"),
        (1.75, "# ?/?", "1.75"),
        (1.5, '# ?/8 "in"', "1.5 in"),
        (12_300, "0.00E+00", "12300"),
        (-0.052, "0.0%;[Red]0.0%", "-5.2%"),
        (0, '#,##0;-#,##0;"–"', "–"),
        (7, '0 "a;b"', "7 a;b"),
        (-9, '_($* #,##0_);_($* (#,##0);_($* "-"??_)', "$(9)"),
        (0, '_($* #,##0_);_($* (#,##0);_($* "-"??_)', "$-"),
        (-320, '#,##0;"▲"#,##0', "▲320"),
        (-31, "0;0", "31"),
        (42, "00000", "00042"),
    ],
)
def test_a_number_is_read_in_its_format(value, code, shown):
    assert displayed(value, code) == shown


def test_a_scaled_number_is_never_further_from_its_value_than_its_rounding():
    dice = random.Random(3)
    for _ in range(300):
        value, decimals, commas = (
            dice.uniform(-1, 1) * 10 ** dice.randint(0, 11),
            dice.randint(0, 3),
            dice.randint(0, 3),
        )
        code = dice.choice(["#,##0", "0", '"$"#,##0']) + "." * bool(decimals) + "0" * decimals + "," * commas
        shown = float(re.sub("[$,]", "", displayed(value, code)))
        assert abs(shown - value / 1000**commas) <= 0.5001 * 10**-decimals, (value, code)


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return saved(book)


def rewritten(data, part, change):
    with zipfile.ZipFile(BytesIO(data)) as old, zipfile.ZipFile(file := BytesIO(), "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name).decode()) if re.search(part, name) else old.read(name))
    return file.getvalue()


def table_rows(page):
    return [line for line in page.text.splitlines() if line.startswith("|") and "---" not in line]


def with_stand_in_results(*rows):
    with xlsxwriter.Workbook(file := BytesIO()) as book:
        sheet = book.add_worksheet("Sheet")
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    return file.getvalue()


@pytest.mark.parametrize("make", [workbook, with_stand_in_results])
def test_a_formula_with_no_saved_result_is_named(make):
    page = extract(make(["Port", "Ships"], ["Ayr", 4], ["Total", "=SUM(B2:B2)"]), ".xlsx")
    assert (
        table_rows(page)[-1] == "| Total | (not read) |" and "“Sheet” has formulas with no saved result" in page.gaps[0]
    )


def test_a_formula_s_saved_result_is_read():
    data = workbook(["Port", "Ships"], ["Ayr", 4], ["Total", "=SUM(B2:B2)"])
    page = extract(rewritten(data, "sheet1", lambda xml: re.sub("<v ?/>|<v></v>", "<v>4</v>", xml)), ".xlsx")
    assert (table_rows(page)[-1], page.gaps) == ("| Total | 4 |", [])


def read_as(suffix, *rows):
    text = "\n".join(",".join("" if cell is None else str(cell) for cell in row) for row in rows)
    return table_rows(extract(workbook(*rows) if suffix == ".xlsx" else text.encode(), suffix))


@pytest.mark.parametrize("suffix", [".xlsx", ".csv"])
def test_tables_side_by_side_are_two_and_a_spacer_column_parts_none(suffix):
    two = read_as(
        suffix, ["Port", "Ships", None, "Year", "Fees"], ["Ayr", 4, None, 2024, 7], ["Bude", 5, None, 2025, 8]
    )
    assert two == ["| Port | Ships |", "| Ayr | 4 |", "| Bude | 5 |", "| Year | Fees |", "| 2024 | 7 |", "| 2025 | 8 |"]
    one = read_as(suffix, ["Port", "Ships", None, "Fees"], ["Ayr", 4, None, 7], ["Bude", 5, None, 8])
    assert one == ["| Port | Ships | Fees |", "| Ayr | 4 | 7 |", "| Bude | 5 | 8 |"]


@pytest.mark.parametrize("suffix", [".xlsx", ".csv"])
def test_a_total_with_no_label_is_not_the_row_above_s(suffix):
    rows = read_as(suffix, ["Port", "Ships"], ["Faro", 42], ["Porto", None], [None, 42])
    assert rows[-2:] == ["| Porto |  |", "|  | 42 |"]


def test_whole_columns_that_are_merged_take_little_memory():
    merges = "".join(f'<mergeCell ref="{column}1:{column}1048576"/>' for column in "DEFGH")
    data = workbook(["Port", "Ships"], ["Ayr", 4])
    data = rewritten(
        data, "sheet1", lambda xml: xml.replace("</sheetData>", f"</sheetData><mergeCells>{merges}</mergeCells>")
    )
    tracemalloc.start()
    page, (_, peak) = extract(data, ".xlsx"), tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert table_rows(page) == ["| Port | Ships |", "| Ayr | 4 |"] and peak < 20_000_000


def deck(data, kind=XL_CHART_TYPE.COLUMN_CLUSTERED):
    slides = pptx.Presentation()
    slide = slides.slides.add_slide(slides.slide_layouts[5])
    slide.shapes.title.text = "Traffic"
    slide.shapes.add_chart(kind, 0, 0, 10**6, 10**6, data)
    return saved(slides)


def ships(labels, values=(4, 5, 6)):
    data = CategoryChartData()
    data.categories = labels
    data.add_series("Ships", values)
    return data


def test_a_chart_s_dates_are_dates():
    page = extract(deck(ships([date(2024, month, 1) for month in (1, 2, 3)])), ".pptx")
    assert table_rows(page)[1:] == ["| 2024-01-01 | 4 |", "| 2024-02-01 | 5 |", "| 2024-03-01 | 6 |"]


def test_a_chart_s_half_years_keep_their_years():
    data = ships([], (4, 5, 6, 7))
    for year in ("2024", "2025"):
        category = data.add_category(year)
        category.add_sub_category("H1"), category.add_sub_category("H2")
    rows = table_rows(extract(deck(data), ".pptx"))
    assert rows[1:] == ["| 2024 H1 | 4 |", "| 2024 H2 | 5 |", "| 2025 H1 | 6 |", "| 2025 H2 | 7 |"]


@pytest.mark.parametrize(
    ("old", "new", "last"),
    [
        ("barChart", "bar3DChart", "| Cork | 6000000 |"),
        (">6000000<", ">#N/A<", "Cork"),
        ("</c:valAx>", '<c:numFmt formatCode="0.0,," sourceLinked="0"/></c:valAx>', "| Cork | 6.0 |"),
    ],
)
def test_a_chart_is_read_in_three_dimensions_with_a_gap_or_in_millions(old, new, last):
    data = deck(ships(["Ayr", "Bude", "Cork"], (4, 5, 6_000_000)))
    page = extract(rewritten(data, r"charts/chart\d*\.xml$", lambda xml: xml.replace(old, new)), ".pptx")
    assert (page.text.strip().splitlines()[-1], page.gaps) == (last, [])


def test_a_scatter_chart_is_read():
    data = XyChartData()
    series = data.add_series("Cost")
    for point in [(1.5, 40), (2.5, 55), (4, 70)]:
        series.add_data_point(*point)
    assert table_rows(extract(deck(data, XL_CHART_TYPE.XY_SCATTER), ".pptx")) == [
        "|  | x | y |",
        "| Cost | 1.5 | 40 |",
        "| Cost | 2.5 | 55 |",
        "| Cost | 4 | 70 |",
    ]


@pytest.mark.parametrize(
    ("part", "old", "new", "named"),
    [
        (r"slides/slide1\.xml$", '2006/chart">', '2006/diagram">', "a SmartArt diagram"),
        (r"charts/chart\d*\.xml$", ">6<", ">six<", "a chart"),
    ],
)
def test_what_a_slide_has_that_cannot_be_read_is_named_and_the_rest_is_read(part, old, new, named):
    page = extract(rewritten(deck(ships(["Ayr", "Bude", "Cork"])), part, lambda xml: xml.replace(old, new)), ".pptx")
    assert (page.text, page.gaps) == ("## Traffic", [f"{named} on slide 1 was not read"])


def sheet_with(fill, **options):
    with xlsxwriter.Workbook(file := BytesIO(), options) as book:
        fill(book.add_worksheet(), book.add_format)
    return extract(file.getvalue(), ".xlsx")


def test_a_cell_s_struck_raised_and_invisible_words_are_read_as_they_look():
    def fill(sheet, look):
        sheet.write_row("A1", ["Bench", "Germs", "Note"], look({"font_color": "white", "bg_color": "navy"}))
        sheet.write_rich_string("A2", look({"font_strikeout": True}), "$210 ", "$185")
        sheet.write_rich_string("B2", "3.2 × 10", look({"font_script": 1}), "5")
        sheet.write("C2", "markup 2.47", look({"font_color": "white"}))

    assert table_rows(sheet_with(fill)) == ["| Bench | Germs | Note |", "| $185 | 3.2 × 10⁵ |  |"]


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [(43904, 31, "2024-03-15"), (-10 / 1440, "h:mm", "-0:10"), (71.46 / 86_400, "mm:ss.0", "0:01:11.5")],
)
def test_chinese_dates_and_times_below_zero_are_no_serial_numbers(value, code, shown):
    page = sheet_with(lambda sheet, look: sheet.write("A1", value, look({"num_format": code})), date_1904=True)
    assert shown in page.text.replace("|", " ").split()


def test_indented_rows_keep_their_group_and_a_text_box_is_read():
    def fill(sheet, look):
        for row, cells in enumerate([["Crop", "Tonnes"], ["Kenya", 9], ["Tea", 7], ["Uganda", 5], ["Tea", 3]]):
            sheet.write_row(row, 0, cells, look({"indent": int(cells[0] == "Tea")}))
        sheet.insert_textbox("E1", "Losses fell by 38%.")

    page = sheet_with(fill)
    assert table_rows(page)[2::2] == ["| Tea (after “Kenya”) | 7 |", "| Tea (after “Uganda”) | 3 |"]
    assert page.text.endswith("Losses fell by 38%.")


def test_a_group_after_an_empty_row_stays_under_the_table_s_headings():
    page = extract(b"Region,Men,Women\nYoung,,\nBrest,15,13\n,,\nOld,,\nBrest,5,4\n", ".csv")
    assert page.text.count("| --- |") == 2 and page.text.endswith("| Brest (after “Old”) | 5 | 4 |")


def test_a_slide_s_figures_stay_with_their_captions_and_what_is_parked_beside_it_is_left_out():
    slides = pptx.Presentation()
    shapes = slides.slides.add_slide(slides.slide_layouts[6]).shapes
    for text, left, top in [("87%", 4, 2), ("412", 0, 2), ("ships", 0, 4), ("on time", 4, 4), ("Draft: 71%", 11, 2)]:
        shapes.add_textbox(Inches(left), Inches(top), Inches(3), Inches(1)).text = text
    page = extract(saved(slides), ".pptx")
    assert table_rows(page)[-2:] == ["| 412 | 87% |", "| ships | on time |"] and "71" not in page.text


def test_a_chart_s_values_are_in_the_unit_of_their_own_axis():
    unit = '<c:dispUnits><c:builtInUnit val="millions"/></c:dispUnits></c:valAx>'
    data = deck(ships(["Ayr", "Bude", "Cork"], (4e6, 5e6, 6.5e6)))
    page = extract(rewritten(data, r"charts/chart\d*\.xml$", lambda xml: xml.replace("</c:valAx>", unit)), ".pptx")
    assert table_rows(page)[::3] == ["|  | Ships (in units of 1,000,000) |", "| Cork | 6.5 |"]


def test_a_waterfall_s_unseen_bars_are_left_out_and_a_pie_gives_the_shares_that_it_shows():
    data = ships(["Ayr", "Bude", "Cork"], (4, 1, 3))
    pie = pptx.Presentation(BytesIO(deck(data, XL_CHART_TYPE.PIE)))
    pie.slides[0].shapes[1].chart.series[0].data_labels.show_percentage = True
    assert table_rows(extract(saved(pie), ".pptx"))[:2] == ["|  | Ships (%) |", "| Ayr | 50% |"]
    data.add_series("Base", (0, 4, 5))
    waterfall = pptx.Presentation(BytesIO(deck(data, XL_CHART_TYPE.COLUMN_STACKED)))
    waterfall.slides[0].shapes[1].chart.plots[0].series[1].format.fill.background()
    assert table_rows(extract(saved(waterfall), ".pptx"))[0] == "|  | Ships |"


def test_a_pdf_s_years_stay_over_their_own_columns_though_the_figures_stand_to_their_right():
    top = [(40, 700, "Berth"), (170, 700, "Imports by sea"), (370, 700, "Exports by sea")]
    years = [(140 + 100 * place, 680, year) for place, year in enumerate(["2022", "2023"] * 2)]
    rows = [(40, 660 - 20 * row, name) for row, name in enumerate(["North", "South"])]
    rows = [
        cell for x, y, name in rows for cell in [(x, y, name), *((180 + 100 * n, y, f"{n + 1}10") for n in range(4))]
    ]
    heading = table_rows(extract(printed([top + years + rows]), ".pdf"))[0]
    assert (
        heading == "| Berth | Imports by sea 2022 | Imports by sea 2023 | Exports by sea 2022 | Exports by sea 2023 |"
    )


@pytest.mark.parametrize("title", [[], [["Staff"]]])
def test_a_table_straight_under_another_has_its_own_headings(title):
    def fill(sheet, look):
        rows = [["Lot", "Cost"], ["First", 150], *title, ["Trade", "Workers"], ["Masons", 45]]
        for row, cells in enumerate(rows):
            sheet.write_row(row, 0, cells, look({"bold": cells[0] in ("Lot", "Trade")}))

    assert sheet_with(fill).text.endswith("| Trade | Workers |\n| --- | --- |\n| Masons | 45 |")


def test_white_words_on_a_slide_are_read_only_where_something_is_behind_them():
    slides = pptx.Presentation()
    shapes = slides.slides.add_slide(slides.slide_layouts[6]).shapes
    shapes.add_shape(1, 0, 0, Inches(3), Inches(1))
    for text, top in [("On the banner", 0), ("On nothing", 4)]:
        run = shapes.add_textbox(0, Inches(top), Inches(3), Inches(1)).text_frame.paragraphs[0].add_run()
        run.text, run.font.color.rgb = text, RGBColor(255, 255, 255)
    assert extract(saved(slides), ".pptx").text == "On the banner"


def test_a_pdf_s_heading_between_two_columns_is_over_both_and_a_wrapped_label_keeps_its_figures():
    def row(y, *cells):
        return [(200 + 100 * place, y, cell) for place, cell in enumerate(cells)]

    page = [(250, 700, "2023"), (450, 700, "2024"), *row(680, "Plan", "Real", "Plan", "Real")]
    page += [(40, 660, "Schools"), *row(660, "11", "12", "13", "14")]
    page += [(40, 640, "Pensions and"), (40, 628, "benefits"), *row(634, "21", "22", "23", "24")]
    rows = table_rows(extract(printed([page]), ".pdf"))
    assert rows[::2] == [
        "|  | 2023 Plan | 2023 Real | 2024 Plan | 2024 Real |",
        "| Pensions and benefits | 21 | 22 | 23 | 24 |",
    ]


def test_a_line_about_a_table_is_not_its_heading():
    rows = [["制表日期：", "2024-07-05", None, "单位：元"], ["大区", "城市", "收入", "毛利"], ["华东", "上海", 5, 2]]
    text = extract(workbook(*rows), ".xlsx").text
    assert "制表日期： 2024-07-05 单位：元\n| 大区 | 城市 | 收入 | 毛利 |\n" in text


def test_cells_that_a_rule_may_hide_are_named_and_not_read():
    def fill(sheet, look):
        sheet.write_row(0, 0, ["Question", "Marks", "Answer"])
        sheet.write_row(1, 0, ["Seven eights", 2, 56])
        sheet.conditional_format("C2", {"type": "formula", "criteria": "=$E$1=0", "format": look({"color": "white"})})

    page = sheet_with(fill)
    assert "56" not in page.text and "| Seven eights | 2 |" in page.text and "C2" in page.gaps[0]


def test_a_sheet_s_chart_is_read_when_its_cells_are_hidden():
    with xlsxwriter.Workbook(file := BytesIO()) as book:
        shown, hidden, chart = book.add_worksheet(), book.add_worksheet("Sums"), book.add_chart({"type": "column"})
        for row, cells in enumerate([["Jan", 310, "a private note"], ["Feb", 355], ["Mar", 402]]):
            hidden.write_row(row, 0, cells)
        hidden.hide()
        chart.add_series({"name": "Orders", "categories": "=Sums!$A$1:$A$3", "values": "=Sums!$B$1:$B$3"})
        shown.insert_chart("A1", chart)
    text = extract(file.getvalue(), ".xlsx").text
    assert "| Feb | 355 |" in text and "private" not in text


def test_a_label_that_was_typed_over_a_chart_s_value_is_read():
    slides = pptx.Presentation(BytesIO(deck(ships(["Ayr", "Bude", "Cork"]))))
    slides.slides[0].shapes[1].chart.series[0].points[1].data_label.text_frame.text = "(5)"
    assert "| Bude | (5) |" in table_rows(extract(saved(slides), ".pptx"))


@pytest.mark.parametrize("is_on_top", [True, False])
def test_words_under_a_banner_are_named_and_not_read(is_on_top):
    slides = pptx.Presentation()
    shapes = slides.slides.add_slide(slides.slide_layouts[6]).shapes
    words = shapes.add_textbox(Inches(1), Inches(1), Inches(6), Inches(1))
    words.text = "Joining fee £50"
    banner = shapes.add_shape(1, 0, 0, Inches(4), Inches(3))
    banner.fill.solid()
    banner.text = "No joining fee"
    if is_on_top:
        words.element.getparent().append(words.element)
    page = extract(saved(slides), ".pptx")
    assert ("£50" in page.text, bool(page.gaps)) == (is_on_top, not is_on_top)
