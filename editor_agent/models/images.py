"""A picture from OpenAI's Images API."""

import base64
from typing import Any

import openai

from editor_agent.article import Usage
from editor_agent.calls.call import Call, Payer
from editor_agent.calls.threads import within
from editor_agent.errors import ArticleError, BadReply
from editor_agent.messages import say
from editor_agent.models.client import first_item, naming, our_errors, transport
from editor_agent.render.cover.card import fit_cover
from editor_agent.services import PROVIDERS, Service
from editor_agent.settings import Settings

_SIZE = "1536x864"  # the nearest to a cover's shape that the API allows


def image_service(settings: Settings) -> Service:
    service = settings.services["openai"]
    if not service.key and service.url == PROVIDERS["openai"].url:
        raise ArticleError(say("image-model-needs-key"))
    return service


def generate_cover(settings: Settings, payer: Payer, prompt: str) -> bytes:
    service, timeout = image_service(settings), settings.model_timeout

    def request() -> tuple[Any, Usage]:
        api = openai.OpenAI(
            api_key=service.key or "none",
            base_url=service.url,
            timeout=timeout,
            max_retries=0,
            http_client=transport(service),
        )
        with api, our_errors(service, "EDITOR_IMAGE_MODEL"):
            reply = api.images.generate(
                model=settings.image_model, prompt=prompt, size=_SIZE, quality="medium", **naming("image")
            )
            picture = first_item(reply, "data")
        return picture and picture.b64_json, Usage(1, cost=settings.image_price or None)

    def accept(reply: Any) -> bytes:
        try:
            return fit_cover(base64.b64decode(reply))
        except (ValueError, TypeError, ArticleError):
            raise BadReply(say("reply-without-picture")) from None

    def send(_complaint: str) -> tuple[Any, Usage]:
        return within(timeout, service.name, request)

    return payer.pay(
        Call(
            "image", "images", [settings.image_model, prompt], send, accept, lambda: settings.image_price, optional=True
        )
    )
