"""The MCP servers of EDITOR_MCP's file, as tools for the researcher."""

import asyncio
import json
import os
import re
import tempfile
import threading
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, TypeVar

from langchain_core.tools import BaseTool

from editor_agent.errors import EditorError, MissingExtra, UsageError
from editor_agent.files import read_text
from editor_agent.language import one_line
from editor_agent.limits import MCP_SECONDS
from editor_agent.messages import changed, say

if TYPE_CHECKING:
    from mcp import ClientSession

T = TypeVar("T")

_listing = threading.Lock()


class ServerFailed(EditorError):
    """The server could not be started or reached, or did not answer in time."""


@dataclass(frozen=True)
class Tools:
    offered: list[BaseTool]
    withheld: list[str]  # tools that are not marked read-only, and that no "tools" list names


def tools_of(file: Path) -> Tools:
    """The servers are asked once. The model reads strangers' pages with nobody watching, so it gets only the tools that
    say that they only read, and those in a server's "tools" list."""
    if not find_spec("langchain_mcp_adapters"):
        raise MissingExtra("mcp", "EDITOR_MCP")
    with _listing:
        return _listed(read_text(file), file)


@cache
def _listed(text: str, file: Path) -> Tools:
    from langchain_mcp_adapters.tools import convert_mcp_tool_to_langchain_tool as convert

    offered, withheld = {}, []
    for server in _servers(text, file):
        try:
            listed = asyncio.run(server.in_session(_all_tools))
        except ServerFailed as error:
            raise UsageError(say("see-file", cause=error, file=file)) from None
        named = server.entry.get("tools", [])
        if unknown := set(named) - {tool.name for tool in listed}:
            raise UsageError(say("mcp-tool-unknown", file=file, tool=repr(min(unknown)), server=repr(server.name)))
        for tool in listed:
            name = re.sub(r"[^\w-]", "_", f"mcp_{server.name}_{tool.name}", flags=re.ASCII)[:64]  # as providers allow
            if tool.name not in named and not (tool.annotations and tool.annotations.readOnlyHint):
                withheld.append(name)
            elif name in offered:
                raise UsageError(say("mcp-tool-named-twice", file=file, name=name))
            else:
                session: Any = server
                offered[name] = convert(session, tool).model_copy(update={"name": name})
    return Tools(list(offered.values()), withheld)


async def _all_tools(session: "ClientSession") -> list[Any]:
    page = await session.list_tools()
    tools = list(page.tools)
    while page.nextCursor:
        page = await session.list_tools(cursor=page.nextCursor)
        tools += page.tools
    return tools


def _servers(text: str, file: Path) -> list["_Server"]:
    try:
        entries = dict(json.loads(text)["mcpServers"])
    except json.JSONDecodeError as error:
        raise UsageError(say("mcp-not-json", file=file, line=error.lineno, cause=error.msg)) from None
    except (LookupError, TypeError, ValueError):
        raise UsageError(
            say("mcp-without-servers", file=file, example='{"mcpServers": {"name": {"command": …}}}')
        ) from None
    for name, entry in entries.items():
        if not isinstance(entry, dict) or not ("command" in entry or "url" in entry):
            raise UsageError(say("mcp-server-incomplete", file=file, server=repr(name)))
        if not isinstance(entry.get("tools", []), list):
            raise UsageError(say("mcp-tools-not-a-list", file=file, server=repr(name)))
    return [_Server(name, entry) for name, entry in entries.items() if not entry.get("disabled")]


@dataclass(frozen=True)
class _Server:
    """Takes the place of the session that LangChain's adapter expects, and opens a real session for each call."""

    name: str
    entry: dict[str, Any]

    async def call_tool(self, name: str, arguments: dict[str, Any], **_: object) -> Any:
        return await self.in_session(lambda session: session.call_tool(name, arguments))

    async def in_session(self, work: Callable[["ClientSession"], Awaitable[T]]) -> T:
        deadline = asyncio.timeout(MCP_SECONDS)
        with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log:  # keeps stderr from cron's mail
            try:
                async with deadline, AsyncExitStack() as stack:
                    session = await self._connect(stack, log)
                    await session.initialize()
                    return await work(session)
            except Exception as error:  # each transport has errors of its own
                while isinstance(error, ExceptionGroup):
                    error = error.exceptions[0]
                log.seek(0)
                last_words = log.read().strip().splitlines()[-1:]
                cause = " ".join([str(error) or type(error).__name__, *last_words])
        if deadline.expired():
            cause = say("mcp-too-slow", seconds=MCP_SECONDS)
        raise ServerFailed(say("mcp-failed", server=repr(self.name), cause=changed(cause, self._without_secrets)))

    async def _connect(self, stack: AsyncExitStack, log: IO[str]) -> "ClientSession":
        from langchain_mcp_adapters.sessions import create_session
        from mcp import ClientSession, StdioServerParameters, stdio_client

        if "command" in self.entry:
            given = {name: self.entry[name] for name in ("command", "args", "cwd") if name in self.entry}
            command, errors = StdioServerParameters(**given, env=self._expanded("env")), log
            streams = await stack.enter_async_context(stdio_client(command, errors))  # type: ignore[arg-type]
            return await stack.enter_async_context(ClientSession(*streams))
        url, kind = os.path.expandvars(self.entry["url"]), self.entry.get("type") or self.entry.get("transport")
        is_sse = kind == "sse" or (not kind and url.partition("?")[0].endswith("/sse"))
        connection: Any = {"transport": "sse" if is_sse else "http", "url": url, "headers": self._expanded("headers")}
        return await stack.enter_async_context(create_session(connection))

    def _expanded(self, part: str) -> dict[str, str]:
        return {name: os.path.expandvars(str(value)) for name, value in self.entry.get(part, {}).items()}

    def _without_secrets(self, text: str) -> str:
        """A key may stand in the server's environment, headers, arguments or address."""
        values = [*self._expanded("env").values(), *self._expanded("headers").values(), *self.entry.get("args", [])]
        for word in re.findall(r"[^\s=]{8,}", " ".join(map(str, values))):
            text = text.replace(word, "***")
        return one_line(re.sub(r"(https?://)(?:[^/\s]*@)?([^/\s?]*)\S*", r"\1\2", text))[:300]
