import random
import re
import sys

import pypdfium2
import pytest
from PIL import Image

from editor_agent.errors import MissingExtra
from tests.publish.articles import add, edit, pages_of, run_export

pytest.importorskip("typst")

TYPST = ['#panic("ran")', '#read("report.typ")', "#[", "]", "$x^2$", "= H", "@key", "<key>", "/* a", "*/", "// b"]
TYPST += ["*a*", "_b_", "`c`", "\\", "\\u{41}", '"', "'", "--", "...", "~", "-?"]
TYPST += ["#{", "}", "+ 1", "/ t: d", "港口", "1.", "&"]


def exported(outputs, site, body, topic="The harbour"):
    slug = add(outputs, topic, "Body.[1]")
    edit(outputs, slug, "Body.[^1]", body)
    outcome = run_export("pdf", outputs, site)[slug]
    assert (outcome.result, outcome.notes) == ("created", [])
    return pages_of(site, slug)


def squeezed(text):
    return re.sub(r"[\s\u2060]", "", text)


def test_a_footnote_stands_once_on_the_page_of_its_first_mark_and_pages_are_numbered(outputs, site):
    body = "First.[^1]\n\n" + "Filler.\n\n" * 30 + "Again.[^1] Other.[^2]\n\n[^2]: The pilots' log"
    first, second = exported(outputs, site, body)
    assert "First.[1]" in squeezed(first) and "[1]Harbourreport,harbour.example,28May2026" in squeezed(first)
    assert "Again.[1]Other.[2]" in squeezed(second) and "[2] The pilots' log" in second
    assert "Harbour report" not in second and "pilots" not in first
    assert first.endswith("1 / 2") and second.endswith("2 / 2")


def test_a_long_table_repeats_its_header_and_ends_with_its_source(outputs, site):
    rows = "".join(f"| Berth {number} | {number},000[^1] |\n" for number in range(1, 41))
    first, second = exported(outputs, site, f"| Place | Ships |\n| --- | --- |\n{rows}")
    assert "Place Ships" in first and "Place Ships" in second
    assert re.findall(r"Berth (\d+) \1,000", first + second) == [str(number) for number in range(1, 41)]
    assert "40,000Source:Harbourreport[1]" in squeezed(second)


def test_a_footnote_in_a_long_table_s_header_is_made_once(outputs, site):
    table = "| Ships[^2] |\n| --- |\n" + "| 12 |\n" * 40
    assert "".join(exported(outputs, site, f"{table}\nAgain.[^2]\n\n[^2]: Not ferries")).count("Not ferries") == 1


def test_chinese_is_set_in_our_own_font_and_a_script_with_no_font_gets_a_note(outputs, site):
    [page] = exported(outputs, site, "港口接待了**一万艘**船。[^1]", "港口")
    assert "港口接待了一万艘船。[1]" in squeezed(page) and "本文由AI生成" in squeezed(page)
    slug = add(outputs, "बंदरगाह")
    assert "export it as docx" in run_export("pdf", outputs, site)[slug].notes[0]


@pytest.mark.parametrize("seed", range(5))
def test_text_stays_text_wherever_it_stands(seed, outputs, site):
    chance = random.Random(seed)
    texts = [f"A{number} {' '.join(chance.sample(TYPST, 4))} Z" for number in range(11)]
    title, author, code, *rest = texts
    places = "### {}\n\n{}[^2]\n\n- **{}**\n\n> [{}](https://a.example/)\n\n| {} |\n| - |\n| {} |\n\n"
    places += "![x](cover.png)\n*{}*\n\n[^2]: {}\n\n"
    body = places.format(*(re.sub(r"[^\w ]|_", r"\\\g<0>", text) for text in rest)) + f"~~~\n{code}\n~~~"
    slug = add(outputs, body="Body.[1]", title=title, front={"author": author})
    edit(outputs, slug, "Body.[^1]", body)
    run_export("pdf", outputs, site)
    shown = squeezed("".join(pages_of(site, slug)))
    assert [text for text in texts if squeezed(text) not in shown] == []


@pytest.mark.parametrize(
    "body",
    [
        "One.[^1][^2]\n\n[^2]: See[^3]\n\n[^3]: Kept, and see[^2]",
        "One.[^2] Two.[^3] Three.[^4]\n\n[^2]: See[^4]\n\n[^3]: Other\n\n[^4]: Kept",
        "One.[^2]\n\n[^2]: First\n\n    - Kept\n\n[^3]: Unused[^4]\n\n[^4]: Unused too",
        "### Kept[^1]\n\n[^1]\n\n####\n\n-\n\n>\n\n| |\n|-|\n\n```\n```\n\n0. Zero",
        f"[Kept](https://a.example/{'a' * 9000}) [empty]() ![](https://a.example/b.png)",
    ],
    ids=["circle", "note in a note", "list in a note", "empty parts", "addresses"],
)
def test_odd_markdown_is_still_set(body, outputs, site):
    assert "Kept" in "".join(exported(outputs, site, body))


def test_a_word_that_is_wider_than_its_place_stays_on_the_page(outputs, site):
    word = "W0" * 60
    wide = f"{'| Region ' * 9}|\n{'| - ' * 9}|\n{'| 12,345,678,901.25 ' * 9}|"
    slug = add(outputs, body=f"{word}[1]\n\n```\n{word}\n```\n\n{wide}", title=word)
    run_export("pdf", outputs, site)
    with pypdfium2.PdfDocument(site / slug / f"{slug}.pdf") as pdf:
        letters = pdf[0].get_textpage()
        assert max(letters.get_charbox(place)[2] for place in range(letters.count_chars())) < 530


def test_the_same_article_is_the_same_file_and_a_damaged_picture_fails_only_its_own(outputs, site, tmp_path):
    good, bad = add(outputs), add(outputs, "The quay")
    Image.effect_noise((90, 90), 50).save(picture := outputs.path / bad / "cover.png")
    picture.write_bytes(picture.read_bytes()[:200])
    outcomes = run_export("pdf", outputs, site)
    assert (outcomes[good].result, outcomes[bad].result) == ("created", "failed")
    run_export("pdf", outputs, again := tmp_path / "again")
    assert (site / good / f"{good}.pdf").read_bytes() == (again / good / f"{good}.pdf").read_bytes()


def test_without_the_extra_it_says_what_to_install(outputs, site, monkeypatch):
    monkeypatch.setitem(sys.modules, "typst", None)
    with pytest.raises(MissingExtra, match=r"\[pdf\]"):
        run_export("pdf", outputs, site)
    assert not site.exists()
