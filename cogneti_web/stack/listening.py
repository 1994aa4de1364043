"""The server's port, and the addresses that it is reached at."""

import errno
import ipaddress
import os
import socket
import sys
from contextlib import suppress

import psutil

from cogneti_web.stack import home
from monitor.lib.errors import CognetiError

_LOOPBACK_OF_WILDCARD = {"0.0.0.0": "127.0.0.1", "::": "::1"}  # noqa: S104


def bind(host: str, port: int) -> socket.socket:
    """Claim the port before anything starts. It takes connections only once the server is ready."""
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
    except OSError as error:
        listener.close()
        if error.errno == errno.EADDRINUSE:
            cause = f"port {port} is already in use{_holder(port)}; choose another with --port"
            raise CognetiError(cause) from error
        advice = "--host takes an address of this machine alone, such as 0.0.0.0"
        reason = advice if isinstance(error, socket.gaierror) else error.strerror
        raise CognetiError(f"cannot listen on {host!r}, port {port}: {reason}") from error
    return listener


def announce(listener: socket.socket, host: str, public_url: str) -> None:
    """Tells this machine's hooks and commands, and the settings, where the server is."""
    address, port = listener.getsockname()[:2]
    name = _LOOPBACK_OF_WILDCARD.get(address, host)
    name = f"[{name}]" if ":" in name else name
    home.remember_public_url(public_url)
    home.remember_server_url(local_url := f"http://{name}:{port}")
    os.environ["COGNETI_URL"] = public_url or local_url  # Another server may share the files.
    # With no public URL, there is no telling by which name the machine is known.
    any_name = address in _LOOPBACK_OF_WILDCARD and not public_url
    listed = os.environ.get("COGNETI_ALLOWED_HOSTS") or ("*" if any_name else "")
    os.environ["COGNETI_ALLOWED_HOSTS"] = f"{name},{listed}"
    is_covered = public_url.lower().startswith(("https:", "http://127.0.0.1", "http://localhost"))
    if not (is_covered or ipaddress.ip_address(address).is_loopback):
        print(
            "Passwords and tokens will cross the network unencrypted. "
            "Put a TLS proxy in front, and give its address as --url.",
            file=sys.stderr,
        )


def _holder(port: int) -> str:
    with suppress(psutil.Error):
        for each in psutil.net_connections("tcp"):
            if each.status == psutil.CONN_LISTEN and each.laddr[1:] == (port,) and each.pid:
                return f" by {psutil.Process(each.pid).name()} (pid {each.pid})"
    return ""
