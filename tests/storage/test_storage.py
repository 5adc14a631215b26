"""Nobody's words or paid work are lost, and one article's trouble stays its own."""

import errno
import json
import os
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import pytest
from langchain_core.messages import AIMessage
from langgraph.types import Send

from editor_agent import write_article, write_batch
from editor_agent.assignment import assign
from editor_agent.cli import run
from editor_agent.editing import revisions
from editor_agent.editing.conversation import transcript
from editor_agent.errors import EditedMeanwhile, RunStopped
from editor_agent.graph.state import STORED_TYPES
from editor_agent.runs.workspace import Workspace
from editor_agent.settings import Settings
from editor_agent.storage.checkpoints import Serializer
from editor_agent.storage.database import Sqlite
from editor_agent.storage.output_folder import OutputFolder
from tests import batches
from tests.batches import BATCH, bill, folders, leftovers, listed, paid, succeeds, until, whole_articles
from tests.samples import make_article, shelve
from tests.simulator import web
from tests.simulator.server import Reply

start = batches.start
NO_CREDIT = Reply({"error": {"message": "Insufficient Balance"}}, 402)


def results(done):
    return [outcome.result for outcome in done.outcomes]


def entries():
    return OutputFolder(Path("output")).entries()


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def stop_at(sim, step, topics, **options):
    """Leave the topics unfinished, as when credit runs out, and then pay up."""
    sim.script = lambda request: NO_CREDIT if request.step == step else None
    assert isinstance(write_batch(topics, words=300, **options).stop, RunStopped)
    sim.script = lambda request: None


@pytest.mark.soak
def test_under_any_limit_on_file_size_an_article_stops_cleanly_and_resumes_whole(sim, cli):
    expected = write_article("Lisbon trams", words=100, output="undisturbed")

    def stopped_then_resumed(kilobytes):
        done = cli("write", "Lisbon trams", "--words=100", "--quiet", "--output", kilobytes, file_size=kilobytes * 1000)
        if done.returncode:
            assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
            assert "cannot save to the output folder" in done.stderr
        write_article("Lisbon trams", words=100, output=str(kilobytes))
        [article] = whole_articles(str(kilobytes))
        assert len(article.sections) == len(expected.sections)
        assert all(section.sentences for section in article.sections)
        return bool(done.returncode)

    with ThreadPoolExecutor(2) as pool:
        for kilobytes in range(0, 10_000, 100):
            if not any(list(pool.map(stopped_then_resumed, [kilobytes, kilobytes + 50]))):
                break
    assert 200 < kilobytes < 9_900


def test_a_checkpoint_gives_back_our_types_and_langgraph_s_and_no_others():
    article, message = make_article(), AIMessage("", tool_calls=[{"name": "search", "args": {"q": "港"}, "id": "1"}])
    state = {"article": article, "sends": [Send("write", {"messages": [message]})], "drafts": {0: [b"png", None]}}
    stored = Serializer(STORED_TYPES).dumps_typed(state)
    assert Serializer(STORED_TYPES).loads_typed(stored) == state
    with pytest.raises(ValueError, match="ext_hook"):
        Serializer([]).loads_typed(stored)


def test_a_step_s_rows_are_saved_together_or_not_at_all():
    saver, _ = Sqlite(Path()).graph_memory([])
    saver.conn.execute(
        "CREATE TRIGGER cut AFTER INSERT ON writes WHEN new.idx = 1 BEGIN SELECT raise(FAIL, 'cut'); END"
    )
    place = {"configurable": {"thread_id": "a", "checkpoint_ns": "", "checkpoint_id": "1"}}
    with pytest.raises(sqlite3.DatabaseError, match="cut"):
        saver.put_writes(place, [("sections", {}), ("next", None)], "task")
    assert saver.conn.execute("SELECT count(*) FROM writes").fetchall() == [(0,)]


@pytest.mark.parametrize(
    ("file", "damage"),
    [
        ("checkpoints.db", "UPDATE checkpoints SET checkpoint = x'c1c1'"),
        ("checkpoints.db", "UPDATE checkpoints SET checkpoint = x'80'"),
        ("checkpoints.db", "UPDATE writes SET value = x'c0'; DELETE FROM checkpoints WHERE checkpoint_ns <> ''"),
        ("state.db", "UPDATE calls SET reply = substr(reply, 1, 9)"),
    ],
)
def test_progress_that_cannot_be_read_costs_that_article_a_fresh_start(sim, flat_price, file, damage):
    stop_at(sim, "judge", listed(2)[:1])
    with closing(sqlite3.connect(f"output/.state/{file}")) as connection:
        connection.executescript(damage)
    assert results(write_batch("topics.txt", words=300)) == ["written", "written"]
    assert sum(article.cost for article in whole_articles()) == pytest.approx(bill(sim))
    assert not leftovers()


@pytest.mark.parametrize("name", ["state.db", "checkpoints.db", "store.db"])
def test_a_damaged_database_is_set_aside_and_named(sim, cli, name):
    listed(2)
    cli(*BATCH, "--limit", 1)
    for file in Path("output/.state").glob(f"{name}*"):
        file.write_bytes(b"not a database" * 500)
    done = cli(*BATCH, "--quiet")
    assert (done.returncode, f"{name} is damaged" in done.stderr) == (0, True)
    assert len(whole_articles()) == 2
    assert list(Path("output/.state").glob(f"{name}.damaged-*"))


def test_a_damaged_index_of_documents_is_made_again(sim):
    Path("notes.md").write_text("\n\n".join(web.paragraphs("Lisbon trams", 0)))
    write_article("Lisbon trams", words=100, sources="notes.md")
    next(Path("output/.state/documents").glob("*.db")).write_bytes(b"not a database" * 500)
    assert write_article("Lisbon trams", words=100, sources="notes.md", force=True).sections


@pytest.mark.parametrize("name", ["scan.pdf", "notes.xyz"])
def test_a_row_whose_documents_cannot_be_read_fails_alone_unpaid_and_is_written_once_they_can(sim, name):
    Path(name).write_bytes(b"%PDF-1.4 and nothing more")
    Path("topics.csv").write_text(f"topic,sources\nLisbon trams,{name}\nPorto bridges,\n")
    for result in ["written", "skipped", "skipped", "skipped"]:
        done = write_batch("topics.csv", words=300, web=True)
        assert (results(done), done.stop) == (["failed", result], None)
    assert name in done.outcomes[0].reasons[0]
    assert not [request for request in paid(sim) if "Lisbon" in json.dumps(request.body)]


def test_a_damaged_old_edition_fails_its_topic_alone(sim):
    first, _ = listed(2)
    old = make_article(assignment=assign(first, edition="2020-01-01"))
    slug = shelve(OutputFolder(Path("output")), old)
    Path("output", slug, "article.json").write_text('{"format": 1, "assig')
    done = write_batch("topics.txt", words=300, every="day")
    assert (results(done), done.stop) == (["failed", "written"], None)
    assert f"{slug}/article.json is damaged" in done.outcomes[0].reasons[0]


@pytest.mark.parametrize("step", ["judge", "edit"])
@pytest.mark.parametrize("place", ["notes.md", "page"])
def test_a_figure_that_is_corrected_while_the_run_is_stopped_is_the_one_published(sim, step, place):
    notes = Path("notes.md")
    notes.write_text("The Lisbon trams carried 4,100 riders on their first day of service in the old town.")
    before, sources = notes.stat(), f"{sim.url}/notes" if place == "page" else place

    def script(request):
        if request.path == "/notes":
            return Reply(notes.read_text(), headers={"Content-Type": "text/plain"})
        return NO_CREDIT if request.step == step and "4,100" in notes.read_text() else None

    sim.script = script
    assert write_batch(["Lisbon trams"], words=100, sources=sources).stop
    notes.write_text(notes.read_text().replace("4,100", "7,300"))
    os.utime(notes, ns=(before.st_atime_ns, before.st_mtime_ns))
    article = write_article("Lisbon trams", words=100, sources=sources)
    assert ("7,300" in article.to_json(), "4,100" in article.to_json()) == (True, False)


@pytest.mark.parametrize("command", [["approve"], ["check"], ["revise", "Shorten the first section"]])
def test_a_command_on_a_copy_leaves_the_original_alone(sim, capsys, command):
    article = write_article("Lisbon trams", words=300)
    original = Path("output", article.slug)
    copy = shutil.copytree(original, f"{original} copy")
    page = Path(copy, "index.md")
    page.write_text(page.read_text("utf-8") + "\nMy own words.\n", "utf-8")
    before = contents(original)
    assert run([command[0], copy, *command[1:], "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["slug"] == Path(copy).name
    assert contents(original) == before
    assert [entry.status for entry in entries()] == ["ready", "ready"]
    assert [folder.name for folder in Path("output/.history").iterdir()] == [Path(copy).name]
    workspace = Workspace(Settings.load(), OutputFolder(Path("output")))
    assert (transcript(workspace, article), revisions.revisions(workspace, article)) == ([], [])


def test_undo_on_a_copy_leaves_the_original_alone(sim):
    original = Path("output", write_article("Lisbon trams", words=300).slug)
    shutil.copytree(original, "output/second")
    before = contents(original)
    assert run(["revise", "second", "Shorten the first section"]) == run(["revise", "second", "Undo that"]) == 0
    assert contents(original) == before
    assert Path("output/second/index.md").read_bytes() == before["index.md"]


@pytest.mark.parametrize("given", ["backup/{}", "backup/{}/", "backup/{}/index.md", "nowhere/{}"])
def test_a_path_outside_the_output_folder_is_never_taken_for_the_article_of_that_name(capsys, given):
    slug = shelve(OutputFolder(Path("output")), make_article(reasons=["it has no lead"]))
    shutil.copytree(f"output/{slug}", f"backup/{slug}")
    assert run(["approve", given.format(slug)]) == 2
    assert ("--output" in capsys.readouterr().err) == given.startswith("backup")
    assert [entry.status for entry in entries()] == ["needs-review"]
    assert run(["approve", given.format(slug).replace("backup", "output").replace("nowhere", "./output")]) == 0


@pytest.mark.parametrize("lost", [["article.json"], ["article.json", "index.md"], ["article.json", "../.state"]])
def test_a_folder_that_has_lost_its_record_is_left_alone_and_named(sim, cli, lost):
    listed(1)
    cli(*BATCH)
    [folder] = folders()
    (folder / "photo.jpg").write_bytes(b"mine")
    for name in lost:
        shutil.rmtree(folder / name) if (folder / name).is_dir() else (folder / name).unlink()
    before, sim.log = contents(folder), []
    done = cli(*BATCH)
    assert (done.returncode, contents(folder), sim.log) == (0, before, [])
    assert f"{folder.name}/article.json is missing" in done.stdout
    assert "options changed" not in done.stdout
    assert cli(*BATCH, "--force").returncode == 0
    assert [contents(old) for old in Path("output/.history").glob("*/*")] == [before]


def test_a_save_while_check_runs_is_kept_and_checked(sim):
    article = write_article("Lisbon trams", words=300)
    page = Path("output", article.slug, "index.md")
    page.write_text(page.read_text("utf-8") + "\nA closing thought.\n", "utf-8")

    unsaved = ["\nThere are 9,999 trams.\n"]

    def save_once(request):
        with suppress(IndexError), page.open("a") as file:
            file.write(unsaved.pop())

    sim.script = save_once
    assert run(["check", article.slug]) == 1
    assert page.read_text("utf-8").endswith("A closing thought.\n\nThere are 9,999 trams.\n")
    assert entries()[0].status == "needs-review"


def test_no_update_replaces_a_text_that_it_has_not_seen():
    outputs = OutputFolder(Path("output"))
    slug = shelve(outputs, make_article())
    seen, folder = outputs.text(slug), Path("output", slug)
    (folder / "index.md").write_text(seen + "Mine.\n")
    before = contents(folder)
    with pytest.raises(EditedMeanwhile):
        outputs.update(outputs.load(slug), seen + "Ours.\n", was=seen)
    assert (contents(folder), list(Path("output").glob(".history/*/*"))) == (before, [])


def test_a_disk_that_fills_during_an_update_changes_neither_file(monkeypatch):
    outputs = OutputFolder(Path("output"))
    slug = shelve(outputs, make_article())
    before, synced = contents(Path("output", slug)), []

    def full_at_the_second_file(descriptor):
        synced.append(descriptor)
        if len(synced) == 2:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_at_the_second_file)
    with pytest.raises(OSError, match="No space"):
        outputs.update(replace(outputs.load(slug), tags=[]), "new", was=outputs.text(slug))
    assert contents(Path("output", slug)) == before


def test_a_topic_that_keeps_ending_the_process_comes_to_be_tried_last_and_alone(sim, start):
    poison, *others = listed(3)
    runs = []

    def script(request):
        if request.step == "judge" and len(runs) < 3:
            return Reply(wait=10**6)
        if request.step == "plan" and poison in request.prompt:
            until(lambda: sim.requests("judge"))
            runs[-1].kill()
            return Reply(status=0)

    sim.script = script
    for _ in range(4):
        runs.append(start(*BATCH))
        assert runs[-1].wait(120) == -9
    assert sorted(article.topic for article in whole_articles()) == sorted(others)
    sim.script = lambda request: None
    succeeds(start(*BATCH))
    assert not leftovers()


def test_spend_adds_up_over_versions_even_through_a_stop_and_an_approval(sim, flat_price):
    topics = listed(1)
    write_batch(topics, words=300)
    first = bill(sim)
    [outcome] = write_batch(topics, words=300, force=True).outcomes
    assert outcome.cost == pytest.approx(bill(sim) - first)
    stop_at(sim, "edit", topics, force=True)
    assert entries()[0].cost == pytest.approx(bill(sim))
    assert run(["approve", outcome.slug]) == 0
    sim.log, spent = [], bill(sim)
    write_batch(topics, words=300, force=True)
    assert not sim.requests("write")
    assert entries()[0].cost == pytest.approx(spent + bill(sim))


@pytest.mark.parametrize(
    "command",
    [
        ["write", "Lisbon trams", "--sources", "scan.pdf"],
        ["write", "Lisbon trams", "--model", "local:nothing.gguf"],
        ["batch", "topics.txt", "--model", "local:nothing.gguf"],
    ],
)
def test_a_command_that_is_refused_leaves_no_article_waiting(sim, command):
    listed(3)
    Path("scan.pdf").write_bytes(b"%PDF-1.4 and nothing more")
    assert run(command) == 2
    assert entries() == []


def test_a_force_that_is_refused_is_not_taken_for_one_that_was_cut_short(sim):
    first, _ = listed(2)
    write_batch("topics.txt", words=300)
    assert run(["write", first, "--force", "--model", "local:nothing.gguf"]) == 2
    assert results(write_batch("topics.txt", words=300, force=True)) == ["written", "written"]
