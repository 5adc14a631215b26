"""What a text may rest on."""

from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

from editor_agent.article import Passage, Source
from editor_agent.language import Language
from editor_agent.language.wording import best_passages


@dataclass(frozen=True)
class Evidence:
    passages: list[Passage]  # a passage's number is its place here, from 1
    language: Language = "en"  # of the sentences
    example: str = ""  # made up for the article's code, whose values its sentences may name
    given: frozenset[str] = frozenset()  # the addresses of the pages that are the user's own sources
    own_words: bool = False  # the passages are the article's own body, which its lead may copy
    as_cited: bool = False  # the text is a person's, so it is checked and not corrected
    unrelated: bool = False  # the sentences are single claims, and make no text
    is_newer: bool = False  # the text is an old post that cites nothing, and the passages are today's documents
    today: str = field(default_factory=lambda: str(date.today()))

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {passage.id: number for number, passage in enumerate(self.passages, 1)}

    def cited(self, cites: list[str]) -> list[Passage]:
        return [self.passages[self.numbers[cite] - 1] for cite in cites]

    def around(self, cites: list[str]) -> list[Passage]:
        """The passages just before and after the cited ones in their sources. A query has its tables' descriptions."""
        places = [
            (each.source.whole, each.place + step) for each in self.cited(cites) if each.place for step in (-1, 1)
        ]
        beside = [self._by_place[place] for place in places if place in self._by_place]
        for query in (each for each in self.cited(cites) if each.query):
            beside += [each for each in self.passages if each.describes_a_table_of(query)]
        return [each for each in beside if each.id not in cites]

    @cached_property
    def _by_place(self) -> dict[tuple[Source, int], Passage]:
        return {(each.source.whole, each.place): each for each in self.passages if each.place}

    def texts(self, cites: list[str]) -> list[str]:
        return list(map(words_of, self.cited(cites)))

    def closest(self, claim: str, most: int) -> list[Passage]:
        """The few passages that together have most of the claim's words."""
        return [self.passages[place] for place in best_passages(claim, list(map(words_of, self.passages)), most)]

    def is_from_user(self, source: Source) -> bool:
        return not source.url or source.url in self.given


def words_of(passage: Passage) -> str:
    """A source's title and date count as its words."""
    return f"{passage.source.title} ; {passage.source.date} ;\n{passage.text}"
