"""Taking an article down."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from filelock import Timeout

from editor_agent.editing.article_save import note_holds
from editor_agent.errors import ArticleError, EditorError
from editor_agent.holds import WITHDRAWN
from editor_agent.messages import joined, say
from editor_agent.publish.destination import Destination
from editor_agent.publish.outcome import Outcome
from editor_agent.publish.places import places_of
from editor_agent.publish.records import Place
from editor_agent.publish.wechat_drafts import WeChat
from editor_agent.publish.wordpress import WordPress
from editor_agent.runs.workspace import Workspace
from editor_agent.settings import Settings
from editor_agent.storage.output_folder import OutputFolder


def withdraw(settings: Settings, outputs: OutputFolder, slug: str) -> Iterator[Outcome]:
    """It is held first, so that no run sends it out again meanwhile. Each export deletes it at its next run."""
    _hold(outputs, slug)
    is_in_wechat = any(outputs.state.glob(f"wechat/*/{slug}.json"))
    # WordPress is asked even without a record, since a post can be found by its key.
    services = {WordPress: settings.services["wordpress"].url, WeChat: settings.wechat_app and is_in_wechat}
    reported = set()
    for service in (service for service, is_in_use in services.items() if is_in_use):
        try:
            if outcome := _take_down(service(settings, outputs), slug):
                reported.add(outcome.place)
                yield outcome
        except (EditorError, OSError) as error:
            yield Outcome(slug, "failed", notes=[str(error)])
    for place in places_of(outputs, slug):
        if place.service == "export":
            yield Outcome(slug, "held", place.address, [f"its copy at {place.address} stays until the next export"])
        elif place.can_be_withdrawn and place.address not in reported:
            yield Outcome(slug, "failed", place.address, [f"{place.earlier}; withdraw it with that account's settings"])


def _take_down(destination: Destination[Any], slug: str) -> Outcome | None:
    with destination.outputs.lock(destination.lock):
        destination.sign_in()
        record = destination.record(slug)
        return destination.take_down(slug, destination.find(slug, record), record)


def _hold(outputs: OutputFolder, slug: str) -> None:
    with outputs.lock(slug):
        article = outputs.load(slug)
        if WITHDRAWN not in article.holds:
            note_holds(outputs, replace(article, holds=[*article.holds, WITHDRAWN]))


def remove(workspace: Workspace, slug: str) -> list[Place]:
    """An article's folder goes to the history. What was paid for an unfinished one is given up. Gives the places
    where only a person can delete it."""
    outputs = workspace.outputs
    places = places_of(outputs, slug)
    if standing := [place for place in places if place.can_be_withdrawn]:  # or nothing could take it down any more
        if outputs.is_withdrawn(slug) and all(place.service == "export" for place in standing):
            raise ArticleError(say("withdrawn-but-exported", places=", ".join(place.address for place in standing)))
        raise ArticleError(say("still-published", places=joined([place.words for place in standing])))
    try:
        with outputs.lock(slug, wait=False):
            workspace.forget(slug)
            outputs.retire(slug)
    except Timeout:
        raise ArticleError(say("being-worked-on")) from None
    return places
