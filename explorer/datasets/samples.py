"""The small simulated data sets that come with the package."""

from pathlib import Path

from explorer.core import bundled, check_choice, counted
from explorer.datasets.crowd_data import CrowdData
from explorer.files import read_answers, read_truth

SAMPLES = ("pairs", "triangles")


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

    Returns
    -------
    The answers and the true class of each item.

    Examples
    --------
    >>> load_sample("pairs").answers.n_items
    120
    """
    answers = read_answers(sample_path(f"{check_choice('The sample', name, SAMPLES)}.csv"))
    description = (
        f"Simulated: {counted(len(answers.worker_ids), 'worker')} of uneven skill answer "
        f"{len(answers):,} random {name} of {answers.n_items} birds. "
        "There are four kinds, and ravens are easily taken for crows."
    )
    citation = "Simulated for Cluster Explorer; no person gave these answers."
    return CrowdData(name, answers, read_truth(sample_path("truth.csv")), description, citation, True)
