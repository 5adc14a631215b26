"""One writer and an editor, on a dossier of the subject; and the same machinery for long and quick articles."""

import re
from pathlib import Path

import pytest

from editor_agent import write_article, write_batch
from editor_agent.cli import run
from editor_agent.errors import ArticleError, UsageError
from editor_agent.writer.outlines import FORMS
from tests.simulator import Reply, model, web
from tests.sources.specimens import html

TOPIC = "Harbour cranes"


def write(**options):
    article = write_article(TOPIC, **{"words": 300} | options)
    return article, Path("output", article.slug, "index.md").read_text("utf-8")


def stages(sim):
    return [request.step for request in sim.requests("model") if request.step not in ("judge", "contrary")]


def test_one_writer_gives_the_whole_article_and_the_editor_s_version_is_published(sim):
    sim.script = lambda r: model.answer(r).replace("Who pays", "Who is billed") if r.step == "edit" else None
    article, text = write()
    assert stages(sim) == ["research", "plan", "write", "edit"] and article.status == "ready"
    assert [section.heading.text for section in article.sections][:2] == ["", "Who is billed for what"]
    assert re.search(r"\(cover\.png\)\n\nReportedly", text) and len(article.tags) == 3


@pytest.mark.parametrize(
    "spoil",
    [
        lambda reply: (reply, "length"),
        lambda reply: "FAULTS: none worth mending.",
        lambda reply: reply.partition("\n## ")[0][:-200],
        lambda reply: re.sub(r"\[\d+\]", "", reply),
        lambda reply: Reply({"error": {"message": "Content Exists Risk"}}, 400),
    ],
)
def test_the_draft_stands_when_the_edit_is_cut_off_or_unusable(sim, spoil):
    sim.script = lambda request: spoil(model.answer(request)) if request.step == "edit" else None
    article, _ = write()
    assert (article.status, len(article.sections), len(sim.requests("edit"))) == ("ready", 3, 1)
    assert "the writer's draft stands" in article.notices[0]


def without_tags(reply):
    return re.sub("</?article>", "", reply)


@pytest.mark.parametrize(
    "dress",
    [
        lambda reply: f"Sure, REMARK!\n\n{reply}\n\nI hope that this REMARK helps.",
        lambda reply: reply.replace("FAULTS:", "**问题：** REMARK\n1. REMARK\n## REMARK\n").replace(
            "TAGS:", "**标签**："
        ),
        lambda reply: f"```markdown\n{reply}\n```",
        lambda reply: reply.replace("<article>", "<article>\n```markdown").replace("</article>", "```\n</article>"),
        lambda reply: without_tags(reply).replace("FAULTS:", "FAULTS: REMARK"),
        lambda reply: without_tags(reply.replace("<article>", "```").replace("</article>", "```\nREMARK")),
        lambda reply: reply.replace("\n## ", "\n**NOTES:** REMARK\n- REMARK\n\n## ", 1).replace("</article>", ""),
        lambda reply: reply.replace("\n## ", "\n### ").replace("next\n\n", "next\n\n**Standfirst:** ", 1),
    ],
)
def test_a_reply_is_read_however_a_model_dresses_it_and_no_note_reaches_the_text(sim, dress):
    sim.script = lambda request: dress(model.answer(request)) if request.step == "edit" else None
    article, text = write()
    assert (article.status, article.notices, len(article.sections), len(article.tags)) == ("ready", [], 3, 3)
    assert not re.search("REMARK|FAULTS|NOTES|Standfirst|```|article>", text)


def test_quotation_marks_inside_a_chinese_lead_do_no_harm(sim):
    lead = '当地人称它为"海上巴士"。'
    sim.script = lambda r: model.as_reply(f"{lead}[1]", "渡轮", lead) if r.step in ("write", "edit") else None
    assert write_article("渡轮", words=300, brief=lead).lead[0].text == lead


def test_pages_about_something_else_stay_out_and_unread_ones_on_the_subject_go_in(sim):
    sim.script = lambda request: "FORM: feature\nSOURCES: 9, 2 (not 1), 99" if request.step == "plan" else None
    article, _ = write()
    assert {passage.source.title for passage in article.dossier} == {f"{TOPIC} (I)", f"{TOPIC} (B)"}
    assert web.results(TOPIC, sim.sites)[8]["snippet"] in sim.requests("plan")[0].question


def test_short_pages_are_read_on_down_until_the_dossier_is_full(sim):
    def short(request):
        _, _, number, query = request.path.replace("%20", " ").split("/", 3)
        return Reply(html(query, list(web.paragraphs(query, int(number)))[:3]))

    sim.script = lambda request: short(request) if request.kind == "page" else None
    article, _ = write()
    assert sum(len(passage.text) for passage in article.dossier) > 30_000 and len(sim.requests("page")) < 40


@pytest.mark.parametrize("step", ["plan", "write"])
def test_nothing_on_the_subject_is_no_article(sim, step):
    sim.script = lambda request: "NOTHING" if request.step == step else None
    with pytest.raises(ArticleError, match="no sources"):
        write()


@pytest.mark.parametrize("form", FORMS)
def test_each_form_has_its_craft_which_the_record_keeps_for_revisions(sim, form):
    sim.script = lambda request: model.answer(request).replace("feature", form) if request.step == "plan" else None
    article, _ = write()
    assert run(["revise", article.slug, "Shorten the second section"]) == 0
    craft = (Path(__file__).parents[2] / "prompts" / "forms" / f"{form}.j2").read_text("utf-8").strip()
    assert article.form == form and all(craft in sim.requests(step)[0].prompt for step in ("write", "revise"))


def test_a_form_in_another_language_is_asked_for_again(sim):
    waiting = ["体裁：特写\n来源：1, 2"]
    sim.script = lambda request: waiting.pop() if request.step == "plan" and waiting else None
    assert write()[0].notices == [] and len(sim.requests("plan")) == 2


def test_a_long_article_has_a_writer_and_an_editor_for_each_stretch(sim):
    write(words=4500)
    assert stages(sim) == ["research", "plan", "outline", *["write"] * 3, *["edit"] * 3]


def test_a_quick_article_has_a_writer_for_each_section_no_editor_and_the_whole_check(sim):
    sim.plant = 0.2
    article, text = write(quick=True)
    assert [step for step in stages(sim) if step != "figures"] == ["outline", "write", "write", "write"]
    assert (len(sim.requests("search")), len(sim.requests("page"))) == (1, 10) and sim.requests("contrary")
    assert any(section.changes for section in article.sections) and not re.search(r"73\.41|Willow", text)


def test_a_quick_article_is_researched_if_its_planner_asks_and_no_tool_meets_a_document(sim):
    Path("notes.md").write_text("\n\n".join(web.paragraphs(TOPIC, 7)).replace("Institute", "Zebulon"))
    sim.script = lambda request: "MORE" if "reply only MORE" in request.question else None
    write(quick=True, sources="notes.md", web=True)
    assert stages(sim)[:5] == ["outline", "research", "plan", "outline", "write"]
    assert "Zebulon" in sim.requests("outline")[0].prompt
    assert not any("Zebulon" in request.prompt for request in sim.log if "tools" in request.body)


def test_a_quick_article_s_planner_turns_away_pages_about_something_else(sim):
    sim.script = lambda request: f"OFF: 1\n{model.answer(request)}" if request.step == "outline" else None
    article, _ = write(quick=True)
    [first] = re.findall(r"From: (.*?),.*\n\[1\] ", sim.requests("outline")[0].prompt)
    assert article.status == "ready" and not any(first in request.prompt for request in sim.requests("write"))


def test_quick_is_a_column_of_a_list(sim):
    Path("topics.csv").write_text("topic,quick\nHarbour cranes,Yes\nHarbour ships,否\nHarbour tugs,\n", "utf-8")
    write_batch("topics.csv", words=300)
    assert (len(sim.requests("outline")), len(sim.requests("edit"))) == (1, 2)
    assert not any(request.body.get("stream") for request in sim.log)
    Path("topics.csv").write_text("topic,quick\nHarbour cranes,soon\n")
    with pytest.raises(UsageError, match="quick must be yes or no"):
        write_batch("topics.csv")


def test_a_watcher_sees_the_draft_grow_and_the_judge_begins_before_the_editor_ends(sim):
    events = []
    sim.speed = 5
    write(words=1200, watcher=events.append)
    drafts = [event.data["markdown"] for event in events if event.kind == "draft"]
    assert len(drafts) > 10 and drafts[3].startswith(drafts[2]) and not re.search(r"NOTES|FAULTS|\[\d", "".join(drafts))
    prompts = [request.prompt for request in sim.requests("judge")]
    assert len(prompts) == len(set(prompts)) and sum(len(model.judged_lines(each)) for each in prompts) < 85
    assert sim.requests("judge")[0].start < sim.requests("contrary")[0].start


def test_the_opening_stays_the_opening_without_a_cover_and_can_be_revised_or_removed(sim):
    article, text = write()
    page = Path("output", article.slug, "index.md")
    page.write_text(re.sub(r"!\[.*\n\n", "", text), "utf-8")
    assert run(["check", article.slug]) == 0
    assert re.search("description: .*", text)[0] in page.read_text("utf-8")
    page.write_text(text, "utf-8")
    for request in ("Shorten the first section", "Remove the first section"):
        assert run(["revise", article.slug, request]) == 0
        assert re.search(r"\(cover\.png\)\n\n(Reportedly|## )", page.read_text("utf-8"))
    assert "(cover.png)\n\n## " in page.read_text("utf-8")
