"""Why an article is held for review: a code with its values. Code decides by those, and words are for showing."""

import re
from dataclasses import dataclass, field

_WORDS = {
    "much-removed": "{removed} of {drafted} sentences were removed",
    "step-removed": "a step was removed",
    "row-removed": "a table row was removed",
    "heading-removed": "the title or a heading was removed",
    "section-left-out": "the section “{heading}” was left out: {cause}",
    "disputed": "“{sentence}” was taken out, because {cause}",
    "no-lead": "it has no lead",
    "unsourced-code": "it has code that is in no source: {names}",
    "some-unsourced-code": "it has code that is in no source",  # only where no codes were stored
    "one-site": "it rests on one site, {site}",
    "no-judge": "no capable judge checked it: it was checked by rules and word overlap only",
    "flagged": "no capable judge checked it: it was checked by rules and word overlap only, "
    "which flagged {count} of its sentences",
    "too-short": "it is under half the length asked for: {length} of {wanted}",
    "stale-news": "it was planned as news, but its newest source is from {date}",
    "snippets-only": "none of its pages could be read, so it rests on a search's snippets",
    "pages-unread": "none of its pages could be read, so it rests on a search's snippets; the usual cause: {cause}",
    "not-recent": "none of its sources is dated within the past {period}",
    "unsupported": "some sentences are not supported by their sources",
    "set-aside": "its front matter was changed to draft: true",
    "source-changed": "{source} has changed, and no longer supports “{sentence}”",
    "source-gone": "{source} is gone, and with it the support for “{sentence}”",
    "updated": "it was updated with what has happened since; approve the update, or undo it",
    "withdrawn": "it was withdrawn; `approve` lets it go out again",
    "other": "{text}",
}
FROM_OUTSIDE = ("source-changed", "source-gone", "withdrawn")  # no fault of any one version of the text
WITHOUT_A_JUDGE = ("no-judge", "flagged")


@dataclass(frozen=True)
class Hold:
    code: str
    values: dict[str, str] = field(default_factory=dict)

    @property
    def words(self) -> str:
        return _WORDS[self.code].format_map(self.values)


def hold(code: str, **values: object) -> Hold:
    return Hold(code, {name: str(value) for name, value in values.items()})


def from_words(text: str) -> Hold:
    """For an article.json that has no codes."""
    for code, template in _WORDS.items():
        pattern = re.sub(r"\\{(\w+)\\}", r"(?P<\1>.*?)", re.escape(template))
        if found := re.fullmatch(pattern, text, re.DOTALL):
            return Hold(code, found.groupdict())
    raise AssertionError  # the last template fits any text


UNSUPPORTED, SET_ASIDE = Hold("unsupported"), Hold("set-aside")
UPDATED, WITHDRAWN = Hold("updated"), Hold("withdrawn")
