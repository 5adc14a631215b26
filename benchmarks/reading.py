"""Page reading against saved pages, and how many of a topic's facts reach the writers."""

import re
import tempfile

from benchmarks.corpus import pooled_web, rows
from editor_agent import Settings, build_agent, write_batch
from editor_agent.article import Source
from editor_agent.files import decode
from editor_agent.sources.cutting import cut
from editor_agent.sources.readers import Unreadable, extract
from tests.simulator import Simulator, model


def squeezed(text):
    return re.sub(r"\s", "", text)


def page_reading(data):
    """F1 of the passages over the strings that a page must and must not give, and the pages that came out garbled."""
    found = wrong = missed = 0
    garbled = []
    for page in rows(data / "web" / "pages.jsonl"):
        raw = (data / "web" / page["file"]).read_bytes()
        if squeezed(decode(raw)).lstrip("\ufeff") != squeezed(raw.decode(page["encoding"], "replace")).lstrip("\ufeff"):
            garbled.append(page["id"])
        try:
            text = squeezed("".join(passage.text for passage in cut(Source(""), extract(raw, ".html").text)))
        except Unreadable:
            text = ""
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
            shown = squeezed("".join(model.passages(simulator.requests("write")[0].prompt).values()))
            reached = [any(squeezed(answer) in shown for answer in fact["answers"]) for fact in topic["facts"]]
            shares.append(sum(reached) / len(reached))
    return 100 * sum(shares) / len(shares)
