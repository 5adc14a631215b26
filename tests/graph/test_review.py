"""The sentence check inside the graph. The draft of the one section is scripted; its one source is NOTES."""

import re
from datetime import date
from pathlib import Path

import pytest

from editor_agent import check_claim, write_article
from editor_agent.errors import ArticleError
from tests.simulator import model

NOTES = """# Harbour notes

The harbour handled 12,000 ships in 2025. Alder runs the harbour. The harbour crane lifts 80 tonnes.
It was built in Leeds. The harbour employs 300 people. The harbour has a lighthouse. The harbour never freezes.
"""
SOUND = (
    "The harbour employs 300 people.[1] The harbour has a lighthouse.[1] The harbour never freezes.[1] "
    "Alder runs the harbour.[1]"
)


@pytest.fixture
def write(sim):
    Path("notes.md").write_text(NOTES)

    def run(draft, mend=None, top=(), **replies):
        """`mend` is what is offered for whatever fails. `top` is the title, the lead and the tags."""

        def script(request):
            reply = replies.get(request.step)
            if request.step in ("write", "edit"):
                return model.as_reply(draft, *top)
            if request.step in ("judge", "mend") and mend:
                return re.sub("=> .*", f"=> {mend}", reply(request) if reply else model.answer(request))
            return reply(request) if callable(reply) else reply

        sim.script = script
        article = write_article("The harbour", sources="notes.md", words=100)
        return article, Path("output", article.slug, "index.md").read_text("utf-8")

    return run


def harm(article):
    """These notes are too thin for any length."""
    return [reason for reason in article.reasons if "under half the length" not in reason]


def judged(sim):
    return [text for request in sim.requests("judge") for _, text, _ in model.judged_lines(request.question)]


def test_a_wrong_figure_is_mended_and_the_mend_is_checked(write, sim):
    article, text = write(f"{SOUND} The harbour handled 21,000 ships.[1]", mend="The harbour handled 12,000 ships.[1]")
    assert "12,000 ships.[^1]" in text and "21,000" not in text
    assert "The harbour handled 12,000 ships.[1]" in judged(sim)
    assert (harm(article), article.body[-1].verdict, article.body[-1].repaired) == ([], "supported", True)


def test_check_claim_asks_a_judge_what_rules_cannot_tell(sim):
    claim = "The harbour handled 12,000 ships, Wong said."
    assert check_claim(claim, NOTES).supported
    assert not check_claim(claim, NOTES, model="deepseek").supported


def test_the_judge_knows_the_date_and_sees_the_passages_on_either_side(sim):
    def script(request):
        if request.step in ("write", "edit"):
            return model.as_reply(model.retell(model.sentences(model.passages(request.prompt)["3"])[0], False) + "[3]")

    sim.script = script
    write_article("Harbours", words=300)
    request = sim.requests("judge")[0]
    assert list(model.passages(request.prompt)) == ["2", "3", "4"] and f"Today: {date.today()}" in request.prompt


def test_the_lead_is_checked_again_when_a_sentence_that_it_rests_on_fails_late(write):
    def judge(request):
        if "NOTE:" in request.prompt and "Leeds.[1]" in request.prompt:
            return "5 U it points to nothing"
        return model.answer(request)

    top = "The old harbour", "The harbour employs 300 people. It was built in Leeds."
    draft = f"{SOUND} The crane lifts 99 tonnes.[1] It was built in Leeds.[1]"
    assert "Leeds" not in write(draft, mend="DROP", judge=judge, top=top)[1]


@pytest.mark.parametrize("verdicts", ["All fine.", "1 S", "1 S\n1 U no\n2 S\n3 S\n4 S"])
def test_an_unreadable_verdict_is_asked_for_again_then_the_article_fails_and_can_resume(write, sim, verdicts):
    with pytest.raises(ArticleError, match="judge"):
        write(SOUND, judge=verdicts)
    assert not list(Path("output").glob("*/index.md"))
    assert sum("employs 300 people.[1]" in request.prompt for request in sim.requests("judge")) == 3
    sim.log.clear()
    article, _ = write(SOUND)
    assert len(article.sections[0].sentences) == 4
    assert not sim.requests("write")


@pytest.mark.parametrize(
    ("extra", "reason"),
    [
        ("1. The crane lifts 99 tonnes.[1]", "a step was removed"),
        ("| harbour | ships |\n|-|-|\n| harbour | 99 [1]|\n| harbour | 12,000 [1]|", "a table row was removed"),
        ("```sh\nrm -rf harbour\n```", "code that is in no source"),
        ("Cranes cost 71. Ships cost 72. Boats cost 73.", "sentences were removed"),
    ],
)
def test_an_article_that_may_have_been_harmed_is_held(write, extra, reason):
    article, text = write(f"{SOUND}\n\n{extra}", mend="DROP")
    assert any(reason in each for each in article.reasons)
    assert "draft: true" in text


def test_title_headings_lead_and_tags_are_checked_against_the_body_that_survives(write):
    top = "A crane that lifts 80 tonnes", "The harbour employs 300 people. It lifts 80 tonnes.", "80 tonnes, ships"
    article, text = write(f"## The harbour's 12,000 ships\n\n{SOUND}", top=top, mend="DROP")
    assert "80 tonnes" not in text and "12,000" not in text
    assert (article.title.text, article.tags, article.status) == ("The harbour", ["ships"], "needs-review")
    assert [sentence.text for sentence in article.lead] == ["The harbour employs 300 people."]


def test_a_web_article_that_rests_on_one_site_is_held(sim):
    sim.sites = sim.sites[:1]
    assert "rests on one site" in write_article("Harbours", words=300).reasons[0]


def test_the_brief_is_a_source_without_a_footnote(sim):
    reply = model.as_reply("Our shop opens 14 branches.[1]")
    sim.script = lambda request: reply if request.step in ("write", "edit") else None
    article = write_article("Harbours", words=300, brief="Our shop opens 14 branches.")
    assert "Our shop opens 14 branches.\n" in Path("output", article.slug, "index.md").read_text("utf-8")
    assert article.sources == []


def test_chinese_titles_and_leads_keep_to_wechats_limits(sim):
    def script(request):
        if request.step == "edit":
            return re.sub("(?m)^# .*\n\n.*", f"# {'港口' * 20}\n\n港口很忙。{'码头' * 70}。", model.answer(request))
        if request.step == "judge":
            lines = model.judged_lines(request.question)
            return "\n".join(f"{n} S" for n, _, _ in lines)
        if request.step == "mend":
            return "1 => 港口的来龙去脉\n3 => DROP"

    sim.script = script
    article = write_article("港口", words=600)
    assert (article.title.text, [s.text for s in article.lead]) == ("港口的来龙去脉", ["港口很忙。"])
