"""What each language needs, which one a text is in, and the measures of a text in any of them."""

from editor_agent.language.detection import guess_language, in_other_language, is_written_in, language_of
from editor_agent.language.profiles import Labels, Language, Profile, parse_language, profile
from editor_agent.language.text import (
    HAN,
    STOP_WORDS,
    UNSPACED,
    fold,
    in_script,
    join_sentences,
    length,
    lowered,
    one_line,
    printable,
    raised,
    simplified,
    split_sentences,
    terms,
    tokens,
)

__all__ = [
    "HAN",
    "STOP_WORDS",
    "UNSPACED",
    "Labels",
    "Language",
    "Profile",
    "fold",
    "guess_language",
    "in_other_language",
    "in_script",
    "is_written_in",
    "join_sentences",
    "language_of",
    "length",
    "lowered",
    "one_line",
    "parse_language",
    "printable",
    "profile",
    "raised",
    "simplified",
    "split_sentences",
    "terms",
    "tokens",
]
