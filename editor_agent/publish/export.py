"""Export the ready articles to a folder, by one of the routes."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from urllib.parse import quote

from editor_agent.assignment import digest
from editor_agent.errors import ArticleError, UsageError, require_pdf_extra
from editor_agent.look import Look, logo_file
from editor_agent.publish import hugo, wechat
from editor_agent.publish.folder import Bundle, Folder
from editor_agent.publish.outcome import Outcome, still_out
from editor_agent.publish.places import note_export
from editor_agent.publish.post import Post, gather
from editor_agent.publish.records import Place, checksum
from editor_agent.publish.site import Site
from editor_agent.publish.stamps import Stamps
from editor_agent.settings import Settings
from editor_agent.storage.output_folder import OutputFolder

_THREADS = 4  # they overlap the waits for the disk and Pillow's work
_PAGES = {"html": "index.html", "hugo": "index.md", "wechat": "index.html", "docx": "{name}.docx", "pdf": "{name}.pdf"}


def export(
    kind: str,
    path: Path,
    settings: Settings,
    outputs: OutputFolder,
    url: str | None = None,
    title: str | None = None,
    notify: Callable[[str], None] = lambda _: None,
    slugs: Sequence[str] = (),
) -> list[Outcome]:
    """With no `url` or `title`, the site keeps those of its last export. With `slugs`, no other article is touched."""
    if kind == "pdf":
        require_pdf_extra()
    Site.at(url or "", "", None)  # a bad address is refused before a folder is made
    path = hugo.content_folder(path.expanduser()) if kind == "hugo" else path.expanduser()
    if outputs.path.is_relative_to(path.resolve()):
        raise UsageError(f"{path} holds the output folder, whose evidence is private; export to a folder of its own")
    try:
        path.mkdir(parents=True, exist_ok=True)
        with outputs.lock(f"export-{digest(str(path.resolve()))}"):
            folder = Folder(path, kind)
            site = Site.at(folder.remembered("url", url), folder.remembered("title", title), settings.prompts)
            if kind == "html" and not site.url:
                notify("Link previews and feed readers need the site's address: give it with --url.")
            try:
                return _export(kind, folder, site, settings, outputs, slugs)
            finally:
                folder.save()
    except OSError as error:
        raise UsageError(f"cannot export to {path}: {error.strerror}") from error


def _export(
    kind: str, folder: Folder, site: Site, settings: Settings, outputs: OutputFolder, slugs: Sequence[str]
) -> list[Outcome]:
    look = settings.look
    routes: dict[str, Callable[[Post, str], Bundle]] = {
        "html": site.bundle,
        "hugo": hugo.bundle,
        "wechat": lambda post, _: wechat.bundle(post, settings.prompts, look),
        "docx": partial(_as_document, "docx", outputs, look),
        "pdf": partial(_as_document, "pdf", outputs, look),
    }
    posts, others = gather(outputs, settings.ai_notice, slugs)
    if kind == "html":  # Hugo waits for the date by itself
        later = [post for post in posts if post.is_for_later]
        others += [Outcome(post.slug, "scheduled", notes=[f"it waits until {post.date:%F %R}"]) for post in later]
        posts = [post for post in posts if post not in later]
    if kind in ("docx", "pdf"):  # it goes to colleagues, who need to know which file is meant
        posts = [post.with_file_names() for post in posts]
    stamps = Stamps(
        outputs, folder, (site.url, site.title, look.color, checksum(logo_file(look.logo))), settings.prompts
    )
    outcomes = _write_posts(kind, folder, posts, routes[kind], stamps)

    def address(page: Path) -> str:
        return f"{site.url}{quote(page.parent.name)}/" if site.url and kind == "html" else str(page.resolve())

    for outcome in others:
        if outcome.result == "held" and outputs.is_withdrawn(outcome.slug):
            outcomes += folder.withdraw(outcome.slug) or [outcome]
        else:
            page = folder.page_of(outcome.slug, _PAGES[kind])
            outcomes.append(still_out(outcome, Place("export", address(page), "public")) if page else outcome)
    pages = {each.slug: page for each in outcomes if (page := folder.page_of(each.slug, _PAGES[kind]))}
    places = {slug: {"file": str(page.resolve()), "address": address(page)} for slug, page in pages.items()}
    note_export(outputs, folder.path, places, slugs)
    stamps.save(keep_others=bool(slugs))
    return outcomes + (site.write_shared(folder, look) if kind == "html" else [])


def _as_document(kind: str, outputs: OutputFolder, look: Look, post: Post, name: str) -> Bundle:
    from editor_agent.publish.document import document_of

    document = document_of(post, outputs.load(post.slug), look)
    if kind == "pdf":
        from editor_agent.publish import pdf

        return pdf.bundle(document, name)
    from editor_agent.publish import word

    return word.bundle(document, name)


def _write_posts(
    kind: str, folder: Folder, posts: list[Post], route: Callable[[Post, str], Bundle], stamps: Stamps
) -> list[Outcome]:
    def make(post: Post, name: str) -> Outcome:
        if kind != "wechat" and folder.shows_file_names(post, _PAGES[kind]):
            return post.with_its_notice(folder.write_post(post, route(post.with_file_names(), name), True))
        return replace(folder.write_post(post, route(post, name), False), unnamed=post.unnamed)

    def write(post: Post, name: str) -> Outcome:
        try:
            return stamps.unless_unchanged(post, lambda: make(post, name))
        except (ArticleError, OSError) as error:
            return Outcome(post.slug, "failed", notes=[str(error)])

    names = [folder.claim(post) for post in posts]  # in order, so that the older of two gets the slug they ask for
    with ThreadPoolExecutor(_THREADS) as pool:
        return list(pool.map(write, posts, names))
