"""Who may ask: on loopback, a browser that meant this machine; elsewhere, a token's holder."""

import ipaddress
import re
import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from eyeset.catalog.service.rendering import page
from eyeset.errors import EyesetError

_COOKIE = "eyeset_token"
_TOKEN = re.compile(r"[!-~]+")
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; img-src 'self' data:; script-src 'self'; "
    "style-src 'self'; style-src-attr 'unsafe-inline'; connect-src 'self'; form-action 'self'; "
    "base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def check_token(host: str, token: str | None) -> None:
    if not (token or is_loopback(host)):
        raise EyesetError(f"Serving on {host} needs a token.")
    if token and not _TOKEN.fullmatch(token):
        raise EyesetError("EYESET_TOKEN may hold only ASCII letters, digits and punctuation.")


class Guard:
    """It stands before every route, pictures and styles included."""

    def __init__(self, app: ASGIApp, host: str, token: str | None) -> None:
        self._app, self._on_loopback, self._token = app, is_loopback(host), token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers.setdefault("Cache-Control", "private, no-cache")
            await send(message)

        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
        elif scope["type"] == "http":
            await (self._instead(Request(scope)) or self._app)(scope, receive, with_headers)

    def _instead(self, request: Request) -> Response | None:
        # Another site can point its own name at 127.0.0.1, but cannot change this header.
        named = re.sub(r":\d+$", "", request.headers.get("host", ""))
        if self._on_loopback and not is_loopback(named):
            return PlainTextResponse("This service answers only to localhost.", 400)
        if not self._token:
            return None
        if self._accepts(request.query_params.get("token")):
            url = request.url.remove_query_params("token")
            onward = RedirectResponse(f"/{url.path.lstrip('/')}?{url.query}".rstrip("?"), 303)
            onward.set_cookie(_COOKIE, self._token, httponly=True, samesite="lax")
            return onward
        bearer = request.headers.get("authorization", "").partition(" ")[2]
        if self._accepts(bearer) or self._accepts(request.cookies.get(_COOKIE)):
            return None
        refusal: Response = JSONResponse(
            {"error": "Send the token as `Authorization: Bearer`."}, 401
        )
        if not request.scope["path"].startswith("/api/"):
            refusal = page("token.html", 401, wrong="token" in request.query_params)
        refusal.headers["WWW-Authenticate"] = "Bearer"
        return refusal

    def _accepts(self, offered: str | None) -> bool:
        return secrets.compare_digest((offered or "").encode(), str(self._token).encode())
