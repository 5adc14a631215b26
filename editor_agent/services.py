"""The model providers and search services, a row each."""

import ipaddress
from dataclasses import dataclass, field
from urllib.parse import urlsplit


@dataclass(frozen=True)
class Provider:
    url: str
    model: str = ""  # by default
    variables: tuple[str, ...] = ()  # each has an _API_KEY and a _BASE_URL; the first is the usual one
    price_list: str = ""  # its name in genai-prices
    window: int = 32_000  # tokens, for a model that is not in that list
    hosted: bool = True  # it takes a key and money


# The first whose key is set is the default. Ollama and llama.cpp give 4,096 tokens unless they are told otherwise.
PROVIDERS = {
    "deepseek": Provider("https://api.deepseek.com", "deepseek-flash", ("DEEPSEEK",), "deepseek"),
    "openai": Provider("https://api.openai.com/v1", "gpt-6-luna", ("OPENAI",), "openai"),
    "openrouter": Provider("https://openrouter.ai/api/v1", "openai/gpt-6-luna", ("OPENROUTER",), "openrouter"),
    "qwen": Provider(
        "https://dashscope.aliyuncs.com/compatible-mode/v1", "qwen3.7-plus", ("DASHSCOPE", "QWEN"), window=128_000
    ),
    "glm": Provider("https://open.bigmodel.cn/api/paas/v4", "glm-5.2", ("ZHIPUAI", "ZAI", "GLM"), "zhipuai"),
    "gemini": Provider(
        "https://generativelanguage.googleapis.com/v1beta/openai", "gemini-3.8-flash", ("GEMINI",), "google"
    ),
    "anthropic": Provider("https://api.anthropic.com", "claude-haiku-5-5", ("ANTHROPIC",), "anthropic", 200_000),
    "ollama": Provider("http://localhost:11434/v1", variables=("OLLAMA",), window=4_096, hosted=False),
    "local": Provider("", window=4_096, hosted=False),
}


@dataclass(frozen=True)
class Engine:
    url: str
    price: float  # US dollars a search
    rate: float  # requests a second, on its cheapest plan


# The first that is set up is the default. How each is asked stands in sources/engines.py.
ENGINES = {
    "serper": Engine("https://google.serper.dev", 0.001, 5),
    "deepseek": Engine(PROVIDERS["deepseek"].url, 0.00075, 3),
    "tavily": Engine("https://api.tavily.com", 0.008, 1.6),
    "bocha": Engine("https://api.bochaai.com", 0.005, 1),  # both are estimates
    "searxng": Engine("", 0, 1),  # it passes each search on to engines that ban a fast client
    "wikipedia": Engine("", 0, 3),
}


@dataclass(frozen=True)
class Service:
    """One of those, as the user has set it up."""

    name: str
    url: str
    key: str = field(default="", repr=False)
    variable: str = ""  # its settings' names begin with this
    hides_saved_key: bool = False  # its key is the environment's, and `.env` has another

    @property
    def is_on_this_machine(self) -> bool:
        """Then no proxy can reach it, and none should see what it is sent."""
        host = urlsplit(self.url).hostname or ""
        try:
            address = ipaddress.ip_address(host)
        except ValueError:
            return host == "localhost" or host.endswith(".localhost")
        return address.is_loopback or address.is_unspecified
