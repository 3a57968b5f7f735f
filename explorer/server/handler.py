"""What all of our routes share: Panel's login, limits, safe headers, and a log without secrets."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlencode

from bokeh.server.views.auth_request_handler import AuthRequestHandler
from tornado.web import Finish, RequestHandler, stream_request_body

from explorer.server import access
from explorer.server.rates import RateLimit, visitor_names

STATIC = Path(__file__).parent / "static"
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'self'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}
_REQUESTS_OF_AN_ADDRESS = RateLimit(burst=5_000, per_second=600)
# Not the pages' pool, where an answer could queue behind a long fit.
_STORE_THREADS = ThreadPoolExecutor(2, "store")
Result = TypeVar("Result")


async def off_loop(call: Callable[..., Result], *arguments: Any) -> Result:
    return await asyncio.get_running_loop().run_in_executor(_STORE_THREADS, call, *arguments)


def set_private_cookie(handler: RequestHandler, name: str, value: str, days: int, path: str = "") -> None:
    """Without a path, the cookie belongs to the folder of the address as the browser sees it."""
    secure = "https" in (handler.request.protocol, handler.request.headers.get("X-Forwarded-Proto"))
    handler.set_cookie(
        name, value, path=path, expires_days=days, httponly=True, samesite="Lax", secure=secure
    )


def is_from_own_machine(request: Any) -> bool:
    return access.is_own_machine(_peer(request), request.host_name, request.version, request.headers)


def _peer(request: Any) -> str:
    """The socket's own: with --use-xheaders, `remote_ip` is what a header says. A Unix socket has none."""
    address = request.connection.context.address
    return address[0] if isinstance(address, tuple) else "0.0.0.0"


@stream_request_body
class Handler(AuthRequestHandler):
    """The body is streamed so that a large one is refused before it is read."""

    most_bytes = 2_048

    def initialize(self, bokeh_websocket_path: str, **context: Any) -> None:
        self.body, self.path = b"", self.request.path
        # Tornado logs `uri`. The arguments are parsed by now.
        self.request.uri = f"{bokeh_websocket_path.removesuffix('/ws')}/[{type(self).__name__}]"

    def set_default_headers(self) -> None:
        for name, value in _HEADERS.items():
            self.set_header(name, value)

    def check_xsrf_cookie(self) -> None:
        """Not needed: the API takes only JSON, which other sites cannot send, and the form needs the key."""

    async def prepare(self) -> None:
        # Tornado hangs up after a reply that comes before the body, so the client must not reuse the connection.
        self.set_header("Connection", "close")
        length = self.request.headers.get("Content-Length", "0")
        if not (length.isdecimal() and len(length) < 10 and int(length) <= self.most_bytes):
            raise self.refusal(413, "The request is too large.")
        self.request.connection.set_max_body_size(self.most_bytes)
        self.limit(_REQUESTS_OF_AN_ADDRESS)
        await super().prepare()
        if not self.current_user:
            raise self.ask_to_log_in()
        self.clear_header("Connection")

    def data_received(self, chunk: bytes) -> None:
        self.body += chunk

    @property
    def query_suffix(self) -> str:
        """What a redirect must pass on. A secret link's query stays out of the login's address."""
        return ""

    def ask_to_log_in(self) -> Finish:
        if self.request.method != "GET":
            return self.refusal(401, "You are logged out. Reload the page to log in.")
        login = self.get_login_url()
        return self.redirect_to(
            login if "?" in login else f"{login}?{urlencode({'next': self.path + self.query_suffix})}"
        )

    def redirect_to(self, url: str) -> Finish:
        self.set_status(303)
        self.set_header("Location", url)
        return Finish()

    def refusal(self, status: int, message: str) -> Finish:
        self.set_status(status)
        return Finish({"error": message})

    def is_within(self, rate: RateLimit) -> bool:
        request = self.request
        return rate.allows(*visitor_names(_peer(request), request.remote_ip, request.headers))

    def limit(self, rate: RateLimit, visitor: str = "") -> None:
        if not (rate.allows(visitor) if visitor else self.is_within(rate)):
            raise self.refusal(429, "Too many requests at once. Wait a moment.")
