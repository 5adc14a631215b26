import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from editor_agent import check_claim
from editor_agent.article import Passage, Section, Sentence, Source
from editor_agent.draft import parse_draft
from editor_agent.factcheck import check
from editor_agent.factcheck.cleanup import without_orphans, without_repeats
from editor_agent.factcheck.quotations import COPY_LIMIT, is_copied
from tests.factcheck.scripted import Scripted, drafted

LONG = (
    "The harbour board said that the new crane would be paid for by a levy on every container that crosses the quay. "
    "It added that no money would come from the city or from the people who live beside the docks."
)
SHIPS = Passage.of(
    Source("Harbour report", date="2026-05-28"), 'The harbour handled 12,000 ships. "We are full up," Lee said.'
)
CRANE = Passage.of(Source("Crane news"), "The new crane lifts 80 tonnes of cargo. " + LONG)


def checked(draft, language="en", judged=False, **options):
    return check(
        Scripted() if judged else None, *drafted([SHIPS, CRANE], draft, language=language, **options)
    ).sentences


def passes(draft, language="en"):
    return checked(draft, language)[0].verdict != "unsupported"


def test_a_sentence_is_shown_with_its_source_s_closest_words():
    assert checked("The new crane lifts 80 tonnes.[2]")[0].evidence == ["The new crane lifts 80 tonnes of cargo."]


def test_a_figure_that_another_passage_has_by_chance_is_no_citation():
    [unit] = checked("Pilots earn 80 pounds an hour overnight.[1]")
    assert (unit.cites, unit.verdict) == ([SHIPS.id], "unsupported")


def test_a_sources_date_counts_as_its_words():
    assert passes("On 28 May 2026 the harbour had handled 12,000 ships.[1]")


def test_a_quotation_must_be_word_for_word_unless_it_is_translated():
    assert passes("Lee said: “We are full up.”[1]")
    assert "quotation" in checked("Lee said: “We are nearly bankrupt.”[1]")[0].reason
    assert "quotation" in checked("> We are nearly bankrupt, said Lee.[1]")[0].reason
    assert passes("李说：“我们已经没有任何空位了。”[1]", "zh")


def test_more_than_25_copied_words_fail_even_across_sentences_but_not_in_quotation_marks():
    first, second = checked(LONG + "[2]", judged=True)
    assert (first.verdict, second.verdict) == ("no-claim", "unsupported")
    assert "copies" in second.reason
    assert [unit.verdict for unit in checked(f"“{LONG}”[2]", judged=True)] == ["supported"]


def test_a_sentence_in_the_wrong_language_fails():
    assert "not in English" in checked("港口今年接待了很多艘船。[1]")[0].reason
    assert "not in Simplified Chinese" in checked("The harbour handled a lot of ships.[1]", "zh")[0].reason


def test_word_overlap_flags_and_never_fails_a_sentence():
    assert checked("Vessels aplenty docked.[1]", judged=False)[0].verdict == "flagged"


def test_only_the_running_example_may_give_a_figure_that_no_source_has():
    assert checked("Suppose you own 37 barges.", judged=True)[0].reason == "no source for 37"
    assert checked("Suppose you own 37 barges.", judged=True, example="a fleet of 37 barges")[0].verdict == "no-claim"


def test_a_repeat_goes_but_a_parallel_sentence_stays():
    def section(text):
        return Section(Sentence("H"), parse_draft(text, {}), [])

    said = "Postgres stores large binary objects inside ordinary database tables using compressed pages on disk."
    parallel = [said.replace("Postgres", "MySQL"), said.replace("stores", "never stores")]
    _, second = without_repeats([section(said), section(" ".join([said, *parallel]))], "en")
    assert [unit.text for unit in second.sentences] == parallel


def test_a_lead_in_goes_with_what_it_led_to():
    units = parse_draft("Kept.\n\n### Costs\n\nThey are:\n\n| a |\n|-|\n| 1 |", {})
    assert without_orphans(units) == units
    assert [unit.text for unit in without_orphans(units[:-1])] == ["Kept."]


def test_check_claim_needs_no_model():
    assert check_claim("The harbour handled twelve thousand ships.", SHIPS.text).supported
    wrong = check_claim("The harbour handled 21,000 ships.", [SHIPS.text])
    assert (wrong.supported, wrong.reason) == (False, "its source does not give 21,000")


@pytest.mark.parametrize(
    ("quotation", "stands"),
    [
        ("We will not pay and nobody is leaving.", True),
        ("We will not pay … the board knows it.", True),
        ("[The council] will not pay", True),
        ("We will … pay, and nobody is leaving.", False),
        ("We will pay, and nobody is leaving.", False),
        ("Nobody is leaving, we will not pay.", False),
        ("and nobody is leave", False),
    ],
)
def test_a_quotation_may_leave_out_only_whole_clauses_or_what_it_marks(quotation, stands):
    source = '"We will not pay," Lee, 54, told the paper, "and nobody is leaving. As I see it the board knows it."'
    assert ("quotation" not in check_claim(f"Lee said: “{quotation}”", source).reason) == stands


def test_a_quotation_may_be_recalled_from_an_earlier_sentence():
    assert checked("Lee said: “We are full up.”[1] So much for “we are full up”.", judged=True)[1].verdict == "no-claim"


def test_a_made_up_example_may_be_quoted():
    draft = 'Name the commit "Filter the exports by date" and save it.[1]'
    assert "quotation" in checked(draft, judged=True)[0].reason
    assert not checked(draft, judged=True, example="a commit called Filter the exports by date")[0].reason


@pytest.mark.parametrize(("count", "stands"), [("three", True), ("four", False), ("three hundred", False)])
def test_a_sentence_may_count_the_list_that_it_leads_into(count, stands):
    draft = f"That leaves {count} questions:\n\n- Who pays?\n- Who builds?\n- Who gains?"
    assert (checked(draft, judged=True)[0].verdict != "unsupported") == stands


def test_a_site_that_no_source_names_and_a_short_invented_remark_fail():
    assert "web address" in checked("Book the harbour at fake-tickets.com today.[1]")[0].reason
    assert "quotation" in checked("Lee said: “Never again.”[1]")[0].reason
    assert passes("> Tip: book the harbour early.")


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(["quay", "crane", "港", "船"]), min_size=60, max_size=90), st.data())
def test_a_copied_run_is_found_wherever_it_stands_in_a_sentence(source, data):
    start, end = sorted(data.draw(st.lists(st.integers(0, len(source)), min_size=2, max_size=2)))
    run = source[start:end]
    claim = ["own"] * data.draw(st.integers(0, 40)) + run + ["own"] * data.draw(st.integers(0, 40))
    weight = sum(2 if word.isascii() else 1 for word in run)
    assert is_copied(" ".join(claim), "", [" ".join(source)]) == (weight > COPY_LIMIT)
