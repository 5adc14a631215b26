"""A program's own LangChain chat model. Its length limit, temperature and retries are as the program set them."""

from collections.abc import Sequence
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AnyMessage, BaseMessage
from langchain_openai.chat_models.base import BaseChatOpenAI

from editor_agent.calls.failures import failure
from editor_agent.errors import ArticleError
from editor_agent.language import one_line
from editor_agent.messages import say
from editor_agent.models.client import naming
from editor_agent.services import Service

_REASON_FIELDS = ("finish_reason", "stop_reason", "stopReason", "done_reason", "status")
_OUR_REASONS = {
    "length": "length",
    "max_tokens": "length",
    "incomplete": "length",
    "content_filter": "content_filter",
    "refusal": "content_filter",
    "safety": "content_filter",
}


def ask_own_model(
    chat: BaseChatModel, stage: str, messages: list[AnyMessage], tools: Sequence[dict[str, Any]]
) -> BaseMessage:
    """The model's reply, with its finish reason translated into OpenAI's terms."""
    options = naming(stage) if isinstance(chat, BaseChatOpenAI) else {}  # others may refuse the option
    try:
        reply = (chat.bind_tools(tools) if tools else chat).invoke(messages, {"metadata": {"stage": stage}}, **options)
    except Exception as error:  # each provider's package has errors of its own
        if isinstance(status := getattr(error, "status_code", None), int):
            raise failure(Service(chat.get_name(), ""), status, str(error), {}, "") from None
        raise ArticleError(
            say("own-model-failed", model=chat.get_name(), kind=type(error).__name__, cause=one_line(str(error))[:400])
        ) from None
    given = [str(reply.response_metadata.get(name)).lower() for name in _REASON_FIELDS]
    reply.response_metadata["finish_reason"] = next((_OUR_REASONS[r] for r in given if r in _OUR_REASONS), "stop")
    return reply
