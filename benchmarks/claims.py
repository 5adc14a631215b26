"""The sentence check against claims that people have labelled."""

import calendar
import math
import random
import re

from editor_agent.factcheck import check_claims
from editor_agent.factcheck.figures import unfound

DATASETS = ("wice", "factcheck", "citecheck")
_MONTHS = list(calendar.month_name)[1:]
# Digits in a name, such as A13 or COVID-19, are no figure.
_CHANGEABLE = re.compile(
    rf"(?<![A-Za-z\d])(?<![A-Z]-)(?!\d[A-Z])\d+(?:,\d{{3}})*(?:\.\d+)?|(?:{'|'.join(_MONTHS)})(?= \d)"
)
_NUMBERING = re.compile(r"(?:^|[:：;；。] ?)(\d\d?)[)）、]")
_WORDS = re.findall(
    r"\S+",
    """zero|零 one|first|一 two|second|二|两 three|third|三 four|fourth|四 five|fifth|五 six|sixth|六 seven|seventh|七
    eight|eighth|八 nine|ninth|九 ten|tenth|十 eleven|eleventh|十一 twelve|twelfth|十二""",
)


def spellings(number):
    """A pattern for a number in digits or, up to twelve, in English or Chinese words."""
    value = number.replace(",", "")
    words = _WORDS[int(value)] if value.isdigit() and int(value) < len(_WORDS) else "$^"
    return rf"(?i)(?<!\d)0?{re.escape(value)}(?!\d)|(?<![a-z])(?:{words})(?![a-z])"


def changed(row, dice):
    """The claim with one figure or month changed to one that its evidence does not give anywhere."""
    numbering = {found.start(1) for found in _NUMBERING.finditer(row["claim"])}
    if not (places := [found for found in _CHANGEABLE.finditer(row["claim"]) if found.start() not in numbering]):
        return None
    place, evidence = dice.choice(places), row["evidence"].replace(",", "")
    for _ in range(50):
        if place[0] in _MONTHS:
            new = dice.choice(_MONTHS)
            absent = new[:3] not in evidence
        else:  # one digit changes, so that many changes are small ones
            at = dice.choice([i for i, character in enumerate(place[0]) if character.isdigit()])
            new = place[0][:at] + dice.choice("123456789" if at == 0 else "0123456789") + place[0][at + 1 :]
            absent = not re.search(spellings(new), evidence)
        if absent and new != place[0]:
            return row["claim"][: place.start()] + new + row["claim"][place.end() :]
    return None


def changed_figures(claims, draws=5):
    """How many changed claims there were, and those that the rules let through."""
    dice = random.Random(1)
    sound = [row for row in claims if row["supported"] and not absent_figures(row["claim"], [row["evidence"]])]
    trials = [(row, claim) for row in sound for _ in range(draws) if (claim := changed(row, dice))]
    return len(trials), [(row, claim) for row, claim in trials if not absent_figures(claim, [row["evidence"]])]


def absent_figures(claim, evidence):
    return [figure.written for figure in unfound(claim, evidence) if not figure.is_loose]


def false_alarms(claims):
    """How many supported claims have digits, and what the figure rule misses in those that it fails."""
    rows = [
        r for r in claims if r["dataset"] in ("wice", "citecheck") and r["supported"] and re.search(r"\d", r["claim"])
    ]
    return len(rows), {r["id"]: absent for r in rows if (absent := absent_figures(r["claim"], [r["evidence"]]))}


def balanced_accuracy(rows, verdicts):
    """In percent, with the half-width of its 95% interval."""
    rates, variance = [], 0
    for label in (True, False):
        right = [verdict == label for row, verdict in zip(rows, verdicts, strict=True) if row["supported"] == label]
        rates.append(rate := sum(right) / len(right))
        variance += rate * (1 - rate) / len(right) / 4
    return 50 * sum(rates), 196 * math.sqrt(variance)


def without_model(claims, dataset):
    rows = [row for row in claims if row["dataset"] == dataset]
    checks = check_claims(None, [(row["claim"], [row["evidence"]]) for row in rows])
    return balanced_accuracy(rows, [check.supported for check in checks])


def judged(rows, settings):
    """Whether the whole check passes each claim, with the configured model as judge."""
    from editor_agent.editing.article_check import judge_claims

    checks = judge_claims(settings.judge, [(row["claim"], [row["evidence"]]) for row in rows])
    return [check.supported for check in checks]


def with_judge(claims, dataset, settings):
    """100 claims drawn at random."""
    rows = random.Random(1).sample([row for row in claims if row["dataset"] == dataset], 100)
    return balanced_accuracy(rows, judged(rows, settings))


def prose_with_judge(rows, settings):
    """The correct sentences that fail, and the wrong ones that pass."""
    verdicts = judged(rows, settings)
    wrong = [row for row, passed in zip(rows, verdicts, strict=True) if passed != row["supported"]]
    return [row for row in wrong if row["supported"]], [row for row in wrong if not row["supported"]]
