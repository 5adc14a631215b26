"""`write`, `plan`, `batch`, `worker` and `graph`."""

import re
import shlex
import sys
from argparse import Namespace
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

from editor_agent.article import Usage
from editor_agent.assignment import Assignment, assign
from editor_agent.cli.display import dollars, print_json, print_line, watching
from editor_agent.cli.process import end_at_once_on_ctrl_c
from editor_agent.commission import commission
from editor_agent.errors import BudgetSpent, UsageError
from editor_agent.files import read_text
from editor_agent.outline import read_outline_file
from editor_agent.progress import summed_up
from editor_agent.runs import article_run
from editor_agent.runs.attempt import Outcome, attempt
from editor_agent.runs.batch import Batch, edition_options, run_batch
from editor_agent.runs.requirements import vet
from editor_agent.runs.workspace import Workspace
from editor_agent.settings import Settings
from editor_agent.storage.output_folder import OutputFolder
from editor_agent.topics.lists import read_topics

_TERMS = ("concurrency", "budget", "limit", "force")


def write(args: Namespace, settings: Settings, outputs: OutputFolder) -> int:
    assignment = _assignment(args)
    with watching(args.quiet, detailed=True) as watcher:
        how = partial(attempt, in_a_list=False)
        workspace = Workspace(settings, outputs, watcher, is_watched=True)
        chosen = commission(workspace, [assignment], blog=args.blog, force=args.force, only_warn=True)
        done = run_batch(workspace, chosen.assignments, force=args.force, how=how)
    [outcome] = done.outcomes
    if args.json:
        _report_in_json(done, outputs)
    if done.stop:
        raise done.stop
    if outcome.status and not args.json and not args.quiet:
        print(args.output / outcome.slug / "index.md")
    if outcome.result == "skipped" and not args.quiet:
        print("It is written already; --force writes it again.", file=sys.stderr)
    if outcome.result == "written" and not args.quiet:
        print(f"Written: {outcome.tokens:,} tokens, {dollars(outcome.cost)}.", file=sys.stderr)
    if args.quiet and not args.json:  # otherwise they were said as they came up
        sys.stderr.writelines(f"{notice}\n" for notice in summed_up(outcome.notices))
    if remark := _remark(outcome):
        print(remark if outcome.status else f"editor-agent: {remark}", file=sys.stderr)
    if outcome.outage_stage == "search":
        command = f"make article TOPIC={shlex.quote(assignment.topic)} SOURCES=notes/"
        print(f"With no network, write from your own notes: {command}", file=sys.stderr)
    return 0 if outcome.status else 1


def plan(args: Namespace, settings: Settings, outputs: OutputFolder) -> int:
    assignment = _assignment(args)
    vet(settings, [assignment], budgeted=False)
    with watching(args.quiet, detailed=True) as watcher:
        outline = article_run.plan(Workspace(settings, outputs, watcher), assignment)
    if args.json:
        print_json({"slug": assignment.slug, "outline": outline.markdown})
    else:
        print(outline.markdown, end="")
    if not args.quiet:
        print("Save this outline and edit it. Then repeat the command as `write --outline FILE`.", file=sys.stderr)
    return 0


def _assignment(args: Namespace) -> Assignment:
    looks_like_a_file = re.search(r"(?i)\.(txt|md|csv|tsv|xlsx)$", args.topic) and len(args.topic.encode()) < 255
    if looks_like_a_file and Path(args.topic).is_file():
        raise UsageError(f"{args.topic} is a file: `batch` writes a list of topics, and --sources takes notes")
    return assign(args.topic, **_options(args), outline=read_outline_file(args.outline))


def batch(args: Namespace, settings: Settings, outputs: OutputFolder) -> int:
    if args.queue and args.model:
        raise UsageError("with --queue each worker uses its own EDITOR_MODEL; leave --model out")
    with watching(args.quiet, detailed=False) as watcher:
        options: dict[str, Any] = _options(args) | edition_options(args.every, args.recent)
        workspace = Workspace(settings, outputs, watcher)
        topics = read_topics(args.topics, options, partial(workspace.report, "notice"), warn=_warn)
        round_up = None if args.round_up is None else assign(args.round_up, **options)
        choices = {name: getattr(args, name) for name in ("blog", "pick", "brief", "limit", "force")}
        chosen = commission(workspace, topics, round_up=round_up, **choices)
        terms = {name: value for name in _TERMS if (value := getattr(args, name)) is not None}
        terms["budget"] = chosen.left_of(args.budget)
        if args.queue:
            from editor_agent.runs.cluster.orders import run_queued

            done = run_queued(workspace, chosen.assignments, **terms)
        else:
            done = run_batch(workspace, chosen.assignments, **terms)
    done = chosen.with_set_aside(done)
    if args.json:
        _report_in_json(done, outputs)
    else:
        _print_table(done, args.quiet)
    if isinstance(done.stop, UsageError):
        raise done.stop
    if done.stop:
        cause = str(done.stop).rstrip(".")
        more = ", or a larger --budget gets further" if isinstance(done.stop, BudgetSpent) else ""
        print(f"editor-agent: stopped: {cause}. The same command goes on from here{more}.", file=sys.stderr)
    return 0 if done.ok else 1


def _warn(message: str) -> None:
    """Also with --quiet, since cron must hear of a feed that is down."""
    print(message, file=sys.stderr)


def worker(args: Namespace) -> int:
    from editor_agent.runs.cluster.worker import Worker

    end_at_once_on_ctrl_c()  # it then waits for its calls by itself, for as long as they take
    settings = Settings.load()
    if args.concurrency < 1:
        raise UsageError("concurrency must be above 0")
    concurrency = 1 if settings.embedded else args.concurrency
    with Workspace.scratch(settings, print_line, settings.database_url) as workspace:  # the batch saves the articles
        ready = Worker(workspace, concurrency)
        model = "the embedded model" if settings.embedded else f"{settings.provider}:{settings.model}"
        print(f"Ready to write with {model}, {concurrency} at a time.", file=sys.stderr)
        ready.run()
    return 0


def graph(args: Namespace) -> int:
    from editor_agent.render.diagram import draw_graph
    from editor_agent.runs.agent import build_agent

    picture = draw_graph(build_agent(), args.out)
    print(picture.with_suffix(".png"), picture.with_suffix(".mmd"), sep="\n")
    return 0


def _options(args: Namespace) -> dict[str, Any]:
    names = ("lang", "words", "brief", "sources", "web", "recent", "site", "not_site", "link", "quick", "pictures")
    options = {name: getattr(args, name) for name in names}
    return options | {"style": read_text(args.style) if args.style else ""}


def _remark(outcome: Outcome) -> str:
    reasons = "; ".join(outcome.reasons)
    remarks = []
    if outcome.result == "failed":
        remarks.append(f"failed: {reasons}")
    if outcome.result == "parked":
        remarks.append(f"parked after three failures, until --force: {reasons}")
    if outcome.result in ("removed", "covered"):
        remarks.append(reasons)
    if outcome.status == "needs-review":
        remarks.append(f"held for review: {reasons}")
    if outcome.changed:
        remarks.append("its options changed after it was written; --force writes it again")
    return "; ".join(remarks)


def _print_table(done: Batch, quiet: bool) -> None:
    """With `quiet`, only this run's failures and holds, so that cron sends mail only when there is news."""
    said: set[str] = set()
    for outcome in done.outcomes:
        notices = [notice for notice in outcome.notices if notice not in said]
        said.update(notices if outcome.result == "written" else [])
        remark = "; ".join(filter(None, [_remark(outcome), *summed_up(notices)]))
        is_newly_covered = outcome.result == "covered" and outcome.notices
        worked_on = outcome.result in ("written", "failed") or is_newly_covered
        if (worked_on and remark) if quiet else (worked_on or remark):
            figures = f"{outcome.tokens:,} tokens  {dollars(outcome.cost)}" if outcome.result == "written" else ""
            remark = remark.removeprefix("failed: ")  # the first column says so
            print(f"{outcome.result:<8} {figures:>24}  {outcome.slug}" + (f"\n{'':9}{remark}" if remark else ""))
    if not quiet:
        counts = Counter(outcome.result for outcome in done.outcomes)
        cost = sum((Usage(cost=outcome.cost) for outcome in done.outcomes), Usage()).cost
        summary = ", ".join(f"{count:,} {result}" for result, count in counts.items()) or "no topics"
        print(summary + (f"; the new articles cost {dollars(cost)}" if counts["written"] else ""))


def _report_in_json(done: Batch, outputs: OutputFolder) -> None:
    articles = [
        vars(each) | {"folder": str(outputs.path / each.slug) if each.status else None} for each in done.outcomes
    ]
    print_json({"articles": articles, "stopped": done.stop and str(done.stop)})
