"""Systems that were saved one after another, as runs over time."""

from itertools import pairwise

from scorelens.metrics import memoized

from .measure import Measure
from .resampling import DEFAULT_SEED, MIN_ROWS
from .verdict import Pair, paired_tests, resamples_for


@memoized(1)
def changes(measure: Measure) -> list[Pair]:
    """Each run against the one before it, with p-values adjusted for their number. The systems must be in order."""
    steps = list(pairwise(range(len(measure.systems))))
    if not steps or not measure.additive or measure.common.sum() < MIN_ROWS:
        return []
    return paired_tests(measure, steps, "bootstrap", DEFAULT_SEED, resamples_for(len(steps)))
