"""The desk's own words, and our reasons and errors, in the editor's language."""

import re
from functools import cache
from pathlib import Path

import yaml
from fastapi import Request

from editor_agent.messages import Message, in_language

_FOLDER = Path(__file__).parent


def language_for(request: Request) -> str:
    """The one that the editor chose, or else the browser's."""
    wanted = request.cookies.get("desk-language") or request.headers.get("accept-language", "")
    return "zh" if wanted.lower().startswith("zh") else "en"


@cache
def labels(language: str) -> dict[str, str]:
    both = yaml.safe_load((_FOLDER / "labels.yaml").read_text("utf-8"))
    return {name: chinese if language == "zh" else english for name, (english, chinese) in both.items()}


def worded(message: str, language: str) -> str:
    """Messages are stored in English, and a service's or a judge's own words stay as they came."""
    if isinstance(message, Message):
        return in_language(message, language)
    for pattern, chinese in _translations() if language == "zh" else []:
        if found := pattern.fullmatch(message):
            parts = {
                name: part if part == message else worded(part, language) for name, part in found.groupdict().items()
            }
            return chinese.format_map(parts)
    return message


@cache
def _translations() -> list[tuple[re.Pattern[str], str]]:
    pairs = yaml.safe_load((_FOLDER / "chinese.yaml").read_text("utf-8"))
    return [
        (re.compile(re.sub(r"\\{(\w+)\\}", r"(?P<\1>.*?)", re.escape(english)), re.DOTALL), chinese)
        for english, chinese in pairs.items()
    ]
