"""An `index.md` that a person has edited: read back into sentences."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import starmap

from editor_agent.article import BRIEF, Article, Passage, Section, Sentence
from editor_agent.draft import escape, parse_draft, plain
from editor_agent.editing.footnotes import footnotes, names_given, predecessor
from editor_agent.factcheck import Text
from editor_agent.language import Language
from editor_agent.language.wording import cover, leans_on_previous
from editor_agent.render.markdown import DEFINITION, close_to_sources_note, end_of_lead, split_front_matter

_NO_PROSE = re.compile(DEFINITION.pattern + r"|^\{\{[<%].*\}\}$|^<iframe\b.*")


def _in_context(units: list[Sentence], language: Language) -> Iterator[tuple[Sentence, str]]:
    """Each unit with the words that give it its meaning: a row's header, a list's lead-in, or the sentence before."""
    header = lead_in = previous = ""
    for unit in units:
        text = plain(unit.text)
        if unit.kind == "row":
            yield unit, header
        elif unit.kind in ("item", "step"):
            yield unit, lead_in
        else:
            yield unit, previous if unit.kind == "prose" and leans_on_previous(text, language) else ""
            lead_in = text if text.endswith((":", "：")) else ""
        header = text if unit.kind == "header" else header
        previous = "" if unit.kind == "heading" else text


def _lead_and_body(markdown: str) -> tuple[str, str]:
    prose = _NO_PROSE.sub("", markdown)
    return prose[: end_of_lead(prose)], prose[end_of_lead(prose) :]


def lead_of(article: Article, markdown: str) -> list[Sentence]:
    return parse_draft(_lead_and_body(markdown)[0], {}, article.assignment.language, by_a_person=True)


def read_back(article: Article, text: str) -> Article:
    """The article as the text now has it. A sentence keeps its verdict only with its words, its sources and what it
    leans on unchanged. A page that a person has cited has one empty passage, until it is read."""
    fields, markdown = split_front_matter(text)
    passages, ids, language = article.passages, {}, article.assignment.language
    markdown = markdown.replace(close_to_sources_note(language), "")
    sources = footnotes(article, markdown)
    for name, source in sources.items():
        own = [passage for passage in passages.values() if passage.source == source] or [Passage.of(source, "")]
        passages |= {passage.id: passage for passage in own}
        ids[name] = [passage.id for passage in own]
    brief = [passage.id for passage in passages.values() if passage.source == BRIEF]

    def key(unit: Sentence, context: str) -> object:
        marked = unit.kind not in ("heading", "header")
        return plain(unit.text), context, frozenset(passages[cite].source for cite in unit.cites if marked) - {BRIEF}

    headlines = [article.title, *article.lead, *(section.heading for section in article.sections)]
    checked = {key(unit, ""): unit for unit in headlines}
    for section in article.sections:
        checked |= {key(unit, context): unit for unit, context in _in_context(section.sentences, language)}

    by_a_model = {plain(unit.text) for unit in article.sentences if not unit.own}

    def carried(unit: Sentence, context: str = "") -> Sentence:
        if old := checked.get(key(unit, context)):
            return replace(
                old, text=unit.text, block=unit.block, prefix=unit.prefix, in_description=unit.in_description
            )
        cites = _likeliest(unit, article.body, passages) + brief
        return replace(unit, cites=cites, own=plain(unit.text) not in by_a_model)

    lead = lead_of(article, markdown)
    summary = parse_draft(escape(str(fields.get("description") or "")), {}, language, by_a_person=True)
    in_lead = {plain(unit.text) for unit in lead}
    lead += [replace(unit, in_description=True) for unit in summary if plain(unit.text) not in in_lead]
    groups: list[tuple[Sentence, list[Sentence]]] = [(Sentence("", "heading"), [])]
    body = parse_draft(_lead_and_body(markdown)[1], ids, language, by_a_person=True)
    for unit in starmap(carried, _in_context(body, language)):
        if unit.prefix == "## ":
            groups.append((replace(unit, prefix="", block=0, cites=[]), []))
        else:
            groups[-1][1].append(unit)
    old = {section.heading.text: section for section in article.sections}
    sections = []
    for heading, units in groups if groups[0][1] else groups[1:]:
        # Headings carry no marks of their own.
        cites = list(dict.fromkeys(cite for unit in units for cite in unit.cites))
        units = [
            replace(u, cites=cites) if u.kind in ("heading", "header") and u.verdict == "unchecked" else u
            for u in units
        ]
        before = old.get(heading.text, Section(heading, [], []))
        used = {p.id: p for p in before.passages} | {cite: passages[cite] for unit in units for cite in unit.cites}
        sections.append(Section(heading, units, list(used.values()), before.changes))
    title = Sentence(escape(str(fields["title"])), "heading")
    title, *lead = (replace(carried(unit), cites=[]) for unit in [title, *lead])
    as_it_stands = Text([section.sentences for section in sections]).without_stale_recalls()
    names = names_given(article, markdown, sources)
    return replace(article, title=title, lead=lead, sections=sections, names=names).with_body(as_it_stands.sections)


def _likeliest(unit: Sentence, earlier: list[Sentence], passages: dict[str, Passage]) -> list[str]:
    """Of each source that it cites: the passages that it cited before it was reworded, or else the closest. The check
    starts from those."""
    before = predecessor(unit, earlier) if unit.cites else None
    cites = []
    for source in dict.fromkeys(passages[cite].source for cite in unit.cites):
        own = [cite for cite in unit.cites if passages[cite].source == source]
        closest = [own[place] for place in cover(plain(unit.text), [passages[cite].text for cite in own], 1)]
        cites += [cite for cite in own if before and cite in before.cites] or closest or own[:1]
    return cites
