"""Runs metrics over a Dataset. Pages use only the results and jobs named here."""

from .engine import Progress, Run
from .groups import by_tag, score_by, split
from .jobs import Job
from .passes import has_passes, over_trials, pass_only_sometimes
from .results import Result, Scores

__all__ = [
    "Job",
    "Progress",
    "Result",
    "Run",
    "Scores",
    "by_tag",
    "has_passes",
    "over_trials",
    "pass_only_sometimes",
    "score_by",
    "split",
]
