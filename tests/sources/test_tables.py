"""A spreadsheet's tables are loaded whole, with their true values, and a query can do nothing but read them."""

import math
import random
from datetime import date, timedelta
from pathlib import Path

import openpyxl
import pytest

from editor_agent.sources.documents import Documents
from editor_agent.sources.queries import Tables
from editor_agent.sources.readers import Unreadable, extract
from editor_agent.storage import data_tables
from tests.sources.specimens import saved, workbook

HEADER = ["Region", "Product", "Amount"]


def orders(count, seed=0):
    dice = random.Random(seed)
    return [
        [dice.choice(["West", "East"]), dice.choice(["Rope", "Chain"]), dice.randrange(100, 900_000) / 100]
        for _ in range(count)
    ]


def columns_of(data, suffix=".xlsx"):
    [table] = extract(data, suffix).tables
    return {column.name: list(column.values) for column in table.columns}


def tables_in(folder):
    documents = Documents([str(folder)], Path("output"))
    return Tables([documents.index.file], documents.source_at)


@pytest.fixture
def tables():
    Path("books").mkdir()
    Path("books/orders.csv").write_text("Region,Units\nWest,3\nEast,4\nWest,8\n")
    return tables_in("books")


def test_a_long_table_is_whole_for_queries_and_its_text_says_that_it_is_a_sample():
    rows = orders(3_000)
    page = extract(workbook([HEADER, *rows]), ".xlsx")
    assert [list(row) for row in zip(*(column.values for column in page.tables[0].columns), strict=True)] == rows
    assert "(These are only the first of 3000 rows.)" in page.text and page.text.count("\n") < 10


def test_hidden_rows_and_sheets_and_totals_stay_out_and_are_counted():
    book = openpyxl.Workbook()
    rows = orders(9)
    for row in [HEADER, *rows, ["Total", None, sum(row[2] for row in rows)]]:
        book.active.append(row)
    book.active.row_dimensions[3].hidden = True
    book.create_sheet("Salaries").sheet_state = "hidden"
    page = extract(saved(book), ".xlsx")
    assert list(page.tables[0].columns[2].values) == [row[2] for row in rows if row is not rows[1]]
    assert page.gaps == [
        "in its table “Sheet”, queries leave out hidden rows (1, at row 3); rows taken for totals (1, at row 11)",
        "its hidden sheets (1) were not read",
    ]


@pytest.mark.parametrize("seed", range(25))
def test_subtotals_of_any_layout_are_never_counted_twice(seed):
    dice, rows, laid_out = random.Random(seed), [], [["Orders, 2026"], [], HEADER]
    label = dice.choice([["Subtotal", None], ["小计", None], [None, None], ["All", "All"]])
    is_above = dice.random() < 0.3
    for group in range(dice.randint(2, 6)):
        own = orders(dice.randint(3, 12), seed * 10 + group)
        subtotal = [[*label, round(math.fsum(row[2] for row in own), 2)]]
        laid_out += subtotal + own if is_above and label[0] else own + subtotal
        rows += own
    if dice.random() < 0.5:
        laid_out.append([*label, round(math.fsum(row[2] for row in rows), 2)])
    assert columns_of(workbook(laid_out))["Amount"] == [row[2] for row in rows]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,200.50", "(300.00)", "$7"], [1200.5, -300, 7]),
        (["1.200,50", "-3,25", "7"], [1200.5, -3.25, 7]),
        (["12%", "7.5%", "100%"], [0.12, 0.075, 1]),
        (["6,439.98-", "12.00", "1.5E+03"], [-6439.98, 12, 1500]),
        (["00412", "00413", "10001"], ["00412", "00413", "10001"]),
        (["31/01/2026", "01/02/2026", "2026-03-04"], ["2026-01-31", "2026-02-01", "2026-03-04"]),
        (["01/02/2026", "03/04/2026", "05/06/2026"], ["01/02/2026", "03/04/2026", "05/06/2026"]),
        (["1,200", "3,400", "5,100"], ["1,200", "3,400", "5,100"]),
        ([4, "n/a", 9.5], [4, None, 9.5]),
        ([4, "1.2万", 9.5], [4, None, 9.5]),
        ([date(2026, 1, 5), date(2026, 2, 1), None], ["2026-01-05", "2026-02-01", None]),
    ],
)
def test_a_column_has_its_true_values_or_stays_text(cells, values):
    rows = [[name, cell] for name, cell in zip(["Ash", "Birch", "Cedar"], cells, strict=True)]
    assert columns_of(workbook([["Name", "Value"], *rows]))["Value"] == values


@pytest.mark.parametrize(
    "above",
    [
        "# Logger TL-200, serial 004417\n# Interval: 900 s\n",
        "Line items,,,,Page 1\n",
        "Stock report\nPrepared by: Stores,Unit: kg\n",
    ],
)
def test_lines_above_the_headings_are_no_part_of_the_table(above):
    columns = columns_of(f"{above}Site,Shelf,Kind,Bay,Units\nA,x,y,z,3\nB,x,y,z,4\nC,x,y,z,9\n".encode(), ".csv")
    assert list(columns) == ["Site", "Shelf", "Kind", "Bay", "Units"] and columns["Units"] == [3, 4, 9]


SHOPS = [[f"Shop {number}", 100 + number * 37 % 400] for number in range(30)]
SUM = sum(amount for _, amount in SHOPS)


@pytest.mark.parametrize(
    "foot",
    [
        [["Total", SUM], ["Source: till"]],
        [["Total", SUM], ["Average", SUM / 30]],
        [["Subtotal", SUM], ["VAT", SUM * 0.2], ["Total", SUM * 1.2]],
        [[], ["Raised so far", SUM], ["Target", 50_000], ["Still to raise", 50_000 - SUM]],
        [["Total", SUM + 500]],
    ],
)
def test_a_typed_total_and_what_stands_under_it_are_no_data(foot):
    assert sum(columns_of(workbook([["Shop", "Sales"], *SHOPS, *foot]))["Sales"]) == SUM


@pytest.mark.parametrize(
    ("rows", "added"),
    [
        ([[None, "Sales"], *SHOPS, [], ["Last", 2000], *SHOPS], SUM + 2000),
        ([["Shop", "Sales"], *SHOPS, [], ["Last", "USD 20"]], 20),
        ([["Note", "Shop", "Sales"], [None, "First", 2000], *(["a", *row] for row in SHOPS)], 2000),
        ([["No.", "Rep", "Shop", "Sales"], *([n + 1, None if n == 2 else "A", *r] for n, r in enumerate(SHOPS))], 0),
        ([["Shop", "Sales"], *SHOPS, ["Last", "1.250"]], 1250),
    ],
)
def test_a_row_is_not_lost_for_looking_like_a_heading_or_a_total(rows, added):
    assert sum(columns_of(workbook(rows))["Sales"]) == SUM + added


def test_months_by_number_are_headings_and_any_headings_can_be_told_apart():
    rows = [["West", 10, 20, 30], ["East", 5, 7, 9], ["North", 11, 13, 17]]
    assert columns_of(workbook([["Region", 1, 2, 3], *rows]))["3"] == [30, 9, 17]
    assert list(columns_of(b"Road 3,Road,Road\na,1,2\nb,4,5\nc,9,9\n", ".csv")) == ["Road 3", "Road", "Road 3 3"]


def test_durations_are_in_hours_and_a_pivot_s_labels_are_filled_down():
    towns, hours = ["Leeds", None, None, "York", None], [37.5, 8, 0.25, 41, 12]
    rows = [[town, f"Shift {length}", timedelta(hours=length)] for town, length in zip(towns, hours, strict=True)]
    columns = columns_of(workbook([["Town", "Shift", "Worked"], *rows]))
    assert (columns["Worked"], columns["Town (filled down)"]) == (hours, ["Leeds"] * 3 + ["York"] * 2)


def test_an_unclosed_quotation_mark_does_not_swallow_rows_unnoticed():
    with pytest.raises(Unreadable, match="line 3 has a quotation mark"):
        extract(b'Item,Amount\nRope,1\n"Big pipe,2\nChain,7\n', ".csv")
    assert columns_of(b'Item,Amount\nRope,1\n"Big\npipe",2\nChain,7\n', ".csv")["Amount"] == [1, 2, 7]


def test_a_query_with_its_result_is_a_passage_of_its_file(tables):
    sql = 'SELECT "Region", sum("Units") / 2 AS half FROM "orders.csv" GROUP BY 1'
    passage = tables.answer(f"{sql};")
    assert (passage.source.title, passage.query) == ("orders.csv", sql)
    assert passage.rows == [["Region", "half"], ["East", "2"], ["West", "5.5"]]


def test_a_description_has_the_columns_the_count_and_a_few_rows(tables):
    [passage] = tables.descriptions()
    assert passage.text.startswith("The table \"orders.csv\" has 3 rows.\n- \"Region\": text: 'West' (2), 'East' (1)\n")
    assert "| West | 8 |" in passage.text


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ('DELETE FROM "orders.csv"', "only one SELECT"),
        ("ATTACH 'other.db' AS other", "only one SELECT"),
        ("VACUUM INTO 'other.db'", "only one SELECT|reads none"),
        ("PRAGMA database_list", "only one SELECT"),
        ("SELECT file FROM pragma_database_list", "only one SELECT"),
        ("SELECT path FROM data_tables", "only one SELECT"),
        ("SELECT sql FROM files0.sqlite_master", "only one SELECT"),
        ("SELECT load_extension('other') FROM \"orders.csv\"", "not authorized"),
        ('SELECT 1 FROM "orders.csv"; SELECT 2', "only one SELECT"),
        ('SELECT random() FROM "orders.csv"', "only one SELECT|not authorized"),
        ("SELECT date('now') FROM \"orders.csv\"", "only one SELECT"),
        ("SELECT 42.2 AS fall", "reads none of the tables"),
        ('SELECT sum("Unit") FROM "orders.csv"', "no such column"),
        ('SELECT 1 FROM "orders.csv" a, "orders.csv" b, "orders.csv" c, "orders.csv" d', "more than 60 rows"),
        ('SELECT zeroblob(900000000) FROM "orders.csv"', "MB of memory"),
        ('DESCRIBE "other"', 'the tables are "orders.csv"'),
    ],
)
def test_a_query_that_does_more_than_read_a_table_is_refused(tables, sql, cause):
    with pytest.raises(ValueError, match=cause):
        tables.answer(sql)
    assert tables.answer('SELECT count(*) FROM "orders.csv"').rows[1] == ["3"] and not Path("other.db").exists()


def test_an_endless_query_is_stopped(tables, monkeypatch):
    monkeypatch.setattr(data_tables, "QUERY_SECONDS", 0.05)
    monkeypatch.setattr(data_tables, "QUERY_BYTES", 0)  # no limit, as it would hold for the tests' whole process
    endless = (
        'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i + "Units") FROM n, "orders.csv"'
    )
    with pytest.raises(ValueError, match="ran for more than"):
        data_tables.run_query(tables.indexes, list(tables.stored), endless)


def test_names_stay_names_and_files_of_one_name_are_told_apart():
    for year in ("2025", "2026"):
        Path("books", year).mkdir(parents=True)
        Path("books", year, 'a"b.csv').write_text(f'Site,"x""; DROP",site\nA,{year}.5,p\nB,1.5,q\n')
    tables = tables_in("books")
    assert sorted(tables.stored) == ['2025/a"b.csv', '2026/a"b.csv']
    assert tables.answer('SELECT sum("x""; DROP") AS s, max("site 3") FROM "2026/a""b.csv"').rows[1] == ["2028", "q"]
