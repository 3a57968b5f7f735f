"""`cluster-explorer sweep`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from explorer.cli import shared
from explorer.core import InputError, check_choice, counted

_MAX_STEPS = 10_000
_DASK_TIMEOUT_SECONDS = 5

repeats_option = click.option(
    "--repeats",
    type=shared.WholeNumber(1),
    default=5,
    metavar="N",
    show_default=True,
    help="Runs at each point.",
)
jobs_option = click.option(
    "--jobs",
    type=shared.WholeNumber(1),
    metavar="N",
    help="Worker processes. By default one a core, up to 8.",
)


@click.command(short_help="Simulate edge and triangle queries over a grid of settings.")
@click.option(
    "--vary",
    multiple=True,
    required=True,
    metavar="NAME=VALUES",
    help="A list, p=0.6,0.7,0.8, or FIRST:LAST:COUNT, p=0.6:0.8:3. Repeat it for a grid.",
)
@click.option(
    "--set", "fixed", multiple=True, metavar="NAME=VALUE", help="Change a setting that is not varied."
)
@click.option(
    "--design",
    "designs",
    multiple=True,
    metavar="NAME",
    help="E, T_E or T_B, by default all three; or E_A or T_A, which choose half of E's or T_B's queries adaptively.",
)
@click.option(
    "--method",
    "methods",
    multiple=True,
    cls=shared.TableOption,
    table="explorer.crowd.methods:CROWD_METHODS",
    help="One of {names}; by default spectral. Or an oracle: genie, told the model and every other item's "
    "cluster, or recovery, Program 4.1 told the true |R|. Repeatable.",
)
@click.option("--zeta-follows-p", is_flag=True, help="Set zeta = 1 - p, as the paper does for one-coin.")
@repeats_option
@click.option("--summary", is_flag=True, help="Write the metric's mean and 95% interval, not every repeat.")
@click.option(
    "--metric",
    default="vi",
    metavar="NAME",
    help="For --summary and --plot: vi (the default), ari, misplaced, edge_error or recovery_error.",
)
@click.option("--plot", type=shared.FILE, metavar="FILE", help="Draw against the first --vary: .svg or .png.")
@jobs_option
@click.option("--dask", metavar="ADDRESS", help="Run on the Dask cluster with this scheduler.")
@shared.seed_option
@shared.out_option
def sweep(
    vary: tuple[str, ...],
    fixed: tuple[str, ...],
    designs: tuple[str, ...],
    methods: tuple[str, ...],
    zeta_follows_p: bool,
    repeats: int,
    summary: bool,
    metric: str,
    plot: Path | None,
    jobs: int | None,
    dask: str | None,
    seed: int,
    out: Path | None,
) -> None:
    """Simulate a crowd at every combination of settings, cluster its answers and score the result.

    The settings are n, k, outliers, imbalance, model (tbm, cbm, one-coin), p, q, zeta, densities, reveal, r, budget
    (in edge queries), cost (entropy, time, 1.5), edge_seconds and triangle_seconds. Writes a row for each
    point, design, method and repeat as CSV.
    """
    from explorer.crowd.designs import DESIGNS
    from explorer.experiments import Scenario, summarise_sweep
    from explorer.experiments.measures import METRICS
    from explorer.experiments.sweeps import Sweep, run_sweep
    from explorer.files.writing import write_bytes

    varied, settings = _settings(vary, fixed)
    plan = Sweep(Scenario(**settings), varied, designs or DESIGNS, methods or ("spectral",), repeats, seed,
                 zeta_follows_p)  # fmt: skip
    if check_choice("--metric", metric, METRICS) == "recovery_error" and "recovery" not in plan.methods:
        raise InputError("--metric recovery_error needs --method recovery.")
    shared.check_out(out, [])
    if plot:
        _check_plot(plot, out, varied)

    with _dask_cluster(dask), shared.progress_bar("Starting") as progress:
        table = run_sweep(plan, jobs=jobs, progress=progress)
    if table["vi"].isna().all():
        raise InputError(table["problem"].iloc[0])
    means = summarise_sweep(table, metric)
    shared.write_result(means if summary else table, out)
    if plot:
        from explorer.plots.export import curves_image

        write_bytes(curves_image(means, next(iter(varied)), metric, format=plot.suffix[1:].lower()), plot)
    problems = table["problem"][table["problem"] != ""].value_counts()
    shared.report(f"In {counted(rows, 'row')}: {problem}" for problem, rows in problems.head(10).items())
    shared.report(
        [f"Ran {counted(plan.simulations, 'simulation')} at {counted(len(plan.points()), 'point')}."]
    )


def _settings(vary: tuple[str, ...], fixed: tuple[str, ...]) -> tuple[dict[str, list[Any]], dict[str, Any]]:
    given = [_parsed("--vary", text) for text in vary] + [_parsed("--set", text) for text in fixed]
    names = ["r" if name == "budget" else name for name, _ in given]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise InputError(f"{'r (or budget)' if twice == 'r' else twice} is given more than once.")
    varied, settings = dict(given[: len(vary)]), {}
    for name, values in given[len(vary) :]:
        if len(values) > 1:
            raise InputError(f"--set takes one value for {name}. For several, use --vary.")
        if name == "budget":  # what share it buys depends on each point's n
            varied[name] = values
        else:
            settings[name] = values[0]
    return varied, settings


def _parsed(option: str, text: str) -> tuple[str, list[Any]]:
    from explorer.experiments.sweeps import SETTINGS, checked_setting

    name, _, values = (part.strip() for part in text.partition("="))
    if not values:
        raise InputError(f"{option} takes a name and a value, such as p=0.7, not {text!r}.")
    kind = SETTINGS[check_choice(f"The name after {option}", name.lower(), SETTINGS)]
    name = name.lower()
    if kind is str:
        return name, [checked_setting(name, value.strip()) for value in values.split(",")]
    try:
        numbers = _steps(values, kind) if ":" in values else [float(value) for value in values.split(",")]
    except (ValueError, OverflowError) as error:
        raise InputError(
            f"{name} takes numbers, as in 1,2,3, or FIRST:LAST:COUNT with a count from 2 to {_MAX_STEPS:,}, "
            f"not {values!r}."
        ) from error
    return name, [checked_setting(name, number) for number in numbers]


def _steps(text: str, kind: type) -> list[float]:
    first, last, count = map(float, text.split(":"))
    if count % 1 or not 2 <= count <= _MAX_STEPS:
        raise ValueError(text)
    digits = None if kind is int else 12
    return [round(first + (last - first) * step / (count - 1), digits) for step in range(int(count))]


def _check_plot(plot: Path, out: Path | None, varied: dict[str, list[Any]]) -> None:
    from math import prod

    from explorer.plots.export import IMAGE_FORMATS, MAX_PANELS

    check_choice("The ending of --plot", plot.suffix[1:].lower(), IMAGE_FORMATS)
    if plot == out or plot.expanduser().is_dir():
        raise InputError(f"--plot needs a file name of its own, not {plot}.")
    shared.check_out(plot, [])
    if prod(len(set(values)) for values in list(varied.values())[1:]) > MAX_PANELS:
        raise InputError(f"--plot draws at most {MAX_PANELS} panels: give the longest --vary first.")


@contextmanager
def _dask_cluster(address: str | None) -> Iterator[None]:
    if address is None:
        yield
        return
    import joblib

    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("--dask needs Dask: pip install 'cluster-explorer[dask]'.") from error
    try:
        client = Client(address, timeout=_DASK_TIMEOUT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"Could not reach a Dask scheduler at {address!r}: {error}") from error
    with client, joblib.parallel_config(backend="dask"):
        yield
