"""The OpenAI-compatible client, and its many ways of failing reduced to ours."""

import copy
import json
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import httpx2
import openai
from langchain_core.language_models import LanguageModelInput
from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_core.outputs import ChatGenerationChunk, ChatResult
from langchain_openai import ChatOpenAI
from openai.types.chat import ChatCompletionMessage
from pydantic import SecretStr

from editor_agent.calls.failures import UNUSABLE_PROXY, failure
from editor_agent.errors import DeadlineMissed, TransientError, Unreachable, UsageError
from editor_agent.messages import say
from editor_agent.services import Service

STAGE_HEADER = "X-Editor-Stage"
_PIECE, _USAGE = "piece", "usage"
# A model's reasoning must go back to it with its tool calls. `ChatOpenAI` drops every provider's field for that.
_TEXTS = ("reasoning_content", "reasoning")  # DeepSeek, Qwen and GLM; Ollama
_DETAILS = "reasoning_details"  # OpenRouter
_SIGNATURE = "extra_content"  # Gemini, on a tool call


class Client(ChatOpenAI):
    """`ChatOpenAI`, for servers that are only nearly like OpenAI's."""

    search_alias: str = ""  # what the search tool is called on the way, where its own name is refused

    def _create_chat_result(self, response: Any, generation_info: dict[str, Any] | None = None) -> ChatResult:
        choice = first_item(response, "choices")
        if choice is None:
            raise ValueError(say("no-choices"))
        if error := getattr(choice, "error", None):  # OpenRouter, when it fails part of the way through
            raise ValueError(error)
        choice.message = choice.message or ChatCompletionMessage(role="assistant")  # Gemini, when it blocks a reply
        for call in choice.message.tool_calls or []:
            call.function.name = self._our_name(call.function.name)
            if not (call.function.arguments or "{").lstrip().startswith("{"):  # a list would fail the whole reply
                call.function.arguments = json.dumps({"invalid": call.function.arguments})
            call.id = call.id or _new_id()
        result = super()._create_chat_result(response, generation_info)
        result.generations[0].message.additional_kwargs |= _reasoning_in([choice.message.to_dict(warnings=False)])
        return result

    def _convert_chunk_to_generation_chunk(
        self, chunk: dict[str, Any], default_chunk_class: type, base_generation_info: dict[str, Any] | None
    ) -> ChatGenerationChunk | None:
        choice, *_ = chunk.get("choices") or [{}]
        piece = choice.get("delta") or {}
        for call in piece.get("tool_calls") or []:
            if (call.get("function") or {}).get("name"):
                call["id"] = call.get("id") or _new_id()
                call["function"]["name"] = self._our_name(call["function"]["name"])
        converted = super()._convert_chunk_to_generation_chunk(chunk, default_chunk_class, base_generation_info)
        if converted:
            converted.message.additional_kwargs |= {_PIECE: piece, _USAGE: chunk.get("usage")}
        return converted

    def _stream(self, *arguments: Any, **options: Any) -> Iterator[ChatGenerationChunk]:
        """LangChain adds chunks up, so a finish reason or a count that comes twice would be doubled. They are held
        back for one last chunk."""
        if self.use_responses_api:
            yield from super()._stream(*arguments, **options)
            return
        pieces, ending, last = [], {}, AIMessageChunk(content="")
        for chunk in super()._stream(*arguments, **options):
            message: Any = chunk.message
            pieces.append(message.additional_kwargs.pop(_PIECE, {}))
            if usage := message.additional_kwargs.pop(_USAGE, None):
                ending["token_usage"], last.usage_metadata = usage, getattr(message, "usage_metadata", None)
                message.usage_metadata = None
            ending |= chunk.generation_info or {}
            yield ChatGenerationChunk(message=message)
        last.additional_kwargs = _reasoning_in(pieces)
        yield ChatGenerationChunk(message=last, generation_info=ending)

    def _get_request_payload(self, input_: LanguageModelInput, **options: Any) -> dict[str, Any]:
        payload = super()._get_request_payload(input_, **options)
        for message, sent in zip(self._convert_input(input_).to_messages(), payload.get("messages", []), strict=False):
            if isinstance(message, AIMessage):
                _hand_reasoning_back(message.additional_kwargs, sent)
                sent["content"] = sent["content"] or ""
        if self.search_alias:
            payload = copy.deepcopy(payload)  # the tools' schemas are shared
            calls = [call for message in payload["messages"] for call in message.get("tool_calls", [])]
            for each in [*payload.get("tools", []), *calls]:
                if each["function"]["name"] == "search":
                    each["function"]["name"] = self.search_alias
        return payload

    def _our_name(self, name: str) -> str:
        return "search" if name == self.search_alias else name


def _reasoning_in(parts: list[dict[str, Any]]) -> dict[str, Any]:
    """The reasoning in a reply's message, or in all the pieces of a streamed reply."""
    kept: dict[str, Any] = {}
    for name in _TEXTS:
        kept[name] = "".join(part[name] for part in parts if isinstance(part.get(name), str))
    kept[_DETAILS] = _joined([detail for part in parts for detail in part.get(_DETAILS) or []])
    calls = [call for part in parts for call in part.get("tool_calls") or []]
    kept[_SIGNATURE] = {call["id"]: call[_SIGNATURE] for call in calls if call.get(_SIGNATURE)}
    return {name: value for name, value in kept.items() if value}


def _joined(details: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A signature is of a block's whole text, so the pieces of one block are put together again."""
    blocks: list[dict[str, Any]] = []
    for detail in details:
        field = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(detail.get("type", ""))
        goes_on = blocks and all(detail.get(name) == blocks[-1].get(name) for name in ("type", "index"))
        if field and goes_on:
            whole = (blocks[-1].get(field) or "") + (detail.get(field) or "")
            blocks[-1] |= {name: value for name, value in detail.items() if value} | {field: whole}
        else:
            blocks.append(dict(detail))
    return blocks


def _hand_reasoning_back(kept: dict[str, Any], message: dict[str, Any]) -> None:
    """Put the reasoning back into the model's own message, which is about to be sent."""
    message.update({name: kept[name] for name in (*_TEXTS, _DETAILS) if name in kept})
    for call in message.get("tool_calls") or []:
        if signature := kept.get(_SIGNATURE, {}).get(call["id"]):
            call[_SIGNATURE] = signature


def _new_id() -> str:
    """Gemini may send a tool call without an id."""
    return f"call_{uuid.uuid4().hex[:12]}"


def first_item(response: Any, field: str) -> Any:
    """The first item of a list in the reply, or None. An error inside HTTP 200 is raised for `our_errors` to sort."""
    if isinstance(response, str):
        raise ValueError(say("not-json"))
    if error := getattr(response, "error", None):
        raise ValueError(error)
    return next(iter(getattr(response, field) or []), None)


@cache
def client(service: Service, model: str, timeout: float, responses_api: bool) -> Client:
    may_be_dashscope = re.search("qwen|aliyuncs", f"{service.name} {service.url} {model}") and service.name != "ollama"
    try:
        chat = Client(
            model=model,
            base_url=service.url,
            api_key=SecretStr(service.key or "none"),  # with no key, the SDK would take OPENAI_API_KEY
            timeout=timeout,
            max_retries=0,
            use_responses_api=responses_api,
            stream_usage=True,
            search_alias="search_the_web" if may_be_dashscope and not responses_api else "",
            http_client=transport(service),
            http_socket_options=() if service.is_on_this_machine else None,  # else it warns that it ignores a proxy
        )
    except (ImportError, ValueError):  # all else that it is built from has been validated
        raise UsageError(UNUSABLE_PROXY) from None
    if service.name != "openai":  # the SDK takes the user's OpenAI account from the environment
        chat.root_client.organization = chat.root_client.project = None
    return chat


def naming(stage: str) -> dict[str, Any]:
    """The request's option that names its stage, so that a gateway can bill by it."""
    return {"extra_headers": {STAGE_HEADER: stage}}


def transport(service: Service) -> httpx2.Client | None:
    """A client that ignores proxies for a server on this machine. None means the SDK's own, which honours them."""
    return openai.DefaultHttpxClient(trust_env=False) if service.is_on_this_machine else None


def lacks_the_route(error: openai.APIStatusError) -> bool:
    return error.status_code in (404, 405, 501) or "not implemented" in str(error.body).lower()


@contextmanager
def our_errors(service: Service, choice: str, sdk: Any = openai) -> Iterator[None]:
    """`choice` is the variable that chose the model. Anthropic's package names its errors as OpenAI's does."""
    try:
        yield
    except sdk.APIStatusError as error:
        raise failure(service, error.status_code, error.body, error.response.headers, choice) from None
    except (sdk.APITimeoutError, httpx2.TimeoutException):
        raise DeadlineMissed(say("timed-out", service=service.name)) from None
    except (sdk.APIConnectionError, httpx2.TransportError) as error:
        cause: BaseException | None = error
        while cause and not isinstance(cause, httpx2.ConnectError):  # each library wraps it once more
            cause = cause.__cause__
        if cause:
            raise Unreachable(
                say("unreachable-because", service=service.name, address=service.url, cause=cause)
            ) from None
        raise TransientError(say("connection-broke", service=service.name)) from None
    except json.JSONDecodeError:
        raise TransientError(say("sent-no-json", service=service.name)) from None
    except (sdk.APIError, ValueError, TypeError, LookupError, AttributeError) as error:
        # An error inside HTTP 200, or a reply with no choices, surfaces as any of these.
        body = getattr(error, "body", None) or (error.args[0] if error.args else say("no-choices"))
        code = body.get("code") if isinstance(body, dict) else None
        raise failure(service, code if isinstance(code, int) else 200, body, {}, choice) from None
