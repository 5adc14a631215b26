"""The exported pages in Chromium."""

import pytest
from PIL import Image

from tests.publish.articles import add, edit, run_export

LONG = "Supercalifragilistic" * 5
WIDE = f"{LONG}.[1]\n\n```\n{LONG}\n```\n\n{'| wide column ' * 8}|\n{'| --- ' * 8}|\n{'| 12,000 ' * 8}|"


@pytest.fixture
def phone(browser):
    with browser.new_context(viewport={"width": 360, "height": 740}) as context:
        yield context.new_page()


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_site_fits_a_phone_and_asks_for_nothing_outside(phone, outputs, site):
    add(outputs, LONG, WIDE, tags=[LONG])
    run_export("html", outputs, site, title=LONG)
    asked = []
    phone.on("request", lambda request: asked.append(request.url))
    phone.goto((site / "index.html").as_uri())
    assert fits(phone)
    phone.click(".cards li")
    phone.click("sup a")
    assert "Harbour report" in phone.inner_text(":target")
    assert fits(phone)
    assert phone.evaluate("document.images[0].naturalWidth") == 1200
    assert all(url.startswith(site.as_uri()) for url in asked)


def test_one_click_selects_the_text_for_wechat_and_nothing_else(phone, outputs, site):
    slug = add(outputs, "港口", WIDE)
    run_export("wechat", outputs, site)
    phone.goto((site / slug / "index.html").as_uri())
    assert fits(phone)
    phone.click("#text h2")
    selected = phone.evaluate("getSelection().toString()").strip()
    assert selected.startswith("The harbour is busy.")
    assert selected.endswith("https://harbour.example/report")


def test_the_way_back_leads_to_the_mark_that_was_followed(phone, outputs, site):
    slug = add(outputs, body="First.[1]\n\nSecond.[1]\n\nThird.[1]")
    run_export("html", outputs, site)
    phone.goto((site / slug / "index.html").as_uri())
    for word in ("Second", "First", "Third"):
        phone.click(f"p:has-text('{word}') sup a")
        phone.locator(".back:visible").click()
        assert phone.inner_text("p:has(:target)").startswith(word)


def test_the_text_for_wechat_is_pasted_as_it_stands_on_the_page(phone, outputs, site):
    slug = add(outputs, "港口", WIDE)
    Image.new("RGB", (37, 20)).save(outputs.path / slug / "quay.webp")
    edit(outputs, slug, "## Traffic", "![Quay](quay.webp) [百科](https://baike.example/港口)\n\n## Traffic")
    run_export("wechat", outputs, site)
    phone.goto((site / slug / "index.html").as_uri())
    phone.click("#text h2")
    phone.keyboard.press("Control+C")
    phone.goto("data:text/html,<div contenteditable style='min-height: 9em'></div>")
    phone.click("div")
    phone.keyboard.press("Control+V")
    assert phone.evaluate("getComputedStyle(document.querySelector('p')).lineHeight") == "28.8px"
    assert phone.evaluate("document.querySelector('table').style.width") == "100%"
    phone.wait_for_function("document.images[0].naturalWidth == 37")
    assert "https://baike.example/港口" in phone.inner_text("div")


@pytest.mark.parametrize("kind", ["html", "wechat"])
def test_arabic_runs_from_the_right_even_under_a_latin_title(kind, phone, outputs, site):
    slug = add(outputs, "NASA", "ميناء[1]")
    edit(outputs, slug, "language: en", "language: ar")
    run_export(kind, outputs, site)
    phone.goto((site / slug / "index.html").as_uri())
    assert phone.locator("sup").bounding_box()["x"] > 180
    assert "harbour.example, \u200f28 مايو 2026" in phone.inner_text("body")
