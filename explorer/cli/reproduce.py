"""`cluster-explorer reproduce`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from explorer.cli import shared
from explorer.cli.sweep import jobs_option, repeats_option
from explorer.core import InputError

if TYPE_CHECKING:
    import pandas as pd

    from explorer.crowd import Answers

    RealSet = tuple[Answers, Answers, pd.Series]

_FIGURES = {"figure3": 3, "figure4": 4, "figure5": 5}
_SCORE_TABLES = {"table4": "dogs3", "table5": "birds5"}
_PARTS = (*_FIGURES, "table3", *_SCORE_TABLES)


@click.command(short_help="Redo the figures and tables of the crowd paper.")
@click.option(
    "--out", type=shared.FILE, required=True, metavar="FOLDER", help="Write here; created if needed."
)
@click.option("--only", type=click.Choice(_PARTS), multiple=True, help="Only this part. Repeatable.")
@click.option(
    "--data",
    type=shared.FILE,
    metavar="FOLDER",
    help="Holds dogs3-radio-pairs, dogs3-radio-triangles, birds5-drag-pairs and birds5-drag-triangles, each "
    "with answers.csv and truth.csv. Downloaded if not given.",
)
@repeats_option
@jobs_option
@shared.encoding_option
@shared.seed_option
def reproduce(
    out: Path,
    only: tuple[str, ...],
    data: Path | None,
    repeats: int,
    jobs: int | None,
    encoding: str | None,
    seed: int,
) -> None:
    """Redo Figures 3 to 5 and Tables 3 to 5 of Vinayak and Hassibi (NeurIPS 2016).

    A figure comes as SVG and PNG, with its runs and their means as CSV. The tables use the answers that
    Chen and Vinayak (WWW 2025) collected on Dogs3 and Birds5, not the paper's own.
    """
    from explorer.experiments.real_tables import REAL_SETS

    parts, out = only or _PARTS, out.expanduser()
    needed = [s for table, s in _SCORE_TABLES.items() if table in parts or "table3" in parts]
    figures, sets = [part for part in _FIGURES if part in parts], {}
    for name in needed:
        try:
            sets[name] = _real_set(REAL_SETS[name], data, encoding)
        except InputError as error:
            if data or not figures:
                raise
            shared.report([f"Skipped the tables on {name}: {error} Or name a folder with --data."])
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {out}: {error.strerror}.") from error
    for part in figures:
        _write_figure(part, out, repeats, jobs, seed)
    _write_tables(parts, sets, out, repeats, jobs, seed)


def _real_set(names: tuple[str, str], folder: Path | None, encoding: str | None) -> "RealSet":
    from explorer.datasets import fetch_crowd
    from explorer.files import read_answers, read_truth

    if folder:
        pairs, triangles = (read_answers(folder / name / "answers.csv", encoding=encoding) for name in names)
        for name, answers in zip(names, (pairs, triangles), strict=True):
            shared.report(shared.notes_on(folder / name, answers.notes))
        truth = read_truth(folder / names[0] / "truth.csv", encoding=encoding)
        shared.report(shared.notes_on(folder / names[0] / "truth.csv", truth.attrs["notes"]))
        # Items in one order, so that a folder and a download give the same numbers.
        return pairs.with_items(truth.index), triangles.with_items(truth.index), truth
    with shared.progress_bar("Downloading") as progress:
        one, other = (fetch_crowd(name, progress=progress) for name in names)
    assert one.truth is not None
    return one.answers, other.answers, one.truth


def _write_figure(part: str, out: Path, repeats: int, jobs: int | None, seed: int) -> None:
    from explorer.experiments import summarise_sweep
    from explorer.experiments.figures import FIGURES, against_edges
    from explorer.experiments.sweeps import run_sweep
    from explorer.files.writing import write_bytes, write_table
    from explorer.plots.export import IMAGE_FORMATS, curves_image

    figure = FIGURES[_FIGURES[part]]
    with shared.progress_bar(figure.title) as progress:
        table = run_sweep(replace(figure.sweep, repeats=repeats, seed=seed), jobs=jobs, progress=progress)
    means = summarise_sweep(table, figure.metric)
    write_table(table, out / f"{part}-runs.csv")
    write_table(means, out / f"{part}.csv")
    for format in IMAGE_FORMATS:
        image = curves_image(means, figure.x, figure.metric, figure.facets, figure.title, format)
        write_bytes(image, out / f"{part}.{format}")
    shared.report([f"Wrote {out / part}.svg, .png, .csv and -runs.csv."])
    if troubled := int((table["problem"] != "").sum()):
        shared.report([f"  {troubled:,} of {len(table):,} runs have a note under `problem`."])
    for design, verdicts in against_edges(table, figure.metric).groupby("design", sort=False)["verdict"]:
        counts = ", ".join(f"{verdict} at {count}" for verdict, count in verdicts.value_counts().items())
        shared.report([f"  {design} against E, over {len(verdicts)} points: {counts}."])


def _write_tables(
    parts: tuple[str, ...], sets: "dict[str, RealSet]", out: Path, repeats: int, jobs: int | None, seed: int
) -> None:
    import pandas as pd

    from explorer.experiments.real_tables import answers_table, scores_table
    from explorer.files import write_table

    def write(part: str, table: pd.DataFrame) -> None:
        write_table(table.round(4), out / f"{part}.csv")
        shared.report([f"Wrote {out / part}.csv."])

    if "table3" in parts and sets:
        tables = {name: answers_table(*real, seed) for name, real in sets.items()}
        write("table3", pd.concat(tables, names=["data"]).reset_index("data"))
    for part, name in _SCORE_TABLES.items():
        if part in parts and name in sets:
            with shared.progress_bar(part) as progress:
                table = scores_table(*sets[name], repeats=repeats, seed=seed, jobs=jobs, progress=progress)
            write(part, table)
