"""The embedded model's title, headings and tags are kept only where its sources' own words bear them out."""

import re
from dataclasses import replace

from editor_agent.article import Section, Sentence
from editor_agent.draft import escape, plain
from editor_agent.factcheck.quotations import bare_words
from editor_agent.language import length, terms
from editor_agent.language.wording import NEGATION, leans_on_previous, overlap
from editor_agent.writer.headlines import Headlines, heading
from editor_agent.writer.job import Job
from editor_agent.writer.outlines import clean_title

_SHORT = 3  # terms; so few name a subject, and cannot say anything false about it


def headlines_from_sources(job: Job, headlines: Headlines, sections: list[Section]) -> tuple[Headlines, list[Section]]:
    """The article's first sentence moves up to be its lead. No heading is lost: one that its section does not bear
    out gives way to its source's own."""
    if not any(section.sentences for section in sections):
        return headlines, sections
    everything = [text for section in sections if section.sentences for text in _texts(section)]
    headings: list[Sentence] = []
    for name, section in zip(headlines.headings, sections, strict=True):
        if not section.sentences:  # it will be left out
            headings.append(name)
            continue
        offers = [name.text] if _is_borne_out(name.text, _texts(section)) else []
        offers += _own_headings(section)
        unused = [text for text in offers if bare_words(text) not in {bare_words(each.text) for each in headings}]
        headings.append(replace(name if name.own else heading((unused or offers)[0]), verdict="no-claim"))
    title = job.assignment.front.get("title") or job.assignment.topic
    is_usable = "title" not in job.assignment.front and _is_borne_out(headlines.title.text, [*everything, title])
    if is_usable or headlines.title.own:
        title = plain(headlines.title.text)
    tags = [tag for tag in headlines.tags if _is_borne_out(tag, everything)]

    opening = next(section for section in sections if section.sentences)
    first, *rest = opening.sentences
    lead = []
    if rest and not leans_on_previous(plain(first.text), job.language.tag):
        lead = [replace(first, cites=[])]
        sections = [replace(section, sentences=rest) if section is opening else section for section in sections]
    return Headlines(Sentence(escape(title), "heading", verdict="no-claim"), lead, headings, tags), sections


def _texts(section: Section) -> list[str]:
    return [plain(sentence.text) for sentence in section.sentences] + _own_headings(section)[:-1]


def _is_borne_out(name: str, texts: list[str]) -> bool:
    """It stands in the text word for word, or is a few of the text's words."""
    name = plain(name)
    if not any(map(str.isalpha, name)):
        return False
    if any(bare_words(name) in bare_words(text) for text in texts):
        return True
    return 0 < len(terms(name)) <= _SHORT and overlap(name, texts) == 1 and not NEGATION.search(name)


def _own_headings(section: Section) -> list[str]:
    """Those in its passages, then its source's title, and as a last resort its first words."""
    found = [name for passage in section.passages for name in re.findall(r"(?m)^#+ (.+)", passage.text)]
    found += [passage.source.title for passage in section.passages if not re.search(r"\.\w+$", passage.source.title)]
    first = plain(section.sentences[0].text)
    first_words = " ".join(first.split()[:6]) if length(first) < 2 * len(first.split()) else first[:12]
    return [*filter(None, map(clean_title, found)), first_words.rstrip(",.;，。") + "…"]
