"""Seeded resamples of items, as weight matrices: a resample's statistics are one matrix product."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from statistics import NormalDist

import numpy as np

from scorelens.metrics import Floats, library

MIN_ROWS = 10
RESAMPLES = 1000
DEFAULT_SEED = 12345
_CELLS = 4_000_000
_CACHED_CELLS = 50_000  # counting draws is twice as fast in parts that fit the processor's cache

Interval = tuple[float, float]


def bootstrap_weights(items: int, resamples: int, seed: int, width: int = 1) -> Iterator[Floats]:
    """How often each item is drawn [resample, item], a few resamples at a time; fewer if each item is `width` rows."""
    generator, step = np.random.default_rng(seed), max(1, _CELLS // (items * width))
    for done in range(0, resamples, step):
        weights = np.empty((min(step, resamples - done), items))
        for part in np.array_split(weights, min(len(weights), 1 + weights.size // _CACHED_CELLS)):
            draws = generator.integers(items, size=part.shape)
            draws[1:] += items * np.arange(1, len(part))[:, None]
            part[:] = np.bincount(draws.ravel(), minlength=part.size).reshape(part.shape)
        yield weights


def swap_weights(items: int, resamples: int, seed: int) -> Iterator[Floats]:
    """Which items trade places between two systems [resample, item]."""
    generator, step = np.random.default_rng(seed), max(1, _CELLS // items)
    for done in range(0, resamples, step):
        yield generator.integers(2, size=(min(step, resamples - done), items)).astype(float)


def weighted_totals(weights: Iterator[Floats], stats: Sequence[Floats]) -> Floats:
    """Summed statistics [system, resample, statistic]."""
    side_by_side = np.hstack(stats)
    return np.stack(np.hsplit(np.concatenate([block @ side_by_side for block in weights]), len(stats)))


def resampled(aggregate: Callable[[Floats], Floats], weights: Iterator[Floats], stats: Sequence[Floats]) -> Floats:
    """Scores [system, resample]. The sums behind them are many times larger, so only a few are held at a time."""
    side_by_side, scores = np.hstack(stats), []
    for block in weights:
        for part in np.array_split(block, 1 + len(block) * side_by_side.shape[1] // _CELLS):
            scores.append(aggregate((part @ side_by_side).reshape(len(part), len(stats), -1)).T)
    return np.concatenate(scores, axis=1)


def interval(values: Floats, items: int | None = None, tail: float = 0.025) -> Interval | None:
    """The resampled values less each `tail`, unless most of them are undefined. Given the number of `items`, it is
    widened as Student's t would be (Hesterberg, 2015)."""
    defined = values[np.isfinite(values)]
    if len(defined) < len(values) / 2 or not len(defined):
        return None
    if items:
        special = library("scipy.special")
        tail = special.ndtr(np.sqrt(items / (items - 1)) * special.stdtrit(items - 1, tail))
    ranks = np.arange(len(defined))  # np.quantile gives the same, and takes several times as long
    low, high = np.interp([tail * ranks[-1], (1 - tail) * ranks[-1]], ranks, np.sort(defined))
    return float(low), float(high)


def wilson(share: float, size: float, tail: float = 0.025) -> Interval:
    """Wilson's interval of a share."""
    z = NormalDist().inv_cdf(1 - tail)
    middle, half = share + z**2 / (2 * size), z * np.sqrt(share * (1 - share) / size + z**2 / (4 * size**2))
    low, high = np.clip((middle + np.array([-half, half])) / (1 + z**2 / size), 0, 1).round(12)
    return float(low), float(high)


def tail_share(null: Floats, observed: float) -> float:
    """The two-sided p-value. The observed value counts as one sample, so p is never 0."""
    return float((1 + np.count_nonzero(np.abs(null) >= abs(observed) - 1e-9)) / (1 + len(null)))


def far_tail(null: Floats, observed: float, items: int, swapped: bool) -> float:
    """A p-value for a difference that no resample reached, from the resamples' spread. It errs on the high side.

    A sum of random signs has a tail of at most 3.18 times the normal one (Bentkus and Dzindzalieta, 2015). The
    bootstrap estimates the spread from the items, so it gets Student's tail, with the same allowance.
    """
    special = library("scipy.special")
    z = abs(observed) / max(float(np.sqrt(np.mean(null**2))), 1e-12)
    tail = special.ndtr(-z) if swapped else special.stdtr(items - 1, -z * np.sqrt(1 - 1 / items))
    return max(2 * 3.18 * float(tail), 1e-12)


def holm(p: Floats) -> Floats:
    """Holm's adjusted p-values."""
    order = np.argsort(p)
    return np.asarray(np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)).clip(max=1)[np.argsort(order)])


def mean_of_defined(values: Floats, axis: int) -> Floats:
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return np.asarray(np.nanmean(values, axis=axis))
