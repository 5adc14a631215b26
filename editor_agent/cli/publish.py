"""`export`, `publish` and `withdraw`."""

import argparse
import sys
from collections.abc import Iterable
from functools import partial
from typing import Any

from editor_agent.cli.display import conclude
from editor_agent.errors import UsageError
from editor_agent.language import one_line
from editor_agent.publish.outcome import Outcome
from editor_agent.settings import Settings
from editor_agent.storage import file_names
from editor_agent.storage.output_folder import OutputFolder

_NO_ARTICLES = "There are no articles yet."


def export(args: argparse.Namespace, settings: Settings, outputs: OutputFolder) -> int:
    from editor_agent.publish.export import export

    def notify(message: str) -> None:
        if not args.quiet:
            print(message, file=sys.stderr)

    slugs = [outputs.find(name) for name in args.slugs]
    outcomes = export(args.kind, args.dir, settings, outputs, args.url, args.title, notify, slugs)
    return conclude(_told(outcomes, args, outputs), args, _NO_ARTICLES)


def publish(args: argparse.Namespace, settings: Settings, outputs: OutputFolder) -> int:
    from editor_agent.publish.dispatch import publish
    from editor_agent.publish.wechat_drafts import WeChat
    from editor_agent.publish.wordpress import WordPress

    slugs = [outputs.find(name) for name in args.slugs]
    if args.force and not slugs:
        raise UsageError("--force replaces what people did at the other end, so name the articles")
    if args.to == "wechat" and args.live:
        raise UsageError("WeChat gets drafts only, which you send from its own editor; leave --live out")
    destinations: dict[str, Any] = {"wordpress": partial(WordPress, live=args.live), "wechat": WeChat}
    outcomes = publish(destinations[args.to](settings, outputs), slugs, args.force)
    return conclude(_told(outcomes, args, outputs), args, _NO_ARTICLES)


def withdraw(args: argparse.Namespace, settings: Settings, outputs: OutputFolder) -> int:
    from editor_agent.publish.takedown import withdraw

    slug = outputs.find(args.slug)
    nowhere = Outcome(slug, "held", notes=["it will not go out, and any export deletes it"])
    outcomes = _told(list(withdraw(settings, outputs, slug)) or [nowhere], args, outputs)
    # It has an outcome for each place, and counts once.
    troubles = [each for result in ("failed", "left") for each in outcomes if each.result == result]
    return conclude(outcomes if args.json else troubles[:1] or [Outcome(slug, "withdrawn")], args, _NO_ARTICLES)


def _told(outcomes: Iterable[Outcome], args: argparse.Namespace, outputs: OutputFolder) -> list[Outcome]:
    """Each line as soon as it is known, so that an interrupted run has said what it did."""
    from editor_agent.publish.citations import unnamed_notice

    seen = []
    for outcome in outcomes:
        seen.append(outcome)
        was_sent = outcome.place and outcome.result in ("created", "updated", "scheduled", "withdrawn")
        if was_sent and not (args.json or args.quiet):
            print(f"{outcome.result}  {outcome.slug}  {outcome.place}", flush=True)
        if outcome.notes and (outcome.result == "failed" or outcome.outdated or not args.quiet):
            kind = outcome.result if outcome.result in ("held", "left", "failed") else "note"
            print(f"{kind}: {outcome.slug}: {one_line('; '.join(outcome.notes))}", file=sys.stderr)
        if not args.quiet and (new := [title for title in outcome.unnamed if file_names.is_news(outputs.path, title)]):
            print(f"note: {outcome.slug}: {unnamed_notice(new)}", file=sys.stderr)
    return seen
