"""What a batch promises, through the Python interface."""

import errno
import shutil
from datetime import date, timedelta
from pathlib import Path

import pytest

from editor_agent import write_article, write_batch
from editor_agent.calls import ledger
from editor_agent.calls.run_limits import Limits
from editor_agent.errors import ArticleError, BudgetSpent, RunStopped, UsageError
from editor_agent.publish.takedown import remove
from editor_agent.runs import batch
from editor_agent.runs.workspace import Workspace
from editor_agent.settings import Settings
from editor_agent.storage import output_folder
from editor_agent.storage.output_folder import OutputFolder
from tests.batches import CHECKING, bill, finding_nothing, folders, identity, leftovers, listed, steps, whole_articles
from tests.simulator.server import Reply


def run(topics="topics.txt", **options):
    return write_batch(topics, **{"words": 300} | options)


def results(done):
    return [outcome.result for outcome in done.outcomes]


def statuses():
    return sorted(entry.status for entry in OutputFolder(Path("output")).entries())


def mend(sim):
    sim.script, sim.log = lambda request: None, []


@pytest.fixture
def pauses(monkeypatch):
    """The pauses that were asked for, without the waiting."""
    asked, sleep = [], Limits.sleep
    monkeypatch.setattr(Limits, "sleep", lambda limits, seconds: (asked.append(seconds), sleep(limits, 0)))
    return asked


@pytest.fixture
def on_day(monkeypatch):
    def move(days):
        today = date.today() + timedelta(days)
        monkeypatch.setattr(batch, "date", type("Calendar", (), {"today": lambda: today}))
        return today

    return move


def test_a_search_that_answers_429_twice_leaves_the_article_as_it_would_have_been(sim):
    expected = write_article("Lisbon trams", words=300, output="calm")
    sim.log.clear()
    sim.script = lambda request: Reply({"message": "Slow down"}, 429) if len(sim.log) <= 2 else None
    article = write_article("Lisbon trams", words=300)
    assert [request.status for request in sim.log[:3]] == [429, 429, 200]
    assert (article.status, article.title.text) == ("ready", expected.title.text)
    assert article.usage["search"].calls == expected.usage["search"].calls


@pytest.mark.parametrize("kind", ["search", "model"])
def test_retry_after_sets_the_pause(sim, kind):
    busy = Reply({"error": {"message": "Slow down"}}, 429, {"Retry-After": "1.5"})
    sim.script = lambda request: busy if sim.requests(kind) == [request] else None
    assert results(run(listed(1))) == ["written"]
    refused, following, *_ = sim.requests(kind)
    assert following.start - refused.start >= 1.5


def test_a_retry_after_of_an_hour_is_left_to_the_next_run(sim, pauses):
    sim.script = lambda request: Reply({"message": "Come back later"}, 429, {"Retry-After": "3600"})
    [outcome] = run(listed(1)).outcomes
    assert (outcome.result, outcome.outage, len(sim.log)) == ("failed", True, 1)
    assert max(pauses) < 1


def test_a_model_that_never_answers_is_tried_twice(sim, monkeypatch):
    monkeypatch.setenv("EDITOR_MODEL_TIMEOUT", "1")
    sim.script = lambda request: Reply(wait=10**6) if request.kind == "model" else None
    with pytest.raises(ArticleError, match=r"did not answer .*\(attempt 2\)"):
        write_article("Lisbon trams")


@pytest.mark.parametrize(
    ("kind", "status", "message"),
    [("search", 403, "Unauthorized."), ("search", 400, "Not enough credits"), ("model", 402, "Insufficient Balance")],
)
def test_a_refused_key_or_spent_credit_at_topic_three_stops_the_run_and_leaves_the_rest_pending(
    sim, kind, status, message
):
    refusal = Reply({"error": {"message": message}}, status)
    sim.script = lambda request: refusal if request.kind == kind and len(folders()) == 2 else None
    done = run(topics := listed(10), concurrency=1)
    assert isinstance(done.stop, RunStopped)
    assert message in str(done.stop)
    assert {"search": "SERPER_API_KEY", "model": "DEEPSEEK_API_KEY"}[kind] in str(done.stop)
    assert ("copy it again" if status == 403 else "add some there") in str(done.stop)
    assert results(done) == ["written"] * 2 + ["pending"] * 8
    assert statuses() == ["pending"] * 8 + ["ready"] * 2
    assert sum(topics[2] in identity(request) for request in sim.requests(kind)) == 1
    assert not [request for request in sim.log if topics[3] in identity(request)]


def test_after_a_failed_summary_the_next_run_pays_only_for_the_summary(sim):
    sim.script = lambda request: Reply({"message": "failed"}, 500) if request.step == "edit" else None
    assert results(run(listed(1))) == ["failed"]
    mend(sim)
    assert results(run()) == ["written"]
    assert [step for step in steps(sim) if step not in CHECKING] == ["edit"]


def test_an_unfinished_article_whose_options_changed_starts_afresh(sim):
    sim.script = lambda request: Reply({"message": "failed"}, 500) if request.step == "edit" else None
    run(listed(1))
    mend(sim)
    assert results(run(brief="Stress the cost.")) == ["written"]
    assert "Stress the cost." in sim.requests("plan")[0].prompt


@pytest.mark.usefixtures("flat_price")
def test_a_budget_too_small_for_one_article_holds_and_each_run_gets_further(sim):
    listed(1)
    total = 0
    for _ in range(10):
        sim.log.clear()
        done = run(budget=0.016)
        assert bill(sim) <= 0.016
        total += bill(sim)
        if not done.stop:
            break
        assert isinstance(done.stop, BudgetSpent)
        assert (statuses(), folders()) == (["pending"], [])
    [article] = whole_articles()
    assert total > 0.016
    assert sum(stage.cost for stage in article.usage.values()) == pytest.approx(total) == article.cost


@pytest.mark.usefixtures("flat_price")
def test_a_budget_holds_with_calls_in_flight_even_when_articles_cost_more_than_expected(sim, monkeypatch):
    monkeypatch.setattr(batch, "estimate", lambda settings, assignment: 0)
    done = run(listed(8), budget=0.025)
    assert isinstance(done.stop, BudgetSpent)
    assert 0.015 < bill(sim) <= 0.025


def test_an_image_that_the_budget_cannot_cover_is_not_bought(sim, monkeypatch):
    for name, value in (sim.env("openai") | {"EDITOR_IMAGE_MODEL": "gpt-image-2", "EDITOR_IMAGE_PRICE": "0.5"}).items():
        monkeypatch.setenv(name, value)
    first, second = listed(2)
    run([first], budget=0.4)
    assert not sim.requests("image")
    assert run([second], budget=0.6).outcomes[0].cost > 0.5


@pytest.mark.usefixtures("flat_price")
def test_started_articles_are_finished_before_new_ones(sim):
    first, second = listed(2)
    run([second], budget=0.016)
    assert results(run(budget=0.025)) == ["pending", "written"]
    assert not [request for request in sim.log if first in request.body.get("q", "")]


def test_a_budget_is_refused_for_a_model_of_unknown_price(sim):
    with pytest.raises(UsageError, match="EDITOR_MODEL_PRICE"):
        run(listed(1), model="deepseek:unheard-of", budget=1)
    assert not sim.log


@pytest.mark.parametrize(("ceiling", "height"), [("MAX_CALLS", 5), ("MAX_TOKENS", 1000)])
def test_an_article_fails_at_its_ceiling(sim, monkeypatch, ceiling, height):
    monkeypatch.setattr(ledger, ceiling, height)
    [outcome] = run(listed(1)).outcomes
    assert outcome.result == "failed"
    assert "ceiling" in outcome.reasons[0]
    assert not sim.requests("judge")


def test_a_topic_is_parked_after_three_failures_until_it_is_forced_and_spares_the_others(sim):
    bad, _ = listed(2)
    sim.script = finding_nothing(bad)
    assert results(run()) == ["failed", "written"]
    assert not run().outcomes[0].notices
    assert "parked" in run().outcomes[0].notices[0]
    mend(sim)
    done = run()
    assert (results(done), done.ok, sim.log) == (["parked", "skipped"], True, [])
    assert "no sources" in done.outcomes[0].reasons[0]
    assert results(run([bad], force=True)) == ["written"]


def test_a_parked_row_that_is_changed_gets_a_new_chance(sim):
    sim.script = finding_nothing(*listed(1))
    assert [results(run()) for _ in range(4)] == [["failed"]] * 3 + [["parked"]]
    assert results(run(brief="Try its history.")) == ["failed"]
    assert statuses() == ["failed"]


def test_an_outage_parks_nothing_and_stops_a_long_list_early(sim):
    listed(12)
    sim.script = lambda request: Reply({"message": "down"}, 503)
    for _ in range(4):
        done = run(concurrency=1)
        assert results(done) == ["failed"] * 8 + ["pending"] * 4
        assert "a service is down" in str(done.stop)
    mend(sim)
    assert results(run(limit=1))[0] == "written"


def test_a_disk_that_fills_while_the_folder_is_written_shows_none_and_loses_no_call(sim, monkeypatch):
    def full(path, data):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(output_folder, "write_whole", full)
        assert "No space left" in str(run(listed(1)).stop)
    assert not folders()
    mend(sim)
    assert (results(run()), sim.log, leftovers()) == (["written"], [], [])


def test_progress_that_a_crash_left_beside_a_saved_article_is_cleared(sim, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Workspace, "clear_progress", lambda workspace, slug: None)
        run(listed(1))
    assert leftovers()
    assert (results(run()), leftovers()) == (["skipped"], [])


def test_a_limit_drips_a_list_out_in_order(sim):
    listed(3)
    assert results(run(limit=2)) == ["written", "written", "pending"]
    assert results(run(limit=2)) == ["skipped", "skipped", "written"]


def test_a_deleted_folder_is_written_again(sim):
    run(listed(1))
    shutil.rmtree(*folders())
    assert results(run()) == ["written"]


def test_a_persons_edit_is_kept_and_force_moves_it_to_the_history(sim):
    run(listed(1))
    [page] = Path("output").glob("*/index.md")
    page.write_text(edited := page.read_text("utf-8") + "\nMy own words.\n", "utf-8")
    assert (results(run()), page.read_text("utf-8")) == (["skipped"], edited)
    assert results(run(force=True)) == ["written"]
    assert [old.read_text("utf-8") for old in Path("output/.history").glob("*/*/index.md")] == [edited]
    assert results(run(force=True)) == ["written"]


def test_a_force_that_fails_leaves_the_old_article(sim):
    run(listed(1))
    before = whole_articles()
    sim.script = lambda request: Reply({"message": "no"}, 400) if request.step == "write" else None
    assert results(run(force=True)) == ["failed"]
    assert (whole_articles(), statuses()) == (before, ["ready"])


def test_a_force_that_is_taken_up_with_new_options_applies_them_to_every_article(sim):
    run(listed(2))
    assert results(run(force=True, limit=1)) == ["written", "pending"]
    assert results(run(force=True, words=400)) == ["written", "written"]


def test_each_day_has_one_edition_from_recent_sources_that_earlier_ones_did_not_cite(sim, on_day):
    listed(1)
    days = []
    for day in (0, 1):
        days.append(str(on_day(day)))
        assert [results(run(every="day")) for _ in range(2)] == [["written"], ["skipped"]]
    first, second = whole_articles()
    assert [first.assignment.edition, second.assignment.edition] == days
    assert {request.body["tbs"] for request in sim.requests("search")} == {"qdr:d"}
    assert second.sources
    assert not {source.url for source in first.sources} & {source.url for source in second.sources}


def test_a_week_has_one_edition(sim, on_day):
    listed(1)
    monday = -date.today().weekday()
    for day, result in [(0, "written"), (6, "skipped"), (7, "written")]:
        on_day(monday + day)
        assert results(run(every="week")) == [result]


def test_editions_that_failed_do_not_pile_up(sim, on_day):
    listed(1)
    sim.script = lambda request: Reply({"message": "no"}, 400) if request.step == "write" else None
    for day in range(3):
        on_day(day)
        run(every="day")
    assert statuses() == ["failed"]
    mend(sim)
    on_day(3)
    run(every="day")
    assert (statuses(), leftovers()) == (["ready"], [])


def test_a_topic_that_is_removed_while_it_waits_is_not_written(sim):
    topics, outputs = listed(3), OutputFolder(Path("output"))

    def remove_the_second(request):
        if request is sim.log[0]:
            [slug] = [entry.slug for entry in outputs.entries() if entry.topic == topics[1]]
            remove(Workspace(Settings.load(), outputs), slug)

    sim.script = remove_the_second
    done = run(concurrency=1)
    assert (results(done), done.ok, statuses()) == (["written", "removed", "written"], True, ["ready"] * 2)
    assert not [request for request in sim.log if topics[1] in identity(request)]


def test_a_search_service_that_is_down_is_named_with_what_to_do(sim):
    sim.script = lambda request: Reply("down", 503)
    with pytest.raises(ArticleError, match=r"serper answered 503.*try again later.*EDITOR_SEARCH"):
        write_article("Lisbon trams")
