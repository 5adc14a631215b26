"""Saving a changed article, with all that is made from its title, its lead and its tables."""

from dataclasses import replace
from datetime import datetime
from hashlib import sha256
from pathlib import Path
from urllib.parse import unquote

from editor_agent.article import Article, Sentence
from editor_agent.draft import plain
from editor_agent.editing.edited_text import lead_of, read_back
from editor_agent.editing.splices import with_cover_named, with_field
from editor_agent.errors import EditedMeanwhile, UsageError
from editor_agent.holds import UPDATED
from editor_agent.language import join_sentences
from editor_agent.messages import say
from editor_agent.render.charts.chart_lines import draw_charts, with_charts_in_step, with_tables_known
from editor_agent.render.cover.card import cover_of
from editor_agent.render.cover.recognition import is_drawn_cover
from editor_agent.render.html import figures
from editor_agent.render.markdown import split_front_matter, with_draft_flag
from editor_agent.render.pictures import DRAWN_COVER, cover_in, pictures_in, with_cover
from editor_agent.storage import file_names
from editor_agent.storage.output_folder import OutputFolder, text_hash

STALE = say("page-stale")


def text_as_shown(outputs: OutputFolder, slug: str, version: str | None) -> str:
    """`version` is the hash of the text that a person was looking at."""
    text = outputs.text(slug)
    if version is not None and version != text_hash(text):
        raise EditedMeanwhile(STALE)
    return text


def approve(outputs: OutputFolder, slug: str, version: str | None = None) -> Article:
    """A person vouches for the text as it stands."""
    with outputs.lock(slug):
        stored, was = outputs.load(slug), text_as_shown(outputs, slug, version)
        text = followed(stored, was)
        if UPDATED in stored.holds:
            text = with_field(text, "lastmod", datetime.now().astimezone().isoformat(timespec="seconds"))
        article = with_approvals(replace(read_back(stored, text), holds=[]))
        return save(outputs, article, with_draft_flag(text, False), was)


def with_approvals(article: Article) -> Article:
    """In an article that is ready, a person has vouched for whatever has not passed."""

    def vouched(sentence: Sentence) -> Sentence:
        has_passed = sentence.verdict in ("supported", "no-claim") or sentence.kind == "code" or not sentence.text
        return sentence if has_passed or article.holds else replace(sentence, approved=True)

    sections = [
        replace(each, heading=vouched(each.heading), sentences=list(map(vouched, each.sentences)))
        for each in article.sections
    ]
    return replace(article, title=vouched(article.title), lead=list(map(vouched, article.lead)), sections=sections)


def note_holds(outputs: OutputFolder, article: Article) -> None:
    """For holds that come or go from outside its text. An edit that is yet to be checked stays so, to the letter."""
    text = outputs.text(article.slug)
    flagged = with_draft_flag(text, bool(article.holds))
    if flagged != text and text_hash(text) == article.text_hash:
        outputs.update(article, flagged, was=text)
    else:
        outputs.annotate(article)


def followed(stored: Article, text: str) -> str:
    """The description follows the lead, and the cover's alt text the title, unless a person has set them apart."""
    if text_hash(text) == stored.text_hash:
        return text
    fields, markdown = split_front_matter(text)
    old_lead, new_lead = (
        plain(join_sentences([sentence.text for sentence in lead if not sentence.in_description]))
        for lead in (stored.lead, lead_of(stored, markdown))
    )
    if new_lead != old_lead and fields.get("description") == old_lead:
        text = with_field(text, "description", new_lead)
    return with_cover_named(text, plain(stored.title.text), str(fields["title"]))


def save(outputs: OutputFolder, article: Article, text: str, was: str) -> Article:
    stored = outputs.load(article.slug)
    article, text = with_charts_in_step(with_tables_known(article, stored), text)
    pictures = draw_charts(article, text)
    folder = outputs.path / stored.slug
    is_retitled = plain(article.title.text) != plain(stored.title.text)
    if _has_lost_its_cover(article, text, folder) or (is_retitled and is_drawn_cover(folder / DRAWN_COVER, stored)):
        pictures[DRAWN_COVER] = cover_of(article)
    outputs.update(article, text, was, pictures)
    file_names.remember(outputs.path, article, stored)
    return article


def _has_lost_its_cover(article: Article, text: str, folder: Path) -> bool:
    """Whether a person has deleted the lines of a cover that needs its credit. Raises if any such picture would go out
    without one."""
    if not article.credits:
        return False
    fields, markdown = split_front_matter(text)
    cover = cover_in(fields)
    markdown = with_cover(markdown, cover)
    shown, captions = pictures_in(markdown).values(), unquote(" ".join(each.caption for each in figures(markdown)))
    is_lost = False
    for name in (name for name in (cover, *shown) if name and (folder / name).is_file()):
        address = article.credits.get(sha256((folder / name).read_bytes()).hexdigest())
        if address and unquote(address) not in captions:
            if name != DRAWN_COVER or name in shown:
                raise UsageError(say("credit-missing", file=name, address=address))
            is_lost = True
    return is_lost
