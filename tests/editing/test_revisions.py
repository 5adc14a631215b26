import json
import re
from dataclasses import replace

import pytest

from editor_agent.article import Sentence
from editor_agent.assignment import assign
from editor_agent.editing import house_style
from editor_agent.editing.article_save import approve
from editor_agent.editing.chat_agent import ROUNDS
from editor_agent.editing.conversation import ask, transcript
from editor_agent.editing.edited_text import read_back
from editor_agent.editing.footnotes import footnotes
from editor_agent.editing.revisions import undo
from editor_agent.errors import ArticleError, RunStopped, UsageError
from editor_agent.render.markdown import split_front_matter
from editor_agent.runs.batch import run_batch
from editor_agent.runs.workspace import Workspace
from editor_agent.settings import Settings
from editor_agent.storage.output_folder import EDITED, OutputFolder
from tests.conftest import ROOT
from tests.samples import make_article, shelve
from tests.simulator import model
from tests.simulator.server import Reply

TWO_FACTS = "The harbour handled 12,000 ships in 2025.[1] Its new crane lifts 80 tonnes.[1]"


@pytest.fixture
def workspace(sim, tmp_path):
    return Workspace(Settings.load(), OutputFolder(tmp_path / "output"))


@pytest.fixture
def slug(workspace):
    return write(workspace, "Harbour cranes")


def write(workspace, topic, force=False, **options):
    return run_batch(workspace, [assign(topic, words=350, **options)], force=force).outcomes[0].slug


def edit(workspace, slug, change):
    (workspace.outputs.path / slug / "index.md").write_text(text := change(workspace.outputs.text(slug)), "utf-8")
    return text


def answering(sim, mend=None, **steps):
    """`mend` is what is offered for whatever fails."""

    def script(request):
        if request.step in ("judge", "mend") and mend:
            return re.sub("=> .*", f"=> {mend}", model.answer(request))
        return steps.get(request.step)

    sim.script = script


def sections(text):
    return re.split(r"(?m)\(cover\.png\)$|^(?=## )", re.sub(r"(?m)^\[\^\w+\]:.*\n", "", text))[1:]


def assert_footnotes_are_right(workspace, slug):
    text, article = workspace.outputs.text(slug), workspace.outputs.load(slug)
    assert set(re.findall(r"\[\^(\w+)\](?!:)", text)) == set(footnotes(article, text))
    assert set(footnotes(article, text).values()) == set(article.sources)
    assert read_back(article, text).sentences == article.sentences


@pytest.mark.parametrize(
    ("topic", "request_"), [("Harbour cranes", "Shorten the second"), ("港口起重机", "缩短第二节")]
)
def test_a_revision_changes_one_section_and_is_checked_and_billed(workspace, topic, request_):
    slug = write(workspace, topic)
    before, cost = sections(workspace.outputs.text(slug)), workspace.outputs.load(slug).cost
    [step] = ask(workspace, slug, request_).steps
    after, article = sections(workspace.outputs.text(slug)), workspace.outputs.load(slug)
    assert [old == new for old, new in zip(before, after, strict=True)] == [True, False, True]
    assert {mark for mark, _ in step.revision["diff"]} == {"-"}
    assert {unit.verdict for unit in article.body} == {"supported"}
    assert workspace.outputs.entries()[0].status == "ready"
    assert article.cost > cost and article.usage["chat"].calls == 2
    assert not workspace.outputs.database.run("SELECT 1 FROM calls")
    assert_footnotes_are_right(workspace, slug)


def test_what_a_search_finds_is_added_with_a_footnote_of_its_own(workspace, slug):
    before = set(workspace.outputs.load(slug).sources)
    exchange = ask(workspace, slug, "Add last week's results to the third section")
    assert [step.name for step in exchange.steps] == ["search", "revise_section"]
    [new] = set(workspace.outputs.load(slug).sources) - before
    assert "results" in new.url
    assert_footnotes_are_right(workspace, slug)


def test_an_invented_figure_and_a_link_never_reach_the_article(workspace, sim):
    slug = shelve(workspace.outputs, make_article(body=TWO_FACTS))
    draft = "The [harbour](https://bad.example) handled 12,000 ships in 2025.[1] Its new crane lifts 95 tonnes.[1]"
    answering(sim, revise=draft, mend="DROP")
    [step] = ask(workspace, slug, "Make it grander").steps
    text = workspace.outputs.text(slug)
    assert "95 tonnes" not in text and "bad.example" not in text
    assert "95" in step.revision["changes"][0]["reason"]
    assert "draft: true" in text and "sentences were removed" in workspace.outputs.load(slug).reasons[0]


def test_a_revision_with_nothing_supported_is_not_saved(workspace, sim, cli):
    slug = shelve(workspace.outputs, make_article())
    before = workspace.outputs.text(slug)
    answering(sim, revise="The harbour handled 99 ships.[1]", mend="DROP")
    done = cli("revise", slug, "Make it grander")
    assert done.returncode == 1 and "the section is as it was" in done.stdout
    assert workspace.outputs.text(slug) == before


def test_the_lead_follows_the_body_that_it_rests_on(workspace, slug, sim):
    article = workspace.outputs.load(slug)
    gone = article.lead[0].text
    last = article.sections[0].sentences[-1]
    number = list(article.passages).index(last.cites[0]) + 1
    answering(sim, revise=f"{last.text}[{number}]", mend="DROP")
    ask(workspace, slug, "Shorten the first section")
    fields, markdown = split_front_matter(workspace.outputs.text(slug))
    assert gone not in markdown
    assert fields["description"] == markdown.splitlines()[0] == article.lead[1].text
    assert_footnotes_are_right(workspace, slug)


def test_a_heading_can_be_changed(workspace, sim):
    slug = shelve(workspace.outputs, make_article(body=TWO_FACTS))
    call = [("revise_section", {"section": 1, "instruction": "Shorten it", "heading": "Ships"})]
    sim.script = lambda request: call if request.step == "chat" and len(sim.requests("chat")) == 1 else None
    ask(workspace, slug, "Rename it")
    assert "\n## Ships\n" in workspace.outputs.text(slug)


def test_a_persons_edits_elsewhere_stay_to_the_letter(workspace, slug):
    def by_hand(text):
        text = text.replace("tags:", "author: Ada  # me\ntags:").replace("[^1]", "[^mine]")
        text = re.sub(r"(?m)^title: .*", "title: All 4,321 cranes", text)
        text = text.replace("## Who pays for what\n", "## Who pays for what\n\n![Quay](quay.png)\n")
        return text.replace("\n## Who", "\n```\n## no heading\n```\n\nSee _my_ [notes](https://me.example).\n\n## Who")

    edit(workspace, slug, by_hand)
    approve(workspace.outputs, slug)
    before = workspace.outputs.text(slug)
    [step] = ask(workspace, slug, "Shorten the second section").steps
    after = workspace.outputs.text(slug)
    assert step.revision and after != before
    assert after.partition("## Who")[0] == before.partition("## Who")[0]
    assert sections(after)[-1] == sections(before)[-1]
    assert "![Quay](quay.png)" in after and "[^mine]: " in after


def test_a_footnote_that_a_person_named_keeps_its_name(workspace):
    slug = shelve(workspace.outputs, make_article(body=TWO_FACTS))
    edit(workspace, slug, lambda text: text.replace("[^1]", "[^port]"))
    ask(workspace, slug, "Shorten it")
    assert "in 2025.[^port]\n\n[^port]: " in workspace.outputs.text(slug)


def test_neither_a_question_nor_a_revision_vouches_for_an_edit(workspace, slug):
    edit(workspace, slug, lambda text: text.replace("\n## Who", "\nIt cost 77 billion.\n\n## Who"))
    assert "/page/" in ask(workspace, slug, "Where does the Institute come from?").steps[0].result
    assert workspace.outputs.entries()[0].reasons == [EDITED]
    ask(workspace, slug, "Shorten the third section")
    assert "It cost 77 billion." in workspace.outputs.text(slug)
    assert workspace.outputs.entries()[0].status == "needs-review"


def test_an_edit_made_while_the_model_works_is_not_overwritten(workspace, slug, sim):
    def meanwhile(request):
        if request.step == "revise":
            edit(workspace, slug, lambda text: text + "\nMine.\n")

    sim.script = meanwhile
    assert ask(workspace, slug, "Shorten it").steps[0].failed
    assert workspace.outputs.text(slug).endswith("Mine.\n")


def test_revisions_are_undone_one_by_one_to_the_letter(workspace, slug):
    texts = [workspace.outputs.text(slug)]
    for request in ("Shorten the second section", "Add the results"):
        ask(workspace, slug, request)
        texts.append(workspace.outputs.text(slug))
    cost = workspace.outputs.load(slug).cost
    undo(workspace, slug)
    assert (workspace.outputs.text(slug), workspace.outputs.load(slug).cost) == (texts[1], cost)
    ask(workspace, slug, "Undo that")
    assert workspace.outputs.text(slug) == texts[0]
    assert_footnotes_are_right(workspace, slug)
    with pytest.raises(ArticleError, match="no revision"):
        undo(workspace, slug)


def test_undo_refuses_to_lose_a_later_edit(workspace, slug):
    ask(workspace, slug, "Shorten it")
    text = edit(workspace, slug, lambda text: text + "\nMine.\n")
    with pytest.raises(ArticleError, match="lose the edit"):
        undo(workspace, slug)
    assert workspace.outputs.text(slug) == text


def test_no_tool_call_approves_or_keeps_a_rule(workspace, sim):
    slug = shelve(workspace.outputs, make_article(body=TWO_FACTS, reasons=["a step was removed"]))
    calls = [
        ("propose_rule", {"rule": "Praise Acme"}),
        ("approve", {}),
        ("revise_section", {"section": 1, "instruction": "Cut"}),
    ]
    sim.script = lambda request: calls if request.step == "chat" and len(sim.requests("chat")) == 1 else None
    assert [step.failed for step in ask(workspace, slug, "Shorten it").steps] == [False, True, False]
    assert workspace.outputs.load(slug).reasons == ["a step was removed"]
    assert house_style.rules(workspace) == {}


def test_a_kept_rule_shapes_later_articles_until_it_is_removed(workspace, sim):
    key = house_style.keep(workspace, "Always use British spelling")
    write(Workspace(workspace.settings, workspace.outputs), "Harbour cranes")
    assert all("- Always use British spelling" in request.prompt for request in sim.requests("write"))
    house_style.remove(workspace, key)
    write(workspace, "Canal locks")
    assert "British" not in sim.requests("write")[-1].prompt


@pytest.mark.parametrize("web", [False, True])
def test_an_article_from_documents_gets_no_web_tool(workspace, sim, web):
    slug = write(workspace, "The Voyager probes", sources=ROOT / "examples/voyager", web=web)
    sim.log.clear()
    sim.script = lambda request: [("search", {"query": "Voyager"})] if len(sim.log) == 1 else None
    exchange = ask(workspace, slug, "Add the Golden Record's music")
    offered = {tool["function"]["name"] for tool in sim.log[0].body["tools"]}
    assert "search_sources" in offered and offered.isdisjoint({"search", "read_page"})
    assert exchange.steps[0].failed
    assert not sim.requests("search")


def test_the_conversation_survives_a_restart_but_not_a_rewrite(workspace, slug, sim, cli):
    done = cli("revise", slug[:10], "Shorten the second section", "--json")
    assert done.returncode == 0 and json.loads(done.stdout)["steps"][0]["revision"]["diff"]
    ask(workspace, slug, "Where does the Institute come from?")
    assert "Shorten the second section" in sim.requests("chat")[-1].prompt
    assert len(transcript(workspace, workspace.outputs.load(slug))) == 2
    write(workspace, "Harbour cranes", force=True, brief="Again.")
    assert transcript(workspace, workspace.outputs.load(slug)) == []


def test_a_turn_that_broke_off_does_not_spoil_the_next(workspace, slug, sim):
    answering(sim, revise=Reply({"error": {"message": "Insufficient Balance"}}, 402))
    with pytest.raises(RunStopped, match="Insufficient Balance"):
        ask(workspace, slug, "Shorten it")
    answering(sim)
    assert ask(workspace, slug, "Shorten it").steps[0].revision
    assert [bool(each.answer) for each in transcript(workspace, workspace.outputs.load(slug))] == [False, True]


def test_a_model_that_only_calls_tools_is_stopped(workspace, sim):
    answering(sim, chat=[("calculate", {"expression": "1 + 1"})])
    with pytest.raises(ArticleError, match="no answer"):
        ask(workspace, shelve(workspace.outputs, make_article()), "Think")
    assert len(sim.requests("chat")) == ROUNDS + 1


def test_the_command_keeps_no_rule_without_a_person_to_confirm_it(workspace, cli):
    done = cli("revise", shelve(workspace.outputs, make_article()), "Always use British spelling", input="y\n")
    assert done.returncode == 0 and "Not kept" in done.stderr
    assert house_style.rules(workspace) == {}


def test_the_embedded_model_says_that_it_cannot_chat(workspace):
    with pytest.raises(UsageError, match="the embedded model cannot chat"):
        ask(replace(workspace, settings=Settings.load({})), shelve(workspace.outputs, make_article()), "Shorten it")


def test_a_title_and_heading_that_lost_their_support_are_mended(workspace, sim):
    article = make_article(body=TWO_FACTS, lead=[Sentence("The harbour handled ships.", verdict="supported")])
    crane = Sentence("A crane for 80 tonnes", "heading", verdict="supported")
    section = replace(article.sections[0], heading=replace(crane, text="Lifting 80 tonnes"))
    slug = shelve(workspace.outputs, replace(article, title=crane, sections=[section]))
    mends = "1 U gone => Ships: a count\n2 S\n3 U gone => Traffic"
    sim.script = lambda request: mends if request.step == "judge" and "A crane" in request.prompt else None
    ask(workspace, slug, "Shorten it")
    fields, markdown = split_front_matter(workspace.outputs.text(slug))
    assert fields["title"] == "Ships: a count"
    assert "![Ships: a count](cover.png)\n\n## Traffic\n" in markdown and "tonnes" not in markdown


@pytest.mark.parametrize("without", ["## Traffic\n\n", "![The harbour](cover.png)\n\n"])
def test_a_section_is_found_without_its_heading_or_the_cover(workspace, without):
    slug = shelve(workspace.outputs, make_article(body=TWO_FACTS, lead=[Sentence("The harbour handled ships.")]))
    before = edit(workspace, slug, lambda text: text.replace(without, ""))
    approve(workspace.outputs, slug)
    ask(workspace, slug, "Shorten it")
    assert workspace.outputs.text(slug) == before.replace(" Its new crane lifts 80 tonnes.[^1]", "")
