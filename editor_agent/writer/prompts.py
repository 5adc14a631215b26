"""What every prompt is told, and the short numbers by which a model cites passages."""

from collections.abc import Callable, Iterable, Sequence

from langchain_core.messages import AnyMessage

from editor_agent.article import Passage, Sentence
from editor_agent.writer.job import Job


def prompt(job: Job, name: str, **variables: object) -> list[AnyMessage]:
    return job.model.prompt(
        name,
        assignment=job.assignment,
        words=job.words,
        language=job.language.name,
        profile=job.language,
        chinese=job.language.base == "zh",
        unit=job.language.unit,
        house_style=job.house_style,
        **variables,
    )


def numbered(dossier: Sequence[Passage], shown: Iterable[Passage]) -> list[tuple[int, Passage]]:
    """Some of a dossier's passages, in its order and with their numbers in it."""
    ids = {passage.id for passage in shown}
    return [(number, passage) for number, passage in enumerate(dossier, 1) if passage.id in ids]


def marks_in(dossier: Sequence[Passage]) -> Callable[[Sentence], str]:
    """For showing a draft to a model, with the citation marks that it was written with."""
    numbers = {passage.id: number for number, passage in enumerate(dossier, 1)}
    return lambda sentence: "".join(f"[{numbers[cite]}]" for cite in sentence.cites)
