"""Markdown as a model or a person wrote it, parsed into the sentences that are checked.

Only text, emphasis and code survive the parse, so no link, image or HTML of a model's can reach an article.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate, count, pairwise

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.tree import SyntaxTreeNode

from editor_agent.article import Kind, Passage, Sentence
from editor_agent.language import HAN, Language, lowered, printable, raised, split_sentences

# Without "reference", a line like `[1]: https://…` cannot turn citation marks into links.
_MARKDOWN = MarkdownIt("commonmark").enable("table").disable("reference")


def _maths(state: StateInline, silent: bool) -> bool:
    """Markdown would take the backslashes of \\(…\\) for escapes, and drop them."""
    found = _MATHS.match(state.src, state.pos, state.posMax)
    if found and not silent:
        state.push("maths", "", 0).content = found[0]
    if found:
        state.pos = found.end()
    return bool(found)


_MARKDOWN.inline.ruler.before("escape", "maths", _maths)
_NUMBERS = r"\d{1,3}(?:\s*[,，、;–-]\s*\^?\d{1,3})*"
_CALLED = r"(?i:(?:cite|citation|sources?|passages?|ref|quelle|fuente|[来來]源|出典|[资資]料|段落)\s*[:：#]?\s*)"
_MARK = re.compile(
    rf"\s*(?:[\[【［]{{1,2}}{_CALLED}?\^?|[(（]{_CALLED})\s*({_NUMBERS}|(?<=\^)[\w-]+)\s*(?:†[^\]】]*)?[\]】］)）]\]?"
)
_FOOTNOTE_MARK = re.compile(r"\s*\[\^([\w-]+)\]")
_DEBRIS = re.compile(r"\[cite_(?:start|end)\]|cite(?:turn\d+[a-z]+\d+)+")
# What stands before brackets that belong to the sentence: x[2] and row_ids[1], but not I/O, vitamin D or 5 g.
_INDEXED = re.compile(r"(?a)(?:(?<!\d )(?<![\w/'’.])[b-z]|\w_\w+|\b[a-z]{2,}[A-Z][a-z]+|\barg[sv]|\barr)$")
_NOTATION = re.compile(r"(?a)\b\w+(?:\[\d+\]|[⁰¹²³⁴-⁹]+)")
_SUPERSCRIPT = re.compile(r"(?a)(\w{0,40})<sup>([^\[<]*)</sup>")
_BEFORE_AN_INTERVAL = re.compile(r"(?:[=∈]|\b(?:range|interval|vector|array)|区间|范围|数组)\s*$")
_MATHS = re.compile(r"\\\((?:(?!<[A-Za-z/!?]|\]\(|\{\{[<%]|`|\|).)+?\\\)")
ADDRESS = re.compile(
    r"(?i)(?:\b[a-z][a-z+]*://|www\.|[\w.+-]+@(?=[\w-]+\.[a-z])|\b[\w-]+\.(?:com|org|net|io|gov|edu|cn|ai|dev|co|ly)/)[!-~]*",
    re.ASCII,
)
_ASIDE = re.compile(rf"\s*[(（][^()（）]{{0,12}}?{ADDRESS.pattern.removeprefix('(?i)')}[)）]", re.ASCII | re.IGNORECASE)
_REFERENCES = re.compile(
    r"(?i)[*\s]*(references?|sources?|citations|footnotes|bibliography|works cited|further reading"
    r"|quellen|fuentes|出典|[参參]考(文[献獻]|[资資]料|[来來]源|[链鏈]接)?|([资資]料|信息|引用)?[来來]源)[*\s]*([:：]|$)"
)
_LISTED_REFERENCE = re.compile(r"\[\^?\d+\][: ]")
_TAG = re.compile(
    r"(?is)<(script|style)\b.*?</\1>|<!--.*?-->|</?(?:a|img|b|i|p|u|br|em|div|span|strong|sup|sub)\b[^>]*>"
)
# While a paragraph is split, private-use characters stand in for what the splitter must not see.
_STRONG, _EMPHASIS, _FIRST_CODE = "\ue000", "\ue001", 0xE002


@dataclass(frozen=True)
class _Reading:
    ids: Mapping[str, list[str]]
    language: Language
    by_a_person: bool


def ids_by_mark(passages: Iterable[tuple[int, Passage]]) -> dict[str, list[str]]:
    """The passages that each citation mark stands for. Notation that occurs in a passage and only looks like a mark,
    such as speed[2] or m², stands for no passage."""
    ids: dict[str, list[str]] = {}
    for number, passage in passages:
        ids[str(number)] = [passage.id]
        ids |= {notation: [] for notation in _notations(passage.text)}
    return ids


@lru_cache(maxsize=4096)
def _notations(text: str) -> list[str]:
    return _NOTATION.findall(text) if "[" in text or not text.isascii() else []


def parse_draft(
    markdown: str, ids: Mapping[str, list[str]], language: Language = "en", by_a_person: bool = False
) -> list[Sentence]:
    """`ids` gives the passages that each citation mark stands for. A model writes marks in many forms, and its list
    of references is dropped. A person writes only footnote marks, and no block of a person's text is dropped."""
    reading = _Reading(ids, language, by_a_person)
    sentences: list[Sentence] = []
    references = ""  # the kind of block that opened a list of references
    for block, node in enumerate(SyntaxTreeNode(_MARKDOWN.parse(printable(markdown))).children):
        opening = node.children[0].content if node.type in ("heading", "paragraph") else ""
        listed = _LISTED_REFERENCE.match(opening)
        if node.type == "heading" or (node.type == "paragraph" and references != "heading" and not listed):
            references = node.type if _REFERENCES.match(opening) else ""
        cites = node.type == "paragraph" and not listed and _MARK.search(opening)  # prose, whatever it stands under
        if by_a_person or cites or not (references or listed):
            sentences += [
                replace(sentence, block=block) for sentence in _in_block(node, "", reading) if _says_something(sentence)
            ]
    return sentences


def _says_something(sentence: Sentence) -> bool:
    return sentence.kind == "header" or bool(re.search(r"\w", sentence.text))


def parse_like(
    markdown: str, like: Sentence, ids: Mapping[str, list[str]], language: Language = "en"
) -> list[Sentence]:
    """Parse a replacement for the sentence `like`. The list is empty if the text cannot stand in that place."""
    line = " ".join(markdown.split())
    if like.kind in ("header", "row"):
        line = re.sub(r"\|((?: ?\[\d+\])+)$", r"\1", line).strip("| ")
        line = f"| {line} |\n|{'-|' * (like.text.count(' | ') + 1)}"
    elif like.kind != "prose":
        line = "- " + re.sub(r"^(#+|[-*]|\d{1,2}[.)]) ", "", line)
    sentences = parse_draft(line, ids, language)
    if like.kind in ("header", "row") and [sentence.kind for sentence in sentences] != ["header"]:
        return []
    return [replace(like.unchecked(), text=sentence.text, cites=sentence.cites, evidence=[]) for sentence in sentences]


def _in_block(node: SyntaxTreeNode, prefix: str, reading: _Reading) -> Iterator[Sentence]:
    match node.type:
        case "paragraph":
            yield from (replace(sentence, prefix=prefix) for sentence in _in_paragraph(node.children[0], reading))
        case "html_block":
            [inline] = SyntaxTreeNode(_MARKDOWN.parseInline(_TAG.sub(" ", node.content))).children
            yield from _in_paragraph(inline, reading)
        case "heading":
            hashes = "#" * int(node.tag[1])
            yield replace(_whole([node.children[0]], "heading", reading), prefix=f"{prefix}{hashes} ", cites=[])
        case "fence" | "code_block":
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", node.content))])
            name = re.match(r"[\w+#.-]*", node.info.strip())
            yield Sentence(f"{fence}{name[0] if name else ''}\n{node.content.rstrip()}\n{fence}", "code", prefix=prefix)
        case "blockquote":
            for child in node.children:
                yield from _in_block(child, prefix + "> ", reading)
        case "table":
            for row in (row for part in node.children for row in part.children):
                kind: Kind = "header" if row.children[0].type == "th" else "row"
                yield replace(_whole([cell.children[0] for cell in row.children], kind, reading), prefix=prefix)
        case "bullet_list" | "ordered_list":
            for number, item in zip(count(int(node.attrs.get("start", 1))), node.children):
                marker = f"{number}. " if node.type == "ordered_list" else "- "
                rest = item.children
                if rest and rest[0].type == "paragraph":
                    text = _whole([rest[0].children[0]], "item" if marker == "- " else "step", reading)
                    yield replace(text, prefix=prefix + marker)
                    rest = rest[1:]
                for child in rest:
                    yield from _in_block(child, prefix + " " * len(marker), reading)


def _in_paragraph(inline: SyntaxTreeNode, reading: _Reading) -> Iterator[Sentence]:
    codes: list[str] = []
    text, marks = _lift_marks(_flatten(inline, codes), reading)
    pieces = _split(text, [position for position, _ in marks], reading.language)
    start = -1
    for piece, end in zip(pieces, accumulate(map(len, pieces)), strict=True):
        cites = [cite for position, cite in marks if start < position <= end]
        yield Sentence(_markdown(piece, codes), cites=list(dict.fromkeys(cites)))
        start = end


def _split(text: str, marks: list[int], language: Language) -> list[str]:
    """A mark after a full stop ends a sentence, even one that ends in "U.S.", unless a small letter follows."""
    ends = set(accumulate(map(len, split_sentences(text, language))))
    for position in marks:
        following = text[position:].lstrip()
        if re.search(r"[.!?。！？][\"”’)）」]*$", text[:position][-4:]) and re.match(r"[\w“\"]", following):
            is_quoted = text.count("“", 0, position) > text.count("”", 0, position)
            end = len(text) - len(following)
            if not following[0].islower() and not is_quoted and not ends & set(range(position, end)):
                ends.add(end)
    return [text[start:end] for start, end in pairwise([0, *sorted(ends)])]


def _whole(inlines: list[SyntaxTreeNode], kind: Kind, reading: _Reading) -> Sentence:
    codes: list[str] = []
    lifted = [_lift_marks(_flatten(inline, codes), reading) for inline in inlines]
    cells = [_markdown(text, codes) for text, _ in lifted]
    if kind in ("header", "row"):
        cells = [cell.replace("|", r"\|") for cell in cells]
    cites = dict.fromkeys(cite for _, marks in lifted for _, cite in marks)
    return Sentence(" | ".join(cells), kind, cites=list(cites))


def _flatten(node: SyntaxTreeNode, codes: list[str]) -> str:
    match node.type:
        case "text":
            return printable(node.content)
        case "softbreak" | "hardbreak":
            return " "
        case "html_inline" if node.content.lower() in ("<sup>", "</sup>", "<sub>", "</sub>"):
            return node.content.lower()
        case "maths":
            codes.append(node.content)
            return chr(_FIRST_CODE + len(codes) - 1)
        case "html_inline":
            return _TAG.sub(" " if node.content.startswith("<br") else "", node.content)
        case "code_inline":
            pad = " " if "`" in node.content else ""
            codes.append(f"{node.markup}{pad}{node.content}{pad}{node.markup}")
            return chr(_FIRST_CODE + len(codes) - 1)
        case "image":
            return ""
    inside = "".join(_flatten(child, codes) for child in node.children)
    if node.type == "link" and inside.isdigit():
        return f"[{inside}]"
    mark = {"strong": _STRONG, "em": _EMPHASIS}.get(node.type, "")
    return mark + inside + mark


def _lift_marks(text: str, reading: _Reading) -> tuple[str, list[tuple[int, str]]]:
    """The text without its citation marks, and the passages cited at each position in it."""
    text = _DEBRIS.sub("", text)
    if "<sup>" in text:
        text = _SUPERSCRIPT.sub(lambda found: found[1] + _superscript(found, reading), text)
    text = re.sub("</?su[pb]>", "", re.sub("<sub>([^<]*)</sub>", lambda found: lowered(found[1]), text))
    # CommonMark leaves `**术语：**解释` unparsed, for want of a space.
    text = re.sub(r"\*\*(?=\S)(.+?)\*\*", rf"{_STRONG}\1{_STRONG}", _ASIDE.sub("", text))
    text = re.sub(f"{_STRONG}(.*?)([.:：。，]?){_STRONG}", rf"{_STRONG}\1{_STRONG}\2", text)
    text = re.sub(f"(?<=[{HAN}，。；]) (?=[{HAN}])", "", text)
    bare, copied = "", 0
    marks: list[tuple[int, str]] = []
    for mark in (_FOOTNOTE_MARK if reading.by_a_person else _MARK).finditer(text):
        if not _is_notation(mark, reading):
            bare += text[copied : mark.start()]
            copied = mark.end()
            names = [mark[1]] if mark[1] in reading.ids else _numbers(mark[1])
            marks += [(len(bare), cite) for name in names for cite in reading.ids.get(name, [])]
    return bare + text[copied:], marks


def _superscript(found: re.Match[str], reading: _Reading) -> str:
    """A model's superscript is a citation, unless it is a power of ten, a bracket or a symbol, or is in a passage."""
    base, inside = found[1], found[2].strip()
    is_a_symbol = base == "10" or (0 < len(base) <= 2 and base.islower()) or found.string[: found.start()][-1:] == ")"
    is_a_mark = re.fullmatch(_NUMBERS, inside) and set(_numbers(inside)) <= reading.ids.keys()
    if reading.by_a_person or not is_a_mark or is_a_symbol or base + raised(inside) in reading.ids:
        return raised(inside)
    return f" [{inside}]"


def _is_notation(mark: re.Match[str], reading: _Reading) -> bool:
    brackets = mark[0].strip()
    if not re.fullmatch(r"\[[\d, ]+\]", brackets):
        return False
    before = mark.string[max(0, mark.start() - 40) : mark.start()]
    word = re.split(r"(?a)\W", before)[-1]
    is_index = brackets == mark[0] and (_INDEXED.search(before) or (word and word + brackets in reading.ids))
    is_interval = "," in brackets and (brackets.startswith("[0") or _BEFORE_AN_INTERVAL.search(before))
    return bool(is_index or is_interval)


def _numbers(inside: str) -> list[str]:
    spelled_out = re.sub(r"(\d+)\s*[–-]\s*(\d+)", lambda m: str([*range(int(m[1]), int(m[2]) + 1)][:50]), inside)
    return re.findall(r"\d+", spelled_out)


def _markdown(text: str, codes: list[str]) -> str:
    text = escape(" ".join(text.split()))
    for mark, stars in ((_STRONG, "**"), (_EMPHASIS, "*")):
        parts = text.split(mark)
        text = "".join(
            f"{stars}{part}{stars}"
            if i % 2 and i < len(parts) - 1 and _can_be_stressed(*parts[i - 1 : i + 2])
            else part
            for i, part in enumerate(parts)
        )
    return re.sub("[\ue002-\uf8ff]", lambda code: codes[ord(code[0]) - _FIRST_CODE], text).strip()


def _can_be_stressed(before: str, words: str, after: str) -> bool:
    """CommonMark shows the stars if they stand between a letter and punctuation, or beside a space inside."""
    opens = re.match(r"[^\W_]", words) or (re.match(r"[“「《(（$€£¥]", words) and not re.search(r"[^\s，：]$", before))
    closes = re.search(r"[^\W_]$", words) or (
        re.search(r"[%”」》)）?!？！]$", words) and re.match(r"[ .,:。，：]|$", after)
    )
    return bool(opens and closes)


def escape(text: str) -> str:
    """Text that Markdown will show as it is."""
    text = re.sub(r"[\\`*\[\]<~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|(?<=\{)[{%]|^[#>+=-]", r"\\\g<0>", text)
    return re.sub(r"^(\d+)([.)])(?= |$)", r"\1\\\2", text)


@lru_cache(maxsize=4096)
def plain(markdown: str, code: bool = True) -> str:
    """What a reader sees of one line of Markdown. Without `code`, inline code is dropped, except figures."""
    if not re.search(r"[\\`*_\[<&]", markdown):
        return markdown
    return "".join(
        token.content
        for token in _MARKDOWN.parseInline(markdown)[0].children or []
        if code or token.type != "code_inline" or re.fullmatch(r"[$€£¥]?[\d,.]+ ?%?", token.content)
    )
