"""What a command shows as it works, live on a terminal and in plain lines elsewhere, and when it ends."""

import json
import sys
import threading
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from textwrap import indent
from typing import Any

from editor_agent.language import one_line
from editor_agent.progress import Event, Watcher

VERDICTS = {
    "supported": "supported by its source",
    "no-claim": "states no fact",
    "flagged": "FLAGGED",
    "unsupported": "NOT SUPPORTED",
    "unchecked": "not checked",
}
_STAGES = {
    "title": "Looking the topic up",
    "research": "Researching and planning",
    "write": "Writing and checking",
    "summary": "Putting it together",
    "image": "Making the cover",
}


def quotation(words: str, place: str, most: int = 10_000) -> str:
    """A source's words, indented. A query's result keeps its lines."""
    if "\n| --- |" in words and not words.startswith("|"):
        return indent(f"{words}\n({place})", "    ")
    line = one_line(words)
    return f"    “{line if len(line) <= most else line[:most] + '…'}” ({place})"


def dollars(cost: float | None) -> str:
    if cost is None:
        return "price unknown"
    return f"${cost:.4f}" if cost < 1 else f"${cost:,.2f}"


def print_json(report: object) -> None:
    print(json.dumps(report, default=vars, ensure_ascii=False, indent=1))


def conclude(reports: Sequence[Any], args: Namespace, if_none: str) -> int:
    """Prints how many had each `result`, or the reports as JSON, and gives the exit status."""
    counts = Counter(report.result for report in reports)
    if args.json:
        print_json(reports)
    elif not args.quiet:
        print(", ".join(f"{count:,} {result}" for result, count in counts.items()) or if_none)
    return 1 if counts["failed"] else 0


@contextmanager
def watching(quiet: bool, detailed: bool) -> Iterator[Watcher | None]:
    """`detailed` shows one article step by step; otherwise there is a line for each article of a batch."""
    if quiet:
        yield None
    elif sys.stderr.isatty():
        live = _Live(detailed)
        try:
            yield _without_repeats(live.show)
        finally:
            live.screen.stop()
    else:
        yield _without_repeats(partial(print_line, detailed=detailed))


def _without_repeats(watcher: Watcher) -> Watcher:
    """Articles that share their documents give the same notices."""
    given: dict[str, Event] = {}

    def watch(event: Event) -> None:
        if event.kind != "notice" or given.setdefault(event.text, event) is event:
            watcher(event)

    return watch


def print_line(event: Event, detailed: bool = False) -> None:
    if line := _line(event, detailed):
        sys.stderr.write(line + "\n")  # one write, so that threads do not mix their lines


def _line(event: Event, detailed: bool) -> str:
    match event.kind:
        case "notice":
            return one_line(event.text)
        case "done" if not detailed:
            return f"{event.slug}: {event.text}"
        case "error" if not detailed:
            return f"{event.slug}: failed: {event.text}"
        case "stage" if detailed:
            return _STAGES.get(event.text, "")
        case "tool_call" if detailed:
            return f"  {event.text}: {one_line(str(next(iter(event.data['arguments'].values()), '')))[:100]}"
        case "retry" if detailed:
            return f"  {event.text}"
        case "section" if detailed:
            from editor_agent.draft import plain

            return f"  done: {plain(event.text) or 'the opening'}"
    return ""


class _Live:
    def __init__(self, detailed: bool) -> None:
        from rich.console import Console
        from rich.live import Live
        from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

        self._drafts: dict[int, str] = {}  # by the place of each writer's stretch
        columns = SpinnerColumn(), TextColumn("{task.description}"), BarColumn(20), TimeElapsedColumn()
        self.bar = Progress(*columns, TextColumn("{task.fields[spent]}"), console=Console(stderr=True))
        self.screen = Live(console=self.bar.console, transient=True, get_renderable=self._view)
        self._task = self.bar.add_task("Starting", total=None, spent="")
        self._detailed, self._lock = detailed, threading.Lock()
        self._tokens, self._done, self._total = 0, 0, 0
        self._cost: float | None = 0.0

    def _view(self) -> Any:
        """The bar, under the latest lines of the draft."""
        from rich.console import Group
        from rich.panel import Panel
        from rich.text import Text

        if not (draft := "\n\n".join(text for _, text in sorted(self._drafts.copy().items()))):
            return self.bar
        console = self.bar.console
        lines = Text(draft, "dim").wrap(console, max(10, console.width - 4))[-max(3, console.height // 2) :]
        return Group(Panel(Text("\n").join(lines), title="Draft, not yet checked"), self.bar)

    def show(self, event: Event) -> None:
        with self._lock:
            if line := _line(event, self._detailed):
                self.bar.console.print(line, markup=False, highlight=False, emoji=False)
            if event.data.get("bar"):  # a download is about to draw a bar of its own
                self.screen.stop()
                return
            self.screen.start()
            if event.kind == "draft":
                self._drafts[event.data["place"]] = event.data["markdown"]
            elif event.kind == "section":
                self._drafts = {}
            elif event.kind == "usage":
                self._tokens += event.data["tokens"]
                self._cost = (
                    None if self._cost is None or event.data["cost"] is None else self._cost + event.data["cost"]
                )
                self.bar.update(self._task, spent=f"{self._tokens:,} tokens, {dollars(self._cost)}")
            elif self._detailed and event.kind == "stage" and event.text in _STAGES:
                done = list(_STAGES).index(event.text)
                self.bar.update(self._task, description=_STAGES[event.text], completed=done, total=len(_STAGES))
            elif not self._detailed:
                self._total = event.data.get("articles", self._total)
                self._done += event.kind in ("done", "error")
                description = f"{self._done:,} of {self._total:,} articles"
                self.bar.update(self._task, description=description, completed=self._done, total=self._total)
