"""What a worker is shown, on any platform."""

from dataclasses import dataclass

import numpy as np

CHOICES = {
    2: {"same": "Same kind", "different": "Different kinds"},
    3: {
        "AAA": "All three are the same kind",
        "AAB": "Only A and B are the same kind",
        "ABA": "Only A and C are the same kind",
        "ABB": "Only B and C are the same kind",
        "ABC": "All three are different",
    },
}
"""The answer that is recorded, and its wording. Of a triangle's eight patterns, three contradict themselves."""

QUESTIONS = {2: "Are these two of the same kind?", 3: "Which of these three are of the same kind?"}


@dataclass(frozen=True)
class TaskBatch:
    """`fields` holds (queries, size) texts under "item", and under "image", "text" or both."""

    fields: dict[str, np.ndarray]
    per_task: int
    wording: str

    def __len__(self) -> int:
        return len(self.fields["item"])

    @property
    def letters(self) -> str:
        return "abc"[: self.fields["item"].shape[1]]

    @property
    def choices(self) -> dict[str, str]:
        return CHOICES[len(self.letters)]

    def tasks(self) -> list[range]:
        """The queries of each task. The last may be short."""
        return [range(len(self))[at : at + self.per_task] for at in range(0, len(self), self.per_task)]

    def variables(self, queries: list[int]) -> dict[str, str]:
        """`item_a1,item_b1,…,image_a1,…` for one task."""
        return {
            f"{field}_{letter}{number}": value
            for number, query in enumerate(queries, 1)
            for field, values in self.fields.items()
            for letter, value in zip(self.letters, values[query], strict=True)
        }
