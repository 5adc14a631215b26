"""Check, mend, and check the mends, until all that is left has passed."""

from itertools import count
from typing import TYPE_CHECKING

from editor_agent.factcheck.evidence import Evidence
from editor_agent.factcheck.mends import Mends, ask_for_mends, mended
from editor_agent.factcheck.text import Text
from editor_agent.factcheck.verdicts import check

if TYPE_CHECKING:
    from editor_agent.models.chat import Model

MENDS = 2  # rounds of them; what fails after those goes


def settle(judge: "Model | None", text: Text, evidence: Evidence) -> Text:
    """A person's own sentences stay as they are, whatever their verdicts."""
    rounds = count(1)
    while text.failures or text.unchecked:
        if text.failures:
            text = mended(text, _mends(judge, text, evidence, next(rounds)))
        text = check(judge, text, evidence)
    return text


def _mends(judge: "Model | None", text: Text, evidence: Evidence, round_number: int) -> Mends:
    """The judge's own save a call. It offers none for a sentence that must go, or that others lean on."""
    offers = {place: text.offers.get(text.sentences[place].text, []) for place in text.failures}
    if round_number == 1 and all(offers.values()):
        return offers
    if judge and round_number <= MENDS + 1:
        return ask_for_mends(judge, text, evidence, last=round_number > MENDS)
    return {place: [] for place in text.failures}
