"""Serving the page, on the loopback address only."""

import socket
import webbrowser
from contextlib import closing
from threading import Thread

import uvicorn

from tritrain.errors import InputError
from tritrain.web.guard import Guard
from tritrain.web.routes import create_app
from tritrain.workflow.session.starting.desk import Desk

HOST = "127.0.0.1"


class PageServer:
    """It has its port from the start, so the address works as soon as it is printed."""

    def __init__(self, desk: Desk, port: int = 0) -> None:
        try:
            self._socket = socket.create_server((HOST, port))
        except OSError as error:
            cause = str(error.strerror).partition(" (")[0]
            raise InputError(f"Cannot use port {port}: {cause}. Choose another --port.") from None
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._desk, self.port = desk, self._socket.getsockname()[1]
        self._guard = Guard(create_app(desk), self.port)
        config = uvicorn.Config(
            self._guard,
            log_level="error",
            access_log=False,  # Every address holds the token.
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=120,
            timeout_graceful_shutdown=2,
        )
        self._server = uvicorn.Server(config)

    @property
    def address(self) -> str:
        return f"http://{HOST}:{self.port}/?token={self._guard.token}"

    def run(self, opens_browser: bool = False) -> None:
        if opens_browser:  # Other users can read a browser's command line, so it gets no token.
            address = f"http://{HOST}:{self.port}/?ticket={self._guard.issue_ticket()}"
            Thread(target=webbrowser.open, args=[address], daemon=True).start()
        with closing(self):
            self._server.run([self._socket])

    def close(self) -> None:
        self._socket.close()
        self._desk.close()

    def stop(self) -> None:
        self._server.should_exit = True
