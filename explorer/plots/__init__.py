"""Data in, figure out."""

from explorer.plots.curves import curves
from explorer.plots.images import adjacency_image, confusion_heatmap, recovered_image
from explorer.plots.matrices import adjacency_heatmap
from explorer.plots.phase import phase_diagram
from explorer.plots.sorts.pictures import sort_pictures
from explorer.plots.sorts.report import sort_report

__all__ = [
    "adjacency_heatmap",
    "adjacency_image",
    "confusion_heatmap",
    "curves",
    "phase_diagram",
    "recovered_image",
    "sort_pictures",
    "sort_report",
]
