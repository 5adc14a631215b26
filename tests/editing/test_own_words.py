"""What a person has put in an article stays, and what is made from it follows it."""

import io
import re

import pytest
from PIL import Image

from editor_agent.article import Sentence
from editor_agent.editing.article_check import check_article
from editor_agent.editing.article_save import approve
from editor_agent.editing.conversation import ask
from editor_agent.editing.desk_edit import edit
from editor_agent.editing.revisions import undo
from editor_agent.errors import EditedMeanwhile
from editor_agent.render.cover.card import cover_of
from editor_agent.render.markdown import split_front_matter
from editor_agent.runs.workspace import Workspace
from editor_agent.settings import Settings
from editor_agent.storage.output_folder import OutputFolder, text_hash
from tests.samples import make_article, shelve

FACTS = "The harbour handled 12,000 ships in 2025.[1] Its new crane lifts 80 tonnes.[1]"
LEAD = [Sentence("The harbour handled ships.")]
OWN = {
    "sentence": ("2025.[^1] ", "2025.[^1] I saw 300 of them myself. "),
    "inline picture": ("ships in", "ships ![a ship](ship.png) in"),
    "link": ("The harbour handled", "The [harbour](https://mine.example/a_(b)) handled"),
    "footnote": ("2025.[^1]", "2025.[^1][^mine]"),
    "comment": ("2025.[^1] ", "2025.[^1] <!-- ask Ann --> "),
    "shortcode": ("## Traffic\n", '## Traffic\n\n{{< youtube "abc" >}}\n'),
    "wrapped line": ("12,000 ships", "12,000\nships"),
}


@pytest.fixture
def workspace(sim, tmp_path):
    return Workspace(Settings.load(), OutputFolder(tmp_path / "output"))


def by_hand(workspace, slug, change):
    (workspace.outputs.path / slug / "index.md").write_text(text := change(workspace.outputs.text(slug)), "utf-8")
    return text


def changing(sim, old, new, forgetting=""):
    """The model gives the section back with one change. A careless one also leaves something out."""

    def script(request):
        if request.step == "revise":
            draft = re.search(r"(?s)<section>\n(.*)\n</section>", request.prompt)[1]
            return draft.replace(old, new).replace(forgetting, "")

    sim.script = script


@pytest.mark.parametrize("kinds", [*([kind] for kind in OWN), list(OWN)[1:]], ids=" ".join)
def test_a_one_word_change_changes_one_word(kinds, workspace, sim):
    slug = shelve(workspace.outputs, make_article(body=FACTS, lead=LEAD))

    def change(text):
        for kind in kinds:
            text = text.replace(*OWN[kind], 1)
        return text + "[^mine]: My own aside.\n" * ("footnote" in kinds)

    by_hand(workspace, slug, change)
    approve(workspace.outputs, slug)
    before = workspace.outputs.text(slug)
    changing(sim, "new crane", "crane", forgetting="I saw 300 of them myself.")
    [step] = ask(workspace, slug, "Drop the word new").steps
    assert workspace.outputs.text(slug) == before.replace("new crane", "crane")
    assert step.revision["diff"] == [["-", "Its new crane lifts 80 tonnes."], ["+", "Its crane lifts 80 tonnes."]]


def test_a_long_chinese_title_of_the_editor_s_outlasts_a_revision(workspace):
    slug = shelve(workspace.outputs, make_article("港口", FACTS.replace("The h", "H")))
    title = "港口" * 16 + "记"
    by_hand(workspace, slug, lambda text: text.replace("title: 港口", f"title: {title}"))
    assert not ask(workspace, slug, "缩短第一节").steps[0].failed
    assert split_front_matter(workspace.outputs.text(slug))[0]["title"] == title


def test_chat_rewords_the_title_and_adds_and_removes_a_section_and_each_can_be_undone(workspace):
    outputs = workspace.outputs
    slug = shelve(outputs, make_article(body=FACTS))
    texts = [outputs.text(slug)]
    for request in ("Retitle: A busy harbour", "New section, the second, on the crane", "Remove the first section"):
        assert not ask(workspace, slug, request).steps[0].failed
        texts.append(outputs.text(slug))
    assert split_front_matter(texts[1])[0]["title"] == "A busy harbour" and "![A busy harbour]" in texts[1]
    assert [re.findall("## (.*)", text) for text in texts[2:]] == [["Traffic", "More to know"], ["More to know"]]
    assert "[^1]: " in texts[3]
    for text in reversed(texts[:-1]):
        undo(workspace, slug)
        assert outputs.text(slug) == text


def test_a_title_with_an_invented_figure_is_turned_down(workspace):
    slug = shelve(workspace.outputs, make_article(body=FACTS))
    [step] = ask(workspace, slug, "Retitle: 99 cranes").steps
    assert step.failed and "99" in step.result and "99" not in workspace.outputs.text(slug)


def test_the_verdict_names_the_wrong_figure_and_the_hold_goes_with_it(workspace):
    slug = shelve(workspace.outputs, make_article(body=FACTS, lead=LEAD))
    by_hand(workspace, slug, lambda text: text.replace("12,000", "21,000"))
    [wrong] = [unit for unit in check_article(workspace, slug).body if unit.verdict == "unsupported"]
    assert "21,000" in wrong.reason and "2025" not in wrong.reason
    by_hand(workspace, slug, lambda text: text.replace("21,000", "12,000"))
    assert check_article(workspace, slug).status == "ready" and "draft: false" in workspace.outputs.text(slug)


def test_a_hold_for_length_goes_once_the_article_is_long_enough(workspace):
    slug = shelve(
        workspace.outputs, make_article(lead=LEAD, reasons=["it is under half the length asked for: 11 of 30"])
    )
    assert check_article(workspace, slug).status == "needs-review"
    by_hand(workspace, slug, lambda text: text.replace("2025.[^1]", "2025.[^1] Its new crane lifts 80 tonnes.[^1]"))
    assert check_article(workspace, slug).reasons == []


def test_the_description_follows_the_lead_unless_it_was_set_apart(workspace):
    outputs = workspace.outputs
    slug = shelve(outputs, make_article(lead=[Sentence("It handled 21,000 ships.")]))
    edit(outputs, slug, "0-1", "It handled 12,000 ships.", None)
    assert split_front_matter(outputs.text(slug))[0]["description"] == "It handled 12,000 ships."
    edit(outputs, slug, "description", "A harbour: its ships.", None)
    approve(outputs, slug)
    edit(outputs, slug, "0-1", "It handled ships.", None)
    approve(outputs, slug)
    assert split_front_matter(outputs.text(slug))[0]["description"] == "A harbour: its ships."


@pytest.mark.parametrize("accept", [check_article, lambda workspace, slug: approve(workspace.outputs, slug)])
def test_a_sentence_added_to_the_description_outlasts_later_edits(workspace, accept):
    outputs, description = workspace.outputs, "The harbour handled ships. Come and see."
    slug = shelve(outputs, make_article(body=FACTS, lead=LEAD))
    for part, words in [("description", description), ("title", "The port"), ("0-1", "It handled ships.")]:
        edit(outputs, slug, part, words, None)
        accept(workspace, slug)
        assert split_front_matter(outputs.text(slug))[0]["description"] == description


@pytest.mark.parametrize("is_drawn", [True, False])
def test_a_drawn_cover_follows_the_title_and_a_person_s_own_stays(is_drawn, workspace):
    outputs, article = workspace.outputs, make_article(title="The harbor")
    cover = outputs.path / (slug := shelve(outputs, article)) / "cover.png"
    if is_drawn:
        cover.write_bytes(cover_of(article))
    before = cover.read_bytes()
    by_hand(workspace, slug, lambda text: text.replace("title: The harbor", "title: The harbour"))
    corrected = approve(outputs, slug)
    assert cover.read_bytes() == (cover_of(corrected) if is_drawn else before)
    assert Image.open(io.BytesIO(cover.read_bytes())).size == (1200, 630) and "harbor" not in outputs.text(slug)


def test_what_names_a_stale_version_is_refused(workspace):
    outputs = workspace.outputs
    slug = shelve(outputs, make_article(body=FACTS, reasons=["held"]))
    ask(workspace, slug, "Shorten it")
    shown = text_hash(outputs.text(slug))
    text = by_hand(workspace, slug, lambda text: text.replace("## Traffic\n", "## Traffic\n\nNever shown.\n"))
    for act in (
        lambda: approve(outputs, slug, shown),
        lambda: undo(workspace, slug, shown),
        lambda: edit(outputs, slug, "title", "New", shown),
    ):
        with pytest.raises(EditedMeanwhile):
            act()
    assert outputs.text(slug) == text and outputs.entries()[0].status == "needs-review"


@pytest.mark.parametrize(("words", "stays"), [("Do not touch", True), ("Keep the rest. Cut", False)])
def test_a_person_s_sentence_goes_only_when_that_is_what_they_ask(words, stays, workspace, sim):
    slug = shelve(workspace.outputs, make_article(body=FACTS, lead=LEAD))
    by_hand(workspace, slug, lambda text: text.replace(*OWN["sentence"]))
    changing(sim, "new crane", "crane", forgetting="I saw 300 of them myself.")
    ask(workspace, slug, f"Drop the word new. {words} my sentence 'I saw 300 of them myself'")
    assert ("I saw 300" in workspace.outputs.text(slug)) == stays
