"""How often somebody may do something."""

import time

_REMEMBERED = 20_000


class RateLimit:
    """A token bucket for each visitor: `burst` at once, then `per_second`."""

    def __init__(self, burst: int, per_second: float) -> None:
        self._burst, self._per_second = burst, per_second
        self._buckets: dict[str, tuple[float, float]] = {}

    def allows(self, visitor: str) -> bool:
        now = time.monotonic()
        left, then = self._buckets.pop(visitor, (self._burst, now))
        left = min(self._burst, left + (now - then) * self._per_second)
        self._buckets[visitor] = (left - 1 if left >= 1 else left), now
        if len(self._buckets) > _REMEMBERED:
            del self._buckets[next(iter(self._buckets))]
        return left >= 1
