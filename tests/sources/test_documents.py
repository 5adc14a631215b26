import json
from pathlib import Path
from textwrap import wrap

import pytest

from editor_agent import write_article
from editor_agent.article import Source
from editor_agent.cli import run
from editor_agent.errors import UsageError
from editor_agent.sources.documents import Documents
from editor_agent.sources.readers import extract
from tests.simulator import web
from tests.sources.specimens import CHINESE, ENGLISH, html, markdown, pdf, printed, word

KINDS = {".md": markdown, ".TXT": markdown, ".html": html, ".pdf": pdf, ".docx": word}


def shelve(files):
    for name, data in files.items():
        Path("notes", name).parent.mkdir(parents=True, exist_ok=True)
        Path("notes", name).write_bytes(data)


def index():
    notes = Path("notes").resolve()
    return Documents([str(notes)], notes / "output")


@pytest.mark.parametrize("suffix", KINDS)
@pytest.mark.parametrize(("title", "text", "query"), [("Port", ENGLISH, "cranes"), ("东湖港", CHINESE, "起重機")])
def test_each_kind_of_document_is_found_by_its_words(suffix, title, text, query):
    shelve({f"report{suffix}": KINDS[suffix](title, text)})
    [passage] = index().find(query)
    assert passage.source == Source(title, page="1" if suffix == ".pdf" else "")
    assert all(paragraph in passage.text for paragraph in text)


def test_an_article_is_written_from_every_kind_and_cites_no_path(sim, tmp_path):
    subjects = ["origins history", "funding costs", "operations management", "harbour history", "harbour funding"]
    titles = [f"On {subject}" for subject in subjects]
    shelve(
        {
            f"a{s}": make(t, wrap(next(web.paragraphs(t, 0)), 100))
            for (s, make), t in zip(KINDS.items(), titles, strict=True)
        }
    )
    article = write_article("The harbour", sources="notes", words=400)
    assert {source.title for source in article.sources} == set(titles)
    assert str(tmp_path) not in Path("output", article.slug, "index.md").read_text("utf-8")
    assert not sim.requests("search")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_notes_saved_on_windows_read_the_same(encoding):
    plain = markdown("东湖港", CHINESE)
    assert extract(plain.decode().replace("\n", "\r\n").encode(encoding), ".md") == extract(plain, ".md")


@pytest.mark.parametrize(
    "front",
    [
        "---\ntitle: 'Port: a report'\ndate: 2026-05-28\n---\n",
        "--- \ntitle: 'Port: a report' \ndate: 2026-05-28 \n--- \n",
        '---\n# for the blog\ntitle: "Port: a report"\ndate: 2026-05-28T09:00:00+08:00\ntags:\n- a\n---\n',
        '+++\ntitle = "Port: a report"\ndate = 2026-05-28\n+++\n',
    ],
)
def test_front_matter_gives_title_and_date_and_is_not_text(front):
    page = extract((front + ENGLISH[0]).encode(), ".md")
    assert (page.title, page.date, page.text.strip()) == ("Port: a report", "2026-05-28", ENGLISH[0])


def test_wrapped_lines_are_joined_and_code_is_left_alone():
    code = "```\nships = count[1](harbour)  # a line that is long enough to look wrapped\nprint(ships)\n```"
    text = extract(f"{ENGLISH[0][:57]}\n{ENGLISH[0][58:]}\n\n{code}".encode(), ".md").text
    assert text.split() == f"{ENGLISH[0][:57]} {ENGLISH[0][58:]} {code}".split()
    assert text.count("\n") == 5 and code in text


def test_a_title_that_is_a_path_gives_way_to_the_file_name():
    shelve({"report.pdf": pdf(r"C:\Users\ann\report.doc", ENGLISH)})
    assert index().opening()[0].source.title == "report.pdf"


def test_hidden_files_lock_files_and_the_output_folder_are_skipped():
    names = ["deep/kept.md", ".hidden.md", ".git/a.md", "~$open.md", "output/old/index.md"]
    shelve({name: markdown(name, ENGLISH) for name in names})
    assert [passage.source.title for passage in index().opening()] == ["deep/kept.md"]


def test_a_damaged_or_empty_file_is_named_and_costs_only_itself():
    shelve({"good.md": markdown("Port", ENGLISH), "bad.docx": b"PK", "cut.pdf": b"%PDF-1.4", "empty.txt": b""})
    assert index().find("crane")
    assert sorted(notice.split()[0] for notice in index().left_out) == ["bad.docx", "cut.pdf", "empty.txt"]


def test_every_document_that_is_left_out_is_named_in_the_record_and_once_when_quiet(sim, capsys):
    good = markdown("Harbour", web.paragraphs("The harbour", 0))
    shelve({"good.md": good, "old.doc": b"x", "photo.png": b"x", "scan.pdf": printed([None])})
    Path("topics.txt").write_text("The harbour\nThe harbour's history\n")
    run(["batch", "topics.txt", "--sources", "notes", "--words", "300", "--quiet"])
    said = "".join(capsys.readouterr())
    records = [json.loads(file.read_text("utf-8")) for file in Path("output").glob("*/article.json")]
    assert len(records) == 2
    for name in ("old.doc", "photo.png", "scan.pdf"):
        assert said.count(name) == 1
        assert all(f"{name} was left out" in str(record) for record in records)


def test_a_footnote_names_the_page_of_a_pdf(sim):
    texts = [wrap(text, 100) for text in web.paragraphs("The harbour", 0)][:4]
    shelve({"report.pdf": printed([[(20, 770 - 14 * i, line) for i, line in enumerate(text)] for text in texts])})
    article = write_article("The harbour", sources="notes", words=300)
    text = Path("output", article.slug, "index.md").read_text("utf-8")
    assert "report.pdf" in text and ", p. 2" in text and "private name" not in text


def test_a_folder_with_nothing_to_read_names_the_kinds():
    shelve({"old.doc": b"x"})
    with pytest.raises(UsageError, match=r"no document to read.*\.docx"):
        index()


def test_changed_and_deleted_files_leave_the_index():
    shelve({"a.md": markdown("A", ENGLISH[:1]), "b.md": markdown("B", ENGLISH[1:2])})
    assert len(index().find("crane")) == 2
    Path("notes/b.md").unlink()
    shelve({"a.md": markdown("A", ENGLISH[2:])})
    assert not index().find("crane") and index().find("oyster")


@pytest.mark.parametrize("query", ["gpt-4o", 'odd "quote', "NOT AND OR", "*", ""])
def test_no_query_is_taken_for_the_index_s_own_syntax(query):
    shelve({"a.md": markdown("A", ENGLISH)})
    assert index().find(query) == []
