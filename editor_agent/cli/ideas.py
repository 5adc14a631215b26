"""`ideas`."""

import csv
import sys
from argparse import Namespace

from editor_agent.blog.ideas import ideas as ideas_for
from editor_agent.cli.display import dollars, print_json, watching
from editor_agent.errors import UsageError
from editor_agent.runs.workspace import Workspace
from editor_agent.settings import Settings
from editor_agent.storage.output_folder import OutputFolder


def ideas(args: Namespace, settings: Settings, outputs: OutputFolder) -> int:
    if not (blog := args.blog or settings.blog):
        raise UsageError("give your site with --blog or EDITOR_BLOG: its address, sitemap, feed or folder of Markdown")
    with watching(args.quiet, detailed=True) as watcher:
        found, cost = ideas_for(Workspace(settings, outputs, watcher), blog, args.count, args.brief, args.lang)
    if args.json:
        print_json(found)
    else:
        table = csv.writer(sys.stdout, lineterminator="\n")
        table.writerow(["topic", "brief", "reason"])
        # A spreadsheet would take a cell that begins with one of these signs for a formula.
        table.writerows([cell.lstrip("=+-@# ") for cell in vars(idea).values()] for idea in found)
    if not args.quiet:
        print(f"{len(found)} ideas; {dollars(cost)}. Save them as a .csv file for `batch`.", file=sys.stderr)
    return 0
