"""An article, down to each sentence's evidence, and its stored form (`article.json`)."""

import re
from dataclasses import dataclass, field, replace
from typing import Literal
from urllib.parse import urlsplit

import msgspec

from editor_agent.addresses import is_forum
from editor_agent.assignment import Assignment, digest, is_url
from editor_agent.holds import Hold
from editor_agent.language import length
from editor_agent.look import Look
from editor_agent.messages import only_words, say

FORMAT = 1
DESCRIBE = "DESCRIBE "  # with a table's name, it is the query whose answer describes that table

Status = Literal["ready", "needs-review"]
# "header" is a table's first row; "heading" covers the title too.
Kind = Literal["prose", "item", "step", "header", "row", "code", "heading"]
# "flagged": word overlap doubts it and no judge was there to decide. "no-claim": it states no fact.
Verdict = Literal["unchecked", "supported", "no-claim", "flagged", "unsupported"]


@dataclass(frozen=True)
class Source:
    """A page, a document of the user's, a tool's answer or the brief. Only a page has an address."""

    title: str
    url: str = ""
    date: str = ""  # ISO, as exact as it is known
    page: str = ""  # of a PDF or a deck: 7, or 7–8
    link: str | None = None  # printed in place of a `url` that only names the page; if empty, nothing is printed
    file: str = field(default="", compare=False)  # of a document: a hash of its path
    edition: str = ""  # of the article's own earlier edition, whose figures these are; it is never read again

    @property
    def key(self) -> str:
        """Identifies the source, and is the same for every page of a document."""
        return self.url or self.title

    @property
    def address(self) -> str:
        """The address to give a reader. It is empty if there is none."""
        return self.url if self.link is None else self.link

    @property
    def whole(self) -> "Source":
        return replace(self, page="") if self.page else self

    @property
    def place(self) -> str:
        """Where to find it, for a terminal."""
        return f"{self.address or self.title}, page {self.page}" if self.page else self.address or self.title

    @property
    def is_forum(self) -> bool:
        return is_forum(self.url)

    @property
    def site(self) -> str:
        return urlsplit(self.url).netloc.rpartition("@")[2].lower().removeprefix("www.")

    def may_be_a_file(self, assignment: Assignment, beside: "list[Passage]") -> bool:
        """An older article stored no `file`, and there a document cannot be told from a tool's answer."""
        has_files = not all(map(is_url, assignment.sources))
        is_older = not any(each.source.file for each in beside)
        return has_files and not (self.url or self.edition) and self != BRIEF and (bool(self.file) or is_older)


BRIEF = Source("The editor's brief")


@dataclass(frozen=True)
class Passage:
    id: str
    source: Source
    text: str
    place: int = 0  # rises by one from each passage of a source to the next; 0 where that is not known
    query: str = ""  # of the user's tables, if this is its answer

    @classmethod
    def of(cls, source: Source, text: str, place: int = 0, query: str = "") -> "Passage":
        return cls(digest(source.key, source.page + text)[:10], source, text, place, query)

    @property
    def words(self) -> str:
        """The text for a person to read: "## Heading" becomes "Heading:". Code is left alone, for its # comments."""
        return self.text if "```" in self.text else re.sub(r"(?m)^#{1,6} +(.*?)[:：]?$", r"\1:", self.text)

    @property
    def rows(self) -> list[list[str]]:
        """The header and the rows of a query's result. Any other passage has none."""
        if not self.query or not self.text.startswith(self.query):
            return []
        header, _rule, *rows = self.text.removeprefix(self.query).strip().split("\n")
        return [[cell.replace("\\|", "|") for cell in line[2:-2].split(" | ")] for line in [header, *rows]]

    def describes_a_table_of(self, other: "Passage") -> bool:
        return self.query.startswith(DESCRIBE) and self.query.removeprefix(DESCRIBE).lower() in other.query.lower()

    def is_beside(self, other: "Passage") -> bool:
        are_in_a_row = abs(self.place - other.place) == 1 and min(self.place, other.place) > 0
        return are_in_a_row and self.source.whole == other.source.whole


@dataclass(frozen=True)
class Operand:
    """One value of a formula, with its words in a passage or an earlier sentence. Or else it is today's date."""

    words: str
    value: str
    cite: str = ""
    sentence: str = ""


@dataclass(frozen=True)
class Working:
    """How a figure follows from its sources, where they do not give it as it is written."""

    figure: str
    formula: str  # empty, where its one operand gives the figure in other words
    result: str
    operands: list[Operand]

    @property
    def words(self) -> str:
        given = self.formula or f"“{self.operands[0].words}”"
        return f"{given} = {self.result}, for “{self.figure}”"


@dataclass(frozen=True)
class Sentence:
    """What is checked as one: a sentence of prose, a list item, a table row, a heading or a block of code."""

    text: str  # Markdown, without citation marks
    kind: Kind = "prose"
    block: int = 0  # the sentences of one paragraph, list or table share a number
    prefix: str = ""  # what stands before it in Markdown: "- ", "   2. ", "> ", "### "
    cites: list[str] = field(default_factory=list)  # passage ids
    verdict: Verdict = "unchecked"
    reason: str = ""
    repaired: bool = False
    evidence: list[str] = field(default_factory=list)  # for each cited passage, the words that bear on the sentence
    own: bool = False  # a person wrote it, so it may be flagged and never mended
    lapsed: bool = False  # it had passed, until its source changed
    workings: list[Working] = field(default_factory=list)
    recalls: list[str] = field(default_factory=list)  # the earlier sentences that it rests on, as a reader sees them
    approved: bool = False  # a person has vouched for it, though the check has not
    in_description: bool = False  # it is checked with the lead, but only the description has it

    @property
    def fails(self) -> bool:
        return self.verdict == "unsupported" and not self.approved

    def quotations(self, passages: dict[str, Passage]) -> list[tuple[Passage, str]]:
        """Each cited passage with the words that bear on this sentence. Before the check, that is all its words."""
        cited = [passages[cite] for cite in self.cites]
        quoted = self.evidence or [passage.words for passage in cited]
        return [(passage, words) for passage, words in zip(cited, quoted, strict=False) if words]

    def unchecked(self) -> "Sentence":
        return replace(self, verdict="unchecked", reason="", workings=[], recalls=[])


@dataclass(frozen=True)
class Change:
    """What the check did to a sentence. With nothing `after`, it was removed."""

    before: str
    after: str
    reason: str
    kind: Kind | Literal["section"] = "prose"
    disputed: bool = False  # its sources disagreed, and neither prevailed


@dataclass(frozen=True)
class Link:
    """A link that the user asked for, and the words of a sentence that carry it."""

    sentence: str
    words: str
    url: str


@dataclass(frozen=True)
class Section:
    heading: Sentence
    sentences: list[Sentence]
    passages: list[Passage]  # at least those that it cites
    changes: list[Change] = field(default_factory=list)


@dataclass(frozen=True)
class Usage:
    calls: int = 0
    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = 0.0  # US dollars; None where a price is unknown
    seconds: float = 0.0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.calls + other.calls,
            self.input_tokens + other.input_tokens,
            self.cached_tokens + other.cached_tokens,
            self.output_tokens + other.output_tokens,
            None if self.cost is None or other.cost is None else round(self.cost + other.cost, 10),
            round(self.seconds + other.seconds, 3),
        )


@dataclass(frozen=True)
class ChartPlan:
    """A model's plan for a table's chart. With no subject, no chart is drawn, though an older chart may stay."""

    cells: list[list[str]]  # the table as it was then, with its header
    headline: str = ""  # true only of the figures in `cells`
    subject: str = ""  # stays true when the figures change
    unit: str = ""
    is_across: bool = False  # the table is turned first, as its rows are the series
    labels: int = 0  # the column that holds the labels
    series: list[str | None] = field(default_factory=list)  # for each column, its name if it is drawn
    points: list[str | None] = field(default_factory=list)  # for each row that is drawn, its first day or nothing
    decimal_mark: str = "."
    negative: list[str] = field(default_factory=list)  # words and signs that stand for a minus
    scales: dict[str, int] = field(default_factory=dict)  # words for large numbers, each with its power of ten
    is_withheld: bool = False  # the text lacks its picture, and not because a person deleted that
    why_not: str = ""

    @property
    def subject_and_unit(self) -> str:
        return f"{self.subject} ({self.unit})" if self.unit else self.subject


@dataclass(frozen=True)
class Article:
    assignment: Assignment
    title: Sentence
    lead: list[Sentence]  # checked against the body, so its evidence quotes the body and it cites nothing
    tags: list[str]
    sections: list[Section]
    date: str  # ISO date and time, with its offset
    model: str
    holds: list[Hold] = field(default_factory=list)  # why it is held for review
    changes: list[Change] = field(default_factory=list)  # to the title, headings and lead, and sections left out
    calculations: dict[str, str] = field(default_factory=dict)  # expression: result
    notices: list[str] = field(default_factory=list)
    usage: dict[str, Usage] = field(default_factory=dict)  # by stage
    text_hash: str = ""  # of index.md as it was checked or approved
    dossier: list[Passage] = field(default_factory=list)  # all that its writers were shown
    example: str = ""  # the made-up names and values that its code uses
    form: str = "feature"  # the form of article, one of those in prompts/forms
    close_to_sources: bool = False  # its sentences are its sources' own, and it says so
    greeting: str = ""  # of a round-up: the user's own Markdown, which is not checked
    sign_off: str = ""
    links: list[Link] = field(default_factory=list)  # as first written; after that, only index.md is kept up
    charts: list[ChartPlan] = field(default_factory=list)
    credits: dict[str, str] = field(default_factory=dict)  # the page that each photograph must link to, by checksum
    first_results: dict[str, str] = field(default_factory=dict)  # an edition's `results`, before any `refresh`
    look: Look = field(default_factory=Look)  # that its cover and charts are drawn in
    fingerprints: dict[str, str] = field(default_factory=dict)  # of its sources as they were last read, by key
    names: dict[str, str] = field(default_factory=dict)  # what the footnotes call the user's files, by title
    fingerprint: str = ""  # of its assignment, where that is stored without the passwords in its addresses
    folder: str = field(default="", compare=False)  # the name of a copy, which is not the slug of its topic

    @property
    def topic(self) -> str:
        return self.assignment.topic

    @property
    def slug(self) -> str:
        return self.folder or self.assignment.slug

    @property
    def options(self) -> str:
        """The fingerprint of what it was written with."""
        return self.fingerprint or self.assignment.fingerprint

    @property
    def status(self) -> Status:
        return "needs-review" if self.holds else "ready"

    @property
    def reasons(self) -> list[str]:
        return [hold.words for hold in self.holds]

    @property
    def missing_charts(self) -> list[str]:
        """A notice for each table whose chart could not be drawn."""
        missing = [plan for plan in self.charts if plan.is_withheld and plan.why_not]
        return [say("table-without-chart", header=" | ".join(plan.cells[0]), cause=plan.why_not) for plan in missing]

    @property
    def body(self) -> list[Sentence]:
        return [sentence for section in self.sections for sentence in section.sentences]

    @property
    def sentences(self) -> list[Sentence]:
        """All that is checked, in reading order."""
        parts = [
            sentence for section in self.sections for sentence in (section.heading, *section.sentences) if sentence.text
        ]
        return [self.title, *self.lead, *parts]

    @property
    def passages(self) -> dict[str, Passage]:
        cited = [passage for section in self.sections for passage in section.passages]
        return {passage.id: passage for passage in self.dossier + cited}

    @property
    def length(self) -> int:
        """Of the lead and the body, in words or Chinese characters."""
        return sum(length(sentence.text) for sentence in [*self.lead, *self.body])

    @property
    def sources(self) -> list[Source]:
        """The cited sources, in the order of their footnotes."""
        passages = self.passages
        cited = (passages[cite].source for sentence in self.body for cite in sentence.cites)
        return [source for source in dict.fromkeys(cited) if source != BRIEF]

    @property
    def results(self) -> dict[str, str]:
        """The cited answers from the user's tables, by their queries."""
        passages = self.passages
        cited = (passages[cite] for sentence in self.body for cite in sentence.cites)
        return {each.query: each.text for each in cited if each.query and not each.source.edition}

    @property
    def total_usage(self) -> Usage:
        return sum(self.usage.values(), Usage())

    @property
    def cost(self) -> float | None:
        return self.total_usage.cost

    def name_of(self, source: Source) -> str:
        """As Markdown; empty unless it is a file that the user has named."""
        return "" if source.url else self.names.get(source.title, "")

    def to_json(self) -> str:
        head: dict[str, object] = {"format": FORMAT, "topic": self.topic, "slug": self.slug, "status": self.status}
        head["reasons"] = self.reasons
        sources = [replace(source, url=source.address) for source in self.sources]
        fields = head | msgspec.to_builtins(self, enc_hook=only_words) | {"sources": sources}
        fields.pop("folder", None)
        if (stored := self.assignment.without_secrets()) != self.assignment:
            fields |= {"assignment": stored, "fingerprint": self.options}
        return msgspec.json.format(msgspec.json.encode(fields, enc_hook=only_words), indent=1).decode()

    def with_body(self, sections: list[list[Sentence]]) -> "Article":
        """With those sentences in its sections, each of which keeps the passages that they cite."""
        known, new = self.passages, []
        for section, sentences in zip(self.sections, sections, strict=True):
            cited = [known[cite] for sentence in sentences for cite in sentence.cites]
            new.append(replace(section, sentences=sentences, passages=list(dict.fromkeys(section.passages + cited))))
        return replace(self, sections=new)

    def with_usage(self, more: dict[str, Usage]) -> "Article":
        usage = dict(self.usage)
        for stage, used in more.items():
            usage[stage] = usage.get(stage, Usage()) + used
        return replace(self, usage=usage)
