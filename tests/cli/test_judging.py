"""The check's own model, and what the commands show of sums and contrary evidence."""

import json
from pathlib import Path

import pytest

from editor_agent import Settings, write_article
from editor_agent.cli import run
from editor_agent.errors import UsageError
from tests.simulator import model

CHECKING = {"judge", "figures", "contrary", "mend"}
DRAFT = "The firm had 120 staff.[1] Then the firm had 135 staff.[1]\n\n"
DRAFT += "## Growth\n\nThe firm grew.[1] That is 15 more staff."
SUM = "exactly | {135 staff = 135} - {120 staff = 120}"
OUTDATED = "OUTDATED | 1 | 2 | the plan costs $79"


@pytest.fixture
def notes(sim):
    Path("notes").mkdir()
    Path("notes/a.md").write_text("# Old post\n\nThe firm grew from 120 staff to 135 staff. The plan costs $49.")
    Path("notes/b.md").write_text("# Price list\n\nThe firm says that from March the plan costs $79.")

    def script(request):
        lines = model.judged_lines(request.question)
        if request.step in ("write", "edit"):
            return model.as_reply(DRAFT, "The firm", "The firm is larger.")
        if request.step == "judge":
            return "\n".join(f"{number} {'S' if '[' in text else 'N'}" for number, text, _ in lines)
        if request.step == "figures":
            return "\n".join(f"{number}a | {SUM}" for number, _, _ in lines)
        if request.step == "contrary":
            return "\n".join(f"{number} | {OUTDATED}" for number, text, _ in lines if "$49" in text) or "NONE"

    sim.script = script


def edit(slug, old, new):
    page = Path("output", slug, "index.md")
    page.write_text(new.join(page.read_text("utf-8").rsplit(old, 1)), "utf-8")


def test_show_gives_a_sum_and_it_falls_when_a_person_changes_what_it_rests_on(notes, capsys):
    slug = write_article("The firm", sources="notes", words=100).slug
    assert run(["show", slug]) == 0
    assert "135 - 120 = 15, for “15”\n      135: “135 staff” (the article)" in capsys.readouterr().out
    edit(slug, "Then the firm had 135 staff.", "Then the firm had more.")
    assert run(["check", slug]) == 1
    assert "That is 15 more staff.\n    NOT SUPPORTED: no source for 15" in capsys.readouterr().out


def test_check_reads_a_changed_sentence_against_pages_that_the_article_never_cited(notes, capsys):
    article = write_article("The firm", sources="notes", words=100)
    assert [source.title for source in article.sources] == ["Old post"]
    edit(article.slug, "The firm grew.", "The plan costs $49.")
    assert run(["check", article.slug]) == 1
    assert "Price list says “the plan costs $79”" in capsys.readouterr().out


def test_check_reports_contrary_evidence_and_sums_in_a_draft(notes, capsys):
    Path("post.md").write_text("The plan costs $49. The firm took on 15 staff.")
    assert run(["check", "post.md", "--sources", "notes", "--json"]) == 1
    price, staff = json.loads(capsys.readouterr().out)["sentences"]
    assert "Price list says “the plan costs $79”" in price["reason"]
    assert (staff["verdict"], staff["workings"][0]["formula"]) == ("supported", "135 - 120")


def test_the_judge_s_model_gets_the_check_and_nothing_else_at_its_own_price(sim, monkeypatch):
    judge = {"EDITOR_JUDGE_MODEL": "openai:my-judge", "EDITOR_JUDGE_MODEL_PRICE": "1000000/0"}
    for name, value in (sim.env("openai") | judge).items():
        monkeypatch.setenv(name, value)
    sim.plant = 0.2
    article = write_article("Harbour cranes", words=300)
    calls = sim.requests("model")
    assert all((call.body["model"] == "my-judge") == (call.headers["x-editor-stage"] in CHECKING) for call in calls)
    assert article.usage["judge"].cost == article.usage["judge"].input_tokens and article.usage["write"].cost < 1


@pytest.mark.parametrize(
    ("choice", "cause"), [("local", "cannot judge"), ("openai", "OPENAI_API_KEY"), ("x", "provider")]
)
def test_a_judge_that_cannot_be_had_is_refused_by_name(choice, cause):
    with pytest.raises(UsageError, match=f"EDITOR_JUDGE_MODEL.*{cause}"):
        Settings.load({"EDITOR_JUDGE_MODEL": choice})
