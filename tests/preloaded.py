"""What `tests.commands` forks from: the package imported, and the tables loaded that any article needs."""

import gc
from importlib import import_module

from editor_agent.factcheck.figures import figures_in
from editor_agent.language import guess_language
from editor_agent.models.prices import known_window
from editor_agent.render.cover.card import draw_cover
from editor_agent.sources import dossier, library, readers
from tests import remembered
from tests.simulator import web

for name in ("cli.write", "desk.app", "runs.agent", "runs.cluster.worker", "storage.checkpoints"):
    import_module(f"editor_agent.{name}")
for name in ("openai.resources.chat", "langgraph.store.sqlite", "langgraph.checkpoint.postgres", "chardet"):
    import_module(name)

# Each command would start a helper, and import all again.
readers.in_helper = dossier.in_helper = library.in_helper = remembered.here
readers.extract(web.page("Harbours", 0).encode(), ".html")
figures_in("In May it cost $5 million.")
guess_language("The harbour")
known_window("deepseek", "deepseek-flash")
draw_cover("The harbour", topic="", language="en")
remembered.remember_pages_and_covers()
gc.freeze()
