"""What stays after a mend or a removal still means what it meant."""

from dataclasses import replace

import pytest

from editor_agent.factcheck import check, settle
from tests.factcheck.scripted import Scripted, drafted, drops_everything, page, saying, words

TOLL = page("Toll", "Mayor Ann Lee backed the toll. Treasurer Bo Chen opposed it, and resigned in protest.")
CRANE = page("Crane", "The crane lifts 80 tonnes. It was built in Leeds.")
PASSAGES = [TOLL, CRANE]


def settled(*sections, **stages):
    model = Scripted(**stages)
    return settle(model, *drafted(PASSAGES, *sections)), model


def changes(text):
    return [(change.before, change.after) for noted in text.changes.values() for change in noted]


def test_the_judge_s_own_mend_saves_a_call_and_is_checked():
    judge = saying({"York": "U Leeds, not York => It was built in Leeds.[2]"})
    text, model = settled("The crane lifts 80 tonnes.[2] It was built in York.[2]", judge=judge)
    assert changes(text) == [("It was built in York.", "It was built in Leeds.")]
    assert "2. It was built in Leeds.[2]" in model.questions("judge")[1] and not model.questions("mend")
    assert (text.sentences[1].verdict, text.sentences[1].repaired) == ("supported", True)


def test_a_true_sentence_with_the_wrong_number_gets_the_right_one_from_a_model_that_read_it():
    text, model = settled("The crane lifts 80 tonnes.[1]", mend="1 => The crane lifts 80 tonnes.[2]")
    assert (words(text), text.sentences[0].cites) == (["The crane lifts 80 tonnes."], [CRANE.id])
    assert CRANE.text in model.questions("mend")[0]


def test_no_sentence_is_moved_to_a_passage_for_the_words_that_they_share():
    [sentence] = check(Scripted(), *drafted(PASSAGES, "The crane lifts 80 tonnes.[1]")).sentences
    assert (sentence.cites, sentence.verdict) == ([TOLL.id], "unsupported")


def test_what_leans_on_a_removed_sentence_is_mended_wherever_it_stands():
    mend = "2 => DROP\n4 => Bo Chen resigned in protest.[1]"
    sections = ["Ann Lee backed it.[1] Bo Chen hated her.[1]", "The crane lifts 80 tonnes.[2] He resigned.[1]"]
    text, model = settled(*sections, judge=saying({"hated": "U not in these passages"}), mend=mend)
    assert words(text) == ["Ann Lee backed it.", "The crane lifts 80 tonnes.", "Bo Chen resigned in protest."]
    assert text.changes[1][0].reason == "it leaned on a sentence that has changed or gone"
    assert "3. Bo Chen resigned in protest.[1]" in model.questions("judge")[-1]


def test_the_rest_of_the_paragraph_is_judged_again_after_a_change():
    judge = [saying({"hated": "U no"}), saying({"He resigned": "U he is nobody"})]
    text, _ = settled("Bo Chen hated her.[1] Ann Lee backed it.[1] He resigned.[1]", judge=judge)
    assert words(text) == ["Ann Lee backed it."]


def test_a_sentence_that_keeps_failing_goes_and_is_one_change():
    mend = ["1 => Wong runs it.[1]", "1 => Wu runs it.[1]", "1 => Wei runs it.[1]"]
    text, model = settled("Willow runs it.[1]", judge=saying({"runs": "U no"}), mend=mend)
    assert (words(text), changes(text)) == ([], [("Willow runs it.", "")])
    assert "GOES" in model.questions("mend")[-1]


def test_a_mend_that_changes_nothing_gets_no_second_hearing():
    text, model = settled("Willow runs it.[1]", judge=[saying({"runs": "U no"}), "1 S"], mend="1 => Willow runs it.[1]")
    assert (words(text), len(model.questions("judge"))) == ([], 1)


def test_a_sentence_may_recall_an_earlier_section_or_weigh_it():
    text, _ = settled(
        "Ann Lee backed the toll.[1]", "So the mayor had her way. It is a sad tale.", judge=saying({"way": "R 1"})
    )
    assert [(each.verdict, each.recalls) for each in text.sentences[1:]] == [
        ("supported", ["Ann Lee backed the toll."]),
        ("no-claim", []),
    ]


@pytest.mark.parametrize("answer", ["S", "R", "R 1", "R 2", "R 99"])
def test_the_judge_cannot_pass_a_fact_that_rests_on_nothing_before_it(answer):
    text, _ = settled("Smugglers adore fog. Ann Lee backed the toll.[1]", judge=saying({"Smugglers": answer}))
    assert words(text) == ["Ann Lee backed the toll."]


def test_a_sentence_is_judged_afresh_when_one_that_it_recalls_has_gone():
    judge = [saying({"Cy": "U no", "foe": "R 1"}), saying({"foe": "U nobody was named"})]
    text, _ = settled("Cy opposed it.[1]\n\nAnn Lee backed it.[1] It passed.[1]", "Her foe was right.", judge=judge)
    assert words(text) == ["Ann Lee backed it.", "It passed."]


def test_sub_items_go_with_their_item_and_a_colon_with_its_only_item():
    judge = saying({"Wrong": "U no"})
    text, _ = settled("- Ann Lee[1]\n- Cy Wrong[1]\n  - resigned[1]\n- Bo Chen[1]", judge=judge)
    assert words(text) == ["Ann Lee", "Bo Chen"]
    text, _ = settled("It had one foe:\n\n- Cy Wrong[1]\n\nAnn Lee backed it.[1]", judge=judge)
    assert words(text) == ["Ann Lee backed it."]


def test_no_mend_touches_a_person_s_sentence_or_another_section():
    text, evidence = drafted(PASSAGES, "Ann Lee backed it.[1]", "Cy Wrong did too.[1] I was there.[1]")
    text = text.with_sentences({2: [replace(text.sentences[2], own=True)]})
    model = Scripted(judge=saying({"Wrong": "U no"}), mend=lambda q: drops_everything(q) + "\n1 => DROP\n3 => DROP")
    assert words(settle(model, replace(text, only=[1]), evidence)) == ["Ann Lee backed it.", "I was there."]


def test_an_uncited_question_is_no_fact():
    text, _ = settled("Who backed the toll?", judge="1 S")
    assert text.sentences[0].verdict == "no-claim"
