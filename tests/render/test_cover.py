import io
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image, ImageChops, ImageColor, ImageDraw, features

from editor_agent.errors import ArticleError
from editor_agent.publish.wechat import fitted_cover
from editor_agent.render.cover.card import draw_cover, fit_cover
from editor_agent.render.cover.palettes import PALETTES, palette_of

TITLES = [
    ("Rust", "en"),
    ("How Voyager 1 Got Its Voice Back From 24 Billion Kilometres Away", "en"),
    ("The quick brown fox jumps over the lazy dog again. " * 10, "en"),
    ("W" * 500, "en"),
    ("!" * 200 + " wow", "en"),
    ("秋分", "zh"),
    ("《LangGraph 实战》：用 200 行代码搭建写作智能体，效率提升 35.6%！", "zh"),
    ("新能源汽车出口连续三年增长，车企开始在海外建厂。" * 20, "zh"),
    ("台積電的先進封裝為什麼供不應求？", "zh-Hant"),
    ("Jeddah ميناء", "ar"),
    ("Jeddah أين الميناء في جدة؟ Red Sea Gateway " * 4, "ar"),
]


def cover(title, language="en", topic="topic", **options):
    return draw_cover(title, topic=topic, language=language, **options)


def opened(png):
    return Image.open(io.BytesIO(png))


def encoded(picture, kind="PNG", **options):
    file = io.BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


def contrast(*colours):
    """The WCAG ratio."""

    def luminance(colour):
        shares = [value / 255 for value in ImageColor.getrgb(colour)]
        red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in shares)
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue

    dark, light = sorted(map(luminance, colours))
    return (light + 0.05) / (dark + 0.05)


@pytest.fixture
def lines(monkeypatch):
    """Draws a cover and returns the lines of text that went onto it."""
    written = []
    original = ImageDraw.ImageDraw.text

    def text(draw, place, line, *args, **options):
        written.append(line)
        original(draw, place, line, *args, **options)

    def draw(*args, **options):
        written.clear()
        cover(*args, **options)
        return list(written)

    monkeypatch.setattr(ImageDraw.ImageDraw, "text", text)
    return draw


@pytest.mark.parametrize(("title", "language"), TITLES, ids=range(len(TITLES)))
def test_the_words_stay_clear_of_a_square_crop_and_of_wechat_s(title, language):
    png = cover(title, language, kicker="Space · " * 30)
    card = opened(png)
    assert (card.format, card.size) == ("PNG", (1200, 630))
    assert len(png) < 150_000

    square = card.crop((285, 0, 915, 630))
    for_wechat = opened(fitted_cover(png)).crop((214, 0, 686, 383))
    for shown in (square, for_wechat):
        marks = ImageChops.difference(shown, Image.new("RGB", shown.size, palette_of("topic").ground))
        left, top, right, bottom = marks.convert("L").point(lambda tone: tone > 24).getbbox()
        assert min(left, top, shown.width - right, shown.height - bottom) >= 0.04 * shown.height


@pytest.mark.parametrize("palette", PALETTES, ids=lambda palette: palette.ground)
def test_title_and_kicker_stand_out_from_the_ground(palette):
    assert contrast(palette.ink, palette.ground) >= 7
    assert contrast(palette.accent, palette.ground) >= 4.5


def test_the_topic_decides_the_look():
    assert cover("Title", topic="tides") == cover("Title", topic="tides")
    covers = {cover("Title", topic=f"topic {number}") for number in range(30)}
    assert len(covers) == 30
    assert len({opened(png).getpixel((600, 0)) for png in covers}) >= 8


def test_a_chinese_cover_holds_only_what_it_was_given_and_breaks_at_the_colon(lines):
    assert lines("苏超火爆：草根联赛出圈", "zh", kicker="足球") == ["足球", "苏超火爆：", "草根联赛出圈"]


def test_a_chinese_title_breaks_beside_a_function_word_rather_than_inside_a_word(lines):
    assert lines("台積電的先進封裝為什麼供不應求？", "zh-Hant") == ["台積電的先進封裝", "為什麼供不應求？"]


def test_a_japanese_line_begins_neither_with_a_particle_nor_inside_a_word(lines):
    drawn = lines("ボイジャーはどこまで行ったのか 惑星の先の星間空間へ", "ja")
    assert len(drawn) > 1 and all(line[0] in "ボ行惑先星" for line in drawn)


def test_each_chinese_script_gets_its_own_letterforms():
    assert cover("骨，直", "zh") != cover("骨，直", "zh-Hant")


def test_lines_are_of_a_like_length(lines):
    lengths = [len(line) for line in lines("Why the old harbour towns are slowly running out of fish")]
    assert len(lengths) > 1
    assert min(lengths) >= max(lengths) / 2


@pytest.mark.parametrize(("title", "language", "ellipsis"), [("word " * 100, "en", "..."), ("长标题" * 160, "zh", "…")])
def test_a_title_too_long_for_the_smallest_type_ends_in_an_ellipsis(lines, title, language, ellipsis):
    written = lines(title, language)
    assert len(written) == 6
    assert written[-1].endswith(ellipsis)


@pytest.mark.parametrize(
    ("title", "drawn"),
    [("🚀 Lift ❤️ off 👨‍👩‍👧", "Lift off"), ("Peace\n\x00سلام", "Peace")],
)
def test_what_the_font_cannot_draw_is_left_out(lines, title, drawn):
    assert " ".join(lines(title)) == drawn


@pytest.mark.parametrize(
    ("name", "runs"),
    [("Łódź", ["Ł", "ód", "ź"]), ("Dvořák", ["Dvo", "ř", "ák"]), ("作曲家 Ann’s", ["作曲家 Ann", "’", "s"])],
)
def test_letters_that_the_main_font_lacks_are_drawn_whole_by_its_stand_in(lines, name, runs):
    assert lines(name)[-2:] == runs[-2:]


def test_an_undrawable_title_gives_way_to_the_topic_and_then_to_the_mosaic(lines):
    assert lines("🚀", topic="Rockets") == ["Rockets"]
    assert lines("🚀", topic="🚀") == []


@pytest.mark.skipif(not features.check("raqm"), reason="FriBiDi is missing")
@pytest.mark.parametrize(
    ("title", "language"),
    [("NASA تعيد الاتصال بمسبار Voyager 1 في عام 2024", "ar"), ("کشتی‌ها", "fa"), ("למה הנמל עמוס?", "he")],
)
def test_a_right_to_left_title_is_drawn_whole(lines, title, language):
    assert " ".join(lines(title, language)) == title


@pytest.mark.parametrize(("title", "language"), [("ميناء جدة في 2025", "ar"), ("ท่าเรือกรุงเทพ NASA", "th")])
def test_a_stray_figure_or_name_is_not_drawn_as_the_title(lines, title, language, monkeypatch):
    monkeypatch.setattr(features, "check", lambda feature: False)
    assert lines(title, language, topic=title) == []


def test_any_title_keeps_its_words_and_leaves_no_punctuation_stranded(lines):
    chance = random.Random(7)
    english = ["tide ", "C++ ", "of ", "harbour, ", "(again) ", "“safe” ", "35.6% ", "why? ", "sea — air ", "GPT-4o "]
    chinese = [
        "联赛",
        "为什么",
        "火爆：",
        "《实战》",
        "增长，",
        "“草根”",
        "35.6%！",
        "的",
        "GPT-4o",
        "（上）",
        "城市、",
    ]
    for _ in range(60):
        language, words = chance.choice([("en", english), ("zh", chinese)])
        title = "".join(chance.choices(words, k=chance.randint(1, 14)))
        written = lines(title, language)
        assert "".join(written).replace(" ", "") == title.replace(" ", "")
        assert not any(line[0] in ",?)”%+—，：、！》）" or line[-1] in "(“《（" for line in written), written
        assert sum(line.count("35.6%") for line in written) == title.count("35.6%")
        if language == "en":
            assert " ".join(written).split() == title.split()


def test_covers_drawn_at_once_match_those_drawn_in_turn():
    def draw(case):
        return cover(*case, topic=case[0])

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(draw, TITLES * 2)) == [draw(case) for case in TITLES] * 2


def test_a_picture_is_cropped_about_its_centre_not_squeezed():
    picture = Image.new("RGB", (400, 400), "red")
    picture.paste("blue", (0, 80, 400, 320))
    card = opened(fit_cover(encoded(picture, "WEBP", lossless=True)))
    assert (card.format, card.size) == ("PNG", (1200, 630))
    assert card.getcolors() == [(1200 * 630, (0, 0, 255))]


def test_a_transparent_picture_gets_a_white_ground():
    assert opened(fit_cover(encoded(Image.new("RGBA", (50, 50))))).getcolors() == [(1200 * 630, (255, 255, 255))]


@pytest.mark.parametrize("data", [b"", b"<html>Busy</html>", encoded(Image.effect_noise((64, 64), 50))[:200]], ids=len)
def test_what_is_not_a_whole_picture_fails_the_article(data):
    with pytest.raises(ArticleError, match="not a picture"):
        fit_cover(data)
