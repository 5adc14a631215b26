"""What a sentence's words show: how much of it the evidence shares, and whether it repeats or leans on another."""

import re
from functools import lru_cache
from itertools import pairwise

from editor_agent.language import Language, in_other_language, profile, split_sentences, terms

NEGATION = re.compile(
    r"(?i)\b(?:not|no|never|cannot|nicht|kein\w*|nie|nunca|pas|non)\b|n['’ ]t\b|[不没沒未无無]|ない|ません"
)
_SAME_LANGUAGE = 0.75  # of a claim's terms; names and figures alone do not come to so many


@lru_cache(maxsize=2048)
def term_set(text: str) -> frozenset[str]:
    return frozenset(terms(text))


def overlap(claim: str, evidence: list[str]) -> float:
    """The share of the claim's terms that the evidence has."""
    wanted = term_set(claim)
    return len(wanted & frozenset().union(*map(term_set, evidence))) / len(wanted) if wanted else 1.0


def names(claim: str) -> set[str]:
    """Capitalised words, apart from the sentence's first."""
    return set(terms(" ".join(re.findall(r"(?<=[\w,] )[A-Z][A-Za-z]+", claim))))


def best_passages(claim: str, texts: list[str], most: int) -> list[int]:
    """The positions of the few texts that together hold most of the claim's terms, the best first."""
    wanted = set(term_set(claim))
    chosen: list[int] = []
    while texts and len(chosen) < most:
        best = max(range(len(texts)), key=lambda i: len(wanted & term_set(texts[i])))
        gain = wanted & term_set(texts[best])
        if not gain or (chosen and len(gain) < 2 and not any(term[0].isdigit() for term in gain)):
            break
        chosen.append(best)
        wanted -= gain
    return chosen


def closest_words(claim: str, passage: str) -> str:
    """The passage's sentences that are nearest to the claim; all of it where words cannot tell, across languages."""
    sentences = _sentences_of(passage)
    chosen = sorted(best_passages(claim, sentences, 3))
    shares_its_words = overlap(claim, [sentences[i] for i in chosen]) >= _SAME_LANGUAGE
    if not chosen or (not shares_its_words and in_other_language(claim, passage)):
        return passage
    gaps = ["", *(" " if b == a + 1 else " … " for a, b in pairwise(chosen))]
    return "".join(gap + sentences[i].strip() for gap, i in zip(gaps, chosen, strict=True))


@lru_cache(maxsize=256)
def _sentences_of(passage: str) -> list[str]:
    return [sentence for line in passage.splitlines() for sentence in split_sentences(line)]


def repeats(sentence: str, earlier: str) -> bool:
    """Whether a sentence adds nothing to an earlier one: hardly a word, and no name, number or negation. Its words
    must also come in the same order, for "from 4 to 3" is no repeat of "from 3 to 4"."""
    own, other = term_set(sentence), term_set(earlier)
    new = own - other
    if len(own) < 5 or len(new) > len(own) // 10 or any(term[0].isdigit() for term in new):
        return False
    if len(NEGATION.findall(sentence)) != len(NEGATION.findall(earlier)):
        return False
    if new & set(terms(" ".join(re.findall(r"\b[A-Z]\w+", sentence)))):
        return False
    remaining = iter(terms(earlier))
    return all(term in remaining for term in terms(sentence) if term not in new)


def leans_on_previous(sentence: str, language: Language) -> bool:
    """Whether the sentence points back ("However", "This"), or opens with a pronoun, perhaps after a phrase
    ("In protest, he")."""
    pointer = profile(language).pointers.search(sentence)
    if not pointer:
        return False
    before = sentence[: pointer.start()]
    is_opening_phrase = before.rstrip().endswith((",", "，", "、")) or len(before.split()) < 3
    return is_opening_phrase and len(before) < (12 if profile(language).counts_characters else 60)
