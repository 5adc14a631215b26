"""An editor's work at the desk, in Chromium."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import expect

from editor_agent.assignment import assign
from editor_agent.render.markdown import split_front_matter
from tests.commands import Command
from tests.desk.serving import answering, outside, say
from tests.publish.articles import run_export
from tests.publish.test_citations import TITLE, add_from_a_file
from tests.samples import make_article, shelve
from tests.simulator.server import Reply


@pytest.fixture
def slug(desk, outputs, page):
    """A held article, open in the page."""
    slug = shelve(outputs, make_article(reasons=["a step was removed"]))
    page.goto(desk.link)
    page.locator(".entry").click()
    page.wait_for_url("**/*?counted=*")
    return slug


def retype(page, part, words):
    part.get_by_role("button", name="Edit", exact=True).click()
    page.locator(".editor textarea").fill(words)
    page.get_by_role("button", name="Save and check").click()
    expect(page.locator(".editor")).to_have_count(0)


def test_text_that_was_never_shown_is_not_approved(slug, outputs, page):
    page.route(page.url, lambda route: route.abort())  # so that the page has not yet looked again
    outside(outputs, slug, "## Traffic\n", "## Traffic\n\nIts new crane lifts 80 tonnes.[^1]\n")
    with page.expect_response("**/approve") as answer:
        page.get_by_role("button", name="Approve").click()
    assert answer.value.status == 409 and outputs.entries()[0].status == "needs-review"
    page.unroute(page.url)
    expect(page.locator("article .unchecked", has_text="crane")).to_be_visible()
    page.get_by_role("button", name="Check", exact=True).click()
    expect(page.locator("article .supported", has_text="crane")).to_be_visible()
    page.get_by_role("button", name="Approve").click()
    expect(page.locator(".bar .badge")).to_have_text("Ready")


def test_the_title_the_lead_and_a_paragraph_are_edited_in_place_and_checked(slug, outputs, page):
    retype(page, page.locator("[data-part=title]"), "Harbour: the ships")
    expect(page.locator("h1")).to_have_text("Harbour: the ships")
    retype(page, page.locator(".part", has_text="is busy").first, "The harbour handled 12,000 ships.")
    expect(page.locator(".description")).to_have_text("The harbour handled 12,000 ships.")
    retype(page, page.locator(".part", has_text="in 2025"), "The harbour handled 12,000 ships in 2024.[^1]")
    expect(page.locator(".proof:visible .reason")).to_contain_text("2024")
    expect(page.locator(".sheet > .banner")).to_contain_text("not supported")

    page.locator("h1 .sentence").click()
    page.keyboard.press("n")
    expect(page.locator(".chosen")).to_have_text("The harbour handled 12,000 ships.")  # the lead rested on it
    page.keyboard.press("n")
    expect(page.locator(".chosen")).to_contain_text("2024")
    page.keyboard.press("e")
    expect(page.locator(".editor textarea")).to_have_value("The harbour handled 12,000 ships in 2024.[^1]")
    page.locator(".editor textarea").fill("The harbour handled 12,000 ships in 2025.[^1]")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".sheet > .banner")).not_to_contain_text("not supported")
    assert split_front_matter(outputs.text(slug))[0]["title"] == "Harbour: the ships"


def test_a_file_is_named_by_rewording_its_footnote_and_its_places_are_shown(desk, outputs, page, tmp_path):
    slug = add_from_a_file(outputs, "Cranes")
    run_export("hugo", outputs, tmp_path / "site")
    page.goto(desk.link)
    page.locator(".entry").click()
    expect(page.locator(".place")).to_contain_text(f"site/{slug}/index.md")
    expect(page.locator(".unnamed")).to_contain_text(TITLE)
    retype(page, page.locator(".notes .part").first, "[^1]: The port's own figures, 2026-05-28")
    expect(page.locator(".notes li").first).to_contain_text("The port's own figures")
    expect(page.locator(".unnamed")).to_have_count(0)
    assert outputs.load(slug).names == {TITLE: "The port's own figures"}


def test_the_editor_s_pictures_show_and_no_other_file_does(slug, desk, outputs, page):
    for name in ("my quay.png", "private.png"):
        Image.new("RGB", (37, 20)).save(outputs.path / slug / name)
    outside(outputs, slug, "## Traffic", "![Quay](<my quay.png>)\n\n## Traffic")
    expect(page.get_by_alt_text("Quay")).to_have_js_property("naturalWidth", 37)
    assert desk.get(f"/articles/{slug}/pictures/private.png").status_code == 404


def test_a_double_click_removes_one_rule_and_a_long_one_gets_a_message(desk, page):
    for rule in ("First", "Second", "Third"):
        desk.post("/api/house-style", rule=rule)
    page.goto(desk.link)
    page.get_by_role("link", name="House style").click()
    page.get_by_role("button", name="Remove").first.hover()
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        expect(page.locator(".rows li")).to_have_count(2)
    page.get_by_role("textbox").focus()
    page.keyboard.insert_text("x" * 301)
    page.keyboard.press("Enter")
    expect(page.locator("#toast")).to_contain_text("300 characters")
    assert len(desk.get("/api/house-style").json()) == 2


def test_a_batch_in_a_terminal_shows_as_it_is(desk, sim, page):
    gate, spent = threading.Event(), Reply({"error": {"message": "Insufficient Balance"}}, 402)
    sim.script = lambda request: gate.wait(120) and spent if request.step else None
    page.goto(desk.link)
    Path("topics.txt").write_text("Harbour cranes\nHarbour tugs\n")
    batch = Command("batch", "topics.txt", "--concurrency=1")
    expect(page.locator(".entry .badge")).to_have_text(["Writing", "Waiting"])
    page.locator(".entry").first.click()
    expect(page.locator(".banner")).to_contain_text("Another run is writing it")
    gate.set()
    batch.communicate()
    expect(page.locator(".banner")).to_contain_text("Insufficient Balance")


def test_the_list_is_searched_and_filtered_and_a_topic_is_removed(desk, outputs, page):
    shelve(outputs, make_article("Cranes", title="Lifting gear"))
    shelve(outputs, make_article("Tugs", reasons=["held"]))
    outputs.index.note(assign("Old cranes"))
    page.goto(desk.link)
    page.get_by_role("link", name="Needs review").click()
    expect(page.locator(".entry .about a")).to_have_text(["Tugs"])
    page.get_by_role("searchbox").fill("CRANES")
    page.keyboard.press("Enter")
    expect(page.locator(".empty")).to_have_text("Nothing found")
    expect(page.locator(".totals [aria-current]")).to_contain_text("Needs review")
    page.get_by_role("link", name="All").click()
    expect(page.locator(".entry .about a")).to_have_text(["Lifting gear", "Old cranes"])
    questions = answering(page, True)
    page.get_by_role("button", name="Remove “Old cranes”").click()
    expect(page.locator(".entry")).to_have_count(1)
    assert "“Old cranes”" in questions[0]
    assert len(outputs.entries()) == 2


def test_a_topic_takes_options_and_shows_its_retries_until_it_is_stopped(desk, sim, outputs, page):
    sim.script = lambda request: Reply({}, 503, {"Retry-After": "60"}) if request.step else None
    page.goto(desk.link)
    page.get_by_text("Length, language and brief").click()
    for label, value in {"Length": "300", "Language": "de", "Brief": "For pilots"}.items():
        page.get_by_label(label).fill(value)
    say(page, "Harbour cranes")
    expect(page.locator("#retrying")).to_contain_text("trying again in 60 s")
    page.get_by_role("button", name="Stop").click()
    expect(page.locator("#stopped")).to_contain_text("stopped at the desk")
    [entry] = outputs.entries()
    asked = outputs.assignment(entry.slug)
    assert (entry.status, asked.words, asked.language, asked.brief) == ("pending", 300, "de", "For pilots")


def test_eight_live_tabs_leave_the_browser_free(desk, sim, page):
    gate = threading.Event()
    sim.script = lambda request: gate.wait(120) and None if request.step else None
    slug = desk.write("Harbour cranes")
    page.goto(desk.link)
    for _ in range(8):
        tab = page.context.new_page()
        tab.goto(f"{page.url}articles/{slug}")
        expect(tab.locator(".stages .now")).to_be_visible()
    gate.set()


def test_the_chinese_desk_gives_our_reasons_and_errors_in_chinese(slug, page):
    page.get_by_role("button", name="中文").click()
    expect(page.locator(".sheet .banner .reason")).to_have_text("有一个步骤被删除")
    page.get_by_role("link", name="文章", exact=True).click()
    say(page, " ")
    expect(page.locator("#toast")).to_have_text("选题为空")


def test_no_other_port_is_sent_the_cookie_or_the_way_in(desk, page):
    seen = []

    class Neighbour(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append(str(self.headers))
            self.send_error(404)

    page.goto(desk.link)
    [cookie] = page.context.cookies()
    with ThreadingHTTPServer(("127.0.0.1", 0), Neighbour) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        with page.expect_navigation():
            page.evaluate("port => location.assign(`http://127.0.0.1:${port}/`)", server.server_port)
        server.shutdown()
    assert seen and not [each for each in seen if cookie["value"] in each or cookie["path"] in each]
