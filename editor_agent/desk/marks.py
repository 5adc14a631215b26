"""Marks on text: where each checked sentence stands in the very HTML that will go out, and which words changed."""

import re
from difflib import SequenceMatcher
from html import unescape
from itertools import groupby

from markupsafe import Markup, escape

from editor_agent.article import Sentence
from editor_agent.draft import plain
from editor_agent.language import HAN

_TAG = re.compile(r"(<sup>.*?</sup>|<[^>]*>)")
_WORD = re.compile(rf"[^\W{HAN}]+|.", re.DOTALL)
_ALIKE = 0.7  # below this, two sentences are not versions of one
_SLACK = 80  # characters that may stand between two sentences and belong to neither


def marked(html: Markup, sentences: list[Sentence], first: int) -> Markup:
    """Each sentence's text in spans that carry its number, counted from `first`. A sentence not found gets none."""
    pieces = _TAG.split(str(html))
    texts = {place: unescape(pieces[place]) for place in range(0, len(pieces), 2)}
    spots = [(place, at) for place, text in texts.items() for at, letter in enumerate(text) if _counts(letter)]
    letters = "".join(texts[place][at] for place, at in spots)
    spans: dict[int, list[tuple[int, int, str]]] = {}
    cursor, slack = 0, _SLACK
    for number, sentence in enumerate(sentences, first):
        words = "".join(sentence.text.splitlines()[1:-1]) if sentence.kind == "code" else plain(sentence.text)
        wanted = "".join(filter(_counts, words))
        start = letters.find(wanted, cursor, cursor + slack + len(wanted))
        if start < 0:
            slack += len(wanted)
            continue
        cursor, slack = start + len(wanted), _SLACK
        focus = ' tabindex="0" role="button"'  # once for a sentence, however many tags cut it up
        classes = f"{sentence.verdict} repaired" if sentence.repaired else sentence.verdict
        for place, group in groupby(spots[start:cursor], lambda spot: spot[0]):
            inside = [at for _, at in group]
            tag = f'<span class="sentence {escape(classes)}" data-n="{number}"{focus}>'
            spans.setdefault(place, []).append((inside[0], inside[-1] + 1, tag))
            focus = ""
    for place, found in spans.items():
        text, done, pieces[place] = texts[place], 0, ""
        for start, end, tag in found:
            pieces[place] += f"{escape(text[done:start])}{tag}{escape(text[start:end])}</span>"
            done = end
        pieces[place] += str(escape(text[done:]))
    return Markup("".join(pieces))


def against(text: str, others: list[str]) -> Markup:
    """If one of `others` is another version of the text, the words that this other version lacks are made bold."""
    words = _WORD.findall(text)
    matchers = (SequenceMatcher(None, words, _WORD.findall(other), autojunk=False) for other in others)
    nearest = max(matchers, key=SequenceMatcher.ratio, default=None)
    if not nearest or nearest.ratio() < _ALIKE:
        return escape(text)
    runs = [(step, "".join(words[start:end])) for step, start, end, _, _ in nearest.get_opcodes() if start < end]
    return Markup().join(run if step == "equal" else Markup("<b>{}</b>").format(run) for step, run in runs)


def _counts(letter: str) -> bool:
    """Spaces and a table's bars differ between Markdown and HTML."""
    return not letter.isspace() and letter != "|"
