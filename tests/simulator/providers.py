"""What the real providers refuse, and the shape of what they send. The model's name says which one is meant."""

import json

RETIRED = {"deepseek-chat", "deepseek-reasoner", "gpt-5", "gpt-5-mini", "gpt-5-nano", "dall-e-3", "gpt-image-1"}


def thinks(body):
    return body["model"].startswith("deepseek") and body.get("thinking", {}).get("type") != "disabled"


def refusal(body):
    """The message of a 400, if the request earns one."""
    model, messages = body["model"], body["messages"]
    kind = body.get("response_format", {}).get("type")
    asked = [call["id"] for message in messages for call in message.get("tool_calls") or []]
    answered = [message["tool_call_id"] for message in messages if message["role"] == "tool"]
    turns = [message for message in messages if message["role"] == "assistant"]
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
        "Unsupported parameter: 'max_tokens'": model.startswith("gpt-") and "max_tokens" in body,
        "Unrecognized request argument supplied: thinking": model.startswith("gpt-") and "thinking" in body,
        "Unsupported parameter: 'temperature'": model.startswith("gpt-6") and "temperature" in body and not effort_none,
        "Function tools need /v1/responses": model.startswith("gpt-6")
        and "tools" in body
        and not body.get("via_responses")
        and not (model in ("gpt-6-luna", "gpt-6-sol") and effort_none),
    }
    return next((message for message, holds in faults.items() if holds), "")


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
    text = message["content"] or ""
    deltas = [{"role": "assistant", "content": text[i : i + 20]} for i in range(0, len(text), 20)] or [message]
    head = {"id": "sim", "object": "chat.completion.chunk", "created": 0, "model": body["model"]}
    events = [head | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]} for delta in deltas]
    if finish:
        events.append(head | {"choices": [{"index": 0, "delta": {}, "finish_reason": finish}], "usage": usage})
    return [f"data: {json.dumps(event)}\n\n".encode() for event in events] + [b"data: [DONE]\n\n"] * bool(finish)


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
