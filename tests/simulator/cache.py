"""The providers' prompt caches, by their published rules. A call can use only what an earlier one has ended with."""

import json
import zlib

BLOCK = 256  # characters; DeepSeek finds shared beginnings in blocks of 64 tokens
OPENAI_MINIMUM, CLAUDE_MINIMUM = 1024, 512  # tokens


def count_tokens(text):
    """Four characters to a token in English, and 0.6 tokens to a Han character, as DeepSeek reckons."""
    plain = len(text.encode("ascii", "ignore"))
    return round(plain / 4 + (len(text) - plain) * 0.6)


def as_text(message):
    calls = [call.get("function", {}) for call in message.get("tool_calls") or []]
    arguments = "".join(f"{call.get('name')}{call.get('arguments')}" for call in calls)
    return f"<{message.get('role')}>{message.get('content') or ''}{arguments}"


class Cache:
    def __init__(self):
        self._units, self._seen = {}, {}  # each beginning's checksum, and the time from which it counts

    def use(self, body, reply, now, ends):
        """The tokens of the prompt, those read from the cache, and those written to it for a fee."""
        is_dropped = body["model"].startswith("deepseek") and body.get("tool_choice") == "none"
        tools = json.dumps(body["tools"]) if body.get("tools") and not is_dropped else ""
        parts = [tools, *map(as_text, body["messages"])]
        prompt, boundaries = "".join(parts), list(_beginnings(body["model"], parts))
        total = count_tokens(prompt)
        if "marks" in body:  # Claude: only what stands before a mark
            marked = [boundaries[mark] for mark in body["marks"]]
            marked = [each for each in marked if count_tokens(prompt[: each[0]]) >= CLAUDE_MINIMUM]
            last = marked[-1][0] if marked else 0
            cached = count_tokens(prompt[: self._longest([each for each in boundaries if each[0] <= last], now)])
            for each in marked:
                self._units.setdefault(each, ends)
            return total, cached, count_tokens(prompt[:last]) - cached
        if not body["model"].startswith("deepseek"):  # OpenAI: only up to where an earlier prompt ended
            cached = count_tokens(prompt[: self._longest(boundaries, now)])
            if total < OPENAI_MINIMUM:
                return total, 0, 0
            self._units.setdefault(boundaries[-1], ends)
            return total, cached, total - cached

        # DeepSeek: only a whole stored unit. That is a prompt, a prompt with its reply, or a beginning that two
        # prompts have shared: A+B, then A+C misses, then A+D hits A.
        blocks = list(_beginnings(body["model"], [prompt[i : i + BLOCK] for i in range(0, len(prompt), BLOCK)]))
        cached = count_tokens(prompt[: self._longest(boundaries + blocks, now)])
        shared = [block for block in blocks if block in self._seen][-1:]
        *_, answered = _beginnings(body["model"], [*parts, as_text(reply)])
        for unit in [boundaries[-1], answered, *shared]:
            self._units.setdefault(unit, ends)
        self._seen.update(dict.fromkeys(blocks))
        return total, cached, 0

    def _longest(self, beginnings, now):
        return max((each[0] for each in beginnings if self._units.get(each, now + 1) <= now), default=0)


def _beginnings(model, parts):
    length, checksum = 0, zlib.crc32(model.encode())
    for part in parts:
        length, checksum = length + len(part), zlib.crc32(part.encode(), checksum)
        yield length, checksum
