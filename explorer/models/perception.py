"""Items and any hints in; each user's groups out, and suggested ones for the rest."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from explorer.analysis.arrangement import Arrangement
from explorer.analysis.misleading_seeds import misleading_seeds
from explorer.analysis.perception_inputs import (
    PerceptionInputs,
)
from explorer.analysis.perception_views import VIEWS, ViewRequest, ViewResult
from explorer.analysis.seed_edits import parse_edits
from explorer.core import InputError, Progress, counted, no_progress
from explorer.data.constraints import Constraints
from explorer.data.features import Features
from explorer.encoders.table import TFIDF
from explorer.inputs import FeaturesLike
from explorer.models.base import Job
from explorer.models.perception_corrections import PerceptionCorrections
from explorer.models.perception_files import PerceptionFiles
from explorer.models.perception_settings import chosen_data
from explorer.models.project_state import UPLOAD
from explorer.perception.problem import Settings


class PerceptionModel(PerceptionFiles, PerceptionCorrections):
    """The model behind the `perception` page. `view` chooses what `result` is; `use` takes your own data.

    Parameters
    ----------
    **values
        The inputs that differ from their defaults; `PerceptionModel.param` describes each.

    Attributes
    ----------
    result
        Has a `headline` and `to_frame()`. In the view "groups" it also has the `grouping` of all users.

    Examples
    --------
    >>> model = PerceptionModel()
    >>> model.use([[0], [1], [8], [9]], pd.DataFrame({"group": ["low", "high"], "item": [0, 3]}))
    >>> model.result.headline
    'Default put 4 of 4 items in 2 groups for you.'
    """

    def __init__(self, **values: Any) -> None:
        self._groupings: dict[Any, Any] = {}
        self._encoded: dict[Any, Features] = {}
        self._corrected: dict[Any, PerceptionInputs] = {}
        super().__init__(**values)

    def forget_files(self) -> None:
        """Drop all that `use` was given, and go back to the digits."""
        self._groupings, self._encoded, self._corrected = {}, {}, {}
        super().forget_files()

    def will_encode(self) -> bool:
        """Tell whether the next result has to run a pretrained model over the items."""
        own = self.own if self.dataset == UPLOAD and self.encoder != TFIDF else None
        return own is not None and own.can_be_encoded and (own.features, self.encoder) not in self._encoded

    def arrangement(self, progress: Progress = no_progress) -> Arrangement:
        """Find your groups, and suggest others for the rest of the items.

        Parameters
        ----------
        progress : callable
            Called with the share done and a message.

        Returns
        -------
        Arrangement
            It has the `suggested` names, and `to_frame()` gives each item's group.
        """
        request = self._request()(progress)
        if request.data.awaits_encoder:
            raise InputError("To group pictures takes a pretrained model. Set `encoder`.")
        return request.arrange(progress)

    def place(self, features: FeaturesLike, progress: Progress = no_progress) -> pd.DataFrame:
        """Place new items in your groups and the suggested ones. The old items stay where they are.

        Parameters
        ----------
        features : as for `perceive`
            Texts and pictures get the encoder of the old ones.
        progress : callable
            Called with the share done and a message.

        Returns
        -------
        DataFrame
            `item,group,kind,confidence[,text]`. The kind is "yours", "suggested" or "fits no group".
        """
        return self.arrangement(progress).place(features, progress)

    def job(self) -> Job:
        given, settings, make_request = self.inputs(), self._settings(), self._request()

        def run(progress: Progress) -> Iterator[Any]:
            if (view := given["view"]) == "figure1":
                yield misleading_seeds(given["dragged"], settings, given["count_seeds"], given["seed"])
                return
            request = make_request(progress)
            if (data := request.data).awaits_encoder:
                headline = f"{counted(len(data.items), 'picture')} are loaded. To group them takes a pretrained model."
                yield ViewResult("pictures", request, headline)
                return
            for result in VIEWS[view](request, progress):
                broken = "" if result.grouping is None else data.broken_links(result.grouping, request.user)
                yield replace(result, detail=f"{broken} {result.detail}") if broken else result

        return run

    def _settings(self) -> Settings:
        return Settings(beta=self.beta, gamma=self.gamma or None, kernel=self.kernel)

    def _request(self) -> Callable[[Progress], ViewRequest]:
        """Takes a snapshot now, and leaves the encoding and the corrections to the caller's thread."""
        given, groupings, encoded, corrected = self.inputs(), self._groupings, self._encoded, self._corrected
        settings = self._settings()

        def make(progress: Progress) -> ViewRequest:
            base = chosen_data(given["dataset"], given["own"], given["seed"])
            base = base.encoded(given["encoder"], encoded, progress)
            users = base.offered_users
            # The views that compare users open on those who can be compared.
            usual = (
                users[0] if given["view"] in ("groups", "map", "moved") or not base.users else base.users[0]
            )
            user = given["user"] if given["user"] in users else usual
            key = (
                base.features,
                base.hints,
                id(base.truth),
                given["picks"],
                given["k"],
                base.simulated and user,
            )
            if (data := corrected.get(key)) is None:
                data = base.corrected(user, parse_edits(given["picks"]), given["k"], given["seed"])
                corrected.clear()
                corrected[key] = data
            options = {
                name: given[name] for name in ("method", "pool", "leave_out", "count_seeds", "seed", "level")
            }
            options["leave_out"] &= given["method"] == "default"
            options["overlap"] = {"auto": None, "one": False, "several": True}[given["overlap"]]
            k = given["k"] if isinstance(data.hints, Constraints) else None
            return ViewRequest(data, user, users, k, settings, groupings, **options)

        return make
