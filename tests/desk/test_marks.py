import re

from editor_agent.article import Sentence
from editor_agent.desk.marks import against, marked
from editor_agent.draft import parse_draft
from editor_agent.render.html import to_html

TEXT = """Sales **rose** & fell.[^1] See [the report](https://a.example). 港口很忙。

- One < two

| Port | Ships |
|---|---|
| Leith | 12[^1] |

```
a[1] | b
```

[^1]: A source
"""


def test_every_unit_is_found_and_the_text_is_left_as_it_was():
    html, units = to_html(TEXT).body, parse_draft(TEXT.partition("[^1]:")[0], {})
    result = marked(html, units, first=1)
    assert re.findall(r'data-n="(\d)" tabindex', result) == list("1234567")
    assert re.sub("</?span[^>]*>", "", result) == html
    assert re.findall(r'data-n="6"[^>]*>([^<]*)', result) == ["Leith", "12"]


def test_a_sentence_that_is_not_there_does_not_hide_the_rest():
    filler = "A long opening line " * 8 + "ends."
    units = [Sentence("The end."), Sentence(filler), Sentence("The end.")]
    assert re.findall(r'data-n="(\d)"', marked(to_html(f"{filler} The end.").body, units, first=0)) == ["1", "2"]


def test_only_the_words_that_changed_stand_out():
    assert (
        against("The <gray> sky is low.", ["Ships.", "The <grey> sky is low."]) == "The &lt;<b>gray</b>&gt; sky is low."
    )
    assert against("港口今年很忙。", ["港口去年很忙。"]) == "港口<b>今</b>年很忙。"
    assert against("Ships came.", ["Nothing like it was said before."]) == "Ships came."
