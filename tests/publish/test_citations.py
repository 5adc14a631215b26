"""What readers are told of an article's sources."""

from dataclasses import replace

import docx
import pytest

from editor_agent.article import Passage, Section, Sentence, Source
from editor_agent.assignment import assign
from editor_agent.draft import parse_draft
from editor_agent.editing.article_save import approve
from editor_agent.language import profile
from editor_agent.publish.citations import for_readers
from tests.publish.articles import edit, files_in, read_page, run_export
from tests.samples import PASSAGE, make_article, shelve

TITLE = "0-figures_final_v2"
TABLE = "| Quay | Ships |\n| --- | --- |\n| North | 822[^1] |\n| South | 410[^1] |"
NOTES = "\n\n[^1]: [Harbour \\[report\\]](https://a.example/r), a.example, 2026-05-28\n[^2]: Our count, 2026-05, p. 7"


def add_from_a_file(outputs, topic="The harbour", lang="en"):
    (outputs.path.parent / f"{TITLE}.md").write_text("822 ships came.")
    passage = Passage.of(Source(TITLE, date="2026-05-28", file="1"), "822 ships came.")
    units = parse_draft("822 ships came.[1] The crane is new.[2]", {"1": [passage.id], "2": [PASSAGE.id]})
    section = Section(Sentence("Traffic", "heading"), units, [passage, PASSAGE])
    assignment = replace(assign(topic, lang=lang), sources=[str(outputs.path.parent / f"{TITLE}.md")])
    return shelve(outputs, make_article(topic, assignment=assignment, sections=[section]))


@pytest.mark.parametrize("kind", ["html", "hugo", "wechat"])
@pytest.mark.parametrize(
    ("lang", "words"), [("en", "Unpublished document, 28 May 2026"), ("zh", "未公开文件, 2026年5月28日")]
)
def test_a_file_s_title_is_kept_from_readers(kind, lang, words, outputs, site):
    slug = add_from_a_file(outputs, lang=lang)
    assert run_export(kind, outputs, site)[slug].unnamed == [TITLE]
    [page] = (site / slug).glob("index.*")
    assert words in page.read_text() and "Harbour report" in page.read_text()
    assert not [name for name, data in files_in(site).items() if b"final" in data]


def test_word_keeps_the_file_s_title(outputs, site):
    slug = add_from_a_file(outputs)
    run_export("docx", outputs, site)
    assert TITLE in "".join(each.text for each in docx.Document(site / slug / f"{slug}.docx").paragraphs)


def test_the_user_is_told_once_and_the_name_that_they_give_serves_every_article(outputs, site, cli):
    first, second = add_from_a_file(outputs), add_from_a_file(outputs, "Cranes")
    assert not cli("export", "hugo", site, "--quiet").stderr
    assert cli("export", "hugo", site).stderr.count(f"“{TITLE}”") == 1
    assert TITLE not in cli("export", "hugo", site).stderr
    edit(outputs, first, TITLE, "The port's own figures", approve=False)
    approve(outputs, first)
    assert [outcome.result for outcome in run_export("hugo", outputs, site).values()] == ["updated", "updated"]
    assert all("The port's own figures, 28 May" in (site / slug / "index.md").read_text() for slug in (first, second))


@pytest.mark.parametrize(
    ("lang", "day", "month"), [("en", "28 May 2026", "May 2026"), ("de", "28. Mai 2026", "Mai 2026")]
)
def test_dates_are_written_as_the_language_writes_them(lang, day, month):
    text = for_readers(
        f"On 2026-05-28, 2026-05-28{NOTES}\n[^3]: [A, 2026-05-28](b)\n[^4]: C, 2026-13-45", profile(lang)
    )
    assert f"a.example, {day}\n[^2]: Our count, {month}, p. 7\n[^3]: [A, 2026-05-28](b)\n[^4]: C, 2026-13-45" in text
    assert text.startswith("On 2026-05-28, 2026-05-28")


@pytest.mark.parametrize("ending", [", 2026-05-29", ", pp. 2-3", ".", "，第 2 页", " (revised)", "; see the annex"])
def test_a_footnote_that_still_begins_with_the_title_names_no_file(ending, outputs, site):
    slug, _ = add_from_a_file(outputs), add_from_a_file(outputs, "Cranes")
    edit(outputs, slug, f"{TITLE}, 2026-05-28", TITLE.replace("_", "\\_") + ending, approve=False)
    approve(outputs, slug)
    run_export("hugo", outputs, site)
    assert not [name for name, data in files_in(site).items() if b"final" in data]


def test_a_name_is_remembered_without_its_date_until_the_title_is_put_back(outputs, site):
    slug, other = add_from_a_file(outputs), add_from_a_file(outputs, "Cranes")
    steps = [
        (f"{TITLE}, 2026-05-28", "Board paper, May 2026", "Board paper"),
        ("Board paper", TITLE, "Unpublished document"),
    ]
    for old, new, shown in steps:
        edit(outputs, slug, old, new, approve=False)
        approve(outputs, slug)
        run_export("hugo", outputs, site)
        assert f"[^1]: {shown}, 28 May 2026\n" in (site / other / "index.md").read_text()


def test_a_table_with_one_source_has_one_source_line():
    text = for_readers(TABLE + NOTES, profile("en"))
    assert "| North | 822 |\n| South | 410 |\n\nSource: Harbour \\[report\\][^1]\n" in text


def test_a_table_with_several_sources_has_a_column_for_them(outputs, site):
    slug = shelve(outputs, make_article())
    edit(outputs, slug, "\n\n[^1]:", f"\n\n{TABLE}\n| East | 95[^2] |\n| All | 1,327 |\n\n[^2]: Our count\n[^1]:")
    run_export("html", outputs, site)
    rows = [[cell.text_content() for cell in row] for row in read_page(site / slug / "index.html").iter("tr")]
    assert rows[0] == ["Quay", "Ships", "Source"]
    assert rows[2:] == [["South", "410", "[1]"], ["East", "95", "[2]"], ["All", "1,327", ""]]


def test_a_table_in_code_stays_as_it_is():
    text = f"```\n{TABLE}\n\n[^1]: A, 2026-05-28\n```"
    assert for_readers(text, profile("en")) == text
