"""Where the user's sources have tables, an analyst queries them, and its results join the dossier."""

from typing import Any

from langgraph.runtime import Runtime

from editor_agent.article import BRIEF
from editor_agent.errors import ArticleError, Outage
from editor_agent.graph.state import ContentState
from editor_agent.messages import say
from editor_agent.sources.passages import fit, size
from editor_agent.writer.analyst import figures_for_the_article
from editor_agent.writer.job import Job

RESULTS_SHARE = 0.6  # of the dossier's room, at most


def analyse(state: ContentState, runtime: Runtime[Job]) -> dict[str, Any]:
    job, dossier = runtime.context, state["dossier"]
    own = [each for each in dossier if each.source != BRIEF and job.evidence([]).is_from_user(each.source)]
    try:
        results = fit(figures_for_the_article(job, state["today"], own), int(RESULTS_SHARE * job.dossier_room))
    except Outage:
        raise
    except ArticleError as error:  # the model cannot call tools, say
        job.report("notice", notice := say("tables-not-queried", cause=error))
        return {"notices": [*state["notices"], notice]}
    rest = [each for each in dossier if each not in results]
    filled = sum(size(each.text) for each in results)
    return {"dossier": fit(rest, job.fitted(filled + sum(size(each.text) for each in rest)) - filled) + results}
