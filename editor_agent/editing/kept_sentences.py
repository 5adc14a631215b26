"""What a revision must leave alone: the sentences that it repeats, and a person's own unless asked about them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from editor_agent.article import Sentence
from editor_agent.draft import plain
from editor_agent.language import split_sentences
from editor_agent.language.wording import overlap, term_set

_HANDS_OFF = re.compile(
    r"(?i)\b(?:keep|leave|except|preserve|untouched|unchanged|do not|don['’]t)\b|保留|保持|不要|别[动改删]"
)
_SAME_SENTENCE = 0.5  # of its terms, by which a sentence is known when it is reworded or spoken of


def is_a_person_s(sentence: Sentence) -> bool:
    """The check leaves none of a model's sentences failed or unchecked."""
    return sentence.own or (
        sentence.verdict in ("unchecked", "unsupported") and sentence.kind != "code" and not sentence.lapsed
    )


def spared(old: list[Sentence], draft: list[Sentence], instruction: str, links: Sequence[str]) -> list[Sentence]:
    """The draft, with what it must leave alone put back. `links` has the words of the person's links."""
    before, after = ([plain(sentence.text) for sentence in sentences] for sentences in (old, draft))
    result: list[Sentence] = []
    for step, a, b, c, d in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if step == "equal":
            pairs = zip(old[a:b], draft[c:d], strict=True)
            result += [replace(sentence, block=same.block, own=is_a_person_s(sentence)) for sentence, same in pairs]
            continue
        new, lost = draft[c:d], []
        for place in range(a, b):
            sentence = old[place]
            successor = _successor(sentence, new)
            if not _must_stay(sentence, successor, instruction, links):
                if successor and is_a_person_s(sentence):  # it is still theirs, with the change that they asked for
                    new[new.index(successor)] = replace(successor, own=True)
            elif successor:
                new[new.index(successor)] = replace(sentence, block=successor.block, own=is_a_person_s(sentence))
            else:
                lost.append(place)
        for place in lost:
            follows_on = result and place > 0 and old[place - 1].block == old[place].block
            block = result[-1].block if follows_on else -1 - old[place].block
            result.append(replace(old[place], block=block, own=is_a_person_s(old[place])))
        result += new
    return result


def _successor(sentence: Sentence, new: list[Sentence]) -> Sentence | None:
    shares = {
        place: overlap(plain(sentence.text), [plain(each.text)]) for place, each in enumerate(new) if not each.own
    }
    best = max(shares, key=shares.__getitem__, default=None)
    return new[best] if best is not None and shares[best] >= _SAME_SENTENCE else None


def _must_stay(sentence: Sentence, successor: Sentence | None, instruction: str, links: Sequence[str]) -> bool:
    before, after = plain(sentence.text), plain(successor.text) if successor else ""
    loses_a_link = any(words in before and words not in after for words in links)
    if not is_a_person_s(sentence) and not loses_a_link:
        return False
    changed = term_set(before) ^ term_set(after)
    names_the_change = bool(after) and bool(changed) and changed <= term_set(instruction)
    names_the_sentence = bool(term_set(before)) and overlap(before, [instruction]) >= _SAME_SENTENCE
    is_to_be_kept = any(_HANDS_OFF.search(clause) for clause in _clauses_about(before, instruction))
    return not (names_the_change or (names_the_sentence and not is_to_be_kept))


def _clauses_about(sentence: str, instruction: str) -> list[str]:
    """Without the sentence's own words."""
    about = [clause for clause in split_sentences(instruction) if overlap(sentence, [clause]) >= _SAME_SENTENCE]
    return [clause.replace(sentence.rstrip(".。"), "") for clause in about]
