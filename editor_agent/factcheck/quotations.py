"""What a sentence quotes or copies."""

import re
from collections.abc import Sequence
from functools import lru_cache

from editor_agent.language import UNSPACED, fold, length
from editor_agent.language.text import UNSPACED_CHARACTER

COPY_LIMIT = 50  # Han characters, or half as many words

_QUOTATION = re.compile(
    r'„([^“”]*)[“”]|“([^”]*)”|(?<![\w"])"([^"]*)"|「([^」]*)」|『([^』]*)』|«([^»]*)»|»([^«]*)«|(?<!\w)‘((?:[^’]|’(?=\w))*)’'
    r'|(?<=[^\x00-\x7f])"([^"]*)"'
)
_CUT = re.compile(r"(\. ?\. ?\.|…+|\[[^\]]*\])")
_TOKEN = re.compile(rf"[{UNSPACED}]|\d+(?:[.,]\d+)+|[^\W_{UNSPACED}]+")
_PAUSE = re.compile(r"(?:(?<!\d)[.,]|[.,](?!\d)|[;:!?。、—–“”„«»「」『』\"\n])+")
_ASIDE = 4  # clauses that may stand between two parts of one speech, as "she said" does
_SLIGHT = 2  # words; nobody cuts so few to save room, and one of them may be "not"


def has_quotation_marks(claim: str) -> bool:
    return bool(_QUOTATION.search(claim))


def missing_quotations(claim: str, evidence: Sequence[str]) -> list[str]:
    """A word or two in quotation marks is a term and Title Case is a name, not speech. Those are left to the judge."""
    missing = []
    for found in _QUOTATION.finditer(claim):
        quotation = found[found.lastindex or 0].strip()
        is_introduced = re.search(r"[:：] ?$", claim[: found.start()])
        is_term = not is_introduced and length(quotation) < (7 if UNSPACED_CHARACTER.search(quotation) else 3)
        capitalised = quotation[:1].isupper() and all(word[0].isupper() for word in re.findall(r"\b\w{4,}", quotation))
        is_title = capitalised and quotation[-1] not in ".,!?"
        if not is_term and not is_title and not _is_quoted(quotation, evidence):
            missing.append(quotation)
    return missing


def _is_quoted(quotation: str, evidence: Sequence[str]) -> bool:
    """Whether the evidence has the quotation's words in order. Only whole clauses may be cut without a mark."""
    source = " | ".join(map(_in_clauses, evidence)).split()
    pauses = [place for place, word in enumerate(source) if word == "|"]
    places = set(range(len(source) + 1))  # where its next word may stand
    for index, piece in enumerate(_CUT.split(quotation)):
        if index % 2 and places:
            is_replaced = re.search(r"\w", piece)
            places |= set(range(min(places) + (0 if is_replaced else _SLIGHT + 1), len(source)))
        for word in [] if index % 2 else bare_words(piece).split():
            places = {place + 1 for place in places if source[place : place + 1] == [word]}
            for first in [pauses.index(place) for place in places if source[place : place + 1] == ["|"]]:
                places |= {pause + 1 for pause in pauses[first : first + 1 + _ASIDE]}
    return bool(places)


@lru_cache(maxsize=256)
def _in_clauses(text: str) -> str:
    return "|".join(filter(str.strip, map(bare_words, _PAUSE.split(fold(text)))))


def find_words(words: str, texts: Sequence[str]) -> int | None:
    """The index of the first text that has the words which a model quoted. The model may join pieces, such as a cell
    and its heading, with an ellipsis. If the pieces are in several texts, the text with most of them is chosen."""
    pieces = [piece for piece in map(bare_words, re.split(r"…+|\.\.\.", words)) if piece.strip()]
    having = [{piece for piece in pieces if piece in bare_words(text)} for text in texts]
    if not pieces or set(pieces) != set().union(*having):
        return None
    return having.index(max(having, key=len))


def is_copied(claim: str, before: str, passages: Sequence[str]) -> bool:
    """Whether the claim copies too long a run of a passage's words unquoted. The run may begin in `before`."""
    earlier, own = (bare_words(_QUOTATION.sub(" quoted ", text)).split() for text in (before, claim))
    words = earlier + own
    haystack = _all_words(tuple(passages))
    # A shorter run is within the limit. The run must reach four words into the claim, as fewer may match by chance.
    end = max(COPY_LIMIT // 2, len(earlier) + 4)
    while end <= len(words):
        run = _too_long_a_run(words[:end])
        second_half = run[len(run) // 2 :]
        if run and f" {' '.join(second_half)} " not in haystack:
            end += len(run) // 4  # the next few runs hold that half too
        elif run and f" {' '.join(run)} " in haystack:
            return True
        end += 1
    return False


def _too_long_a_run(words: list[str]) -> list[str]:
    """The shortest run at the end of `words` that is over the limit for copying, or an empty list."""
    weight = 0
    for count, word in enumerate(reversed(words), 1):
        weight += 1 if not word.isascii() and UNSPACED_CHARACTER.match(word) else 2
        if weight > COPY_LIMIT:
            return words[-count:]
    return []


@lru_cache(maxsize=8)
def _all_words(passages: tuple[str, ...]) -> str:
    return "|".join(map(bare_words, passages))


@lru_cache(maxsize=1024)
def bare_words(text: str) -> str:
    """Words alone, with a space on either side of each, so that punctuation, case and script do not count."""
    return f" {' '.join(_TOKEN.findall(fold(text).lower()))} "
