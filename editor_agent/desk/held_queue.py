"""An article's place among those that are held for review.

An article that is approved on the way still counts, so that "4 of 20" is followed by "5 of 20". The page's address
names those articles, each by a short mark.
"""

from dataclasses import dataclass

from editor_agent.assignment import digest
from editor_agent.storage.index import Entry


@dataclass(frozen=True)
class Turn:
    number: int  # from 1; 0 for an article that is not in the queue
    total: int
    following: str  # the slug of the next held article, if there is one
    goes_round: bool  # the next held article stands earlier in the queue
    counted: str  # the marks to put in the address of this page and the next


def turn_of(slug: str, entries: list[Entry], counted: str) -> Turn:
    marks = set(counted.split("."))
    slugs = [entry.slug for entry in entries]
    held = {entry.slug for entry in entries if entry.status == "needs-review"}
    queue = [each for each in slugs if each in held or _mark(each) in marks]
    place = slugs.index(slug)
    later = [each for each in slugs[place + 1 :] if each in held]
    earlier = [each for each in slugs[:place] if each in held]
    return Turn(
        number=queue.index(slug) + 1 if slug in queue else 0,
        total=len(queue),
        following=next(iter(later + earlier), ""),
        goes_round=slug in queue and not later,
        counted=".".join(_mark(each) for each in queue if each == slug or each not in held),
    )


def _mark(slug: str) -> str:
    return digest(slug)[:6]
