"""The guessed role of each column, for the user to correct."""

from collections.abc import Sequence

import streamlit as st

from scorelens import inputs
from scorelens.inputs.roles import Roles
from scorelens.metrics import digest

from ..shell import hints, text
from ..shell.live import showing

MAX_COLUMNS = 60
_UNUSED_IN_VIEW = 4


def chosen_roles(table: inputs.Table, key: str) -> dict[str, str]:
    choices: dict[str, str] = st.session_state.setdefault(
        f"{key}:roles:{digest([table.name, list(table.columns)])}", {}
    )
    return choices


def role_editor(tables: Sequence[inputs.Mapped], roles: Roles, key: str) -> None:
    """Each column above a select box with its role. An open question is asked here, and a click accepts the guess."""

    def choose(mapped: inputs.Mapped, column: str, role: str) -> None:
        choices = chosen_roles(mapped.table, key)
        choices |= {c: r for c, r in mapped.roles.items() if r == role and roles.many(role)}
        choices |= {c: inputs.IGNORE for c, r in choices.items() if r == role and not roles.many(role)}
        choices[column] = role

    def select_box(number: int, position: int, column: str) -> None:
        mapped = tables[number]
        role = mapped.roles[column]
        widget = f"{key}:role:{number}:{digest([mapped.table.name, column])}"
        with st.container(width=215, gap=None):
            lone = column == inputs.UNNAMED and mapped.table.bare
            text.note(mapped.name if lone else f"{column} ({mapped.name})" if len(tables) > 1 else column)
            st.selectbox(
                f"Role of column {position} in table {number + 1}",
                list(roles.labels),
                list(roles.labels).index(role),
                format_func=roles.labels.__getitem__,
                label_visibility="collapsed",
                **showing(widget, role, lambda new: choose(mapped, column, new)),
            )

    def select_boxes(columns: Sequence[tuple[int, int, str]]) -> None:
        with st.container(horizontal=True, gap="small"):
            for column in columns[:MAX_COLUMNS]:
                select_box(*column)

    used, unused, every = [], [], []
    for number, mapped in enumerate(tables):
        asked = {*chosen_roles(mapped.table, key), *(c for question in mapped.questions for c in question.columns)}
        for position, column in enumerate(mapped.table.columns, 1):
            every.append(entry := (number, position, column))
            if mapped.roles[column] != inputs.IGNORE or column in asked:
                used.append(entry)
            else:
                unused.append(entry)
    st.markdown("**What each column or file holds.** Correct any wrong guess.")
    if len(unused) > _UNUSED_IN_VIEW:
        select_boxes(used)
        with st.expander(f"Columns that are not used ({len(unused)})", type="compact"):
            select_boxes(unused)
    else:
        select_boxes(every)
    for number, mapped in enumerate(tables):
        for question in mapped.questions:
            column = question.columns[0]
            with st.container(horizontal=True, vertical_alignment="center"):
                asking = f"{mapped.table.name}: {hints.for_page(question.text)}"
                text.callout(f"{asking} Set its role above, or accept the guess.", "warning")
                st.button(
                    "Accept the guess",
                    key=f"{key}:accept:{number}:{digest(column)}",
                    on_click=choose,
                    args=(mapped, column, mapped.roles[column]),
                )
