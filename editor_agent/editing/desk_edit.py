"""A person's edit of one part of an article, made at the desk."""

from editor_agent.editing.article_save import followed, text_as_shown
from editor_agent.editing.splices import with_field, with_lines
from editor_agent.errors import UsageError
from editor_agent.language import one_line, printable
from editor_agent.limits import MAX_EDIT
from editor_agent.messages import say
from editor_agent.storage.output_folder import OutputFolder


def edit(outputs: OutputFolder, slug: str, part: str, words: str, version: str | None) -> None:
    """`part` is "title", "description", or lines of the Markdown, as "4-6". The edit is yet to be checked."""
    if len(words) > MAX_EDIT:
        raise UsageError(say("edit-too-long", most=f"{MAX_EDIT:,}"))
    if part == "title" and not one_line(words):
        raise UsageError(say("title-empty"))
    with outputs.lock(slug):
        was = text_as_shown(outputs, slug, version)
        if part in ("title", "description"):
            text = with_field(was, part, one_line(words))
        else:
            text = with_lines(was, part, printable(words.replace("\r\n", "\n")))
        if text != was:
            outputs.save_edit(slug, followed(outputs.load(slug), text), was)
