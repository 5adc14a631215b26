"""What may be asked of a model. The graph is the same for all; its nodes read this."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Abilities:
    research: bool  # it calls tools, and says for itself when the sources are off the topic
    plan: bool  # else code picks stretches of the sources, and it only names them
    compose: bool  # its own sentences, lead and edits may be published; else only its sources' sentences are
    judge: bool  # else rules and word overlap check alone, and the article is held
    full_length: bool  # else an article is short by default
    instruction_tokens: int  # what its prompts take, beside their material
    prompts: str  # their folder


CAPABLE = Abilities(
    research=True, plan=True, compose=True, judge=True, full_length=True, instruction_tokens=1600, prompts=""
)
EMBEDDED = Abilities(
    research=False, plan=False, compose=False, judge=False, full_length=False, instruction_tokens=400, prompts="small/"
)
