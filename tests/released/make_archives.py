"""How the archives beside this file are made: in a checkout of the released commit, with the servers of `.ci/run` up,
and WORDPRESS_URL, WORDPRESS_USER, WORDPRESS_PASSWORD and EMPTY_DATABASE_URL set.

    PYTHONPATH=. python make_archives.py DESTINATION
"""

import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import editor_agent
from editor_agent.editing import house_style
from editor_agent.runs.workspace import Workspace
from editor_agent.settings import Settings
from editor_agent.storage.output_folder import OutputFolder
from tests.simulator import Reply, Simulator

TOPICS = """topic,words,brief,tags
Lisbon harbour cranes,300,,ports
Lisbon tram depot,300,,
里斯本港口改造,500,,
Lisbon river bridge,400,Stress who pays.,bridges
"""


def run(*arguments, status=0):
    done = subprocess.run([sys.executable, "-m", "editor_agent", *arguments], capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done.stdout


def use_as_an_editor_would(sim):
    Path("topics.csv").write_text(TOPICS, "utf-8")
    run("batch", "topics.csv", "--limit", "3")
    settings = Settings.load()
    workspace = Workspace(settings, OutputFolder(Path("output"), settings.database_url))
    house_style.keep(workspace, "Write per cent in words.")

    run("revise", "lisbon-harbour", "Add what the cranes cost")
    run("revise", "lisbon-harbour", "Shorten the second section")
    [page] = Path("output").glob("lisbon-tram*/index.md")
    page.write_text(page.read_text("utf-8").replace("\n## ", "\nI rode these as a child.\n\n## ", 1), "utf-8")
    run("approve", "lisbon-tram")

    for kind in ("html", "hugo", "wechat"):
        run("export", kind, kind)
    run("publish")
    [page] = Path("output").glob("里斯本*/index.md")
    page.write_text(page.read_text("utf-8").replace("\n## ", "\n这一句是编辑加的。\n\n## ", 1), "utf-8")

    broke = Reply({"error": {"message": "Insufficient Balance"}}, 402)
    sim.script = lambda request: broke if request.step == "judge" else None
    run("batch", "topics.csv", status=1)
    sim.script = lambda request: None
    Path("outline.md").write_text(run("plan", "Lisbon ferries", "--words", "300", "--output", "planned"), "utf-8")
    Path("status.json").write_text(run("status", "--json"), "utf-8")
    Path("wordpress-url.txt").write_text(os.environ["WORDPRESS_URL"])


def archive(target, database_url=""):
    with Simulator(speed=200) as sim, tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        sim.sites = [f"http://{name}.example" for name in ("one", "two", "three", "four")]
        os.environ.update(sim.env(), HTTP_PROXY=sim.url, NO_PROXY="127.0.0.1", EDITOR_DATABASE_URL=database_url)
        os.environ["EDITOR_MODEL_PRICE"] = "0.30/1.20"
        use_as_an_editor_would(sim)
        if database_url:
            subprocess.run(["pg_dump", "--inserts", "--no-owner", "--file=postgres.sql", database_url], check=True)
        with tarfile.open(target, "w:xz") as packed:
            for path in sorted(Path().iterdir()):
                packed.add(path)


if __name__ == "__main__":
    checkout = Path(editor_agent.__file__).parent
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=checkout, text=True)[:7]
    destination = Path(sys.argv[1]).resolve()
    os.environ["PYTHONPATH"] = str(checkout.parent)
    archive(destination / f"{commit}-sqlite.tar.xz")
    archive(destination / f"{commit}-postgres.tar.xz", os.environ["EMPTY_DATABASE_URL"])
