"""A score that is a percentile of its rows, such as the p95 of latency."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from scorelens.metrics import Floats, library

from .estimate import LEVEL, USUAL, Estimate, Method, Procedure
from .measure import Measure
from .resampled import Resampled
from .resampling import Mask, Units
from .yes_no import critical_value, two_sided_p

_BEYOND_ANY_VALUE = 1e100  # infinity cannot be interpolated


def _weighted_quantiles(values: Floats, weights: Floats, share: float) -> Floats:
    """Give what np.quantile would for each row of weights, with every value repeated as often as its weight."""
    order = np.argsort(values)
    ordered = values[order]
    reached = weights[:, order].cumsum(axis=1)
    place = share * (reached[:, -1] - 1)
    below = ordered[(reached > np.floor(place)[:, None]).argmax(axis=1)]
    above = ordered[(reached > np.ceil(place)[:, None]).argmax(axis=1)]
    return np.where(reached[:, -1] > 0, below + (above - below) * (place % 1), np.nan)


def _tail_for(units: Units, tail: float) -> float:
    """Narrow the tail for few clusters, as Student's t would."""
    if not units.are_clusters:
        return tail
    return two_sided_p(critical_value(tail, units.effective - 1)) / 2


@dataclass(frozen=True, eq=False, kw_only=True)
class Percentile(Resampled):
    """`share` of the rows are below the score. A difference is resampled, and a score lies between two ranks."""

    share: float

    def values_under(self, weights: Iterable[Floats], items: Mask, systems: Sequence[str]) -> Floats:
        columns = [self.rows_of(system)[items] for system in systems]
        blocks = [[_weighted_quantiles(values, block, self.share) for values in columns] for block in weights]
        return np.concatenate(blocks, axis=1)

    def _items_short(self, items: Mask) -> int:
        """With fewer rows than this, all of them could well be below the true percentile."""
        needed = math.ceil(math.log(LEVEL / 2) / math.log(self.share))
        return max(super()._items_short(items), self._in_items(max(0, needed - int(items.sum())), items))

    def score(self, system: str, procedure: Procedure = USUAL) -> Estimate:
        """The number of rows below the true percentile is binomial, whatever their distribution. That gives the ranks
        between which it lies. With few rows, only the lower one exists."""
        items, value = self.items_of(system), self.value(system)
        values, units = self.rows_of(system)[items], self.units(items)
        if value is None or units.rows_short:
            return Estimate(value, items=self.count(items), items_short=self._items_short(items))
        size = max(1, round(units.rows * units.worth_of_a_row((values > value).astype(float))))
        tail = _tail_for(units, procedure.tail)
        at_most = library("scipy.special").bdtr(np.arange(size + 1), size, self.share)
        lower_rank = int(np.searchsorted(at_most, tail, side="right"))
        upper_rank = int(np.searchsorted(at_most, 1 - tail)) + 1
        by_rank = np.concatenate([[-math.inf], np.sort(values), [math.inf]])
        low = by_rank[math.floor(lower_rank * units.rows / size)]
        high = by_rank[min(math.ceil(upper_rank * units.rows / size), units.rows + 1)]
        needed = math.ceil(math.log(tail) / math.log(self.share) * units.rows / size)
        short = self._in_items(max(0, needed - units.rows), items)
        return Estimate(value, (float(low), float(high)), self.count(items), None, Method.ORDER_STATISTICS, short)

    def at_worst(self, unknown: Mapping[str, Mask], system: str, side: int) -> Measure:
        return self._filled(unknown, system, -side * _BEYOND_ANY_VALUE, side * _BEYOND_ANY_VALUE)
