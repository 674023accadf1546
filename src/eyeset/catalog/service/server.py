"""Listening on a port."""

import os
import secrets
import socket
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import quote

import uvicorn

from eyeset.catalog.service.access import is_loopback
from eyeset.catalog.service.app import create_app
from eyeset.errors import EyesetError


def serve(repo: str | None, host: str, port: int, announce: Callable[[str], None]) -> None:
    """Serve until interrupted. `announce` is given the address to open."""
    given = os.environ.get("EYESET_TOKEN")
    token = given or (None if is_loopback(host) else secrets.token_urlsafe(24))
    app = create_app(repo, host, token)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise EyesetError(
            f"Cannot listen on {host}, port {port}: {cause}. Choose another --port or --host."
        ) from None
    with listener, suppress(KeyboardInterrupt):
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/"
        announce(f"{url}?token={quote(token)}" if token and not given else url)
        # An access log would hold the token, and the ids of the people who were looked at.
        config = uvicorn.Config(app, log_level="warning", access_log=False, server_header=False)
        uvicorn.Server(config).run([listener])
