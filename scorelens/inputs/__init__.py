"""Files and pasted text, read into a Dataset. Ratings are read by inputs.ratings, which needs pandas."""

from .grouping import GroupingNeededError
from .guessing import guess
from .health import Finding, check_health
from .joining import build, extend, merge, read_against
from .reading import format_labels, formats_for, read_table, read_tables
from .roles import RATING_ROLES, TEXT_ROLES, Mapped, require_columns
from .runs import read_trec
from .summary import ratings_summary, summary
from .table import IGNORE, NO_HEADER, UNNAMED, Source, Table

__all__ = [
    "IGNORE", "NO_HEADER", "RATING_ROLES", "TEXT_ROLES", "UNNAMED",
    "Finding", "GroupingNeededError", "Mapped", "Source", "Table",
    "build", "check_health", "extend", "format_labels", "formats_for", "guess", "merge", "ratings_summary",
    "read_against", "read_table", "read_tables", "read_trec", "require_columns", "summary",
]  # fmt: skip
