"""Taking a topic or an article off the list."""

from filelock import Timeout

from editor_agent.errors import ArticleError
from editor_agent.messages import joined, say
from editor_agent.publish.places import places_of
from editor_agent.publish.records import Place
from editor_agent.runs.workspace import Workspace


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
