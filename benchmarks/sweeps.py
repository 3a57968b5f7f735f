"""Figure 4 as a sweep, against a plain loop over scikit-learn's spectral clustering."""

import time
import warnings

import psutil
from sklearn.cluster import SpectralClustering
from threadpoolctl import threadpool_limits

from explorer.experiments import Trial
from explorer.experiments.figures import FIGURES
from explorer.experiments.pool import warm_up_workers
from explorer.experiments.sweeps import iter_sweep
from explorer.metrics import score

PLAN = FIGURES[4].sweep


def cpu_seconds() -> float:
    """Of this process and its workers."""
    me = psutil.Process()
    return sum(sum(process.cpu_times()[:2]) for process in (me, *me.children()))


def plain_loop() -> float:
    """CPU seconds for the whole figure, scaled up from every fourth point of one repeat."""
    cells = [(point, design) for point in PLAN.points()[::4] for design in PLAN.designs]
    start = time.process_time()
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        for point, design in cells:
            trial = Trial.simulate(PLAN.scenario_at(point), design)
            spectral = SpectralClustering(3, affinity="precomputed", random_state=0)
            score(trial.scenario.truth, spectral.fit_predict(trial.adjacency.to_numpy(0)))
    return (time.process_time() - start) * PLAN.simulations / len(cells)


def main() -> None:
    warm_up_workers().result()
    start, cpu = time.perf_counter(), cpu_seconds()
    arrivals = [time.perf_counter() - start for _ in iter_sweep(PLAN)]
    cpu, peer = cpu_seconds() - cpu, plain_loop()
    print(f"First points after {arrivals[0]:.2f} s")
    print(f"All {PLAN.simulations} simulations after {arrivals[-1]:.1f} s, with {cpu:.1f} s of CPU")
    print(f"A plain loop: {peer:.1f} s of CPU, so the sweep takes {cpu / peer:.2f}× as much")


if __name__ == "__main__":
    main()
