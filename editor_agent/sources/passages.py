"""Cutting a text into passages, and ranking them.

Sizes are in UTF-8 bytes, which come close to measuring meaning alike in English and Chinese.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import TypeVar

from editor_agent.article import Passage, Source
from editor_agent.language import join_sentences, split_sentences, terms

T = TypeVar("T")

PASSAGE_BYTES = 600
_CODE_BYTES = 2_400


def size(text: str) -> int:
    return len(text.encode())


def cut(source: Source, text: str) -> list[Passage]:
    """Whole paragraphs where they fit, each heading with what follows it, and code blocks in one piece."""
    chunks, headed = [""], False
    for piece in _pieces(text):
        heading, filled = piece.startswith("#"), size(chunks[-1])
        limit = PASSAGE_BYTES * (2 if piece.lstrip().startswith(("- ", "```", "|")) else 1)  # these need their lead-in
        if not headed and filled > 120 and (heading or filled + size(piece) > limit):
            table = re.search(r"(?m)^\|.*\n\|[ :|-]+\n", chunks[-1]) if piece.startswith("|") else None
            chunks.append(table[0] if table else "")  # rows mean nothing without their header
        chunks[-1] += piece + "\n"
        headed = (heading or piece.endswith((":", "："))) and filled < 2 * PASSAGE_BYTES
    if len(chunks) > 1 and size(chunks[-1]) < 120 and not chunks[-1].startswith("#"):
        chunks[-2:] = [chunks[-2] + chunks[-1]]
    return [Passage.of(source, chunk.strip(), place) for place, chunk in enumerate(chunks, 1) if chunk.strip()]


def _pieces(text: str) -> Iterator[str]:
    for position, part in enumerate(re.split(r"(?ms)(^ *```.*?^ *```)", text)):
        if position % 2 and size(part) <= _CODE_BYTES:
            yield part
            continue
        # A source's own footnote marks would pass for ours.
        for line in re.sub(r"(?<![A-Za-z_)])\[\^?\d{1,3}\]|\*\*", "", part).splitlines():
            if size(line) > PASSAGE_BYTES * 1.3:
                yield from _even_parts(line)
            elif line.strip():
                yield line.rstrip()


def _even_parts(paragraph: str) -> Iterator[str]:
    share = size(paragraph) / math.ceil(size(paragraph) / PASSAGE_BYTES)
    part: list[str] = []
    for sentence in split_sentences(paragraph):
        width = PASSAGE_BYTES if sentence.isascii() else PASSAGE_BYTES * len(sentence) // size(sentence)
        for run in re.findall(rf".{{1,{width}}}(?:\s|$)|.{{{width}}}", sentence):  # text with no full stops
            if part and size("".join(part)) + size(run) / 2 > share:
                yield join_sentences(part)
                part = []
            part.append(run.strip())
    yield join_sentences(part)


def opening(text: str, room: int) -> str:
    return text if size(text) <= room else text.encode()[:room].decode(errors="ignore") + "…"


def stretches(passages: list[Passage], topic: str, count: int, room: int) -> list[list[Passage]]:
    """Runs of passages that belong together, in order: the opening of each source on the topic, then more of them."""
    scores = Ranking(passages).scores(topic)
    relevant = {passage.source for passage, score in zip(passages, scores, strict=True) if score >= 0.5}
    room = min(room, sum(size(passage.text) for passage in passages) // count)
    offers: list[tuple[int, int, list[Passage]]] = []
    for source, group in groupby(passages, lambda passage: passage.source):
        runs: list[list[Passage]] = [[]]
        for passage in group:
            if runs[-1] and sum(size(each.text) for each in [*runs[-1], passage]) > room:
                runs.append([])
            runs[-1].append(passage)
        turns, first = _spread(list(range(len(runs)))), len(offers)
        offers += [(turns.index(i), first + i, run) for i, run in enumerate(runs) if source in (relevant or [source])]
    return [run for _, _, run in sorted(sorted(offers)[:count], key=lambda offer: offer[1])]


def _spread(group: list[T]) -> list[T]:
    """In the bit-reversed order of their places (0, ½, ¼, ¾, …), so that any first few are spread evenly."""
    return [group[i] for i in sorted(range(len(group)), key=lambda i: f"{i:016b}"[::-1])]


class Ranking:
    """BM25 over a few thousand passages at most."""

    def __init__(self, passages: list[Passage]) -> None:
        self.passages = passages
        self._counts = [Counter(terms(f"{passage.source.title}\n{passage.text}")) for passage in passages]
        self._sizes = [counts.total() for counts in self._counts]

    def scores(self, query: str) -> list[float]:
        """From 0 to 1, for each passage in order."""
        scores = [0.0] * len(self.passages)
        mean = sum(self._sizes) / max(1, len(self._sizes))
        for term in sorted(set(terms(query))):
            having = [(i, counts[term]) for i, counts in enumerate(self._counts) if term in counts]
            rarity = math.log(1 + (len(scores) - len(having) + 0.5) / (len(having) + 0.5))
            for i, count in having:
                scores[i] += rarity * count / (count + 0.3 + 0.9 * self._sizes[i] / mean)
        best = max(scores, default=0)
        return [score / best if best else 0 for score in scores]

    def best(self, query: str, room: int) -> list[Passage]:
        """The closest passages that fit in `room` bytes, or the first ones where words cannot tell."""
        ranked = sorted(zip(self.scores(query), self.passages, strict=True), key=lambda pair: -pair[0])
        return fit([passage for _, passage in ranked], room)


def fit(passages: list[Passage], room: int) -> list[Passage]:
    kept = []
    for passage in passages:
        if size(passage.text) <= room:
            kept.append(passage)
            room -= size(passage.text)
    return kept
