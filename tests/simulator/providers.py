"""What the real providers refuse, and the shape of what they send. The model's name says which one is meant."""

import json
import re

from tests.simulator import claude

RETIRED = {"deepseek-chat", "deepseek-reasoner", "gpt-5", "gpt-5-mini", "gpt-5-nano", "dall-e-3", "gpt-image-1"}
THOUGHT = "Let me think."
DETAILS = [{"type": "reasoning.text", "text": THOUGHT, "format": "v1", "index": 0, "signature": "sig"}]
SIGNATURE = {"google": {"thought_signature": "sig"}}


def thinks(body):
    return body["model"].startswith("deepseek") and body.get("thinking", {}).get("type") != "disabled"


def must_think(body):
    return bool(re.match(r"gemini|gpt-oss|glm-5\.[3-9]|.*thinker", body["model"])) or claude.thinks(body)


def add_reasoning(body, message):
    """In each provider's own field."""
    model = body["model"]
    if model.startswith("gemini"):
        for call in message.get("tool_calls", [])[:1]:
            call["extra_content"] = SIGNATURE
    elif model.startswith("gpt-oss"):
        message["reasoning"] = THOUGHT
    elif "/" in model and must_think(body):
        message["reasoning_details"] = DETAILS
    elif thinks(body) or must_think(body):
        message["reasoning_content"] = THOUGHT


def refusal(body):
    """The message of a 400, if the request earns one."""
    model, messages = body["model"], body["messages"]
    kind = body.get("response_format", {}).get("type")
    asked = [call["id"] for message in messages for call in message.get("tool_calls") or []]
    answered = [message["tool_call_id"] for message in messages if message["role"] == "tool"]
    turns = [message for message in messages if message["role"] == "assistant"]
    calling = [turn for turn in turns if turn.get("tool_calls")]
    effort_none = body.get("reasoning_effort") == "none"
    faults = {
        "Model Not Exist": model in RETIRED,
        "An assistant message with 'tool_calls' must be followed by tool messages": sorted(asked) != sorted(answered),
        "Prompt must contain the word 'json'": kind == "json_object" and "json" not in json.dumps(messages).lower(),
        "This response_format type is unavailable now": model.startswith("deepseek") and kind == "json_schema",
        "'tool_choice' is only allowed when 'tools' are specified": "tool_choice" in body and "tools" not in body,
        "Thinking mode does not support this tool_choice": thinks(body)
        and body.get("tool_choice", "auto") not in ("auto", "none"),
        "The reasoning_content in the thinking mode must be passed back to the API.": thinks(body)
        and "tools" in body
        and any("reasoning_content" not in turn or turn["content"] is None for turn in turns),
        "function_declarations.parameters.properties.enum[0]: cannot be empty": model.startswith("gemini")
        and bool(re.search(r'"enum": \[[^\]]*""', json.dumps(body.get("tools")))),
        "Function call is missing a thought_signature": model.startswith("gemini")
        and any(turn["tool_calls"][0].get("extra_content") != SIGNATURE for turn in calling),
        "Invalid signature in thinking block": model == "maker/thinker"
        and any(turn.get("reasoning_details") != DETAILS for turn in calling if "call_" in turn["tool_calls"][0]["id"]),
        "parameter.enable_thinking must be set to false for non-streaming calls": model.startswith("qwen3.")
        and not body.get("stream")
        and body.get("enable_thinking") is not False
        and "tools" in body,
        "Tool names are not allowed to be [search]": model.startswith("qwen3.")
        and '"name": "search"' in json.dumps(body),
        "tool_choice only supports auto": model.startswith("glm") and body.get("tool_choice", "auto") != "auto",
        "This model always thinks": must_think(body) and (effort_none or "thinking" in body),
        "Unsupported parameter: 'max_tokens'": bool(re.match(r"gpt-\d", model)) and "max_tokens" in body,
        "Unrecognized request argument supplied: thinking": model.startswith("gpt-") and "thinking" in body,
        "Unsupported parameter: 'temperature'": model.startswith("gpt-6") and "temperature" in body and not effort_none,
        "Function tools need /v1/responses": model.startswith("gpt-6")
        and "tools" in body
        and not body.get("via_responses")
        and not (model in ("gpt-6-luna", "gpt-6-sol") and effort_none),
    }
    return next((message for message, holds in faults.items() if holds), body.get("fault", ""))


def token_cap(body):
    ignored = body["model"].startswith("deepseek")
    return body.get("max_tokens") or (not ignored and body.get("max_completion_tokens")) or 8192


def completion(body, message, finish, usage):
    choice = {"index": 0, "message": message, "finish_reason": finish}
    return {
        "id": "sim",
        "object": "chat.completion",
        "created": 0,
        "model": body["model"],
        "choices": [choice],
        "usage": usage,
    }


def chunks(body, message, finish, usage):
    head = {"id": "sim", "object": "chat.completion.chunk", "created": 0, "model": body["model"]}
    is_gemini = body["model"].startswith("gemini")
    events = [
        {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]} for delta in _deltas(message, is_gemini)
    ]
    if finish:
        reason = "stop" if is_gemini and finish == "tool_calls" else finish
        ending = {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]}
        events += [ending] if "/" in body["model"] else []  # OpenRouter gives it again, with the usage
        events.append(ending | {"usage": usage})
    if is_gemini:
        events = [event | {"usage": usage} for event in events]
    lines = [f"data: {json.dumps(head | event)}\n\n".encode() for event in events]
    return [*lines, b"data: [DONE]\n\n"] if finish else lines


def _deltas(message, is_gemini):
    yield {"role": "assistant", "content": ""}
    for name in ("reasoning", "reasoning_content", "content"):
        yield from ({name: piece} for piece in _pieces(message.get(name) or "", 20 if name == "content" else 5))
    for detail in message.get("reasoning_details", []):
        yield from (
            {"reasoning_details": [detail | {"text": p, "signature": None}]} for p in _pieces(detail["text"], 5)
        )
        yield {"reasoning_details": [detail | {"text": None}]}
    for call in message.get("tool_calls", []):
        if is_gemini:  # whole, and with no index
            yield {"tool_calls": [{name: value for name, value in call.items() if name != "index"}]}
            continue
        yield {"tool_calls": [call | {"function": call["function"] | {"arguments": ""}}]}
        for piece in _pieces(call["function"]["arguments"], 20):
            yield {"tool_calls": [{"index": call["index"], "function": {"arguments": piece}}]}


def _pieces(text, size):
    return [text[start : start + size] for start in range(0, len(text), size)]


def response_events(body, message, finish, usage):
    whole = response(body, message, finish, usage)
    events = [{"type": "response.created", "response": whole | {"status": "in_progress", "output": [], "usage": None}}]
    for place, item in enumerate(whole["output"]):
        at = {"output_index": place, "item_id": item["id"]}
        if item["type"] == "function_call":
            events.append(at | {"type": "response.output_item.added", "item": item | {"arguments": ""}})
            events.append(at | {"type": "response.function_call_arguments.delta", "delta": item["arguments"]})
        else:
            events.append(at | {"type": "response.output_item.added", "item": item | {"content": []}})
            events.append(at | {"type": "response.output_text.delta", "content_index": 0, "delta": message["content"]})
    events.append({"type": f"response.{whole['status']}", "response": whole})
    return [f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode() for event in events]


def from_responses(body):
    """A Responses API request, as the chat request that means the same."""
    messages = []
    for item in body["input"]:
        if item.get("type") == "function_call":
            messages.append({"role": "assistant", "content": "", "tool_calls": [{"id": item["call_id"]}]})
        elif item.get("type") == "function_call_output":
            messages.append({"role": "tool", "content": item["output"], "tool_call_id": item["call_id"]})
        elif isinstance(item["content"], list):
            messages.append(item | {"content": "".join(block["text"] for block in item["content"])})
        else:
            messages.append(item)
    tools = {"tools": [{"function": tool} for tool in body["tools"]]} if body.get("tools") else {}
    return (
        body
        | tools
        | {"messages": messages, "via_responses": True, "max_completion_tokens": body.get("max_output_tokens")}
    )


def response(body, message, finish, usage):
    text = [{"type": "output_text", "text": message["content"], "annotations": []}]
    output = [
        {"type": "function_call", "id": f"fc_{call['id']}", "call_id": call["id"], **call["function"]}
        for call in message.get("tool_calls", [])
    ] or [{"type": "message", "id": "msg_sim", "role": "assistant", "status": "completed", "content": text}]
    counts = {"input_tokens": usage["prompt_tokens"], "output_tokens": usage["completion_tokens"]}
    counts["input_tokens_details"] = usage.get("prompt_tokens_details")
    return {
        "id": "resp_sim", "object": "response", "created_at": 0, "model": body["model"], "output": output,
        "status": "incomplete" if finish == "length" else "completed",
        "usage": counts | {"total_tokens": usage["total_tokens"]},
    }  # fmt: skip
