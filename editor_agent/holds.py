"""Why an article is held for review: a code with its values. The program decides by the code, and shows the words."""

from dataclasses import dataclass, field

from editor_agent.messages import Message

# The words of these codes are in `messages.toml`. One more code, "other", carries words of its own.
CODES = (
    "much-removed",
    "step-removed",
    "row-removed",
    "heading-removed",
    "section-left-out",
    "disputed",
    "no-lead",
    "unsourced-code",
    "some-unsourced-code",  # only in articles from 0.1.0
    "one-site",
    "no-judge",
    "flagged",
    "too-short",
    "stale-news",
    "snippets-only",
    "pages-unread",
    "not-recent",
    "unsupported",
    "set-aside",
    "source-changed",
    "source-gone",
    "updated",
    "withdrawn",
)
FROM_OUTSIDE = ("source-changed", "source-gone", "withdrawn")  # no change to the text caused these
WITHOUT_A_JUDGE = ("no-judge", "flagged")


@dataclass(frozen=True)
class Hold:
    code: str
    values: dict[str, str] = field(default_factory=dict)

    @property
    def words(self) -> str:
        return self.values["text"] if self.code == "other" else Message(self.code, self.values)


def hold(code: str, **values: object) -> Hold:
    return Hold(code, {name: str(value) for name, value in values.items()})


UNSUPPORTED, SET_ASIDE = Hold("unsupported"), Hold("set-aside")
UPDATED, WITHDRAWN = Hold("updated"), Hold("withdrawn")
