"""A blog and feeds, served by the simulator."""

from tests.simulator import Reply

TITLES = {"cranes": "Servicing harbour cranes", "ferries": "Ferry timetables explained", "tides": "Reading tide tables"}


class Site:
    """`pages` has each path's text. The model's requests go on to `model`."""

    def __init__(self, sim):
        self.sim, self.url, self.pages, self.model = sim, sim.url, {}, lambda request: None
        sim.script = self._answer

    def _answer(self, request):
        page = self.pages.get(request.path)
        return self.model(request) if page is None else page if isinstance(page, Reply) else Reply(page)

    def post(self, name, title):
        head = f'<title>{title}</title><meta name="description" content="A post.">'
        self.pages[f"/blog/{name}"] = f"<html><head>{head}</head><body><p>{title}</p></body></html>"

    def sitemap(self, dates, path="/sitemap.xml"):
        entry = "<url><loc>{}/blog/{}</loc><lastmod>{}</lastmod></url>"
        entries = "".join(entry.format(self.url, name, day) for name, day in dates.items())
        self.pages[path] = f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>'
        return self.url + path

    def with_posts(self):
        for name, title in TITLES.items():
            self.post(name, title)
        return self.sitemap(dict.fromkeys(TITLES, "2026-01-01"))

    def feed(self, path, items):
        """`items` has each headline's address, or None for a page of the simulator's about it."""
        pages = {title: page or f"{self.url}/page/7/{title.replace(' ', '%20')}" for title, page in items.items()}
        entries = "".join(f"<item><title>{title}</title><link>{page}</link></item>" for title, page in pages.items())
        self.pages[path] = f'<rss version="2.0"><channel>{entries}</channel></rss>'
        return self.url + path

    def asked_for(self, part):
        return [request.path for request in self.sim.log if part in request.path]
