"""`worker`."""

import sys
from argparse import Namespace

from editor_agent.cli.display import print_line
from editor_agent.cli.interruption import end_at_once_on_ctrl_c
from editor_agent.errors import UsageError
from editor_agent.runs.cluster.worker import Worker
from editor_agent.runs.workspace import Workspace
from editor_agent.settings import Settings


def worker(args: Namespace) -> int:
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
