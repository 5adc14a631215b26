"""Working through the held articles, in Chromium."""

import pytest
from playwright.sync_api import expect

from editor_agent.desk.outside_edits import outside_edits
from editor_agent.editing import desk_edit
from tests.desk.serving import outside
from tests.samples import make_article, shelve

BODY = "The harbour handled 12,000 ships in 2025.[1]\n\nIts new crane lifts 80 tonnes.[1]"
CRANE = "Its new crane lifts 80 tonnes.[^1]"


def held(outputs, topic="The harbour", **fields):
    return shelve(outputs, make_article(topic, BODY, reasons=["a step was removed"], **fields))


def test_next_keeps_its_place_and_its_count_after_an_approval(desk, outputs, page):
    for topic, day in {"One": 9, "Two": 8, "Three": 7}.items():
        held(outputs, topic, date=f"2026-06-0{day}T09:00:00+00:00")
    shelve(outputs, make_article("Ready"))
    page.goto(desk.link)
    page.get_by_role("link", name="Two").click()
    for title, turn, onwards in [("Two", 2, "Next"), ("Three", 3, "First held"), ("One", 1, "All reviewed")]:
        expect(page.locator("h1")).to_have_text(title)
        page.get_by_role("button", name="Approve").press("Enter")
        expect(page.locator(".bar .badge")).to_have_text("Ready")
        expect(page.locator(".turn-number")).to_have_text(f"{turn} of 3")
        expect(page.get_by_role("link", name=onwards)).to_be_focused()
        page.keyboard.press("Enter")
    page.locator(".entry", has_text="Two").click()
    expect(page.locator("h1")).to_have_text("Two")
    expect(page.locator(".turn-number")).to_have_count(0)


def test_outside_edits_are_shown_until_they_are_approved(desk, outputs, page):
    slug = held(outputs)
    page.goto(desk.link)
    page.locator(".entry").click()
    expect(page.locator(".fields")).to_contain_text("shipping")
    expect(page.locator(".outside")).to_have_count(0)
    outside(outputs, slug, "- shipping", "- casinos\nauthor: Somebody")
    outside(outputs, slug, f"{CRANE}\n\n", "")
    expect(page.locator(".outside del")).to_have_text(["shipping", CRANE])
    page.get_by_role("button", name="Check", exact=True).click()
    expect(page.get_by_role("button", name="Check", exact=True)).to_have_count(0)
    expect(page.locator(".outside code")).to_have_text(["tags", "author"])
    expect(page.locator(".outside ins")).to_have_text(["casinos", "Somebody"])
    page.get_by_role("button", name="Approve").click()
    expect(page.locator(".outside")).to_have_count(0)
    outside(outputs, slug, "Somebody", "Nobody")
    expect(page.locator(".outside del")).to_have_text(["Somebody"])


def test_an_edit_at_the_desk_is_not_an_outside_edit(outputs):
    slug = held(outputs)
    desk_edit.edit(outputs, slug, "title", "The port", None)
    assert outside_edits(outputs, slug, outputs.text(slug)) == []


def test_without_a_baseline_the_history_has_the_text_as_it_was_checked(outputs):
    slug = held(outputs)
    checked = outputs.text(slug)
    desk_edit.edit(outputs, slug, "title", "The port", None)
    outputs.index.delete_baseline(slug)
    assert outputs.baseline(slug) == checked


def test_a_phone_has_a_button_for_the_next_doubtful_sentence(desk, outputs, page):
    slug = held(outputs)
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(desk.link)
    page.locator(".entry").click()
    button = page.get_by_role("button", name="Next doubtful")
    expect(page.locator("h1")).to_have_text("The harbour")
    expect(button).to_be_hidden()
    outside(outputs, slug, CRANE, "Tugs help.\n\nPilots wait.")
    for words in ("Tugs help.", "Pilots wait.", "Tugs help."):
        button.click()
        expect(page.locator(".proof:visible .claim")).to_have_text(words)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_fullest_bar_fits_a_phone(desk, outputs, page, language):
    held(outputs, "Earlier", date="2999-01-01T09:00:00+00:00")
    slug = held(outputs)
    outside(outputs, slug, CRANE, "Tugs help.")
    page.set_viewport_size({"width": 320, "height": 640})
    page.context.add_cookies([{"name": "desk-language", "value": language, "url": desk.url}])
    page.goto(desk.link)
    page.locator(".entry").last.click()
    expect(page.locator(".bar :is(button, .button)")).to_have_count(3)
    for shown in page.locator(".bar :is(button, .button, .badge, .turn-number)").all():
        expect(shown).to_be_in_viewport(ratio=1)
