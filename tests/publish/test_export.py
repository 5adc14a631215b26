"""What all three exports promise."""

import json
import shutil
from argparse import Namespace

import pytest

from editor_agent.cli import publish
from editor_agent.errors import UsageError
from editor_agent.publish.folder import MANIFEST
from editor_agent.settings import Settings
from tests.publish.articles import add, edit, files_in, run_export

PAGES = {"hugo": "index.md", "html": "index.html", "wechat": "index.html"}
every_kind = pytest.mark.parametrize("kind", PAGES)


@every_kind
def test_only_ready_articles_go_out_and_the_rest_are_named(kind, outputs, site):
    ready, held, edited = (
        add(outputs),
        add(outputs, "Cranes", reasons=["a figure is unsupported"]),
        add(outputs, "Tugs"),
    )
    edit(outputs, edited, "12,000", "21,000", approve=False)
    (outputs.path / ready / "private.png").write_bytes(b"not in the text")
    outcomes = run_export(kind, outputs, site)
    assert {slug: outcome.result for slug, outcome in outcomes.items()} == {
        ready: "created",
        held: "held",
        edited: "held",
    }
    assert outcomes[held].notes == ["a figure is unsupported"]
    assert [path.name for path in site.iterdir() if path.is_dir()] == [ready]
    assert {path.stem for path in (site / ready).iterdir()} == {"index", "cover"}
    assert not any(b"80 tonnes" in data for data in files_in(site).values())  # evidence that the text does not use


def test_an_edit_saved_during_the_export_does_not_go_out(outputs, site, monkeypatch):
    slug, read = add(outputs), outputs.text

    def edited_just_before(slug):
        (outputs.path / slug / "index.md").write_text(read(slug) + "Unchecked.", "utf-8")
        return read(slug)

    monkeypatch.setattr(outputs, "text", edited_just_before)
    assert run_export("hugo", outputs, site)[slug].result == "held"


@every_kind
def test_the_ai_notice_is_in_the_articles_language_or_the_users_words(kind, outputs, site):
    english, chinese = add(outputs), add(outputs, "港口")
    run_export(kind, outputs, site)
    assert "written with AI" in (site / english / PAGES[kind]).read_text("utf-8")
    assert "本文由 AI 生成" in (site / chinese / PAGES[kind]).read_text("utf-8")
    run_export(kind, outputs, site, {"EDITOR_AI_NOTICE": "Drafted by a model"})
    assert "Drafted by a model" in (site / chinese / PAGES[kind]).read_text("utf-8")


@every_kind
def test_an_approved_edit_and_its_picture_carry_over(kind, outputs, site):
    slug = add(outputs)
    run_export(kind, outputs, site)
    before = files_in(site)
    assert run_export(kind, outputs, site)[slug].result == "unchanged"
    assert files_in(site) == before
    (outputs.path / slug / "my chart.png").write_bytes(chart := (outputs.path / slug / "cover.png").read_bytes())
    edit(outputs, slug, "## Traffic", "## Busy berths\n\n![Chart](<my chart.png>)")
    assert run_export(kind, outputs, site)[slug].result == "updated"
    assert "Busy berths" in (site / slug / PAGES[kind]).read_text("utf-8")
    assert (site / slug / "my chart.png").read_bytes() == chart


@every_kind
def test_what_was_changed_or_deleted_in_the_export_stays_so(kind, outputs, site):
    changed, deleted = add(outputs), add(outputs, "Cranes")
    run_export(kind, outputs, site)
    (site / changed / PAGES[kind]).write_text("mine")
    shutil.rmtree(site / deleted)
    for slug in (changed, deleted):
        edit(outputs, slug, "Traffic", "Berths")
    for _ in range(2):
        assert {outcome.result for outcome in run_export(kind, outputs, site).values()} == {"left"}
    assert (site / changed / PAGES[kind]).read_text() == "mine"
    assert not (site / deleted).exists()


def test_a_replaced_cover_stays_while_the_text_is_updated(outputs, site):
    slug = add(outputs)
    run_export("hugo", outputs, site)
    (site / slug / "cover.png").write_bytes(b"mine")
    page = site / slug / "index.md"
    page.write_bytes(page.read_bytes().replace(b"\n", b"\r\n"))  # as Git checks it out on Windows
    edit(outputs, slug, "Traffic", "Berths")
    assert run_export("hugo", outputs, site)[slug].result == "updated"
    assert (site / slug / "cover.png").read_bytes() == b"mine"


@pytest.mark.parametrize("theirs", ["about/index.md", "about/_index.md", "about.md", "about"])
def test_someone_elses_page_is_never_written_over(theirs, outputs, site):
    slug, other = add(outputs, front={"slug": "about"}), add(outputs, "Cranes")
    (site / theirs).parent.mkdir(parents=True)
    (site / theirs).write_text("mine")
    outcomes = run_export("hugo", outputs, site)
    assert (outcomes[slug].result, outcomes[other].result) == ("failed", "created")
    assert {name: data for name, data in files_in(site).items() if "about" in name} == {theirs: b"mine"}


def test_an_export_that_lost_its_manifest_takes_its_files_back(outputs, site):
    slug = add(outputs)
    run_export("html", outputs, site)
    before = files_in(site)
    (site / MANIFEST).unlink()
    assert list(run_export("html", outputs, site)) == [slug]
    assert files_in(site) == before


def test_the_first_to_ask_for_a_slug_keeps_it(outputs, site):
    first = add(outputs, front={"slug": "News"})
    run_export("hugo", outputs, site)
    older = add(outputs, "Cranes", front={"slug": "news"}, date="2020-01-01T00:00:00+00:00")
    outcomes = run_export("hugo", outputs, site)
    assert outcomes[first].place == str(site / "news" / "index.md")
    assert "news was taken" in outcomes[older].notes[0]
    assert f'slug: "{older}"' in (site / older / "index.md").read_text("utf-8")


@pytest.mark.parametrize("asked", ["../../x", "/etc/x", "CON", "style.css", "..", "🚢", "港" * 300, 2026])
def test_any_slug_is_one_folder_inside_the_export(asked, outputs, site):
    slug = add(outputs, front={"slug": asked})
    assert run_export("html", outputs, site)[slug].result == "created"
    [page] = site.glob("*/index.html")
    assert page.parent.name != "con"
    assert (site / "style.css").is_file()


@pytest.mark.parametrize("picture", ["article.json", "../secret.png", "link.png", "missing.png"])
def test_only_pictures_in_the_articles_folder_go_out(picture, outputs, site):
    slug = add(outputs)
    (outputs.path / "secret.png").write_bytes(b"secret")
    (outputs.path / slug / "link.png").symlink_to(outputs.path / "secret.png")
    edit(outputs, slug, "## Traffic", f"![x]({picture})")
    outcome = run_export("hugo", outputs, site)[slug]
    assert outcome.result == "failed"
    assert picture in outcome.notes[0]
    assert list(files_in(site)) == [MANIFEST]


@every_kind
def test_front_matter_cut_down_to_a_title_is_enough(kind, outputs, site):
    slug = add(outputs)
    outputs.update(
        outputs.load(slug), "---\ntitle: 1984\ndate: 2026-01-02\ntags: one\n---\nText.", was=outputs.text(slug)
    )
    assert run_export(kind, outputs, site)[slug].result == "created"


def test_folders_that_cannot_take_the_export_are_refused(outputs, site):
    for path in (outputs.path, outputs.path.parent):
        with pytest.raises(UsageError, match="private"):
            run_export("html", outputs, path)
    run_export("html", outputs, site)
    with pytest.raises(UsageError, match="a folder of its own"):
        run_export("wechat", outputs, site)
    with pytest.raises(UsageError, match="cannot export"):
        run_export("html", outputs, site / "index.html")
    for manifest, message in [('{"format": 2}', "upgrade"), ("<<<<<<< HEAD", "damaged"), ('{"format": 1}', "damaged")]:
        (site / MANIFEST).write_text(manifest)
        with pytest.raises(UsageError, match=message):
            run_export("html", outputs, site)
        assert (site / MANIFEST).read_text() == manifest


def test_the_command_is_quiet_until_something_fails(outputs, site, capsys):
    def command(**flags):
        given = {"kind": "hugo", "dir": site, "slugs": [], "url": "", "title": "", "json": False, "quiet": False}
        args = Namespace(**given | flags)
        return publish.export(args, Settings.load({}), outputs), *capsys.readouterr()

    slug, held = add(outputs), add(outputs, "Cranes", reasons=["thin sources"])
    assert command() == (
        0,
        f"created  {slug}  {site / slug / 'index.md'}\n1 created, 1 held\n",
        f"held: {held}: thin sources\n",
    )
    assert [outcome["result"] for outcome in json.loads(command(json=True)[1])] == ["unchanged", "held"]
    assert command(quiet=True) == (0, "", "")
    edit(outputs, slug, "date: '2026-06-01T09:00:00+00:00'", "date: last week")
    status, out, err = command(quiet=True)
    assert (status, out) == (1, "")
    assert err.startswith(f"failed: {slug}: the date 'last week'")
