"""WordPress's REST API: signing in, one request, and what its failures mean to the user."""

import base64
import ipaddress
import json
from typing import Any
from urllib.parse import urlsplit

import requests
from markupsafe import Markup

from editor_agent.errors import ArticleError, Outage, RunStopped, UsageError
from editor_agent.language import one_line
from editor_agent.messages import say
from editor_agent.settings import Settings

EVERY_STATUS = "publish,future,draft,pending,private,trash"
_TIMEOUT = (10, 120)  # seconds to connect, and of silence; a small host is slow to resize an upload
_FIELDS = {  # what an answer must have, whatever its status says
    "posts": ("link", "slug", "status", "date_gmt", "title", "content", "excerpt", "tags", "featured_media"),
    "media": ("source_url",),
    "tags": ("name",),
    "categories": ("name",),
    "users": ("name",),
}
_LOCAL_ENDINGS = (".localhost", ".local", ".test", ".internal")


class Rejected(ArticleError):
    """WordPress itself answered with an error."""

    def __init__(self, message: str, status: int, code: str, data: Any) -> None:
        super().__init__(message)
        self.status, self.code, self.data = status, code, data


class Blocked(ArticleError):
    """Something in front of WordPress refused the request."""


class Api:
    def __init__(self, settings: Settings) -> None:
        service, user = settings.services["wordpress"], settings.wordpress_user
        given = {"WORDPRESS_URL": service.url, "WORDPRESS_USER": user, "WORDPRESS_PASSWORD": service.key}
        if missing := [name for name, value in given.items() if not value]:
            raise UsageError(f"publishing needs {' and '.join(missing)}, in the environment or in .env")
        self.url = service.url.split("/wp-json")[0].split("/wp-admin")[0]
        if urlsplit(self.url).scheme == "http" and not _is_local(urlsplit(self.url).hostname or ""):
            raise UsageError("WORDPRESS_URL must begin with https://, or the password would travel unencrypted")
        if (urlsplit(self.url).hostname or "").endswith(".wordpress.com"):
            raise UsageError(say("wordpress-com", site=self.url))
        self._settings = settings
        self._secrets = [base64.b64encode(f"{user}:{service.key}".encode()).decode(), service.key.replace(" ", "")]
        self._session = requests.Session()
        self._session.auth = (user.encode(), service.key.encode())  # type: ignore[assignment]
        self._session.headers["User-Agent"] = "editor-agent"
        self._pretty = True

    def sign_in(self) -> None:
        """Find the API and try the password. Without pretty permalinks there is no /wp-json. Firewalls block the list
        of users, so it asks for what only a writer may see of the posts."""
        causes: list[ArticleError] = []
        for pretty in (True, False):
            self._pretty = pretty
            try:
                self.search("posts", "", context="edit", per_page="1")
                return
            except Rejected as error:
                raise RunStopped(self._refusal(error)) from error
            except ArticleError as error:
                causes.append(error)
        if blocked := next((cause for cause in causes if isinstance(cause, Blocked)), None):
            raise RunStopped(
                f"{blocked}; a firewall or security plugin must let this machine use /wp-json"
            ) from blocked
        raise RunStopped(f"{causes[-1]}; check WORDPRESS_URL") from causes[-1]

    def _refusal(self, error: Rejected) -> str:
        if error.status != 401:
            return str(error)
        if error.code.startswith("application_passwords_disabled") or self._offers_no_passwords():
            return f"{self.url} has application passwords turned off, as Wordfence does by default; turn them on there"
        advice = "WORDPRESS_USER or WORDPRESS_PASSWORD was refused: it takes an application password"
        if error.code in ("rest_forbidden_context", "rest_not_logged_in"):
            advice += ", and a web server that passes the Authorization header on"
        return f"{advice}. {error}"

    def _offers_no_passwords(self) -> bool:
        """The API's index says how one can sign in."""
        try:
            index = self._send("GET", "", {"_fields": "authentication"}, auth=lambda request: request)
            return "application-passwords" not in index["authentication"]
        except (ArticleError, LookupError, TypeError):
            return False

    def one(self, method: str, route: str, **request: Any) -> dict[str, Any]:
        """A request that is answered with one thing, such as a post."""
        answer = self._send(method, route, **request)
        if not _is_thing(answer, route):
            raise ArticleError(f"{self.url} answered {method} {route} with something else than was asked for")
        return dict(answer)

    def search(self, route: str, text: str, **params: str) -> list[dict[str, Any]]:
        """Oldest first."""
        query = {"search": text, "per_page": "100", "orderby": "id", "order": "asc"}
        answer = self._send("GET", route, params=query | params)
        if not isinstance(answer, list) or not all(_is_thing(found, route) for found in answer):
            raise ArticleError(f"{self.url} answered a search of {route} with no list")
        return answer

    def statuses(self, ids: list[int]) -> dict[int, tuple[str, str]]:
        """The status and address of each of those posts that there still is."""
        found: dict[int, tuple[str, str]] = {}
        for start in range(0, len(ids), 100):
            query = {"include": ",".join(map(str, ids[start : start + 100])), "status": EVERY_STATUS, "per_page": "100"}
            answer = self._send("GET", "posts", params=query | {"_fields": "id,status,link"})
            try:
                found |= {post["id"]: (post["status"], post["link"]) for post in answer}
            except (LookupError, TypeError):
                raise ArticleError(f"{self.url} answered a search of posts with no list") from None
        return found

    def delete(self, route: str) -> None:
        """As a POST, since firewalls often refuse DELETE."""
        self._send("POST", route, params={"_method": "DELETE", "force": "true"})

    def _send(self, method: str, route: str, params: dict[str, str] | None = None, **request: Any) -> Any:
        """Never sent twice: a request whose answer was lost may have been carried out."""
        path = f"/wp/v2/{route}" if route else "/"
        url = f"{self.url}/wp-json{path}" if self._pretty else f"{self.url}/"
        params = (params or {}) | ({} if self._pretty else {"rest_route": path})
        try:
            # A redirect would turn a POST into a GET, whose answer looks like success.
            reply = self._session.request(method, url, params, timeout=_TIMEOUT, allow_redirects=False, **request)
        except requests.RequestException as error:
            raise Outage(f"{self.url} {_trouble(error)}") from error
        if reply.is_redirect:
            raise ArticleError(f"{self.url} redirects to {self._safe(reply.headers['Location'].split('?')[0])}")
        try:
            answer = json.loads(reply.content)
        except ValueError:
            answer = None
        if isinstance(answer, dict) and "code" in answer and "id" not in answer:
            words = Markup(f"{answer.get('message', '')} ({answer['code']})").striptags()
            message = f"WordPress answered: {self._safe(words)}"
            raise Rejected(message, reply.status_code, str(answer["code"]), answer.get("data"))
        if answer is None and reply.status_code == 404 and reply.headers.get("Host-Header") == "WordPress.com":
            raise UsageError(say("wordpress-com", site=self.url))  # under a domain of its own
        if answer is None or not reply.ok:
            kind = Blocked if reply.status_code in (401, 403, 406) else ArticleError
            raise kind(f"{self.url} answered HTTP {reply.status_code}, but not as WordPress's REST API does")
        return answer

    def _safe(self, text: str) -> str:
        text = self._settings.redact(text)
        for secret in self._secrets:
            text = text.replace(secret, "***") if len(secret) >= 6 else text
        return one_line(text)[:300]


def _is_thing(answer: object, route: str) -> bool:
    return isinstance(answer, dict) and all(name in answer for name in ("id", *_FIELDS[route.partition("/")[0]]))


def _is_local(host: str) -> bool:
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith(_LOCAL_ENDINGS)


def _trouble(error: requests.RequestException) -> str:
    if isinstance(error, requests.exceptions.SSLError):
        return "has no certificate that can be trusted"
    if isinstance(error, requests.Timeout):
        return "did not answer in time"
    return "could not be reached, or dropped the connection"
