"""`status`, `show`, `check`, `approve` and `remove`."""

import sys
from argparse import Namespace
from collections import Counter

from editor_agent.article import Article, Change, Sentence
from editor_agent.cli.display import VERDICTS, dollars, print_json, quotation, watching
from editor_agent.errors import UsageError
from editor_agent.publish.places import all_places
from editor_agent.publish.records import Place
from editor_agent.settings import Settings
from editor_agent.storage.index import Entry
from editor_agent.storage.output_folder import EDITED, OutputFolder, text_hash


def status(args: Namespace, _settings: Settings, outputs: OutputFolder) -> int:
    entries = outputs.entries()
    spend = sum(entry.cost or 0 for entry in entries)
    places = all_places(outputs, [entry.slug for entry in entries])
    if args.json:
        articles = [vars(entry) | _where(entry, places[entry.slug]) for entry in entries]
        print_json({"articles": articles, "cost": spend})
        return 0
    for entry in sorted(entries, key=lambda entry: entry.status != "ready"):  # what needs a person comes last, in view
        cost = "" if entry.cost is None else dollars(entry.cost)
        print(f"{entry.status:<12} {entry.date[:10]:<10} {cost:>8}  {entry.slug}")
        for reason in entry.reasons:
            print(f"{'':13}{reason}")
        for place in places[entry.slug]:
            print(f"{'':13}{place.words if entry.status == 'ready' else place.earlier}")
    counts = ", ".join(f"{count:,} {name}" for name, count in Counter(entry.status for entry in entries).items())
    unpriced = sum(entry.cost is None and bool(entry.title) for entry in entries)
    rest = f", and {unpriced:,} at an unknown price" if unpriced else ""
    print(f"{counts}; {dollars(spend)} spent{rest}" if entries else f"No articles in {outputs.path} yet.")
    return 0


def _where(entry: Entry, places: list[Place]) -> dict[str, object]:
    public = [place.address for place in places if place.state == "public"]
    return {"places": list(map(vars, places)), "still_at": public if entry.status == "needs-review" else []}


def show(args: Namespace, _settings: Settings, outputs: OutputFolder) -> int:
    article = outputs.load(slug := outputs.find(args.slug))
    if args.json:
        print(article.to_json())
        return 0
    status, reasons = article.status, article.reasons
    if text_hash(outputs.text(slug)) != article.text_hash:
        from editor_agent.editing.edited_text import read_back

        article = read_back(article, outputs.text(slug))
        status, reasons = "needs-review", [*reasons, EDITED]
    print(f"{slug}: {status}, written by {article.model}")
    for remark in reasons + article.notices + article.missing_charts:
        print(f"  {remark}")
    _print_part(article, "# ", [article.title, *article.lead], article.changes)
    for section in article.sections:
        _print_part(article, "## ", [section.heading, *section.sentences], section.changes)
    print(f"\n{'stage':<9}{'calls':>6}{'tokens in':>11}{'out':>8}{'seconds':>9}  cost")
    for stage, used in (article.usage | {"total": article.total_usage}).items():
        tokens = f"{used.input_tokens:>11,}{used.output_tokens:>8,}"
        print(f"{stage:<9}{used.calls:>6}{tokens}{used.seconds:>9.1f}  {dollars(used.cost)}")
    return 0


def check(args: Namespace, settings: Settings, outputs: OutputFolder) -> int:
    slug = outputs.find(args.names[0])
    if args.sources or args.web:
        raise UsageError("an article is checked against its own sources; --sources and --web are for a draft")
    from editor_agent.editing.article_check import check_article
    from editor_agent.editing.source_refresh import refresh
    from editor_agent.runs.workspace import Workspace

    with watching(quiet=False, detailed=True) as watcher:
        workspace = Workspace(settings, outputs, watcher)
        if text_hash(outputs.text(slug)) == outputs.load(slug).text_hash:  # then only a source can have changed
            for notice in refresh(workspace, slug).notices:
                print(notice, file=sys.stderr)
        article = check_article(workspace, slug)
    doubted = [sentence for sentence in article.sentences if sentence.verdict in ("unsupported", "flagged")]
    if not args.json:
        for sentence in doubted:
            _print_sentence(article, sentence)
    _print_status(article, args.json, doubted)
    return int(any(sentence.fails for sentence in doubted))


def approve(args: Namespace, _settings: Settings, outputs: OutputFolder) -> int:
    from editor_agent.editing import article_save

    _print_status(article_save.approve(outputs, outputs.find(args.slug)), args.json, [])
    return 0


def remove(args: Namespace, settings: Settings, outputs: OutputFolder) -> int:
    from editor_agent.publish import takedown
    from editor_agent.runs.workspace import Workspace

    slug = outputs.find(args.slug, unwritten=True)
    kept = f"; its folder is in {outputs.path / '.history' / slug}" if outputs.has(slug) else ""
    places = takedown.remove(Workspace(settings, outputs), slug)
    print(f"Removed {slug}{kept}. A list that still has its topic will write it again.")
    for place in places:
        print(f"  {place.words}")
    return 0


def _print_status(article: Article, as_json: bool, doubted: list[Sentence]) -> None:
    if as_json:
        fields = {"slug": article.slug, "status": article.status, "reasons": article.reasons, "sentences": doubted}
        print_json(fields | {"notices": article.missing_charts})
    else:
        print("\n  ".join([f"{article.slug}: {article.status}", *article.reasons, *article.missing_charts]))
        vouched = [s for s in article.sentences if s.verdict in ("unchecked", "unsupported") and s.kind != "code"]
        if vouched and not article.reasons:
            print(f"  approved with {len(vouched)} of its sentences unchecked or not supported")


def _print_part(article: Article, mark: str, sentences: list[Sentence], changes: list[Change]) -> None:
    print()
    for sentence in sentences:
        if sentence.text:
            _print_sentence(article, sentence, mark if sentence is sentences[0] else "")
    for change in changes:
        print(f"{'Repaired' if change.after else 'Removed'}: {change.before}\n    because {change.reason}")


def _print_sentence(article: Article, sentence: Sentence, mark: str = "") -> None:
    rests_on = "its source" if sentence.cites else "earlier sentences" if sentence.recalls else "the body"
    verdict = VERDICTS[sentence.verdict].replace("its source", rests_on)
    verdict += ", but approved" if sentence.approved and sentence.verdict != "supported" else ""
    print(f"{mark}{sentence.text}")
    print(f"    {verdict}: {sentence.reason}" if sentence.reason else f"    {verdict}")
    passages = article.passages
    for passage, quoted in sentence.quotations(passages) if sentence.evidence else []:
        print(quotation(quoted, passage.source.place))
    for earlier in sentence.recalls:
        print(f"    “{earlier}” (earlier in the article)")
    for working in sentence.workings:
        print(f"    {working.words}")
        for operand in working.operands if working.formula else []:
            place = passages[operand.cite].source.place if operand.cite in passages else "the article"
            print(f"      {operand.value}: “{operand.words}”", f"({place})" if operand.cite or operand.sentence else "")
