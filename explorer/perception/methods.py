"""`perceive`, which runs a method of the table for every user."""

import numpy as np

from explorer.core import InputError, Progress, check_seed, counted, no_progress, progress_between
from explorer.data.constraints import Constraints
from explorer.data.own_methods import Method
from explorer.data.seeds import Seeds
from explorer.inputs import FeaturesLike, HintsLike, as_features, as_hints
from explorer.perception.descriptions import notes_on_words
from explorer.perception.grouping import Grouping
from explorer.perception.link_seeds import apply_constraints, as_seeds
from explorer.perception.method_table import (
    PERCEPTION_METHODS,
    PerceptionMethod,
    find_method,
)
from explorer.perception.problem import DEFAULT_SETTINGS, GroupingProblem, Settings


def perceive(
    features: FeaturesLike,
    hints: HintsLike,
    method: Method = "default",
    *,
    k: int | None = None,
    settings: Settings = DEFAULT_SETTINGS,
    leave_out: bool = False,
    pool: bool = True,
    overlap: bool | None = None,
    seed: int = 0,
    progress: Progress = no_progress,
) -> Grouping:
    """Find each user's groups. Seeds stay in their groups, and every link holds.

    Parameters
    ----------
    features : Features, a file or folder, a DataFrame, an array, or a Series or list of texts
        Ids are a column `item`, or else the index, or else positions from 0. Texts become TF-IDF; see `encode`.
    hints : Seeds, Constraints, a file or DataFrame of either, a dict, or a list of groups' names
        A dict gives each group a list of example items, or a description in words.
    method : str or callable
        One of `METHODS`, or your own `function(X, y)`. `X` has a row for each item, and `y` each seed's group from 0
        and −1 for the other items. It returns a label for each item, or an (items, groups) mask. If it has an
        argument `P`, that gets the perception vectors, as `LPE` takes them. It is called once for each user. Each group
        takes the label that fits its seeds best, and an item with any other label joins no group.
    k : int, optional
        The number of groups. Constraints need it; seeds name their own groups.
    settings : Settings
        For the methods that use LPE or NPE.
    leave_out : bool
        For groups that cover only some of the items. The data's other topics then compete with them, and what those
        win joins no group (default method).
    pool : bool
        Whether users who use the same words learn from each other's seeds (default method).
    overlap : bool, optional
        Whether an item may join several groups (default method). By default only if some seed is in two.
    seed : int
        The random seed.
    progress : callable
        Called with the share done and a message.

    Returns
    -------
    Grouping

    Examples
    --------
    >>> perceive([[0], [1], [8], [9]], {"low": [0], "high": [3]}, "okm*").to_frame()["group"].tolist()
    ['low', 'low', 'high', 'high']
    """
    given = features, hints
    chosen, features = find_method(method), as_features(features)
    hints = as_hints(hints, features)
    # What the readers left out would otherwise go unsaid.
    of_reading = [
        note
        for old, new in zip(given, (features, hints), strict=True)
        if old is not new
        for note in new.notes
    ]
    if leave_out and "leave_out" not in chosen.settings:
        able = " or ".join(name for name, row in PERCEPTION_METHODS.items() if "leave_out" in row.settings)
        raise InputError(f"Only the {able} method can leave items out, and {chosen.name} cannot.")
    chosen.check_size(len(features))
    seeds = as_seeds(features, hints, k, check_seed(seed))
    overlap = seeds.overlap if overlap is None else overlap
    owners = seeds.groups["user"]
    batches = [seeds.users] if pool and "pool" in chosen.settings else [[user] for user in seeds.users]
    members, unlike, far = np.zeros((3, len(features), len(owners)), bool)
    graded: dict[str, np.ndarray] = {}
    remarks = []
    for index, users in enumerate(batches):
        part = progress_between(progress, index / len(batches), (index + 1) / len(batches))
        part(0.0, f"Grouping by {chosen.name}")
        own, columns = seeds.take(seeds.table["user"].isin(users)), owners.isin(users).to_numpy()
        found = chosen.solve(GroupingProblem(features, own, settings, seed, part, overlap, leave_out))
        members[:, columns] = found.members
        unlike[:, columns], far[:, columns] = found.outliers, found.far
        for name, values in (("scores", found.scores), ("confidence", found.confidence)):
            if values is not None:
                graded.setdefault(name, np.full(members.shape, np.nan, values.dtype))[:, columns] = values
        remarks.append(found.notes)
    if isinstance(hints, Constraints):
        members = apply_constraints(features, seeds, members)
    # A method's note does not say whom it is about, so it is kept only if it holds for everyone.
    shared = [note for note in remarks[0] if all(note in notes for notes in remarks)]
    progress(1.0, "Done")
    notes = (
        *_notes_on_hints(chosen, hints, seeds, k),
        *notes_on_words(features, seeds),
        *shared,
        *of_reading,
    )
    details = {"unlike": unlike, "far": far, **graded}
    return Grouping(
        features.items, members, seeds, chosen.name, notes, texts=features.texts, features=features, **details
    )


def _notes_on_hints(
    method: PerceptionMethod, hints: Seeds | Constraints, seeds: Seeds, k: int | None
) -> list[str]:
    notes, sizes = (
        [note for note in seeds.notes if note not in hints.notes],
        seeds.groups["user"].value_counts(),
    )
    if isinstance(hints, Seeds) and k is not None and (sizes != k).any():
        notes.append(f"k = {k} was not used: the seeds say which groups there are.")
    if method.space in ("lpe", "npe"):
        wordless = len(sizes) - seeds.table["user"][np.nan_to_num(seeds.vectors).any(axis=1)].nunique()
        if wordless:
            notes.append(
                f"{counted(wordless, 'user')} gave no perception vectors, so group numbers stood in."
            )
    if method.space and (seeds.table["item"] == "").any():
        notes.append(
            f"{method.label} needs example items, so a group given in words got the item most like them."
        )
    if method.needs_two_groups and (lone := int((sizes == 1).sum())):
        notes.append(f"{counted(lone, 'user')} gave one group only, and {method.name} puts every item in it.")
    return notes
