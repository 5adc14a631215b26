import random

import pytest

from editor_agent.article import Source
from editor_agent.sources.dossier import choose
from editor_agent.sources.passages import size
from editor_agent.sources.splitter import cut
from tests.simulator import web


def page(name, number=0, more=""):
    return cut(Source(name, f"https://{name}.example"), "\n".join(web.paragraphs("harbour", number)) + more)


def test_a_second_copy_stays_out_but_an_updated_figure_goes_in():
    story = "\n## Toll\n" + " ".join(web.paragraphs("harbour", 9))[:450] + " The toll stands at {}."
    first, copy, update = (page(name, more=story.format(toll)) for name, toll in [("a", 40), ("b", 40), ("c", 400)])
    assert choose(copy + update, ["harbour"], 10**6, first) == update[-1:]


def test_a_long_manual_gives_the_stretch_that_was_asked_for_and_leaves_room_for_a_short_page():
    chapters = ["\n".join(web.paragraphs("harbour", number)) for number in range(20)]
    chapters[12] += "\nTo dredge the channel, hire a dredger.\n"
    manual, short = cut(Source("manual"), "\n".join(chapters)), page("note", 99, "\nThey dredge it yearly.")[-2:]
    chosen = choose(manual + short, ["dredge channel"], 5_000)
    [at] = [i for i, passage in enumerate(manual) if "dredger" in passage.text]
    assert set(manual[at - 1 : at + 2] + short) <= set(chosen)


@pytest.mark.parametrize("seed", range(5))
def test_passages_are_whole_in_their_pages_order_never_twice_and_within_the_room(seed):
    dice = random.Random(seed)
    found = [passage for number in range(4) for passage in page(f"site{number}", dice.randrange(50))]
    room, known = dice.randrange(30_000), dice.sample(found, 5)
    chosen = choose(found + dice.sample(found, 9), [dice.choice(web.WORDS)], room, known)
    assert chosen == [passage for passage in found if passage in chosen and passage not in known]
    assert sum(size(passage.text) for passage in chosen) <= room
