"""The words on axes and legends, the same on a page and in an exported image."""

import re

from markupsafe import Markup, escape

from explorer.analysis.winners import SYMBOLS

AXIS_LABELS = {
    "p": "Chance of “same” inside a cluster, p",
    "q": "Chance of “same” between clusters, q",
    "zeta": "Chance of a wrong answer, ζ",
    "r": "Budget as a share of all pairs, r",
    "budget": "Budget (edge queries)",
    "k": "Number of clusters, K",
    "reveal": "How much the features reveal",
    "n": "Number of items, n",
    "outliers": "Number of outliers",
    "imbalance": "Imbalance of cluster sizes",
    "model": "Answer model",
    "densities": "Densities",
    "cost": "Cost rule",
    "edge_seconds": "Time for an edge (s)",
    "triangle_seconds": "Time for a triangle (s)",
}
METRIC_LABELS = {
    "vi": "VI (nats; lower is better)",
    "ari": "ARI (higher is better)",
    "misplaced": "Misplaced items",
    "edge_error": "Share of wrong entries in A",
    "recovery_error": "Share of wrong entries in L",
}
DESIGN_MEANINGS = {
    "E": "edges",
    "T_E": "triangles, as many pairs",
    "T_B": "triangles, same budget",
    "E_A": "adaptive edges",
    "T_A": "adaptive triangles",
}
MODEL_LABELS = {"one-coin": "One-coin", "tbm": "TBM", "cbm": "CBM"}

_DESIGN_SYMBOL = re.compile(r"\b([ET])_([ABE])\b")
_SMALL_CAPITALS = {"A": "ᴀ", "B": "ʙ", "E": "ᴇ"}


def setting_label(name: str, value: object) -> str:
    """`setting_label("k", 3)` is "K = 3"."""
    if name == "model":
        return MODEL_LABELS[str(value)]
    return f"{SYMBOLS.get(name, name)} = {format(value, 'g' if isinstance(value, float) else '')}"


def short_number(value: float) -> str:
    return format(value, ",.0f" if abs(value) >= 100 else ".3g")


def html_symbols(text: str) -> Markup:
    """The text as HTML, with a subscript in each design's symbol, such as T_E."""
    return Markup(_DESIGN_SYMBOL.sub(r"\1<sub>\2</sub>", str(escape(text))))


def mathtext_symbols(text: str) -> str:
    """The same for Matplotlib, to which nothing else in the text is a formula."""
    return _DESIGN_SYMBOL.sub(r"\1$_\\mathrm{\2}$", text.replace("$", r"\$"))


def plain_symbols(text: str) -> str:
    """The same for a canvas, which has no subscripts: a small capital stands in."""
    return _DESIGN_SYMBOL.sub(lambda symbol: symbol[1] + _SMALL_CAPITALS[symbol[2]], text)
