"""The graph is one like any other."""

import asyncio
import json
import os
import re
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import pytest
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, convert_to_openai_messages
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, StateGraph
from langgraph.store.memory import InMemoryStore
from typing_extensions import TypedDict

from editor_agent import EditorError, build_agent, write_article
from tests.simulator import Reply, model, web
from tests.simulator.server import Request

ROOT = Path(__file__).parents[2]
REQUEST = {"topic": "Tidal power", "words": 300}
THREAD = {"configurable": {"thread_id": "one"}}


def run_async(work):
    """In a thread of its own, because the browser's tests keep an event loop running in this one."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, work).result()


def test_invoke_gives_the_article_and_saves_no_folder(sim):
    result = build_agent().invoke(REQUEST)
    assert set(result) == {"markdown", "article", "cover", "charts"} and result["cover"].startswith(b"\x89PNG")
    assert result["article"].status == "ready" and "[^1]: " in result["markdown"]
    assert sum(usage.calls for usage in result["article"].usage.values()) > len(sim.requests("model")) > 5
    assert not Path("output").exists()


def test_articles_can_be_awaited_side_by_side(sim):
    results = run_async(build_agent().abatch([REQUEST, REQUEST | {"topic": "潮汐发电"}]))
    assert [result["article"].assignment.language for result in results] == ["en", "zh"]


@pytest.mark.parametrize(("request_", "message"), [({}, "needs a topic"), (REQUEST | {"words": 5}, "words must be")])
def test_a_bad_request_is_refused_before_anything_is_spent(sim, request_, message):
    with pytest.raises(EditorError, match=message):
        build_agent().invoke(request_)
    assert not sim.log


def test_it_has_schemas_and_needs_no_settings_for_them(monkeypatch):
    monkeypatch.setenv("EDITOR_MODEL", "nonsense")
    module, name = json.loads((ROOT / "langgraph.json").read_text())["graphs"]["editor-agent"].split(":")
    agent = getattr(import_module(module), name)()
    assert agent.get_input_jsonschema()["required"] == ["topic"]
    assert set(agent.get_output_jsonschema()["properties"]) == {"markdown", "article", "cover", "charts"}
    assert agent.get_context_jsonschema() is None
    assert json.dumps(agent.config)  # a server stores it


def test_progress_and_tokens_are_streamed(sim):
    parts = list(build_agent().stream(REQUEST, stream_mode=["custom", "messages"], subgraphs=True))
    events = [part for _, mode, part in parts if mode == "custom"]
    stages = [event.text for event in events if event.kind == "stage"]
    assert (stages[0], stages[-1]) == ("title", "image") and sum(event.kind == "section" for event in events) == 3
    tokens = [part[0].text for _, mode, part in parts if mode == "messages" and part[1]["langgraph_node"] == "write"]
    assert len(tokens) > 6 and "Institute" in "".join(tokens)


class Counting(BaseCallbackHandler):
    def __init__(self):
        self.models, self.tools = [], []

    def on_chat_model_start(self, serialized, messages, *, parent_run_id, **_):
        self.models.append(parent_run_id)

    def on_tool_start(self, serialized, *_, **__):
        self.tools.append(serialized["name"])


def test_callbacks_see_every_model_call_and_tool(sim):
    build_agent().invoke(REQUEST, {"callbacks": [seen := Counting()]})
    assert len(seen.models) == len(sim.requests("model")) and all(seen.models)
    assert set(seen.tools) == {"search"}


class Newsletter(TypedDict):
    topic: str
    words: int
    markdown: str
    slug: str


def test_it_is_a_node_of_another_graph_which_may_also_save_articles(sim):
    def save(state):
        return {"slug": write_article("Heat pumps", words=300).slug}

    graph = StateGraph(Newsletter).add_node("article", build_agent()).add_node(save)
    graph.add_edge(START, "article").add_edge("article", "save")
    result = graph.compile(InMemorySaver()).invoke(REQUEST, THREAD)
    assert "Tidal power" in result["markdown"] and Path("output", result["slug"], "index.md").is_file()


def interrupted_and_resumed(sim, open_checkpointer):
    """The judge's second call is refused. Another agent, as in another process, goes on."""
    sim.script = lambda r: Reply({}, 401) if r.step == "judge" and sim.requests("judge")[1:2] == [r] else None
    with pytest.raises(EditorError, match="401"):
        build_agent(checkpointer=open_checkpointer()).invoke(REQUEST, THREAD)
    sim.script = lambda request: None
    result = build_agent(checkpointer=open_checkpointer()).invoke(None, THREAD)
    paid = [request.prompt for request in sim.requests("model") if request.status == 200]
    assert len(paid) == len(set(paid)) and result["article"].status == "ready"


def test_a_thread_goes_on_from_a_strict_checkpointer_and_pays_for_nothing_twice(sim):
    strict = JsonPlusSerializer(allowed_msgpack_modules=None)
    interrupted_and_resumed(sim, lambda: SqliteSaver(sqlite3.connect("own.db", check_same_thread=False), serde=strict))


def test_the_same_on_mysql(sim):
    if not (socket := os.environ.get("TEST_MYSQL_SOCKET")):
        pytest.skip("no MariaDB is running for the tests; .ci/publishing.sh starts one")
    import pymysql
    from langgraph.checkpoint.mysql.pymysql import PyMySQLSaver

    def open_checkpointer():
        saver = PyMySQLSaver(pymysql.connect(unix_socket=socket, user="root", database="articles", autocommit=True))
        saver.setup()
        return saver

    with pymysql.connect(unix_socket=socket, user="root") as server:
        server.cursor().execute("CREATE OR REPLACE DATABASE articles")
    interrupted_and_resumed(sim, open_checkpointer)


def test_a_thread_s_second_topic_owes_nothing_to_its_first(sim):
    agent = build_agent(checkpointer=InMemorySaver())
    agent.invoke(REQUEST, THREAD)
    sim.log.clear()
    assert "Heat pumps" in agent.invoke({"topic": "Heat pumps"}, THREAD)["markdown"]
    assert not any("Tidal" in request.prompt for request in sim.requests("model"))


@pytest.mark.parametrize("saved", [False, True])
def test_the_house_style_comes_from_the_store(sim, saved):
    (store := InMemoryStore()).put(("house-style",), "a", {"rule": "Never say whilst."})
    agent = build_agent(store=store)
    if saved:
        write_article("Tidal power", words=300, agent=agent)
    else:
        agent.invoke(REQUEST)
    assert "Never say whilst." in sim.requests("write")[0].prompt


def test_a_model_is_a_name_or_a_chat_model(sim, monkeypatch):
    for name, value in sim.env("openai").items():
        monkeypatch.setenv(name, value)
    assert build_agent(model="openai").invoke(REQUEST)["article"].model == "openai:gpt-6-luna"
    chat = ChatOpenAI(model="my-own", base_url=f"{sim.url}/v1", api_key="k")
    article = write_article("Heat pumps", words=300, agent=build_agent(model=chat))
    assert (article.model, article.status, sim.log[-1].body["model"]) == ("langchain:my-own", "ready", "my-own")


class Plain(BaseChatModel):
    """It has no tools, and reports as Anthropic's models do."""

    stop_reason: str = "end_turn"

    @property
    def _llm_type(self):
        return "plain"

    def _generate(self, messages, stop=None, run_manager=None):
        body = {"messages": convert_to_openai_messages(messages)}
        text = model.answer(Request("model", run_manager.metadata["stage"], "", body, {}))
        reply = AIMessage(text, response_metadata={"stop_reason": self.stop_reason})
        return ChatResult(generations=[ChatGeneration(message=reply)])


def test_a_chat_model_needs_no_tools_and_its_cut_off_reply_is_no_text(sim):
    assert build_agent(model=Plain()).invoke(REQUEST)["article"].status == "ready"
    with pytest.raises(EditorError, match="cut off"):
        build_agent(model=Plain(stop_reason="max_tokens")).invoke(REQUEST)


async def weather(city: str) -> str:
    """Today's weather in a city."""
    await asyncio.sleep(0)
    return f"{city} has sunshine and 21 degrees today."


@pytest.mark.parametrize("awaited", [False, True])
def test_an_async_tool_is_a_source(sim, awaited):
    agent = build_agent(tools=[weather])
    if awaited:
        run_async(agent.ainvoke(REQUEST))
    else:
        write_article("Tidal power", words=300, agent=agent)
    assert re.search(r"\[\d+\] Lisbon has sunshine", sim.requests("write")[0].prompt)


@pytest.mark.parametrize("return_direct", [False, True])
def test_a_tool_that_returns_directly_ends_the_research(sim, return_direct):
    build_agent(tools=[tool(weather, return_direct=return_direct)]).invoke(REQUEST)
    assert ("call the tools" in sim.requests("plan")[0].question) != return_direct


@pytest.mark.parametrize("first_topic", ["Tidal power", " "])
def test_a_thread_s_second_topic_has_neither_the_brief_nor_the_sources_of_its_first(sim, first_topic):
    Path("notes.md").write_text("\n\n".join(web.paragraphs("Tidal power", 0)))
    agent = build_agent(checkpointer=InMemorySaver())
    with suppress(EditorError):
        agent.invoke({"topic": first_topic, "words": 200, "brief": "Keep it quiet.", "sources": ["notes.md"]}, THREAD)
    sim.log.clear()
    asked = agent.invoke({"topic": "Harbour cranes", "words": 300}, THREAD)["article"].assignment
    assert (asked.brief, asked.sources, asked.web) == ("", [], True)
    assert not any("Keep it quiet" in request.prompt or "Tidal" in request.prompt for request in sim.log)
