"""The simulator's HTTP side: routes, waits, faults and a log of every request."""

import base64
import contextlib
import io
import json
import random
import selectors
import socket
import struct
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

from PIL import Image

from tests.simulator import claude, model, peers, providers, searches, web
from tests.simulator.accounts import Account
from tests.simulator.cache import Cache, count_tokens

SITES = 4  # each on a port of its own
PACES = {"deepseek": (1.0, 270), "openai": (0.74, 131)}  # seconds to the first token, and tokens a second
KINDS = {"completions": "model", "responses": "model", "generations": "image", "search": "search", "news": "search",
         "scholar": "search", "api.php": "search", "robots.txt": "robots", "embeddings": "embeddings",
         "web-search": "search", "messages": "model"}  # fmt: skip


@dataclass
class Request:
    kind: str  # model, search, page, robots or image
    step: str  # the stage that a model call names
    path: str
    body: dict
    headers: dict
    start: float = field(default_factory=time.time)
    end: float = 0
    status: int = 0
    tokens: tuple = (0, 0, 0)  # in, of those cached, out
    written: int = 0  # tokens written to the cache for a fee
    charged: int = 0  # tokens counted toward the account's limit

    @property
    def prompt(self):
        return "\n".join(str(message.get("content") or "") for message in self.body.get("messages", []))

    @property
    def question(self):
        """The message that the model is to answer."""
        return model.question(self.body)


@dataclass
class Reply:
    """A raw answer. Status 0 resets the connection."""

    body: object = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    wait: float = 0


class Simulator:
    """`script` sees each request first. It may return a Reply; for a model call also the reply's text, a list of
    (tool, arguments) or a (text, finish reason) pair; or None to let the simulator answer."""

    def __init__(self, port=0, speed=1.0, plant=0.0, fail=0.0, keep_bodies=True, pace=None, account=None):
        self.account = account or Account()
        self.pace = pace  # a key of PACES for every model; else each has its provider's
        self.speed, self.plant, self.fail, self.keep_bodies = speed, plant, fail, keep_bodies
        self.script = lambda request: None
        self.thinking_tokens = 300  # of a model that cannot stop thinking
        self.log = []
        self._dice, self._cache = random.Random(0), Cache()
        handler = type("Handler", (_Handler,), {"simulator": self})
        self._servers = [_Server(("127.0.0.1", each), handler) for each in [port] + [0] * (SITES - 1)]
        self.sites = [f"http://127.0.0.1:{server.server_port}" for server in self._servers]
        self.url = self.sites[0]

    def __enter__(self):
        self._stop, stopped = socket.socketpair()
        self._accepting = threading.Thread(target=self._accept, args=[stopped], daemon=True)
        self._accepting.start()
        return self

    def __exit__(self, *_):
        self._stop.close()
        self._accepting.join()
        for server in self._servers:
            server.server_close()

    def _accept(self, stopped):
        """For all sites. `serve_forever` would poll, and keep each test waiting for its end."""
        with stopped, selectors.DefaultSelector() as selector:
            for each in [stopped, *self._servers]:
                selector.register(each, selectors.EVENT_READ)
            while stopped not in (ready := [key.fileobj for key, _ in selector.select()]):
                for server in ready:
                    server.handle_request()

    def env(self, provider="deepseek"):
        return {
            f"{provider.upper()}_API_KEY": "model-key-0123",
            f"{provider.upper()}_BASE_URL": f"{self.url}/v1",
            "SERPER_API_KEY": "search-key-0123",
            "SERPER_BASE_URL": self.url,
            "WIKIPEDIA_BASE_URL": self.url,
            "EDITOR_ALLOW_PRIVATE_URLS": "true",
        }

    def requests(self, name):
        """Those of one kind, or the model calls of one step."""
        return [request for request in self.log if name in (request.kind, request.step)]

    def answer(self, request):
        if self._dice.random() < self.fail:
            inside = (
                {"error": {"message": "upstream failed", "code": 502}} if request.kind in ("model", "search") else None
            )
            faults = [
                Reply({"message": "Rate limit exceeded."}, 429),
                Reply({"message": "failed"}, 500),
                Reply(status=0),
            ]
            return self._dice.choice(faults + [Reply(inside)] * bool(inside))
        scripted = self.script(request)
        if isinstance(scripted, Reply):
            return scripted
        if request.kind == "model":
            return self._chat(request, scripted)
        if request.kind == "search":
            body, status = searches.answer(request, self.sites)
            return Reply(body, status, wait=0.8 if status == 200 else 0)
        if request.kind == "image":
            return self._image(request.body)
        if request.kind == "embeddings":
            return Reply(peers.embeddings(request.body), wait=0.2)
        if request.kind == "robots":
            return Reply("User-agent: *\nDisallow: /private\n", headers={"Content-Type": "text/plain"}, wait=0.3)
        if request.path == "/log":
            log, self.log = self.log, []
            return Reply([vars(each) | {"body": {}, "headers": {}} for each in log if each is not request])
        if request.path.startswith("/page/"):
            _, _, number, query = request.path.split("/", 3)
            return Reply(web.page(unquote(query), int(number)), wait=random.Random(request.path).uniform(0.3, 1.5))
        return Reply("not found", 404)

    def _chat(self, request, scripted):
        body = request.body
        if message := providers.refusal(body):
            refusal = {"error": {"message": message, "type": "invalid_request_error"}}
            refusal = claude.error("invalid_request_error", message) if body.get("via_messages") else refusal
            return Reply([refusal] if body["model"].startswith("gemini") else refusal, 400)
        thinking = self.thinking_tokens if providers.must_think(body) else 0
        if thinking >= providers.token_cap(body):
            scripted = "", "length"
        said = model.answer(request, self.plant) if scripted is None else scripted
        said, finish = said if isinstance(said, tuple) else (said, "stop")
        message = {"role": "assistant", "content": said}
        if isinstance(said, list):
            said = said[:1] if body["model"].startswith("qwen3.") and not body.get("parallel_tool_calls") else said
            calls = [
                {"index": i, "id": f"call_{len(body['messages'])}_{i}", "type": "function",
                 "function": {"name": name, "arguments": given if isinstance(given, str) else json.dumps(given)}}
                for i, (name, given) in enumerate(said)
            ]  # fmt: skip
            message, finish = {"role": "assistant", "content": None, "tool_calls": calls}, "tool_calls"
            said = json.dumps([call["function"] for call in calls])
        elif said and count_tokens(said) > (cap := max(0, providers.token_cap(body) - thinking)):
            message["content"], finish = (said := said[: len(said) * cap // count_tokens(said)]), "length"
        providers.add_reasoning(body, message)
        first_token, rate = PACES[self.pace or ("deepseek" if body["model"].startswith("deepseek") else "openai")]
        out, now = count_tokens(said) + thinking, time.time()
        seconds = first_token + out / rate
        tokens_in, cached, request.written = self._cache.use(body, message, now, request.start + seconds / self.speed)
        request.tokens = tokens_in, cached, out
        details = {"cached_tokens": cached} | ({"cache_write_tokens": request.written} if request.written else {})
        usage = {"prompt_tokens": tokens_in, "completion_tokens": out, "total_tokens": tokens_in + out,
                 "prompt_tokens_details": details}  # fmt: skip
        if "/" in body["model"]:  # OpenRouter
            usage["cost"] = 0.001
        if body["model"].startswith("gemini"):
            usage["completion_tokens"] -= thinking
        if body.get("stream"):
            in_chunks = providers.response_events if body.get("via_responses") else providers.chunks
            in_chunks = claude.events if body.get("via_messages") else in_chunks
            stream = in_chunks(body, message, finish, usage)
            return Reply(stream, headers={"Content-Type": "text/event-stream"}, wait=seconds)
        shape = providers.response if body.get("via_responses") else providers.completion
        shape = claude.reply if body.get("via_messages") else shape
        return Reply(shape(body, message, finish, usage), wait=seconds)

    def _image(self, body):
        width, height = map(int, body["size"].split("x"))
        if body["model"] in providers.RETIRED or "response_format" in body or width % 16 or height % 16:
            return Reply({"error": {"message": "invalid model or size"}}, 400)
        Image.new("RGB", (width, height), "tomato").save(picture := io.BytesIO(), "PNG")
        return Reply({"created": 0, "data": [{"b64_json": base64.b64encode(picture.getvalue()).decode()}]}, wait=5)


class _Server(ThreadingHTTPServer):
    request_queue_size = 1024
    timeout = 0

    def handle_error(self, request, client_address):
        with contextlib.suppress(ConnectionError):  # a client that was killed
            raise


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    simulator = None

    def do_GET(self):
        url, simulator = urlsplit(self.path), self.simulator
        size = int(self.headers.get("Content-Length", 0))
        if len(raw := self.rfile.read(size)) < size:
            return
        body = json.loads(raw) if raw else dict(parse_qsl(url.query))
        body = providers.from_responses(body) if url.path.endswith("/v1/responses") else body
        body = claude.as_chat(body) if url.path.endswith("/v1/messages") else body
        kind = "page" if url.path.startswith("/page/") else KINDS.get(url.path.rpartition("/")[2], "page")
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(kind, headers.get("x-editor-stage", "") if kind == "model" else "", url.path, body, headers)
        simulator.log.append(request)
        if kind != "model":
            self._answer(request, simulator.answer(request))
        elif refusal := simulator.account.admit(request, simulator.speed):
            self._answer(request, Reply(refusal[0], 429, refusal[1], wait=0.1))
        else:
            with contextlib.ExitStack() as seat:
                seat.callback(simulator.account.release)
                self._answer(request, simulator.answer(request), seat.close)

    def _answer(self, request, reply, when_done=lambda: None):
        if not self.simulator.keep_bodies:
            request.body = request.headers = {}
        self._send(reply, request.start, reply.wait / self.simulator.speed, when_done)
        request.status, request.end = reply.status, time.time()

    do_POST = do_GET

    def _send(self, reply, start, seconds, when_done):
        if not reply.status:
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.close_connection = True
            return
        body, kind = reply.body, "text/html"
        streamed = isinstance(body, list) and body and isinstance(body[0], bytes)
        if isinstance(body, dict | list) and not streamed:
            body, kind = json.dumps(body), "application/json"
        parts = body if streamed else [body.encode() if isinstance(body, str) else body]
        for number, part in enumerate(parts, 1):
            time.sleep(max(0, start + seconds * number / len(parts) - time.time()))
            if number == len(parts):
                when_done()
            if number == 1:
                self.send_response(reply.status)
                for name, value in (
                    {"Content-Type": kind, "Content-Length": sum(map(len, parts))} | reply.headers
                ).items():
                    self.send_header(name, value)
                self.end_headers()
            self.wfile.write(part)

    def log_message(self, *_):
        pass
