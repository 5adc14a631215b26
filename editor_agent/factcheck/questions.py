"""Putting sentences to a model, with as much of their text and evidence as its window takes."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from heapq import nlargest
from typing import TYPE_CHECKING, TypeVar

from editor_agent.article import Passage, Sentence
from editor_agent.calls.threads import start
from editor_agent.factcheck.evidence import Evidence, words_of
from editor_agent.factcheck.text import Text
from editor_agent.language import tokens
from editor_agent.language.wording import best_passages
from editor_agent.sources.passages import Ranking, size

if TYPE_CHECKING:
    from langchain_core.messages import AnyMessage

    from editor_agent.models.chat import Model

T = TypeVar("T")

_MOST_BYTES = 400_000  # of one prompt, whatever the window
_CONTEXT_BYTES = 6_000  # of the text before the sentences in question
_LEAD_UP = 2  # lines before a sentence, without which it cannot be read
_CLOSEST = 2  # passages for a sentence, and as many for its source, where they are not all shown


@dataclass(frozen=True)
class Line:
    """A sentence as a model sees it. Its number is its place, from 1."""

    text: str
    number: int
    cites: list[int]
    opens_block: bool
    is_asked: bool = False
    notes: list[str] = field(default_factory=list)
    needs: list[Passage] = field(default_factory=list)  # passages to show as well as those that the line cites
    reply_tokens: int = 0

    @property
    def size(self) -> int:
        return size(self.text) + sum(map(size, self.notes)) + 12 + 5 * len(self.cites)


@dataclass(frozen=True)
class Shown:
    """What one call is shown."""

    lines: list[Line]
    passages: list[Passage]

    @property
    def asked(self) -> list[Line]:
        return [line for line in self.lines if line.is_asked]


def line_at(text: Text, place: int, evidence: Evidence, words: str = "") -> Line:
    sentence = text.sentences[place]
    cites = [evidence.numbers[cite] for cite in sentence.cites]
    opens_block = place > 0 and text.block_at(place) != text.block_at(place - 1)
    return Line(_as_written(sentence, words or sentence.text), place + 1, cites, opens_block)


def _as_written(sentence: Sentence, words: str) -> str:
    if sentence.kind in ("header", "row"):
        return f"| {words} |"
    if sentence.kind == "heading":
        return f"# {words}"
    return f"> {words}" if ">" in sentence.prefix else words


@dataclass(frozen=True)
class Question:
    """One prompt's question about some lines of a text."""

    model: "Model"
    stage: str  # the prompt's name too
    text: Text
    evidence: Evidence
    lines: dict[int, Line]  # those that are asked about, by place
    of_the_whole: bool = False  # show all the text, and all the evidence or else each line's closest passages
    closest_will_do: bool = False  # show only the closest passages, even if all would fit

    def ask(self, groups: list[list[int]], read: Callable[[Shown, str], T]) -> "list[Future[T]]":
        """Start one call for each group of places. A group that does not fit the window is split into several calls."""
        return [start("checks", self._send, shown, read) for group in groups if group for shown in self._fitted(group)]

    def _send(self, shown: Shown, read: Callable[[Shown, str], T]) -> T:
        return self.model.ask(self.stage, self._prompt(shown), partial(read, shown), _reply_tokens(shown.asked))

    def _prompt(self, shown: Shown) -> "list[AnyMessage]":
        numbered = sorted((self.evidence.numbers[each.id], each) for each in {p.id: p for p in shown.passages}.values())
        return self.model.prompt(self.stage, evidence=self.evidence, passages=numbered, lines=shown.lines)

    def _fitted(self, places: list[int]) -> Iterator[Shown]:
        asked = [self.lines[place] for place in places]
        instructions = sum(tokens(message.text) for message in self._prompt(Shown([], [])))
        room = min(_MOST_BYTES, 3 * (self.model.window - instructions - _reply_tokens(asked)))  # a token is 3 bytes
        lines = {place: self._context(place) for place in self._lead_up(places)}
        lines |= {place: replace(self.lines[place], is_asked=True) for place in places}
        room -= sum(line.size for line in lines.values())

        cited = [self.evidence.passages[number - 1] for line in asked for number in line.cites]
        passages = cited + [passage for line in asked for passage in line.needs]
        if self.of_the_whole:
            has_room = _size(self.evidence.passages) + sum(size(each.text) for each in self.text.sentences) <= room
            passages = (
                self.evidence.passages if has_room and not self.closest_will_do else passages + self._closest(asked)
            )
        if _size(passages) > room and (half := len(places) // 2):
            yield from self._fitted(places[:half])
            yield from self._fitted(places[half:])
            return
        while _size(passages) > room and len(passages) > len(cited):
            passages = passages[:-1]

        room = min(room - _size(passages), room if self.of_the_whole else _CONTEXT_BYTES)
        for place in self._others(places):
            if place not in lines and (line := self._context(place)).size <= room:
                lines[place] = line
                room -= line.size
        yield Shown([lines[place] for place in sorted(lines)], passages)

    def _context(self, place: int) -> Line:
        line = self.lines.get(place) or line_at(self.text, place, self.evidence)
        return replace(line, notes=[], cites=line.cites if self.of_the_whole else [])

    def _lead_up(self, places: list[int]) -> set[int]:
        """A row means nothing without its header, nor "it" without the sentences before."""
        if self.evidence.unrelated:
            return set()
        blocks = {self.text.block_at(place) for place in places}
        headers = [place for place, sentence in enumerate(self.text.sentences) if sentence.kind == "header"]
        before = {earlier for place in places for earlier in range(max(0, place - _LEAD_UP), place)}
        return before | {place for place in headers if self.text.block_at(place) in blocks}

    def _others(self, places: list[int]) -> list[int]:
        """The other sentences, the most useful first: those that `places` may refer back to, and then the nearest.
        Later sentences are shown only with `of_the_whole`."""
        if self.evidence.unrelated:
            return []
        words = [sentence.text for sentence in self.text.sentences[: None if self.of_the_whole else places[-1]]]
        is_long = sum(map(size, words)) > _CONTEXT_BYTES
        recalled = [
            earlier
            for place in places
            if is_long
            for earlier in best_passages(self.text.sentences[place].text, words[:place], 2)
        ]
        first, last = places[0], places[-1]
        return recalled + sorted(range(len(words)), key=lambda other: max(first - other, 3 * (other - last)))

    def _closest(self, lines: list[Line]) -> list[Passage]:
        """The passages closest to each line, and to the passages that it cites, which may be in another language."""
        closest = []
        for line in lines:
            cited = " ".join(self.evidence.passages[number - 1].text for number in line.cites)
            for words in (line.text, cited):
                scores = enumerate(self._ranking.scores(words), 1)
                best = nlargest(
                    _CLOSEST, (each for each in scores if each[0] not in line.cites), key=lambda each: each[1]
                )
                closest += [self.evidence.passages[number - 1] for number, _ in best]
        return closest

    @cached_property
    def _ranking(self) -> Ranking:
        return Ranking(self.evidence.passages)


def gathered(calls: "list[Future[dict[int, T]]]") -> dict[int, T]:
    return {place: each for call in calls for place, each in call.result().items()}


def _size(passages: list[Passage]) -> int:
    return sum(size(words_of(passage)) + 30 for passage in {each.id: each for each in passages}.values())


def _reply_tokens(lines: list[Line]) -> int:
    return 200 + sum(line.reply_tokens for line in lines)
