import gzip
from dataclasses import replace
from pathlib import Path

import pytest

from editor_agent.addresses import is_below
from editor_agent.blog.posts import Blog
from editor_agent.errors import Outage, UsageError
from editor_agent.runs.workspace import Workspace
from editor_agent.settings import Settings
from editor_agent.storage.output_folder import OutputFolder
from tests.blog.sites import TITLES
from tests.publish.articles import add, run_export
from tests.simulator import Reply


def opened(place, notices=None, **settings):
    watcher = None if notices is None else lambda event: notices.append(event.text)
    return Blog.open(Workspace(replace(Settings.load(), **settings), OutputFolder(Path("output")), watcher), str(place))


def titles(blog):
    return sorted(post.title for post in blog.everything(100))


def test_only_a_post_that_is_new_or_changed_is_read_again_and_a_deleted_one_goes(site):
    sitemap = site.with_posts()
    assert titles(opened(sitemap)) == sorted(TITLES.values())
    site.sim.log.clear()
    site.post("cranes", "Oiling cranes")
    site.post("buoys", "Buoys")
    site.sitemap({"cranes": "2026-02-01", "ferries": "2026-01-01", "buoys": "2026-02-01"})
    assert titles(opened(sitemap)) == ["Buoys", TITLES["ferries"], "Oiling cranes"]
    assert sorted(site.asked_for("/blog/")) == ["/blog/buoys", "/blog/cranes"]


def test_a_site_s_address_leads_to_its_sitemaps_and_one_that_is_down_is_named(site):
    site.with_posts()
    site.pages["/posts.xml.gz"] = Reply(gzip.compress(site.pages["/sitemap.xml"].encode()))
    parts = "".join(f"<sitemap><loc>{site.url}/{name}</loc></sitemap>" for name in ("posts.xml.gz", "down.xml"))
    site.pages |= {"/sitemap.xml": f"<sitemapindex>{parts}</sitemapindex>", "/down.xml": Reply("", 503)}
    site.pages["/blog/"] = "<html><body>Our blog</body></html>"
    assert len(titles(opened(f"{site.url}/blog/", notices := []))) == 3
    assert "down.xml was not read" in notices[0]


def test_a_site_with_only_a_feed_keeps_the_posts_that_have_left_the_feed(site):
    site.pages["/"] = '<html><head><link rel="alternate" type="application/rss+xml" href="/rss"></head></html>'
    site.feed("/rss", {"First": f"{site.url}/blog/first"})
    opened(site.url + "/", notices := [])
    assert "no whole sitemap" in notices[0]
    site.feed("/rss", {"Second": f"{site.url}/blog/second"})
    assert titles(opened(site.url + "/")) == ["First", "Second"] and not site.asked_for("/blog/")


def test_a_site_that_is_down_fails_at_first_and_later_serves_from_the_index(site):
    site.pages["/sitemap.xml"] = Reply("", 503)
    with pytest.raises(Outage, match=r"/sitemap\.xml: .*503"):
        opened(f"{site.url}/sitemap.xml?token=private")
    opened(sitemap := site.with_posts())
    site.pages["/sitemap.xml"] = Reply("", 503)
    assert len(titles(opened(sitemap, notices := []))) == 3 and "found earlier are used" in notices[0]


def test_a_typed_address_may_be_private_and_those_inside_it_may_not(site):
    with pytest.raises(Outage, match="private"):
        opened(site.with_posts(), allow_private_urls=False)
    assert site.asked_for("/sitemap.xml") and not site.asked_for("/blog/")


def test_a_folder_s_post_has_an_address_only_if_it_gives_one_and_is_no_draft(sim):
    Path("posts/old").mkdir(parents=True)
    Path("posts/a.md").write_text("---\ntitle: Cranes\nurl: https://blog.example/news/cranes/\n---\nText.", "utf-8-sig")
    Path("posts/old/b.md").write_bytes('+++\r\ntitle = "港口"\r\nurl = "/news/b/"\r\n+++\r\n正文。'.encode())
    Path("posts/c.md").write_text("---\ntitle: Plans\ndraft: true\nurl: https://blog.example/c\n---\nText.")
    blog = opened("posts")
    found = {post.title: (post.address, post.is_public) for post in blog.everything(9)}
    assert found == {"Cranes": ("https://blog.example/news/cranes/", True), "港口": ("", True), "Plans": ("", False)}
    assert is_below("http://www.blog.example/news/other", blog.prefixes)
    assert not is_below("https://blog.example/newsroom", blog.prefixes)


def test_our_own_articles_belong_to_it_with_their_addresses_once_they_are_public(site):
    outputs, sitemap = OutputFolder(Path("output")), site.with_posts()
    slug = add(outputs, "Buoys")
    assert [(post.address, post.place) for post in opened(sitemap).closest("buoys", 5)] == [("", slug)]
    run_export("html", outputs, Path("site"), url="https://blog.example")
    assert [post.address for post in opened(sitemap).closest("buoys", 5)] == [f"https://blog.example/{slug}/"]


@pytest.mark.parametrize(
    ("name", "cause"), [("empty", "no Markdown"), ("gone.xml", "cannot be read"), ("a.txt", "no sitemap")]
)
def test_a_place_that_lists_no_posts_is_refused(name, cause, sim):
    Path("empty").mkdir()
    Path("a.txt").write_text("Cranes")
    with pytest.raises(UsageError, match=cause):
        opened(name)
