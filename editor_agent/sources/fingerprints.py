"""Telling what has changed in a source since it was last read, however it is laid out now.

A fingerprint is a hash of all the source's words, and then a hash of each sentence. So an article can notice a
correction anywhere on a page without keeping the page."""

import re
from collections import Counter
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from zlib import crc32

from editor_agent.article import Passage
from editor_agent.assignment import digest
from editor_agent.language import fold, split_sentences

_SIGN = re.compile(r"(?<!\w)[-−–(](?=[$€£¥]?\d)|\d+(?:[.,]\d+)*|[^\W\d_]+|[%$€£¥<>≤≥▲▼↑↓^]")
_FURNITURE = 3  # a sentence that comes so often, outside a table, is an advert or the like


@dataclass(frozen=True)
class Version:
    """A source's passages, as they were read at one time."""

    passages: list[Passage]

    @cached_property
    def fingerprint(self) -> str:
        return " ".join([digest(self._story), *(_hash(sentence) for _, sentence in self._told)])

    def reads_as(self, fingerprint: str) -> bool:
        return fingerprint.partition(" ")[0] == digest(self._story)

    def has_words(self, passage: Passage, quotation: str) -> bool:
        """Whether the passage's quoted sentences still stand anywhere in the source."""
        quoted = "".join(_sentences(quotation))
        return all(each in self._everything for each in _sentences(passage.text) if each in quoted)

    def has_passage(self, passage: Passage) -> bool:
        """Whether the whole passage still stands in the source, with nothing put in between."""
        is_a_table = _has_a_table(passage)
        told = [each for each in _sentences(passage.text) if is_a_table or each not in self._furniture]
        return "".join(told) in self._story

    def news_since(self, fingerprint: str) -> list[Passage]:
        """The passages with a sentence that is new, or that has moved."""
        now = [_hash(sentence) for _, sentence in self._told]
        steps = SequenceMatcher(None, fingerprint.split()[1:], now, autojunk=False).get_opcodes()
        new = [place for step, _, _, start, end in steps if step != "equal" for place in range(start, end)]
        return list(dict.fromkeys(self._told[place][0] for place in new))

    @cached_property
    def _all(self) -> list[tuple[Passage, str]]:
        return [(passage, sentence) for passage in self.passages for sentence in _sentences(passage.text)]

    @cached_property
    def _furniture(self) -> set[str]:
        counts = Counter(sentence for passage, sentence in self._all if not _has_a_table(passage))
        return {sentence for sentence, count in counts.items() if count >= _FURNITURE}

    @cached_property
    def _told(self) -> list[tuple[Passage, str]]:
        return [(each, words) for each, words in self._all if words not in self._furniture or _has_a_table(each)]

    @cached_property
    def _story(self) -> str:
        return "".join(sentence for _, sentence in self._told)

    @cached_property
    def _everything(self) -> str:
        return "".join(sentence for _, sentence in self._all)


def fingerprints_of(versions: dict[str, list[Passage]]) -> dict[str, str]:
    return {key: Version(passages).fingerprint for key, passages in versions.items()}


def _sentences(text: str) -> list[str]:
    """The text's sentences, each reduced to its letters, figures and signs."""
    lines = (re.sub(r"^\s*(?:- |\d+\. )", "", line) for line in text.splitlines())
    signs = (_SIGN.findall(fold(sentence).casefold()) for line in lines for sentence in split_sentences(line))
    return ["".join(f"[{sign}]" if sign[0].isdigit() else sign for sign in each) for each in signs if each]


def _has_a_table(passage: Passage) -> bool:
    return "| --- |" in passage.text


def _hash(sentence: str) -> str:
    return f"{crc32(sentence.encode()):x}"
