"""Is B really better than A? Paired tests on per-segment statistics."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from scorelens.metrics import library, memoized
from scorelens.scoring.results import finite
from scorelens.wording import number, on_scale, plural

from .measure import Measure
from .resampling import (
    DEFAULT_SEED,
    MIN_ROWS,
    RESAMPLES,
    Interval,
    bootstrap_weights,
    far_tail,
    holm,
    interval,
    resampled,
    swap_weights,
    tail_share,
    weighted_totals,
)

TESTS = {"bootstrap": "paired bootstrap", "randomization": "approximate randomisation"}
LEVEL = 0.05
FEW_ROWS = 50
RESAMPLES_PER_PAIR = 50


@dataclass(frozen=True)
class Pair:
    """`delta` is b minus a. Wins and losses are b's, by row, whichever direction is better."""

    metric: str
    a: str
    b: str
    delta: float | None
    wins: int
    ties: int
    losses: int
    low: float | None = None
    high: float | None = None
    p: float | None = None
    p_adjusted: float | None = None

    @property
    def significant(self) -> bool:
        return self.p_adjusted is not None and self.p_adjusted < LEVEL

    def flipped(self) -> "Pair":
        delta, low, high = (None if value is None else -value for value in (self.delta, self.high, self.low))
        return replace(self, a=self.b, b=self.a, delta=delta, low=low, high=high, wins=self.losses, losses=self.wins)


@dataclass(frozen=True, eq=False)
class Verdict:
    """All the comparisons on one measure."""

    measure: Measure
    pairs: Sequence[Pair]
    intervals: Sequence[Interval | None]
    resamples: int
    notes: Sequence[str]

    @property
    def n(self) -> int:
        return int(self.measure.common.sum())

    def pair(self, a: str, b: str) -> Pair | None:
        backwards = self._by_names.get((b, a))
        return self._by_names.get((a, b)) or (backwards and backwards.flipped())

    @cached_property
    def _by_names(self) -> dict[tuple[str, str], Pair]:
        return {(pair.a, pair.b): pair for pair in self.pairs}

    @property
    def order(self) -> list[str]:
        """Best first."""
        scores = dict(zip(self.measure.systems, self.measure.common_scores, strict=True))
        return sorted(scores, key=lambda s: math.inf if (v := scores[s]) is None else -self.measure.sign * v)

    @property
    def ranks(self) -> list[list[str]]:
        """Groups, best first. A system starts a new group when the current group's leader reliably beats it."""
        groups: list[list[str]] = []
        for system in self.order:
            pair = self.pair(system, groups[-1][0]) if groups else None
            if not groups or (pair and pair.significant):
                groups.append([])
            groups[-1].append(system)
        return groups

    def sentence(self, pair: Pair, factor: float = 1) -> str:
        """What the pair shows, for someone who is not a statistician. `factor` rescales the numbers."""
        if pair.delta is None:
            reason = "no finite gap" if self.measure.ranking else "no rows in common"
            return f"{pair.a} and {pair.b} have {reason} on {self.measure.label}."
        lead = pair if self.measure.sign * pair.delta >= 0 else pair.flipped()
        size = abs(pair.delta) * factor
        digits = 4 if factor != 1 else 2 if size >= 0.1 else 3
        scale = self.measure.scale

        def written(value: float) -> str:
            return on_scale(value, scale) if scale.significant else number(value, digits)

        gap = f"{written(size)} {'on ' if scale.significant else ''}{self.measure.unit}"
        if lead.low is None or lead.high is None:
            return (
                f"{lead.b} and {lead.a} differ by {gap}; that cannot be tested on "
                f"{'this metric' if self.n >= MIN_ROWS else plural(self.n, 'row')}."
            )
        low, high = sorted(self.measure.sign * factor * end for end in (lead.low, lead.high))
        gap += f" ({written(low)} to {written(high)})"
        if lead.significant:
            return (
                f"{lead.b} {'is above' if self.measure.scale.higher_is_better is None else 'beats'} {lead.a} by {gap}."
            )
        caveat = f", once all {len(self.pairs)} comparisons are allowed for" if low > 0 and len(self.pairs) > 1 else ""
        return f"These {plural(self.n, 'row')} cannot tell {lead.b} and {lead.a} apart{caveat}: the gap is {gap}."

    @property
    def leading_pair(self) -> Pair | None:
        """The best system against the nearest one that it was tested against."""
        first, *rest = self.order
        return next(filter(None, (self.pair(other, first) for other in rest)), None)


def resamples_for(pairs: int) -> int:
    """Enough that the smallest p-value is still below 0.02 after Holm's correction, up to 400 pairs."""
    return RESAMPLES * min(20, math.ceil(RESAMPLES_PER_PAIR * max(pairs, 1) / RESAMPLES))


def _untested(measure: Measure, i: int, j: int) -> Pair:
    a, b = measure.common_scores[i], measure.common_scores[j]
    gains = measure.sign * (measure.rows[:, j] - measure.rows[:, i])[measure.common]
    wins, losses = int(np.count_nonzero(gains > 1e-9)), int(np.count_nonzero(gains < -1e-9))
    delta = None if a is None or b is None else b - a
    return Pair(measure.name, measure.systems[i], measure.systems[j], delta, wins, len(gains) - wins - losses, losses)


def paired_tests(
    measure: Measure, indices: Sequence[tuple[int, int]], test: str, seed: int, resamples: int, groups: int = 1
) -> list[Pair]:
    stats = [one[measure.common] for one in measure.stats]
    size = len(stats[0])
    sampled = resampled(measure.aggregate, bootstrap_weights(size, resamples, seed), stats)
    swapped = weighted_totals(swap_weights(size, resamples, seed), stats) if test == "randomization" else None
    totals = [one.sum(axis=0) for one in stats]
    too_coarse = groups * len(indices) * RESAMPLES_PER_PAIR > resamples
    pairs = []
    for i, j in indices:
        pair = _untested(measure, i, j)
        delta, deltas = pair.delta or 0.0, sampled[j] - sampled[i]
        if swapped is None:
            null = deltas - delta  # centred on no difference
        else:
            traded = swapped[j] - swapped[i]
            null = measure.aggregate(totals[j] - traded) - measure.aggregate(totals[i] + traded)
        low, high = interval(deltas) or (None, None)
        p = tail_share(null, delta)
        if too_coarse and p <= 1 / (1 + resamples):
            p = min(p, far_tail(null, delta, size, swapped is not None))
        pairs.append(replace(pair, low=low, high=high, p=p))
    adjusted = holm(np.array([pair.p for pair in pairs]))
    return [replace(pair, p_adjusted=float(p)) for pair, p in zip(pairs, adjusted, strict=True)]


def _pairs_from_votes(measure: Measure, indices: Sequence[tuple[int, int]], seed: int) -> list[Pair]:
    """Differences in strength, with the p-values that match their intervals. Wins are of direct meetings."""
    assert measure.ranking
    ranking, pairs, special = measure.ranking.with_seed(seed), [], library("scipy.special")
    for a, b in ((measure.systems[i], measure.systems[j]) for i, j in indices):
        if not {a, b} <= set(ranking.systems):
            pairs.append(Pair(measure.name, a, b, None, 0, 0, 0))
            continue
        i, j = ranking.systems.index(a), ranking.systems.index(b)
        delta, deltas = ranking.strengths[j] - ranking.strengths[i], ranking.samples[:, j] - ranking.samples[:, i]
        pair = Pair(measure.name, a, b, finite(delta), *ranking.meetings(j, i))
        if span := interval(deltas, ranking.items):
            crossing = int((deltas * np.sign(delta) <= 0).sum())
            z = -special.ndtri(min(0.5, (1 + crossing) / (1 + len(deltas))))
            if not crossing:  # then the resamples' spread may say more
                z = max(z, abs(delta) / max(float(deltas.std()), 1e-12))
            p = 2 * float(special.stdtr(ranking.items - 1, -z * math.sqrt(1 - 1 / ranking.items)))
            pair = replace(pair, low=span[0], high=span[1], p=p)
        pairs.append(pair)
    adjusted = iter(holm(np.array([pair.p for pair in pairs if pair.p is not None])).tolist())
    return [pair if pair.p is None else replace(pair, p_adjusted=next(adjusted)) for pair in pairs]


@memoized(8)
def compare_systems(
    measure: Measure, baseline: str | None = None, test: str = "bootstrap", seed: int = DEFAULT_SEED, groups: int = 1
) -> Verdict:
    """Every system against the baseline or, without one, all pairs. Its p-values are fine enough to be adjusted again,
    over so many `groups`."""
    systems, size = measure.systems, int(measure.common.sum())
    indices = list(combinations(range(len(systems)), 2))
    if baseline is not None:
        indices = [(systems.index(baseline), j) for j, s in enumerate(systems) if baseline in systems and s != baseline]
    if measure.ranking:
        about = "Scores are Bradley-Terry strengths, tested by resampling items. Rows and slices are shares of wins."
        pairs = _pairs_from_votes(measure, indices, seed)
        return Verdict(measure, pairs, measure.intervals(seed), RESAMPLES, [about, *measure.ranking.notes])
    resamples = resamples_for(groups * len(indices))
    notes = []
    if dropped := measure.uneven:
        notes.append(
            f"{plural(dropped, 'row')} dropped, because not every system has a score there; {size:,} are compared."
        )
    if not measure.additive:
        notes.append("This metric is not a sum over rows, so it gets no interval or paired test.")
    elif size < MIN_ROWS:
        notes.append(f"Too few rows for a test: {size}, where at least {MIN_ROWS} are needed.")
    elif size < FEW_ROWS and indices:
        notes.append(
            f"With fewer than {FEW_ROWS} rows the bootstrap is overconfident; approximate randomisation is safer."
        )
    if measure.additive and size >= MIN_ROWS and indices:
        pairs = paired_tests(measure, indices, test, seed, resamples, groups)
    else:
        pairs = [_untested(measure, i, j) for i, j in indices]
    return Verdict(measure, pairs, measure.intervals(seed), resamples, notes)
