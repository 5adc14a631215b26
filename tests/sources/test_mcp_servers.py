"""EDITOR_MCP, with a real server."""

import json
import os
import socket
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from editor_agent import build_agent, write_article
from editor_agent.cli import run
from editor_agent.errors import UsageError
from editor_agent.sources import mcp_servers
from tests.batches import BATCH, listed, until, whole_articles
from tests.desk.serving import Served
from tests.simulator import web

SERVER = str(Path(__file__).with_name("mcp_server.py"))


@pytest.fixture
def configure(sim, monkeypatch):
    def save(env=None, encoding="utf-8", **entry):
        own = {"command": sys.executable, "args": [SERVER], "env": {"CALLS": "${NOTED_IN}"} | (env or {})}
        servers = {"port office": entry if "url" in entry else own | entry, "old": {"command": "no", "disabled": True}}
        Path("mcp.json").write_text(json.dumps({"mcpServers": servers}, indent=2), encoding)

    monkeypatch.setenv("EDITOR_MCP", "mcp.json")
    monkeypatch.setenv("NOTED_IN", str(Path("calls.txt").resolve()))
    Path("calls.txt").touch()
    return save


@pytest.fixture(scope="module")
def running_server(tmp_path_factory):
    """Its address, and the file in which it notes its calls."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    env = os.environ | {"CALLS": str(noted := tmp_path_factory.mktemp("mcp") / "calls.txt")}
    with subprocess.Popen([sys.executable, SERVER, str(port)], env=env, stderr=subprocess.DEVNULL) as server:
        try:
            until(lambda: _listens(port))
            yield f"http://127.0.0.1:{port}/mcp", noted
        finally:
            server.kill()


@pytest.fixture
def over_http(configure, running_server):
    """As `configure`. A server over standard input is started for each call, which takes a second."""
    url, noted = running_server
    noted.write_text("")
    Path("calls.txt").unlink()
    Path("calls.txt").symlink_to(noted)
    return partial(configure, type="http", url=url)


def calls():
    return sorted(Path("calls.txt").read_text().split())


def offered(request):
    return [tool["function"]["name"] for tool in request.body.get("tools", []) if "mcp" in tool["function"]["name"]]


def has_the_tides(article):
    return any("437" in each.text and each.source.title == "mcp_port_office_tides: Lisbon" for each in article.dossier)


def test_in_a_quiet_batch_only_the_tool_that_reads_is_offered_and_its_answer_is_a_source(sim, configure, cli):
    configure(encoding="utf-8-sig")
    listed(2)
    done = cli(*BATCH, "--quiet")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert offered(sim.requests("research")[0]) == ["mcp_port_office_tides"]
    assert (calls(), all(map(has_the_tides, whole_articles()))) == (["tides"] * 2, True)


def test_a_tool_that_the_file_names_is_offered_too_even_to_a_graph_that_runs_on_its_own(sim, over_http):
    over_http(tools=["book_berth"])
    assert has_the_tides(build_agent().invoke({"topic": "The harbour", "words": 300})["article"])
    assert calls() == ["book_berth", "tides"]


def test_a_tool_that_is_withheld_is_not_run_when_the_model_calls_it_all_the_same(sim, over_http):
    over_http()
    sim.script = lambda r: [("mcp_port_office_book_berth", {"city": "Hull"})] if r.step == "research" else None
    write_article("The harbour", words=300)
    assert calls() == []


def test_the_desk_s_researcher_and_its_chat_have_a_server_over_http(sim, over_http):
    over_http()
    desk = Served()
    try:
        slug = desk.start().write("The harbour")
        desk.events(slug)
        assert run(["revise", slug, "Shorten the first section"]) == 0
    finally:
        desk.stop()
    assert has_the_tides(*whole_articles())
    assert offered(sim.requests("chat")[0]) == ["mcp_port_office_tides"]


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.mark.parametrize("with_web", [False, True])
def test_no_call_that_sees_the_user_s_documents_can_use_a_server(sim, over_http, with_web):
    over_http()
    Path("notes.md").write_text("\n\n".join(f"Zanzibar. {text}" for text in web.paragraphs("The harbour", 0)))
    article = write_article("The harbour", words=300, sources="notes.md", web=with_web)
    sim.script = lambda r: [("mcp_port_office_tides", {"city": "Zanzibar"})] if sim.requests("chat") == [r] else None
    run(["revise", article.slug, "Shorten the first section"])
    private = [request for request in sim.requests("model") if "Zanzibar" in request.prompt or request.step == "chat"]
    assert private and not any(map(offered, private))
    assert calls() == (["tides"] if with_web else [])


@pytest.mark.parametrize(("fault", "cause"), [("error", "the gauge is down"), ("silence", "did not answer within")])
def test_a_tool_that_fails_is_named_in_the_article_s_notices(sim, configure, monkeypatch, fault, cause):
    configure(env={"FAULT": fault})
    mcp_servers.tools_of(Path("mcp.json").resolve())
    monkeypatch.setattr(mcp_servers, "MCP_SECONDS", 0.5 if fault == "silence" else 60)
    article = write_article("The harbour", words=300)
    assert cause in article.notices[0] and not has_the_tides(article)


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"command": "no-such-program"}, "No such file"),
        (
            {"args": ["-c", "import os; exit('bad token ' + os.environ['T'])"], "env": {"T": "sk-123456789"}},
            r"token \*",
        ),
        ({"tools": ["tide"]}, "names the tool 'tide'"),
        ({"tools": "tides"}, "must be a list"),
        ({"url": "http://127.0.0.1:{}/mcp?key=sk-123456789"}, "port office' failed"),
    ],
)
def test_a_server_that_cannot_be_used_stops_the_run_before_the_model_is_paid(sim, configure, entry, cause):
    configure(**entry | ({"url": entry["url"].format(sim.url.rpartition(":")[2])} if "url" in entry else {}))
    with pytest.raises(UsageError, match=cause) as raised:
        write_article("The harbour", words=300)
    assert "sk-123" not in str(raised.value) and not sim.requests("model")


@pytest.mark.parametrize(
    ("text", "cause"),
    [('{\n"mcpServers": {,}}', "line 2"), ("[]", "must hold"), ('{"mcpServers": {"a": {}}}', "needs")],
)
def test_a_file_that_is_amiss_is_named_with_its_fault(configure, text, cause):
    Path("mcp.json").write_text(text)
    with pytest.raises(UsageError, match=cause):
        mcp_servers.tools_of(Path("mcp.json"))


def test_doctor_says_which_tools_are_offered_and_which_are_withheld(over_http, capsys):
    over_http()
    assert run(["doctor"]) == 0
    [line] = [line for line in capsys.readouterr().out.splitlines() if " mcp " in line]
    assert "offered: mcp_port_office_tides;" in line and line.endswith("mcp_port_office_book_berth")
