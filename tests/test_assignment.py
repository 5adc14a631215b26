import random
import re
from pathlib import Path

import pytest

from editor_agent.assignment import assign
from editor_agent.errors import UsageError


def test_any_topic_gives_a_short_safe_slug_of_its_own():
    dice, series = random.Random(0), {}
    pieces = [*'aZ9 ./\\:*?"<>|-_~%\0\n', "..", "CON", "苏", "蘇", "🚢", "İ", "ß", "ﷺ", "／", "½", "\u0301", "\udc80"]
    for _ in range(1000):
        assignment = assign("".join(dice.choices(pieces, k=dice.choice([1, 3, 20, 150]))) + dice.choice("x?港"))
        slug = assignment.slug
        assert re.fullmatch(r"([^\W_]+-)+[0-9a-f]{8}", slug) and len(slug.encode()) < 80
        assert series.setdefault(slug.casefold(), assignment.series) == assignment.series


def test_topics_languages_and_editions_that_differ_stay_apart():
    others = [assign("C# vs Rust"), assign("C++ vs Rust", lang="zh"), assign("C++ vs Rust", edition="2027-W01")]
    assert len({assignment.slug for assignment in [assign("C++ vs Rust"), *others]}) == 4


def test_a_topic_typed_another_way_is_the_same_article():
    assert assign("  What’s  ＮＥＷ\n").slug == assign("what's new").slug


def test_options_change_the_fingerprint_and_not_the_slug():
    plain, short = assign("Ports"), assign("Ports", words=300)
    assert plain.slug == short.slug and plain.fingerprint != short.fingerprint


@pytest.mark.parametrize(
    ("topic", "language", "length"),
    [
        ("Heat pumps", "en", 1200),
        ("What does 苏超 mean for the fans", "en", 1200),
        ("LangGraph 入门", "zh", 2000),
        ("中國蘇超聯賽持續火爆", "zh-Hant", 2000),
    ],
)
def test_the_topic_sets_the_language_and_the_length(topic, language, length):
    assert (assign(topic).language, assign(topic).length(is_embedded=False)) == (language, length)


def test_sources_turn_the_web_off_unless_it_is_asked_for(tmp_path):
    own = assign("Ports", sources=Path())
    assert (own.sources, own.web) == ([str(tmp_path.resolve())], False)
    assert assign("Ports").web and assign("Ports", sources=".", web=True).web


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ({"topic": " \u200b\n"}, "empty"),
        ({"topic": "x" * 501}, "limit is 500"),
        ({"brief": "x" * 4001}, "brief"),
        ({"style": "x" * 12_001}, "style"),
        ({"words": 0}, "from 100"),
        ({"lang": "Elvish"}, "Elvish"),
        ({"recent": "decade"}, "day, week"),
        ({"sources": "nowhere"}, "nowhere"),
        ({"sources": [""]}, "no such file"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    with pytest.raises(UsageError, match=message):
        assign(**{"topic": "Ports"} | mistake)
