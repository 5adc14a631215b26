import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from editor_agent.article import Passage, Sentence, Source
from editor_agent.draft import escape, ids_by_mark, parse_draft, parse_like, plain
from editor_agent.language import in_script, length, split_sentences
from editor_agent.render.markdown import render_sentences

IDS = {"1": ["a"], "2": ["b"], "3": ["c"]}


def cited(draft):
    return [(unit.text, "".join(unit.cites)) for unit in parse_draft(draft, IDS)]


def test_a_mark_belongs_to_the_sentence_before_it():
    assert cited("Sales rose.[1] They fell [2, 3]. It ended. [^1] None [0][7]. All [1-3].") == [
        ("Sales rose.", "a"), ("They fell.", "bc"), ("It ended.", "a"), ("None.", ""), ("All.", "abc"),
    ]  # fmt: skip
    assert cited("增长3.5倍。【1】随后回落[2]。") == [("增长3.5倍。", "a"), ("随后回落。", "b")]


@pytest.mark.parametrize("word", ["blocking I/O", "vitamin D", "5 g", "an iPhone", "macOS", "the list", "Ann's"])
def test_a_mark_after_a_letter_or_a_name_is_no_index(word):
    assert cited(f"It is {word}[1][2].") == [(f"It is {word}.", "ab")]


def test_code_passes_through_untouched():
    draft = "Use `a[1]. B` here.[2]\n\n```py\nget('https://api.example/x')[1]\n```"
    assert cited(draft) == [("Use `a[1]. B` here.", "b"), (draft.partition("\n\n")[2], "")]


def test_lists_and_tables_keep_their_shape():
    draft = "1. Open it. Then wait.\n   - gently\n2. Run:\n\n   ```sh\n   ls\n   ```\n\n"
    draft += "| a | b |\n| --- | --- |\n| `x\\|y` | 2 |"
    units = parse_draft(draft, IDS)
    assert [unit.kind for unit in units] == ["step", "item", "step", "code", "header", "row"]
    assert render_sentences(units) == draft


@pytest.mark.parametrize(
    "tail", ["## References\n\nLee (2020). Ships.", "**Sources:**\n\n- Ships", "[1] Lee, Ships", "参考资料：\n1. 船"]
)
def test_a_reference_list_is_dropped(tail):
    assert cited(f"Sales rose.[1]\n\n{tail}") == [("Sales rose.", "a")]


def test_text_goes_on_after_a_source_line():
    assert cited("Source: Lee.\n\nSales rose.[1]") == [("Sales rose.", "a")]


def test_a_repaired_row_must_keep_its_cells():
    row = Sentence("a | b", "row", block=4)
    assert parse_like("| x | y |[2]", row, IDS) == [Sentence("x | y", "row", 4, cites=["b"])]
    assert parse_like("x alone", row, IDS) == []


PARTS = ["word", "字", " ", " ", ". ", "。", "*", "**", "_", "`", "[", "]", "(", ")", "!", "<", ">", "&", "#", "\\",
         "|", "1.", "-", "{{",
         "&lt;", "[a](http://x.example)", "![a](b.png)", "<img src=x>", "<script>", "[1]", "~"]  # fmt: skip


SENTENCES = [
    "Sales rose 3.5% in 2024.",
    "Dr. Lee **left** the U.S. firm.",
    "Was it `a.b` or not?",
    "大桥正在重建。",
    "2021年封闭。",
]
MARKS = [("[1]", "a"), ("[2][3]", "bc"), ("[1, 3]", "ac"), ("【2】", "b"), ("[^3]", "c")]


def texts_of(parts):
    return st.lists(st.sampled_from(parts), max_size=14).map("".join)


seeded = settings(derandomize=True, database=None, deadline=None, max_examples=800)


@seeded
@given(texts_of([*PARTS, "\n", "\n\n"]) | st.text(max_size=30))
def test_no_draft_renders_a_link_an_image_or_html(draft):
    blocks = MarkdownIt("commonmark").enable("table").parse(render_sentences(parse_draft(draft, IDS)))
    kinds = {token.type for block in blocks for token in [block, *(block.children or [])]}
    assert not kinds & {"link_open", "image", "html_inline", "html_block"}


@seeded
@given(texts_of(PARTS).map(str.strip))
def test_escaped_text_reads_back_as_it_was_and_sentences_join_up_again(text):
    assert plain(escape(text)) == text
    assert "".join(split_sentences(text)) == text


@settings(seeded, max_examples=200)
@given(st.lists(st.tuples(st.sampled_from(SENTENCES), st.sampled_from(MARKS)), min_size=1, max_size=6))
def test_each_sentence_keeps_its_words_and_its_own_marks(told):
    draft = " ".join(sentence + mark for sentence, (mark, _) in told)
    assert cited(draft) == [(sentence, cites) for sentence, (_, cites) in told]


def test_a_drift_into_the_other_script_is_mended_and_nothing_else():
    assert in_script("台灣皇后走了三公里，联賽火爆", "zh-Hant") == "台灣皇后走了三公里，聯賽火爆"
    assert in_script("后来这几个人并没有关系", "zh-Hant") == "後來這幾個人並沒有關係"
    assert in_script("聯賽火爆", "zh") == "联赛火爆"


def test_chinese_is_counted_in_characters():
    assert length("增长3.5倍。GPT很快。") == 7


@pytest.mark.parametrize(
    ("draft", "texts"),
    [
        (
            "ASP.NET ships at 7 p.m. Tuesday. **Cost.** It is free.",
            ["ASP.NET ships at 7 p.m. Tuesday.", "**Cost**.", "It is free."],
        ),
        ("### Sources\n\nVitamin D comes from fish.[1]", ["Vitamin D comes from fish."]),
        ("这是**“苏超”**的开始。增长**5%**以上。", ["这是“苏超”的开始。", "增长5%以上。"]),
    ],
)
def test_good_text_is_neither_lost_nor_mangled(draft, texts):
    assert [text for text, _ in cited(draft)] == texts


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("de", ["Der 1. FC Köln stieg in die 2. Bundesliga ab.", "Das war 1998.", "Er kam z. B. am 3. Mai zurück."]),
        ("fr", ["Le maire a reçu M. Dupont et Mme Roy.", "Il est parti."]),
        ("da", ["Han vandt den 3. Tour de France.", "Så stoppede han."]),
        ("en", ["It rose to 45.", "Then J. K. Lee left the BBC.", "It was 5 °C.", "Nobody came."]),
    ],
)
def test_a_language_s_own_sentences_are_kept_whole(language, sentences):
    assert [plain(unit.text) for unit in parse_draft(" ".join(sentences), {}, language)] == sentences


def test_a_citation_mark_ends_a_sentence_after_an_initial_or_an_ordinal():
    units = parse_draft("Er wurde 3.[1] Es fehlte Vitamin D.[1] Dann ging er.", {"1": ["a"]}, "de")
    assert [unit.cites for unit in units] == [["a"], ["a"], []]


@pytest.mark.parametrize(
    ("draft", "text", "cites"),
    [
        ("It reads speed[2] first.[1]", "It reads speed[2] first.", [1]),
        ("It opened in Leith[2] first.[1]", "It opened in Leith first.", [2, 1]),
        ("It opened.<sup>3</sup>", "It opened.", [3]),
        ("It opened in 1932<sup>2,3</sup>.", "It opened in 1932.", [2, 3]),
        ("港口已经开放<sup>3</sup>。", "港口已经开放。", [3]),
        ("It has 5 km<sup>2</sup> and 10<sup>3</sup> cells.[1]", "It has 5 km² and 10³ cells.", [1]),
        ("It grows as height<sup>3</sup>.[1]", "It grows as height³.", [1]),
    ],
)
def test_what_the_passages_have_is_notation_and_the_rest_are_citations(draft, text, cites):
    passages = [Passage(str(n), Source("A"), "Then speed[2] grows as height³.") for n in (1, 2, 3)]
    [unit] = parse_draft(draft, ids_by_mark(enumerate(passages, 1)))
    assert (plain(unit.text), unit.cites) == (text, list(map(str, cites)))
