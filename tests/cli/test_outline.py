import random
import re
from pathlib import Path

import pytest

from editor_agent import write_article
from editor_agent.draft import plain
from editor_agent.errors import UsageError
from editor_agent.outline import Outline, read_outline
from editor_agent.storage.output_folder import OutputFolder
from tests.simulator import web


def headings(text):
    return re.findall(r"(?m)^## (.*)", text)


def written():
    outputs = OutputFolder(Path("output"))
    [slug] = outputs.slugs()
    return outputs.load(slug), outputs.text(slug)


def test_an_edited_outline_is_followed_and_no_research_is_paid_for_twice(sim, cli):
    printed = cli("plan", "Harbour cranes", "--words=400").stdout
    assert printed.startswith("# Harbour cranes") and len(headings(printed)) == 4 and not sim.requests("write")
    assert "pending" in cli("status").stdout
    Path("outline.md").write_text(printed.replace("Who pays for what", "My own heading"))
    OutputFolder(Path("output")).database.run("DELETE FROM shared")
    sim.log.clear()
    assert cli("write", "Harbour cranes", "--words=400", "--outline=outline.md").returncode == 0
    article, text = written()
    assert headings(text) == headings(Path("outline.md").read_text()) and article.status == "ready"
    assert {request.kind for request in sim.log} == {"model"} and not sim.requests("research")
    assert article.usage["search"].calls == 5


def test_only_a_section_that_was_added_is_searched_for(sim, cli):
    Path("outline.md").write_text(cli("plan", "Harbour cranes", "--words=400").stdout + "\n## Noise at night\n")
    sim.log.clear()
    write_article("Harbour cranes", words=400, outline="outline.md")
    assert [request.body["q"] for request in sim.requests("search")] == ["Harbour cranes Noise at night"]


def test_the_user_s_own_headings_are_researched_and_kept_even_when_one_fails(sim):
    Path("outline.md").write_text("##港口 first\r\n- stress safety\r\n\r\n## All 98,765 cranes ##\r\n", "utf-16")
    article = write_article("Harbour cranes", words=300, outline="outline.md")
    assert headings(written()[1]) == ["港口 first", "All 98,765 cranes"]
    assert article.reasons == ["some sentences are not supported by their sources"]
    assert all("stress safety" in sim.requests(step)[0].prompt for step in ("research", "write"))


def test_an_outline_made_from_documents_reaches_no_call_that_can_search_the_web(sim, cli):
    Path("notes.md").write_text("\n\n".join(web.paragraphs("Harbour cranes", 0)))
    options = ["Harbour cranes", "--words=300", "--sources=notes.md", "--web"]
    printed = cli("plan", *options).stdout + "\n## The secret merger\n"
    for text in (printed, printed.partition("\n")[2]):
        Path("outline.md").write_text(text)
        assert "give the same --sources" in cli("write", "Harbour cranes", "--outline=outline.md").stderr
    for output in ("output", "elsewhere"):
        assert cli("write", *options, "--outline=outline.md", "--output", output).returncode == 0
    exposed = [request for request in sim.log if request.kind == "search" or request.body.get("tools")]
    assert exposed and not [request for request in exposed if "secret" in str(request.body)]


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "a line for each"), ("1. One\n2. Two", "a line for each"), ("## A\n## A", "twice"), ("# A\n# B", "second")],
)
def test_a_bad_outline_is_refused_before_anything_is_spent(text, message, sim):
    Path("outline.md").write_text(text)
    with pytest.raises(UsageError, match=message):
        write_article("Harbour cranes", outline="outline.md")
    assert not sim.log


def test_any_printed_outline_reads_back():
    dice = random.Random(1)

    def words():
        return " ".join(["a", *dice.choices(["C#", "港", "1.", "|", "`x`", "*", "-"], k=3), "z"])

    for _ in range(100):
        outline = Outline(words(), [(f"{n} {words()}", words()) for n in range(3)], words(), dice.random() < 0.5)
        assert read_outline(outline.markdown) == outline


def test_a_heading_is_shown_as_it_was_typed(sim):
    typed = ["The <div> tag", "Why __init__ matters", "![x](a.png)", "Run `git add`"]
    Path("outline.md").write_text("".join(f"## {each}\n#1 priority is safety\n" for each in typed))
    article = write_article("Harbour cranes", words=300, outline="outline.md")
    assert [plain(section.heading.text) for section in article.sections] == [*typed[:3], "Run git add"]
