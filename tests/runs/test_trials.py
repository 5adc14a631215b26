"""Whole processes under faults, signals and each other."""

import json
import random
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

from editor_agent import write_batch
from editor_agent.assignment import assign
from tests import batches
from tests.batches import (
    BATCH,
    CHECKING,
    bill,
    folders,
    identity,
    leftovers,
    listed,
    most_within,
    paid,
    query,
    steps,
    succeeds,
    until,
    whole_articles,
)
from tests.simulator.server import Reply

start = batches.start


@pytest.mark.soak
def test_forty_topics_all_finish_when_a_quarter_of_all_requests_fail(sim, cli):
    topics, sim.fail = listed(40), 0.25
    done = cli(*BATCH, "--concurrency", 40)
    assert done.returncode == 0, done.stdout + done.stderr
    assert sorted(article.topic for article in whole_articles()) == sorted(topics)
    assert {request.status for request in paid(sim)} == {0, 200, 429, 500}
    assert not leftovers()


@pytest.mark.soak
def test_after_twenty_kills_every_article_is_whole_and_only_calls_in_flight_were_paid_again(sim, start):
    topics, dice = listed(10), random.Random(4)
    write_batch(topics, words=300, output="undisturbed")
    needed, sim.log, sim.speed = len(paid(sim)), [], 30
    lost = 0
    for moment in sorted(dice.sample(range(1, needed - 30), 20)):
        process, sent = start(*BATCH, "--concurrency", 2), len(sim.log)
        until(lambda moment=moment, sent=sent: len(sim.log) > sent and len(set(map(identity, paid(sim)))) >= moment)
        time.sleep(dice.uniform(0, 0.05))
        process.kill()
        assert process.wait() == -signal.SIGKILL
        lost, before = len(paid(sim)) - kept_calls(), lost
        assert lost - before <= 2 * 4  # an article has at most its researcher's four searches out at once
    succeeds(start(*BATCH))
    assert sorted(article.topic for article in whole_articles()) == sorted(topics)
    assert kept_calls() == needed
    assert not leftovers()
    print(f"{len(paid(sim))} calls for {needed} needed")


def kept_calls():
    """The calls that are written down, in the saved articles and for those under way."""
    if not Path("output/.state/state.db").exists():
        return 0
    saved = {article.slug: sum(usage.calls for usage in article.usage.values()) for article in whole_articles()}
    return sum((dict(query("SELECT slug, count(*) FROM calls GROUP BY slug")) | saved).values())


@pytest.mark.soak
def test_two_runs_of_one_list_at_once_write_each_article_once(sim, start):
    topics = listed(10)
    runs = [start(*BATCH, "--json", "--concurrency", 3) for _ in range(2)]
    outcomes = [article for run in runs for article in json.loads(succeeds(run))["articles"]]
    assert sorted(each["topic"] for each in outcomes if each["result"] == "written") == sorted(topics)
    assert max(Counter(map(identity, paid(sim))).values()) == 1
    assert len(whole_articles()) == 10
    assert not Path("output/.history").exists()
    assert not leftovers()


@pytest.mark.soak
def test_a_finished_list_of_a_thousand_makes_no_request_and_loads_no_graph_or_driver(sim, cli):
    listed(1)
    cli(*BATCH)
    [article], [folder] = whole_articles(), folders()
    topics = [article.topic, *(f"Topic {number}" for number in range(999))]
    for topic in topics[1:]:
        copy = replace(article, assignment=assign(topic, words=300))
        shutil.copytree(folder, folder.with_name(copy.slug), copy_function=shutil.copyfile)
        (folder.with_name(copy.slug) / "article.json").write_text(copy.to_json(), "utf-8")
    Path("topics.txt").write_text("\n".join(topics))
    sim.log.clear()
    for command, says in [(BATCH, "1,000 skipped\n"), (["status"], "1,000 ready"), (["--help"], "worker")]:
        python = [sys.executable, "-X", "importtime", "-m", "editor_agent"]
        done = subprocess.run([*python, *command], capture_output=True, encoding="utf-8")
        assert (done.returncode, says in done.stdout, "editor_agent.cli" in done.stderr) == (0, True, True)
        assert not [name for name in ("langgraph", "langchain", "psycopg", "procrastinate") if name in done.stderr]
    assert not sim.log


@pytest.mark.soak
@pytest.mark.usefixtures("flat_price")
def test_a_third_of_the_cost_buys_whole_articles_and_a_run_without_a_budget_finishes_the_rest(sim, cli):
    listed(15)
    cli(*BATCH, "--output", "unlimited")
    budget, calls = bill(sim) / 3, len(paid(sim))
    sim.log.clear()
    done = cli(*BATCH, "--budget", budget)
    assert done.returncode == 1
    assert "budget" in done.stderr
    articles = whole_articles()
    assert len(articles) >= 2
    assert sum(article.cost for article in articles) == pytest.approx(bill(sim))  # nothing was left half written
    assert bill(sim) <= budget
    assert cli(*BATCH).returncode == 0
    assert (len(whole_articles()), len(paid(sim))) == (15, calls)


@pytest.mark.parametrize("sign", [signal.SIGINT, signal.SIGTERM])
def test_a_second_signal_ends_the_run_with_130_and_the_same_command_goes_on(sim, start, sign):
    listed(2)
    sim.script = lambda request: Reply(wait=10**6) if request.step == "edit" else None
    process = start(*BATCH)
    until(lambda: len(sim.requests("edit")) == 2)
    process.send_signal(sign)
    assert (
        process.stderr.readline() == "Waiting up to 60 s to save the 2 calls that are out. Ctrl-C again ends at once.\n"
    )
    process.send_signal(sign)
    assert process.communicate(timeout=60) == ("", "editor-agent: interrupted; the same command goes on from here\n")
    assert (process.returncode, folders()) == (130, [])
    sim.script, sim.log = lambda request: None, []
    succeeds(start(*BATCH))
    assert [step for step in steps(sim) if step not in CHECKING] == ["edit"] * 2
    assert len(whole_articles()) == 2


@pytest.mark.parametrize("command", [BATCH, ("write", "Lisbon trams", "--words=300"), ("plan", "Lisbon trams")])
def test_the_first_ctrl_c_saves_the_calls_that_are_out_and_sends_no_more(sim, start, command):
    listed(1)
    may_answer = threading.Event()
    sim.script = lambda request: may_answer.wait(60) and None if request.step == "plan" else None
    process = start(*command, "--quiet")
    until(lambda: sim.requests("plan"))
    process.send_signal(signal.SIGINT)
    assert "to save the call that is out" in process.stderr.readline()
    may_answer.set()
    assert process.wait(60) == 130
    assert [request.step for request in sim.requests("model")] == ["research", "plan"]
    succeeds(start(*command))
    assert len(sim.requests("plan")) == 1


@pytest.mark.parametrize("room", [0, 300_000, 1_500_000])
def test_a_full_disk_stops_the_run_in_one_line_and_blames_no_topic(sim, cli, room):
    listed(4)
    done = cli(*BATCH, "--quiet", file_size=room)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1), done.stderr
    assert "cannot save to the output folder" in done.stderr
    whole_articles()
    assert cli(*BATCH).returncode == 0
    assert len(whole_articles()) == 4
    assert len(paid(sim)) - kept_calls() <= 4 * 3
    assert not leftovers()


@pytest.mark.soak
def test_a_limit_of_two_requests_a_second_holds_over_ten_topics_and_two_processes(sim, start, monkeypatch):
    monkeypatch.setenv("EDITOR_SEARCH_RPS", "2")
    topics = listed(10)
    Path("backwards.txt").write_text("\n".join(reversed(topics)))
    for run in [start("batch", name, "--words", 300, "--concurrency", 5) for name in ("topics.txt", "backwards.txt")]:
        succeeds(run)
    assert len(sim.requests("search")) >= 20
    assert most_within(5, sim.requests("search")) <= 2 * 5 + 2  # a busy machine may deliver one second's late


def test_an_interrupted_force_goes_on_with_the_articles_that_it_had_left(sim, start):
    first, second = listed(2)
    succeeds(start(*BATCH))
    sim.log.clear()
    sim.script = lambda request: Reply(wait=10**6) if request.step == "edit" and len(sim.requests("plan")) > 1 else None
    process = start(*BATCH, "--force", "--concurrency", 1)
    until(lambda: len(sim.requests("edit")) == 2)
    process.kill()
    assert len(whole_articles()) == 2
    sim.script, sim.log = lambda request: None, []
    outcomes = json.loads(succeeds(start(*BATCH, "--force", "--json")))["articles"]
    assert [(each["topic"], each["result"]) for each in outcomes] == [(first, "skipped"), (second, "written")]
    assert [step for step in steps(sim) if step not in CHECKING] == ["edit"]
    assert len(list(Path("output/.history").glob("*/*"))) == 2
    assert not leftovers()
