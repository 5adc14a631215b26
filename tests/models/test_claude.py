"""Claude through its own API."""

import os
import subprocess
from pathlib import Path

import pytest

from editor_agent import errors, write_article
from editor_agent.cli import run
from editor_agent.errors import Refused, RunStopped
from editor_agent.settings import Settings
from tests.models.asking import HELLO, ask, every_provider, first, model
from tests.simulator import Reply, claude

__all__ = ["every_provider"]


def refusal(status, kind, message):
    return Reply(claude.error(kind, message), status)


def test_its_key_comes_last():
    keys = {"ANTHROPIC_API_KEY": "key-0123"}
    assert (Settings.load(keys).provider, Settings.load(keys).model) == ("anthropic", "claude-haiku-5-5")
    assert Settings.load(keys | {"GEMINI_API_KEY": "key-0123"}).provider == "gemini"


def test_it_is_sent_its_own_key_and_no_other_credential(sim, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "another-program-s")
    assert ask("anthropic") == "OK"
    assert "anthropic-secret" in str(sim.log[0].headers) and "another" not in str(sim.log[0].headers)


@pytest.mark.parametrize("watcher", [None, lambda event: None])
def test_the_bill_counts_what_is_read_from_the_cache_and_written_to_it_and_no_judge_writes(sim, watcher):
    article = write_article("Lisbon trams", model="anthropic", watcher=watcher)
    dollars = 0
    for call in sim.requests("model"):
        tokens_in, cached, out = call.tokens
        dollars += ((tokens_in - cached - call.written) * 0.10 + cached * 0.01 + call.written * 0.125 + out * 0.5) / 1e6
    assert article.cost - article.usage["search"].cost == pytest.approx(dollars)
    assert {call.step for call in sim.requests("model") if call.written} == {"research", "plan", "write"}


def test_each_writer_of_a_quick_article_reads_the_dossier_from_the_cache(sim):
    write_article("Lisbon trams", model="anthropic", quick=True)
    [outline] = sim.requests("outline")
    assert {call.tokens[1] for call in sim.requests("write")} == {outline.tokens[0]}


@pytest.mark.parametrize(
    ("reply", "meaning", "words"),
    [
        (refusal(400, "invalid_request_error", "Your credit balance is too low"), RunStopped, "no credit"),
        (refusal(401, "authentication_error", "invalid x-api-key"), RunStopped, "key in ANTHROPIC_API_KEY"),
        (refusal(404, "not_found_error", "model: claude-9"), RunStopped, "EDITOR_MODEL"),
        (("Half", "refusal"), Refused, "filter"),
    ],
)
def test_what_no_waiting_mends_is_sent_once(sim, reply, meaning, words):
    first(sim, reply)
    with pytest.raises(meaning, match=words):
        ask("anthropic")
    assert len(sim.log) == 1


@pytest.mark.parametrize("listen", [None, lambda *_: None])
@pytest.mark.parametrize(
    "reply",
    [
        refusal(529, "overloaded_error", "Overloaded"),
        refusal(429, "rate_limit_error", "This request would exceed the rate limit"),
        Reply(status=0),
        ("Half", "length"),
        ("Half", None),
    ],
)
def test_a_failed_or_unfinished_reply_is_asked_for_again(sim, reply, listen):
    first(sim, reply)
    assert (model("anthropic").ask("trial", HELLO, str, 50, listen=listen), len(sim.log)) == ("OK", 2)


def test_without_its_extra_nothing_is_spent_and_the_command_is_given(sim, monkeypatch, capsys):
    monkeypatch.setattr(errors, "find_spec", lambda name: None)
    assert run(["write", "Lisbon trams", "--model", "anthropic"]) == 2
    assert "pip install '.[anthropic]'" in capsys.readouterr().err and sim.log == []
    monkeypatch.setenv("EDITOR_MAKE_INSTALLS", "local anthropic")
    assert run(["serve", "--model", "anthropic"]) == 4


def test_make_installs_the_extra_that_is_asked_for_once():
    Path("bin").mkdir()
    scripts = {"editor-agent": 'case "$EDITOR_MAKE_INSTALLS" in *anthropic*) exit 4;; esac', "pip": 'echo "$@"'}
    for name, script in scripts.items():
        Path("bin", name).write_text(f"#!/bin/sh\n{script}\n")
        Path("bin", name).chmod(0o755)
    makefile = Path(__file__).parents[2] / "Makefile"
    command = ["make", "-f", makefile, "-o", ".venv/.base", "article", "TOPIC=Trams", "BIN=bin"]
    done = subprocess.run(command, capture_output=True, text=True, env={"PATH": os.environ["PATH"]}, check=True)
    assert done.stdout.count(".[anthropic]") == 1
