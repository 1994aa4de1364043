"""How commands reach a running Cogneti. The hooks have stand-alone clients of their own."""

import ipaddress
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import httpx
import msgspec

from monitor.engine.text import one_line
from monitor.lib.errors import CognetiError, UnreachableError

CONNECT_SECONDS = 5
Parsed = TypeVar("Parsed")


class NotSentError(UnreachableError):
    """No connection was made, so it is safe to make the request elsewhere."""


class UnknownTokenError(CognetiError):
    pass


class Connection(msgspec.Struct):
    project: str
    places: list[str]


@dataclass
class ApiClient:
    url: str
    token: str = field(default="", repr=False)

    def send(self, method: str, path: str, body: object = None, *, seconds: int) -> httpx.Response:
        headers = {"Accept": "application/json, text/event-stream"}  # MCP demands both.
        if self.token:
            headers["Authorization"] = f"Bearer {self.token}"
        try:
            with http_client(self.url, seconds) as http:
                reply = http.request(method, self.url + path, json=body, headers=headers)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.InvalidURL) as error:
            raise NotSentError(f"{self.url} does not answer ({error})") from error
        except httpx.HTTPError as error:
            raise UnreachableError(f"{self.url} does not answer ({error})") from error
        if reply.status_code == 401 and self.token:
            raise UnknownTokenError(f"{self.url} does not know the token, or it was revoked")
        return reply

    def ask(
        self, path: str, parse: Callable[[Any], Parsed], body: object = None, seconds: int = 60
    ) -> Parsed:
        """Posts `body`, or gets `path` if there is none. `parse` is given the reply's JSON."""
        reply = self.send("GET" if body is None else "POST", path, body, seconds=seconds)
        try:
            return parse(reply.raise_for_status().json())
        except (httpx.HTTPStatusError, ValueError, LookupError, TypeError) as error:
            fault = UnreachableError if reply.status_code in (429, 502, 503, 504) else CognetiError
            said = one_line(reply.text, 200)
            raise fault(f"{self.url} answered {reply.status_code}: {said}") from error

    def probe(self) -> Connection:
        """Asks whether the server would take this token's events."""
        reply = self.send("GET", "/api/v1/hooks/connection", seconds=CONNECT_SECONDS)
        if reply.status_code == 403:
            raise CognetiError("the token cannot send events: it needs the role agent")
        try:
            return msgspec.json.decode(reply.content, type=Connection)
        except msgspec.DecodeError as error:
            fault = f"{self.url} answers, but not as Cogneti does (status {reply.status_code})"
            raise UnreachableError(fault) from error


def http_client(url: str, seconds: float) -> httpx.Client:
    """Uses the environment's proxy, except for this machine, which a proxy cannot reach."""
    # A transport of our own turns proxies off. Unlike trust_env=False, it keeps SSL_CERT_FILE.
    direct = httpx.HTTPTransport() if is_loopback(url) else None
    return httpx.Client(
        transport=direct, timeout=httpx.Timeout(seconds, connect=min(seconds, CONNECT_SECONDS))
    )


def is_loopback(url: str) -> bool:
    host = httpx.URL(url).host
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified


def checked_url(url: str) -> str:
    """The server's address, also from a pasted link to its API or its MCP endpoint."""
    try:
        parts = httpx.URL(url.strip())
    except httpx.InvalidURL as error:
        raise CognetiError(f"--url is not an address: {error}") from error
    is_plain = not (parts.userinfo or parts.query or parts.fragment) and (parts.port or 0) < 2**16
    if parts.scheme not in ("http", "https") or not parts.host or not is_plain:
        raise CognetiError("--url must have the form http://HOST[:PORT] or https://HOST[:PORT]")
    return str(parts).rstrip("/").removesuffix("/api/v1").removesuffix("/mcp")


def checked_token(token: str) -> str:
    if not re.fullmatch(r"[!-~]+", token := token.strip()):
        raise CognetiError("--token is not a token; `cogneti token create` prints one")
    return token
