"""What a list of assignments needs of the settings and of the budget, known before anything is spent."""

import math
from datetime import UTC, datetime
from pathlib import Path

from editor_agent.addresses import is_allowed
from editor_agent.assignment import Assignment, section_count
from editor_agent.errors import UsageError
from editor_agent.messages import say
from editor_agent.models.prices import price
from editor_agent.settings import Settings
from editor_agent.sources.dossier import dossier_bytes


def vet(settings: Settings, assignments: list[Assignment], budgeted: bool) -> None:
    """Refuse what these settings cannot do, before anything is spent."""
    settings.require_extras()
    if settings.prompts:
        from editor_agent.render.jinja import vet_overrides

        vet_overrides(settings.prompts)
    if settings.mcp and not Path(settings.mcp).is_file():
        raise UsageError(say("mcp-not-a-file", path=settings.mcp))
    if settings.search_engine == "wikipedia" and any(each.web and each.recent for each in assignments):
        raise UsageError(say("recent-needs-search-key"))
    if settings.search_engine == "wikipedia" and not settings.services["wikipedia"].url:
        for each in assignments:
            wikipedia = f"https://{each.language.partition('-')[0]}.wikipedia.org"
            if each.web and not is_allowed(wikipedia, each.sites, each.not_sites):
                raise UsageError(say("sites-need-search-key"))
    for model, variable in [(settings, "EDITOR_MODEL_PRICE"), (settings.own_judge, "EDITOR_JUDGE_MODEL_PRICE")]:
        if budgeted and model and price(model, datetime.now(UTC), 1, 1) is None:
            raise UsageError(say("budget-needs-price", model=model.model, setting=variable))
    if budgeted and settings.image_model and not settings.image_price:
        raise UsageError(say("budget-needs-image-price", model=settings.image_model))


def estimate(settings: Settings, assignment: Assignment) -> float:
    """What an article is expected to cost at most, with room for its last call's worst case."""
    text = assignment.text_bytes(settings.embedded)
    now, dossier = datetime.now(UTC), dossier_bytes(text) // 4  # a token is about four bytes
    readings = section_count(text) if assignment.quick else 2 * math.ceil(text / 10_000)  # by writers and editors
    cached = readings * (dossier + 4_000)
    tokens = price(settings, now, 10_000 + dossier + cached, 1_000 + int(text), cached) or 0
    if settings.judge:  # it is read sentence by sentence, and as a whole, where at worst each byte is a token
        tokens += price(settings.judge, now, 6_000 + 5 * dossier, 500) or 0
    searches = 6 * settings.search_price if assignment.web else 0
    return tokens + searches + settings.image_price
