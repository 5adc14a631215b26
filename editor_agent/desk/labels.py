"""The desk's own words, in the editor's language."""

from functools import cache
from pathlib import Path

import yaml
from fastapi import Request

_FOLDER = Path(__file__).parent


def language_for(request: Request) -> str:
    """The one that the editor chose, or else the browser's."""
    wanted = request.cookies.get("desk-language") or request.headers.get("accept-language", "")
    return "zh" if wanted.lower().startswith("zh") else "en"


@cache
def labels(language: str) -> dict[str, str]:
    both = yaml.safe_load((_FOLDER / "labels.yaml").read_text("utf-8"))
    return {name: chinese if language == "zh" else english for name, (english, chinese) in both.items()}
