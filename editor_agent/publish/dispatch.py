"""Sending the ready articles to a destination: one copy each, however often it runs and wherever it was cut off."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace

from editor_agent.assignment import digest
from editor_agent.errors import ArticleError, Outage, RunStopped, UsageError
from editor_agent.files import read_text
from editor_agent.publish.destination import Destination, R
from editor_agent.publish.outcome import Outcome, still_out
from editor_agent.publish.post import Post, gather

_OURS = "2:"  # begins a version, unless release 23f6c22 made it


def publish(destination: Destination[R], slugs: Sequence[str] = (), force: bool = False) -> Iterator[Outcome]:
    """With `force`, what a person did at the other end is overruled."""
    outputs = destination.outputs
    with outputs.lock(destination.lock):
        destination.sign_in()
        posts, others = gather(outputs, destination.settings.ai_notice, slugs)
        records = _looked_up(destination, [each.slug for each in posts] + [each.slug for each in others])
        for outcome in others:
            place = records[outcome.slug].place if outcome.slug in records else None
            yield still_out(outcome, place) if place and place.may_be_read else outcome
        for index, post in enumerate(posts):
            try:
                yield _publish(destination, post, force)
            except (ArticleError, UsageError, OSError) as error:
                advice = "; run it again, and nothing will be sent twice" if isinstance(error, Outage) else ""
                yield Outcome(post.slug, "failed", notes=[f"{error}{advice}"])
                try:
                    destination.sign_in()  # tells one article's trouble from the service's
                except RunStopped as stop:
                    for rest in posts[index + 1 :]:
                        yield Outcome(rest.slug, "failed", notes=[f"not sent: {stop}"])
                    return


def _looked_up(destination: Destination[R], slugs: list[str]) -> dict[str, R]:
    """The records of those that have been sent, as they stand now."""
    stored = {}
    for slug in slugs:
        with suppress(UsageError):  # a damaged record fails its own article, in its turn
            if (record := destination.record(slug)).id:
                stored[slug] = record
    records = deepcopy(stored)
    destination.look_up(records)
    for slug, record in records.items():
        if record != stored[slug]:
            destination.keep(slug, record)
    return records


def _publish(destination: Destination[R], post: Post, force: bool) -> Outcome:
    record, version = destination.record(post.slug), _version(destination, post)
    if record.version and not record.version.startswith(_OURS):
        _adopt(destination, post, record, version)
    is_new = version != record.version
    if not (is_new or force or destination.is_due(post, record)):
        outcome = destination.unchanged(post, record)
        return post.with_its_notice(outcome) if record.shows_file_names else outcome

    copy = destination.find(post.slug, record)
    if not force and (reason := destination.objection(post, copy, record)):
        return destination.spare(post, copy, record, reason, is_new)
    record.shows_file_names = False
    return replace(destination.send(post, copy, record, version, force), unnamed=post.unnamed)


def _version(destination: Destination[R], post: Post) -> str:
    """It follows the article and the user's own templates, so that a new release sends nothing again."""
    folder = destination.settings.prompts
    templates = sorted(folder.glob(f"{destination.blank.service}*.j2")) if folder else []
    return _OURS + digest(post.version(), [read_text(template) for template in templates])


def _adopt(destination: Destination[R], post: Post, record: R, version: str) -> None:
    """What readers have had already stays as it is. A draft that gives a file's title is sent again, without it."""
    is_draft = record.place is not None and record.place.state == "draft"
    if destination.is_as_released(post, record) and not (is_draft and post.hides_file_names):
        record.version, record.shows_file_names = version, post.hides_file_names
        destination.keep(post.slug, record)
