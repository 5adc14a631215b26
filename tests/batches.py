"""What the tests of batches and workers share: lists, real processes, and a look at what they left."""

import io
import json
import os
import sqlite3
import time
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import psycopg
import pytest
from PIL import Image

from editor_agent.models.prices import price
from editor_agent.settings import Settings
from editor_agent.storage.output_folder import OutputFolder, text_hash
from tests.commands import Command
from tests.simulator.server import Reply
from tests.simulator.web import TRAITS, WORDS

BATCH = ("batch", "topics.txt", "--words", "300")
CHECKING = ["judge", "figures", "contrary", "mend"]  # the stages of the fact check


def listed(count, path="topics.txt"):
    """Write a list of topics, none of which is part of another."""
    topics = [f"Lisbon {trait} {word} plan" for trait in TRAITS for word in WORDS][:count]
    Path(path).write_text("\n".join(topics), "utf-8")
    return topics


@pytest.fixture
def start():
    """Starts the real command, and kills whatever is still running when the test ends."""
    started = []

    def run(*arguments, **options):
        started.append(Command(*arguments, **options))
        return started[-1]

    yield run
    for process in started:
        process.kill()
        process.communicate()


def succeeds(process):
    output, errors = process.communicate(timeout=300)
    assert process.returncode == 0, errors
    return output


def until(condition):
    give_up = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < give_up, "it never happened"
        time.sleep(0.005)


def folders(output="output"):
    return sorted(Path(output).glob("[!.]*"))


def whole_articles(output="output"):
    """Every visible folder's article, having checked that nothing of it is missing."""
    articles = []
    for folder in folders(output):
        assert sorted(file.name for file in folder.iterdir()) == ["article.json", "cover.png", "index.md"]
        articles.append(OutputFolder(Path(output)).load(folder.name))
        assert text_hash((folder / "index.md").read_text("utf-8")) == articles[-1].text_hash
        Image.open(io.BytesIO((folder / "cover.png").read_bytes())).verify()
    return articles


def query(sql, file="state.db"):
    with closing(sqlite3.connect(f"output/.state/{file}", timeout=60)) as connection:
        return connection.execute(sql).fetchall()


def sql(url, statement):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else []


def leftovers():
    """Whatever is kept of work in progress."""
    rows = [query(f"SELECT * FROM {table}") for table in ("calls", "unfinished", "budgets")]
    rows += [query(f"SELECT thread_id FROM {table}", "checkpoints.db") for table in ("checkpoints", "writes")]
    return [row for found in rows for row in found] + list(Path("output/.state").glob("*/*"))


def paid(sim):
    return [request for request in sim.log if request.kind in ("model", "search")]


def identity(request):
    return json.dumps(request.body, sort_keys=True)


def bill(sim):
    """What the services would charge, by their own record."""
    given = {"EDITOR_MODEL_PRICE": os.environ.get("EDITOR_MODEL_PRICE", "")}
    settings, now = Settings.load(sim.env() | given), datetime.now(UTC)
    tokens = [(*request.tokens, request.written) for request in sim.requests("model")]
    searches = sum(request.status == 200 for request in sim.requests("search"))
    return searches * settings.search_price + sum(price(settings, now, i, o, c, w) for i, c, o, w in tokens)


def most_within(seconds, requests):
    starts = [request.start for request in requests]
    return max(sum(first <= start < first + seconds for start in starts) for first in starts)


def finding_nothing(topic):
    """A script under which that topic fails for want of sources, even when it searches for a bare heading."""

    def script(request):
        if request.kind == "search" and (topic in request.body["q"] or "Lisbon" not in request.body["q"]):
            return Reply({"organic": []})

    return script


def steps(sim):
    return sorted(request.step or request.kind for request in sim.log)
