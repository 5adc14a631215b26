"""The user's documents, searched by meaning as well."""

from pathlib import Path

import pytest

from editor_agent import write_article, write_batch
from editor_agent.sources import documents
from tests.simulator import web
from tests.sources.specimens import markdown

NOTES = Path(__file__).parents[2] / "examples" / "voyager"


@pytest.fixture
def notes(sim, monkeypatch):
    """Too many for all of them to be shown, and one on the topic."""
    monkeypatch.setattr(documents, "OPENING", 3)
    monkeypatch.setenv("OLLAMA_BASE_URL", f"{sim.url}/v1")
    Path("notes").mkdir()
    for number in range(8):
        Path(f"notes/{number}.md").write_bytes(markdown("Works", web.paragraphs("public works", number)))
    Path("notes/record.md").write_bytes((NOTES / "4-golden-record.md").read_bytes())


def test_a_real_model_finds_english_notes_for_a_chinese_topic(sim, notes, monkeypatch):
    embedder = pytest.importorskip("tests.embedder")
    try:
        embedder.load()
    except OSError:
        pytest.skip("the embedding model is missing; `python -m tests.embedder` fetches it")
    sim.script = embedder.script

    def is_found(output):
        sim.log.clear()
        write_batch(["太空探测器带给外星人的金唱片"], sources="notes", words=300, output=output)
        return "Carl Sagan" in sim.requests("model")[0].prompt

    assert not is_found("by-words")
    monkeypatch.setenv("EDITOR_EMBEDDINGS", "ollama:minilm")
    assert is_found("by-meaning")


def test_each_text_is_embedded_once_whichever_article_asks(sim, notes, monkeypatch):
    monkeypatch.setenv("EDITOR_EMBEDDINGS", "ollama:any")
    for topic in ("Public works", "The public harbour"):
        write_article(topic, sources="notes", words=300)
    texts = [text for request in sim.requests("embeddings") for text in request.body["input"]]
    assert len(texts) == len(set(texts)) > 100
