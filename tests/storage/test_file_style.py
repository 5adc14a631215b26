"""A saved `index.md` keeps the byte order mark and the line ends that it had."""

import codecs
from pathlib import Path

import pytest

from editor_agent import write_article
from editor_agent.editing import article_save, desk_edit, revisions
from editor_agent.editing.conversation import ask
from editor_agent.runs.workspace import Workspace
from editor_agent.settings import Settings
from editor_agent.storage.output_folder import OutputFolder


@pytest.mark.parametrize(
    ("mark", "encoding", "end"),
    [(codecs.BOM_UTF8, "utf-8", "\r\n"), (b"", "utf-8", "\r\n"), (codecs.BOM_UTF16_BE, "utf-16-be", "\n")],
)
def test_every_kind_of_save_keeps_them(sim, mark, encoding, end):
    slug = write_article("Lisbon trams", words=300).slug
    outputs = OutputFolder(Path("output"))
    workspace, file = Workspace(Settings.load(), outputs), outputs.path / slug / "index.md"

    def styled():
        return mark + outputs.text(slug).replace("\n", end).encode(encoding)

    file.write_bytes(styled())
    saves = [
        lambda: ask(workspace, slug, "Shorten the second section"),
        lambda: revisions.undo(workspace, slug),
        lambda: desk_edit.edit(outputs, slug, "title", "Trams", None),
        lambda: write_article("Lisbon trams", words=300, force=True),
    ]
    for save in saves:
        before = file.read_bytes()
        save()
        assert before != file.read_bytes() == styled()
    assert article_save.approve(outputs, slug).status == outputs.entries()[0].status == "ready"
