"""The desk in Chromium."""

import re
import threading

from playwright.sync_api import expect

from editor_agent.assignment import assign
from tests.desk.serving import say
from tests.samples import make_article, shelve
from tests.simulator import model


def test_from_a_new_topic_to_approval(desk, sim, outputs, page):
    editing, gate, asked = threading.Event(), threading.Event(), []

    def script(request):
        if request.step == "judge" and "\n1. # " in request.prompt:  # the title
            gate.wait(120)
        if request.step == "edit":
            editing.wait(120)
            return model.answer(request).replace("\n## ", "\n1. Spend 98,765 pounds.[1]\n\n## ", 1)
        return re.sub("=> .*", "=> DROP", model.answer(request)) if request.step in ("judge", "mend") else None

    sim.script = script
    page.on("request", lambda request: asked.append(request.url))
    page.goto(desk.link)
    say(page, "Harbour cranes")
    expect(page.locator("#sections .draft")).to_contain_text("What is planned next")
    expect(page.locator("#sections .badge")).to_have_text("Draft, not yet checked")
    expect(page.locator("#sections")).not_to_contain_text("NOTES")
    editing.set()
    for _ in ("live", "reopened"):
        expect(page.locator(".call.ended")).to_have_count(5)
        expect(page.locator("#sections .card")).to_have_count(6)
        expect(page.locator(".stages .now")).to_have_text("Write and check")
        page.reload()
    page.locator(".call summary").last.click()
    expect(page.locator(".call[open]")).to_contain_text("query: Harbour cranes")
    gate.set()
    page.get_by_role("link", name="Review the article").click()

    [slug] = outputs.slugs()
    article, written = outputs.load(slug), outputs.text(slug)
    expect(page.locator(".sentence[tabindex]")).to_have_count(len(article.sentences))
    page.locator(f'.sentence[data-n="{1 + len(article.lead)}"]').first.click()
    proof = page.locator(".proof:visible")
    expect(proof.locator("blockquote")).to_have_text(article.body[0].evidence)
    expect(proof.get_by_role("link")).to_have_attribute("href", article.sources[0].url)
    page.keyboard.press("ArrowDown")
    expect(proof.locator(".claim")).to_have_text(article.body[1].text)
    page.get_by_role("tab", name="Changes").click()
    expect(page.locator("#changes del")).to_have_text("Spend 98,765 pounds.")
    expect(page.locator("#changes .reason")).to_contain_text("98,765")

    page.get_by_role("tab", name="Chat").click()
    say(page, "Shorten the second section")
    cut = article.sections[1].sentences[-1].text
    expect(page.locator(".revision del").last).to_have_text(cut)
    expect(page.locator("article")).not_to_contain_text(cut)
    assert cut not in outputs.text(slug)
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("article")).to_contain_text(cut)
    assert outputs.text(slug) == written

    desk.restart()
    page.reload()
    expect(page.get_by_role("heading")).to_have_text("The desk is locked")
    page.goto(desk.link)
    page.locator(".entry").click()
    page.get_by_role("tab", name="Chat").click()
    expect(page.locator(".request")).to_have_text("Shorten the second section")
    expect(page.locator(".revision .badge")).to_have_text("Undone")
    page.get_by_role("button", name="Approve").click()
    expect(page.locator(".bar .badge")).to_have_text("Ready")
    assert outputs.load(slug).status == "ready" and "draft: false" in outputs.text(slug)
    assert all(url.startswith(desk.url) for url in asked)


def test_a_preference_is_kept_only_when_the_editor_confirms_it(desk, outputs, page):
    shelve(outputs, make_article())
    page.goto(desk.link)
    page.locator(".entry").click()
    page.get_by_role("tab", name="Chat").click()
    say(page, "Always use British spelling")
    expect(page.locator(".offer")).to_be_visible()
    assert desk.get("/api/house-style").json() == []
    page.get_by_role("button", name="Keep as house style").click()
    expect(page.locator(".offer .kept")).to_be_visible()
    page.get_by_role("link", name="House style").click()
    expect(page.locator(".rows")).to_contain_text("Always use British spelling")
    page.get_by_role("button", name="Remove").click()
    expect(page.locator(".empty")).to_be_visible()


def test_every_screen_fits_a_phone_in_both_languages(desk, outputs, page):
    long = "Supercalifragilistic" * 5
    wide = f"{long}.[1]\n\n```\n{long}\n```\n\n{'| wide column ' * 8}|\n{'| --- ' * 8}|\n{'| 12,000 ' * 8}|"
    slug = shelve(outputs, make_article(long, wide, reasons=[long]))
    shelve(outputs, make_article("港口", reasons=["held"]))
    outputs.index.note(failed := assign(f"{long} too"), long, 1)
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(desk.link)
    for language in ("en", "zh"):
        for path in ("/", f"/articles/{slug}", f"/articles/{failed.slug}", "/house-style"):
            page.goto(desk.url + path)  # as a bookmark would
            page.wait_for_selector("body[data-screen]")
            expect(page.locator("html")).to_have_attribute("lang", language)
            assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
        with page.expect_navigation():
            page.locator("[data-language]").click()
