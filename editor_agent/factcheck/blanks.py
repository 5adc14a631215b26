"""A figure that code does not find is blanked, and a model that never sees it fills the blank from the evidence.

The model quotes the words that give the figure or its operands. Code confirms that the words are there, does the
arithmetic, and compares. However careless the model is, it cannot agree with a figure that it was not shown.
"""

import re
from concurrent.futures import Future
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import partial
from typing import TYPE_CHECKING

from editor_agent.article import Operand, Working
from editor_agent.draft import plain
from editor_agent.errors import BadReply
from editor_agent.factcheck.evidence import Evidence, words_of
from editor_agent.factcheck.figures import Figure, figures_in
from editor_agent.factcheck.questions import Line, Question, Shown, line_at
from editor_agent.factcheck.quotations import find_words
from editor_agent.factcheck.rules import unfound_figures
from editor_agent.factcheck.text import Text, claim_of
from editor_agent.factcheck.workings import Quotable, agrees, worked_out
from editor_agent.messages import say

if TYPE_CHECKING:
    from editor_agent.models.chat import Model

SENTENCES_A_CALL = 8
WAYS = 3  # how many of the model's answers are tried for one blank
_ANSWER = re.compile(r"(?m)^\W*(\d+)([a-z])(?:/\d*([a-z]))?\W*?\| *(\w+)[ :]*([^|\n]*)\|?(.*)")
_OTHER_BLANK = re.compile(r"⟦\d*([a-z])[^⟧]*⟧")
_LABELS = "abcdefghijklmnopqrstuvwxyz"


@dataclass(frozen=True)
class Filled:
    workings: list[Working]
    missing: list[Figure]
    otherwise: str = ""  # a sum that came to something else


@dataclass(frozen=True)
class _Blanked:
    figures: list[Figure]
    words: str
    cites: list[str]  # the passages that the model may quote: the sentence's own, and those beside them


@dataclass(frozen=True)
class _Answer:
    number: str  # of its sentence
    blank: str
    whole: str  # the blank that this one is a share of, as in "four in ten"
    relation: str
    hedge: str  # the sentence's words for that relation
    formula: str


def ask_for_blanks(model: "Model", text: Text, evidence: Evidence) -> "list[Future[dict[int, Filled]]]":
    blanked = {}
    for place in text.unchecked:
        sentence = text.sentences[place]
        unfound = [] if sentence.workings else unfound_figures(sentence, evidence)
        if figures := [each for each in unfound if not _counts_a_list(each, text, place)]:
            sources = {passage.source for passage in evidence.cited(sentence.cites)}
            beside = [passage.id for passage in evidence.around(sentence.cites) if passage.source in sources]
            blanked[place] = _Blanked(figures, _blank(claim_of(sentence), figures, place), sentence.cites + beside)
    lines = {place: _line(text, place, each, evidence) for place, each in blanked.items()}
    places = list(blanked)
    groups = [places[i : i + SENTENCES_A_CALL] for i in range(0, len(places), SENTENCES_A_CALL)]
    return Question(model, "figures", text, evidence, lines).ask(groups, partial(_read, text, evidence, blanked))


def _counts_a_list(figure: Figure, text: Text, place: int) -> bool:
    """As in "three questions remain:", where the text's own list is the evidence."""
    return not figure.is_in_digits and not figure.kind and figure.values == {text.items_after(place) or None}


def _blank(claim: str, figures: list[Figure], place: int) -> str:
    for index, figure in sorted(enumerate(figures), key=lambda pair: -pair[1].start):
        hint = ", a month" if figure.kind == "month" else "" if figure.is_in_digits else ", in words"
        claim = f"{claim[: figure.start]}⟦{place + 1}{_LABELS[index % 26]}{hint}⟧{claim[figure.end :]}"
    return claim


def _line(text: Text, place: int, blanked: _Blanked, evidence: Evidence) -> Line:
    line = line_at(text, place, evidence, blanked.words)
    return replace(line, needs=evidence.cited(blanked.cites), reply_tokens=200 * len(blanked.figures))


def _read(text: Text, evidence: Evidence, blanked: dict[int, _Blanked], shown: Shown, reply: str) -> dict[int, Filled]:
    answers = [_Answer(*found) for found in _ANSWER.findall(reply)]
    filled = {}
    for line in shown.asked:
        place = line.number - 1
        if not (own := [answer for answer in answers if int(answer.number) == line.number]):
            raise BadReply(say("blanks-reply-incomplete", number=line.number))
        quotable = {words_of(each): Operand("", "", each.id) for each in evidence.cited(blanked[place].cites)}
        for earlier in (each for each in shown.lines if each.number < line.number and not evidence.unrelated):
            if (sentence := text.sentences[earlier.number - 1]).verdict != "unsupported":
                quotable.setdefault(earlier.text, Operand("", "", sentence=plain(sentence.text)))
        quotable[f"Today: {evidence.today}\n{evidence.example}"] = Operand("", "")
        filled[place] = _filled(blanked[place], own, quotable, evidence.language)
    return filled


def _filled(blanked: _Blanked, answers: list[_Answer], quotable: Quotable, language: str) -> Filled:
    by_blank = dict(zip(_LABELS, blanked.figures, strict=False))
    workings, passed, otherwise = [], set(), ""
    for blank, figure in by_blank.items():
        for answer in [each for each in answers if each.blank == blank][:WAYS]:
            if _is_wording(figure, answer):
                passed.add(figure)
                break
            try:
                working, figures = _working(answer, by_blank, quotable, language)
            except (ValueError, LookupError, ArithmeticError):
                continue
            relation = "exactly" if find_words(answer.hedge, [blanked.words]) is None else answer.relation.lower()
            whole = max(by_blank[answer.whole].values) if answer.whole else 1
            if agrees(figure, relation, abs(Decimal(working.result)) * whole):
                workings.append(working)
                passed.update(figures)
                break
            otherwise = otherwise or (working.formula and f"{working.formula} = {working.result}")
    return Filled(workings, [figure for figure in blanked.figures if figure not in passed], otherwise)


def _is_wording(figure: Figure, answer: _Answer) -> bool:
    """Whether the figure is part of a name or idiom. Unless the figure is loose, the model must also give its value."""
    knows_it = any(each.values & figure.values for each in figures_in(answer.hedge + answer.formula))
    return answer.relation.lower() == "wording" and (figure.is_loose or knows_it)


def _working(
    answer: _Answer, by_blank: dict[str, Figure], quotable: Quotable, language: str
) -> tuple[Working, list[Figure]]:
    """The working, and the figures that it explains: the blank's, and any that the writer supposes ("ten tickets")."""
    own = [by_blank[each] for each in (answer.blank, answer.whole) if each]
    supposed = [by_blank[each] for each in _OTHER_BLANK.findall(answer.formula)]
    if set(own) & set(supposed):
        raise ValueError("a figure cannot be worked out from itself")
    formula = _OTHER_BLANK.sub(lambda other: f"{max(by_blank[other[1]].values):f}", answer.formula.strip(" `"))
    name = "/".join(figure.shown for figure in own)
    return worked_out(name, formula, quotable, language, [max(each.values) for each in supposed]), own + supposed
