"""The application: its routes, its guard, and how it says no."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from http import HTTPStatus
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response
from starlette.staticfiles import StaticFiles

from eyeset.catalog.catalog import UnknownError
from eyeset.catalog.downloads import DamagedError
from eyeset.catalog.service import api, pages
from eyeset.catalog.service.access import Guard, check_token
from eyeset.catalog.service.rendering import page
from eyeset.catalog.service.shelf import Shelf
from eyeset.errors import EyesetError, GateError

_STATUSES: dict[type, int] = {UnknownError: 404, GateError: 410, DamagedError: 502}
_TITLES = {400: "That did not work", 410: "Withdrawn", 502: "The data is damaged"}


def create_app(
    repo: str | None = None, host: str = "127.0.0.1", token: str | None = None
) -> FastAPI:
    """The service of a repository's URL, or else of the workspace that we are in."""
    check_token(host, token)
    shelf = Shelf(repo)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with closing(shelf):
            yield

    app = FastAPI(
        title="eyeset",
        summary="A read-only catalog of eye-image datasets.",
        version=version("eyeset"),
        docs_url=None,  # FastAPI's own pages load from another host
        redoc_url=None,
        lifespan=lifespan,
        telemetry={"auto_configure": False},
    )
    app.state.shelf = shelf
    app.include_router(api.router)
    app.include_router(pages.router)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    for kind in (EyesetError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _refusal)
    app.add_middleware(Guard, host=host, token=token)
    return app


def _refusal(request: Request, error: Exception) -> Response:
    status, message = _STATUSES.get(type(error), 400), str(error)
    if isinstance(error, HTTPException):
        status = error.status_code
        message = "There is no such page." if status == 404 else "This service only reads."
    elif isinstance(error, RequestValidationError):
        message = " ".join(f"`{e['loc'][-1]}`: {e['msg']}." for e in error.errors())
    if request.url.path.startswith("/api/"):
        return JSONResponse({"error": message}, status)
    title = _TITLES.get(status, HTTPStatus(status).phrase.capitalize())
    return page("error.html", status, title=title, message=message, status_code=status)
