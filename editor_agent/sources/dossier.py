"""The dossier: the passages that an article is written from, chosen from all that was found."""

import heapq
from collections import Counter
from collections.abc import Mapping, Sequence

from editor_agent.article import Passage, Source
from editor_agent.calls.helper import in_helper
from editor_agent.language import terms
from editor_agent.sources.passages import Ranking, size

MAX_PASSAGES = 900  # a citation mark has at most three digits
_OPENING = 2  # passages at the start of a source, which say what it is about
_FAIR_SHARE = 6_000  # bytes; when a source has given this much, its next passage is worth half
_SHINGLE = 4  # terms
_DATELINE = 12  # terms
_REPRINTED = 0.7  # of a page's shingles


def dossier_bytes(article_bytes: float) -> int:
    """About 60 KB for an article of the default length."""
    return int(25_000 + 4.5 * article_bytes)


def choose(
    found: list[Passage],
    queries: Sequence[str],
    room: int,
    dossier: Sequence[Passage] = (),
    by_meaning: Mapping[str, list[str]] | None = None,
) -> list[Passage]:
    """What to add to a dossier, in at most `room` bytes. Short sources go in whole; long ones give their stretches
    that best answer the queries. Nothing goes in twice. `by_meaning` has a second ranking for some queries."""
    return in_helper(_chosen, found, queries, room, dossier, by_meaning or {})


def _chosen(
    found: list[Passage],
    queries: Sequence[str],
    room: int,
    dossier: Sequence[Passage],
    by_meaning: Mapping[str, list[str]],
) -> list[Passage]:
    known = {passage.id for passage in dossier}
    shingles_of = {passage.id: _shingles(passage) for passage in [*dossier, *found]}
    copies = _reprints([*dossier, *found], shingles_of)
    found = _in_page_order([p for p in found if p.id not in known and p.source.whole not in copies])
    worth = _worth(found, queries, by_meaning)
    told = {shingle for passage in dossier for shingle in shingles_of[passage.id]}
    taken: Counter[Source] = Counter()
    chosen: list[int] = []
    offers = [(-value, i) for i, value in enumerate(worth)]
    heapq.heapify(offers)
    while offers and len(dossier) + len(chosen) < MAX_PASSAGES:
        offered, i = heapq.heappop(offers)
        passage = found[i]
        if size(passage.text) > room:
            continue
        value = worth[i] / (1 + taken[passage.source.whole] / _FAIR_SHARE)
        if value < -offered:  # its source has given more since it was offered
            heapq.heappush(offers, (-value, i))
            continue
        shingles = shingles_of[passage.id]
        if _is_second_copy(shingles, told):
            continue
        told |= shingles
        taken[passage.source.whole] += size(passage.text)
        room -= size(passage.text)
        chosen.append(i)
    return [found[i] for i in sorted(chosen)]


def _reprints(passages: list[Passage], shingles_of: Mapping[str, set[tuple[str, ...]]]) -> set[Source]:
    """Pages that only reprint an earlier page, as papers reprint an agency's story under their own datelines. A page
    with a new figure after its dateline is an update, and is kept."""
    pages: dict[Source, list[Passage]] = {}
    for passage in passages:
        if passage.source.url:
            pages.setdefault(passage.source.whole, []).append(passage)
    reprints = set()
    originals: list[set[tuple[str, ...]]] = []
    for source, own in pages.items():
        shingles = set().union(*(shingles_of[passage.id] for passage in own))
        dateline = set(terms(source.title) + terms(own[0].text)[: len(terms(source.title)) + _DATELINE])
        for original in originals:
            is_much_alike = len(shingles & original) >= _REPRINTED * len(shingles)
            if is_much_alike and _figures(shingles) - dateline <= _figures(original):
                reprints.add(source)
                break
        else:
            originals.append(shingles)
    return reprints


def _in_page_order(passages: list[Passage]) -> list[Passage]:
    sources = {source: rank for rank, source in enumerate(dict.fromkeys(passage.source.whole for passage in passages))}
    unique = {passage.id: passage for passage in passages}.values()
    return sorted(unique, key=lambda passage: (sources[passage.source.whole], passage.place))


def _worth(passages: list[Passage], queries: Sequence[str], by_meaning: Mapping[str, list[str]]) -> list[float]:
    """A passage's score rises with its neighbours' and its source's best, so that runs of passages are chosen."""
    ranking = Ranking(passages)
    by_query = [ranking.scores(query, by_meaning.get(query, [])) for query in queries]
    scores = [max(each) for each in zip(*by_query, strict=True)]
    best_of_source: dict[Source, float] = {}
    first_of_source: dict[Source, int] = {}
    for i, passage in enumerate(passages):
        best_of_source[passage.source.whole] = max(scores[i], best_of_source.get(passage.source.whole, 0))
        first_of_source.setdefault(passage.source.whole, i)
    worth = []
    for i, passage in enumerate(passages):
        beside = [scores[j] for j in (i - 1, i + 1) if 0 <= j < len(passages) and passages[j].is_beside(passage)]
        is_opening = i - first_of_source[passage.source.whole] < _OPENING
        source_weight = 0.7 if is_opening else 0.3
        worth.append(0.01 + scores[i] + 0.4 * sum(beside) + source_weight * best_of_source[passage.source.whole])
    return worth


def _figures(shingles: set[tuple[str, ...]]) -> set[str]:
    return {word for shingle in shingles for word in shingle if word[:1].isdigit()}


def _shingles(passage: Passage) -> set[tuple[str, ...]]:
    words = terms(passage.text)
    return set(zip(*(words[i:] for i in range(_SHINGLE)), strict=False)) or {tuple(words)}


def _is_second_copy(shingles: set[tuple[str, ...]], told: set[tuple[str, ...]]) -> bool:
    """An updated story may differ from the first in one figure alone, and is no copy."""
    new = shingles - told
    return len(new) <= 0.1 * len(shingles) and not _figures(new)
