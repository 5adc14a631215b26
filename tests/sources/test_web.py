"""What is taken from the web, and what is not."""

import time
from datetime import date, timedelta
from pathlib import Path
from textwrap import wrap
from urllib.parse import unquote

import pytest

from editor_agent import write_article
from editor_agent.addresses import is_allowed, publishable
from editor_agent.cli import run
from editor_agent.errors import ArticleError
from editor_agent.sources.readers import Unreadable, extract
from editor_agent.sources.walls import refuse_wall
from tests.simulator import Reply, web
from tests.sources.specimens import ENGLISH, html, pdf

TOPIC = "How harbours work"
WALLS = [
    "Just a moment. Checking your browser before you reach this site, which takes a few seconds.",
    "You need to enable JavaScript to run this app.",
    "We value your privacy. We and our 800 partners store and read information on your device.",
    f"{ENGLISH[0]} Subscribe to continue reading.",
    "环境异常，完成验证后即可继续访问。",
    "This domain is for sale, and its owner will gladly consider any serious offer from a buyer.",
]


def write(**options):
    article = write_article(TOPIC, words=300, **options)
    return article, Path("output", article.slug, "index.md").read_text("utf-8")


def number_of(request):
    return int(request.path.split("/")[2]) if request.kind == "page" else None


@pytest.mark.parametrize("wall", WALLS)
def test_a_wall_is_not_the_page(wall):
    with pytest.raises(Unreadable):
        refuse_wall(wall, ENGLISH[0], "Eastmere harbour")


def test_a_short_page_about_walls_is_a_page():
    text = "A captcha is a puzzle that a site sets to tell people from programs, often with distorted letters."
    assert refuse_wall(text, text, "what is a captcha") is None


def test_the_next_result_is_read_in_a_wall_s_place(sim):
    sim.script = lambda r: Reply(html("Wait", [WALLS[0]])) if number_of(r) in range(5) else None
    article, text = write()
    assert article.status == "ready" and "browser" not in "".join(r.prompt for r in sim.requests("model"))
    assert any(f"/page/{number}/" in text for number in range(5, 10))


def test_an_article_that_rests_on_snippets_alone_is_held(sim):
    sim.script = lambda r: Reply("Forbidden", 403) if r.kind == "page" else None
    article, _ = write()
    assert article.status == "needs-review" and "none of its pages could be read" in " ".join(article.reasons)
    assert "the usual cause: the site answered" in " ".join(article.reasons)


def test_a_story_in_several_blocks_is_read_whole_and_without_its_furniture():
    story = list(web.paragraphs("harbours", 0))[:6]
    furniture = [
        '<figure><img src="a.jpg"><figcaption>A crane at dawn on the quay.</figcaption></figure>',
        "<p>Photo by Ann Lee for the Harbour Times</p>",
        "<p>Sign up for our newsletter to get the news every morning.</p>",
        '<p>Read more: <a href="/b">Ten harbours that you must see before the summer</a></p>',
        '<div class="ad">Advertisement</div>',
        "",
    ]
    blocks = "".join(f'<div class="text-block"><p>{p}</p></div>{f}' for p, f in zip(story, furniture, strict=True))
    page = extract(f"<html><body><main><h1>Port</h1>{blocks}</main></body></html>".encode(), ".html")
    assert [line for line in page.text.splitlines() if line.strip("# ") not in ("", "Port")] == story


def test_one_agency_story_on_many_sites_is_one_source(sim):
    first, *rest = web.paragraphs(TOPIC, 0)
    cities = ["LONDON", "PARIS", "OSLO", "ROME", "LIMA", "CAIRO", "DELHI", "PERTH", "QUITO", "ACCRA"]

    def script(request):
        if request.kind == "search":
            found = web.results(TOPIC, sim.sites)
            return Reply({"organic": [hit | {"snippet": first[:150]} for hit in found]})
        if request.kind == "page":
            city = cities[number_of(request)]
            return Reply(html(f"{city} Times", [f"{city}, June 3 (Wire) - {first}", *rest]))

    sim.script = script
    assert len(write()[0].sources) == 1


SIDE_BAR = '<aside><a href="/old">An older story</a> <time datetime="2015-02-03">3 February 2015</time></aside>'


@pytest.mark.parametrize(
    ("head", "byline", "found"),
    [
        ("", "", ""),
        ('<meta property="article:published_time" content="2019-06-07T08:00:00Z">', "", "2019-06-07"),
        ("", "<p>By Ann Lee, 7 June 2019</p>", "2019-06-07"),
        ("", "<div>2019年06月07日 08:00 来源：港口日报</div>", "2019-06-07"),
    ],
)
def test_a_page_has_its_own_date_and_never_another_item_s(head, byline, found):
    opening = f"{SIDE_BAR}<article><h1>Port</h1>{byline}".encode()
    assert extract(html("Port", ENGLISH, head=head).replace(b"<article>", opening), ".html").date == found


def dated(sim, by_search, by_page):
    def script(request):
        if request.kind == "search":
            found = [hit | {"date": by_search} for hit in web.results(request.body["q"], sim.sites)]
            return Reply({"organic": found, "news": found})
        if request.kind == "page":
            page = web.page(unquote(request.path.split("/")[3]), number_of(request))
            return Reply(page.replace("<head>", f'<head><meta property="article:published_time" content="{by_page}">'))

    sim.script = script


def test_the_page_s_date_counts_before_the_search_s(sim):
    dated(sim, "2 days ago", "2019-06-07")
    assert {source.date for source in write()[0].sources} == {"2019-06-07"}
    with pytest.raises(ArticleError, match="no sources"):
        write_article("Harbours this week", recent="week")


def test_the_search_s_date_counts_for_an_undated_page(sim):
    dated(sim, "2 days ago", "")
    article, _ = write(recent="week")
    assert article.status == "ready"
    assert {source.date for source in article.sources} == {str(date.today() - timedelta(2))}


def test_a_recent_article_with_no_dated_source_is_held(sim):
    dated(sim, "", "")
    article, _ = write(recent="week")
    assert article.status == "needs-review" and "dated within the past week" in " ".join(article.reasons)


def test_a_password_a_token_and_a_file_s_private_name_are_never_published(sim):
    report = pdf("Harbours", wrap(" ".join(web.paragraphs(TOPIC, 0)), 100)[:50])
    sim.script = lambda r: Reply(report) if r.path == "/report" else None
    article, text = write(sources=sim.url.replace("//", "//ann:hunter2@") + "/report?id=7&token=s3cret")
    fetched, without_secrets = [request for request in sim.log if request.path == "/report"]
    assert without_secrets.body == {"id": "7"} and "authorization" not in without_secrets.headers
    assert fetched.body["token"] == "s3cret" and "authorization" in fetched.headers
    assert f"{sim.url}/report?id=7" in text
    seen = [text, Path("output", article.slug, "article.json").read_text("utf-8"), *(r.prompt for r in sim.log)]
    assert not any(secret in each for each in seen for secret in ("hunter2", "s3cret", "private name"))


@pytest.mark.parametrize("query", ["sig=a", "X-Amz-Signature=a", "api_key=a", "access_token=a"])
def test_a_signed_address_loses_its_signature(query):
    assert publishable(f"https://example.org/a?{query}") == "https://example.org/a"


@pytest.mark.parametrize(
    ("host", "allowed"),
    [("who.int", True), ("www.WHO.int:8443", True), ("notwho.int", False), ("who.int.example.org", False),
     ("who.int@example.org", False), ("blog.who.int", False)],
)  # fmt: skip
def test_a_site_takes_in_its_subdomains_and_nothing_that_only_looks_like_it(host, allowed):
    assert is_allowed(f"https://{host}/who.int", ["who.int"], ["blog.who.int"]) == allowed


def test_sites_are_enforced_on_results_and_redirects_and_a_free_account_gets_a_keyword(sim):
    def script(request):
        if request.kind == "search" and "site:" not in request.body["q"]:
            sites = [sim.url, sim.url.replace("127.0.0.1", "localhost")]
            return Reply({"organic": web.results(request.body["q"], sites)})
        if number_of(request) in (0, 1):
            return Reply("", 302, {"Location": f"{sim.url.replace('127.0.0.1', 'localhost')}/page/9/elsewhere"})

    sim.script = script
    Path("topics.csv").write_text(f"topic,site,words\n{TOPIC},127.0.0.1,300\n")
    assert run(["batch", "topics.csv"]) == 0
    queries = [request.body["q"] for request in sim.requests("search")]
    assert "site:127.0.0.1" in queries[0] and f"{TOPIC} 127.0.0.1" in queries
    assert not any("localhost" in request.headers["host"] for request in sim.log)
    text = next(Path("output").glob("*/index.md")).read_text("utf-8")
    assert not any(unwanted in text for unwanted in ("localhost", "/page/0/", "/page/1/"))


def test_an_article_is_kept_away_from_a_site(sim):
    sim.sites[:2] = [site.replace("127.0.0.1", "localhost") for site in sim.sites[:2]]
    assert run(["write", TOPIC, "--words", "300", "--not-site", "https://localhost/"]) == 0
    assert sim.requests("page") and not any("localhost" in request.headers["host"] for request in sim.log)


def test_a_page_that_has_arrived_is_waited_for_however_long_we_take_to_read_it(sim, monkeypatch):
    def slow_for_one(data, *rest):
        time.sleep(2.5 if b"funding costs (A)" in data else 0)
        return extract(data, *rest)

    monkeypatch.setattr("editor_agent.sources.library.extract", slow_for_one)
    dossier = write_article("The harbour").dossier
    assert any(passage.place and "funding costs (A)" in passage.source.title for passage in dossier)
