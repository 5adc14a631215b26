"""A drawn cover on the home page of a real WordPress, whose theme crops it to a shape that depends on the window."""

import io
import json
import os

import pytest
import requests
from PIL import Image, ImageChops

from editor_agent.render.cover.card import draw_cover
from editor_agent.render.cover.palettes import palette_of

TOPIC = "The harbour"
WINDOWS = [(360, 740), (1366, 650), (1440, 900), (1920, 1080), (2560, 1300)]


def call(method, route, **options):
    url = f"{os.environ['TEST_WORDPRESS_URL']}/wp-json/wp/v2/{route}"
    password = json.loads(os.environ["TEST_WORDPRESS_PASSWORDS"])["admin"]
    reply = requests.request(method, url, auth=("admin", password), timeout=60, **options)
    assert reply.ok, reply.text
    return reply.json()


@pytest.fixture
def post():
    if "TEST_WORDPRESS_URL" not in os.environ:
        pytest.skip("WordPress is missing")
    title = "How one moon sent the two Voyagers their separate ways"
    cover = draw_cover(title, topic=TOPIC, language="en")
    # Other tests use the site meanwhile: they do not list a private picture, and a sticky post stays above theirs.
    media = call("POST", "media?status=private", files={"file": ("cover.png", cover, "image/png")})["id"]
    post = call("POST", "posts", json={"title": title, "status": "publish", "sticky": True, "featured_media": media})[
        "id"
    ]
    yield post
    call("DELETE", f"posts/{post}?force=true")
    call("DELETE", f"media/{media}?force=true")


def test_the_home_page_shows_the_whole_headline(post, browser):
    for width, height in WINDOWS:
        with browser.new_context(viewport={"width": width, "height": height}) as context:
            page = context.new_page()
            page.goto(os.environ["TEST_WORDPRESS_URL"])
            picture = page.locator(f".post-{post} img")
            picture.evaluate("picture => picture.decode()")
            shown = Image.open(io.BytesIO(picture.screenshot())).convert("RGB")
        # The square in the middle, less the pixels that the picture shares with the page.
        side = min(shown.size) - 4
        left, top = (shown.width - side) // 2, (shown.height - side) // 2
        square = shown.crop((left, top, left + side, top + side))
        ground = Image.new("RGB", square.size, palette_of(TOPIC).ground)
        words = ImageChops.difference(square, ground).convert("L").point(lambda tone: tone > 24).getbbox()
        assert min(words) > 0 and max(words) < side, (width, height)
