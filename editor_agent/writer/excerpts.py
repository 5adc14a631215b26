"""The embedded model swaps names and reverses claims, and nothing here can judge it. So its draft only chooses what is
told: a sentence of its own stays if it is its source's less an aside, and else the source's own takes its place."""

import re
from dataclasses import dataclass, replace

from editor_agent.article import Passage, Sentence
from editor_agent.draft import ADDRESS, parse_draft, plain
from editor_agent.factcheck.quotations import bare_words
from editor_agent.language import Language, length
from editor_agent.language.wording import leans_on_previous, overlap, term_set

RETOLD = 0.3  # of a source sentence's terms, which a draft must have to count as telling it
_ENDED = re.compile(r"[.!?。！？][\"”’)）」]*$")
_ASIDE = re.compile(r" \([^()]*\)(?=[ ,.])|, (?:which|who) [^,]*(?=\.$)")


@dataclass(frozen=True)
class _Paragraph:
    sentences: list[Sentence]
    follows_on: bool  # the one before it in the list is the one before it in its source


def in_source_words(draft: list[Sentence], stretch: list[Passage], language: Language) -> list[Sentence]:
    """Each paragraph that the draft draws on, from its start to the last sentence that the draft tells. So nothing
    comes to follow a sentence that it did not follow in the source, where it could mean something else."""
    told = [plain(each.text) for each in draft]
    paragraphs = _paragraphs(stretch, language)
    ends = [_last_told(paragraph.sentences, told) for paragraph in paragraphs]
    if paragraphs:
        ends[0] = max(ends[0], 2)  # the opening says what the rest is about
    for i in reversed(range(1, len(paragraphs))):
        if ends[i] and leans_on_previous(plain(paragraphs[i].sentences[0].text), language):
            ends[i] = ends[i] if paragraphs[i].follows_on else 0
            ends[i - 1] = len(paragraphs[i - 1].sentences) if ends[i] else ends[i - 1]
    kept = []
    for block, (paragraph, end) in enumerate(zip(paragraphs, ends, strict=True)):
        sentences = paragraph.sentences[:end]
        if sentences:
            sentences[-1] = _own_wording(sentences[-1], draft)
        kept += [replace(sentence, block=block) for sentence in sentences]
    return kept


def _paragraphs(stretch: list[Passage], language: Language) -> list[_Paragraph]:
    """Whole sentences of prose. A paragraph ends at anything else, such as a fragment or an address."""
    paragraphs: list[_Paragraph] = []
    follows_on = False
    for place, passage in enumerate(stretch):
        follows_on = follows_on and passage.is_beside(stretch[place - 1])
        for line in re.sub(r"(?s)```.*?```", "\n#\n", passage.text).splitlines():
            parsed = parse_draft(line, {}, language, by_a_person=True)
            sentences = []
            for sentence in parsed:
                if not _is_whole(sentence):
                    break
                sentences.append(
                    replace(sentence, cites=[passage.id], verdict="supported", evidence=[plain(sentence.text)])
                )
            if sentences:
                paragraphs.append(_Paragraph(sentences, follows_on))
            follows_on = bool(sentences) and len(sentences) == len(parsed)
    return paragraphs


def _is_whole(sentence: Sentence) -> bool:
    text = plain(sentence.text)
    is_prose = sentence.kind == "prose" and not sentence.prefix and length(text) > 2 and not text[0].islower()
    return is_prose and bool(_ENDED.search(text)) and not text.endswith("...") and not ADDRESS.search(text)


def _last_told(sentences: list[Sentence], told: list[str]) -> int:
    shares = [max((overlap(plain(each.text), [own]) for own in told), default=0) for each in sentences]
    retold = [place for place, share in enumerate(shares, 1) if share >= RETOLD and term_set(sentences[place - 1].text)]
    return max(retold, default=0)


def _own_wording(source: Sentence, draft: list[Sentence]) -> Sentence:
    """Only for a paragraph's last sentence, on whose aside no other can lean."""
    without_asides = bare_words(_ASIDE.sub("", plain(source.text)))
    own = next((sentence for sentence in draft if bare_words(plain(sentence.text)) == without_asides), None)
    return replace(source, text=_ASIDE.sub("", source.text)) if own else source
