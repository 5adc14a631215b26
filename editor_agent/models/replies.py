"""What counts as a model's answer. An error, a refusal, a cut-off reply, reasoning and tool markup do not."""

import json
import re
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage

from editor_agent.errors import BadReply, Refused, TransientError
from editor_agent.language import printable
from editor_agent.messages import say

_REASONING = re.compile(r"(?is)\A\s*(?:<(think|thinking|reasoning)>.*?</\1>|[^`]*?</think>)")
_MARKUP = re.compile(
    r"(?i)<[\s/]*[｜‖|]+\s*(?:DSML|tool|im_)|</?(?:think|thinking|tool_calls?|function_calls?|invoke)\b"
)
_FILTERED = re.compile("content_filter|refusal|sensitive|safety|prohibited_content|recitation|blocklist|spii")
_CODE = re.compile(r"(?s)```.*?```|`[^`\n]*`")
_REFUSAL = re.compile(
    r"(?i)\W*(?:(?:I['’]m|I am) (?:sorry|unable|not able)|I apologi[sz]e|sorry,|as an AI\b"
    r"|(?:unfortunately, )?I (?:can['’]?t|cannot|won['’]t)|(?:很|非常)?抱歉|[对對]不起[，,]|我[无無]法|我不能"
    r"|作[为為](?:一[个個])?(?:AI|人工智能)(?:助手|[语語]言模型)?，我|你好，(?:我[无無]法|这个问题))"
)


def _finish_reason(message: BaseMessage) -> str:
    given = map(message.response_metadata.get, ("finish_reason", "status", "stop_reason"))
    return str(next(filter(None, given), "")).lower()


def is_cut_off(message: BaseMessage) -> bool:
    return _finish_reason(message) in ("length", "max_tokens", "incomplete", "model_context_window_exceeded")


def finished(message: AIMessage) -> AIMessage:
    """The message without its reasoning, if the model really finished it."""
    reason = _finish_reason(message)
    cause = (message.response_metadata.get("incomplete_details") or {}).get("reason")
    blocks = [message.additional_kwargs, *(block for block in message.content if isinstance(block, dict))]
    if _FILTERED.search(f"{reason} {cause}") or any(block.get("refusal") for block in blocks):
        raise Refused(say("reply-filtered"))
    if is_cut_off(message):
        raise BadReply(say("reply-cut-off"))
    if reason not in ("stop", "tool_calls", "tool_use", "completed", "eos", "end_turn"):
        raise TransientError(say("reply-unfinished", reason=reason or say("no-finish-reason")))
    text = printable(_REASONING.sub("", message.text)).strip()
    if _MARKUP.search(_CODE.sub("", text)):
        raise BadReply(say("reply-with-markup"))
    if message.tool_calls and isinstance(message.content, list):  # the provider wants such a turn back whole
        return message
    return message.model_copy(update={"content": text})


def prose(message: BaseMessage) -> str:
    text = message.text.strip()
    if not text:
        raise BadReply(say("reply-empty"))
    if _REFUSAL.match(text):
        raise BadReply(say("model-declined", words=repr(text[:120])))
    wrapped = re.fullmatch(r"(?s)```(?:markdown|md)\n(.*)\n```", text)
    return wrapped[1] if wrapped else text


def json_object(text: str) -> dict[str, Any]:
    try:
        found, _ = json.JSONDecoder(strict=False).raw_decode(text, text.index("{"))
    except ValueError:
        raise BadReply(say("reply-not-an-object")) from None
    return dict(found)
