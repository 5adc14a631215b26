"""Measuring and ranking passages.

Sizes are in UTF-8 bytes, which come close to measuring meaning alike in English and Chinese.
"""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from editor_agent.article import Passage
from editor_agent.language import terms

_HALVING_RANK = 5


def size(text: str) -> int:
    return len(text.encode())


def opening(text: str, room: int) -> str:
    return text if size(text) <= room else text.encode()[:room].decode(errors="ignore") + "…"


def stretches(passages: list[Passage], topic: str, count: int, room: int) -> list[list[Passage]]:
    """Up to `count` runs of adjacent passages, in order. Each relevant source's opening is chosen first."""
    scores = Ranking(passages).scores(topic)
    relevant = {passage.source.whole for passage, score in zip(passages, scores, strict=True) if score >= 0.5}
    room = min(room, sum(size(passage.text) for passage in passages) // count)
    offers: list[tuple[int, int, list[Passage]]] = []
    for source, group in groupby(passages, lambda passage: passage.source.whole):
        runs: list[list[Passage]] = [[]]
        for passage in group:
            if runs[-1] and sum(size(each.text) for each in [*runs[-1], passage]) > room:
                runs.append([])
            runs[-1].append(passage)
        turns, first = _spread(len(runs)), len(offers)
        offers += [(turns.index(i), first + i, run) for i, run in enumerate(runs) if source in (relevant or [source])]
    return [run for _, _, run in sorted(sorted(offers)[:count], key=lambda offer: offer[1])]


def _spread(count: int) -> list[int]:
    """The numbers below `count` in bit-reversed order (0, ½, ¼, ¾, …), so that any first few are spread evenly."""
    return sorted(range(count), key=lambda i: f"{i:016b}"[::-1])


class Ranking:
    """BM25 over a few thousand passages at most."""

    def __init__(self, passages: list[Passage]) -> None:
        self.passages = passages
        self._counts = [Counter(terms(f"{passage.source.title}\n{passage.text}")) for passage in passages]
        self._sizes = [counts.total() for counts in self._counts]

    def scores(self, query: str, by_meaning: Sequence[str] = ()) -> list[float]:
        """A score from 0 to 1 for each passage. `by_meaning` ranks passage ids, and counts for half of the score."""
        scores = self._by_words(query)
        if not by_meaning:
            return scores
        closeness = {passage_id: 1 / (1 + rank / _HALVING_RANK) for rank, passage_id in enumerate(by_meaning)}
        return [
            (score + closeness.get(passage.id, 0)) / 2 for score, passage in zip(scores, self.passages, strict=True)
        ]

    def _by_words(self, query: str) -> list[float]:
        scores = [0.0] * len(self.passages)
        mean = sum(self._sizes) / max(1, len(self._sizes))
        for term in sorted(set(terms(query))):
            having = [(i, counts[term]) for i, counts in enumerate(self._counts) if term in counts]
            rarity = math.log(1 + (len(scores) - len(having) + 0.5) / (len(having) + 0.5))
            for i, count in having:
                scores[i] += rarity * count / (count + 0.3 + 0.9 * self._sizes[i] / mean)
        best = max(scores, default=0)
        return [score / best if best else 0 for score in scores]

    def best(self, query: str, room: int, by_meaning: Sequence[str] = ()) -> list[Passage]:
        """The best passages that fit in `room` bytes. Passages with equal scores keep their order."""
        ranked = sorted(zip(self.scores(query, by_meaning), self.passages, strict=True), key=lambda pair: -pair[0])
        return fit([passage for _, passage in ranked], room)


def fit(passages: list[Passage], room: int) -> list[Passage]:
    kept = []
    for passage in passages:
        if size(passage.text) <= room:
            kept.append(passage)
            room -= size(passage.text)
    return kept
