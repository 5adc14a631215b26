"""Asking the model: a deadline, a token cap and a check of the finish reason on every call."""

import json
import threading
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from typing import Any, TypeVar

import openai
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import (
    AIMessage,
    AIMessageChunk,
    AnyMessage,
    BaseMessage,
    HumanMessage,
    SystemMessage,
    message_chunk_to_message,
)

from editor_agent.article import Usage
from editor_agent.calls.call import Call, Payer, Rate
from editor_agent.calls.threads import within
from editor_agent.errors import BadReply
from editor_agent.language import Language, tokens
from editor_agent.messages import say
from editor_agent.models import embedded
from editor_agent.models.client import client, lacks_the_route, naming, our_errors
from editor_agent.models.own import ask_own_model
from editor_agent.models.prices import known_window, price
from editor_agent.models.quirks import Quirks, quirks_of
from editor_agent.models.replies import finished, is_cut_off, prose
from editor_agent.progress import Reporter
from editor_agent.render.jinja import render
from editor_agent.services import PROVIDERS, Service
from editor_agent.settings import Settings

T = TypeVar("T")
Listener = Callable[[str, str], None]  # is given each piece of a streamed reply, and all of the text so far

_DIVIDER = "\n=====\n"  # in a prompt file: the standing instructions above it, this call's material below
_THINKING_TOKENS = 4_000  # at first, for a model that must think
_embedded_turn = threading.Lock()
_without_responses: set[Service] = set()  # compatible servers that were found to lack the Responses API


@dataclass(frozen=True)
class Model:
    settings: Settings
    language: Language
    payer: Payer
    report: Reporter

    @property
    def name(self) -> str:
        return self.settings.model or embedded.default_model(self.language)

    @property
    def judge(self) -> "Model | None":
        """The model that checks what this one writes, if any can."""
        return replace(self, settings=self.settings.judge) if self.settings.judge else None

    @property
    def quirks(self) -> Quirks:
        return quirks_of(self.settings.provider, self.name)

    @property
    def whole_window(self) -> int:
        declared = getattr(self.settings.chat_model, "profile", None) or {}
        return (
            self.settings.window or declared.get("max_input_tokens") or known_window(self.settings.provider, self.name)
        )

    @property
    def window(self) -> int:
        """Tokens for a prompt and its reply together. Of a small window, a fifth is kept for thinking."""
        thinking = min(_THINKING_TOKENS, self.whole_window // 5) if self.quirks.thinks else 0
        return self.whole_window - thinking

    def prompt(self, name: str, **variables: object) -> list[AnyMessage]:
        text = render(f"small/{name}" if self.settings.embedded else name, self.settings.prompts, **variables)
        instructions, divided, material = text.partition(_DIVIDER)
        return [SystemMessage(instructions), HumanMessage(material.strip())] if divided else [HumanMessage(text)]

    def ask(
        self,
        stage: str,
        messages: list[AnyMessage],
        read: Callable[[str], T],
        max_tokens: int,
        schema: dict[str, Any] | None = None,
        listen: Listener | None = None,
        once: bool = False,
    ) -> T:
        """The reply as `read` understands it. `read` raises BadReply to have it asked for again, unless it is to be
        asked for only `once`."""
        formats = {
            "object": {"type": "json_object"},
            "schema": {"type": "json_schema", "json_schema": {"name": stage, "schema": schema}},
        }
        held = formats.get(self.quirks.json) if schema else None
        body: dict[str, Any] = {"response_format": held} if held else {}
        return self._call(stage, messages, lambda message: read(prose(message)), max_tokens, body, (), listen, once)

    def turn(
        self,
        stage: str,
        messages: list[AnyMessage],
        tools: Sequence[dict[str, Any]],
        max_tokens: int,
        listen: Listener | None = None,
        read: Callable[[AIMessage], AIMessage] = lambda message: message,
        may_call: bool = True,
    ) -> AIMessage:
        """One turn of a tool-calling loop. A provider finds a conversation in its cache only with the same tools and
        no `tool_choice`. So a model that may call none is still offered them, and asked again if it does."""
        reply = self._call(stage, messages, read, max_tokens, {}, tools, listen)
        if may_call or not reply.tool_calls:
            return reply

        def without_calls(message: AIMessage) -> AIMessage:
            if message.tool_calls:
                raise BadReply(say("reply-calls-a-tool"))
            return read(message)

        return self._call(stage, messages, without_calls, max_tokens, {}, (), listen)

    def _call(
        self,
        stage: str,
        messages: list[AnyMessage],
        read: Callable[[AIMessage], T],
        max_tokens: int,
        body: dict[str, Any],
        tools: Sequence[dict[str, Any]] = (),
        listen: Listener | None = None,
        once: bool = False,
    ) -> T:
        settings, quirks = self.settings, self.quirks
        body = quirks.body | (quirks.with_tools if tools else {}) | body
        request = json.dumps(
            [self.name, tools, [(m.content, getattr(m, "tool_calls", None)) for m in messages]], ensure_ascii=False
        )
        thinking = max(_THINKING_TOKENS, max_tokens) if quirks.thinks else 0

        def cap() -> int:
            """A server refuses a cap that its window cannot hold beside the prompt."""
            if not thinking:
                return max_tokens
            return max(max_tokens, min(max_tokens + thinking, self.whole_window - tokens(request) - 100))

        def send(complaint: str) -> tuple[Any, Usage]:
            nonlocal thinking
            again = [HumanMessage(render("again", settings.prompts, complaint=complaint))] if complaint else []
            started = datetime.now(UTC)
            message = self._send(stage, messages + again, tools, body, cap(), listen)
            if is_cut_off(message):
                thinking *= 2
            return message.model_dump(mode="json"), self._usage(message, started)

        def worst_cost() -> float:
            most = _most_tokens(messages, tools)
            return price(settings, datetime.now(UTC), most, cap(), written=most) or 0

        def accept(reply: Any) -> T:
            return read(finished(AIMessage(**reply)))

        rate = Rate.each_second(settings.model_rps) if settings.model_rps else None
        choice = "" if settings.chat_model else settings.model_variable
        return self.payer.pay(
            Call(stage, settings.provider, request, send, accept, worst_cost, rate, choice, once=once)
        )

    def _send(
        self,
        stage: str,
        messages: list[AnyMessage],
        tools: Sequence[dict[str, Any]],
        body: dict[str, Any],
        cap: int,
        listen: Listener | None,
    ) -> BaseMessage:
        settings = self.settings
        if settings.chat_model:
            ask = partial(ask_own_model, settings.chat_model, stage, messages, tools)
            return within(settings.model_timeout, self.name, ask)

        def exchange(responses_api: bool) -> BaseMessage:
            chat = client(service, self.name, settings.model_timeout, responses_api)
            return _reply(
                chat, messages, tools, _options(self.quirks, body, cap, responses_api) | naming(stage), listen
            )

        def by_anthropic_api() -> BaseMessage:
            settings.require_extras()
            import anthropic

            from editor_agent.models.claude import claude

            with our_errors(service, settings.model_variable, anthropic):
                chat = claude(service, self.name, settings.model_timeout)
                return _reply(chat, messages, tools, body | {"max_tokens": cap} | naming(stage), listen)

        def by_openai_api() -> BaseMessage:
            with our_errors(service, settings.model_variable):
                if self.quirks.responses_api and service not in _without_responses:
                    try:
                        return exchange(responses_api=True)
                    except openai.APIStatusError as error:
                        if service.url == PROVIDERS["openai"].url or not lacks_the_route(error):
                            raise
                        _without_responses.add(service)
                return exchange(responses_api=False)

        # The embedded model takes one call at a time, and each deadline starts at its turn.
        with _embedded_turn if settings.embedded else nullcontext():
            service = settings.services[settings.provider]
            if settings.embedded:
                service = embedded.serve(self.name, self.window, self.report)
            send = by_anthropic_api if settings.provider == "anthropic" else by_openai_api
            return within(settings.model_timeout, service.name, send)

    def _usage(self, message: BaseMessage, started: datetime) -> Usage:
        counts = getattr(message, "usage_metadata", None)
        if not counts:
            return Usage(1, cost=0.0 if price(self.settings, started, 1, 1) == 0 else None)
        tokens_in = counts["input_tokens"]
        tokens_out = max(counts["output_tokens"], counts["total_tokens"] - tokens_in)  # Gemini's thinking is only there
        details = counts.get("input_token_details", {})
        cached = details.get("cache_read") or 0
        written = details.get("cache_creation") or details.get("ephemeral_5m_input_tokens") or 0
        cost = (message.response_metadata.get("token_usage") or {}).get("cost")  # OpenRouter reports the cost
        if not isinstance(cost, int | float):
            cost = price(self.settings, started, tokens_in, tokens_out, cached, written)
        return Usage(1, tokens_in, cached, tokens_out, cost)


def _reply(
    chat: BaseChatModel,
    messages: list[AnyMessage],
    tools: Sequence[dict[str, Any]],
    options: dict[str, Any],
    listen: Listener | None,
) -> BaseMessage:
    bound = chat.bind_tools(tools) if tools else chat
    if not listen:
        return bound.invoke(messages, **options)
    chunks: list[Any] = []
    so_far = ""
    for chunk in bound.stream(messages, **options):
        chunks.append(chunk)
        so_far += chunk.text
        if chunk.text:
            listen(chunk.text, so_far)
    return message_chunk_to_message(AIMessageChunk(content="") + chunks)


def _options(quirks: Quirks, body: dict[str, Any], cap: int, responses_api: bool) -> dict[str, Any]:
    """LangChain would rename `max_tokens`, so that goes in the body as it is."""
    body = dict(body)
    if responses_api:
        body["reasoning"] = {"effort": body.pop("reasoning_effort")}
    if quirks.cap == "max_tokens":
        return {"extra_body": body | {"max_tokens": cap}}
    return {"extra_body": body, "max_completion_tokens": cap}


def _most_tokens(messages: list[AnyMessage], tools: Sequence[dict[str, Any]]) -> int:
    """An upper bound: the provider's count up to its last reply, and a token for each byte after that."""
    most = 500 + len(json.dumps(tools))
    for message in messages:
        if counted := getattr(message, "usage_metadata", None):
            most = 500 + counted["total_tokens"]
        else:
            most += len(f"{message.content}{getattr(message, 'tool_calls', '')}".encode())
    return most
