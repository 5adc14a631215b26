"""Articles from spreadsheets: their figures come from queries, which are evidence and are run again."""

import json
from pathlib import Path

import openpyxl
import pytest

from editor_agent import write_article
from editor_agent.assignment import assign
from editor_agent.cli import run
from editor_agent.editing.article_check import check_article
from editor_agent.editing.conversation import ask
from editor_agent.editing.source_refresh import refresh
from editor_agent.runs.batch import run_batch
from editor_agent.runs.workspace import Workspace
from editor_agent.settings import Settings
from editor_agent.storage.output_folder import OutputFolder
from tests.simulator import Reply
from tests.sources.specimens import workbook

TOPIC = "Orders by region"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
TOTAL = 'SELECT round(sum("Amount"), 2) AS "Amount" FROM "orders.xlsx: Sheet"'


def orders(changed=None):
    """They total 180,300, and the West has 90,300 of it. Only a query reaches the row that is changed."""
    rows = [["West" if number % 2 == 0 else "East", f"Order {number}", "", number] for number in range(1, 601)]
    for column, value in (changed or {}).items():
        rows[299][column] = value
    return workbook([["Region", "Order", "Note", "Amount"], *rows])


@pytest.fixture
def book():
    Path("orders.xlsx").write_bytes(orders())
    return Path("orders.xlsx")


@pytest.fixture
def workspace(sim):
    return Workspace(Settings.load(), OutputFolder(Path("output")))


@pytest.fixture
def article(sim, book):
    return write_article(TOPIC, sources=book, words=200)


def sentence_with(article, figure):
    return next(each for each in article.body if figure in each.text)


def test_a_total_of_all_rows_is_cited_by_its_file_with_its_query_as_evidence(article, sim, capsys):
    sentence = sentence_with(article, "180300")
    [(passage, quoted)] = sentence.quotations(article.passages)
    assert (sentence.verdict, passage.source.title) == ("supported", "orders.xlsx")
    assert quoted == f"{TOTAL}\n| Amount |\n| --- |\n| 180300 |"
    judged = next(request.prompt for request in sim.requests("judge") if TOTAL in request.prompt)
    assert "only if the query asks what the sentence says" in judged and "has 600 rows" in judged
    run(["show", article.slug])
    assert f"    {TOTAL}\n    | Amount |" in capsys.readouterr().out


def test_a_changed_cell_holds_the_sentences_that_totalled_it_and_no_others(article, book, workspace):
    book.write_bytes(orders({3: 5_300}))
    assert refresh(workspace, article.slug).holds
    held = workspace.outputs.load(article.slug)
    assert [sentence_with(held, figure).fails for figure in ("180300", "90300", "90000")] == [True, True, False]


def test_a_cell_that_no_query_read_changes_no_verdict(article, book, workspace, sim):
    book.write_bytes(orders({1: "Order three hundred"}))
    refresh(workspace, article.slug)
    assert workspace.outputs.load(article.slug).holds == article.holds


def test_a_figure_whose_column_has_gone_is_held(article, book, workspace):
    book.write_bytes(workbook([["Region", "Units"], ["West", 1], ["East", 2], ["North", 7]]))
    refresh(workspace, article.slug)
    assert sentence_with(workspace.outputs.load(article.slug), "180300").fails


def test_a_renamed_sheet_is_queried_anew(article, book, workspace):
    renamed = openpyxl.load_workbook(book)
    renamed.active.title = "Orders"
    renamed.save(book)
    refresh(workspace, article.slug)
    checked = workspace.outputs.load(article.slug)
    sentence = sentence_with(checked, "180300")
    assert sentence.verdict == "supported" and '"orders.xlsx: Orders"' in sentence.evidence[0]


def test_check_frees_an_article_whose_workbook_has_come_back(article, book, workspace):
    book.rename("elsewhere")
    assert refresh(workspace, article.slug).holds
    Path("elsewhere").rename(book)
    assert check_article(workspace, article.slug).holds == article.holds


def test_a_copy_in_a_folder_beneath_changes_nothing(sim, workspace):
    Path("books/old").mkdir(parents=True)
    Path("books/orders.xlsx").write_bytes(orders())
    slug = write_article(TOPIC, sources="books", words=200).slug
    Path("books/old/orders.xlsx").write_bytes(orders({3: 1}))
    sim.log.clear()
    assert refresh(workspace, slug).holds == [] and not sim.requests("analyse")


def test_a_model_that_cannot_call_tools_still_checks_a_draft(sim, book, capsys):
    sim.script = lambda request: Reply({"error": "no tools"}, 400) if request.step == "analyse" else None
    Path("a.md").write_text("The record mentions Amount and 181300.")
    assert run(["check", "a.md", "--sources", str(book)]) == 1 and "1 unsupported" in capsys.readouterr().out


def test_a_draft_s_totals_are_checked_by_queries(sim, book, capsys):
    Path("a.md").write_text("The record mentions Amount and 180300. The record mentions Amount and 181300.")
    assert run(["check", "a.md", "--sources", str(book), "--json"]) == 1
    assert [each["verdict"] for each in json.loads(capsys.readouterr().out)["sentences"]] == [
        "supported",
        "unsupported",
    ]


def test_an_edition_is_given_the_last_one_s_figures_beside_today_s(sim, book, workspace):
    for week, data in [("2027-W01", orders()), ("2027-W02", orders({3: 5_300}))]:
        book.write_bytes(data)
        for earlier in workspace.outputs.slugs():
            refresh(workspace, earlier)
        sim.log.clear()
        [outcome] = run_batch(workspace, [assign(TOPIC, sources=book, words=200, edition=week)]).outcomes
    shown = sim.requests("write")[0].prompt
    assert shown.index("| 185300 |") < shown.index("From: The previous edition") < shown.index("| 180300 |")
    assert refresh(workspace, outcome.slug).holds == []


def test_a_spreadsheet_at_an_address_is_queried_too(sim):
    sim.script = lambda request: (
        Reply(orders(), headers={"Content-Type": XLSX}) if request.path == "/orders.xlsx" else None
    )
    article = write_article(TOPIC, sources=f"{sim.url}/orders.xlsx", words=200)
    assert sentence_with(article, "180300").verdict == "supported"
    assert not {"snippets-only", "pages-unread"} & {hold.code for hold in article.holds}


def test_no_call_that_can_search_the_web_sees_a_table_or_a_result(sim, book):
    write_article(TOPIC, sources=book, web=True, words=200)
    searching = [request for request in sim.requests("model") if '"name": "search"' in json.dumps(request.body)]
    assert searching and "180300" in sim.requests("write")[0].prompt
    assert not any(
        secret in request.prompt for request in searching for secret in ("180300", "Order 1 ", "orders.xlsx")
    )
    assert all(
        [tool["function"]["name"] for tool in each.body["tools"]] == ["query_tables"]
        for each in sim.requests("analyse")
    )


def test_the_analyst_is_told_why_a_query_failed_and_only_what_it_keeps_is_passed_on(sim, book):
    wrong = 'SELECT sum("Amount") FROM "orders.xlsx: Sheet" WHERE rowid < 4'
    replies = iter([[("query_tables", {"sql": sql}) for sql in ("SELECT * FROM orders", wrong, TOTAL)], "KEEP: 2"])
    sim.script = lambda request: next(replies) if request.step == "analyse" else None
    write_article(TOPIC, sources=book, words=200)
    assert "no such table: orders" in sim.requests("analyse")[1].prompt
    assert TOTAL in sim.requests("write")[0].prompt and wrong not in sim.requests("write")[0].prompt


def test_a_revision_can_ask_for_a_new_figure(article, workspace, sim):
    largest = 'SELECT max("Amount") + 7 AS "Amount" FROM "orders.xlsx: Sheet"'
    calls = [
        [("query_tables", {"sql": largest})],
        [("revise_section", {"section": 1, "instruction": "Add it"})],
        "Done.",
    ]
    sim.script = lambda request: calls.pop(0) if request.step == "chat" else None
    ask(workspace, article.slug, "Add the largest order")
    assert largest in sim.requests("revise")[0].prompt
