"""A text's length, its sentences and its searchable terms."""

import re
import threading
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import chain, pairwise
from typing import Any

HAN = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"
KANA = "\u3041-\u30fa\u30fc"
UNSPACED = f"{HAN}{KANA}\u0e01-\u0e4e"  # scripts that put no space between words; the last is Thai
_VOWEL_SIGNS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_LETTERS = rf"(?:[a-zA-Z0-9]+|[^\W_{UNSPACED}]|[{_VOWEL_SIGNS}])+"  # the first choice only saves time
WORD = re.compile(rf"{_LETTERS}(?:['’.,-]{_LETTERS})*")
HAN_CHARACTER, UNSPACED_CHARACTER = re.compile(f"[{HAN}]"), re.compile(f"[{UNSPACED}]")
_TERM = re.compile(rf"([{UNSPACED}]+)|(\d+(?:[.,]\d+)*|[^\W\d_{UNSPACED}]+)")
_SIGNS, _RAISED, _LOWERED = "0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻", "₀₁₂₃₄₅₆₇₈₉₊₋₋"
_LONGEST_REMEMBERED = 30  # characters; a longer run, as in Chinese, seldom comes twice
_STRETCH = 3_000  # characters that the splitter is given at once; its time grows with their square
# What the splitter takes for a sentence's end, with the character after it: ASP.NET, 7 p.m. Tuesday.
_NO_END = re.compile(r"(?:\.[A-Za-z]|\b(?:[ap]\.m|approx|vs|Dr|Mrs?|Ms)\. .)$", re.ASCII)
# An initial or an ordinal may or may not end a sentence. Joining two sentences does less harm than cutting one.
_INITIAL, _ORDINAL = re.compile(r"(?<![\w.°'’/-])[^\W\d_]\.\s*$"), re.compile(r"(?<![\w.,:])\d{1,3}\.\s*$")
_UNPRINTABLE = re.compile(
    "\x1b\\[[0-9;]*m|[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ud800-\uf8ff\ufeff]"
)
STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a about after also an and any are as at be been before being between both but by can could did do does
        during each for from had has have he her here him his how i if in into is it its may might of on or other our
        over s she should so some such t than that the their them then there these they this those through to under up
        was we were what when where which while who whom whose why will with would you your""",
    )
)
_stemmers = threading.local()  # a Snowball stemmer may not be shared between threads


@cache
def _converter(direction: str) -> Any:
    import opencc

    return opencc.OpenCC(direction)


def simplified(text: str) -> str:
    return str(_converter("t2s").convert(text)) if HAN_CHARACTER.search(text) else text


def in_script(text: str, language: str) -> str:
    """Mend a text that drifted into the other Chinese script. One that did not is left exactly as it is."""
    if language == "zh":
        return simplified(text)
    if language != "zh-Hant":
        return text
    traditional = str(_converter("s2tw").convert(text))
    if sum(not old.encode("big5", "ignore") for old in HAN_CHARACTER.findall(text)) > len(text) / 10:
        return traditional
    # Traditional text has characters of its own that are also Simplified ones (里, 台, 后); Big5 holds those.
    pairs = zip(text, traditional, strict=False)
    return "".join(old if old.encode("big5", "ignore") else new for old, new in pairs)


def fold(text: str) -> str:
    """One spelling for comparison: plain digits and letters, Simplified characters."""
    return simplified(unicodedata.normalize("NFKC", text))


def printable(text: str) -> str:
    """Without the control characters that upset terminals and databases."""
    return _UNPRINTABLE.sub("", text)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def length(text: str) -> int:
    """Words, with each character of an unspaced script counted as one."""
    return len(UNSPACED_CHARACTER.findall(text)) + len(WORD.findall(text))


def tokens(text: str) -> int:
    """A cautious estimate: four ASCII characters to a token, and a token for every other character."""
    plain = len(text.encode("ascii", "ignore"))
    return plain // 4 + len(text) - plain


def raised(text: str) -> str:
    """A superscript, kept apart from what it follows: 10⁶ is not 106. The ending of an ordinal needs no such care."""
    text = text.strip()
    if re.fullmatch(f"[{re.escape(_SIGNS)}]*", text):
        return text.translate(str.maketrans(_SIGNS, _RAISED))
    return text if re.fullmatch(r"st|nd|rd|th|e|er|[oa]|[^\w]+", text) else f"^({text})"


def lowered(text: str) -> str:
    return text.translate(str.maketrans(_SIGNS, _LOWERED))


def split_sentences(text: str, language: str = "en") -> list[str]:
    """The sentences with their trailing spaces, so that they join to the text again."""
    ends = sorted(set(_ends(text, language.partition("-")[0])))
    bounds = [0, *(end for end in ends if text[end : end + 50].strip()), len(text)]
    return [text[start:end] for start, end in pairwise(bounds) if start < end]


def _ends(text: str, language: str) -> Iterator[int]:
    import sentencex

    start = 0
    while start < len(text):
        found = sentencex.get_sentence_boundaries(language, text[start : start + _STRETCH])
        ends = [start + each["end_index"] for each in found if each["text"].strip()][:-1]
        yield from (end for end in ends if _is_an_end(text[max(0, end - 10) : end], text[end : end + 1], language))
        start = ends[-1] if ends and start + _STRETCH < len(text) else start + _STRETCH
    # The splitter takes the full stop in 。2021年 for a decimal point.
    for stop in re.finditer(r"[。！？](?=\d)", text):
        before = text[max(0, stop.start() - 200) : stop.start()]
        if max(map(before.rfind, "“「『")) <= max(map(before.rfind, "”」』")):
            yield stop.end()


def _is_an_end(before: str, after: str, language: str) -> bool:
    is_an_initial = (found := _INITIAL.search(before)) and found[0][0].isupper()
    is_an_ordinal = _ORDINAL.search(before) and _has_dotted_ordinals(language)
    return not (is_an_initial or is_an_ordinal or _NO_END.search(before + after))


@cache
def _has_dotted_ordinals(language: str) -> bool:
    """Whether the language writes ordinals with a full stop, as its dates show: 3. Mai."""
    from babel import Locale, localedata

    return localedata.exists(language) and "d." in Locale(language).date_formats["long"].pattern


def join_sentences(sentences: list[str]) -> str:
    """With a space between English sentences and none between Chinese ones."""
    return re.sub(r"([。！？][”’」』）]*(?:\[\^\d+\])*)\n", r"\1", "\n".join(sentences)).replace("\n", " ")


def terms(text: str) -> list[str]:
    """What a text is about: stems of English words, numbers, and pairs of unspaced characters."""
    chunks = text.split()
    if max(map(len, chunks), default=0) > _LONGEST_REMEMBERED:
        return _terms(text)
    return list(chain.from_iterable(map(_remembered_terms, chunks)))


def _terms(text: str) -> list[str]:
    if not hasattr(_stemmers, "english"):
        import Stemmer

        _stemmers.english = Stemmer.Stemmer("english", 0)  # with no cache, which each thread would fill
    found: list[str] = []
    for han, word in _TERM.findall(fold(text).lower()):
        if han:
            found += [han[i : i + 2] for i in range(max(1, len(han) - 1))]
        elif word not in STOP_WORDS:
            found.append(word.replace(",", ""))
    return list(_stemmers.english.stemWords(found))


_remembered_terms = lru_cache(maxsize=30_000)(_terms)  # most of any text is a few thousand words
