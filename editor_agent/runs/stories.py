"""Choosing from a feed: one article to a story, none that is written already, and those that best fit the brief."""

import re
from dataclasses import replace
from functools import partial

from editor_agent.article import Passage, Source, Usage
from editor_agent.assignment import Assignment, assign
from editor_agent.errors import BadReply, UsageError
from editor_agent.language import tokens
from editor_agent.language.wording import overlap
from editor_agent.limits import MAX_ITEMS_TO_PICK
from editor_agent.messages import say
from editor_agent.runs.backlog import as_first_known
from editor_agent.runs.workspace import Workspace
from editor_agent.sources.passages import Ranking
from editor_agent.storage import replies
from editor_agent.storage.index import Entry

REMEMBERED = 150  # the stories of this many of the newest articles are not told again
PAGES_A_STORY = 3
_SAME_STORY = 0.6  # of a headline's terms
# A number before a colon counts the stories. A remark in brackets may follow.
_STORY = re.compile(r"\W*(?:\d+\**[:：]\W*)?(\d+(?:[ ,，、]+\d+)*)[ .*`]*(?:[(（][^()（）]*[)）])?\s*")

Story = list[Assignment]  # its items, the best first


def pick(workspace: Workspace, items: list[Assignment], count: int, brief: str) -> tuple[list[Assignment], float]:
    """The chosen items, and what choosing cost. Items that an earlier run chose and did not finish come first."""
    if count < 1:
        raise UsageError(say("pick-not-positive"))
    outputs, report = workspace.outputs, workspace.report
    entries = {entry.slug: entry for entry in outputs.entries()}
    items, stored = as_first_known(workspace, items, entries), outputs.index.assignments()
    is_open = {slug for slug, entry in entries.items() if entry.status in ("pending", "failed")}
    unfinished = [replace(item, pages=stored[item.slug].pages) for item in items if item.slug in is_open][:count]
    used = {page for slug, each in stored.items() if slug in entries for page in each.pages}
    new = [item for item in items if item.slug not in entries and used.isdisjoint(item.pages)]
    if len(unfinished) == count or not new:
        return unfinished, 0
    if len(new) > MAX_ITEMS_TO_PICK:
        report("notice", say("too-many-to-pick-from", count=MAX_ITEMS_TO_PICK))
    told, wanted = list(entries.values())[:REMEMBERED], count - len(unfinished)
    if not workspace.settings.embedded:
        stories, cost = _by_a_model(workspace, new[:MAX_ITEMS_TO_PICK], told, wanted, brief)
    else:
        stories, cost = _by_words(new[:MAX_ITEMS_TO_PICK], told, brief)[:wanted], 0
    if len(stories) < wanted:
        report("notice", say("fewer-stories", count=len(stories), wanted=wanted))
    chosen = [
        replace(story[0], pages=[page for item in story for page in item.pages][:PAGES_A_STORY]) for story in stories
    ]
    return unfinished + chosen, cost


def _by_a_model(
    workspace: Workspace, items: list[Assignment], told: list[Entry], count: int, brief: str
) -> tuple[list[Story], float]:
    """Until a story is chosen the model's reply is kept, so a feed that has not changed costs nothing more."""
    job = workspace.job(assign("feed", lang=items[0].language), slug=" pick")
    model, ledger = job.model, job.ledger
    before, reply_tokens = sum(ledger.usage().values(), Usage()).cost, 100 + 30 * count
    while True:
        question = model.prompt("pick", items=items, told=told, count=count, brief=brief)
        if sum(tokens(message.text) for message in question) + reply_tokens <= model.window or len(items) == 1:
            break
        items, told = items[: max(1, len(items) * 3 // 4)], told[: len(told) // 2]
    stories = model.ask("pick", question, partial(_read, items), reply_tokens)[:count]
    cost = (sum(ledger.usage().values(), Usage()).cost or 0) - (before or 0)
    if stories:
        replies.charge_to(workspace.outputs.database, ledger.key, workspace.key(stories[0][0].slug))
    return stories, cost


def _read(items: list[Assignment], reply: str) -> list[Story]:
    lines = [_STORY.fullmatch(line) for line in re.findall(r"(?m)^\W*STORY(.*)", reply)]
    if not all(lines) or (not lines and "NOTHING" not in reply.upper()):
        raise BadReply(say("stories-reply-malformed"))
    free, stories = dict(enumerate(items, 1)), []
    for line in filter(None, lines):
        numbers = [int(number) for number in re.findall(r"\d+", line[1])]
        if numbers and all(number in free for number in numbers):  # else it is a story that was given already
            stories.append([free.pop(number) for number in dict.fromkeys(numbers)])
    return stories


def _by_words(items: list[Assignment], told: list[Entry], brief: str) -> list[Story]:
    stories: list[Story] = []
    for item in items:
        if not any(_are_alike(item.topic, entry.topic) for entry in told):
            story = next((story for story in stories if _are_alike(item.topic, story[0].topic)), None)
            if story is None:
                stories.append(story := [])
            story.append(item)
    if not brief:
        return sorted(stories, key=len, reverse=True)
    headlines = [Passage("", Source(""), " ".join(item.topic for item in story)) for story in stories]
    scored = sorted(zip(Ranking(headlines).scores(brief), stories, strict=True), key=lambda pair: -pair[0])
    return [story for score, story in scored if score]


def _are_alike(one: str, other: str) -> bool:
    return max(overlap(one, [other]), overlap(other, [one])) >= _SAME_STORY
