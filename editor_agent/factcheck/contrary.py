"""A model reads the whole text against all the evidence, to find what contradicts a sentence or its source."""

import re
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from editor_agent.article import Passage, Sentence
from editor_agent.draft import plain
from editor_agent.errors import BadReply
from editor_agent.factcheck.evidence import Evidence, words_of
from editor_agent.factcheck.questions import Question, Shown, line_at
from editor_agent.factcheck.quotations import find_words
from editor_agent.factcheck.text import Objection, Text, claim_of
from editor_agent.language import one_line
from editor_agent.language.wording import closest_words
from editor_agent.messages import say
from editor_agent.sources.passages import opening

if TYPE_CHECKING:
    from editor_agent.models.chat import Model

_BY_A_PASSAGE = re.compile(r"(?im)^\W*(\d+)\W+(CORRECTED|OUTDATED|DISPUTED)\W+(?:(\d+)\W+)?(\d+)\]?[ |:]+(.+)")
_BY_A_SENTENCE = re.compile(r"(?im)^\W*(\d+)\W+CONTRADICTS\W+(\d+)")
_QUOTED_BYTES = 400


def ask_for_objections(
    model: "Model", text: Text, evidence: Evidence, places: list[int]
) -> "list[Future[dict[int, Objection]]]":
    if evidence.own_words or evidence.unrelated or len(evidence.passages) < (1 if evidence.is_newer else 2):
        return []
    lines = {place: replace(line_at(text, place, evidence), reply_tokens=20) for place in places}
    are_mends = all(text.sentences[place].repaired for place in places)  # their originals were read against it all
    question = Question(model, "contrary", text, evidence, lines, of_the_whole=True, closest_will_do=are_mends)
    return question.ask([places], partial(_read, text, evidence))


def _read(text: Text, evidence: Evidence, shown: Shown, reply: str) -> dict[int, Objection]:
    by_passages, by_sentences = _BY_A_PASSAGE.findall(reply), _BY_A_SENTENCE.findall(reply)
    if not by_passages and not by_sentences and not re.search(r"\bNONE\b", reply):
        raise BadReply(say("contrary-reply-malformed"))
    asked = {line.number - 1 for line in shown.asked}
    by_number = {evidence.numbers[passage.id]: passage for passage in shown.passages}
    objections: dict[int, Objection] = {}
    for number, kind, own, other, words in by_passages:
        candidates = [by_number[int(other)], *shown.passages] if int(other) in by_number else shown.passages
        found = find_words(words, list(map(words_of, candidates)))
        if int(number) - 1 in asked and found is not None:
            sentence = text.sentences[int(number) - 1]
            cited = [each for each in evidence.cited(sentence.cites) if each != candidates[found]]
            rests_on = next((each for each in cited if each == by_number.get(int(own or 0))), next(iter(cited), None))
            if objection := _objection(sentence, kind.upper(), rests_on, candidates[found], words, evidence):
                objections.setdefault(int(number) - 1, objection)
    in_view = {line.number - 1 for line in shown.lines}
    for pair in ({int(first) - 1, int(second) - 1} for first, second in by_sentences):
        if len(pair) == 2 and pair <= in_view and pair & asked and not pair & objections.keys():
            objections |= _between(text, pair, asked, evidence)
    return objections


def _objection(
    sentence: Sentence, kind: str, rests_on: Passage | None, other: Passage, words: str, evidence: Evidence
) -> Objection | None:
    """The web never overrules the user's own sources, and an older page outdates nothing."""
    words = one_line(words).strip('“”"')
    prevails = kind != "DISPUTED"
    if rests_on:
        is_from_user = evidence.is_from_user(rests_on.source), evidence.is_from_user(other.source)
        if is_from_user == (True, False):
            return None
        known = min(len(rests_on.source.date), len(other.source.date))
        is_older = other.source.date[:known] < rests_on.source.date[:known]
        prevails = is_from_user == (False, True) or (prevails and not is_older)
    if prevails or not rests_on:
        reason = say("corrected-elsewhere", source=other.source.place, words=words)
        return Objection(reason, other.id, prevails, words=words)
    own_words = opening(one_line(closest_words(claim_of(sentence), rests_on.text)), _QUOTED_BYTES)
    reason = say(
        "sources-disagree", source=rests_on.source.place, words=own_words, other=other.source.place, others=words
    )
    return Objection(reason, other.id)


def _between(text: Text, pair: set[int], asked: set[int], evidence: Evidence) -> dict[int, Objection]:
    """Of two sentences that contradict each other, object to the one from the web, or else to the later one."""

    def is_from_user(place: int) -> bool:
        cited = evidence.cited(text.sentences[place].cites)
        return bool(cited) and all(evidence.is_from_user(passage.source) for passage in cited)

    place = max(pair & asked, key=lambda each: (not is_from_user(each), each))
    [other] = pair - {place}
    reason = say("contradicts-a-sentence", sentence=plain(text.sentences[other].text))
    return {place: Objection(reason, prevails=is_from_user(other) and not is_from_user(place), rival=other)}
