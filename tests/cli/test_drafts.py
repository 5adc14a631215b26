"""`check FILE`."""

import json
from pathlib import Path

import pytest

from editor_agent.cli import run
from tests.simulator import Reply
from tests.sources.specimens import ENGLISH, html, markdown, word

DRAFT = ["The harbour of Eastmere handled 12,000 ships in 2025.", "Its new crane lifts 95 tonnes.", "So it goes."]


@pytest.fixture
def notes():
    Path("notes").mkdir()
    Path("notes/port.md").write_bytes(markdown("Port", ENGLISH))


def verdicts(capsys):
    return [sentence["verdict"] for sentence in json.loads(capsys.readouterr().out)["sentences"]]


@pytest.mark.parametrize(("name", "make"), [("a.md", markdown), ("a.txt", markdown), ("notes/a.docx", word)])
def test_a_doubtful_sentence_is_shown_beside_its_source_s_words_and_nothing_changes(sim, notes, capsys, name, make):
    Path(name).write_bytes(make("Harbour", DRAFT[:2]))
    before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    assert run(["check", name, "--sources", "notes"]) == 1
    said = capsys.readouterr().out
    assert f"{DRAFT[1]}\n    NOT SUPPORTED: its source does not give 95\n" in said
    assert "lifts 80 tonnes at a time.” (Port)" in said and DRAFT[0] not in said
    assert {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()} == before
    assert not Path("output").exists() and not sim.requests("search")


def test_a_sound_draft_passes_on_its_own_links(sim, capsys):
    sim.script = lambda request: Reply(html("Port", ENGLISH)) if request.path == "/port" else None
    Path("a.md").write_text(f"The harbour of [Eastmere]({sim.url}/port) handled 12,000 ships.[^1]\n\n[^1]: Port, 1999")
    assert (run(["check", "a.md", "--json"]), verdicts(capsys)) == (0, ["supported"])


def test_web_searches_with_the_draft_s_words(sim, capsys):
    hits = {"organic": [{"title": "Port", "link": f"{sim.url}/port", "snippet": ENGLISH[0]}]}
    sim.script = lambda r: (
        Reply(hits) if r.kind == "search" else Reply(html("Port", ENGLISH)) if r.kind == "page" else None
    )
    Path("a.txt").write_text(" ".join(DRAFT[:2]))
    assert (run(["check", "a.txt", "--web", "--json"]), verdicts(capsys)) == (1, ["supported", "unsupported"])
    assert "Eastmere" in sim.requests("search")[0].body["q"]


def test_with_no_key_figures_are_still_checked(notes, capsys):
    Path("a.md").write_text(" ".join(DRAFT[:2]))
    assert (run(["check", "a.md", "--sources=notes", "--json"]), verdicts(capsys)) == (1, ["supported", "unsupported"])


@pytest.mark.parametrize(
    ("name", "cause"),
    [("a.md", "give --sources"), ("b.md", "No such file"), ("a.pdf", ".docx"), ("slug", "no article")],
)
def test_what_cannot_be_checked_is_named(capsys, name, cause):
    Path("a.md").write_text(DRAFT[0])
    assert run(["check", name]) == 2
    assert cause in capsys.readouterr().err
