import json
import re
from datetime import date
from pathlib import Path

import pytest

from editor_agent import write_article
from editor_agent.editing.article_check import check_article
from editor_agent.editing.article_save import approve
from editor_agent.editing.conversation import ask, transcript
from editor_agent.editing.revisions import undo
from editor_agent.editing.source_refresh import refresh
from editor_agent.render.markdown import split_front_matter
from editor_agent.runs.workspace import Workspace
from editor_agent.settings import Settings
from editor_agent.storage.output_folder import OutputFolder
from tests.publish.articles import read_page, run_export
from tests.simulator import Reply, web

FACT = "The harbour handled 12,000 ships in 2025."
OTHERS = list(web.paragraphs("The harbour", 0))[:3]
STORY = f"<p>{FACT} Its new crane lifts 80 tonnes of cargo.</p>" + "".join(f"<p>{text}</p>" for text in OTHERS)


def page(story):
    return Reply(f"<html><head><title>Harbour report</title></head><body><article>{story}</article></body></html>")


def serve(sim, reply):
    sim.script = lambda request: reply if request.path == "/report" else None
    sim.log.clear()


@pytest.fixture
def workspace(sim):
    return Workspace(Settings.load(), OutputFolder(Path("output")))


@pytest.fixture
def slug(sim):
    serve(sim, page(STORY))
    article = write_article("The harbour", sources=f"{sim.url}/report", words=200)
    assert article.status == "ready" and any("12,000" in unit.text for unit in article.body)
    return article.slug


@pytest.mark.parametrize(
    "reply",
    [
        page(STORY),
        page(f"<div class=a><aside>Buy 2 boats for $99.</aside>{STORY.replace('<p>', '<p class=x>  ')}</div>"),
        page(STORY.replace("12,000 ships", "<b>12,000</b><br>ships").replace("</p>", "</p><p>Cheap flights, $49!</p>")),
        Reply("Busy", 503),
        Reply("No robots", 403),
        Reply(status=0),
        page("<p>We are down for maintenance, and will be back soon.</p>"),
        page("<p>Just a moment. Checking your browser.</p>"),
    ],
)
def test_a_page_that_is_the_same_or_only_down_changes_nothing_and_costs_nothing(reply, workspace, slug, sim):
    before = (workspace.outputs.path / slug / "article.json").read_bytes()
    serve(sim, reply)
    assert refresh(workspace, slug).holds == [] and not sim.requests("model")
    assert (workspace.outputs.path / slug / "article.json").read_bytes() == before


@pytest.mark.parametrize(
    "reply",
    [
        page(STORY.replace("12,000", "11,000")),
        page(STORY.replace("12,000", "<del>12,000</del> 11,000")),
        page(STORY.replace(FACT, "")),
        Reply(page(STORY.replace("12,000", "11,000")).body.replace("<body>", f"<body><nav>{FACT}</nav>")),
        Reply("Gone", 404),
        page("<p>Page not found. Sorry, it no longer exists.</p>"),
    ],
)
def test_a_sentence_whose_evidence_has_changed_holds_the_article_once(reply, workspace, slug, sim):
    before = workspace.outputs.text(slug)
    serve(sim, reply)
    reasons = [hold.words for hold in refresh(workspace, slug).holds]
    assert any("12,000" in reason and f"{sim.url}/report" in reason for reason in reasons)
    assert workspace.outputs.text(slug) == before.replace("draft: false", "draft: true")
    assert len(reasons) == 1 or all("is gone" in reason for reason in reasons)
    approve(workspace.outputs, slug)
    serve(sim, reply)
    assert refresh(workspace, slug).holds == [] and not sim.requests("model")


def test_a_source_that_is_only_reworded_is_judged_once_and_holds_nothing(workspace, slug, sim):
    for calls in (["contrary", "judge"], []):
        serve(sim, page(STORY.replace(FACT, "In 2025 the harbour handled 12,000 ships.")))
        assert refresh(workspace, slug).holds == [] and sorted(each.step for each in sim.requests("model")) == calls
    assert workspace.outputs.entries()[0].status == "ready"


def objecting(sim, reply, words):
    """The page is that one, and the model finds that those words correct the sentence about ships."""

    def script(request):
        if request.step == "contrary" and words in request.question:
            [number] = re.findall(r"(?m)^(\d+)\. .*12,000", request.question)
            return f"{number} | CORRECTED | 1 | {words}"
        return reply if request.path == "/report" else None

    sim.script = script
    sim.log.clear()


@pytest.mark.parametrize("words", ["Le nombre de navires était faux.", "船舶数量有误。", "That was wrong."])
@pytest.mark.parametrize("where", ["{story}<p>{words}</p>", "<p>{words}</p>{story}"])
def test_whatever_a_page_gains_is_read_once_for_a_correction(words, where, workspace, slug, sim):
    corrected = page(where.format(story=STORY, words=words))
    objecting(sim, corrected, words)
    [hold] = refresh(workspace, slug).holds
    assert "12,000" in hold.words
    [failed] = [unit for unit in check_article(workspace, slug).body if unit.fails]
    assert words in failed.reason
    objecting(sim, corrected, words)
    assert refresh(workspace, slug).holds == [] and not sim.requests("model")


def test_a_retraction_in_the_next_sentence_is_shown_to_the_judge(workspace, slug, sim):
    serve(sim, page(STORY.replace(FACT, f"{FACT} That was wrong.")))
    refresh(workspace, slug)
    assert f"{FACT} That was wrong." in sim.requests("judge")[0].question


def test_old_words_that_only_a_reader_s_comment_has_are_no_evidence(workspace, slug, sim):
    comment = f'</article><div id="comments"><div class="comment"><p>{FACT}</p></div></div>'
    serve(sim, Reply(page(STORY.replace(FACT, "")).body.replace("</article>", comment)))
    assert "12,000" in refresh(workspace, slug).holds[0].words


def test_a_source_that_comes_back_frees_the_article(workspace, slug, sim):
    before = workspace.outputs.text(slug)
    for reply in (Reply("Gone", 404), page(STORY.replace("12,000", "11,000")), page(STORY)):
        serve(sim, reply)
        refresh(workspace, slug)
    assert workspace.outputs.text(slug) == before and workspace.outputs.load(slug).status == "ready"


@pytest.mark.parametrize("figure", ["–12,000", "(12,000)", "▼12,000", "≥12,000", "12.000"])
def test_a_sign_is_no_layout(figure, workspace, slug, sim):
    serve(sim, page(STORY.replace("12,000", figure)))
    refresh(workspace, slug)
    assert figure in sim.requests("judge")[0].question


def test_undoing_an_earlier_revision_does_not_lift_the_hold(workspace, slug, sim):
    ask(workspace, slug, "Shorten the second section")
    serve(sim, page(STORY.replace("12,000", "11,000")))
    refresh(workspace, slug)
    undo(workspace, slug)
    assert "12,000" in check_article(workspace, slug).reasons[0]


def test_an_article_that_has_gone_out_is_read_again_though_it_is_being_edited(workspace, slug, sim, cli, tmp_path):
    run_export("html", workspace.outputs, tmp_path / "site")
    file = workspace.outputs.path / slug / "index.md"
    file.write_text(text := file.read_text().replace("tags:", "author: Ann\ntags:"))
    serve(sim, page(STORY.replace("12,000", "11,000")))
    assert "an earlier version is still at" in cli("refresh", "--quiet").stdout and file.read_text() == text
    assert check_article(workspace, slug).status == "needs-review"


@pytest.mark.parametrize(("figure", "status"), [("11,000", "ready"), ("just 12,000", "needs-review")])
def test_the_hold_goes_when_the_sentence_follows_its_source(figure, status, workspace, slug, sim):
    serve(sim, page(STORY.replace("12,000", "11,000")))
    refresh(workspace, slug)
    file = workspace.outputs.path / slug / "index.md"
    file.write_text(file.read_text().replace("12,000", figure))
    assert check_article(workspace, slug).status == status


def test_chat_may_mend_a_sentence_that_has_lapsed(workspace, slug, sim):
    serve(sim, page(STORY.replace("12,000", "11,000")))
    refresh(workspace, slug)
    ask(workspace, slug, "Put the first section right")
    assert "12,000" not in workspace.outputs.text(slug)


def test_documents_are_read_again_and_the_command_is_quiet_until_one_changes(sim, cli):
    Path("notes").mkdir()
    (notes := Path("notes/report.md")).write_text("\n\n".join(["# Report", FACT, *OTHERS]))
    slug = write_article("The harbour", sources="notes", words=200).slug
    notes.write_text(notes.read_text().replace("12,000 ships", "*12,000*  ships"))
    sim.log.clear()
    done = cli("refresh", "--quiet", "--web")
    assert (done.returncode, done.stdout + done.stderr, sim.log) == (0, "", [])
    notes.write_text(notes.read_text().replace("12,000", "11,000"))
    [report] = json.loads(cli("refresh", "--json").stdout)
    assert (report["slug"], report["result"]) == (slug, "held") and "12,000" in report["reasons"][0]


def test_what_has_happened_since_is_proposed_once_and_carries_its_date_when_approved(workspace, sim, cli, tmp_path):
    outputs, slug = workspace.outputs, write_article("Harbour cranes", words=300).slug
    before = outputs.text(slug)

    def with_news(subject):
        news = [hit | {"date": str(date.today())} for hit in web.results(subject, sim.sites, 1)]
        sim.script = lambda request: Reply({"news": news}) if request.kind == "search" else None
        outputs.database.run("DELETE FROM shared")
        sim.log.clear()

    with_news("Harbour cranes strike")
    done = cli("refresh", "--web", "--quiet")
    assert done.stdout.startswith("updated") and "\n         + " in done.stdout and "draft: true" in outputs.text(slug)
    assert [request.body["q"] for request in sim.requests("search")] == ["Harbour cranes"]
    assert transcript(workspace, outputs.load(slug))[0].steps[0].revision["diff"]
    undo(workspace, slug)
    with_news("Harbour cranes strike")
    assert cli("refresh", "--web").stdout == "1 unchanged\n" and not sim.requests("model")
    assert outputs.text(slug) == before

    with_news("Harbour cranes sale")
    cli("refresh", "--web")
    approve(outputs, slug)
    assert split_front_matter(outputs.text(slug))[0]["lastmod"].startswith(str(date.today()))
    run_export("html", outputs, tmp_path / "site")
    assert "Updated" in read_page(tmp_path / "site" / slug / "index.html").find_class("byline")[0].text_content()
