"""What `tests.commands` forks from: a process that has written one article, and so has loaded all that any needs."""

import gc
import tempfile
from importlib import import_module

from editor_agent import Settings, build_agent, write_article
from editor_agent.desk import pages
from editor_agent.sources import readers
from tests import remembered
from tests.simulator import Simulator, web

gc.disable()
for name in ("cli.write", "cli.desk", "cli.reports", "desk.app", "publish.takedown", "runs.cluster.worker"):
    import_module(f"editor_agent.{name}")
for name in ("langgraph.checkpoint.postgres", "uvicorn.protocols.http.auto", "anyio._backends._asyncio"):
    import_module(name)

readers.in_helper = remembered.here  # each command would start a helper, and import all again
readers.extract(web.page("Harbours", 0).encode(), ".html")
remembered.remember()
with Simulator(speed=1000) as simulator, tempfile.TemporaryDirectory() as output:
    settings = Settings.load(simulator.env() | {"EDITOR_SEARCH_RPS": "1000"})
    write_article("Harbour cranes", words=300, agent=build_agent(settings=settings), output=output)
for name in pages._TEMPLATES.list_templates():
    pages._TEMPLATES.get_template(name)
gc.enable()
gc.freeze()
