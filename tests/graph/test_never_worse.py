"""What stays after a mend or a removal still means what it meant. The judge passes whatever it is not told is wrong."""

import json
import re
from pathlib import Path

import pytest

from editor_agent import write_article
from editor_agent.cli import run
from tests.simulator import model

NOTES = """# Bridge notes

The council sent each household a bill. Mayor Ann Lee backed the toll. Treasurer Bo Chen opposed the toll and resigned
in protest. The lanes went from 3 to 4 in spring, and from 4 to 3 in autumn. "We will rebuild it," said Ann Lee.
The U.S. paid for the deck. Sales of passes rose. The load x[2] lies in [0, 1], and the deck takes 10⁶ cycles.
In 2023 the toll was 2 dollars, and in 2024 it was 4 dollars.
大桥正在重建。2021年大桥封闭。
"""
SOUND = "The council sent each household a bill.[1] Mayor Ann Lee backed the toll.[1]"


@pytest.fixture
def write(sim):
    Path("notes.md").write_text(NOTES, "utf-8")

    def written(*drafts, topic="The bridge", fails="$^", tags=()):
        chinese = not topic.isascii()

        def verdict(number, text, fault):
            if not fault and not re.search(fails, text):
                return f"{number} S" if "[" in text else f"{number} N"
            return f"{number} U wrong"

        def script(request):
            if request.step in ("write", "edit"):
                body = "\n\n## The bills come back\n\n".join(drafts)
                return model.as_reply(
                    body, topic, "大桥正在重建。" if chinese else "The bridge has a toll.", ", ".join(tags)
                )
            if request.step == "judge":
                return "\n".join(verdict(*line) for line in model.judged_lines(request.question))
            if request.step == "mend":
                return "\n".join(f"{number} => DROP" for number, _, _ in model.judged_lines(request.question))

        sim.script = script
        article = write_article(topic, sources="notes.md", words=100)
        return article, Path("output", article.slug, "index.md").read_text("utf-8")

    return written


def texts(article):
    return [sentence.text for sentence in article.body]


def test_a_heading_is_judged_on_its_own_section(write, sim):
    write(SOUND, "Sales of passes rose.[1]")
    assert any("# The bills come back[2]\n" in request.prompt for request in sim.requests("judge"))


def test_a_sentence_ends_before_a_digit_and_after_an_abbreviation_with_a_mark(write):
    article, _ = write("大桥正在重建。[1]2021年大桥封闭。[1]2029年通车。[1]", topic="大桥")
    assert texts(article) == ["大桥正在重建。", "2021年大桥封闭。"]
    article, _ = write("The deck was paid for by the U.S.[1] Sales rose 99%.[1]")
    assert texts(article) == ["The deck was paid for by the U.S."]


def test_a_section_that_loses_every_sentence_holds_the_article(write):
    article, _ = write(" ".join([SOUND, *(f"The {word} rose.[1]" for word in "abcdefgh")]), "Wrong.[1]", fails="Wrong")
    assert any("“The bills come back” was left out" in reason for reason in article.reasons)


def test_a_reversal_is_no_repeat_and_an_attribution_no_quotation(write):
    first = "The busy bridge lanes went from 3 to 4.[1]"
    second = "The busy bridge lanes went from 4 to 3.[1]\n\n> We will rebuild it.[1]\n>\n> — Ann Lee, the mayor[1]"
    article, _ = write(first, second)
    assert texts(article)[1:] == [second[:39], "We will rebuild it.", "— Ann Lee, the mayor"]


def test_notation_stays_and_citation_debris_goes(write):
    draft = (
        r"The load x[2] lies in [0, 1].[cite: 1] It is \(x_2 \le 1\).[[1]] "
        r"The deck takes 10<sup>6</sup> cycles.[来源1] "
        "[cite_start]Sales rose (Source 1)."
    )
    article, text = write(draft)
    kept = [r"The load x\[2\] lies in \[0, 1\].", r"It is \(x_2 \le 1\).", "The deck takes 10⁶ cycles.", "Sales rose."]
    assert " ".join(f"{sentence}[^1]" for sentence in kept) in text
    assert run(["approve", article.slug]) == 0
    assert [
        unit["text"]
        for unit in json.loads(Path("output", article.slug, "article.json").read_bytes())["sections"][0]["sentences"]
    ] == kept


def test_an_uncited_question_gets_no_footnote(write):
    assert "Who backed the toll?\n" in write(f"{SOUND} Who backed the toll?")[1]


def test_a_fact_does_not_escape_by_beginning_imagine_and_tags_are_judged(write):
    article, text = write(f"{SOUND} Imagine: it cost $90 million.", fails="fraud", tags=["tolls", "fraud", "2"])
    assert "90" not in text.partition("\n## ")[2] and article.tags == ["tolls"]


def test_rows_are_judged_again_when_their_headers_are_swapped_by_hand(write, sim):
    article, text = write(
        f"{SOUND}\n\n| Toll | 2023 | 2024 |\n|-|-|-|\n| dollars | 2 | 4 [1] |".replace("2024 |", "2024 [1] |")
    )
    Path("output", article.slug, "index.md").write_text(text.replace("| 2023 | 2024 |", "| 2024 | 2023 |"), "utf-8")
    sim.log.clear()
    run(["check", article.slug])
    assert any(re.search(r"2024 \| 2023 \|\S*\n\d\. \| dollars", request.prompt) for request in sim.requests("judge"))
