"""Reading what older releases wrote. Their files are never migrated in place, so they are upgraded as they are read."""

import re

import msgspec

from editor_agent.article import FORMAT, Article
from editor_agent.assignment import Assignment
from editor_agent.errors import BadFile
from editor_agent.holds import CODES, Hold, hold
from editor_agent.language import HAN, Language
from editor_agent.messages import Message, from_words, say


def read_article(text: str) -> Article:
    """The article in an `article.json` of this release or of any older one."""
    stored = msgspec.json.decode(text)
    if stored["format"] > FORMAT:
        raise BadFile(say("file-too-new", name=stored["slug"]))
    if "holds" not in stored:
        stored["holds"] = [vars(hold_from_words(reason)) for reason in stored["reasons"]]
    return msgspec.convert(stored, Article)


def hold_from_words(text: str) -> Hold:
    """0.1.0 stored only the words of a hold, without its code."""
    message = from_words(text, among=CODES)
    return Hold(message.code, message.values) if isinstance(message, Message) else hold("other", text=text)


def was_guessed(stored: Assignment, guess: Language) -> bool:
    """Whether the stored language was guessed and not asked for. `guess` is today's guess for the same topic."""
    if stored.guessed is not None:
        return stored.guessed
    # 0.1.0 did not store this. It took a topic for Chinese if it had Han characters, and otherwise for English.
    if stored.language == "en":
        return not guess.startswith("zh")
    return not guess.startswith("zh") and bool(re.search(f"[{HAN}]", stored.topic))
