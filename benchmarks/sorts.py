"""Sorts and triplets, beside average linkage and an ordinal embedding.

pip install --no-deps cblearn  # it asks for NumPy 1, but runs on 2
EXPLORER_TEST_DATA=… python -m benchmarks.sorts [accuracy] [speed] [drag] [triplets]

Times are CPU seconds on one thread, except the drag's.
"""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score, silhouette_score
from threadpoolctl import threadpool_limits

from explorer.analysis.sorts import analyse_sorts
from explorer.core import no_progress
from explorer.crowd import cluster
from explorer.crowd.forced_choice.similarity import tuned_embedding
from explorer.crowd.forced_choice.triplets import Triplets
from explorer.crowd.sorts.piles import Piles
from explorer.crowd.sorts.similarity import Similarity
from explorer.files import read_answers, write_answers
from tests.crowd.simulated_sorts import noisy_piles, sorts_of

SETS = ("aroma", "celestino", "juice", "perfume", "spices", "travelsite1", "uxrozum")

# From the pointer's move to the frame after the figures were replaced.
STOPWATCH = """(cut) => {
  const board = cut.closest(".three-views").parentElement
  window.lags = []
  board.addEventListener("pointermove", () => { window.moved = performance.now() })
  new MutationObserver(() => {
    const moved = window.moved
    window.moved = null
    if (moved) requestAnimationFrame(() => setTimeout(() => window.lags.push(performance.now() - moved)))
  }).observe(board, {childList: true})
}"""


def real(path):
    return read_answers(Path(os.environ["EXPLORER_TEST_DATA"]) / path)


def show(title, rows):
    print(f"\n{title}\n{pd.DataFrame(rows).round(3).to_string()}", flush=True)


def linkage_by_silhouette(answers):
    similarity = Similarity.of_piles(Piles.of(answers))
    cuts = map(similarity.tree().cut, range(2, min(answers.n_items, 30)))
    return max(cuts, key=lambda labels: silhouette_score(1 - similarity.share, labels, metric="precomputed"))


def held_out(answers):
    """The mean ARI to the other half's sorts: ours, linkage's, and an oracle's that is fitted on that half."""
    scores = []
    for start in (0, 1):
        fitted, scored = answers.take(slice(start, None, 2)), answers.take(slice(1 - start, None, 2))
        sorts = Piles.of(scored).labels
        scores.append(
            [
                np.mean([adjusted_rand_score(own[own >= 0], labels[own >= 0]) for own in sorts])
                for labels in (cluster(fitted).labels, linkage_by_silhouette(fitted), cluster(scored).labels)
            ]
        )
    return np.mean(scores, axis=0)


def accuracy():
    scores = [held_out(real(f"sorts/{name}.csv")) for name in SETS]
    table = pd.DataFrame(scores, SETS, ["consensus", "linkage", "oracle"])
    show("Mean ARI to people who were held out", pd.concat([table, table.mean().to_frame("mean").T]))


def timed(function, *arguments):
    start = time.process_time()
    result = function(*arguments)
    return result, time.process_time() - start


def saved_sorts(items, people, folder):
    path = Path(folder) / "sorts.csv"
    write_answers(sorts_of(noisy_piles(np.arange(items) % round(items**0.5), people, 0.3)), path)
    return path


def speed():
    rows = []
    for items, people in ((30, 30), (60, 250), (500, 5000)):
        with tempfile.TemporaryDirectory() as folder:
            answers, reading = timed(read_answers, saved_sorts(items, people, folder))
        ours, peer = (timed(function, answers)[1] for function in (analyse_sorts, linkage_by_silhouette))
        rows.append(
            {"items": items, "people": people, "reading": reading, "analysis": ours, "× linkage": ours / peer}
        )
    show("The whole analysis with resampling, against linkage without it", rows)


def drag():
    from tests.browser.harness import Visitor, chromium, serving

    with serving() as server, chromium() as browser, tempfile.TemporaryDirectory() as folder:
        visitor = Visitor(browser, server.url)
        page = visitor.open("page=sorts")
        with visitor.recomputing():
            visitor.upload("Upload sorts", saved_sorts(60, 250, folder))
        cut = page.locator(".cut")
        cut.evaluate(STOPWATCH)
        tree, handle = page.locator("svg.tree").bounding_box(), cut.bounding_box()
        page.mouse.move(handle["x"] + handle["width"] / 2, handle["y"] + 8)
        page.mouse.down()
        for step in range(30):
            page.mouse.move(tree["x"] + tree["width"] * (0.5, 0.65, 0.9)[step % 3], handle["y"] + 8)
            page.wait_for_timeout(500)
        lags = page.evaluate("window.lags")
    print(f"\nDrag, 60 items × 250 people: median {statistics.median(lags):.0f} ms, worst {max(lags):.0f} ms")


def triplets():
    from cblearn.embedding import SOE, TSTE

    choices = Triplets.of(real("crowd/alien-eggs/responses.csv"))
    question = np.unique(np.sort(choices.items, axis=0), axis=1, return_inverse=True)[1]
    part, rows = np.random.default_rng(0).integers(5, size=len(choices))[question], []
    for fold in range(5):
        shown, hidden = choices.take(part != fold), choices.take(part == fold)
        tuned, seconds = timed(tuned_embedding, shown, 0, no_progress)
        fits = {"ours": (tuned.whole.points, seconds)}
        for peer, once in ((SOE, {"n_init": 1}), (TSTE, {})):
            for dimensions in (2, 5):
                fit = peer(dimensions, random_state=0, **once).fit_transform
                fits[f"{peer.__name__}, {dimensions}-d"] = timed(fit, shown.items.T.astype(np.uint32))
        for name, (points, seconds) in fits.items():
            near, far = (
                np.linalg.norm(points[hidden.items[0]] - points[hidden.items[at]], axis=1) for at in (1, 2)
            )
            rows.append({"method": name, "accuracy": np.mean(near < far), "seconds": seconds})
    show("alien-eggs: held-out triplets, five folds", pd.DataFrame(rows).groupby("method", sort=False).mean())


PARTS = {"accuracy": accuracy, "speed": speed, "drag": drag, "triplets": triplets}

if __name__ == "__main__":
    with threadpool_limits(1):
        for part in sys.argv[1:] or PARTS:
            PARTS[part]()
