"""Each provider as it really answers: its streams, its reasoning, and its own words for a refusal."""

import json
import re
from datetime import UTC, datetime

import pytest

from editor_agent import build_agent, write_article, write_batch
from editor_agent.cli import run
from editor_agent.errors import ArticleError, Refused, RunStopped, UsageError
from editor_agent.models.prices import price
from editor_agent.settings import Settings
from tests.batches import listed
from tests.models.asking import HELLO, RESPONSES, ask, error, every_provider, first, model
from tests.simulator import Reply
from tests.sources.conftest import proxy

__all__ = ["every_provider", "proxy"]

MODELS = [
    "deepseek",
    "openai",
    RESPONSES,
    "openai:deepseek-flash",
    "openrouter",
    "openrouter:maker/thinker",
    "qwen",
    "glm",
    "glm:glm-5.3",
    "gemini",
    "anthropic",
    "anthropic:claude-sonnet-5-6",
    "ollama:qwen3",
    "ollama:gpt-oss:20b",
]
ALIYUN = "You exceeded your current quota. For details, see: https://help.aliyun.com/zh/model-studio/error-code"


def google(status, message, *details):
    return Reply([{"error": {"code": status, "message": message, "details": list(details)}}], status)


@pytest.mark.parametrize("name", MODELS)
def test_a_batch_a_revision_and_doctor_pass_in_each_provider_s_manner(sim, name):
    done = write_batch(listed(2), model=name, words=300)
    assert [(each.status, each.notices) for each in done.outcomes] == [("ready", [])] * 2
    assert len(sim.requests("search")) > 2
    assert run(["revise", done.outcomes[0].slug, "Add a fact to the first section", "--model", name]) == 0
    assert len(sim.requests("chat")) == 3
    assert run(["doctor", "--model", name]) == 0
    assert {request.status for request in sim.requests("model")} == {200}


def test_a_graph_whose_tokens_are_streamed_pays_for_each_call_once_at_the_price_that_openrouter_gives(sim):
    *_, (_, result) = build_agent(model="openrouter").stream(
        {"topic": "The harbour", "words": 300}, stream_mode=["messages", "values"]
    )
    calls = sim.requests("model")
    assert all(call.body["stream"] for call in calls)
    assert len({json.dumps(call.body["messages"][:3] + call.body["messages"][-2:]) for call in calls}) == len(calls)
    assert result["article"].usage["write"].cost == pytest.approx(0.001 * len(sim.requests("write")))


def test_gemini_s_thinking_is_billed_once_though_each_chunk_counts_it(sim):
    (asked := model("gemini")).turn("trial", HELLO, [], 50, lambda *_: None)
    used, (tokens_in, _, tokens_out) = asked.payer.usage()["trial"], sim.log[0].tokens
    assert (used.input_tokens, used.output_tokens) == (tokens_in, tokens_out) and tokens_out > 100


@pytest.mark.parametrize(
    ("name", "reply"),
    [
        ("openrouter", error(402, "Budget in flight", code=402, metadata={"reason": "in_flight_budget_exhausted"})),
        ("qwen", error(429, "Allocated quota exceeded", code="insufficient_quota")),
        ("openai:qwen3.7-plus", error(429, ALIYUN, code="insufficient_quota")),
        ("glm", error(429, "您当前使用该API的并发数过高", code="1302")),
        ("glm", ("Half", "network_error")),
        ("gemini", google(429, "You exceeded your current quota", {"quotaId": "PerMinute"}, {"retryDelay": "0.01s"})),
    ],
)
def test_throttling_is_waited_out(sim, name, reply):
    first(sim, reply)
    assert (ask(name), len(sim.log)) == ("OK", 2)


@pytest.mark.parametrize(
    ("name", "reply", "meaning", "words"),
    [
        ("qwen", error(400, "Access denied", code="Arrearage"), RunStopped, "Access denied"),
        ("qwen", error(429, "Free allocated quota exceeded.", code="insufficient_quota"), RunStopped, "Free"),
        ("qwen", error(400, "Inappropriate content", code="data_inspection_failed"), Refused, "Inappropriate"),
        ("glm", error(429, "余额不足或无可用资源包", code="1113"), RunStopped, "余额不足"),
        ("glm", error(400, "模型不存在", code="1211"), RunStopped, "模型不存在"),
        ("glm", error(400, "可能包含不安全或敏感内容", code="1301"), Refused, "敏感"),
        ("glm", ("Half", "sensitive"), Refused, "filter"),
        ("gemini", google(400, "Please pass a valid API key"), RunStopped, "400: Please pass"),
        ("gemini", google(429, "Quota", {"quotaId": "GenerateRequestsPerDayPerProject"}), RunStopped, "429: Quota"),
        ("gemini", ("Half", "content_filter: PROHIBITED_CONTENT"), Refused, "filter"),
        ("gemini", Reply({"choices": [{"index": 0, "finish_reason": "content_filter: OTHER"}]}), Refused, "filter"),
        ("deepseek", error(400, "The supported API model names are deepseek-flash"), RunStopped, "model names"),
        ("qwen", error(429, "Not purchased", code="CommodityNotPurchased"), RunStopped, "Not purchased"),
        ("qwen", error(400, "enable_thinking is restricted to True"), RunStopped, "EDITOR_MODEL"),
        ("openai", error(429, "Request too large on TPM", code="rate_limit_exceeded"), ArticleError, "MODEL_WINDOW"),
    ],
)
def test_what_no_waiting_mends_is_sent_once_and_taken_for_what_it_is(sim, name, reply, meaning, words):
    first(sim, reply)
    with pytest.raises(meaning, match=words) as raised:
        ask(name)
    assert (type(raised.value), len(sim.log)) == (meaning, 1)


def test_a_compatible_server_without_the_responses_api_is_asked_for_it_once(sim):
    sim.script = lambda request: Reply("not found", 404) if request.path.endswith("responses") else None
    assert write_article("The harbour", model="openai:gpt-5.1", words=300).status == "ready"
    refused, *calls = sim.requests("model")
    assert refused.status == 404 and {(call.status, call.body["reasoning_effort"]) for call in calls} == {(200, "low")}


@pytest.mark.parametrize(("day", "dollars"), [(1, 0.30), (2, 0.15), (3, 0.15), (4, 0.30)])  # Friday to Monday
def test_deepseek_has_no_peak_at_the_weekend(day, dollars):
    assert price(Settings.load(), datetime(2027, 1, day, 7, tzinfo=UTC), 10**6, 0) == dollars


def test_a_model_that_thinks_past_its_cap_gets_more_room_each_time(sim):
    sim.thinking_tokens = 10_000
    assert ask("gemini") == "OK"
    assert [request.body["max_tokens"] for request in sim.log] == [4_050, 8_050, 16_050]


def test_a_prompt_and_the_room_for_thinking_fit_a_small_window_together(sim, monkeypatch):
    monkeypatch.setenv("EDITOR_MODEL_WINDOW", "4096")
    assert write_article("The harbour", model="openai:thinker", words=300).status == "ready"
    assert max(call.tokens[0] + call.body["max_tokens"] for call in sim.requests("model")) <= 4096


def test_nothing_for_this_machine_goes_to_a_proxy(sim, proxy, monkeypatch):
    monkeypatch.setenv("OLLAMA_BASE_URL", sim.url.replace("127.0.0.1", "localhost"))
    monkeypatch.setenv("EDITOR_EMBEDDINGS", "ollama:any")
    monkeypatch.setenv("SEARXNG_BASE_URL", sim.url)
    run(["doctor", "--model", "ollama:qwen3"])
    assert {request.kind for request in sim.log if request.status == 200} == {"model", "search", "embeddings"}
    assert [url for url in proxy.asked if "/page/" not in url and "robots.txt" not in url] == []


@pytest.mark.parametrize(
    ("variable", "provider"),
    [("DASHSCOPE", "qwen"), ("ZHIPUAI", "glm"), ("ZAI", "glm"), ("GLM", "glm"), ("GEMINI", "gemini")],
)
def test_a_provider_s_usual_key_picks_it(variable, provider):
    settings = Settings.load({f"{variable}_API_KEY": "key-0123"})
    assert (settings.provider, settings.services[provider].key) == (provider, "key-0123")


def test_a_missing_key_is_named_as_its_provider_names_it():
    with pytest.raises(UsageError, match="DASHSCOPE_API_KEY"):
        Settings.load({}, model="qwen")


@pytest.mark.parametrize(
    ("fails", "with_notes", "words"),
    [
        (lambda r: r.step == "research", False, "first search alone.*Bad request"),
        (lambda r: r.step == "plan", True, "ended early.*Bad request"),
        (lambda r: "funding" in r.body.get("q", ""), False, "without an answer from search.*Bad request"),
    ],
)
def test_no_failure_of_the_research_is_silent_even_under_quiet(sim, capsys, tmp_path, fails, with_notes, words):
    (tmp_path / "notes.md").write_text("The harbour was dredged in 1990 by the old port authority.")
    sim.script = lambda request: error(400, "Bad request") if fails(request) else None
    listed(1)
    assert run(["batch", "topics.txt", "--words=300", "--quiet", *(["--sources=notes.md", "--web"] * with_notes)]) == 0
    assert re.search(words, capsys.readouterr().out)
