"""One colour, one meaning. Colours that meet in a plot also differ in lightness, for colour-blind readers."""

SAME = "#0b4a94"
DIFFERENT = "#f0c67e"
NOT_ASKED = "#f7f7f5"
UNSEEN = "#d9d9d4"  # among shares, where the colour of "not asked" would pass for 0
WRONG = "#d81b60"
OUTLIER = "#8a8a8a"
INK = "#1f2933"
MUTED = "#5b6672"
GRID = "#e6eaee"

DESIGN_COLOURS = {"E": "#37474f", "T_E": "#00a087", "T_B": "#8e44c9", "E_A": "#3d9be9", "T_A": "#e08a00"}

# Paul Tol's "light" scheme and tints of his "muted" one, without their reds.
CLUSTERS = (
    "#77aadd", "#eedd88", "#44bb99", "#ee8866", "#99ddff", "#aaaa00", "#b9a6e0", "#117733",
    "#bbcc33", "#8c6d46", "#cceeff", "#666633", "#ccddaa", "#225555", "#ddaa33", "#555599",
)  # fmt: skip


def design_colour(design: str) -> str:
    return DESIGN_COLOURS.get(design, SAME)


def cluster_colour(label: int) -> str:
    return CLUSTERS[label % len(CLUSTERS)] if label >= 0 else OUTLIER


def ink_on(colour: str) -> str:
    """A colour for text that can be read on this one."""
    return INK if sum(bytes.fromhex(colour[1:7])) > 430 else "#ffffff"


def shade(value: float) -> str:
    """From white at 0 to the colour of "same" at 1."""
    share = min(max(float(value), 0), 1)
    return "#" + "".join(f"{round(255 + share * (full - 255)):02x}" for full in bytes.fromhex(SAME[1:]))
