"""The controls that overrule how files are read."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from scorelens import inputs
from scorelens.inputs.grid import HEADER_SEARCH_ROWS
from scorelens.inputs.roles import Roles
from scorelens.metrics import digest

from ..shell import text
from ..shell.choices import choose, set_choice
from .kept import kept

_FOUND = "Find it"
_HEADERS = {_FOUND: None, "No header": inputs.NO_HEADER} | {f"Row {n}": n for n in range(1, HEADER_SEARCH_ROWS + 1)}
_ONE_ITEM, _SEPARATE = "One item, with several references", "Separate items"
_GROUPINGS = {"Decide from the data": None, _ONE_ITEM: True, _SEPARATE: False}


def panel() -> Any:
    """The container for the options. They are all drawn before a file is read, so they are at hand if that fails."""
    return st.expander("Reading options", type="compact")


def _file_key(key: str, source: inputs.Source) -> str:
    return f"{key}:{digest([source.name, len(source.data) if source.encoding is None else 0])}"  # a paste grows


def _with_layout(source: inputs.Source, roles: Roles, key: str) -> inputs.Source:
    if source.lines:
        return source
    labels = inputs.format_labels(inputs.formats_for(roles))
    formats = {_FOUND: None} | {label: name for name, label in labels.items()}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = choose("Read as", formats, f"{key}:format", width=300)
        header = choose("Header", _HEADERS, f"{key}:header", width=150)
        text.note(source.name)
    return replace(source, format=chosen, header=header, sheet=st.session_state.get(f"{key}:sheet"))


def read_tables(sources: Sequence[inputs.Source], roles: Roles, key: str, options: Any) -> list[inputs.Table]:
    with options:
        keys = [f"{_file_key(key, source)}:{number}" for number, source in enumerate(sources)]
        sources = [_with_layout(source, roles, file_key) for source, file_key in zip(sources, keys, strict=True)]
        with st.container(horizontal=True, vertical_alignment="bottom"):
            encoding = st.text_input(
                "Encoding",
                placeholder="UTF-8, UTF-16 or Windows-1252",
                key=f"{key}:encoding",
                width=300,
                persist_state="session",
            ).strip()
            literal = st.checkbox("Quotes are literal text", key=f"{key}:quotes", persist_state="session")
    tables = []
    for number, given in enumerate(sources):
        source = replace(given, encoding=given.encoding or encoding or None, literal_quotes=literal)
        read = partial(inputs.read_table, source, roles.known, inputs.formats_for(roles))
        tables.append(table := kept(f"{key}:table:{number}", source, read))
        if len(table.sheets) > 1:
            sheets = sorted(table.sheets)
            sheet_key = f"{keys[number]}:sheet"
            st.selectbox(
                "Sheet", sheets, sheets.index(table.sheets[0]), key=sheet_key, width=280, persist_state="session"
            )
    return tables


def keeps_reasoning(key: str) -> bool:
    return st.checkbox("Score reasoning together with the answer", key=f"{key}:reasoning", persist_state="session")


def grouping(key: str) -> bool | None:
    return choose("Rows with the same source", _GROUPINGS, f"{key}:grouping", width=300)


def ask_grouping(key: str) -> None:
    with st.container(horizontal=True):
        for answer in (_ONE_ITEM, _SEPARATE):
            st.button(answer, key=f"{key}:{answer}", on_click=set_choice, args=(f"{key}:grouping", answer))
