"""Uploads and pastes, and the guessed roles of their columns."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import streamlit as st

from scorelens import inputs
from scorelens.inputs.roles import Roles
from scorelens.metrics import Dataset, InputError, digest
from scorelens.wording import listing

from . import text
from .mirror import key_showing

T = TypeVar("T")
FORMATS = "CSV, TSV, XLSX, JSON, JSON Lines, Parquet, or text files with one text a line"


def kept(slot: str, key: object, make: Callable[[], T]) -> T:
    """The last value made for this slot in this session, unless `key` has changed: a file is read once, not on
    every click."""
    found = st.session_state.get(f"kept:{slot}")
    if found is None or found[0] != key:
        found = st.session_state[f"kept:{slot}"] = (key, make())
    value: T = found[1]
    return value


def pasted(name: str, content: str, lines: bool = False) -> list[inputs.Source]:
    return (
        [inputs.Source(name, content.encode(errors="replace"), encoding="utf-8", lines=lines)]
        if content.strip()
        else []
    )


def uploads(label: str, key: str, several: bool = True) -> list[inputs.Source]:
    found: Any = st.file_uploader(label, accept_multiple_files=several, key=key)
    files = found if several else [found] * bool(found)
    return kept(
        key, [file.file_id for file in files], lambda: [inputs.Source(file.name, file.getvalue()) for file in files]
    )


def read_tables(sources: Sequence[inputs.Source], roles: Roles, key: str, options: Any) -> list[inputs.Table]:
    """`options` is the container for the reading options, which stay at hand if reading fails."""
    with options:
        encoding = st.text_input(
            "Encoding", placeholder="UTF-8, UTF-16 or Windows-1252", key=f"{key}:encoding", width=280
        ).strip()
        literal = st.checkbox("Quotes are literal text", key=f"{key}:quotes")
    tables = []
    for number, given in enumerate(sources):
        sheet_key = f"{key}:sheet:{digest([given.name, len(given.data)])}"
        source = replace(
            given,
            encoding=given.encoding or encoding or None,
            literal_quotes=literal,
            sheet=st.session_state.get(sheet_key),
        )
        table = kept(f"{key}:table:{number}", source, lambda source=source: inputs.read_table(source, roles.known))  # type: ignore[misc]
        if len(table.sheets) > 1:
            st.selectbox(
                "Sheet", sorted(table.sheets), sorted(table.sheets).index(table.sheets[0]), key=sheet_key, width=280
            )
        tables.append(table)
    return tables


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

    st.markdown("**What each column or file holds.** Correct any wrong guess.")
    with st.container(horizontal=True, gap="small"):
        for number, mapped in enumerate(tables):
            for column in list(mapped.table.columns)[:60]:
                role = mapped.roles[column]
                widget = key_showing(f"{key}:role:{number}:{digest([mapped.table.name, column])}", role)
                with st.container(width=215, gap=None):
                    lone = column == inputs.UNNAMED and mapped.table.bare
                    text.note(mapped.name if lone else f"{column} ({mapped.name})" if len(tables) > 1 else column)
                    st.selectbox(
                        f"Role of column {list(mapped.table.columns).index(column) + 1} in table {number + 1}",
                        list(roles.labels),
                        list(roles.labels).index(role),
                        format_func=roles.labels.__getitem__,
                        key=widget,
                        label_visibility="collapsed",
                        on_change=lambda m=mapped, c=column, w=widget: choose(m, c, st.session_state[w]),
                    )
    for number, mapped in enumerate(tables):
        for question in mapped.questions:
            column = question.columns[0]
            with st.container(horizontal=True, vertical_alignment="center"):
                text.callout(
                    f"{mapped.table.name}: {question.text} Set its role above, or accept the guess.", "warning"
                )
                st.button(
                    "Accept the guess",
                    key=f"{key}:accept:{number}",
                    on_click=choose,
                    args=(mapped, column, mapped.roles[column]),
                )


def _pasted_lines(key: str) -> list[inputs.Source]:
    with st.container(horizontal=True):
        references = st.number_input("References", 0, 8, 1, key=f"{key}:references", width=140)
        systems = st.number_input("Systems", 1, 12, 2, key=f"{key}:systems", width=140)
    names = [f"Reference {k + 1}" for k in range(references)] + [f"System {k + 1}" for k in range(systems)]
    columns = st.columns(3)
    areas = [
        columns[k % 3].text_area(name, height=150, placeholder="One text a line", key=f"{key}:{name}")
        for k, name in enumerate(names)
    ]
    return [source for name, content in zip(names, areas, strict=True) for source in pasted(name, content, lines=True)]


def gather(key: str, lines: bool) -> list[inputs.Source]:
    """`lines` also offers a box for each reference and system."""
    way = st.segmented_control(
        "Input",
        ["Upload files", *["Paste lines"] * lines, "Paste a table"],
        default="Upload files",
        required=True,
        key=f"{key}:way",
        label_visibility="collapsed",
    )
    if way == "Upload files":
        return uploads(f"{FORMATS}. Several files join by id, or line by line.", f"{key}:files")
    if way == "Paste lines":
        return _pasted_lines(key)
    return pasted(
        "Pasted table",
        st.text_area("Spreadsheet cells, CSV or JSON, with a header row", height=180, key=f"{key}:table"),
    )


def read(sources: Sequence[inputs.Source], key: str, base: Dataset | None = None) -> Dataset | None:
    """Show the guessed roles, and return the Dataset once nothing is in doubt. With `base`, it is that one extended."""
    options = st.expander("Reading options", type="compact").container(horizontal=True, vertical_alignment="bottom")
    normalize = base is not None or options.checkbox("Normalise Unicode (NFC)", True, key=f"{key}:nfc")
    tables = read_tables(sources, inputs.TEXT_ROLES, key, options)
    chosen = [dict(chosen_roles(table, key)) for table in tables]
    mapped = kept(f"{key}:guess", (tables, chosen), lambda: inputs.guess(tables, chosen))
    role_editor(mapped, inputs.TEXT_ROLES, key)
    if any(table.questions for table in mapped):
        return None
    if base is None:
        return kept(f"{key}:dataset", (mapped, normalize), lambda: inputs.build(mapped, normalize))
    if len(mapped) == 1 and not mapped[0].columns("system"):
        name = st.text_input(
            "Name of the new system", mapped[0].name, key=f"{key}:name:{digest(mapped[0].name)}", width=280
        ).strip()
        mapped = kept(f"{key}:named", (mapped, name), lambda: [replace(mapped[0], name=name or mapped[0].name)])
    extended = kept(f"{key}:dataset", (mapped, base), lambda: inputs.extend(base, mapped))
    if extended.systems == base.systems and extended.number_names == base.number_names:
        raise InputError(f"There is nothing new here: the evaluation already has {listing(base.systems)}.")
    return extended
