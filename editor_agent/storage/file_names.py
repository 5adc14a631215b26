"""The public names that the user has given to their own files. Every article in the output folder uses them."""

from contextlib import suppress
from pathlib import Path

from editor_agent.article import Article, Source
from editor_agent.assignment import digest
from editor_agent.files import write_whole


def remembered(output: Path, article: Article) -> dict[str, str]:
    """The names of the article's files, by title. A file with no name is left out."""
    names = {}
    for source in (source for source in article.sources if not source.url):
        with suppress(FileNotFoundError):
            names[source.title] = _file(output, article, source).read_text("utf-8")
    return names


def remember(output: Path, article: Article, before: Article) -> None:
    """Only names that changed in this article are saved, so that saving an old article brings back no old name."""
    for source in article.sources:
        if (name := article.name_of(source)) and name != before.name_of(source):
            path = _file(output, article, source)
            path.parent.mkdir(exist_ok=True)
            write_whole(path, name.encode())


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
