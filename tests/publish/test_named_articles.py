"""An export that is given slugs."""

import pytest

from editor_agent.cli.parser import parse
from editor_agent.publish.places import all_places
from editor_agent.publish.takedown import withdraw
from editor_agent.settings import Settings
from tests.publish.articles import add, edit, files_in, read_page, run_export


@pytest.mark.parametrize("kind", ["html", "hugo", "wechat", "docx", "pdf"])
def test_no_other_article_is_made_updated_or_withdrawn(kind, outputs, site):
    if kind == "pdf":
        pytest.importorskip("typst")
    named, edited, withdrawn = (add(outputs, topic) for topic in ("The harbour", "The quay", "The crane"))
    run_export(kind, outputs, site)
    new = add(outputs, "The pilots")
    edit(outputs, named, "Traffic", "Berths")
    edit(outputs, edited, "Traffic", "Berths")
    list(withdraw(Settings.load({}), outputs, withdrawn))
    before = [files_in(site / slug) for slug in (edited, withdrawn, new)]

    outcomes = run_export(kind, outputs, site, slugs=[named])
    assert {slug: outcome.result for slug, outcome in outcomes.items()} == {named: "updated"}
    assert [files_in(site / slug) for slug in (edited, withdrawn, new)] == before
    assert all_places(outputs, [edited])[edited]
    if kind == "html":
        assert len(read_page(site / "index.html").xpath("//ul[@class='cards']/li")) == 3

    results = {slug: outcome.result for slug, outcome in run_export(kind, outputs, site).items()}
    assert results == {named: "unchanged", edited: "updated", withdrawn: "withdrawn", new: "created"}


def test_the_start_of_a_slug_is_enough_and_an_unknown_one_stops_the_export(outputs, site, cli_here):
    slug, _ = add(outputs), add(outputs, "The quay")
    done = cli_here("export", "hugo", site, "the-har", "the-dock", "--output", outputs.path)
    assert done.returncode == 2 and "'the-dock' is no article" in done.stderr and not site.exists()
    assert cli_here("export", "hugo", site, "the-har", "--output", outputs.path).returncode == 0
    assert [folder.name for folder in site.iterdir() if folder.is_dir()] == [slug]


def test_slugs_may_follow_an_option():
    assert parse(["export", "pdf", "briefs", "--quiet", "tidal", "heat"]).slugs == ["tidal", "heat"]
