"""`cluster-explorer plan`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from explorer.cli import shared
from explorer.cli.answers_input import read_batches, read_item_features, reading_options
from explorer.core import InputError, check_choice, counted

if TYPE_CHECKING:
    import pandas as pd

    from explorer.experiments import Plan


def _fee(context: object, option: object, text: str) -> float:
    from explorer.experiments.planning.sessions import FEES

    try:
        return FEES.get(text.lower()) or float(text)
    except ValueError:
        raise InputError(f"--fee takes a share such as 0.2, or {' or '.join(FEES)}, not {text!r}.") from None


@click.command(short_help="Forecast the accuracy that a budget buys, and write the first tasks.")
@click.argument("items_file", metavar="[ITEMS]", type=shared.FILE, required=False)
@click.option("--n", type=shared.WholeNumber(3), metavar="N", help="The number of items, in place of ITEMS.")
@click.option("--k", type=shared.WholeNumber(2), metavar="N", required=True, help="Clusters expected.")
@click.option("--budget", type=float, metavar="DOLLARS", required=True, help="Pay and fees together.")
@click.option("--wage", default=12.0, metavar="DOLLARS", show_default=True, help="Pay for an hour.")
@click.option(
    "--fee",
    default="academic",
    metavar="SHARE",
    show_default=True,
    callback=_fee,
    help="The platform's, on top of pay: a share, or Prolific's academic (0.333) or company (0.428).",
)
@click.option(
    "--target", default=0.1, metavar="SHARE", show_default=True, help="Items that may be misplaced."
)
@click.option("--crowd", "preset", metavar="PRESET", help="A real crowd: dogs3 (the default) or birds5.")
@click.option("--p", type=float, metavar="CHANCE", help='A guess: how often one cluster\'s items are "same".')
@click.option("--q", type=float, metavar="CHANCE", help="With --p: how often two clusters' items are.")
@click.option(
    "--pilot",
    "pilots",
    type=shared.FILE,
    metavar="FILE",
    multiple=True,
    help="Answers to measure the crowd on. Repeat it for more files.",
)
@click.option(
    "--tasks", "folder", type=shared.FILE, metavar="DIR", help="Write the first batch into this folder."
)
@shared.platform_option
@click.option(
    "--per-task",
    type=shared.WholeNumber(1),
    metavar="N",
    help="Queries a task: 30 pairs or 20 triangles if not given.",
)
@click.option("--question", metavar="TEXT", help="What the workers are asked.")
@click.option(
    "--share",
    default=0.5,
    metavar="SHARE",
    show_default=True,
    help="The first batch's share of the chosen design. Leave the rest for `next`.",
)
@shared.features_option
@shared.encoder_option
@reading_options
@shared.encoding_option
@shared.seed_option
@shared.out_option
def plan(
    items_file: Path | None,
    n: int | None,
    preset: str | None,
    p: float | None,
    q: float | None,
    pilots: tuple[Path, ...],
    folder: Path | None,
    platform: str,
    per_task: int | None,
    question: str | None,
    share: float,
    features_file: Path | None,
    encoder: str | None,
    encoding: str | None,
    reading: dict[str, Any],
    seed: int,
    out: Path | None,
    **study_options: Any,
) -> None:
    """Forecast misplaced items and VI against money, for the items in ITEMS (item[,image][,text]).

    Writes the forecasts for pairs and triangles as CSV, with 90% intervals, and a verdict to standard error.
    """
    from explorer import experiments
    from explorer.analysis.plan_steps import for_items, hiring, hosting_limits
    from explorer.files import read_items
    from explorer.files.tasks.platforms import PLATFORMS

    if (items_file is None) == (n is None):
        raise InputError("Give either a file of items or --n.")
    if (p is None) != (q is None):
        raise InputError("--p and --q go together.")
    if (preset is not None) + (p is not None) + bool(pilots) > 1:
        raise InputError("Describe the crowd in one way only: --crowd, --p with --q, or --pilot.")
    if features_file and not pilots:
        raise InputError("--features needs --pilot, on which their use is measured.")
    _check_task_options(folder, items_file, share)
    check_choice("--platform", platform, PLATFORMS)
    shared.check_out(out, [items_file, features_file, *pilots])

    with shared.progress_bar("Reading") as progress:
        items, (features, lines) = (
            None,
            read_item_features(features_file, reading, encoder, encoding, progress),
        )
        if items_file:
            items = read_items(items_file, encoding=encoding)
            lines += shared.notes_on(items_file, items.attrs.get("notes", ()))
        study = experiments.Study(n or (0 if items is None else len(items)), **study_options)
        if p is not None and q is not None:
            crowd = experiments.Crowd.guess(p, q)
        elif pilots:
            answers = read_batches(pilots, reading, encoding)
            lines += answers.notes
            crowd = experiments.Crowd.from_pilot(answers, study.k, seed, progress, features=features)
            if items is not None:
                crowd = for_items(crowd, list(items.index))
        else:
            presets = experiments.CROWD_PRESETS
            crowd = presets[
                check_choice("--crowd", next(iter(presets)) if preset is None else preset, presets)
            ]
        result = experiments.plan(study, crowd, seed=seed, progress=progress)
        choice = result.choice
        if choice.queries:
            lines.append(f"Hire {hiring(choice)}: {choice.sessions}.")
            lines += hosting_limits(result, choice)
        lines += [*result.notes, result.verdict]
        if folder and items is not None:
            options = {"platform": platform, "per_task": per_task, "question": question}
            lines += _write_tasks(result, items, folder, share, seed, options)

    shared.write_result(result.to_frame(), out)
    shared.report(lines)


def _check_task_options(folder: Path | None, items_file: Path | None, share: float) -> None:
    context = click.get_current_context()
    for name in ("platform", "per_task", "question", "share"):
        if folder is None and context.get_parameter_source(name) is not ParameterSource.DEFAULT:
            raise InputError(f"--{name.replace('_', '-')} needs --tasks DIR.")
    if folder and not items_file:
        raise InputError("--tasks needs a file of items, not --n.")
    if not 0 < share <= 1:
        raise InputError(f"--share must be above 0 and at most 1, not {share}.")


def _write_tasks(
    result: "Plan",
    items: "pd.DataFrame",
    folder: Path,
    share: float,
    seed: int,
    options: dict[str, Any],
) -> list[str]:
    from explorer.analysis.plan_steps import check_something_to_ask, first_count, first_queries
    from explorer.experiments.planning.plans import pricing
    from explorer.files import task_files

    choice, study = result.choice, result.study
    count = first_count(result, choice, share)
    check_something_to_ask(choice, count)
    queries = first_queries(list(items.index), count, choice.design, result.crowd.pilot, study.k, seed)
    files = task_files(queries, items=items, seed=seed, **options)
    written = shared.write_folder(files, folder)
    dollars = pricing(study, result.crowd, choice.design).cheapest(count).total
    lines = [f"Wrote {counted(count, choice.design[:-1])}, about ${dollars:,.2f}, to {written}."]
    if (unseen := study.n - count * choice.size) > 0:
        lines.append(f"So few queries leave out {counted(unseen, 'item')}.")
    return lines
