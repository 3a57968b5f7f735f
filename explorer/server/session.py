"""A visitor's session: when its page may be changed, and how each change is sure to reach the browser."""

import asyncio
from collections.abc import Callable
from contextvars import Context
from functools import partial
from typing import Any

import panel as pn

from explorer.server.private_api import send_without_delay
from explorer.server.runner import Schedule

_QUEUE_CAN_STALL = tuple(map(int, pn.__version__.split(".")[:2])) < (1, 12)
_SECONDS_BETWEEN_FLUSHES = 0.1


def is_served(document: Any) -> bool:
    return document is not None and document.session_context is not None


def scheduler(document: Any) -> Schedule:
    """A function that any thread may use to have a callback run under the document's lock, in the order given."""

    def on_next_tick(callback: Callable[[], None]) -> None:
        if is_served(document):
            document.add_next_tick_callback(partial(unless_loading, callback))

    def unless_loading(callback: Callable[[], None]) -> None:
        # Panel 1.9 drops a change that is made after the browser took its copy, but before it has drawn it.
        if _connections(document) and not pn.state.loaded:
            pn.state.onload(partial(on_next_tick, callback))
        else:
            callback()

    try:
        loop = asyncio.get_running_loop()
    except RuntimeError:
        return on_next_tick
    # Adding a callback is itself a document event, which must not race with a batch that the loop is sending.
    # The caller's context may name another tab's document as the current one.
    return lambda callback: loop.call_soon_threadsafe(on_next_tick, callback, context=Context())


def visitor_left(document: Any) -> bool:
    """Bokeh keeps a session for up to half a minute after its tab has closed."""
    return pn.state.loaded and _connections(document) == 0


def deliver_promptly(document: Any) -> None:
    """Call once for a served document, while it is built."""

    def on_load() -> None:
        send_without_delay(document.session_context.session)
        if _QUEUE_CAN_STALL:
            pn.state.execute(partial(keep_flushing, document))

    pn.state.onload(on_load)


async def keep_flushing(document: Any) -> None:
    """Panel 1.9 may stop sending just as an update joins its queue. Queueing nothing starts it again."""
    while is_served(document):
        pn.io.document.schedule_write_events(document, [], [])
        await asyncio.sleep(_SECONDS_BETWEEN_FLUSHES)


def _connections(document: Any) -> int | None:
    """How many browsers show the document; None until its session exists."""
    session = document.session_context.session if is_served(document) else None
    return session.connection_count if session else None
