"""The free pictures that Wikipedia and Wikidata give for the pages of some names. Commons is never searched: a picture
that an editor there has chosen for a page is far likelier to show its subject."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from editor_agent.errors import ArticleError
from editor_agent.language import one_line
from editor_agent.pictures.candidate import Candidate
from editor_agent.pictures.licences import as_seen, credit
from editor_agent.sources.fetcher import fetch
from editor_agent.sources.wikipedia import Wikipedia

MOST_TITLES = 20  # whose openings one request may ask for
_WIDTH = 1_280  # only a few widths are served
_OPENING, _DESCRIPTION = 900, 600  # characters
_TELLING = {"ObjectName": "Title", "ImageDescription": "Description", "DateTimeOriginal": "Date"}


@dataclass(frozen=True)
class _Offer:
    file: str  # its title on Commons
    name: str
    page: str


def commons_pictures(wikipedia: Wikipedia, names: dict[str, str]) -> list[Candidate]:
    """`names` has the article's words for each thing, by the titles that its page may have."""
    offers = [
        _Offer(f"File:{file}", name, _about(page))
        for name, page in _pages(wikipedia, names)
        for file in _files_of(wikipedia, page)
    ]
    if not offers:
        return []
    titles = "|".join(dict.fromkeys(offer.file for offer in offers))
    wanted = {"iiprop": "url|size|extmetadata", "iiurlwidth": _WIDTH, "iiextmetadatalanguage": wikipedia.base}
    found = wikipedia.aside("commons.wikimedia.org", action="query", prop="imageinfo", titles=titles, **wanted)["query"]
    files = {page["title"]: page["imageinfo"][0] for page in found["pages"].values() if page.get("imageinfo")}
    known = [(offer, files.get(_led_to(found, offer.file))) for offer in offers]
    return list(filter(None, (_candidate(wikipedia, offer, file) for offer, file in known if file)))


def _pages(wikipedia: Wikipedia, names: dict[str, str]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each page once, with its name. A list of namesakes is no page of any of them."""
    found = wikipedia.aside(
        f"{wikipedia.base}.wikipedia.org",
        action="query",
        titles="|".join(names),
        redirects=1,
        prop="pageimages|pageprops|extracts",
        piprop="name|original",
        pilicense="free",
        exintro=1,
        explaintext=1,
        **wikipedia.script,
    )["query"]
    pages = {page["title"]: page for page in found.get("pages", {}).values() if page.get("extract")}
    for title, name in names.items():
        page = pages.pop(_led_to(found, title), None)
        if page and "disambiguation" not in page.get("pageprops", {}):
            yield name, page


def _led_to(found: dict[str, Any], title: str) -> str:
    """Empty if it leads to a section, since the page's picture is then of something else."""
    for step in (step for kind in ("normalized", "converted", "redirects") for step in found.get(kind, [])):
        if step["from"] == title:
            title = "" if step.get("tofragment") else step["to"]
    return title


def _about(page: dict[str, Any]) -> str:
    return f"{page['title']}: {one_line(page['extract'])[:_OPENING]}"


def _files_of(wikipedia: Wikipedia, page: dict[str, Any]) -> list[str]:
    """A page's own image is often a map, a flag or a logo. Then Wikidata may have a photograph."""
    is_on_commons = "/wikipedia/commons/" in page.get("original", {}).get("source", "")
    files = [page["pageimage"]] if is_on_commons else []
    item = page.get("pageprops", {}).get("wikibase_item")
    if item and not any(file.lower().endswith((".jpg", ".jpeg")) for file in files):
        with suppress(ArticleError):
            claims = wikipedia.aside("www.wikidata.org", action="wbgetclaims", entity=item, property="P18")["claims"]
            valued = [claim for claim in (claims or {}).get("P18", []) if "datavalue" in claim["mainsnak"]]
            ranked = [claim for rank in ("preferred", "normal") for claim in valued if claim["rank"] == rank]
            files += [claim["mainsnak"]["datavalue"]["value"] for claim in ranked[:1]]
    return list(dict.fromkeys(file.replace("_", " ") for file in files))


def _candidate(wikipedia: Wikipedia, offer: _Offer, file: dict[str, Any]) -> Candidate | None:
    record = {name: as_seen(field["value"]) for name, field in (file.get("extmetadata") or {}).items()}
    if "thumburl" not in file or not (line := credit(record, file["descriptionurl"])):
        return None
    told = [f"{label}: {record[name][:_DESCRIPTION]}" for name, label in _TELLING.items() if record.get(name)]
    words = "\n".join([f"File name: {offer.file.removeprefix('File:').rpartition('.')[0]}", *told])
    read = partial(_download, file["thumburl"], wikipedia.settings.allow_private_urls)
    size = file["thumbwidth"], file["thumbheight"]
    return Candidate(offer.file, words, size, read, line, file["descriptionurl"], offer.name, offer.page)


def _download(address: str, allow_private: bool) -> bytes:
    return fetch(address, allow_private)[0]
