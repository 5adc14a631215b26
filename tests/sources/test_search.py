import json
import time
from datetime import date, timedelta
from pathlib import Path

import pytest
import requests
import responses

from editor_agent.article import Source
from editor_agent.assignment import assign
from editor_agent.errors import Outage, RunStopped, UsageError
from editor_agent.runs.workspace import Workspace
from editor_agent.settings import Settings
from editor_agent.sources.dates import iso_date
from editor_agent.sources.search import Hit, Search
from editor_agent.storage.output_folder import OutputFolder

SERPER, DEEPSEEK = {"SERPER_API_KEY": "search-key-0123"}, {"DEEPSEEK_API_KEY": "model-key-0123"}
WEB, TOOL = "https://google.serper.dev/search", "https://api.deepseek.com/v1/tools/search"
WIKI = "https://en.wikipedia.org/w/api.php"
ITEM = {"title": "Port report", "link": "https://port.example/a", "snippet": "Ships &amp; cranes", "position": 1}
HIT = Hit(Source("Port report", "https://port.example/a"), "Ships & cranes")


@pytest.fixture(autouse=True)
def web():
    """Takes every request, so none leaves the process."""
    with responses.RequestsMock() as mock:
        yield mock


def searcher(env, language="en", article="one"):
    settings, outputs = Settings.load(dict(env) | {"EDITOR_SEARCH_RPS": "1000"}), OutputFolder(Path("output"))
    return Search(settings, language, Workspace(settings, outputs).job(assign(article)).ledger)


def sent(web):
    return json.loads(web.calls[-1].request.body)


def days_ago(days):
    return str(date.today() - timedelta(days))


def test_serper_gets_the_key_in_its_header_and_gives_hits(web):
    web.post(WEB, json={"searchParameters": {"q": "port"}, "organic": [ITEM], "credits": 1})
    assert searcher(SERPER).find("port") == [HIT]
    assert sent(web) == {"q": "port", "hl": "en", "gl": "us", "num": 10}
    assert web.calls[0].request.headers["X-API-KEY"] == "search-key-0123"


def test_news_has_its_own_list_and_relative_dates(web):
    web.post("https://google.serper.dev/news", json={"news": [ITEM | {"date": "3 days ago", "source": "Port"}]})
    [hit] = searcher(SERPER).find("port", "news", "week")
    assert (hit.source.date, sent(web)["tbs"]) == (days_ago(3), "qdr:w")


def test_scholar_is_dated_by_year(web):
    web.post("https://google.serper.dev/scholar", json={"organic": [ITEM | {"year": 2009, "citedBy": 4}]})
    assert searcher(SERPER).find("port", "scholar")[0].source.date == "2009"


@pytest.mark.parametrize(
    ("language", "query", "locale"),
    [("zh", "苏超", "zh-cn cn"), ("zh-Hant", "蘇超", "zh-tw tw"), ("zh", "LangGraph docs", "en us")],
)
def test_the_language_is_passed_on(web, language, query, locale):
    web.post(WEB, json={})
    searcher(SERPER, language).find(query)
    assert [sent(web)["hl"], sent(web)["gl"]] == locale.split()


def test_what_the_free_plan_refuses_is_taken_out_of_a_query(web):
    web.post(WEB, json={})
    searcher(SERPER).find('"port fees" OR “dues” site:port.example')
    assert sent(web)["q"] == "port fees dues port.example"


def test_any_field_of_a_result_may_be_missing_and_only_web_addresses_count(web):
    odd = [{}, None, {"title": "No link"}, {"link": "javascript:x"}, {"link": "http://[broken"}]
    web.post(WEB, json={"organic": [*odd, {"link": "https://port.example/b", "title": None, "snippet": None}]})
    assert searcher(SERPER).find("port") == [Hit(Source("https://port.example/b", "https://port.example/b"), "")]


@pytest.mark.parametrize(("status", "message"), [(403, "Unauthorized."), (400, "Not enough credits")])
def test_a_refused_key_or_spent_credit_stops_the_run_at_once(web, status, message):
    web.post(WEB, json={"message": message, "statusCode": status}, status=status)
    with pytest.raises(RunStopped, match=message):
        searcher(SERPER).find("port")
    assert len(web.calls) == 1


@pytest.mark.parametrize(
    "fault",
    [
        {"json": {"message": "Rate limit exceeded.", "statusCode": 429}, "status": 429},
        {"body": "<h1>Bad gateway</h1>", "status": 502},
        {"body": "<h1>Sign in to this network</h1>"},
        {"json": {"message": "failed", "statusCode": 500}},
        {"body": requests.ConnectionError()},
    ],
)
def test_a_passing_failure_is_tried_again(web, fault):
    web.post(WEB, **fault)
    web.post(WEB, json={"organic": [ITEM]})
    assert searcher(SERPER).find("port") == [HIT]


def test_a_proxy_of_a_kind_that_cannot_be_used_is_the_user_s_to_mend(web):
    web.post(WEB, body=requests.exceptions.InvalidSchema("Missing dependencies for SOCKS support."))
    with pytest.raises(UsageError, match="proxy"):
        searcher(SERPER).find("port")


def test_a_very_long_retry_after_is_an_outage(web):
    web.post(WEB, json={"message": "Rate limit exceeded."}, status=429, headers={"Retry-After": "3600"})
    with pytest.raises(Outage, match="Rate limit"):
        searcher(SERPER).find("port")
    assert len(web.calls) == 1


def test_the_key_does_not_follow_a_redirect(web):
    web.post(WEB, status=307, headers={"Location": "https://elsewhere.example/"})
    with pytest.raises(RunStopped, match="307"):
        searcher(SERPER).find("port")
    assert len(web.calls) == 1


def test_other_articles_share_a_search_for_ten_minutes(web, monkeypatch):
    web.post(WEB, json={"organic": [ITEM]})
    now, calls = time.time, []
    for later in (0, 540, 660):
        monkeypatch.setattr(time, "time", lambda later=later: now() + later)
        assert searcher(SERPER, article=f"after {later}").find("port") == [HIT]
        calls.append(len(web.calls))
    assert calls == [1, 1, 2]


def test_a_search_for_recent_pages_is_not_answered_from_an_unlimited_one(web):
    web.post(WEB, json={})
    searcher(SERPER).find("port")
    searcher(SERPER).find("port", recent="day")
    assert sent(web)["tbs"] == "qdr:d"


def test_deepseek_searches_with_the_model_s_key_whatever_netrc_holds(web, monkeypatch):
    Path("netrc").write_text("default login me password secret")
    monkeypatch.setenv("NETRC", "netrc")
    web.post(TOOL, json={"results": [{"title": "Port", "url": ITEM["link"], "snippet": "Ships", "date": "2026-05-28"}]})
    assert searcher(DEEPSEEK).find("port") == [Hit(Source("Port", ITEM["link"], "2026-05-28"), "Ships")]
    assert sent(web) == {"query": "port", "count": 10, "need_content": True}
    assert web.calls[0].request.headers["Authorization"] == "Bearer model-key-0123"


def test_a_long_deepseek_query_is_shortened_and_keeps_its_date_limit(web):
    web.post(TOOL, json={"results": []})
    searcher(DEEPSEEK).find("港" * 300, recent="week")
    assert len(sent(web)["query"]) == 128 and sent(web)["query"].endswith(f" after:{days_ago(7)}")


def test_a_spent_deepseek_balance_stops_the_run(web):
    web.post(TOOL, json={"error": {"message": "Insufficient Balance"}}, status=402)
    with pytest.raises(RunStopped, match="Insufficient Balance"):
        searcher(DEEPSEEK).find("port")


def test_wikipedia_hits_have_page_addresses_and_plain_snippets(web):
    found = [{"title": "Port of Eastmere?", "snippet": 'A <span class="searchmatch">port</span> &quot;town&quot;'}]
    web.get(WIKI, json={"query": {"search": found}})
    source = Source("Port of Eastmere?", "https://en.wikipedia.org/wiki/Port_of_Eastmere%3F")
    assert searcher({}).find("port") == [Hit(source, 'A port "town"')]
    assert web.calls[0].request.headers["User-Agent"].startswith("editor-agent/")


def test_a_question_that_wikipedia_cannot_match_is_asked_again_by_any_word(web):
    web.get(WIKI, json={"query": {"search": []}})
    assert searcher({}).find("Why do ports silt?") == []
    assert [call.request.params["srsearch"] for call in web.calls] == ["Why do ports silt?", "ports OR silt"]


def test_a_wikipedia_article_comes_in_the_reader_s_script_without_its_references(web):
    text = "港口简介。\n== 历史 ==\n建于清代。\n== 参考文献 ==\n某书"
    web.get("https://zh.wikipedia.org/w/api.php", json={"query": {"pages": {"7": {"extract": text}}}})
    read = searcher({}, "zh").wikipedia.text(Source("東湖港", "https://zh.wikipedia.org/wiki/x"))
    assert read == "港口简介。\n## 历史\n建于清代。\n"
    assert web.calls[0].request.params.items() >= {"variant": "zh-cn", "titles": "東湖港", "explaintext": "1"}.items()


def test_wikipedia_s_error_inside_200_is_shown_in_its_own_words(web):
    web.get(WIKI, json={"error": {"code": "cirrussearch-too-busy-error", "info": "Search is too busy."}})
    with pytest.raises(Outage, match=r"answered 200: Search is too busy\."):
        searcher({}).find("port")


@pytest.mark.parametrize("given", ["https://wiki.example", "https://wiki.example/w/api.php"])
def test_another_mediawiki_can_stand_in(web, given):
    web.get("https://wiki.example/w/api.php", json={"query": {"search": [{"title": "Port"}]}})
    assert searcher({"WIKIPEDIA_BASE_URL": given}).find("port")[0].source.url == "https://wiki.example/wiki/Port"


@pytest.mark.parametrize(
    ("shown", "iso"),
    [
        ("May 28, 2026", "2026-05-28"),
        ("28 May 2026", "2026-05-28"),
        ("2026年5月28日", "2026-05-28"),
        ("2026-05-28T09:00:00Z", "2026-05-28"),
        ("01/02/2026", "2026"),
        ("2 天前", days_ago(2)),
        ("1 週前", days_ago(7)),
        ("3 個月前", days_ago(90)[:7]),
        ("2 years ago", days_ago(730)[:4]),
        ("soon", ""),
    ],
)
def test_a_date_is_no_more_exact_than_it_was_shown(shown, iso):
    assert iso_date(shown) == iso
