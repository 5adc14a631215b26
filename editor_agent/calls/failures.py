"""What a service's refusal means: try again, slow down, fail the article, or stop the run. And what to mend."""

import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import Any

from editor_agent.errors import ArticleError, EditorError, Refused, RunStopped, Throttled, TransientError
from editor_agent.language import one_line
from editor_agent.messages import say
from editor_agent.services import Service

UNUSABLE_PROXY = say("proxy-unusable")

_CODE = r".*'code': '?"
# Each pattern is matched from the start of "<status> <service> <body>", and the first that fits holds. Most go by the
# body alone, since any provider can be reached as `openai:` or through a reseller.
# After the pattern come the type of the error and the code of its message.
_MEANINGS: list[tuple[str, type[EditorError], str]] = [
    (r"(200|40[03]) .*(content exists risk|moderation|content[_ ](policy|filter)|flagged)", Refused, ""),
    (rf"(200|400) (.*data_?inspection_?failed|{_CODE}1301\b)", Refused, ""),  # DashScope, GLM
    (r"402 .*in_flight_budget", Throttled, ""),  # OpenRouter, until the calls that are out have ended
    (r"429 .*request too large", ArticleError, "request-too-large"),
    (r".*(arrearage|billoverdue|budgetlimitexceeded|commoditynotpurchased)", RunStopped, "credit-spent"),  # DashScope
    (r".*(free|hour|week|month) allocated quota", RunStopped, "credit-spent"),
    (r"400 .*restricted to true", RunStopped, "model-must-think"),
    (r"429 (qwen|.*aliyun|.*alibabacloud)", Throttled, ""),  # its "insufficient_quota" is a limit on tokens a minute
    (rf"4\d\d {_CODE}(1113|130[489]|1310)\b", RunStopped, "credit-spent"),  # GLM
    (rf"4\d\d {_CODE}(1211|1311)\b", RunStopped, "model-unknown"),
    (rf"4\d\d {_CODE}(111[0-2]|1121|1313)\b", RunStopped, "access-refused"),
    (r".*(api.key.(not.valid|invalid|expired)|valid api key)", RunStopped, "key-refused"),  # Gemini
    (r".*(location is not supported|unsupported_country)", RunStopped, "region-refused"),
    (r"429 .*perday", RunStopped, "day-spent"),  # Gemini
    (r"429 .*(credits are depleted|spending cap)", RunStopped, "credit-spent"),
    (r".*(insufficient_quota|credit.balance|(spend|usage)_limit|not enough credits)", RunStopped, "credit-spent"),
    (r"400 .*api usage limits", RunStopped, "credit-spent"),  # Claude, at a limit that the account's owner has set
    (r".*(model not exist|model_not_found|not a valid model|supported api model names)", RunStopped, "model-unknown"),
    (r"403 searxng", RunStopped, "searxng-without-json"),
    (r"429 searxng", Throttled, "searxng-limiter"),
    (r"401 |403 serper", RunStopped, "key-refused"),
    (r"(402|43[23]) |403 bocha", RunStopped, "credit-spent"),  # Tavily's 432 and 433 are a spent plan
    (r"403 ", RunStopped, "access-refused"),
    (r"404 .*model", RunStopped, "model-or-address-wrong"),
    (r"(3\d\d|404) ", RunStopped, "address-wrong"),
    (r"429 ", Throttled, ""),
    (r"(200|40[89]|5\d\d) ", TransientError, ""),
    (r"", ArticleError, ""),
]


def failure(service: Service, status: int, body: Any, headers: Mapping[str, str], choice: str) -> EditorError:
    """The error that a status and an error body call for. `choice` is the variable that chose the service."""
    words = one_line(_words(body))
    if len(words) > 400:  # never inside a word: half of an echoed key would not be found and hidden
        words = re.sub(r"[!-~]*$", "…", words[:400], count=1)
    whole = one_line(f"{status} {service.name} {body}")
    kind, code = next((kind, code) for pattern, kind, code in _MEANINGS if re.match(pattern, whole, re.I))
    message = say("answered", service=service.name, status=status, words=words)
    if code == "key-refused" and not service.key:
        code = "key-missing"
    elif code == "key-refused" and service.hides_saved_key:
        code = "key-hidden"
    if code and service.variable:  # a program's own model has no settings of ours
        variables = {"variable": f"{service.variable}_API_KEY", "address": f"{service.variable}_BASE_URL"}
        message = say(code, service=service.name, answer=message, choice=choice, **variables)
    if issubclass(kind, TransientError):
        return kind(message, _retry_after(headers, whole))
    return kind(message)


def _words(body: Any) -> str:
    """The words of an error, which each service wraps in its own way."""
    if isinstance(body, list) and body:
        return _words(body[0])
    if isinstance(body, dict):
        for name in ("error", "detail", "message", "msg", "info"):
            if body.get(name):
                return _words(body[name])
    return str(body)


def _retry_after(headers: Mapping[str, str], answer: str) -> float | None:
    if in_the_body := re.search(r"'retryDelay': '(\d+(?:\.\d+)?)s'", answer):  # Gemini
        return float(in_the_body[1])
    header = headers.get("retry-after", "")
    try:
        if milliseconds := headers.get("retry-after-ms"):
            return float(milliseconds) / 1000
        return float(header) if header[:1].isdigit() else parsedate_to_datetime(header).timestamp() - time.time()
    except ValueError:
        return None
