"""The catalogue of messages, the source's use of it, and what was stored before."""

import ast
import json
import re
from functools import cache
from importlib import import_module
from pathlib import Path

import pytest

from editor_agent import holds, messages
from editor_agent.article import Change, ChartPlan
from editor_agent.assignment import assign
from editor_agent.calls import failures
from editor_agent.errors import ArticleError, EditorError
from editor_agent.messages import Message, catalogue, from_words, in_language, joined, only_words, say
from editor_agent.render.charts.cells import InDoubt
from editor_agent.runs.attempt import cause_of
from editor_agent.settings import Settings
from editor_agent.storage.old_formats import read_article
from editor_agent.storage.output_folder import OutputFolder
from tests.conftest import ROOT
from tests.desk.serving import Served, events
from tests.samples import make_article, shelve

PACKAGE = ROOT / "editor_agent"
SHOWN_AT_THE_DESK = ("publish/takedown.py", "publish/places.py", "publish/records.py")
REFUSALS = {code for _, _, code in failures._MEANINGS if code} | {"key-missing", "key-hidden"}
CHINESE = {"Accept-Language": "zh-CN"}


def placeholders(template):
    return set(re.findall(r"\{(\w+)\}", template))


@cache
def nodes(kind):
    return [
        (path.relative_to(PACKAGE).as_posix(), node)
        for path in sorted(PACKAGE.rglob("*.py"))
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, kind)
    ]


def codes_in(argument):
    if isinstance(argument, ast.IfExp):
        return codes_in(argument.body) + codes_in(argument.orelse)
    return [argument.value] if isinstance(argument, ast.Constant) else []


def uses(function):
    """The place, code and value names of each call whose code is written out."""
    for file, call in nodes(ast.Call):
        if isinstance(call.func, ast.Name) and call.func.id == function:
            for code in codes_in(call.args[0]):
                yield f"{file}:{call.lineno}", code, {keyword.arg for keyword in call.keywords}


def is_literal(node):
    match node:
        case ast.IfExp():
            return is_literal(node.body) or is_literal(node.orelse)
        case ast.BoolOp():
            return any(map(is_literal, node.values))
        case ast.BinOp():
            return is_literal(node.left) or is_literal(node.right)
        case ast.Call(func=ast.Attribute(attr="join" | "format", value=text)):
            return is_literal(text)
    return isinstance(node, ast.JoinedStr) or (isinstance(node, ast.Constant) and " " in str(node.value))


@pytest.fixture
def outputs():
    return OutputFolder(Path("output"))


@pytest.fixture
def desk(sim):
    served = Served()
    try:
        yield served.start()
    finally:
        served.stop()


def store_failure(outputs, stored):
    outputs.index.note(assign("Harbour cranes"), "any cause")
    outputs.index.database.run("UPDATE articles SET reasons = ?", json.dumps([stored]))


def test_every_entry_has_english_and_chinese_with_the_same_placeholders():
    for code, words in catalogue().items():
        assert set(words) == {"en", "zh"}, code
        assert placeholders(words["en"]) == placeholders(words["zh"]), code
        has_words = re.search("[A-Za-z]", re.sub(r"\{\w+\}", "", words["en"]))
        assert re.search("[一-鿿]" if has_words else "[；：]", words["zh"]), code


def test_every_message_is_said_by_a_known_code_with_exactly_its_values():
    for place, code, names in uses("say"):
        assert code in catalogue(), place
        assert names == placeholders(catalogue()[code]["en"]), place


def test_every_hold_is_made_by_a_known_code_with_exactly_its_values():
    assert set(holds.CODES) <= set(catalogue())
    for place, code, names in uses("hold"):
        if code != "other":
            assert code in holds.CODES, place
            assert names == placeholders(catalogue()[code]["en"]), place


def test_every_refusal_of_a_service_is_given_the_values_that_it_needs():
    for code in REFUSALS:
        assert placeholders(catalogue()[code]["en"]) <= {"service", "answer", "choice", "variable", "address"}, code


def test_no_code_is_unused():
    data = {node.value for _, node in nodes(ast.Constant)}
    data |= set(re.findall(r'(?m)^(?:name|unit) = "(.*)"', (PACKAGE / "language/languages.toml").read_text("utf-8")))
    data.add("English")  # Babel gives this name
    names = {code for code, words in catalogue().items() if code.startswith("name-") and words["en"] in data}
    said = {code for _, code, _ in uses("say")}
    assert set(catalogue()) == said | set(holds.CODES) | REFUSALS | names


def test_no_error_of_ours_has_a_literal_message_unless_only_the_command_line_shows_it():
    literal = []
    for file, call in nodes(ast.Call):
        if file.startswith(("blog/", "cli/", "topics/", "publish/")) and file not in SHOWN_AT_THE_DESK:
            continue
        if isinstance(call.func, ast.Name) and any(map(is_literal, call.args)):
            module = import_module(f"editor_agent.{file.removesuffix('.py').replace('/', '.')}")
            made = getattr(module, call.func.id, None)
            is_ours = isinstance(made, type) and issubclass(made, EditorError | InDoubt)
            if is_ours or call.func.id == "HTTPException":
                literal.append(f"{file}:{call.lineno}")
    assert not literal


def test_every_message_is_known_again_by_its_words():
    for code, words in catalogue().items():
        if code not in messages._COMMONPLACE:
            message = Message(code, {name: name.upper() for name in placeholders(words["en"])})
            found = from_words(only_words(message))
            assert (found.code, found.values) == (code, message.values)


@pytest.mark.parametrize("words", ["page 3 says: 12 ships; see the table", "the launch failed: a valve stuck", ""])
def test_a_judge_s_own_words_stay_as_they_came(words):
    assert in_language(words, "zh") == words


def test_joined_messages_keep_their_chinese():
    message = joined([say("no-text"), "its own words", say("pdf-damaged")])
    assert message == "it holds no text; its own words; it is damaged"
    assert in_language(message, "zh") == "其中没有文字；its own words；文件已损坏"


def test_an_article_stores_its_reasons_and_notices_as_words():
    left_out = holds.hold("section-left-out", heading="Cranes", cause=say("section-without-source"))
    article = make_article(holds=[left_out], changes=[Change("A", "", say("copied"))], notices=[say("table-gone")])
    stored = json.loads(article.to_json())
    assert stored["reasons"] == ["the section “Cranes” was left out: none of its sentences has a source"]
    assert stored["holds"][0]["values"] == {"heading": "Cranes", "cause": "none of its sentences has a source"}
    assert (stored["changes"][0]["reason"], stored["notices"]) == (say("copied"), ["the table has gone"])
    [reason] = read_article(article.to_json()).reasons
    assert in_language(reason, "zh") == "小节“Cranes”未收入：其中没有一句有来源"


@pytest.mark.parametrize(
    ("words", "chinese"),
    [
        ("no sources: serper found nothing for the topic", "没有来源：serper 没有搜到相关内容"),
        ("write: the reply was empty (attempt 3)", "写作：回复为空（第 3 次尝试）"),
        ("the run stopped: deepseek answered 401: Bad key", "写作中止：deepseek 返回 401：Bad key"),
        ("words that no version has", "words that no version has"),
    ],
)
def test_a_failure_that_the_released_version_stored_as_words_opens(outputs, words, chinese):
    store_failure(outputs, words)
    [entry] = outputs.entries()
    assert (entry.status, entry.reasons) == ("failed", [words])
    assert in_language(entry.reasons[0], "zh") == chinese


def test_a_failure_whose_code_is_unknown_opens_with_its_words(outputs):
    store_failure(outputs, {"code": "from-a-later-version", "values": {"count": "3"}, "words": "3 cranes fell"})
    [entry] = outputs.entries()
    assert entry.reasons == ["3 cranes fell"] == [in_language(entry.reasons[0], "zh")]


def test_rewording_a_message_keeps_the_chinese_of_a_stored_failure(outputs, monkeypatch):
    settings = Settings.load({"DEEPSEEK_API_KEY": "secret-key"})
    error = ArticleError(say("only-source-unreadable", source="a.example/secret-key\n", cause=say("no-prose")))
    outputs.index.note(assign("Harbour cranes"), cause_of(error, settings))
    monkeypatch.setitem(catalogue()["only-source-unreadable"], "en", "{source} gave nothing, as {cause}")
    monkeypatch.setitem(catalogue()["no-prose"], "en", "it is all menus")
    [reason] = outputs.entries()[0].reasons
    assert reason == "a.example/*** gave nothing, as it is all menus"
    assert in_language(reason, "zh") == "没有来源：a.example/*** 无法读取：其中没有正文"


@pytest.mark.parametrize(
    ("line", "english", "chinese"),
    [
        (
            "the key is abc",
            ".env, line 1: write it as NAME=value, with a plain = and no unclosed quotation mark",
            ".env 第 1 行：请写成 NAME=value 的形式，等号用半角，引号要成对",
        ),
        (
            "EDITOR_JUDGE_MODEL=ollama",
            "EDITOR_JUDGE_MODEL: name the Ollama model, as in ollama:qwen3",
            "EDITOR_JUDGE_MODEL 有误：请写明 Ollama 模型的名称，如 ollama:qwen3",
        ),
    ],
)
def test_an_error_in_dotenv_is_shown_in_chinese_at_the_desk(desk, line, english, chinese):
    Path(".env").write_text(line)
    assert desk.post("/api/articles", topic="Cranes").json() == {"error": english}
    assert desk.request("POST", "/api/articles", json={"topic": "Cranes"}, headers=CHINESE).json() == {"error": chinese}


def test_a_message_keeps_its_code_on_its_way_to_the_page(desk, outputs):
    """No words could bring these back, so their Chinese shows that the codes came through."""
    cause = joined([say("path-away", path="/notes"), say("see-file", cause=say("no-text"), file="a.json")])
    assignment, chinese = assign("Harbour cranes"), "/notes 不存在；其中没有文字；请检查 a.json"
    outputs.index.note(assignment, cause)
    assert chinese in desk.get("/", headers=CHINESE).text
    assert chinese in desk.get(f"/articles/{assignment.slug}", headers=CHINESE).text
    assert events(desk.get(f"/api/articles/{assignment.slug}/events", headers=CHINESE))[-1]["error"] == chinese


def test_a_missing_chart_is_explained_in_chinese_at_the_desk(desk, outputs):
    plan = ChartPlan([["Year", "Ships"]], is_withheld=True, why_not=say("too-few-figures"))
    slug = shelve(outputs, make_article(charts=[plan]))
    assert "表格“Year | Ships”没有配图表：同类的数字太少" in desk.get(f"/articles/{slug}", headers=CHINESE).text
    assert "The table “Year | Ships” has no chart: it has too few" in desk.get(f"/articles/{slug}").text
