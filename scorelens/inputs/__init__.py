"""Files and pasted text, read into a Dataset. Ratings are read by inputs.ratings, which needs pandas."""

from .formats import read_table
from .guessing import guess
from .health import Finding, check_health
from .joining import build, extend
from .roles import IGNORE, RATING_ROLES, TEXT_ROLES, Mapped, require_columns
from .table import UNNAMED, Source, Table
from .trec import read_trec

__all__ = [
    "IGNORE", "RATING_ROLES", "TEXT_ROLES", "UNNAMED", "Finding", "Mapped", "Source", "Table",
    "build", "check_health", "extend", "guess", "read_table", "read_trec", "require_columns",
]  # fmt: skip
