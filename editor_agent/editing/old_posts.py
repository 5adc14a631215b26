"""Which sentences of many old posts disagree with today's documents. What the documents do not mention is no fault."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from editor_agent.article import Source
from editor_agent.assignment import assign, digest
from editor_agent.calls.threads import all_at_once
from editor_agent.draft import plain
from editor_agent.editing.draft_check import KINDS, read_sentences_of
from editor_agent.errors import ArticleError, UsageError
from editor_agent.factcheck import Text, objections_to
from editor_agent.limits import MAX_OLD_POSTS
from editor_agent.messages import say
from editor_agent.progress import Watcher
from editor_agent.runs.workspace import Workspace
from editor_agent.settings import Settings
from editor_agent.sources.dossier import choose
from editor_agent.writer.job import Job

EVIDENCE_BYTES = 30_000  # of the documents, for one post


@dataclass(frozen=True)
class Disagreement:
    text: str
    source: Source
    words: str  # the source's


@dataclass(frozen=True)
class OldPost:
    file: Path
    disagreements: list[Disagreement] = field(default_factory=list)
    failure: str = ""


def check_posts(
    settings: Settings, places: Sequence[Path], sources: Sequence[str], watcher: Watcher | None = None
) -> tuple[list[OldPost], list[str], float | None]:
    """The posts, those with most disagreements first; notices about the documents; and the cost."""
    files = list(dict.fromkeys(file for place in places for file in _files_at(place)))
    if not sources:
        raise UsageError(say("posts-need-sources"))
    if not settings.judge:
        raise UsageError(say("needs-a-model-key", feature="check DIR"))
    if len(files) > MAX_OLD_POSTS:
        raise UsageError(say("too-many-posts", count=f"{len(files):,}", limit=f"{MAX_OLD_POSTS:,}"))
    with Workspace.scratch(settings, watcher) as workspace:
        assignment = assign("old posts", lang="en", sources=sources)
        library = workspace.job(assignment).library
        library.exclude = {file.resolve() for file in files}
        library.own_version()  # before any call is paid for, in case there is nothing to read
        jobs = {file: replace(workspace.job(assignment, slug=digest(str(file))), library=library) for file in files}
        posts = all_at_once(partial(_checked, jobs), files)
        costs = [job.cost() for job in jobs.values()]
        cost = None if None in costs else sum(filter(None, costs))
        return sorted(posts, key=lambda post: -len(post.disagreements)), library.left_out(), cost


def _files_at(place: Path) -> list[Path]:
    if not place.is_dir():
        return [place]
    files = [file for file in sorted(place.rglob("*")) if file.suffix.lower() in KINDS and file.is_file()]
    if not (shown := [f for f in files if not any(part.startswith(".") for part in f.relative_to(place).parts)]):
        raise UsageError(say("folder-without-posts", folder=place, kinds=", ".join(KINDS)))
    return shown


def _checked(jobs: dict[Path, Job], file: Path) -> OldPost:
    job = jobs[file]
    try:
        sentences = [each for each in read_sentences_of(file) if each.kind != "code"]
        claims = [plain(each.text) for each in sentences]
        found = job.library.own_passages(claims)
        passages = choose(found, claims, job.room(EVIDENCE_BYTES, 4_000), (), job.library.by_meaning)
        evidence = replace(job.evidence(passages), as_cited=True, is_newer=True)
        objections = objections_to(job.judge, Text([sentences]), evidence, list(range(len(sentences))))()
    except (UsageError, ArticleError) as error:
        return OldPost(file, failure=job.settings.redact(str(error)))
    sources = {passage.id: passage.source for passage in passages}
    by_documents = sorted((place, each) for place, each in objections.items() if each.cite)
    return OldPost(file, [Disagreement(claims[place], sources[it.cite], it.words) for place, it in by_documents])
