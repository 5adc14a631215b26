"""How providers' models differ, as data."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Quirks:
    cap: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"  # the name of the reply's token limit
    body: dict[str, Any] = field(default_factory=dict)  # sent with every request
    with_tools: dict[str, Any] = field(default_factory=dict)  # sent with the requests that offer tools
    json: Literal["object", "schema", ""] = ""  # how the model can be made to reply in JSON
    responses_api: bool = False  # where the server has it
    thinks: bool = False  # its reasoning cannot be turned off, and counts toward the cap


_NO_THINKING = {"thinking": {"type": "disabled"}}
_LOW_EFFORT = {"reasoning_effort": "low"}
_SEVERAL_CALLS = {"parallel_tool_calls": True}  # DashScope alone has it off
# The first match of provider:model holds. Thinking is off wherever it can be: it triples the wait, and DeepSeek
# refuses tool histories under it.
_QUIRKS = {
    r"deepseek:": Quirks(body=_NO_THINKING, json="object"),
    r"openai:gpt-6-(luna|sol)": Quirks("max_completion_tokens", {"reasoning_effort": "none"}, json="object"),
    r"openai:(gpt-[5-9]|o\d)": Quirks("max_completion_tokens", _LOW_EFFORT, responses_api=True, thinks=True),
    r"openai:gpt-4": Quirks("max_completion_tokens", json="object"),
    r"openrouter:(deepseek/|openai/gpt-6-(luna|sol))": Quirks(body={"reasoning": {"effort": "none"}}),
    r"qwen:(qwq|.*thinking|.*max-preview|glm-5\.[3-9])": Quirks(with_tools=_SEVERAL_CALLS, thinks=True),
    r"qwen:": Quirks(body={"enable_thinking": False}, with_tools=_SEVERAL_CALLS, json="object"),
    r"glm:glm-(4|5(\.[12])?(-|$))": Quirks(body=_NO_THINKING, json="object"),
    r"glm:": Quirks(body=_LOW_EFFORT, json="object", thinks=True),
    r"gemini:": Quirks(body=_LOW_EFFORT, thinks=True),
    r"anthropic:claude-(haiku|3|(sonnet|opus)-4)": Quirks(body=_NO_THINKING),
    r"anthropic:": Quirks(body={"output_config": {"effort": "low"}}, thinks=True),
    r"ollama:.*gpt-oss": Quirks(body=_LOW_EFFORT, thinks=True),
    r"ollama:": Quirks(body={"reasoning_effort": "none"}, json="object"),
    r"local:": Quirks(
        body={"temperature": 0.3, "repeat_penalty": 1.05, "chat_template_kwargs": {"enable_thinking": False}},
        json="schema",
    ),
    r"": Quirks(thinks=True),
}


def quirks_of(provider: str, model: str) -> Quirks:
    name = f"{provider}:{model}".lower()
    return next(quirks for pattern, quirks in _QUIRKS.items() if re.match(pattern, name))
