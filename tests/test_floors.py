"""Quality may not fall. These are the measures of `make eval` that need no model."""

import pytest

from benchmarks import claims as checks
from benchmarks.corpus import rows
from benchmarks.planting import planted
from benchmarks.reading import coverage, page_reading

# Supported by their labels, but the figure is nowhere in their evidence.
TRULY_ABSENT = {"wice-test03300", "wice-dev00028", "citecheck-86", "citecheck-4835", "citecheck-4964"}


@pytest.fixture
def claims(data):
    return rows(data / "claims.jsonl")


def test_rules_catch_changed_figures(claims):
    total, missed = checks.changed_figures(claims)
    assert len(missed) <= 0.01 * total


def test_rules_spare_supported_figures(claims):
    total, failed = checks.false_alarms(claims)
    assert len(failed.keys() - TRULY_ABSENT) <= 0.01 * total


@pytest.mark.parametrize(("dataset", "floor"), [("wice", 78), ("factcheck", 61), ("citecheck", 89)])
def test_accuracy_with_no_model(claims, dataset, floor):
    assert checks.without_model(claims, dataset)[0] >= floor


def test_no_planted_invention_is_published(remembering):
    total, reached = planted()
    assert total >= 200
    assert reached == []


def test_real_pages_are_read(data):
    score, garbled = page_reading(data)
    assert score >= 0.90
    assert garbled == []


@pytest.mark.parametrize(("language", "floor"), [("en", 98), ("zh", 87)])  # runs differ by a point, as pages race
def test_a_topics_facts_reach_its_writers(data, language, floor):
    assert coverage(data, language) >= floor
