"""One claim against its evidence, with no model."""

from collections.abc import Sequence
from dataclasses import dataclass

from editor_agent.checks.questions import Question, is_rounded_from, questions
from editor_agent.checks.wording import names, overlap, term_set
from editor_agent.language import in_other_language

# The share of a claim's terms that its evidence must have: the one constant fitted on labelled claims.
ENOUGH_OVERLAP = 0.6


@dataclass(frozen=True)
class Check:
    """Whether a claim is supported by its source. That is not to say that it is true."""

    supported: bool
    reason: str


def not_given(unanswered: Sequence[Question], evidence: Sequence[str]) -> str:
    """The reason for failing a claim; empty if no question is left."""
    if not unanswered:
        return ""
    missing = ", ".join(question.words for question in unanswered)
    if unanswered[0].figure is None:
        return f"its source does not have the quotation {unanswered[0].words}"
    return f"its source does not give {missing}" if evidence else f"no source for {missing}"


def open_without_judge(asked: Sequence[Question], evidence: Sequence[str]) -> list[Question]:
    """With nobody to ask, a figure that is rounded and a quotation that is translated get the benefit of the doubt."""

    def is_excused(question: Question) -> bool:
        if question.figure:
            return is_rounded_from(question.figure, evidence)
        return any(in_other_language(question.words, text) for text in evidence)

    return [question for question in asked if not is_excused(question)]


def broken_rule(claim: str, evidence: list[str]) -> str:
    return not_given(open_without_judge(questions(claim, evidence), evidence), evidence)


def doubt(claim: str, evidence: list[str]) -> str:
    """Why word overlap doubts the claim. A doubt flags a sentence, and never removes one."""
    share = overlap(claim, evidence)
    if share < ENOUGH_OVERLAP:
        return f"its source has only {share:.0%} of its words" if evidence else "it has no source"
    if len(names(claim).difference(*map(term_set, evidence))) > 1:  # one may be a first name left out
        return "its source lacks some of its names"
    return ""


def check_without_model(claim: str, evidence: list[str]) -> Check:
    reason = broken_rule(claim, evidence) or doubt(claim, evidence)
    return Check(not reason, reason or "supported by its source, as far as rules and word overlap can tell")
