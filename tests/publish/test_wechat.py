import socket

import pytest
from PIL import Image

from editor_agent.article import Sentence
from editor_agent.errors import UsageError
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
    assert text.find(".//td").get("style").endswith("text-align: right")
    assert list(text.find(".//pre").itertext()) == ["<ul>", "\xa0\xa0\xa0\xa0<li>x"]
    assert "https://harbour.example/report" in text.text_content()
    assert "[2] https://two.example/" in text.text_content()


@pytest.fixture
def text_with(outputs, site, tmp_path):
    """Exports with a person's own copy of a template, and returns the text."""

    def export(name, template):
        (prompts := tmp_path / "prompts").mkdir()
        (prompts / name).write_text(template)
        slug = add(outputs)
        run_export("wechat", outputs, site, {"EDITOR_PROMPTS": str(prompts)})
        return read_page(site / slug / "index.html").get_element_by_id("text")

    return export


def test_a_style_sheet_of_tags_and_the_four_names_still_works(text_with):
    sheet = "/* Mine. */ .text { top: 1px; } .notice { top: 2px; } .sources { top: 3px; } .note { top: 4px; }"
    text = text_with("wechat.css.j2", sheet + "h1, h2 { top: 5px; }")
    assert text.xpath(".//*/@style") == [f"top: {number}px;" for number in (1, 5, 2, 3, 4)]


def test_a_style_sheet_may_have_any_selector_and_two_rules_for_a_tag(text_with):
    text = text_with(
        "wechat.css.j2", "h2 { top: 0 } h2 { left: 0 } h2 + p { color: red } @media print { p { top: 0 } }"
    )
    assert text.xpath(".//*/@style") == ["top: 0;left: 0;", "color: red;"]


def test_no_style_sheet_is_fetched(text_with):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a.css"
        links = f'<link rel="stylesheet" href="{url}"><style>@import "{url}";</style>'
        text = text_with("wechat-text.html.j2", "{# version 2 #}" + links + "{{ body }}")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert not text.xpath(".//link | .//style")


def test_a_copy_of_the_template_that_looked_its_styles_up_is_refused_by_name(text_with):
    with pytest.raises(UsageError, match=r"wechat-text\.html\.j2 was made for another version"):
        text_with("wechat-text.html.j2", '<section style="{{ styles[".text"] }}">{{ body }}</section>')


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
