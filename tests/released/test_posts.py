"""What release 23f6c22 sent out. `make_files_archive.py` says what the archive holds."""

import io
import json
import re
from pathlib import Path

import pytest
import responses
from PIL import Image, ImageChops

from editor_agent.publish.dispatch import publish
from editor_agent.publish.post import gather
from editor_agent.publish.wechat_drafts import WeChat
from editor_agent.publish.wordpress import WordPress
from editor_agent.storage.output_folder import OutputFolder
from tests.publish.articles import edit, files_in, run_export
from tests.publish.test_wechat_drafts import SETTINGS, account  # noqa: F401
from tests.publish.test_wordpress import blog, open_in_the_block_editor, save_in_the_editor, settings  # noqa: F401
from tests.released.test_upgrade import unpack

SLUG, SECRET, CHART = "four-quays-181b89a7", "Pricing (internal)", "table-chart-1.png"


@pytest.fixture
def outputs():
    unpack("23f6c22-files")
    return OutputFolder(Path("output"))


@pytest.fixture
def copies(outputs):
    return json.loads(Path("copies.json").read_text())


def test_an_old_chart_goes_out_without_the_lines_that_name_the_file(outputs):
    [post], _ = gather(outputs, "")
    drawn, sent = Image.open(post.folder / CHART), Image.open(io.BytesIO(post.read_picture(CHART)))
    two_lines, to_the_last_bar = 2 * 13 * 270 / 72, (0, 0, sent.width, sent.height - 30)
    assert two_lines < drawn.height - sent.height < 1.5 * two_lines
    assert not ImageChops.difference(drawn.crop(to_the_last_bar), sent.crop(to_the_last_bar)).getbbox(alpha_only=False)
    assert sent.crop((0, sent.height - 30, *sent.size)).getcolors(1)


@pytest.mark.parametrize("kind", ["html", "hugo"])
def test_an_exported_page_keeps_the_file_s_title_with_a_notice_until_it_is_corrected(kind, outputs):
    [page], chart = Path(kind, SLUG).glob("index.*"), Path(kind, SLUG, CHART).read_bytes()
    for _ in range(2):
        assert SECRET in run_export(kind, outputs, Path(kind))[SLUG].notes[0] and SECRET in page.read_text()
    assert Path(kind, SLUG, CHART).read_bytes() == chart
    assert kind == "hugo" or "<updated>2026-06-01" in Path("html/feed.xml").read_text()
    edit(outputs, SLUG, "busiest", "largest")
    assert not run_export(kind, outputs, Path(kind))[SLUG].notes
    assert not [name for name, data in files_in(Path(kind)).items() if b"Pricing" in data or data == chart]


def test_a_correction_that_came_before_the_first_export_takes_the_title_away(outputs):
    edit(outputs, SLUG, "busiest", "largest")
    run_export("html", outputs, Path("html"))
    assert SECRET not in Path("html", SLUG, "index.html").read_text()


@responses.activate
def test_a_live_post_is_not_sent_again_but_is_named(outputs, copies):
    responses.get(re.compile(r".*/posts\?.*per_page=1&"), json=[])
    responses.get(re.compile(r".*/posts\?include="), json=[copies["post"]])
    for _ in range(2):
        [outcome] = publish(WordPress(settings(copies["url"]), outputs, live=True))
        assert outcome.result == "unchanged" and SECRET in outcome.notes[0]


def test_an_old_post_that_was_converted_to_blocks_still_gets_its_correction(blog, browser, outputs, copies):  # noqa: F811
    old = {name: copies["post"][name]["raw"] for name in ("title", "content", "excerpt")}
    post = blog.call("POST", "posts", status="publish", **old)
    [file] = outputs.state.glob("wordpress/*/*.json")
    record = json.loads(file.read_text()) | {"id": post["id"]}
    record["marks"] = [{name: record["marks"][0][name] for name in ("title", "reading", "excerpt")}]
    here = WordPress(settings(blog.url), outputs).file_of(SLUG)
    here.parent.mkdir(exist_ok=True)
    here.write_text(json.dumps(record))

    page = open_in_the_block_editor(blog, browser, post["id"])
    page.locator(".mce-content-body h2").first.click()
    page.get_by_role("button", name="Convert to blocks").click()
    save_in_the_editor(page)
    assert "<!-- wp:" in blog.call("GET", f"posts/{post['id']}?context=edit")["content"]["raw"]
    edit(outputs, SLUG, "busiest", "largest")
    assert blog.results() == ["updated"]
    content = blog.call("GET", f"posts/{post['id']}")["content"]["rendered"]
    assert "largest" in content and SECRET not in content


def test_a_wechat_draft_loses_the_file_s_title(outputs, copies, account):  # noqa: F811
    account.drafts = copies["drafts"]
    assert [outcome.result for outcome in publish(WeChat(SETTINGS, outputs))] == ["updated"]
    assert SECRET not in account.drafts["draft-0"]["content"]


def test_an_article_that_was_sent_from_wechat_is_not_called_outdated(outputs, account):  # noqa: F811
    [outcome] = publish(WeChat(SETTINGS, outputs))
    assert (outcome.result, outcome.outdated) == ("unchanged", False) and SECRET in outcome.notes[0]
