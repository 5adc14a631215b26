"""The user's own pictures, and what becomes of a caption when the article is edited."""

import io
import random
import re
from pathlib import Path

import pytest
from PIL import ExifTags, Image

from editor_agent import write_article
from editor_agent.cli import run
from editor_agent.editing.article_check import check_article
from editor_agent.editing.conversation import ask
from editor_agent.editing.revisions import revisions
from editor_agent.errors import UsageError
from editor_agent.pictures.candidate import Candidate
from editor_agent.pictures.choices import Choice
from editor_agent.pictures.illustration import figure
from editor_agent.pictures.own import own_pictures
from editor_agent.pictures.photos import for_the_cover, for_the_text
from editor_agent.publish.wechat import fitted_cover
from editor_agent.render.html import figures, inline_html
from editor_agent.render.markdown import without_captions
from editor_agent.render.pictures import with_cover
from editor_agent.runs.workspace import Workspace
from editor_agent.settings import Settings
from editor_agent.storage.output_folder import OutputFolder

XMP = (
    '<x:xmpmeta xmlns:x="adobe:ns:meta/" xmlns:r="r" xmlns:dc="dc"><dc:description><r:Alt><r:li>{}</r:li></r:Alt>'
    "</dc:description><r:place>GPS 51.5N</r:place></x:xmpmeta>"
)


def photo(size=(900, 600), xmp="", **tags):
    exif = Image.Exif()
    exif.update({ExifTags.Base[name]: value for name, value in tags.items()})
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSMapDatum] = "GPS 51.5N"
    file = io.BytesIO()
    Image.new("RGB", size, "teal").save(file, "JPEG", exif=exif, xmp=XMP.format(xmp).encode(), comment="GPS 51.5N")
    return file.getvalue()


@pytest.fixture
def folder():
    Path("photos").mkdir()
    return Path("photos")


@pytest.fixture
def workspace(sim):
    return Workspace(Settings.load(), OutputFolder(Path("output")))


@pytest.fixture
def slug(sim, folder):
    for number in range(1, 6):
        (folder / f"{number}.jpg").write_bytes(photo(xmp=f"The crane at berth {number}, in 1999", Artist="Port office"))
    return write_article("Harbour cranes", pictures=folder, words=600).slug


def test_a_picture_is_known_by_its_name_and_by_a_caption_wherever_that_is_kept(folder):
    (folder / "new_quay-2.jpg").write_bytes(photo())
    (folder / "a.jpg").write_bytes(photo(ImageDescription="东湖港的起重机，摄于去年春天".encode()))
    (folder / "b.jpg").write_bytes(photo(xmp="The ferry", ImageDescription="A CAMERA"))
    (folder / "c.JPG").write_bytes(photo(xmp="Old words"))
    (folder / "c.TXT").write_text("The café\r\nat dusk", "utf-16")
    (folder / "d.heic").write_bytes(b"not read")
    (folder / "e.jpg").symlink_to((folder / "a.jpg").absolute())
    (folder / "f.jpg").write_bytes(photo(XPTitle="The slipway\0".encode("utf-16-le")))
    found, unread = own_pictures(folder)
    assert [each.record for each in found] == [
        "File name: a\nCaption: 东湖港的起重机，摄于去年春天",
        "File name: b\nCaption: The ferry",
        "File name: c\nCaption: The café at dusk",
        "File name: f\nCaption: The slipway",
        "File name: new quay 2",
    ]
    assert unread == ["d.heic", "e.jpg"]


@pytest.mark.parametrize("published", [for_the_text, lambda file: for_the_cover(file, "#102030")])
def test_no_location_is_published(published):
    original = photo()
    assert original.count(b"GPS 51.5N") == 3
    assert b"GPS" not in published(original) and not Image.open(io.BytesIO(published(original))).getexif()


def test_a_portrait_is_turned_upright_and_is_never_cropped():
    on_its_side = photo((900, 600), Orientation=6)
    assert Image.open(io.BytesIO(for_the_text(on_its_side))).size == (600, 900)
    cover = Image.open(io.BytesIO(for_the_cover(on_its_side, "#102030")))
    assert (cover.size, cover.getpixel((380, 315)), cover.getpixel((600, 2))[0]) == ((1200, 630), (16, 32, 48), 0)


def test_there_is_at_most_one_to_two_sections_and_the_best_is_the_cover(slug, workspace):
    text, sections = workspace.outputs.text(slug), workspace.outputs.load(slug).sections
    assert [each.address for each in figures(text)] == ["cover.png", "picture-1.jpg"] and len(sections) in (4, 5)
    assert "](cover.png)\n*File picture: The crane at berth 1, in 1999. Port office*\n" in text
    assert f"## {sections[2].heading.text}\n\n![The crane at berth 2, in 1999](picture-1.jpg)\n" in text
    assert Image.open(Path("output", slug, "picture-1.jpg")).size == (900, 600)


def test_captions_are_not_held_for_want_of_a_source_and_outlast_revisions(slug, workspace):
    before = figures(workspace.outputs.text(slug))
    assert check_article(workspace, slug).status == "ready"
    for request in ("Shorten the first section", "Shorten the third section", "Retitle: Harbour cranes"):
        ask(workspace, slug, request)
    after = figures(workspace.outputs.text(slug))
    assert [(each.alt, each.caption) for each in after] == [(each.alt, each.caption) for each in before]
    assert len(revisions(workspace, workspace.outputs.load(slug))) == 3
    ask(workspace, slug, "Remove the third section")
    assert "berth 2" not in workspace.outputs.text(slug)


def test_a_folder_that_is_empty_or_not_there_is_refused_before_anything_is_spent(sim, folder):
    with pytest.raises(UsageError, match="is empty"):
        write_article("Harbour cranes", pictures=folder)
    with pytest.raises(UsageError, match="'fotos' is neither"):
        write_article("Harbour cranes", pictures="fotos")
    assert not sim.log


def test_another_cover_has_none_of_the_old_one_s_words():
    assert with_cover("![A crane](cover.png)\n*File picture: A crane*\n", "new.jpg") == "![](new.jpg)\n"


def test_a_padded_portrait_stays_whole_and_in_the_middle_on_wechat():
    cover = Image.open(io.BytesIO(fitted_cover(for_the_cover(photo((600, 900)), "white"))))
    left, top, right, bottom = cover.getchannel("R").point(lambda red: 255 * (red < 128)).getbbox()
    assert (top, bottom) == (0, cover.height) and abs(left - (cover.width - right)) <= 2


def test_check_takes_a_bare_name_for_an_article_before_a_folder(slug):
    Path("harbour").mkdir()
    assert run(["check", "harbour"]) == 0


def test_any_words_stay_one_caption():
    dice = random.Random(5)
    for _ in range(200):
        words = "a" + "".join(
            dice.choices(["*", "_", "[", "]", "(x)", "<b>", "`", "\\", "&amp;", "港", " b", "[^1]"], k=6)
        )
        markdown = figure(Choice(Candidate("", "", (0, 0), bytes), 0, words), "picture-1.jpg", "en")
        [found] = figures(markdown)
        assert inline_html(found.caption).striptags() == f"File picture: {words}"
        assert re.fullmatch(r".*\(picture-1\.jpg\)", without_captions(markdown))
