"""Choosing from a feed: one article to a story, none that is written already, and those that best fit the brief."""

import re
from dataclasses import replace
from datetime import date
from functools import partial
from itertools import groupby

from editor_agent.addresses import bare_address, publishable
from editor_agent.article import Passage, Source
from editor_agent.assignment import Assignment, Story, assign
from editor_agent.draft import plain
from editor_agent.errors import BadReply, UsageError
from editor_agent.language import join_sentences, profile, tokens
from editor_agent.language.wording import overlap
from editor_agent.limits import MAX_ITEMS_TO_PICK, MAX_STORIES
from editor_agent.messages import say
from editor_agent.runs.backlog import as_first_known
from editor_agent.runs.workspace import Workspace
from editor_agent.sources.dates import is_recent
from editor_agent.sources.passages import Ranking
from editor_agent.storage import replies

REMEMBERED = 150  # the stories of this many of the newest articles are not told again
PAGES_A_STORY = 3
STORIES = 10  # of a round-up, by default
EDITIONS = 14  # of a round-up, whose stories are not told again
_TOLD_TO_WRITERS = 40
_SAME_STORY = 0.6  # of a headline's terms
# A number before a colon counts the stories. A remark in brackets may follow.
_STORY = re.compile(r"\W*(?:\d+\**[:：]\W*)?(\d+(?:[ ,，、]+\d+)*)[ .*`]*(?:[(（][^()（）]*[)）])?\s*")

Told = tuple[str, str]  # a story's day and its words
Items = list[Assignment]  # those of one story, the best first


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
    newest, wanted = list(entries.values())[:REMEMBERED], count - len(unfinished)
    told = [(entry.date[:10], entry.topic) for entry in newest]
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


def round_up(
    workspace: Workspace, edition: Assignment, items: list[Assignment], count: int | None, force: bool
) -> tuple[list[Assignment], float]:
    """The round-up with its stories and some to spare, or nothing if no story is new; and what choosing cost."""
    outputs, count = workspace.outputs, STORIES if count is None else count
    if not 0 < count <= MAX_STORIES:
        raise UsageError(say("stories-out-of-range", most=MAX_STORIES))
    if workspace.settings.embedded:
        raise UsageError(say("needs-a-model-key", feature="--round-up"))
    if edition.sources or (items and not any(item.pages for item in items)):
        raise UsageError(say("round-up-needs-feeds"))
    language = profile(edition.language)
    dated = (" " if language.counts_characters else ", ").join([edition.topic, language.day(date.today())])
    edition = replace(edition, web=False, front={"title": dated if edition.edition else edition.topic})
    is_begun = any(
        entry.slug == edition.slug and entry.status not in ("failed", "parked") for entry in outputs.entries()
    )
    if is_begun and not force and (earlier := outputs.index.assignments().get(edition.slug)):
        if outputs.has(edition.slug) and not edition.edition:
            workspace.report("notice", say("round-up-written"))
        chosen = {name: getattr(earlier, name) for name in ("front", "pages", "stories", "story_count", "told")}
        return [replace(edition, **chosen)], 0

    told, used = _earlier_editions(workspace, edition)
    new = [item for item in items if item.pages and is_recent(item.published, edition.recent)]
    new = [item for item in new if (item.topic, bare_address(publishable(item.pages[0]))) not in used]
    wanted = count + max(2, count // 2)
    stories, cost = (
        _by_a_model(workspace, new[:MAX_ITEMS_TO_PICK], told, wanted, edition.brief, edition.slug) if new else ([], 0)
    )
    if not stories:
        workspace.report("notice", say("nothing-new"))
        return [], cost
    pages = list(dict.fromkeys(item.pages[0] for story in stories for item in story[:PAGES_A_STORY]))
    candidates = [
        Story(
            headline=story[0].topic,
            date=story[0].published,
            pages=[pages.index(i.pages[0]) for i in story[:PAGES_A_STORY]],
        )
        for story in stories
    ]
    lines = [f"{day} {words}" for day, words in told[:_TOLD_TO_WRITERS]]
    return [replace(edition, pages=pages, stories=candidates, story_count=count, told=lines)], cost


def _earlier_editions(workspace: Workspace, edition: Assignment) -> tuple[list[Told], set[tuple[str, str]]]:
    """The stories that they told, the newest first, and each one's headline with each of its pages. A page that comes
    back under another headline may have moved on."""
    told, used = [], set()
    for slug in workspace.outputs.index.other_editions(edition, EDITIONS):
        if workspace.outputs.has(slug):
            article = workspace.outputs.load(slug)
            cited = {bare_address(source.url) for source in article.sources}
            for story in article.assignment.stories:
                pages = {bare_address(article.assignment.pages[place]) for place in story["pages"]}
                used |= {(story["headline"], page) for page in pages if pages & cited}
            paragraphs = [list(block) for _, block in groupby(article.body, lambda sentence: sentence.block)]
            for line, text in zip(paragraphs[::2], paragraphs[1::2], strict=False):
                told.append((article.date[:10], join_sentences([plain(each.text) for each in [*line, *text]])))
    return told, used


def _by_a_model(
    workspace: Workspace, items: list[Assignment], told: list[Told], count: int, brief: str, payer: str = ""
) -> tuple[list[Items], float]:
    """Until a story is chosen the model's reply is kept, so a feed that has not changed costs nothing more. Then its
    cost goes on the bill of the article `payer`, or else of the first story."""
    job = workspace.job(assign("feed", lang=items[0].language), slug=" pick")
    model = job.model
    before, reply_tokens = job.cost(), 100 + 30 * count
    while True:
        question = model.prompt("pick", items=items, stories_told=told, count=count, brief=brief)
        if sum(tokens(message.text) for message in question) + reply_tokens <= model.window or len(items) == 1:
            break
        items, told = items[: max(1, len(items) * 3 // 4)], told[: len(told) // 2]
    stories = model.ask("pick", question, partial(_read, items), reply_tokens)[:count]
    cost = (job.cost() or 0) - (before or 0)
    if stories:
        replies.charge_to(workspace.outputs.database, job.ledger.key, workspace.key(payer or stories[0][0].slug))
    return stories, cost


def _read(items: list[Assignment], reply: str) -> list[Items]:
    lines = [_STORY.fullmatch(line) for line in re.findall(r"(?m)^\W*STORY(.*)", reply)]
    if not all(lines) or (not lines and "NOTHING" not in reply.upper()):
        raise BadReply(say("stories-reply-malformed"))
    free, stories = dict(enumerate(items, 1)), []
    for line in filter(None, lines):
        numbers = [int(number) for number in re.findall(r"\d+", line[1])]
        if numbers and all(number in free for number in numbers):  # else it is a story that was given already
            stories.append([free.pop(number) for number in dict.fromkeys(numbers)])
    return stories


def _by_words(items: list[Assignment], told: list[Told], brief: str) -> list[Items]:
    stories: list[Items] = []
    for item in items:
        if not any(_are_alike(item.topic, words) for _, words in told):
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
