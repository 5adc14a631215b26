"""The steps of the check. The rules run first, then three questions go to a model, and each can fail a sentence."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field, replace
from itertools import count
from typing import TYPE_CHECKING, Any

from editor_agent.article import Sentence
from editor_agent.draft import plain
from editor_agent.factcheck.blanks import Filled, ask_for_blanks
from editor_agent.factcheck.contrary import ask_for_objections
from editor_agent.factcheck.evidence import Evidence
from editor_agent.factcheck.judge import Answer, ask_judge, in_groups
from editor_agent.factcheck.mends import Mends, ask_for_mends, mended, read_mend
from editor_agent.factcheck.questions import gathered
from editor_agent.factcheck.rules import apply_rules, not_given, with_evidence, without_judge
from editor_agent.factcheck.text import Objection, Text
from editor_agent.messages import say

if TYPE_CHECKING:
    from editor_agent.models.chat import Model

MEND_ROUNDS = 2  # a sentence that still fails after these is removed
RESTS_ON_A_FAILURE = say("rests-on-a-failure")

# The rules only use the CPU. Articles take turns, so that one does not push another's passages out of the caches.
_rules_turn = threading.Lock()


def check(judge: "Model | None", text: Text, evidence: Evidence) -> Text:
    """Give each unchecked sentence a verdict, and change no word. With no judge, only rules and word overlap decide."""
    if evidence.example:  # a sentence may explain the values in the article's code
        code = [sentence.text for sentence in text.sentences if sentence.kind == "code"]
        evidence = replace(evidence, example="\n".join([evidence.example, *code]))
    unchecked = text.unchecked
    new = [place for place in unchecked if not text.sentences[place].reason]  # the rest are only judged again
    with _rules_turn:
        text = apply_rules(text, evidence)
    if judge is None:
        text = text.with_sentences({i: [without_judge(text.sentences[i], evidence)] for i in text.unchecked})
        return _with_failed_recalls(text, evidence)

    faulted = [] if evidence.as_cited else [place for place in text.failures if place in unchecked]
    judging = ask_judge(judge, text, evidence, in_groups(text, sorted(text.unchecked + faulted)))
    filling = ask_for_blanks(judge, text, evidence)
    objecting = ask_for_objections(judge, text, evidence, new)
    calls: list[Future[Any]] = [*judging, *filling, *objecting]
    wait(calls)  # so that no call is paid for in vain if another fails
    answers, filled, objections = gathered(judging), gathered(filling), gathered(objecting)

    judged = text.with_sentences(
        {i: [_with_verdict(text, i, answers[i], filled.get(i), evidence)] for i in text.unchecked}
    )
    # Two sentences no longer contradict each other when one of them has failed anyway.
    failed = {place for place, sentence in enumerate(judged.sentences) if sentence.verdict == "unsupported"}
    objections = {i: each for i, each in objections.items() if each.rival is None or not failed & {i, each.rival}}
    objected = {
        i: [replace(judged.sentences[i], verdict="unsupported", reason=each.reason)] for i, each in objections.items()
    }
    offers = {}
    for place, answer in answers.items():
        sentence = text.sentences[place]
        if place not in objections and (mend := read_mend(sentence, answer.mend, evidence)):
            offers[sentence.text] = mend
    by_words = {text.sentences[place].text: objection for place, objection in objections.items()}
    return _with_failed_recalls(replace(judged.with_sentences(objected), offers=offers, objections=by_words), evidence)


def settle(judge: "Model | None", text: Text, evidence: Evidence) -> Text:
    """Check, mend and check again until every sentence has passed or is removed. A person's own are never changed."""
    rounds = count(1)
    while text.failures or text.unchecked:
        if text.failures:
            text = mended(text, _mends(judge, text, evidence, next(rounds)))
        text = check(judge, text, evidence)
    return text


def _mends(judge: "Model | None", text: Text, evidence: Evidence, round_number: int) -> Mends:
    """Mends that came with the verdicts save a call. The judge offers none if a sentence must go or is leaned on."""
    offers = {place: text.offers.get(text.sentences[place].text, []) for place in text.failures}
    if round_number == 1 and all(offers.values()):
        return offers
    if judge and round_number <= MEND_ROUNDS + 1:
        return ask_for_mends(judge, text, evidence, last=round_number > MEND_ROUNDS)
    return {place: [] for place in text.failures}


def objections_to(
    judge: "Model | None", text: Text, evidence: Evidence, places: list[int]
) -> Callable[[], dict[int, Objection]]:
    """Start asking whether the evidence contradicts those sentences. The function that is returned waits for it."""
    calls = ask_for_objections(judge, text, evidence, places) if judge else []
    return lambda: gathered(calls)


@dataclass
class HeadStart:
    """Asks the judge about a text that is still being written. These are the very calls that `check` will make, and
    the ledger answers a call that it has seen for nothing."""

    judge: "Model"
    evidence: Evidence
    calls: "list[Future[dict[int, Answer]]]" = field(default_factory=list)
    _asked: int = 0  # how many groups of sentences have been sent

    def offer(self, so_far: Text) -> None:
        if groups := in_groups(so_far, so_far.unchecked)[self._asked : -1]:
            self._asked += len(groups)
            self.calls += ask_judge(self.judge, apply_rules(so_far, self.evidence), self.evidence, groups)


def _with_verdict(text: Text, place: int, answer: Answer, filled: Filled | None, evidence: Evidence) -> Sentence:
    """The judge can fail anything. It can pass only what has a source, and whose figures are found or worked out."""
    sentence = text.sentences[place]
    workings = filled.workings if filled else sentence.workings
    operands = [operand for working in workings for operand in working.operands]
    earlier = [] if evidence.unrelated else [text.sentences[each] for each in answer.recalls if 0 <= each < place]
    recalls = [plain(each.text) for each in earlier] + [each.sentence for each in operands if each.sentence]
    cites = sentence.cites + [operand.cite for operand in operands if operand.cite]
    verdict = "supported" if workings and answer.verdict == "no-claim" else answer.verdict

    reason = not_given(filled.missing, cites) if filled else ""
    if reason and filled and filled.otherwise:
        reason = say("figures-give-otherwise", cause=reason, sum=filled.otherwise)
    if verdict == "unsupported":
        reason = reason or answer.reason or say("not-supported")
    elif verdict == "supported" and not (cites or recalls or workings) and sentence.kind not in ("heading", "header"):
        if not reason and sentence.text.endswith(("?", "？")):
            verdict = "no-claim"
        else:
            reason = reason or say("fact-without-citation")
    sentence = replace(sentence, verdict="unsupported" if reason else verdict, reason=reason, workings=workings)
    sentence = replace(sentence, cites=list(dict.fromkeys(cites)), recalls=list(dict.fromkeys(recalls)))
    named = [cite for cite in sentence.cites if evidence.as_cited and evidence.numbers[cite] in answer.passages]
    return with_evidence(sentence, evidence, named) if workings or named else sentence


def _with_failed_recalls(text: Text, evidence: Evidence) -> Text:
    """Fail each sentence that rests on a failed one. If that one is about to be mended, the verdict waits for it."""
    to_be_mended = [] if evidence.as_cited else text.failures
    fallen: set[str] = set()
    failed = {}
    for place, sentence in enumerate(text.sentences):
        if text.is_open(place) and sentence.verdict != "unsupported" and fallen.intersection(sentence.recalls):
            sentence = replace(sentence, verdict="unsupported", reason=RESTS_ON_A_FAILURE, approved=False)
            failed[place] = [sentence]
        has_fallen = sentence.verdict in ("unsupported", "unchecked") and not sentence.approved
        if has_fallen and sentence.kind != "code" and place not in to_be_mended:
            fallen.add(plain(sentence.text))
    return text.with_sentences(failed)
