"""Topics that a blog's readers search for, and that it lacks."""

import re
from dataclasses import dataclass
from functools import partial

from editor_agent.assignment import assign
from editor_agent.blog.coverage import findings
from editor_agent.blog.posts import Blog, BlogPost
from editor_agent.calls.threads import all_at_once
from editor_agent.errors import BadReply, UsageError
from editor_agent.language import language_of, one_line
from editor_agent.limits import MAX_BRIEF, MAX_IDEAS, MAX_TOPIC
from editor_agent.messages import say
from editor_agent.runs.workspace import Workspace
from editor_agent.sources.engines import Sought
from editor_agent.writer.job import Job

SEARCHES = 8
_POSTS_SHOWN = 300
_IDEA = re.compile(r"(?m)^\W*IDEA\W*?:(.+)")


@dataclass(frozen=True)
class Idea:
    topic: str
    brief: str
    reason: str


def ideas(
    workspace: Workspace, place: str, count: int, brief: str, lang: str | None
) -> tuple[list[Idea], float | None]:
    """The best first, and what they cost. Drafts are shown to no call that writes a search."""
    if not 0 < count <= MAX_IDEAS:
        raise UsageError(say("ideas-out-of-range", most=MAX_IDEAS))
    if workspace.settings.embedded:
        raise UsageError(say("needs-a-model-key", feature="ideas"))
    blog = Blog.open(workspace, place)
    posts = [post for post in blog.everything(len(blog.keys)) if post.is_public]
    language = lang or language_of(" ".join(post.title for post in posts[:20]) or brief or "ideas")
    job = workspace.job(assign("ideas", lang=language, brief=brief), slug=" ideas")
    most = min(_POSTS_SHOWN, job.model.window // 100)
    shown = posts[:: 1 + len(posts) // most]
    proposed = _proposed(job, shown, _sought(job, shown), count + max(3, count // 3))
    topics = [assign(idea.topic, lang=language) for idea in proposed]
    new = [idea for idea, found in zip(proposed, findings(job, blog, topics, []), strict=True) if not found.same_as]
    cost = job.cost()
    workspace.forget(" ideas")
    return new[:count], cost


def _sought(job: Job, posts: list[BlogPost]) -> list[Sought]:
    def read(reply: str) -> list[str]:
        if not (queries := re.findall(r"(?m)^\W*SEARCH\W*?: *(.+)", reply)):
            raise BadReply(say("ideas-reply-malformed", label="SEARCH:"))
        return list(dict.fromkeys(queries))[:SEARCHES]

    question = job.model.prompt("reader-searches", posts=posts, assignment=job.assignment, count=SEARCHES)
    queries = job.model.ask("ideas", question, read, 400)
    return list(dict.fromkeys(each for found in all_at_once(job.library.search.sought, queries) for each in found))


def _proposed(job: Job, posts: list[BlogPost], sought: list[Sought], count: int) -> list[Idea]:
    language = job.language.name
    question = job.model.prompt(
        "ideas", posts=posts, sought=sought, assignment=job.assignment, count=count, language=language
    )
    return job.model.ask("ideas", question, partial(_read, sought), 200 + 160 * count)


def _read(sought: list[Sought], reply: str) -> list[Idea]:
    """A brief counts as a source, and a reason must invent no volume. So neither may bring a figure of its own."""
    found = []
    for line in _IDEA.findall(reply):
        topic, brief, gap, numbers = [*map(one_line, line.split("|")), "", "", ""][:4]
        shown = [sought[int(each) - 1] for each in re.findall(r"\d+", numbers) if 0 < int(each) <= len(sought)][:2]
        known = set(re.findall(r"\d+", " ".join([topic, *(each.words for each in shown)])))
        brief, gap = ("" if set(re.findall(r"\d+", text)) - known else text for text in (brief, gap))
        signs = [say("searched-for", words=s.words) if s.is_a_search else say("ranks", words=s.words) for s in shown]
        if 0 < len(topic) <= MAX_TOPIC:
            found.append(Idea(topic, brief[:MAX_BRIEF], " ".join(filter(None, [gap, *signs]))))
    if not found:
        raise BadReply(say("ideas-reply-malformed", label="IDEA:"))
    return found
