"""Prompts and templates, packaged or replaced file by file from the user's folder."""

import re
from functools import cache
from pathlib import Path

import jinja2

from editor_agent.errors import UsageError
from editor_agent.files import read_text
from editor_agent.messages import say

_PACKAGE = Path(__file__).parent.parent
_IN_WHEEL = _PACKAGE / "_prompts"
_FOLDERS = [_IN_WHEEL if _IN_WHEEL.is_dir() else _PACKAGE.parent / "prompts", _PACKAGE / "render" / "templates"]


@cache
def _environment(overrides: Path | None) -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader([overrides, *_FOLDERS] if overrides else _FOLDERS, encoding="utf-8-sig"),
        undefined=jinja2.StrictUndefined,
        autoescape=jinja2.select_autoescape(["html.j2", "xml.j2"]),
        auto_reload=bool(overrides),
        trim_blocks=True,
        lstrip_blocks=True,
    )


def render(name: str, overrides: Path | None, /, **variables: object) -> str:
    if overrides:
        vet_overrides(overrides)
    try:
        return _environment(overrides).get_template(f"{name}.j2").render(variables).strip()
    except (jinja2.TemplateError, UnicodeDecodeError) as error:
        raise UsageError(say("template-unusable", name=name, cause=error)) from error


@cache
def vet_overrides(overrides: Path) -> None:
    """A copy of an older prompt may still render, and ask for a reply that can no longer be read."""
    copies = {path.relative_to(overrides).as_posix(): read_text(path) for path in overrides.rglob("*.j2")}
    for name, text in sorted(copies.items()):
        original = next((folder / name for folder in _FOLDERS if (folder / name).is_file()), None)
        if original is None and not any(name in other for other in copies.values()):
            raise UsageError(say("template-unknown", path=overrides / name))
        if original and _version(text) != _version(original.read_text("utf-8")):
            raise UsageError(say("template-outdated", path=overrides / name, original=original))


def _version(template: str) -> str:
    marked = re.search(r"\{# version (\d+) #\}", template)
    return marked[1] if marked else "1"
