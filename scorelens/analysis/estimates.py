"""Intervals that a decision can rest on: of one system's score, or of its difference from a baseline's."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scorelens.metrics import Floats, library

from .measure import Measure
from .resampling import MIN_ROWS, RESAMPLES, Interval, bootstrap_weights, interval, resampled, wilson

_RESAMPLES_IN_A_TAIL = 25


class Estimate(NamedTuple):
    """`value` is None with no rows, and `span` with too few."""

    value: float | None
    span: Interval | None
    items: int


def tango(gains: int, losses: int, size: int, tail: float) -> Interval:
    """Tango's (1998) score interval for a difference of paired shares. Unlike a bootstrap's, it has a width when no
    pair differs."""
    limit, estimate = library("scipy.special").ndtri(1 - tail), (gains - losses) / size

    def is_inside(difference: float) -> bool:
        b = (2 * size - gains + losses) * difference - gains - losses
        losing = (np.sqrt(max(0, b**2 + 8 * size * losses * difference * (1 - difference))) - b) / (4 * size)
        variance = size * (2 * losing + difference * (1 - difference))
        return bool((gains - losses - size * difference) ** 2 <= limit**2 * variance)

    def edge(inside: float, outside: float) -> float:
        for _ in range(50):
            middle = (inside + outside) / 2
            inside, outside = (middle, outside) if is_inside(middle) else (inside, middle)
        return inside

    return edge(estimate, -1), edge(estimate, 1)


def _of_yeses(yeses: Sequence[NDArray[np.bool_]], tail: float) -> Interval:
    if len(yeses) == 1:
        return wilson(float(yeses[0].mean()), len(yeses[0]), tail)
    ours, theirs = yeses
    return tango(int((ours & ~theirs).sum()), int((theirs & ~ours).sum()), len(ours), tail)


def estimate(measure: Measure, stats: Sequence[Floats], seed: int, tail: float = 0.025) -> Estimate:
    """From one system's statistics [item, statistic], or from those and the baseline's, of the same items."""
    if not (size := len(stats[0])):
        return Estimate(None, None, 0)
    signs = np.array([1, -1][: len(stats)])
    value = float(signs @ measure.aggregate(np.stack([one.sum(axis=0) for one in stats])))
    if measure.bounds:
        (low, high), rows = measure.bounds, [measure.aggregate(one) for one in stats]
        if all(np.isin(one, (low, high)).all() for one in rows):
            start = low if len(stats) == 1 else 0
            ends = _of_yeses([one == high for one in rows], tail)
            return Estimate(value, (start + (high - low) * ends[0], start + (high - low) * ends[1]), size)
    if size < MIN_ROWS:
        return Estimate(value, None, size)
    resamples = min(20 * RESAMPLES, round(_RESAMPLES_IN_A_TAIL / tail))
    sampled = signs @ resampled(measure.aggregate, bootstrap_weights(size, resamples, seed), stats)
    return Estimate(value, interval(sampled, size, tail), size)
