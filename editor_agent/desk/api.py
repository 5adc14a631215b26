"""The HTTP interface, which the pages use too."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Response
from fastapi.responses import JSONResponse, StreamingResponse
from pydantic import BaseModel

from editor_agent.assignment import assign
from editor_agent.desk.feed import Feed
from editor_agent.desk.leftovers import Left
from editor_agent.desk.pages import language_for
from editor_agent.desk.work import Desk, Written
from editor_agent.editing import article_save, desk_edit, house_style, revisions
from editor_agent.editing.article_check import check_article
from editor_agent.errors import EditorError
from editor_agent.messages import in_language, joined, say
from editor_agent.publish import takedown

router = APIRouter(prefix="/api")

Language = Annotated[str, Depends(language_for)]
# A browser keeps six connections to a server, so the pages poll with `after` and hold no stream open.
After = Annotated[int | None, Query(ge=0)]


class Topic(BaseModel, extra="forbid"):
    """No request can name a local file as a source."""

    topic: str
    words: int | None = None
    lang: str | None = None
    brief: str = ""
    quick: bool = False


class Shown(BaseModel, extra="forbid"):
    version: str | None = None


class Prompt(Shown):
    prompt: str


class Edit(Shown):
    part: str
    text: str


class Rule(BaseModel, extra="forbid"):
    rule: str


def _events(feed: Feed, language: str, after: int | None = None) -> Response:
    if after is None:
        return StreamingResponse(feed.stream(language), media_type="text/event-stream")
    return Response("".join(feed.after(after, language)), media_type="text/event-stream")


@router.get("/articles")
def articles(desk: Desk) -> JSONResponse:
    return JSONResponse([vars(entry) | {"writing": state == "writing"} for entry, state in desk.listed()])


@router.post("/articles")
def write(body: Topic, desk: Desk, language: Language) -> dict[str, str]:
    slug, notice = desk.write_typed(assign(**body.model_dump()))
    return {"slug": slug, "notice": in_language(notice, language)} if notice else {"slug": slug}


@router.post("/stopped/retry")
def retry_all(leftovers: Left) -> dict[str, list[str]]:
    return {"slugs": leftovers.retry()}


@router.post("/stopped/stop", status_code=204)
def stop_the_rest(leftovers: Left) -> None:
    leftovers.stop()


@router.post("/articles/{slug}/retry")
def retry(slug: str, desk: Desk) -> dict[str, str]:
    desk.write(desk.outputs.assignment(desk.entry(slug).slug))
    return {"slug": slug}


@router.post("/articles/{slug}/stop", status_code=204)
def stop(slug: str, desk: Desk) -> None:
    desk.stop(slug)


@router.delete("/articles/{slug}", status_code=204)
def remove(slug: str, desk: Desk) -> None:
    desk.at_rest(desk.entry(slug).slug)
    takedown.remove(desk.workspace, slug)


@router.get("/articles/{slug}/events")
def events(slug: str, desk: Desk, language: Language, after: After = None) -> Response:
    if feed := desk.feed("write", slug):
        return _events(feed, language, after)
    entry = desk.entry(slug)
    if entry.is_written:
        return _events(Feed().end("done", {"status": entry.status}), language)
    cause = joined(entry.reasons) or say("not-being-written")
    if desk.state(entry) == "writing":
        cause = say("written-elsewhere")
    return _events(Feed().end("error", cause), language)


@router.post("/articles/{slug}/chat")
def chat(slug: Written, body: Prompt, desk: Desk, language: Language, after: After = None) -> Response:
    article_save.text_as_shown(desk.outputs, slug, body.version)
    return _events(desk.chat(slug, body.prompt), language, after)


@router.get("/articles/{slug}/chat")
def chat_again(slug: Written, desk: Desk, language: Language, after: After = None) -> Response:
    if feed := desk.feed("chat", slug):
        return _events(feed, language, after)
    return _events(Feed().end("error", say("no-request")), language)


@router.post("/articles/{slug}/edit")
def edit(slug: Written, body: Edit, desk: Desk, language: Language) -> dict[str, str]:
    desk.at_rest(slug)
    desk_edit.edit(desk.outputs, slug, body.part, body.text, body.version)
    try:
        return check(slug, desk)
    except EditorError as error:
        return {"status": "needs-review", "notice": in_language(say("saved-unchecked", cause=error), language)}


@router.post("/articles/{slug}/check")
def check(slug: Written, desk: Desk) -> dict[str, str]:
    desk.at_rest(slug)
    return {"status": check_article(desk.with_settings_as_saved(), slug).status}


@router.post("/articles/{slug}/undo")
def undo(slug: Written, desk: Desk, body: Shown | None = None) -> dict[str, str]:
    desk.at_rest(slug)
    revisions.undo(desk.workspace, slug, body.version if body else None)
    return {"status": desk.outputs.load(slug).status}


@router.post("/articles/{slug}/approve")
def approve(slug: Written, desk: Desk, body: Shown | None = None) -> dict[str, str]:
    desk.at_rest(slug)  # or it would vouch for a revision that the editor has not seen
    return {"status": article_save.approve(desk.outputs, slug, body.version if body else None).status}


@router.get("/house-style")
def rules(desk: Desk) -> list[dict[str, str]]:
    return [{"id": key, "rule": rule} for key, rule in house_style.rules(desk.workspace).items()]


@router.post("/house-style")
def keep_rule(body: Rule, desk: Desk) -> dict[str, str]:
    return {"id": house_style.keep(desk.workspace, body.rule)}


@router.delete("/house-style/{key}", status_code=204)
def remove_rule(key: str, desk: Desk) -> None:
    house_style.remove(desk.workspace, key)
