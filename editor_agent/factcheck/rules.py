"""What can be decided with no model."""

import re
from collections.abc import Sequence
from dataclasses import replace

from editor_agent.article import BRIEF, Passage, Sentence
from editor_agent.draft import plain
from editor_agent.factcheck.evidence import Evidence
from editor_agent.factcheck.figures import Figure, unfound
from editor_agent.factcheck.quotations import is_copied, missing_quotations
from editor_agent.factcheck.text import Text, claim_of, without_addresses
from editor_agent.language import Language, in_other_language, is_written_in, profile
from editor_agent.language.wording import best_passages, closest_words, names, overlap, term_set
from editor_agent.messages import say

# The share of a claim's terms that its evidence must have: the one constant fitted on labelled claims.
ENOUGH_OVERLAP = 0.6

_DOMAIN = re.compile(r"[a-z\d-]+\.(?:com|org|net|io|gov|edu|cn|ai|dev|co|ly)\b", re.ASCII)


def apply_rules(text: Text, evidence: Evidence) -> Text:
    """Each unchecked sentence gets its source's closest words, and fails or stays unchecked."""
    for place in text.unchecked:
        sentence = text.sentences[place]
        if fault := _forbidden(text, place, evidence) or _misquoted(text, place, evidence):
            sentence = replace(sentence, verdict="unsupported", reason=fault)
        text = text.with_sentences({place: [with_evidence(sentence, evidence)]})
    return text


def with_evidence(sentence: Sentence, evidence: Evidence, named: Sequence[str] = ()) -> Sentence:
    """Note the words of each cited passage that bear on the sentence. `named` are the passages that a judge chose."""
    operands = [operand for working in sentence.workings for operand in working.operands]
    claim, cited = claim_of(sentence), evidence.cited(sentence.cites)
    bearing = named or _bearing(claim, cited)
    quoted = []
    for passage in cited:
        words = [operand.words for operand in operands if operand.cite == passage.id]
        quoted.append(_closest(" ".join([claim, *words]), passage) if words or passage.id in bearing else "")
    return replace(sentence, evidence=quoted)


def _closest(claim: str, passage: Passage) -> str:
    """A row of a result means nothing without its query and its header."""
    return passage.text if passage.rows else closest_words(claim, passage.words)


def _bearing(claim: str, cited: list[Passage]) -> list[str]:
    """The ids of the few passages that have the claim's words, and of any from other sources that have them too.
    If word overlap cannot tell, every cited passage counts."""
    best = [cited[place] for place in best_passages(claim, [each.text for each in cited], 4)] if cited[1:] else cited
    if overlap(claim, [each.text for each in best]) < ENOUGH_OVERLAP:
        return [each.id for each in cited]
    others = [each for each in cited if each.source not in {passage.source for passage in best}]
    return [each.id for each in best] + [each.id for each in others if overlap(claim, [each.text]) >= ENOUGH_OVERLAP]


def unfound_figures(sentence: Sentence, evidence: Evidence) -> list[Figure]:
    return unfound(claim_of(sentence), [*evidence.texts(sentence.cites), evidence.example], evidence.language)


def without_judge(sentence: Sentence, evidence: Evidence) -> Sentence:
    """An unfound figure fails. Word overlap decides between supported and flagged."""
    texts = evidence.texts(sentence.cites)
    if reason := not_given([each for each in unfound_figures(sentence, evidence) if not each.is_loose], texts):
        return replace(sentence, verdict="unsupported", reason=reason)
    reason = _doubt(plain(sentence.text, code=False), texts)
    return replace(sentence, verdict="flagged" if reason else "supported", reason=reason)


def not_given(figures: Sequence[Figure], evidence: Sequence[str]) -> str:
    """The reason for failing a claim; empty if no figure is missing."""
    missing = ", ".join(dict.fromkeys(figure.shown for figure in figures))
    if not missing:
        return ""
    return say("figures-not-given", figures=missing) if evidence else say("figures-without-source", figures=missing)


def _not_quoted(claim: str, evidence: Sequence[str], language: Language) -> str:
    """The reason for failing a claim whose quotation is not found. A translated quotation is left to the judge."""
    for quotation in missing_quotations(claim, evidence):
        prose = [max(text.splitlines(), key=len) for text in evidence if text.strip()]
        if not any(in_other_language(quotation, each) or not is_written_in(each, language) for each in prose):
            return say("quotation-not-found", words=quotation)
    return ""


def _doubt(claim: str, evidence: list[str]) -> str:
    """Why word overlap doubts the claim. A doubt flags a sentence, and never removes one."""
    share = overlap(claim, evidence)
    if share < ENOUGH_OVERLAP:
        return say("low-overlap", share=f"{share:.0%}") if evidence else say("without-source")
    if len(names(claim).difference(*map(term_set, evidence))) > 1:  # one may be a first name left out
        return say("names-not-found")
    return ""


def _misquoted(text: Text, place: int, evidence: Evidence) -> str:
    """The reason for failing a sentence's quotation, if neither its evidence nor an earlier sentence has the words."""
    sentence = text.sentences[place]
    claim = claim_of(sentence)
    reason = _not_quoted(claim, [*evidence.texts(sentence.cites), evidence.example], evidence.language)
    if reason and not evidence.unrelated:
        earlier = [claim_of(each) for each in text.sentences[:place] if each.verdict != "unsupported"]
        return reason if missing_quotations(claim, earlier) else ""
    return reason


def _forbidden(text: Text, place: int, evidence: Evidence) -> str:
    """What a model may not write, true or not. A person may."""
    sentence = text.sentences[place]
    if evidence.as_cited or sentence.own:
        return ""
    words = plain(sentence.text, code=False)
    unknown_site = any(name not in str(evidence.passages).lower() for name in _DOMAIN.findall(words))
    if words != without_addresses(sentence.text) or unknown_site:
        return say("address-in-text")
    if not is_written_in(sentence.text, evidence.language):
        return say("in-other-language", language=profile(evidence.language).name)
    others = [] if evidence.own_words else [each.text for each in evidence.passages if each.source != BRIEF]
    follows_on = place > 0 and sentence.kind == "prose" and text.block_at(place - 1) == text.block_at(place)
    before = text.sentences[place - 1]
    if is_copied(
        claim_of(sentence), claim_of(before) if follows_on and before.verdict != "unsupported" else "", others
    ):
        return say("copied")
    return ""
