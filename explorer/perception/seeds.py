"""A released import path; the code is in explorer.data."""

from explorer.data.seeds import Seeds

__all__ = ["Seeds"]
