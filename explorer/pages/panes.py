"""The panes that pages are laid out with."""

from pathlib import Path
from typing import Any

import panel as pn

_WIDE: dict[str, Any] = {"sizing_mode": "stretch_width", "margin": 0}


def static(*names: str) -> list[str]:
    """The texts of these scripts or stylesheets."""
    return [(Path(__file__).parent / "static" / name).read_text(encoding="utf-8") for name in names]


_CONTENT_STYLES = static("content.css")
STACKED_ON_PHONES = """@media (max-width: 600px) {
  :host { flex-wrap: wrap; }
  :host > * { flex: 1 0 100% !important; max-width: 100% !important; }
}"""
"""A stylesheet for a `row`."""


def html(content: str = "", **layout: Any) -> Any:
    """A pane for the Markup that `explorer.plots` makes."""
    # Panel escapes for transport with str.replace, which on Markup would escape a second time.
    as_plain_str = {"sanitize_html": True, "sanitize_hook": str}
    return pn.pane.HTML(content, **as_plain_str, **(_WIDE | {"stylesheets": _CONTENT_STYLES} | layout))


def row(*children: Any, **layout: Any) -> Any:
    return pn.Row(*children, **(_WIDE | layout))


def column(*children: Any, **layout: Any) -> Any:
    return pn.Column(*children, **(_WIDE | layout))


def fill_window(but: int, share: float = 1) -> str:
    """A stylesheet that makes a figure as tall as a share of the window, less so many pixels."""
    return f":host {{ min-height: calc({share} * var(--window-height, 100vh) - {but}px); min-width: 0; }}"


def plot(figure: Any = None, **layout: Any) -> Any:
    return pn.pane.Bokeh(figure, **({"margin": 0} | layout))
