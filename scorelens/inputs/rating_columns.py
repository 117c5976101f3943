"""Which columns of a table hold ratings, and how they are laid out."""

import re
from collections.abc import Mapping

from scorelens.metrics import PRESETS
from scorelens.wording import listing

from . import cells, scales
from .roles import RATING_ROLES, Mapped
from .table import IGNORE, Table, plain_name

LAYOUTS = {
    "dimensions": "A column per dimension",
    "raters": "A column per rater",
    "counts": "A column per scale point, holding counts",
}
SCALE_ENDING, DETAIL_ENDING = " scale", " detail"  # of the columns that an export has beside a dimension's
_PROSE = ("summary", "text", "note", "notes")


def _evident_roles(table: Table) -> dict[str, str]:
    """What the cells show, whatever the name: an export's scales, the columns they are of, and numbers under a name
    for prose."""
    roles = {}
    for column, found in table.columns.items():
        if found and scales.stated_scale(found[0]):
            roles[column] = "scale"
            name = column[: -len(SCALE_ENDING)]
            beside = {name: "value", f"{name}{DETAIL_ENDING}".strip(): "detail"}
            roles |= {other: role for other, role in beside.items() if other in table.columns}
        elif plain_name(column) in _PROSE and cells.is_numeric(list(found)):
            roles[column] = "value"
    return roles


def guess_ratings(table: Table, chosen: Mapping[str, str]) -> Mapped:
    """Columns with no known name are ratings if they hold numbers, or a few short words and no column holds numbers."""
    roles, runners_up = RATING_ROLES.by_name(table, chosen)
    given = {*table.roles, *RATING_ROLES.named(table, chosen)}
    if table.tool:  # the format has found the item, system and rater, and a question may have any name
        roles = {column: role for column, role in roles.items() if column in given or "comment" in plain_name(column)}
    else:
        roles |= {column: IGNORE for columns in runners_up.values() for column in columns}
    roles |= {column: role for column, role in _evident_roles(table).items() if column not in given}
    rest = [column for column in table.columns if column not in roles and not column.startswith("_")]
    named = [column for column, role in roles.items() if role == "value"]
    likely = cells.rating_columns({column: table.columns[column] for column in (*named, *rest)})
    if "rater" not in roles.values():  # the mean of a column per rater is no further rater
        likely = [column for column in likely if not cells.is_summary(column)] or likely
    if "dimension" in roles.values() and named:
        likely = []
    roles = dict.fromkeys(table.columns, IGNORE) | dict.fromkeys(likely, "value") | roles
    unused = [
        column
        for column in table.columns
        if roles[column] == IGNORE and (column in rest or (column not in given and _could_be_ratings(table, column)))
    ]
    notes = (f"{table.name}: columns not used: {listing(unused, 8)}.",) if unused else ()
    return Mapped(table, roles, notes=notes)


def _could_be_ratings(table: Table, column: str) -> bool:
    """Such as "Trust" or "Answer", which are as often something else."""
    found = list(table.columns[column])
    return not column.startswith("_") and cells.is_numeric(found) and len(set(map(str, found))) <= 11


def guess_layout(mapped: Mapped) -> str | None:
    """None where the columns could be raters or counts."""
    values = mapped.columns("value")
    named = all(
        plain_name(c) in PRESETS or (RATING_ROLES.known(c) and not re.search(r"(\d|_[a-z])$", plain_name(c)))
        for c in values
    )
    if mapped.columns("rater") or named:
        return "dimensions"
    columns = [mapped.table.columns[column] for column in values]
    if (
        len(mapped.table) > 3
        and len(values) > 1
        and all(str(cell).isdecimal() for column in columns for cell in column)
    ):
        rows = [[int(str(cell)) for cell in row] for row in zip(*columns, strict=True)]
        if len(set(map(sum, rows))) == 1 and any(0 in row for row in rows):
            return None
    return "raters"
