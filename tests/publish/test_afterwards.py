"""Corrections, withdrawals and later dates, in the exports."""

import json
import re
from datetime import date, datetime
from pathlib import Path

import openpyxl
import pytest
from PIL import Image

from editor_agent import write_article
from editor_agent.article import Sentence
from editor_agent.editing.article_save import approve
from editor_agent.errors import UsageError
from editor_agent.publish.site import Site
from editor_agent.render.cover.card import cover_of
from editor_agent.topics.lists import read_topics
from tests.publish.articles import add, edit, files_in, read_page, run_export


@pytest.mark.parametrize("kind", ["html", "hugo", "wechat", "docx"])
def test_a_withdrawn_article_leaves_nothing_behind_and_can_come_back(kind, outputs, site, cli):
    slug, other = add(outputs, "Zebras", lead=[Sentence("Zebras are here.")]), add(outputs, "Cranes")
    run_export(kind, outputs, site)
    assert "until the next export" in cli("withdraw", slug).stderr
    assert "export there again" in cli("remove", slug).stderr
    outcomes = run_export(kind, outputs, site)
    assert (outcomes[slug].result, outcomes[other].result) == ("withdrawn", "unchanged")
    assert not [name for name, data in files_in(site).items() if b"zebra" in data.lower() or "zebra" in name]
    assert not (site / slug).exists() and run_export(kind, outputs, site)[slug].result == "held"
    approve(outputs, slug)
    assert run_export(kind, outputs, site)[slug].result == "created"


def test_a_withdrawal_deletes_only_what_the_export_wrote(outputs, site, cli):
    slug = add(outputs)
    run_export("html", outputs, site)
    for name in ("index.html", "mine.txt"):
        (site / slug / name).write_text("Mine.")
    cli("withdraw", slug)
    assert "delete it yourself" in cli("export", "html", site, "--quiet").stderr
    assert files_in(site / slug) == {"index.html": b"Mine.", "mine.txt": b"Mine."}
    assert "The harbour" not in (site / "index.html").read_text() + (site / ".editor-agent.json").read_text()


def test_a_held_article_s_address_is_shown_from_the_remembered_site(outputs, site, cli):
    slug = add(outputs)
    run_export("html", outputs, site, url="https://blog.example", title="The Quay")
    before = files_in(site)
    edit(outputs, slug, "Traffic", "Berths", approve=False)
    assert f"still at https://blog.example/{slug}/" in cli("export", "html", site, "--quiet").stderr
    assert files_in(site) == before
    assert json.loads(cli("status", "--json").stdout)["articles"][0]["still_at"] == [f"https://blog.example/{slug}/"]


def test_a_corrected_title_and_lead_reach_the_index_the_feed_and_the_cover(outputs, site):
    slug = add(outputs, title="The harbor", lead=[Sentence("It had 21,000 ships.")])
    (outputs.path / slug / "cover.png").write_bytes(cover_of(outputs.load(slug)))
    run_export("html", outputs, site)
    edit(outputs, slug, "title: The harbor", "title: The harbour", approve=False)
    edit(outputs, slug, "\nIt had 21,000", "\nIt had 12,000", approve=False)
    corrected = approve(outputs, slug)
    run_export("html", outputs, site)
    assert not [name for name, data in files_in(site).items() if b"harbor" in data or b"21,000" in data]
    assert (site / slug / "cover.png").read_bytes() == cover_of(corrected)


def test_a_correction_moves_the_feed_s_date_and_a_new_look_does_not(outputs, site):
    def updated():
        return re.findall(r"<updated>(.*)</updated>", (site / "feed.xml").read_text())

    slug = add(outputs)
    run_export("html", outputs, site)
    run_export("html", outputs, site, title="Another")
    assert updated() == ["2026-06-01T09:00:00+00:00"] * 2
    edit(outputs, slug, "12,000", "13,000")
    run_export("html", outputs, site)
    corrected = updated()
    run_export("html", outputs, site, title="A third")
    assert updated() == corrected and all(each.startswith(str(date.today())) for each in corrected)


@pytest.mark.parametrize("kind", ["html", "hugo", "wechat"])
def test_a_picture_that_the_article_no_longer_shows_is_deleted_unless_someone_changed_it(kind, outputs, site):
    slug = add(outputs)
    for name in ("chart.png", "mine.png"):
        Image.new("RGB", (40, 20)).save(outputs.path / slug / name)
    edit(outputs, slug, "## Traffic", pictures := "![A](chart.png) ![B](mine.png)")
    run_export(kind, outputs, site)
    (site / slug / "mine.png").write_bytes(b"Mine")
    edit(outputs, slug, pictures, "")
    run_export(kind, outputs, site)
    assert [(site / slug / name).exists() for name in ("chart.png", "mine.png")] == [False, True]


def test_an_article_with_a_later_date_is_not_yet_on_the_site(outputs, site):
    slug = add(outputs, front={"date": "2090-05-31"})
    assert run_export("html", outputs, site)[slug].result == "scheduled"
    assert not (site / slug).exists() and "harbour" not in (site / "feed.xml").read_text()


@pytest.mark.parametrize(
    "typed",
    [
        "2090-05-31 09:00",
        "2090/5/31 9:00",
        "２０９０年５月３１日 9:00",
        "2090-05-31T09:00:00",
        "5/31/2090 9:00 AM",
        "31.05.2090 09:00",
        "31 May 2090 09:00",
    ],
)
def test_the_publish_at_column_gives_the_date(typed):
    Path("topics.csv").write_text(f"topic,publish_at\nCranes,{typed}\n", "utf-8")
    assert read_topics("topics.csv", {}, print)[0].front == {"date": "2090-05-31T09:00:00"}


def test_publish_at_takes_a_spreadsheet_s_date_and_refuses_one_in_doubt():
    book = openpyxl.Workbook()
    book.active.append(["topic", "Publish at"])
    book.active.append(["Cranes", datetime(2090, 5, 31, 9)])
    book.save("topics.xlsx")
    assert read_topics("topics.xlsx", {}, print)[0].front == {"date": "2090-05-31T09:00:00"}
    Path("topics.csv").write_text("topic,publish_at\nCranes,05/06/2090\n")
    with pytest.raises(UsageError, match=r"row 2.*publish_at must be like"):
        read_topics("topics.csv", {}, print)


def test_a_person_s_own_cover_is_on_the_page_too(outputs, site):
    slug = add(outputs)
    Image.new("RGB", (40, 20)).save(outputs.path / slug / "my cover.jpg")
    edit(outputs, slug, "- cover.png", "- my cover.jpg")
    run_export("html", outputs, site)
    assert read_page(site / slug / "index.html").xpath("//img/@src") == ["my%20cover.jpg"]
    assert set(files_in(site / slug)) == {"index.html", "my cover.jpg"}


def test_remove_keeps_the_folder_in_the_history(outputs, cli):
    text = outputs.text(slug := add(outputs))
    assert cli("remove", slug).returncode == 0 and outputs.entries() == []
    assert next((outputs.path / ".history" / slug).glob("*/index.md")).read_text() == text


def test_a_post_is_made_again_only_when_something_has_changed(outputs, site, tmp_path, monkeypatch):
    slug, made, bundle = add(outputs), [], Site.bundle
    monkeypatch.setattr(Site, "bundle", lambda *given: made.append(slug) or bundle(*given))
    changes = [
        lambda: Image.new("RGB", (1200, 630), "red").save(outputs.path / slug / "cover.png"),
        lambda: (site / ".editor-agent.json").unlink(),
        lambda: (site / slug / "cover.png").touch(),
        lambda: run_export("html", outputs, site, title="Another"),
    ]
    for change in [list, *changes]:
        change()
        run_export("html", outputs, site)
        assert run_export("html", outputs, site)[slug].result == "unchanged"
    assert len(made) == 1 + len(changes)


@pytest.mark.parametrize("kind", ["html", "hugo", "wechat"])
def test_an_editor_s_comment_stays_behind(kind, outputs, site):
    slug = add(outputs)
    edit(outputs, slug, "2025.[^1]", "2025.[^1] <!-- off\nthe record --> `<!-- code -->`")
    run_export(kind, outputs, site)
    [page] = (site / slug).glob("index.*")
    assert "the record" not in page.read_text() and "-- code --" in page.read_text()


def test_what_has_gone_out_is_not_removed_and_what_was_withdrawn_stays_so_when_it_is_written_again(
    sim, outputs, site, cli
):
    slug = write_article("Cranes", words=100).slug
    run_export("html", outputs, site)
    assert "`withdraw` it first" in cli("remove", slug).stderr
    cli("withdraw", slug)
    write_article("Cranes", words=100, force=True)
    assert outputs.entries()[0].reasons == ["it was withdrawn; `approve` lets it go out again"]
