"""Page reading against saved pages, and how many of a topic's facts reach the writers."""

import re
import tempfile
from pathlib import Path

from benchmarks.corpus import pooled_web, rows
from editor_agent import Settings, build_agent, write_batch
from editor_agent.article import Source
from editor_agent.assignment import digest
from editor_agent.sources.readers import Unreadable, extract
from editor_agent.sources.splitter import cut
from tests.simulator import Simulator, model

IN_CHINESE = {
    "United Methodist Church": "联合卫理公会", "Geology": "地质学", "Force": "力学中的力", "Doctor Who": "神秘博士",
    "Intergovernmental Panel on Climate Change": "政府间气候变化专门委员会", "Pharmacy": "药房",
    "Jacksonville, Florida": "佛罗里达州杰克逊维尔", "Packet switching": "分组交换", "Private school": "私立学校",
    "American Broadcasting Company": "美国广播公司", "Scottish Parliament": "苏格兰议会", "Huguenot": "胡格诺派",
    "Genghis Khan": "成吉思汗", "Imperialism": "帝国主义",
}  # fmt: skip


def squeezed(text):
    return re.sub(r"\s", "", text)


def _read(raw, media_type=""):
    try:
        return squeezed("".join(passage.text for passage in cut(Source(""), extract(raw, ".html", media_type).text)))
    except Unreadable:
        return ""


def page_reading(data):
    """F1 of the passages over the strings that a page must and must not give, and the pages that came out garbled."""
    found = wrong = missed = 0
    garbled = []
    for page in rows(data / "web" / "pages.jsonl"):
        raw = (data / "web" / page["file"]).read_bytes()
        text = _read(raw)
        if text != _read(raw.decode(page["encoding"], "replace").encode(), "text/html; charset=utf-8"):
            garbled.append(page["id"])
        have = sum(squeezed(wanted) in text for wanted in page["must_contain"])
        found, missed = found + have, missed + len(page["must_contain"]) - have
        wrong += sum(squeezed(unwanted) in text for unwanted in page["must_not_contain"])
    return 2 * found / (2 * found + wrong + missed), garbled


def coverage(data, language):
    """The mean share of a topic's facts whose answer is in its writers' prompts, at the default length."""
    topics = [topic for topic in rows(data / "topics.jsonl") if topic["lang"] == language and topic["facts"]]
    shares = []
    with Simulator(speed=1000) as simulator, tempfile.TemporaryDirectory() as output:
        simulator.script = pooled_web(simulator, [d for d in rows(data / "corpus.jsonl") if d["lang"] == language])
        agent = build_agent(settings=Settings.load(simulator.env() | {"EDITOR_SEARCH_RPS": "1000"}))
        for topic in topics:
            simulator.log.clear()
            write_batch([topic["topic"]], agent=agent, output=output)
            shares.append(_share_shown(simulator, topic["facts"]))
    return 100 * sum(shares) / len(shares)


def _share_shown(simulator, facts):
    writers = simulator.requests("write")
    shown = squeezed("".join(model.passages(writers[0].prompt).values())) if writers else ""
    return sum(any(squeezed(answer) in shown for answer in fact["answers"]) for fact in facts) / len(facts)


def coverage_from_documents(data, asked_in, written_in, by_meaning):
    """The same for XQuAD's topics and an article of 300 words, with all of a language's documents as --sources."""
    from tests import embedder

    topics = [t for t in rows(data / "topics.jsonl") if t["dataset"] == "xquad" and t["lang"] == written_in]
    shares = []
    with Simulator(speed=1000) as simulator, tempfile.TemporaryDirectory() as folder:
        simulator.script = embedder.script
        embeddings = {"EDITOR_EMBEDDINGS": "ollama:minilm", "OLLAMA_BASE_URL": f"{simulator.url}/v1"}
        agent = build_agent(settings=Settings.load(simulator.env() | (embeddings if by_meaning else {})))
        for document in rows(data / "corpus.jsonl"):
            if document["lang"] == written_in:
                Path(folder, f"{digest(document['id'])}.txt").write_text(document["text"], "utf-8")
        for topic in topics:
            simulator.log.clear()
            name = topic["topic"] if asked_in == written_in else IN_CHINESE[topic["topic"]]
            write_batch([name], agent=agent, sources=folder, words=300, output=Path(folder, "output"))
            shares.append(_share_shown(simulator, topic["facts"]))
    return 100 * sum(shares) / len(shares)
