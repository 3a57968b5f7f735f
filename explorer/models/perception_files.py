"""How items, hints and a truth come into a project for `perception`, in any order."""

from typing import Any

from explorer.analysis.perception_inputs import (
    check_fit,
    first_features,
)
from explorer.analysis.same_study import are_other_items, are_serial, same_items
from explorer.core import InputError
from explorer.data.features import Features
from explorer.data.items import Items
from explorer.encoders.table import TFIDF
from explorer.inputs import FeaturesLike, HintsLike, TruthLike, as_content, as_groups, as_hints
from explorer.models.grouped_items import about_items, as_facts, following, grouped_features
from explorer.models.perception_settings import PerceptionSettings
from explorer.models.project_state import UPLOAD, Place, ProjectState, ids_in


class PerceptionFiles(PerceptionSettings):
    def use(
        self,
        features: FeaturesLike = None,
        hints: HintsLike | None = None,
        truth: TruthLike | None = None,
        *,
        name: str = "yours",
        new_project: bool | None = None,
        keep_picks: bool = False,
    ) -> None:
        """Work on your own data, given at once or in any order.

        Parameters
        ----------
        features : Features, Items, DataFrame or array, optional
            As for `perceive`. Texts and pictures are encoded as `encoder` says.
        hints : as for `perceive`, optional
        truth : DataFrame, optional
            `[user,]group,item`. It is used for scoring only.
        name : str, optional
            What the page calls these files.
        new_project : bool, optional
            Whether the features are of other items, which leave all hints and corrections behind. By default
            they are if most have another content, and no ids but numbers in common.
        keep_picks : bool
            Apply the corrections so far to the new hints too.

        Raises
        ------
        InputError
            If something is unusable, or does not fit the rest. What merely does not fit is kept until it does.
        """
        content = None if features is None else as_content(features)
        features = first_features(content) if isinstance(content, Items) else content
        known = features or grouped_features(self.project)
        new: dict[str, Any] = {} if hints is None else {"hints": as_hints(hints, known)}
        new |= {} if truth is None else {"true_groups": as_groups(truth, known.items if known else ())}
        is_other = features is not None and (
            self._are_other(features) if new_project is None else new_project
        )
        base, changes = ProjectState() if is_other else self.project, dict[Place, Any]()
        if features is not None:
            changes = as_facts(features, base) | {("file_names", "features"): name}
            changes |= about_items(base) if new_project is False else following(base, changes)
        problem = self._place_hints(new, name, base, changes)
        if "hints" in new and changes.get(("hints", "")) is new["hints"] and not keep_picks:
            changes["picks", UPLOAD] = None
        settings, old, now = {}, self.own, grouped_features(base, changes)
        if now is not None and (features is not None or not problem):
            has_hints = changes.get(("hints", ""), base.hints) is not None
            settings = {
                "dataset": UPLOAD,
                "view": self.view if has_hints and self.view != "figure1" else "groups",
            }
            settings |= (
                {} if old is None or old.items.has_texts == now.content.has_texts else {"encoder": TFIDF}
            )
        if is_other:
            self.begin_project(changes, level=0, **settings)
        else:
            self.edit(f"loading {name}", changes, **settings)
        if problem:
            raise InputError(f"{problem} The file is kept until the others fit it.")

    def doubts(self, features: Features) -> bool:
        """Whether these have the project's ids, but nothing shows that they are the same items."""
        known, ids = ids_in(self.project.item_ids), ids_in(features)
        if not known or are_other_items(known, ids) or not are_serial(ids):
            return False
        are_rows = features.items == tuple(map(str, range(len(features))))
        return self.own is None or (self._are_other(features) and not are_rows)

    def forget_files(self) -> None:
        places = [
            place for place in self.project.contents() if place[0] in self.reads and place[0] != "picks"
        ]
        self.edit("removing the files", dict.fromkeys([*places, ("picks", UPLOAD)]), encoder=TFIDF, level=0)

    def file_lines(self) -> list[str]:
        lines = []
        if self.dataset == UPLOAD and self.own is not None:
            readers = {"features": "features", "hints": "hints", "truth": "groups"}
            given = [
                f'{kind}=files.read_{reader}("{kind}.csv")'
                for kind, reader in readers.items()
                if getattr(self.own, kind) is not None
            ]
            lines.append(f"model.use({', '.join(given)})  # your files")
            if self.encoder != TFIDF and self.own.can_be_encoded:
                source = "features.csv" if self.own.items.has_texts else "pictures"
                lines[0] = lines[0].replace('("features.csv")', f'("{source}", encoder={self.encoder!r})')
        if lines or "picks" not in self.shareable():
            lines.append(f"model.param.update(view={self.view!r}, user={self.user!r}, picks={self.picks!r})")
        if self.dataset == UPLOAD:  # `use` chooses these anew
            lines.append(f"model.param.update(leave_out={self.leave_out!r}, level={self.level!r})")
        return lines

    def _are_other(self, features: Features) -> bool:
        if (own := self.own) is not None:
            return 2 * len(same_items(own.features, features)) < min(len(own.features), len(features))
        known = ids_in(self.project.item_ids)
        return bool(known) and are_other_items(known, ids_in(features))

    def _place_hints(
        self, new: dict[str, Any], name: str, base: ProjectState, changes: dict[Place, Any]
    ) -> str:
        """Add the new and the waiting files to `changes`, in use if they fit. Returns why a new one does not."""
        features, problems = grouped_features(base, changes), []
        for kind, file in sorted((self.project.waiting | new).items()):
            called = name if kind in new else self.project.file_names.get(f"{kind} waiting")
            hints = file if kind == "hints" else changes.get(("hints", ""), base.hints)
            try:
                check_fit(features, hints, None if kind == "hints" else file)
            except InputError as error:
                problems += [str(error)] if kind in new else []
                if kind in new:  # an earlier one stays where it waits, and follows into no new project
                    changes |= {("waiting", kind): file, ("file_names", f"{kind} waiting"): called}
            else:
                changes |= {("waiting", kind): None, (kind, ""): file, ("file_names", kind): called}
        return problems[0] if problems else ""
