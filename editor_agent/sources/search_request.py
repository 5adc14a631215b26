"""One request to a search service, through the ledger."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import requests
from urllib3.exceptions import MaxRetryError

from editor_agent.article import Usage
from editor_agent.calls.call import Call, Payer, Rate
from editor_agent.calls.failures import UNUSABLE_PROXY, failure
from editor_agent.calls.threads import within
from editor_agent.errors import TransientError, Unreachable, UsageError
from editor_agent.limits import SEARCH_SECONDS
from editor_agent.messages import say
from editor_agent.services import ENGINES, Service
from editor_agent.sources.fetcher import USER_AGENT

T = TypeVar("T")

CACHE_SECONDS = 600
_CHOICE = "EDITOR_SEARCH"


def ask(
    payer: Payer,
    service: Service,
    rate: Rate,
    request: dict[str, Any],
    headers: dict[str, str],
    read: Callable[[Any], T],
) -> T:
    price = ENGINES[service.name].price

    def send(_complaint: str) -> tuple[Any, Usage]:
        reply = within(SEARCH_SECONDS, service.name, lambda: _exchange(service, request, headers))
        is_free = service.name == "deepseek" and not reply.get("results")
        return reply, Usage(1, cost=0 if is_free else price)

    name = f"{service.name} search"
    return payer.pay(Call("search", name, request, send, read, lambda: price, rate, _CHOICE, CACHE_SECONDS))


def _exchange(service: Service, request: dict[str, Any], headers: dict[str, str]) -> dict[str, Any]:
    session = _session(through_proxy=not service.is_on_this_machine)
    try:  # a redirect would take the key along
        response = session.request(**request, headers=headers, timeout=SEARCH_SECONDS, allow_redirects=not service.key)
    except requests.exceptions.InvalidSchema:
        raise UsageError(UNUSABLE_PROXY) from None
    except requests.RequestException as error:
        if error.args and isinstance(error.args[0], MaxRetryError):
            raise Unreachable(say("unreachable", service=service.name, address=service.url)) from None
        raise TransientError(say("connection-broke", service=service.name)) from None
    status = response.status_code
    try:
        reply = response.json()
    except ValueError:
        reply = response.reason if status != 200 else say("not-json")
    if status == 200 and isinstance(reply, dict) and str(reply.get("code")).isdigit():  # Bocha's status
        status = int(reply["code"])
    if status != 200 or not isinstance(reply, dict) or {"error", "statusCode"} & set(reply):
        raise failure(service, status, reply, response.headers, _CHOICE)
    return reply


@cache
def _session(through_proxy: bool) -> requests.Session:
    session = requests.Session()
    session.trust_env = through_proxy
    session.headers["User-Agent"] = USER_AGENT
    session.auth = lambda request: request  # or a password in the user's .netrc would take the key's place
    for scheme in ("http://", "https://"):
        session.mount(scheme, requests.adapters.HTTPAdapter(pool_maxsize=256))
    return session
