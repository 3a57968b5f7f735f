"""Projects: what a user brought and made, as one file."""

from explorer.projects.project import Project

__all__ = ["Project"]
