"""What a user stored with a released commit opens whole. `make_archives.py` says what each archive holds."""

import json
import os
import re
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest
import responses

from editor_agent.cli import run
from editor_agent.desk.outside_edits import outside_edits
from editor_agent.editing import house_style, revisions
from editor_agent.editing.conversation import transcript
from editor_agent.errors import UsageError
from editor_agent.runs.workspace import Workspace
from editor_agent.settings import Settings
from editor_agent.storage import migrations
from editor_agent.storage.output_folder import OutputFolder
from tests.batches import bill, query, sql

REVISED, APPROVED = "lisbon-harbour-cranes-525ca094", "lisbon-tram-depot-c062bb23"
EDITED, UNFINISHED = "里斯本港口改造-e36e1bc7", "lisbon-river-bridge-36b07e4f"
RULE = "Write per cent in words."


def unpack(name):
    with tarfile.open(Path(__file__).with_name(f"{name}.tar.xz")) as archive:
        archive.extraction_filter = lambda member, _: member
        archive.extractall()


@pytest.fixture(params=["40c6fdc-sqlite", "40c6fdc-postgres", "23f6c22-sqlite", "23f6c22-postgres"])
def old(request, sim, flat_price, monkeypatch):
    """The old folder in the working directory. Its pages are at addresses that the simulator serves as a proxy."""
    unpack(request.param)
    if request.param.endswith("postgres"):
        dump = Path("postgres.sql").read_text("utf-8")
        sql(request.getfixturevalue("url"), re.sub(r"(?m)^\\(un)?restrict .*", "", dump))
    monkeypatch.setenv("HTTP_PROXY", sim.url)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")


@pytest.fixture
def report(capsys):
    def command(*arguments):
        assert run([*arguments, "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return command


def workspace():
    settings = Settings.load()
    return Workspace(settings, OutputFolder(Path("output"), settings.database_url))


def pages():
    return {page: page.read_bytes() for page in Path("output").glob("[!.]*/index.md")}


def test_the_list_of_articles_reads_as_it_did(old, report):
    then, now = json.loads(Path("status.json").read_text("utf-8")), report("status")
    assert now["cost"] == pytest.approx(then["cost"])
    for before, after in zip(then["articles"], now["articles"], strict=True):
        before.pop("still_at", None)  # the exports are no longer where the archive was made
        assert {name: after[name] for name in before} == before


def test_the_same_command_finishes_the_unfinished_topic_with_its_options_and_its_spend(old, sim, report):
    before, spent = pages(), {each["slug"]: each["cost"] for each in report("status")["articles"]}
    outcomes = {each["slug"]: each for each in report("batch", "topics.csv")["articles"]}
    assert [slug for slug, outcome in outcomes.items() if outcome["result"] != "skipped"] == [UNFINISHED]
    assert not [slug for slug, outcome in outcomes.items() if outcome["changed"]]
    assert before.items() <= pages().items()
    assert "I rode these as a child." in workspace().outputs.text(APPROVED)
    assert "这一句是编辑加的。" in workspace().outputs.text(EDITED)

    article = workspace().outputs.load(UNFINISHED)
    asked = article.assignment
    assert (article.status, asked.words, asked.brief) == ("ready", 400, "Stress who pays.")
    assert asked.front == {"tags": ["bridges"]}
    assert spent[UNFINISHED] > 0
    assert article.cost == pytest.approx(spent[UNFINISHED] + bill(sim))


def test_what_was_spent_is_carried_over_and_outlasts_a_removal(old):
    desk, then = workspace(), json.loads(Path("status.json").read_text("utf-8"))
    assert desk.outputs.spent() == pytest.approx(then["cost"])
    for slug in (UNFINISHED, REVISED):
        desk.forget(slug)
        desk.outputs.retire(slug)
    assert desk.outputs.spent() == pytest.approx(then["cost"])


def test_a_folder_that_was_renamed_or_damaged_before_the_upgrade_is_billed_once(old):
    Path("output", REVISED).rename("output/renamed")
    Path("output", APPROVED, "article.json").write_text("{")
    with closing(sqlite3.connect("output/.state/state.db")) as index, index:
        index.execute("UPDATE articles SET slug = 'renamed' WHERE slug = ?", [REVISED])
        index.execute("UPDATE articles SET topic = slug WHERE slug = ?", [APPROVED])
    assert workspace().outputs.spent() == pytest.approx(json.loads(Path("status.json").read_text("utf-8"))["cost"])


def test_an_edit_from_before_the_upgrade_is_shown(old):
    outputs = workspace().outputs
    outputs.entries()
    [difference] = outside_edits(outputs, EDITED, outputs.text(EDITED))
    assert "这一句是编辑加的。" in difference.came[0].striptags()
    assert outputs.baseline(APPROVED) == outputs.text(APPROVED)


def test_the_unfinished_topic_s_options_are_there_for_the_desk(old):
    asked = workspace().outputs.assignment(UNFINISHED)
    assert (asked.slug, asked.words, asked.brief) == (UNFINISHED, 400, "Stress who pays.")


def test_the_conversation_and_the_house_style_are_there_and_go_on(old, sim, report):
    desk = workspace()
    added, shortened = transcript(desk, desk.outputs.load(REVISED))
    assert (added.request, shortened.request) == ("Add what the cranes cost", "Shorten the second section")
    assert [step.name for step in added.steps] == ["search", "revise_section"]
    assert shortened.answer and shortened.steps[0].revision["diff"]
    assert list(house_style.rules(desk).values()) == [RULE]

    report("revise", REVISED, "Shorten the third section")
    assert "Add what the cranes cost" in sim.requests("chat")[0].prompt
    assert RULE in sim.requests("revise")[0].prompt
    assert len(transcript(workspace(), desk.outputs.load(REVISED))) == 3


def test_both_revisions_can_be_undone(old):
    desk = workspace()
    for version in sorted(Path("output/.history", REVISED).glob("*/index.md"), reverse=True):
        revisions.undo(desk, REVISED)
        assert desk.outputs.text(REVISED) == version.read_text("utf-8")
    assert len(list(Path("output/.history", REVISED).iterdir())) == 4
    assert desk.outputs.load(REVISED).status == "ready"


def test_an_edit_is_checked_against_the_stored_evidence(old, report):
    assert report("check", EDITED)["status"] == "ready"


@pytest.mark.parametrize("kind", ["html", "hugo", "wechat"])
def test_an_export_knows_its_own_files_and_what_was_deleted_there(old, report, kind):
    [page] = Path(kind, APPROVED).glob("index.*")
    page.unlink()
    results = {each["slug"]: each["result"] for each in report("export", kind, kind)}
    assert results[REVISED] in ("unchanged", "updated")
    assert (results[APPROVED], page.exists()) == ("left", False)


@responses.activate
def test_wordpress_is_not_sent_a_second_copy(old, report, monkeypatch):
    for name, value in {"URL": Path("wordpress-url.txt").read_text(), "USER": "admin", "PASSWORD": "secret"}.items():
        monkeypatch.setenv(f"WORDPRESS_{name}", value)
    responses.get(re.compile(r".*/posts\?.*per_page=1&"), json=[])
    [ledger] = Path("output/.state/wordpress").glob(f"*/{REVISED}.json")
    post = json.loads(ledger.read_text())
    responses.get(re.compile(r".*/posts\?include="), json=[post | {"status": "trash"}])
    responses.get(re.compile(rf".*/posts/{post['id']}\?"), status=404, json={"code": "rest_post_invalid_id"})
    [outcome] = report("publish", REVISED)
    assert (outcome["result"], outcome["place"]) == ("left", post["link"])


def test_a_plan_s_research_is_not_paid_for_again(sim):
    unpack("23f6c22-sqlite")
    with closing(sqlite3.connect("planned/.state/store.db")) as connection, connection:
        connection.execute("UPDATE store SET value = json_set(CAST(value AS TEXT), '$.day', date('now'))")
    assert run(["write", "Lisbon ferries", "--words", "300", "--outline", "outline.md", "--output", "planned"]) == 0
    assert sim.requests("write") and not sim.requests("search")


def test_a_damaged_checkpoint_does_not_hold_up_the_upgrade(sim):
    unpack("40c6fdc-sqlite")
    with closing(sqlite3.connect("output/.state/checkpoints.db")) as connection, connection:
        connection.execute("UPDATE checkpoints SET checkpoint = x'c1c1' WHERE thread_id = ?", [UNFINISHED])
    desk = workspace()
    assert len(transcript(desk, desk.outputs.load(REVISED))) == 2


def test_an_upgrade_that_fails_half_way_has_not_happened(old, monkeypatch):
    step = migrations.Step(["ALTER TABLE unfinished ADD COLUMN later TEXT", "no such statement"])
    with monkeypatch.context() as patch:
        patch.setitem(migrations.TABLES, max(migrations.TABLES) + 1, step)
        assert run(["status"]) == 1
    monkeypatch.setitem(migrations.TABLES, max(migrations.TABLES) + 1, migrations.Step(step.shared[:1]))
    assert run(["status"]) == 0


def test_state_from_a_newer_version_is_refused(old):
    workspace().outputs.database.run("INSERT INTO migrations VALUES (999)")
    with pytest.raises(UsageError, match="newer editor-agent"):
        OutputFolder(Path("output"), os.environ.get("EDITOR_DATABASE_URL", ""))
    assert query("SELECT count(*) FROM articles") == [(4,)]
