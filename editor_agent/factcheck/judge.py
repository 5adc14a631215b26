"""The model as judge of each sentence. It sees the text and what each sentence cites, and may mend what it fails."""

import re
from concurrent.futures import Future
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from editor_agent.article import Verdict
from editor_agent.draft import plain
from editor_agent.errors import BadReply
from editor_agent.factcheck.evidence import Evidence
from editor_agent.factcheck.questions import Line, Question, Shown, line_at
from editor_agent.factcheck.rules import ENOUGH_OVERLAP
from editor_agent.factcheck.text import AFTER_A_CHANGE, Text
from editor_agent.language import length, one_line
from editor_agent.language.wording import overlap
from editor_agent.messages import say

if TYPE_CHECKING:
    from editor_agent.models.chat import Model

MANY = 30  # once a call has this many sentences, it ends with the paragraph

_VERDICTS: dict[str, Verdict] = {"S": "supported", "R": "supported", "N": "no-claim", "U": "unsupported"}
_LINE = re.compile(r"(?m)^\W*(\d+)\W+([SRNU])(?:upported|nsupported|o[- ]claim)?(?![\w/])(.*)")


@dataclass(frozen=True)
class Answer:
    verdict: Verdict
    reason: str
    mend: str
    recalls: list[int]  # the places of the sentences that it rests on
    passages: list[int]  # the numbers of the supporting passages, where the judge was asked for them


def ask_judge(
    model: "Model", text: Text, evidence: Evidence, groups: list[list[int]]
) -> "list[Future[dict[int, Answer]]]":
    """Ask for a verdict on each sentence in the groups, or only for a mend if the rules have failed the sentence."""
    lines = {place: _line(text, place, evidence) for group in groups for place in group}
    return Question(model, "judge", text, evidence, lines).ask(groups, _read)


def in_groups(text: Text, places: list[int]) -> list[list[int]]:
    """One group of places for each call. Text that is added at the end changes only the last group."""
    groups: list[list[int]] = [[]]
    for place in places:
        group = groups[-1]
        is_full = len(group) >= MANY and text.block_at(place) != text.block_at(group[-1])
        if is_full or (len(group) >= text.sentences_a_call and text.section_at[place] != text.section_at[group[-1]]):
            groups.append([])
        groups[-1].append(place)
    return groups


def _line(text: Text, place: int, evidence: Evidence) -> Line:
    """The judge also sees the passages next to the cited ones, so that a true fragment cannot mislead. If the
    citation may be wrong, the judge sees the closest passage too, which a mend may need."""
    sentence = text.sentences[place]
    claim = plain(sentence.text)
    needs = [] if sentence.reason == AFTER_A_CHANGE else evidence.around(sentence.cites)  # it has passed beside them
    is_faulted = sentence.verdict == "unsupported"
    if not evidence.as_cited and (is_faulted or overlap(claim, evidence.texts(sentence.cites)) < ENOUGH_OVERLAP):
        needs += evidence.closest(claim, 1)
    notes = [f"{'FAULT' if is_faulted else 'NOTE'}: {sentence.reason}"] if sentence.reason else []
    return replace(line_at(text, place, evidence), notes=notes, needs=needs, reply_tokens=40 + 2 * length(claim))


def _read(shown: Shown, reply: str) -> dict[int, Answer]:
    answers: dict[int, Answer] = {}
    for number, letter, rest in _LINE.findall(reply):
        reason, _, mend = rest.partition("=>")
        named = [int(each) for each in re.findall(r"\d+", reason)]
        recalls, passages = [each - 1 for each in named if letter == "R"], named if letter == "S" else []
        answer = Answer(_VERDICTS[letter], one_line(reason).strip(" :*-–—"), mend.strip(), recalls, passages)
        if answers.setdefault(int(number), answer).verdict != answer.verdict:
            raise BadReply(say("verdict-given-twice", number=number))
    numbers = [line.number for line in shown.asked]
    if not answers.keys() >= set(numbers):
        raise BadReply(say("verdicts-incomplete", numbers=", ".join(map(str, numbers))))
    return {number - 1: answers[number] for number in numbers}
