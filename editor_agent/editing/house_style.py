"""The editor's standing preferences, which every later prompt that writes is given."""

from editor_agent.assignment import digest
from editor_agent.errors import UsageError
from editor_agent.language import one_line
from editor_agent.limits import MAX_RULE, MAX_RULES
from editor_agent.messages import say
from editor_agent.runs.workspace import HOUSE_STYLE, Workspace


def rules(workspace: Workspace) -> dict[str, str]:
    """By id, in the order that prompts give them."""
    items = workspace.store.search(HOUSE_STYLE, limit=MAX_RULES)
    return {item.key: item.value["rule"] for item in sorted(items, key=lambda item: item.value["rule"])}


def keep(workspace: Workspace, rule: str) -> str:
    """Only the editor's own confirmation may lead here, never a tool: a page can put words in a model's mouth."""
    rule = one_line(rule)
    if not 0 < len(rule) <= MAX_RULE:
        raise UsageError(say("rule-length", most=MAX_RULE))
    key = digest(rule.casefold())
    if len(rules(workspace).keys() | {key}) > MAX_RULES:
        raise UsageError(say("too-many-rules", count=MAX_RULES))
    workspace.store.put(HOUSE_STYLE, key, {"rule": rule})
    return key


def remove(workspace: Workspace, key: str) -> None:
    workspace.store.delete(HOUSE_STYLE, key)
