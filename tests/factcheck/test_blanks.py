"""Figures that code does not find: read or worked out by a model that cannot see them."""

import random

import pytest

from editor_agent.errors import BadReply
from editor_agent.factcheck import check
from tests.factcheck.scripted import Scripted, drafted, page

SHIPS = "The port took 120 ships in 2024 and 135 ships in 2025. Lee was born on 9 May 1961, and left on 2 March 2020."
GROWTH = "({135 ships = 135} - {120 ships = 120}) / {120 ships = 120} * 100"
TABLE, IN_THOUSANDS = "(in thousands)\n| Sales | 1,240 |", "exactly | {(in thousands) … 1,240 = 1240000}"
BORN, LEFT = "{9 May 1961 = 1961-05-09}", "{2 March 2020 = 2020-03-02}"


def checked(claim, source, reply):
    model = Scripted(figures=reply)
    [sentence] = check(model, *drafted([page("Port", source, "2025-03-05")], f"{claim}[1]", as_cited=True)).sentences
    assert len(model.questions("figures")) == 1
    return sentence


# A claim with a gap, a right and a wrong figure for it, the source, and what the model says of the blank.
CASES = [
    ("Sales were ${} million.", "1.2", "1.3", TABLE, IN_THOUSANDS),
    ("Sales were $1.2 {}.", "million", "billion", TABLE, IN_THOUSANDS),
    ("It ran {} days.", "14", "15", "It ran a fortnight.", "exactly | {a fortnight = 14}"),
    ("It has {} owners.", "three", "four", "Ann, Bo and Cy own it.", "exactly | {Ann, Bo and Cy = 3}"),
    ("It closed on {} March.", "4", "6", "It closed yesterday.", "exactly | {2025-03-05 … yesterday = 4}"),
    ("It opens at {} p.m.", "4", "6", "It opens at 16:00.", "exactly | {16:00 = 4}"),
    ("它成立于{}年。", "2024", "2023", "它成立於民國113年。", "exactly | {民國113年 = 2024}"),
    ("It ran 1914–{}.", "18", "19", "It ran from 1914 to 1918.", "exactly | {1918 = 1918}"),
    ("No fewer than {} came.", "150", "170", "168 came.", "over: No fewer than | {168 = 168}"),
    ("Nearly {} came.", "200", "170", "187 came.", "nearly: Nearly | {187 = 187}"),
    ("About {} came.", "30", "40", "27 came.", "about: About | {27 = 27}"),
    ("Over a {} agreed.", "fifth", "third", "22% agreed.", "over: Over | {22% = 22} / 100"),
    ("Traffic grew {}%.", "12.5", "11.1", SHIPS, f"exactly | {GROWTH}"),
    ("It took {} more ships.", "15", "25", SHIPS, "exactly | {135 ships = 135} - {120 ships = 120}"),
    ("The mean was {}.", "25", "26", "It took 10, 20 and 45.", "exactly | ({10 = 10} + {20 = 20} + {45 = 45}) / 3"),
    ("Lee left at {}.", "58", "59", SHIPS, f"exactly | age({BORN}, {LEFT})"),
    ("Lee left {} years ago.", "seven", "eight", SHIPS, f"exactly | years({LEFT}, {{2027-01-04 = 2027-01-04}})"),
]  # fmt: skip


@pytest.mark.parametrize(("claim", "right", "wrong", "source", "answer"), CASES)
def test_the_same_answer_passes_the_right_figure_and_fails_a_wrong_one(claim, right, wrong, source, answer):
    assert checked(claim.format(right), source, f"1a | {answer}").verdict == "supported"
    assert "does not give" in checked(claim.format(wrong), source, f"1a | {answer}").reason


def test_two_blanks_may_make_one_fraction():
    answer = "1a/b | nearly: Nearly | {39% = 39} / 100"
    assert checked("Nearly four in ten agree.", "39% agree.", answer).verdict == "supported"
    assert checked("Nearly seven in ten agree.", "39% agree.", answer).verdict == "unsupported"


def test_a_writer_may_suppose_a_number_of_things_and_is_told_what_a_wrong_sum_comes_to():
    answer = "1b | exactly | ⟦1a, in words⟧ * {£46 = 46}"
    assert checked("Twelve passes cost £552.", "A pass costs £46.", answer).verdict == "supported"
    assert checked("Twelve passes cost £540.", "A pass costs £46.", answer).reason.endswith(
        "12 * 46 = 552 is what its figures give"
    )
    assert checked("It costs £540.", "A pass costs £46.", "1a | exactly | ⟦1a⟧ * {£46 = 46} / {£46 = 46}").reason


def test_the_model_is_never_shown_the_figure():
    model = Scripted()
    check(model, *drafted([page("Port", SHIPS)], "It took 77 more ships.[1]", "Those 77 were small.[1]"))
    assert "⟦1a⟧ more ships" in model.questions("figures")[0] and "77" not in model.questions("figures")[0]


@pytest.mark.parametrize(
    "answer",
    [
        "exactly | {31 shops on behalf of traders = 31}",
        "about | {31 shops = 31}",  # the sentence has no such word
        "over: more than | {31 shops = 31}",
        "exactly | {30 shops = 30}",  # nor the source those
        "exactly | 30",
        "exactly | {45 stalls = 45} - 15",
        "exactly | {45 stalls = 45} - {31 shops = 15}",
        "exactly | {45 stalls = 45} / 0",
        "exactly | __import__('os') + {45 stalls = 45}",
        "wording | 3",
        "none",
    ],
)
def test_a_careless_answer_passes_no_changed_figure(answer):
    sentence = checked("It runs 30 shops.", "It runs 31 shops on behalf of traders, and 45 stalls.", f"1a | {answer}")
    assert (sentence.verdict, sentence.reason) == ("unsupported", "its source does not give 30")


def test_a_numeral_in_an_idiom_needs_no_source_unless_the_source_counts_the_same_thing():
    assert checked("这十分重要。", "这很重要。", "1a | wording").verdict == "supported"
    assert checked("它有五家分店。", "它有四家分店。", "1a | wording").verdict == "unsupported"


def test_a_sum_is_kept_with_where_its_figures_stand():
    sentence = checked("Traffic grew 12.5%.", SHIPS, f"1a | exactly | {GROWTH}")
    [working] = sentence.workings
    assert working.words == "(135 - 120) / 120 * 100 = 12.5, for “12.5%”"
    assert {(each.words, each.cite) for each in working.operands} == {
        (w, *sentence.cites) for w in ("135 ships", "120 ships")
    }
    assert sentence.evidence == ["The port took 120 ships in 2024 and 135 ships in 2025."]


def test_a_sum_may_rest_on_earlier_sentences_and_falls_with_them():
    def verdicts(first):
        model = Scripted(figures="1a | none\n3a | exactly | {135 ships = 135} - {120 ships = 120}")
        text = drafted([page("Port", SHIPS)], f"{first}[1] Then came 135 ships.[1]", "That is 15 more.", as_cited=True)
        return check(model, *text).sentences[-1]

    assert (verdicts("First came 120 ships.").verdict, len(verdicts("First came 120 ships.").recalls)) == (
        "supported",
        2,
    )
    assert verdicts("In 1999 came 120 ships.").reason == "it rests on an earlier sentence that is not supported"


def test_a_reply_that_leaves_a_sentence_out_is_asked_for_again():
    with pytest.raises(BadReply, match="1a"):
        checked("It runs 30 shops.", "It runs 31 shops.", "All fine.")


def test_no_answer_upsets_the_check():
    dice = random.Random(0)
    parts = [
        *"+-*/(),|:",
        "**",
        "{135 ships = 135}",
        "{120 = 0}",
        "{ships = 1e999}",
        "{ships = -}",
        BORN,
        "age(",
        "100",
    ]
    for _ in range(300):
        formula = " ".join(dice.choices(parts, k=dice.randrange(1, 6)))
        answer = f"1a{dice.choice(['', '/b', '/a', '/z'])} | {dice.choice(['exactly', 'over: took', 'x'])} | {formula}"
        assert checked("It took 77.7 of 88.8 ships.", SHIPS, answer).verdict == "unsupported"
