import json
import re
from pathlib import Path

from editor_agent.storage.old_formats import read_article
from editor_agent.storage.output_folder import OutputFolder, text_hash

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md")]


def test_the_python_example_runs_and_its_tool_reaches_a_writer(sim, capsys):
    exec(re.search(r"(?s)```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text("utf-8"))[1], {})
    assert any("Lisbon has sunshine" in request.prompt for request in sim.requests("write"))
    assert len(OutputFolder(Path("output")).slugs()) == 3
    assert "False its source does not give 21,000" in capsys.readouterr().out
    assert Path("graph.png").read_bytes().startswith(b"\x89PNG")


def test_the_example_of_the_graph_on_its_own_runs(sim, capsys):
    exec(re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text("utf-8"))[1], {})
    printed = capsys.readouterr().out
    assert "[^1]: " in printed and "stage image" in printed


def test_links_between_pages_lead_somewhere():
    links = [
        (page, link)
        for page in PAGES
        for link in re.findall(r"\]\((?!https?:|#|quay.png|cover.png)([^)#]+)", page.read_text("utf-8"))
    ]
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


def test_every_setting_is_documented():
    names = re.findall(r'"(EDITOR_\w+)"', (ROOT / "editor_agent" / "settings.py").read_text("utf-8"))
    assert [name for name in names if name not in (ROOT / "docs" / "settings.md").read_text("utf-8")] == []


def test_the_stored_sample_of_format_1_opens_whole():
    stored = (ROOT / "tests" / "released" / "sample-format-1" / "article.json").read_text("utf-8")
    article = read_article(stored)
    assert article.text_hash == text_hash(
        (ROOT / "tests" / "released" / "sample-format-1" / "index.md").read_text("utf-8")
    )
    assert article.sources and is_within(json.loads(stored), json.loads(article.to_json()))


def is_within(old, new):
    """A later version may add fields."""
    if isinstance(old, dict):
        return all(is_within(value, new[name]) for name, value in old.items())
    if isinstance(old, list):
        return all(is_within(*pair) for pair in zip(old, new, strict=True))
    return old == new
