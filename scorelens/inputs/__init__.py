"""Files and pasted text, read into a Dataset. Ratings are read by inputs.ratings, which needs pandas."""

from collections.abc import Mapping, Sequence

from scorelens.metrics import Dataset

from .formats import read_table
from .guessing import guess
from .health import Finding, check_health
from .joining import build, extend
from .roles import IGNORE, RATING_ROLES, TEXT_ROLES, Mapped, require_columns
from .table import UNNAMED, Source, Table
from .trec import read_trec

__all__ = [
    "IGNORE", "RATING_ROLES", "TEXT_ROLES", "UNNAMED", "Finding", "Mapped", "Source", "Table",
    "build", "check_health", "extend", "guess", "read_dataset", "read_table", "read_trec", "require_columns",
]  # fmt: skip


def read_dataset(
    sources: Sequence[Source], columns: Mapping[str, str] | None = None, normalize: bool = True
) -> Dataset:
    """Read, guess and join in one step. `columns` gives the roles of columns, in whichever table they are."""
    tables = [read_table(source, TEXT_ROLES.known) for source in sources]
    require_columns(columns or {}, tables)
    return build(guess(tables, [columns or {}] * len(tables)), normalize)
