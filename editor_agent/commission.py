"""From the topics that were given to the assignments that are written: stories are picked or made one round-up, and
what the blog covers already is set aside. All of it happens before any research is paid for."""

from dataclasses import dataclass, field, replace

from editor_agent.assignment import Assignment
from editor_agent.runs import stories
from editor_agent.runs.attempt import Outcome
from editor_agent.runs.batch import Batch
from editor_agent.runs.workspace import Workspace


@dataclass(frozen=True)
class Commission:
    assignments: list[Assignment]
    set_aside: list[Outcome] = field(default_factory=list)
    cost: float = 0  # of choosing

    def left_of(self, budget: float | None) -> float | None:
        """A budget that choosing has used up stays above nought, so that the run stops for it and is not refused."""
        return max(budget - self.cost, 1e-9) if budget and budget > 0 else budget

    def with_set_aside(self, batch: Batch) -> Batch:
        return replace(batch, outcomes=batch.outcomes + self.set_aside)


def commission(
    workspace: Workspace,
    topics: list[Assignment],
    *,
    blog: str | None = None,
    pick: int | None = None,
    brief: str = "",
    round_up: Assignment | None = None,
    limit: int | None = None,
    force: bool = False,
    only_warn: bool = False,
) -> Commission:
    """With `round_up`, the topics are the headlines that it is made from."""
    chosen = Commission(topics)
    if round_up:
        made, cost = stories.round_up(workspace, round_up, topics, pick, force)
        chosen = Commission(made, cost=cost)
    elif pick is not None:
        picked, cost = stories.pick(workspace, topics, pick, brief)
        chosen = Commission(picked, cost=cost)
    if not chosen.assignments or not (place := workspace.settings.blog if blog is None else blog):
        return chosen
    from editor_agent.blog.new_topics import new_topics

    assignments, covered, cost = new_topics(workspace, place, chosen.assignments, limit, force, only_warn)
    return Commission(assignments, covered, chosen.cost + cost)
