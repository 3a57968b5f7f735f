"""`cluster-explorer crowd`."""

import os
from pathlib import Path

import click

from explorer.cli import shared
from explorer.cli.answers_input import answers_options, read_inputs
from explorer.core import InputError, check_choice, counted


@click.command(short_help="Cluster items from people's same-or-different answers.")
@answers_options
@click.option(
    "--method",
    cls=shared.TableOption,
    table="explorer.crowd.methods:CROWD_METHODS",
    default="likelihood",
    help="One of {names}.",
)
@click.option(
    "--truth",
    "truth_file",
    type=shared.FILE,
    metavar="FILE",
    help="item,label or item_a,item_b[,match]: score the result.",
)
@click.option(
    "--matches",
    "matches_file",
    type=shared.FILE,
    metavar="FILE",
    help="Also write each asked pair's probability of being a match, with the texts from --items.",
)
@click.option("--outliers", is_flag=True, help='Call an item that resembles no cluster "outlier".')
@shared.seed_option
@shared.out_option
def crowd(
    answers_files: tuple[Path, ...],
    columns: dict[str, str],
    k: int | None,
    method: str,
    truth_file: Path | None,
    matches_file: Path | None,
    items_file: Path | None,
    outliers: bool,
    encoding: str | None,
    seed: int,
    out: Path | None,
) -> None:
    """Cluster the items in ANSWERS, tables of item_a,item_b[,item_c...],answer, or platform exports.

    Writes item,cluster[,confidence] as CSV, and a summary to standard error.
    """
    from explorer.cli import crowd_report
    from explorer.crowd import cluster, match_probabilities, summarise
    from explorer.crowd.clustering import SMALL_CLUSTERS
    from explorer.crowd.methods import CROWD_METHODS
    from explorer.files import read_truth, write_table

    check_choice("--method", method, CROWD_METHODS)
    inputs = [*answers_files, truth_file, items_file]
    shared.check_out(out, inputs)
    shared.check_out(matches_file, inputs, "--matches")
    if matches_file and method != "likelihood":
        raise InputError(f"--matches needs probabilities, which --method {method} does not give.")
    if (
        matches_file
        and out
        and os.path.realpath(matches_file.expanduser()) == os.path.realpath(out.expanduser())
    ):
        raise InputError(f"--matches and --out both name {out}. Give each its own file.")

    with shared.progress_bar("Reading") as progress:
        as_read, answers, items, lines = read_inputs(answers_files, columns, items_file, encoding)
        truth = None
        if truth_file:
            truth = read_truth(truth_file, encoding=encoding)
            lines += shared.notes_on(truth_file, truth.attrs.get("notes", ()))
        lines.append(f"Read {crowd_report.described(answers, truth, seed)}.")
        found = cluster(as_read, k, method, outliers=outliers, seed=seed, progress=progress).over(
            answers.items
        )

    lines += crowd_report.result_lines(found)
    if truth is not None:
        lines += crowd_report.score_lines(found, answers, truth)
    matching = found.structure == SMALL_CLUSTERS and not found.contradicted
    if matching or matches_file:
        pairs = crowd_report.with_texts(match_probabilities(answers, found), items)
        if matching:
            lines += crowd_report.doubtful_lines(pairs)
        if matches_file:
            write_table(pairs, matches_file)
            lines.append(f"Wrote the match probabilities of {counted(len(pairs), 'pair')} to {matches_file}.")
        else:
            lines.append("--matches FILE writes every asked pair with its probability.")
    shared.write_result(found.to_frame(), out)
    shared.report(lines)
