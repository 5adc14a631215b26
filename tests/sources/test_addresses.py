"""Pages are fetched and told apart by their whole addresses, and printed only by one that is safe and leads there."""

import random
from pathlib import Path
from urllib.parse import urlencode

import pytest

from editor_agent import write_article
from editor_agent.addresses import addresses_in
from editor_agent.cli import run
from editor_agent.topics.lists import read_topics
from tests.simulator import Reply, web
from tests.sources.specimens import html

ADDRESS = "https://example.org/report"


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("详见{}，其中有数据。", ADDRESS),
        ("详见{}其中有数据。", ADDRESS),
        ("See \"{}\" and '{}', or “{}”.", ADDRESS),
        ("(see {}) and [it]({})'s <{}> `{}` |{}|", ADDRESS),
        ("(see {}).", "https://en.wikipedia.org/wiki/Mercury_(planet)"),
        ("Siehe {}!", "https://de.wikipedia.org/wiki/Zürich"),
        ("见{}。", "https://zh.wikipedia.org/wiki/上海港_(消歧义)"),
        ("{}, then", "https://example.org/view.php?story=1&a=b,c"),
    ],
)
def test_an_address_is_found_whole_and_alone(text, address):
    assert addresses_in(text.replace("{}", address)) == [address] * text.count("{}")


def test_no_punctuation_around_an_address_changes_it():
    dice = random.Random(8)
    for _ in range(200):
        opening, closing = dice.choice(["()", "（）", "“”", '""', "<>", "[]", "「」", "  ", "**"])
        address = ADDRESS + dice.choice(["", "/a_(b)", "?q=1&r=2", "/港口", "#part-2"])
        assert addresses_in(f"见{opening}{address}{closing}{dice.choice('.,;。，!？ ')} and") == [address]


def stories(sim, canonical=lambda request: "", without=None):
    """A site whose query says which story is meant."""

    def script(request):
        if request.path != "/view.php":
            return None
        if "story" not in request.body:
            return without or Reply(html("Home", list(web.paragraphs("Welcome", 9))))
        head = f'<link rel="canonical" href="{canonical(request)}">' if canonical(request) else ""
        number = int(request.body["story"])
        return Reply(html(f"Story {number}", list(web.paragraphs("Harbour cranes", number))[:4], head=head))

    sim.script = script
    return [f"{sim.url}/view.php?story={number}&token=s3cret" for number in (1, 2)]


def saved(article):
    text, record = (Path("output", article.slug, name).read_text("utf-8") for name in ("index.md", "article.json"))
    assert "s3cret" not in text + record
    return text


@pytest.mark.parametrize(
    "canonical", [lambda _: "", lambda _: "/view.php", lambda request: f"/view.php?{urlencode(request.body)}"]
)
def test_both_pages_are_read_and_cited_without_a_link_that_leads_elsewhere(sim, canonical, capsys):
    article = write_article("Harbour cranes", sources=stories(sim, canonical), words=400)
    assert {source.title for source in article.sources} == {"Story 1", "Story 2"}
    assert "view.php" not in saved(article) and sum("without a link" in each for each in article.notices) == 2
    assert not any("s3cret" in request.prompt for request in sim.log)
    sim.log.clear()
    run(["refresh", article.slug])
    assert not sim.requests("page") and "was not kept" in "".join(capsys.readouterr())


def test_a_page_s_canonical_address_is_printed_and_read_again(sim):
    sources = stories(sim, lambda request: f"/view.php?story={request.body['story']}")
    article = write_article("Harbour cranes", sources=sources, words=400)
    assert all(f"[Story {number}]({sim.url}/view.php?story={number})" in saved(article) for number in (1, 2))
    assert run(["refresh", article.slug]) == 0


def test_an_address_that_only_loses_its_token_is_printed(sim):
    article = write_article("Harbour cranes", sources=stories(sim, without=Reply("", 403))[0], words=300)
    assert f"({sim.url}/view.php)" in saved(article)


def test_a_link_in_the_brief_that_would_lead_elsewhere_is_left_out_and_named(sim):
    stories(sim)
    article = write_article("Harbour cranes", brief=f"Link to {sim.url}/view.php?story=7.", words=300)
    assert not article.links and any("a link to" in each and "--link" in each for each in article.notices)


def feed(*items, head=""):
    entries = "".join(
        f'<entry><title>{title}</title><id>{name}</id><link href="{link}"/></entry>' for title, name, link in items
    )
    return f'<feed xmlns="http://www.w3.org/2005/Atom"><title>News</title>{head}{entries}</feed>'


def test_a_feed_s_page_is_read_by_its_whole_address_and_its_token_is_not_kept(sim):
    first, _ = stories(sim)
    Path("feed.xml").write_text(feed(("Harbour cranes", "a", first.replace("&", "&amp;"))))
    assert run(["batch", "feed.xml", "--words=300"]) == 0
    assert next(request for request in sim.log if request.path == "/view.php").body["story"] == "1"
    assert not any("s3cret" in path.read_text("utf-8") for path in Path("output").glob("*/*.[mj]*"))


def test_a_feed_s_relative_link_is_resolved(sim):
    item = ("Tides", "a", "../posts/tides/")
    sim.script = lambda request: Reply(feed(item))
    Path("feed.xml").write_text(feed(item, head='<link rel="self" href="https://a.example/blog/feeds/all.xml"/>'))
    assert read_topics(f"{sim.url}/blog/feeds/all.xml?key=1", {}, print)[0].pages == [f"{sim.url}/blog/posts/tides/"]
    assert read_topics("feed.xml", {}, print)[0].pages == ["https://a.example/blog/posts/tides/"]


@pytest.mark.parametrize(
    ("name", "head", "articles"), [("a", "", 1), ("b", "", 2), ("a", '<link href="https://b.example"/>', 2)]
)
def test_an_item_whose_headline_is_edited_is_written_once(sim, name, head, articles):
    for text in feed(("Harbour cranes", "a", "")), feed(("Harbour cranes are taller", name, ""), head=head):
        Path("feed.xml").write_text(text)
        assert run(["batch", "feed.xml", "--words=200"]) == 0
    assert len(list(Path("output").glob("*/index.md"))) == articles
