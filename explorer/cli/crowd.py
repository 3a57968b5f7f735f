"""`cluster-explorer crowd`."""

import os
from pathlib import Path
from typing import Any

import click

from explorer.cli import shared
from explorer.cli.answers_input import answers_options, read_inputs, read_item_features
from explorer.core import InputError, check_choice, counted


@click.command(short_help="Cluster items from people's answers or sorts.")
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
@click.option(
    "--report",
    "report_file",
    type=shared.FILE,
    metavar="FILE",
    help="Also write an HTML report with the matrix, the tree, the map and the groups' names.",
)
@click.option("--outliers", is_flag=True, help='Call an item that resembles no cluster "outlier".')
@click.option("--one-to-one", is_flag=True, help="Give each record at most one match.")
@shared.seed_option
@shared.out_option
def crowd(
    answers_files: tuple[Path, ...],
    reading: dict[str, Any],
    k: int | None,
    method: str,
    truth_file: Path | None,
    matches_file: Path | None,
    report_file: Path | None,
    items_file: Path | None,
    outliers: bool,
    one_to_one: bool,
    features_file: Path | None,
    encoder: str | None,
    encoding: str | None,
    seed: int,
    out: Path | None,
) -> None:
    """Cluster the items in ANSWERS, tables of item_a,item_b[,item_c...],answer, sorts, triplets or platform exports.

    Writes item,cluster[,confidence] as CSV, and a summary to standard error. With --features, items that are only
    there are placed too, and a column placed_by says what placed each.
    """
    from explorer.analysis.sorts import analyse_sorts
    from explorer.cli import crowd_report
    from explorer.crowd import cluster, compare_sources, match_probabilities
    from explorer.crowd.clustering import SMALL_CLUSTERS
    from explorer.crowd.methods import CROWD_METHODS, DEFAULT_METHOD
    from explorer.crowd.sorts.piles import Piles
    from explorer.crowd.truth import gives_classes
    from explorer.files import read_truth, write_table
    from explorer.files.writing import write_bytes

    check_choice("--method", method, CROWD_METHODS)
    _check_outputs(
        {"--matches": matches_file, "--report": report_file, "--out": out},
        [*answers_files, truth_file, items_file, features_file],
    )
    if matches_file and method != DEFAULT_METHOD:
        raise InputError(f"--matches needs probabilities, which --method {method} does not give.")
    if report_file and (method != DEFAULT_METHOD or outliers or one_to_one):
        raise InputError(
            "--report shows the default method's groups. Leave out --method, --outliers and --one-to-one."
        )

    with shared.progress_bar("Reading") as progress:
        as_read, answers, items, lines = read_inputs(answers_files, reading, items_file, encoding)
        truth = None
        if truth_file:
            truth = read_truth(truth_file, encoding=encoding)
            lines += shared.notes_on(truth_file, truth.attrs.get("notes", ()))
        features, notes = read_item_features(features_file, reading, encoder, encoding, progress)
        lines += notes
        piles, analysis = None if one_to_one else Piles.of(answers), None
        if matches_file and piles is not None:
            raise InputError(
                "--matches is for votes on pairs. For sorts, --report has the similarity matrix."
            )
        lines.append(f"Read {crowd_report.described(answers, piles, truth, seed)}.")
        if report_file or (piles is not None and method == DEFAULT_METHOD and not outliers):
            cards = None if items is None else items.reindex(list(answers.items))  # the list may lack any
            analysis = analyse_sorts(as_read, k, items=cards, seed=seed, progress=progress)
        if analysis is not None and features is None:
            found = analysis.clustering
        else:
            found = cluster(
                as_read,
                k,
                method,
                features=features,
                outliers=outliers,
                one_to_one=one_to_one,
                seed=seed,
                progress=progress,
            )
        answers = answers.with_items(found.items).with_items(answers.items)
        found, sources = found.over(answers.items), None
        if features is not None and len(answers):
            classes = truth if truth is not None and gives_classes(truth) else None
            sources = compare_sources(answers, found, classes, seed=seed, progress=progress)

    lines += crowd_report.result_lines(found)
    if analysis is not None and piles is not None:
        lines += crowd_report.sort_lines(analysis)
    if sources is not None:
        lines += crowd_report.source_lines(sources, answers, found)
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
    if report_file and analysis is not None:
        from explorer.plots.sorts.report import sort_report

        write_bytes(
            sort_report(analysis, " + ".join(file.name for file in answers_files)).encode(), report_file
        )
        lines.append(f"Wrote the report to {report_file}.")
    shared.write_result(found.to_frame(), out)
    shared.report(lines)


def _check_outputs(outputs: dict[str, Path | None], inputs: list[Path | None]) -> None:
    flags: dict[str, str] = {}
    for flag, path in outputs.items():
        shared.check_out(path, inputs, flag)
        if path and (first := flags.setdefault(os.path.realpath(path.expanduser()), flag)) != flag:
            raise InputError(f"{first} and {flag} both name {path}. Give each its own file.")
