"""What was spent is counted once, and never falls."""

import shutil
import time
from pathlib import Path

import pytest

from editor_agent import write_article, write_batch
from editor_agent.article import Usage
from editor_agent.publish.takedown import remove
from editor_agent.runs.workspace import Workspace
from editor_agent.settings import Settings
from editor_agent.storage.output_folder import OutputFolder
from tests.batches import bill
from tests.samples import make_article, shelve
from tests.simulator.server import Reply


@pytest.fixture
def outputs():
    return OutputFolder(Path("output"))


def test_it_is_the_services_own_bill_through_stops_rewrites_and_removals(sim, flat_price, outputs):
    workspace, paid = Workspace(Settings.load(), outputs), 0.0

    def settle():
        nonlocal paid
        sim.log = [request for request in sim.log if request.status == 200]
        paid, sim.log = paid + bill(sim), []
        assert outputs.spent() == pytest.approx(paid)

    slug = write_article("Lisbon trams", words=100).slug
    settle()
    write_article("Lisbon trams", words=100, force=True)
    settle()
    sim.script = lambda request: Reply({}, 402) if request.step == "write" else None
    write_batch(["Lisbon trams", "Lisbon ferries"], words=100, force=True)
    settle()
    for entry in outputs.entries():
        remove(workspace, entry.slug)
        settle()
    sim.script = lambda request: None
    time.sleep(1)  # an article's date has whole seconds
    assert write_article("Lisbon trams", words=100).slug == slug
    settle()


def test_a_folder_that_is_renamed_deleted_or_put_back_counts_once(outputs):
    slug = shelve(outputs, make_article(usage={"write": Usage(cost=0.5), "chat": Usage(cost=None)}))
    assert outputs.spent() == 0.5
    (outputs.path / slug).rename(outputs.path / "renamed")
    assert outputs.spent() == 0.5
    shutil.move(outputs.path / "renamed", "away")
    assert outputs.spent() == 0.5
    shutil.move("away", outputs.path / slug)
    assert outputs.spent() == 0.5
