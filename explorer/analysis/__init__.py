"""What a result means: reports, verdicts in words, maps and names."""

from explorer.analysis.sorts import SortAnalysis, analyse_sorts

__all__ = ["SortAnalysis", "analyse_sorts"]
