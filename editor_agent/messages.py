"""What the program says to a person. Each message has a code, and its words stand in `messages.toml`."""

import re
import tomllib
from collections.abc import Callable, Container, Sequence
from functools import cache
from pathlib import Path
from typing import Any

# A source, a service or a judge could use the same words as these messages, so `from_words` never matches them.
_COMMONPLACE = (
    "joined",
    "about",
    "see-file",
    "path-away",
    "place-public",
    "pdf-page",
    "pdf-pages",
    "own-model-failed",
    "mcp-without-servers",
)


class Message(str):
    """English text that also knows its code and values. So a message can go wherever text can, and still be stored by
    its code or be shown in Chinese. A value may itself be a message."""

    code: str
    values: dict[str, str]

    def __new__(cls, code: str, values: dict[str, str]) -> "Message":
        message = super().__new__(cls, catalogue()[code]["en"].format_map(values))
        message.code, message.values = code, values
        return message

    def __str__(self) -> "Message":
        """So `str(error)` keeps the code of the message that the error was raised with."""
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Message, (self.code, self.values)


def say(code: str, /, **values: object) -> Message:
    return Message(code, {name: str(value) for name, value in values.items()})


def joined(texts: Sequence[str]) -> str:
    """The texts with semicolons between them. Each message keeps its code."""
    if len(texts) < 2:
        return texts[0] if texts else ""
    half = len(texts) // 2  # so that a long list nests only a few levels deep
    return say("joined", first=joined(texts[:half]), rest=joined(texts[half:]))


@cache
def catalogue() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def changed(text: str, change: Callable[[str], str]) -> str:
    """The text after `change`. Of a message only the values change, and it keeps its code."""
    if not isinstance(text, Message):
        return change(text)
    return Message(text.code, {name: changed(value, change) for name, value in text.values.items()})


def in_language(text: str, language: str) -> str:
    """`language` is "en" or "zh". A service's or a judge's own words stay as they came."""
    message = text if language == "en" else from_words(text)
    if not isinstance(message, Message):
        return text
    values = {name: in_language(value, language) for name, value in message.values.items()}
    return catalogue()[message.code][language].format_map(values)


def only_words(message: Message) -> str:
    return "".join(message)


def to_stored(text: str) -> Any:
    """The text as JSON data. Its words are stored too, for a release that does not know the code."""
    if not isinstance(text, Message):
        return text
    return {"code": text.code, "values": {name: to_stored(value) for name, value in text.values.items()}, "words": text}


def from_stored(stored: Any) -> str:
    if isinstance(stored, str):
        return stored
    try:
        return Message(stored["code"], {name: from_stored(value) for name, value in stored["values"].items()})
    except KeyError:
        return str(stored["words"])


def from_words(text: str, among: Container[str] | None = None) -> str:
    """The message that has those words, or else the text itself. A verdict's reason is stored only as words."""
    if isinstance(text, Message):
        return text
    for code, pattern in _patterns():
        if (among is None or code in among) and (found := pattern.fullmatch(text)):
            return Message(code, found.groupdict())
    return text


@cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    """The messages with the most fixed words come first, because they match least by chance."""
    templates = sorted(catalogue().items(), key=lambda each: -len(re.sub(r"\{\w+\}", "", each[1]["en"])))
    return [(code, _pattern(words["en"])) for code, words in templates if code not in _COMMONPLACE]


def _pattern(template: str) -> re.Pattern[str]:
    pattern = re.escape(template)
    for name in set(re.findall(r"\{(\w+)\}", template)):
        place = re.escape(f"{{{name}}}")
        pattern = pattern.replace(place, f"(?P<{name}>.*?)", 1).replace(place, f"(?P={name})")
    return re.compile(pattern, re.DOTALL)
