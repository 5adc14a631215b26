import json

import pytest

from editor_agent.holds import hold
from editor_agent.storage.old_formats import read_article
from tests.samples import make_article

NO_JUDGE = "no capable judge checked it: it was checked by rules and word overlap only"


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("3 of 10 sentences were removed", hold("much-removed", removed=3, drafted=10)),
        ("the section “A {b}” was left out: no: why", hold("section-left-out", heading="A {b}", cause="no: why")),
        (NO_JUDGE, hold("no-judge")),
        (f"{NO_JUDGE}, which flagged 2 of its sentences", hold("flagged", count=2)),
        ("it has code that is in no source", hold("some-unsourced-code")),
        ("Ann wants a look", hold("other", text="Ann wants a look")),
    ],
)
def test_a_record_with_words_alone_gets_its_codes_and_keeps_its_words(words, found):
    stored = json.loads(make_article().to_json()) | {"reasons": [words]}
    del stored["holds"]
    article = read_article(json.dumps(stored))
    assert (article.holds, article.reasons, article.status) == ([found], [words], "needs-review")
    assert read_article(article.to_json()) == article
