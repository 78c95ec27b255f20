"""Who is let in: a request with the token, to this host, from no other site."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """The page is at `/?token=TOKEN`, and all else under `/TOKEN/`.

    There is no cookie, since a browser would also send that to other programs on this machine.
    """

    def __init__(self, app: ASGIApp, port: int) -> None:
        self._app, self.token = app, secrets.token_urlsafe(24)
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}
        self._ticket: str | None = None

    def issue_ticket(self) -> str:
        """`/?ticket=TICKET` leads to the page, once."""
        self._ticket = secrets.token_urlsafe(24)
        return self._ticket

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        root = "" if scope["path"] == "/" else f"/{self.token}"
        app = self._turn_away(Request(scope)) or self._app
        await app({**scope, "root_path": root, "token": self.token}, receive, send_with_headers)

    def _turn_away(self, request: Request) -> Response | None:
        host, query = request.headers.get("host"), request.query_params
        if host not in self._hosts:
            return PlainTextResponse("This page answers only to 127.0.0.1 and localhost.", 403)
        if request.headers.get("origin") not in (None, f"http://{host}"):
            return PlainTextResponse("This page answers no other site.", 403)
        if self._ticket and _is_same(query.get("ticket", ""), self._ticket):
            self._ticket = None
            return RedirectResponse(f"/?token={self.token}", 303)
        path = request.scope["path"]
        given = query.get("token", "") if path == "/" else path.removeprefix("/").partition("/")[0]
        if not _is_same(given, self.token):
            return PlainTextResponse("Use the whole address that tritrain open printed.", 403)
        return None


def _is_same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())
