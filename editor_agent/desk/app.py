"""The server: who may come in, and how a failure is answered."""

import socket
from hashlib import sha256
from hmac import compare_digest
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from editor_agent.desk import api, pages
from editor_agent.desk.work import Work
from editor_agent.errors import EditorError, UsageError
from editor_agent.language import printable
from editor_agent.runs.workspace import Workspace

_HEADERS = {
    # Should some markup ever escape its escaping, it can neither run nor call out.
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class _Server(uvicorn.Server):
    work: Work

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self.work.end_streams()  # or Ctrl-C would wait for each article that is being watched
        await super().shutdown(sockets)


def build_server(workspace: Workspace, token: str) -> uvicorn.Server:
    app = FastAPI(openapi_url=None)
    app.state.work = Work(workspace)
    app.include_router(api.router)
    app.include_router(pages.router)
    app.mount("/static", StaticFiles(directory=Path(__file__).parent / "static"))
    for kind in (EditorError, OSError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _failed)
    # No access log, as the link holds the token.
    server = _Server(uvicorn.Config(_guarded(app, token), log_level="error", lifespan="off"))
    server.work = app.state.work
    return server


def _guarded(app: ASGIApp, token: str) -> ASGIApp:
    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in _HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        if scope["type"] == "http":
            await (_at_the_door(Request(scope), token) or app)(scope, receive, with_headers)

    return guard


def _at_the_door(request: Request, token: str) -> Response | None:
    """The answer to a request that goes no further."""
    name, ticket = f"desk-{request.scope['server'][1]}", sha256(token.encode()).hexdigest()
    if request.method == "GET" and _same(request.query_params.get("token", ""), token):
        response = RedirectResponse("/", 303)
        response.set_cookie(name, ticket, httponly=True, samesite="lax")
        return response
    if _same(request.headers.get("authorization", ""), f"Bearer {token}"):
        return None
    if not _same(request.cookies.get(name, ""), ticket):
        return _problem(request, 401, "open the link that `editor-agent serve` printed, or send its token as a bearer")
    # To a browser every port of this machine is the same site, and gets the cookie sent along.
    if request.method not in ("GET", "HEAD") and request.headers.get("origin") != f"http://{request.url.netloc}":
        return _problem(request, 403, "the request came from another site")
    return None


def _same(given: str, wanted: str) -> bool:
    return compare_digest(given.encode(), wanted.encode())


def _failed(request: Request, error: Exception) -> Response:
    match error:
        case HTTPException():
            return _problem(request, error.status_code, error.detail)
        case RequestValidationError():
            faults = (f"{fault['loc'][-1]}: {fault['msg'].lower()}" for fault in error.errors())
            return _problem(request, 422, "; ".join(faults))
    return _problem(request, 400 if isinstance(error, UsageError) else 409, str(error))


def _problem(request: Request, status: int, message: str) -> Response:
    if request.url.path.startswith("/api/"):
        return JSONResponse({"error": printable(message)}, status)
    return pages.page(request, "problem", status, message=message)
