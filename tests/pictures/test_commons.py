"""Pictures from Wikimedia Commons: only free ones, of the very subject, with their credit."""

import json
import re
from pathlib import Path

import pytest
from PIL import Image

from editor_agent import write_article
from editor_agent.article import Article, Section, Sentence
from editor_agent.assignment import assign
from editor_agent.editing.article_save import approve
from editor_agent.errors import UsageError
from editor_agent.pictures.commons import commons_pictures
from editor_agent.pictures.illustration import illustrate
from editor_agent.pictures.licences import as_seen, credit
from editor_agent.render.cover.recognition import is_drawn_cover
from editor_agent.render.markdown import without_captions
from editor_agent.runs.workspace import Workspace
from editor_agent.settings import Settings
from editor_agent.sources.wikipedia import Wikipedia
from editor_agent.storage.output_folder import OutputFolder
from tests.simulator import Reply
from tests.simulator.wikimedia import File, Page, Wikimedia

TERMS = "https://creativecommons.org/licenses/by-sa/4.0"
FREE = {"License": "cc-by-sa-4.0", "LicenseShortName": "CC BY-SA 4.0", "LicenseUrl": TERMS, "Artist": "Harbourlight"}
RECORD = FREE | {"DateTimeOriginal": "2017-05-02", "ImageDescription": "<p>Eastmere harbour at low tide</p>"}
FILES = [
    File("Quay.jpg", extmetadata=RECORD),
    File("Old quay.jpg", extmetadata=FREE),
    File("Map.svg", extmetadata=FREE),
    File("Poster.jpg", extmetadata=FREE, local=True),
]
HARBOUR = Page("Eastmere harbour", "Eastmere harbour is a port on the river Lode.", image="Quay.jpg")
TAKEN = {"picture": 1, "section": 1, "article_says": "on the Lode", "page_says": "river Lode", "record_says": "Quay"}


@pytest.fixture
def serve(sim, monkeypatch):
    def start(*pages, **answers):
        wikimedia = Wikimedia(pages, FILES)
        sim.script = lambda request: answers.get(request.step.replace("-", "_")) or wikimedia.answer(request, sim.url)

    monkeypatch.setenv("WIKIPEDIA_BASE_URL", sim.url)
    return start


def job_for(topic="Eastmere harbour", **options):
    return Workspace(Settings.load(), OutputFolder(Path("output"))).job(assign(topic, pictures="commons", **options))


def illustrated(serve, **reply):
    serve(HARBOUR, picture_names="Eastmere harbour", pictures=json.dumps({"take": [TAKEN | reply]}))
    job = job_for()
    section = Section(Sentence("", "heading"), [Sentence("Eastmere harbour, on the Lode, flooded on Monday.")], [])
    return illustrate(job, Article(job.assignment, Sentence("A flood"), [], [], [section], "2027-01-05", ""))[0]


def test_the_subject_s_picture_is_the_cover_with_its_author_licence_and_link(serve, sim):
    serve(HARBOUR)
    article = write_article("Eastmere harbour", pictures="commons", words=300)
    folder = Path("output", article.slug)
    caption = f"Harbourlight, [CC BY-SA 4.0]({TERMS}), [Wikimedia Commons]({sim.url}/wiki/File:Quay.jpg)*\n"
    assert f"](cover.png)\n*File picture: Eastmere harbour at low tide. {caption}" in (folder / "index.md").read_text()
    assert (article.status, Image.open(folder / "cover.png").size) == ("ready", (1200, 800))


def test_the_picture_never_goes_out_without_its_credit(serve):
    serve(HARBOUR)
    slug, outputs = write_article("Eastmere harbour", pictures="commons", words=300).slug, OutputFolder(Path("output"))
    folder, text = outputs.path / slug, outputs.text(slug)
    (folder / "index.md").write_text(without_captions(text))
    with pytest.raises(UsageError, match="only with its credit"):
        approve(outputs, slug)
    (folder / "index.md").write_text(re.sub(r"!\[.*\n.*\n", "", text))
    assert is_drawn_cover(folder / "cover.png", approve(outputs, slug))


def test_a_template_with_no_place_for_the_cover_gets_a_drawn_one(serve, monkeypatch):
    serve(HARBOUR)
    Path("own").mkdir()
    Path("own/article.md.j2").write_text("{{ front_matter }}\n\n{{ sections | join('\n\n') }}")
    monkeypatch.setenv("EDITOR_PROMPTS", "own")
    article = write_article("Eastmere harbour", pictures="commons", words=200)
    assert is_drawn_cover(Path("output", article.slug, "cover.png"), article)


@pytest.mark.parametrize(
    ("page", "files"),
    [
        (Page("Lode", "A port.", image="Quay.jpg"), ["File:Quay.jpg"]),
        (Page("Port Lode", "A port.", image="Quay.jpg", redirects=["Lode"]), ["File:Quay.jpg"]),
        (Page("Ports", "Ports.", image="Quay.jpg", redirects=["Lode#North"]), []),
        (Page("Lode", "Lode may mean:", image="Quay.jpg", disambiguation=True), []),
        (Page("Lode", "A port.", image="Poster.jpg"), []),
        (Page("Lode", "A port.", qid="Q1", claims=[("Quay.jpg", "deprecated"), ("", "normal")]), []),
        (
            Page(
                "Lode", "A.", image="Map.svg", qid="Q1", claims=[("Old quay.jpg", "normal"), ("Quay.jpg", "preferred")]
            ),
            ["File:Map.svg", "File:Quay.jpg"],
        ),
    ],
)
def test_only_what_a_page_of_that_very_name_gives_is_offered(serve, page, files):
    serve(page)
    job = job_for()
    assert [
        each.file for each in commons_pictures(Wikipedia(job.settings, "en", job.ledger), {"lode": "Lode"})
    ] == files


@pytest.mark.parametrize(
    "change",
    [
        {"License": ""},
        {"License": "gfdl"},
        {"License": "cc-by-nc-4.0"},
        {"License": "cc-by-nd-4.0"},
        {"NonFree": "true"},
        {"Restrictions": "personality"},
        {"DeletionReason": "It is a copy"},
        {"Artist": ""},
        {"Artist": "Many " * 100},
        {"LicenseUrl": "javascript:alert(1)"},
    ],
)
def test_a_file_that_is_not_free_or_cannot_be_credited_is_not_used(change):
    assert credit(FREE, "https://commons.example/a") and not credit(FREE | change, "https://commons.example/a")


def test_a_credit_has_what_its_licence_asks_for_and_stays_text():
    author = as_seen('<a href="//x">*Lode* [1]</a><span style="display: none">Unknown</span><br>&lt;b&gt;')
    older = FREE | {"License": "cc-by-2.0", "LicenseShortName": "CC BY 2.0", "ObjectName": "Dusk", "Artist": author}
    commons = "[Wikimedia Commons](https://commons.example/a_%281%29)"
    page = "https://commons.example/a_(1)"
    assert credit(older, page) == rf"“Dusk”, \*Lode\* \[1\] \<b>, [CC BY 2.0]({TERMS}), {commons}"
    assert credit({"License": "pd", "LicenseShortName": "Public domain"}, page) == f"Public domain, {commons}"


@pytest.mark.parametrize(
    "reply",
    [
        {"page_says": "a port in Kent"},
        {"page_says": None},
        {"page_says": "Eastmere harbour"},
        {"article_says": "Eastmere harbour"},
        {"article_says": "on the Tyne"},
        {"record_says": "the flood"},
        {"picture": 2},
    ],
)
def test_a_picture_is_not_taken_on_the_name_alone_or_on_words_that_are_not_there(serve, reply):
    assert illustrated(serve, **reply) == []


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        ({"caption": "Eastmere harbour at low tide", "year": 2017}, "Eastmere harbour at low tide, 2017"),
        ({"caption": "Eastmere harbour, flooded on Monday", "year": 2027}, "Eastmere harbour"),
    ],
)
def test_a_caption_says_only_what_the_record_says(serve, reply, words):
    [cover] = illustrated(serve, **reply)
    assert cover.markdown.startswith(f"![{words}](cover.png)\n*File picture: {words}. Harbourlight, ")


@pytest.mark.parametrize(
    ("path", "reply"),
    [
        ("/w/api.php", Reply({}, 500)),
        ("/w/api.php", Reply("No", 403)),
        ("/w/api.php", Reply({"query": []})),
        ("/wikipedia/commons", Reply("Gone", 404)),
        ("/wikipedia/commons", Reply("<html>No picture</html>")),
    ],
)
def test_a_failure_costs_the_picture_and_not_the_article(serve, sim, path, reply):
    serve(HARBOUR)
    working = sim.script
    sim.script = lambda request: reply if request.path.startswith(path) else working(request)
    article = write_article("Eastmere harbour", pictures="commons", words=200)
    assert article.status == "ready" and any("picture" in notice for notice in article.notices)
    assert Image.open(Path("output", article.slug, "cover.png")).size == (1200, 630)


def test_with_documents_it_needs_the_web_and_asks_only_for_names_in_the_topic(serve, sim):
    Path("notes.md").write_text("Project Kestrel will close the harbour in 2028. It saves 40 posts at Lode Bank.")
    with pytest.raises(UsageError, match="add --web"):
        write_article("Eastmere harbour", pictures="commons", sources="notes.md")
    serve(HARBOUR, picture_names="Kestrel\nEastmere harbour | Lode Bank")
    write_article("Eastmere harbour", pictures="commons", sources="notes.md", web=True, words=200, brief="Kestrel")
    assert "Kestrel" not in sim.requests("picture-names")[0].prompt
    assert [each.body["titles"] for each in sim.log if "titles" in each.body] == ["Eastmere harbour", "File:Quay.jpg"]
