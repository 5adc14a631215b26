"""`check FILE`."""

import json
from pathlib import Path

import docx
import pytest
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from editor_agent.cli import run
from tests.simulator import Reply
from tests.sources.specimens import ENGLISH, html, markdown, saved, word

DRAFT = ["The harbour of Eastmere handled 12,000 ships in 2025.", "Its new crane lifts 95 tonnes.", "So it goes."]


@pytest.fixture
def notes():
    Path("notes").mkdir()
    Path("notes/port.md").write_bytes(markdown("Port", ENGLISH))


def verdicts(capsys):
    return [sentence["verdict"] for sentence in json.loads(capsys.readouterr().out)["sentences"]]


@pytest.mark.parametrize(("name", "make"), [("a.md", markdown), ("a.txt", markdown), ("notes/a.docx", word)])
def test_a_doubtful_sentence_is_shown_beside_its_source_s_words_and_nothing_changes(sim, notes, capsys, name, make):
    Path(name).write_bytes(make("Harbour", DRAFT[:2]))
    before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    assert run(["check", name, "--sources", "notes"]) == 1
    said = capsys.readouterr().out
    assert f"{DRAFT[1]}\n    NOT SUPPORTED: its source does not give 95\n" in said
    assert "lifts 80 tonnes at a time.” (Port)" in said and DRAFT[0] not in said
    assert {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()} == before
    assert not Path("output").exists() and not sim.requests("search")


def test_a_sound_draft_passes_on_its_own_links(sim, capsys):
    sim.script = lambda request: Reply(html("Port", ENGLISH)) if request.path == "/port" else None
    Path("a.md").write_text(f"The harbour of [Eastmere]({sim.url}/port) handled 12,000 ships.[^1]\n\n[^1]: Port, 1999")
    assert (run(["check", "a.md", "--json"]), verdicts(capsys)) == (0, ["supported"])


def test_web_searches_with_the_draft_s_words(sim, capsys):
    hits = {"organic": [{"title": "Port", "link": f"{sim.url}/port", "snippet": ENGLISH[0]}]}
    sim.script = lambda r: (
        Reply(hits) if r.kind == "search" else Reply(html("Port", ENGLISH)) if r.kind == "page" else None
    )
    Path("a.txt").write_text(" ".join(DRAFT[:2]))
    assert (run(["check", "a.txt", "--web", "--json"]), verdicts(capsys)) == (1, ["supported", "unsupported"])
    assert "Eastmere" in sim.requests("search")[0].body["q"]


def test_with_no_key_figures_are_still_checked(notes, capsys):
    Path("a.md").write_text(" ".join(DRAFT[:2]))
    assert (run(["check", "a.md", "--sources=notes", "--json"]), verdicts(capsys)) == (1, ["supported", "unsupported"])


@pytest.mark.parametrize(
    ("name", "cause"),
    [("a.md", "give --sources"), ("b.md", "No such file"), ("a.pdf", ".docx"), ("slug", "no article")],
)
def test_what_cannot_be_checked_is_named(capsys, name, cause):
    Path("a.md").write_text(DRAFT[0])
    assert run(["check", name]) == 2
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", f"\t{DRAFT[0]}\n\t{DRAFT[1]}"),
        ("a.md", f"- {DRAFT[0]}\n    - {DRAFT[1]}"),
        ("a.md", f"---\ntitle: {DRAFT[1]}\n---\n{DRAFT[0]}"),
        ("a.md", f"---\ndescription: {DRAFT[1]}\n---\n{DRAFT[0]}"),
        ("a.md", f"{DRAFT[0]}\n[Update]: {DRAFT[1]}"),
    ],
)
def test_no_sentence_escapes_by_where_it_stands(sim, notes, capsys, name, text):
    Path(name).write_text(text)
    assert run(["check", name, "--sources=notes", "--json"]) == 1
    assert sorted(verdicts(capsys)) == ["supported", "unsupported"]


def test_what_is_skipped_is_counted_and_checking_nothing_is_an_error(sim, notes, capsys):
    rest = "\n\n```\nls\n```\n\n[^1]: Port, 1999\n[port]: https://port.example/a"
    Path("a.md").write_text(DRAFT[0] + rest)
    assert run(["check", "a.md", "--sources=notes"]) == 0
    assert "references were not checked: 2\nblocks of code were not checked: 1" in capsys.readouterr().err
    Path("a.md").write_text(rest)
    assert run(["check", "a.md", "--sources=notes"]) == 2 and "no sentence to check" in capsys.readouterr().err


def test_with_sources_none_of_the_draft_s_links_is_fetched(sim, notes):
    Path("a.md").write_text(f"The harbour of [Eastmere]({sim.url}/port) handled 12,000 ships.")
    assert run(["check", "a.md", "--sources=notes"]) == 0 and not sim.requests("page") + sim.requests("robots")


def with_a_note(kind, inside):
    document, names = docx.Document(), nsdecls("w")
    mark = f'<w:r {names}><w:{kind}Reference w:id="2"/></w:r>'
    document.add_paragraph(DRAFT[0])._p.append(parse_xml(mark))
    notes = f'<w:{kind}s {names}><w:{kind} w:id="2"><w:p>{inside}</w:p></w:{kind}></w:{kind}s>'
    media_type = f"application/vnd.openxmlformats-officedocument.wordprocessingml.{kind}s+xml"
    part = Part(PackURI(f"/word/{kind}s.xml"), media_type, notes.encode(), document.part.package)
    document.part.relate_to(part, f"http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}s")
    return saved(document)


@pytest.mark.parametrize("kind", ["footnote", "endnote"])
@pytest.mark.parametrize(
    "inside",
    [
        "<w:r><w:t>Port Authority, Report 1999, p. 77 ({}).</w:t></w:r>",
        "<w:fldSimple w:instr='HYPERLINK \"{}\"'><w:r><w:t>Report 1999, p. 77</w:t></w:r></w:fldSimple>",
    ],
)
def test_a_word_file_s_notes_name_its_sources_and_claim_nothing(sim, capsys, kind, inside):
    sim.script = lambda request: Reply(html("Port", ENGLISH)) if request.path == "/port" else None
    Path("a.docx").write_bytes(with_a_note(kind, inside.format(f"{sim.url}/port")))
    assert (run(["check", "a.docx", "--json"]), verdicts(capsys)) == (0, ["supported"])
