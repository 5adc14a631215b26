"""A revision, made in a person's own text.

Sentences are all that a model sees and gives. The person's file has more: pictures, links, comments, shortcodes, their
own footnotes, and their way of wrapping lines and marking lists. So only the words that differ between the old
sentences and the new are changed in it.
"""

import re
from collections.abc import Container
from difflib import SequenceMatcher

from editor_agent.errors import ArticleError
from editor_agent.language import UNSPACED
from editor_agent.messages import say
from editor_agent.render.markdown import CAPTION, without_captions

_ADDRESS = r"\((?:[^()\n]|\([^()\n]*\))*\)"
_EMBED = rf"(?:<!--(?s:.*?)-->|\{{\{{[<%].*?[>%]\}}\}}|<iframe\b.*?</iframe>|!\[[^\]\n]*\]{_ADDRESS})"
_NOTE = r"\[\^[\w-]+\]:.*(?:\n+(?: {4}|\t).*)*"
_BLOCK = rf"!\[.*\]\(.*\) *{CAPTION}|(?:{_EMBED}[ \t]*)+|{_NOTE}"
_OWN = rf"^(?:{_BLOCK})(?:\n+|\Z)|{_EMBED}|\[(?=[^\]\[^\n][^\]\[]*\]{_ADDRESS})|\]{_ADDRESS}"
_CODE = r"^ *(?P<fence>```+)(?s:.*?)^ *(?P=fence)|`[^`\n]+`"
_MARK = r"\[\^(?P<name>[\w-]+)\]"
_TOKEN = re.compile(rf"(?m){_CODE}|\\.|(?P<own>{_OWN})|{_MARK}|[^\W_{UNSPACED}]+|\s+|.")
_LINK = re.compile(rf"(?<![!\\])\[([^\]\[^][^\]\[]*)\]{_ADDRESS}")

WOULD_BREAK = say("would-break-link")


def linked_words(text: str) -> list[str]:
    return [" ".join(words.split()) for words in _LINK.findall(without_captions(text))]


def has_embeds(text: str) -> bool:
    """Or links. The definitions of footnotes do not count."""
    return any(each["own"] and not each["own"].startswith("[^") for each in _TOKEN.finditer(text))


def merged(theirs: str, old: str, new: str, sources: Container[str]) -> str:
    """`old` and `new` are the sentences as we would write them. `sources` has the names of the footnotes that cite."""
    found = list(_TOKEN.finditer(theirs))
    tokens = [each[0] for each in found]
    own = {place for place, each in enumerate(found) if each["own"] or (each["name"] and each["name"] not in sources)}
    before, after = _tokens(old), _tokens(new)
    starts, ends = _places(before, tokens, own)
    result, copied = "", 0
    for step, a, b, c, d in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if step == "equal":
            continue
        start = max(copied, starts[a])
        end = max(start, ends[b]) if b > a else start
        result += "".join(tokens[copied:start] + after[c:d])
        for place in sorted(own.intersection(range(start, end))):
            is_a_block = tokens[place].endswith("\n")
            result = (result.rstrip() + "\n\n" if is_a_block else result) + tokens[place]
        copied = end
    result += "".join(tokens[copied:])
    if len(linked_words(result)) < len(linked_words(theirs)):
        raise ArticleError(WOULD_BREAK)
    return result


def _tokens(text: str) -> list[str]:
    return [each[0] for each in _TOKEN.finditer(text)]


def _places(ours: list[str], theirs: list[str], own: set[int]) -> tuple[list[int], list[int]]:
    """For each gap between our tokens: where the token after it starts among theirs, and where the one before it ends.
    What is the person's own may stand between the two."""
    shared = [place for place in range(len(theirs)) if place not in own]
    alike = SequenceMatcher(None, _unwrapped(ours), _unwrapped([theirs[place] for place in shared]), autojunk=False)
    starts, ends = [0] * (len(ours) + 1), [0] * (len(ours) + 1)
    for step, a, b, c, d in alike.get_opcodes():
        for i in range(a, b):
            first, last = (c + i - a, c + i - a) if step == "equal" else (c, d - 1)
            ends[i + 1] = shared[last] + 1 if last >= 0 else 0
            starts[i] = shared[first] if first <= last else ends[i + 1]
    starts[-1] = ends[-1]
    while starts[-1] in own and not theirs[starts[-1]].endswith("\n"):  # a link's end, or a footnote's mark
        starts[-1] += 1
    return starts, ends


def _unwrapped(tokens: list[str]) -> list[str]:
    return [" " if token.isspace() and token.count("\n") < 2 else token for token in tokens]
