"""Settings from the environment and `.env`, validated once."""

import math
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote, urlsplit

from editor_agent.env_file import saved_settings
from editor_agent.errors import UsageError, require_anthropic_extra
from editor_agent.look import Look, parse_look
from editor_agent.messages import changed, say
from editor_agent.services import ENGINES, PROVIDERS, Service

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel


@dataclass(frozen=True)
class Settings:
    provider: str
    model: str  # empty for the embedded model: it is chosen by the article's language
    services: dict[str, Service]
    model_timeout: float
    search_engine: str
    search_rps: float  # 0: the service's own
    model_rps: float  # 0: no limit
    window: int  # tokens that the model takes, prompt and reply together; 0: the model's own
    model_price: tuple[float, float] | None  # dollars for a million tokens in and out, in place of the known price
    image_model: str
    image_price: float  # dollars for one image; 0: unknown
    embeddings: str  # provider:name, or empty
    prompts: Path | None
    mcp: str  # the path of a file of MCP servers, or empty
    allow_private_urls: bool
    contact: str  # an address at which Wikipedia can reach the user
    wordpress_user: str
    wechat_app: str
    blog: str  # an address or a path, or empty
    ai_notice: str  # empty: the packaged line in the article's language
    look: Look
    database_url: str = field(repr=False)
    token: str = field(repr=False)
    chat_model: "BaseChatModel | None" = field(default=None, repr=False)  # a program's own, in a provider's place
    model_variable: str = "EDITOR_MODEL"  # which chose the model
    own_judge: "Settings | None" = None  # these settings with EDITOR_JUDGE_MODEL as their model

    @classmethod
    def load(cls, env: Mapping[str, str] | None = None, *, model: "str | BaseChatModel | None" = None) -> "Settings":
        """From `env`, or else from the environment over `.env` in the working directory."""
        saved = saved_settings() if env is None else {}
        values = {name: value.strip() for name, value in (saved | dict(os.environ) if env is None else env).items()}
        values = {name: value for name, value in values.items() if value}
        services = {name: _service(values, name, engine.url, [name.upper()]) for name, engine in ENGINES.items()}
        services |= {name: _service(values, name, each.url, each.variables) for name, each in PROVIDERS.items()}
        for name, each in services.items():
            if saved.get(f"{each.variable}_API_KEY", each.key).strip() != each.key:
                services[name] = replace(each, hides_saved_key=True)
        services["wordpress"] = Service(
            "wordpress", _address(values, "WORDPRESS_URL", ""), _key(values, "WORDPRESS_PASSWORD")
        )
        wechat = _address(values, "WECHAT_BASE_URL", "https://api.weixin.qq.com")
        services["wechat"] = Service("wechat", wechat.removesuffix("/cgi-bin"), _key(values, "WECHAT_APP_SECRET"))
        if model is None or isinstance(model, str):
            provider, name = _model(model or values.get("EDITOR_MODEL", ""), services)
            chat_model = None
        else:
            name = str(getattr(model, "model_name", None) or getattr(model, "model", None) or model.get_name())
            provider, chat_model = "langchain", model
        prompts = Path(values["EDITOR_PROMPTS"]).expanduser() if "EDITOR_PROMPTS" in values else None
        if prompts and not prompts.is_dir():
            raise UsageError(say("prompts-not-a-folder", path=prompts))
        settings = cls(
            provider=provider,
            model=name,
            services=services,
            model_timeout=_timeout(values, provider),
            search_engine=_engine(values.get("EDITOR_SEARCH", "").lower(), services),
            search_rps=_number(values, "EDITOR_SEARCH_RPS", 0),
            model_rps=_number(values, "EDITOR_MODEL_RPS", 0),
            window=int(_number(values, "EDITOR_MODEL_WINDOW", 0)),
            model_price=_price(values, "EDITOR_MODEL_PRICE"),
            image_price=_number(values, "EDITOR_IMAGE_PRICE", 0),
            image_model=values.get("EDITOR_IMAGE_MODEL", "").removeprefix("openai:"),
            embeddings=_embeddings(values, services),
            prompts=prompts,
            mcp=_mcp_file(values),
            allow_private_urls=_switch(values, "EDITOR_ALLOW_PRIVATE_URLS"),
            contact=quote(values.get("EDITOR_CONTACT", ""), "@:/+"),
            wechat_app=values.get("WECHAT_APP_ID", ""),
            wordpress_user=values.get("WORDPRESS_USER", ""),
            blog=values.get("EDITOR_BLOG", ""),
            ai_notice=values.get("EDITOR_AI_NOTICE", ""),
            look=parse_look(values.get("EDITOR_COLOR", ""), values.get("EDITOR_LOGO", "")),
            database_url=_database(values),
            token=values.get("EDITOR_TOKEN", ""),
            chat_model=chat_model,
        )
        return replace(settings, own_judge=_judge(values, settings))

    @property
    def embedded(self) -> bool:
        return self.provider == "local"

    @property
    def judge(self) -> "Settings | None":
        """Those of the model that checks, if any can."""
        return self.own_judge or (None if self.embedded else self)

    @property
    def engines(self) -> list[str]:
        """The search services that are set up."""
        return _engines(self.services)

    @property
    def search_price(self) -> float:
        return ENGINES[self.search_engine].price

    @property
    def search_rate(self) -> float:
        return self.search_rps or ENGINES[self.search_engine].rate

    def redact(self, message: str) -> str:
        """Services echo keys in their errors. A key of a few letters is a placeholder, and part of ordinary words."""
        secrets = [self.token, urlsplit(self.database_url).password, *(s.key for s in self.services.values())]

        def hidden(text: str) -> str:
            for secret in secrets:
                if secret and len(secret) >= 6:
                    text = text.replace(secret, "***")
            return text

        return changed(message, hidden)

    def require_extras(self) -> None:
        if "anthropic" in (self.provider, self.own_judge and self.own_judge.provider):
            require_anthropic_extra()


def _service(values: Mapping[str, str], name: str, url: str, variables: Sequence[str]) -> Service:
    with_key = next((each for each in variables if f"{each}_API_KEY" in values), next(iter(variables), ""))
    with_url = next((each for each in variables if f"{each}_BASE_URL" in values), with_key)
    url = _address(values, f"{with_url}_BASE_URL", url)
    if name == "ollama" and not urlsplit(url).path:
        url += "/v1"
    return Service(name, url, _key(values, f"{with_key}_API_KEY"), with_key)


def _address(values: Mapping[str, str], variable: str, default: str) -> str:
    url = values.get(variable, default).rstrip("/")
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not parts.username
    except ValueError:
        valid = False
    if url and not valid:
        raise UsageError(say("setting-not-an-address", setting=variable))
    return url


def _key(values: Mapping[str, str], variable: str) -> str:
    key = values.get(variable, "")
    if not (key.isascii() and key.isprintable()):
        raise UsageError(say("key-malformed", setting=variable))
    return key


def _engines(services: Mapping[str, Service]) -> list[str]:
    is_set_up = {name: bool(services[name].key) for name in ENGINES}
    is_set_up |= {"searxng": bool(services["searxng"].url), "wikipedia": True}
    if services["deepseek"].url.removesuffix("/v1") != ENGINES["deepseek"].url:  # a reseller has only the model
        is_set_up["deepseek"] = False
    return [name for name in ENGINES if is_set_up[name]]


def _engine(choice: str, services: Mapping[str, Service]) -> str:
    if not choice:
        return _engines(services)[0]
    if choice not in ENGINES:
        raise UsageError(say("engine-unknown", engines=", ".join(ENGINES), given=repr(choice)))
    if choice not in _engines(services) and not services[choice].key:
        missing = "SEARXNG_BASE_URL" if choice == "searxng" else f"{choice.upper()}_API_KEY"
        raise UsageError(say("engine-needs-setting", engine=choice, setting=missing))
    return choice


def _mcp_file(values: Mapping[str, str]) -> str:
    return str(Path(values["EDITOR_MCP"]).expanduser().resolve()) if "EDITOR_MCP" in values else ""


def _hosted() -> list[str]:
    return [name for name, provider in PROVIDERS.items() if provider.hosted]


def _database(values: Mapping[str, str]) -> str:
    url = values.get("EDITOR_DATABASE_URL", "")
    with suppress(ValueError):
        if not url or (url.startswith(("postgresql://", "postgres://")) and urlsplit(url)):
            return url
    raise UsageError(say("database-not-postgres"))


def _model(choice: str, services: Mapping[str, Service]) -> tuple[str, str]:
    choice = choice or next((name for name in _hosted() if services[name].key), "local")
    provider, _, name = choice.partition(":")
    provider, name = provider.strip().lower(), name.strip()
    if provider not in PROVIDERS:
        raise UsageError(say("provider-unknown", providers=", ".join(PROVIDERS), given=repr(choice)))
    row, service = PROVIDERS[provider], services[provider]
    if row.hosted and not service.key and service.url == row.url:
        raise UsageError(say("model-needs-key", model=repr(choice), prefix=service.variable))
    if provider == "ollama" and not name:
        raise UsageError(say("ollama-model-unnamed"))
    return provider, name or row.model


def _timeout(values: Mapping[str, str], provider: str) -> float:
    return _number(values, "EDITOR_MODEL_TIMEOUT", 120 if provider in _hosted() else 600)


def _judge(values: Mapping[str, str], settings: Settings) -> Settings | None:
    if "EDITOR_JUDGE_MODEL" not in values:
        return None
    try:
        provider, name = _model(values["EDITOR_JUDGE_MODEL"], settings.services)
    except UsageError as error:
        raise UsageError(say("judge-setting-wrong", cause=error)) from None
    judge = replace(
        settings,
        provider=provider,
        model=name,
        chat_model=None,
        model_variable="EDITOR_JUDGE_MODEL",
        model_timeout=_timeout(values, provider),
        window=int(_number(values, "EDITOR_JUDGE_MODEL_WINDOW", 0)),
        model_price=_price(values, "EDITOR_JUDGE_MODEL_PRICE"),
    )
    if judge.embedded:
        raise UsageError(say("embedded-cannot-judge"))
    return judge


def _embeddings(values: Mapping[str, str], services: Mapping[str, Service]) -> str:
    if "EDITOR_EMBEDDINGS" not in values:
        return ""
    provider, _, name = values["EDITOR_EMBEDDINGS"].partition(":")
    if provider.lower() not in ("openai", "openrouter", "ollama") or not name:
        raise UsageError(say("embeddings-unknown"))
    return ":".join(_model(values["EDITOR_EMBEDDINGS"], services))


def _number(values: Mapping[str, str], name: str, default: float) -> float:
    try:
        number = float(values.get(name, default))
    except ValueError:
        number = math.nan
    if name in values and not 0 < number < math.inf:
        raise UsageError(say("setting-not-a-number", setting=name, given=repr(values[name])))
    return number


def _price(values: Mapping[str, str], name: str) -> tuple[float, float] | None:
    if name not in values:
        return None
    if found := re.fullmatch(r"(\d*\.?\d+) */ *(\d*\.?\d+)", values[name]):
        return float(found[1]), float(found[2])
    raise UsageError(say("setting-not-a-price", setting=name))


def _switch(values: Mapping[str, str], name: str) -> bool:
    value = values.get(name, "false").lower()
    if value not in ("true", "1", "yes", "false", "0", "no"):
        raise UsageError(say("setting-not-a-switch", setting=name, given=repr(values[name])))
    return value in ("true", "1", "yes")
