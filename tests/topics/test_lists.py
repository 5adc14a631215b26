import csv
import datetime
import io
import random
import subprocess
import sys
import threading
import time
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import openpyxl
import pytest

from editor_agent.errors import Outage, UsageError
from editor_agent.topics import feeds, tables
from editor_agent.topics import lists as topics
from editor_agent.topics.lists import read_topics


@pytest.fixture
def notices():
    return []


@pytest.fixture
def read(tmp_path, monkeypatch, notices):
    def read(name, content, **defaults):
        data = content if isinstance(content, bytes) else content.encode()
        if name == "-":
            monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
            return read_topics("-", defaults, notices.append)
        (tmp_path / name).write_bytes(data)
        return read_topics(str(tmp_path / name), defaults, notices.append)

    return read


def names(assignments):
    return [assignment.topic for assignment in assignments]


def workbook(*sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for index, rows in enumerate(sheets):
        sheet = book.create_sheet(f"S{index + 1}")
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def rss(*items):
    body = "".join(f"<item>{item}</item>" for item in items)
    return f'<?xml version="1.0"?><rss version="2.0"><channel><title>News</title>{body}</channel></rss>'


@pytest.mark.parametrize("name", ["t.txt", "t.md", "-"])
def test_topics_that_look_like_markup_stay_whole(read, name):
    listed = ["Salt, fat, acid", "1973 oil crisis", "3.5 inch disks", "C# vs F#", "-40 degrees", "1973. A year"]
    listed += ["5、6月的天气", "163.com history", "*nix shells", "Sticks, stones, words", "<div> or <span>", '"Dune"']
    assert names(read(name, "\n".join(listed))) == listed


def test_comments_bullets_and_numbers_are_dropped(read):
    text = (
        "# plan\nTopics:\n\n- a\n * b\n•\tc\n- [ ] d\n1. e\n2) f\n---\n3、茶\n（4）酒\n一、米\n- 1. FC Köln\n- #MeToo"
    )
    assert names(read("t.txt", text)) == [*"abcdef茶酒米", "1. FC Köln", "#MeToo"]


def test_a_neighbour_shows_that_a_doubtful_number_counts_the_list(read):
    assert names(read("t.txt", "1.2025年车市\n2.苏超\n3.5G手机")) == ["2025年车市", "苏超", "5G手机"]
    assert names(read("t.txt", "1. a\n2. b\n3.5 inch disks")) == ["a", "b", "3.5 inch disks"]
    assert names(read("t.txt", "999. a\n1000. b\n1001. c")) == ["a", "b", "c"]


def test_markdown_gives_plain_topics(read):
    text = "---\ntitle: x\n---\n\nPlan\n====\n\n<!-- - no\n-->\n- **Tea** in [China](https://example.com/a_(b))\n"
    assert names(read("t.md", text)) == ["Tea in China"]
    [tea] = read("t.md", "# Plan\n\n| Topic | Words |\n|---|--:|\n| Tea, green | 500 |\n")
    assert (tea.topic, tea.words) == ("Tea, green", 500)


@pytest.mark.parametrize("text", ["topic,words\nTea,500", "topic,notes\nTea,x", "Plan\n主题\t字数\nTea\t500"])
def test_standard_input_may_be_a_table(read, text):
    assert names(read("-", text)) == ["Tea"]


def test_one_column_is_never_split(read):
    assert names(read("t.csv", 'Topic\nSalt, fat\n"Tea, ""green"""\n')) == ["Salt, fat", 'Tea, "green"']


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_what_excel_saves(read, notices, encoding):
    text = "选题;;;\r\n\r\n序号;主题;语言;字数\r\n1;苏超为什么火了;英文;１２００字\r\n2;;;\r\n;合计;;1200\r\n"
    [assignment] = read("t.csv", text.encode(encoding))
    assert (assignment.topic, assignment.language, assignment.words) == ("苏超为什么火了", "en", 1200)
    assert ["row 6 is skipped" in notices[0], "ignored columns: '序号'" in notices[1]] == [True, True]


def test_cells_override_defaults_and_fill_the_front_matter(read):
    text = 'TOPIC,Words,brief,title,slug,tags,categories,author\nTea,"1,200",,"On\ntea",tea,"a, b，c、a；d",x,Li\nRice'
    tea, rice = read("t.csv", text, words=500, brief="Short", edition="2027-W01")
    assert (tea.words, tea.brief, tea.edition, rice.words, rice.front) == (1200, "Short", "2027-W01", 500, {})
    assert tea.front == {"title": "On tea", "slug": "tea", "tags": [*"abcd"], "categories": ["x"], "author": "Li"}


def test_sources_are_found_beside_the_list(read, tmp_path):
    files = [tmp_path.resolve() / name for name in ["a.md", "b c.md", "d, e.md"]]
    for file in files:
        file.touch()
    cell = "a.md, b c.md; d, e.md\nhttps://example.com/1,2, https://example.com/3"
    [tea] = read("t.csv", f'topic,sources\nTea,"{cell}"', sources=["https://example.com/other"])
    assert tea.sources == [*map(str, files), "https://example.com/1,2", "https://example.com/3"]
    assert not tea.web


def test_repeats_are_kept_once_and_named_only_when_they_differ(read, notices):
    found = read("t.csv", "topic,words,lang\nTea,,\ntea,,\nTea,500,\nTea,,zh")
    assert [(each.language, each.words) for each in found] == [("en", None), ("zh", None)]
    [notice] = notices
    assert "row 4 repeats 'Tea'" in notice and "row 2" in notice


def test_a_workbook_is_read_from_its_first_sheet_with_a_header(read, notices):
    data = workbook([["Notes"]], [["Topics"], [], [None, "Topic", "Words"], [None, 1984, 800.0]], [["topic"], ["x"]])
    [assignment] = read("t.xlsx", data)
    assert (assignment.topic, assignment.words) == ("1984", 800)
    assert "only the sheet 'S2' is read, not 'S3'" in notices[0]


BAD_LISTS = [
    ("t.txt", "", "has no topics"),
    ("t.csv", "topic,lang\n", "has no topics"),
    ("t.txt", "# x\n\n" + "long " * 200, "line 3, 'long .*limit is 500"),
    ("t.txt", "Topic, audience and tone\nTea", "line 1: .*could be a topic or a table's header"),
    ("t.txt", "Tea\nTopics\nRice", "line 2: .*could be"),
    ("-", "subject,lang\nTea,en", "standard input: line 1: .*could be"),
    ("t.txt", "Tea\ten", "line 1: .*has a tab"),
    ("t.txt", "Caf\ufffd culture", "line 1.*garbled"),
    ("t.txt", "{\\rtf1 Tea}", "format that cannot be read"),
    ("t.xls", b"\xd0\xcf\x11\xe0" + bytes(99), "format that cannot be read"),
    ("t.csv", "Tea,en", "no column named topic"),
    ("t.csv", "topic,主题\na,b", "row 1: two columns"),
    ("t.csv", "topic,lang\nSalt, fat,en", "row 2: 'en' is beyond.*quotes"),
    ("t.csv", 'topic,lang\n"Tea,en\nRice,en', "row 2: the quotes"),
    ("t.csv", "topic,lang\n\n,en", "row 3: 'en' has no topic"),
    ("t.csv", "topic,lang\nTea,Elvish", "row 2, 'Tea': .*'Elvish'"),
    ("t.csv", 'topic,words\n"Tea\ntime",500\nRice,800-900', r"row 3 \(line 4\), 'Rice': words .*'800-900'"),
    ("t.csv", "topic,sources\nTea,gone.md", "row 2.*gone.md"),
    ("t.csv", "topic,sources\nTea," + "x" * 300, "row 2.*sources"),
    ("t.csv", "topic,slug\nTea,a\nRice,A", "row 3: .*taken by row 2"),
    *[("t.csv", f"topic,slug\nTea,{slug}", "row 2.*the slug") for slug in ["../a", "a\\b", "..", "NUL", "a" * 201]],
    ("t.xlsx", workbook([["topic"], [], [datetime.date(2027, 9, 11)]]), "row 3: .*a date"),
    ("t.xlsx", workbook([["topic"], ["#REF!"]]), "row 2: .*formula"),
    ("t.xlsx", workbook([["topic"], ["Tea"]])[:900], "not an Excel workbook"),
    ("t.xml", "<html><body>Hello</body></html>", "not an RSS or Atom feed"),
    ("t.xml", rss("<title>Tea</title>")[:75], "damaged"),
    ("t.txt", "a\n" * (topics.MAX_ROWS + 1), "over 10,000 topics"),
    ("t.csv", "topic,lang\n" + "a,en\n" * (topics.MAX_ROWS + 1), "over 10,000 topics"),
    ("t.txt", b"a" * (topics.MAX_LIST_BYTES + 1), "larger than 5 MB"),
]


@pytest.mark.parametrize(("name", "content", "message"), BAD_LISTS, ids=[case[2] for case in BAD_LISTS])
def test_a_bad_list_is_refused_with_the_place_and_the_cause(read, name, content, message):
    with pytest.raises(UsageError, match=message):
        read(name, content)


def test_a_wrong_option_or_a_missing_file_blames_no_row(read, tmp_path):
    with pytest.raises(UsageError, match=r"^words must"):
        read("t.txt", "Tea", words=5)
    with pytest.raises(UsageError, match=r"gone\.txt: cannot be read"):
        read_topics(str(tmp_path / "gone.txt"), {}, print)


def test_a_workbook_that_unpacks_hugely_is_refused(read):
    file = io.BytesIO(workbook([["topic"], ["Tea"]]))
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings2.xml", bytes(tables.MAX_LIST_UNPACKED))
    with pytest.raises(UsageError, match="unpacks to over 20 MB"):
        read("t.xlsx", file.getvalue())


def test_headlines_become_plain_topics(read, notices):
    feed = rss(
        "<title>Rates - what next - A&amp;P</title><source url='https://example.com'>A&amp;P</source>",
        "<title>Tea is back - Post</title><link>https://news.google.com/rss/articles/x</link>",
        "<title><![CDATA[<b>AT&amp;T</b>&#8217;s plan - part 2]]></title>",
        "<title>Why Vec&lt;T&gt; grows</title>",
        "<description>No headline</description>",
    )
    assert names(read("-", feed)) == ["Rates - what next", "Tea is back", "AT&T’s plan - part 2", "Why Vec<T> grows"]
    assert "item 5 is skipped" in notices[0]


def test_atom_in_gbk(read):
    entry = '<entry><title type="html">&lt;em&gt;苏超&lt;/em&gt;为什么在江苏这么火</title></entry>'
    feed = f'<?xml version="1.0" encoding="GBK"?><feed xmlns="http://www.w3.org/2005/Atom">{entry}</feed>'
    assert names(read("feed", feed.encode("gbk"))) == ["苏超为什么在江苏这么火"]


@pytest.fixture
def site(monkeypatch):
    pages = {"/feed": rss("<title>Tea</title>"), "/quiet": rss(), "/page": "Tea\nRice", "/huge": " " * 6_000_000}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path == "/slow":
                time.sleep(0.5)
            if self.path not in {"/slow", "/reset"}:
                self.send_response(200 if self.path in pages else 503)
                self.end_headers()
                self.wfile.write(pages.get(self.path, "").encode())

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_feed_is_fetched_and_may_be_empty(site):
    assert names(read_topics(f"{site}/feed", {}, print)) == ["Tea"]
    assert read_topics(f"{site}/quiet", {}, print) == []


@pytest.mark.parametrize(
    ("path", "kind", "message"),
    [
        ("/down?token=secret", Outage, "/down: it answered HTTP 503"),
        ("/reset", Outage, "cannot be fetched"),
        ("/slow", Outage, "did not arrive"),
        ("/page", UsageError, "not an RSS or Atom feed"),
        ("/huge", UsageError, "larger than 5 MB"),
    ],
)
def test_a_failed_fetch_is_typed_by_who_must_act(site, monkeypatch, path, kind, message):
    if path == "/slow":
        monkeypatch.setattr(feeds, "FEED_SECONDS", 0.1)
    with pytest.raises(kind, match=message):
        read_topics(site + path, {}, print)


def test_a_text_list_imports_no_heavy_library(tmp_path):
    (tmp_path / "t.txt").write_text("Tea\n")
    code = (
        "import sys; from editor_agent.topics.lists import read_topics;"
        "read_topics(sys.argv[1], {'lang': 'en'}, print);"
        "assert not {'openpyxl', 'feedparser', 'requests'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path / "t.txt"], check=True, cwd=Path(__file__).parents[2])


def test_any_topics_come_back_from_any_kind_of_list(read):
    chance = random.Random(4)
    words = ["1973", "3.5", "C#", "a,b", "x; y", '"so"', "it's", "苏超，火了", "café", "a|b", "-", "(1)", "<b>"]
    for _ in range(40):
        listed = [f"{chance.choice(words[:5])} {' '.join(chance.sample(words, 3))} {n}" for n in range(5)]
        rows = [["Plan"], [], ["Words", "Topic"], *([500, topic] for topic in listed)]
        table = io.StringIO()
        csv.writer(table, delimiter=chance.choice(",;\t")).writerows(rows)
        marker = chance.choice(["", "- ", "{}. ", "{}) "])
        text = "\r\n".join(marker.format(n) + topic for n, topic in enumerate(listed, 1))
        encoding = chance.choice(["utf-8", "utf-8-sig", "utf-16"])
        assert names(read("t.txt", text.encode(encoding))) == listed
        assert names(read(chance.choice(["t.csv", "-"]), table.getvalue().encode(encoding))) == listed
    assert names(read("t.xlsx", workbook(rows))) == listed


def test_any_text_gives_topics_or_a_one_line_message(read):
    chance = random.Random(5)
    pieces = [*'\n\n\n,,;\t|"#- ~', "topic", "words", "sources", "slug", "1.", "茶", "a", "500", "<rss>", "\u200b"]
    for _ in range(500):
        text = chance.choice(["", "topic,sources\n"]) + "".join(chance.choices(pieces, k=chance.randrange(12)))
        try:
            assert all(names(read(chance.choice(["t.txt", "t.md", "t.csv"]), text)))
        except UsageError as error:
            assert "\n" not in str(error)
