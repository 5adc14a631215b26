"""The dossier: all that is worth knowing of what was found, as whole passages in their pages' order."""

import heapq
from collections import Counter
from collections.abc import Sequence

from editor_agent.article import Passage, Source
from editor_agent.calls import HEAVY_WORK
from editor_agent.language import terms
from editor_agent.sources.passages import Ranking, size

MAX_PASSAGES = 900  # a citation mark has at most three digits
_OPENING = 2  # passages at the start of a source, which say what it is about
_FAIR_SHARE = 6_000  # bytes; when a source has given this much, its next passage is worth half
_SHINGLE = 4  # terms


def dossier_bytes(article_bytes: float) -> int:
    """About 50 KB for an article of the default length."""
    return int(18_000 + 4.3 * article_bytes)


def choose(found: list[Passage], queries: Sequence[str], room: int, dossier: Sequence[Passage] = ()) -> list[Passage]:
    """What to add to a dossier, in at most `room` bytes. Short sources go in whole; long ones give their stretches
    that best answer the queries. Nothing goes in twice."""
    known = {passage.id for passage in dossier}
    found = _in_page_order([passage for passage in found if passage.id not in known])
    with HEAVY_WORK:
        worth = _worth(found, queries)
        told = {shingle for passage in dossier for shingle in _shingles(passage)}
        taken: Counter[Source] = Counter()
        chosen: list[int] = []
        offers = [(-value, i) for i, value in enumerate(worth)]
        heapq.heapify(offers)
        while offers and len(dossier) + len(chosen) < MAX_PASSAGES:
            offered, i = heapq.heappop(offers)
            passage = found[i]
            if size(passage.text) > room:
                continue
            value = worth[i] / (1 + taken[passage.source] / _FAIR_SHARE)
            if value < -offered:  # its source has given more since it was offered
                heapq.heappush(offers, (-value, i))
                continue
            shingles = _shingles(passage)
            if _is_second_copy(shingles, told):
                continue
            told |= shingles
            taken[passage.source] += size(passage.text)
            room -= size(passage.text)
            chosen.append(i)
    return [found[i] for i in sorted(chosen)]


def _in_page_order(passages: list[Passage]) -> list[Passage]:
    sources = {source: rank for rank, source in enumerate(dict.fromkeys(passage.source for passage in passages))}
    unique = {passage.id: passage for passage in passages}.values()
    return sorted(unique, key=lambda passage: (sources[passage.source], passage.place))


def _worth(passages: list[Passage], queries: Sequence[str]) -> list[float]:
    """A passage gains from its neighbours and from its source's best, so that stretches are taken and not scraps."""
    ranking = Ranking(passages)
    scores = [max(each) for each in zip(*map(ranking.scores, queries), strict=True)]
    best_of_source: dict[Source, float] = {}
    first_of_source: dict[Source, int] = {}
    for i, passage in enumerate(passages):
        best_of_source[passage.source] = max(scores[i], best_of_source.get(passage.source, 0))
        first_of_source.setdefault(passage.source, i)
    worth = []
    for i, passage in enumerate(passages):
        beside = [scores[j] for j in (i - 1, i + 1) if 0 <= j < len(passages) and passages[j].is_beside(passage)]
        is_opening = i - first_of_source[passage.source] < _OPENING
        source_weight = 0.7 if is_opening else 0.3
        worth.append(0.01 + scores[i] + 0.4 * sum(beside) + source_weight * best_of_source[passage.source])
    return worth


def _shingles(passage: Passage) -> set[tuple[str, ...]]:
    words = terms(passage.text)
    return {tuple(words[i : i + _SHINGLE]) for i in range(max(1, len(words) - _SHINGLE + 1))}


def _is_second_copy(shingles: set[tuple[str, ...]], told: set[tuple[str, ...]]) -> bool:
    """An updated story may differ from the first in one figure alone, and is no copy."""
    new = shingles - told
    has_new_figure = any(word[:1].isdigit() for shingle in new for word in shingle)
    return len(new) <= 0.1 * len(shingles) and not has_new_figure
