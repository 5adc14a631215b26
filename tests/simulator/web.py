"""A made-up web: any query finds pages about itself, full of names and figures that can be checked."""

import html
import random
import re
import zlib
from functools import lru_cache
from urllib.parse import quote

PEOPLE = ["Alder", "Birch", "Cedar", "Dogwood", "Elm", "Fir", "Hazel", "Juniper", "Larch", "Maple", "Oak", "Pine"]
WORDS = re.findall(
    r"\w+",
    """budget harbour schedule licence reservoir warehouse pipeline contract tariff museum stadium railway clinic
    laboratory archive festival orchard bridge airport factory library market network canal foundry academy
    observatory terminal workshop cooperative registry gallery vineyard quarry depot theatre nursery shipyard""",
)
VERBS = ["expanded", "reviewed", "financed", "replaced", "inspected", "reopened", "measured", "leased", "restored"]
TRAITS = ["regional", "northern", "coastal", "public", "older", "rural", "central", "shared", "temporary", "private"]
ZH_NAMES = ["青松", "白杨", "银杏", "红枫", "翠竹", "梧桐", "香樟", "垂柳", "云杉", "海棠"]
ZH_WORDS = re.findall(
    "..",
    "港口预算水库仓库管道合同球场铁路诊所档案果园桥梁机场工厂市场网络运河学院码头车间剧院船厂展馆农场医院社区公园电站",
)
ZH_VERBS = re.findall("..", "扩建审查资助更换检修重启测量租用修复改造")
ZH_TRAITS = re.findall("..", "北部沿海公共老旧乡村中心共享临时民营新建")


def is_chinese(text):
    return bool(re.search("[\u4e00-\u9fff]", text))


def sentence(dice, subject, chinese):
    figure, year = dice.randrange(120, 9000), dice.randrange(1990, 2026)
    if chinese:
        a, b, c, d = (dice.choice(ZH_TRAITS) + word for word in dice.sample(ZH_WORDS, 4))
        who, did, then = dice.choice(ZH_NAMES), *dice.sample(ZH_VERBS, 2)
        return dice.choice([
            f"{year}年，{who}协会{did}了{a}，涉及{figure}处{b}和{c}。",
            f"{who}协会为{subject}{did}了{a}，并{then}了{b}。",
            f"在{a}附近，{who}协会{did}了{b}和{c}，随后{then}了{d}。",
        ])  # fmt: skip
    a, b, c = (f"{dice.choice(TRAITS)} {word}" for word in dice.sample(WORDS, 3))
    who, did, then = dice.choice(PEOPLE), *dice.sample(VERBS, 2)
    return dice.choice([
        f"In {year}, the {who} Institute {did} the {a}, which serves {figure:,} users of the {b} and the {c}.",
        f"For {subject}, the {who} Institute {did} the {a} and then {then} the {b}.",
        f"Near the {a}, the {who} Institute {did} the {b} before it {then} the {c} as well.",
    ])  # fmt: skip


def paragraphs(query, number):
    dice, chinese = random.Random(f"{query}/{number}"), is_chinese(query)
    words = re.findall(r"[^\W\d_]{1,6}" if chinese else r"[^\W\d_]+", query) or ["this"]
    for _ in range(dice.randrange(14, 26)):
        start = dice.randrange(len(words))
        subject = "".join(words[start : start + 1]) if chinese else " ".join(words[start : start + 3])
        yield ("" if chinese else " ").join(sentence(dice, subject, chinese) for _ in range(4))


def page_title(query, number):
    return f"{query[:60]} ({'ABCDEFGHIJ'[number % 10]})"


@lru_cache(maxsize=4096)
def _snippet(query, number):
    return next(paragraphs(query, number))[: 70 if is_chinese(query) else 155] + " ..."


def results(query, sites, count=10):
    first = zlib.crc32(query.encode())
    return [
        {
            "title": page_title(query, number),
            "link": f"{sites[(first + number) % len(sites)]}/page/{number}/{quote(query, safe='')}",
            "snippet": _snippet(query, number),
            "position": number + 1,
        }
        for number in range(count)
    ]


_MENU = "".join(f'<li class="menu-item"><a href="/tag/{n}">{WORDS[n % len(WORDS)]} news</a></li>' for n in range(250))
_SCRIPT = "window.queue.push([1,2,3]);" * 2100


@lru_cache(maxsize=4096)
def _body(query, number):
    return "".join(f"<p>{html.escape(text)}</p>" for text in paragraphs(query, number))


def page(query, number):
    """About 100 KB, most of it script and menus, as on the real web."""
    title, body = html.escape(page_title(query, number)), _body(query, number)
    return (
        f"<html><head><meta charset=utf-8><title>{title}</title><script>{_SCRIPT}</script></head><body>"
        f"<nav><ul>{_MENU}</ul></nav><article><h1>{title}</h1>{body}</article><footer><ul>{_MENU}</ul></footer>"
        "</body></html>"
    )
