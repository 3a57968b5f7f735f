"""On a phone the sidebar is a modal drawer, which covers the page. It starts closed, and has a button to close it."""

from typing import Any

import panel as pn
import param

from explorer.pages.component import Component
from explorer.pages.panes import html
from explorer.plots.tables import tag

_WIDE = "(min-width: 600px)"  # the template's own breakpoint
# Escape closes a modal drawer.
_CLOSE = "this.dispatchEvent(new KeyboardEvent('keydown', {key: 'Escape', bubbles: true, composed: true}))"
_CLOSE_CSS = f"""
button {{ margin: 0 10px; padding: 10px; border: 0; background: none; color: #0b4a94; font: 15px Roboto, sans-serif; }}
@media {_WIDE} {{ :host {{ display: none !important; }} }}
"""


class Screen(Component):
    """Measures the window once, on arrival. The server cannot know its width."""

    is_wide = param.Boolean(True)

    _esm = f"export function render({{model}}) {{ model.is_wide = matchMedia('{_WIDE}').matches }}"


def close_button() -> Any:
    return html(tag("button", "✕ Close the settings", onclick=_CLOSE), stylesheets=[_CLOSE_CSS])


def start_closed_on_phones(template: Any) -> None:
    """panel-material-ui 0.18 does this itself, but Python 3.11 gets 0.16."""
    # A first guess, without which the drawer would show until the window is measured.
    template.sidebar_open = "Mobi" not in pn.state.headers.get("User-Agent", "")
    screen = Screen(is_wide=template.sidebar_open, width=0, height=0, margin=0)
    screen.jslink(template, is_wide="sidebar_open")
    template.header = [*template.header, screen]
