"""An article's pictures: found, chosen, and given their places and captions."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from editor_agent.article import Article
from editor_agent.assignment import COMMONS
from editor_agent.draft import escape
from editor_agent.language import Language, profile
from editor_agent.messages import say
from editor_agent.pictures.candidate import Candidate
from editor_agent.pictures.choices import Choice, choose, names_to_look_up
from editor_agent.pictures.commons import commons_pictures
from editor_agent.pictures.own import own_pictures
from editor_agent.pictures.photos import LEAST_SIDE, UNREADABLE, for_the_cover, for_the_text
from editor_agent.render.cover.palettes import palette_of
from editor_agent.render.pictures import DRAWN_COVER
from editor_agent.sources.readers import Unreadable
from editor_agent.sources.wikipedia import Wikipedia
from editor_agent.writer.job import Job

SECTIONS_A_PICTURE = 2


@dataclass(frozen=True)
class Picture:
    file: str
    data: bytes
    markdown: str  # with its caption
    heading: str  # that it stands under; the cover has none
    address: str  # that its caption must link to, if any


def illustrate(job: Job, article: Article) -> tuple[list[Picture], list[str]]:
    """The pictures, of which the first is the cover, and the notices."""
    if job.settings.embedded:
        return [], [say("embedded-cannot-illustrate")]
    pictures: list[Picture] = []
    notices: list[str] = []
    try:
        candidates = [each for each in _candidates(job, article, notices) if max(each.size) >= LEAST_SIDE]
        choices = choose(job, article, candidates) if candidates else []
        pictures += _placed(job, article, choices, notices)
    except Exception as error:  # whatever it is, it costs the pictures and not the article
        job.ledger.limits.sleep(0)  # raises if the whole run has stopped, so that the next run can finish them
        return [], [*notices, job.settings.redact(say("pictures-failed", cause=error))]
    return pictures, notices if pictures else [*notices, say("no-picture-fits")]


def with_pictures(markdown: str, pictures: list[Picture]) -> str:
    lines = markdown.split("\n")
    for picture in pictures:
        for number, line in enumerate(lines):
            if picture.file == DRAWN_COVER and line.startswith("![") and line.endswith(f"]({DRAWN_COVER})"):
                lines[number] = picture.markdown
                break
            if picture.heading and line == f"## {picture.heading}":
                lines[number] += f"\n\n{picture.markdown}"
                break
    return "\n".join(lines)


def _candidates(job: Job, article: Article, notices: list[str]) -> list[Candidate]:
    if job.assignment.pictures == COMMONS:
        names = names_to_look_up(job, article)
        return commons_pictures(Wikipedia(job.settings, job.language.tag, job.ledger), names) if names else []
    candidates, unread = own_pictures(Path(job.assignment.pictures))
    if unread:
        notices.append(say("pictures-unread", count=len(unread), names=", ".join(unread[:3])))
    return candidates


def _placed(job: Job, article: Article, choices: list[Choice], notices: list[str]) -> Iterator[Picture]:
    """The best is the cover. It stands above the first section, and no two stand above neighbouring sections."""
    most = max(1, len(article.sections) // SECTIONS_A_PICTURE)
    placed: dict[int, Candidate] = {}  # by section
    for choice in choices:
        candidate, section = choice.candidate, choice.section if placed else 0
        heading = article.sections[section].heading.text if placed else ""
        is_crowded = any(abs(section - other) < SECTIONS_A_PICTURE for other in placed)
        is_shown = any(other.file == candidate.file or other.name == candidate.name != "" for other in placed.values())
        if len(placed) == most or is_crowded or is_shown or (placed and not heading):
            continue
        file = f"picture-{len(placed)}.jpg" if placed else DRAWN_COVER
        ground = palette_of(article.topic, article.look.color).ground
        try:
            data = for_the_text(candidate.read()) if placed else for_the_cover(candidate.read(), ground)
        except (Unreadable, *UNREADABLE) as error:
            cause = error if isinstance(error, Unreadable) else say("picture-damaged")
            notices.append(say("picture-left-out", picture=candidate.file, cause=cause))
            continue
        placed[section] = candidate
        yield Picture(file, data, figure(choice, file, job.language.tag), heading, candidate.address)


def figure(choice: Choice, file: str, language: Language) -> str:
    """It is always called a file picture, so that nobody takes it for one of the event."""
    said = profile(language).labels.file_picture.format(choice.words).rstrip(":： \u00a0")
    stop = "。" if profile(language).counts_characters else ". "
    caption = stop.join(filter(None, [escape(said), choice.candidate.credit]))
    return f"![{escape(choice.words or said)}]({file})\n*{caption}*"
