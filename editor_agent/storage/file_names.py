"""What the user has said that their own files are to be called in public. Every article in the folder goes by it."""

from contextlib import suppress
from pathlib import Path

from editor_agent.article import Article, Source
from editor_agent.assignment import digest
from editor_agent.files import write_whole


def remembered(output: Path, article: Article) -> dict[str, str]:
    """By title, for those of its sources that have a name."""
    names = {}
    for source in (source for source in article.sources if not source.url):
        with suppress(FileNotFoundError):
            names[source.title] = _file(output, article, source).read_text("utf-8")
    return names


def remember(output: Path, article: Article, before: Article) -> None:
    """Only a name that has changed in this article, so that saving an old one brings back no old name. A file whose
    footnote has got its title back has no name any more."""
    for source in article.sources:
        name, path = article.name_of(source), _file(output, article, source)
        if name and name != before.name_of(source):
            path.parent.mkdir(exist_ok=True)
            write_whole(path, name.encode())
        elif before.name_of(source) and not name:
            path.unlink(missing_ok=True)


def is_news(output: Path, title: str) -> bool:
    """True the first time only: the user is told once that readers are not given a file's title."""
    path = output / ".state" / "names" / f"{digest(title)}.told"
    if path.exists():
        return False
    path.parent.mkdir(exist_ok=True)
    path.touch()
    return True


def _file(output: Path, article: Article, source: Source) -> Path:
    """A file that gets another title may be another document, and loses its name."""
    return output / ".state" / "names" / digest(source.title, source.file or article.assignment.sources)
