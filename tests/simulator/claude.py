"""Anthropic's Messages API, turned into the chat requests and replies that mean the same."""

import json

_FIELDS = {"model", "max_tokens", "system", "messages", "tools", "tool_choice", "stream", "thinking", "output_config"}
_REASONS = {"stop": "end_turn", "length": "max_tokens", "tool_calls": "tool_use", "content_filter": "refusal"}
_THINKING = {"type": "thinking", "thinking": "", "signature": "sig"}


def thinks(body):
    return body["model"].startswith("claude") and body.get("thinking", {}).get("type") != "disabled"


def error(kind, message):
    return {"type": "error", "error": {"type": kind, "message": message}}


def as_chat(body):
    """`marks` are the numbers of the messages that end at a cache mark. `fault` is the message of a 400."""
    messages, marks = [], []
    turns = [{"role": "system", "content": body["system"]}] if body.get("system") else []
    for turn in turns + body["messages"]:
        for block in _blocks(turn):
            _add(messages, turn["role"], block)
            marks += [len(messages)] * ("cache_control" in block)
    functions = [{"function": tool | {"parameters": tool["input_schema"]}} for tool in body.get("tools", [])]
    tools = {"tools": functions} if functions else {}
    return body | tools | {"messages": messages, "marks": marks, "fault": _fault(body, marks), "via_messages": True}


def _blocks(turn):
    return [{"type": "text", "text": turn["content"]}] if isinstance(turn["content"], str) else turn["content"]


def _add(messages, role, block):
    if block["type"] == "tool_result":
        messages.append({"role": "tool", "content": block["content"], "tool_call_id": block["tool_use_id"]})
    elif block["type"] == "text":
        messages.append({"role": role, "content": block["text"]})
    elif block["type"] == "tool_use":
        if messages[-1]["role"] != "assistant":
            messages.append({"role": "assistant", "content": ""})
        call = {"id": block["id"], "function": {"name": block["name"], "arguments": json.dumps(block["input"])}}
        messages[-1].setdefault("tool_calls", []).append(call)


def _fault(body, marks):
    *_, last = turns = body["messages"]
    calling = [turn for turn in turns if any(block["type"] == "tool_use" for block in _blocks(turn))]
    is_answering = any(block["type"] == "tool_result" for block in _blocks(last))
    faults = {
        f"Extra inputs are not permitted: {set(body) - _FIELDS}": set(body) - _FIELDS,
        "max_tokens: Field required": "max_tokens" not in body,
        "This model does not support assistant message prefill": last["role"] == "assistant",
        "text content blocks must be non-empty": any(b.get("text") == "" for turn in turns for b in _blocks(turn)),
        "A maximum of 4 blocks with cache_control may be provided": len(marks) > 4,
        '"thinking.type.disabled" is not supported for this model': not thinks(body) and "haiku" not in body["model"],
        "Invalid `signature` in `thinking` block": thinks(body)
        and is_answering
        and any(block["type"] == "thinking" and block != _THINKING for block in _blocks(calling[-1])),
    }
    return next((message for message, holds in faults.items() if holds), "")


def reply(body, message, finish, usage):
    content = [_THINKING] * thinks(body) + [{"type": "text", "text": message["content"]}] * bool(message["content"])
    for call in message.get("tool_calls", []):
        name, given = call["function"]["name"], json.loads(call["function"]["arguments"])
        content.append({"type": "tool_use", "id": call["id"], "name": name, "input": given})
    read, written = (usage["prompt_tokens_details"].get(name, 0) for name in ("cached_tokens", "cache_write_tokens"))
    counts = {
        "input_tokens": usage["prompt_tokens"] - read - written,
        "cache_read_input_tokens": read,
        "cache_creation_input_tokens": written,
        "cache_creation": {"ephemeral_5m_input_tokens": written, "ephemeral_1h_input_tokens": 0},
        "output_tokens": usage["completion_tokens"],
    }
    head = {"id": "msg_sim", "type": "message", "role": "assistant", "model": body["model"]}
    return head | {"content": content, "stop_reason": _REASONS.get(finish, finish), "usage": counts}


def events(body, message, finish, usage):
    whole = reply(body, message, finish, usage)
    opening = whole | {"content": [], "stop_reason": None, "usage": whole["usage"] | {"output_tokens": 1}}
    found = [{"type": "message_start", "message": opening}]
    for index, block in enumerate(whole["content"]):
        empty, deltas = _in_pieces(block)
        found.append({"type": "content_block_start", "index": index, "content_block": block | empty})
        found += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        found.append({"type": "content_block_stop", "index": index})
    if finish:
        counts = {name: count for name, count in whole["usage"].items() if name != "cache_creation"}
        found.append({"type": "message_delta", "delta": {"stop_reason": whole["stop_reason"]}, "usage": counts})
        found.append({"type": "message_stop"})
    return [f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode() for event in found]


def _in_pieces(block):
    if block["type"] == "thinking":
        return {"signature": ""}, [{"type": "signature_delta", "signature": block["signature"]}]
    is_text = block["type"] == "text"
    text = block["text"] if is_text else json.dumps(block["input"])
    pieces = [text[start : start + 20] for start in range(0, len(text), 20)]
    if is_text:
        return {"text": ""}, [{"type": "text_delta", "text": piece} for piece in pieces]
    return {"input": {}}, [{"type": "input_json_delta", "partial_json": piece} for piece in pieces]
