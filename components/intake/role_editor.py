"""The proposed role of each column, for the user to correct."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from scorelens import inputs
from scorelens.inputs.cells import label
from scorelens.inputs.roles import Roles
from scorelens.inputs.table import REPEAT
from scorelens.metrics import digest

from ..shell import text
from ..shell.live import showing
from .stated import Stated

MAX_COLUMNS = 60
_UNUSED_IN_VIEW = 4


def _choose(stated: Stated, mapped: inputs.Mapped, roles: Roles, names_file: bool, column: str, role: str) -> None:
    """The other columns of that role keep it if several may have it, and otherwise give it up. A column always gives
    it up to a path into its own cells."""
    others = [other for other in mapped.columns(role) if role != inputs.IGNORE]
    if roles.many(role):
        changes = {other: inputs.IGNORE if column.startswith((f"{other}.", f"{other}[")) else role for other in others}
    else:
        changes = {other: inputs.IGNORE for other in others if other in mapped.stated and role != "id"}
    reading = inputs.Reading(columns=changes | {column: role})
    stated.add(reading.only_for(mapped.table.name) if names_file and column != inputs.FILE else reading)


def _title(mapped: inputs.Mapped, column: str, several: bool) -> str:
    if column == inputs.UNNAMED and mapped.table.bare:
        return mapped.name
    if column == REPEAT:
        return "Each repeat of an id"
    if column.startswith(("@", "Column ")):  # its name says nothing, so a value does
        return f"{column}, such as {label(mapped.table.columns[column][0])[:16]}"
    return f"{column} ({mapped.name})" if several else column


def role_editor(tables: Sequence[inputs.Mapped], roles: Roles, stated: Stated) -> None:
    """Each column above a select box with its role."""

    def select_box(number: int, position: int, column: str) -> None:
        mapped, several = tables[number], len(tables) > 1
        role, widget = mapped.roles[column], f"{stated.key}:role:{number}:{digest(column)}"
        with st.container(width=215, gap=None):
            text.note(_title(mapped, column, several))
            st.selectbox(
                f"Role of column {position} in table {number + 1}",
                list(roles.labels),
                list(roles.labels).index(role),
                format_func=roles.labels.__getitem__,
                label_visibility="collapsed",
                **showing(
                    widget, role, partial(_choose, stated, mapped, roles, several and not mapped.table.files, column)
                ),
            )

    def select_boxes(columns: Sequence[tuple[int, int, str]]) -> None:
        with st.container(horizontal=True, gap="small", vertical_alignment="bottom"):
            for column in columns[:MAX_COLUMNS]:
                select_box(*column)

    used, unused, every = [], [], []
    for number, mapped in enumerate(tables):
        asked = {*mapped.stated, *(column for question in mapped.questions for column in question.columns)}
        for position, column in enumerate(mapped.table.columns, 1):
            every.append(entry := (number, position, column))
            if mapped.roles[column] != inputs.IGNORE or column in asked:
                used.append(entry)
            else:
                unused.append(entry)
    st.markdown("**What each column or file holds.** Correct any wrong guess.")
    if len(unused) > _UNUSED_IN_VIEW:
        select_boxes(used)
        with st.expander("Columns that are not used", type="compact", key="unused_columns"):
            select_boxes(unused)
    else:
        select_boxes(every)
