"""What a service's refusal means: try again, fail the article, or stop the run."""

import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import Any

from editor_agent.errors import ArticleError, EditorError, Passing, Refused, RunStopped
from editor_agent.language import one_line

UNUSABLE_PROXY = "the proxy cannot be used; its address must begin with http://, https:// or socks5://"

_MODERATION = re.compile(r"(?i)content exists risk|moderation|content[_ ](policy|filter)|flagged")
_FINAL = re.compile(
    r"(?i)insufficient_quota|credit_balance|(spend|usage)_limit|not enough credits|model not exist|model_not_found"
    r"|not a valid model"
)


def failure(name: str, status: int, body: Any, headers: Mapping[str, str]) -> EditorError:
    """The error that a service's status and error body call for, in the service's own words."""
    detail = body.get("error", body) if isinstance(body, dict) else body
    words = one_line(str(detail.get("message") or detail.get("info") or detail if isinstance(detail, dict) else detail))
    if len(words) > 400:  # never inside a word: half of an echoed key would not be found and hidden
        words = re.sub(r"[!-~]*$", "…", words[:400], count=1)
    message = f"{name} answered {status}: {words}"
    if status in (200, 400, 403) and _MODERATION.search(str(body)):
        return Refused(message)
    if status in (401, 402, 403, 404) or 300 <= status < 400 or _FINAL.search(str(body)):
        return RunStopped(message)
    if status in (200, 408, 409, 429) or status >= 500:
        return Passing(message, _retry_after(headers.get("retry-after", "")))
    return ArticleError(message)


def _retry_after(header: str) -> float | None:
    try:
        return float(header) if header[:1].isdigit() else parsedate_to_datetime(header).timestamp() - time.time()
    except ValueError:
        return None
