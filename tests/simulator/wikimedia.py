"""Wikipedia's pages, Wikidata's P18 and Commons' files, answered from the data that a test gives.

simulator.script = lambda request: wikimedia.answer(request, simulator.url)
"""

import html
import io
import mimetypes
import re
import textwrap
from dataclasses import dataclass, field
from urllib.parse import quote, unquote

from PIL import Image, ImageDraw, ImageFont

from tests.simulator.server import Reply

WIDTHS = (20, 40, 60, 120, 250, 330, 500, 960, 1280, 1920, 3840)
MOST_TITLES = 50
MOST_EXTRACTS = 20
PAGE_PROPS = {"pageimages", "pageprops", "extracts", "description"}
STOCK_AGENTS = ("python-", "aiohttp", "python/")
PICTURE = re.compile(r"/wikipedia/(commons|local)/(?:thumb/)?a/ab/([^/]+)(?:/(\d+)px-[^/]+)?")


@dataclass
class Page:
    title: str
    intro: str = ""
    description: str = ""
    image: str = ""  # a file's name, without "File:"
    qid: str = ""
    claims: list = field(default_factory=list)  # P18, as (file's name, rank); no name means "unknown value"
    redirects: list = field(default_factory=list)  # titles that lead here; "Title#Section" leads to a section
    disambiguation: bool = False
    variants: list = field(default_factory=list)  # the title in other scripts, found only with converttitles


@dataclass
class File:
    name: str
    size: tuple = (3000, 2000)
    extmetadata: dict = field(default_factory=dict)  # plain values by name, such as {"License": "cc0"}
    data: bytes = b""  # served as it is at every width; else a picture is drawn
    local: bool = False  # on the Wikipedia only, and unknown to Commons

    @property
    def free(self):
        return self.extmetadata.get("NonFree") != "true"

    @property
    def vector(self):
        return self.name.lower().endswith(".svg")

    @property
    def mime(self):
        return mimetypes.guess_type(self.name)[0] or "image/jpeg"

    def height_at(self, width):
        return max(1, round(self.size[1] * width / self.size[0]))


class Wikimedia:
    def __init__(self, pages, files):
        self.pages = {page.title: page for page in pages}
        self.files = {_normal(file.name): file for file in files}
        self.ids = {title: number for number, title in enumerate([*self.pages, *map(_title, files)], 1)}
        self.variants = {variant: page.title for page in pages for variant in page.variants}
        self.redirects = {}
        for page in pages:
            for source, _, section in (each.partition("#") for each in page.redirects):
                self.redirects[source] = {"from": source, "to": page.title} | _given(tofragment=section)

    def answer(self, request, site):
        """A Reply, or None for a request that is meant for something else."""
        query, picture = request.body, PICTURE.fullmatch(request.path)
        if not picture and not (request.path.endswith("/w/api.php") and self._knows(query)):
            return None
        agent = request.headers.get("user-agent", "").lower()
        if not agent or agent.startswith(STOCK_AGENTS):
            return _refusal(403, "Please set a user-agent.")
        if picture:
            return self._picture(*picture.groups())
        if query.get("format") != "json":
            return Reply("<html><body>The result, laid out for people. Ask for format=json.</body></html>")
        return Reply(self._claims(query) if query["action"] == "wbgetclaims" else self._query(query, site))

    def _knows(self, query):
        if query.get("action") != "query" or "titles" not in query:
            return query.get("action") == "wbgetclaims"
        props = _values(query, "prop")
        if props == {"extracts"} and "exintro" not in query:  # the search simulator serves whole articles too
            return any(_normal(title) in self.pages | self.redirects for title in query["titles"].split("|"))
        return bool(props) and props <= PAGE_PROPS | {"imageinfo"}

    def _claims(self, query):
        if not (entity := query.get("entity")):
            return _error("param-missing", "Name an entity.")
        if not re.fullmatch(r"Q[1-9]\d*", entity):
            return _error("param-invalid", f"Not one entity's id: {entity}")
        page = next((page for page in self.pages.values() if page.qid == entity), None)
        if not page:
            return _error("no-such-entity", f"There is no entity {entity}.")
        claims = [
            {"mainsnak": _snak(name), "type": "statement", "id": f"{entity}${number}", "rank": rank}
            for number, (name, rank) in enumerate(page.claims)
            if query.get("property", "P18") == "P18" and query.get("rank", rank) == rank
        ]
        return {"claims": _given(P18=claims)}

    def _query(self, query, site):
        asked, props = query["titles"].split("|"), _values(query, "prop")
        if len(asked) > MOST_TITLES:
            return _error("toomanyvalues", f'Too many values for "titles". The limit is {MOST_TITLES}.')
        modern = query.get("formatversion") in ("2", "latest")
        yes = True if modern else ""
        steps = {"normalized": [], "converted": [], "redirects": []}
        titles = {self._resolve(title, query, steps) for title in asked}
        if modern:
            steps["normalized"] = [{"fromencoded": False} | step for step in steps["normalized"]]
        titles = sorted(titles, key=lambda title: (self.ids.get(title, 0), title))  # not the order asked
        entries = [self._entry(title, query, site, yes) for title in titles]
        more = self._add_extracts(entries, query) if "extracts" in props else {}
        pages = entries if modern else {each.get("pageid", -n): each for n, each in enumerate(entries, 1)}
        return (more or {"batchcomplete": yes}) | {"query": _given(**steps) | {"pages": pages}}

    def _resolve(self, asked, query, steps):
        """The title that the one asked leads to. Notes each step on the way."""

        def follow(kind, step):
            if step["from"] != step["to"] and step not in steps[kind]:
                steps[kind].append(step)
            return step["to"]

        title = follow("normalized", {"from": asked, "to": _normal(asked)})
        if "converttitles" in query and title not in self.pages:
            title = follow("converted", {"from": title, "to": self.variants.get(title, title)})
        if "redirects" in query and title in self.redirects:
            title = follow("redirects", self.redirects[title])
        return title

    def _entry(self, title, query, site, yes):
        if not title or re.search(r"[<>\[\]{}]", title):
            return {"title": title, "invalidreason": "The title is empty or has invalid characters.", "invalid": yes}
        if title.startswith("File:"):
            file = self.files.get(title.removeprefix("File:"))
            if not file or file.local:
                return {"ns": 6, "title": title, "missing": yes, "imagerepository": ""}
            entry = {"pageid": self.ids[title], "ns": 6, "title": title}
            if "imageinfo" in _values(query, "prop"):
                entry |= {"imagerepository": "local", "imageinfo": [_imageinfo(file, query, site)]}
            return entry
        if title in self.pages:
            return {"pageid": self.ids[title], "ns": 0, "title": title} | self._props(self.pages[title], query, site)
        if title in self.redirects:  # not followed, and so a page with nothing on it
            return {"pageid": len(self.ids) + 1 + list(self.redirects).index(title), "ns": 0, "title": title}
        return {"ns": 0, "title": title, "missing": yes}

    def _props(self, page, query, site):
        props, found = _values(query, "prop"), {}
        file, image = self.files.get(_normal(page.image)), page.image.replace(" ", "_")
        free = not file or file.free
        if "pageimages" in props and image and (free or query.get("pilicense") != "free"):
            wanted = _values(query, "piprop", "thumbnail|name")
            if "name" in wanted:
                found["pageimage"] = image
            if file and "original" in wanted:
                found["original"] = {"source": _url(file, site), "width": file.size[0], "height": file.size[1]}
            if file and "thumbnail" in wanted:
                width = max(1, int(query.get("pithumbsize", 50)) * file.size[0] // max(file.size))
                found["thumbnail"] = dict(zip(("source", "width", "height"), _thumb(file, width, site), strict=True))
        if "pageprops" in props:
            held = {"disambiguation": ""} if page.disambiguation else {}
            held |= _given(**{"page_image_free" if free else "page_image": image}, wikibase_item=page.qid)
            found |= _given(pageprops=_only(held, _values(query, "ppprop")))
        if "description" in props and page.description:
            found |= {"description": page.description, "descriptionsource": "local"}
        return found

    def _add_extracts(self, entries, query):
        """Gives as many pages their text as one reply may. Returns what to send for the rest, if any are left."""
        limit = query.get("exlimit", "max")
        limit = min(MOST_EXTRACTS if "exintro" in query else 1, int(limit) if limit.isdigit() else MOST_EXTRACTS)
        start = int(query.get("excontinue", 0))
        found = [entry for entry in entries if entry["title"] in self.pages]
        for entry in found[start : start + limit]:
            text = self.pages[entry["title"]].intro
            if "exsentences" in query:
                text = "".join(re.split(r"(?<=[.!?])(?=\s)|(?<=[。！？])", text)[: int(query["exsentences"])])
            if "exchars" in query and len(text) > (most := min(int(query["exchars"]), 1200)):
                text = text[:most] + "..."
            entry["extract"] = text if "explaintext" in query else f"<p>{html.escape(text, quote=False)}</p>"
        return {"continue": {"excontinue": start + limit, "continue": "||"}} if len(found) > start + limit else {}

    def _picture(self, wiki, name, width):
        file = self.files.get(_normal(unquote(name)))
        if not file or file.local != (wiki == "local"):
            return _refusal(404, "There is no such file.")
        if width and int(width) not in WIDTHS:
            return _refusal(400, "Use one of the listed thumbnail sizes.")
        if width and int(width) > file.size[0] and not file.vector:
            return _refusal(400, "A thumbnail cannot be wider than its original.")
        if file.vector and not width:
            drawing = f'<svg xmlns="http://www.w3.org/2000/svg"><text y="20">{html.escape(file.name)}</text></svg>'
            return Reply(file.data or drawing, headers={"Content-Type": file.mime})
        kind = "png" if file.vector or file.mime == "image/png" else "jpeg"
        body = file.data or _draw(file, int(width or file.size[0]), kind)
        return Reply(body, headers={"Content-Type": f"image/{kind}"})


def _imageinfo(file, query, site):
    wanted, info = _values(query, "iiprop", "timestamp|user"), {}
    if wanted & {"size", "dimensions"}:
        info |= {"size": len(file.data) or file.size[0] * file.size[1] // 4}
        info |= {"width": file.size[0], "height": file.size[1]}
    if "url" in wanted:
        if "iiurlwidth" in query:
            thumb = _thumb(file, int(query["iiurlwidth"]), site)
            info |= dict(zip(("thumburl", "thumbwidth", "thumbheight"), thumb, strict=True))
        info |= {"url": _url(file, site), "descriptionurl": f"{site}/wiki/File:{_slug(file)}"}
    if "extmetadata" in wanted:
        held = _only(file.extmetadata, _values(query, "iiextmetadatafilter"))
        info["extmetadata"] = {name: {"value": value, "source": "commons-desc-page"} for name, value in held.items()}
    return info | {name: value for name, value in [("mime", file.mime), ("user", "Uploader")] if name in wanted}


def _thumb(file, width, site):
    """The address, and the size that is claimed for it: the one asked, though the next served width comes."""
    served = next((each for each in WIDTHS if each >= width), WIDTHS[-1])
    if served >= file.size[0] and not file.vector:
        width = min(width, file.size[0])
        return _url(file, site, "thumbnail_unscaled"), width, file.height_at(width)
    name = f"{served}px-{_slug(file)}" + (".png" if file.vector else "")
    url = f"{_folder(file, site)}/thumb/a/ab/{_slug(file)}/{name}?utm_content=thumbnail"
    return url, width, file.height_at(width)


def _url(file, site, content="original"):
    return f"{_folder(file, site)}/a/ab/{_slug(file)}?utm_content={content}"


def _folder(file, site):
    return f"{site}/wikipedia/{'local' if file.local else 'commons'}"


def _slug(file):
    return quote(file.name.replace(" ", "_"), safe="")


def _title(file):
    return _normal(f"File:{file.name}")


def _draw(file, width, kind):
    shade = sum(file.name.encode()) % 360
    picture = Image.new("RGB", (width, file.height_at(width)), f"hsl({shade}, 35%, 35%)")
    font = ImageFont.load_default(max(6, min(picture.size) // 16))
    ImageDraw.Draw(picture).text((width / 2, picture.height / 2), textwrap.fill(file.name, 24), "white", font, "mm")
    picture.save(saved := io.BytesIO(), kind)
    return saved.getvalue()


def _snak(name):
    value = {"datavalue": {"value": name, "type": "string"}} if name else {}
    return {"snaktype": "value" if name else "somevalue", "property": "P18", "datatype": "commonsMedia"} | value


def _normal(title):
    title = " ".join(title.partition("#")[0].replace("_", " ").split())
    if title.lower().startswith("file:"):
        return "File:" + _normal(title[5:])
    return title[:1].upper() + title[1:]


def _values(query, name, default=""):
    return set(query.get(name, default).split("|")) - {""}


def _only(held, names):
    return {name: value for name, value in held.items() if not names or name in names}


def _given(**fields):
    return {name: value for name, value in fields.items() if value}


def _error(code, info):
    """These come with status 200."""
    return {"error": {"code": code, "info": info}}


def _refusal(status, text):
    return Reply(text, status, {"Content-Type": "text/plain"})
