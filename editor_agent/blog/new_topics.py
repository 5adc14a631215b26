"""A list of topics beside the blog: those that it covers are set aside, and the others get posts to link to."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from editor_agent.assignment import Assignment, assign, digest
from editor_agent.blog.coverage import findings, reason, with_links
from editor_agent.blog.posts import Blog, BlogPost
from editor_agent.files import write_whole
from editor_agent.messages import say
from editor_agent.runs.attempt import Outcome
from editor_agent.runs.backlog import as_first_known
from editor_agent.runs.workspace import Workspace
from editor_agent.storage import replies

_SPARE = 2  # topics that are looked at beyond a limit, so that a duplicate needs no second call


def new_topics(
    workspace: Workspace, place: str, topics: list[Assignment], limit: int | None, force: bool, only_warn: bool
) -> tuple[list[Assignment], list[Outcome], float]:
    """The topics to go on with, an outcome for each that is set aside, and what asking cost. A topic that an earlier
    run took on is not asked about again. Past `limit` new ones, the rest are left for a later run."""
    outputs = workspace.outputs
    statuses = {entry.slug: entry.status for entry in outputs.entries()}
    topics = as_first_known(workspace, topics, statuses)
    if not force and all(outputs.has(topic.slug) for topic in topics):
        return topics, [], 0
    blog, stored = Blog.open(workspace, place), outputs.index.assignments(unwritten=True)
    topics = [replace(topic, blog=blog.prefixes) for topic in topics]
    posts, may_set_aside = set(blog.keys), not (force or only_warn)
    kept, covered, waiting = {}, {}, []
    for topic in topics:
        if topic.stories or (topic.slug in statuses and not force):
            kept[topic.slug] = replace(topic, posts=stored.get(topic.slug, topic).posts)
        elif may_set_aside and (why := _remembered(workspace, topic, posts)):
            covered[topic.slug] = Outcome(topic.slug, topic.topic, "covered", reasons=[why])
        else:
            waiting.append(topic)

    due = [topic for topic in kept.values() if statuses.get(topic.slug) in ("pending", "failed")]
    wanted = len(topics) if force or limit is None else limit
    job = workspace.job(assign("blog", lang="en"), slug=" blog")
    cost_before, taken_before = job.cost() or 0, len(due)
    while waiting and len(due) < wanted:
        count = wanted - len(due) + _SPARE
        group, waiting = waiting[:count], waiting[count:]
        for topic, found in zip(group, findings(job, blog, group, due), strict=True):
            same_as = None if topic.edition else found.same_as
            if same_as and may_set_aside:
                covered[topic.slug] = _set_aside(workspace, topic, same_as)
                continue
            if same_as and only_warn:
                workspace.report("notice", say("written-anyway", topic=topic.topic, cause=reason(same_as)))
            kept[topic.slug] = with_links(topic, found)
            due.append(kept[topic.slug])
    cost = (job.cost() or 0) - cost_before
    if new := due[taken_before:]:
        replies.charge_to(outputs.database, job.ledger.key, workspace.key(new[0].slug))
    return [kept[topic.slug] for topic in topics if topic.slug in kept], list(covered.values()), cost


def _set_aside(workspace: Workspace, topic: Assignment, same_as: BlogPost | Assignment) -> Outcome:
    """It is remembered, so that no later run pays to ask again while that post stands."""
    if isinstance(same_as, BlogPost):
        write_whole(_note_of(workspace, topic), json.dumps([same_as.key, reason(same_as)]).encode())
    return Outcome(topic.slug, topic.topic, "covered", reasons=[reason(same_as)], notices=[say("write-it-anyway")])


def _remembered(workspace: Workspace, topic: Assignment, posts: set[str]) -> str:
    with suppress(FileNotFoundError, ValueError):
        post, why = json.loads(_note_of(workspace, topic).read_bytes())
        return str(why) if post in posts else ""
    return ""


def _note_of(workspace: Workspace, topic: Assignment) -> Path:
    """A new brief may give the topic a new angle."""
    return workspace.outputs.state / "blogs" / f"covered-{digest(topic.slug, topic.brief)}.json"
