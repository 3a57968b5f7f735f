"""The app's page and the URLs of a live study, served by a plain `panel serve apps/`."""

import re
from typing import Any

import panel as pn
from bokeh.server.urls import per_app_patterns

from explorer.server import access
from explorer.server.addresses import APP, listening_addresses, mount
from explorer.server.browsers import AppPage
from explorer.server.hosting import HostLogin, StudyLogin, TrailingSlash
from explorer.server.joining import ASSETS, Asset, Image, JoinPage, ParticipantApi, SortApi

_ROUTES = [
    ("/?", AppPage),
    ("/host", HostLogin),
    ("/open", StudyLogin),
    (rf"/{APP}/(host|open|join/\w{{1,64}})", TrailingSlash),
    (f"/assets/({'|'.join(map(re.escape, ASSETS))})", Asset),
    (r"/image/([\w-]{1,64})", Image),
    (r"/join/\w{1,64}(/?)", JoinPage),
    (r"/join/(\w{1,64})/(enter|turn|answer|undo|agree|decline)", ParticipantApi),
    (r"/join/(\w{1,64})/(draft|sort|about)", SortApi),
]


def register_routes() -> None:
    """Put the routes before those that Bokeh serves under an app. Call this before the server is created."""
    per_app_patterns[:0] = [route for route in _ROUTES if route not in per_app_patterns]


def start_hosting(server_context: Any) -> None:
    """Find out where the running server can be reached, and print the host's key."""
    app_path = server_context.application_context.url.rstrip("/")

    def note_prefix(session_context: Any) -> None:
        # Bokeh does not tell an app its --prefix, but the path of every request begins with it.
        if session_context.server_context is server_context and session_context.request:
            mount.path = session_context.request.path.rpartition(app_path)[0] + app_path

    pn.state.on_session_created(note_prefix)
    mount.listening = listening_addresses() or mount.listening
    key = "as set in EXPLORER_HOST_KEY" if access.fixed_key() else access.host_key()
    print(f"Key for hosting a study from another machine: {key}", flush=True)
