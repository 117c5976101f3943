"""A column of ratings that lists labels, as a column of yes and no for each label."""

import re
from collections.abc import Mapping
from dataclasses import replace

from scorelens.metrics import InputError, higher_is_better

from .cells import flatten, written_list
from .rating_cells import hold_answers
from .rating_columns import SCALE_ENDING
from .roles import RATING_ROLES
from .table import Cell, Table

_NO_LABEL = frozenset(
    ["", "-", "none", "none of these", "no fault", "no error", "no errors", "no issue", "no issues", "ok"]
)
_NO_ANSWER = frozenset(["n/a", "na", "cannot judge", "skipped"])
_MOST_LABELS = 100


def _listed(cell: Cell) -> list[str] | None:
    """This is None if the output was not labelled at all."""
    entries = written_list(cell)
    if entries is None and isinstance(cell, str):
        entries = re.split(r"[;|\n]" if re.search(r"[;|\n]", cell) else ",", cell)
    names = [" ".join(entry.split()).lower() for entry in (flatten(cell) if entries is None else entries)]
    return None if _NO_ANSWER.intersection(names) else [name for name in names if name not in _NO_LABEL]


def label_columns(table: Table, chosen: Mapping[str, str]) -> list[str]:
    """A column that is only named so must hold words. Numbers or yes and no there are ratings."""
    stated = RATING_ROLES.named(table, chosen)
    named = [c for c in table.columns if c not in stated and (RATING_ROLES.match(c) or [""])[0] == "labels"]
    worded = [c for c in named if not hold_answers(table.columns[c]) and any(map(_listed, table.columns[c]))]
    return [*(column for column, role in stated.items() if role == "labels"), *worded]


def with_labels_spread(table: Table, column: str) -> Table:
    rows = list(map(_listed, table.columns[column]))
    names = list(dict.fromkeys(name for row in rows for name in row or ()))
    if not 0 < len(names) <= _MOST_LABELS:
        raise InputError(
            f'{table.name}: "{column}" has {len(names):,} different labels, and needs 1 to {_MOST_LABELS}.'
        )
    if taken := [name for name in names if table.find(name)]:
        raise InputError(f'{table.name}: "{taken[0]}" is both a label and a column. Rename one of them.')
    better = "higher" if higher_is_better(column) else "lower"
    columns = {name: cells for name, cells in table.columns.items() if name != column}
    roles = dict(table.roles)
    for name in names:
        columns[name] = [None if row is None else str(int(name in row)) for row in rows]
        columns[name + SCALE_ENDING] = [f"labels: 0 to 1, {better} is better"] * len(table)
        roles |= {name: "value", name + SCALE_ENDING: "scale"}
    note = f'each label in "{column}" is a yes/no question on which {better} is better. An empty cell has no label.'
    return replace(table, columns=columns, roles=roles).noting(note)
