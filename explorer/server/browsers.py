"""Which browser a page is shown in. A random cookie, which no script sees, is all that ties projects to it."""

import re
import secrets
import time
from typing import Any
from urllib.parse import urlencode

import panel as pn
from panel.io.server import DocHandler
from tornado.httputil import HTTPServerRequest

from explorer.projects.store import Shelf
from explorer.server import access
from explorer.server.addresses import public_path
from explorer.server.handler import is_from_own_machine, set_private_cookie

COOKIE = "explorer_projects"
_COOKIE_DAYS = 400  # the most that browsers allow
_OFFER, _OFFER_DAYS = "explorer_offer_", 1
_OFFERED = "cookie-offered"
_HEADERS_THAT_PAGES_READ = ("Host", "X-Forwarded-Proto")

_hosts: set[str] = set()
"""The tokens of the browsers that were seen to be the host's since the server started."""


def own_shelf() -> Shelf:
    """The projects of the browser whose page is being built."""
    token = _valid(pn.state.cookies.get(COOKIE, "")) or secrets.token_hex(16)
    return Shelf(token, is_host=lambda: token in _hosts)


def without_cookies(request: HTTPServerRequest) -> dict[str, Any]:
    """What replaces the cookies and headers in the session's token, which is a part of the page's source.

    Given None, Bokeh reads a session's cookies from the request itself, so Panel's login and our pages still
    see them. It would try to build a missing Cookie header from that None.
    """
    headers = {name: request.headers[name] for name in _HEADERS_THAT_PAGES_READ if name in request.headers}
    return {"cookies": None, "headers": headers | {"Cookie": ""}}


class AppPage(DocHandler):
    """Panel's page, which also sets or renews the cookie.

    Two new tabs would each set a token over the other's. So a new browser is first sent an offer, in a cookie
    whose name is the time, and asked to come back. Each tab then takes the earliest offer that the browser holds.
    """

    async def get(self, *args: Any, **kwargs: Any) -> None:
        request = self.request
        cookies = {name: cookie.value for name, cookie in request.cookies.items()}
        offers = sorted(name for name in cookies if name.startswith(_OFFER) and _valid(cookies[name]))
        known = _valid(cookies.get(COOKIE, "")) or (cookies[offers[0]] if offers else "")
        token = known or secrets.token_hex(16)
        was_offered = request.arguments.pop(_OFFERED, None)
        path = public_path(request.host) or request.path.rstrip("/") or "/"
        # Only browsers have tabs. One that refuses cookies is asked once.
        if not (known or was_offered) and "text/html" in request.headers.get("Accept", ""):
            set_private_cookie(self, f"{_OFFER}{time.time_ns()}", token, _OFFER_DAYS, path)
            self._come_back({_OFFERED: "1"})
            return
        set_private_cookie(self, COOKIE, token, _COOKIE_DAYS, path)
        for name in offers:
            self.clear_cookie(name, path=path)
        if known and was_offered:
            self._come_back({})
            return
        if access.may_host(cookies) or is_from_own_machine(request):
            _hosts.add(token)
        request.cookies[COOKIE] = token
        await super().get(*args, **kwargs)

    def _come_back(self, more: dict[str, str]) -> None:
        """By a relative address, which holds behind any proxy."""
        page, query = (
            self.request.path.rpartition("/")[2],
            urlencode(self.request.arguments | more, doseq=True),
        )
        self.redirect(f"./{page}?{query}".removesuffix("?"))


def _valid(token: str) -> str:
    return token if re.fullmatch(r"[0-9a-f]{32}", token) else ""
