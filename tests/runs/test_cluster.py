"""Workers and queued batches as real processes, on the PostgreSQL that .ci/cluster.sh starts."""

import json
import os
import shlex
import socket
import subprocess
import threading
import uuid
from collections import Counter
from pathlib import Path

import pytest

from editor_agent import write_batch
from editor_agent.assignment import assign
from editor_agent.errors import RunStopped
from editor_agent.runs.cluster import orders
from editor_agent.runs.workspace import Workspace
from editor_agent.settings import Settings
from editor_agent.storage.output_folder import OutputFolder
from tests import batches
from tests.batches import (
    BATCH,
    CHECKING,
    bill,
    finding_nothing,
    folders,
    identity,
    listed,
    most_within,
    paid,
    sql,
    steps,
    succeeds,
    until,
    whole_articles,
)
from tests.simulator.server import Reply

start = batches.start
PROGRESS = ["calls", "unfinished", "budgets", "checkpoints", "checkpoint_blobs", "checkpoint_writes"]


def leftovers(url, tables=(*PROGRESS, "orders", "procrastinate_jobs")):
    return [table for table in tables if sql(url, f"SELECT 1 FROM {table} LIMIT 1")]


@pytest.fixture
def workers(sim, url, start):
    """Starts workers together, each in a folder of its own."""

    def run(count, concurrency=4, **env):
        started = []
        for _ in range(count):
            (home := Path(f"worker-{uuid.uuid4().hex}")).mkdir()
            environment = os.environ | {"TMPDIR": str(Path.cwd())} | env
            started.append(start("worker", "--concurrency", concurrency, cwd=home, env=environment))
        for process in started:
            assert process.stderr.readline().startswith("Ready"), process.communicate()
        return started

    return run


@pytest.fixture
def queue(url, start):
    """Starts a queued batch on a machine that has no keys."""
    env = {name: value for name, value in os.environ.items() if not name.endswith("_API_KEY")}
    return lambda *options: start(*BATCH, "--queue", *options, env=env | {"EDITOR_DATABASE_URL": url})


def hold_back(sim, step):
    """Calls of that step get no answer until the event is set."""
    gate = threading.Event()
    sim.script = lambda request: gate.wait(120) and None if request.step == step else None
    return gate


def repeats(sim):
    return sum(count - 1 for count in Counter(map(identity, paid(sim))).values())


@pytest.mark.soak
def test_sixty_topics_on_three_workers_outlive_a_killed_worker_and_a_restart_of_the_database(sim, url, workers, queue):
    topics, sim.speed = listed(60), 50
    victim, *others = workers(3)
    batch = queue("--json")
    until(lambda: len(folders()) >= 10)
    gate, planned = hold_back(sim, "plan"), len(sim.requests("plan"))
    until(lambda: len(sim.requests("plan")) >= planned + 10)  # more than the other two can have out
    victim.kill()
    gate.set()
    until(lambda: len(folders()) >= 25)
    control = shlex.split(os.environ["TEST_POSTGRES_CTL"])
    subprocess.run([*control, "restart", "-m", "immediate"], check=True)
    assert len(folders()) < 60
    outcomes = json.loads(succeeds(batch))["articles"]
    assert [outcome["result"] for outcome in outcomes] == ["written"] * 60
    assert sorted(article.topic for article in whole_articles()) == sorted(topics)
    assert not Path("output/.history").exists()
    assert len(sim.requests("plan")) > 60  # the victim did die with calls out
    assert repeats(sim) <= 4 * 3  # the victim's four articles, with a call out for each section
    for worker in others:
        worker.terminate()
        succeeds(worker)
    assert not leftovers(url)
    assert not list(Path().glob("worker-*/*"))
    print(f"{repeats(sim)} of {len(paid(sim))} calls were repeats")


@pytest.mark.soak
def test_an_article_that_keeps_ending_its_worker_is_parked_and_its_neighbours_are_written(sim, url, workers, queue):
    poison, *others = listed(3)
    alive, gate = workers(1), threading.Event()

    def script(request):
        if request.step == "judge" and not gate.is_set() and len(alive) < 3:
            gate.wait(120)  # so that the neighbours are under way at the first two crashes
        if request.step == "plan" and poison in request.prompt:
            alive[-1].kill()
            return Reply(status=0)

    sim.script, batch = script, queue("--json")
    for _ in range(3):
        alive[-1].wait(120)
        sql(url, "UPDATE procrastinate_workers SET last_heartbeat = now() - interval '1 hour'")
        alive += workers(1)
    gate.set()
    parked, *written = json.loads(batch.communicate(timeout=300)[0])["articles"]
    assert (parked["reasons"][0].startswith("3 workers died"), "parked" in parked["notices"][0]) == (True, True)
    assert [(each["topic"], each["result"]) for each in written] == [(topic, "written") for topic in others]
    assert json.loads(succeeds(queue("--json")))["articles"][0]["result"] == "parked"
    sim.script = lambda request: None
    assert json.loads(succeeds(queue("--json", "--force", "--limit", 1)))["articles"][0]["result"] == "written"


@pytest.mark.soak
def test_sigterm_lets_a_worker_keep_its_calls_in_flight_and_another_goes_on_at_once(sim, url, workers, queue):
    listed(2)
    [first], gate = workers(1), hold_back(sim, "edit")
    batch = queue()
    until(lambda: len(sim.requests("edit")) == 2)
    first.terminate()
    workers(1)
    gate.set()
    succeeds(first)
    succeeds(batch)
    assert (len(whole_articles()), repeats(sim)) == (2, 0)


@pytest.mark.soak
def test_a_killed_batch_collects_what_the_workers_went_on_to_finish(sim, url, workers, queue):
    listed(3)
    workers(1)
    gate, batch = hold_back(sim, "edit"), queue()
    until(lambda: len(sim.requests("edit")) == 3)
    batch.kill()
    gate.set()
    until(lambda: sql(url, "SELECT count(answer) FROM orders") == [(3,)])
    sim.log.clear()
    succeeds(queue())
    assert (len(whole_articles()), sim.log) == (3, [])
    until(lambda: not leftovers(url))


@pytest.mark.soak
def test_an_interrupted_batch_takes_back_its_orders(sim, url, workers, queue):
    listed(4)
    workers(1, concurrency=1)
    gate, batch = hold_back(sim, "edit"), queue()
    until(lambda: sim.requests("edit"))
    batch.terminate()
    assert batch.wait(60) == 130
    gate.set()
    until(lambda: not leftovers(url, ["orders", "procrastinate_jobs"]))
    assert len(sim.requests("plan")) == 1


@pytest.mark.soak
@pytest.mark.usefixtures("flat_price")
def test_the_budget_and_the_rate_limit_hold_over_all_workers(sim, url, workers, queue):
    listed(12)
    workers(2, concurrency=3, EDITOR_SEARCH_RPS="2")
    batch = queue("--budget", 0.15)
    assert "budget" in batch.communicate(timeout=300)[1]
    articles = whole_articles()
    assert (batch.returncode, len(articles) >= 4) == (1, True)
    assert sum(article.cost for article in articles) == pytest.approx(bill(sim))
    assert bill(sim) <= 0.15
    assert most_within(3, sim.requests("search")) <= 2 * 3 + 2  # a busy machine may deliver one second's late


@pytest.mark.soak
def test_a_workers_failures_reach_the_batch_and_its_keys_never_reach_the_database(sim, url, workers, queue):
    bad, _ = listed(2)
    workers(1)
    sim.script = finding_nothing(bad)
    failed, written = json.loads(queue("--json").communicate(timeout=300)[0])["articles"]
    assert (failed["result"], written["result"], "no sources" in failed["reasons"][0]) == ("failed", "written", True)

    sql(url, "CREATE TABLE seen AS TABLE orders")
    sql(url, "CREATE RULE keep AS ON DELETE TO orders DO ALSO INSERT INTO seen VALUES (old.*)")
    sim.script = lambda request: Reply({"error": "Bad key model-key-0123"}, 401) if request.step == "edit" else None
    batch = queue("--force")
    assert "401: Bad key ***" in batch.communicate(timeout=300)[1]
    tables = sql(url, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    stored = repr([sql(url, f"TABLE {table}") for (table,) in tables])
    assert "Bad key" in stored
    assert "key-0123" not in stored


@pytest.mark.soak
def test_a_budget_is_refused_when_the_workers_do_not_know_their_price(sim, url, workers, queue):
    listed(1)
    workers(1, EDITOR_MODEL="deepseek:unheard-of")
    batch = queue("--budget", 1)
    assert "EDITOR_MODEL_PRICE" in batch.communicate(timeout=300)[1]
    assert (batch.returncode, sim.log) == (2, [])


@pytest.mark.parametrize(("options", "words"), [(["--sources", "."], "cannot read"), (["--model", "local"], "--model")])
def test_what_cannot_travel_to_a_worker_is_refused(queue, options, words):
    listed(1)
    batch = queue(*options)
    assert words in batch.communicate(timeout=300)[1]
    assert batch.returncode == 2


def test_a_batch_with_no_worker_says_so_and_gives_up(url, monkeypatch):
    monkeypatch.setattr(orders, "WAIT_FOR_WORKERS", 0.5)
    events = []
    done = orders.run_queued(
        Workspace(Settings.load(), OutputFolder(Path("output"), url), events.append), [assign("Trams")]
    )
    assert "no worker" in str(done.stop)
    assert [outcome.result for outcome in done.outcomes] == ["pending"]
    assert len([event for event in events if "waiting for a worker" in event.text]) == 1


def test_folders_that_share_a_database_keep_their_articles_and_their_progress_apart(sim, url):
    topics = listed(1)
    sim.script = lambda request: Reply({"message": "no"}, 400) if request.step == "write" else None
    write_batch(topics, words=300, output="one")
    sim.script = lambda request: None
    write_batch(topics, words=400, output="two")
    [[failed], [ready]] = [OutputFolder(Path(name), url).entries() for name in ("one", "two")]
    assert (failed.status, failed.cost > 0, ready.status) == ("failed", True, "ready")
    sim.log.clear()
    assert write_batch(topics, words=300, output="one").ok
    assert [step for step in steps(sim) if step not in CHECKING] == ["edit", "write"] and not leftovers(url, PROGRESS)


def test_a_database_that_is_not_there_is_told_at_once_without_its_password():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(RunStopped, match="EDITOR_DATABASE_URL") as raised:
            OutputFolder(Path("output"), f"postgresql://me:hunter22@127.0.0.1:{unused.getsockname()[1]}/articles")
    assert "hunter22" not in str(raised.value)
