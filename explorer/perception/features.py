"""A released import path; the code is in explorer.data."""

from explorer.data.features import Features

__all__ = ["Features"]
