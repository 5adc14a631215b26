"""`serve` and `revise`."""

import os
import secrets
import socket
import sys
from argparse import Namespace
from importlib.util import find_spec
from urllib.parse import quote

from editor_agent.cli.display import print_json, watching
from editor_agent.editing import house_style
from editor_agent.errors import MissingExtra, UsageError
from editor_agent.runs.workspace import Workspace
from editor_agent.settings import Settings
from editor_agent.storage.output_folder import OutputFolder


def serve(args: Namespace, settings: Settings, outputs: OutputFolder) -> int:
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise MissingExtra("desk", "the desk")
    if not 0 <= args.port <= 65_535:
        raise UsageError(f"the port must be from 0 to 65535, not {args.port}")
    try:
        listener = socket.create_server(("127.0.0.1", args.port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise UsageError(f"cannot listen on port {args.port}: {cause}; choose another with --port") from None
    from editor_agent.desk.app import build_server

    token = settings.token or secrets.token_urlsafe(24)
    server = build_server(Workspace(settings, outputs), token, args.model)
    print("The desk is open at this link, until Ctrl-C:", file=sys.stderr)
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/?token={quote(token, safe='')}", flush=True)
    server.run([listener])
    return 0


def revise(args: Namespace, settings: Settings, outputs: OutputFolder) -> int:
    slug = outputs.find(args.slug)
    from editor_agent.editing.chat_agent import CHANGING
    from editor_agent.editing.conversation import ask

    with watching(quiet=False, detailed=True) as watcher:
        exchange = ask(workspace := Workspace(settings, outputs, watcher), slug, args.text)
    article = outputs.load(slug)
    tried = [step for step in exchange.steps if step.name in (each.name for each in CHANGING)]
    if args.json:
        fields = {"slug": slug, "status": article.status, "reasons": article.reasons} | vars(exchange)
        print_json(fields)
    else:
        print(*(step.result for step in tried), exchange.answer, sep="\n\n")
        if tried and article.reasons:
            print(f"held for review: {'; '.join(article.reasons)}", file=sys.stderr)
    for rule in (step.rule for step in exchange.steps if step.rule):
        _offer(workspace, rule)
    return int(bool(tried) and all(step.failed for step in tried))


def _offer(workspace: Workspace, rule: str) -> None:
    if not sys.stdin.isatty():
        print(f"Not kept as house style until you confirm it at the desk or in a terminal: {rule}", file=sys.stderr)
        return
    print(f"Keep as house style for all later articles: “{rule}” [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() in ("y", "yes"):
        house_style.keep(workspace, rule)
