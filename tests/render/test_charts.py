import io
import random
import re
from pathlib import Path

import pytest
from PIL import Image

from editor_agent import write_article
from editor_agent.draft import parse_draft
from editor_agent.editing.checking import check_article
from editor_agent.editing.saving import approve
from editor_agent.render.charts.drawing import draw_chart
from editor_agent.render.charts.tables import chart_of
from editor_agent.render.cover.palettes import PALETTES
from editor_agent.runs.workspace import Workspace
from editor_agent.settings import Settings
from editor_agent.storage.output_folder import OutputFolder
from tests.publish.articles import files_in, run_export
from tests.simulator import model, web


def table(*rows):
    header, *rest = (f"| {row} |" for row in rows)
    return "\n".join([header, "|" + " --- |" * len(rows[0].split("|")), *rest])


def chart(header, *cells, language="en", labels=("North", "South", "East", "West")):
    rows = [f"{label} | {cell}" for label, cell in zip(labels, cells, strict=False)]
    return chart_of(parse_draft(table(header, *rows), {}), language)


@pytest.mark.parametrize(
    ("language", "cells", "values"),
    [
        ("en", ["1,200", "3.5", "–4", "about 20"], [1200, 3.5, -4, 20]),
        ("de", ["1.200", "3,5", "12 000", "7"], [1200, 3.5, 12000, 7]),
        ("en", ["$1.2 billion", "$800m", "-$5 million", "$900,000"], [1.2e9, 8e8, -5e6, 9e5]),
        ("en", ["5m", "12m", "7 m", "1m"], [5, 12, 7, 1]),
        ("zh", ["1.2亿人", "3500万人", "约80万人", "9000人"], [1.2e8, 3.5e7, 8e5, 9000]),
    ],
)
def test_the_values_are_the_table_s(language, cells, values):
    [series] = chart("Port | Traffic", *cells, language=language).series
    assert (series.values, series.texts) == (values, cells)


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Port | Ships", ["1", "2", "3"]),
        ("Port | Cost", ["$1", "€2", "$3", "$4"]),
        ("Port | Size", ["1 km", "2 m", "3 km", "4 km"]),
        ("Port | Ships", ["10–20", "30", "40", "50"]),
        ("Port | Ships", ["over 10", "30", "40", "50"]),
        ("Port | Ships", ["10+", "30+", "40+", "50+"]),
        ("Port | Opened", ["1932", "1950", "1961", "2004"]),
        ("Port | Profit ($m)", ["(12)", "(8)", "(4)", "(1)"]),
        ("Indicator | Leith", ["12", "400", "7", "9"]),
        ("Country | 2023 | 2024", ["1% | 2%", "3% | 4%", "5% | 6%", "7% | 8%"]),
        ("Metric | Value", ["12", "400", "7", "9"]),
        ("Port | Ships | Staff", ["1 | 2", "3 | 4", "5 | 6", "7 | 8"]),
        ("Port | Sales ($m) | Growth (%)", ["1 | 2", "3 | 4", "5 | 6", "7 | 8"]),
        ("Port | In (t) | Out (t)", ["1 | 2", "3 | 4", "5 | 6 or 7", "7 | 8"]),
    ],
)
def test_few_figures_mixed_units_and_figures_in_doubt_make_no_chart(header, cells):
    assert chart(header, *cells) is None


@pytest.mark.parametrize(
    ("labels", "months"),
    [
        (["2024年", "2020年", "2021年", "2022年"], [48, 0, 12, 24]),
        (["Q4 2020", "2021 Q1", "2021年第二季度", "Q1 2022"], [0, 3, 6, 15]),
        (["Nov", "December", "Jan", "Mar"], [0, 1, 2, 4]),
        (["2025年1月", "Mär 2025", "2025-04", "May 2026"], [0, 2, 3, 16]),
        (["Windows 2000", "Office 2010", "2012", "2013"], []),
    ],
)
def test_periods_keep_their_order_and_their_distances(labels, months):
    moments = chart("When | Ships", "1", "2", "3", "4", labels=labels).moments
    assert [round(12 * (moment - min(moments))) for moment in moments] == months


def test_rows_with_units_of_their_own_make_no_chart():
    assert chart("Plant | Leith", "1", "2", "3", "4", labels=["Power (MW)", "水深（米）", "Cells", "Staff"]) is None


def test_nothing_is_dropped_for_looking_like_a_total_a_year_or_a_unit():
    cells = ["5 | 1200", "6 | 1850", "7 | 1400", "8 | 1999"]
    found = chart("Firm | Cars, vans (t) | Oil (t)", *cells, labels=["Total Energies", *"BCD"])
    assert (found.title, len(found.labels), len(found.series)) == ("Cars, vans and Oil", 4, 2)


@pytest.mark.parametrize(
    ("header", "words"),
    [
        ("Port | Wind generation (t) | Coal generation (t)", ["Generation", "Wind", "Coal"]),
        ("Port | Cargo handled, 2023 (t) | Cargo handled, 2024 (t)", ["Cargo handled", "2023", "2024"]),
        ("港口 | 风电发电量（吨） | 燃煤发电量（吨）", ["发电量", "风电", "燃煤"]),
        ("Port | Exports (t) | Imports (t)", ["Exports and Imports", "Exports", "Imports"]),
    ],
)
def test_what_the_columns_names_share_is_the_title(header, words):
    found = chart(header, "1 | 2", "3 | 4", "5 | 6")
    assert [found.title, *(series.name for series in found.series)] == words


def test_a_total_and_a_column_of_remarks_are_left_out():
    cells = ["1 | busy", "2 | quiet", "3 | new", "4 | old", "10 | all"]
    found = chart("Port | Cargo (tonnes) | Note", *cells, labels=[*"ABCD", "Total"])
    assert (found.title, found.unit, found.labels, len(found.series)) == ("Cargo", "tonnes", [*"ABCD"], 1)


@pytest.mark.filterwarnings("error")  # as of a missing letter
def test_any_chart_is_drawn_and_keeps_inside_its_margins():
    dice = random.Random(5)
    for _ in range(12):
        count, series = dice.choice([4, 7, 12]), dice.choice([1, 1, 2])
        names = [
            f"{dice.choice(['Łódź $a$', '苏州工业园区', 'A long name of a place ' * 3])}{chr(65 + n)}"
            for n in range(count)
        ]
        labels = dice.choice([names, [str(1990 + 3 * n) for n in range(count)]])
        cells = [
            " | ".join(f"{dice.randint(-50, 900) * 10 ** dice.choice([0, 3]):,}" for _ in range(series)) for _ in labels
        ]
        found = chart(" | ".join(["Place", "货物吞吐量 (t)", "Exports (t)"][: series + 1]), *cells, labels=labels)
        picture = Image.open(io.BytesIO(draw_chart(found, "Source: a.example", dice.choice(PALETTES), "zh")))
        edges = [(0, 0, 20, picture.height), (picture.width - 20, 0, picture.width, picture.height)]
        assert [len(picture.crop(edge).getcolors(10**6)) for edge in edges] == [1, 1]


def with_a_table(request, draft):
    return model.answer(request).replace("\n## ", f"\n{draft}\n\n## ", 1)


def test_a_checked_table_gets_a_chart_that_follows_its_edits_and_goes_out(sim, tmp_path):
    figures = ["Year | Ships", "2021 | 910", "2022 | 1,040", "2023 | 1,150", "2024 | 1,320", "2025 | 1,500"]
    Path("notes.md").write_text("\n\n".join([table(*figures), *list(web.paragraphs("Harbour", 0))[:3]]))
    draft = table(figures[0], *(f"{row}[1]" for row in [*figures[1:5], "2025 | 9,999"]))
    sim.script = lambda request: with_a_table(request, draft) if request.step == "edit" else None
    slug = write_article("Harbour ships", sources="notes.md", words=200).slug
    workspace = Workspace(Settings.load(), outputs := OutputFolder(Path("output")))
    file, picture = outputs.path / slug / "index.md", outputs.path / slug / "table-chart-1.png"
    [alt] = re.findall(r"\|\n\n!\[(.*)\]\(table-chart-1.png\)", file.read_text())
    assert alt == "Chart: Ships. 2021 910; 2022 1,040; 2023 1,150; 2024 1,320"

    first = picture.read_bytes()
    file.write_text(file.read_text().replace("| 910", "| 777"))
    assert check_article(workspace, slug).status == "needs-review" and picture.read_bytes() == first
    approve(outputs, slug)
    assert picture.read_bytes() != first and "2021 777;" in file.read_text()
    for kind in ("html", "hugo", "wechat"):
        run_export(kind, outputs, tmp_path / kind)
        assert files_in(tmp_path / kind / slug)["table-chart-1.png"] == picture.read_bytes()

    second, line = picture.read_bytes(), re.search(r"!\[Chart.*", file.read_text())[0]
    mine = '## Drawn\n\n![Chart: mine](table-chart-1.png "Ships")'
    file.write_text(file.read_text().replace(line, mine).replace("| 1,040", "| 1,041"))
    approve(outputs, slug)
    assert picture.read_bytes() != second and mine in file.read_text()

    file.write_text(file.read_text().replace("| 777", "| about $7 to $8"))
    approve(outputs, slug)
    assert "table-chart" not in file.read_text() and "\n\n\n" not in file.read_text()
