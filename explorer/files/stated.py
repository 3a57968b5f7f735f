"""What the user has said about a file of answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from explorer.core import check_choice, check_whole

DIRECTIONS = ("alike", "apart")


@dataclass(frozen=True)
class Stated:
    """The keywords of `read_answers` that a layout needs. None stands for whatever the file shows."""

    columns: Mapping[str, str] = field(default_factory=dict)
    layout: str | None = None
    higher: str | None = None
    tables: int | None = None
    first: str | None = None

    def __post_init__(self) -> None:
        if self.higher is not None:
            check_choice("higher", self.higher, DIRECTIONS)
        if self.tables is not None:
            check_whole("tables", self.tables, 1, 2)
