"""Runs metrics over a Dataset."""

from .cache import StatsCache
from .engine import Progress, Run
from .results import Result, Scores
from .workers import cluster

__all__ = ["Progress", "Result", "Run", "Scores", "StatsCache", "cluster"]
