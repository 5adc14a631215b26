import json
import re
from pathlib import Path

import pytest

from editor_agent.cli import run
from editor_agent.env_file import VARIABLES
from editor_agent.models import embedded
from tests.simulator import Reply


def to_mend(capsys):
    status = run(["doctor", "--json"])
    faults = {each["name"]: each["finding"] for each in json.loads(capsys.readouterr().out) if not each["ok"]}
    assert status == (2 if faults else 0)
    return faults


def test_sound_settings_are_tried_afresh_each_time_for_under_a_cent(sim, capsys):
    assert run(["doctor"]) == 0
    head, *lines, bill = capsys.readouterr().out.splitlines()
    assert [line.split()[:2] for line in lines] == [
        ["ok", name] for name in ("model", "tools", "stream", "judge", "search", "page", "cover", "output")
    ]
    assert "Python 3." in head and 0 < float(bill.rpartition("$")[2]) < 0.01
    assert (run(["doctor"]), len(sim.requests("model")), len(sim.requests("search"))) == (0, 6, 2)


@pytest.mark.parametrize(
    ("name", "script"),
    [
        ("tools", lambda request: "391" if "tools" in request.body and not request.body["stream"] else None),
        ("stream", lambda request: Reply({"error": "No streams"}, 400) if request.body.get("stream") else None),
        ("judge", lambda request: "1 S\n2 S" if request.step == "judge" else None),
    ],
)
def test_a_model_that_cannot_do_one_thing_is_told_from_one_that_can(sim, capsys, name, script):
    sim.script = script
    [(failed, finding)] = to_mend(capsys).items()
    assert failed == name and "EDITOR_MODEL" in finding


def test_every_search_service_that_is_set_up_is_tried(sim, capsys, monkeypatch):
    monkeypatch.setenv("BOCHA_API_KEY", "bocha-secret")
    monkeypatch.setenv("BOCHA_BASE_URL", sim.url)
    sim.script = lambda r: Reply({"code": "401", "msg": "bocha-secret?"}, 401) if "web-search" in r.path else None
    assert to_mend(capsys) == {
        "bocha": "bocha refused the key in BOCHA_API_KEY; copy it again from your account there, into .env "
        "(bocha answered 401: ***?)"
    }


@pytest.mark.parametrize(("kind", "variable"), [("model", "DEEPSEEK_API_KEY"), ("search", "SERPER_API_KEY")])
def test_a_refused_key_is_named_by_its_variable_and_the_rest_is_still_tried(sim, capsys, kind, variable):
    refusal = Reply({"error": {"message": f"{kind}-key-0123 is wrong"}}, 401)
    sim.script = lambda request: refusal if request.kind == kind else None
    [(name, finding)] = to_mend(capsys).items()
    assert (
        name == kind
        and variable in finding
        and "*** is wrong" in finding
        and sim.requests("model")
        and sim.requests("search")
    )


def test_a_failing_service_is_not_tried_for_long(sim, capsys):
    sim.script = lambda request: Reply("down", 503)
    assert list(to_mend(capsys)) == ["model", "search"] and len(sim.log) == 6


def test_a_search_that_finds_nothing_is_a_fault(sim, capsys):
    sim.script = lambda request: Reply({}) if request.kind == "search" else None
    assert "SERPER_BASE_URL" in to_mend(capsys)["search"]


def test_an_image_model_without_its_key_is_a_fault(sim, capsys, monkeypatch):
    monkeypatch.setenv("EDITOR_IMAGE_MODEL", "gpt-image-2.6-flare")
    assert "OPENAI_API_KEY" in to_mend(capsys)["cover"]


def test_with_no_key_it_names_the_missing_extra_and_loads_no_model(sim, capsys, monkeypatch):
    monkeypatch.delenv("DEEPSEEK_API_KEY")
    monkeypatch.delenv("SERPER_API_KEY")
    monkeypatch.setattr(embedded, "find_spec", lambda name: None)
    assert "`local` extra" in to_mend(capsys)["model"]
    assert [request.path for request in sim.log] == ["/w/api.php"]


def test_pages_that_cannot_be_read_are_a_fault_with_its_cause(sim, capsys, monkeypatch):
    monkeypatch.delenv("EDITOR_ALLOW_PRIVATE_URLS")
    [(name, finding)] = to_mend(capsys).items()
    assert name == "page" and "it is a private address" in finding


def test_a_judge_that_does_not_exist_is_named_by_its_own_variable(sim, capsys, monkeypatch):
    monkeypatch.setenv("EDITOR_JUDGE_MODEL", "deepseek:deepseek-chat")
    assert "name another in EDITOR_JUDGE_MODEL" in to_mend(capsys)["judge"]


def test_a_misspelt_name_in_the_env_file_is_named_and_another_program_s_is_not(sim, capsys):
    Path(".env").write_text("GEMINI_APIKEY=secret\nEDITOR_MODLE=openai\nAWS_REGION=eu\n")
    first, second = to_mend(capsys)[".env"].split("; ")
    assert first == "GEMINI_APIKEY is no setting: is it GEMINI_API_KEY?" and second.endswith("EDITOR_MODEL?")


def test_every_variable_of_the_example_file_and_the_docs_is_known():
    root = Path(__file__).parent.parent.parent
    text = (root / ".env.example").read_text() + (root / "docs/settings.md").read_text()
    assert set(re.findall(r"\b(?:EDITOR|WORDPRESS|WECHAT)_[A-Z_]*[A-Z]\b|\b[A-Z]+_API_KEY", text)) <= VARIABLES


def test_a_refused_key_that_hides_the_one_in_the_env_file_is_named_so(sim, capsys):
    Path(".env").write_text("SERPER_API_KEY=the-good-key\nSERPER_API_KEY=\n")
    sim.script = lambda request: Reply({"message": "Unauthorized."}, 403) if request.path == "/search" else None
    assert "overrides the key in .env" in to_mend(capsys)["search"]


def test_a_key_that_is_not_set_is_not_called_refused(sim, capsys, monkeypatch):
    monkeypatch.delenv("DEEPSEEK_API_KEY")
    monkeypatch.setenv("EDITOR_MODEL", "deepseek")
    sim.script = lambda request: Reply({"error": "No key"}, 401) if "messages" in request.body else None
    assert "DEEPSEEK_API_KEY is not set" in to_mend(capsys)["model"]
