"""The small simulated data sets that come with the package."""

from pathlib import Path

import pandas as pd

from explorer.core import bundled, check_choice, counted
from explorer.datasets.crowd_data import CrowdData
from explorer.files import read_answers, read_items, read_truth

SAMPLES = ("pairs", "triangles", "records", "sorts")


def sample_path(filename: str) -> Path:
    """Find a sample file that comes with the package.

    Parameters
    ----------
    filename : its name, such as "pairs.csv", "triangles.csv" or "truth.csv".

    Returns
    -------
    The file's path.
    """
    folder = bundled("assets/samples")
    names = sorted(path.name for path in folder.iterdir() if path.is_file() and path.suffix != ".py")
    return folder / check_choice("The sample file", filename, names)


def load_sample(name: str) -> CrowdData:
    """Load simulated answers that come with the package.

    Parameters
    ----------
    name : "pairs" or "triangles". Both are about the same items, and cost about the same.
        Or "records": votes on candidate pairs of product listings, whose texts are in "records-items.csv".
        Or "sorts": a card sort of groceries, which has no truth.

    Returns
    -------
    The answers and the true class of each item.

    Examples
    --------
    >>> load_sample("pairs").answers.n_items
    120
    """
    answers = read_answers(sample_path(f"{check_choice('The sample', name, SAMPLES)}.csv"))
    citation = "Simulated for Cluster Explorer; no person gave these answers."
    if name == "sorts":
        task = f"Simulated: {len(answers)} shoppers sort {answers.n_items} groceries, most by kind and some by meal."
        return CrowdData(name, answers, None, task, citation, True)
    workers = f"Simulated: {counted(len(answers.worker_ids), 'worker')} of uneven skill"
    if name == "records":
        truth = "records-truth.csv"
        task = (
            f"say which of {answers.n_items} shop listings are the same product. Each pair has three votes."
        )
    else:
        truth = "truth.csv"
        task = (
            f"answer {len(answers):,} random {name} of {answers.n_items} birds. "
            "There are four kinds, and ravens are easily taken for crows."
        )
    return CrowdData(name, answers, read_truth(sample_path(truth)), f"{workers} {task}", citation, True)


def sample_items(name: str) -> pd.DataFrame | None:
    """The items table of the sample of this name, if it has one."""
    return read_items(sample_path("records-items.csv")) if name == "records" else None
