"""Which rows are trials of the same item."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
Floats = NDArray[np.float64]
Positions = NDArray[np.intp]


class Trials:
    """This is the usual case, in which each row is an item of its own."""

    item_of_row: Positions | None = None

    @property
    def are_repeated(self) -> bool:
        return self.item_of_row is not None

    def count(self, rows: Mask) -> int:
        """Count the items that the rows belong to."""
        return int(np.count_nonzero(rows))

    def whole_items(self, rows: Mask) -> Mask:
        """Add to the rows all other trials of their items."""
        return rows

    def item_sums(self, values: Floats | Mask) -> Floats:
        """Give each row the sum over its item's trials."""
        return values.astype(float)

    def item_means(self, values: Floats) -> Floats:
        """Give each row the mean over its item's trials. NaN stands for no value."""
        return values

    def one_each(self, rows: Mask) -> Mask:
        """Keep the first of each item's rows."""
        return rows

    def evened(self, stats: Floats) -> Floats:
        """Weight the statistics [row, statistic], so that an item counts the same however many trials it has."""
        return stats


class RepeatedTrials(Trials):
    item_of_row: Positions

    def __init__(self, item_ids: Sequence[str]) -> None:
        numbers: dict[str, int] = {}
        self.item_of_row = np.array([numbers.setdefault(key, len(numbers)) for key in item_ids])
        self._items = len(numbers)

    @cached_property
    def rows_of_items(self) -> list[list[int]]:
        rows: list[list[int]] = [[] for _ in range(self._items)]
        for row, item in enumerate(self.item_of_row.tolist()):
            rows[item].append(row)
        return rows

    def item_sums(self, values: Floats | Mask) -> Floats:
        return np.bincount(self.item_of_row, values, self._items)[self.item_of_row].astype(float)

    def count(self, rows: Mask) -> int:
        return int(np.count_nonzero(np.bincount(self.item_of_row[rows])))

    def whole_items(self, rows: Mask) -> Mask:
        return self.item_sums(rows) > 0

    def item_means(self, values: Floats) -> Floats:
        with np.errstate(invalid="ignore"):
            return self.item_sums(np.nan_to_num(values)) / self.item_sums(~np.isnan(values))

    def one_each(self, rows: Mask) -> Mask:
        positions = np.flatnonzero(rows)
        firsts = np.zeros(len(rows), bool)
        firsts[positions[np.unique(self.item_of_row[positions], return_index=True)[1]]] = True
        return firsts

    def evened(self, stats: Floats) -> Floats:
        scored = ~np.isnan(stats[:, 0])
        usual = scored.sum() / max(self.count(scored), 1)
        weights = usual / np.maximum(self.item_sums(scored), 1)
        return np.asarray(stats * weights[:, None])
