import random
from dataclasses import replace
from pathlib import Path

import pytest

from editor_agent import write_article, write_batch
from editor_agent.assignment import assign
from editor_agent.cli import run
from editor_agent.errors import UsageError
from editor_agent.language import guess_language, is_written_in, parse_language, profile
from editor_agent.storage.output_folder import OutputFolder
from tests.samples import make_article, shelve
from tests.simulator import model

NOTES = "The harbour has 1,200 staff. It opened on 5 March 2024. It cost €3.5 million."
ARTICLES = {
    "de": ("Die Geschichte des Hafens", "Der Hafen hat 1.200 Mitarbeiter.", "Er wurde am 5. März 2024 eröffnet."),
    "es": ("Cómo funciona el puerto", "El puerto tiene 1.200 empleados.", "Costó 3,5 millones de euros."),
    "ja": ("港の歴史について", "港には1200人の職員がいる。", "2024年3月5日に開港した。"),
}


@pytest.mark.parametrize(
    ("topic", "language"),
    [
        ("Why 小红书 is growing", "en"),
        ("What does 内卷 mean for the young?", "en"),
        ("Warum 小红书 in Europa so schnell wächst", "de"),
        ("Claude Code vs Cursor 对比", "zh"),
        ("The Office 为什么好看", "zh"),
        ("中國蘇超聯賽持續火爆", "zh-Hant"),
        ("東京の再開発", "ja"),
        ("日本経済", "ja"),
        ("서울의 주택 문제", "ko"),
        ("Wärmepumpen im Altbau", "de"),
        ("История Москвы", "ru"),
        ("Python asyncio tutorial", "en"),
        ("USB4 v2", "en"),
        ("NATO", "en"),
        ("Die NATO und der A400M", "de"),
        ("ประวัติกรุงเทพปี2567", "th"),
        ("🙂", "en"),
    ],
)
def test_a_topic_shows_its_language(topic, language):
    assert guess_language(topic).language == language


@pytest.mark.parametrize(("topic", "language"), [("The harbour", "en"), ("Wärmepumpen im Altbau", "de")])
def test_a_model_number_or_an_id_has_no_language(topic, language):
    dice = random.Random(1)
    guesses = {guess_language(f"{topic} {dice.getrandbits(48):x}7").language for _ in range(300)}
    assert guesses == {language}


@pytest.mark.parametrize(
    ("given", "tag"), [("DE", "de"), ("pt_br", "pt-BR"), ("Swedish", "sv"), ("日语", "ja"), ("zh-TW", "zh-Hant")]
)
def test_a_language_is_named_by_tag_or_by_name(given, tag):
    assert parse_language(given) == tag and profile(tag).name


@pytest.mark.parametrize("given", ["klingonish", "../en", "x"])
def test_what_is_no_language_is_refused(given):
    with pytest.raises(UsageError, match="language tag"):
        parse_language(given)


def test_a_sentence_in_another_language_is_told_from_one_with_foreign_names():
    english, german = (
        "The harbour is one of the oldest in the region.",
        "Der Hafen ist einer der ältesten in der Region.",
    )
    assert [is_written_in(text, "de") for text in (english, german)] == [False, True]
    assert [is_written_in(text, "en") for text in (english, german)] == [True, False]
    assert is_written_in("She taught at the Universidad Nacional Autónoma de México.", "en")


@pytest.mark.parametrize("language", ARTICLES)
def test_an_article_is_written_checked_and_exported_in_its_language(sim, language):
    topic, *sentences = ARTICLES[language]
    reply = model.as_reply(" ".join(f"{sentence}[1]" for sentence in sentences), topic, sentences[0])
    replies = {"write": reply, "edit": reply}

    def script(request):
        passed = "\n".join(f"{number} S" for number, *_ in model.judged_lines(request.question))
        return passed if request.step == "judge" else replies.get(request.step)

    sim.script = script
    Path("notes.md").write_text(NOTES, "utf-8")
    article = write_article(topic, sources="notes.md", words=100)
    assert (article.assignment.language, [unit.text for unit in article.body]) == (language, sentences)
    assert f"in {profile(language).name}" in sim.requests("write")[0].question
    assert run(["approve", article.slug]) == 0
    assert {unit.verdict for unit in OutputFolder(Path("output")).load(article.slug).body} == {"supported"}
    for kind in ("html", "hugo", "wechat"):
        assert run(["export", kind, kind]) == 0
        assert profile(language).labels.notice in next(Path(kind).glob("*/index.*")).read_text("utf-8")


def test_an_unsure_guess_is_told(sim):
    events = []
    write_batch(["Porto bridges", "How heat pumps work"], words=100, watcher=events.append)
    notices = [event.text for event in events if "--lang" in event.text]
    assert notices == [
        "“Porto bridges” looks like English, so the article will be in English; give --lang to change that"
    ]


@pytest.mark.parametrize(
    ("topic", "then", "guessed", "result"),
    [
        ("Wärmepumpen im Altbau", "en", None, "skipped"),
        ("東京の再開発", "zh-Hant", None, "skipped"),
        ("Why 小红书 is growing", "zh", None, "skipped"),
        ("How heat pumps work", "nl", True, "skipped"),
        ("How heat pumps work", "zh", None, "written"),
        ("How heat pumps work", "de", False, "written"),
    ],
)
def test_a_topic_is_not_written_again_because_its_language_is_now_guessed_differently(
    sim, topic, then, guessed, result
):
    old = replace(assign(topic, lang=then, words=100), guessed=guessed)
    shelve(OutputFolder(Path("output")), make_article(assignment=old))
    [outcome] = write_batch([topic], words=100).outcomes
    assert (outcome.result, outcome.changed) == (result, False)


def test_latin_letters_are_not_taken_for_a_language_with_another_script():
    assert guess_language("phone harbour cranes").language == "en"
