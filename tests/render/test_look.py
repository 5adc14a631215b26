import io
import random
import zipfile
from pathlib import Path

import pypdfium2
import pytest
from PIL import Image, ImageDraw

from editor_agent import write_article
from editor_agent.editing.article_save import approve
from editor_agent.errors import UsageError
from editor_agent.look import Look
from editor_agent.render.colors import contrast, legible_on, mixed
from editor_agent.render.cover.card import LOGO_BOX, cover_of
from editor_agent.render.cover.palettes import palette_of
from editor_agent.render.cover.recognition import is_drawn_cover
from editor_agent.render.logo import logo_on
from editor_agent.settings import Settings
from editor_agent.storage.output_folder import OutputFolder
from tests.publish.articles import add, edit, read_page, run_export
from tests.render.test_charts import written

TEAL, RED = (0x0B, 0x66, 0x70), (255, 0, 0)


def logo(color="red"):
    """A bar, with empty margins."""
    picture = Image.new("RGBA", (400, 400))
    ImageDraw.Draw(picture).rounded_rectangle((50, 150, 349, 249), 30, color)
    picture.save("logo.png")
    return str(Path("logo.png").absolute())


def colors_in(picture):
    return {color for _, color in picture.convert("RGB").getcolors(10**7)}


@pytest.fixture
def outputs():
    return OutputFolder(Path("output"))


def test_contrast_is_wcag_s():
    pairs = [("#000000", "#ffffff"), ("#ffffff", "#767676"), ("#0000ff", "#ffffff"), ("#ff0000", "#000000")]
    assert [round(contrast(*pair), 2) for pair in pairs] == [21, 4.54, 8.59, 5.25]


def test_text_is_legible_whatever_the_colour():
    chance = random.Random(0)
    colors = [
        "#000000",
        "#ffffff",
        "#777777",
        "#959595",
        "#ffff00",
        *(f"#{chance.randbytes(3).hex()}" for _ in range(100)),
    ]
    for color in colors:
        palette, ground = palette_of("any", color), chance.choice(colors)
        faint = mixed(palette.ground, palette.ink, 0.72)  # a chart's source line
        assert min(contrast(ink, palette.ground) for ink in (palette.ink, faint, *palette.series)) >= 4.5, color
        assert len(set(palette.series)) == 3, color
        assert contrast(legible_on(ground, color), ground) >= 4.5, (color, ground)
        assert legible_on(ground, color) == color or contrast(color, ground) < 4.5


@pytest.mark.parametrize("line", ["=0b6670", "=#0B6670", "= #0b6670  # ours", '="#0b6670"', "=rgb(11, 102, 112)"])
def test_a_colour_may_be_written_in_several_ways(line):
    Path(".env").write_text(f"EDITOR_COLOR{line}\n")
    assert Settings.load().look == Look("#0b6670")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("EDITOR_COLOR", "bleu"),
        ("EDITOR_COLOR", "rgb(300, 0, 0)"),
        ("EDITOR_LOGO", "gone.png"),
        ("EDITOR_LOGO", "~nobody-at-all/logo.png"),
        ("EDITOR_LOGO", "logo.svg"),
        ("EDITOR_LOGO", "empty.png"),
    ],
)
def test_a_bad_value_is_refused_before_any_call(name, value, sim, monkeypatch):
    Path("logo.svg").write_text("<svg/>")
    Image.new("RGBA", (9, 9)).save("empty.png")
    monkeypatch.setenv(name, value)
    with pytest.raises(UsageError, match=f"{name} must be"):
        write_article("The harbour")
    assert sim.log == []


@pytest.mark.parametrize(
    ("color", "ground", "behind"),
    [
        ("white", "#ffffff", (0x1F, 0x21, 0x26, 255)),
        ("black", "#17181b", (255, 255, 255, 255)),
        ("white", "#17181b", (255, 255, 255, 255)),
    ],
)
def test_a_logo_gets_a_plate_only_where_the_ground_would_swallow_it(color, ground, behind):
    shown = logo_on(Look(logo=logo(color)), ground, (300, 100))
    assert shown.getpixel((shown.width // 2, 4)) == behind


def test_a_new_article_s_cover_and_chart_have_the_look(sim, monkeypatch):
    monkeypatch.setenv("EDITOR_COLOR", "0b6670")
    monkeypatch.setenv("EDITOR_LOGO", logo())
    _, file = written(sim)
    cover = Image.open(file.with_name("cover.png"))
    assert TEAL in colors_in(cover) and RED in colors_in(cover.crop(LOGO_BOX))
    assert TEAL in colors_in(Image.open(file.with_name("table-chart-1.png")))


def test_a_drawn_cover_is_still_known_after_the_look_has_changed(outputs, monkeypatch):
    slugs = [add(outputs, "The harbour"), add(outputs, "The quay", look=Look("#ffe680", logo()))]
    for slug in slugs:
        (outputs.path / slug / "cover.png").write_bytes(cover_of(outputs.load(slug)))
    monkeypatch.setenv("EDITOR_COLOR", "0b6670")
    monkeypatch.setenv("EDITOR_LOGO", logo("blue"))
    for slug in slugs:
        before = (cover := outputs.path / slug / "cover.png").read_bytes()
        edit(outputs, slug, "title: The", "title: A", approve=False)
        article = approve(outputs, slug)
        assert cover.read_bytes() != before
    Path("logo.png").unlink()
    assert is_drawn_cover(cover, article)


def test_every_export_takes_on_a_new_look(outputs):
    pytest.importorskip("typst")
    slug, look = add(outputs), {"EDITOR_COLOR": "0b6670", "EDITOR_LOGO": logo()}
    for kind in ("html", "wechat", "docx", "pdf"):
        run_export(kind, outputs, Path(kind))
        run_export(kind, outputs, Path(kind), look)
    style = Path("html", "style.css").read_text()
    assert "--accent: #0b6670" in style and style.count("data:image/png") == 2
    text = read_page(Path("wechat", slug, "index.html")).get_element_by_id("text")
    assert "#0b6670" in text.find(".//h2").get("style") and len(text.findall(".//img")) == 1
    with zipfile.ZipFile(Path("docx", slug, f"{slug}.docx")) as word:
        assert b'w:val="0B6670"' in word.read("word/styles.xml")
        assert RED in colors_in(Image.open(io.BytesIO(word.read("word/media/image1.png"))))
    with pypdfium2.PdfDocument(Path("pdf", slug, f"{slug}.pdf")) as pdf:
        assert {TEAL, RED} <= colors_in(pdf[0].render(2).to_pil())
