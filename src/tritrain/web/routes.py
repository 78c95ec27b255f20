"""The page's addresses. Each hands a request's JSON to the desk or to its session."""

import json
import mimetypes
from collections.abc import AsyncIterator, Callable
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import ValidationError, validate_call
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, HTMLResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from tritrain.errors import InputError
from tritrain.limits import Limit
from tritrain.workflow.session.questions import plain
from tritrain.workflow.session.session import Conflict
from tritrain.workflow.session.starting.desk import Desk, Replaced

UPLOAD = Limit(500_000_000, "bytes in an upload. Name a larger file after tritrain open")
MESSAGE = Limit(1_000_000, "bytes")

_STATIC = Path(__file__).with_name("static")
_SESSION_CALLS = {
    *("status", "next_rows", "label", "skip", "undo"),
    *("search", "row", "why", "label_found"),
    *("add_classes", "rename_class", "remove_class", "finish"),
}
_REPORT_POLICY = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:"


class TooLarge(InputError):
    """A request is past its limit."""


_STATUS: dict[type, int] = {Conflict: 409, Replaced: 410, TooLarge: 413}


def create_app(desk: Desk) -> Starlette:
    mimetypes.add_type("text/javascript", ".js")  # Windows may have it down as plain text.
    desk_calls: dict[str, Any] = {
        "state": desk.state,
        "tables": desk.shelf.listing,
        "open": desk.open,
        "read_column_as": desk.read_column_as,
        "read_target_as": desk.read_target_as,
    }

    def index(request: Request) -> Response:
        page = (_STATIC / "index.html").read_text("utf-8")
        return HTMLResponse(page.replace("$static", f"/{request.scope['token']}/static"))

    def run(name: str, arguments: dict[str, Any]) -> Any:
        if name in _SESSION_CALLS:
            function = getattr(desk.current(arguments.pop("session", "")), name)
        elif (function := desk_calls.get(name)) is None:
            raise HTTPException(404)
        try:
            return _checked(function.__func__)(function.__self__, **arguments)
        except ValidationError as error:
            raise InputError(
                f"The request is not as the page sends it: {error.errors()[0]['msg']}."
            ) from None

    async def call(request: Request) -> Response:
        try:
            arguments = dict(json.loads(b"".join([part async for part in _body(request, MESSAGE)])))
        except TooLarge:
            raise
        except (ValueError, TypeError, RecursionError):
            raise InputError("The request is no JSON object.") from None
        return _json(await run_in_threadpool(run, request.path_params["name"], arguments))

    async def upload(request: Request) -> Response:
        with desk.shelf.inbox() as path:
            with path.open("xb") as file:
                async for part in _body(request, UPLOAD):
                    file.write(part)
            name = request.query_params.get("name", "")
            return _json({"file": await run_in_threadpool(desk.shelf.keep, path, name)})

    def download(request: Request) -> Response:
        files, kind = (
            desk.current(request.path_params["session"]).export.files,
            request.path_params["kind"],
        )
        if kind not in files:
            raise HTTPException(404)
        if kind == "report":
            return FileResponse(files[kind], headers={"Content-Security-Policy": _REPORT_POLICY})
        return FileResponse(files[kind], filename=files[kind].name)

    routes = [
        Route("/", index),
        Route("/api/{name}", call, methods=["POST"]),
        Route("/upload", upload, methods=["POST"]),
        Route("/results/{session}/{kind}", download),
        Mount("/static", StaticFiles(directory=_STATIC)),
    ]
    handlers = dict.fromkeys((InputError, OSError, ClientDisconnect), _refusal)
    return Starlette(routes=routes, exception_handlers=handlers)


async def _body(request: Request, limit: Limit) -> AsyncIterator[bytes]:
    """Refused by its stated length before any is read, and by its real one as it comes."""

    def check(size: int) -> None:
        try:
            limit.check(size, "That")
        except InputError as error:
            raise TooLarge(str(error)) from None

    check(int(request.headers.get("content-length", size := 0)))
    async for part in request.stream():
        check(size := size + len(part))
        yield part


@cache
def _checked(method: Callable[..., Any]) -> Callable[..., Any]:
    """It refuses arguments that are not of the annotated types."""
    return validate_call(method)


def _refusal(request: Request, error: Exception) -> Response:
    """507 tells the page that the same request may work later."""
    if isinstance(error, OSError):
        return _json({"error": f"{error.strerror or error}."}, 507)
    status = _STATUS.get(type(error), 400)
    return _json(
        {"error": str(error) if status == 413 else plain(str(error)) or str(error)}, status
    )


def _json(content: Any, status: int = 200) -> Response:
    return Response(json.dumps(content, allow_nan=False), status, media_type="application/json")
