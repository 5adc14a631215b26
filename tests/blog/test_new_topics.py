import csv
import io
import json
import re
from pathlib import Path

from editor_agent import write_article, write_batch
from editor_agent.cli import run
from editor_agent.storage.output_folder import OutputFolder
from tests.simulator import Reply


def results(topics, blog, **options):
    return {each.topic: each for each in write_batch(topics, blog=blog, words=100, quick=True, **options).outcomes}


def test_what_a_post_or_an_earlier_row_covers_is_set_aside_before_any_research_and_asked_about_once(site):
    topics, blog = ["Harbour cranes: servicing", "Lighthouse keepers", "Keepers, lighthouse"], site.with_posts()
    done = results(topics, blog)
    assert [done[topic].result for topic in topics] == ["covered", "written", "covered"]
    assert f"{site.url}/blog/cranes" in done[topics[0]].reasons[0] and topics[1] in done[topics[2]].reasons[0]
    assert not [request for request in site.sim.requests("search") if "cranes" in request.body["q"]]
    assert OutputFolder(Path("output")).load(done[topics[1]].slug).usage["coverage"].calls == 1
    results(topics, blog)
    site.sim.log.clear()
    assert results(topics, blog)[topics[2]].result == "covered" and not site.sim.requests("model")


def test_a_limit_counts_new_topics_and_the_rest_are_not_asked_about(site):
    topics = ["Reading tide tables", "Lighthouse keepers", *(f"Buoy number {n}" for n in range(30))]
    done = results(topics, site.with_posts(), limit=1)
    assert [topic for topic, each in done.items() if each.result == "written"] == ["Lighthouse keepers"]
    [request] = site.sim.requests("coverage")
    assert len(re.findall(r"(?m)^T\d+ ", request.question)) == 3


def test_write_warns_and_writes_and_an_edition_is_exempt(site, monkeypatch, capsys):
    monkeypatch.setenv("EDITOR_BLOG", site.with_posts())
    assert run(["write", "Reading tide tables", "--words=100", "--quick"]) == 0
    assert re.search("is being written, though your post .*/blog/tides", capsys.readouterr().err)
    assert results(["Ferry timetables explained"], None, every="day").popitem()[1].result == "written"


def test_a_related_post_is_linked_where_it_fits_and_is_never_a_source(site):
    own_post = {"title": "Ours", "link": f"{site.url}/blog/cranes", "snippet": "Harbour lighthouse"}

    def model(request):
        if request.kind == "search":
            return Reply({"organic": [own_post, {"title": "Theirs", "link": f"{site.url}/page/1/Harbour"}]})
        if request.step == "coverage":
            return "T1 NEW | P1 P2 P99"
        if request.step == "links":
            words = re.search(r"(?m)^1\. \S+ (\w+ \w+)", request.question)[1]
            return f"L1 1 | {words}\nL2 NONE"

    site.model = model
    article = write_article("Harbour lighthouses", blog=site.with_posts(), words=100, quick=True)
    [link] = article.links
    assert link.url.startswith(f"{site.url}/blog/") and f"]({link.url})" in OutputFolder(Path("output")).text(
        article.slug
    )
    assert not article.notices and not [each for each in article.dossier if "/blog/" in each.source.url]


def test_ideas_are_a_list_that_batch_takes_and_bring_no_figure_of_their_own(site, capsys):
    def model(request):
        if "<searches>" in request.question:
            return (
                "IDEA: =Tides for beginners | Explain it, for novices. | 40,000 people search for it. | 1\n"
                "IDEA: Reading tide tables | Again. | None. | 2\nIDEA: Buoys | Say that 73% drift. | No post has it. |"
            )

    site.model = model
    assert run(["ideas", "5", "--blog", site.with_posts()]) == 0
    Path("ideas.csv").write_text(printed := capsys.readouterr().out)
    first, second = csv.DictReader(io.StringIO(printed))
    assert first["topic"] == "Tides for beginners" and re.fullmatch(
        "People search for “.* for beginners”.", first["reason"]
    )
    assert second == {"topic": "Buoys", "brief": "", "reason": "No post has it."}
    assert run(["batch", "ideas.csv", "--limit=1", "--words=100", "--quick"]) == 0
    assert "ignored" not in capsys.readouterr().err


def test_no_draft_s_title_reaches_the_call_that_writes_searches(site):
    Path("posts").mkdir()
    Path("posts/a.md").write_text("# Cranes\n\nText.")
    Path("posts/b.md").write_text("---\ntitle: Merger plans\ndraft: true\n---\nText.")
    assert run(["ideas", "--blog", "posts"]) == 0
    assert site.sim.requests("search") and not [each for each in site.sim.requests("ideas") if "Merger" in each.prompt]


def test_old_posts_that_disagree_with_the_documents_are_listed_the_worst_first(site, capsys):
    Path("posts").mkdir()
    Path("prices.md").write_text("# Prices\n\nThe plan costs $79 a month. Support answers within two hours.")
    texts = {
        "a": "The plan costs $49 a month.",
        "b": "We like boats.",
        "c": "The plan costs $49. Support costs $49 too.",
    }
    for name, text in texts.items():
        Path("posts", f"{name}.md").write_text(f"{text}\n\nOur plan is good.")
    Path("posts/d.docx").write_bytes(b"damaged")

    def model(request):
        wrong = re.findall(r"(?m)^(\d+)\. .*49", request.question.partition("<text>")[2])
        return "\n".join(f"{number} | OUTDATED | 0 | 1 | costs $79 a month" for number in wrong) or "NONE"

    site.model = model
    assert run(["check", "posts", "--sources", "prices.md", "--json"]) == 1
    printed = capsys.readouterr()
    posts = json.loads(printed.out)["posts"]
    assert [(Path(each["file"]).stem, len(each["disagreements"])) for each in posts][:3] == [
        ("c", 2),
        ("a", 1),
        ("b", 0),
    ]
    assert posts[1]["disagreements"][0]["words"] == "costs $79 a month" and "d.docx was not checked" in printed.err
    assert {request.step for request in site.sim.requests("model")} == {"contrary"}


def test_a_mistaken_command_is_told_what_to_do(sim, capsys):
    Path("feed.xml").write_text("<rss/>")
    Path("posts").mkdir()
    Path("posts/a.md").write_text("Text.")
    advice = {
        ("batch", "Tides", "Cranes"): "`write` takes one topic",
        ("write", "Tides", "--sources", "feed.xml"): "give it to `batch`",
        ("check", "https://blog.example/a"): "save the page",
        ("check", "posts"): "--sources",
        ("ideas",): "--blog",
    }
    for command, words in advice.items():
        assert run(list(command)) == 2 and words in capsys.readouterr().err
    assert not sim.log
