import socket
from pathlib import Path

import pytest

from editor_agent import write_article
from editor_agent.errors import ArticleError, Outage, Refused, RunStopped, UsageError
from tests.models.asking import HELLO, RESPONSES, ask, error, every_provider, first, model
from tests.simulator import Reply, providers

__all__ = ["every_provider"]

JSON, STREAM = {"Content-Type": "application/json"}, {"Content-Type": "text/event-stream"}
USAGE = {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100}


def completion(finish="stop", usage=USAGE, **message):
    return providers.completion({"model": "any"}, {"role": "assistant", "content": "Half"} | message, finish, usage)


def response(**fields):
    return Reply(providers.response({"model": "any"}, {"content": "Half"}, "stop", USAGE) | fields)


@pytest.mark.parametrize(
    ("name", "route", "fields"),
    [
        ("deepseek:deepseek-flash", "completions", {"thinking": {"type": "disabled"}, "max_tokens": 500}),
        ("openai:gpt-6-luna", "completions", {"reasoning_effort": "none", "max_completion_tokens": 500}),
        (RESPONSES, "responses", {"reasoning": {"effort": "low"}, "max_output_tokens": 4500}),
        ("openai:gpt-4.1", "completions", {"max_completion_tokens": 500}),
        ("openrouter:openai/gpt-6-luna", "completions", {"reasoning": {"effort": "none"}, "max_tokens": 500}),
        ("ollama:qwen3:8b", "completions", {"model": "qwen3:8b", "reasoning_effort": "none", "max_tokens": 500}),
        ("openai:deepseek-flash", "completions", {"max_tokens": 4500}),  # any compatible address; this one thinks
    ],
)
def test_each_provider_writes_an_article_with_tools_and_gets_only_its_own_key(sim, name, route, fields):
    first(sim, [("calculate", {"expression": "2 + 2"})], step="research")
    assert write_article("The harbour", model=name, words=300).status == "ready"
    provider, calls = name.partition(":")[0], sim.requests("model")
    assert all(call.path.startswith(f"/{provider}/") and call.path.endswith(route) for call in calls)
    assert not [call for call in calls if call.status == 400]
    assert calls[0].body.items() >= fields.items()
    assert name.startswith("ollama") or sim.requests("plan")[0].body["messages"][-2]["content"] == "4"
    key = "none" if provider == "ollama" else f"{provider}-secret"
    assert {call.headers["authorization"] for call in calls} == {f"Bearer {key}"}
    assert not any("-secret" in str(each.headers) for each in sim.log if each.kind != "model")
    assert not any("search-key" in str(each.headers) for each in sim.log if each.kind != "search")
    assert not any(key in stored() for key in (b"-secret", b"search-key"))


def stored():
    return b"".join(path.read_bytes() for path in Path("output").rglob("*") if path.is_file())


@pytest.mark.parametrize("status", [400, 401, 500])
@pytest.mark.parametrize("padding", [0, 385])
def test_a_key_that_the_provider_echoes_shows_in_no_message_or_file(sim, status, padding):
    sim.script = lambda r: error(status, "x" * padding + " deepseek-secret is wrong") if r.kind == "model" else None
    events = []
    with pytest.raises((ArticleError, RunStopped)) as raised:
        write_article("The harbour", words=300, watcher=events.append)
    assert "deepseek-sec" not in f"{raised.value} {events}" and b"deepseek-sec" not in stored()


def test_openai_s_account_headers_do_not_go_to_another_provider(sim, monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", "org-mine")
    monkeypatch.setenv("OPENAI_PROJECT_ID", "proj-mine")
    ask()
    assert "-mine" not in str(sim.log[0].headers)


@pytest.mark.parametrize(
    ("name", "reply"),
    [
        ("deepseek", error(401, "Authentication Fails")),
        ("deepseek", error(402, "Insufficient Balance")),
        ("deepseek", error(400, "Model Not Exist")),
        ("openai", error(429, "You are out of quota", type="insufficient_quota")),
        ("openai", error(429, "Over the limit", code="project_spend_limit_exceeded")),
        ("openrouter", error(402, "Insufficient credits", code=402)),
        ("openrouter", error(200, "Insufficient credits", code=402)),
        ("ollama:qwen3", error(404, "model 'qwen3' not found")),
    ],
)
def test_what_no_article_can_get_past_stops_the_run_in_the_provider_s_words(sim, name, reply):
    first(sim, reply)
    with pytest.raises(RunStopped, match=reply.body["error"]["message"]):
        ask(name)
    assert len(sim.log) == 1


def test_credit_that_ends_in_the_middle_of_a_reply_stops_the_run(sim):
    reply = completion("error")
    reply["choices"][0]["error"] = {"code": 402, "message": "Insufficient credits"}
    first(sim, Reply(reply))
    with pytest.raises(RunStopped, match="Insufficient credits"):
        ask("openrouter")


@pytest.mark.parametrize(
    ("name", "reply"),
    [
        ("deepseek", error(400, "Content Exists Risk", type="invalid_request_error")),
        ("deepseek", error(200, "Content Exists Risk", type="invalid_request_error")),
        ("deepseek", ("Half", "content_filter")),
        ("openai", Reply(completion(content=None, refusal="No."))),
        ("openrouter", error(403, "Your input was flagged", code=403)),
        (RESPONSES, response(status="incomplete", incomplete_details={"reason": "content_filter"})),
        (
            RESPONSES,
            response(output=[{"type": "message", "id": "m", "content": [{"type": "refusal", "refusal": "No."}]}]),
        ),
    ],
)
def test_what_moderation_refused_is_not_sent_again(sim, name, reply):
    first(sim, reply)
    with pytest.raises(Refused):
        ask(name)
    assert len(sim.log) == 1


@pytest.mark.parametrize("reply", [error(422, "Bad field"), error(400, "Too long", type="exceed_context_size_error")])
def test_a_malformed_request_fails_only_its_article_and_is_not_sent_again(sim, reply):
    first(sim, reply)
    with pytest.raises(ArticleError, match=reply.body["error"]["message"]):
        ask()
    assert len(sim.log) == 1


PASSING = {
    "rate limit": error(429, "Slow down", code="rate_limit_exceeded"),
    "timeout": error(408, "Timed out", code=408),
    "overloaded": error(503, "Server overloaded"),
    "gateway page": Reply("<h1>Bad gateway</h1>", 502),
    "reset": Reply(status=0),
    "error inside 200": error(200, "Upstream failed", code=502),
    "null choices": Reply(completion() | {"choices": None}),
    "no choices": Reply(completion() | {"choices": []}),
    "only blank lines": Reply("\n\n\n", headers=JSON),
    "empty": "",
    "apology": "I'm sorry, but I can't help with that.",
    "Chinese apology": "抱歉，我无法回答这个问题。",
    "unclosed reasoning": "<think>The user wants",
    **{f"markup {bar}": f"<{bar}DSML{bar}tool_calls>" for bar in ("｜", "｜｜", "‖", "|")},
    **{reason: ("Half", reason) for reason in ("length", "insufficient_system_resource", "aborted", "error")},
}


@pytest.mark.parametrize("fault", PASSING)
def test_a_failed_or_unfinished_reply_is_asked_for_again(sim, fault):
    first(sim, PASSING[fault])
    assert (ask(), len(sim.log)) == ("OK", 2)


@pytest.mark.parametrize(
    "reply", [("Half", "length"), response(status="failed", error={"code": "server_error", "message": "Failed"})]
)
def test_an_unfinished_reply_of_the_responses_api_is_asked_for_again(sim, reply):
    first(sim, reply)
    assert ask(RESPONSES) == "OK"


@pytest.mark.parametrize("name", ["ollama:qwen3", RESPONSES])
@pytest.mark.parametrize("reply", ["<think>Hm, `x`.</think>\nOK", "Hm.\n</think>\n\nOK", "```markdown\nOK\n```"])
def test_reasoning_and_wrapping_are_taken_off_a_reply(sim, name, reply):
    first(sim, reply)
    assert (ask(name), len(sim.log)) == ("OK", 1)


@pytest.mark.parametrize(
    ("reply", "cause"), [(Reply("<h1>Welcome</h1>"), "other than JSON"), (Reply({"choices": []}), "an empty reply")]
)
def test_an_address_that_is_no_model_is_described_in_plain_words(sim, reply, cause):
    sim.script = lambda request: reply
    with pytest.raises(Outage, match=cause):
        ask()


def test_blank_lines_before_a_queued_reply_do_no_harm(sim):
    whole = b'{"choices": [{"message": {"role": "assistant", "content": "Late"}, "finish_reason": "stop"}]}'
    first(sim, Reply([b"\n"] * 5 + [whole], headers=JSON, wait=10))
    assert ask() == "Late"


@pytest.mark.parametrize("body", [[b"\n"] * 200, "{}"], ids=["blank lines", "silence"])
def test_a_server_that_never_answers_gets_a_deadline_a_retry_and_a_clear_failure(sim, monkeypatch, body):
    monkeypatch.setenv("EDITOR_MODEL_TIMEOUT", "0.7")
    sim.script = lambda request: Reply(body, headers=JSON, wait=4 * sim.speed)
    with pytest.raises(Outage, match=r"deepseek did not answer.*attempt 2"):
        ask()


def test_a_server_that_is_not_running_is_named_by_its_address(monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OLLAMA_BASE_URL", url := f"http://127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(Outage, match=f"cannot reach ollama at {url}/v1"):
            ask("ollama:qwen3")


def test_a_proxy_of_a_kind_that_cannot_be_used_is_the_user_s_to_mend(sim, monkeypatch):
    monkeypatch.delenv("DEEPSEEK_BASE_URL")
    monkeypatch.setenv("all_proxy", sim.url.replace("http", "socks"))
    with pytest.raises(UsageError, match="proxy"):
        ask()


@pytest.mark.parametrize(
    "reply",
    [("Half", None), Reply([b": keep-alive\n\n", b'data: {"error": {"code": 502, "message": "x"}}\n\n'], 200, STREAM)],
)
def test_a_stream_that_just_ends_or_ends_in_an_error_is_asked_for_again(sim, reply):
    first(sim, reply)
    assert model().turn("trial", HELLO, [], 50, lambda *_: None).text == "OK"


def test_reasoning_details_go_back_unchanged_with_the_tool_s_answer(sim):
    details = [{"type": "reasoning.encrypted", "data": "abc"}]
    call = {"id": "c1", "type": "function", "function": {"name": "current_time", "arguments": ""}}
    reply = completion("tool_calls", content=None, tool_calls=[call], reasoning_details=details)
    first(sim, Reply(reply), step="research")
    write_article("The harbour", model="openrouter:maker/thinker", words=300)
    turn, answer = sim.requests("plan")[0].body["messages"][-3:-1]
    assert (turn["reasoning_details"], turn["content"]) == (details, "") and "UTC" in answer["content"]


@pytest.mark.parametrize(
    ("name", "usage", "costs"),
    [
        ("openrouter", {"cost": 0.0123}, [0.0123]),
        ("openai", {}, [0.00015]),
        ("deepseek", {"prompt_tokens_details": {"cached_tokens": 500}}, [0.000273, 0.0001365]),  # peak and off it
        ("ollama:qwen3", {}, [0]),
        ("openai:home-made", {}, [None]),
    ],
)
def test_a_call_costs_what_the_provider_charges(sim, name, usage, costs):
    first(sim, Reply(completion(usage=USAGE | usage)))
    (asked := model(name)).ask("trial", HELLO, str, 50)
    assert asked.payer.usage()["trial"].cost in costs
