"""The commands and their options. Each names the function that runs it, which is imported only then."""

import argparse
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        hint = "put a topic in quotes, or see" if re.match("unrecognized arguments: [^-]", message) else "see"
        self.exit(2, f"{self.prog}: {message} ({hint} --help)\n")


class _Version(argparse.Action):
    """Looking the version up takes as long as all the rest of --help."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object) -> NoReturn:
        from importlib.metadata import version

        print(parser.prog, version("editor-agent"))
        parser.exit()


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    """argparse takes no more slugs once an option has followed the folder of an export."""
    parser = build_parser()
    args, rest = parser.parse_known_args(arguments)
    if "slugs" not in args or any(word.startswith("-") for word in rest):
        return parser.parse_args(arguments)
    args.slugs += rest
    return args


def build_parser() -> Parser:
    parser = Parser(prog="editor-agent", description="Topics in; researched, cited and checked articles out.")
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, run: str, summary: str, *, outputs: bool = True, reports: bool = True) -> Parser:
        added = commands.add_parser(name, help=summary, description=summary)
        added.set_defaults(run=run)
        if outputs:
            added.add_argument("--output", type=Path, default=Path("output"), metavar="DIR", help="default: ./output")
        if reports:
            added.add_argument("--json", action="store_true", help="report as JSON")
        return added

    write = command("write", "write.write", "write one article")
    plan = command("plan", "write.plan", "research a topic, and print an outline to edit")
    for each in (write, plan):
        each.add_argument("topic", metavar="TOPIC")
        each.add_argument("--outline", type=Path, metavar="FILE", help="keep to these sections, a ## line each")
        _writing_options(each)

    batch = command("batch", "write.batch", "write a list of topics")
    batch.add_argument("topics", nargs="+", metavar="LIST", help="a text, CSV or xlsx file, a feed, or - for stdin")
    _writing_options(batch)
    batch.add_argument("--concurrency", type=int, metavar="N", help="articles at a time (default: 8; queued, 128)")
    batch.add_argument("--budget", type=float, metavar="USD", help="the most that this run may spend")
    batch.add_argument("--limit", type=int, metavar="N", help="take only the next N unwritten topics")
    batch.add_argument("--pick", type=int, metavar="N", help="choose the N new stories that best fit --brief")
    batch.add_argument("--round-up", metavar="TITLE", help="make one article of the feeds' best stories (default: 10)")
    batch.add_argument("--every", choices=["day", "week"], help="write a dated edition of each topic")
    batch.add_argument("--queue", action="store_true", help="have workers write them, through EDITOR_DATABASE_URL")
    ideas = command("ideas", "ideas.ideas", "print topics that your site's readers search for, and it lacks")
    ideas.add_argument("count", nargs="?", type=int, default=10, metavar="N", help="default: 10")
    ideas.add_argument("--brief", default="", metavar="TEXT", help="what the ideas should be about, or for whom")
    ideas.add_argument("--lang", metavar="L", help="a language tag (default: that of your posts)")
    _model_option(ideas)
    _quiet_option(ideas)
    for each in (write, batch, ideas):
        each.add_argument("--blog", metavar="SITE|SITEMAP|FEED|DIR", help="your existing posts (default: EDITOR_BLOG)")
    worker = command("worker", "write.worker", "write what `batch --queue` asks for", outputs=False, reports=False)
    worker.add_argument("--concurrency", type=int, default=8, metavar="N", help="articles at a time (default: 8)")

    command("status", "reports.status", "list articles, failures and spend")
    command("show", "reports.show", "print each sentence with its verdict and evidence").add_argument(
        "slug", metavar="SLUG"
    )
    check = command("check", "reports.check", "check an article that was edited, or a draft of your own")
    check.add_argument("names", nargs="+", metavar="SLUG|FILE|DIR", help="an article, or Markdown, text or Word files")
    check.add_argument("--sources", action="append", default=[], metavar="PATH|URL", help="what a draft rests on")
    check.add_argument("--web", action="store_true", help="also search the web, with words from the draft")
    _model_option(check)
    command("approve", "reports.approve", "make a reviewed article ready").add_argument("slug", metavar="SLUG")
    refresh = command("refresh", "refresh.refresh", "read the sources again, and hold what they no longer support")
    refresh.add_argument("slugs", nargs="*", metavar="SLUG", help="default: all that are ready, or have gone out")
    refresh.add_argument("--web", action="store_true", help="also propose what has happened since, as a revision")
    _model_option(refresh)
    _quiet_option(refresh)
    remove = command("remove", "reports.remove", "take an article or a waiting topic off the list", reports=False)
    remove.add_argument("slug", metavar="SLUG")
    revise = command("revise", "desk.revise", "change an article as you describe")
    revise.add_argument("slug", metavar="SLUG")
    revise.add_argument("text", metavar="TEXT", help="what to change")
    _model_option(revise)
    serve = command("serve", "desk.serve", "open the review desk", reports=False)
    serve.add_argument("--port", type=int, default=8765, metavar="N", help="default: 8765")
    _model_option(serve)

    export = command("export", "publish.export", "export the ready articles")
    export.add_argument("kind", choices=["html", "hugo", "wechat", "docx", "pdf"])
    export.add_argument("dir", type=Path, metavar="DIR")
    export.add_argument("slugs", nargs="*", metavar="SLUG", help="default: all")
    export.add_argument("--url", help="the site's public address, for its feed and link previews; it is remembered")
    export.add_argument("--title", help="the site's name; it is remembered")
    _quiet_option(export)
    publish = command("publish", "publish.publish", "send the ready articles to WordPress or WeChat")
    publish.add_argument("slugs", nargs="*", metavar="SLUG", help="default: all")
    publish.add_argument("--live", action="store_true", help="publish them, instead of making drafts")
    publish.add_argument("--to", choices=["wordpress", "wechat"], default="wordpress", help="default: wordpress")
    publish.add_argument("--force", action="store_true", help="even if they were edited or taken down there")
    _quiet_option(publish)
    withdraw = command("withdraw", "publish.withdraw", "take an article down, and keep it from going out")
    withdraw.add_argument("slug", metavar="SLUG")
    _quiet_option(withdraw)

    graph = command("graph", "write.graph", "draw the graph as Mermaid and PNG", outputs=False, reports=False)
    graph.add_argument("--out", type=Path, default=Path("graph.png"), metavar="FILE", help="default: graph.png")
    _model_option(command("doctor", "doctor.doctor", "try the settings and say what to mend"))
    return parser


def _writing_options(parser: Parser) -> None:
    add = parser.add_argument
    add("--sources", action="append", default=[], metavar="PATH|URL", help="write from these alone; may be repeated")
    add("--web", action="store_true", help="search the web as well as --sources")
    add("--lang", metavar="L", help="a language tag, such as en, zh, de or pt-BR (default: the topic's)")
    add("--site", action="append", default=[], metavar="DOMAIN", help="use only this site's pages; may be repeated")
    add("--not-site", action="append", default=[], metavar="DOMAIN", help="never use this site; may be repeated")
    add("--words", type=int, metavar="N", help="length (default: 1,200 words, or 2,000 Chinese characters)")
    add("--brief", default="", metavar="TEXT", help="what the article should say or stress; it counts as a source")
    add("--link", action="append", default=[], metavar="URL", help="link to this where it fits; may be repeated")
    add("--style", type=Path, metavar="FILE", help="instructions or sample posts for the voice")
    add("--pictures", metavar="commons|DIR", help="illustrate it from Wikimedia Commons, or from this folder")
    add("--recent", choices=["day", "week", "month", "year"], help="use only web sources this recent")
    add(
        "--quick",
        action="store_true",
        help="write in less time, with less research and no editor; it is checked as fully",
    )
    add("--force", action="store_true", help="write again; the old version goes to .history")
    _model_option(parser)
    _quiet_option(parser)


def _model_option(parser: Parser) -> None:
    parser.add_argument("--model", metavar="M", help="provider:name, in place of EDITOR_MODEL")


def _quiet_option(parser: Parser) -> None:
    parser.add_argument("--quiet", action="store_true", help="say nothing unless something failed or is held")
