"""What a new account may send, and each provider's words when it has sent more."""

import math
import threading
import time
from dataclasses import dataclass, field

from tests.simulator import providers
from tests.simulator.cache import as_text, count_tokens


@dataclass
class Account:
    """0 is no limit. `admit` gives a refusal's body and headers, or nothing."""

    tokens_a_minute: int = 0  # as at OpenAI: a bucket that fills steadily, and cached tokens count
    in_flight: int = 0  # as at GLM
    requests_a_day: int = 0  # as at Gemini, for each model
    _used: float = 0
    _when: float = field(default_factory=time.time)
    _out: int = 0
    _today: dict = field(default_factory=dict)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def admit(self, request, speed):
        model = request.body["model"]
        with self._lock:
            if 0 < self.in_flight <= self._out:
                return {"error": {"code": "1302", "message": "您当前使用该API的并发数过高，请降低并发"}}, {}
            if 0 < self.requests_a_day <= self._today.get(model, 0):
                quota = {"quotaId": "GenerateRequestsPerDayPerProjectPerModel-FreeTier"}
                details = [{"violations": [quota]}, {"retryDelay": "41s"}]
                return [{"error": {"code": 429, "message": "You exceeded your current quota", "details": details}}], {}
            if self.tokens_a_minute and (refusal := self._take_tokens(request, speed)):
                return refusal
            self._out += 1
            self._today[model] = self._today.get(model, 0) + 1
        return None

    def release(self):
        with self._lock:
            self._out -= 1

    def _take_tokens(self, request, speed):
        """A request counts for its prompt and for all the reply that it allows."""
        body, now, each_second = request.body, time.time(), self.tokens_a_minute / 60 * speed
        prompt = str(body.get("tools") or "") + "".join(map(as_text, body["messages"]))
        wanted = count_tokens(prompt) + providers.token_cap(body)
        if wanted > self.tokens_a_minute:
            message = f"Request too large for {body['model']} on tokens per min (TPM): Limit {self.tokens_a_minute}."
            return {"error": {"message": message, "type": "tokens", "code": "rate_limit_exceeded"}}, {}
        self._used, self._when = max(0, self._used - (now - self._when) * each_second), now
        seconds = (self._used + wanted - self.tokens_a_minute) / each_second
        if seconds <= 0:
            self._used, request.charged = self._used + wanted, wanted
            return None
        message = (
            f"Rate limit reached for {body['model']} on tokens per min (TPM): Limit {self.tokens_a_minute}, "
            f"Used {self._used:.0f}, Requested {wanted}. Please try again in {seconds:.3f}s."
        )
        headers = {"retry-after": math.ceil(seconds), "retry-after-ms": math.ceil(1000 * seconds)}
        return {"error": {"message": message, "type": "tokens", "code": "rate_limit_exceeded"}}, headers
