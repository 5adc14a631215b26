"""Which topics a blog, or an earlier row of the list, covers already, and which posts each new article may link to."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from editor_agent.assignment import Assignment
from editor_agent.blog.posts import Blog, BlogPost
from editor_agent.calls.threads import all_at_once
from editor_agent.errors import BadReply
from editor_agent.language.wording import overlap
from editor_agent.messages import say
from editor_agent.writer.job import Job

AT_A_CALL = 20  # topics
MOST_LINKS = 5
_SHOWN_WHOLE = 250  # posts; of a larger blog, only those that share words with a topic are shown
_CLOSEST = 12  # for each topic, then
_POST_TOKENS = 110
_SAME_WORDS = 0.85
_LINE = re.compile(r"(?im)^\W*T(\d+)\W+(?:NEW|SAME\W+([PTR])(\d+))\b(.*)")


@dataclass(frozen=True)
class Finding:
    same_as: BlogPost | Assignment | None
    related: list[BlogPost]


def findings(job: Job, blog: Blog, topics: list[Assignment], earlier: list[Assignment]) -> list[Finding]:
    """One for each topic. `earlier` are the rows that stand before them in the list."""
    rows = earlier + topics

    def of_group(start: int) -> list[Finding]:
        group = rows[start : start + AT_A_CALL]
        posts = [post for post in _candidates(job, blog, group) if not any(post.is_article(t.slug) for t in group)]
        if job.settings.embedded:
            return [_by_words(topic, posts, rows[: start + place]) for place, topic in enumerate(group)]
        before = _closest_rows(rows[:start], group)
        question = job.model.prompt("coverage", posts=posts, rows=before, topics=group, most=MOST_LINKS)
        return job.model.ask("coverage", question, partial(_read, posts, before, group), 100 + 70 * len(group))

    return [each for group in all_at_once(of_group, range(len(earlier), len(rows), AT_A_CALL)) for each in group]


def with_links(assignment: Assignment, finding: Finding) -> Assignment:
    posts = [post for post in finding.related if post.address][:MOST_LINKS]
    return replace(assignment, posts={post.address: f"{post.title}: {post.summary}" for post in posts})


def reason(other: BlogPost | Assignment) -> str:
    if isinstance(other, Assignment):
        return say("covered-by-a-row", topic=other.topic)
    return say("covered-by-a-post", title=other.title, place=other.place)


def _candidates(job: Job, blog: Blog, topics: list[Assignment]) -> list[BlogPost]:
    room = min(_SHOWN_WHOLE, job.model.window // 2 // _POST_TOKENS)
    if len(blog.keys) <= room:
        return blog.everything(room)
    share = max(1, min(max(_CLOSEST, 60 // len(topics)), room // len(topics)))
    return list(dict.fromkeys(post for topic in topics for post in blog.closest(topic.topic, share)))


def _closest_rows(rows: list[Assignment], topics: list[Assignment]) -> list[Assignment]:
    if len(rows) <= _SHOWN_WHOLE // 2:
        return rows
    words = [topic.topic for topic in topics]
    return sorted(rows, key=lambda row: -overlap(row.topic, words))[: _SHOWN_WHOLE // 2]


def _read(posts: list[BlogPost], rows: list[Assignment], topics: list[Assignment], reply: str) -> list[Finding]:
    """A topic can repeat only what stands before it."""
    found = {}
    for number, kind, other, rest in _LINE.findall(reply):
        among: dict[str, Sequence[BlogPost | Assignment]] = {"P": posts, "R": rows, "T": topics[: int(number) - 1]}
        same_as = dict(enumerate(among.get(kind.upper(), []), 1)).get(int(other or 0))
        named = (int(each) for each in re.findall(r"\bP(\d+)", rest.rpartition("|")[2]))
        related = [posts[each - 1] for each in dict.fromkeys(named) if 0 < each <= len(posts)]
        found[int(number)] = Finding(same_as, related)
    if not found.keys() >= set(range(1, len(topics) + 1)):
        raise BadReply(say("coverage-reply-malformed", count=len(topics)))
    return [found[number] for number in range(1, len(topics) + 1)]


def _by_words(topic: Assignment, posts: list[BlogPost], rows: list[Assignment]) -> Finding:
    """With no model that can read, only a title in nearly the same words counts."""
    titles: list[tuple[str, BlogPost | Assignment]] = [(post.title, post) for post in posts]
    titles += [(row.topic, row) for row in rows]
    for title, other in titles:
        if min(overlap(topic.topic, [title]), overlap(title, [topic.topic])) >= _SAME_WORDS:
            return Finding(other, [])
    return Finding(None, [])
