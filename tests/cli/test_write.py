import json
import socket
from pathlib import Path

import pytest

from editor_agent.cli import run
from tests.simulator import Reply

WRITE = ["write", "The harbour", "--words", "300"]


def test_the_result_goes_to_standard_output_and_plain_progress_to_standard_error(sim, cli):
    done = cli("write", "港口的历史", "--words", 300)
    assert done.returncode == 0 and "港口的历史" in Path(done.stdout.strip()).read_text("utf-8")
    assert "search" in done.stderr and "tokens" in done.stderr and "\x1b" not in done.stderr


def test_a_finished_article_is_skipped_with_a_word_on_force(sim, capsys):
    assert run([*WRITE, "--quiet"]) == 0 and capsys.readouterr() == ("", "")
    sim.log.clear()
    assert run([*WRITE, "--json"]) == 0 and not sim.log
    out, err = capsys.readouterr()
    assert json.loads(out)["articles"][0]["result"] == "skipped" and "--force" in err


def test_a_style_file_from_windows_reaches_the_writers_and_no_search(sim):
    Path("style.txt").write_bytes("多用短句，语气平实。\r\n不要用感叹号。".encode("gbk"))
    assert run([*WRITE, "--style", "style.txt"]) == 0
    assert all("多用短句，语气平实。\n不要用感叹号。" in request.prompt for request in sim.requests("write"))
    assert not any("短句" in request.body["q"] for request in sim.requests("search"))


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (["--words", "5"], "from 100"),
        (["--lang", "klingon"], "klingon"),
        (["--sources", "nowhere"], "nowhere"),
        (["--sources", "old.doc"], ".docx"),
        (["--sources", "broken.pdf"], "damaged"),
        (["--style", "nowhere.md"], "nowhere.md"),
        (["--style", "."], "cannot read"),
        (["--style", "picture.png"], "not a text file"),
        (["--model", "gpt-6"], "provider:name"),
        (["--model", "openai:gpt-6-luna"], "OPENAI_API_KEY"),
        (["--output", "old.doc"], "output folder"),
    ],
)
def test_a_mistake_gets_one_line_and_costs_nothing(sim, capsys, mistake, cause):
    for name in ("old.doc", "broken.pdf", "picture.png"):
        Path(name).write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    assert run([*WRITE, "--quiet", *mistake]) == 2
    out, err = capsys.readouterr()
    assert not out and err.count("\n") == 1 and cause in err and not sim.log


def test_a_wrong_option_gets_one_line(cli):
    done = cli("write", "The harbour", "--words", "many")
    assert done.returncode == 2 and done.stderr.count("\n") == 1 and "--words" in done.stderr


def test_wikipedia_refuses_recent(sim, monkeypatch, capsys):
    monkeypatch.delenv("SERPER_API_KEY")
    monkeypatch.delenv("DEEPSEEK_API_KEY")
    assert run([*WRITE, "--model", "deepseek", "--recent", "week"]) == 2
    assert "SERPER_API_KEY" in capsys.readouterr().err and not sim.log


def test_a_refused_key_ends_with_the_service_s_words(sim, capsys):
    sim.script = lambda request: Reply({"message": "Unauthorized.", "statusCode": 403}, 403)
    assert run([*WRITE, "--quiet"]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert line.startswith("editor-agent: serper refused the key in SERPER_API_KEY;")
    assert line.endswith("(serper answered 403: Unauthorized.)")


def test_a_source_address_that_cannot_be_read_fails_with_the_cause(sim, monkeypatch, capsys):
    monkeypatch.delenv("EDITOR_ALLOW_PRIVATE_URLS")
    assert run([*WRITE, "--quiet", "--sources", f"{sim.url}/page/0/harbour"]) == 1
    assert "EDITOR_ALLOW_PRIVATE_URLS" in capsys.readouterr().err and not sim.log


def test_when_search_cannot_be_reached_it_offers_the_command_for_notes(sim, monkeypatch, capsys):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("SERPER_BASE_URL", f"http://127.0.0.1:{closed.getsockname()[1]}")
        assert run([*WRITE, "--quiet"]) == 1
    err = capsys.readouterr().err
    assert "cannot reach serper" in err and "make article TOPIC='The harbour' SOURCES=" in err
