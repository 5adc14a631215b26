import re
from pathlib import Path

import pytest

from editor_agent import write_batch
from editor_agent.cli import run
from editor_agent.draft import parse_draft
from editor_agent.render.html import to_html
from editor_agent.storage.output_folder import OutputFolder
from editor_agent.topics.lists import read_topics
from tests.publish.articles import edit, read_page, run_export
from tests.simulator import Reply


@pytest.fixture
def feeds(site):
    first = site.feed("/a.xml", {"Harbour cranes strike": None, "Museum roof repaired": None})
    return [first, site.feed("/b.xml", {"Cranes strike shuts harbour": None, "Ferry company sold": None})]


def round_up(feeds, edition="2027-01-01", **options):
    """Another day is another edition."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("editor_agent.api.edition_options", lambda *_: {"edition": edition})
        done = write_batch(feeds, round_up="Port news", **options)
    assert done.ok
    return [OutputFolder(Path("output")).load(each.slug) for each in done.outcomes if each.status]


def stories_of(article):
    """Each bold line's pages."""
    passages = article.passages
    lines = [each for each in article.body if each.text.startswith("**")]
    return [passages[line.cites[0]].source.url.rpartition("/")[2].replace("%20", " ") for line in lines]


def test_several_feeds_make_one_article_with_each_story_once_and_from_its_own_pages(feeds, site):
    [article] = round_up(feeds)
    assert article.status == "ready" and article.title.text.startswith("Port news, ")
    assert stories_of(article) == ["Harbour cranes strike", "Museum roof repaired", "Ferry company sold"]
    assert not site.sim.requests("search")
    for request in site.sim.requests("story") + site.sim.requests("judge"):
        assert not ("Museum" in request.question and "Ferry" in request.question)
    site.sim.log.clear()
    assert round_up(feeds) == [article] and not site.sim.requests("model")


def test_the_next_story_takes_the_place_of_one_that_is_unreadable_or_fails_the_check(site):
    site.pages["/gone"] = Reply("", 404)
    items = {"Bridge toll rises": f"{site.url}/gone", "Museum roof repaired": None, "Ferry company sold": None}

    def model(request):
        if request.step == "story" and "headline: Museum" in request.question:
            return "The museum has a roof.[1] It cost 73.41 million.[1]"
        return "\n".join(f"{n} => DROP" for n in (1, 2)) if request.step == "mend" else None

    site.model = lambda request: (
        "1 S\n2 U no" if request.step == "judge" and "73.41" in request.question else model(request)
    )
    [article] = round_up([site.feed("/a.xml", items)], pick=1)
    assert (article.status, stories_of(article)) == ("ready", ["Ferry company sold"])
    assert "404" in article.notices[0] and "Museum roof" in article.notices[1]


def test_a_later_edition_repeats_no_story_and_with_nothing_new_there_is_no_article(feeds, site):
    round_up(feeds)
    site.model = lambda request: "NOTHING" if request.step == "pick" else None
    assert round_up(feeds, "2027-01-02") == []
    told, _, headlines = site.sim.requests("pick")[-1].question.partition("<feed>")
    assert "Museum" not in headlines and len(re.findall(r"(?m)^\d{4}-", told)) == 3

    site.feed("/b.xml", {"Cranes strike: talks begin": None})
    site.model = lambda request: {"pick": "STORY 1", "story": "NOTHING"}.get(request.step)
    assert round_up(feeds, "2027-01-03") == [] and len(OutputFolder(Path("output")).entries()) == 1
    site.model = lambda request: "STORY 1" if request.step == "pick" else None
    assert stories_of(*round_up(feeds, "2027-01-03")) == ["Cranes strike: talks begin"]


def test_the_greeting_and_sign_off_go_out_as_written_and_outlast_a_check(feeds, monkeypatch, capsys):
    Path("own").mkdir()
    Path("own/greeting.md.j2").write_text("早上好！Here is {{ title }}, for our 40,000 readers.")
    Path("own/sign-off.md.j2").write_text("*See you at 7.* [Subscribe](https://blog.example/join)")
    monkeypatch.setenv("EDITOR_PROMPTS", "own")
    [article], outputs = round_up(feeds), OutputFolder(Path("output"))
    edit(outputs, article.slug, "40,000 readers", "41,000 readers", approve=False)
    edit(outputs, article.slug, "]\n\nReportedly, ", "]\n\n", approve=False)
    assert run(["check", article.slug]) == 0 and capsys.readouterr().out == f"{article.slug}: ready\n"
    run_export("wechat", outputs, Path("wechat"))
    page = read_page(Path("wechat", article.slug, "index.html"))
    assert "早上好！Here is Port news" in page.text_content() and "See you at 7. Subscribe" in page.text_content()
    assert len(page.xpath("//*[@id='text']//strong")) == 3


@pytest.mark.parametrize(
    "text", ["**客流增长8%。** 铁路部门说。", "**Traffic rose 8%.** So it said.", "他说，**“不会涨价”**。"]
)
def test_bold_words_that_end_in_a_sign_stay_bold(text):
    shown = to_html("".join(each.text for each in parse_draft(text, {}, "zh"))).body
    assert "<strong>" in shown and "*" not in shown


def test_a_list_of_addresses_is_read_as_feeds_but_a_feed_s_headline_is_never_followed(feeds, site):
    third = site.feed("/c.xml", {f"{site.url}/a.xml?again": None})
    Path("feeds.csv").write_text(f"topic,brief\nTides,\n{feeds[0]},For pilots\n{feeds[1]},\n{third},\n")
    topics = read_topics("feeds.csv", {}, print)
    assert [(each.topic, each.brief) for each in topics[:3]] == [
        ("Tides", ""),
        ("Harbour cranes strike", "For pilots"),
        ("Cranes strike shuts harbour", ""),
    ]
    assert len(topics) == 6 and not site.asked_for("again")


def test_a_feed_that_is_down_is_named_and_the_run_fails_only_if_all_are(feeds, site, capsys):
    site.pages["/a.xml"] = Reply("", 503)
    command = ["batch", *feeds, "--round-up", "Port news", "--every", "day", "--quiet"]
    assert run(command) == 0 and "/a.xml: it answered HTTP 503" in capsys.readouterr().err
    site.pages["/b.xml"] = Reply("", 503)
    assert run(command) == 1 and capsys.readouterr().err.count("503") == 2
