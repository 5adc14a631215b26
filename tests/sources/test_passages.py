import random

import pytest

from editor_agent.article import Source
from editor_agent.sources.passages import size
from editor_agent.sources.splitter import PASSAGE_BYTES, cut

PIECES = [
    "harbour ",
    "Dr. Lee ",
    "3.5",
    "12,000 ",
    "苏超联赛",
    "。",
    ". ",
    "！”",
    "🚢",
    "é",
    "\n",
    "\n\n",
    "\n## ",
    ":\n",
]
RUNS = ["x" * 900, "港" * 500, "word " * 300, "🚢" * 200 + "a" * 700]


@pytest.mark.parametrize("seed", range(4))
def test_cutting_loses_nothing_invents_nothing_and_keeps_passages_small(seed):
    dice = random.Random(seed)
    for _ in range(50):
        pieces = dice.sample(PIECES, dice.randint(1, len(PIECES)))
        text = "".join(dice.choice(RUNS if dice.random() < 0.005 else pieces) for _ in range(dice.randrange(600)))
        passages = cut(Source("Notes"), text)
        assert "".join("".join(passage.text.split()) for passage in passages) == "".join(text.split())
        assert all(0 < size(passage.text) <= 5 * PASSAGE_BYTES for passage in passages)


def test_chinese_is_cut_at_its_full_stops_and_never_inside_a_figure():
    passages = cut(Source("Notes"), "今年的场均观众增长了3.5倍，门票收入达到12.75亿元。" * 60)
    assert len(passages) > 3 and all(p.text.startswith("今年") and p.text.endswith("亿元。") for p in passages)


def test_a_code_block_stays_whole():
    code = "```python\n" + "total = a[1] ** 2\n\n" * 50 + "```"
    assert any(code in passage.text for passage in cut(Source("Notes"), f"Some words. {'More. ' * 90}\n{code}\nEnd."))
