import runpy

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from explorer import InputError
from explorer.core import bundled
from explorer.crowd import cluster
from explorer.datasets import load_sample, sample_path


@pytest.mark.parametrize("name", ["pairs", "triangles"])
def test_spectral_clustering_works_on_a_sample_but_not_perfectly(name):
    data = load_sample(name)
    assert data.simulated and data.description.startswith("Simulated")
    assert data.answers.items == tuple(data.truth.index) and not data.answers.notes
    pairs, adjacency = data.answers.pairs(), np.zeros((120, 120))
    adjacency[pairs.first, pairs.second] = pairs.same
    embedding = np.linalg.eigh(adjacency + adjacency.T)[1][:, -4:]
    clusters = KMeans(4, n_init=10, random_state=0).fit_predict(embedding)
    assert 0.6 < adjusted_rand_score(data.truth, clusters) < 1


def test_the_samples_cost_the_same():
    pairs, triangles = (load_sample(name).answers.seconds for name in ("pairs", "triangles"))
    assert triangles.mean() / pairs.mean() == pytest.approx(1.45, abs=0.05)
    assert triangles.sum() == pytest.approx(pairs.sum(), rel=0.03)


def test_the_script_makes_the_bundled_files(tmp_path):
    runpy.run_path(str(bundled("assets/samples/make.py")))["main"](tmp_path)
    for name in ("pairs.csv", "triangles.csv", "truth.csv"):
        assert (tmp_path / name).read_text() == sample_path(name).read_text()


def test_the_script_makes_the_bundled_records(tmp_path):
    runpy.run_path(str(bundled("assets/samples/make_records.py")))["main"](tmp_path)
    for name in ("records.csv", "records-items.csv", "records-truth.csv"):
        assert (tmp_path / name).read_text() == sample_path(name).read_text()
    assert load_sample("records").simulated


def test_unknown_names():
    with pytest.raises(InputError, match="pairs, triangles"):
        load_sample("truth")
    with pytest.raises(InputError, match="must be one of"):
        sample_path("absent.csv")


def test_birds_that_lie_between_two_kinds_are_not_taken_for_a_fifth():
    assert cluster(load_sample("triangles").answers).k == 4
