"""Whether the words that a sentence rests on still stand in its source, however that is laid out now."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

from editor_agent.article import Passage
from editor_agent.language import fold, join_sentences, split_sentences
from editor_agent.language.wording import cover, overlap
from editor_agent.sources.rereading import CORRECTION, Reading

_SIGN = re.compile(r"(?<!\w)[-−–(](?=[$€£¥]?\d)|\d+(?:[.,]\d+)*|[^\W\d_]|[%$€£¥<>≤≥▲▼↑↓^]")
_REWORDED = 0.6  # of a sentence's terms, by which another is its new version


def _bare(text: str) -> str:
    """Its letters and figures."""
    return " ".join(_SIGN.findall(fold(re.sub(r"^\s*(?:- |\d+\. )", "", text)).casefold()))


def _sentences(text: str) -> list[str]:
    lines = [line for part in text.split(" … ") for line in part.splitlines()]
    return [sentence for line in lines for sentence in split_sentences(line) if _bare(sentence)]


@dataclass(frozen=True)
class Standing:
    reading: Reading
    known: list[Passage]  # what the article has of the source

    @cached_property
    def _story(self) -> dict[str, str]:
        return {_bare(each): each for passage in self.reading.passages for each in _sentences(passage.text)}

    @cached_property
    def _whole_page(self) -> str:
        return f" {_bare(self.reading.all_text())} "

    @cached_property
    def corrections(self) -> list[Passage]:
        """Those that the article has not seen."""
        seen = {_bare(each) for passage in self.known for each in _sentences(passage.text)}
        noted = [passage for passage in self.reading.passages if CORRECTION.search(passage.text)]
        return [p for p in noted if any(CORRECTION.search(s) and _bare(s) not in seen for s in _sentences(p.text))]

    def holds(self, old: Passage, words: str) -> bool:
        """`words` are a sentence's evidence in that passage. A table's row means nothing without its headings."""
        wanted = _sentences(words or old.text)
        if rows := [line for line in old.text.splitlines() if line.startswith("|")]:
            wanted += _sentences(old.text.partition(rows[0])[0] + rows[0])
        return all(map(self._stands, wanted))

    def _stands(self, sentence: str) -> bool:
        return _bare(sentence) in self._story or self._has_only_moved(sentence)

    def _has_only_moved(self, sentence: str) -> bool:
        """It is broken over lines, or out of what is taken for the story, and the story has no new version of it."""
        wanted = f" {_bare(sentence)} "
        if wanted not in self._whole_page:
            return False
        versions = [bare for bare, each in self._story.items() if overlap(sentence, [each]) >= _REWORDED]
        return all(f" {bare} " in wanted for bare in versions)

    def closest(self, words: str, most: int) -> list[Passage]:
        passages = self.reading.passages
        return [passages[place] for place in cover(words, [passage.text for passage in passages], most)]

    def trimmed(self, old: Passage) -> Passage:
        """Without what the source no longer says, or a later edit or revision could rest on that."""
        lines = [join_sentences(list(filter(self._stands, _sentences(line)))) for line in old.text.splitlines()]
        is_whole = all(map(self._stands, _sentences(old.text)))
        return old if is_whole else replace(old, text="\n".join(filter(None, lines)))
