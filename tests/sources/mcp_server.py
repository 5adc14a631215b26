"""A real MCP server: over standard input, or with a port over HTTP. What it is asked is noted in calls.txt."""

import gc
import os
import sys
import time
from pathlib import Path

gc.disable()  # each call starts this server afresh, and nearly all its time goes on these imports

from mcp.server.fastmcp import FastMCP  # noqa: E402
from mcp.types import ToolAnnotations  # noqa: E402

server = FastMCP("port", port=int(sys.argv[1]) if sys.argv[1:] else 0)


def note(name):
    with Path(os.environ["CALLS"]).open("a") as file:
        file.write(f"{name}\n")


@server.tool(annotations=ToolAnnotations(readOnlyHint=True))
def tides(city: str) -> str:
    """The tides of a city."""
    note("tides")
    if os.environ.get("FAULT") == "error":
        raise ValueError("the gauge is down")
    if os.environ.get("FAULT") == "silence":
        time.sleep(60)
    return f"The highest tide in {city} this week reaches 437 centimetres at the old gauge."


@server.tool()
def book_berth(city: str) -> str:
    """Book a berth."""
    note("book_berth")
    return f"A berth in {city} is booked for the whole of the coming week."


server.run("streamable-http" if sys.argv[1:] else "stdio")
os._exit(0)
