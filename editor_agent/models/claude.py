"""Claude through Anthropic's own API, because only that API has a prompt cache. It needs the `anthropic` extra."""

from functools import cache
from typing import Any

import anthropic
from langchain_anthropic import ChatAnthropic
from langchain_core.language_models import LanguageModelInput
from pydantic import SecretStr

from editor_agent.calls.failures import UNUSABLE_PROXY
from editor_agent.errors import UsageError
from editor_agent.models import client
from editor_agent.services import Service

# A later call continues these stages' conversations. Writing to the cache costs a quarter more, so only they do it.
_CONTINUED = ("research", "plan", "outline", "write", "chat")


class Claude(ChatAnthropic):
    def _get_request_payload(self, input_: LanguageModelInput, **options: Any) -> dict[str, Any]:
        """Add the cache marks. Only the text before a mark is read from the cache or written to it."""
        payload: dict[str, Any] = super()._get_request_payload(input_, **options)
        for message in payload["messages"]:
            if isinstance(message["content"], list):  # a streamed reply begins with an empty text, which is refused
                message["content"] = [block for block in message["content"] if block.get("text") != ""]
        *earlier, last = (message for message in payload["messages"] if message["role"] == "user")
        is_continued = options["extra_headers"][client.STAGE_HEADER] in _CONTINUED
        for message in [*earlier[-1:], last] if is_continued else earlier[-1:]:
            content = message["content"]
            *blocks, final = [{"type": "text", "text": content}] if isinstance(content, str) else content
            message["content"] = [*blocks, final | {"cache_control": {"type": "ephemeral"}}]
        return payload


@cache
def claude(service: Service, model: str, timeout: float) -> Claude:
    key = service.key or "none"  # with no key, the SDK would take another credential from the environment
    try:
        connection = anthropic.Anthropic(
            api_key=key,
            base_url=service.url.removesuffix("/v1"),
            timeout=timeout,
            max_retries=0,
            http_client=client.transport(service),
        )
    except (ImportError, ValueError):  # all else that it is built from has been validated
        raise UsageError(UNUSABLE_PROXY) from None
    return Claude.model_validate({"model": model, "api_key": SecretStr(key), "client": connection})
