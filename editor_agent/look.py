"""The publication's look, which covers, charts and every route share."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Look:
    color: str = ""  # as #rrggbb; if empty, each topic has its own colours
    logo: str = ""  # the path of a picture, or empty
