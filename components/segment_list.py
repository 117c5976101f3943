"""The rows of an evaluation, searched, sorted and paged on the server, and one row's breakdown."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pandas as pd
import streamlit as st
from numpy.typing import NDArray

from scorelens.metrics import Dataset, digest
from scorelens.scoring import Result, Scores
from scorelens.wording import listing, plural

from . import memo, text
from .breakdown import breakdown, quotes_output, texts_of
from .metric_picker import display
from .workspace import choose

PAGE_ROWS = 100
ALL_SYSTEMS = "All systems"


@lru_cache(maxsize=4)
def _matching(dataset: Dataset, query: str) -> NDArray[np.bool_]:
    """[item, system]"""
    in_item = [
        query == item.id.casefold() or any(query in t.casefold() for t in (item.source or "", *item.references))
        for item in dataset.items
    ]
    in_output = [
        [query in (output.text or "").casefold() for output in outputs] for outputs in dataset.outputs.values()
    ]
    return np.asarray(np.array(in_output).T | np.array(in_item)[:, None])


def _ordered(scores: Scores) -> tuple[NDArray[np.intp], str]:
    """Draws the filters. Returns positions in the flattened [item, system] matrix, and the metric sorted by."""
    dataset = scores.dataset
    orders: dict[str, tuple[Sequence[Result], int] | None] = {"As loaded": None}
    for results in scores.by_metric:
        orders |= {
            f"{results[0].spec.label}, {end} first": (results, sign) for end, sign in (("lowest", 1), ("highest", -1))
        }
    with st.container(horizontal=True, vertical_alignment="bottom"):
        query = (
            st.text_input(
                "Search the texts, or give an id", type="search", key="segments:query", persist_state="session"
            )
            .strip()
            .casefold()
        )
        system = choose(
            "System", {ALL_SYSTEMS: None} | {name: k for k, name in enumerate(dataset.systems)}, "segments:system"
        )
        order = choose("Sort by", orders, "segments:order")
    keep = _matching(dataset, query) if query else np.ones((len(dataset.items), len(dataset.systems)), bool)
    positions = np.flatnonzero(keep if system is None else keep & (np.arange(len(dataset.systems)) == system))
    if order:
        positions = positions[np.argsort(order[1] * memo.measure(order[0]).rows.ravel()[positions], kind="stable")]
    return positions, order[0][0].spec.label if order else ""


def pick_row(frame: pd.DataFrame, key: str, description: str, height: int = 285) -> int:
    """A table of which one row is always picked. Returns that row's position."""
    numbers = {
        name: st.column_config.NumberColumn(format="%.4f" if display().unit else "%.2f")
        for name in frame.select_dtypes(float)
    }
    texts = {
        name: st.column_config.TextColumn(width=380)
        for name in frame.select_dtypes(exclude="number")
        if frame[name].str.len().max() > 50
    }
    key = f"{key}:{digest(frame.iloc[:, :2].astype(str).to_numpy().tolist())}"

    def pick_the_clicked_row() -> None:
        for row, _ in st.session_state[key]["selection"].get("cells", ()):
            st.session_state[key] = {"selection": {"rows": [row], "cells": []}}

    picked = st.dataframe(
        frame,
        hide_index=True,
        height=min(height, 38 + 35 * len(frame)),
        column_config={str(name): config for name, config in (numbers | texts).items()},
        on_select=pick_the_clicked_row,
        selection_mode=["single-row-required", "single-cell"],
        placeholder="n/a",
        key=key,
        alt=description,
    )
    return int(next(iter(picked.selection.rows), 0))


def segment_list(scores: Scores) -> None:
    """The list and, below it, the picked row, explained on the metric that the list is sorted by."""
    dataset, (positions, sorted_by) = scores.dataset, _ordered(scores)
    if not len(positions):
        text.callout("No row matches.")
        return
    slot, pages = st.container(), -(-len(positions) // PAGE_ROWS)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(f"{plural(len(positions), 'row')}. Click one to see why it scored as it did.")
        page = st.pagination(pages, key=f"segments:page:{pages}") if pages > 1 else 1
    rows, systems = np.divmod(positions[(page - 1) * PAGE_ROWS : page * PAGE_ROWS], len(dataset.systems))
    segments = [dataset.segment(dataset.systems[k], row) for row, k in zip(rows, systems, strict=True)]
    columns: dict[str, object] = {"Id": [s.item.id for s in segments], "System": [dataset.systems[k] for k in systems]}
    columns["Output"] = [(s.candidate or listing(s.output.ranking or ()))[:300] for s in segments]
    columns |= {m.label: m.rows[rows, systems] * display().factor(m.scale) for m in memo.measures(scores)}
    with slot:
        at = pick_row(pd.DataFrame(columns), "segments", "Rows and their scores")
    if scores.by_metric:
        row_view(scores, int(rows[at]), int(systems[at]), "segments", sorted_by)


def row_view(scores: Scores, row: int, system: int, key: str, first: str = "") -> None:
    """One segment's texts and breakdown. `first` is the label of the metric to open on."""
    dataset = scores.dataset
    segment = dataset.segment(dataset.systems[system], row)
    by_label = {results[0].spec.label: results[system] for results in scores.by_metric}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        text.lead(f"Row {segment.item.id} · {dataset.systems[system]}")
        result = choose(
            "Explain", by_label, f"{key}:metric:{first}", list(by_label).index(first) if first in by_label else 0
        )
    texts_of(segment, key, quotes_output(result, row))
    breakdown(result, row, key)
