"""`check FILE`, for a draft that the user wrote."""

import glob
import sys
from argparse import Namespace
from collections import Counter
from pathlib import Path

from editor_agent.assignment import is_url
from editor_agent.cli.display import VERDICTS, dollars, print_json, quotation, watching
from editor_agent.errors import UsageError
from editor_agent.settings import Settings

_SHOWN = 300  # characters of a source


def is_draft(name: str, output: Path) -> bool:
    """An argument with a suffix or a slash is a file, unless it leads to an article's folder. A bare name is a folder
    of posts only if no slug begins with it."""
    path = Path(name).expanduser()
    is_bare = not path.suffix and path.name == name
    if is_bare and (not path.is_dir() or any(output.glob(f"{glob.escape(name)}*/article.json"))):
        return False
    folders = [path, output / name, *([path.parent] if path.name in ("index.md", "article.json") else [])]
    return not any((folder / "article.json").is_file() for folder in folders)


def check(args: Namespace, settings: Settings) -> int:
    if any(map(is_url, args.names)):
        raise UsageError("`check` reads files, not addresses; save the page as Markdown, text or Word, and check that")
    paths = [Path(name).expanduser() for name in args.names]
    return _check_posts(args, settings, paths) if paths[1:] or paths[0].is_dir() else _check_draft(args, settings)


def _check_posts(args: Namespace, settings: Settings, paths: list[Path]) -> int:
    from editor_agent.editing.old_posts import check_posts

    if args.web:
        raise UsageError("several files are checked against --sources alone; leave --web out, or check one file")
    with watching(quiet=False, detailed=False) as watcher:
        posts, notices, cost = check_posts(settings, paths, args.sources, watcher)
    wrong, failed = [post for post in posts if post.disagreements], [post for post in posts if post.failure]
    for notice in [*notices, *(f"{post.file} was not checked: {post.failure}" for post in failed)]:
        print(notice, file=sys.stderr)
    if args.json:
        print_json({"posts": [vars(post) | {"file": str(post.file)} for post in posts], "cost": cost})
        return int(bool(wrong or failed))
    for post in wrong:
        print(f"{post.file}: {len(post.disagreements)} to correct")
        for each in post.disagreements:
            print(f"    {each.text}\n        “{each.words}” ({each.source.place})")
    print(f"{len(wrong)} of {len(posts) - len(failed)} posts disagree with the documents; {dollars(cost)}")
    return int(bool(wrong or failed))


def _check_draft(args: Namespace, settings: Settings) -> int:
    from editor_agent.editing.draft_check import check_draft

    with watching(quiet=False, detailed=True) as watcher:
        report = check_draft(settings, Path(args.names[0]).expanduser(), args.sources, args.web, watcher)
    counts = Counter(finding.verdict for finding in report.findings)
    for notice in report.notices:
        print(notice, file=sys.stderr)
    if args.json:
        sentences = [
            vars(finding) | {"evidence": [vars(source) | {"words": words} for source, words in finding.evidence]}
            for finding in report.findings
        ]
        fields = {"file": args.names[0], "judged": report.judged, "sentences": sentences}
        print_json(fields | {"notices": report.notices, "cost": report.cost})
        return int(counts["unsupported"] > 0)
    for finding in report.findings:
        if finding.verdict in ("unsupported", "flagged"):
            print(f"{finding.text}\n    {VERDICTS[finding.verdict]}: {finding.reason}")
            for source, words in finding.evidence:
                print(quotation(words, source.place, _SHOWN))
    names = {} if report.judged else {"supported": "with no fault found"}  # word overlap vouches for nothing
    summary = ", ".join(f"{count} {names.get(verdict, verdict)}" for verdict, count in counts.items())
    print(f"{args.names[0]}: {summary}; {dollars(report.cost)}")
    if not report.judged:
        print("With no model key, only figures, dates, quotations and word overlap were checked.", file=sys.stderr)
    return int(counts["unsupported"] > 0)
