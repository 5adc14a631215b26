"""Each search service's own shape, around the made-up web's results."""

from datetime import date, timedelta

from tests.simulator import web


def answer(request, sites):
    """The reply's body and its status."""
    body = request.body
    if request.path.endswith("api.php"):
        return wikipedia(body, sites), 200
    if request.path.endswith("/tools/search"):
        return deepseek(body, sites)
    if request.path.endswith("/web-search"):
        return bocha(body, sites), 200
    if "format" in body:
        return searxng(body, sites), 200
    return tavily(request, sites) if "query" in body else serper(request, sites)


def _with_texts(query, sites, count):
    return [(hit, "\n".join(web.paragraphs(query, n))) for n, hit in enumerate(web.results(query, sites, count))]


def serper(request, sites):
    body = request.body
    if not request.headers.get("x-api-key"):
        return {"message": "Unauthorized. Sign up for a free account.", "statusCode": 403}, 403
    if any(mark in body["q"] for mark in ('"', "site:", " OR ")) or body.get("num", 10) > 10:
        return {"message": "Query pattern not allowed for free accounts", "statusCode": 400}, 400
    found = web.results(body["q"], sites, body.get("num", 10))
    if body.get("tbs"):
        found = [hit | {"date": "1 minute ago"} for hit in found]
    if "news" in request.path:
        return {"searchParameters": body, "news": found}, 200
    related = {"relatedSearches": [{"query": f"{body['q']} for beginners"}], "peopleAlsoAsk": [{"question": body["q"]}]}
    return {"searchParameters": body, "organic": found, **related}, 200


def deepseek(body, sites):
    """Its addresses have junk fragments, and its dates are Beijing's midnight in UTC. These pages are yesterday's."""
    if len(body["query"]) > 128:
        return {"error": {"message": "query is too long"}}, 400
    results = []
    for hit, text in _with_texts(body["query"], sites, body["count"]):
        result = {"title": hit["title"], "url": hit["link"] + "#1" * (hit["position"] % 3), "snippet": hit["snippet"]}
        result["date"] = f"{date.today() - timedelta(2)}T16:00:00+00:00"
        results.append(result | {"content": text} if body.get("need_content") else result)
    return {"results": results}, 200


def tavily(request, sites):
    body = request.body
    if not request.headers.get("authorization", "").startswith("Bearer "):
        return {"detail": {"error": "Unauthorized: missing or invalid API key."}}, 401
    if len(body["query"]) > 400:
        return {"detail": {"error": "Query is too long. Max query length is 400 characters."}}, 400
    results = []
    for hit, text in _with_texts(body["query"], sites, body.get("max_results", 5)):
        whole = text if body.get("include_raw_content") else None
        results.append({"title": hit["title"], "url": hit["link"], "content": hit["snippet"], "raw_content": whole})
    return {"query": body["query"], "results": results}, 200


def bocha(body, sites):
    pages = []
    for hit, text in _with_texts(body["query"], sites, body.get("count", 10)):
        page = {"name": hit["title"], "url": hit["link"], "snippet": hit["snippet"], "siteName": "Site"}
        pages.append(page | {"summary": text[:500]} if body.get("summary") else page)
    return {"code": 200, "msg": None, "data": {"webPages": {"value": pages}}}


def searxng(query, sites):
    found = web.results(query["q"], sites)
    results = [{"url": h["link"], "title": h["title"], "content": h["snippet"], "publishedDate": None} for h in found]
    return {"query": query["q"], "results": results, "unresponsive_engines": []}


def wikipedia(query, sites):
    """One request gives one whole article at most."""
    found, title = {}, query.get("titles")
    if query.get("list") == "search":
        hits = web.results(query["srsearch"], sites, int(query["srlimit"]))
        found["search"] = [{"title": hit["title"], "snippet": hit["snippet"]} for hit in hits]
    if query.get("generator") == "search":
        title = web.page_title(query["gsrsearch"], 0)
    if title:
        text = "\n".join(web.paragraphs(title[:-4], "ABCDEFGHIJ".index(title[-2])))
        found["pages"] = {"1": {"title": title, "extract": text}}
    return {"query": found}
