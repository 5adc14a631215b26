"""WordPress.com has another API, so its sites are named for what they are."""

import pytest
import responses

from editor_agent.cli import run
from tests.publish.articles import add


@responses.activate
@pytest.mark.parametrize("site", ["https://harbour.wordpress.com", "https://harbour.example"])
def test_a_site_on_wordpress_com_is_told_the_true_cause(outputs, monkeypatch, capsys, site):
    add(outputs, "The harbour")
    responses.get("https://harbour.example/", body="Not found", status=404, headers={"Host-Header": "WordPress.com"})
    for name, value in {"URL": site, "USER": "editor", "PASSWORD": "abcd efgh ijkl"}.items():
        monkeypatch.setenv(f"WORDPRESS_{name}", value)
    assert run(["publish"]) == 2
    assert f"{site} is on WordPress.com" in capsys.readouterr().err
