"""`make bench`: every speed figure that the docs give. The services are simulated; the processes are real."""

import argparse
import os
import random
import shutil
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median
from textwrap import wrap

import xlsxwriter
from PIL import Image

from benchmarks import timeline
from benchmarks.processes import COMMAND, ROOT, measure, simulator
from editor_agent.assignment import assign
from editor_agent.commission import commission
from editor_agent.language import length
from editor_agent.runs.workspace import Workspace
from editor_agent.settings import Settings
from editor_agent.storage.old_formats import read_article
from editor_agent.storage.output_folder import OutputFolder
from tests.blog.sites import Site
from tests.simulator import Simulator, peers, web
from tests.simulator.server import PACES
from tests.sources.specimens import printed

WORDS = peers.ARTICLE_WORDS
TOKENS_A_MINUTE = 500_000  # OpenAI's first tier
NO_SEARCH_LIMIT = {"EDITOR_SEARCH_RPS": "10000"}


def topics(count, seed=0):
    dice, found = random.Random(seed), {}
    while len(found) < count:
        found[f"{dice.choice(web.TRAITS).title()} {' '.join(dice.sample(web.WORDS, 2))}"] = None
    return list(found)


def written(folder):
    return [read_article(file.read_text("utf-8")) for file in Path(folder).glob("output/*/article.json")]


def article(folder):
    """At each default model's pace: medians of five runs, and of three for the others and for 5,000 words."""
    for pace in PACES:
        print(f"At {pace}'s pace")
        with simulator(pace=pace) as env:
            _compare(Path(folder, pace), env, draw=pace == "deepseek")


def _compare(folder, env, draw):
    ours = {}
    for name, options in {"editor-agent": [], "editor-agent --quick": ["--quick"]}.items():
        runs = [
            measure([*COMMAND, "write", t, "--words", WORDS, *options], env, folder)
            for t in topics(5, seed=len(options))
        ]
        ours[name] = _report(
            name, runs, median(each.length for each in written(folder) if each.assignment.quick == bool(options))
        )
    if draw:
        (ROOT / "docs" / "timeline.svg").write_text(timeline.draw(ours["editor-agent"]), "utf-8")
    others = {"plain pipeline": ([sys.executable, ROOT / "benchmarks" / "plain.py"], env)}
    if rival := _rival(env):
        others["gpt-researcher"] = rival
    for name, (command, its_env) in others.items():
        runs = [measure([*command, topic, WORDS], its_env, folder) for topic in topics(3)]
        theirs = _report(name, runs, length(Path(folder, "article.md").read_text("utf-8")))
        print("   ", "; ".join(f"{way} is {theirs.wall / run.wall:.2f} times as fast" for way, run in ours.items()))
    for words in (1200, 5000):
        runs = [measure([*COMMAND, "write", topic, "--words", words], env, folder) for topic in topics(3, seed=words)]
        print(f"  {words:,} words: {median(run.wall for run in runs):.1f} s")


def _rival(env):
    """The command that runs gpt-researcher, and its environment."""
    if not (python := os.environ.get("GPT_RESEARCHER_PYTHON")):
        print("  gpt-researcher: not run; GPT_RESEARCHER_PYTHON names a Python that has it")
        return None
    own = {"RETRIEVER": "serper", "SERPER_API_BASE": env["SERPER_BASE_URL"], "ALLOW_PRIVATE_URLS": "true"}
    return [python, ROOT / "benchmarks" / "rival.py"], env | own


def cost(folder):
    """A default article at deepseek-flash's peak price, by the simulator's own record of tokens."""
    with simulator(speed=5) as env:
        runs = [measure([*COMMAND, "write", topic], env, folder) for topic in topics(5)]
    prices = {"with the cache": [], "if nothing is cached": []}
    for run in runs:
        tokens_in, uncached, out = run.tokens
        rest = out * 1.20 / 1e6 + run.count("search") * 0.001
        prices["with the cache"].append(rest + (uncached * 0.30 + (tokens_in - uncached) * 0.006) / 1e6)
        prices["if nothing is cached"].append(rest + tokens_in * 0.30 / 1e6)
    for name, dollars in prices.items():
        print(f"A default article, {name}: ${median(dollars):.4f}")
    calls, tokens_in = median(run.count("model") for run in runs), median(run.tokens[0] for run in runs)
    print(f"It takes {calls} model calls and {tokens_in:,} input tokens")


def _report(name, runs, words):
    run = sorted(runs, key=lambda run: run.wall)[len(runs) // 2]
    tokens_in, uncached, out = (median(each.tokens[i] for each in runs) for i in range(3))
    print(
        f"  {name}: {run.wall:.1f} s, {words:,.0f} words, {run.count('page')} pages, {run.count('model')} model calls, "
        f"tokens in {tokens_in:,} ({uncached:,} uncached) and out {out:,}, CPU {run.cpu:.1f} s, {run.megabytes:.0f} MiB"
    )
    return run


def batch(folder, count=512):
    """Default articles, each program started once. 128 at a time suit ours, and 64 keep the rival's core busy."""
    print(f"{count} topics")
    with simulator() as env:
        ours = _batch(folder, env, count)
        if rival := _rival(env):
            command, its_env = rival
            theirs = measure([*command, "topics.txt"], its_env, folder)
            _report_batch("gpt-researcher", theirs, count)
            print(f"    editor-agent is {theirs.wall / ours.wall:.2f} times as fast")


def accounts(folder, count=32):
    """Default articles at the default concurrency, under a new account's limits. The least time is what the limit
    allows for the calls that were answered."""
    Path(folder, "topics.txt").write_text("\n".join(topics(count)), "utf-8")
    batch = [*COMMAND, "batch", "topics.txt"]
    print(f"{count} topics at {TOKENS_A_MINUTE:,} tokens a minute")
    with simulator(pace="openai", limit=f"--tokens-a-minute={TOKENS_A_MINUTE}") as env:
        run = measure([*batch, "--output=tokens"], env, folder)
        over = sum(request["charged"] for request in run.log) - TOKENS_A_MINUTE  # the first minute's are there at once
        _report_limited("editor-agent", run, count, least=60 * over / TOKENS_A_MINUTE)
    with simulator(pace="openai", limit=f"--tokens-a-minute={TOKENS_A_MINUTE}") as env:
        if rival := _rival(env):
            command, its_env = rival
            run = measure([*command, "topics.txt"], its_env, folder)
            _report_limited("gpt-researcher", run, sum(bool(each.stat().st_size) for each in Path(folder).glob("*.md")))
    print(f"{count} topics with three requests in flight")
    with simulator(pace="openai", limit="--in-flight=3") as env:
        env |= {"EDITOR_MODEL": "glm", "GLM_API_KEY": "any-key", "GLM_BASE_URL": env["OPENAI_BASE_URL"]}
        run = measure([*batch, "--output=requests"], env, folder)
        answered = [request for request in run.log if request["kind"] == "model" and request["status"] == 200]
        _report_limited("editor-agent", run, count, least=sum(each["end"] - each["start"] for each in answered) / 3)


def _report_limited(name, run, count, least=0):
    refused = sum(request["status"] == 429 for request in run.log)
    print(
        f"  {name}: {count} written in {run.wall:.0f} s, {60 * count / run.wall:.1f} articles a minute, "
        f"{refused} of {run.count('model')} calls refused"
        + (f", {run.wall / least:.2f} times the least time" if least else "")
    )


def large(folder):
    """Whether memory grows with the list. Short articles keep it to half an hour."""
    for count in (256, 2560):
        print(f"{count:,} topics")
        with simulator() as env:
            _batch(folder, env, count, "--words=300")


def _batch(folder, env, count, *options):
    Path(folder, "topics.txt").write_text("\n".join(topics(count)), "utf-8")
    command = [*COMMAND, "batch", "topics.txt", "--concurrency=128", "--output", count, *options]
    run = measure(command, env | NO_SEARCH_LIMIT, folder)
    _report_batch("editor-agent", run, count)
    return run


def _report_batch(name, run, count):
    print(
        f"  {name}: {60 * count / run.wall:.0f} articles a minute, "
        f"CPU {run.cpu / count:.2f} s and {run.count('page') / count:.0f} pages an article, {run.megabytes:.0f} MiB"
    )


def commands(folder):
    for count in (21, 5000):
        _commands(tempfile.mkdtemp(dir=folder), count)


def _commands(folder, count):
    """The folder has copies of twenty default articles, half of them Chinese, and one of 10,000 words."""
    Path(folder, "topics.txt").write_text("\n".join(topics(10) + [f"沿海港口改造{word}" for word in web.ZH_WORDS[:10]]))
    with simulator(1000) as env:
        env |= NO_SEARCH_LIMIT
        measure([*COMMAND, "batch", "topics.txt"], env, folder)
        originals = [path for path in Path(folder, "output").iterdir() if path.name != ".state"]
        measure([*COMMAND, "write", "Longest harbour", "--words=10000"], env, folder)
        for number in range(count - len(originals) - 1):
            original = originals[number % len(originals)]
            shutil.copytree(original, original.with_name(f"{number}-{original.name}"))
        trials = {"indexing the copies": ["status"], "--help": ["--help"], "status": ["status"]}
        trials["a finished list again"] = ["batch", "topics.txt"]
        trials["remove"] = ["remove", originals[0].name]  # before it has gone out
        for kind in ("hugo", "html", "wechat", "docx", "pdf"):
            trials |= {f"export {kind}": ["export", kind, kind], f"export {kind} again": ["export", kind, kind]}
        trials |= {name: [name, "longest"] for name in ("show", "approve", "check", "refresh", "withdraw")}
        trials["revise"] = ["revise", "longest", "Shorten the second section"]
        print(f"With {count:,} articles; a command that takes one has that of 10,000 words")
        for name, arguments in trials.items():
            run = measure([*COMMAND, *arguments], env, folder)
            print(f"  {name}: {run.wall:.1f} s, CPU {run.cpu:.1f} s, {run.megabytes:.0f} MiB")


def documents(folder):
    """Markdown and HTML files of about 1,300 words each."""
    Path(folder, "notes").mkdir()
    for number, topic in enumerate(topics(2000)):
        text = web.page(topic, 0) if number % 10 == 0 else f"# {topic}\n\n" + "\n\n".join(web.paragraphs(topic, 0))
        Path(folder, "notes", f"{number}.{'md' if number % 10 else 'html'}").write_text(text, "utf-8")
    Path(folder, "report.pdf").write_bytes(_pdf(500))
    for place, name in [("notes", "2,000 documents"), ("report.pdf", "A PDF of 500 pages")]:
        index = (
            "import pathlib, editor_agent.sources.documents as d;"
            f"d.Documents([{place!r}], pathlib.Path('output')).find('harbour')"
        )
        first, second = (measure([sys.executable, "-c", index], {}, folder) for _ in range(2))
        print(f"{name}: indexed in {first.wall:.1f} s and {first.megabytes:.0f} MiB; {second.wall:.2f} s if unchanged")


def sheets(folder):
    """Workbooks of orders in twelve columns."""
    for count in (600, 20_000, 200_000):
        with ProcessPoolExecutor(1) as apart:  # a child's peak memory starts from that of this process
            apart.submit(_write_orders, Path(folder, name := f"orders-{count}.xlsx"), count).result()
        load = f"import pathlib, editor_agent.sources.documents as d; d.Documents([{name!r}], pathlib.Path('first'))"
        first, second = (measure([sys.executable, "-c", load], {}, folder) for _ in range(2))
        print(f"{count:,} rows: loaded in {first.wall:.1f} s and {first.megabytes:.0f} MiB; {second.wall:.1f} s again")
        with simulator(1000) as env:
            measure([*COMMAND, "write", f"Orders {count}", "--sources", name, "--words=300"], env, folder)
            print(f"  refresh: {measure([*COMMAND, 'refresh', f'orders-{count}-'], env, folder).wall:.1f} s")


def _write_orders(path, count):
    dice = random.Random(count)
    with xlsxwriter.Workbook(path) as book:
        sheet, as_a_day = book.add_worksheet(), book.add_format({"num_format": "yyyy-mm-dd"})
        sheet.write_row(0, 0, ["Day", "Order", *web.WORDS[:10]])
        for row in range(1, count + 1):
            sheet.write_number(row, 0, 46_023 + row * 365 // count, as_a_day)
            amounts = [dice.randrange(100_000) / 100 for _ in range(5)]
            sheet.write_row(row, 1, [f"No. {row}", *dice.choices(web.WORDS[:20], k=5), *amounts])


def pictures(folder):
    """What a folder of photographs of twelve megapixels adds to an article, with services that answer at once."""
    Image.effect_noise((4000, 3000), 20).save(photo := Path(folder, "photo.jpg"))
    with simulator(1000) as env:
        plain = measure([*COMMAND, "write", "Harbour"], env, folder)
        for count in (10, 5000):
            Path(folder, str(count)).mkdir()
            for topic in topics(count):
                Path(folder, str(count), f"{topic}.jpg").hardlink_to(photo)
            run = measure([*COMMAND, "write", f"Harbour {count}", "--pictures", count], env, folder)
            print(f"{count:,} pictures add {run.wall - plain.wall:.1f} s to an article")


def blog(folder):
    """What a site of 5,000 posts adds to an article, apart from the model's two calls about it."""
    with Simulator(speed=1000) as served:
        site, names = Site(served), {f"post-{number}": topic for number, topic in enumerate(topics(5000))}
        for name, title in names.items():
            site.post(name, title)
        sitemap = site.sitemap(dict.fromkeys(names, "2026-01-01"))
        workspace = Workspace(Settings.load(served.env()), OutputFolder(Path(folder)))
        times = []
        for topic in topics(6, seed=1):
            began = time.time()
            commission(workspace, [assign(topic)], blog=sitemap, only_warn=True)
            times.append(time.time() - began)
    print(f"A site of 5,000 posts: indexed in {times[0]:.0f} s; it then adds {median(times[1:]):.2f} s to an article")


def ways(folder):
    Path(folder, "report.pdf").write_bytes(_pdf(100))
    api = f"import editor_agent; editor_agent.write_article('Rural depot canal', words={WORDS})"
    make = [
        "make",
        "-C",
        ROOT,
        "article",
        "TOPIC=Older quarry museum",
        f"ARGS=--words {WORDS} --output {folder}/output",
    ]
    trials = {
        "Python API": [sys.executable, "-c", api],
        "make article": make,
        "Chinese, 2,000 characters": [*COMMAND, "write", "沿海港口改造"],
        "300 words": [*COMMAND, "write", "Public orchard bridge", "--words=300"],
        "a PDF of 100 pages": [*COMMAND, "write", "Harbour", "--sources=report.pdf", "--words", WORDS],
    }
    with simulator() as env:
        for name, command in trials.items():
            run = measure(command, env, folder)
            print(f"{name}: {run.wall:.1f} s, CPU {run.cpu:.1f} s")


def _pdf(pages):
    texts = (" ".join(web.paragraphs("Harbour origins funding operations debate plans", n)) for n in range(pages))
    return printed([[(40, 800 - 14 * i, line) for i, line in enumerate(wrap(text, 95)[:50])] for text in texts])


def embedded(folder):
    """The README's first command, on the real embedded model, once that has been downloaded."""
    command = [*COMMAND, "write", "The Voyager probes", "--sources", ROOT / "examples" / "voyager", "--force"]
    print(f"The embedded model: {median(measure(command, {}, folder).wall for _ in range(3)):.0f} s")


def main():
    in_order = article, cost, batch, accounts, commands, documents, sheets, pictures, blog, ways, large, embedded
    parts = {part.__name__: part for part in in_order}
    parser = argparse.ArgumentParser(prog="make bench", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(parts)}; default: all but the last two")
    chosen = parser.parse_args().parts or list(parts)[:-2]
    if unknown := set(chosen) - set(parts):
        parser.error(f"no such part: {min(unknown)}")
    sys.stdout.reconfigure(line_buffering=True)
    for name in chosen:
        # A child's peak memory starts from its parent's, so no part may leave its own to the next.
        with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1) as apart:
            apart.submit(parts[name], folder).result()


if __name__ == "__main__":
    main()
