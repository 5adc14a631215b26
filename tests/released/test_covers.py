"""The covers beside this file are `cover_of(make_article(title))` in a checkout of the released commit."""

import io
import shutil
from pathlib import Path

import pytest
from PIL import Image

from editor_agent.editing.article_save import approve
from editor_agent.publish.wechat import fitted_cover
from editor_agent.render.cover.card import cover_of
from editor_agent.storage.output_folder import OutputFolder
from tests.publish.articles import edit
from tests.samples import make_article, shelve

COVERS = Path(__file__).parent / "23f6c22-covers"
TITLES = {"en": "The harbour", "zh": "《港口年报》：新能源汽车出口连续三年增长，车企开始在海外建厂", "ar": "ميناء جدة"}


@pytest.mark.parametrize("has_a_logo", [False, True])
@pytest.mark.parametrize("language", TITLES)
def test_a_released_cover_follows_the_title_unless_a_person_has_changed_it(language, has_a_logo, tmp_path):
    outputs = OutputFolder(tmp_path / "output")
    slug = shelve(outputs, make_article(TITLES[language]))
    cover = outputs.path / slug / "cover.png"
    shutil.copy(COVERS / f"{language}.png", cover)
    if has_a_logo:
        with Image.open(cover) as picture:
            picture.paste("lime", (600, 20, 640, 60))
            picture.save(cover)
    before = cover.read_bytes()
    edit(outputs, slug, "title: ", "title: New ", approve=False)
    corrected = approve(outputs, slug)
    assert cover.read_bytes() == (before if has_a_logo else cover_of(corrected))


def test_a_released_cover_is_not_cropped_for_wechat():
    fitted = Image.open(io.BytesIO(fitted_cover((COVERS / "zh.png").read_bytes())))
    darkest, lightest = fitted.convert("L").crop((0, 0, 200, fitted.height)).getextrema()
    assert lightest - darkest < 8
