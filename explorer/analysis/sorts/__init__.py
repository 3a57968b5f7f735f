"""Everything that a sort shows: groups, matrix, tree, map, names, and how sure each is."""

from explorer.analysis.sorts.analysis import SortAnalysis, analyse_sorts

__all__ = ["SortAnalysis", "analyse_sorts"]
