"""The outputs of an evaluation, searched, sorted and paged on the server."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import streamlit as st
from numpy.typing import NDArray

from scorelens.analysis.inference.measure import Measure
from scorelens.analysis.inference.measures import measures
from scorelens.metrics import Dataset, Output, conversation, digest, memoized
from scorelens.ratings import Ratings
from scorelens.reports.files import to_csv
from scorelens.scoring import Scores
from scorelens.scoring.passes import has_passes, pass_only_sometimes
from scorelens.wording import listing, plural

from ..scores.exports import download
from ..scores.marked_errors import marked_errors
from ..scores.metric_picker import display
from ..scores.row_view import BREAKDOWN, TEXTS, row_view
from ..scores.stepping import step_through
from ..shell import computed, live, navigation, text
from ..shell.choices import choose, kept_choice, parameter, set_choice

ALL_SYSTEMS = "All systems"
_TEXT_COLUMNS = ("Id", "System", "Output")
_ORDER_KEY, _QUERY_KEY, _WHICH_KEY = "outputs:order", "outputs:search", "outputs:which"
_SHORT = 400  # characters


def _all_text(output: Output) -> str:
    return conversation.searchable(output.turns) if output.turns else output.text or ""


@memoized(4)
def _matching(dataset: Dataset, query: str) -> NDArray[np.bool_]:
    """[item, system]"""
    in_item = [
        query in (item.id.casefold(), item.name.casefold())
        or any(query in t.casefold() for t in (item.source or "", *item.references))
        for item in dataset.items
    ]
    in_output = [[query in _all_text(output).casefold() for output in outputs] for outputs in dataset.outputs.values()]
    return np.asarray(np.array(in_output).T | np.array(in_item)[:, None])


class _Order(NamedTuple):
    column: str
    descending: bool

    @property
    def name(self) -> str:
        if self.column in _TEXT_COLUMNS:
            return f"{self.column}, {'Z to A' if self.descending else 'A to Z'}"
        return f"{self.column}, {'highest' if self.descending else 'lowest'} first"


def _has_a_worse_end(measure: Measure) -> bool:
    return measure.scale.higher_is_better is not None and bool(measure.scored.any())


def _worst_first(measure: Measure) -> _Order:
    return _Order(measure.label, descending=measure.sign < 0)


def link_to_outputs(measure: Measure, query: Mapping[str, str | list[str]]) -> None:
    """Lead to the outputs, with the worst on this measure first if it is a metric that has a worse end."""
    if measure.results and measure.is_testable and _has_a_worse_end(measure):
        order = {parameter(_ORDER_KEY): _worst_first(measure).name}
        navigation.link("Outputs", "Read the worst outputs", **query, **order)
    else:
        navigation.link("Outputs", "Read the outputs", **query)


def _scored_text(output: Output) -> str:
    return output.text or listing(output.ranking or ())


def _output_text(output: Output) -> str:
    """A last reply is often only a goodbye, so a conversation is listed by how it began."""
    return conversation.opening(output.conversation) or _scored_text(output)


def _naturally(text: str) -> list[str]:
    """A sort key that puts 9 before 10."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", text[:100].casefold())]


@memoized(3)
def _text_ranks(dataset: Dataset, column: str) -> NDArray[np.intp]:
    """[item, system]"""
    if column == "Id":
        texts = [[item.id] for item in dataset.items]
    elif column == "System":
        texts = [list(dataset.systems)]
    else:
        texts = [list(map(_output_text, row)) for row in zip(*dataset.outputs.values(), strict=True)]
    ranks = {text: rank for rank, text in enumerate(sorted({t for row in texts for t in row}, key=_naturally))}
    return np.broadcast_to([[ranks[text] for text in row] for row in texts], (len(dataset.items), len(dataset.systems)))


def _leading(scores: Scores) -> Measure | None:
    """Find the first metric that has a worse end."""
    return next(filter(_has_a_worse_end, measures(scores)), None)


class _Chosen(NamedTuple):
    """`system` is the position of the only one to list. `unsteady_on` is the label of a yes/no metric, if only the
    items that pass it sometimes are listed."""

    query: str
    system: int | None
    order: _Order | None
    unsteady_on: str | None


def unsteady_choice(label: str) -> dict[str, str]:
    """Name, for a link, the list of the items that pass a metric only sometimes."""
    return {parameter(_WHICH_KEY): f"Pass {label} only sometimes"}


def _filters(scores: Scores) -> _Chosen:
    columns = [*(measure.label for measure in measures(scores)), *_TEXT_COLUMNS]
    orders = [None, *(_Order(column, descending) for column in columns for descending in (False, True))]
    leading = _leading(scores)
    worst_first = orders.index(_worst_first(leading)) if leading else 0
    systems = {ALL_SYSTEMS: None} | {name: k for k, name in enumerate(scores.dataset.systems)}
    query = kept_choice(_QUERY_KEY) or ""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input(
            "Search",
            query,
            type="search",
            placeholder="Search the texts, or give an id",
            label_visibility="collapsed",
            **live.showing(_QUERY_KEY, query, partial(set_choice, _QUERY_KEY)),
        )
        system = choose("System", systems, "outputs:system", labelled=False)
        yes_no = [results[0].spec.label for results in scores.by_metric if has_passes(results)]
        which = {"All items": None} | {name: label for label in yes_no for name in unsteady_choice(label).values()}
        unsteady_on = choose("Which items", which, _WHICH_KEY, labelled=False) if yes_no else None
        named = {order.name if order else "As loaded": order for order in orders}
        order = choose("Sort by", named, _ORDER_KEY, worst_first, labelled=False)
    return _Chosen(query.strip().casefold(), system, order, unsteady_on)


def _positions(scores: Scores, chosen: _Chosen) -> NDArray[np.intp]:
    """Find the outputs to list, in the flattened [item, system] matrix. Those with no score come last."""
    dataset, (query, system, order, unsteady_on) = scores.dataset, chosen
    keep = _matching(dataset, query) if query else np.ones((len(dataset.items), len(dataset.systems)), bool)
    keep = keep & np.column_stack([dataset.has_item(name) for name in dataset.systems])
    for results in (results for results in scores.by_metric if results[0].spec.label == unsteady_on):
        keep = keep & np.column_stack(list(map(pass_only_sometimes, results)))
    positions = np.flatnonzero(keep if system is None else keep & (np.arange(len(dataset.systems)) == system))
    if order is None:
        return positions
    scored = {measure.label: measure.rows for measure in measures(scores)}
    values = (scored[order.column] if order.column in scored else _text_ranks(dataset, order.column)).ravel()[positions]
    return positions[np.argsort(-values if order.descending else values, kind="stable")]


def _sentence(scores: Scores, positions: NDArray[np.intp], chosen: _Chosen) -> str:
    """Say what is listed, and which of those outputs stands out on the metric that they are sorted by."""
    dataset, listed = scores.dataset, plural(len(positions), "output")
    query, system, order, unsteady_on = chosen
    listed += "" if system is None else f" of {dataset.systems[system]}"
    listed += f' with "{query[:40]}"' if query else ""
    if unsteady_on:
        items = len({dataset.items[row].name for row in (positions // len(dataset.systems)).tolist()})
        return f"This lists {listed}, from {plural(items, 'item')} where {unsteady_on} passes only sometimes."
    measure = next((one for one in measures(scores) if order and one.label == order.column), None)
    if measure is None or order is None or np.isnan(value := measure.rows.ravel()[positions[0]]):
        return f"This lists {listed}."
    extreme = "highest" if order.descending else "lowest"
    if measure.scale.higher_is_better is not None:
        extreme = "best" if order.descending == measure.scale.higher_is_better else "worst"
    found = f"Of {listed}, the {extreme} {measure.label} is {display().number(float(value), measure.scale)}"
    if (equal := int((measure.rows.ravel()[positions] == value).sum())) > 1:
        return f"{found}. There are {equal:,} with that score."
    row, column = divmod(int(positions[0]), len(dataset.systems))
    return f"{found}, for item {dataset.items[row].name[:40]} of {dataset.systems[column]}."


def _frame(scores: Scores, positions: NDArray[np.intp], written: Callable[[Output], str]) -> pd.DataFrame:
    dataset = scores.dataset
    rows, systems = np.divmod(positions, len(dataset.systems))
    segments = [dataset.segment(dataset.systems[k], row) for row, k in zip(rows, systems, strict=True)]
    texts = {
        "Id": [segment.item.name for segment in segments],
        **({"Trial": [segment.output.trial or "" for segment in segments]} if dataset.trials.are_repeated else {}),
        "System": [dataset.systems[k] for k in systems],
        "Output": [written(segment.output) for segment in segments],
    }
    return pd.DataFrame(texts | {measure.label: measure.rows[rows, systems] for measure in measures(scores)})


def _download(scores: Scores, positions: NDArray[np.intp], view: str) -> None:
    def all_that_match() -> str:
        return to_csv(_frame(scores, positions, _scored_text).assign(**scores.dataset.scope))

    content = [view, scores.dataset.fingerprint, [spec.name for spec in scores.specs]]
    download("Export", "outputs.csv", content, all_that_match)


def _opens_on(dataset: Dataset) -> str:
    """A breakdown suits short texts with references. Long ones are first to be read."""
    written = [len(output.text or "") for outputs in dataset.outputs.values() for output in outputs[:50]]
    are_short = np.mean(written) <= _SHORT and not dataset.has_conversations
    return BREAKDOWN if "references" in dataset.given and are_short else TEXTS


def output_list(scores: Scores, toolbar: Any, with_errors: Sequence[Ratings] = ()) -> None:
    """Draw the list beside the picked output. Its breakdown opens on the metric that the list is sorted by."""
    answer, dataset = st.container(), scores.dataset
    chosen = _filters(scores)
    positions, order = _positions(scores, chosen), chosen.order
    if not len(positions):
        text.callout("No output matches. Try other words, or all systems.")
        return
    view = digest([chosen, st.query_params.get("e")])
    with answer:
        text.lead(_sentence(scores, positions, chosen))
    with toolbar:
        _download(scores, positions, view)

    def entries(part: slice) -> pd.DataFrame:
        frame = _frame(scores, positions[part], lambda output: _output_text(output)[:300])
        for measure in measures(scores):
            frame[measure.label] *= display().factor(measure.scale)
        first = ["Id", *(["Trial"] if "Trial" in frame else []), "System", *([order.column] if order else [])]
        return frame[list(dict.fromkeys([*first, *frame.columns]))]

    def sort_by(column: str) -> None:
        set_choice(_ORDER_KEY, _Order(column, descending=order == _Order(column, False)).name)

    labels = {order.column: f"{order.column} {'▼' if order.descending else '▲'}"} if order else {}
    left, right = st.columns([2, 3], gap="medium")
    with left:
        at = step_through(len(positions), entries, f"outputs:at:{view}", "Outputs and their scores", sort_by, labels)
    row, column = divmod(int(positions[at]), len(dataset.systems))
    with right:
        row_view(scores, row, column, "outputs", order.column if order else "", _opens_on(dataset), chosen.query)
        marked_errors(with_errors, dataset, dataset.systems[column], row)
    computed.method(
        "Each output is scored by itself. A system's score on BLEU, chrF or TER is computed from all its outputs "
        "together, so it is not the mean of these. Export has every output that matches, with all its scores."
    )
