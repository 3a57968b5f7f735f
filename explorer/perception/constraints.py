"""A released import path; the code is in explorer.data."""

from explorer.data.constraints import Constraints

__all__ = ["Constraints"]
