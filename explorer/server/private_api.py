"""The one module that may use a private name of Panel or Bokeh. The app must work if such a name goes away."""

from contextlib import suppress
from typing import Any


def send_without_delay(session: Any) -> None:
    """Set TCP_NODELAY on a session's websockets, or the end of each update waits some 40 ms for an acknowledgement.

    Bokeh gives an app no public way to its sockets, and Panel's own switch is a flag that Panel 1.9 lacks.
    """
    with suppress(AttributeError):
        for connection in session._subscribed_connections:
            connection._socket.set_nodelay(True)
