"""`refresh` on real saved pages: some have a cited sentence changed, and others only their layout and adverts."""

import random
import re
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import lxml.html

from benchmarks.corpus import rows
from editor_agent import Settings
from editor_agent.article import Section, Sentence, Source
from editor_agent.assignment import assign
from editor_agent.draft import escape
from editor_agent.editing.source_refresh import refresh
from editor_agent.language import length, split_sentences
from editor_agent.runs.workspace import Workspace
from editor_agent.sources.fingerprints import Version
from editor_agent.sources.readers import Unreadable, extract
from editor_agent.sources.splitter import cut
from editor_agent.storage.output_folder import OutputFolder
from tests.samples import make_article, shelve
from tests.simulator import Reply, Simulator

CASES, CITED = 20, 6
ADVERT = "<div class='{}'><p>Save 40% on 3 nights in Lisbon until 30 June. Book today, and pay only $199.</p></div>"
VERB = r"\b(?:is|are|was|were|will|has|have|can)\b(?! not)|(?<![不没])[是会有]"


def _other_figure(sentence):
    return re.sub(r"\d(?=\D*$)", lambda digit: str((int(digit[0]) + 3) % 10), sentence, count=1)


def _denied(sentence):
    denials = {"是": "不是", "会": "不会", "有": "没有"}
    return re.sub(VERB, lambda verb: denials.get(verb[0], f"{verb[0]} not"), sentence, count=1)


CHANGES = {
    "a figure is changed": _other_figure,
    "it is denied": _denied,
    "it is deleted": lambda sentence: "",
    "it is struck out": lambda sentence: f"<del>{sentence}</del>",
}


def _with_adverts(tree, dice):
    for paragraph in tree.xpath("//p | //br")[::2]:
        paragraph.addprevious(lxml.html.fromstring(ADVERT.format(dice.choice(["ad", "x1", "inline-unit"]))))


def _restyled(tree, dice):
    for element in tree.xpath("//body//*[@class or @id]"):
        element.attrib.pop("id", None)
        element.set("class", f"css-{dice.randrange(10**6)}")
    for element in tree.xpath("//article | //section | //main"):
        element.tag = "div"


def _reset(tree, dice):
    """Its paragraphs are boxes of another kind, with words in bold."""
    for paragraph in tree.xpath("//p"):
        paragraph.tag = "div"
        if len(text := paragraph.text or "") > 40:
            bold, cut_at = paragraph.makeelement("b"), dice.randrange(5, 30)
            paragraph.text, bold.text, bold.tail = text[:cut_at], text[cut_at : cut_at + 8], text[cut_at + 8 :]
            paragraph.insert(0, bold)


def _without_its_frame(tree, dice):
    for element in tree.xpath("//nav | //footer | //aside"):
        element.drop_tree()
    tree.body.insert(0, lxml.html.fromstring(ADVERT.format("banner")))


LAYOUTS = [_with_adverts, _restyled, _reset, _without_its_frame]


def _pages(data, dice):
    """Each with what an article keeps of it: the sentences that it cites with their passages, and its fingerprint."""
    pages = rows(data / "web" / "pages.jsonl")
    for page in dice.sample(pages, len(pages)):
        markup = (data / "web" / page["file"]).read_bytes().decode(page["encoding"], "replace")
        try:
            passages = cut(Source("A page"), extract(markup.encode(), ".html", "text/html; charset=utf-8").text)
        except Unreadable:
            continue
        lines = [(line, each) for each in passages for line in each.text.splitlines() if line[:1] not in "#|`-"]
        found = [(s.strip(), each) for line, each in lines for s in split_sentences(line) if 12 <= length(s) <= 70]
        if len(found) >= CITED:
            yield markup, (dice.sample(found, CITED), Version(passages).fingerprint)


def _cases(data, dice):
    pages, changed = list(_pages(data, dice)), []
    for markup, cited in pages:
        kind, change = list(CHANGES.items())[len(changed) % len(CHANGES)]
        usable = [sentence for sentence, _ in cited[0] if sentence in markup and change(sentence) != sentence]
        if usable and len(changed) < CASES:
            changed.append((kind, markup.replace(usable[0], change(usable[0])), cited))
    restyled = []
    for number, (markup, cited) in enumerate(pages[-CASES:]):
        tree = lxml.html.document_fromstring(markup.encode(), lxml.html.HTMLParser(encoding="utf-8"))
        (layout := LAYOUTS[number % len(LAYOUTS)])(tree, dice)
        restyled.append((layout.__name__, lxml.html.tostring(tree, encoding="unicode"), cited))
    return changed, restyled


def changed_sources(data, settings=None, seed=0):
    """For the changed pages and for the restyled ones: each case's kind, and what `refresh` made of it."""
    changed, restyled = _cases(data, random.Random(seed))
    cases = changed + restyled
    with Simulator(speed=1000) as simulator, tempfile.TemporaryDirectory() as folder:
        settings = replace(settings or Settings.load(simulator.env()), allow_private_urls=True)
        workspace, headers = (
            Workspace(settings, OutputFolder(Path(folder))),
            {"Content-Type": "text/html; charset=utf-8"},
        )
        pages = {f"/case/{number}": Reply(markup, headers=headers) for number, (_, markup, _) in enumerate(cases)}
        simulator.script = lambda request: pages.get(request.path)
        articles = [_article(simulator.url + path, *case[2]) for path, case in zip(pages, cases, strict=True)]
        slugs = [shelve(workspace.outputs, article) for article in articles]
        with ThreadPoolExecutor(len(slugs)) as pool:
            results = list(zip((case[0] for case in cases), pool.map(partial(refresh, workspace), slugs), strict=True))
    return results[: len(changed)], results[len(changed) :]


def _article(url, cited, fingerprint):
    passages = [replace(passage, source=Source("A page", url)) for _, passage in cited]
    units = [
        Sentence(escape(words), block=block, cites=[passage.id], verdict="supported", evidence=[words])
        for block, (words, passage) in enumerate(cited)
    ]
    section = Section(Sentence("Facts", "heading"), units, passages)
    assignment = assign(f"Case {url.rpartition('/')[2]}", lang="en")
    return make_article(assignment=assignment, sections=[section], fingerprints={url: fingerprint})
