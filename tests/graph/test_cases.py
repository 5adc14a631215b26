"""Faults that users of similar tools met, each played through the whole graph."""

import json
import re
from pathlib import Path

import pytest

from editor_agent import write_article, write_batch
from editor_agent.errors import ArticleError
from editor_agent.language import language_of, tokens
from tests.simulator import Reply, model, web
from tests.sources.specimens import html

TOPIC = "The harbour"
RISK = Reply({"error": {"message": "Content Exists Risk", "type": "invalid_request_error"}}, 400)


def write(topic=TOPIC, **options):
    article = write_article(topic, **{"words": 300} | options)
    return article, Path("output", article.slug, "index.md").read_text("utf-8")


def folders():
    return [path for path in Path("output").iterdir() if not path.name.startswith(".")]


def usual(request):
    return model.answer(request)


def titled(request, title):
    return re.sub("(?m)^# .*", f"# {title}", usual(request))


def with_more(reply, more):
    return reply.replace("\n</article>", f"{more}\n</article>")


def is_section(request, number=1):
    return request.step == "write" and f"Write section {number} of" in request.prompt


def may_call_tools(request):
    return "tools" in request.body


def is_retry(request):
    return "could not be used" in request.prompt


def results(*hits):
    return Reply({"organic": list(hits)})


@pytest.mark.parametrize(
    ("provider", "topic", "words", "wanted", "language"),
    [
        ("deepseek", "How heat pumps work", None, 1200, "en"),
        ("openai", "How heat pumps work", None, 1200, "en"),
        ("deepseek", "中國蘇超聯賽持續火爆", None, 2000, "zh-Hant"),
        ("openai", "中國蘇超聯賽持續火爆", None, 2000, "zh-Hant"),
        ("deepseek", "新能源汽车出口", 800, 800, "zh"),
        ("openai", "How heat pumps work", 300, 300, "en"),
        ("deepseek", "How heat pumps work", 3000, 3000, "en"),
        ("deepseek", "How heat pumps work", 10_000, 10_000, "en"),
    ],
)
def test_an_article_has_the_length_asked_for_in_as_many_sections_as_that_needs(
    sim, monkeypatch, record_property, provider, topic, words, wanted, language
):
    for name, value in sim.env(provider).items():
        monkeypatch.setenv(name, value)
    article, text = write(topic, words=words, model=provider)
    prose = re.sub(r"(?m)^(\[\^\d+\]:|!\[).*|\[\^\d+\]", "", text.split("\n---\n", 1)[1])
    record_property("length", measured := model.length(prose))
    assert article.status == "ready" and language_of(prose) == language
    assert len(article.sections) == {1200: 6, 2000: 6, 800: 4, 300: 3, 3000: 10, 10_000: 18}[wanted]
    assert measured == pytest.approx(wanted, rel=0.15)
    assert set(re.findall(r"\[\^(\d+)\](?!:)", text)) == set(re.findall(r"(?m)^\[\^(\d+)\]: .*http", text)) != set()


@pytest.mark.parametrize("reply", [{"organic": []}, {"searchParameters": {}}])
def test_with_no_sources_there_is_no_article(sim, reply):
    sim.script = lambda request: Reply(reply) if request.kind == "search" else None
    with pytest.raises(ArticleError, match="no sources"):
        write()
    assert not folders() and not sim.requests("write")


def test_pages_that_cannot_be_read_still_give_their_snippets(sim):
    sim.script = lambda request: Reply("Denied", 403) if request.kind == "page" else None
    article, _ = write()
    assert article.sources and all(passage.text.endswith("...") for passage in article.passages.values())


def test_links_images_and_references_that_the_model_wrote_never_come_out(sim):
    extra = (
        "\n\n![A chart](https://invented.example/c.png)\n\nThere is <a href='//invented.example'>more</a> at "
        "https://invented.example/more.\n\n## References\n\n1. Smith, Invented Quarterly\n[2] www.invented.example"
    )
    link = "[Institute](https://invented.example/a)"
    sim.script = lambda r: with_more(usual(r).replace("Institute", link), extra) if r.step == "edit" else None
    _, text = write()
    assert "Institute" in text and "invented" not in text.lower() and "Smith" not in text
    assert text.count("![") == 1


def test_a_figure_that_the_page_does_not_give_is_repaired_or_removed(sim):
    sim.script = lambda r: with_more(usual(r), " The Institute serves 21,000 users.[1]") if r.step == "edit" else None
    article, text = write()
    assert "21,000" not in text and any("21,000" in change.before for change in article.sections[-1].changes)


def test_every_form_of_citation_works_and_an_unknown_one_is_no_citation(sim):
    def script(request):
        if request.step in ("write", "edit"):
            given = model.passages(request.prompt)
            one, two = ([model.retell(s, False) for s in model.sentences(given[number])] for number in "12")
            return model.as_reply(f"{one[0]}[1, 2] {two[0]}【2】 {one[1]}[0] {two[1]}[777]")

    sim.script = script
    article, text = write()
    one, two = (passage.id for passage in article.dossier[:2])
    # The last two count as uncited, and so the judge mends them.
    assert [sentence.cites for sentence in article.sections[0].sentences] == [[one, two], [two], [one], [two]]
    assert not re.search(r"\[0\]|\[777\]|【", text)


def test_recent_limits_every_search_and_leaves_old_pages_out(sim):
    fresh, old, undated = web.results(TOPIC, sim.sites, 3)
    dated = '<meta property="article:published_time" content="2019-03-04">'

    def script(request):
        if request.kind == "search":
            return results(old | {"date": "Mar 4, 2019"}, undated, fresh | {"date": "2 days ago"})
        return Reply(html("Old", web.paragraphs(TOPIC, 2), head=dated)) if "/page/2/" in request.path else None

    sim.script = script
    article, _ = write(recent="week")
    assert {request.body["tbs"] for request in sim.requests("search")} == {"qdr:w"}
    assert {passage.source.url for passage in article.passages.values()} == {fresh["link"]}


def test_an_address_given_as_a_source_is_read_and_used(sim):
    article, text = write(sources=(url := f"{sim.url}/page/0/harbour"))
    assert [source.url for source in article.sources] == [url] and url in text and not sim.requests("search")


def test_huge_chinese_pages_leave_every_prompt_inside_the_window(sim, monkeypatch):
    window = 4096
    monkeypatch.setenv("EDITOR_MODEL_WINDOW", str(window))
    pages = [[p for n in range(55) for p in web.paragraphs("港口 历史 资金 运营", 100 * i + n)] for i in range(5)]
    assert min(len("".join(page)) for page in pages) > 100_000
    sim.script = lambda r: Reply(html("港口", pages[int(r.path[1:])])) if r.kind == "page" else None
    write("港口", words=2000, sources=[f"{sim.url}/{number}" for number in range(5)])
    for call in sim.requests("model"):
        tools = json.dumps(call.body.get("tools", ""))
        assert tokens(call.prompt + tools) + call.body["max_tokens"] <= window, call.step


def test_a_gbk_page_reaches_the_article_ungarbled(sim):
    paragraphs = list(web.paragraphs("港口", 0))
    sim.script = lambda r: Reply(html("港口纪事", paragraphs, "gbk")) if r.kind == "page" else None
    article, text = write("港口", sources=f"{sim.url}/old")
    assert "港口纪事" in text
    assert all(line in paragraphs for passage in article.passages.values() for line in passage.text.splitlines())


def test_a_chinese_topic_with_english_sources_gives_a_chinese_article(sim):
    sim.script = lambda r: results(*web.results("LangGraph basics", sim.sites)) if r.kind == "search" else None
    article, text = write("LangGraph 入门")
    assert not any(web.is_chinese(passage.text) for passage in article.passages.values())
    assert all(web.is_chinese(sentence.text) for sentence in article.sentences) and "language: zh" in text


@pytest.mark.parametrize(
    ("topic", "stray"),
    [
        ("港口的历史", "The harbour is one of the oldest in the whole region."),
        (TOPIC, "这座港口是当地最古老的港口之一。"),
    ],
)
def test_a_part_in_another_language_is_asked_for_again(sim, topic, stray):
    sim.script = lambda r: model.as_reply(stray + "[1]") if r.step == "write" and not is_retry(r) else None
    article, text = write(topic)
    assert article.status == "ready" and stray not in text and any(map(is_retry, sim.requests("write")))


def test_a_title_in_another_language_is_asked_for_again(sim):
    stray = "Why the old harbour is still at the heart of the town"
    sim.script = lambda r: titled(r, stray) if r.step == "write" and not is_retry(r) else None
    article, _ = write("港口的历史")
    assert article.title.text == "港口的历史的来龙去脉" and len(sim.requests("write")) == 2


def test_chinese_sentences_end_at_their_full_stops_and_not_at_a_decimal_point(sim):
    facts = ["港口的吞吐量增长了3.5倍。", "码头的水深达到12.8米。"]
    reply = model.as_reply("".join(f"{fact}[1]" for fact in facts), "港口", "港口。")
    sim.script = lambda r: reply if r.step in ("write", "edit") else None
    article, _ = write("港口的历史", brief="".join(facts))
    assert [sentence.text for sentence in article.sections[0].sentences] == facts


@pytest.mark.parametrize(
    "reply", [("Halfway[1]", "length"), ("Halfway[1]", None), "Halfway<｜DSML｜tool_calls>", "<think>Halfway"]
)
def test_a_cut_off_reply_or_markup_is_asked_for_again_and_never_saved(sim, reply):
    waiting = [reply]
    sim.script = lambda request: waiting.pop() if request.step == "write" and waiting else None
    article, text = write()
    assert len(article.sections) == 3 and "Halfway" not in text and len(sim.requests("write")) == 2


def test_a_reply_that_is_always_cut_off_fails_the_article(sim):
    sim.script = lambda request: (usual(request), "length") if request.step == "write" else None
    with pytest.raises(ArticleError, match="cut off"):
        write()
    assert not folders()


def test_reasoning_before_every_reply_is_never_article_text(sim):
    sim.script = lambda r: f"<think>Musing {{a}}.</think>\n{usual(r)}" if r.kind == "model" else None
    article, text = write()
    assert article.status == "ready" and "Musing" not in text and "think" not in text


def test_a_researcher_that_only_writes_markup_does_not_cost_the_article(sim):
    sim.script = lambda request: "<｜DSML｜tool_calls>" if request.step == "research" else None
    article, text = write()
    assert article.status == "ready" and "DSML" not in text


def test_what_two_sections_both_say_is_said_once(sim):
    fact = "The harbour board meets in the old customs house every spring."
    sim.script = lambda r: with_more(usual(r), f" {fact}[1]") if r.step == "write" else None
    article, _ = write(brief=fact, quick=True)
    assert [sentence.text for sentence in article.body].count(fact) == 1 and article.status == "ready"


@pytest.mark.parametrize("title", ["**Title: Harbour life**", '"Harbour life"', "《Harbour life》"])
def test_a_dressed_up_title_becomes_one_clean_title(sim, title):
    sim.script = lambda r: titled(r, title) if r.step == "edit" else None
    assert write()[0].title.text == "Harbour life"


def test_a_model_that_calls_one_tool_for_ever_is_stopped_and_the_article_is_written(sim):
    sim.script = lambda request: [("search", {"query": "once more"})] if may_call_tools(request) else None
    assert write()[0].status == "ready" and len(sim.requests("research") + sim.requests("plan")) == 5
    assert not any("tool_choice" in request.body for request in sim.log) and "tools" in sim.requests("plan")[-2].body
    assert [request.body["q"] for request in sim.requests("search")].count("once more") == 1


def test_a_model_that_never_answers_fails_clearly_and_leaves_no_folder(sim, monkeypatch):
    monkeypatch.setenv("EDITOR_MODEL_TIMEOUT", "0.3")
    sim.script = lambda request: Reply(wait=3 * sim.speed) if request.kind == "model" else None
    with pytest.raises(ArticleError, match=r"did not answer.*attempt 2"):
        write()
    assert not folders()


def test_a_deepseek_key_alone_both_searches_and_writes(sim, monkeypatch):
    monkeypatch.delenv("SERPER_API_KEY")
    monkeypatch.setenv("EDITOR_SEARCH", "deepseek")  # the simulator's address would pass for a reseller's
    assert write()[0].status == "ready"
    assert {request.path for request in sim.requests("search")} == {"/v1/tools/search"}
    assert 400 not in {request.status for request in sim.log}


def test_with_no_search_key_wikipedia_is_the_source(sim, monkeypatch):
    monkeypatch.delenv("SERPER_API_KEY")
    monkeypatch.delenv("DEEPSEEK_API_KEY")
    article, _ = write(model="deepseek")
    assert article.sources and all(source.url.startswith(f"{sim.url}/wiki/") for source in article.sources)


def test_a_refused_section_is_left_out_and_the_article_held(sim):
    sim.script = lambda request: RISK if is_section(request, 2) else None
    article, text = write(quick=True)
    assert len(article.sections) == 2 and "Content Exists Risk" in article.reasons[0] and "draft: true" in text
    assert len(sim.requests("write")) == 3


@pytest.mark.parametrize("title", ["The harbour (B)", "The harbour funding costs (A)"])
def test_a_page_that_moderation_refuses_is_left_out_of_the_dossier(sim, title):
    sim.script = lambda request: RISK if f"From: {title}" in request.prompt else None
    article, _ = write(words=1200)
    assert article.status == "ready" and 400 in {request.status for request in sim.log}
    assert title not in {passage.source.title for passage in article.dossier}


def test_a_refused_topic_fails_with_the_cause_and_the_batch_goes_on(sim):
    sim.script = lambda request: RISK if request.kind == "model" and "Touchy" in request.prompt else None
    refused, other = write_batch(["Touchy matters", TOPIC], words=300, concurrency=1).outcomes
    assert (refused.result, other.result) == ("failed", "written") and "Content Exists Risk" in refused.reasons[0]
    prompts = [request.prompt for request in sim.requests("model")]
    assert len(prompts) == len(set(prompts))


@pytest.mark.parametrize(
    "topic",
    ["苏超联赛持续火爆了" * 10, "long words" * 50, 'TCP/IP: "why"?', "../x", "CON", "🚢🎉"],
    ids=lambda topic: topic[:9],
)
def test_any_topic_gets_a_short_safe_folder_inside_the_output(sim, tmp_path, topic):
    article, _ = write(topic)
    assert [path.name for path in tmp_path.iterdir()] == ["output"]
    assert [path.name for path in folders()] == [article.slug] and article.topic == topic
    assert re.fullmatch(r"\w[\w-]*-[0-9a-f]{8}", article.slug) and len(article.slug.encode()) < 80
