"""Which question comes next. Choosing never waits for a fit: adaptive queries are prepared in the background."""

import random
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable
from contextlib import suppress
from itertools import combinations

from explorer.collect.features import study_features
from explorer.collect.records import KINDS, SORT, LiveStudy
from explorer.collect.store import Store, find_study
from explorer.core import InputError
from explorer.crowd import Clustering, cluster, next_queries
from explorer.crowd.clustering import NO_STRUCTURE, UNASKED

_PREPARED, _SECONDS_BETWEEN_FITS, _RANDOM_ANSWERS_AN_ITEM, _TRIES = 60, 3.0, 2, 200
_RANDOM_WITH_FEATURES, _FEWEST_SORTS = 0.5, 10


class QuestionPicker:
    def __init__(self, store: Store, fit: Callable[..., Clustering] = cluster) -> None:
        self._store, self._fit, self._random = store, fit, random.Random()
        self._prepared: dict[tuple[str, int], deque[list[int]]] = defaultdict(deque)
        self._next_fit: dict[str, float] = defaultdict(float)

    def refit_when_due(self, study: LiveStudy) -> None:
        if (study.setup.adaptive or study.setup.target) and time.monotonic() > self._next_fit[study.id]:
            self._next_fit[study.id] = float("inf")
            threading.Thread(target=self.prepare, args=(study,), daemon=True).start()

    def pick(self, study: LiveStudy, size: int, seen: set[frozenset[int]]) -> list[int] | None:
        """Items that this participant has not `seen` together, of another size if need be; None if none are left."""
        if study.setup.adaptive:
            prepared = self._prepared[study.id, size]
            while prepared:
                if frozenset(items := prepared.popleft()) not in seen:
                    return items
        for each in dict.fromkeys((size, *KINDS[study.setup.kind])):
            for _ in range(_TRIES):
                if frozenset(items := self._random.sample(range(study.n_items), each)) not in seen:
                    return items
            for left in combinations(range(study.n_items), each):
                if frozenset(left) not in seen:
                    return list(left)
        return None

    def prepare(self, study: LiveStudy) -> None:
        start = time.monotonic()
        try:
            with suppress(InputError):  # the study was deleted, or the disk failed: ask at random
                answers = self._store.collected(study.id).answers
                features = study_features(self._store, study)
                least = (_RANDOM_WITH_FEATURES if features else _RANDOM_ANSWERS_AN_ITEM) * study.n_items
                if len(answers) >= (_FEWEST_SORTS if study.setup.kind == SORT else least):
                    found = self._fit(
                        answers, study.setup.k or None, features=features, seed=study.setup.seed
                    )
                    self._close_if_accurate(study, found)
                    for size in set(KINDS[study.setup.kind]):
                        batch = next_queries(
                            answers, _PREPARED, size=size, clustering=found, seed=study.setup.seed
                        )
                        self._prepared[study.id, size] = deque(batch.queries.tolist())
        finally:
            self._next_fit[study.id] = time.monotonic() + max(
                _SECONDS_BETWEEN_FITS, 3 * (time.monotonic() - start)
            )

    def _close_if_accurate(self, study: LiveStudy, found: Clustering) -> None:
        wrong = (found.expected_misplaced or 0) + (found.labels == UNASKED).sum()
        is_finding = found.k > 1 and found.structure != NO_STRUCTURE
        if study.setup.target and is_finding:
            with self._store.database.transaction() as db:
                now = find_study(db, "id", study.id)  # the host may have changed the target during the fit
                if now.setup.target and not now.accurate and wrong <= now.setup.target * study.n_items:
                    db.execute(
                        "UPDATE studies SET accurate = 1, changes = changes + 1 WHERE id = ?", (study.id,)
                    )
