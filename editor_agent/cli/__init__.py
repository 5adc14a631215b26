"""The `editor-agent` command: parse, run one command, and end with one line and a status if it fails."""

import io
import os
import sys
from importlib import import_module
from typing import NoReturn

from editor_agent.cli import process
from editor_agent.cli.parser import parse
from editor_agent.errors import EditorError, MissingExtra, UsageError

INSTALL_AND_RETRY = {"local": 3, "anthropic": 4}  # exit statuses that have the Makefile install an extra


def main() -> NoReturn:
    process.tune_for_threads(sys.argv[1:])
    for stream in (sys.stdout, sys.stderr):  # cron and Windows pipes are not UTF-8 by themselves
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        process.wait_for_calls_on_ctrl_c()
        status = run(sys.argv[1:])
        process.raise_if_interrupted()
    except KeyboardInterrupt:
        print("editor-agent: interrupted; the same command goes on from here", file=sys.stderr)
        status = 130
    try:
        sys.stdout.flush()
    finally:
        os._exit(status)  # all is saved as it happens, so no thread need be waited for


def run(arguments: list[str]) -> int:
    args = parse(arguments)
    from editor_agent.settings import Settings
    from editor_agent.storage.output_folder import OutputFolder

    make_installs = os.environ.get("EDITOR_MAKE_INSTALLS", "").split()
    try:
        module, name = args.run.split(".")
        command = getattr(import_module(f"editor_agent.cli.{module}"), name)
        if "output" not in args:
            return int(command(args))
        settings = Settings.load(model=getattr(args, "model", None))
        if "anthropic" in make_installs:  # the desk would find out only once it is open
            settings.require_extras()
        if args.run == "reports.check":
            from editor_agent.cli import drafts

            if args.names[1:] or drafts.is_draft(args.names[0], args.output):
                return drafts.check(args, settings)  # which needs no output folder, and makes none
        return int(command(args, settings, OutputFolder(args.output, settings.database_url)))
    except BrokenPipeError:
        return 1
    except (EditorError, OSError) as error:
        if isinstance(error, MissingExtra) and error.extra in make_installs:
            return INSTALL_AND_RETRY[error.extra]
        print(f"editor-agent: {error}", file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
