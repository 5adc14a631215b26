"""How `23f6c22-files.tar.xz` is made: an article from a file of the user's, with a chart, that has gone out by every
route. Run it as `make_archives.py` is run.
"""

import json
import re
import sys
import tarfile
import tempfile
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

import responses

from editor_agent.article import Passage, Section, Sentence, Source
from editor_agent.assignment import assign
from editor_agent.cli import run
from editor_agent.draft import parse_draft
from editor_agent.publish import wechat_drafts
from editor_agent.publish.wordpress_api import Api
from editor_agent.settings import Settings
from editor_agent.storage.output_folder import OutputFolder
from tests.publish.test_wechat_drafts import SETTINGS, Account
from tests.samples import make_article, shelve

TITLE = "Pricing (internal) for the board, not to be passed on to anyone outside the company"
TABLE = "| Quay | Ships |\n| --- | --- |\n| North | 822 [1] |\n| South | 410 [1] |\n| East | 95 [1] |"
TABLE += "\n| West | 61 [1] |"


def send_everywhere():
    Path("pricing.md").write_text(f"# {TITLE}\n\n{TABLE}")
    passage = Passage.of(Source(TITLE, date="2026-05-28"), TABLE)
    units = parse_draft(f"The north quay is the busiest.[1]\n\n{TABLE}", {"1": [passage.id]})
    units = [replace(unit, verdict="supported") for unit in units]
    article = make_article(
        assignment=assign("Four quays", sources=["pricing.md"]),
        sections=[Section(Sentence("Traffic", "heading"), units, [passage])],
    )
    outputs = OutputFolder(Path("output"))
    slug = shelve(outputs, article)
    page = Path("output", slug, "index.md")
    page.write_text(page.read_text().replace("\n\n[^1]:", "\n\n![Chart: Ships](table-chart-1.png)\n\n[^1]:"))
    for command in (["approve", slug], ["export", "html", "html"], ["export", "hugo", "hugo"], ["publish", "--live"]):
        assert run(command) == 0
    account = Account()
    with responses.RequestsMock() as mock:
        mock.add_callback("POST", re.compile(r"https://api\.weixin\.qq\.com/.*"), account.answer)
        list(wechat_drafts.publish(SETTINGS, outputs))
    [record] = Path("output/.state/wordpress").glob("*/*.json")
    api = Api(Settings.load())
    post = api.one("GET", f"posts/{json.loads(record.read_text())['id']}", params={"context": "edit"})
    Path("copies.json").write_text(json.dumps({"url": api.url, "post": post, "drafts": account.drafts}))


if __name__ == "__main__":
    target = Path(sys.argv[1]).resolve() / "23f6c22-files.tar.xz"
    with tempfile.TemporaryDirectory() as folder, chdir(folder), tarfile.open(target, "w:xz") as packed:
        send_everywhere()
        for path in sorted(Path().iterdir()):
            packed.add(path)
