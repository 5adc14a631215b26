"""An article as a PDF, set by Typst. The template is fixed and gets the article as data, so no text is ever run."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import typst

from editor_agent.errors import ArticleError
from editor_agent.publish.document import Document
from editor_agent.publish.folder import Bundle
from editor_agent.render.cover.font import cjk_family, font_files, missing_letters

_TEMPLATE = Path(__file__).parent.parent / "render" / "templates" / "report.typ"


def bundle(document: Document, name: str) -> Bundle:
    data = msgspec.json.encode(_for_the_template(document)).decode()
    with TemporaryDirectory() as root:  # all that Typst may read
        for file, content in (document.files | {"report.typ": _TEMPLATE.read_bytes()}).items():
            Path(root, file).write_bytes(content)
        try:
            compiler = typst.Compiler(Path(root, "report.typ"), Path(root), _fonts(), sys_inputs={"article": data})
            pdf = compiler.compile(format="pdf")
        except typst.TypstError as error:
            raise ArticleError(f"it cannot be set as a PDF: {error.message}") from error
    assert isinstance(pdf, bytes)
    missing = missing_letters(data)
    notes = [f"the PDF's fonts lack letters such as {missing[:5]}; export it as docx instead"] if missing else []
    return Bundle(f"{name}.pdf", {f"{name}.pdf": pdf}, notes=notes)


@cache
def _fonts() -> typst.Fonts:
    """Ours and Typst's own, so that an article looks the same on every machine."""
    return typst.Fonts(include_system_fonts=False, font_paths=[file.parent for file in font_files()])


def _for_the_template(document: Document) -> dict[str, object]:
    post = document.post
    return {
        "title": post.title,
        "description": post.description,
        "author": post.author,
        "tags": post.tags,
        "date": {"year": post.date.year, "month": post.date.month, "day": post.date.day},
        "byline": document.byline,
        "notice": post.notice,
        "language": post.profile.base,
        "region": "TW" if post.language == "zh-Hant" else None,
        "cjk_font": cjk_family(post.language),
        "is_right_to_left": post.is_right_to_left,
        "color": document.color,
        "accent": document.accent,
        "logo": document.logo,
        "blocks": document.blocks,
        "notes": document.notes,
    }
