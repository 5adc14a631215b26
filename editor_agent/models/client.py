"""The OpenAI-compatible client, and its many ways of failing reduced to ours."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import httpx2
import openai
from langchain_core.language_models import LanguageModelInput
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatResult
from langchain_openai import ChatOpenAI
from pydantic import SecretStr

from editor_agent.calls.failures import UNUSABLE_PROXY, failure
from editor_agent.errors import DeadlineMissed, Passing, Unreachable, UsageError
from editor_agent.settings import Service

_REASONING = ("reasoning_content", "reasoning_details")


class Client(ChatOpenAI):
    """Hands a model's reasoning back with its tool calls, as DeepSeek and OpenRouter require; `ChatOpenAI` drops it."""

    def _create_chat_result(self, response: Any, generation_info: dict[str, Any] | None = None) -> ChatResult:
        choice = first_item(response, "choices")
        if choice is None:
            raise ValueError("an empty reply")
        if error := getattr(choice, "error", None):  # OpenRouter, when it fails part of the way through
            raise ValueError(error)
        for call in choice.message.tool_calls or []:
            if not (call.function.arguments or "{").lstrip().startswith("{"):  # a list would fail the whole reply
                call.function.arguments = json.dumps({"invalid": call.function.arguments})
        result = super()._create_chat_result(response, generation_info)
        extra = choice.message.model_extra or {}
        result.generations[0].message.additional_kwargs |= {key: extra[key] for key in _REASONING if extra.get(key)}
        return result

    def _get_request_payload(self, input_: LanguageModelInput, **options: Any) -> dict[str, Any]:
        payload = super()._get_request_payload(input_, **options)
        for message, sent in zip(self._convert_input(input_).to_messages(), payload.get("messages", []), strict=False):
            if isinstance(message, AIMessage):
                sent.update({key: value for key, value in message.additional_kwargs.items() if key in _REASONING})
                sent["content"] = sent["content"] or ""
        return payload


def first_item(response: Any, field: str) -> Any:
    """Of a reply's list, if it has one. What is amiss inside HTTP 200 is raised for `our_errors` to sort."""
    if isinstance(response, str):
        raise ValueError("something other than JSON")
    if error := getattr(response, "error", None):
        raise ValueError(error)
    return next(iter(getattr(response, field) or []), None)


@cache
def client(service: Service, model: str, timeout: float, responses_api: bool) -> Client:
    try:
        chat = Client(
            model=model,
            base_url=service.url,
            api_key=SecretStr(service.key or "none"),  # left out, it would be OpenAI's key from the environment
            timeout=timeout,
            max_retries=0,
            use_responses_api=responses_api,
            stream_usage=True,
            http_client=httpx2.Client(trust_env=False) if service.name == "local" else None,
        )
    except (ImportError, ValueError):  # all else that it is built from has been validated
        raise UsageError(UNUSABLE_PROXY) from None
    if service.name != "openai":  # it takes the user's OpenAI account from the environment
        chat.root_client.organization = chat.root_client.project = None
    return chat


@contextmanager
def our_errors(service: Service) -> Iterator[None]:
    try:
        yield
    except openai.APIStatusError as error:
        raise failure(service.name, error.status_code, error.body, error.response.headers) from None
    except (openai.APITimeoutError, httpx2.TimeoutException):
        raise DeadlineMissed(f"{service.name} did not answer in time") from None
    except (openai.APIConnectionError, httpx2.TransportError) as error:
        cause: BaseException | None = error
        while cause and not isinstance(cause, httpx2.ConnectError):  # each library wraps it once more
            cause = cause.__cause__
        if cause:
            raise Unreachable(f"cannot reach {service.name} at {service.url}: {cause}") from None
        raise Passing(f"the connection to {service.name} broke") from None
    except json.JSONDecodeError:
        raise Passing(f"{service.name} sent something other than JSON") from None
    except (openai.APIError, ValueError, TypeError, LookupError, AttributeError) as error:
        # An error inside HTTP 200, or a reply with no choices, surfaces as any of these.
        body = getattr(error, "body", None) or (error.args[0] if error.args else "an empty reply")
        code = body.get("code") if isinstance(body, dict) else None
        raise failure(service.name, code if isinstance(code, int) else 200, body, {}) from None
