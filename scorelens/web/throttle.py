"""Limits on how often the card's endpoint is asked. A whole class may share one address, so a rater who is known is
limited alone, and an address only for newcomers and for links that are refused."""

import time
from collections import OrderedDict
from collections.abc import Callable, Hashable

_REMEMBERED = 20_000
_REFUSAL = 40  # costs an address as much as this many newcomers


class _Buckets:
    """A token bucket for each of the keys seen last."""

    def __init__(self, burst: float, per_second: float, clock: Callable[[], float]) -> None:
        self._burst, self._per_second, self._clock = burst, per_second, clock
        self._levels: OrderedDict[Hashable, tuple[float, float]] = OrderedDict()

    def __contains__(self, key: Hashable) -> bool:
        return key in self._levels

    def spend(self, key: Hashable, cost: float = 1) -> bool:
        """Whether anything was left to spend."""
        now = self._clock()
        level, then = self._levels.pop(key, (self._burst, now))
        level = min(self._burst, level + (now - then) * self._per_second)
        self._levels[key] = (level - cost if level >= 1 else level, now)
        if len(self._levels) > _REMEMBERED:
            self._levels.popitem(last=False)
        return level >= 1


class Throttle:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._raters, self._addresses = _Buckets(60, 5, clock), _Buckets(4000, 40, clock)

    def allows(self, rater: Hashable, address: str) -> bool:
        return self._raters.spend(rater) if rater in self._raters else self._addresses.spend(address)

    def record(self, rater: Hashable, address: str, refused: bool) -> None:
        if refused:
            self._addresses.spend(address, _REFUSAL)
        else:
            self._raters.spend(rater, 0)
