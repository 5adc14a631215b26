"""Starting, watching, stopping and going on."""

import threading

import pytest
from playwright.sync_api import expect

from editor_agent import write_batch
from editor_agent.assignment import assign
from editor_agent.desk.work import AT_ONCE
from tests.batches import listed, until
from tests.commands import Command
from tests.desk.serving import answering, events, hold, say
from tests.samples import make_article, shelve
from tests.simulator.server import Reply

NO_CREDIT = Reply({"error": {"message": "Insufficient Balance"}}, 402)


def stopped_batch(sim, count):
    sim.script = lambda request: NO_CREDIT if request.step else None
    assert write_batch(listed(count), words=100, concurrency=1).stop


def test_a_stopped_batch_has_its_cause_at_the_top_and_one_retry(desk, sim, outputs, page):
    shelve(outputs, make_article())
    outputs.index.note(planned := assign("Only planned"))
    stopped_batch(sim, 3)
    page.goto(desk.link)
    expect(page.locator("#list > :first-child")).to_contain_text("3 still to write")
    expect(page.get_by_text("Insufficient Balance")).to_have_count(1)
    expect(page.locator(".entry .badge")).to_have_text(["Stopped"] * 3 + ["Ready", "Waiting"])
    sim.script = lambda request: None
    page.get_by_role("button", name="Retry all").click()
    expect(page.locator("#leftovers")).to_have_count(0)
    until(lambda: len(outputs.slugs()) == 4)
    assert not outputs.has(planned.slug)
    assert sorted(outputs.load(slug).assignment.words or 0 for slug in outputs.slugs()) == [0, 100, 100, 100]


def test_a_cause_that_was_not_mended_stops_the_retry_after_a_few_calls(desk, sim):
    stopped_batch(sim, 20)
    sim.log = []
    assert len(desk.post("/api/stopped/retry").json()["slugs"]) == 20
    until(lambda: "20 still to write" in desk.get("/").text)
    assert 0 < len([request for request in sim.log if request.step]) <= AT_ONCE


def test_the_rest_can_be_put_off_and_a_topic_stopped_on_purpose_is_left_out(desk, sim, outputs):
    stopped_batch(sim, AT_ONCE + 2)
    gate = hold(sim, "plan")
    slugs = desk.post("/api/stopped/retry").json()["slugs"]
    assert desk.post("/api/stopped/retry").json() == {"slugs": []}
    until(lambda: len(writing(desk)) == AT_ONCE)
    started = writing(desk)
    assert "2 still to start" in desk.get("/").text
    desk.post("/api/stopped/stop")
    for slug in started:
        desk.post(f"/api/articles/{slug}/stop")
    gate.set()
    until(lambda: not writing(desk))
    assert set(desk.post("/api/stopped/retry").json()["slugs"]) == set(slugs) - started


def writing(desk):
    return {each["slug"] for each in desk.get("/api/articles").json() if each["writing"]}


def test_a_batch_that_was_killed_has_stopped(desk, sim):
    gate = hold(sim, "plan")
    listed(3)
    batch = Command("batch", "topics.txt", "--concurrency=1")
    until(lambda: writing(desk))
    assert "Retry all" not in desk.get("/").text
    batch.kill()
    batch.communicate()
    gate.set()
    assert "3 still to write" in desk.get("/").text and "interrupted" in desk.get("/").text


def give(page, topic, length, brief):
    page.get_by_text("Length, language and brief").click()
    page.get_by_label("Length").fill(length)
    page.get_by_label("Brief").fill(brief)
    say(page, topic)


@pytest.mark.parametrize(("cause", "failures"), [("", 0), ("no sources", 1), ("no sources", 3)])
def test_an_unwritten_topic_that_is_typed_again_takes_its_new_options(desk, outputs, cause, failures):
    outputs.index.note(assign("Harbour cranes", words=900), cause, failures)
    answer = desk.post("/api/articles", topic="harbour cranes", words=100, brief="For pilots").json()
    assert list(answer) == ["slug"] and desk.events(answer["slug"])[-1]["done"]
    asked = outputs.load(answer["slug"]).assignment
    assert (asked.words, asked.brief) == (100, "For pilots")


@pytest.mark.parametrize("state", ["is written already", "is being written already"])
def test_options_that_come_too_late_are_named_and_stay_in_their_boxes(desk, sim, outputs, page, state):
    gate = hold(sim, "plan")
    slug = desk.write("Harbour cranes") if "being" in state else shelve(outputs, make_article("Harbour cranes"))
    assert desk.post("/api/articles", topic="Harbour cranes").json() == {"slug": slug}
    page.goto(desk.link)
    give(page, "Harbour cranes", "300", "For pilots")
    expect(page.locator("#unused")).to_contain_text(state)
    expect(page.get_by_label("Brief")).to_have_value("For pilots")
    page.get_by_role("link", name="Open it").click()
    expect(page.locator("h1")).to_have_text("Harbour cranes")
    gate.set()


def test_polls_that_fail_do_not_end_the_watching(desk, sim, page):
    gate = hold(sim, "plan")
    page.goto(desk.link)
    say(page, "Harbour cranes")
    expect(page.locator(".stages .now")).to_be_visible()
    page.route("**/events?*", lambda route: route.abort())
    expect(page.locator("#unreachable")).to_contain_text("does not answer")
    expect(page.locator("#stopped")).to_be_hidden()
    page.unroute("**/events?*")
    gate.set()
    expect(page.get_by_role("link", name="Review the article")).to_be_visible()
    expect(page.locator("#unreachable")).to_be_hidden()
    expect(page.locator(".call")).to_have_count(5)


def test_stop_counts_before_the_script_has_loaded_and_shows_while_it_waits(desk, sim, page):
    asked, gate, scripts = threading.Event(), threading.Event(), []
    sim.script = lambda request: (asked.set() or gate.wait(120)) and None if request.step == "plan" else None
    slug = desk.write("Harbour cranes")
    assert asked.wait(60)
    page.goto(desk.link)
    page.route("**/live.js", lambda route: scripts.append(route))
    page.goto(f"{page.url}articles/{slug}", wait_until="commit")
    page.get_by_role("button", name="Stop").click()
    with page.expect_response("**/stop"):
        scripts[0].continue_()
    page.unroute("**/live.js")
    for _ in ("pressed", "reopened"):
        expect(page.get_by_role("button", name="Stopping…")).to_be_visible()
        expect(page.locator("#stopping")).to_be_visible()
        page.reload()
    gate.set()
    expect(page.locator("#stopped")).to_contain_text("stopped at the desk")
    expect(page.locator("#stopping")).to_be_hidden()


def test_a_failed_call_is_known_by_its_flag_in_any_language(desk, sim, outputs, page):
    slug, gate = shelve(outputs, make_article()), threading.Event()
    calls = iter([[("read_page", {"url": "https://harbour.example/other"}), ("calculate", {"expression": "1 + 1"})]])
    sim.script = lambda request: next(calls, None) or (gate.wait(120) and "Done.")
    page.goto(desk.link)
    with page.expect_navigation():
        page.get_by_role("button", name="中文").click()
    page.locator(".entry").click()
    page.get_by_role("tab", name="对话修改").click()
    say(page, "Look it up")
    expect(page.locator(".turn .call.failed")).to_contain_text("失败：只能读取")
    expect(page.locator(".turn .call.ended")).to_contain_text("calculate")
    gate.set()
    results = [each["tool_result"] for each in events(desk.get(f"/api/articles/{slug}/chat")) if "tool_result" in each]
    assert {each["name"]: each["failed"] for each in results} == {"read_page": True, "calculate": False}


def test_spent_stays_when_a_topic_is_removed(desk, sim, page):
    sim.script = lambda request: NO_CREDIT if request.step == "write" else None
    desk.events(desk.write("Harbour cranes"))
    desk.events(desk.write("Harbour tugs"))
    page.goto(desk.link)
    spent = page.locator(".totals span").inner_text()
    answering(page, True, True)
    for left in (1, 0):
        page.get_by_role("button", name="Remove").first.click()
        expect(page.locator(".entry")).to_have_count(left)
        expect(page.locator(".totals span")).to_have_text(spent)
    assert "$0.0000" not in spent
