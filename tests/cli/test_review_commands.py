import json
from pathlib import Path

import pytest

from editor_agent import write_article
from editor_agent.cli import run
from tests.simulator import Reply


@pytest.fixture
def written(sim):
    article = write_article("Harbours", words=300)
    sim.log.clear()
    return article, Path("output", article.slug, "index.md")


def edit(file, old, new):
    text = file.read_text("utf-8")
    assert old in text
    file.write_text(text.replace(old, new, 1), "utf-8")


def status(capsys):
    capsys.readouterr()
    run(["status", "--json"])
    return json.loads(capsys.readouterr().out)["articles"][0]["status"]


def test_show_prints_each_sentence_with_its_verdict_and_the_sources_words(written, capsys):
    article, _ = written
    assert run(["show", "harb"]) == 0
    shown = capsys.readouterr().out
    assert all(f"{unit.text}\n    supported by its source\n    “{unit.evidence[0]}”" in shown for unit in article.body)


def test_checking_an_untouched_article_costs_nothing(written, sim):
    assert run(["check", "harb"]) == 0
    assert {request.kind for request in sim.log} == {"page"}


@pytest.mark.parametrize("place", ["body", "title", "description", "heading"])
def test_an_invented_figure_fails_the_check_wherever_a_person_put_it(written, capsys, place):
    article, file = written
    old = {"body": ".[^", "title": "how it works", "description": "description: ", "heading": "## Who"}[place]
    new = {"body": ", up 73%.[^"}.get(place, old + " 73% ")
    edit(file, old, new)
    assert status(capsys) == "needs-review"
    assert run(["check", article.slug]) == 1
    assert "does not give 73%" in capsys.readouterr().out
    assert new in file.read_text("utf-8") and "draft: true" in file.read_text("utf-8")
    edit(file, new, old)
    assert run(["check", article.slug]) == 0
    assert status(capsys) == "ready" and "draft: false" in file.read_text("utf-8")


def test_only_changed_sentences_go_to_the_judge_and_a_persons_link_stays(written, sim, capsys):
    article, file = written
    changed = article.body[1].text.replace("Reportedly, ", "").replace("Institute", "[Institute](https://a.example)")
    edit(file, article.body[1].text + "[^", changed + "[^")
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert run(["check", article.slug]) == 0
    assert not any(article.body[2].text + " [" in request.prompt.partition("<sentences>")[2] for request in sim.log)
    assert changed in file.read_text("utf-8")
    assert status(capsys) == "ready"


def test_a_page_that_a_person_cites_is_read(written, sim):
    _, file = written
    page = Reply("The ferry carries 640 cars.", headers={"Content-Type": "text/plain"})
    sim.script = lambda request: page if request.path == "/ferry" else None
    edit(file, "\n## Who", "\nThe ferry carries 640 cars.[^ferry]\n\n## Who")
    assert run(["check", "harb"]) == 1
    file.write_text(file.read_text("utf-8") + f"[^ferry]: {sim.url}/ferry\n", "utf-8")
    assert run(["check", "harb"]) == 0


def test_approve_makes_an_edited_article_ready_and_keeps_the_old_version(written, capsys):
    article, file = written
    edit(file, ".[^", ", up 73%.[^")
    run(["check", "harb"])
    assert run(["approve", "harb"]) == 0
    assert status(capsys) == "ready"
    assert "73%" in file.read_text("utf-8") and "draft: false" in file.read_text("utf-8")
    assert list(Path("output/.history", article.slug).glob("*/article.json"))


def test_an_unknown_slug_or_broken_front_matter_gets_one_line(written, capsys):
    assert run(["show", "nothing"]) == 2
    edit(written[1], "title: ", "title: [")
    assert run(["check", "harb"]) == 2
    assert [line.count("editor-agent: ") for line in capsys.readouterr().err.splitlines()] == [1, 1]


def test_a_person_s_own_draft_flag_holds_the_article_until_they_lift_it(written, capsys):
    for old, new, expected in [("false", "true", "needs-review"), ("true", "false", "ready")]:
        edit(written[1], f"draft: {old}", f"draft: {new}")
        assert run(["check", "harb"]) == 0
        assert status(capsys) == expected


def test_show_and_approve_are_open_about_an_edit_that_nothing_has_checked(written, capsys):
    edit(written[1], ".[^", ", up 73%.[^")
    run(["show", "harb"])
    assert ", up 73%.\n    not checked" in capsys.readouterr().out
    run(["approve", "harb"])
    assert "approved with 1 of its sentences unchecked" in capsys.readouterr().out


def test_a_list_given_to_write_is_not_taken_for_a_topic(sim):
    Path("topics.txt").write_text("Harbours")
    assert (run(["write", "topics.txt"]), sim.log) == (2, [])
