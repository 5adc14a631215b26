"""The reading of the whole text against all its evidence."""

from dataclasses import replace

import pytest

from editor_agent.article import BRIEF, Passage, Source
from editor_agent.errors import BadReply
from editor_agent.factcheck import check, settle
from editor_agent.factcheck.status import removals
from tests.factcheck.scripted import Scripted, drafted, page, words
from tests.samples import make_article

OLD = page("Blog", "The plan costs $49 a month. It has a help desk.", "2023-02-01")
NEW = page("Prices", "From March the plan costs $79 a month.", "2026-03-01")
DRAFT = "The plan costs $49.[1] It has a help desk.[1]"
OUTDATED = "1 | OUTDATED | 1 | 2 | the plan costs $79 a month"


def objection(passages, reply, draft=DRAFT, **options):
    text = check(Scripted(contrary=reply), *drafted(passages, draft, **options))
    return next(iter(text.objections.values()), None)


def test_a_later_statement_replaces_the_sentence_and_the_mend_is_read_against_the_dossier_too():
    model = Scripted(contrary=[OUTDATED, "NONE"], mend="1 => The plan costs $79.[2]")
    text = settle(model, *drafted([OLD, NEW], DRAFT))
    assert words(text) == ["The plan costs $79.", "It has a help desk."]
    assert "https://prices.example says “the plan costs $79 a month”" in text.changes[0][0].reason
    assert "1. The plan costs $79.[2]\n(2) It has" in model.questions("contrary")[1]


def test_a_dispute_is_told_as_one_or_else_holds_the_article_with_both_quotations():
    disputed = OUTDATED.replace("OUTDATED", "DISPUTED")
    told = Scripted(contrary=[disputed, "NONE"], mend="1 => A blog says $49, and the price list $79.[1][2]")
    assert not list(removals(make_article(changes=settle(told, *drafted([OLD, NEW], DRAFT)).changes[0])))
    assert "DISPUTED: its sources disagree" in told.questions("mend")[0]

    text = settle(Scripted(contrary=[disputed, "NONE"]), *drafted([OLD, NEW], DRAFT))
    [hold] = [each for each in removals(make_article(changes=text.changes[0])) if each.code == "disputed"]
    assert "says “The plan costs $49 a month.”" in hold.words and "says “the plan costs $79 a month”" in hold.words


def test_words_that_no_passage_has_are_no_objection():
    assert objection([OLD, NEW], "1 | OUTDATED | 1 | 2 | the plan costs $99") is None


def test_an_older_page_outdates_nothing():
    assert objection([OLD, NEW], OUTDATED).prevails
    assert not objection([OLD, replace(NEW, source=replace(NEW.source, date="2022"))], OUTDATED).prevails


@pytest.mark.parametrize("own", [BRIEF, Source("notes.md"), Source("Wiki", "https://wiki.example")])
def test_the_web_never_overrules_the_user_s_sources_and_they_overrule_it(own):
    given = frozenset(["https://wiki.example"])
    assert objection([Passage.of(own, OLD.text), NEW], OUTDATED, given=given) is None
    assert objection([OLD, Passage.of(own, NEW.text)], OUTDATED.replace("OUTDATED", "DISPUTED"), given=given).prevails


def test_of_two_sentences_that_contradict_each_other_the_later_gives_way():
    draft = "The plan costs $49.[1] The plan costs $79.[2]"
    text = check(Scripted(contrary="1 | CONTRADICTS | 2"), *drafted([OLD, NEW], draft))
    assert [each.reason for each in text.sentences] == ["", "it contradicts another sentence: “The plan costs $49.”"]


def test_a_true_sentence_is_not_blamed_for_contradicting_one_that_fails():
    text = check(Scripted(contrary="2 | CONTRADICTS | 1"), *drafted([OLD, NEW], "It costs $99.[2] It costs $79.[2]"))
    assert [each.reason for each in text.sentences] == ["its source does not give 99", ""]


def test_a_person_s_sentence_is_flagged_and_left_as_it_is():
    text, evidence = drafted([OLD, NEW], DRAFT)
    text = text.with_sentences({0: [replace(text.sentences[0], own=True)]})
    first = settle(Scripted(contrary=OUTDATED), text, evidence).sentences[0]
    assert (first.text, first.verdict) == ("The plan costs $49.", "unsupported")


def test_a_small_window_is_shown_each_sentence_s_closest_passages():
    others = [page(f"Other{n}", f"The harbour crane number {n} lifts cargo from the quay. " * 9) for n in range(60)]
    model = Scripted(window=2_500)
    check(model, *drafted([OLD, *others, NEW], DRAFT + "".join(f" Crane {n} lifts.[{n + 2}]" for n in range(20))))
    [about_the_price] = [question for question in model.questions("contrary") if "1. The plan costs" in question]
    assert NEW.text in about_the_price and len(model.questions("contrary")) > 1


def test_an_unreadable_reply_is_no_clean_bill():
    with pytest.raises(BadReply):
        objection([OLD, NEW], "I have read it all.")
