"""The user's links, put on words that are in the checked text already. The model picks words, and code the address."""

import re
from contextlib import suppress
from functools import partial

from editor_agent.addresses import as_a_link, loses_a_part, publishable
from editor_agent.article import Article, Link, Sentence
from editor_agent.calls.threads import all_at_once
from editor_agent.draft import plain
from editor_agent.errors import BadReply, Refused
from editor_agent.messages import say
from editor_agent.render.markdown import linked
from editor_agent.sources.fetcher import read_page
from editor_agent.sources.passages import opening, size
from editor_agent.sources.public_address import NOT_PRINTED, address_to_print
from editor_agent.sources.readers import Unreadable
from editor_agent.writer.job import Job
from editor_agent.writer.prompts import prompt

_LINE = re.compile(r"(?m)^\W*L(\d+)\W+(?:NONE|(\d+)\W*?[|:：] *(.+))")
_GLIMPSE = 300  # bytes of a linked page


def place_links(job: Job, article: Article) -> tuple[list[Link], list[str]]:
    """The links, and a notice for each address that found no place."""
    wanted, links = job.assignment.wanted_links, []
    looked_at = all_at_once(partial(_look_at, job), wanted)
    pages = {address: glimpse for address, glimpse in looked_at if address}
    asked_for = list(pages)
    pages = job.assignment.posts | pages  # the blog's own are only on offer
    addresses = list(pages)
    if addresses and not job.settings.embedded:
        room, sentences = job.room(10**6, 600 + 150 * len(addresses)), []
        for sentence in (sentence for sentence in article.body if sentence.kind in ("prose", "item", "step")):
            room -= size(sentence.text) + 6
            sentences += [sentence] if room > 0 else []
        question = prompt(job, "links", title=article.title.text, pages=list(pages.items()), units=sentences)
        with suppress(Refused):
            links = job.model.ask("links", question, partial(_read, addresses, sentences), 100 + 50 * len(addresses))
    why = say("embedded-cannot-link") if job.settings.embedded else say("link-fits-nowhere")
    notices: list[str] = [
        say("link-left-out", address=each, cause=why) for each in asked_for if each not in (link.url for link in links)
    ]
    for whole, (address, _) in zip(wanted, looked_at, strict=True):
        if not address:
            notices.append(say("link-not-printed", address=publishable(whole), cause=NOT_PRINTED))
    for notice in notices:
        job.report("notice", notice)
    return links, notices


def _look_at(job: Job, whole: str) -> tuple[str, str]:
    """The address to print, if any may be, and a glimpse that tells what the link is about and is no source."""
    allow_private = job.settings.allow_private_urls
    try:
        page = read_page(whole, allow_private)
        glimpse = opening(" ".join(f"{page.title}: {page.text}".split()), _GLIMPSE)
    except Unreadable:
        page, glimpse = None, ""
    if whole in job.assignment.links:
        return whole, glimpse
    if not loses_a_part(whole):
        return as_a_link(whole, publishable(whole)), glimpse
    printed = address_to_print(whole, page, allow_private) if page else ""
    return printed and as_a_link(whole, printed), glimpse


def _read(addresses: list[str], sentences: list[Sentence], reply: str) -> list[Link]:
    """A line whose words are not in its sentence is passed over."""
    if not (lines := _LINE.findall(reply)):
        raise BadReply(say("links-reply-malformed"))
    links: dict[str, Link] = {}
    for which, number, words in lines:
        if 0 < int(which) <= len(addresses) and 0 < int(number or 0) <= len(sentences):
            link = Link(sentences[int(number) - 1].text, words.strip(' "“”'), addresses[int(which) - 1])
            is_free = link.sentence not in (other.sentence for other in links.values())
            if is_free and link.words and _shows_the_same(link):
                links.setdefault(link.url, link)
    return list(links.values())


def _shows_the_same(link: Link) -> bool:
    """Not so if the words lie in code, or cut across emphasis."""
    text = linked(link.sentence, link)
    return text != link.sentence and plain(text) == plain(link.sentence)
