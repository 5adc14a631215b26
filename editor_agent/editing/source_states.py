"""Finding the passages that a sentence rests on, in its sources as they are now."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import zip_longest

from editor_agent.article import Passage, Sentence, Source
from editor_agent.draft import plain
from editor_agent.factcheck.rules import ENOUGH_OVERLAP
from editor_agent.language import in_other_language
from editor_agent.language.wording import best_passages, overlap
from editor_agent.sources.fingerprints import Version
from editor_agent.sources.passages import Ranking, fit

_CANDIDATE_BYTES = 5_000  # of one source for one sentence, where shared words cannot tell which passage it is
_NEWS_BYTES = 24_000  # of one source
_UNSEEN_BYTES = 6_000  # the same, where it is not known what is new
_SHOWN = 2  # quotations beside a sentence that has failed


@dataclass(frozen=True)
class SourceState:
    """One source: what the article has of it, and what it says now."""

    stored: list[Passage]
    fingerprint: str  # as it was last read; empty if that is not known
    is_cited: bool
    now: Version  # with no passages, it is gone
    why_unread: str = ""  # if it could not be read, so that `now` is only what is stored
    answers: dict[str, Passage] = field(default_factory=dict)  # what its stored queries give now, by query

    @cached_property
    def is_the_same(self) -> bool:
        """In its text, which has only the first rows of a long table."""
        return bool(self.why_unread) or self.now.reads_as(self.fingerprint)

    def keeps(self, passage: Passage, quotation: str = "") -> bool:
        if self.why_unread:
            return True
        if passage.query:
            return passage.query in self.answers and self.answers[passage.query].text == passage.text
        return self.now.has_words(passage, quotation) and (self.is_the_same or self.now.has_passage(passage))

    @cached_property
    def news(self) -> list[Passage]:
        """What it has gained, which may correct words that stand far away."""
        if self.is_the_same or not self.is_cited:
            return []
        news = self.now.news_since(self.fingerprint or Version(self.stored).fingerprint)
        room = _NEWS_BYTES if self.fingerprint else _UNSEEN_BYTES
        if fit(news, room) == news:
            return news
        return [news[0], *Ranking(news).best(" ".join(each.text for each in self.stored), room), news[-1]]

    def closest(self, words: str, most: int) -> list[Passage]:
        passages = self.now.passages
        return [passages[place] for place in best_passages(words, [each.text for each in passages], most)]

    def around(self, passages: list[Passage]) -> list[Passage]:
        places = {each.place + step for each in passages if each.place for step in (-1, 1)}
        return [each for each in self.now.passages if each.place in places]

    def for_the_dossier(self) -> list[Passage]:
        """The stored passages that still stand, what has taken the others' places, and the news."""
        if self.why_unread:
            return self.stored
        stored = [each for each in self.stored if not each.query]
        if self.is_the_same:
            return [*stored, *self.answers.values()]
        current = {each.id: each for each in self.now.passages}
        kept = [current.get(each.id) or self._in_its_new_place(each) for each in stored if self.keeps(each)]
        successors = [new for each in stored if not self.keeps(each) for new in self.closest(each.text, 2)]
        return [*kept, *successors, *self.news, *self.answers.values()]

    def _in_its_new_place(self, passage: Passage) -> Passage:
        return next((replace(passage, place=each.place) for each in self.closest(passage.text, 1)), passage)


SourceStates = dict[Source, SourceState]  # by whole source


def changed_sources(sentence: Sentence, passages: dict[str, Passage], states: SourceStates) -> list[Source]:
    """Those in which a passage that it cites no longer stands."""
    changed = []
    for cite, quotation in zip_longest(sentence.cites, sentence.evidence[: len(sentence.cites)], fillvalue=""):
        passage = passages[cite]
        if (state := states.get(passage.source.whole)) and not state.keeps(passage, quotation):
            changed.append(passage.source)
    return changed


def candidates(sentence: Sentence, cited: list[Passage], states: SourceStates, has_a_judge: bool) -> list[Passage]:
    """All that it may rest on now, for the check to choose from. There is at least one for each of its footnotes."""
    claim, found = plain(sentence.text), []
    for source in dict.fromkeys(each.source for each in cited):
        own = [each for each in cited if each.source == source]
        state = states.get(source.whole)
        found += _candidates(claim, own, state, has_a_judge) if state else own
    return list({each.id: each for each in found}.values())


def _candidates(claim: str, cited: list[Passage], state: SourceState, has_a_judge: bool) -> list[Passage]:
    answers = [old if state.why_unread else state.answers.get(old.query) for old in cited if old.query]
    if any(answers) and all(old.query for old in cited):
        return list(filter(None, answers))
    found = [*filter(None, answers), *state.closest(claim, 3)]
    for old in (each for each in cited if each.text and not each.query):
        found += [old] if state.keeps(old, old.text) else state.closest(old.text, 2)
    if not found or (has_a_judge and overlap(claim, [each.text for each in found]) < ENOUGH_OVERLAP):
        # As in another language. Those that the article was written from come before the rest.
        stored = {each.id for each in state.stored}
        likely = sorted(state.now.passages, key=lambda each: each.id not in stored)
        found += Ranking(likely).best(claim, _CANDIDATE_BYTES)
    source = cited[0].source
    if not source.title and found:  # a page that a person has cited, and that is read for the first time
        source = found[0].source
    return [Passage.of(source, each.text, each.place, each.query) for each in found] or [Passage.of(source, "")]


def _nearest(claim: str, quotations: list[str]) -> list[str]:
    """Of those that were read for a sentence that has failed. One that shares no word with it is of no use."""
    related = [words for words in quotations if overlap(claim, [words]) or in_other_language(claim, words)]
    return sorted(related, key=lambda words: -overlap(claim, [words]))[:_SHOWN]


def without_idle_cites(sentence: Sentence, passages: dict[str, Passage]) -> Sentence:
    """A candidate that gave no evidence goes, unless it is the last of its footnote."""
    pairs = list(zip_longest(sentence.cites, sentence.evidence[: len(sentence.cites)], fillvalue=""))
    if sentence.verdict == "unsupported":
        shown = _nearest(plain(sentence.text), [words for _, words in pairs if words])
        pairs = [(cite, words if words in shown else "") for cite, words in pairs]
    sources = {passages[cite].source for cite, words in pairs if words}
    kept = []
    for cite, words in pairs:
        if words or passages[cite].source not in sources:
            sources.add(passages[cite].source)
            kept.append((cite, words))
    return replace(sentence, cites=[cite for cite, _ in kept], evidence=[words for _, words in kept])
