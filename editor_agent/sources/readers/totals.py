"""The rows of a table that sum up others, and would be counted twice. Arithmetic and shape tell them."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise, product

from editor_agent.storage.data_tables import Column

_USUALLY = 0.6  # of the rows fill a column, if an empty cell in it is to mean anything
_TELLING_DIGITS = 5  # a sum of so many digits does not match by chance
_SHORT_TABLE = 2_000  # rows
_FOOT = 6  # rows, which a grand total and the means, taxes or notes under it may take up
_STALE = 0.2  # how far a typed total may be from the sum of ten or more rows, some of them changed or hidden since


def total_rows(columns: list[Column], by_formula: set[int]) -> set[int]:
    """The places of those rows. `by_formula` has the rows that are worked out from others of their own column."""
    size = len(columns[0].values)
    amounts = [each for each in columns if each.is_number and not _counts_up(each)]
    measures = [[value if isinstance(value, float) else 0 for value in each.values] for each in amounts]
    totals = set(by_formula) if 2 * len(by_formula) < size else set()
    if not measures:
        return totals
    totals |= _with_gaps(measures, _emptiness(columns), totals)
    rest = [place for place in range(size) if place not in totals]
    totals |= _without_gaps(measures, rest) if size <= _SHORT_TABLE else set()
    return totals | _grand_total(measures, totals)


def _counts_up(column: Column) -> bool:
    """As serial numbers do, of which the third is the sum of the two before it."""
    first = [value for value in column.values[:200] if isinstance(value, float)]
    return len(first) > 3 and sum(later - earlier == 1 for earlier, later in pairwise(first)) > 0.7 * len(first)


def _grand_total(measures: list[list[float]], known: set[int]) -> set[int]:
    """At the foot, with whatever stands under it; or else at the head. `known` has the totals that are found so far."""
    size = len(measures[0])
    data = [place for place in range(size) if place not in known]
    whole = _sums(measures, data)
    is_rising = any(all(column[a] < column[b] for a, b in pairwise(data[:-_FOOT])) for column in measures)
    for place in range(max(3, size - _FOOT), size):
        above = bisect_left(data, place)
        is_long = above >= 10
        is_telling = is_long or (place == size - 1 and above > 2)
        rounding = _STALE if is_long and not is_rising else 0.001
        if is_telling and _adds_up(_at(measures, place), _less(whole, _sums(measures, data[above:])), rounding):
            return set(range(place, size))
    is_headed = len(data) > 3 and _adds_up(_at(measures, data[0]), _less(whole, _at(measures, data[0])), 0.001)
    return {data[0]} if is_headed else set()


def _emptiness(columns: list[Column]) -> dict[int, float]:
    """For each row with a gap, the share that it lacks of what says which thing a row is about."""
    usual = [each for each in columns if each.values.count(None) <= (1 - _USUALLY) * len(each.values)]
    gaps = Counter(place for each in usual for place, value in enumerate(each.values) if value is None)
    kept: Counter[int] = Counter()
    for column in (each for each in usual if not each.is_number and gaps):
        in_full_rows = {value for place, value in enumerate(column.values) if place not in gaps}
        is_a_list = 0 < 3 * len(in_full_rows) <= len(column.values) - len(gaps)  # so that any other word is no member
        for place in gaps:
            kept[place] += column.values[place] in in_full_rows if is_a_list else column.values[place] is not None
    return {place: count / (count + kept[place]) for place, count in sorted(gaps.items())}


def _with_gaps(measures: list[list[float]], emptiness: dict[int, float], known: set[int]) -> set[int]:
    """A row with a gap is a total if it adds up. A mostly empty one is also a total if it stands under all the data,
    or exceeds it: somebody may have changed a cell since it was typed."""
    size = len(measures[0])
    bare = {place for place, share in emptiness.items() if share > 0.5}
    data = [place for place in range(size) if place not in bare and place not in known]
    if not data:
        return set()
    largest = [max(abs(column[place]) for place in data) for column in measures]
    marks = sorted(bare | known)
    next_mark = dict(pairwise([*marks, size]))
    totals: set[int] = set()
    starts = [0]  # of the runs of rows that the latest totals have left open
    so_far = {0: [0.0] * len(measures)}  # the sums of the data above each of those places
    sums, summed = so_far[0], 0
    for place in sorted(emptiness.keys() | known):
        sums = [total + math.fsum(column[summed:place]) for total, column in zip(sums, measures, strict=True)]
        row, summed = _at(measures, place), place
        open_starts, least_rows = (starts[::-1], 1) if place in bare else ([starts[-1], 0], 2)
        runs = [start for start in open_starts if place - start >= least_rows]
        differences = (_less(sums, so_far[start]) for start in runs)
        is_total = place in known or any(_adds_up(row, each) for each in differences)
        if not is_total and place in bare and any(row):
            is_too_large = any(abs(value) > 2 * most > 0 for value, most in zip(row, largest, strict=True))
            heads_a_group = _adds_up(row, _sums(measures, range(place + 1, next_mark[place])))
            is_total = place > data[-1] or is_too_large or heads_a_group
        if is_total:
            totals.add(place)
            summed = place + 1
            so_far[summed] = sums
            starts = [0, *starts[1:][-50:], summed]
    return totals


def _without_gaps(measures: list[list[float]], places: list[int]) -> set[int]:
    """Subtotals that look like any other row. One may be chance, so they must close every group, or open every
    group. A grand total may stand at either end."""
    for inner in (places, places[1:], places[:-1]):
        for ordered, least_rows in product((inner, inner[::-1]), (2, 1)):
            if found := _closing_every_group(measures, ordered, least_rows):
                return found
    return set()


def _closing_every_group(measures: list[list[float]], places: list[int], least_rows: int) -> set[int]:
    found, run, sums = set(), 0, [0.0] * len(measures)
    for place in places:
        row = _at(measures, place)
        if run >= least_rows and _adds_up(row, sums):
            found.add(place)
            run, sums = 0, [0.0] * len(measures)
        else:
            run, sums = run + 1, [total + value for total, value in zip(sums, row, strict=True)]
    return found if not run and 1 < len(found) <= len(places) / 2.5 else set()


def _at(measures: list[list[float]], place: int) -> list[float]:
    return [column[place] for column in measures]


def _sums(measures: list[list[float]], places: Sequence[int]) -> list[float]:
    return [math.fsum(map(column.__getitem__, places)) for column in measures]


def _less(sums: list[float], others: list[float]) -> list[float]:
    return [total - other for total, other in zip(sums, others, strict=True)]


def _adds_up(row: list[float], sums: list[float], rounding: float = 1e-9) -> bool:
    """A total row may also hold rates and means, so half of its figures are enough, or one that is long."""
    pairs = [(value, total) for value, total in zip(row, sums, strict=True) if value]
    close = [value for value, total in pairs if math.isclose(value, total, rel_tol=rounding, abs_tol=1e-9)]
    exact = [value for value, total in pairs if math.isclose(value, total, rel_tol=1e-9, abs_tol=0.0051)]
    is_telling = any(len(f"{abs(value):.2f}".replace(".", "").strip("0")) >= _TELLING_DIGITS for value in exact)
    return is_telling or (bool(close) and 2 * len(close) >= len(pairs))
