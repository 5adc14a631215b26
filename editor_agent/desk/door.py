"""Who may use the desk: only a request with its token, or with the cookie that the token earns.

A browser sends a host's cookies to every one of its ports. So the pages stand under a path that is made from the token,
and the cookie is sent only to that path.
"""

from hashlib import sha256
from hmac import compare_digest

from fastapi import Request, Response
from fastapi.responses import RedirectResponse
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from editor_agent.desk.pages import POLICY, problem
from editor_agent.messages import say

_HEADERS = {
    "Content-Security-Policy": POLICY,
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_COOKIE = "desk"
_OPEN_TO_ALL = "/static/locked.js"


def guarded(app: ASGIApp, token: str) -> ASGIApp:
    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in _HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        if scope["type"] == "http":
            root = f"/desk-{_made_from(token, scope['server'][1])[:20]}"
            if scope["path"].startswith(f"{root}/"):
                scope["root_path"] = root
            await (_turned_away(Request(scope), token, root) or app)(scope, receive, with_headers)

    return guard


def _turned_away(request: Request, token: str, root: str) -> Response | None:
    """The answer to a request that goes no further."""
    ticket = _made_from(token, root)
    if request.method == "GET" and _same(request.query_params.get("token", ""), token):
        response = RedirectResponse(f"{root}/", 303)
        response.set_cookie(_COOKIE, ticket, path=f"{root}/", httponly=True, samesite="lax")
        return response
    if _same(request.headers.get("authorization", ""), f"Bearer {token}") or request.scope["path"] == _OPEN_TO_ALL:
        return None
    if not _same(request.cookies.get(_COOKIE, ""), ticket):
        return problem(request, 401, say("token-needed"))
    if request.method not in ("GET", "HEAD") and request.headers.get("origin") != f"http://{request.url.netloc}":
        return problem(request, 403, say("cross-site-request"))
    return None


def _made_from(token: str, purpose: object) -> str:
    return sha256(f"{purpose} {token}".encode()).hexdigest()


def _same(given: str, wanted: str) -> bool:
    return compare_digest(given.encode(), wanted.encode())
