"""How many items it takes to tell two systems apart."""

import math

from scorelens.metrics import library

from .verdict import LEVEL

POWER = 0.8
PEEKING = (
    "Stopping as soon as a result looks significant makes false alarms more likely: settle on a number, collect that "
    "many, and test once."
)


def _standard_errors(comparisons: int) -> float:
    """How far from zero a difference must truly be to be found with POWER, if it is the only real one."""
    quantile = library("scipy.special").ndtri
    return float(quantile(1 - LEVEL / comparisons / 2) + quantile(POWER))


def detectable(spread: float, items: float, comparisons: int = 1) -> float:
    """The smallest mean difference. `spread` is the standard deviation of the items' differences."""
    return _standard_errors(comparisons) * spread / math.sqrt(items)


def growth_needed(gap: float, standard_error: float, comparisons: int = 1) -> float:
    """How many times as many items would show this gap, if it is the true one."""
    return (_standard_errors(comparisons) * standard_error / gap) ** 2 if abs(gap) > 1e-9 else math.inf
