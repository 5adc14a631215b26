"""A change to one part of index.md leaves every other part as a person wrote it."""

from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from editor_agent.article import Passage, Section, Sentence, Source
from editor_agent.draft import escape, parse_draft
from editor_agent.editing.edited_text import read_back
from editor_agent.editing.splices import with_section, with_title
from editor_agent.render.markdown import render_article, split_front_matter
from tests.samples import PASSAGE, make_article

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)
OWN_BLOCKS = [
    "My *own* words, with [a link](https://mine.example/a_(b)).",
    "```md\n## No heading\n```",
    "> ## Nor this\n> A quotation.",
    "<!-- a note -->",
    "{{< figure src='a.png' >}}",
    "### A lesser heading",
    "- one\n- two  \n  wrapped",
    "| a | b |\n|---|---|\n| 1 | 2 |",
    "编辑加的一句。",
]
NEW = Passage.of(Source("Port news", "https://news.example/port"), "The port has a new ferry.")


def edited(blocks_by_section):
    """An article as it is read back, and its text, with a person's blocks at the start of each section."""
    sections = [
        Section(Sentence(f"Part {n}", "heading"), parse_draft(f"Fact {n} holds.[1]", {"1": [PASSAGE.id]}), [PASSAGE])
        for n in range(len(blocks_by_section))
    ]
    article = make_article(sections=sections)
    text = render_article(article)
    for n, blocks in enumerate(blocks_by_section):
        text = text.replace(f"Fact {n} holds.", "\n\n".join([*blocks, f"Fact {n} holds."]))
    return read_back(article, text), text


edits = st.lists(st.lists(st.sampled_from(OWN_BLOCKS), max_size=3), min_size=2, max_size=4)


@seeded
@given(edits, st.integers(0, 3))
def test_a_new_sentence_leaves_all_else_to_the_letter(blocks_by_section, choice):
    article, text = edited(blocks_by_section)
    place = choice % len(blocks_by_section)
    *theirs, fact = article.sections[place].sentences
    new = replace(fact, text="A ferry came.", cites=[NEW.id])
    section = replace(article.sections[place], sentences=[*theirs, new], passages=[PASSAGE, NEW])
    before, _, rest = text.partition(f"## Part {place}\n")
    own, _, after = rest.partition(f"Fact {place} holds.[^1]")
    note = "[^2]: [Port news](https://news.example/port), news.example\n"
    assert (
        with_section(text, article, place, section) == f"{before}## Part {place}\n{own}A ferry came.[^2]{after}{note}"
    )


@seeded
@given(
    edits,
    st.text("ab 港:#'\"\\[]*-1", min_size=1, max_size=120).map(lambda title: " ".join(title.split())).filter(bool),
)
def test_any_title_reads_back_and_changes_nothing_below_the_cover(blocks_by_section, title):
    _, text = edited(blocks_by_section)
    new = with_title(text, escape(title))
    assert split_front_matter(new)[0] == split_front_matter(text)[0] | {"title": title}
    assert new.partition("(cover.png)")[2] == text.partition("(cover.png)")[2]
