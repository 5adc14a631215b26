"""Against a real WordPress, which `.ci/publishing.sh` starts. A proxy in front of it plays the faults."""

import io
import json
import os
import random
import re
import shutil
import socket
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import requests
from lxml import html
from PIL import Image

from editor_agent.article import Sentence
from editor_agent.draft import escape
from editor_agent.editing.article_save import approve
from editor_agent.errors import RunStopped, UsageError
from editor_agent.publish.dispatch import publish
from editor_agent.publish.takedown import withdraw
from editor_agent.publish.wordpress import WordPress
from editor_agent.settings import Settings
from tests.publish.articles import AWKWARD, CREDIT, CREDIT_LINKS, add, edit, illustrate


class Blog:
    """One test's part of the site: the posts and the pictures that hold its own word."""

    def __init__(self, outputs):
        self.outputs, self.word = outputs, f"{uuid.uuid4().hex[:11]}0"
        self.url = os.environ["TEST_WORDPRESS_URL"]
        self.passwords = json.loads(os.environ["TEST_WORDPRESS_PASSWORDS"])

    def call(self, method, route, **fields):
        url = f"{self.url}/wp-json/wp/v2/{route}"
        reply = requests.request(method, url, json=fields or None, auth=("admin", self.passwords["admin"]), timeout=60)
        assert reply.ok, reply.text
        return reply.json()

    def add(self, topic="The harbour", *args, **fields):
        slug = add(self.outputs, f"{topic} {self.word}", *args, **fields)
        (self.outputs.path / slug / "cover.png").write_bytes(new_picture())
        return slug

    def publish(self, *slugs, live=False, force=False, user="admin", url=None):
        site = WordPress(settings(url or self.url, user, self.passwords[user]), self.outputs, live)
        return list(publish(site, slugs, force))

    def withdraw(self, slug, user="admin"):
        return [each.result for each in withdraw(settings(self.url, user, self.passwords[user]), self.outputs, slug)]

    def set(self, **fields):
        self.call("POST", f"posts/{self.posts()[0]['id']}", **fields)

    def env(self):
        return os.environ | {
            "WORDPRESS_URL": self.url,
            "WORDPRESS_USER": "admin",
            "WORDPRESS_PASSWORD": self.passwords["admin"],
        }

    def results(self, *slugs, **options):
        return [outcome.result for outcome in self.publish(*slugs, **options)]

    def posts(self):
        return self.call("GET", f"posts?search={self.word}&status=any&context=edit&orderby=id&order=asc")

    def media(self):
        return [media for media in self.call("GET", "media?orderby=id&per_page=100") if self.word in media["alt_text"]]


def settings(url, user="admin", password="abcd efgh ijkl"):
    return Settings.load({"WORDPRESS_URL": url, "WORDPRESS_USER": user, "WORDPRESS_PASSWORD": password})


def new_picture():
    file = io.BytesIO()
    Image.frombytes("L", (4, 4), uuid.uuid4().bytes).save(file, "PNG")
    return file.getvalue()


@pytest.fixture
def blog(outputs):
    if "TEST_WORDPRESS_URL" not in os.environ:
        pytest.skip("WordPress is missing")
    return Blog(outputs)


class Proxy(BaseHTTPRequestHandler):
    """`server.fault(request)` gives None, "drop" to lose WordPress's answer, or an answer to give in its place."""

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        fault = self.server.fault(f"{self.command} {self.path}")
        if fault in (None, "drop"):
            url = os.environ["TEST_WORDPRESS_URL"] + self.path
            reply = requests.request(self.command, url, data=body, headers=dict(self.headers), timeout=60)
            if fault:
                return
            fault = reply.status_code, reply.text
        self.send_response(fault[0])
        self.send_header("Location", "https://www.blog.example/")
        self.end_headers()
        self.wfile.write(fault[1].encode())

    do_POST = do_GET

    def log_message(self, *args):
        pass


@pytest.fixture
def proxy():
    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as server:
        server.url, server.fault = f"http://127.0.0.1:{server.server_port}", lambda request: None
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def on(route, fault):
    return lambda request: fault if request.startswith(f"POST /wp-json/wp/v2/{route}") else None


@pytest.mark.parametrize("address", ["TEST_WORDPRESS_URL", "TEST_WORDPRESS_PLAIN_URL"])
def test_publishing_twice_gives_one_draft_with_its_image(address, blog):
    url = os.environ[address]
    pretty = "json" in requests.get(f"{url}/wp-json/wp/v2/tags", timeout=60).headers["Content-Type"]
    assert pretty == (address == "TEST_WORDPRESS_URL")
    slug = blog.add(tags=["C++", "C#", "航运", "R&D"], front={"categories": ["Ports"]})
    blog.add("Cranes", reasons=["thin sources"])
    assert blog.results(url=url) == ["held", "created"]
    assert blog.results(url=url) == ["held", "unchanged"]
    edit(blog.outputs, slug, "Traffic", "Berths")
    assert blog.results(slug, url=url) == ["updated"]

    [post], [media] = blog.posts(), blog.media()
    assert (post["status"], post["slug"], post["featured_media"]) == ("draft", slug, media["id"])
    assert post["excerpt"]["raw"] == "The harbour is busy."
    assert {tag["name"] for tag in blog.call("GET", f"tags?post={post['id']}")} == {"C++", "C#", "航运", "R&amp;D"}
    assert [term["name"] for term in blog.call("GET", f"categories?post={post['id']}")] == ["Ports"]
    content = html.fromstring(post["content"]["rendered"])
    assert content.findtext(".//h2") == "Berths"
    assert "written with AI" in content.text_content()
    assert content.get_element_by_id(content.xpath("//sup/a/@href")[0][1:]).findtext("a") == "Harbour report"


def test_live_publishes_the_draft_and_a_later_run_does_not_take_it_back(blog):
    slug = blog.add("港口")
    assert blog.results() + blog.results(live=True) + blog.results(live=True) == ["created", "updated", "unchanged"]
    (blog.outputs.path / slug / "chart.png").write_bytes(new_picture())
    edit(blog.outputs, slug, "## Traffic", "![Chart](chart.png)")
    [outcome] = blog.publish()
    [post], [chart, _] = blog.posts(), blog.media()
    assert (outcome.result, post["status"]) == ("updated", "publish")
    assert chart["source_url"] in requests.get(outcome.place, timeout=60).text


@pytest.mark.parametrize("change", [{"content": "Mine."}, {"excerpt": "Mine."}, {"tags": []}, {"status": "draft"}])
def test_what_someone_did_on_wordpress_stands(change, blog):
    slug = blog.add()
    blog.publish(live=True)
    blog.call("POST", f"posts/{blog.posts()[0]['id']}", **change)
    before = blog.posts()
    edit(blog.outputs, slug, "Traffic", "Berths")
    assert blog.results(live=True) == ["left"]
    assert blog.posts() == before


def test_a_draft_that_someone_published_and_filed_is_still_updated(blog):
    slug = blog.add()
    blog.publish()
    filed = [blog.call("POST", "categories", name=blog.word)["id"]]
    blog.call("POST", f"posts/{blog.posts()[0]['id']}", status="publish", categories=filed)
    edit(blog.outputs, slug, "Traffic", "Berths")
    assert blog.results() == ["updated"]
    assert [(post["status"], post["categories"]) for post in blog.posts()] == [("publish", filed)]


@pytest.mark.parametrize("force", ["false", "true"])
def test_a_deleted_post_is_not_brought_back(force, blog):
    blog.add()
    blog.publish()
    blog.call("DELETE", f"posts/{blog.posts()[0]['id']}?force={force}")
    assert blog.results(live=True) == ["left"]
    assert blog.posts() == []


def open_in_the_block_editor(blog, browser, post):
    if not browser.contexts:
        context = browser.new_context(viewport={"width": 1280, "height": 900}, reduced_motion="reduce")
        form = {"log": "admin", "pwd": blog.passwords["login"]}
        context.request.post(f"{blog.url}/wp-login.php", form=form, max_redirects=0)
    page = browser.contexts[0].new_page()
    page.goto(f"{blog.url}/wp-admin/post.php?action=edit&post={post}")
    page.locator(".wp-block-post-title").wait_for()
    page.evaluate("wp.data.dispatch('core/preferences').set('core/edit-post', 'welcomeGuide', false)")
    return page


def save_in_the_editor(page):
    page.get_by_role("button", name="Update", exact=True).click()
    page.locator(".components-snackbar").wait_for()


BLOCKS = """() => {
    const all = blocks => blocks.flatMap(block => [block, ...all(block.innerBlocks)]);
    return all(wp.data.select('core/block-editor').getBlocks()).map(block => block.isValid ? block.name : 'invalid');
}"""


def test_photographs_have_their_credits_in_valid_blocks_and_the_cover_has_its_own_in_the_library(blog, browser):
    illustrate(blog.outputs, blog.add())
    assert blog.results(user="author") + blog.results(user="author") == ["created", "unchanged"]
    [post] = blog.posts()
    text = html.fromstring(post["content"]["rendered"])
    captions = text.xpath("//p[contains(@class, 'cover-caption')] | //figcaption")
    assert [caption.text_content() for caption in captions] == [f"Cover — {CREDIT}", CREDIT]
    assert [caption.xpath("a/@href") for caption in captions] == [CREDIT_LINKS] * 2
    cover = blog.call("GET", f"media/{post['featured_media']}?context=edit")
    assert cover["alt_text"] == "The quay"
    assert html.fromstring(cover["caption"]["raw"]).xpath("//a/@href") == CREDIT_LINKS
    page = open_in_the_block_editor(blog, browser, post["id"])
    assert set(page.evaluate(BLOCKS)) == {
        f"core/{kind}" for kind in ("group", "paragraph", "image", "heading", "list", "list-item")
    }


@pytest.mark.parametrize("user", ["admin", "author"])
def test_a_post_is_in_the_editor_s_own_blocks_and_saving_is_no_edit_but_typing_is(user, blog, browser, cli):
    body = "A **busy** year & more.[1] Again.[1]\n\n- One\n  - Under\n- Two\n\nThen:\n\n3. Three\n\n### Sub\n\n"
    slug = blog.add("Ships & [ports]", body + "| a |\n| --- |\n| 1 [1] |\n\n```py\nx[1] < 2\n  y\n```\n\n> Said")
    (blog.outputs.path / slug / "quay.png").write_bytes(new_picture())
    edit(blog.outputs, slug, "| --- |", "| --: |")
    edit(blog.outputs, slug, "## Traffic", "![A & B](quay.png)\n\n## Traffic")
    blog.publish(live=True, user=user)
    [sent] = blog.posts()
    page = open_in_the_block_editor(blog, browser, sent["id"])
    kinds = ["group", "paragraph", "image", "heading", "list", "list-item", "table", "code", "quote"]
    assert set(page.evaluate(BLOCKS)) == {f"core/{kind}" for kind in kinds}
    page.locator("h2.wp-block-heading").first.click()
    page.keyboard.type("x")
    page.keyboard.press("Backspace")
    save_in_the_editor(page)
    page.close()
    assert blog.posts()[0]["content"]["raw"] != sent["content"]["raw"]
    edit(blog.outputs, slug, "Traffic", "Berths")
    assert blog.results(user=user) == ["updated"]

    page = open_in_the_block_editor(blog, browser, sent["id"])
    page.locator("h2.wp-block-heading").first.click()
    page.keyboard.type("Mine")
    save_in_the_editor(page)
    page.close()
    edit(blog.outputs, slug, "Berths", "Quays")
    done = cli("publish", "--quiet", env=blog.env())
    assert "edited on WordPress" in done.stderr and "--force" in done.stderr
    assert "Mine" in blog.posts()[0]["content"]["raw"]
    assert cli("publish", "--force", env=blog.env()).returncode == 2
    assert blog.results(slug, force=True) == ["updated"]
    assert [(post["status"], "Quays" in post["content"]["raw"]) for post in blog.posts()] == [("publish", True)]


def test_a_draft_that_was_published_and_unpublished_by_hand_stays_down(blog):
    slug = blog.add()
    blog.publish()
    blog.set(status="publish")
    blog.set(status="draft")
    assert blog.results(live=True) + blog.results(live=True) == ["left", "left"]
    assert blog.posts()[0]["status"] == "draft"
    assert blog.results(slug, live=True, force=True) == ["updated"] and blog.posts()[0]["status"] == "publish"


def test_a_post_in_the_trash_is_not_called_unchanged(blog):
    blog.add()
    blog.publish(live=True)
    blog.call("DELETE", f"posts/{blog.posts()[0]['id']}")
    assert blog.results() + blog.results(live=True) == ["left", "left"]


@pytest.mark.parametrize("user", ["admin", "author"])
def test_a_held_article_s_address_is_shown_and_withdraw_takes_it_down(user, blog, cli):
    slug = blog.add()
    [outcome] = blog.publish(live=True, user=user)
    [cover] = blog.media()
    edit(blog.outputs, slug, "Traffic", "Berths", approve=False)
    assert outcome.place in cli("publish", "--quiet", env=blog.env()).stderr
    assert outcome.place in cli("status").stdout
    assert blog.withdraw(slug, user) == ["withdrawn"]
    assert [requests.get(url, timeout=60).status_code for url in (outcome.place, cover["source_url"])] == [404, 404]
    assert blog.results(live=True, user=user) == ["held"] and outcome.place not in cli("status").stdout
    approve(blog.outputs, slug)
    assert blog.results(live=True, user=user) == ["updated"]
    assert "Berths" in requests.get(outcome.place, timeout=60).text and blog.posts()[0]["featured_media"]


def add_with_a_chart(blog):
    slug = blog.add()
    (blog.outputs.path / slug / "chart.png").write_bytes(new_picture())
    edit(blog.outputs, slug, "## Traffic", "![Chart](chart.png)\n\n## Traffic")
    return slug


def is_served(address):
    return requests.get(address, timeout=60).ok


def test_a_corrected_or_deleted_chart_leaves_its_address(blog):
    slug = add_with_a_chart(blog)
    blog.publish(live=True)
    wrong, cover = blog.media()
    (blog.outputs.path / slug / "chart.png").write_bytes(new_picture())
    assert blog.results() == ["updated"]
    right = blog.media()[0]
    assert [is_served(each["source_url"]) for each in (wrong, right, cover)] == [False, True, True]
    edit(blog.outputs, slug, "![Chart](chart.png)", "")
    assert blog.results() == ["updated"] and blog.media() == [cover]


def test_an_edited_post_comes_back_from_a_withdrawal_with_its_words_and_its_pictures(blog):
    slug = add_with_a_chart(blog)
    blog.publish(live=True)
    blog.set(content=blog.posts()[0]["content"]["raw"].replace("Traffic", "Mine"))
    assert blog.withdraw(slug) == ["withdrawn"] and not blog.media()
    approve(blog.outputs, slug)
    assert blog.results(live=True) + blog.results(live=True) == ["updated", "unchanged"]
    [post] = blog.posts()
    [chart] = html.fromstring(post["content"]["rendered"]).xpath("//img/@src")
    assert (post["status"], "Mine" in post["content"]["raw"]) == ("publish", True)
    assert is_served(chart) and post["featured_media"]


def test_an_edited_post_stays_down_if_the_article_was_corrected_since_its_withdrawal(blog):
    slug = add_with_a_chart(blog)
    blog.publish(live=True)
    blog.set(content=blog.posts()[0]["content"]["raw"].replace("Traffic", "Mine"))
    blog.withdraw(slug)
    edit(blog.outputs, slug, "12,000", "13,000", approve=False)
    approve(blog.outputs, slug)
    [outcome] = blog.publish(live=True)
    assert (outcome.result, outcome.outdated, blog.posts()[0]["status"]) == ("left", True, "draft")


def test_a_draft_is_a_place_for_status_publish_remove_and_withdraw(blog, cli):
    slug = blog.add()
    [draft] = blog.publish()
    assert f"a draft at {draft.place}" in cli("status").stdout
    assert f"a draft at {draft.place}; `withdraw` it first" in cli("remove", slug).stderr
    edit(blog.outputs, slug, "Traffic", "Berths", approve=False)
    assert blog.publish()[0].outdated
    assert cli("withdraw", slug, env=blog.env()).stdout == f"withdrawn  {slug}  {draft.place}\n1 withdrawn\n"
    assert not blog.publish()[0].outdated
    assert f"its withdrawn draft is at {draft.place}" in cli("remove", slug).stdout


def test_a_given_date_and_author_reach_the_post(blog):
    author = blog.call(
        "POST", "users", username=blog.word, email=f"{blog.word}@a.example", password="x", roles=["author"]
    )
    slug = blog.add(front={"date": "2020-05-31T09:00:00+08:00", "author": blog.word})
    blog.add("Cranes", front={"author": "Ana <Reis>"})
    blog.publish(live=True)
    guest, own = sorted(blog.posts(), key=lambda post: post["slug"])
    assert (own["date_gmt"], own["author"]) == ("2020-05-31T01:00:00", author["id"])
    assert "By " not in own["content"]["raw"] and "By Ana &lt;Reis&gt;" in guest["content"]["raw"]
    assert guest["date_gmt"] > "2026-06-02"  # the day on which it was written is no date of anyone's choosing
    edit(blog.outputs, slug, re.search("author: .*", blog.outputs.text(slug))[0], "author: Jo Guest")
    blog.publish(slug)
    assert blog.call("GET", f"posts/{own['id']}")["author"] == guest["author"]


def test_a_user_who_may_not_choose_the_author_gets_a_byline(blog):
    blog.add(front={"author": "admin"})
    assert blog.results(user="author") == ["created"] and "By admin" in blog.posts()[0]["content"]["raw"]


def test_a_source_has_one_way_back_however_often_it_is_cited(blog):
    blog.add("Cranes", "It is busy.[1] " * 24)
    blog.publish()
    content = html.fromstring(blog.posts()[0]["content"]["rendered"])
    assert content.text_content().count("↑") == 1 and len(content.xpath("//sup/a")) == 24
    assert all(
        content.get_element_by_id(href[1:]) is not None for href in content.xpath("//a/@href[starts-with(.,'#')]")
    )


def test_a_later_date_schedules_the_post_and_follows_a_change(blog):
    slug = blog.add(front={"date": "2090-05-31T09:00:00+08:00"})
    assert blog.results(live=True) + blog.results(live=True) == ["scheduled", "unchanged"]
    assert [(post["status"], post["date_gmt"]) for post in blog.posts()] == [("future", "2090-05-31T01:00:00")]
    edit(blog.outputs, slug, "2090", "2020")
    assert blog.results(live=True) == ["updated"] and blog.posts()[0]["status"] == "publish"


def test_a_wide_picture_stays_inside_the_post(blog, browser):
    slug = blog.add()
    Image.effect_noise((2000, 200), 50).save(blog.outputs.path / slug / "wide.png")
    edit(blog.outputs, slug, "## Traffic", "![Wide](wide.png)")
    page = browser.new_page(viewport={"width": 360, "height": 740})
    page.goto(blog.publish(live=True, user="author")[0].place)
    assert 200 < page.get_by_alt_text("Wide").bounding_box()["width"] <= 360


def test_someone_elses_post_with_the_slug_is_left_alone(blog):
    blog.call("POST", "posts", title=blog.word, slug=blog.word, content="Mine.", status="publish")
    blog.add(front={"slug": blog.word})
    [outcome] = blog.publish(live=True)
    theirs, ours = blog.posts()
    assert (theirs["content"]["raw"], ours["slug"]) == ("Mine.", f"{blog.word}-2")
    assert ours["slug"] in outcome.notes[0]


def test_without_its_records_it_finds_its_posts_and_spares_the_edited(blog):
    blog.add(), blog.add("Cranes")
    blog.publish(user="author")
    edited = blog.posts()[0]
    blog.call("POST", f"posts/{edited['id']}", content=edited["content"]["raw"].replace("Traffic", "Mine"))
    shutil.rmtree(blog.outputs.state / "wordpress")
    assert blog.results(user="author") == ["left", "updated"]
    assert (len(blog.posts()), len(blog.media())) == (2, 2)
    assert "Mine" in blog.posts()[0]["content"]["raw"]


@pytest.mark.parametrize("user", ["admin", "author"])
def test_text_stays_text(user, blog):
    pieces = [
        *"<>&[]\\\"'%$ \n",
        "[gallery]",
        "[embed]x[/embed]",
        "<!--more-->",
        "\nhttps://blog.example/x\n",
        "&lt;",
        "🚢",
    ]
    chance = random.Random(1)
    codes = ["a" + "".join(chance.choices(pieces, k=8)) + "z" for _ in range(40)]
    body = "\n\n".join(f"```\n{code}\n```" for code in codes) + "\n\n| a |\n| --- |\n| 1 |"
    blog.add(AWKWARD, body, lead=[Sentence(escape(AWKWARD))], tags=["<b>x</b>"], front={"categories": [blog.word]})
    [outcome] = blog.publish(user=user)
    assert bool(outcome.notes) == (user == "author")  # who may not make a category
    [post] = blog.posts()
    content = html.fromstring(post["content"]["rendered"])
    assert [pre.text_content().strip() for pre in content.iter("pre")] == codes
    for part in ("title", "excerpt", "content"):
        shown = html.fromstring(post[part]["rendered"])
        assert not shown.xpath("//script")
        assert all(text in shown.text_content() for text in ("<script>alert(1)</script>", "[gallery]", "\\n"))
    shutil.rmtree(blog.outputs.state / "wordpress")
    assert blog.results(user=user) == ["updated"]  # so WordPress's own filters do not look like an edit


@pytest.mark.parametrize("route", ["media", "tags", "posts"])
def test_a_dropped_connection_ends_clearly_and_leaves_no_duplicate(route, blog, proxy):
    slug = blog.add(tags=[blog.word])
    proxy.fault = on(route, "drop")
    [outcome] = blog.publish(url=proxy.url)
    assert outcome.result == "failed"
    assert "dropped the connection; run it again" in outcome.notes[0]
    proxy.fault = lambda request: None
    edit(blog.outputs, slug, "Traffic", "Berths")
    assert blog.results(url=proxy.url) == ["updated" if route == "posts" else "created"]
    [post], [media] = blog.posts(), blog.media()
    assert post["featured_media"] == media["id"]
    assert "Berths" in post["content"]["raw"]


def test_an_update_whose_answer_was_lost_is_not_taken_for_an_edit(blog, proxy):
    slug = blog.add()
    blog.publish(url=proxy.url)
    edit(blog.outputs, slug, "Traffic", "Berths")
    proxy.fault = on("posts", "drop")
    assert blog.results(url=proxy.url) == ["failed"]
    proxy.fault = lambda request: None
    edit(blog.outputs, slug, "Berths", "Traffic")
    assert blog.results(url=proxy.url) == ["updated"]
    assert "Traffic" in blog.posts()[0]["content"]["raw"]


@pytest.mark.parametrize("body", ['{"code": "busy", "message": "Try later"}', '{"error": 1}', "[]", "<p>", '{"id": 1}'])
def test_200_with_an_error_body_is_a_failure(body, blog, proxy):
    blog.add()
    proxy.fault = on("posts", (200, body))
    assert blog.results(url=proxy.url) == ["failed"]


def test_one_refused_article_holds_back_no_other_but_a_site_that_is_down_ends_the_run(blog, proxy):
    for topic in "ABCD":
        blog.add(topic)
    uploads = []

    def fault(request):
        uploads.extend([request] if request.startswith("POST /wp-json/wp/v2/media") else [])
        return (503, "Down") if len(uploads) == 3 else (413, "Too large") if uploads == [request] else None

    proxy.fault = fault
    outcomes = blog.publish(url=proxy.url)
    assert [outcome.result for outcome in outcomes] == ["failed", "created", "failed", "failed"]
    assert outcomes[3].notes[0].startswith("not sent")


def test_a_wrong_password_stops_the_run_and_is_not_shown(blog):
    blog.add()
    with pytest.raises(RunStopped, match="application password") as stop:
        list(publish(WordPress(settings(blog.url), blog.outputs)))
    assert "abcd" not in str(stop.value)
    assert blog.posts() == blog.media() == []


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((301, ""), r"redirects to https://www\.blog\.example/; check WORDPRESS_URL"),
        ((200, "<html>Parked</html>"), "not as WordPress's REST API does"),
        (
            (403, '{"code": "x", "message": "abcd efgh ijkl abcdefghijkl YWRtaW46YWJjZCBlZmdoIGlqa2w="}'),
            r": [* ]+\(x\)",
        ),
    ],
)
def test_a_site_that_is_no_use_is_named_before_anything_is_sent(answer, message, outputs, proxy):
    proxy.fault = lambda request: answer
    with pytest.raises(RunStopped, match=message):
        list(publish(WordPress(settings(proxy.url), outputs)))


def test_a_firewall_on_the_list_of_users_is_no_hindrance(blog, proxy):
    blog.add()
    proxy.fault = lambda request: (403, "<h1>Blocked</h1>") if "users" in request else None
    assert blog.results(url=proxy.url) == ["created"]


def test_a_firewall_on_the_whole_api_is_named(outputs, proxy):
    proxy.fault = lambda request: (403, "<h1>Blocked</h1>") if "wp-json" in request else (200, "<h1>Home</h1>")
    with pytest.raises(RunStopped, match="firewall"):
        list(publish(WordPress(settings(proxy.url), outputs)))


def test_application_passwords_that_are_turned_off_are_named(blog):
    password = json.loads(os.environ["TEST_WORDPRESS_PASSWORDS"])["admin"]
    with pytest.raises(RunStopped, match="application passwords turned off"):
        list(publish(WordPress(settings(os.environ["TEST_WORDPRESS_CLOSED_URL"], "admin", password), blog.outputs)))


def test_a_site_that_does_not_answer_stops_the_run(outputs):
    with socket.socket() as closed, pytest.raises(RunStopped, match="could not be reached"):
        closed.bind(("127.0.0.1", 0))
        list(publish(WordPress(settings(f"http://127.0.0.1:{closed.getsockname()[1]}"), outputs)))


def test_settings_are_checked_before_any_request(outputs, monkeypatch):
    monkeypatch.delattr(requests.Session, "request")
    with pytest.raises(UsageError, match="WORDPRESS_USER and WORDPRESS_PASSWORD"):
        list(publish(WordPress(Settings.load({"WORDPRESS_URL": "https://blog.example"}), outputs)))
    with pytest.raises(UsageError, match="unencrypted"):
        list(publish(WordPress(settings("http://blog.example"), outputs)))
