"""Single claims, each with evidence of its own."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from editor_agent.article import Passage, Sentence, Source
from editor_agent.draft import escape
from editor_agent.factcheck.evidence import Evidence
from editor_agent.factcheck.text import Text
from editor_agent.factcheck.verdicts import check
from editor_agent.language import language_of, one_line, printable
from editor_agent.sources.passages import Ranking
from editor_agent.sources.splitter import cut

if TYPE_CHECKING:
    from editor_agent.models.chat import Model

EVIDENCE_BYTES = 5_000  # how much of one claim's evidence a judge is shown
_LETTERS = str.maketrans("0123456789", "ABCDEFGHIJ")  # a number in a source's name would pass for one of its figures


@dataclass(frozen=True)
class Check:
    """Whether a claim is supported by its source. That is not to say that it is true."""

    supported: bool
    reason: str


def check_claims(judge: "Model | None", claims: list[tuple[str, list[str]]]) -> list[Check]:
    """Claims in one language share their calls."""
    languages = [language_of(claim) for claim, _ in claims]
    checks: dict[int, Check] = {}
    for language in dict.fromkeys(languages):
        places = [place for place, each in enumerate(languages) if each == language]
        checks |= dict(zip(places, _checked(judge, [claims[place] for place in places], language), strict=True))
    return [checks[place] for place in range(len(claims))]


def _checked(judge: "Model | None", claims: list[tuple[str, list[str]]], language: str) -> list[Check]:
    passages: dict[str, Passage] = {}
    sentences = []
    for place, (claim, texts) in enumerate(claims):
        if judge:
            own = _closest(claim, texts, Source(f"Source {str(place).translate(_LETTERS)}"))
        else:
            own = [Passage.of(Source(""), printable(text)) for text in texts]
        passages |= {passage.id: passage for passage in own}
        sentences.append(Sentence(escape(one_line(claim)), "item", place, cites=[passage.id for passage in own]))
    evidence = Evidence(list(passages.values()), language, as_cited=True, unrelated=True)
    reasons = {"supported": "supported by its source", "no-claim": "it states no fact that needs a source"}
    if not judge:
        reasons["supported"] += ", as far as rules and word overlap can tell"
    checked = check(judge, Text([sentences]), evidence).sentences
    return [Check(each.verdict in reasons, reasons.get(each.verdict, each.reason)) for each in checked]


def _closest(claim: str, texts: list[str], source: Source) -> list[Passage]:
    pieces = [piece for text in texts for piece in cut(source, printable(text))]
    closest = Ranking(pieces).best(claim, EVIDENCE_BYTES)
    return [piece for piece in pieces if piece in closest]
