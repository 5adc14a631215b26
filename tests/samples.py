"""Finished articles for tests that need one in the output folder and no run."""

import io
from dataclasses import replace
from functools import cache

from PIL import Image

from editor_agent.article import Article, Passage, Section, Sentence, Source
from editor_agent.assignment import assign
from editor_agent.draft import escape, parse_draft
from editor_agent.render.markdown import render_article
from editor_agent.storage.old_formats import hold_from_words
from editor_agent.storage.output_folder import pack

PASSAGE = Passage.of(
    Source("Harbour report", "https://harbour.example/report", "2026-05-28"),
    "The harbour handled 12,000 ships in 2025. Its new crane lifts 80 tonnes.",
)


def make_article(
    topic="The harbour", body="The harbour handled 12,000 ships in 2025.[1]", *, title=None, reasons=(), **fields
):
    units = parse_draft(body, {"1": [PASSAGE.id]})
    checked = [unit if unit.kind == "code" else replace(unit, verdict="supported") for unit in units]
    section = Section(Sentence("Traffic", "heading", verdict="no-claim"), checked, [PASSAGE])
    defaults = {
        "assignment": assign(topic),
        "title": Sentence(escape(title or topic), "heading", verdict="no-claim"),
        "lead": [Sentence("The harbour is busy.", verdict="supported")],
        "tags": ["shipping"],
        "sections": [section],
        "date": "2026-06-01T09:00:00+00:00",
        "model": "openai:test",
        "holds": list(map(hold_from_words, reasons)),
    }
    return Article(**defaults | fields)


@cache
def _cover():
    Image.new("RGB", (1200, 630), "teal").save(cover := io.BytesIO(), "PNG")
    return cover.getvalue()


def shelve(outputs, article):
    outputs.put(article.slug, pack(article, render_article(article)) | {"cover.png": _cover()})
    return article.slug
