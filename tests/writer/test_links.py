import re
from pathlib import Path

import pytest

from editor_agent import write_article, write_batch
from editor_agent.addresses import addresses_in
from editor_agent.assignment import assign
from editor_agent.errors import UsageError
from editor_agent.storage.output_folder import OutputFolder


def links_in(slug):
    text = OutputFolder(Path("output")).text(slug).partition("\n[^1]: ")[0]
    return {url: words for words, url in re.findall(r"(?<!!)\[([^\]]*)\]\((.*?)\)", text)}


def test_the_user_s_addresses_become_links_where_they_fit(sim):
    post, shop, odd = (f"{sim.url}/{path}" for path in ("coastal?utm_source=a", "rural", "zzzz"))
    article = write_article("Harbour cranes", words=400, link=[post, odd], brief=f"Mention our shop ({shop}).")
    assert links_in(article.slug) == {post: "coastal", shop: "rural"} and article.status == "ready"
    assert article.notices == [f"the link {odd} was left out: it fits nowhere in the text"]
    assert not [source for source in article.sources if source.url in (post, shop)]


def test_the_model_can_add_no_address_and_no_word(sim):
    reply = (
        "L1 1 | words that are not there\nL2 2 | Reportedly\nL1 3 | [Reportedly](https://bad.example)\nL1 4 | Report"
    )
    sim.script = lambda request: reply if request.step == "links" else None
    assert links_in(write_article("Harbour cranes", words=300, link=f"{sim.url}/mine").slug) == {}


def test_a_list_has_a_column_of_links(sim):
    Path("topics.csv").write_text(f'topic,links\nCranes,"{sim.url}/coastal, {sim.url}/rural"\n')
    [outcome] = write_batch("topics.csv", words=400).outcomes
    assert set(links_in(outcome.slug).values()) == {"coastal", "rural"}


@pytest.mark.parametrize("link", ["javascript:alert(1)", "example.com/post", "https://ann:secret@example.com"])
def test_what_is_no_public_address_is_refused(link, sim):
    with pytest.raises(UsageError, match="a link must be") as refusal:
        write_article("Harbour cranes", link=link)
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize(
    ("brief", "address"),
    [
        ("See https://a.example/x_(y).", "https://a.example/x_(y)"),
        ("See [this](https://a.example/x?y=1), too", "https://a.example/x?y=1"),
        ("结尾链接到https://a.example/join并鼓励订阅。", "https://a.example/join"),
        ("参见 https://a.example/港口，谢谢", "https://a.example/港口"),
    ],
)
def test_an_address_is_found_in_a_brief_as_people_type_it(brief, address):
    assert addresses_in(brief) == [address]


def test_an_address_in_the_brief_loses_its_token_and_a_source_is_no_link():
    brief = "Use https://a.example/r?token=SECRET#ships and https://b.example/p?key=SECRET&utm_source=x#join"
    asked = assign("Cranes", brief=brief, sources="https://a.example/r?token=SECRET")
    assert asked.all_links == ["https://b.example/p?utm_source=x#join"]
