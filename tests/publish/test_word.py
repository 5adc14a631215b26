import docx
import pytest

from tests.publish.articles import AWKWARD, add, edit, run_export

BODY = "A **busy** year.[1]\n\n1. One\n2. Two\n   - Under\n\n"
BODY += "| Port | Ships |\n| --- | --- |\n| Leith | 12[1] |\n\n```\nx < 2\n```"


def test_the_document_has_headings_lists_tables_pictures_and_sources(outputs, site):
    slug = add(outputs, AWKWARD, BODY)
    edit(outputs, slug, "A **busy**", "[Mine](https://mine.example/) **busy**")
    assert run_export("docx", outputs, site)[slug].result == "created"
    document = docx.Document(site / slug / f"{slug}.docx")
    styled = {paragraph.text.strip(): paragraph.style.name for paragraph in document.paragraphs}
    wanted = {AWKWARD: "Title", "Traffic": "Heading 1", "Two": "List Number", "Under": "List Bullet 2", "x < 2": "Code"}
    assert wanted.items() <= styled.items() and "This article was written with AI." in styled
    assert [cell.text for row in document.tables[0].rows for cell in row.cells] == ["Port", "Ships", "Leith", "12"]
    assert len(document.inline_shapes) == 1
    addresses = [link.url for paragraph in document.paragraphs for link in paragraph.hyperlinks if link.url]
    assert addresses == ["https://mine.example/", "https://harbour.example/report"]


def test_the_same_article_is_the_same_file_and_a_person_s_changes_to_it_stay(outputs, site, monkeypatch):
    slug = add(outputs)
    run_export("docx", outputs, site)
    monkeypatch.setattr("time.time", lambda: 2e9)
    assert run_export("docx", outputs, site)[slug].result == "unchanged"
    document = docx.Document(file := site / slug / f"{slug}.docx")
    document.add_paragraph("Mine.")
    document.save(file)
    edit(outputs, slug, "Traffic", "Berths")
    assert run_export("docx", outputs, site)[slug].result == "left"


def exported(outputs, site, language, body):
    slug = add(outputs, body="Body.[1]")
    edit(outputs, slug, "language: en", f"language: {language}")
    edit(outputs, slug, "Body.[^1]", body)
    run_export("docx", outputs, site)
    return docx.Document(site / slug / f"{slug}.docx")


def left_to_right_in(paragraph):
    """Its text, with a bar in the place of each right-to-left run."""
    return "".join("|" if run.xpath("w:rPr/w:rtl") else run.text for run in paragraph._p.xpath(".//w:r"))


def test_word_does_not_open_it_in_compatibility_mode(outputs, site):
    settings = exported(outputs, site, "en", "Text.").settings.element
    assert settings.xpath(".//w:compatSetting[@w:name='compatibilityMode']/@w:val") == ["15"]


@pytest.mark.parametrize(("language", "word"), [("ar", "ميناء"), ("he", "נמל"), ("fa", "کشتی"), ("ur", "بندرگاہ")])
def test_a_right_to_left_article_runs_that_way_except_for_its_code(language, word, outputs, site):
    body = f"***{word}***\n\n1. {word}\n\n| {word} | {word} |\n| --: | :-- |\n\n```\nx < 2\n```"
    document = exported(outputs, site, language, body)
    text, styles = document.element, document.styles.element
    assert [paragraph.text for paragraph in text.xpath(".//w:p[not(w:pPr/w:bidi)]")] == ["x < 2"]
    assert [run.text for run in text.xpath(f".//w:r[w:rPr/w:rtl][w:t='{word}']")] == [word] * 4
    assert text.xpath(".//w:rPr[w:b and w:bCs and w:i and w:iCs]")
    assert text.xpath(".//w:tblPr/w:bidiVisual") and text.xpath(".//w:sectPr/w:bidi")
    assert [cell.paragraphs[0]._p.xpath(".//w:jc/@w:val") for cell in document.tables[0].rows[0].cells] == [
        [],
        ["right"],
    ]
    assert styles.xpath(".//w:lang/@w:bidi") == [language]
    assert styles.xpath(".//w:sz/@w:val") == styles.xpath(".//w:szCs/@w:val")
    assert set(styles.xpath(".//w:rFonts/@w:cs | .//w:rFonts/@w:cstheme")) == {"Arial"}
    assert not styles.xpath(".//w:rPr/w:spacing")


@pytest.mark.parametrize(
    ("markdown", "left_to_right"),
    [
        ("נמל **New** York (NY), נמל", "|New York (NY)\u200e|"),
        ("נמל (NASA) 12,000.", "|NASA|"),
        ("נמל NASA[^1]", "|NASA|"),
        ("נמל C++ נמל 5G.", "|C++\u200e|\u200e5G|"),
        ("נמל `--force f();`.", "|\u200e--force f();\u200e|"),
        ("נמל https://a.example/b/.", "|https://a.example/b/\u200e|"),
        ("“All English.”", "\u200e“All English.”\u200e"),
    ],
)
def test_code_addresses_and_foreign_words_stay_left_to_right(markdown, left_to_right, outputs, site):
    document = exported(outputs, site, "he", f"> {markdown}\n\nנמל[^1]")
    [quote] = [paragraph for paragraph in document.paragraphs if paragraph.style.name == "Quote"]
    assert left_to_right_in(quote) == left_to_right
    assert left_to_right_in(document.paragraphs[-1]).startswith("|Harbour report")


def test_a_left_to_right_article_has_no_direction_marked(outputs, site):
    document = exported(outputs, site, "en", "Text.\n\n| a |\n| - |")
    assert not document.element.xpath(".//w:bidi | .//w:rtl | .//w:bidiVisual")
