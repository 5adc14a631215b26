import pytest
from PIL import Image

from editor_agent.article import Sentence
from tests.publish.articles import AWKWARD, add, edit, read_page, run_export


def test_the_text_has_inline_styles_and_no_links(outputs, site):
    slug = add(outputs, AWKWARD, "- One.[1]\n- Two.\n\n```html\n<ul>\n    <li>x\n```")
    edit(outputs, slug, "- Two.", "- [Two](https://two.example/).\n\n| a |\n| --: |\n| 1 |")
    run_export("wechat", outputs, site)
    page = read_page(site / slug / "index.html")
    text = page.get_element_by_id("text")
    assert page.get_element_by_id("title").text == AWKWARD
    assert not page.xpath("//a | //style | //link | //*[@class]") and not text.xpath(".//script")
    assert all(tag.get("style") for tag in text.iter("p", "h2", "li", "pre", "td", "sup"))
    assert text.find(".//td").get("style").endswith("text-align:right")
    assert list(text.find(".//pre").itertext()) == ["<ul>", "\xa0\xa0\xa0\xa0<li>x"]
    assert "https://harbour.example/report" in text.text_content()
    assert "[2] https://two.example/" in text.text_content()


def test_the_export_says_what_is_too_long_for_wechat(outputs, site):
    fits = add(outputs, "港" * 32, lead=[Sentence("船" * 120)])
    long = add(outputs, "港" * 33, "吨" * 20_000, lead=[Sentence("船" * 121)])
    outcomes = run_export("wechat", outputs, site)
    assert outcomes[fits].notes == []
    title, description, text = outcomes[long].notes
    assert title == "the title has 33 characters, and WeChat allows 32"
    assert description.endswith("allows 120")
    assert text.endswith("allows 20,000")


def test_a_drawn_cover_keeps_its_top_and_bottom(outputs, site):
    slug = add(outputs)
    card = Image.new("RGB", (1200, 630), "white")
    card.paste("black", (100, 0, 1200, 40))
    card.save(outputs.path / slug / "cover.png")
    run_export("wechat", outputs, site)
    with Image.open(site / slug / "cover.jpg") as cover:
        assert cover.size == (900, 383)
        assert (cover.getpixel((20, 8)), cover.getpixel((600, 8))) == ((255, 255, 255), (0, 0, 0))


@pytest.mark.parametrize(("mode", "size"), [("RGBA", (500, 900)), ("P", (2000, 300)), ("L", (1200, 630))])
def test_any_other_picture_is_cropped_to_size(mode, size, outputs, site):
    slug = add(outputs)
    Image.linear_gradient("L").resize(size).convert(mode).save(outputs.path / slug / "cover.png")
    run_export("wechat", outputs, site)
    with Image.open(site / slug / "cover.jpg") as cover:
        assert cover.size == (900, 383)


def test_a_broken_cover_fails_only_its_article(outputs, site):
    broken, sound = add(outputs), add(outputs, "Cranes")
    cover = outputs.path / broken / "cover.png"
    cover.write_bytes(cover.read_bytes()[:200])
    outcomes = run_export("wechat", outputs, site)
    assert outcomes[broken].notes == ["the cover is not a picture that can be read"]
    assert outcomes[sound].result == "created"
