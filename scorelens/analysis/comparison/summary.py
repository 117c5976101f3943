"""What a table of scores shows of one measure."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from scorelens.metrics import Scale
from scorelens.scoring.results import TIME_QUANTILES

from ..inference.estimate import Interval
from ..inference.measure import Measure
from .verdict import Verdict


class OtherScore(NamedTuple):
    """Where systems differ in their items, each has two scores. This is the one that the table does not show."""

    system: str
    score: float | None
    items: int


@dataclass(frozen=True)
class Summary:
    """`best` is a system that the tests put above all others. A time also has `quantiles`, by name and system.

    The scores are on the items that the systems have in common, or else `on_own_items`.
    """

    label: str
    scale: Scale
    signature: str
    systems: tuple[str, ...]
    scores: tuple[float | None, ...]
    items: tuple[int, ...]
    intervals: tuple[Interval | None, ...] = ()
    best: str | None = None
    quantiles: tuple[tuple[str, tuple[float | None, ...]], ...] = ()
    on_own_items: bool = True
    other_scores: tuple[OtherScore, ...] = ()


def _quantile(measure: Measure, system: str, share: float) -> float | None:
    values = measure.rows_of(system)[measure.items_of(system)]
    return float(np.quantile(values, share)) if len(values) else None


def untested(measure: Measure) -> Summary:
    """Sum up the scores alone, with no resampling."""
    shares = TIME_QUANTILES if measure.results and measure.results[0].has_quantiles and measure.scale.is_time else {}
    quantiles = tuple(
        (name, tuple(_quantile(measure, system, share) for system in measure.systems)) for name, share in shares.items()
    )
    items = tuple(map(measure.count, measure.scored.T))
    scores = tuple(measure.scores)
    return Summary(measure.label, measure.scale, measure.signature, measure.systems, scores, items, quantiles=quantiles)


def summary_of(verdict: Verdict, on_own_items: bool) -> Summary:
    shown, other = (verdict.measure, verdict.compared) if on_own_items else (verdict.compared, verdict.measure)
    other_scores = tuple(
        OtherScore(system, other.value(system), other.count(other.items_of(system)))
        for system in shown.systems
        if not np.array_equal(shown.items_of(system), other.items_of(system))
    )
    return replace(
        untested(shown),
        intervals=tuple(shown.intervals(verdict.procedure.seed)),
        best=verdict.best,
        on_own_items=on_own_items,
        other_scores=other_scores,
    )
