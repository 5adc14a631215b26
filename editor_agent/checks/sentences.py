"""The rules, applied to the sentences of a draft: citations put right, then whatever can be decided with no model."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from itertools import zip_longest

from editor_agent.article import BRIEF, Passage, Sentence
from editor_agent.checks.claims import ENOUGH_OVERLAP, broken_rule, doubt
from editor_agent.checks.wording import closest_words, cover, is_copied, leans_on_previous, overlap
from editor_agent.language import NAMES, Language, is_written_in
from editor_agent.render.draft import ADDRESS, plain

AFTER_A_CHANGE = "the sentence before it has changed, so what it points back to may have too"
_MADE_UP = re.compile(
    r"(?i)(?:suppose|imagine|let['’]s say|say you|(?:take|consider) an?(?! look| moment))\b"
    r"|假[设設如]|[设設]想|比方[说說]"
)
_UNIT = re.compile(r"(?i)[mb]illion|trillion|thousand|[万萬]?[亿億]|[万萬]|%")
_DOMAIN = re.compile(r"[a-z\d-]+\.(?:com|org|net|io|gov|edu|cn|ai|dev|co|ly)\b", re.ASCII)
_CALLOUT = re.compile(r"\w+ ?[:：]")  # "> Tip: …" quotes nobody


@dataclass(frozen=True)
class Evidence:
    """All that the sentences of one draft may rest on."""

    passages: list[Passage]
    calculations: Mapping[str, str] = field(default_factory=dict)
    own_words: bool = False  # the passages are the article's own body, which its lead may copy
    as_cited: bool = False  # the text is a person's, so its citations are checked and not corrected
    today: str = field(default_factory=lambda: str(date.today()))

    @cached_property
    def _by_id(self) -> dict[str, Passage]:
        return {passage.id: passage for passage in self.passages}

    def cited(self, cites: list[str]) -> list[Passage]:
        return [self._by_id[cite] for cite in cites]

    def closest(self, claim: str, most: int) -> list[str]:
        """The ids of the few passages that together have most of the claim's words, if they have enough to matter."""
        ids = list(self._by_id)
        nearest = [ids[i] for i in cover(claim, self.texts(ids), most)]
        return nearest if overlap(claim, self.texts(nearest)) >= ENOUGH_OVERLAP / 2 else []

    def texts(self, cites: list[str]) -> list[str]:
        """A source's title and date count as its words."""
        return [f"{p.source.title} ; {p.source.date} ;\n{p.text}" for p in self.cited(cites)]


def apply_rules(units: list[Sentence], evidence: Evidence, language: Language, judged: bool) -> list[Sentence]:
    """Unchecked units come back unsupported, or still unchecked for the judge. Without one, word overlap decides
    between supported and flagged."""
    checked: list[Sentence] = []
    for unit in units:
        if unit.verdict == "unchecked" and unit.kind != "code":
            claim = plain(unit.text, code=False)
            if unit.kind == "row" and broken_rule(claim, evidence.texts(unit.cites), evidence.calculations):
                claim = _with_units(claim, next((u.text for u in reversed(checked) if u.kind == "header"), ""))
            cites = unit.cites
            if _may_be_cited_anew(claim, cites, evidence, judged):
                cites = _best_citation(claim, cites, evidence)
            unit = replace(unit, cites=cites, evidence=[closest_words(claim, p.text) for p in evidence.cited(cites)])
            before = checked[-1] if checked and checked[-1].block == unit.block else None
            if reason := _fault(unit, claim, before, evidence, language, judged):
                unit = replace(unit, verdict="unsupported", reason=reason)
            elif not judged:
                reason = doubt(claim, evidence.texts(cites))
                unit = replace(unit, verdict="flagged" if reason else "supported", reason=reason)
        checked.append(unit)
    return checked


def _with_units(row: str, header: str) -> str:
    """Under "Revenue ($ million)", 12 means 12 million."""
    units = [found[0] if (found := _UNIT.search(name)) else "" for name in header.split(" | ")]
    cells = zip_longest(row.split(" | "), units, fillvalue="")
    return " | ".join(f"{cell} {unit}" if cell[-1:].isdigit() else cell for cell, unit in cells)


def _may_be_cited_anew(claim: str, cites: list[str], evidence: Evidence, judged: bool) -> bool:
    """A judge can tell which passage a sentence needs, but may not pass a figure that the cited ones lack."""
    if evidence.as_cited or evidence.own_words:
        return False
    return not judged or bool(broken_rule(claim, evidence.texts(cites), evidence.calculations))


def _best_citation(claim: str, cites: list[str], evidence: Evidence) -> list[str]:
    """The writer's citation if it fits; else that of the passages that do."""

    def fit(candidate: list[str]) -> float:
        texts = evidence.texts(candidate)
        return -1 if broken_rule(claim, texts, evidence.calculations) else overlap(claim, texts)

    own = fit(cites)
    if cites and own >= ENOUGH_OVERLAP:
        return cites
    nearest = evidence.closest(claim, 2)
    # Where only the figures are missing from the cited passage, less likeness will do.
    enough = ENOUGH_OVERLAP if own >= 0 else ENOUGH_OVERLAP / 2
    candidates = [nearest[:1], list(dict.fromkeys(cites + nearest[:1])), nearest]
    return next((candidate for candidate in candidates if candidate and fit(candidate) >= enough), cites)


def _fault(
    unit: Sentence, claim: str, before: Sentence | None, evidence: Evidence, language: Language, judged: bool
) -> str:
    unknown_site = any(name not in str(evidence.passages).lower() for name in _DOMAIN.findall(claim))
    if (ADDRESS.search(claim) or unknown_site) and not evidence.as_cited:
        return "it holds a web address, and only footnotes may"
    if not is_written_in(unit.text, language):
        return f"it is not in {NAMES[language]}"
    if not judged and unit.reason == AFTER_A_CHANGE and leans_on_previous(claim):
        return "it leans on the sentence before it, which was removed"
    if judged and not unit.cites and _MADE_UP.match(claim):
        return ""  # the judge passes it only as stating no fact
    quoted = f"“{claim}”" if ">" in unit.prefix and not _CALLOUT.match(claim) else claim
    if reason := broken_rule(ADDRESS.sub("", quoted), evidence.texts(unit.cites), evidence.calculations):
        return reason
    others = [] if evidence.own_words else [p.text for p in evidence.passages if p.source != BRIEF]
    earlier = plain(before.text, code=False) if before and before.verdict != "unsupported" else ""
    if is_copied(quoted, earlier if unit.kind == "prose" else "", others):
        return "it copies its source at length without quotation marks"
    return ""
