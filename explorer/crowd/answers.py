"""A released import path; the code is in explorer.data."""

from explorer.data.answers import Answers

__all__ = ["Answers"]
