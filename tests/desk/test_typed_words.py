"""No typed word is lost without a question, in Chromium."""

import pytest
from playwright.sync_api import expect

from editor_agent.render.markdown import split_front_matter
from tests.batches import until
from tests.desk.serving import answering, hold, outside, say
from tests.samples import make_article, shelve
from tests.simulator.server import Reply

SHIPS, CRANE = "The harbour handled 12,000 ships in 2025.[^1]", "Its new crane lifts 80 tonnes.[^1]"
MINE = "The new crane can lift 80 tonnes.[^1]"
BODY = f"{SHIPS}\n\n{CRANE}\n\n- Ships came.\n- Ships left.\n\nThat is all.".replace("[^1]", "[1]")


@pytest.fixture
def slug(desk, outputs, page):
    slug = shelve(outputs, make_article(body=BODY, reasons=["a step was removed"]))
    page.goto(desk.link)
    page.locator(".entry").click()
    page.wait_for_url("**/*?counted=*")
    return slug


@pytest.fixture
def box(page):
    return page.locator(".editor textarea")


def type_into(page, part, words):
    found = page.locator(f"[data-part={part}]") if part.islower() else page.locator(".part", has_text=part).last
    found.locator(".pencil").click()
    page.locator(".editor textarea").fill(words)


def press(page, name):
    page.get_by_role("button", name=name).click()


def test_a_paragraph_that_has_only_moved_is_saved_where_it_now_stands(slug, outputs, page, box):
    type_into(page, "Its new crane", MINE)
    outside(outputs, slug, f"{CRANE}\n\n", "")
    outside(outputs, slug, "That is all.", f"That is all.\n\nMore to come.\n\n{CRANE}")
    expected = outputs.text(slug).replace(CRANE, MINE)
    press(page, "Save and check")
    expect(box).to_have_count(0)
    assert outputs.text(slug) == expected
    expect(page.locator(".outside")).to_contain_text("More to come.")


@pytest.mark.parametrize("field", ["title", "description"])
def test_a_field_is_saved_when_something_else_has_changed(slug, outputs, page, box, field):
    type_into(page, field, "Ships and cranes")
    outside(outputs, slug, "Traffic", "Berths")
    press(page, "Save and check")
    expect(box).to_have_count(0)
    assert split_front_matter(outputs.text(slug))[0][field] == "Ships and cranes" and "Berths" in outputs.text(slug)


@pytest.mark.parametrize(
    ("choice", "result"), [("Replace with mine", MINE), ("Keep both", f"Its old crane.\n\n{MINE}")]
)
def test_a_paragraph_that_has_changed_is_shown_beside_the_typed_words(slug, outputs, page, box, choice, result):
    type_into(page, "Its new crane", MINE)
    outside(outputs, slug, CRANE, "Tugs help.\n\nIts old crane.")
    theirs = outputs.text(slug)
    press(page, "Save and check")
    expect(page.locator(".rival")).to_have_text("Its old crane.")
    expect(box).to_have_value(MINE)
    assert outputs.text(slug) == theirs
    outside(outputs, slug, "Traffic", "Berths")
    press(page, choice)
    expect(box).to_have_count(0)
    assert f"Tugs help.\n\n{result}\n\n- Ships came." in outputs.text(slug)


def test_a_title_that_has_changed_is_shown_beside_the_typed_words(slug, outputs, page, box):
    type_into(page, "title", "Typed with care")
    outside(outputs, slug, "title: The harbour", "title: The port")
    press(page, "Save and check")
    expect(page.locator(".rival")).to_have_text("The port")
    expect(page.get_by_role("button", name="Keep both")).to_be_hidden()
    press(page, "Replace with mine")
    expect(page.locator("h1")).to_have_text("Typed with care")


@pytest.mark.parametrize(
    ("part", "old", "result"),
    [
        ("Its new crane", CRANE, f"{SHIPS}\n\n{MINE}\n\n- Ships came."),
        ("0-1", "\nThe harbour is busy.", f"{MINE}\n\n![The harbour]"),
    ],
)
def test_words_for_a_paragraph_that_was_deleted_can_be_put_in_its_place(slug, outputs, page, box, part, old, result):
    page.locator(f'.part[data-part="{part}"], .part:has-text("{part}")').locator(".pencil").click()
    box.fill(MINE)
    outside(outputs, slug, f"{old}\n\n", "")
    press(page, "Save and check")
    press(page, "Add mine here")
    expect(box).to_have_count(0)
    assert result in outputs.text(slug)


def test_a_paragraph_s_twin_is_not_taken_for_it(slug, outputs, page, box):
    outside(outputs, slug, "That is all.", CRANE)
    expect(page.locator(".part", has_text="Its new crane")).to_have_count(2)
    type_into(page, "Its new crane", MINE)
    outside(outputs, slug, f"left.\n\n{CRANE}", "left.\n\nThe end.")
    press(page, "Save and check")
    expect(page.locator(".editor [role=alert]:visible")).to_be_visible()
    assert MINE not in outputs.text(slug)


def test_words_typed_during_a_save_stay_and_can_be_saved(slug, outputs, sim, page, box):
    gate = hold(sim, "judge")
    type_into(page, "Its new crane", f"{MINE}\n\nIt is tall.")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("button", name="Saving and checking…")).to_be_visible()
    page.keyboard.type(" And")
    gate.set()
    expect(page.locator("#toast")).to_contain_text("still in the box")
    page.keyboard.type(" red.")
    outside(outputs, slug, "## Traffic", "## Traffic\n\nTugs help.")
    page.keyboard.press("Control+Enter")
    expect(box).to_have_count(0)
    assert f"{SHIPS}\n\n{MINE}\n\nIt is tall. And red.\n\n- Ships came." in outputs.text(slug)


@pytest.mark.parametrize(
    ("part", "words"), [("Its new crane", MINE), ("title", "80 *tonnes* & `more` [sic] <b> \\ _x_")]
)
def test_words_that_are_saved_over_during_their_check_stay(slug, outputs, sim, page, box, part, words):
    gate, before = hold(sim, "judge"), outputs.text(slug)
    type_into(page, part, words)
    page.keyboard.press("Control+Enter")
    until(lambda: outputs.text(slug) != before)
    saved = outputs.text(slug)
    outside(outputs, slug, saved, before)
    gate.set()
    expect(page.locator("#toast")).to_contain_text("changed again")
    expect(box).to_have_value(words)
    press(page, "Save and check")
    expect(box).to_have_count(0)
    assert outputs.text(slug) == saved


def test_escape_and_cancel_ask_before_they_drop_a_changed_text(slug, page, box):
    questions = answering(page, False, False, True)
    page.locator("h1 .sentence").click()
    page.keyboard.press("e")
    page.keyboard.press("Escape")
    expect(box).to_have_count(0)
    expect(page.locator("h1 .sentence")).to_be_focused()
    assert not questions
    type_into(page, "title", "Typed with care")
    page.keyboard.press("Escape")
    press(page, "Cancel")
    expect(box).to_have_value("Typed with care")
    page.keyboard.press("Escape")
    expect(box).to_have_count(0)
    assert len(questions) == 3


def test_an_open_pencil_holds_back_approval_and_leaving(slug, outputs, page, box):
    questions = answering(page, False)
    type_into(page, "title", "Typed with care")
    page.get_by_role("button", name="Approve").press("Enter")
    expect(page.locator("#toast")).to_contain_text("Save or cancel")
    page.get_by_role("link", name="House style").click(no_wait_after=True)
    expect(box).to_have_value("Typed with care")
    assert len(questions) == 1 and outputs.load(slug).status == "needs-review"


def test_a_save_keeps_the_keyboard_s_place_and_a_list_its_end(slug, outputs, page, box):
    page.locator(".sentence", has_text="Ships left.").click()
    page.keyboard.press("e")
    box.fill("- Ships came.\n- Ships sailed.")
    page.keyboard.press("Control+Enter")
    expect(box).to_have_count(0)
    assert "- Ships sailed.\n\nThat is all." in outputs.text(slug)
    expect(page.locator("li .sentence.chosen")).to_be_focused()
    page.locator(".sentence", has_text="Ships sailed.").click()
    outside(outputs, slug, "## Traffic", "## Traffic\n\nTugs help.")
    expect(page.locator("article")).to_contain_text("Tugs help.")
    expect(page.locator(".sentence", has_text="Ships sailed.")).to_be_focused()
    page.keyboard.press("j")
    expect(page.locator(".chosen")).to_have_text("That is all.")


def test_an_unsent_topic_outlasts_a_search(slug, page):
    page.get_by_role("link", name="Articles").click()
    page.get_by_label("Topic", exact=True).fill("Harbour tugs")
    page.get_by_text("Length, language and brief").click()
    page.get_by_label("Brief").fill("For pilots")
    page.get_by_role("searchbox").fill("harbour")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    expect(page.get_by_label("Topic", exact=True)).to_have_value("Harbour tugs")
    expect(page.get_by_label("Brief")).to_be_visible()
    expect(page.get_by_label("Brief")).to_have_value("For pilots")


def test_a_request_that_fails_comes_back_to_its_box_and_outlasts_a_reload(slug, sim, page):
    sim.script = lambda request: Reply({}, 401)
    page.get_by_role("tab", name="Chat").click()
    say(page, "Shorten it")
    expect(page.locator("#log .banner")).to_be_visible()
    expect(page.locator("#say textarea")).to_have_value("Shorten it")
    page.reload()
    expect(page.locator("#say textarea")).to_have_value("Shorten it")


def test_words_typed_while_a_rule_is_sent_stay(desk, page):
    page.goto(desk.link)
    page.get_by_role("link", name="House style").click()
    held = []
    page.route("**/api/house-style", lambda route: held.append(route))
    with page.expect_request("**/api/house-style"):
        say(page, "Short sentences")
    page.get_by_role("textbox").fill("No jargon")
    held[0].continue_()
    expect(page.locator(".rows")).to_contain_text("Short sentences")
    expect(page.get_by_role("textbox")).to_have_value("No jargon")
