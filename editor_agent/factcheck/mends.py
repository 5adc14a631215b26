"""Mending or removing what has failed, with the whole text in view, so that no sentence leans on a removed one."""

import re
from concurrent.futures import wait
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from editor_agent.article import Change, Sentence
from editor_agent.draft import ids_by_mark, parse_like
from editor_agent.errors import BadReply
from editor_agent.factcheck.cleanup import hanging_on
from editor_agent.factcheck.evidence import Evidence
from editor_agent.factcheck.questions import Line, Question, Shown, gathered, line_at
from editor_agent.factcheck.text import Text
from editor_agent.language import in_script, join_sentences, length
from editor_agent.messages import say

if TYPE_CHECKING:
    from editor_agent.models.chat import Model

Mends = dict[int, list[Sentence]]  # by place; an empty list removes the sentence

RECITED = say("cites-changed")
LEANED = say("leaned-on-a-change")
_LINE = re.compile(r"(?m)^\W*(\d+)\W*?=> *(.*)")


def ask_for_mends(model: "Model", text: Text, evidence: Evidence, last: bool) -> Mends:
    """Mends for each failed sentence and for any that leans on one. With `last`, the failed ones are removed."""
    lines = {place: _line(text, place, evidence, last) for place in text.failures}
    question = Question(model, "mend", text, evidence, lines, of_the_whole=True)
    calls = question.ask([text.failures], partial(_read, text, evidence))
    wait(calls)
    return gathered(calls) | {place: [] for place in text.failures if last}


def _line(text: Text, place: int, evidence: Evidence, last: bool) -> Line:
    sentence = text.sentences[place]
    objection = text.objections.get(sentence.text)
    label = "GOES" if last else "DISPUTED" if objection and not objection.prevails else "FAULT"
    needs = evidence.cited([objection.cite] if objection and objection.cite else []) + evidence.around(sentence.cites)
    line = replace(line_at(text, place, evidence), notes=[f"{label}: {sentence.reason}"], needs=needs)
    return replace(line, reply_tokens=200 + 4 * length(sentence.text))


def _read(text: Text, evidence: Evidence, shown: Shown, reply: str) -> Mends:
    offered = {int(number): words for number, words in _LINE.findall(reply)}
    if missing := [line.number for line in shown.asked if line.number not in offered]:
        raise BadReply(say("mends-reply-incomplete", number=missing[0]))
    mends = {}
    for line in shown.lines:
        place, words = line.number - 1, offered.get(line.number, "")
        sentence = text.sentences[place]
        new = read_mend(sentence, words, evidence)
        leans = text.may_change(place) and sentence.verdict != "unsupported" and bool(new or _is_dropped(words))
        if line.is_asked and sentence.text in text.objections:  # other passages may not settle it
            new = [each.unchecked() for each in new]
        if line.is_asked or leans:
            mends[place] = new
    return mends


def _is_dropped(words: str) -> bool:
    return words.strip("`*.。 ").upper() == "DROP"


def read_mend(sentence: Sentence, words: str, evidence: Evidence) -> list[Sentence]:
    """The sentences of a model's mend. There are none if it says DROP, changes nothing, or does not fit the place."""
    if not words or _is_dropped(words):
        return []
    ids = ids_by_mark(enumerate(evidence.passages, 1))
    new = parse_like(in_script(words.removeprefix("> "), evidence.language), sentence, ids, evidence.language)
    if new and sentence.kind == "heading" and length(new[0].text) > 2 * length(sentence.text) + 5:
        return []
    most = 2 if sentence.kind == "prose" else 1
    new = [replace(each, cites=each.cites or sentence.cites, repaired=True) for each in new[:most]]
    if [each.text for each in new] != [sentence.text]:
        return new
    is_recited = set(new[0].cites) != set(sentence.cites)
    return [replace(new[0], reason=RECITED, repaired=sentence.repaired)] if is_recited else []


def mended(text: Text, mends: Mends) -> Text:
    """The text with those mends made and noted. A removed sentence takes its dependants, such as sub-items, with it."""
    reasons = {place: text.sentences[place].reason if place in text.failures else LEANED for place in mends}
    mends, first = dict(mends), 0
    for section in text.sections:
        gone = {place - first for place, new in mends.items() if not new and 0 <= place - first < len(section)}
        for place, reason in hanging_on(section, gone).items():
            if text.may_change(first + place):
                mends[first + place], reasons[first + place] = [], reason
        first += len(section)
    changes = {section: list(noted) for section, noted in text.changes.items()}
    for place in sorted(mends):
        sentence = text.sentences[place]
        if [new.text for new in mends[place]] == [sentence.text]:  # only its citation was put right
            continue
        objection = text.objections.get(sentence.text)
        after = join_sentences([new.text for new in mends[place]])
        change = Change(sentence.text, after, reasons[place], sentence.kind, bool(objection and not objection.prevails))
        _note(change, sentence.repaired, changes.setdefault(text.section_at[place], []))
    return replace(text.rewritten(mends), changes=changes, offers={}, objections={})


def _note(change: Change, is_of_a_mend: bool, changes: list[Change]) -> None:
    """A change to a mend is part of the change that made the mend."""
    for place, earlier in reversed(list(enumerate(changes))):
        if is_of_a_mend and change.before in earlier.after:
            earlier = replace(earlier, reason=change.reason, disputed=True) if change.disputed else earlier
            changes[place] = replace(earlier, after=earlier.after.replace(change.before, change.after, 1).strip())
            return
    changes.append(change)
