"""Taking an article down."""

from collections.abc import Iterator
from dataclasses import replace

from editor_agent.editing.saving import note_holds
from editor_agent.errors import EditorError
from editor_agent.holds import WITHDRAWN
from editor_agent.publish import wechat_drafts, wordpress
from editor_agent.publish.outcome import Outcome
from editor_agent.publish.places import in_exports, on_wordpress
from editor_agent.settings import Settings
from editor_agent.storage.output_folder import OutputFolder


def withdraw(settings: Settings, outputs: OutputFolder, slug: str) -> Iterator[Outcome]:
    """It is held first, so that no run sends it out again meanwhile. Each export deletes it at its next run."""
    _hold(outputs, slug)
    routes = [wordpress.withdraw] if settings.services["wordpress"].url else []
    for route in [*routes, wechat_drafts.withdraw]:
        try:
            yield from route(settings, outputs, slug)
        except (EditorError, OSError) as error:
            yield Outcome(slug, "failed", notes=[str(error)])
    for link in on_wordpress(outputs, slug):
        yield Outcome(slug, "failed", link, [f"it is still at {link}; withdraw it again, with that site's settings"])
    for place in in_exports(outputs, slug):
        yield Outcome(slug, "held", place, [f"it is at {place} until the next export"])


def _hold(outputs: OutputFolder, slug: str) -> None:
    with outputs.lock(slug):
        article = outputs.load(slug)
        if WITHDRAWN not in article.holds:
            note_holds(outputs, replace(article, holds=[*article.holds, WITHDRAWN]))
