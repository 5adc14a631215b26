"""Cutting a text into passages that can be read on their own."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from editor_agent.article import Passage, Source
from editor_agent.language import join_sentences, split_sentences
from editor_agent.sources.passages import size
from editor_agent.sources.readers.page import PAGE_BREAK

PASSAGE_BYTES = 600
_CODE_BYTES = 2_400
_SCRAP = 120  # bytes; anything shorter is too little for a passage of its own
_CAPTION_BYTES = 300
_BOLD = re.compile(r"(?<![\w(`])\*\*(?=\w)([^*`\n]+)(?<=\S)\*\*")
_TABLE_RULE = re.compile(r"\|[ :|-]+\|?$")
_TABLE_NOTE = re.compile(
    r"(?i)[(（*]|(?:table|tabelle|tabla|notes?|units?|(?:all )?(?:figures|amounts|values)|in [$€£mbt])"
    r"|表|注|[单單]位"
)


@dataclass(frozen=True)
class _Piece:
    text: str
    first_page: int
    last_page: int


def cut(source: Source, text: str, paged: bool = False) -> list[Passage]:
    """Whole paragraphs where they fit, each heading with what follows it, and code blocks in one piece. Every passage
    of a table has its caption and its heading. In a paged text each passage knows its page, and few lie on two."""
    pieces = list(_on_pages(_pieces(text)))
    chunks: list[list[_Piece]] = [[]]
    filled, headed = 0, False
    table_head: list[_Piece] = []
    for place, piece in enumerate(pieces):
        is_row, is_heading = piece.text.startswith("|"), piece.text.startswith("#")
        opens_table = is_row and place + 1 < len(pieces) and bool(_TABLE_RULE.match(pieces[place + 1].text))
        if opens_table:
            table_head = [*_captions(pieces, place), piece, pieces[place + 1]]
        limit = PASSAGE_BYTES * (2 if piece.text.lstrip().startswith(("- ", "```", "|")) else 1)  # with their lead-in
        is_full = filled > _SCRAP and (is_heading or filled + size(piece.text) > limit)
        turns_page = bool(chunks[-1]) and piece.first_page > chunks[-1][-1].last_page
        if (is_full and not headed) or turns_page:
            chunks.append([])
            filled = 0
        if is_row and table_head and (opens_table or not chunks[-1]):
            wanted = table_head[:-2] if opens_table else table_head
            moved = [replace(each, first_page=piece.first_page, last_page=piece.first_page) for each in wanted]
            chunks[-1] += [each for each in moved if each.text not in {other.text for other in chunks[-1]}]
        chunks[-1].append(piece)
        filled += size(piece.text)
        leads_on = is_heading or piece.text.endswith((":", "：")) or opens_table or _TABLE_RULE.match(piece.text)
        headed = bool(leads_on) and (is_row or filled < 3 * PASSAGE_BYTES)
        table_head = table_head if is_row else []
    if len(chunks) > 1 and filled < _SCRAP and not paged and not chunks[-1][0].text.startswith(("#", "|")):
        chunks[-2:] = [chunks[-2] + chunks[-1]]
    return [_passage(source, chunk, place, paged) for place, chunk in enumerate(chunks, 1) if chunk]


def _passage(source: Source, chunk: list[_Piece], place: int, paged: bool) -> Passage:
    first, last = chunk[0].first_page, chunk[-1].last_page
    if paged:
        source = replace(source, page=f"{first}–{last}" if last > first else str(first))
    return Passage.of(source, "\n".join(piece.text for piece in chunk).strip(), place)


def _captions(pieces: list[_Piece], table: int) -> list[_Piece]:
    """What may give a table's subject and unit: the short lines above it, or the sentence that leads to it, and a note
    below it."""
    above: list[_Piece] = []
    for piece in reversed(pieces[max(0, table - 3) : table]):
        if piece.text.startswith(("|", "```")):
            # A caption right under an earlier table is that table's, unless it is also right above this one.
            is_the_others = len(above) > 1 and _TABLE_NOTE.match(above[-1].text)
            above = above[:-1] if is_the_others else above
            break
        if size(piece.text) > _CAPTION_BYTES:
            above += [] if above else [replace(piece, text=split_sentences(piece.text)[-1])]
            break
        above.append(piece)
        if piece.text.startswith("#"):
            break
    end = next((i for i in range(table, len(pieces)) if not pieces[i].text.startswith("|")), len(pieces))
    leads_to_next_table = any(piece.text.startswith("|") for piece in pieces[end + 1 : end + 2])
    below = [piece for piece in pieces[end : end + 1] if _TABLE_NOTE.match(piece.text) and not leads_to_next_table]
    return above[::-1] + [piece for piece in below if size(piece.text) <= _CAPTION_BYTES]


def _on_pages(texts: Iterator[str]) -> Iterator[_Piece]:
    page = 1
    for text in texts:
        inside = text.strip(PAGE_BREAK + " ")
        first = page + text.partition(inside or " ")[0].count(PAGE_BREAK)
        page += text.count(PAGE_BREAK)
        if inside:
            yield _Piece(text.replace(PAGE_BREAK, ""), first, first + inside.count(PAGE_BREAK))


def _pieces(text: str) -> Iterator[str]:
    for position, part in enumerate(re.split(r"(?ms)(^ *```.*?^ *```)", text)):
        if position % 2:
            yield from _code_parts(part)
            continue
        for line in _unmarked(part).splitlines():
            if size(line) > PASSAGE_BYTES * 1.3 and not (line.startswith("|") and size(line) < _CODE_BYTES):
                yield from _even_parts(line)
            elif line.strip():
                yield line.rstrip()


def _unmarked(text: str) -> str:
    """Without bold, and without a source's own footnote marks, which would pass for ours."""
    if "**" in text:
        text = _BOLD.sub(r"\1", text)
    return re.sub(r"(?<![A-Za-z_)])\[\^?\d{1,3}\]", "", text) if "[" in text else text


def _code_parts(block: str) -> Iterator[str]:
    """A long block is cut between lines, and each part is fenced."""
    if size(block) <= _CODE_BYTES:
        yield block
        return
    fence, *lines, _ = block.split("\n")
    for part in re.findall(rf"(?s).{{1,{_CODE_BYTES // 2}}}(?:\n|\Z)|.{{{_CODE_BYTES // 2}}}", "\n".join(lines)):
        yield f"{fence}\n{part.rstrip()}\n```"


def _even_parts(paragraph: str) -> Iterator[str]:
    share = size(paragraph) / math.ceil(size(paragraph) / PASSAGE_BYTES)
    part: list[str] = []
    for sentence in split_sentences(paragraph):
        width = PASSAGE_BYTES * len(sentence) // size(sentence)
        for run in re.findall(rf".{{1,{width}}}(?:\s|$)|.{{{width}}}", sentence):  # text with no full stops
            if part and size("".join(part)) + size(run) / 2 > share:
                yield join_sentences(part)
                part = []
            part.append(run.strip())
    yield join_sentences(part)
