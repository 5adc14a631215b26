"""A new account's limits, met at the default settings."""

import json
from pathlib import Path

import pytest

from editor_agent import write_article, write_batch
from editor_agent.calls.pace import Gate
from editor_agent.calls.threads import start as in_a_thread
from editor_agent.cli import run
from editor_agent.errors import Outage, RunStopped
from editor_agent.storage import paces
from editor_agent.storage.output_folder import OutputFolder
from tests.batches import BATCH, listed, start, succeeds, until, whole_articles
from tests.models.asking import ask, error, every_provider
from tests.simulator.accounts import Account

__all__ = ["every_provider", "start"]


def refused_share(sim):
    calls = sim.requests("model")
    return sum(call.status == 429 for call in calls) / len(calls)


@pytest.mark.soak
@pytest.mark.parametrize(("name", "limit"), [("openai", {"tokens_a_minute": 60_000}), ("glm", {"in_flight": 3})])
def test_a_batch_finds_the_pace_that_its_account_allows(sim, name, limit):
    sim.account, sim.speed = Account(**limit), 40
    done = write_batch(listed(16), model=name, words=300)
    assert [outcome.status for outcome in done.outcomes] == ["ready"] * 16
    assert 0 < refused_share(sim) <= 0.25


@pytest.mark.soak
def test_workers_share_one_pace(sim, url, start, monkeypatch):
    sim.account, sim.speed = Account(in_flight=2), 20
    monkeypatch.setenv("EDITOR_MODEL", "glm")
    listed(12)
    for _ in range(3):
        start("worker", "--concurrency=4")
    succeeds(start(*BATCH, "--queue", "--concurrency=12"))
    assert len(whole_articles()) == 12
    assert 0 < refused_share(sim) <= 0.25


def test_the_article_that_began_first_is_served_first_whichever_process_has_it():
    database, served = OutputFolder(Path("output")).database, []
    here, there = Gate("glm"), Gate("glm")

    def call(gate, rank):
        with gate.seat(database, rank, lambda: None):
            served.append(rank)

    with here.seat(database, 0, lambda: None):
        here.note_refusal(database)
        waiting = [in_a_thread("checks", call, *each) for each in [(here, 4), (there, 3), (here, 2), (there, 1)]]
        until(lambda: sorted(paces.tell(database, "glm", "onlooker", 0, None).waiting) == [1, 2])
        assert served == []
    for each in waiting:
        each.result()
    assert served == [1, 2, 3, 4]


def test_a_service_that_takes_nothing_is_given_up_on(sim):
    sim.script = lambda request: error(429, "Slow down")
    with pytest.raises(Outage, match="attempt 10"):
        ask()
    assert len(sim.log) == 10


def test_a_free_gemini_key_has_enough_for_doctor_and_an_article_and_then_names_a_larger_allowance(sim):
    sim.account, sim.plant = Account(requests_a_day=20), 0.1
    assert run(["doctor", "--model", "gemini"]) == 0
    assert write_article("Lisbon trams", model="gemini").status == "ready"
    with pytest.raises(RunStopped, match=r"today's allowance .* EDITOR_MODEL=gemini:gemini-3\.5-flash-lite"):
        write_article("Porto ferries", model="gemini")
    assert write_article("Porto ferries", model="gemini:gemini-3.5-flash-lite").status == "ready"


def test_qwen_makes_all_of_a_round_s_searches(sim):
    write_article("Lisbon trams", model="qwen", words=300)
    assert len(sim.requests("search")) == 5


@pytest.mark.parametrize("name", ["glm", "anthropic"])
def test_each_call_that_goes_on_with_a_conversation_finds_it_in_the_cache(sim, name):
    write_article("Lisbon trams", model=name)
    for earlier, later in [("research", "plan"), ("write", "edit")]:
        [first], [second] = sim.requests(earlier), sim.requests(later)
        assert json.dumps(first.body.get("tools")) == json.dumps(second.body.get("tools"))
        assert second.tokens[1] == first.tokens[0]
