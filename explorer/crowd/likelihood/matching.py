"""Many small clusters, as in record matching: items stay apart unless asked pairs show them to be the same."""

from dataclasses import dataclass

import numpy as np

from explorer.core import Progress
from explorer.crowd.asked_pairs import AskedPairs
from explorer.crowd.clustering import SMALL_CLUSTERS
from explorer.crowd.likelihood.consensus import join_greedily, placements
from explorer.crowd.likelihood.error_rates import ErrorRates
from explorer.crowd.likelihood.explanation import Explanation
from explorer.crowd.likelihood.gibbs import sweep
from explorer.crowd.likelihood.match_prior import MatchPrior
from explorer.crowd.likelihood.worker_table import rate_by_errors

SWEEPS = 48
_WARM_UP = 2  # sweeps before anything is learnt, since all items start alone
_WORK, _MOST_CHAINS = 10_000, 8  # small inputs get more chains, up to about this many pairs and items in all


@dataclass(frozen=True, eq=False)
class Matching:
    """(samples, n) labels, each asked pair's chance of being a `match`, and the workers' error rates."""

    asked: AskedPairs
    samples: np.ndarray
    match: np.ndarray
    rates: ErrorRates

    @classmethod
    def sample(
        cls,
        asked: AskedPairs,
        sweeps: int,
        rng: np.random.Generator,
        progress: Progress,
        likeness: np.ndarray | None = None,
    ) -> "Matching":
        """Sample partitions, and learn the error rates and the prior between sweeps. The first half is dropped."""
        n, chains = asked.n, int(np.clip(_WORK // (len(asked) + asked.n), 1, _MOST_CHAINS))
        # The chains run as one, on copies of the graph side by side.
        offsets = n * np.arange(chains)[:, None]
        pairs = (offsets + asked.first).ravel(), (offsets + asked.second).ravel()
        rivalry = np.log(asked.partners[asked.first]) + np.log(asked.partners[asked.second])
        traits = np.stack([rivalry - rivalry.mean(), np.zeros(len(asked)) if likeness is None else likeness])
        prior = MatchPrior(pairs, np.tile(traits, chains), chains)
        labels, rates = np.arange(n * chains), ErrorRates.learn(asked)
        samples, total = [], np.zeros(len(asked))
        for step in range(sweeps):
            progress(step / sweeps, "Matching items and rating workers")
            evidence = np.tile(np.bincount(asked.pair, rates.log_odds(asked)), chains)
            log_odds, by_size = evidence + prior.by_pair(), prior.by_size(n)
            for bonding in (rng.random() / 2, 0):
                labels = sweep(labels, pairs, log_odds, by_size, rng, bonding)
            match = prior.update(labels, evidence, learn=step >= _WARM_UP)
            if step >= _WARM_UP:
                rates = ErrorRates.learn(asked, match)
            if step >= sweeps // 2:
                samples.append(labels.reshape(chains, n))
                total += match
        return cls(asked, np.concatenate(samples), total / len(samples), rates)

    def predicted(self) -> np.ndarray:
        """See `contest.Predictor`. All clusters are equally unlike here, so both rows are equal."""
        hit, false_alarm = self.rates.pooled()
        return np.tile(false_alarm + (hit - false_alarm) * self.match, (2, 1))

    def explanation(self, most: int, rng: np.random.Generator) -> Explanation:
        """Joins what is more likely a match than not, and further only to get down to `most` clusters."""
        asked = self.asked
        labels = join_greedily(asked.n, asked.first, asked.second, self.match - 0.5, most)
        probabilities = placements(labels, self.samples, rng)
        # Samples miss small risks. A wrong verdict on a pair misplaces at least one of its two items.
        risk, pair_risk = np.zeros(asked.n), np.abs(asked.together(labels) - self.match) / 2
        for items in (asked.first, asked.second):
            np.maximum.at(risk, items, pair_risk)
        confidence = np.minimum(probabilities[np.arange(asked.n), labels], 1 - risk)
        confidence *= 1 - _risk_of_unasked_twin(asked, labels)
        return Explanation(
            SMALL_CLUSTERS, labels, probabilities, confidence, self.match, rate_by_errors(self.rates)
        )


def _risk_of_unasked_twin(asked: AskedPairs, labels: np.ndarray) -> np.ndarray:
    """An item that is alone may have a match that was never put to anybody. Larger clusters show how often.

    Each of them counts once, or a single long chain of false matches would decide.
    """
    sizes = np.bincount(labels)
    inside = np.bincount(labels[asked.first], asked.together(labels), len(sizes))[sizes > 2]
    shares = inside / (sizes * (sizes - 1) / 2)[sizes > 2]
    share_asked = (shares.sum() + 1) / (len(shares) + 1)
    missed = np.sum(sizes == 2) * (1 - share_asked) / share_asked
    return np.asarray((sizes[labels] == 1) * min(missed / max(np.sum(sizes == 1), 1), 0.5))
