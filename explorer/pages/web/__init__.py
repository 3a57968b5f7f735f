"""Kept for copies of the released apps/ folder. The routes are in `explorer.server`."""
