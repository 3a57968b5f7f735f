"""`cluster-explorer perceive`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from explorer.cli import shared
from explorer.core import InputError, counted

if TYPE_CHECKING:
    import pandas as pd

    from explorer.data.features import Features
    from explorer.perception.grouping import Grouping
    from explorer.perception.method_table import PerceptionMethod

# Holding seeds out repeats the work several times, so it is done only where that is quick.
_CHECKED_ITEMS, _CHECKED_ITEMS_BY_USERS = 2_000, 12_000


@click.command(short_help="Group items as a user does, from a few examples and words.")
@click.argument("features_file", metavar="FEATURES", type=shared.FILE)
@click.argument("seeds_file", metavar="SEEDS", type=shared.FILE)
@click.option(
    "--method",
    default="default",
    cls=shared.TableOption,
    table="explorer.perception:METHODS",
    help="One of {names}. A star marks the form that uses the seeds. It may be left off, but okm* is then seeded-okm.",
)
@click.option("--k", type=shared.WholeNumber(1), metavar="N", help="The number of groups, for constraints.")
@click.option(
    "--truth", "truth_file", type=shared.FILE, metavar="FILE", help="[user,]group,item: score the result."
)
@click.option("--count-seeds", is_flag=True, help="Score the seeds too, which flatters every method.")
@click.option(
    "--leave-out",
    is_flag=True,
    help="The groups cover only some items: leave other topics out (default method).",
)
@click.option(
    "--overlap/--one-group",
    default=None,
    help="Whether an item may join several groups (default method). By default only if some seed is in two.",
)
@click.option(
    "--confidence", is_flag=True, help="Add each membership's chance, and list the items in no group."
)
@click.option("--text", is_flag=True, help="Add each item's text.")
@click.option(
    "--ask",
    type=shared.WholeNumber(1),
    metavar="N",
    help="Write only the N items whose answer would help most. Correct their groups, and add them to SEEDS.",
)
@shared.feature_columns_option
@shared.encoder_option
@click.option(
    "--save-features", type=shared.FILE, metavar="FILE", help="Keep the encoded items in an .npz file."
)
@click.option("--alone", is_flag=True, help="Do not pool seeds across users (default method).")
@click.option(
    "--beta", type=float, metavar="X", help="For LPE and NPE: the weight of the perception vectors."
)
@click.option("--gamma", type=float, metavar="X", help="For LPE and NPE: the ridge weight.")
@click.option("--kernel", metavar="NAME", help="For NPE: rbf (the default), linear or another kernel.")
@shared.encoding_option
@shared.seed_option
@shared.out_option
def perceive(
    features_file: Path,
    seeds_file: Path,
    method: str,
    k: int | None,
    truth_file: Path | None,
    count_seeds: bool,
    leave_out: bool,
    overlap: bool | None,
    confidence: bool,
    text: bool,
    ask: int | None,
    columns: dict[str, str],
    encoder: str | None,
    save_features: Path | None,
    alone: bool,
    encoding: str | None,
    seed: int,
    out: Path | None,
    **tuning: Any,
) -> None:
    """Group the items in FEATURES by the examples in SEEDS.

    FEATURES is a table of item and numbers, of item,text or of item,image; a folder or zip of pictures or
    text files; or an .npy or .npz file. SEEDS is a table of [user,]group,item, or, with --k, of
    [user,]item_a,item_b,link (must or cannot). Either may have a column of words, or numeric perception
    features. Among texts, words alone can give a group.

    Writes user,group,item as CSV, a row for each membership, and a summary to standard error.
    """
    from explorer.files import read_features, read_groups, read_hints, write_features
    from explorer.perception import Seeds, methods
    from explorer.perception.grouping import truth_masks
    from explorer.perception.method_table import find_method
    from explorer.perception.problem import Settings

    chosen = find_method(method)
    tuning = {name: value for name, value in tuning.items() if value is not None}
    given = {f"--{name}": name for name in tuning}
    if leave_out:
        given["--leave-out"] = "leave_out"
    if alone:
        given["--alone"] = "pool"
    if overlap is not None:
        given["--overlap" if overlap else "--one-group"] = "overlap"
    options: dict[str, Any] = {
        "overlap": overlap,
        "k": k,
        "settings": Settings(**tuning),
        "leave_out": leave_out,
        "pool": not alone,
        "seed": seed,
    }
    shared.check_out(out, [features_file, seeds_file, truth_file])
    shared.check_out(save_features, [features_file, seeds_file, truth_file], "--save-features")

    with shared.progress_bar("Reading") as progress:
        hints = read_hints(seeds_file, encoding=encoding)
        if k is None and not isinstance(hints, Seeds):
            raise InputError(f"{seeds_file} holds constraints, so give the number of groups with --k.")
        features = read_features(
            features_file, columns=columns, encoding=encoding, encoder=encoder, progress=progress
        )
        truth = None
        lines = shared.notes_on(features_file, features.notes) + shared.notes_on(seeds_file, hints.notes)
        if truth_file:
            truth = read_groups(truth_file, encoding=encoding)
            truth_masks(truth, features.items, hints.users)  # refuses an unfitting truth before the work
            lines += shared.notes_on(truth_file, truth.attrs["notes"])
        found = methods.perceive(features, hints, method, progress=progress, **options)
        lines += [
            f"Read {counted(len(features), 'item')} with {counted(len(features.names), 'feature')}, and "
            f"{counted(len(hints.table), 'seed' if isinstance(hints, Seeds) else 'link')} "
            f"of {counted(len(hints.users), 'user')}.",
            *_unused(chosen, given, count_seeds and truth is None),
            *found.notes,
            *_sizes(found, leave_out),
            *_misfits(features, found, leave_out, seed),
        ]
        if truth is not None:
            lines += _scores(found, truth, count_seeds)
        elif len(features) > _CHECKED_ITEMS or len(features) * len(hints.users) > _CHECKED_ITEMS_BY_USERS:
            lines.append("Seeds were not held out as a check, which would be slow at this size.")
        else:
            from explorer.experiments.perception import held_out_seeds

            lines.append(_recovery(held_out_seeds(features, hints, method, progress=progress, **options)))
    table = _questions(features, found, ask) if ask else found.to_frame(confidence, text)
    if save_features:
        write_features(features, save_features)
    shared.write_result(table, out)
    shared.report(lines)


def _questions(features: "Features", found: "Grouping", count: int) -> "pd.DataFrame":
    import pandas as pd

    from explorer.perception import next_items

    asked = [(user, item) for user in found.seeds.users for item in next_items(features, found, count, user)]
    guesses = found.to_frame(confidence=True, text=bool(features.texts)).sort_values("confidence")
    guesses = guesses.drop_duplicates(["user", "item"], keep="last")
    return pd.DataFrame(asked, columns=["user", "item"]).merge(guesses)[guesses.columns]


def _misfits(features: "Features", found: "Grouping", leave_out: bool, seed: int) -> list[str]:
    from explorer.analysis.arrangement import arrange
    from explorer.data.cells import listed

    if found.far is None or len(found.seeds.users) > 1:
        return []
    far = [features.items[row] for row in found.far[:, 0].nonzero()[0]]
    lines = [f"Far from every group, and so left out: {listed(far)}."] if far else []
    if not leave_out and found.method == "default" and found.members.shape[1] > 1:
        return [
            *lines,
            "The groups were taken to cover the items. If they are only some of the topics, add --leave-out.",
        ]
    rest = arrange(features, found, found.seeds.users[0], seed=seed)
    return [*lines, f"Suggested for the rest: {listed(rest.suggested)}."] if rest.suggested else lines


def _unused(method: "PerceptionMethod", given: dict[str, str], seeds_unscored: bool) -> list[str]:
    """`given` holds the setting behind each flag that was used."""
    lines = [
        f"{flag} has no effect on the method {method.name}."
        for flag, name in given.items()
        if name not in method.settings
    ]
    return [*lines, "--count-seeds has no effect without --truth."] if seeds_unscored else lines


def _sizes(found: "Grouping", leave_out: bool) -> list[str]:
    groups, memberships = found.members.shape[1], int(found.members.sum())
    lines = [f"Found {counted(memberships, 'membership')} in {counted(groups, 'group')}, by {found.method}."]
    columns = found.groups.groupby("user").indices.values()
    lone = sum(int((~found.members[:, own].any(axis=1)).sum()) for own in columns)
    if lone or leave_out:
        over = f", summed over {len(columns):,} users" if len(columns) > 1 else ""
        lines.append(f"In no group: {counted(lone, 'item')}{over}.")
    return lines


def _scores(found: "Grouping", truth: "pd.DataFrame", count_seeds: bool) -> list[str]:
    scores = found.score(truth, count_seeds)
    everything = replace(found, members=found.members | True).score(truth, count_seeds)
    scored = scores["f"].notna()

    def means(table: "pd.DataFrame") -> str:
        recall, precision, f = table.loc[scored, ["recall", "precision", "f"]].mean()
        return f"recall {recall:.3f}, precision {precision:.3f}, F {f:.3f}"

    how = "seeds counted" if count_seeds else "seeds left out"
    how += f", mean of {scored.sum():,} users" if scored.sum() > 1 else ""
    lines = [
        f"Against the truth ({how}): {means(scores)}.",
        f"Every item in every group: {means(everything)}.",
    ]
    if not (strict := found.score(truth, count_seeds, all_items=True)).equals(scores):
        lines.append(
            f"That skips items in no true group, as the paper does. Over all items: {means(strict)}."
        )
    lines = lines if scored.any() else []
    if unscored := len(found.seeds.users) - int(scored.sum()):
        lines.append(f"Not scored, for lack of true groups to score: {counted(unscored, 'user')}.")
    if (users := truth["user"].nunique()) > len(scores):
        lines.append(
            f"In the truth but without seeds, so not scored: {counted(users - len(scores), 'user')}."
        )
    return lines


def _recovery(trials: "pd.DataFrame") -> str:
    trials = trials[trials["held_out"] > 0]
    if not (total := int(trials["held_out"].sum())):
        return "No seed could be held out as a check: that takes a group with two."
    recovered, chance = ((trials[name] * trials["held_out"]).sum() for name in ("recovered", "chance"))
    return (
        f"Held-out seeds: {round(recovered):,} of {total:,} returned to their group ({recovered / total:.0%}), "
        f"against {chance / total:.0%} by chance."
    )
