"""With no key, nothing false stands under a footnote."""

import json
import random
from pathlib import Path

import pytest

from editor_agent import Settings, build_agent, write_article
from editor_agent.article import Source
from editor_agent.cli import run
from editor_agent.draft import parse_draft, plain
from editor_agent.errors import ArticleError
from editor_agent.models import embedded
from editor_agent.settings import Service
from editor_agent.sources.splitter import cut
from editor_agent.writer.excerpts import in_source_words

NOTES = Path(__file__).parents[2] / "examples" / "voyager"
SOURCE = [
    "The probe runs on plutonium. It has no solar panels. Its power falls each year.",
    "A chip failed in the spring. Engineers could not replace it, so they moved its code (some of it old).",
]


def told(draft):
    units = in_source_words(parse_draft(draft, {}), cut(Source("Notes"), "\n".join(SOURCE)), "en")
    return " ".join(unit.text for unit in units)


def test_a_false_sentence_gives_way_to_the_source_s_own_with_what_that_leans_on():
    assert told("The probe has solar panels. Engineers replaced the code.") == f"{SOURCE[0][:52]} {SOURCE[1]}"


def test_the_model_s_own_sentence_stays_when_it_only_leaves_out_an_aside():
    assert told("Engineers could not replace it, so they moved its code.").endswith("they moved its code.")


def test_whatever_the_draft_each_paragraph_is_the_start_of_one_of_the_source_s():
    dice, words = random.Random(0), " ".join(SOURCE).split()
    for _ in range(200):
        text = told(" ".join(dice.choices(words, k=dice.randrange(1, 15))))
        first, cut_at, second = text.partition(" A chip")
        assert SOURCE[0].startswith(first) and SOURCE[1].startswith((cut_at + second).strip())


@pytest.fixture
def agent(sim, monkeypatch):
    """The simulator in the embedded model's place."""
    monkeypatch.setattr(embedded, "serve", lambda *_: Service("local", f"{sim.url}/v1"))
    monkeypatch.delenv("DEEPSEEK_API_KEY")
    return build_agent(settings=Settings.load({}))


def test_the_article_keeps_to_its_sources_says_so_and_still_reads_well(sim, agent):
    headings = [{"heading": name} for name in ("2", "Solar panels power the probes", "The Golden Record")]
    plan = {"title": "How engineers replaced a chip", "sections": headings, "tags": ["2", "Voyager", "solar panels"]}
    sim.script = lambda request: json.dumps(plan) if request.step == "plan" else None
    article = write_article("The Voyager probes", sources=NOTES, agent=agent)
    text = Path("output", article.slug, "index.md").read_text("utf-8")
    notes = " ".join(" ".join(file.read_text("utf-8") for file in NOTES.iterdir()).split())
    assert all(plain(unit.text) in notes for unit in [*article.lead, *article.body])
    assert "olar panels" not in text and "replaced a chip" not in text
    assert "*This article keeps close to the words of its sources.*" in text
    assert (article.tags, len(article.lead), article.lead[0].text in [unit.text for unit in article.body]) == (
        ["Voyager"],
        1,
        False,
    )
    assert len({section.heading.text for section in article.sections} - {"", "2"}) == len(article.sections) == 3
    Path("output", article.slug, "index.md").write_text(text + "\n \n", "utf-8")
    assert run(["check", article.slug]) == 0


def test_sources_in_another_language_need_a_key(sim, agent):
    with pytest.raises(ArticleError, match="needs a model key"):
        write_article("旅行者号探测器", sources=NOTES, agent=agent)
    assert not sim.log
