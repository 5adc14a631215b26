"""The server, and how it answers a failure."""

import socket
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from editor_agent.desk import api, pages
from editor_agent.desk.door import guarded
from editor_agent.desk.leftovers import Leftovers
from editor_agent.desk.work import Work
from editor_agent.errors import EditorError, UsageError
from editor_agent.messages import say
from editor_agent.runs.workspace import Workspace


class _Server(uvicorn.Server):
    work: Work
    leftovers: Leftovers

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self.leftovers.stop()
        self.work.end_streams()  # or Ctrl-C would wait for each article that is being watched
        await super().shutdown(sockets)


def build_server(workspace: Workspace, token: str, model: str | None) -> uvicorn.Server:
    app = FastAPI(openapi_url=None)
    app.state.work = Work(workspace, model)
    app.state.leftovers = Leftovers(app.state.work)
    app.include_router(api.router)
    app.include_router(pages.router)
    app.mount("/static", StaticFiles(directory=Path(__file__).parent / "static"))
    for kind in (EditorError, OSError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _failed)
    # No access log, as the link holds the token.
    server = _Server(uvicorn.Config(guarded(app, token), log_level="error", lifespan="off"))
    server.work, server.leftovers = app.state.work, app.state.leftovers
    return server


def _failed(request: Request, error: Exception) -> Response:
    match error:
        case HTTPException():
            message = say("no-such-page") if error.detail == "Not Found" else error.detail
            return pages.problem(request, error.status_code, message)
        case RequestValidationError():
            faults = (f"{fault['loc'][-1]}: {fault['msg'].lower()}" for fault in error.errors())
            return pages.problem(request, 422, "; ".join(faults))
    return pages.problem(request, 400 if isinstance(error, UsageError) else 409, str(error))
