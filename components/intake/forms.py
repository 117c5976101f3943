"""Uploads and pastes, and reading them into a Dataset."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from scorelens import inputs
from scorelens.metrics import Dataset, InputError, digest
from scorelens.wording import listing

from ..shell import hints, text
from . import reading_options
from .kept import kept
from .role_editor import chosen_roles, role_editor

FORMATS = (
    "Tables (CSV, XLSX, JSON, Parquet), text files with one text a line, chat logs, or the files of Inspect, "
    "promptfoo, lm-evaluation-harness and other tools"
)
LineBoxes = Callable[[str], list[inputs.Source]]


def fresh_key(form: str) -> str:
    """The prefix of the keys under which a form keeps its texts, files and choices."""
    return f"{form}:{st.session_state.get(f'round:{form}', 0)}:"


def start_afresh(form: str) -> None:
    """Empty the form, and let go of its files."""
    for key in list(st.session_state):
        if str(key).removeprefix("kept:").startswith(fresh_key(form)):
            del st.session_state[key]
    st.session_state[f"round:{form}"] = st.session_state.get(f"round:{form}", 0) + 1


def pasted(name: str, content: str, lines: bool = False) -> list[inputs.Source]:
    return (
        [inputs.Source(name, content.encode(errors="replace"), encoding="utf-8", lines=lines)]
        if content.strip()
        else []
    )


def uploads(label: str, key: str, several: bool = True) -> list[inputs.Source]:
    """Streamlit empties an uploader that leaves the screen, so its files are kept beside it."""
    slot = f"{key}:sources"

    def keep() -> None:
        found = st.session_state[key]
        files = found if several else list(filter(None, [found]))
        st.session_state[slot] = [inputs.Source(file.name, file.getvalue()) for file in files]

    in_uploader: Any = st.file_uploader(label, accept_multiple_files=several, key=key, on_change=keep)
    sources: list[inputs.Source] = st.session_state.get(slot, [])
    if sources and not in_uploader:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Clear", key=f"{key}:clear", on_click=st.session_state.pop, args=(slot, None), size="small")
            text.note(f"Uploaded earlier: {listing([source.name for source in sources])}.")
    return sources


def _line_box(name: str, key: str) -> list[inputs.Source]:
    content = st.text_area(
        name, height=150, placeholder="One text a line", key=f"{key}:{name}", persist_state="session"
    )
    return pasted(name, content, lines=True)


def boxes_for_evaluation(key: str) -> list[inputs.Source]:
    with st.container(horizontal=True):
        references = st.number_input("References", 0, 8, 1, key=f"{key}:references", width=140, persist_state="session")
        systems = st.number_input("Systems", 1, 12, 2, key=f"{key}:systems", width=140, persist_state="session")
    names = [f"Reference {k + 1}" for k in range(references)] + [f"System {k + 1}" for k in range(systems)]
    columns, sources = st.columns(3), []
    for number, name in enumerate(names):
        with columns[number % 3]:
            sources += _line_box(name, key)
    return sources


def box_for_system(key: str) -> list[inputs.Source]:
    return _line_box("New system", key)


def gather(key: str, boxes: LineBoxes | None) -> list[inputs.Source]:
    """`boxes` draws the boxes for pasted lines, if those are offered."""
    way = st.segmented_control(
        "Input",
        ["Upload files", "Paste lines", "Paste a table"] if boxes else ["Upload files", "Paste a table"],
        default="Upload files",
        required=True,
        key=f"{key}:way",
        label_visibility="collapsed",
        persist_state="session",
    )
    if way == "Upload files":
        return uploads(f"{FORMATS}. Give several files at once to join them.", f"{key}:files")
    if way == "Paste lines" and boxes:
        return boxes(key)
    label = "Spreadsheet cells, CSV or JSON, with a header row"
    return pasted("Pasted table", st.text_area(label, height=180, key=f"{key}:table", persist_state="session"))


def _settled_roles(sources: Sequence[inputs.Source], key: str, options: Any) -> list[inputs.Mapped] | None:
    """None while a question about the columns is open."""
    tables = reading_options.read_tables(sources, inputs.TEXT_ROLES, key, options)
    chosen = [dict(chosen_roles(table, key)) for table in tables]
    mapped = kept(f"{key}:guess", (tables, chosen), lambda: inputs.guess(tables, chosen))
    role_editor(mapped, inputs.TEXT_ROLES, key)
    return None if any(table.questions for table in mapped) else mapped


def read(sources: Sequence[inputs.Source], key: str) -> Dataset | None:
    """Show how the files are read, and return the Dataset once nothing is in doubt."""
    with reading_options.panel():
        files = st.container()
        with st.container(horizontal=True, vertical_alignment="bottom"):
            grouping = reading_options.grouping(key)
            keep_reasoning = reading_options.keeps_reasoning(key)
            normalize = st.checkbox("Normalise Unicode (NFC)", True, key=f"{key}:nfc", persist_state="session")
    if (mapped := _settled_roles(sources, key, files)) is None:
        return None
    settings = (normalize, keep_reasoning, grouping)
    try:
        return kept(f"{key}:dataset", (mapped, settings), lambda: inputs.build(mapped, *settings))
    except inputs.GroupingNeededError as question:
        text.callout(hints.without_flags(str(question)), "warning")
        reading_options.ask_grouping(key)
        return None


def _named(mapped: inputs.Mapped, key: str) -> inputs.Mapped:
    if not mapped.is_named_by_file:
        advice = "Needed only if the evaluation already has a system of the same name."
        prefix = st.text_input("Put before the new systems' names", key=f"{key}:prefix", width=280, help=advice)
        return kept(f"{key}:named", (mapped, prefix), lambda: replace(mapped, prefix=prefix.strip()))
    name = st.text_input("Name of the new system", mapped.name, key=f"{key}:name:{digest(mapped.name)}", width=280)
    return kept(f"{key}:named", (mapped, name), lambda: replace(mapped, name=name.strip() or mapped.name))


def read_more(sources: Sequence[inputs.Source], key: str, base: Dataset) -> Dataset | None:
    """As `read`, for files that add systems or numeric columns to `base`."""
    with reading_options.panel():
        files = st.container()
        keep_reasoning = reading_options.keeps_reasoning(key)
    if (mapped := _settled_roles(sources, key, files)) is None:
        return None
    named = [_named(mapped[0], key)] if len(mapped) == 1 else mapped
    extended = kept(f"{key}:dataset", (named, base, keep_reasoning), lambda: inputs.extend(base, named, keep_reasoning))
    if extended.systems == base.systems and extended.number_names == base.number_names:
        raise InputError(f"There is nothing new here: the evaluation already has {listing(base.systems)}.")
    return extended
