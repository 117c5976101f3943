"""Scorelens: score generated text, see why, rate it blind, and learn which metric to trust."""

from scorelens.api import agreement, compare, correlate, load, load_ratings, retrieval, score
from scorelens.metrics import VERSION, InputError, ScorelensError

__version__ = VERSION
__all__ = [
    "InputError",
    "ScorelensError",
    "agreement",
    "compare",
    "correlate",
    "load",
    "load_ratings",
    "retrieval",
    "score",
]
