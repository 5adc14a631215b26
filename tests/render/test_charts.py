import io
import json
import random
import re
from dataclasses import replace
from pathlib import Path

import pytest
from PIL import Image

from editor_agent import write_article
from editor_agent.article import ChartPlan
from editor_agent.editing.article_check import check_article
from editor_agent.editing.article_save import approve
from editor_agent.render.charts.cells import InDoubt
from editor_agent.render.charts.picture import draw_chart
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


def grid(header, *cells, labels=("North", "South", "East", "West")):
    rows = [f"{label} | {cell}" for label, cell in zip(labels, cells, strict=False)]
    return [row.split(" | ") for row in [header, *rows]]


def planned(cells, **said):
    """A careless model's, which draws every column and every row."""
    everything = {"series": [None, *cells[0][1:]], "points": [None, *[""] * (len(cells) - 1)]}
    return ChartPlan(cells, "It rose", "Traffic", **everything | said)


def chart(*table, labels=("North", "South", "East", "West"), **said):
    cells = grid(*table, labels=labels)
    return chart_of(planned(cells, **said), cells)


@pytest.mark.parametrize(
    ("said", "cells", "values"),
    [
        ({}, ["1,200", "3.5", "–4", "about 20"], [1200, 3.5, -4, 20]),
        ({"decimal_mark": ","}, ["1.200", "3,5", "12 000", "7"], [1200, 3.5, 12000, 7]),
        ({}, ["$1.2 billion", "$800m", "-$5 million", "$900,000"], [1.2e9, 8e8, -5e6, 9e5]),
        ({}, ["5m", "12m", "7 m", "1m"], [5, 12, 7, 1]),
        ({}, ["1.2亿人", "3500万人", "约80万人", "9000人"], [1.2e8, 3.5e7, 8e5, 9000]),
        ({"negative": ["("]}, ["(12)", "8", "(4)", "+1"], [-12, 8, -4, 1]),
        ({"negative": ["下降"]}, ["增长3%", "下降2%", "增长1%", "下降0.5%"], [3, -2, 1, -0.5]),
        ({}, ["1兆820億円", "9,640億円", "152億5000万円", "8万4,500円"], [1.082e12, 9.64e11, 1.525e10, 84_500]),
        ({"decimal_mark": ","}, ["3,15 Md€", "870 M€", "95,5 M€", "2 Md€"], [3.15e9, 8.7e8, 9.55e7, 2e9]),
        ({}, ["10 405¹", "7,115*", "2’640.–", "0"], [10_405, 7115, 2640, 0]),
        ({"scales": {"مليون": 6}}, ["٧٤٠ مليون", "٦٨٥٫٥ مليون", "٩ مليون", "٩٥٠٬٠٠٠"], [7.4e8, 6.855e8, 9e6, 9.5e5]),
        ({"scales": {"million": 3}}, ["2 million", "3 million", "4 million", "95,500"], [2e6, 3e6, 4e6, 95_500]),
    ],
)
def test_the_values_are_the_table_s(said, cells, values):
    [series] = chart("Port | Traffic", *cells, **said).series
    assert (series.values, series.texts) == (values, cells)


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Port | Ships", ["1", "2", "3"]),
        ("Port | Cost", ["$1", "€2", "$3", "$4"]),
        ("Port | Cost", ["US$1", "A$2", "US$3", "US$4"]),
        ("Port | Size", ["1 km", "2 m", "3 km", "4 km"]),
        ("Port | Fee", ["$1 a month", "$20 a year", "$3 a month", "$4 a month"]),
        ("Port | Size", ["1 m²", "2 m³", "3 m²", "4 m²"]),
        ("Port | Germs", ["10⁶", "30", "40", "50"]),
        ("Port | Ships", ["1万5", "3万", "4万", "5万"]),
        ("Port | Ships", ["2 million 2023", "3 million", "4 million", "5 million"]),
        ("Port | Ships", ["10–20", "30", "40", "50"]),
        ("Port | Ships", ["1.200,5", "30", "40", "50"]),
        ("Port | Sales ($m)", ["800", "1.2 billion", "40", "50"]),
        ("Port | Sales | Growth", ["$1 | 2%", "$3 | 4%", "$5 | 6%", "$7 | 8%"]),
        ("Port | In (t) | Out (t)", ["1 | 2", "3 | 4", "5 | 6 or 7", "7 | 8"]),
    ],
)
def test_no_model_can_chart_few_figures_mixed_units_or_figures_in_doubt(header, cells):
    with pytest.raises(InDoubt):
        chart(header, *cells)


def test_a_column_that_says_up_or_down_gives_the_sign():
    cells = ["up | 4%", "down | 2%", "up | 1%", "down | 7%"]
    [series] = chart("Port | Way | Change", *cells, series=[None, None, "Change"], negative=["down"]).series
    assert (series.values, series.texts[1]) == ([4, -2, 1, -7], "down 2%")


def test_periods_stand_where_they_start_unless_their_labels_say_otherwise():
    labels = ["2011-12", "2012-13", "2014-15", "2013-14"]
    starts = [None, "2011-07-01", "2012-07-01", "2014-07-01", "2013-07-01"]
    assert chart("Season | Ships", *"1234", labels=labels, points=starts).moments == [2011.5, 2012.5, 2014.5, 2013.5]
    assert chart("Season | Ships", *"1234", labels=labels, points=[*starts[:4], "2031-07-01"]).moments == []


def test_a_table_whose_rows_are_the_series_is_turned():
    cells = [["Item", "2021", "2022", "2023", "2024"], ["Sales", *"1234"], ["Growth", "5%", "6%", "7%", "8%"]]
    plan = planned(cells, is_across=True, series=[None, "Sales", None], points=[None, "", "", "", ""])
    assert (chart_of(plan, cells).labels, chart_of(plan, cells).series[0].values) == (cells[0][1:], [1, 2, 3, 4])


@pytest.mark.parametrize(
    ("old", "new", "stands"),
    [
        ("South | 2", "South | 9", True),
        ("7% | yen", "9% | yen", True),
        ("South | 2", "South | over 2", False),
        ("South | 2", "South | 2 million", False),
        ("7% | yen", "7% | pounds", False),
        ("Summe", "Rest", False),
        ("Sales", "Costs", False),
    ],
)
def test_an_edit_keeps_a_chart_only_if_it_changes_no_meaning_and_then_without_its_headline(old, new, stands):
    rows = ["Port | Sales | Growth | In", "North | 1 | 5% | yen", "South | 2 | 6% | yen", "East | 3 | 7% | yen"]
    rows += ["West | 4 | 8% | yen", "Summe | 10 | 6% | yen"]
    before, after = [row.split(" | ") for row in rows], [row.replace(old, new).split(" | ") for row in rows]
    plan = planned(before, series=[None, "Sales", None, None], points=[None, "", "", "", "", None])
    assert chart_of(plan, before).title == "It rose"
    if stands:
        assert (chart_of(plan, after).title, chart_of(plan, after).labels) == (
            "Traffic",
            ["North", "South", "East", "West"],
        )
    else:
        with pytest.raises(InDoubt):
            chart_of(plan, after)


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
        starts = [None, *("" if labels is names else f"{label}-01-01" for label in labels)]
        found = chart(
            " | ".join(["Place", "货物吞吐量 (t)", "Exports (t)"][: series + 1]), *cells, labels=labels, points=starts
        )
        picture = Image.open(io.BytesIO(draw_chart(found, "Source: a.example", dice.choice(PALETTES), "zh")))
        edges = [(0, 0, 20, picture.height), (picture.width - 20, 0, picture.width, picture.height)]
        assert [len(picture.crop(edge).getcolors(10**6)) for edge in edges] == [1, 1]


def with_a_table(request, draft):
    return model.answer(request).replace("\n## ", f"\n{draft}\n\n## ", 1)


FIGURES = ["Year | Ships", "2021 | 910", "2022 | 1,040", "2023 | 1,150", "2024 | 1,320", "2025 | 1,500"]


def written(sim, rows=FIGURES, drafted=None, said=None):
    """An article with that table. `said` changes what the model says of its chart."""
    Path("notes.md").write_text("\n\n".join([table(*rows), *list(web.paragraphs("Harbour", 0))[:3]]))
    draft = table(rows[0], *(f"{row}[1]" for row in drafted or rows[1:]))

    def script(request):
        if request.step == "chart":
            return json.dumps(json.loads(model.answer(request)) | (said or {}))
        return with_a_table(request, draft) if request.step == "edit" else None

    sim.script = script
    article = write_article("Harbour ships", sources="notes.md", words=200)
    return article, Path("output", article.slug, "index.md")


def alt_texts(file):
    return re.findall(r"\|\n\n!\[(.*)\]\(table-chart-1.png\)", file.read_text())


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


@pytest.mark.parametrize(
    ("headline", "shown"),
    [("1,500 ships, 2025", "1,500 ships, 2025. Ships"), ("1,700 ships, 2025", "Ships")],
)
def test_a_chart_s_headline_is_checked_like_a_sentence(sim, headline, shown):
    _, file = written(sim, said={"headline": headline})
    assert alt_texts(file)[0].startswith(f"Chart: {shown}. 2021 910;")


@pytest.mark.parametrize(
    ("names", "shown"),
    [
        (["men", "women"], ["men", "women"]),
        (["men", "ladies"], ["men", "women employed"]),
        (["employed", "employed"], ["men employed", "women employed"]),
    ],
)
def test_a_series_is_named_only_by_words_of_its_heading_that_tell_it_apart(sim, names, shown):
    rows = ["Year | men employed | women employed", "2021 | 91 | 92", "2022 | 93 | 94", "2023 | 95 | 96"]
    series = [{"number": number, "name": name} for number, name in enumerate(names, 2)]
    article, file = written(sim, rows, said={"subject": "Ships", "headline": None, "series": series})
    assert article.charts[0].series == [None, *shown] and alt_texts(file)[0].startswith("Chart: Ships. 2021 91 / 92")


@pytest.mark.parametrize(
    ("said", "why"),
    [
        ({"no_chart": "the fees are in two currencies"}, "two currencies"),
        ({"subject": "Ships in 1999"}, "failed the check"),
        ({"labels": 9}, "numbers"),
    ],
)
def test_a_table_of_figures_that_gets_no_chart_gets_a_notice(sim, said, why):
    article, file = written(sim, said=said)
    assert not alt_texts(file) and why in article.missing_charts[0] and article.status == "ready"


def test_a_chart_that_goes_is_announced_and_comes_back_unless_a_person_deleted_it(sim, cli_here):
    article, file = written(sim)
    edit(file, "| 910", "| 900 to 920")
    sim.log.clear()
    assert "has no chart: “900 to 920” is not one figure" in cli_here("approve", article.slug).stdout and not alt_texts(
        file
    )
    edit(file, "| 900 to 920", "| 905")
    assert "no chart" not in cli_here("approve", article.slug).stdout and "2021 905;" in alt_texts(file)[0]
    edit(file, "| 2025 |", "| 2026 |")
    assert "editor-agent check" in cli_here("approve", article.slug).stdout and not alt_texts(file) and not sim.log
    cli_here("check", article.slug), cli_here("approve", article.slug)
    assert "2026 1,500" in alt_texts(file)[0]

    edit(file, re.search(r"!\[Chart.*", file.read_text())[0], "")
    edit(file, "| 905", "| 910")
    cli_here("approve", article.slug), cli_here("check", article.slug)
    assert "table-chart" not in file.read_text()


def test_a_chart_with_no_plan_stays_as_it_is_until_its_table_changes(sim, cli_here):
    article, file = written(sim)
    OutputFolder(Path("output")).annotate(replace(article, charts=[]))
    (picture := file.with_name("table-chart-1.png")).write_bytes(b"as it was drawn then")
    edit(file, "\n## ", "\n## More on ")
    cli_here("check", article.slug), cli_here("approve", article.slug)
    assert alt_texts(file) and picture.read_bytes() == b"as it was drawn then"
    edit(file, "| 910", "| 911")
    cli_here("approve", article.slug)
    assert not alt_texts(file)
    cli_here("check", article.slug), cli_here("approve", article.slug)
    assert "2021 911;" in alt_texts(file)[0] and picture.read_bytes().startswith(b"\x89PNG")


def test_a_checked_table_gets_a_chart_that_follows_its_edits_and_goes_out(sim, tmp_path):
    article, file = written(sim, drafted=[*FIGURES[1:5], "2025 | 9,999"])
    workspace = Workspace(Settings.load(), outputs := OutputFolder(Path("output")))
    slug, picture = article.slug, file.with_name("table-chart-1.png")
    assert alt_texts(file) == ["Chart: Ships, 2021–2024. Ships. 2021 910; 2022 1,040; 2023 1,150; 2024 1,320"]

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
