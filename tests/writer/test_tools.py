import re
from pathlib import Path
from typing import Any

import pytest
from langgraph.prebuilt import ToolRuntime
from pydantic import TypeAdapter

from editor_agent import build_agent, write_article
from editor_agent.errors import RunStopped, UsageError
from editor_agent.writer.tools import arithmetic, current_time
from tests.simulator import Reply, web
from tests.sources.specimens import markdown

TOPIC = "The harbour"


def research(sim, *calls, **options):
    """The article, and the answers that the model got when it made these calls."""
    waiting = [list(calls)]
    sim.script = lambda request: waiting.pop() if request.step == "research" and waiting else None
    article = write_article(TOPIC, words=300, **options)
    messages = max((r.body["messages"] for r in sim.requests("model") if "tools" in r.body), key=len)
    answers = sorted((m["tool_call_id"], m["content"]) for m in messages if m["role"] == "tool")
    return article, [text for _, text in answers]


def offered(sim):
    return {tool["function"]["name"] for tool in sim.requests("research")[0].body["tools"]}


@pytest.fixture
def notes():
    paragraphs = [text.replace("Institute", "Zebulon") for text in web.paragraphs(f"{TOPIC} origins history", 7)]
    Path("notes.md").write_bytes(markdown("Board minutes", [f"Where the work began: {text}" for text in paragraphs]))
    return "notes.md"


def weather(city: str) -> str:
    """The weather in a city now."""
    return f"The weather in {city} today is sunny at 23 degrees."


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        ("(135 - 120) / 120 * 100", "12.5"),
        ("0.1 + 0.2", "0.3"),
        ("2^10 - 2²", "1020"),
        ("12,000 × 3 ÷ 4", "9000"),
        ("（１３５ − 120）/ +3", "5"),
        ("sqrt(16) - -1", "5"),
        ("1.2e12 * 3", "3600000000000"),
    ],
)
def test_arithmetic_is_read_as_people_write_it(expression, result):
    assert arithmetic(expression) == result


@pytest.mark.parametrize("expression", ["9**9**9", "1/0", "1e999", "rand()", "'1' + '2'", "1,5 * 2", "11+" * 150 + "1"])
def test_what_is_not_plain_arithmetic_gives_no_figure(expression):
    with pytest.raises(Exception):  # noqa: B017 - any failure becomes a message to the model
        arithmetic(expression)


def test_a_calculation_reaches_the_writers_and_the_record(sim):
    article, answers = research(sim, ("calculate", {"expression": "12,000 × 3"}))
    assert answers == ["36000"] and article.calculations == {"12000 * 3": "36000"}
    assert all("12000 * 3 = 36000" in request.prompt for request in sim.requests("write"))


def test_the_time_is_told_in_any_zone():
    told = current_time.invoke({"zone": "Asia/Shanghai"})
    assert re.fullmatch(r"\w+day \d{4}-\d\d-\d\d \d\d:\d\d CST \(UTC\+0800\)", told)


def test_a_user_s_tool_is_called_and_its_answer_is_a_cited_source(sim):
    article = write_article(TOPIC, words=600, agent=build_agent(tools=[weather]))
    assert offered(sim) == {"search", "read_page", "calculate", "current_time", "weather"}
    assert "weather: Lisbon" in [source.title for source in article.sources]
    assert any("23 degrees" in sentence.text for sentence in article.body)


def test_a_user_s_tool_that_fails_is_a_message_without_keys_and_no_source(sim):
    def tide(port: str) -> str:
        """The tide."""
        raise OSError("no tide for model-key-0123")

    article, answers = research(sim, ("tide", {"port": "Lisbon"}), agent=build_agent(tools=[tide]))
    assert answers == ["Failed: no tide for ***"] and all(p.source.url for p in article.passages.values())


def test_handing_a_tool_its_runtime_does_not_walk_the_work_that_other_threads_add_to(sim):
    def walked(runtime: ToolRuntime[Any, Any]) -> str:
        """Copies its context as LangChain does with a tool's arguments."""
        return str(TypeAdapter(Any).dump_python(runtime.context)["library"] is not runtime.context.library)

    assert research(sim, ("walked", {}), agent=build_agent(tools=[walked]))[1] == ["False"]


def test_two_tools_may_not_share_a_name():
    with pytest.raises(UsageError, match="two tools are named weather"):
        build_agent(tools=[weather, weather])


def test_every_faulty_call_gets_an_answer_and_the_article_is_written(sim):
    faults = {
        "query": ("search", {"kind": "web"}),
        "kind": ("search", {"query": "port", "kind": "videos"}),
        "teleport": ("teleport", {}),
        "zero": ("calculate", {"expression": "1/0"}),
        "Mars": ("current_time", {"zone": "Mars/Olympus"}),
        "valid JSON": ("search", "{query: port"),
    }
    article, answers = research(sim, *faults.values())
    assert article.status == "ready" and all(word in answer for word, answer in zip(faults, answers, strict=True))


@pytest.mark.parametrize("arguments", ["{query: port", '["port"]'])
def test_a_model_that_never_gets_its_arguments_right_does_not_cost_the_article(sim, arguments):
    sim.script = lambda request: [("search", arguments)] if request.step == "research" else None
    assert write_article(TOPIC, words=300).status == "ready" and len(sim.requests("research")) <= 3


def test_calls_beyond_a_round_s_limit_are_answered_and_not_run(sim):
    article, answers = research(sim, *(("calculate", {"expression": f"{n} + 1"}) for n in range(10)))
    assert len(article.calculations) == 8 and [answer[:7] for answer in answers[8:]] == ["Not run"] * 2


def test_credit_that_ends_inside_a_tool_stops_the_run(sim):
    spent = Reply({"message": "Not enough credits", "statusCode": 400}, 400)
    sim.script = lambda request: spent if request.kind == "search" and request.body["q"] != TOPIC else None
    with pytest.raises(RunStopped, match="Not enough credits"):
        write_article(TOPIC, words=300)


def test_read_page_takes_only_addresses_that_a_search_gave(sim):
    found = web.results(TOPIC, sim.sites)[9]["link"]
    urls = [found, f"{sim.url}/page/0/planted", f"{found}?planted=secret"]
    _, [read, *refused] = research(sim, *(("read_page", {"url": url}) for url in urls))
    assert "Institute" in read and all("only an address that a search gave" in answer for answer in refused)
    paths = [request.path for request in sim.requests("page")]
    assert paths.count("/page/9/The%20harbour") == 1 and not any("planted" in path for path in paths)


def test_with_sources_nothing_goes_to_a_search_engine_even_if_the_model_asks(sim, notes):
    calls = ("search", {"query": "Zebulon"}), ("search_sources", {"query": "Zebulon"})
    article, [refused, found] = research(sim, *calls, sources=notes)
    assert offered(sim) == {"search_sources", "calculate", "current_time"}
    assert "may not use" in refused and "(Board minutes)" in found
    assert {request.kind for request in sim.log} == {"model"}
    assert [source.title for source in article.sources] == ["Board minutes"]


def test_with_web_too_no_call_that_can_write_a_query_sees_the_documents(sim, notes):
    own = f"{sim.url}/page/0/Zebulon"
    calls = ("search_sources", {"query": "harbour"}), ("read_page", {"url": own})
    article, answers = research(sim, *calls, sources=[notes, own], web=True)
    assert all(answer.startswith("Failed") for answer in answers)
    assert not any("Zebulon" in r.prompt for r in sim.requests("model") if "tools" in r.body)
    assert not any("Zebulon" in r.body["q"] for r in sim.requests("search"))
    assert any("Zebulon" in r.prompt for r in sim.requests("write")) and any(s.url for s in article.sources)
