"""`cluster-explorer crowd`."""

from pathlib import Path

import click

from explorer.cli import shared
from explorer.cli.answers_input import answers_options, read_inputs
from explorer.core import check_choice, counted


@click.command(short_help="Cluster items from people's same-or-different answers.")
@answers_options
@click.option(
    "--method",
    cls=shared.TableOption,
    table="explorer.crowd.methods:CROWD_METHODS",
    default="likelihood",
    help="One of {names}.",
)
@click.option("--truth", "truth_file", type=shared.FILE, metavar="FILE", help="item,label: score the result.")
@click.option("--outliers", is_flag=True, help='Call an item that resembles no cluster "outlier".')
@shared.seed_option
@shared.out_option
def crowd(
    answers_files: tuple[Path, ...],
    columns: dict[str, str],
    k: int | None,
    method: str,
    truth_file: Path | None,
    items_file: Path | None,
    outliers: bool,
    encoding: str | None,
    seed: int,
    out: Path | None,
) -> None:
    """Cluster the items in ANSWERS, tables of item_a,item_b[,item_c...],answer, or platform exports.

    Writes item,cluster[,confidence] as CSV, and a summary to standard error.
    """
    from explorer.crowd import cluster, summarise
    from explorer.crowd.methods import CROWD_METHODS
    from explorer.files import read_truth

    check_choice("--method", method, CROWD_METHODS)
    shared.check_out(out, [*answers_files, truth_file, items_file])

    with shared.progress_bar("Reading") as progress:
        as_read, answers, _, lines = read_inputs(answers_files, columns, items_file, encoding)
        truth = None
        if truth_file:
            truth = read_truth(truth_file, encoding=encoding)
            lines += shared.notes_on(truth_file, truth.attrs.get("notes", ()))
        lines.append(f"Read {summarise(answers, truth, seed)}.")
        found = cluster(as_read, k, method, outliers=outliers, seed=seed, progress=progress).over(
            answers.items
        )

    lines += [*found.notes, f"Found {found}."]
    if found.expected_misplaced is not None and found.k > 1:
        lines.append(f"Expect about {counted(round(found.expected_misplaced), 'misplaced item')}.")
    if truth is not None:
        scores = found.score(truth)
        lines.append(f"Against the truth: {scores}.")
        if unscored := answers.n_items - scores.n_items:
            lines.append(f"Not scored, for lack of a true class or an answer: {counted(unscored, 'item')}.")
        if unknown := int((~truth.index.isin(answers.items)).sum()):
            lines.append(f"In the truth but not in the answers, so not scored: {counted(unknown, 'item')}.")
    shared.write_result(found.to_frame(), out)
    shared.report(lines)
