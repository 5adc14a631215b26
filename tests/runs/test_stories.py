from pathlib import Path

import pytest

from editor_agent import write_batch
from editor_agent.runs.stories import pick
from editor_agent.runs.workspace import Workspace
from editor_agent.settings import Settings
from editor_agent.storage.output_folder import OutputFolder
from editor_agent.topics.lists import read_topics
from tests.simulator import Reply

HEADLINES = ["Singer weds in secret", "Harbour cranes strike", "Cranes strike shuts harbour", "Harbour ferry sold"]


@pytest.fixture
def feed(sim):
    items = "".join(
        f"<item><title>{title}</title><link>{sim.url}/page/7/{title.replace(' ', '%20')}?token=private</link></item>"
        for title in HEADLINES
    )
    Path("feed.xml").write_text(f'<rss version="2.0"><channel>{items}</channel></rss>')
    return "feed.xml"


def topics(feed, count):
    return [outcome.topic for outcome in write_batch(feed, pick=count, brief="Our harbour", words=300).outcomes]


def test_one_article_to_a_story_that_fits_and_is_new_and_it_starts_from_its_page(feed, sim):
    assert topics(feed, 1) == ["Harbour cranes strike"]
    outputs = OutputFolder(Path("output"))
    article = outputs.load(outputs.slugs()[0])
    assert article.dossier[1].source.url == f"{sim.url}/page/7/Harbour%20cranes%20strike"
    assert any("shuts" in passage.source.url for passage in article.dossier) and "token=" not in article.to_json()
    assert article.usage["pick"].calls == 1
    assert topics(feed, 3) == ["Harbour ferry sold"]
    assert topics(feed, 3) == topics(feed, 3) == [] and len(sim.requests("pick")) == 3


def test_a_run_that_was_cut_short_goes_on_with_what_it_chose(feed, sim):
    sim.script = lambda request: Reply({}, 402) if request.step == "write" else None
    topics(feed, 1)
    sim.script = lambda request: None
    assert topics(feed, 1) == ["Harbour cranes strike"] and len(sim.requests("pick")) == 1


def test_with_no_model_the_headlines_words_decide(feed):
    workspace = Workspace(Settings.load({}), OutputFolder(Path("output")))
    chosen, cost = pick(workspace, read_topics(feed, {}, print), 3, "The harbour")
    assert sorted((each.topic, len(each.pages)) for each in chosen) == [(HEADLINES[1], 2), (HEADLINES[3], 1)]
    assert cost == 0


@pytest.mark.parametrize(
    "reply", ["STORY 1: 4, 2", "**STORY 1:** 4 2", "STORY: 4, 2 (the harbour)", "STORY 1 is 4 and 2"]
)
def test_a_story_s_own_number_is_no_headline_s(feed, sim, reply):
    replies = [reply, "STORY 4 2"]
    sim.script = lambda request: replies.pop(0) if request.step == "pick" else None
    assert topics(feed, 1) == ["Harbour ferry sold"] and len(replies) == ("is" not in reply)
