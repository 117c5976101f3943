"""A metric or a question, in the form that the statistics work on."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import ClassVar

import numpy as np

from scorelens.metrics import Dataset, Floats, Scale, Trials, memoized, overlap_enough
from scorelens.scoring import Result
from scorelens.scoring.results import finite

from .estimate import USUAL, Estimate, Interval, Procedure
from .resampling import Labels, Mask, Units


@dataclass(frozen=True, eq=False, kw_only=True)
class Measure:
    """A measure answers two questions: what a system's `score` is, and the `difference` between two systems.

    This class gives the values alone, which is all there is for a metric that sees the outputs as a whole. Each
    subclass adds intervals and p-values for one kind of data.

    `rows` is [item, system], with NaN where there is no score. `clusters` numbers the cluster of each item, if they
    are not independent. A metric has `results`, and ratings have a `dimension`. Where items were tried several times,
    each row is a trial, and the trials of an item are in one cluster.
    """

    name: str
    label: str
    scale: Scale
    signature: str
    systems: tuple[str, ...]
    rows: Floats
    scores: Sequence[float | None]
    dataset: Dataset | None = None
    clusters: Labels | None = None
    results: Sequence[Result] = ()
    dimension: str = ""

    is_testable: ClassVar[bool] = False

    def score(self, system: str, procedure: Procedure = USUAL) -> Estimate:
        """Estimate the system's score, on the items that it has one for."""
        return Estimate(self.value(system), items=self.count(self.items_of(system)))

    def difference(self, system: str, baseline: str, procedure: Procedure = USUAL) -> Estimate:
        """Estimate the system's score less the baseline's, on the items that `items_compared` gives."""
        ours, theirs = self.items_compared(system, baseline)
        return Estimate(self.gap(system, baseline), items=self.count(ours | theirs))

    @property
    def notes(self) -> list[str]:
        """These say what a reader should know about the method."""
        return [] if self.is_testable else ["This metric has no interval or test, because it is not a sum over items."]

    @property
    def unit(self) -> str:
        """This follows a number in a sentence."""
        if self.dimension:
            return f"on {self.dimension}" if self.scale.share else f"points on {self.dimension}"
        return f"{self.label} points" if self.scale.percent else f"on {self.label}"

    @property
    def sign(self) -> int:
        """This is -1 if lower is better, and otherwise 1."""
        return -1 if self.scale.higher_is_better is False else 1

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {system: position for position, system in enumerate(self.systems)}

    @cached_property
    def scored(self) -> Mask:
        """This says which outputs have a score [item, system]."""
        return np.asfortranarray(~np.isnan(self.rows))

    @property
    def trials(self) -> Trials:
        return self.dataset.trials if self.dataset else Trials()

    def count(self, rows: Mask) -> int:
        """Count the items that the rows belong to."""
        return self.trials.count(rows)

    @property
    def n(self) -> int:
        """This is the number of items on which some system has a score."""
        return self.count(np.asarray(self.scored.any(axis=1)))

    def rows_of(self, system: str) -> Floats:
        return self.rows[:, self._positions[system]]

    def items_of(self, system: str) -> Mask:
        return self.scored[:, self._positions[system]]

    def units(self, items: Mask) -> Units:
        if self.clusters is None:
            return Units(int(np.count_nonzero(items)))
        return Units.of_clusters(self.clusters[items])

    def _shared(self, system: str, baseline: str) -> Mask:
        """Find the rows of the items that both systems have, however many trials each made."""
        return self.trials.whole_items(self.items_of(system)) & self.trials.whole_items(self.items_of(baseline))

    def are_paired(self, system: str, baseline: str) -> bool:
        ours, theirs = self.items_of(system), self.items_of(baseline)
        return overlap_enough(self.count(self._shared(system, baseline)), self.count(ours), self.count(theirs))

    def items_compared(self, system: str, baseline: str) -> tuple[Mask, Mask]:
        """Two systems are compared on the items that both have. If they share next to none, each keeps its own."""
        ours, theirs = self.items_of(system), self.items_of(baseline)
        if self.are_paired(system, baseline):
            shared = self._shared(system, baseline)
            return ours & shared, theirs & shared
        return ours, theirs

    def item_scores(self, system: str) -> Floats:
        """Give each item's mean over its trials, in the item's first row. The other rows are NaN."""
        firsts = self.trials.one_each(np.ones(len(self.rows), bool))
        return np.where(firsts, self.trials.item_means(self.rows_of(system)), np.nan)

    def values_under(self, weights: Iterable[Floats], items: Mask, systems: Sequence[str]) -> Floats:
        """Score the systems under each weighting of the `items`, to give [system, weighting]."""
        rows = np.column_stack([self.rows_of(system)[items] for system in systems])
        with np.errstate(invalid="ignore"):
            return np.concatenate([block @ rows / block.sum(axis=1, keepdims=True) for block in weights]).T

    def value_on(self, system: str, items: Mask) -> float | None:
        """Score the system on some of its items."""
        if not items.any():
            return None
        once_each = np.ones((1, np.count_nonzero(items)))
        return finite(self.values_under([once_each], items, [system]).item())

    def value(self, system: str) -> float | None:
        return self.scores[self._positions[system]]

    def values_compared(self, system: str, baseline: str) -> tuple[float | None, float | None]:
        """Score the two systems on the items that they are compared on."""

        def on(name: str, items: Mask) -> float | None:
            has_all_its_items = np.array_equal(items, self.items_of(name))
            return self.value(name) if has_all_its_items or not self.is_testable else self.value_on(name, items)

        ours, theirs = self.items_compared(system, baseline)
        return on(system, ours), on(baseline, theirs)

    def gap(self, system: str, baseline: str) -> float | None:
        ours, theirs = self.values_compared(system, baseline)
        return None if ours is None or theirs is None else ours - theirs

    def tally(self, system: str, baseline: str) -> tuple[int, int, int]:
        """Count the system's wins, ties and losses against the baseline, item by item."""
        gains = self.sign * (self.item_scores(system) - self.item_scores(baseline))
        wins = int(np.count_nonzero(gains > 1e-9))
        losses = int(np.count_nonzero(gains < -1e-9))
        return wins, int(np.count_nonzero(~np.isnan(gains))) - wins - losses, losses

    def at_worst(self, unknown: Mapping[str, Mask], system: str, side: int) -> "Measure | None":
        """Fill some systems' `unknown` rows in the way that is worst for the one that wants to be higher (`side` is 1)
        or lower (-1), and leave the other systems out. There is no such way on a scale without ends."""
        return None

    @memoized(4)
    def estimates(self, seed: int = USUAL.seed) -> list[Estimate]:
        return [self.score(system, Procedure(seed)) for system in self.systems]

    def intervals(self, seed: int = USUAL.seed) -> list[Interval | None]:
        return [estimate.interval for estimate in self.estimates(seed)]

    @cached_property
    def _tried(self) -> Mask:
        """This says whether some trial of the row's item has a score [row, system]."""
        if not self.trials.are_repeated:
            return self.scored
        return np.column_stack([self.trials.whole_items(column) for column in self.scored.T])

    @cached_property
    def has_uneven_items(self) -> bool:
        return self.is_testable and not (self._tried == self._tried[:, :1]).all()

    def on_common_items(self) -> "Measure":
        """Keep only the items that all systems have, if every pair is compared on just those. The scores then differ
        by the gaps that are tested. Otherwise no one set of items serves, and each system keeps its own."""
        scored = [system for system in self.systems if self.items_of(system).any()]
        if not self.has_uneven_items or len(scored) < 2:
            return self
        holders = self._tried.sum(axis=1)
        common = holders == len(scored)
        is_shared_by_some = (holders > 1) & ~common
        if is_shared_by_some.any() or not all(self.are_paired(*pair) for pair in combinations(scored, 2)):
            return self
        scores = [self.value_on(system, common & self.items_of(system)) for system in self.systems]
        return replace(self, rows=np.where(common[:, None], self.rows, np.nan), scores=scores)
