"""A text on its way through the check. A sentence's place is counted through all its sections, from 0."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

from editor_agent.article import Change, Sentence
from editor_agent.draft import ADDRESS, plain
from editor_agent.factcheck.quotations import has_quotation_marks
from editor_agent.messages import say

AFTER_A_CHANGE = say("after-a-change")

_NO_QUOTATION = re.compile(r"\w+ ?[:：]|[-–—―]")  # "> Tip: …" quotes nobody, and "> — Ann Lee" says who is quoted
_ATTRIBUTION = re.compile(r"\s*(?:[—―]+|\s[-–]+\s)[^—―–]{1,80}$")


@dataclass(frozen=True)
class Objection:
    """A passage or another sentence that contradicts a sentence."""

    reason: str
    cite: str = ""  # the id of that passage; empty if the objection comes from another sentence
    prevails: bool = False  # if it does not, the article must say who says what
    rival: int | None = None  # the place of that other sentence
    words: str = ""  # of a passage that prevails


@dataclass(frozen=True)
class Text:
    sections: list[list[Sentence]]
    only: list[int] | None = None  # the sections to check and mend, where the others are just to be read
    sentences_a_call: int = 15  # once a call of the judge has this many, it ends with the section
    changes: dict[int, list[Change]] = field(default_factory=dict)  # by section
    # The key of both is the text of the sentence that failed.
    offers: dict[str, list[Sentence]] = field(default_factory=dict)  # the judge's mends
    objections: dict[str, Objection] = field(default_factory=dict)

    @cached_property
    def sentences(self) -> list[Sentence]:
        return [sentence for section in self.sections for sentence in section]

    @cached_property
    def section_at(self) -> list[int]:
        return [number for number, section in enumerate(self.sections) for _ in section]

    def block_at(self, place: int) -> tuple[int, int]:
        """The same for the sentences of one paragraph, list or table."""
        return self.section_at[place], self.sentences[place].block

    def items_after(self, place: int) -> int:
        """The number of items in the list that this sentence introduces, or 0."""
        if place + 1 == len(self.sentences) or self.sentences[place].kind != "prose":
            return 0
        following = [each for i, each in enumerate(self.sentences) if self.block_at(i) == self.block_at(place + 1)]
        return sum(each.kind in ("item", "step") for each in following)

    def is_open(self, place: int) -> bool:
        """Whether the check may judge the sentence at this place."""
        return self.sentences[place].kind != "code" and (self.only is None or self.section_at[place] in self.only)

    def may_change(self, place: int) -> bool:
        return self.is_open(place) and not self.sentences[place].own

    @property
    def unchecked(self) -> list[int]:
        return [i for i, sentence in enumerate(self.sentences) if sentence.verdict == "unchecked" and self.is_open(i)]

    @property
    def failures(self) -> list[int]:
        """The places of the sentences that are to be mended."""
        return [i for i, each in enumerate(self.sentences) if each.verdict == "unsupported" and self.may_change(i)]

    def with_sentences(self, new: Mapping[int, list[Sentence]]) -> "Text":
        sections: list[list[Sentence]] = [[] for _ in self.sections]
        for place, sentence in enumerate(self.sentences):
            sections[self.section_at[place]] += new.get(place, [sentence])
        return replace(self, sections=sections)

    def rewritten(self, new: Mapping[int, list[Sentence]]) -> "Text":
        """The text with those sentences replaced or removed. Whatever may lean on a changed sentence is judged again:
        the rest of its paragraph, the very next sentence, and any sentence that recalled it."""
        after_a_change = {}
        changed = None
        for place, sentence in enumerate(self.sentences):
            if place in new:
                changed = place if [each.text for each in new[place]] != [sentence.text] else changed
            elif changed is not None and sentence.kind == "prose" and sentence.verdict in ("supported", "no-claim"):
                is_next = changed == place - 1 and self.sentences[changed].kind != "heading"
                if self.is_open(place) and (is_next or self.block_at(changed) == self.block_at(place)):
                    after_a_change[place] = [replace(sentence, verdict="unchecked", reason=AFTER_A_CHANGE)]
        return self.with_sentences({**after_a_change, **new}).without_stale_recalls()

    def without_stale_recalls(self) -> "Text":
        """A sentence loses its verdict when one that it rests on no longer stands before it."""
        told: set[str] = set()
        stale = {}
        for place, sentence in enumerate(self.sentences):
            if not told.issuperset(sentence.recalls):
                stale[place] = [sentence.unchecked()]
            told.add(plain(sentence.text))
        return self.with_sentences(stale)


def claim_of(sentence: Sentence) -> str:
    """The sentence's words, without code or addresses. A block quotation gets its quotation marks."""
    claim = without_addresses(sentence.text)
    if ">" in sentence.prefix and not _NO_QUOTATION.match(claim) and not has_quotation_marks(claim):
        return f"“{_ATTRIBUTION.sub('', claim)}”"
    return claim


@lru_cache(maxsize=512)
def without_addresses(markdown: str) -> str:
    return ADDRESS.sub("", plain(markdown, code=False))
