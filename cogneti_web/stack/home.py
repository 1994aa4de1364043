"""The data folder, and the small files in it."""

import os
import re
import secrets
from pathlib import Path

from platformdirs import user_data_path

from cogneti_web.stack.locks import exclusive
from monitor.lib.errors import CognetiError
from monitor.lib.files import write_atomically

DEFAULT_PORT = 7411
_ORIGIN = re.compile(r"https?://([\w.-]+|\[[\da-f:.]+\])(?::(\d{1,5}))?", re.ASCII)


def folder() -> Path:
    path = Path(os.environ.get("COGNETI_HOME") or user_data_path("cogneti")).expanduser().absolute()
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


def secret_key() -> str:
    path = folder() / "secret-key"
    with exclusive(folder() / "secret-key.lock"):
        if not path.exists():
            write_atomically(path, secrets.token_urlsafe(50))
    return path.read_text().strip()


def server_url() -> str:
    """Where this machine reaches the server, or last did."""
    if url := os.environ.get("COGNETI_URL"):
        return url.rstrip("/")
    path = folder() / "url"
    return path.read_text() if path.exists() else f"http://127.0.0.1:{DEFAULT_PORT}"


def public_url() -> str:
    """Where everyone else reaches it, which may be a proxy."""
    path = folder() / "public-url"
    remembered = path.read_text() if path.exists() else ""
    return _origin(os.environ.get("COGNETI_URL") or remembered or server_url())


def remember_server_url(url: str) -> None:
    write_atomically(folder() / "url", url)


def remember_public_url(url: str) -> None:
    write_atomically(folder() / "public-url", url and _origin(url))


def _origin(url: str) -> str:
    """As a browser writes it in the Origin header."""
    origin = url.strip().rstrip("/").lower()
    if not (match := _ORIGIN.fullmatch(origin)) or int(match[2] or 0) > 65535:
        raise CognetiError("--url or COGNETI_URL must be http(s)://HOST[:PORT], with no path")
    return origin.removesuffix(":443" if origin.startswith("https:") else ":80")
