"""Agreement coefficients. `counts` is [output, scale point]: how many raters gave each point. NaN is undefined."""

import warnings
from collections.abc import Sequence
from typing import Literal

import krippendorff
import numpy as np

from scorelens.metrics import Floats, library

Level = Literal["nominal", "ordinal", "interval", "ratio"]


def point_counts(values: Floats, scale: Sequence[float]) -> Floats:
    """From ratings [output, rater]."""
    return np.stack([(values == point).sum(axis=1) for point in scale], axis=1).astype(float)


def _paired(counts: Floats) -> Floats:
    return np.asarray(counts[counts.sum(axis=1) > 1])


def alpha(counts: Floats, scale: Sequence[float], level: Level = "ordinal") -> float:
    paired = _paired(counts)
    if np.count_nonzero(paired.sum(axis=0)) < 2:
        return np.nan
    return float(krippendorff.alpha(value_counts=paired, value_domain=np.array(scale), level_of_measurement=level))


def raw_agreement(counts: Floats, scale: Sequence[float], within: float = 0) -> float:
    """The share of pairs of ratings of one output that are at most `within` apart, averaged over outputs."""
    return _weighted_agreement(counts, (np.abs(np.subtract.outer(scale, scale)) <= within).astype(float))


def _weighted_agreement(counts: Floats, weights: Floats) -> float:
    paired = _paired(counts)
    raters = paired.sum(axis=1)
    return (
        float(np.mean((paired * (paired @ weights - 1)).sum(axis=1) / (raters * (raters - 1))))
        if len(paired)
        else np.nan
    )


def gwet(counts: Floats, scale: Sequence[float], quadratic: bool = False) -> float:
    """Gwet's AC1, or AC2 with quadratic weights (Gwet 2008), over the whole scale."""
    if len(scale) < 2:
        return np.nan
    weights = 1 - (np.subtract.outer(scale, scale) / np.ptp(scale)) ** 2 if quadratic else np.eye(len(scale))
    shares = (counts / counts.sum(axis=1, keepdims=True)).mean(axis=0)
    chance = weights.sum() / (len(scale) * (len(scale) - 1)) * float(shares @ (1 - shares))
    return float((_weighted_agreement(counts, weights) - chance) / (1 - chance))


def equally_rated(values: Floats) -> Floats:
    """The outputs [output, rater] that have the commonest number of ratings above one."""
    raters = (~np.isnan(values)).sum(axis=1)
    usual = np.bincount(raters[raters > 1], minlength=1).argmax()
    return np.asarray(values[(raters == usual) & (raters > 1)])


def fleiss_kappa(counts: Floats) -> float:
    """Every output must have the same number of ratings."""
    inter_rater = library("statsmodels.stats.inter_rater")
    return float(inter_rater.fleiss_kappa(counts)) if np.count_nonzero(counts.sum(axis=0)) > 1 else np.nan


def cohen_kappas(a: Floats, b: Floats, scale: Sequence[float]) -> tuple[float, ...]:
    """Plain, linear and quadratic kappa of two raters. Unused points stay in the scale, so distances hold."""
    inter_rater = library("statsmodels.stats.inter_rater")
    table = point_counts(a[:, None], scale).T @ point_counts(b[:, None], scale)
    if np.count_nonzero(table.sum(axis=0) + table.sum(axis=1)) < 2:
        return (np.nan,) * 3
    weighted = [{"weights": np.array(scale), "wt": kind} for kind in ("linear", "quadratic")]
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return tuple(float(inter_rater.cohens_kappa(table, return_results=False, **how)) for how in ({}, *weighted))


def intraclass(values: Floats) -> dict[str, float]:
    """Shrout and Fleiss's (1979) forms, for equally rated outputs. Forms 2 and 3 need the same raters throughout."""
    if len(values) < 2:
        return {}
    same_raters = not np.isnan(values[:, ~np.isnan(values).all(axis=0)]).any()
    x = values[~np.isnan(values)].reshape(len(values), -1)
    n, k = x.shape
    between = k * x.mean(axis=1).var(ddof=1)
    within = x.var(axis=1, ddof=1).mean()
    judges = n * x.mean(axis=0).var(ddof=1)
    error = (n * within - judges) / (n - 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        found = {
            "ICC(1,1)": (between - within) / (between + (k - 1) * within),
            "ICC(1,k)": (between - within) / between,
        }
        if same_raters:
            found["ICC(2,1)"] = (between - error) / (between + (k - 1) * error + k * (judges - error) / n)
            found["ICC(2,k)"] = (between - error) / (between + (judges - error) / n)
            found["ICC(3,1)"] = (between - error) / (between + (k - 1) * error)
            found["ICC(3,k)"] = (between - error) / between
    return {name: float(value) for name, value in found.items()}
