"""The settings of the `perception` page, and which of them have an effect."""

from typing import Any

import param

from explorer.analysis.perception_inputs import (
    PerceptionInputs,
    digits_example,
    fitting,
)
from explorer.core import InputError
from explorer.data.constraints import Constraints
from explorer.models.base import HIDDEN
from explorer.models.choices import encoder_selector
from explorer.models.grouped_items import grouped_features
from explorer.models.open_selector import MethodSelector
from explorer.models.project_model import ProjectModel
from explorer.models.project_state import UPLOAD
from explorer.perception.method_table import PERCEPTION_METHODS, find_method
from explorer.topics.tree import MOST_TOPICS

_LONGEST_PICKS_IN_A_LINK = 2000
_SETTINGS = {"method", "k", "beta", "gamma", "kernel", "pool", "leave_out", "overlap", "count_seeds", "level"}
_SETTINGS_OF_VIEW = {
    "groups": {"method", "k", "count_seeds", "level"},
    "map": {"method", "level"},
    "moved": {"method", "k"},
    "comparison": _SETTINGS - {"method", "leave_out", "overlap", "level"},
    "figure1": {"beta", "gamma", "kernel", "count_seeds"},
    "figure3": _SETTINGS - {"method", "leave_out", "overlap", "level"},
    "words": {"beta", "gamma", "k"},
}
"""What each view uses. One that uses "method" also uses that method's settings."""


class PerceptionSettings(ProjectModel):
    view = param.Selector(
        objects={
            "Groups": "groups",
            "Map": "map",
            "You and the data": "moved",
            "Comparison": "comparison",
            "Figure 1: drag seeds": "figure1",
            "Figure 3: spread": "figure3",
            "Words": "words",
        },
        label="View",
        doc="What to compute and show.",
    )
    dataset = param.Selector(
        objects={"Digits, by number": "classes", "Digits, by shape": "tags", "Your files": UPLOAD},
        label="Items",
        doc="Real handwritten digits, grouped by simulated users. Groups by shape overlap.",
    )
    user = param.String(
        "", label="User", doc="Whose groups are shown; the first user if there is no such one."
    )
    method = MethodSelector(
        objects={method.label: name for name, method in PERCEPTION_METHODS.items()},
        default="default",
        label="Method",
        doc="LPE and NPE are the paper's embeddings; a star marks a method that starts from the seeds.",
    )
    k = param.Integer(3, bounds=(1, 100), label="Groups, k", doc="How many groups to find from constraints.")
    beta = param.Number(
        10,
        bounds=(0.001, 1e6),
        softbounds=(1, 100),
        step=1,
        label="Seed weight, β",
        doc="How closely seeds keep their words.",
    )
    gamma = param.Number(
        0,
        bounds=(0, 1e6),
        softbounds=(0, 2),
        step=0.05,
        label="Smoothing, γ (0: automatic)",
        doc="The ridge weight. 0 takes 0.1 for NPE, and 0.3 of the total variance for LPE.",
    )
    kernel = param.Selector(
        objects={"RBF": "rbf", "Linear": "linear"}, label="Kernel", doc="NPE's similarity."
    )
    pool = param.Boolean(True, label="Pool users' seeds", doc="Learn from others who used the same words.")
    leave_out = param.Boolean(
        False,
        label="Leave other topics out",
        doc="Topics without your examples or words stay suggestions. Switch it off if your groups cover all items.",
    )
    level = param.Integer(
        0,
        bounds=(0, MOST_TOPICS),
        label="Suggested groups (0: automatic)",
        doc="Into how many topics the tree of all items is cut.",
    )
    overlap = param.Selector(
        objects={"As the seeds show": "auto", "One": "one", "Several": "several"},
        label="Groups for an item",
        doc="By default an item may join several groups only if some seed is in two.",
    )
    encoder = encoder_selector()
    count_seeds = param.Boolean(
        False, label="Count seeds in scores", doc="As the paper does. It flatters, since seeds are given."
    )
    picks = param.String(
        "", precedence=HIDDEN, doc="The project's corrections to the seeds on show, as JSON."
    )
    dragged = param.String(
        "", precedence=HIDDEN, doc="The items that Figure 1's seeds were moved to, with commas."
    )

    page = "perception"
    reads = (
        "features",
        "items",
        "images",
        "hints",
        "true_groups",
        "waiting",
        "new_items",
        "file_names",
        "picks",
    )

    @property
    def own(self) -> PerceptionInputs | None:
        """What `dataset` calls your files."""
        project, features = self.project, grouped_features(self.project)
        return (
            None
            if features is None
            else project.derived(fitting, features, project.hints, project.true_groups)
        )

    def suggested(self) -> dict[str, Any]:
        if (own := self.own) is None:
            return {"dataset": "classes", "leave_out": False}
        # Links come with the number of groups that there are, and several users' seeds with a study's design.
        return {"dataset": UPLOAD, "leave_out": not isinstance(own.hints, Constraints) and len(own.users) < 2}

    def inputs(self) -> dict[str, Any]:
        return super().inputs() | {"own": self.own if self.dataset == UPLOAD else None}

    def appearance(self) -> dict[str, Any]:
        return self.facts("waiting", "new_items", "file_names")

    def ignored(self) -> set[str]:
        data, used = self.own if self.dataset == UPLOAD else None, set(_SETTINGS_OF_VIEW[self.view])
        if "method" in used:
            used.update(find_method(self.method).settings)
        if self.view == "comparison" and callable(self.method):
            used.add("method")
        if data is None or not isinstance(data.hints, Constraints):
            used.discard("k")
        if data is not None and data.truth is None and self.view != "figure1":
            used.discard("count_seeds")
        if data is not None and data.can_be_encoded and self.view != "figure1":
            used.add("encoder")
        return (_SETTINGS | {"encoder"}) - used | ({"dataset", "user"} if self.view == "figure1" else set())

    def shareable(self) -> dict[str, Any]:
        left_out = {"encoder", "dataset", "user", "picks"} if self.dataset == UPLOAD else {"encoder"}
        left_out |= {"picks"} if len(self.picks) > _LONGEST_PICKS_IN_A_LINK else set()
        return {name: value for name, value in super().shareable().items() if name not in left_out}


def chosen_data(dataset: str, own: PerceptionInputs | None, seed: int) -> PerceptionInputs:
    if dataset != UPLOAD:
        return digits_example(dataset, seed)
    if own is None:
        raise InputError(
            "There are no files of yours yet: upload features with the button under this choice."
        )
    return own
