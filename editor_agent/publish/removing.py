"""Taking a topic or an article off the list."""

from filelock import Timeout

from editor_agent.errors import ArticleError
from editor_agent.messages import say
from editor_agent.publish.places import places_of
from editor_agent.runs.workspace import Workspace


def remove(workspace: Workspace, slug: str) -> None:
    """An article's folder goes to the history. What was paid for an unfinished one is given up."""
    outputs = workspace.outputs
    if places := places_of(outputs, slug):  # or nothing could take it down any more
        if outputs.is_withdrawn(slug):
            raise ArticleError(say("withdrawn-but-exported", places=", ".join(places)))
        raise ArticleError(say("still-published", places=", ".join(places)))
    try:
        with outputs.lock(slug, wait=False):
            workspace.forget(slug)
            outputs.retire(slug)
    except Timeout:
        raise ArticleError(say("being-worked-on")) from None
