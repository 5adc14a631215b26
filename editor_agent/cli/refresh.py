"""`refresh`."""

import sys
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

from editor_agent.cli.display import conclude
from editor_agent.editing.source_refresh import refresh as read_again
from editor_agent.errors import ArticleError, BadFile, UsageError
from editor_agent.holds import UPDATED
from editor_agent.publish.places import all_places, places_of
from editor_agent.runs.workspace import Workspace
from editor_agent.settings import Settings
from editor_agent.storage.output_folder import OutputFolder

AT_ONCE = 8


@dataclass(frozen=True)
class _Report:
    slug: str
    result: Literal["unchanged", "confirmed", "held", "updated", "failed"]
    reasons: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


def refresh(args: Namespace, settings: Settings, outputs: OutputFolder) -> int:
    if args.web and settings.embedded:
        raise UsageError("the embedded model cannot revise, so --web needs a model key such as DEEPSEEK_API_KEY")
    if args.web and settings.search_engine == "wikipedia":
        raise UsageError("Wikipedia cannot be searched by date, so --web needs a search key such as SERPER_API_KEY")
    slugs = [outputs.find(name) for name in args.slugs]
    slugs = slugs or _ready_or_out(outputs)
    reports, pool = [], ThreadPoolExecutor(AT_ONCE)
    try:
        for report in pool.map(partial(_refreshed, Workspace(settings, outputs), args.web), dict.fromkeys(slugs)):
            reports.append(report)
            if not args.json:
                _print(report, outputs, args.quiet)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    return conclude(reports, args, "No article is ready.")


def _refreshed(workspace: Workspace, web: bool, slug: str) -> _Report:
    try:
        done = read_again(workspace, slug)
        if done.holds:
            return _Report(slug, "held", [hold.words for hold in done.holds], done.notices)
        article = workspace.outputs.load(slug)
        if web and article.assignment.web and UPDATED not in article.holds:
            from editor_agent.editing.news_update import update

            steps = update(workspace, slug)
            done.notices.extend(step.result for step in steps if step.failed)
            if saved := [line for step in steps if not step.failed for line in step.result.splitlines()]:
                return _Report(slug, "updated", saved, done.notices)
    except (ArticleError, BadFile, OSError) as error:
        return _Report(slug, "failed", [str(error)])
    return _Report(slug, "confirmed" if done.judged else "unchanged", notices=done.notices)


def _ready_or_out(outputs: OutputFolder) -> list[str]:
    entries = outputs.entries()
    places = all_places(outputs, [entry.slug for entry in entries if entry.status != "ready"])
    return [e.slug for e in entries if e.status == "ready" or any(place.may_be_read for place in places[e.slug])]


def _print(report: _Report, outputs: OutputFolder, quiet: bool) -> None:
    for notice in [] if quiet else report.notices:
        print(f"{report.slug}: {notice}", file=sys.stderr)
    if not report.reasons:
        return
    lines = list(report.reasons)
    if report.result == "updated":
        lines.append("it is held until you `approve` it, or undo the update at the desk or with `revise`")
    if report.result == "held":
        lines += [place.earlier for place in places_of(outputs, report.slug) if place.may_be_read]
    print(f"{report.result:<8} {report.slug}", *lines, sep=f"\n{'':9}", flush=True)
