"""An edited article is checked against its sources as they are now."""

import random
import re
from dataclasses import replace
from pathlib import Path

import pytest

from editor_agent.article import Section, Sentence
from editor_agent.assignment import assign
from editor_agent.draft import parse_draft, plain
from editor_agent.editing.article_check import check_article
from editor_agent.editing.article_save import approve
from editor_agent.editing.conversation import ask
from editor_agent.editing.source_refresh import refresh
from editor_agent.messages import say
from editor_agent.runs.workspace import Workspace
from editor_agent.settings import Settings
from editor_agent.sources.documents import Documents
from editor_agent.sources.fingerprints import Version
from editor_agent.storage.output_folder import OutputFolder
from tests.samples import make_article, shelve
from tests.simulator import web

PORTS = ["Ayr", "Bude", "Cork", "Deal", "Erith"]
FILLING = [paragraph for page in range(3) for paragraph in web.paragraphs("Dredging", page)]


def fact(port, ships):
    return f"The port of {port} handled {ships} ships."


class Desk:
    """A report with a section for each port, and an article that tells of the first three."""

    def __init__(self, name="report.md", title="# Harbour report"):
        Path("notes").mkdir()
        self.report, self.title = Path("notes", name), title
        self.ships = {port: 410 + 10 * place for place, port in enumerate(PORTS)}
        self.save_report()
        self.outputs = OutputFolder(Path("output"))
        self.workspace = Workspace(Settings.load(), self.outputs)
        self.slug = shelve(self.outputs, self._article())
        self.file = self.outputs.path / self.slug / "index.md"

    def save_report(self):
        parts = [f"## {port}\n\n{fact(port, n)}\n\n{FILLING[i]}" for i, (port, n) in enumerate(self.ships.items())]
        self.report.write_text("\n\n".join([self.title, *parts]))

    def _article(self):
        assignment = assign("The ports", sources=["notes"])
        everything = Documents(assignment.sources, self.outputs.path).index.everything()
        cited = {port: next(each for each in everything if f"port of {port}" in each.text) for port in PORTS[:3]}
        draft = "\n\n".join(f"{fact(port, self.ships[port])}[{n}]" for n, port in enumerate(cited, 1))
        ids = {str(n): [each.id] for n, each in enumerate(cited.values(), 1)}
        units = [replace(unit, verdict="supported", evidence=[unit.text]) for unit in parse_draft(draft, ids)]
        return make_article(
            assignment=assignment,
            title="The port",
            lead=[Sentence(fact("Ayr", 410), verdict="supported")],
            sections=[Section(Sentence("Ships", "heading", verdict="no-claim"), units, list(cited.values()))],
            fingerprints={everything[0].source.key: Version(everything).fingerprint},
        )

    def change_report(self, old, new):
        assert old in self.report.read_text()
        self.report.write_text(self.report.read_text().replace(old, new))

    def edit(self, old, new):
        assert old in self.file.read_text()
        self.file.write_text(self.file.read_text().replace(old, new))

    def add(self, sentence):
        self.edit("\n\n[^1]: ", f"\n\n{sentence}[^1]\n\n[^1]: ")

    def check(self):
        return check_article(self.workspace, self.slug)

    def refresh(self):
        return refresh(self.workspace, self.slug)

    def failed(self):
        return [plain(unit.text) for unit in self.outputs.load(self.slug).sentences if unit.fails]


@pytest.fixture
def desk(sim):
    return Desk()


def test_a_reworded_sentence_outlasts_a_change_to_another_section(desk):
    desk.edit(fact("Bude", 420), "420 ships the port of Bude handled.")
    assert desk.check().status == "ready"
    desk.change_report("430 ships", "430 ships. It has a lock")
    desk.change_report("450", "455")
    assert desk.refresh().holds == []


def test_a_new_sentence_is_found_anywhere_in_the_source_and_shows_only_its_own_evidence(desk):
    desk.add(fact("Erith", 450))
    article = desk.check()
    assert article.status == "ready"
    assert [words for _, words in article.body[-1].quotations(article.passages)] == [fact("Erith", 450)]


def test_the_passages_that_the_judge_names_are_the_evidence_across_languages(desk, sim):
    def judge(request):
        if request.step == "judge" and "埃里斯" in request.question and "port of Erith" in request.question:
            [passage] = re.findall(r"\[(\d+)\] ## Erith", request.question)
            return f"4 S {passage}"
        return None

    sim.script = judge
    desk.add("埃里斯港很繁忙。")
    article = desk.check()
    [(_, words)] = article.body[-1].quotations(article.passages)
    assert words.startswith("Erith:\n") and "#" not in words


def test_a_corrected_source_and_article_agree_at_once(desk):
    desk.change_report("420", "425")
    desk.edit("420", "425")
    article = desk.check()
    assert article.status == "ready" and not any("420 ships" in each.text for each in article.passages.values())


def test_a_sentence_is_freed_when_its_source_catches_up(desk):
    desk.edit("420", "425")
    assert desk.check().status == "needs-review"
    desk.change_report("420", "425")
    desk.refresh()
    assert desk.outputs.entries()[0].status == "ready" and "draft: false" in desk.file.read_text()


def test_a_footnote_s_better_name_fails_nothing_and_is_kept(desk, sim):
    desk.edit("[^1]: Harbour report", "[^1]: The port authority's yearly count")
    desk.edit("420 ships", "420 ships then")
    article = desk.check()
    assert article.status == "ready" and article.names == {"Harbour report": "The port authority's yearly count"}
    assert not any(
        "430" in line for each in sim.requests("judge") for line in re.findall(r"(?m)^\d+\..*", each.question)
    )


def test_a_remark_in_a_footnote_names_no_source(desk):
    desk.edit(f"{fact('Bude', 420)}[^1]", f"{fact('Bude', 420)}[^1][^aside]")
    desk.file.write_text(desk.file.read_text() + "[^aside]: I was there.\n")
    article = desk.check()
    assert (article.status, article.names) == ("ready", {})


def test_two_headings_that_change_places_are_judged(desk, sim):
    for old, new in [("## Bude", "## X"), ("## Cork", "## Bude"), ("## X", "## Cork")]:
        desk.change_report(old, new)
    desk.refresh()
    assert f"## Cork\n{fact('Bude', 420)}" in sim.requests("judge")[0].question


@pytest.mark.parametrize(("name", "title"), [("notes", ""), ("report.md", "# harbour: the count")])
def test_a_title_with_a_small_letter_is_a_document_s_too(sim, name, title):
    desk = Desk(name if title else f"{name}.txt", title)
    desk.change_report("420", "425")
    assert "420" in desk.refresh().holds[0].words


def test_a_total_is_judged_again_when_one_of_its_cells_changes(desk, sim):
    table = "\n\n## Cranes\n\n| Quay | Cranes |\n| --- | --- |\n| North | 17 |\n| South | 24 |\n"
    desk.report.write_text(desk.report.read_text() + table)
    desk.add("The North and South quay have 41 cranes.")

    def model(request):
        if request.step == "figures":
            south = re.search(r"South \| (\d+)", request.question)[1]
            return f"4a | exactly | {{17 = 17}} + {{{south} = {south}}}"
        return "4 S" if request.step == "judge" and "\n4. The North" in request.question else None

    sim.script = model
    assert desk.check().body[-1].workings
    desk.change_report("| 24 |", "| 25 |")
    assert "41 cranes" in desk.refresh().holds[0].words


def test_a_sentence_that_its_source_never_touches_is_shown_no_passage(desk):
    desk.add("Zebras cost 999 million.")
    article = desk.check()
    assert article.body[-1].fails and not article.body[-1].quotations(article.passages)


def test_the_check_command_reads_the_sources_of_an_unedited_article(desk, cli):
    desk.change_report("410", "415")
    done = cli("check", desk.slug, "--output", desk.outputs.path)
    assert done.returncode == 1 and "410" in done.stdout


def test_a_source_that_is_gone_is_given_as_the_reason_by_a_later_check_too(desk):
    desk.report.with_name("other.md").write_text(FILLING[-1])
    desk.report.unlink()
    desk.refresh()
    assert {each.reason for each in desk.check().body if each.fails} == {say("its-source-gone")}


def test_the_lead_falls_with_the_figure_that_it_repeats(desk):
    desk.change_report("410", "415")
    desk.refresh()
    assert desk.failed() == [fact("Ayr", 410)] * 2


def test_what_was_approved_stays_so_until_it_or_its_source_changes(desk):
    desk.edit("420", "999")
    desk.check()
    approve(desk.outputs, desk.slug)
    desk.add(fact("Deal", 440))
    desk.change_report("450", "455")
    assert desk.check().status == "ready" and desk.refresh().holds == []
    desk.change_report("420", "425")
    assert "999" in desk.refresh().holds[0].words


def test_a_source_that_cannot_be_read_is_stood_in_for_by_its_stored_passages_and_that_is_said(desk):
    desk.report.unlink()
    Path("notes").rmdir()
    desk.edit(fact("Bude", 420), "420 ships the port of Bude handled.")
    article = desk.check()
    assert article.status == "ready" and "that were stored" in article.body[1].reason


def test_a_revision_draws_on_the_source_as_it_is_now(desk, sim):
    desk.change_report("420", "425")
    ask(desk.workspace, desk.slug, "Put the first section right")
    [shown] = [each.question.partition("<passages>")[2].partition("</passages>")[0] for each in sim.requests("revise")]
    assert "425 ships" in shown and "420 ships" not in shown


@pytest.mark.parametrize("seed", range(6))
def test_no_word_is_lost_no_hold_is_false_and_no_pass_is_stale(desk, seed):
    dice, figures = random.Random(seed), iter(range(600, 999))
    told = {port: desk.ships[port] for port in PORTS[1:3]}  # Ayr is left alone, as the lead repeats it
    approved = {}  # for a port, the figures in the text and in the report when a person vouched for it

    def tell(port, ships):
        if port in told:
            desk.edit(fact(port, told[port]), fact(port, ships))
        else:
            desk.add(fact(port, ships))
        told[port] = ships

    def words():
        return re.sub(r"draft: \w+", "", desk.file.read_text())

    for _ in range(12):
        port, step = dice.choice(PORTS[1:]), dice.choice(["true", "false", "source", "source", "approve", "rename"])
        if step in ("true", "false"):
            tell(port, desk.ships[port] if step == "true" else next(figures))
        elif step == "source":
            desk.ships[port] = told.get(port, 0) if port in told and dice.random() < 0.4 else next(figures)
            desk.save_report()
        elif step == "rename":
            desk.edit(re.search(r"\[\^1\]: .*", words())[0], f"[^1]: Count number {next(figures)}")
        before = words()
        if step == "approve":
            approve(desk.outputs, desk.slug)
            approved = {port: (ships, desk.ships[port]) for port, ships in told.items()}
        else:
            for command in dice.sample([desk.check, desk.refresh], 2):
                command()
        approved = {port: pair for port, pair in approved.items() if pair == (told[port], desk.ships[port])}
        wrong = {
            fact(port, ships) for port, ships in told.items() if ships != desk.ships[port] and port not in approved
        }
        assert words() == before
        assert set(desk.failed()) == wrong
        assert desk.outputs.entries()[0].status == ("needs-review" if wrong else "ready")
