"""The sentence check, run again on an article that a person has edited, or on a single claim."""

import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from string import ascii_uppercase

from editor_agent.article import Article, Passage, Sentence, Source
from editor_agent.assignment import assign
from editor_agent.calls.limits import Limits
from editor_agent.calls.threads import all_at_once
from editor_agent.checks.claims import Check
from editor_agent.checks.sentences import Evidence
from editor_agent.checks.status import NO_JUDGE, standing_reasons
from editor_agent.draft import escape
from editor_agent.editing.reading_back import read_back
from editor_agent.errors import EditedMeanwhile
from editor_agent.graph.frame import evidence_for_frame, frame_of, frame_units, from_units, with_frame
from editor_agent.graph.judge import judge
from editor_agent.graph.settling import check
from editor_agent.graph.state import Job
from editor_agent.language import printable
from editor_agent.models.chat import Model
from editor_agent.render.markdown import split_front_matter, with_draft_flag
from editor_agent.runs.workspace import Workspace
from editor_agent.settings import Settings
from editor_agent.sources.cutting import cut
from editor_agent.sources.passages import Ranking
from editor_agent.sources.readers import Unreadable
from editor_agent.storage.shelf import Shelf, text_hash

UNSUPPORTED = "some sentences are not supported by their sources"
SET_ASIDE = "its front matter was changed to draft: true"
CLAIM_EVIDENCE_BYTES = 5_000
SAVES_FOLLOWED = 3


def check_article(workspace: Workspace, slug: str) -> Article:
    """Give each new or changed sentence a verdict. Nothing is repaired: the text is the person's."""
    for _ in range(SAVES_FOLLOWED):
        with suppress(EditedMeanwhile):  # the newer text is checked, and only its changes are paid for
            return _check_once(workspace, slug)
    return _check_once(workspace, slug)


def _check_once(workspace: Workspace, slug: str) -> Article:
    shelf = workspace.shelf
    with shelf.lock(slug):
        stored, text = shelf.load(slug), shelf.text(slug)
        ledger = workspace.ledger(stored.assignment, Limits(shelf.database), slug, account=" check")
        job = workspace.job(workspace.library(stored.assignment, ledger), ledger)
        unjudged = [reason for reason in stored.reasons if reason.startswith(NO_JUDGE)]
        afresh = bool(unjudged) and not job.small
        unchecked = any(unit.verdict == "unchecked" and unit.kind != "code" for unit in stored.sentences)
        if text_hash(text) == stored.text_hash and not afresh and not unchecked and UNSUPPORTED not in stored.reasons:
            return stored
        article = _checked(job, read_back(stored, text, lambda source: _read(job, source)), afresh)
        # A person has seen the old reasons, and may have approved the article in spite of them.
        seen = standing_reasons(stored, judged=True)
        kept = [r for r in stored.reasons if r not in (*seen, *unjudged, UNSUPPORTED, SET_ASIDE)]
        now = [r for r in standing_reasons(article, not job.small) if r in stored.reasons or r not in seen]
        failed = [UNSUPPORTED] * any(unit.verdict == "unsupported" for unit in article.sentences)
        if split_front_matter(text)[0].get("draft") and (not stored.reasons or SET_ASIDE in stored.reasons):
            kept.append(SET_ASIDE)
        article = replace(article, reasons=kept + now + failed).with_usage(ledger.usage())
        flagged = text if article.status == stored.status else with_draft_flag(text, bool(article.reasons))
        shelf.update(article, flagged, was=text)
        ledger.close()
    return article


def _read(job: Job, source: Source) -> list[Passage]:
    try:
        return job.library.read(source).result()
    except Unreadable as error:
        job.report("notice", f"{source.url} cannot be read: {error}")
        return []


def _checked(job: Job, article: Article, afresh: bool) -> Article:
    def verdicts(work: tuple[list[Sentence], Evidence]) -> list[Sentence]:
        units, evidence = work
        units = [
            replace(u, verdict="unchecked", reason="") if afresh or u.verdict == "unsupported" else u for u in units
        ]
        return check(job, units, replace(evidence, as_cited=True)).sentences

    evidence = Evidence(list(article.passages.values()), article.calculations, job.language.tag, article.example)
    frame, body = frame_of(article), evidence_for_frame(job, article)
    work = [(section.sentences, evidence) for section in article.sections]
    *sections, top = all_at_once(verdicts, [*work, (frame_units(frame, body), body)])
    checked = [replace(section, sentences=units) for section, units in zip(article.sections, sections, strict=True)]
    return with_frame(replace(article, sections=checked), from_units(job, frame, top, body))


def judge_claims(settings: Settings, claims: list[tuple[str, list[str]]]) -> list[Check]:
    """The judge's word on each claim and its evidence, in one call, as for the sentences of a section."""
    passages, units = [], []
    for place, (claim, texts) in enumerate(claims):
        source = Source(f"Source {ascii_uppercase[place % 26]}")  # a number would pass for one of its figures
        pieces = [piece for text in texts for piece in cut(source, printable(text))]
        nearest = Ranking(pieces).best(claim, CLAIM_EVIDENCE_BYTES)
        passages += (chosen := [piece for piece in pieces if piece in nearest])
        units.append(Sentence(escape(" ".join(claim.split())), "item", cites=[piece.id for piece in chosen]))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        shelf = Shelf(Path(folder))
        ledger = Workspace(settings, shelf).ledger(assign("claims"), Limits(shelf.database))
        evidence = Evidence(list({passage.id: passage for passage in passages}.values()), as_cited=True, unrelated=True)
        judged = judge(Model(settings, "en", ledger, ledger.report), units, evidence).sentences
    reasons = {"supported": "supported by its source", "no-claim": "it states no fact that needs a source"}
    return [Check(unit.verdict in reasons, reasons.get(unit.verdict, unit.reason)) for unit in judged]
