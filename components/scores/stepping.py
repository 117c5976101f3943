"""A list beside a reader: a page of a long list, with keys for the next entry and the previous one."""

from collections.abc import Callable, Mapping

import pandas as pd
import streamlit as st

from ..shell import live
from ..shell.choices import kept_choice, set_choice
from .row_table import pick_row

PAGE = 12  # entries, which all fit on a laptop's screen


def go_to(key: str, position: int) -> None:
    kept_choice(key)  # or the position in the address would count as a new one
    set_choice(key, str(position + 1))


def step_through(
    count: int,
    entries: Callable[[slice], pd.DataFrame],
    key: str,
    description: str,
    sort_by: Callable[[str], None] | None = None,
    labels: Mapping[str, str] | None = None,
) -> int:
    """Return the position of the picked entry. `entries` lays out a part of the list. A list with another `key` starts
    at its first entry."""
    chosen = kept_choice(key) or ""
    at = min(int(chosen) - 1, count - 1) if chosen.isdecimal() and len(chosen) < 10 and int(chosen) else 0
    page, pages = at // PAGE + 1, -(-count // PAGE)
    start = (page - 1) * PAGE

    with st.container(key="one_page_of_many"):
        kept = (at - start, lambda row: go_to(key, start + row))
        pick_row(entries(slice(start, start + PAGE)), key, description, 38 + 35 * PAGE, sort_by, labels, kept)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="stepping"):
        st.button("Previous", shortcut="K", disabled=at == 0, on_click=go_to, args=(key, at - 1), size="small")
        st.button("Next", shortcut="J", disabled=at == count - 1, on_click=go_to, args=(key, at + 1), size="small")
        if pages > 1:
            turning = live.showing(f"{key}:page", page, lambda new: go_to(key, (new - 1) * PAGE))
            st.pagination(pages, default=page, max_visible_pages=5, **turning)
    return at
