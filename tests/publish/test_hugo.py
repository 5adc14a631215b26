import random
import shutil
import subprocess

import pytest

from editor_agent.article import Sentence
from editor_agent.draft import escape
from tests.publish.articles import AWKWARD, CREDIT, CREDIT_LINKS, add, edit, illustrate, read_page, run_export

LAYOUT = """<!doctype html><meta charset="utf-8"><title>{{ .Title }}</title>
<meta name="description" content="{{ .Description }}">
{{ with .Resources.GetMatch "cover.png" }}<img id="cover" src="{{ .RelPermalink }}" width="{{ .Width }}">{{ end }}
{{ range .GetTerms "tags" }}<a class="tag" href="{{ .RelPermalink }}">{{ .LinkTitle }}</a>{{ end }}
<main>{{ .Content }}</main>"""


@pytest.fixture
def build(outputs, site):
    """Export into a new Hugo site, build it, and give the folder of the posts."""
    if not shutil.which("hugo"):
        pytest.skip("Hugo is missing")

    def build(name="hugo.toml"):
        (site / "layouts").mkdir(parents=True)
        (site / "layouts" / "all.html").write_text(LAYOUT)
        settings = 'baseURL = "https://blog.example/"\n[markup.goldmark.extensions.typographer]\ndisable = true'
        (site / "layouts" / "list.html").write_text("<meta charset=utf-8>{{ range .Pages }}{{ .Summary }}{{ end }}")
        (site / name).write_text(settings if name.endswith("toml") else '{"baseURL": "https://blog.example/"}')
        assert {outcome.result for outcome in run_export("hugo", outputs, site).values()} == {"created"}
        done = subprocess.run(["hugo", "--panicOnWarning"], cwd=site, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stdout + done.stderr
        return site / "public" / "posts"

    return build


def test_hugo_builds_the_bundles_with_cover_tags_and_footnotes(outputs, build):
    english = add(outputs, front={"slug": "harbour", "categories": ["Ports"], "author": "A. Workspace"})
    edit(outputs, english, "language: en", "lang: en\nweight: 3")
    chinese = add(outputs, "港口", "港口去年接待了 12,000 艘船。[1]", tags=["航运"])
    posts = build()
    for name, tag, notice in [("harbour", "Shipping", "written with AI"), (chinese, "航运", "本文由 AI 生成")]:
        page = read_page(posts / name / "index.html")
        assert page.xpath("//img[@id='cover']/@width") == ["1200"]
        assert (posts / name / "cover.png").is_file()
        assert page.xpath("//a[@class='tag']/text()") == [tag]
        assert page.xpath("//*[@class='footnotes']//a/@href")[0] == "https://harbour.example/report"
        assert notice in page.text_content()


def test_a_caption_stands_under_its_picture_and_stays_text(outputs, build):
    credited = illustrate(outputs, add(outputs))
    awkward = illustrate(outputs, add(outputs, "The quay"), f"*{escape(AWKWARD)}*")
    posts = build()
    for slug, words in [(credited, CREDIT), (awkward, AWKWARD)]:
        figures = read_page(posts / slug / "index.html").xpath("//figure[img]")
        assert [figure.text_content().strip() for figure in figures] == [words, words]
    assert read_page(posts / credited / "index.html").xpath("//figcaption//a/@href") == CREDIT_LINKS * 2


def test_titles_headings_and_tags_stay_text(outputs, site, build):
    tags = ["../../../out", "C++", "C#", "TCP/IP", "..", "<b>", "1e3", "港" * 200, "a: b", "50%", "v1.", "index.html"]
    titles = [AWKWARD, "1e3", "0o17", "no", "- [x]: {a}", "---", "<!--more-->", "a\u2028b 🚢"]
    body = '### Sets {style="color:red"}\n\nText.'
    slugs = [add(outputs, title, body, lead=[Sentence(escape(AWKWARD))], tags=tags) for title in titles]
    posts = build()
    for title, slug in zip(titles, slugs, strict=True):
        page = read_page(posts / slug / "index.html")
        assert page.findtext(".//title") == " ".join(title.split())
        assert page.xpath("//meta[@name='description']/@content") == [AWKWARD]
        assert page.findtext(".//main/p") == AWKWARD
        assert page.findtext(".//h3") == 'Sets {style="color:red"}'
        assert not page.xpath("//script | //b")
    assert not list(site.parent.glob("out")) + list(site.glob("out"))


def test_any_code_comes_out_of_hugo_as_it_went_in(outputs, build):
    pieces = ["{{<", "{{%", ">}}", "%}}", "{{", "}}", "/*", "*/", " ", "\n", "x", '"', "{% raw %}", "<!--more-->", "港"]
    chance = random.Random(1)
    codes = ["a" + "".join(chance.choices(pieces, k=chance.randint(1, 8))) + "z" for _ in range(120)]
    slugs = [add(outputs, f"Code {n}", f"```\n{code}\n```\n\nAfter.[1]") for n, code in enumerate(codes)]
    posts = build()
    for code, slug in zip(codes, slugs, strict=True):
        page = read_page(posts / slug / "index.html")
        assert page.find(".//pre").text_content().strip() == code
        assert page.xpath("//main/p")[-1].text_content() == "This article was written with AI."


@pytest.mark.parametrize("name", ["config.yaml", "hugo.yml", "config.json"])
def test_a_site_is_known_by_any_name_of_its_settings(name, outputs, build):
    slug = add(outputs)
    assert (build(name) / slug / "index.html").is_file()


def test_lists_have_no_broken_cover_and_marks_stand_apart_and_bold_is_bold(outputs, build):
    slug = add(outputs)
    edit(outputs, slug, "2025.[^1]", "2025.[^1][^2] `[^1][^2]` 甲**“要点：”**乙\n\n[^2]: Another")
    posts = build()
    listed, page = read_page(posts / "index.html"), read_page(posts / slug / "index.html")
    assert not listed.xpath("//img") and "The harbour is busy." in listed.text_content()
    assert "2025.1\xa02 [^1][^2] 甲“要点：”乙" in page.text_content() and page.findtext(".//strong") == "“要点：”"


def test_a_source_has_one_way_back_and_a_mark_is_not_copied_into_a_figure(outputs, build):
    table = "| Quay | Ships |\n| --- | --- |\n| North | 822 [1] |\n| South | 410 [1] |"
    slug = add(outputs, "Cranes", f"- Up by 822 [1]\n\n{'It is busy![1] ' * 23}\n\n{table}")
    edit(outputs, slug, "Up by", "Mine.[^mine] Up by")
    edit(outputs, slug, "\n[^1]: ", "\n[^mine]: A remark\n[^1]: ")
    page = read_page(build() / slug / "index.html")
    assert len(page.xpath("//a[@class='footnote-backref']")) == 2 and len(page.xpath("//a[@href='#fn:2']")) == 25
    assert "Harbour report" in page.get_element_by_id("fn:2").text_content()
    assert [cell.text_content() for cell in page.iter("td")] == ["North", "822", "South", "410"]
    assert "822\xa02" in page.text_content() and "busy!²" in page.text_content()
