"""A model says what to look up, and which pictures show what the article is about. Code confirms its quotations."""

import re
from dataclasses import dataclass
from functools import partial

import msgspec

from editor_agent.article import Article, Passage, Source
from editor_agent.draft import plain
from editor_agent.errors import BadReply
from editor_agent.language import fold, in_other_language, in_script, join_sentences, one_line
from editor_agent.messages import say
from editor_agent.models.replies import json_object
from editor_agent.pictures.candidate import Candidate
from editor_agent.pictures.commons import MOST_TITLES
from editor_agent.sources.passages import Ranking, opening
from editor_agent.writer.job import Job
from editor_agent.writer.prompts import prompt

MOST_NAMES = 6
_TEXT_BYTES, _OFFER_BYTES = 24_000, 24_000
_REPLY_TOKENS = 3_000
_LONGEST_CAPTION = 300  # characters


@dataclass(frozen=True)
class Choice:
    candidate: Candidate
    section: int  # its place among the article's sections
    words: str  # for its caption; they may be empty


class _Taken(msgspec.Struct):
    picture: int
    section: int
    record_says: str
    article_says: str
    page_says: str | None = None
    caption: str | None = None
    year: int | str | None = None


def names_to_look_up(job: Job, article: Article) -> dict[str, str]:
    """The words for each thing, by the titles that its page may have. An article that has read the user's documents
    is not shown to this call, and only the very words of its topic are looked up."""
    is_private = job.assignment.hides_documents
    text = article.topic if is_private else _whole(article)
    shown = article.topic if is_private else opening(text, job.room(_TEXT_BYTES, 600))
    question = prompt(job, "picture-names", text=shown, most=MOST_NAMES, with_titles=not is_private)
    names: dict[str, str] = {}
    for line in job.model.ask("picture-names", question, str, 600).splitlines():
        name, *titles = (one_line(part) for part in re.split("[|｜]", re.sub(r"^\W*\d+[.)]|^[-*] ", "", line)))
        if _is_in(text, name) and len(set(names.values())) < MOST_NAMES:
            names |= dict.fromkeys(filter(None, [name] if is_private else [*titles[:2], name]), name)
    return dict(list(names.items())[:MOST_TITLES])


def choose(job: Job, article: Article, candidates: list[Candidate]) -> list[Choice]:
    """The best first."""
    room = job.room(_TEXT_BYTES + _OFFER_BYTES, _REPLY_TOKENS) // 2
    offered = _likeliest(candidates, _whole(article), room)
    sections = [opening(text, room // len(article.sections)) for text in _sections(article)]
    question = prompt(job, "pictures", head=_head(article), sections=sections, candidates=offered)
    return job.model.ask("pictures", question, partial(_read, article, offered), _REPLY_TOKENS)


def _likeliest(candidates: list[Candidate], text: str, room: int) -> list[Candidate]:
    """A large folder is narrowed down by the words that it shares with the article."""
    passages = [Passage(str(place), Source(""), f"{each.page}\n{each.record}") for place, each in enumerate(candidates)]
    return [candidates[place] for place in sorted(int(each.id) for each in Ranking(passages).best(text, room))]


def _read(article: Article, offered: list[Candidate], reply: str) -> list[Choice]:
    try:
        listed = msgspec.convert(json_object(reply).get("take"), list[_Taken], strict=False)
    except msgspec.ValidationError as error:
        raise BadReply(say("picture-reply-malformed", cause=error)) from None
    choices, text = [], _whole(article)
    for taken in listed:
        if 0 < taken.picture <= len(offered) and 0 < taken.section <= len(article.sections):
            candidate = offered[taken.picture - 1]
            if _is_proved(taken, candidate, text):
                choices.append(Choice(candidate, taken.section - 1, _caption(taken, candidate, article)))
    return choices


def _is_proved(taken: _Taken, candidate: Candidate, text: str) -> bool:
    """Namesakes share the name, so the article and the page must each be quoted for more than that."""
    if not (_is_in(candidate.record, taken.record_says) and _is_in(text, taken.article_says)):
        return False
    if not candidate.page:
        return True
    details = [taken.article_says, taken.page_says or ""]
    return _is_in(candidate.page, details[1]) and not any(_is_in(candidate.name, each) for each in details)


def _caption(taken: _Taken, candidate: Candidate, article: Article) -> str:
    """The record's own words if they suit the article's language, or else the name of what it shows."""
    words, year = one_line(taken.caption or "").rstrip(".。"), str(taken.year or "")
    is_usable = _is_in(candidate.record, words) and len(words) <= _LONGEST_CAPTION
    if not is_usable or in_other_language(words, _head(article)):
        words = candidate.name
    is_dated = words and re.fullmatch(r"\d{4}", year) and year in candidate.record and year not in words
    return in_script(f"{words} ({year})" if is_dated else words, article.assignment.language)


def _is_in(text: str, words: str) -> bool:
    def letters(each: str) -> str:
        return "".join(re.findall(r"\w", fold(each).casefold()))

    return bool(letters(words)) and letters(words) in letters(text)


def _head(article: Article) -> str:
    return "\n".join([plain(article.title.text), plain(join_sentences([each.text for each in article.lead]))])


def _sections(article: Article) -> list[str]:
    texts = [join_sentences([plain(each.text) for each in section.sentences]) for section in article.sections]
    return [f"{plain(each.heading.text)}\n{text}".strip() for each, text in zip(article.sections, texts, strict=True)]


def _whole(article: Article) -> str:
    return "\n\n".join([_head(article), *_sections(article)])
