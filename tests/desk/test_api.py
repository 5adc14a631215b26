import re
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
import requests

from editor_agent.article import Change, Passage, Section, Sentence, Source
from editor_agent.assignment import assign
from editor_agent.draft import escape
from tests.conftest import ROOT
from tests.desk.serving import Served, events, hold
from tests.samples import make_article, shelve
from tests.simulator.server import Reply


def of(stream, kind):
    return [event[kind] for event in stream if kind in event]


def test_everything_wants_the_token(desk, outputs, sim):
    slug = shelve(outputs, make_article(reasons=["held"]))
    reads = [
        "/",
        "/?token=wrong",
        "/api/articles",
        "/static/desk.js",
        f"/articles/{slug}",
        f"/articles/{slug}/cover.png",
    ]
    writes = ["/api/articles", "/api/house-style", f"/api/articles/{slug}/approve", f"/api/articles/{slug}/chat"]
    for headers in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": "Bearer é"}):
        assert {requests.get(desk.url + path, headers=headers).status_code for path in reads} == {401}
        assert {requests.post(desk.url + path, headers=headers).status_code for path in writes} == {401}
    assert desk.url.startswith("http://127.0.0.1:") and not sim.log

    browser = requests.Session()
    approve = f"{browser.get(desk.link).url}api/articles/{slug}/approve"
    assert browser.post(approve).status_code == 403
    assert browser.post(approve, headers={"Origin": sim.url}).status_code == 403
    assert outputs.load(slug).status == "needs-review"
    assert browser.post(approve, headers={"Origin": desk.url}).json() == {"status": "ready"}


def test_a_request_can_name_no_file(desk, outputs, tmp_path):
    slug = shelve(outputs, make_article())
    (tmp_path / "notes.md").write_text("Private.")
    assert desk.post("/api/articles", topic="Notes", sources=[str(tmp_path / "notes.md")]).status_code == 422
    paths = ["/articles/.state", f"/articles/{slug}/article.json", "/static/..%2Fapp.py", "/articles/%2E%2E/cover.png"]
    paths += [f"/articles/{'x' * 400}/cover.png", "/api/articles/%00/events"]
    assert {desk.get(path).status_code for path in paths} == {404}
    assert desk.get(f"/articles/{slug}/cover.png").headers["content-type"] == "image/png"


def test_bad_input_gets_one_line(desk, outputs, cli):
    slug = shelve(outputs, make_article())
    assert desk.post("/api/articles", topic="  ").json() == {"error": "the topic is empty"}
    assert desk.post("/api/articles").json() == {"error": "topic: field required"}
    assert desk.post(f"/api/articles/{slug}/chat", prompt="x" * 5000).status_code == 400
    assert desk.post(f"/api/articles/{slug}/undo").json() == {"error": "there is no revision to undo"}
    (outputs.path / slug / "index.md").write_text("No front matter.")
    assert "must begin with front matter" in desk.get(f"/articles/{slug}").text
    second = cli("serve", "--port", desk.url.rpartition(":")[2])
    assert second.returncode == 2 and "choose another with --port" in second.stderr


def test_the_list_puts_what_needs_review_first(desk, outputs):
    shelve(outputs, make_article("Ready", date="2026-07-01T09:00:00+00:00"))
    shelve(outputs, make_article("Held", reasons=["a step was removed"]))
    outputs.index.note(assign("Broken"), "no sources", 1)
    assert [each["topic"] for each in desk.get("/api/articles").json()] == ["Held", "Broken", "Ready"]
    page = desk.get("/").text
    assert "no sources" in page and page.count("/retry") == 1
    assert "待审核" in desk.get("/", headers={"Accept-Language": "zh-CN,zh;q=0.9"}).text


def test_twenty_live_streams_at_once_lose_no_event(desk, sim):
    gate = hold(sim, "plan")
    slugs = [desk.write(f"Harbour {name}") for name in ("cranes", "pilots", "tugs", "ferries")]
    streams = [desk.get(f"/api/articles/{slug}/events", stream=True) for slug in slugs * 5]
    gate.set()
    with ThreadPoolExecutor(20) as pool:
        seen = list(pool.map(events, streams))
    assert seen == [desk.events(slug) for slug in slugs] * 5
    for stream in seen:
        assert of(stream, "stage") == ["title", "research", "write", "summary", "image"]
        assert len(of(stream, "tool_call")) == 5 and len(of(stream, "section")) == 6
        assert sorted(each["id"] for each in of(stream, "tool_result")) == [c["id"] for c in of(stream, "tool_call")]
        assert stream[-1] == {"type": "done", "done": {"status": "ready"}}


def test_a_run_outlives_its_reader_and_is_paid_for_once(desk, sim):
    gate = hold(sim, "plan")
    slug = desk.write("Harbour cranes")
    desk.get(f"/api/articles/{slug}/events", stream=True).close()
    assert desk.write("harbour cranes") == slug
    gate.set()
    assert desk.events(slug)[-1]["done"]
    assert desk.write("Harbour cranes") == slug and desk.events(slug)[-1]["done"]
    assert len(sim.requests("plan")) == 1


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
def test_ctrl_c_ends_the_streams_and_leaves_the_article_to_go_on_with(desk, sim):
    gate = hold(sim, "write")
    stream = desk.get(f"/api/articles/{(slug := desk.write('Harbour cranes'))}/events", stream=True)
    desk.process.send_signal(signal.SIGINT)
    assert events(stream)[-1]["error"] == "the desk was closed"
    time.sleep(1)  # for the server to close, after which the command could have ended
    gate.set()
    assert desk.process.wait(60) == 130
    desk.restart()
    assert "retry" in desk.events(slug)[-1]["error"]
    desk.post(f"/api/articles/{slug}/retry")
    assert desk.events(slug)[-1]["done"]
    assert len(sim.requests("write")) == 1


def test_a_failure_shows_its_cause_and_can_be_retried(desk, sim, outputs):
    sim.script = lambda request: Reply({"error": {"message": "Bad key model-key-0123"}}, 401) if request.step else None
    slug = desk.write("Harbour cranes")
    assert desk.events(slug)[-1]["error"].endswith("Bad key ***)")
    assert "Bad key ***" in desk.get("/").text
    sim.script = lambda request: None
    outputs.index.note(assign("Harbour cranes", words=300), "no sources", failures=3)
    desk.post(f"/api/articles/{slug}/retry")
    assert desk.events(slug)[-1]["done"]
    assert outputs.load(slug).assignment.words == 300


def test_chat_streams_its_tools_and_words_and_nothing_is_approved_meanwhile(desk, sim):
    desk.events(slug := desk.write("Harbour cranes"))
    gate, url = hold(sim, "revise"), f"/api/articles/{slug}"
    response = desk.request("POST", f"{url}/chat", json={"prompt": "Shorten the second section"}, stream=True)
    assert desk.post(f"{url}/chat", prompt="And again").status_code == 409
    assert desk.post(f"{url}/approve").status_code == 409
    gate.set()
    stream = events(response)
    assert [call["name"] for call in of(stream, "tool_call")] == ["revise_section"]
    assert of(stream, "tool_result")[0]["result"].startswith("- ")
    assert len(of(stream, "content")) > 1 and "".join(of(stream, "content")) == stream[-1]["done"]["answer"]
    assert events(desk.get(f"{url}/chat")) == stream


def test_house_style_is_listed_and_removed(desk):
    key = desk.post("/api/house-style", rule="Use British spelling").json()["id"]
    desk.post("/api/house-style", rule="Use  British spelling")
    assert desk.get("/api/house-style").json() == [{"id": key, "rule": "Use British spelling"}]
    assert desk.post("/api/house-style", rule=" ").status_code == 400
    desk.request("DELETE", f"/api/house-style/{key}")
    assert desk.get("/api/house-style").json() == []


def test_what_came_from_a_page_or_a_model_is_escaped(desk, outputs, sim):
    bad = '"><blink onclick=x>'
    passage = Passage.of(Source(bad, "javascript:x", bad), bad)
    unit = Sentence(escape(f"It says {bad}."), cites=[passage.id], verdict="flagged", reason=bad, evidence=[bad])
    section = Section(Sentence(escape(bad), "heading"), [unit], [passage], [Change(bad, bad, bad)])
    slug = shelve(outputs, replace(make_article(bad, reasons=[bad]), sections=[section]))
    outputs.index.note(failed := assign(f"Failed {bad}"), bad, 1)
    replies = iter([[("propose_rule", {"rule": bad}), (bad, {bad: bad})], f"{bad} [Here](https://bad.example)"])
    sim.script = lambda request: next(replies)
    assert events(desk.post(f"/api/articles/{slug}/chat", prompt=bad))[-1]["done"]
    desk.post("/api/house-style", rule=bad)
    for path in ("/", f"/articles/{slug}", f"/articles/{failed.slug}", "/house-style"):
        page = desk.get(path)
        assert "&lt;blink" in page.text and "<blink" not in page.text
        assert not re.search('href="(javascript|https://bad)', page.text)
        assert "default-src 'self'" in page.headers["content-security-policy"]


def test_a_typed_topic_goes_on_with_the_options_of_its_waiting_row(desk, outputs, sim):
    row = assign("Harbour cranes", lang="de", sources=ROOT / "examples" / "voyager", brief="For pilots")
    outputs.index.note(row)
    assert desk.post("/api/articles", topic="harbour cranes", brief="For all").status_code == 400
    assert desk.write("harbour cranes") == row.slug
    desk.events(row.slug)
    assert outputs.assignment(row.slug).fingerprint == row.fingerprint
    assert not [request for request in sim.log if request.kind == "search"]


def test_a_retry_reads_the_settings_again(sim, monkeypatch):
    monkeypatch.delenv("DEEPSEEK_API_KEY")
    Path(".env").write_text("DEEPSEEK_API_KEY=mistyped-key")
    sim.script = lambda request: Reply({}, 401) if "mistyped" in str(request.headers) else None
    desk = Served().start()
    try:
        slug = desk.write("Harbour cranes")
        assert "401" in desk.events(slug)[-1]["error"]
        Path(".env").write_text("DEEPSEEK_API_KEY=mended-key")
        desk.post(f"/api/articles/{slug}/retry")
        assert desk.events(slug)[-1]["done"]
    finally:
        desk.stop()


def test_a_stopped_article_goes_on_with_its_cost_and_its_sections(desk, sim, outputs):
    gate = threading.Event()
    sim.script = lambda r: gate.wait(120) and None if r.step == "judge" and "\n1. # " in r.prompt else None
    slug = desk.write("Harbour cranes")
    while len(of(events(desk.get(f"/api/articles/{slug}/events?after=0")), "section")) < 6:
        time.sleep(0.05)
    assert desk.request("DELETE", f"/api/articles/{slug}").status_code == 409
    desk.process.kill()
    gate.set()
    desk.restart()
    desk.post(f"/api/articles/{slug}/retry")
    stream = desk.events(slug)
    assert len({each["heading"] for each in of(stream, "section")}) == 6
    assert sum(each["cost"] for each in of(stream, "usage")) == pytest.approx(outputs.load(slug).cost)
    assert len(sim.requests("write")) == 1
