"""The `.env` file in the working directory."""

import io
import os
import re
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path

from editor_agent.errors import UsageError
from editor_agent.files import read_text
from editor_agent.messages import say
from editor_agent.services import ENGINES, PROVIDERS

_FILE = Path(".env")
_SERVICES = [*(name for each in PROVIDERS.values() for name in each.variables), *map(str.upper, ENGINES)]
_OURS = """AI_NOTICE ALLOW_PRIVATE_URLS BLOG COLOR CONTACT DATABASE_URL EMBEDDINGS IMAGE_MODEL IMAGE_PRICE JUDGE_MODEL
JUDGE_MODEL_PRICE JUDGE_MODEL_WINDOW LOGO MCP MODEL MODEL_PRICE MODEL_RPS MODEL_TIMEOUT MODEL_WINDOW PROMPTS SEARCH
SEARCH_RPS TOKEN"""
VARIABLES = {
    *(f"{service}_{ending}" for service in _SERVICES for ending in ("API_KEY", "BASE_URL")),
    *(f"EDITOR_{name}" for name in _OURS.split()),
    *(f"WORDPRESS_{name}" for name in ("URL", "USER", "PASSWORD")),
    *(f"WECHAT_{name}" for name in ("APP_ID", "APP_SECRET", "BASE_URL")),
}
_ALIKE = 0.8
_COLOR_AS_COMMENT = re.compile(r"(?i)COLOR\s*=\s+(#(?:[\da-f]{3}){1,2})\s*(?:#.*\s*)?$")  # after a space, # begins one


def saved_settings() -> dict[str, str]:
    """An empty line of the example file undoes no key that was pasted in above it."""
    saved = {name: value for name, value in _lines() if value} if _FILE.is_file() else {}
    for name, value in saved.items():  # these are read by libraries, straight from the environment
        if name.upper().endswith("_PROXY") or name.startswith("HF_"):
            os.environ.setdefault(name, value)
    return saved


def misspelt_names() -> dict[str, str]:
    """Each unknown name in the file that is much like one of ours which is not set, with that one."""
    saved = saved_settings()
    unset = sorted(VARIABLES - saved.keys() - os.environ.keys())
    near = {name: get_close_matches(name.upper(), unset, 1, _ALIKE) for name in saved if name not in VARIABLES}
    return {name: meant[0] for name, meant in near.items() if meant}


def _lines() -> Iterator[tuple[str, str]]:
    """A line that was passed over would lose its key, and quietly leave the writing to another model."""
    from dotenv.parser import parse_stream

    for name, value, (text, line), broken in parse_stream(io.StringIO(read_text(_FILE))):
        if broken or (name and not re.fullmatch(r"\w+" if value is None else r"[\w.-]+", name)):
            line += text.removesuffix(text.lstrip()).count("\n")  # it begins at the blank lines before it
            raise UsageError(say("env-line-broken", file=_FILE, line=line))
        if name == "EDITOR_COLOR" and (color := _COLOR_AS_COMMENT.search(text)):
            value = color[1]
        if name:
            yield name, value or ""
