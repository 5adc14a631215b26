"""One dossier, one growing conversation, and what is held for falling short."""

import json
import re
import shutil
from datetime import UTC, date, datetime
from pathlib import Path

import pytest

from editor_agent import Settings, write_article
from editor_agent.calls import ledger
from editor_agent.cli import run
from editor_agent.models import chat
from editor_agent.models.chat import Model
from editor_agent.storage.output_folder import OutputFolder
from tests.simulator import Reply, model, web
from tests.simulator.cache import Cache

PROMPTS = Path(__file__).parents[2] / "prompts"


@pytest.fixture(params=["deepseek", "openai"])
def provider(request, sim, monkeypatch):
    for name, value in (sim.env(request.param) | {"EDITOR_MODEL": request.param}).items():
        monkeypatch.setenv(name, value)


@pytest.mark.parametrize("quick", [False, True])
def test_the_planner_the_writers_and_the_editor_see_the_whole_dossier_under_the_same_numbers(sim, quick):
    article = write_article("Harbour cranes", quick=quick)
    dossier = {str(number): passage.text for number, passage in enumerate(article.dossier, 1)}
    assert 50_000 < len("".join(dossier.values())) < 60_000
    for request in sim.requests("outline") + sim.requests("write") + sim.requests("edit"):
        assert {number: text.strip() for number, text in model.passages(request.prompt).items()} == dossier
    for request in [*sim.requests("judge")[:3], *sim.requests("contrary")]:
        assert all(dossier[number] == text.strip() for number, text in model.passages(request.prompt).items())


def test_what_the_researcher_asks_for_joins_the_dossier_round_after_round(sim):
    rounds = [[("search", {"query": "what happened since"})], [("search", {"query": "the outcome"})]]
    sim.script = lambda request: rounds.pop() if request.step in ("research", "plan") and rounds else None
    article = write_article("Harbour cranes")
    titles = {passage.source.title for passage in article.dossier}
    assert {"Harbour cranes (A)", "the outcome (A)", "what happened since (A)"} <= titles


def test_each_call_finds_the_conversation_so_far_in_the_providers_cache(sim, provider):
    write_article("Harbour cranes")
    [research], [plan], [writer], [editor] = map(sim.requests, ["research", "plan", "write", "edit"])
    assert plan.tokens[1] >= research.tokens[0] and editor.tokens[1] >= writer.tokens[0]
    sim.log.clear()
    write_article("Harbour ships", quick=True)
    assert all(writer.tokens[1] >= sim.requests("outline")[0].tokens[0] for writer in sim.requests("write"))


def test_openai_s_fee_for_writing_to_the_cache_is_in_the_cost(sim, monkeypatch):
    for name, value in sim.env("openai").items():
        monkeypatch.setenv(name, value)
    article = write_article("Harbour cranes", model="openai", words=300)
    calls = [(*request.tokens, request.written) for request in sim.requests("model")]
    dollars = sum((i - c - w) * 0.10 + c * 0.01 + w * 0.125 + o * 0.50 for i, c, o, w in calls) / 1e6
    assert any(written for *_, written in calls)
    assert article.cost == pytest.approx(dollars + 0.001 * len(sim.requests("search")))


@pytest.mark.parametrize(("faults", "dollars"), [(0, 0.03), (0.1, 0.034)])  # mends are judged and read again
def test_a_default_article_costs_about_three_cents_at_deepseek_s_peak_price(sim, monkeypatch, faults, dollars):
    peak = datetime(2027, 1, 5, 2, tzinfo=UTC)
    monkeypatch.setattr(chat, "datetime", type("Clock", (), {"now": lambda _: peak}))
    sim.plant = faults
    assert 0.015 < write_article("Harbour cranes").cost <= dollars
    assert len(sim.requests("model")) <= 16 and sum(request.tokens[0] for request in sim.log) <= 110_000


def test_cached_tokens_do_not_count_toward_an_article_s_ceiling(sim, monkeypatch):
    monkeypatch.setattr(ledger, "MAX_TOKENS", 70_000)
    article = write_article("Harbour cranes", quick=True)
    assert sum(usage.input_tokens for usage in article.usage.values()) > 100_000


@pytest.mark.parametrize(
    ("choice", "window"), [("deepseek", 1_000_000), ("openai:unheard-of", 32_000), ("ollama:qwen3", 4_096)]
)
def test_a_model_has_its_real_window(choice, window):
    settings = Settings.load({"DEEPSEEK_API_KEY": "k", "OPENAI_API_KEY": "k"}, model=choice)
    assert Model(settings, "en", None, None).whole_window == window


def test_only_a_small_window_gives_a_writer_less_than_the_dossier(sim, monkeypatch):
    monkeypatch.setenv("EDITOR_MODEL_WINDOW", "4096")
    article = write_article("Harbour cranes")
    assert (article.status, len(article.sections)) == ("ready", 6)
    for request in sim.requests("write"):
        shown = model.passages(request.prompt)
        assert len(shown) < len(article.dossier) / 3
        assert all(article.dossier[int(number) - 1].text == text.strip() for number, text in shown.items())


def test_a_model_that_cannot_call_tools_writes_from_the_first_search_and_says_so(sim):
    refusal, events = Reply({"error": {"message": "This model does not support tools"}}, 400), []
    sim.script = lambda request: refusal if "tools" in request.body else None
    assert write_article("Harbour cranes", words=300, watcher=events.append).status == "ready"
    assert any("does not support tools" in event.text for event in events if event.kind == "notice")


def test_an_article_under_half_its_length_is_held(sim):
    Path("notes.md").write_text("\n\n".join(list(web.paragraphs("Harbour cranes", 0))[:4]))
    reason = write_article("Harbour cranes", sources="notes.md").reasons[-1]
    assert re.fullmatch(r"it is under half the length asked for: \d+ of 1,200", reason)


@pytest.mark.parametrize(
    ("form", "dated", "held"),
    [("news", "Mar 4, 2019", True), ("news", "11 months ago", False), ("feature", "Mar 4, 2019", False)],
)
def test_news_from_old_sources_is_held(sim, form, dated, held):
    def script(request):
        if request.kind == "search":
            return Reply({"organic": [hit | {"date": dated} for hit in web.results(request.body["q"], sim.sites)]})
        if request.step == "plan":
            return model.answer(request).replace("feature", form)

    sim.script = script
    expected = ["it was planned as news, but its newest source is from 2019-03-04"] if held else []
    assert write_article("Harbour cranes", words=300).reasons == expected
    assert all(f"Today: {date.today()}" in request.prompt for request in sim.requests("model"))


@pytest.mark.parametrize("name", ["write.j2", "repair.j2"])
def test_a_copy_of_a_prompt_that_no_longer_fits_is_refused_before_anything_is_paid(sim, monkeypatch, capsys, name):
    Path("mine").mkdir()
    Path("mine", name).write_text("Write section {{ place + 1 }} as a pirate.")
    monkeypatch.setenv("EDITOR_PROMPTS", str(Path("mine").resolve()))
    assert (run(["write", "Harbour cranes"]), sim.log, OutputFolder(Path("output")).entries()) == (2, [], [])
    assert name in capsys.readouterr().err


def test_a_copy_of_today_s_prompts_is_used(sim, monkeypatch):
    page = Path(shutil.copytree(PROMPTS, "mine"), "write.j2")
    page.write_text(page.read_text("utf-8").replace("a fine writer", "a pirate"), "utf-8")
    monkeypatch.setenv("EDITOR_PROMPTS", str(Path("mine").resolve()))
    write_article("Harbour cranes", words=300)
    assert "a pirate" in sim.requests("write")[0].prompt


@pytest.mark.parametrize(
    "plan",
    [
        "TITLE: Cranes\nFORM: feature\n1. First | 150 | a; b | 1, 2\n2. Second | 150 | c | 3-5",
        "Here is the plan.\n\n**TITLE:** Cranes\n**FORM**: Feature (old)\n\n"
        "**1. First** | ~150 words | a | b | [1][2]\n2) Second | c",
        "TITLE：Cranes\nFORM：How to\n1、First｜约150字｜a｜1，2\n| 2 | Second | 150 | c | 3 |",
    ],
)
def test_a_plan_is_read_however_a_model_dresses_it(sim, plan):
    sim.script = lambda request: {"outline": plan, "write": model.as_reply("It is an institute.[1]")}.get(request.step)
    write_article("Harbour cranes", words=300, quick=True)
    asked = sorted(re.search(r"Write section (.*) words", request.question)[1] for request in sim.requests("write"))
    assert asked == ["1 of the plan in English: about 135", "2 of the plan in English: about 135"]


@pytest.mark.parametrize(("name", "hits"), [("deepseek-flash", [False, False, True]), ("gpt-6-luna", [False] * 3)])
def test_the_simulator_caches_a_shared_beginning_only_as_the_provider_does(name, hits):
    cache, reply, found = Cache(), {"role": "assistant", "content": "OK"}, []
    for moment, ending in enumerate("BCD"):
        messages = [
            {"role": "system", "content": json.dumps([*range(2000)])},
            {"role": "user", "content": ending * 999},
        ]
        found.append(cache.use({"model": name, "messages": messages}, reply, moment, moment + 0.5)[1] > 0)
    assert found == hits


def test_the_simulator_s_deepseek_drops_the_tools_under_tool_choice_none():
    body = {
        "model": "deepseek-flash",
        "tools": [{"name": "search"}],
        "messages": [{"role": "user", "content": "A" * 999}],
    }
    cache, reply = Cache(), {"role": "assistant", "content": "OK"}
    cache.use(body, reply, 0, 0.5)
    assert cache.use(body | {"tool_choice": "none"}, reply, 1, 1.5)[1] == 0 < cache.use(body, reply, 2, 2.5)[1]
