"""The screens: the list, an article being written, an article under review, and the house style."""

import re
from collections import Counter
from functools import cache, partial
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote

import jinja2
import yaml
from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse
from markupsafe import Markup

from editor_agent.article import Article
from editor_agent.assignment import is_url
from editor_agent.desk.held_queue import Turn, turn_of
from editor_agent.desk.leftovers import Left
from editor_agent.desk.marks import against, marked
from editor_agent.desk.outside_edits import other_fields, outside_edits
from editor_agent.desk.work import STATES, Desk, Work, Written
from editor_agent.draft import parse_draft, plain
from editor_agent.editing import house_style
from editor_agent.editing.conversation import transcript
from editor_agent.editing.edited_text import lead_of
from editor_agent.editing.revisions import as_it_stands, revisions
from editor_agent.errors import EditorError
from editor_agent.language import language_of, printable
from editor_agent.messages import changed, in_language, say
from editor_agent.publish.citations import Files, unnamed_notice
from editor_agent.publish.places import places_of
from editor_agent.render.html import image_addresses, to_html
from editor_agent.render.markdown import render_sentences, split_front_matter
from editor_agent.render.pictures import DRAWN_COVER, MEDIA_TYPES, cover_in, pictures_in, read_picture
from editor_agent.storage import file_names, stops
from editor_agent.storage.index import Entry
from editor_agent.storage.output_folder import text_hash

PAGE_SIZE = 50
# Should some markup ever escape its escaping, it can neither run nor call out.
POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'; img-src 'self'"
)

router = APIRouter()


def _prose(markdown: str) -> Markup:
    """A model's answer, which like an article keeps no link, image or HTML of its own."""
    return to_html(render_sentences(parse_draft(markdown, {}, by_a_person=True))).body


_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
    undefined=jinja2.StrictUndefined,
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {"plain": plain, "prose": _prose, "against": against, "language": language_of}
_TEMPLATES.filters["sentence"] = lambda words: words[:1].upper() + words[1:]
_TEMPLATES.tests["url"] = is_url


def language_for(request: Request) -> str:
    """The language that the editor chose, or else the browser's."""
    wanted = request.cookies.get("desk-language") or request.headers.get("accept-language", "")
    return "zh" if wanted.lower().startswith("zh") else "en"


@cache
def _labels(language: str) -> dict[str, str]:
    """The desk's own words."""
    both = yaml.safe_load((Path(__file__).parent / "labels.yaml").read_text("utf-8"))
    return {name: chinese if language == "zh" else english for name, (english, chinese) in both.items()}


def _root(request: Request) -> str:
    return str(request.scope.get("root_path", ""))


def page(request: Request, name: str, status: int = 200, **variables: Any) -> HTMLResponse:
    language = language_for(request)
    variables |= {"t": _labels(language), "worded": partial(in_language, language=language), "root": _root(request)}
    template = _TEMPLATES.get_template(f"{name}.html.j2")
    return HTMLResponse(template.render(variables, language=language, status=status, screen=name), status)


def problem(request: Request, status: int, message: str) -> Response:
    message = in_language(changed(message, printable), language_for(request))
    if re.match(r"(/desk-\w+)?/api/", request.scope["path"]):
        return JSONResponse({"error": message}, status)
    return page(request, "problem", status, message=message)


@router.get("/")
def articles(
    request: Request,
    desk: Desk,
    leftovers: Left,
    number: Annotated[int, Query(alias="page", ge=1)] = 1,
    q: str = "",
    state: str = "",
) -> HTMLResponse:
    rows = desk.listed()
    words = q.casefold().split()
    found = [row for row in rows if all(word in f"{row[0].title} {row[0].topic}".casefold() for word in words)]
    chosen = [row for row in found if state in ("", row[1])]
    counts = Counter(row[1] for row in found)
    return page(
        request,
        "list",
        is_empty=not rows,
        shown=chosen[(number - 1) * PAGE_SIZE : number * PAGE_SIZE],
        counts={name: counts[name] for name in STATES if counts[name] or name == state},
        spent=desk.outputs.spent(),
        causes=Counter(leftovers.causes().values()),
        to_come=leftovers.to_come(),
        query=q,
        chosen=state,
        number=number,
        pages=-(-len(chosen) // PAGE_SIZE),
    )


@router.get("/articles/{slug}")
def article(request: Request, slug: str, desk: Desk, counted: str = "") -> HTMLResponse:
    entry = desk.entry(slug)
    if entry.is_written:
        return _review(request, desk, entry, turn_of(slug, desk.outputs.entries(), counted))
    if desk.busy("write", slug):
        return page(request, "live", entry=entry, is_stopping=desk.is_stopping(slug))
    stopped = stops.causes(desk.outputs)
    reasons = entry.reasons or ([stopped[slug]] if slug in stopped else [])
    return page(request, "unwritten", entry=entry, state=desk.state(entry, stopped), reasons=reasons)


def _review(request: Request, desk: Work, entry: Entry, turn: Turn) -> HTMLResponse:
    article, text = as_it_stands(desk.outputs, entry.slug)
    front, markdown = split_front_matter(text)
    here, version = f"{_root(request)}/articles/{quote(entry.slug)}", text_hash(text)
    # The version is in each address, or an open page would go on showing a picture that has been drawn again.
    images = {address: f"{here}/pictures/{quote(name)}?{version}" for address, name in pictures_in(markdown).items()}
    html = to_html(markdown, images=images | {DRAWN_COVER: f"{here}/cover.png?{version}"}, lines=True)
    description = str(front.get("description") or "")
    in_text = len(lead_of(article, markdown))  # the lead's other sentences are the description's own
    response = page(
        request,
        "review",
        entry=entry,
        turn=turn,
        article=article,
        version=version,
        markdown=markdown,
        outside=outside_edits(desk.outputs, entry.slug, text),
        fields=other_fields(front),
        description=description,
        shown_description=marked(Markup.escape(description), article.lead[in_text:], first=1 + in_text),
        passages=article.passages,
        body=marked(html.body, article.sentences[1:], first=1),
        notes=html.notes,
        unnamed=unnamed_notice(_unnamed(desk, article, markdown)),
        places=places_of(desk.outputs, entry.slug),
        changes=article.changes
        + [change for section in desk.outputs.load(entry.slug).sections for change in section.changes],
        exchanges=transcript(desk.workspace, article),
        revisions=revisions(desk.workspace, article),
        rules=[rule.casefold() for rule in house_style.rules(desk.workspace).values()],
        busy=desk.busy("chat", entry.slug),
        embedded=desk.workspace.settings.embedded,
    )
    # Only a person can have put in a picture from elsewhere.
    hosts = [found[0] for each in image_addresses(markdown) if (found := re.match(r"https?://[\w.:-]+(?=/)", each))]
    response.headers["Content-Security-Policy"] = " ".join([POLICY, *sorted(set(hosts))])
    return response


def _unnamed(desk: Work, article: Article, markdown: str) -> list[str]:
    names = file_names.remembered(desk.outputs.path, article)
    return [title for title in Files.cited_in(markdown, article).titles if title not in names]


@router.get("/articles/{slug}/cover.png")
def cover(slug: Written, desk: Desk) -> Response:
    try:
        name = cover_in(split_front_matter(desk.outputs.text(slug))[0])
    except (EditorError, OSError):
        name = ""
    return _picture(desk, slug, name or DRAWN_COVER)


@router.get("/articles/{slug}/pictures/{name:path}")
def picture(slug: Written, name: str, desk: Desk) -> Response:
    if name not in pictures_in(desk.outputs.text(slug)).values():
        raise HTTPException(404, say("no-such-picture"))
    return _picture(desk, slug, name)


def _picture(desk: Work, slug: str, name: str) -> Response:
    try:
        data = read_picture(desk.outputs.path / slug, name)
    except EditorError:
        raise HTTPException(404, say("no-such-picture")) from None
    return Response(data, media_type=MEDIA_TYPES[Path(name).suffix.lower()])


@router.get("/house-style")
def style(request: Request, desk: Desk) -> HTMLResponse:
    return page(request, "style", rules=house_style.rules(desk.workspace))
