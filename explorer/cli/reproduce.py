"""`cluster-explorer reproduce`."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from explorer.cli import shared
from explorer.cli.sweep import jobs_option, repeats_option
from explorer.core import InputError, counted

if TYPE_CHECKING:
    import pandas as pd

    from explorer.crowd import Answers
    from explorer.datasets import PerceptionData
    from explorer.plots.papers.page import Section

    RealSet = tuple[Answers, Answers, pd.Series]

_CONFUSIONS = {"table1": 1, "table2": 2}
_FIGURES = {"figure3": 3, "figure4": 4, "figure5": 5}
_SCORE_TABLES = {"table4": (4, "dogs3"), "table5": (5, "birds5")}
_ON_REAL_ANSWERS = ("table3", *_SCORE_TABLES)
_ON_USERS = ("perception-figure3", "perception-table1")
_PARTS = (*_CONFUSIONS, *_FIGURES, *_ON_REAL_ANSWERS, "perception-figure1", *_ON_USERS)
_PAGE = "index.html"


@click.command(short_help="Redo the figures and tables of both papers.")
@click.option(
    "--out", type=shared.FILE, required=True, metavar="FOLDER", help="Write here; created if needed."
)
@click.option(
    "--only",
    type=click.Choice(_PARTS),
    multiple=True,
    metavar="PART",
    help=f"Only this part: {', '.join(_PARTS)}. Repeatable.",
)
@click.option(
    "--data",
    type=shared.FILE,
    metavar="FOLDER",
    help="Holds dogs3-radio-pairs, dogs3-radio-triangles, birds5-drag-pairs and birds5-drag-triangles, each "
    "with answers.csv and truth.csv; they are downloaded if it is not given. Each folder in it with features.csv, "
    "seeds.csv and truth.csv is one more set for the perception paper. They may lie under crowd/ and perception/.",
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
    """Redo the results of Vinayak and Hassibi, and of Cheng, Lin, Gong, Liu and Wu (both NeurIPS 2016).

    index.html shows each figure and table, with the paper's numbers beside ours and a verdict on each claim.
    Figures also come as SVG and PNG, and all numbers as CSV. Neither paper's own data is used: the real answers
    are those that Chen and Vinayak (WWW 2025) collected on Dogs3 and Birds5, and the users sort digits.
    """
    from explorer.files.writing import write_bytes
    from explorer.plots.papers.page import papers_page

    parts, out, data = (
        [p for p in _PARTS if p in (only or _PARTS)],
        out.expanduser(),
        data and data.expanduser(),
    )
    if data and not data.is_dir():
        raise InputError(f"--data needs a folder, and {data} is none.")
    users = _own_users(data, encoding) if data and set(parts) & set(_ON_USERS) else []
    answers, notes = _real_sets(parts, data, encoding, may_lack=bool(users))
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {out}: {error.strerror}.") from error
    sections = {}
    for part, section in _sections(parts, answers, users, repeats, jobs, seed):
        sections[part] = section
        _write(part, section, out)
    notes.append(f"Made by Cluster Explorer with seed {seed}.")
    if left_out := [part for part in _PARTS if part not in sections]:
        notes[-1] += f" Left out of this run: {', '.join(left_out)}."
    write_bytes(papers_page(sections, notes).encode(), out / _PAGE)
    shared.report([f"Wrote {out / _PAGE}."])


def _sets_in(data: Path, paper: str) -> Path:
    return data / paper if (data / paper).is_dir() else data


def _real_sets(
    parts: list[str], data: Path | None, encoding: str | None, may_lack: bool
) -> "tuple[dict[str, RealSet], list[str]]":
    """The answers that the parts need, and why any are missing. A folder `may_lack` them if it has other data."""
    from explorer.experiments.real_tables import REAL_SETS

    sets, skipped, folder = {}, [], data and _sets_in(data, "crowd")
    for table, (_, name) in _SCORE_TABLES.items():
        if table not in parts and "table3" not in parts:
            continue
        try:
            sets[name] = _real_set(REAL_SETS[name], folder, encoding)
        except InputError as error:
            is_fault = folder and (not may_lack or any((folder / each).exists() for each in REAL_SETS[name]))
            if is_fault or set(parts) <= set(_ON_REAL_ANSWERS):
                raise
            skipped.append(f"Skipped the tables on {name}: {error}")
            shared.report([skipped[-1] + ("" if folder else " Or name a folder with --data.")])
    return sets, skipped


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


def _own_users(data: Path, encoding: str | None) -> "list[PerceptionData]":
    """Read and checked now, since the sweeps that come first take long."""
    from explorer.data import Seeds
    from explorer.datasets import PerceptionData
    from explorer.experiments.perception_tables import check_comparable
    from explorer.files import read_features, read_groups, read_hints

    sets = []
    for folder in sorted(path.parent for path in _sets_in(data, "perception").glob("*/seeds.csv")):
        try:
            features = read_features(folder / "features.csv", encoding=encoding)
            seeds = read_hints(folder / "seeds.csv", encoding=encoding)
            truth = read_groups(folder / "truth.csv", encoding=encoding)
            if not isinstance(seeds, Seeds):
                raise InputError("seeds.csv holds constraints, and the paper's experiments need seeds.")
            check_comparable(features, seeds, truth)
        except InputError as error:
            raise InputError(f"In {folder}: {error}") from error
        shared.report(shared.notes_on(folder, [*features.notes, *seeds.notes, *truth.attrs["notes"]]))
        sets.append(PerceptionData(folder.name, features, seeds, truth, "From the folder of data.", False))
    return sets


def _sections(
    parts: list[str],
    answers: "dict[str, RealSet]",
    own_users: "list[PerceptionData]",
    repeats: int,
    jobs: int | None,
    seed: int,
) -> "Iterator[tuple[str, Section]]":
    from explorer.experiments.figures import FIGURES
    from explorer.experiments.perception_tables import bundled_users, comparisons, spreads
    from explorer.experiments.real_tables import answers_table, scores_table
    from explorer.experiments.sweeps import run_sweep
    from explorer.plots.papers import crowd, perception

    users = [*bundled_users(seed), *own_users] if set(parts) & set(_ON_USERS) else []
    for part in parts:
        with shared.progress_bar(part) as progress:
            if part in _CONFUSIONS:
                section = crowd.confusion_section(_CONFUSIONS[part])
            elif part in _FIGURES:
                sweep = replace(FIGURES[_FIGURES[part]].sweep, repeats=repeats, seed=seed)
                section = crowd.sweep_section(_FIGURES[part], run_sweep(sweep, jobs=jobs, progress=progress))
            elif part == "table3" and answers:
                section = crowd.answers_section(
                    {n: answers_table(*real, seed) for n, real in answers.items()}
                )
            elif part in _SCORE_TABLES and _SCORE_TABLES[part][1] in answers:
                number, name = _SCORE_TABLES[part]
                table = scores_table(*answers[name], repeats=repeats, seed=seed, jobs=jobs, progress=progress)
                section = crowd.scores_section(number, name, table)
            elif part == "perception-figure1":
                section = perception.seeds_section(seed)
            elif part == "perception-figure3":
                section = perception.spread_section(spreads(users, seed, progress))
            elif part == "perception-table1":
                section = perception.comparison_section(users, comparisons(users, seed, progress))
            else:
                continue
        yield part, section


def _write(part: str, section: "Section", out: Path) -> None:
    from explorer.files.writing import write_bytes, write_table
    from explorer.plots.export import IMAGE_FORMATS, chart_image

    for stem, table in section.tables.items():
        write_table(table, out / f"{stem}.csv")
    for stem, (chart, title, caption) in section.charts.items():
        for format in IMAGE_FORMATS:
            write_bytes(chart_image(chart, title, caption, format), out / f"{stem}.{format}")
    written = counted(len(section.tables) + len(section.charts) * len(IMAGE_FORMATS), "file")
    shared.report([f"Wrote {written} for {part} in {out}."])
    shared.report(
        f"  {claim.text}: {claim.verdict.value.lower()}. {claim.evidence}" for claim in section.claims
    )
