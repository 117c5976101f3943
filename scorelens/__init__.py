"""Scorelens: score generated text, see why, rate it blind, and learn which metric to trust."""

from scorelens.api import (
    agreement,
    backup,
    compare,
    correlate,
    diagnose,
    load,
    load_ratings,
    report,
    reset_key,
    restore,
    retrieval,
    saved,
    score,
    slices,
)
from scorelens.metrics import VERSION, InputError, ScorelensError, UnavailableError, plugins
from scorelens.settings import Settings
from scorelens.workspace import Workspace

__version__ = VERSION
metric = plugins.metric
__all__ = [
    "InputError", "ScorelensError", "Settings", "UnavailableError", "Workspace",
    "agreement", "backup", "compare", "correlate", "diagnose", "load", "load_ratings", "metric", "report", "reset_key",
    "restore", "retrieval", "saved", "score", "slices",
]  # fmt: skip
