"""The captions of pictures and charts in the exports."""

import docx
import pytest
from PIL import Image

from editor_agent.article import ChartPlan
from editor_agent.render.cover.card import cover_of
from tests.publish.articles import CREDIT, CREDIT_LINKS, add, edit, illustrate, pages_of, read_page, run_export


def test_the_site_credits_a_photograph_on_its_page_and_on_the_index(outputs, site):
    slug = illustrate(outputs, add(outputs))
    run_export("html", outputs, site)
    for page, pictures in [(site / slug / "index.html", ["The quay", "A pilot"]), (site / "index.html", ["The quay"])]:
        figures = read_page(page).xpath("//figure")
        assert [figure.find("img").get("alt") for figure in figures] == pictures
        for figure in figures:
            assert (figure.text_content().strip(), figure.xpath("figcaption/a/@href")) == (CREDIT, CREDIT_LINKS)


def test_wechat_spells_a_credit_s_links_out_and_crops_a_tall_cover_near_its_top(outputs, site):
    slug = illustrate(outputs, add(outputs))
    run_export("wechat", outputs, site)
    text = read_page(site / slug / "index.html").get_element_by_id("text")
    credit = "File picture: The quay, 2017. Ann Lee[2], CC BY 4.0[3], Wikimedia Commons."
    assert [caption.text_content() for caption in text.iter("figcaption")] == [credit, credit]
    assert all(f"[{number}] {link}" in text.text_content() for number, link in enumerate(CREDIT_LINKS, 2))
    assert Image.open(site / slug / "cover.jpg").getpixel((450, 5)) == pytest.approx((255, 0, 0), abs=5)


def test_another_cover_does_not_get_the_photograph_s_credit(outputs, site):
    slug = illustrate(outputs, add(outputs))
    Image.new("RGB", (1200, 630)).save(outputs.path / slug / "mine.png")
    edit(outputs, slug, "- cover.png", "- mine.png")
    run_export("html", outputs, site)
    assert read_page(site / slug / "index.html").xpath("//figure/img/@src") == ["picture-1.jpg"]
    assert not read_page(site / "index.html").xpath("//figcaption")


def test_word_and_pdf_keep_a_photograph_with_its_credit(outputs, tmp_path):
    pytest.importorskip("typst")
    slug = illustrate(outputs, add(outputs))
    run_export("docx", outputs, tmp_path / "docx")
    document = docx.Document(tmp_path / "docx" / slug / f"{slug}.docx")
    captions = [paragraph for paragraph in document.paragraphs if paragraph.style.name == "Caption"]
    assert [(each.text, [link.url for link in each.hyperlinks]) for each in captions] == [(CREDIT, CREDIT_LINKS)] * 2
    assert [round(picture.height.cm, 1) for picture in document.inline_shapes] == [6.5, 9]
    run_export("pdf", outputs, tmp_path / "pdf")
    assert "".join(pages_of(tmp_path / "pdf", slug)).count(CREDIT) == 2
    assert all(link.encode() in (tmp_path / "pdf" / slug / f"{slug}.pdf").read_bytes() for link in CREDIT_LINKS)


def test_word_and_pdf_leave_the_drawn_cover_out_and_give_a_chart_a_caption(outputs, tmp_path):
    pytest.importorskip("typst")
    plan = ChartPlan([["Port", "Ships"], ["Leith", "12"]], subject="Arrivals", unit="ships")
    slug = add(outputs, body="| Port | Ships |\n| --- | --- |\n| Leith | 12[1] |", charts=[plan])
    (outputs.path / slug / "cover.png").write_bytes(cover_of(outputs.load(slug)))
    Image.new("RGB", (1200, 700)).save(outputs.path / slug / "table-chart-1.png")
    edit(outputs, slug, "[^1] |\n", "[^1] |\n\n![Chart](table-chart-1.png)\n")
    run_export("docx", outputs, tmp_path / "docx")
    document = docx.Document(tmp_path / "docx" / slug / f"{slug}.docx")
    captions = [paragraph.text for paragraph in document.paragraphs if paragraph.style.name == "Caption"]
    assert captions == ["Source: Harbour report[1]", "Chart 1 · Arrivals (ships)"]
    assert len(document.inline_shapes) == 1
    run_export("pdf", outputs, tmp_path / "pdf")
    assert "Chart 1 · Arrivals (ships)" in pages_of(tmp_path / "pdf", slug)[0]
    assert (tmp_path / "pdf" / slug / f"{slug}.pdf").read_bytes().count(b"/Width 1200") == 1
