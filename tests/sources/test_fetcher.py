import gzip
import itertools
import socket
import time
from contextlib import nullcontext
from urllib.parse import quote, urlsplit

import pytest

from editor_agent.calls.threads import all_at_once
from editor_agent.sources import fetcher
from editor_agent.sources.fetcher import fetch
from editor_agent.sources.readers import Unreadable, extract, suffix_of
from tests.sources.specimens import CHINESE, ENGLISH, html, pdf


def read(url):
    data, media_type = fetch(url, allow_private=True)
    return extract(data, suffix_of(data, media_type))


def drip():
    while True:
        yield b" "
        time.sleep(0.02)


def test_robots_rules_are_obeyed_with_wildcards_and_the_longest_match(site):
    site.serve("/robots.txt", "\ufeffUser-agent: *\nDisallow: /news\nAllow: /news/open\nDisallow: /*.pdf$\n")
    assert fetch(site.serve("/news/open", "yes"), True)[0] == b"yes"
    for path in ("/news/closed", "/a/report.pdf"):
        with pytest.raises(Unreadable, match=r"robots\.txt forbids"):
            fetch(site.serve(path, "no"), True)
    assert site.asked == ["/robots.txt", "/news/open"]


def test_a_rule_for_this_program_by_name_is_obeyed(site):
    site.serve("/robots.txt", "User-agent: editor-agent\nDisallow: /\n\nUser-agent: *\nAllow: /\n")
    with pytest.raises(Unreadable, match="forbids"):
        fetch(site.serve("/a", "no"), True)


def test_a_redirect_does_not_get_round_robots(site):
    site.serve("/robots.txt", "User-agent: *\nDisallow: /closed\n")
    with pytest.raises(Unreadable, match="forbids"):
        fetch(site.serve("/open", status=302, Location="/closed"), True)
    assert "/closed" not in site.asked


def test_failing_robots_forbid_everything_until_they_can_be_had(site):
    site.serve("/robots.txt", status=503)
    with pytest.raises(Unreadable, match=r"robots\.txt answered 503"):
        fetch(site.serve("/a", "text"), True)
    site.serve("/robots.txt", status=404)
    assert fetch(f"{site.url}/a", True)[0] == b"text"


def test_pages_read_at_once_share_one_request_for_robots(site):
    all_at_once(lambda url: fetch(url, True), [site.serve(f"/{number}", "text") for number in range(4)])
    assert site.asked.count("/robots.txt") == 1


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_private_address_is_refused_before_any_request(site, host):
    with pytest.raises(Unreadable, match="EDITOR_ALLOW_PRIVATE_URLS"):
        fetch(site.serve("/a", "private").replace("127.0.0.1", host), allow_private=False)
    assert site.asked == []


@pytest.fixture
def clash(site, monkeypatch):
    """Every name has the address that the test gives it, and a connection to any address ends at the test's site."""
    answers, dialled, resolve = [], [], socket.getaddrinfo

    def fake(host, port, *rest, **options):
        if host == "127.0.0.1":
            return resolve(host, port, *rest, **options)
        address = host if host[0].isdigit() else answers.pop(0) if answers[1:] else answers[0]
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (address, port))]

    def connect(address, *_, **__):
        dialled.append(address[0])
        return socket.create_connection(("127.0.0.1", urlsplit(site.url).port))

    monkeypatch.setattr(socket, "getaddrinfo", fake)
    monkeypatch.setattr("urllib3.util.connection.create_connection", connect)
    site.serve("/a", "text")
    return answers, dialled


def test_a_name_with_a_fake_address_is_read_at_that_very_address(clash):
    answers, dialled = clash
    answers.append("198.19.0.7")
    assert fetch("http://news.example/a", allow_private=False)[0] == b"text"
    assert set(dialled) == {"198.19.0.7"}


@pytest.mark.parametrize(
    ("host", "addresses"),
    [
        ("printer.local", ["198.18.0.7"]),
        ("intranet", ["198.18.0.7"]),
        ("198.18.0.7", ["198.18.0.7"]),
        ("one.example", ["10.0.0.7"]),
        ("two.example", ["198.18.0.7", "10.0.0.7"]),
    ],
)
def test_a_fake_address_opens_no_way_to_a_private_one(clash, host, addresses):
    answers, dialled = clash
    answers += addresses
    with pytest.raises(Unreadable, match="private address"):
        fetch(f"http://{host}/a", allow_private=False)
    assert dialled == []


def test_a_public_page_is_read_through_the_proxy(proxy):
    proxy.serve("http://news.example/a", "text")
    assert fetch("http://news.example/a", allow_private=False)[0] == b"text"


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"])
def test_a_proxy_is_not_asked_for_a_private_address(site, proxy, host):
    with pytest.raises(Unreadable, match="private address"):
        fetch(site.url.replace("127.0.0.1", host), allow_private=False)
    assert proxy.asked == site.asked == []


@pytest.mark.parametrize("no_proxy", ["", "127.0.0.1"])
@pytest.mark.parametrize("path", ["/a", "/robots.txt"])
def test_a_redirect_to_a_private_address_is_refused(site, proxy, monkeypatch, no_proxy, path):
    monkeypatch.setenv("no_proxy", no_proxy)
    proxy.serve(f"http://news.example{path}", status=302, Location=site.serve("/inside", "private"))
    with pytest.raises(Unreadable, match="private address"):
        fetch("http://news.example/a", allow_private=False)
    assert site.asked == [] and all("news.example" in url for url in proxy.asked)


def test_a_redirect_to_a_file_is_not_followed(site, tmp_path):
    (tmp_path / "notes.txt").write_text("private")
    with pytest.raises(Unreadable):
        fetch(site.serve("/a", status=302, Location=(tmp_path / "notes.txt").as_uri()), True)


def test_a_redirect_to_an_unescaped_chinese_path_is_followed(site):
    site.serve(quote("/新闻"), "text")
    assert fetch(site.serve("/a", status=301, Location="/新闻".encode().decode("latin-1")), True)[0] == b"text"


def test_a_redirect_loop_ends(site):
    with pytest.raises(Unreadable, match="redirects too often"):
        fetch(site.serve("/a", status=302, Location="/a"), True)


def test_the_endless_body_of_a_redirect_is_not_read(site):
    assert fetch(site.serve("/a", drip(), 302, Location=site.serve("/b", "text")), True)[0] == b"text"


def test_an_endless_page_stops_at_the_size_cap(site):
    with pytest.raises(Unreadable, match="larger than 10 MB"):
        fetch(site.serve("/a", itertools.repeat(b"x" * 65536)), True)


def test_the_size_cap_counts_unpacked_bytes(site):
    with pytest.raises(Unreadable, match="larger than 10 MB"):
        fetch(site.serve("/a", gzip.compress(bytes(11_000_000)), Content_Encoding="gzip"), True)


@pytest.mark.parametrize("path", ["/a", "/robots.txt"])
def test_a_dripping_server_meets_the_deadline(site, monkeypatch, path):
    monkeypatch.setattr(fetcher, "PAGE_SECONDS", 0.3)
    site.serve(path, drip())
    with pytest.raises(Unreadable, match=r"within 0\.3 s|too slowly"):
        fetch(f"{site.url}/a", True)


def test_a_page_that_breaks_off_is_not_taken_for_whole(site):
    with pytest.raises(Unreadable, match="request failed"):
        fetch(site.serve("/a", "half", Content_Length="1000"), True)


def test_an_error_page_is_not_read(site):
    with pytest.raises(Unreadable, match="answered 403"):
        read(site.serve("/a", html("Denied", ENGLISH), 403))


def test_neither_passwords_nor_cookies_go_to_a_site(site, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("default login me password secret")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    fetch(site.serve("/a", status=302, Location=site.serve("/b", "text"), Set_Cookie="id=1"), True)
    assert not any(headers["Authorization"] or headers["Cookie"] for headers in site.headers)
    assert all(headers["User-Agent"].startswith("editor-agent/") for headers in site.headers)


def test_a_gbk_page_that_names_its_charset_only_in_meta_is_read(site):
    page = read(site.serve("/a", html("东湖港", CHINESE, "gbk")))
    assert page.title == "东湖港" and all(text in page.text for text in CHINESE)


@pytest.mark.parametrize("charset", ["utf-8", "gbk"])
def test_chinese_after_a_long_script_is_read(site, charset):
    data = html("Port", CHINESE, charset, f"<script>{'track(1);' * 40_000}</script>")
    data = data.replace(b'<meta charset="utf-8">', b"")  # UTF-8 is often named only in a header
    assert CHINESE[0] in read(site.serve("/a", data)).text


@pytest.mark.parametrize("media_type", ["application/pdf", "application/octet-stream", "text/html"])
def test_a_pdf_is_read_whatever_it_is_labelled(site, media_type):
    page = read(site.serve("/a", pdf("Harbour report", ENGLISH), Content_Type=media_type))
    assert page.title == "Harbour report" and all(text in page.text for text in ENGLISH)


def test_a_picture_is_not_a_page(site):
    with pytest.raises(Unreadable, match="image/png"):
        read(site.serve("/a", b"\x89PNG", Content_Type="image/png"))


@pytest.mark.parametrize(("group", "applies"), [("research", False), ("reader", False), ("Editor-Agent", True)])
def test_a_group_in_robots_txt_is_matched_by_our_name_alone(site, group, applies):
    site.serve("/robots.txt", f"User-agent: {group}\nDisallow: /\n")
    with pytest.raises(Unreadable, match="robots") if applies else nullcontext():
        assert fetch(site.serve("/page", "text"), True)[0] == b"text"
