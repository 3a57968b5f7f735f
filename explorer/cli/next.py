"""`cluster-explorer next`."""

from pathlib import Path
from typing import Any

import click

from explorer.cli import shared
from explorer.cli.answers_input import answers_options, read_inputs, read_item_features


@click.command("next", short_help="Choose the queries that should reduce errors most.")
@answers_options
@click.option(
    "--count", type=shared.WholeNumber(1), required=True, metavar="N", help="How many queries to choose."
)
@click.option(
    "--size", type=shared.WholeNumber(2, 3), metavar="2|3", help="Pairs or triangles. By default, as so far."
)
@click.option("--ask-skipped", is_flag=True, help="Allow queries that were skipped or marked unsure before.")
@click.option("--price", type=click.FloatRange(0), metavar="DOLLARS", help="What one answer costs.")
@click.option(
    "--worth", type=click.FloatRange(0), metavar="DOLLARS", help="What putting one item right is worth."
)
@click.option(
    "--tasks",
    type=shared.FILE,
    metavar="FOLDER",
    help="Also write the batch as tasks for --platform into this folder.",
)
@shared.platform_option
@click.option("--question", metavar="TEXT", help="The question's wording in the tasks.")
@shared.seed_option
@shared.out_option
def next_batch(
    answers_files: tuple[Path, ...],
    reading: dict[str, Any],
    k: int | None,
    items_file: Path | None,
    count: int,
    size: int | None,
    ask_skipped: bool,
    price: float | None,
    worth: float | None,
    tasks: Path | None,
    platform: str,
    question: str | None,
    features_file: Path | None,
    encoder: str | None,
    encoding: str | None,
    seed: int,
    out: Path | None,
) -> None:
    """From the ANSWERS so far, choose the next queries, and say whether they are worth their price.

    Writes item_a,item_b[,item_c] as CSV. With large clusters all are new, and items of --items that were never shown
    come first, unless --features place them. In record matching, doubtful pairs are asked again too.
    """
    from explorer.core import check_choice
    from explorer.crowd import cluster, next_queries, summarise
    from explorer.files import task_files
    from explorer.files.tasks.platforms import PLATFORMS

    check_choice("--platform", platform, PLATFORMS)
    shared.check_out(out, [*answers_files, items_file, features_file])
    with shared.progress_bar("Reading") as progress:
        as_read, answers, items, lines = read_inputs(answers_files, reading, items_file, encoding)
        lines.append(f"Read {summarise(answers, seed=seed)}.")
        features, notes = read_item_features(features_file, reading, encoder, encoding, progress)
        lines += notes
        found = cluster(as_read, k, "likelihood", features=features, seed=seed, progress=progress)
        found = found.over(answers.with_items(found.items).with_items(answers.items).items)
        batch = next_queries(
            answers, count, k, size, clustering=found, ask_skipped=ask_skipped, seed=seed, progress=progress
        )
    lines += [*batch.clustering.notes, *batch.notes, batch.verdict(price, worth)]
    if tasks and len(batch):
        files = task_files(batch.to_frame(), platform, items=items, question=question, seed=seed)
        lines.append(f"Wrote the tasks to {shared.write_folder(files, tasks)}.")
    shared.write_result(batch.to_frame(), out)
    shared.report(lines)
