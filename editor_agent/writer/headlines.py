"""The title, headings, lead and tags: checked against the sentences that have passed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from editor_agent.article import Article, Change, Passage, Sentence, Source
from editor_agent.draft import ADDRESS, escape, parse_like, plain
from editor_agent.factcheck import Evidence, Text, check, settle
from editor_agent.language import in_script, join_sentences, one_line
from editor_agent.messages import say
from editor_agent.sources.passages import size
from editor_agent.writer.job import Job

TITLE, LEAD, TAGS = -1, -2, -3  # block numbers; a heading's is its section's place
NO_HEADING = Sentence("", "heading")

Body = Sequence[Sequence[Sentence]]  # by section


@dataclass(frozen=True)
class Headlines:
    """What stands around the body, and is checked against it."""

    title: Sentence
    lead: list[Sentence]
    headings: list[Sentence]
    tags: list[str]
    changes: list[Change] = field(default_factory=list)


def heading(text: str) -> Sentence:
    """A title or heading as a model gave it, made as safe as any other text."""
    return next(iter(parse_like(text, NO_HEADING, {})), NO_HEADING)


def theirs(text: str) -> Sentence:
    """A title or heading of the user's outline. It is checked, and may hold the article, but is never reworded."""
    parts = re.split(r"(`[^`]+`)", text.replace("**", ""))
    parts[::2] = map(escape, parts[::2])  # all but its code
    return Sentence("".join(parts), "heading", own=True)


def body_as_evidence(job: Job, body: Body, room: int = 10**6) -> Evidence:
    """One passage for each section, without its heading. A body too long for the window gives each one's start."""
    texts = [[plain(each.text) for each in sentences if each.kind not in ("code", "heading")] for sentences in body]
    excess = sum(size(sentence) for text in texts for sentence in text) - job.room(room, 800)
    while excess > 0 and len(longest := max(texts, key=len)) > 1:
        excess -= size(longest.pop())
    passages = [Passage(str(place), Source(""), join_sentences(text)) for place, text in enumerate(texts)]
    return Evidence(passages, language=job.assignment.language, own_words=True)


def evidence_for_headlines(job: Job, article: Article) -> Evidence:
    """What stands of the body. A lead in a source's own words is not repeated there, and rests on that source."""
    passed = [[each for each in section.sentences if not each.fails] for section in article.sections]
    body = body_as_evidence(job, passed)
    if not article.close_to_sources:
        return body
    closest = Evidence(article.dossier).closest(" ".join(sentence.text for sentence in article.lead), 1)
    return replace(body, passages=body.passages + closest)


def headlines_of(article: Article) -> Headlines:
    return Headlines(article.title, article.lead, [section.heading for section in article.sections], article.tags)


def with_headlines(article: Article, headlines: Headlines) -> Article:
    sections = [
        replace(section, heading=name) for section, name in zip(article.sections, headlines.headings, strict=True)
    ]
    changes = article.changes + headlines.changes
    return replace(
        article, title=headlines.title, lead=headlines.lead, tags=headlines.tags, sections=sections, changes=changes
    )


def headline_sentences(headlines: Headlines, body: Evidence) -> list[Sentence]:
    """Unchecked, each citing the part of the body that it speaks for. A section with no text yet is passed over."""
    everything = [passage.id for passage in body.passages]
    sentences = [(headlines.title, TITLE, everything), *((sentence, LEAD, everything) for sentence in headlines.lead)]
    sentences += [
        (name, place, [str(place)]) for place, name in enumerate(headlines.headings) if body.passages[place].text
    ]
    return [
        Sentence(each.text, each.kind, block, cites=cites, own=each.own, in_description=each.in_description)
        for each, block, cites in sentences
        if each.text
    ]


def from_sentences(job: Job, headlines: Headlines, sentences: list[Sentence], body: Evidence) -> Headlines:
    """The headlines with those sentences in their places. Without its title an article goes by its topic."""

    def at(block: int) -> list[Sentence]:
        return [replace(sentence, block=0, cites=[]) for sentence in sentences if sentence.block == block]

    title = next(iter(at(TITLE)), Sentence(escape(job.assignment.topic), "heading"))
    headings = [
        next(iter(at(place)), NO_HEADING) if body.passages[place].text else name
        for place, name in enumerate(headlines.headings)
    ]
    return replace(headlines, title=title, lead=at(LEAD), headings=headings)


def checked_headlines(job: Job, headlines: Headlines, evidence: Evidence) -> Headlines:
    return _passed(job, headlines, settle(job.judge, _to_check(job, headlines, evidence), evidence), evidence)


def sound_headlines(job: Job, headlines: Headlines, evidence: Evidence) -> Headlines | None:
    """The same, but only if none needs a mend."""
    text = check(job.judge, _to_check(job, headlines, evidence), evidence)
    return None if text.failures else _passed(job, headlines, text, evidence)


def _to_check(job: Job, headlines: Headlines, evidence: Evidence) -> Text:
    sentences, given = headline_sentences(headlines, evidence), job.assignment.front.get("title")
    if given and not headlines.title.own:  # the user's own words are not ours to change
        others = [sentence for sentence in sentences if sentence.block != TITLE]
        sentences = [Sentence(escape(given), "heading", TITLE, verdict="no-claim"), *others]
    if headlines.title.verdict == "unchecked":  # they are new
        limits = {TITLE: job.language.title_limit, LEAD: job.language.lead_limit}
        for place, sentence in enumerate(sentences):
            is_too_long = 0 < (limit := limits.get(sentence.block, 0)) < len(plain(sentence.text))
            if is_too_long and sentence.verdict == "unchecked" and not sentence.own:
                reason = say("headline-too-long", count=limit)
                sentences[place] = replace(sentence, verdict="unsupported", reason=reason)
    # A tag is published too. Like a person's words it is not mended, and then one that fails is dropped.
    everything = [passage.id for passage in evidence.passages]
    sentences += [
        Sentence(f"Tag: {escape(tag)}", "heading", TAGS, cites=everything, own=True) for tag in headlines.tags
    ]
    return Text([sentences], changes={0: headlines.changes})


def _passed(job: Job, headlines: Headlines, text: Text, evidence: Evidence) -> Headlines:
    passed = [each for each in text.sentences if each.block == TAGS and each.verdict != "unsupported"]
    tags = [plain(each.text).removeprefix("Tag: ") for each in passed]
    headlines = from_sentences(job, headlines, text.sentences, evidence)
    lead = headlines.lead
    while 0 < job.language.lead_limit < len(plain(join_sentences([sentence.text for sentence in lead]))):
        lead = lead[:-1]
    return replace(headlines, lead=lead, tags=tags, changes=text.changes[0])


def read_tags(job: Job, given: list[object]) -> list[str]:
    """Short words, with no address or markup."""
    tags = (in_script(one_line(str(tag)).strip("#, "), job.assignment.language) for tag in given)
    words = [tag for tag in tags if re.search(r"[^\W\d_]", tag) and len(tag) <= 40]
    safe = [tag for tag in words if not ADDRESS.search(tag) and not re.search(r"[<>\[\]{}]", tag)]
    return list(dict.fromkeys(safe))[:5]
